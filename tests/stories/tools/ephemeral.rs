//! Secrets for OpenTofu and Terraform.

use sluiceway_testkit::servers::Vault;

use super::support::*;

with_both_tools!(a_value_from_vault_is_in_neither_plan_nor_state, the_wrong_value_never_deploys);

const CANARY: &str = "canary-7f3a9c";
const FEEDS: &str = "secrets: { TF_VAR_password: app/db-password }";

fn code(variable: &str) -> String {
    format!(
        r#"variable "password" {{
             {variable}
           }}
           resource "terraform_data" "user" {{
             provisioner "local-exec" {{
               command     = "printf %s \"$PASSWORD $VAULT_TOKEN\" > $HOME/received"
               environment = {{ PASSWORD = var.password }}
             }}
           }}"#
    )
}

fn a_value_from_vault_is_in_neither_plan_nor_state(tool: Flavour) {
    let Some(vault) = Vault::start(false) else { return };
    vault.put("app/db-password", CANARY);
    let mut repo = tool.repo(&[("db", FEEDS, &code("ephemeral = true"))]);
    host_config(&mut repo, "secrets: { provider: vault }");
    repo.env("VAULT_ADDR", &vault.address).env("VAULT_TOKEN", &vault.token);
    let show_the_plan_first = r#"
        for plan; do :; done
        [ "$1" = apply ] && "$REAL" show -json "$plan" > "$HOME/plan.json"
        exec "$REAL" "$@""#;
    wrap_tool(&mut repo, tool.program, show_the_plan_first);

    repo.scan().ok();
    assert!(repo.dashboard().contains("app/db-password"), "{}", repo.dashboard());
    repo.tick_all();
    repo.apply().deployed().ran.never_says(CANARY);
    assert_eq!(repo.read(repo.home().join("received")), format!("{CANARY} "));
    let plan = repo.read(repo.home().join("plan.json"));
    assert!(plan.contains("terraform_data.user") && !plan.contains(CANARY));
    assert!(repo.read("db/terraform.tfstate").contains("\"user\""));
    assert!(!text_under(repo.root()).contains(CANARY));
}

fn the_wrong_value_never_deploys(tool: Flavour) {
    let ephemeral = code("ephemeral = true");
    let cases = [
        ("ordinary", FEEDS, &*code("sensitive = true"), "give it ephemeral = true"),
        ("default", FEEDS, &code("ephemeral = true\ndefault = \"x\""), "has a default; remove it"),
        ("null-default", FEEDS, &code("ephemeral = true\ndefault = null"), "default"),
        ("tfvars", FEEDS, &ephemeral, "has another value; remove it from tfvars"),
        ("undeclared", FEEDS, "", "is not declared"),
        ("no-variable", "secrets: { PASSWORD: app/db-password }", "", "feed an ephemeral variable"),
    ];
    let mut repo = tool.repo(&cases.map(|(stack, entry, code, _)| (stack, entry, code)));
    repo.write("tfvars/a.auto.tfvars.json", r#"{"password": "x"}"#).commit("Add a value");
    file_secrets(&mut repo, &[("app/db-password", CANARY)]);
    repo.scan();
    let dashboard = repo.dashboard();
    for (stack, _, _, fix) in cases {
        let row = dashboard.lines().find(|line| line.contains(&format!("stack=\"{stack}\"")));
        let row = row.unwrap();
        assert!(row.contains("state=\"preview-failed\"") && row.contains(fix), "{row}");
    }
}

#[test]
fn a_preview_gets_only_what_the_host_allows_and_keeps_it_out_of_the_plan() {
    let Some(tofu) = Flavour::find("tofu") else { return };
    let entry = |reference| format!("secrets: {{ KEY: {{ ref: {reference}, preview: true }} }}");
    let quiet = r#"resource "terraform_data" "a" {}"#;
    let leaks = r#"resource "terraform_data" "a" { input = base64encode("key=${file("~/key")}") }"#;
    let mut repo = tofu.repo(&[
        ("allowed", &entry("cloud/reader"), quiet),
        ("forbidden", &entry("cloudy/admin"), quiet),
        ("leaks", &entry("cloud/reader"), leaks),
        ("loud", &entry("cloud/reader"), quiet),
    ]);
    file_secrets(&mut repo, &[("cloud/reader", CANARY), ("cloudy/admin", "another-value")]);
    repo.write(repo.home().join("key"), CANARY);
    let print_and_fail = r#"
        case "$PWD" in */loud) echo "the key is $KEY" >&2; exit 1;; esac
        exec "$REAL" "$@""#;
    wrap_tool(&mut repo, "tofu", print_and_fail);
    repo.scan().says("the key is ***").never_says(CANARY);
    assert_eq!(repo.state("allowed"), "pending");
    let dashboard = repo.dashboard();
    assert!(dashboard.contains("a preview may not read the secret cloudy/admin"), "{dashboard}");
    assert!(dashboard.contains("the value of the secret cloud/reader is in"), "{dashboard}");
}

#[test]
fn an_unmarked_copy_of_a_secret_is_named_and_never_shown() {
    let Some(tofu) = Flavour::find("tofu") else { return };
    // The tool marks `input.pw`, but not its copy in `output`.
    let first =
        format!(r#"resource "terraform_data" "a" {{ input = {{ pw = sensitive("{CANARY}") }} }}"#);
    let repo = tofu.repo(&[("app", "", &first)]);
    repo.replace("sluiceway.yaml", "stacks:", "dashboard: { showValues: [input] }\nstacks:");
    repo.write("app/b.tf", r#"resource "terraform_data" "b" { input = "shown" }"#);
    repo.ship().deployed();

    repo.replace("app/b.tf", "\"shown\"", "terraform_data.a.output.pw");
    repo.scan().ok().says("terraform_data.b: input").says("`fingerprintKey`").never_says(CANARY);
    assert_eq!(repo.state("app"), "pending");
    assert!(!text_under(&repo.path(".sluiceway")).contains(CANARY));
}
