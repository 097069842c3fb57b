//! The real [`Checkout`]: a directory, in git or not.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use sluiceway_wire::{
    Digest, StackId,
    review::{SourceSet, Sources},
};

use super::{SourceSets, Untracked, settings_text::settings_text};
use crate::{
    host::Core,
    repo::{Affected, Checkout, CheckoutError, Commit, Repo, git},
};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

#[derive(Debug)]
pub struct GitCheckout {
    root: PathBuf,
    sets: SourceSets,
    /// For each stack, unless its `sourceCheck` is off.
    settings: Vec<Option<String>>,
    core: Core,
    digests: OnceLock<Result<BTreeMap<StackId, Digest>, CheckoutError>>,
}

impl GitCheckout {
    /// Takes the files as they are now. What a tool writes afterwards changes no answer.
    pub fn snapshot(
        root: &Path,
        repo: &Repo,
        core: Core,
        untracked: Untracked,
    ) -> Result<Self, CheckoutError> {
        let settings = repo.stacks().iter();
        let settings = settings.map(|s| s.source_check.then(|| settings_text(&repo.settings, s)));
        Ok(Self {
            root: root.to_owned(),
            sets: SourceSets::read(root, repo, untracked)?,
            settings: settings.collect(),
            core,
            digests: OnceLock::new(),
        })
    }

    fn head(&self) -> Option<&str> {
        self.sets.index.commit.as_deref()
    }

    fn digests(&self) -> Result<BTreeMap<StackId, Digest>, CheckoutError> {
        let (claimed, unclaimed) = self.sets.split();
        let stacks = self.sets.ids.iter().zip(&self.settings).zip(claimed);
        let stacks = stacks.filter_map(|((id, settings), files)| {
            Some(SourceSet { stack: id.clone(), settings: settings.clone()?, files })
        });
        let call = Sources { stacks: stacks.collect(), unclaimed };
        let digests = self.core.call(&call).map_err(|e| CheckoutError { cause: e.to_string() })?;
        Ok(call.stacks.into_iter().map(|set| set.stack).zip(digests).collect())
    }
}

impl Checkout for GitCheckout {
    fn commit(&self) -> &str {
        self.head().unwrap_or(NO_COMMIT)
    }

    fn is_clean(&self) -> bool {
        self.head().is_some() && self.affected(&self.uncommitted()) == Affected::default()
    }

    fn sources(&self) -> Result<&BTreeMap<StackId, Digest>, CheckoutError> {
        self.digests.get_or_init(|| self.digests()).as_ref().map_err(Clone::clone)
    }

    fn changed_since(&self, base: &str) -> Option<Vec<String>> {
        git::changed_since(&self.root, base, self.head()?)
    }

    fn uncommitted(&self) -> Vec<String> {
        self.sets.index.uncommitted.iter().cloned().collect()
    }

    fn log(&self, limit: usize) -> Option<Vec<Commit>> {
        self.head().map_or(Some(Vec::new()), |head| git::log(&self.root, head, limit))
    }

    fn affected(&self, paths: &[String]) -> Affected {
        self.sets.affected(paths)
    }
}
