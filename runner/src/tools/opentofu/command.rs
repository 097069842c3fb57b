//! The command lines.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::{
    repo::{OpenTofuBinary, OpenTofuOptions},
    tools::{Context, PreviewFailure, Version, VersionCheck, child::Command, hex_sha256},
};

const TOFU: VersionCheck = VersionCheck {
    program: "tofu",
    args: &["version", "-json"],
    after: "\"terraform_version\"",
    minimum: Version(1, 11, 0),
};
const TERRAFORM: VersionCheck =
    VersionCheck { program: "terraform", minimum: Version(1, 14, 0), ..TOFU };
const TERRAGRUNT: VersionCheck = VersionCheck {
    program: "terragrunt",
    args: &["--version"],
    after: "terragrunt version",
    minimum: Version(1, 0, 0),
};

/// Tells Terragrunt what to run.
pub(super) const WRAPPED_TOOL: &str = "TG_TF_PATH";

/// The turn of an `init` that no other may run beside.
pub(super) const ANY_INIT: &str = "any init";

pub(super) struct Commands<'a> {
    pub cx: &'a Context<'a>,
    pub options: &'a OpenTofuOptions,
}

impl Commands<'_> {
    pub async fn check_versions(&self) -> Result<(), PreviewFailure> {
        self.cx.version(self.binary()).await?;
        if self.options.terragrunt {
            self.cx.version(&TERRAGRUNT).await?;
        }
        Ok(())
    }

    /// Once a run for each directory.
    pub async fn init(&self) -> Result<(), PreviewFailure> {
        let dir = format!("init {}", self.cx.stack().path);
        let work = async {
            // The tools guard neither a shared plugin cache nor a directory's lock file.
            let _turn = self.cx.turn(if self.shares_plugins() { ANY_INIT } else { &dir }).await;
            let init = self.tool().args(["init", "-input=false", "-no-color"]).stdout_is_log();
            self.cx.output("init", init).await?;
            Ok(())
        };
        self.cx.prepare(&format!("{dir} {:?}", self.data_dir()), work).await
    }

    pub fn plan(&self, refresh: bool) -> Command {
        let plan = self.in_workspace().args(["plan", "-input=false", "-no-color", "-json"]);
        let plan = plan.option("-refresh", refresh.to_string()).stdout_is_log();
        self.options.var_files.iter().fold(plan, |plan, file| plan.option("-var-file", file))
    }

    pub fn show(&self, plan: &Path) -> Command {
        self.in_workspace().args(["show", "-json", "-no-color"]).arg(plan)
    }

    pub fn apply(&self, plan: &Path) -> Command {
        self.in_workspace().args(["apply", "-input=false", "-no-color", "-json"]).arg(plan)
    }

    /// Terragrunt itself, told which tool to wrap.
    pub fn terragrunt(&self, args: &[&str]) -> Command {
        let command = self.program(TERRAGRUNT.program).args(args).arg("--no-color");
        // Either would let one tick deploy other units.
        let command = command.env_remove("TG_ALL").env_remove("TG_GRAPH");
        command.env(WRAPPED_TOOL, self.binary().program)
    }

    pub fn in_workspace(&self) -> Command {
        self.with_workspace(self.tool())
    }

    pub fn with_workspace(&self, command: Command) -> Command {
        self.options
            .workspace
            .iter()
            .fold(command, |command, name| command.env("TF_WORKSPACE", name))
    }

    fn tool(&self) -> Command {
        if self.options.terragrunt {
            self.terragrunt(&["run", "--tf-forward-stdout", "--no-auto-init"]).arg("--")
        } else {
            self.program(self.binary().program)
        }
    }

    fn program(&self, name: &str) -> Command {
        let command = self.cx.command(name).env("TF_IN_AUTOMATION", "true");
        self.data_dir().iter().fold(command, |command, dir| command.env("TF_DATA_DIR", dir))
    }

    pub fn binary(&self) -> &'static VersionCheck {
        match self.options.binary {
            OpenTofuBinary::Tofu => &TOFU,
            OpenTofuBinary::Terraform => &TERRAFORM,
        }
    }

    /// Stacks in one directory whose env files pick different backends must not share an `init`.
    fn data_dir(&self) -> Option<OsString> {
        self.variable("TF_DATA_DIR").map(OsStr::to_owned).or_else(|| {
            self.cx.stack().env_file.as_ref()?;
            let mut digest = hex_sha256(self.variable("TF_CLI_ARGS_init")?.as_encoded_bytes());
            digest.truncate(8);
            Some(format!(".terraform/backend-{digest}").into())
        })
    }

    fn shares_plugins(&self) -> bool {
        let home = self.variable("HOME").map(Path::new);
        let in_home = [".tofurc", ".terraformrc", ".config/opentofu/tofurc"];
        let in_home = in_home.iter().filter_map(|name| Some(home?.join(name)));
        let mut configs = in_home.chain(self.variable("TF_CLI_CONFIG_FILE").map(PathBuf::from));
        self.options.terragrunt
            || self.variable("TF_PLUGIN_CACHE_DIR").is_some()
            || configs.any(|file| {
                std::fs::read_to_string(file).is_ok_and(|text| text.contains("plugin_cache_dir"))
            })
    }

    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.cx.env().get(OsStr::new(name));
        value.map(OsString::as_os_str).filter(|value| !value.is_empty())
    }
}
