//! The REST routes.

use serde_json::{Value, json};

use super::http::{Reply, Request};
use super::world::{Dispatch, REPOSITORY, WORKFLOW, WorkflowRun, World, rest_user};

/// `Link` headers name the repository by its id.
const BY_ID: &str = "/api/v3/repositories/7";

/// The request's path under the repository.
pub fn path_of(request: &Request) -> Option<&str> {
    let by_name = format!("/api/v3/repos/{REPOSITORY}");
    request.path.strip_prefix(&by_name).or_else(|| request.path.strip_prefix(BY_ID))
}

pub fn answer(world: &mut World, login: &str, path: &str, request: &Request) -> Reply {
    let decoded = |part: &str| form_urlencoded::parse(part.as_bytes()).map(|p| p.0).collect();
    let parts: Vec<String> = path.split('/').skip(1).map(decoded).collect();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    let permission = match parts[..] {
        ["check-runs", ..] | ["commits", _, "check-runs"] => "checks",
        ["commits" | "compare", ..] | ["pulls", _, "merge"] => "contents",
        ["pulls", ..] => "pull-requests",
        [first, ..] => first,
        [] => "",
    };
    if world.denies(login, permission) {
        return Reply::error(403, "Resource not accessible by integration");
    }
    let reply = match request.method.as_str() {
        "GET" => read(world, &parts, request),
        method => write(world, login, method, &parts, &request.body),
    };
    reply.unwrap_or_else(Reply::not_found)
}

fn read(world: &mut World, parts: &[&str], request: &Request) -> Option<Reply> {
    let asked = |key: &str, value: &str| request.query.get(key).is_none_or(|asked| asked == value);
    let ok = |body| Reply::new(200, body);
    Some(match *parts {
        [] => {
            ok(json!({"default_branch": "main", "has_issues": world.has_issues, "archived": false}))
        }
        ["actions", "workflows", WORKFLOW] => ok(json!({"state": world.workflow_state})),
        ["issues", number, "comments"] => {
            let comments = world.issues[world.issue(number)?].comments.iter();
            page(world, request, None, comments.map(|body| json!({"body": body})))
        }
        ["collaborators", login, "permission"] => permission(world, login),
        ["deployments"] => {
            let lagging = usize::from(world.lagging_lists > 0);
            world.lagging_lists = world.lagging_lists.saturating_sub(1);
            let listed = (world.deployments.iter().rev().skip(lagging)).filter(|deployment| {
                asked("task", &deployment.task) && asked("sha", &deployment.sha)
            });
            page(world, request, None, listed.map(|deployment| deployment.rest()))
        }
        ["deployments", id] => ok(world.deployments[world.deployment(id)?].rest()),
        ["deployments", id, "statuses"] => {
            let statuses = world.deployments[world.deployment(id)?].statuses.iter();
            page(world, request, None, statuses.map(|status| status.rest()))
        }
        ["commits", sha, "check-runs"] => {
            let runs = world.check_runs.iter().rev();
            let runs = runs.filter(|run| run.sha == sha && asked("check_name", &run.name));
            page(world, request, Some("check_runs"), runs.map(|run| run.rest()))
        }
        ["commits", sha] => {
            let sha = world.origin.commit(sha)?;
            ok(json!({"sha": sha, "files": world.origin.files(&[&sha])}))
        }
        ["compare", range] => world.compare(range)?,
        ["pulls", number] => ok(world.pull_request(number.parse().ok()?).rest()),
        ["actions", "runs", id] => ok(run(world.runs.get_key_value(&id.parse().ok()?)?)),
        ["actions", "workflows", WORKFLOW, "runs"] => {
            let runs = world.runs.iter().rev().filter(|(_, run)| asked("event", run.event));
            page(world, request, Some("workflow_runs"), runs.map(run))
        }
        _ => return None,
    })
}

fn write(
    world: &mut World,
    login: &str,
    method: &str,
    parts: &[&str],
    body: &Value,
) -> Option<Reply> {
    Some(match (method, parts) {
        ("POST", ["issues"]) => world.create_issue(login, body),
        ("PATCH", ["issues", number]) => world.update_issue(world.issue(number)?, login, body),
        ("POST", ["issues", number, "comments"]) => {
            world.create_comment(world.issue(number)?, body)
        }
        ("POST", ["deployments"]) => world.create_deployment(login, body),
        ("POST", ["deployments", id, "statuses"]) => {
            world.create_status(world.deployment(id)?, body)
        }
        ("POST", ["check-runs"]) => world.write_check_run(None, body),
        ("PATCH", ["check-runs", id]) => {
            let at = world.check_runs.iter().position(|run| run.id.to_string() == *id)?;
            world.write_check_run(Some(at), body)
        }
        ("PUT", ["pulls", number, "merge"]) => world.merge_at_head(number.parse().ok()?, body),
        ("POST", ["actions", "workflows", WORKFLOW, "dispatches"]) => dispatch(world, body),
        _ => return None,
    })
}

fn page(
    world: &World,
    request: &Request,
    key: Option<&str>,
    all: impl Iterator<Item = Value>,
) -> Reply {
    let number = |key, default| request.query.get(key).map_or(default, |n| n.parse().unwrap());
    let (size, at): (usize, usize) = (number("per_page", 30).min(100), number("page", 1));
    let all: Vec<Value> = all.collect();
    let items = json!(all.chunks(size).nth(at - 1).unwrap_or_default());
    let body = key.map_or(items.clone(), |key| json!({"total_count": all.len(), key: items}));
    if all.len() <= at * size {
        return Reply::new(200, body);
    }
    let link = |page: usize| {
        let mut query = request.query.clone();
        query.insert("page".into(), page.to_string());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
        format!("<{}{BY_ID}{}?{query}>", world.url, path_of(request).unwrap())
    };
    let links = format!("{}; rel=\"first\", {}; rel=\"next\"", link(1), link(at + 1));
    Reply::new(200, body).header("link", links)
}

fn permission(world: &World, login: &str) -> Reply {
    if world.hidden_roles.contains(login) {
        return Reply::error(403, "Forbidden");
    }
    let Some(role) = world.roles.get(login) else {
        return Reply::error(404, &format!("{login} is not a user"));
    };
    let rank = ["read", "triage", "write", "maintain", "admin"].iter().position(|r| r == role);
    let rank = rank.unwrap();
    let mut user = rest_user(login);
    user["permissions"] = json!({
        "pull": true, "triage": rank > 0, "push": rank > 1, "maintain": rank > 2, "admin": rank > 3,
    });
    let permission = ["read", "read", "write", "write", "admin"][rank];
    Reply::new(200, json!({"permission": permission, "role_name": "a custom role", "user": user}))
}

fn run((id, run): (&u64, &WorkflowRun)) -> Value {
    json!({"id": id, "event": run.event, "status": if run.over { "completed" } else { "queued" }})
}

fn dispatch(world: &mut World, request: &Value) -> Reply {
    let inputs = request["inputs"].clone();
    let mut names = inputs.as_object().into_iter().flat_map(|inputs| inputs.keys());
    if names.any(|name| !world.declared_inputs.contains(&name.as_str())) {
        return Reply::error(422, "Unexpected inputs provided");
    }
    if request["ref"] != "main" {
        return Reply::error(422, "No ref found");
    }
    let run = world.start_run("workflow_dispatch");
    world.dispatches.push(Dispatch { run, inputs });
    Reply::new(204, Value::Null)
}
