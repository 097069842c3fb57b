//! Helm's commands for one release.

use std::{ffi::OsString, path::Path};

use serde::de::DeserializeOwned;

use super::{
    charts,
    release::{Installed, Past, Rendering, Revision, from_crds_folders},
};
use crate::{
    repo::HelmOptions,
    tools::{
        Context, Finished, PreviewFailure, RunError, Scratch, Version, VersionCheck,
        child::Command,
        kubernetes::{Scrubber, cause},
    },
};

const VERSION: VersionCheck = VersionCheck {
    program: "helm",
    args: &["version", "--template={{.Version}}"],
    after: "",
    minimum: Version(3, 18, 0),
};

/// The chart as Helm is given it. A remote one is pulled once, so that what deploys is the archive
/// that was previewed.
pub struct Chart {
    path: OsString,
    _pulled: Option<Scratch>,
}

pub struct Helm<'a> {
    cx: &'a Context<'a>,
    options: &'a HelmOptions,
    version: Version,
    pub scrubber: Scrubber,
}

impl<'a> Helm<'a> {
    pub async fn new(
        cx: &'a Context<'a>,
        options: &'a HelmOptions,
        scrubber: Scrubber,
    ) -> Result<Self, PreviewFailure> {
        Ok(Self { cx, options, version: cx.version(&VERSION).await?, scrubber })
    }

    pub async fn chart(&self) -> Result<Chart, PreviewFailure> {
        let chart = &self.options.chart;
        let Some(version) = &self.options.version else {
            for folder in charts::build_order(self.cx.root(), &self.cx.dir().join(chart)) {
                self.cx.prepare(&format!("helm {}", folder.display()), self.build(&folder)).await?;
            }
            return Ok(Chart { path: chart.into(), _pulled: None });
        };
        let scratch = self.cx.scratch()?;
        let pull = self.cx.command("helm").args(["pull", chart]).option("--version", version);
        self.run("pull", pull.option("--destination", scratch.path())).await?.success()?;
        let archive = scratch.path().read_dir().ok().and_then(|mut files| files.next()?.ok());
        let path = archive.ok_or(PreviewFailure::Unreadable)?.path().into();
        Ok(Chart { path, _pulled: Some(scratch) })
    }

    async fn build(&self, chart: &Path) -> Result<(), PreviewFailure> {
        // Every build rewrites the same cache of repository indexes.
        let _turn = self.cx.turn("helm dependency build").await;
        let build = self.cx.command("helm").args(["dependency", "build", "."]).dir(chart);
        self.run("dependency build", build).await?.success()?;
        Ok(())
    }

    pub async fn installed(&self) -> Result<Option<Installed>, PreviewFailure> {
        let status = || self.on_release("status").arg("--output=json");
        let asked = self.cx.run_with("status", status(), |_| {}).await?;
        if cause::says(&asked, "release: not found") {
            return Ok(None);
        }
        self.scrubber.log(self.cx, "status", &asked.stderr, asked.code != Some(0));
        let newest: Revision = json(asked)?;
        let newest_status = newest.info.status.clone();
        let base = match newest_status.as_str() {
            "deployed" => newest,
            "uninstalled" => return Ok(None),
            "failed" | "superseded" => {
                let history = self.on_release("history").arg("--output=json");
                let history: Vec<Past> = json(self.run("history", history).await?)?;
                match history.iter().rfind(|past| past.status == "deployed") {
                    Some(past) => json(
                        self.run(
                            "status",
                            status().option("--revision", past.revision.to_string()),
                        )
                        .await?,
                    )?,
                    None => newest,
                }
            }
            _ => {
                let text = "The release is in the middle of an operation. If none is running, \
                            `helm rollback` or `helm uninstall` frees it.";
                self.cx.log("status", text.as_bytes(), true);
                return Err(PreviewFailure::Busy);
            }
        };
        Ok(Some(Installed { base, status: newest_status }))
    }

