//! Providers, and the host config that chooses one.

use std::os::unix::fs::symlink;

use sluiceway_testkit::{
    sandbox::{Ran, Sandbox},
    servers::Vault,
};

use super::{
    files::{placed, with_list},
    support::*,
};

const KEY: &str = "ssh-ed25519 AAAAcanary deploy\nssh-ed25519 AAAAsecond backup\n";
const LIST: &str = "web/files.yaml";

fn wants_keys(reference: &str) -> Sandbox {
    with_list(&format!(
        "- {{ path: .ssh/authorized_keys, secretRef: '{reference}', mode: '0600' }}"
    ))
}

#[track_caller]
fn assert_keys_are_placed(repo: &Sandbox) {
    repo.ship().deployed().ran.never_says("AAAAcanary");
    let path = placed(repo, ".ssh/authorized_keys");
    assert_eq!((repo.read(&path), mode(&path)), (KEY.into(), 0o600));
}

/// Chooses a provider of the host's own, written in shell.
fn own_provider(repo: &mut Sandbox, more_config: &str, body: &str) {
    script(repo, &repo.outside("providers/sluiceway-secret-own"), body);
    host_config(repo, &format!("secrets: {{ provider: own, {more_config} }}"));
}

#[test]
fn the_file_provider_reads_a_mounted_secret() {
    let mut repo = wants_keys("keys");
    file_secrets(&mut repo, &[("..data/keys", KEY)]);
    symlink("..data/keys", repo.outside("secrets/keys")).unwrap();
    assert_keys_are_placed(&repo);
}

#[test]
fn the_env_provider_names_the_variable_that_it_reads() {
    let mut repo = wants_keys("ssh/deploy-keys@2");
    host_config(&mut repo, "secrets: { provider: env }");
    let variable = "SLUICEWAY_SECRET_SSH__DEPLOY_KEYS_AT_2";
    // A repository's env file never reaches a provider.
    repo.write("web/.env", format!("{variable}=from-the-repository"));
    repo.replace("sluiceway.yaml", "tool: files", "tool: files\n    envFile: web/.env");
    repo.ship().ended("web", "failed", variable);
    repo.env(variable, KEY);
    assert_keys_are_placed(&repo);
}

#[test]
fn the_vault_provider_reads_versions_over_tls() {
    let Some(vault) = Vault::start(true) else { return };
    vault.put("ssh/keys", KEY);
    vault.put("ssh/keys", "rotated");
    let mut repo = wants_keys("ssh/keys@1");
    let settings = format!("address: '{}', tokenFile: token", vault.address);
    host_config(&mut repo, &format!("secrets: {{ provider: vault, settings: {{ {settings} }} }}"));
    repo.write(repo.outside("token"), "a-wrong-token");
    repo.ship().ended("web", "failed", "check its address and certificate");
    repo.env("VAULT_CACERT", vault.ca_cert());
    repo.ship().ended("web", "failed", "access was denied");
    repo.write(repo.outside("token"), format!("{}\n", vault.token));
    assert_keys_are_placed(&repo);

    repo.replace(LIST, "@1", "@2").ship().deployed();
    assert_eq!(repo.read(placed(&repo, ".ssh/authorized_keys")), "rotated");
    vault.run(&["kv", "delete", "-mount=secret", "ssh/keys"]);
    repo.replace(LIST, "@2", "").ship().ended("web", "failed", "does not exist");
}

