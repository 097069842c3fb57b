use std::{collections::BTreeMap, time::Duration};

use serde::Serialize;
use sluiceway_wire::{StackId, rules::TickRule};

use crate::secrets::Reference;

/// One unit that is previewed, ticked and deployed, with every default and override applied.
#[derive(Debug, Clone)]
pub struct Stack {
    pub id: StackId,
    /// Its directory from the repository's root, `/`-separated; `.` for the root.
    pub path: String,
    pub name: Option<String>,
    pub tool: ToolOptions,
    pub environment: String,
    pub tickers: TickRule,
    pub inputs: Vec<String>,
    pub preview_timeout: Option<Duration>,
    pub env_file: Option<String>,
    /// Only the stacks that it names. Its phase adds more.
    pub depends_on: Vec<StackId>,
    /// An index into the repository's phases.
    pub phase: Option<usize>,
    pub on_merge: bool,
    pub drift: bool,
    pub value_fingerprint: bool,
    pub source_check: bool,
    pub fingerprint_key: Option<Reference>,
    /// By the name of the variable that the tool gets.
    pub secrets: BTreeMap<String, SecretUse>,
}

impl Stack {
    /// A stack with every default, whose id is its path.
    pub fn new(path: &str, tool: ToolOptions) -> Self {
        Self {
            id: path.into(),
            path: path.to_owned(),
            name: None,
            tool,
            environment: "sluiceway".to_owned(),
            tickers: TickRule::Write,
            inputs: Vec::new(),
            preview_timeout: None,
            env_file: None,
            depends_on: Vec::new(),
            phase: None,
            on_merge: false,
            drift: false,
            value_fingerprint: true,
            source_check: true,
            fingerprint_key: None,
            secrets: BTreeMap::new(),
        }
    }

    pub fn is_terragrunt(&self) -> bool {
        matches!(&self.tool, ToolOptions::OpenTofu(options) if options.terragrunt)
    }

    /// As [`Self::new`], for a stack that may share its directory: its id is `path:name`.
    pub fn named(path: &str, name: Option<&str>, tool: ToolOptions) -> Self {
        let id = name.map_or_else(|| path.to_owned(), |name| format!("{path}:{name}"));
        Self { id: id.into(), name: name.map(str::to_owned), ..Self::new(path, tool) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SecretUse {
    pub reference: Reference,
    /// The tool needs the value in order to preview at all.
    pub preview: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ToolOptions {
    OpenTofu(OpenTofuOptions),
    Kubectl(KubectlOptions),
    Helm(HelmOptions),
    Pulumi,
    Files,
}

impl ToolOptions {
    /// What `sluiceway.yaml` calls the tool.
    pub fn name(&self) -> &'static str {
        match self {
            Self::OpenTofu(options) => options.binary.tool_name(),
            Self::Kubectl(_) => "kubectl",
            Self::Helm(_) => "helm",
            Self::Pulumi => "pulumi",
            Self::Files => "files",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OpenTofuOptions {
    pub binary: OpenTofuBinary,
    pub terragrunt: bool,
    pub workspace: Option<String>,
    /// Relative to the stack's directory.
    pub var_files: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OpenTofuBinary {
    #[default]
    Tofu,
    Terraform,
}

impl OpenTofuBinary {
    /// What `sluiceway.yaml` calls the tool.
    pub fn tool_name(self) -> &'static str {
        match self {
            Self::Tofu => "opentofu",
            Self::Terraform => "terraform",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KubectlOptions {
    pub context: Option<String>,
    pub namespace: Option<String>,
    pub recursive: bool,
    pub prune: bool,
    pub force_conflicts: bool,
    pub field_manager: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HelmOptions {
    pub release: String,
    pub namespace: String,
    pub chart: String,
    /// Set for a remote chart, and only then.
    pub version: Option<String>,
    /// Relative to the stack's directory.
    pub values_files: Vec<String>,
    pub create_namespace: bool,
}
