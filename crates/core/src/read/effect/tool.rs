//! Tools other than the editor and the shell, judged by what their names say that they do.

use serde_json::Value;

use crate::model::call::Dialect;
use crate::model::change::How;
use crate::model::run::RunKind;
use crate::model::run::RunKind::{Browser, TypeCheck};
use crate::model::settings::Settings;
use crate::model::table;
use crate::read::shell::activities::is_among;
use crate::read::shell::{self, has};

const TABLES: &str = include_str!("tool.txt");

#[derive(Debug, PartialEq)]
pub enum ToolEffect {
    Runs(RunKind),
    Shell(String, Dialect),
    Changes(Vec<(String, How)>),
    Nothing,
}

const ELSEWHERE: &str = table::text(TABLES, "elsewhere");
const BROWSERS: &str = table::text(TABLES, "browsers");
const LOOKING: &str = "list search find docs documentation discover close install resize stop kill clean show describe";

const RUNS: &[(&str, RunKind)] =
    table::rows!(TABLES, "runs", |kind, words| (words, RunKind::named(kind)));
const IN_A_BROWSER: &str = table::text(TABLES, "in-a-browser");

const PATH_FIELDS: &str =
    "file_path filePath path relative_path relativePath pathInProject file filename target_file";

pub fn effect(name: &str, input: &str, settings: &Settings) -> ToolEffect {
    if let Some(own) = settings
        .runs
        .iter()
        .find(|run| run.tool.as_deref().is_some_and(|glob| fits(glob, name)))
    {
        return ToolEffect::Runs(own.kind);
    }
    let Some((server, tool)) = name.rsplit_once("__") else {
        return ToolEffect::Nothing;
    };
    let server = shell::words(server);
    let tool = shell::words(tool);
    if is_among(&server, ELSEWHERE) {
        return ToolEffect::Nothing;
    }
    if (is_among(&server, BROWSERS) || is_among(&tool, BROWSERS)) && !is_among(&tool, "test tests")
    {
        return of_browser_tool(&tool);
    }
    let input: Value = serde_json::from_str(input).unwrap_or_default();
    if let Some(line) = shell_line(&tool, &input) {
        return ToolEffect::Shell(line, Dialect::Posix);
    }
    if let Some(effect) = of_file_tool(&tool, &input) {
        return effect;
    }
    run_kind(&tool).map_or(ToolEffect::Nothing, ToolEffect::Runs)
}

/// Here and below, `tool` is the words of the tool's name.
fn of_browser_tool(tool: &[String]) -> ToolEffect {
    let only_looks = is_among(tool, LOOKING) && !is_among(tool, "console network");
    if is_among(tool, IN_A_BROWSER) && !only_looks {
        return ToolEffect::Runs(Browser);
    }
    ToolEffect::Nothing
}

fn shell_line(tool: &[String], input: &Value) -> Option<String> {
    if is_among(tool, "command terminal shell bash process")
        && let Some(line) = field(input, "command cmd")
    {
        return Some(line);
    }
    if is_among(tool, "execute exec run") {
        return script(input);
    }
    None
}

/// `None` if the name is not that of a tool that moves or writes files.
fn of_file_tool(tool: &[String], input: &Value) -> Option<ToolEffect> {
    if is_among(tool, "move rename")
        && let Some(from) = field(input, "source")
        && let Some(to) = field(input, "destination")
    {
        return Some(ToolEffect::Changes(vec![
            (from, How::Deleted),
            (to, How::Written),
        ]));
    }
    if !is_among(
        tool,
        "write edit replace insert create patch append rename delete remove",
    ) {
        return None;
    }
    let how = if is_among(tool, "delete remove") && is_among(tool, "file") {
        How::Deleted
    } else {
        How::Written
    };
    let writes_no_file = is_among(tool, "directory folder") || input["dryRun"] == true;
    match field(input, PATH_FIELDS) {
        Some(file) if !writes_no_file => Some(ToolEffect::Changes(vec![(file, how)])),
        _ => Some(ToolEffect::Nothing),
    }
}

fn run_kind(tool: &[String]) -> Option<RunKind> {
    if is_among(tool, "issues errors warnings inspections")
        && is_among(tool, "code file compile compiler compilation")
    {
        return Some(TypeCheck);
    }
    let (_, kind) = RUNS.iter().find(|(words, _)| is_among(tool, words))?;
    // Getting diagnostics runs the type checker, but getting test results runs no test.
    let only_looks = is_among(tool, LOOKING) || *kind != TypeCheck && is_among(tool, "get read");
    (!only_looks).then_some(*kind)
}

/// The text of the first of these fields that the input has.
fn field(input: &Value, names: &str) -> Option<String> {
    names
        .split(' ')
        .find_map(|name| input.get(name)?.as_str())
        .map(str::to_owned)
}

/// Whether the tool can reach only a browser, a database or some other service, whatever it is
/// given to run.
pub fn is_confined(server: &[String], tool: &[String]) -> bool {
    let services = "sql query graphql db database discord telegram";
    is_among(server, ELSEWHERE)
        || [BROWSERS, services]
            .iter()
            .any(|list| is_among(server, list) || is_among(tool, list))
}

/// The shell lines that a tool for running code was given.
fn script(input: &Value) -> Option<String> {
    if let Some(commands) = input["commands"].as_array() {
        let lines = commands
            .iter()
            .filter_map(|each| each.as_str().or(each["command"].as_str()));
        return Some(lines.collect::<Vec<_>>().join("\n"));
    }
    if !has("shell sh bash zsh", input["language"].as_str()?) {
        return None;
    }
    input["code"].as_str().map(str::to_owned)
}

/// Whether `name` fits a pattern in which `*` stands for any text.
fn fits(glob: &str, name: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else {
        return glob == name;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    inside
        .and_then(|inside| {
            middle
                .split('*')
                .try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}
