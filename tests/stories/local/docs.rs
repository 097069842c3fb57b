//! The README and the first guide, followed as a reader would.

use std::{fs, path::Path};

use sluiceway_testkit::sandbox::{Ran, Sandbox, binary, project_root, tool};

/// Saves each block that starts with its file's name, and runs each `console` block. A command must
/// print the lines under it, and succeed unless they tell of a refusal. Returns how many it ran.
fn follow(page: &str, reader: &Sandbox) -> usize {
    let page = fs::read_to_string(project_root().join(page)).unwrap();
    let (here, mut commands) = (reader.outside("here"), 0);
    reader.write(&here, ".");
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let ("hcl" | "yaml", Some(named)) = (language, text.strip_prefix("# ")) {
            reader.write(named.lines().next().unwrap(), text);
        }
        for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, printed) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!(
                r#"PATH=$0:$PATH here=$1; cd "$(cat "$here")"; trap 'pwd >"$here"' EXIT; {command}"#
            );
            let mut shell = reader.program("sh");
            shell.args(["-c", &script]).arg(binary().parent().unwrap()).arg(&here);
            let ran = Ran::from(&mut shell).exits(printed.starts_with("refused").into());
            printed.lines().fold(ran, Ran::says);
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_readmes_policy_is_refused() {
    let Some(_) = tool("tofu") else { return };
    let reader = Sandbox::without_git();
    reader.copy_fixture("iam-policy", "fixtures/iam-policy");
    assert!(follow("README.md", &reader) > 0);
    assert!(!reader.home().join("iam-policy/iam/terraform.tfstate").exists());
}

#[test]
fn getting_started_ends_with_the_last_version_deployed() {
    let Some(_) = tool("tofu") else { return };
    let reader = Sandbox::new();
    follow("docs/getting-started.md", &reader);
    assert!(reader.read("app/terraform.tfstate").contains("shop:v3"));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages =
        ["", "docs", "docs/tools"].map(|dir| fs::read_dir(project_root().join(dir)).unwrap());
    let pages = pages.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut broken = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(heading.is_empty() || has_heading(&target, heading)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let anchor_of = |line: &str| {
        let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let text = fs::read_to_string(page).unwrap();
    text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}