    /// What an upgrade would deploy now. With `before_crds`, the cluster lacks CRDs of the chart,
    /// so that Helm's dry run would fail on their objects and only a local rendering can be had.
    pub async fn render(
        &self,
        chart: &Chart,
        before_crds: bool,
    ) -> Result<Rendering, PreviewFailure> {
        let command = if before_crds {
            self.with_chart("template", chart).arg("--skip-tests")
        } else {
            self.upgrade(chart).args(["--dry-run=server", "--output=json"])
        };
        let rendered = self.run_templates(command).await?;
        if before_crds {
            let text = String::from_utf8(cause::output(rendered)?);
            return text.map(Rendering::whole).map_err(|_| PreviewFailure::Unreadable);
        }
        json::<Revision>(rendered).map(|revision| revision.rendering)
    }

    /// The YAML in `crds/` of the chart, and of the subcharts that its values turn on.
    pub async fn crds(&self, chart: &Chart) -> Result<Vec<u8>, PreviewFailure> {
        let show = self.cx.command("helm").args(["show", "crds"]).arg(&chart.path);
        if self.run("show crds", show).await?.success()?.stdout.bytes.trim_ascii().is_empty() {
            return Ok(Vec::new());
        }
        // `show` knows no values, and would list the CRDs of a subchart that is off.
        let template = self.with_chart("template", chart).arg("--include-crds");
        let all = cause::output(self.run_templates(template).await?)?;
        Ok(from_crds_folders(&String::from_utf8_lossy(&all)).into_bytes())
    }

    /// Upgrades or installs, and rolls back if that fails.
    pub async fn deploy(&self, chart: &Chart, take_back_fields: bool) -> Result<(), RunError> {
        let is_helm_3 = self.version.0 == 3;
        let command = self
            .upgrade(chart)
            .arg(if is_helm_3 { "--atomic" } else { "--rollback-on-failure" })
            .args((take_back_fields && !is_helm_3).then_some("--force-conflicts"))
            .args(self.options.create_namespace.then_some("--create-namespace"))
            .arg("--hide-notes");
        let finished = self.run("upgrade", command).await?;
        self.scrubber.log(self.cx, "upgrade", &finished.stdout, false);
        finished.success().map(drop)
    }

    fn on_release(&self, verb: &str) -> Command {
        // In debug mode Helm prints manifests, Secrets and all.
        let command = self.cx.command("helm").env_remove("HELM_DEBUG");
        command.args([verb, &self.options.release]).option("--namespace", &self.options.namespace)
    }

    fn with_chart(&self, verb: &str, chart: &Chart) -> Command {
        let values = self.options.values_files.iter().map(|file| format!("--values=./{file}"));
        self.on_release(verb).arg(&chart.path).args(values)
    }

    /// Without `--reset-values`, an upgrade with no values reuses those of the last release.
    fn upgrade(&self, chart: &Chart) -> Command {
        self.with_chart("upgrade", chart).args(["--install", "--reset-values"])
    }

    async fn run_templates(&self, command: Command) -> Result<Finished, PreviewFailure> {
        let rendered = self.run("render", command.output_limit(256 << 20)).await?;
        let phrases = ["YAML parse error", "failed to parse"];
        if rendered.code != Some(0) && phrases.iter().any(|phrase| cause::says(&rendered, phrase)) {
            return Err(PreviewFailure::Refused(
                "a values file or a rendered template is not valid YAML".to_owned(),
            ));
        }
        Ok(rendered)
    }

    async fn run(&self, step: &str, command: Command) -> Result<Finished, RunError> {
        self.cx
            .run_with(step, command, |ended| {
                self.scrubber.log(self.cx, step, &ended.stderr, ended.failed())
            })
            .await
    }
}

fn json<T: DeserializeOwned>(finished: Finished) -> Result<T, PreviewFailure> {
    serde_json::from_slice(&cause::output(finished)?).map_err(|_| PreviewFailure::Unreadable)
}
