//! Plays a scene, and writes down each step with the binary's whole answer.

use std::fmt::Write;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::json;

use crate::support::calc::CALC;
use crate::support::session::Session;
use crate::support::{Project, Seen};

/// One session in a fresh project. `calc.sh` is there, with a wrong `add`, and so is `test.sh`.
pub struct Scene {
    pub title: &'static str,
    /// More committed files, the settings among them.
    pub files: &'static [(&'static str, &'static str)],
    pub steps: &'static [Step],
}

pub enum Step {
    /// The person types a prompt.
    Prompt(&'static str),
    /// The agent replaces a text in a file: the file, the old text and the new text.
    Edit(&'static str, &'static str, &'static str),
    /// The agent writes a file.
    Create(&'static str, &'static str),
    /// The agent really runs a command.
    Run(&'static str),
    /// The client reports a command, its exit status and its output. Nothing really runs.
    Ran(&'static str, i32, &'static str),
    /// The agent is about to run a command, and a hook may deny that.
    Ask(&'static str),
    /// The agent ends its turn with this report.
    Say(&'static str),
    /// The person runs a command in a terminal. Its output is in the snapshot.
    Terminal(&'static str),
    /// A command that only prepares the scene. No hook sees it.
    Prepare(&'static str),
}

const TEST: &str = r#". ./calc.sh
[ "$(add 2 3)" = 5 ] || { echo 'FAILED test.sh::test_add - wrong'; echo '1 failed in 0.01s'; exit 1; }
echo '1 passed in 0.01s'
"#;

/// What differs from run to run, with its mask.
static MASKS: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    [
        (r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:[\d.]+)?Z?", "[time]"),
        (r"\b\d+([.,]\d+)? ?(ms|s|мс|с)\b", "[duration]"),
        (r"\b[0-9a-f]{7,64}\b", "[hash]"),
    ]
    .map(|(pattern, mask)| (Regex::new(pattern).unwrap(), mask))
});

pub fn play(scene: &Scene, language: &'static str) -> String {
    let mut project =
        Project::with(&[&[("calc.sh", CALC), ("test.sh", TEST)], scene.files].concat());
    project
        .variables
        .push(("HARNESS_MESSAGES_LANGUAGE", language));
    // A block offers only commands that are installed.
    project.install_stand_in("pytest");
    project.install_stand_in("make");
    let session = Session::start(&project, "s1");
    let mut page = format!("=== {}\n", scene.title);
    for step in scene.steps {
        let (line, answer) = take(step, &project, &session);
        writeln!(page, "> {line}").unwrap();
        let Some(answer) = answer else {
            continue;
        };
        // Silence is worth showing only where an answer is expected.
        let expects_an_answer = matches!(step, Step::Say(_) | Step::Ask(_) | Step::Terminal(_));
        if expects_an_answer || answer.to_string() != "exit: 0\n" {
            writeln!(page, "{answer}").unwrap();
        }
    }
    assert_eq!(project.faults(), "", "{page}");
    for (pattern, mask) in MASKS.iter() {
        page = pattern.replace_all(&page, *mask).into_owned();
    }
    page
}

/// Takes the step, and returns its line in the snapshot with the binary's answer.
fn take(step: &Step, project: &Project, session: &Session) -> (String, Option<Seen>) {
    match *step {
        Step::Prompt(text) => (format!("person: {text}"), Some(session.prompt(text))),
        Step::Edit(file, old, new) => (
            format!("agent edits {file}"),
            Some(session.edit(file, old, new)),
        ),
        Step::Create(file, text) => (
            format!("agent writes {file}"),
            Some(session.write(file, text)),
        ),
        Step::Run(command) => {
            let exit = session.bash(command).exit;
            (format!("agent runs `{command}`: exit {exit}"), None)
        }
        Step::Ran(command, exit, output) => {
            let answer = session.ran(command, exit, output, 1);
            (format!("agent runs `{command}`: exit {exit}"), Some(answer))
        }
        Step::Ask(command) => {
            let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
            let answer = session.fire("plan-check", "PreToolUse", call);
            (format!("agent is about to run `{command}`"), Some(answer))
        }
        Step::Say(report) => (format!("agent: {report}"), Some(session.say(report))),
        Step::Terminal(command) => {
            let answer = project.finish(project.command("sh").args(["-c", command]), b"");
            (format!("$ {command}"), Some(answer))
        }
        Step::Prepare(command) => {
            project.sh(command);
            (format!("({command})"), None)
        }
    }
}
