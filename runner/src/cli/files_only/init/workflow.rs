//! The example workflow, fitted to a repository.

use std::collections::BTreeSet;

use crate::{
    cli::files_only::yaml_text,
    repo::{OpenTofuBinary, Repo, Stack, ToolOptions},
};

const EXAMPLE: &str = include_str!("../../../../../examples/workflows/sluiceway.yml");

pub fn text(repo: &Repo, default_branch: Option<&str>) -> String {
    let branches = format!("branches: [{}]", yaml_text(default_branch.unwrap_or("main")));
    let merges = !repo.settings.merge_authors.is_empty();
    let mut text = String::new();
    for line in EXAMPLE.lines() {
        let content = line.trim_start();
        let indent = line.strip_suffix(content).unwrap_or_default();
        let fitted = match content {
            "branches: [main]" => branches.clone(),
            "contents: read" if merges => "contents: write # mergeAndDeploy\nstatuses: read".into(),
            _ if content.starts_with("# Install your tools") => setup(repo),
            _ => content.to_owned(),
        };
        text.extend(fitted.split('\n').map(|line| format!("{indent}{line}\n")));
    }
    text
}

pub fn unknowns(repo: &Repo) -> Vec<String> {
    let uses = |fits: fn(&Stack) -> bool| repo.stacks().iter().any(fits);
    let questions = [
        (
            true,
            "Where your copy of the action is: replace `YOUR_ORG/sluiceway@main` in the workflow.",
        ),
        (
            uses(|stack| stack.tool != ToolOptions::Files),
            "How the job signs in to your cloud, and which tool versions you want: see the workflow's steps.",
        ),
        (
            uses(|stack| stack.tool == ToolOptions::Files),
            "Which host gets the files: a `files` stack writes on the machine that runs the job.",
        ),
        (uses(Stack::is_terragrunt), "How you install Terragrunt: add a step to the workflow."),
    ];
    questions.into_iter().filter(|(asked, _)| *asked).map(|(_, text)| text.to_owned()).collect()
}

fn setup(repo: &Repo) -> String {
    let step = |stack: &Stack| match &stack.tool {
        // The wrappers of these two add to the tool's output.
        ToolOptions::OpenTofu(options) if options.binary == OpenTofuBinary::Tofu => {
            "- uses: opentofu/setup-opentofu@v1\n  with:\n    tofu_wrapper: false\n"
        }
        ToolOptions::OpenTofu(_) => {
            "- uses: hashicorp/setup-terraform@v3\n  with:\n    terraform_wrapper: false\n"
        }
        ToolOptions::Helm(_) => "- uses: azure/setup-helm@v4\n",
        ToolOptions::Kubectl(_) => "- uses: azure/setup-kubectl@v4\n",
        ToolOptions::Pulumi => "- uses: pulumi/actions@v6\n",
        ToolOptions::Files => "",
    };
    let steps: BTreeSet<_> = repo.stacks().iter().map(step).collect();
    let terragrunt =
        repo.stacks().iter().any(Stack::is_terragrunt).then_some("# Install Terragrunt here.\n");
    steps.into_iter().chain(terragrunt).chain(["# Sign in to your cloud here."]).collect()
}