#[test]
fn a_secret_that_cannot_be_resolved_fails_its_stack_and_what_waits_on_it() {
    let mut repo = with_list("- { path: a, content: x }\n- { path: b, secretRef: app/missing }");
    repo.write("next/files.yaml", "files: [{ path: c, content: x }]");
    repo.replace(
        "sluiceway.yaml",
        "stacks:",
        "stacks:\n  - { path: next, tool: files, dependsOn: [web] }",
    );
    repo.ship().ended("web", "failed", "app/missing has no provider");

    let huge = "x".repeat((1 << 20) + 1);
    file_secrets(&mut repo, &[("app/empty", "\n"), ("app/huge", &huge), ("app/open", "x")]);
    set_mode(repo.outside("secrets/app/open"), 0o666);
    symlink("../../host.yaml", repo.outside("secrets/app/link")).unwrap();
    let mut last = "missing";
    for (name, why) in [
        ("missing", "it does not exist"),
        ("empty", "it is empty"),
        ("huge", "it is larger than the limit of 1 MiB"),
        ("open", "it is stored unsafely"),
        ("link", "it is stored unsafely"),
    ] {
        let reason = format!("the provider file could not resolve the secret app/{name}: {why}");
        repo.replace(LIST, last, name)
            .ship()
            .ended("web", "failed", &reason)
            .ended("next", "failed", "");
        last = name;
    }
    assert_eq!(files_under(&placed(&repo, "")), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_secret_is_placed_whole_and_filled_in_without_what_an_editor_added() {
    let mut repo = with_list(
        "- { path: a, secretRef: largest }\n\
         - { path: b, content: '<{{ secrets.pw }}>', owner: '{{ secrets.uid }}', \
             secrets: { pw: pw, uid: uid } }",
    );
    let (largest, uid) = ("x".repeat(1 << 20), rustix::process::geteuid().as_raw().to_string());
    file_secrets(&mut repo, &[("largest", &largest), ("pw", "\u{feff}hunter2\r\n"), ("uid", &uid)]);
    repo.ship().deployed();
    assert!(repo.read(placed(&repo, "a")) == largest);
    assert_eq!(repo.read(placed(&repo, "b")), "<hunter2>");
}

#[test]
fn a_provider_that_misbehaves_is_never_quoted() {
    let mut repo = wants_keys("ssh/keys");
    for (limit, body, why) in [
        (1, "exec sleep 300", "no answer came in 1 s"),
        (600, "exec yes canary", "larger than the limit"),
        (600, "echo canary", "does not speak protocol 1"),
        (600, r#"echo canary >&2; echo '{"protocol":1,"value":"x"}'; exit 1"#, "provider failed"),
    ] {
        own_provider(&mut repo, &format!("timeout: {limit}"), body);
        repo.ship().ended("web", "failed", why).ran.clone().never_says("canary");
    }
}

#[test]
fn only_a_deploy_that_goes_ahead_asks_the_provider() {
    let list = "- { path: a, content: 'v1 {{ secrets.pw }}.', secrets: { pw: app/pw@3 } }";
    let mut repo = with_list(list);
    let logs = r#"cat >> "$HOME/calls"; printf '%s' '{"protocol":1,"value":"hunter2\n"}'"#;
    own_provider(&mut repo, "settings: { team: web }", logs);
    let calls = repo.home().join("calls");

    repo.run(&["check"]).ok().says("app/pw@3");
    repo.scan_for_drift().ok();
    assert!(repo.dashboard().contains("the deploy reads <code>app/pw"), "{}", repo.dashboard());
    repo.tick_all();
    repo.run(&["apply", "--dry-run"]).ok();
    repo.tick_all();
    repo.replace(LIST, "v1", "v2").apply().ended("web", "refused", VALUE_MOVED);
    assert!(!calls.exists());

    repo.tick_all();
    repo.apply().deployed();
    repo.scan_for_drift().ok();
    let request = r#"{"protocol":1,"path":"app/pw","version":"3","settings":{"team":"web"}}"#;
    assert_eq!(repo.read(calls), format!("{request}\n"));
    assert_eq!(repo.read(placed(&repo, "a")), "v2 hunter2.");
}

#[test]
fn a_rotated_value_is_no_change() {
    let mut repo = wants_keys("keys");
    file_secrets(&mut repo, &[("keys", KEY)]);
    assert_keys_are_placed(&repo);
    file_secrets(&mut repo, &[("keys", "rotated")]);
    repo.scan_for_drift().ok();
    assert_eq!(repo.state("web"), "in-sync");
}

#[test]
fn a_fingerprint_key_is_used_or_the_preview_fails() {
    let mut repo = with_list("- { path: a, content: x }");
    repo.scan().ok();
    let unkeyed = repo.row("web");
    repo.replace("sluiceway.yaml", "stacks:", "fingerprintKey: cloud/key\nstacks:");
    file_secrets(&mut repo, &[("other", "x")]);
    repo.scan();
    assert_eq!(repo.state("web"), "preview-failed");

    let (key, kept) = ("the-first-key-0123456789abcdef0123", "../outside/kept");
    file_secrets(&mut repo, &[("cloud/key", &format!("{key}\n"))]);
    repo.run(&["scan", "--keep-output", kept]).ok();
    let keyed = repo.row("web");
    assert!(repo.dashboard().contains("keyed=\"true\"") && keyed["hash"] == unkeyed["hash"]);
    assert!(keyed["fingerprint"] != unkeyed["fingerprint"] && keyed["seal"] != unkeyed["seal"]);
    // A reviewer has the key without the line end of the host's file.
    let mut verify = repo.command();
    verify.args(["verify", "--json", "--stack", "web", &format!("{kept}/web.preview")]);
    let verified = Ran::from(verify.env("SLUICEWAY_FINGERPRINT_KEY", key)).ok().json();
    assert!(["fingerprint", "seal"].iter().all(|digest| verified[digest] == keyed[digest]));

    repo.tick_all();
    file_secrets(&mut repo, &[("cloud/key", "the-other-key-0123456789abcdef0123")]);
    repo.apply().ended("web", "refused", "");
    repo.tick_all();
    repo.apply().deployed();
}

#[test]
fn the_repository_cannot_choose_the_provider() {
    let mut repo = wants_keys("keys");
    repo.write("host.yaml", "secrets: { provider: env }");
    repo.write(repo.outside("good.yaml"), "secrets: { provider: env }");
    symlink(repo.outside("good.yaml"), repo.path("link-out.yaml")).unwrap();
    symlink(repo.path("host.yaml"), repo.outside("link-in.yaml")).unwrap();
    for path in ["host.yaml", "web/../host.yaml", "link-out.yaml", "../outside/link-in.yaml"] {
        repo.run(&["scan", "--host-config", path]).exits(2).says("lies inside the checkout");
    }
    repo.run(&["scan", "--host-config", "../outside/good.yaml"]).ok();

    script(&repo, &repo.path("bin/sluiceway-secret-own"), "");
    for (config, why) in [
        ("provider: own, providerDir: ../repo/bin", "lies inside the checkout"),
        ("provider: file, settings: { dir: ../repo/web }", "lies inside the checkout"),
        ("provider: own", "sluiceway-secret-own is not there"),
        ("provider: 'cat /etc/key'", "and not a command"),
        ("provider: file, settings: { dri: x }", "did you mean `dir`?"),
    ] {
        host_config(&mut repo, &format!("secrets: {{ {config} }}"));
        repo.run(&["scan"]).exits(2).says(why);
    }
    repo.env_remove("SLUICEWAY_HOST_CONFIG");
    repo.replace("sluiceway.yaml", "stacks:", "secrets: { provider: env }\nstacks:");
    repo.run(&["check"]).exits(2).says("belong in the host config");
}
