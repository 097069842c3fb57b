//! Applies the very objects that a preview judged.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{
    Kubectl, Object, Scrubber,
    secret_refs::{MANAGER, Referring},
};
use crate::{
    repo::KubectlOptions,
    tools::{Change, Context, DeployFailure},
};

pub struct Judged {
    pub options: KubectlOptions,
    pub scrubber: Scrubber,
    /// The Namespaces and CRDs that have to exist first.
    pub foundations: Vec<Object>,
    /// With the inventory, which still lists what is pruned, so that a failed delete is tried again.
    pub set: Vec<Object>,
    pub secrets: Vec<Referring>,
    pub prune: Vec<Object>,
    /// The inventory once the pruning is done.
    pub pruned_inventory: Option<Object>,
}

#[async_trait]
impl Change for Judged {
    /// A repair is the same: the set takes back what it names.
    async fn deploy(self: Box<Self>, cx: &Context<'_>, _repair: bool) -> Result<(), DeployFailure> {
        let Self { options, mut scrubber, foundations, mut set, secrets, prune, pruned_inventory } =
            *self;
        let mut values = BTreeMap::new();
        for reference in secrets.iter().flat_map(|secret| secret.references.values()) {
            let value = cx.resolve(reference).await?;
            scrubber.hide(value.expose());
            values.insert(reference.clone(), value);
        }
        let kubectl = Kubectl::new(cx, &options, scrubber).await?;

        kubectl.establish(&foundations).await?;
        // Values go first. Were the annotation ahead of them, a failure would read as in sync.
        for secret in &secrets {
            kubectl.apply_as(MANAGER, secret.manifest(&values, secret.borrows_literals())).await?;
        }
        let borrowing: Vec<_> = secrets.iter().filter(|secret| secret.borrows_literals()).collect();
        for object in &mut set {
            if let Some(secret) = borrowing.iter().find(|secret| secret.id_as_written == object.id)
            {
                *object = secret.owning_literals();
            }
        }
        kubectl.apply(&set).await?;
        for secret in borrowing {
            kubectl.apply_as(MANAGER, secret.manifest(&values, false)).await?;
        }
        if !prune.is_empty() {
            kubectl.delete(&prune).await?;
            kubectl.apply(pruned_inventory.as_slice()).await?;
        }
        Ok(())
    }
}
