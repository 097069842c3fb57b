//! A set that creates its own Namespace or CRD. The server cannot judge what goes into those
//! before they exist, so such objects are previewed as they are written.

use std::collections::BTreeSet;

use super::{Kubectl, Object};
use crate::tools::PreviewFailure;

#[derive(Default)]
pub struct Foundations {
    /// The Namespaces and CRDs of the set that the cluster lacks.
    pub missing: Vec<Object>,
    default_namespace: String,
    cluster_scoped: BTreeSet<(String, String)>,
}

fn is_foundation(object: &Object) -> bool {
    object.id.is_namespace() || object.id.is_definition()
}

impl Foundations {
    pub async fn find(
        kubectl: &Kubectl<'_>,
        set: &[Object],
        live: &[Object],
    ) -> Result<Self, PreviewFailure> {
        let missing = missing(set, live);
        if missing.is_empty() {
            return Ok(Self::default());
        }
        let (default_namespace, mut cluster_scoped) =
            tokio::try_join!(kubectl.default_namespace(), kubectl.cluster_scoped())?;
        let own = missing.iter().filter(|object| object.body()["spec"]["scope"] == "Cluster");
        cluster_scoped.extend(
            own.filter_map(Object::defines).map(|(group, kind)| (group.into(), kind.into())),
        );
        Ok(Self { missing, default_namespace, cluster_scoped })
    }

    /// The object with its namespace filled in, if it has to wait for what is missing.
    pub fn waiting(&self, object: &Object) -> Option<Object> {
        let (group, kind, namespace, _) = object.id.key(&self.default_namespace);
        let namespaced = !self.cluster_scoped.contains(&(group.to_owned(), kind.to_owned()));
        let waits = self.missing.iter().any(|missing| {
            missing.defines() == Some((group, kind))
                || namespaced && missing.id.is_namespace() && missing.id.name == namespace
        });
        waits.then(
            || if namespaced { object.clone().in_namespace(namespace) } else { object.clone() },
        )
    }
}

/// The Namespaces and CRDs among `wanted` that are not among `live`.
pub fn missing(wanted: &[Object], live: &[Object]) -> Vec<Object> {
    let exists = |new: &Object| {
        live.iter().any(|old| old.id.kind == new.id.kind && old.id.name == new.id.name)
    };
    wanted.iter().filter(|new| is_foundation(new) && !exists(new)).cloned().collect()
}
