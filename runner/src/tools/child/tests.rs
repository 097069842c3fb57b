use std::{
    fs,
    task::{Context, Waker},
};

use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};

use super::*;

const LONG: Duration = Duration::from_secs(120);

fn shell(dir: &TempDir, script: &str) -> Command {
    // Tests that were started with SIGINT ignored would pass that on. A handler is not passed on.
    drop(signal(SignalKind::interrupt()).unwrap());
    Command::new("sh", dir.path(), Environment::new())
        .env("PATH", "/usr/bin:/bin")
        .args(["-c", script])
}

fn limits(stop: &CancellationToken, grace: Duration) -> Limits<'_> {
    Limits { time: Some(LONG), stop, grace, mark: None }
}

async fn run(command: Command) -> Ended {
    command.run(&limits(&CancellationToken::new(), LONG)).await.unwrap()
}

async fn until(holds: impl Fn() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(LONG, wait).await.unwrap();
}

/// Stops the script once it has made the file `ready`.
async fn stopped(dir: &TempDir, script: &str, grace: Duration) -> Ended {
    let stop = CancellationToken::new();
    let limits = limits(&stop, grace);
    let (ended, ()) = tokio::join!(shell(dir, script).run(&limits), async {
        until(|| dir.path().join("ready").exists()).await;
        stop.cancel();
    });
    ended.unwrap()
}

#[tokio::test]
async fn a_child_gets_its_input_and_nothing_of_ours() {
    let dir = TempDir::new().unwrap();
    let input = vec![b'x'; 1 << 20];
    let script = r#"echo "$HOME$CARGO$GIVEN" >&2; cat; exit 3"#;
    let ended = run(shell(&dir, script).env("GIVEN", "given").stdin(input.clone())).await;
    assert_eq!((ended.code, ended.cut_short), (Some(3), None));
    assert!(ended.stdout.bytes == input);
    assert_eq!(ended.stderr.bytes, b"given\n");
}

#[tokio::test]
async fn a_missing_program_is_an_error() {
    let command = Command::new("/no/such/tool", Path::new("/"), Environment::new());
    let error = command.run(&limits(&CancellationToken::new(), LONG)).await.err().unwrap();
    assert_eq!(error.kind(), io::ErrorKind::NotFound);
}

#[tokio::test]
async fn a_stopped_child_gets_to_clean_up() {
    let dir = TempDir::new().unwrap();
    let script = "trap 'echo unlocked; exit 1' INT; touch ready; while :; do sleep 1; done";
    let ended = stopped(&dir, script, LONG).await;
    assert_eq!((ended.code, ended.cut_short), (Some(1), Some(CutShort::Stopped)));
    assert_eq!(ended.stdout.bytes, b"unlocked\n");
}

#[tokio::test]
async fn a_deaf_child_is_killed_with_its_own_children() {
    let dir = TempDir::new().unwrap();
    let script = "trap '' INT; mkfifo held; (exec 3<>held; touch ready; sleep 600) & sleep 600";
    assert_eq!(stopped(&dir, script, Duration::from_millis(50)).await.code, None);
    until(|| !is_stopping(&dir.path().join("held"))).await;
}

#[tokio::test]
async fn the_time_limit_ends_a_child() {
    let (dir, stop) = (TempDir::new().unwrap(), CancellationToken::new());
    let time = Duration::from_millis(20);
    let limits = Limits { time: Some(time), ..limits(&stop, time) };
    let ended = shell(&dir, "sleep 600").run(&limits).await.unwrap();
    assert_eq!(ended.cut_short, Some(CutShort::TimedOut(time)));
}

#[tokio::test]
async fn endless_output_stops_a_child_but_a_long_log_does_not() {
    let dir = TempDir::new().unwrap();
    let ended = run(shell(&dir, "exec yes").output_limit(1000)).await;
    assert_eq!((ended.cut_short, ended.stdout.bytes.len()), (Some(CutShort::TooLarge), 0));

    let ended = run(shell(&dir, "head -c 20000000 /dev/zero; echo end").stdout_is_log()).await;
    assert_eq!((ended.code, ended.cut_short, ended.stdout.cut), (Some(0), None, true));
    assert!(ended.stdout.bytes.ends_with(b"end\n") && ended.stdout.bytes.len() < 3 * LOG_LIMIT);
}

#[tokio::test]
async fn a_daemon_that_keeps_the_pipe_open_is_left_to_run() {
    let dir = TempDir::new().unwrap();
    let script = "mkfifo go; (cat go > survived) & echo done";
    assert_eq!(run(shell(&dir, script)).await.stdout.bytes, b"done\n");
    until(|| is_stopping(&dir.path().join("go"))).await;
}

#[tokio::test]
async fn an_abandoned_child_is_interrupted_and_marked_until_it_has_ended() {
    let (dir, stop) = (TempDir::new().unwrap(), CancellationToken::new());
    let (mark, file) = (dir.path().join("mark"), |name| dir.path().join(name));
    let limits = Limits { mark: Some(mark.clone()), ..limits(&stop, LONG) };
    let script =
        "trap 'echo saving; touch saving; until [ -e saved ]; do sleep 0.1; done; exit' INT
        touch ready; while :; do sleep 1; done";
    // One poll starts the child. The guard must need no second, which a dying run may never give.
    let mut run = Box::pin(shell(&dir, script).run(&limits));
    assert!(run.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    until(|| file("ready").exists()).await;
    drop(run);
    until(|| file("saving").exists()).await;
    assert!(is_stopping(&mark));
    fs::write(file("saved"), "").unwrap();
    until(|| !is_stopping(&mark)).await;
}
