use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
    thread,
};

use sluiceway_testkit::sandbox::{Ran, tool};

use super::site::*;

const VALUES: &str = "shop/live.yaml";

fn greeting(site: &Site) -> String {
    site.live("configmap/settings", "data.greeting")
}

fn lifecycle(helm: &str) {
    let Some(site) = Site::chart_with(helm) else { return };
    site.scan("pending").shows("2 creates").shows("ConfigMap/migration").deploy();
    site.scan_drift("in-sync").write(VALUES, "greeting: ahoy");
    site.scan("pending").shows("data.greeting").tick().write(VALUES, "greeting: howdy");
    assert_eq!(greeting(site.refuses(VALUE_MOVED)), "hello");
    assert_eq!(greeting(site.deploy()), "howdy");

    site.edit_by_hand("configmap/settings", r#"{"data":{"greeting":"edited"}}"#);
    site.kubectl("delete networkpolicy/shop");
    assert_eq!(greeting(site.scan_drift("drift").deploy()), "howdy");
    assert!(site.has("networkpolicy/shop"));

    // With no values at all, Helm would take those of the last release.
    site.replace("sluiceway.yaml", ", valuesFiles: [live.yaml]", "");
    site.git(&["rm", "shop/chart/templates/policy.yaml"]);
    assert_eq!(greeting(site.scan("pending").shows("1 delete").deploy()), "hi");
    assert!(!site.has("networkpolicy/shop"));

    let upgrade = "upgrade shop shop/chart";
    site.write("shop/chart/templates/bad.yaml", config_map("NOT_A_NAME", ""));
    site.by_hand("helm", upgrade).exits(1);
    fs::remove_file(site.path("shop/chart/templates/bad.yaml")).unwrap();
    site.scan("pending").shows("the last revision failed").deploy().scan("in-sync");
}

#[test]
fn a_release_is_installed_upgraded_refused_repaired_and_reset() {
    lifecycle("helm");
}

#[test]
fn helm_3_does_the_same() {
    lifecycle("helm3");
}

#[test]
fn a_random_name_is_on_the_row_at_the_first_scan_and_never_deploys() {
    let Some(site) = Site::chart() else { return };
    site.write("shop/chart/templates/x.yaml", config_map("x{{ randAlpha 12 | lower }}", ""));
    site.scan("pending").shows("Look for a random name or value").tick();
    site.refuses("the change moved since the tick").shows("Look for a random name or value");
    assert!(!site.has("configmap/settings"));
}

#[test]
fn what_renders_differently_right_before_the_upgrade_is_not_deployed() {
    let Some(site) = Site::chart() else { return };
    // No digest takes a Secret's value, so only the last rendering can tell.
    let secret = object("Secret", "s", "stringData: { pw: CANARY-{{ randAlpha 12 }} }");
    site.write("shop/chart/templates/x.yaml", secret);
    site.scan("pending").shows("Look for a random name or value").tick();
    site.refuses("the change moved since the tick");
    assert!(!site.has("secret/s"));
}

#[test]
fn a_first_install_brings_its_namespace_crds_and_dependencies() {
    let Some(mut site) = Site::chart() else { return };
    let (group, own) = (format!("{}.test", site.namespace), format!("{}-own", site.namespace));
    site.replace("sluiceway.yaml", &site.namespace, &format!("{own}, createNamespace: true"));
    site.namespace = own;
    let needs = "dependencies: [{ name: base, version: 1.0.0, repository: file://../../base }]";
    site.replace("shop/chart/Chart.yaml", "name: shop", &format!("name: shop\n{needs}"))
        .write(".gitignore", "*.tgz\nChart.lock\n")
        .write("base/Chart.yaml", "apiVersion: v2\nname: base\nversion: 1.0.0\n")
        .write("base/crds/widget.yaml", definition(&group))
        .write("base/templates/one.yaml", widget(&group, "light: on"));

    site.scan("pending").shows("4 creates").tick();
    site.replace("base/templates/one.yaml", "light: on", "light: \"on\"");
    site.refuses(VALUE_MOVED).deploy().scan_drift("in-sync");
    assert_eq!(site.live(&format!("widgets.{group}/one"), "spec"), r#"{"light":"on"}"#);
}

/// Serves a folder on loopback for as long as the tests run.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let name = head[0].split([' ', '/']).nth(2).unwrap();
            let body = fs::read(folder.join(name)).unwrap();
            let head = format!("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

#[test]
fn a_remote_chart_that_is_published_again_under_its_version_is_refused() {
    let Some(site) = Site::chart() else { return };
    let (chart, published) = (site.outside("chart"), site.outside("published"));
    fs::rename(site.path("shop/chart"), &chart).unwrap();
    let package = format!("package {} --destination {}", chart.display(), published.display());
    site.by_hand("helm", &package).ok();
    site.by_hand("helm", &format!("repo index {}", published.display())).ok();
    site.by_hand("helm", &format!("repo add ours {}", serve(published))).ok();
    site.replace("sluiceway.yaml", "./chart", "ours/shop, version: 1.0.0");

    site.scan("pending").tick().replace(chart.join("values.yaml"), "[]", "[{}]");
    site.by_hand("helm", &package).ok();
    assert_eq!(greeting(site.refuses(SEAL_MOVED).deploy()), "hello");
}

#[test]
fn a_chart_as_windows_saves_it_gives_the_same_digests() {
    let Some(site) = Site::chart() else { return };
    let clean = site.row_after("scan");
    for file in site.git(&["ls-files", "shop"]).lines() {
        site.write(file, format!("\u{FEFF}{}", site.read(file).replace('\n', "\r\n")));
    }
    let saved = site.row_after("scan");
    for key in ["hash", "fingerprint", "seal"] {
        assert!(clean[key].is_string() && clean[key] == saved[key], "{clean} {saved}");
    }
    site.deploy().scan_drift("in-sync");
}

#[test]
fn one_bulk_tick_deploys_a_chain_across_opentofu_helm_and_kubectl() {
    let (Some(_), Some(site)) = (tool("tofu"), Site::chart()) else { return };
    let namespace = &site.namespace;
    // Against the order of their names.
    let config = format!(
        "stacks:
  - {{ path: app, tool: kubectl, dependsOn: [shop], options: {{ namespace: {namespace} }} }}
  - path: shop
    tool: helm
    dependsOn: [zone]
    options: {{ release: shop, namespace: {namespace}, chart: ./chart }}
  - {{ path: zone, tool: opentofu }}
"
    );
    site.write("sluiceway.yaml", config)
        .write("app/a.yaml", config_map("app", "size: small"))
        .write("zone/main.tf", "resource \"terraform_data\" \"zone\" { input = \"north\" }\n");
    site.scan("pending").sluiceway("tick --all-pending").ok();

    let applied = site.sluiceway("apply --json").ok().json();
    let deploys = applied["deploys"].as_array().unwrap().iter();
    let ended: Vec<_> = deploys.map(|one| format!("{} {}", one["stack"], one["outcome"])).collect();
    assert_eq!(ended, ["zone", "shop", "app"].map(|stack| format!("{stack:?} \"deployed\"")));
    Ran::from(site.program("tofu").args(["-chdir=zone", "show"])).ok().says("north");
    assert!(site.has("configmap/settings") && site.has("configmap/app"));
}
