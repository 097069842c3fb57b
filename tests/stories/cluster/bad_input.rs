//! Each fails its row with the cause, and none reads as in sync.

use std::os::unix::fs::symlink;

use sluiceway_testkit::{cluster::kubeconfig, sandbox::tool};
use tokio::net::TcpSocket;

use super::site::*;

/// A stack of each tool, and the tool's name.
fn sites() -> impl Iterator<Item = (Site, &'static str)> {
    let manifests = Site::manifests("").inspect(|site| {
        site.write("app/a.yaml", config_map("a", ""));
    });
    manifests.zip(Some("kubectl")).into_iter().chain(Site::chart().zip(Some("helm")))
}

fn alias_bomb() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>())
}

#[test]
fn an_old_or_missing_tool() {
    for (mut site, program) in sites() {
        site.script(program, r#"echo '{"gitVersion": "v1.2.3"}'"#);
        site.fails("missing or older").says(&format!("{program} is version 1.2.3"));

        let bare = site.outside("");
        symlink(tool("git").unwrap(), bare.join("git")).unwrap();
        site.repo.env("PATH", bare);
        site.fails("missing or older").says(&format!("Could not start {program}"));
    }
}

#[test]
fn a_cluster_that_is_down_or_does_not_know_us() {
    // Bound and not listening, so it refuses connections and nobody else can take it.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let down = kubeconfig(&format!("https://{}", socket.local_addr().unwrap()), None, "token");
    for (mut site, _) in sites() {
        let file = site.outside("kubeconfig");
        site.write(&file, site.kubectl("config view --raw"));
        site.repo.env("KUBECONFIG", &file);
        site.kubectl("config set-credentials test --token=expired");
        site.fails("could not authenticate");
        site.write(file, &down);
        site.fails("the cluster could not be reached");
    }
}

#[test]
fn manifests_that_are_no_objects_or_that_the_server_refuses() {
    let Some(site) = Site::manifests("") else { return };
    for (text, reason, logged) in [
        ("a: [".to_owned(), "not valid YAML", "a.yaml"),
        ("# nothing yet\n".to_owned(), "hold no object", ""),
        (config_map("a", "").repeat(2), "in the manifests twice", "ConfigMap a"),
        (config_map("a", "light: on"), "configuration invalid", "data.light"),
        (config_map("NOT_A_NAME", ""), "configuration invalid", "metadata.name"),
        (widget("unknown.test", ""), "configuration invalid", "no matches for kind"),
        (object("ConfigMap", "a", &alias_bomb()), "not valid YAML", "excessive aliasing"),
    ] {
        site.write("app/a.yaml", text);
        site.fails(reason).says(logged);
    }
}

#[test]
fn an_alias_bomb_never_reaches_kustomize() {
    let Some(site) = Site::manifests("") else { return };
    site.script("kubectl", r#"[ "$1" = version ] && echo '{"gitVersion": "v1.34.0"}'"#);
    site.write("app/kustomization.yaml", "resources: [../base]")
        .write("base/kustomization.yaml", "resources: [a.yaml]")
        .write("base/a.yaml", object("ConfigMap", "a", &alias_bomb()));
    site.fails("aliases expand past the limit").says("base/a.yaml");
}

#[test]
fn a_chart_or_values_that_are_not_yaml() {
    let Some(site) = Site::chart() else { return };
    for file in ["shop/live.yaml", "shop/chart/templates/settings.yaml"] {
        let good = site.read(file);
        for bad in ["a: [".to_owned(), alias_bomb()] {
            site.write(file, bad);
            site.fails("not valid YAML");
        }
        site.write(file, good);
    }
}
