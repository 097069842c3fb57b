//! What Helm says of a release, and the document that the module reads.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    repo::{HelmOptions, yaml},
    tools::kubernetes::{Object, Scrubber},
};

/// What a chart renders to. It holds Secrets in the clear, so it has no `Debug`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rendering {
    pub manifest: String,
    hooks: Vec<Hook>,
}

#[derive(Serialize, Deserialize)]
struct Hook {
    manifest: String,
    #[serde(default)]
    events: Vec<String>,
}

impl Rendering {
    /// What `helm template` prints, which has the hooks among the rest.
    pub fn whole(manifest: String) -> Self {
        Self { manifest, hooks: Vec::new() }
    }

    /// Whether both deploy the same. Tests do not count: no deploy runs them.
    pub fn same_as(&self, other: &Self) -> bool {
        self.documents() == other.documents()
    }

    pub fn hide_secrets(&self, scrubber: &mut Scrubber) {
        for document in self.documents().iter().filter(|text| text.contains("Secret")) {
            match yaml::parse(document) {
                Ok(object) if object.get("kind").and_then(yaml::Node::text) == Some("Secret") => {
                    let values =
                        ["data", "stringData"].iter().filter_map(|field| object.get(field));
                    values.for_each(|values| scrubber.hide_tree(values));
                }
                Ok(_) => {}
                // Helm takes YAML that we do not, such as a key that comes twice.
                Err(_) => scrubber.hide_words(document),
            }
        }
    }

    fn documents(&self) -> Vec<String> {
        let hooks = self.hooks.iter().filter(|hook| hook.events != ["test"]);
        let mut documents = Vec::new();
        for text in hooks.map(|hook| &hook.manifest).chain([&self.manifest]) {
            let lines: Vec<_> =
                text.lines().filter(|line| !line.starts_with("# Source: ")).collect();
            let parts =
                lines.split(|line| *line == "---").map(|part| part.join("\n").trim().to_owned());
            documents.extend(parts.filter(|part| !part.is_empty()));
        }
        documents.sort();
        documents
    }
}

/// The part of `helm template --include-crds` that comes from `crds/` folders.
pub fn from_crds_folders(rendered: &str) -> String {
    let mut inside = false;
    let lines = rendered.split_inclusive('\n').filter(|line| {
        if let Some(source) = line.strip_prefix("# Source: ") {
            // chart/crds/…, or chart/charts/subchart/crds/…
            inside = source.split('/').skip(1).step_by(2).find(|folder| *folder != "charts")
                == Some("crds");
        }
        inside
    });
    lines.collect()
}

/// One revision, as `helm status` and a dry run print it.
#[derive(Serialize, Deserialize)]
pub struct Revision {
    pub version: u64,
    pub info: Info,
    #[serde(default, skip_serializing)]
    pub apply_method: String,
    #[serde(flatten)]
    pub rendering: Rendering,
}

#[derive(Serialize, Deserialize)]
pub struct Info {
    pub status: String,
}

/// A line of `helm history`.
#[derive(Deserialize)]
pub struct Past {
    pub revision: u64,
    pub status: String,
}

/// A release that is installed, or that tried to be.
pub struct Installed {
    /// The revision that an upgrade starts from: the deployed one, else the newest.
    pub base: Revision,
    /// The status of the newest revision.
    pub status: String,
}

impl Installed {
    pub fn deployed(&self) -> Option<&Rendering> {
        (self.base.info.status == "deployed").then_some(&self.base.rendering)
    }
}

/// Helm's own form of a release, less its values and notes, and with the state it starts from.
pub fn document(
    options: &HelmOptions,
    rendering: &Rendering,
    definitions: &[Object],
    installed: Option<&Installed>,
) -> Vec<u8> {
    let document = json!({
        "name": options.release,
        "namespace": options.namespace,
        "info": {},
        "manifest": rendering.manifest,
        "hooks": rendering.hooks,
        "crds": definitions.iter().map(Object::body).collect::<Vec<_>>(),
        "previous": installed.map(|installed| &installed.base),
        "lastStatus": installed.map(|installed| &installed.status),
    });
    document.to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dry_run_and_a_template_of_one_chart_are_the_same() {
        let dry_run: Rendering = serde_json::from_value(json!({
            "manifest": "---\n# Source: c/a.yaml\na: 1\n",
            "hooks": [
                { "manifest": "b: 2", "events": ["pre-install"] },
                { "manifest": "random: x7", "events": ["test"] },
            ],
        }))
        .unwrap();
        let template =
            |b| Rendering::whole(format!("---\na: 1\n---\n# Source: c/b.yaml\nb: {b}\n\n"));
        assert!(dry_run.same_as(&template(2)));
        assert!(!dry_run.same_as(&template(3)));
    }

    #[test]
    fn crds_are_told_from_templates_by_their_folder() {
        let part = |source: &str| format!("# Source: {source}\na: 1\n---\n");
        let [own, template, nested] =
            ["c/crds/a.yaml", "c/templates/crds/a.yaml", "c/charts/d/crds/a.yaml"].map(part);
        assert_eq!(from_crds_folders(&format!("---\n{own}{template}{nested}")), own + &nested);
    }

    #[test]
    fn a_secret_is_hidden_even_where_its_yaml_is_loose() {
        let manifest = "kind: Secret\nstringData: {a: CANARY-1}\n---\n\
                        kind: Secret\nkind: Secret\nstringData: {a: \"CANARY-2\"}\n";
        let mut scrubber = Scrubber::default();
        Rendering::whole(manifest.to_owned()).hide_secrets(&mut scrubber);
        assert_eq!(scrubber.clean("CANARY-1 or CANARY-2"), "*** or ***");
    }
}
