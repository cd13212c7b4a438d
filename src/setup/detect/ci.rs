//! The commands that a project's CI workflows and its pre-commit hooks run.

use harness_core::model::{path, table};
use harness_core::read::shell::{self, has};
use serde_json::Value;

use super::{ProjectSurvey, changes_files, is_plain};

const TABLES: &str = include_str!("ci.txt");

pub const WORKFLOWS: &str = ".github/workflows";

const READING_HOOKS: &str = table::text(TABLES, "reading-hooks");
const READING_STARTS: [&str; 5] = ["check-", "detect-", "forbid-", "validate-", "python-check-"];

/// The plain command lines of a workflow, each with its folder.
pub fn commands(workflow: &str) -> Vec<(String, String)> {
    let workflow: Value = serde_saphyr::from_str(workflow).unwrap_or_default();
    let Some(jobs) = workflow["jobs"].as_object() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for job in jobs.values() {
        for step in job["steps"].as_array().into_iter().flatten() {
            let places = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
            let dir = places
                .iter()
                .find_map(|place| place["working-directory"].as_str())
                .unwrap_or_default();
            let dir = path::join("", dir);
            let script = step["run"].as_str().unwrap_or_default();
            for line in script.lines().map(str::trim) {
                // After a `cd` or a continued line, the lines are not whole commands of this
                // folder.
                if line.starts_with("cd ") || line.ends_with('\\') {
                    break;
                }
                if is_plain(line) && !changes_files(line) {
                    found.push((dir.clone(), line.to_owned()));
                }
            }
        }
    }
    found
}

/// The command that runs those pre-commit hooks that change no files, if there are any.
pub fn pre_commit(survey: &ProjectSurvey) -> Option<String> {
    let config: Value = serde_saphyr::from_str(&(survey.read)(".pre-commit-config.yaml")?).ok()?;
    let hooks = config["repos"]
        .as_array()?
        .iter()
        .filter_map(|repo| repo["hooks"].as_array())
        .flatten();
    let mut skipped = Vec::new();
    let mut has_a_check = false;
    for hook in hooks {
        let id = hook["id"]
            .as_str()
            .filter(|id| is_plain(id) && !id.contains(' '))?;
        if only_checks(survey, id, hook) {
            has_a_check = true;
        } else {
            skipped.push(id);
        }
    }
    if !has_a_check {
        return None;
    }
    if skipped.is_empty() {
        return Some("pre-commit run --all-files".to_owned());
    }
    Some(format!(
        "SKIP={} pre-commit run --all-files",
        skipped.join(",")
    ))
}

/// Whether a pre-commit hook is known to check files without changing them.
fn only_checks(survey: &ProjectSurvey, id: &str, hook: &Value) -> bool {
    let mut words = vec![hook["entry"].as_str().unwrap_or(id)];
    let args = hook["args"].as_array().into_iter().flatten();
    words.extend(args.filter_map(Value::as_str));
    let line = words.join(" ");
    let is_known = if hook["entry"].is_string() {
        shell::kind_of(&line).is_some_and(|kind| kind.is_check()) || line.ends_with("sh -n")
    } else {
        has(READING_HOOKS, id) || READING_STARTS.iter().any(|start| id.starts_with(start))
    };
    is_known && !changes_files(&line) && !line.contains("harness") && !survey.has_fixing_ruff(&line)
}
