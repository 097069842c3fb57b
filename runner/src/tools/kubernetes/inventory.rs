//! The ConfigMap that lists what a stack deployed, and what follows from it for pruning.

use std::collections::BTreeSet;

use serde_json::json;
use sha2::{Digest as _, Sha256};
use sluiceway_wire::{Digest, StackId};

use super::object::{Identity, Object};

pub struct Inventory {
    pub id: Identity,
    stack: StackId,
    pub listed: Vec<Identity>,
    /// Where kubectl puts an object that names no namespace: where it put the inventory.
    home: String,
}

/// What leaves the cluster with the next deploy.
#[derive(Default)]
pub struct Pruning {
    pub delete: Vec<Identity>,
    /// Namespaces and CRDs that left the manifests, but whose delete would take an object along
    /// that is still there.
    pub spared: Vec<Identity>,
}

impl Inventory {
    pub fn empty(repository: &str, stack: &StackId) -> Self {
        let digest = Digest::from_sha256(Sha256::digest(format!("{repository}\n{stack}")).into());
        let id = Identity {
            api_version: "v1".to_owned(),
            kind: "ConfigMap".to_owned(),
            namespace: None,
            name: format!("sluiceway-{digest}"),
        };
        Self { id, stack: stack.clone(), listed: Vec::new(), home: String::new() }
    }

    /// Takes the list from the live ConfigMap, if it is among these objects.
    pub fn read(mut self, live: &[Object]) -> Result<Self, serde_json::Error> {
        let own = |found: &&Object| found.id.kind == self.id.kind && found.id.name == self.id.name;
        if let Some(found) = live.iter().find(own) {
            let lines = found.body()["data"]["objects"].as_str().unwrap_or_default().lines();
            self.listed = lines.map(serde_json::from_str).collect::<Result<_, _>>()?;
            self.home = found.id.namespace.clone().unwrap_or_default();
        }
        Ok(self)
    }

    pub fn lists_all(&self, set: &[Object]) -> bool {
        let listed: BTreeSet<_> = self.listed.iter().map(|id| id.key(&self.home)).collect();
        set.iter().all(|object| listed.contains(&object.id.key(&self.home)))
    }

    /// What is listed and no longer in the set.
    pub fn left(&self, set: &[Object]) -> Vec<Object> {
        let wanted: BTreeSet<_> = set.iter().map(|object| object.id.key(&self.home)).collect();
        let left = self.listed.iter().filter(|id| !wanted.contains(&id.key(&self.home)));
        left.map(Identity::stub).collect()
    }

    /// Decides about the live form of the objects that [`Self::left`] gave.
    pub fn pruning(&self, live: &[Object], set: &[Object], manager: &str) -> Pruning {
        let mut pruning = Pruning::default();
        for old in live.iter().filter(|old| old.applied_by(manager).is_some()) {
            let (group, kind, namespace, name) = old.id.key("");
            let mut wanted = set.iter().map(|new| new.id.key(&self.home));
            // kubectl ignores a namespace on an object that has none, so it may be written or not.
            let still_wanted = wanted.clone().any(|new| {
                (new.0, new.1, new.3) == (group, kind, name)
                    && (namespace.is_empty() || new.2 == namespace)
            });
            let in_use = if old.id.is_namespace() {
                name == self.home || wanted.any(|new| new.2 == name)
            } else {
                old.defines().is_some_and(|defined| wanted.any(|new| (new.0, new.1) == defined))
            };
            let list = if in_use { &mut pruning.spared } else { &mut pruning.delete };
            if !still_wanted && !list.contains(&old.id) {
                list.push(old.id.clone());
            }
        }
        pruning
    }

    /// The ConfigMap that lists these objects.
    pub fn listing<'a>(&self, objects: impl Iterator<Item = &'a Identity>) -> Object {
        let lines: BTreeSet<_> = objects.filter_map(|id| serde_json::to_string(id).ok()).collect();
        let text: String = lines.into_iter().flat_map(|line| [line, "\n".to_owned()]).collect();
        let metadata = json!({
            "name": self.id.name,
            "labels": { "app.kubernetes.io/managed-by": "sluiceway" },
            "annotations": { "sluiceway.dev/stack": self.stack },
        });
        self.id.stub().with("metadata", metadata).with("data", json!({ "objects": text }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::object::sample, *};

    fn listing(objects: &[Object]) -> Inventory {
        let empty = || Inventory::empty("org/infra", &"web".into());
        let live = empty().listing(objects.iter().map(|object| &object.id)).in_namespace("home");
        empty().read(&[live]).unwrap()
    }

    fn applied(object: &Object, manager: &str) -> Object {
        let mut metadata = object.body()["metadata"].clone();
        metadata["managedFields"] = json!([{ "manager": manager, "operation": "Apply" }]);
        object.clone().with("metadata", metadata)
    }

    #[test]
    fn the_name_is_a_digest_of_repository_and_stack() {
        // printf 'org/infra\nweb' | sha256sum
        assert_eq!(listing(&[]).id.name, "sluiceway-9c926b56eaa5572f");
    }

    #[test]
    fn writing_the_default_namespace_or_another_version_prunes_nothing() {
        let inventory = listing(&[sample("x.test/v1", "A", "a"), sample("v1", "B", "home/b")]);
        let set = [sample("x.test/v2", "A", "home/a"), sample("v1", "B", "b")];
        assert!(inventory.left(&set).is_empty());
        assert!(inventory.lists_all(&set));
        assert_eq!(inventory.left(&[sample("v1", "B", "other/b")]).len(), 2);
    }

    #[test]
    fn only_what_we_applied_and_no_longer_want_is_deleted() {
        let (ours, theirs) = (sample("v1", "A", "home/ours"), sample("v1", "A", "home/theirs"));
        let role = sample("x.test/v1", "ClusterRole", "role");
        let live = [applied(&ours, "us"), applied(&theirs, "them"), applied(&role, "us")];
        let set = [sample("x.test/v1", "ClusterRole", "ignored/role")];
        assert_eq!(listing(&[]).pruning(&live, &set, "us").delete, [ours.id]);
    }

    #[test]
    fn a_namespace_or_crd_that_is_still_in_use_is_spared() {
        let definition = sample("apiextensions.k8s.io/v1", "CustomResourceDefinition", "as.x.test")
            .with("spec", json!({ "group": "x.test", "names": { "kind": "A" } }));
        let [home, used, idle] =
            ["home", "used", "idle"].map(|name| sample("v1", "Namespace", name));
        let live = [&definition, &home, &used, &idle].map(|object| applied(object, "us"));
        let pruning = listing(&[]).pruning(&live, &[sample("x.test/v1", "A", "used/a")], "us");
        assert_eq!(pruning.delete, [idle.id]);
        assert_eq!(pruning.spared, [definition.id, home.id, used.id]);
    }
}
