//! A real Kubernetes API server on loopback. No controller runs, so nothing starts a pod.

use std::{
    fs,
    net::TcpListener,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::OnceLock,
    thread,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::sandbox::{Sandbox, tool};

/// Runs both servers until its stdin closes. Only the test binary holds the other end of that
/// pipe, so the servers and their files go however the binary ends, SIGKILL included.
const SUPERVISOR: &str = r#"
etcd=$1 server=$2 clients=http://127.0.0.1:$3 peers=http://127.0.0.1:$4 port=$5
"$etcd" --data-dir=etcd --unsafe-no-fsync \
  --listen-client-urls="$clients" --advertise-client-urls="$clients" \
  --listen-peer-urls="$peers" --initial-advertise-peer-urls="$peers" \
  --initial-cluster=default="$peers" >>log 2>&1 &
store=$!
"$server" --etcd-servers="$clients" --bind-address=127.0.0.1 --secure-port="$port" \
  --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=certs \
  --token-auth-file=tokens.csv --authorization-mode=RBAC \
  --service-account-key-file=certs/apiserver.key \
  --service-account-signing-key-file=certs/apiserver.key \
  --service-account-issuer="https://127.0.0.1:$port" --service-cluster-ip-range=10.96.0.0/24 \
  --disable-admission-plugins=ServiceAccount >>log 2>&1 &
api=$!
read -r _
kill -KILL "$api" "$store"
wait
rm -rf "$6"
"#;

const STARTUP_LIMIT: Duration = Duration::from_secs(180);

pub struct Cluster {
    supervisor: Child,
    folder: PathBuf,
}

impl Cluster {
    /// The one cluster of this test binary. Give each test a namespace of its own.
    /// `None` where its programs are not installed.
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Cluster> = OnceLock::new();
        let (etcd, server, kubectl) = (tool("etcd")?, tool("kube-apiserver")?, tool("kubectl")?);
        // Another process can take a port between our look and the server's start.
        let start = || (0..3).find_map(|_| Self::start(&etcd, &server, &kubectl));
        Some(SHARED.get_or_init(|| start().expect("no three ports stayed free")))
    }

    /// Points kubectl and Helm in the sandbox at this cluster.
    pub fn connect(&self, sandbox: &mut Sandbox) {
        sandbox.env("KUBECONFIG", self.folder.join("kubeconfig"));
        // Shared, so that the server's API is discovered once and not once per test.
        sandbox.env("KUBECACHEDIR", self.folder.join("cache"));
    }

    fn start(etcd: &Path, server: &Path, kubectl: &Path) -> Option<Self> {
        let folder = tempfile::Builder::new().prefix("cluster-").tempdir().unwrap().keep();
        let ports = [(); 3]
            .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
            .map(|listener| listener.local_addr().unwrap().port());
        let token = format!("{:032x}", fastrand::u128(..));
        fs::write(folder.join("tokens.csv"), format!("{token},admin,1,system:masters\n")).unwrap();
        let authority = folder.join("certs/apiserver.crt");
        let address = format!("https://127.0.0.1:{}", ports[2]);
        fs::write(folder.join("kubeconfig"), kubeconfig(&address, Some(&authority), &token))
            .unwrap();

        let supervisor = Command::new("sh")
            .args(["-c", SUPERVISOR, "cluster"])
            .args([etcd, server])
            .args(ports.map(|port| port.to_string()))
            .arg(&folder)
            .current_dir(&folder)
            // Outside our group, so that it outlives a Ctrl-C and can clean up.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let cluster = Self { supervisor, folder };

        let began = Instant::now();
        while !cluster.is_ready(kubectl) {
            let log = fs::read_to_string(cluster.folder.join("log")).unwrap_or_default();
            if log.contains("address already in use") {
                return None;
            }
            assert!(began.elapsed() < STARTUP_LIMIT, "the API server did not start:\n{log}");
            thread::sleep(Duration::from_millis(400));
        }
        Some(cluster)
    }

    fn is_ready(&self, kubectl: &Path) -> bool {
        ["/readyz", "/api/v1/namespaces/default"].iter().all(|path| {
            Command::new(kubectl)
                .args(["get", "--raw", path, "--request-timeout=10s"])
                .env_clear()
                .env("KUBECONFIG", self.folder.join("kubeconfig"))
                .current_dir(&self.folder)
                .output()
                .is_ok_and(|output| output.status.success())
        })
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        self.supervisor.wait().ok();
    }
}

/// A kubeconfig whose one context is `test`.
pub fn kubeconfig(server: &str, authority: Option<&Path>, token: &str) -> String {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{
            "name": "test",
            "cluster": { "server": server, "certificate-authority": authority },
        }],
        "users": [{ "name": "test", "user": { "token": token } }],
        "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "test" } }],
    })
    .to_string()
}
