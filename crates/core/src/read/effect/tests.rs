use super::*;
use crate::model::call::{Cwd, Dialect, Patch};
use crate::model::settings::CustomRun;

pub const ROOT: &str = "/home/ann/app";

pub fn finished(status: Status, output: &str) -> Ending {
    Ending::Finished(Finish {
        status,
        output: output.to_owned(),
        spill: None,
    })
}

pub fn call(action: Action, ending: Ending) -> Call {
    Call {
        id: "1".to_owned(),
        cwd: Cwd::Before(ROOT.to_owned()),
        action,
        ending,
    }
}

pub fn bash(command: &str, ending: Ending) -> Call {
    call(
        Action::Shell {
            command: command.to_owned(),
            dialect: Dialect::Posix,
        },
        ending,
    )
}

/// The effects on one line, each run as `run` words it.
pub fn describe(call: &Call, settings: &Settings, run: fn(&Run) -> String) -> String {
    let words = |effect: &CallEffect| match effect {
        CallEffect::Change(change) => format!("{:?} {}", change.how, change.path),
        CallEffect::Unseen(writer) => format!("{writer:?}"),
        CallEffect::Run(ran) => run(ran),
        CallEffect::Control(control) => format!("{control:?}"),
        CallEffect::Sketch | CallEffect::Outside(_) => "Sketch".to_owned(),
        CallEffect::Activity(_) | CallEffect::Stash(_) | CallEffect::Copy(_) => {
            format!("{effect:?}")
        }
        CallEffect::Bypass { .. } => "Bypass".to_owned(),
    };
    effects(call, ROOT, settings)
        .iter()
        .filter(|effect| !matches!(effect, CallEffect::Outside(_) | CallEffect::Stash(_)))
        .map(words)
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn verdict(run: &Run) -> String {
    let outcome = run
        .doubt
        .map_or(format!("{:?}", run.outcome), |doubt| format!("{doubt:?}"));
    format!("{:?} {outcome}", run.kind)
}

#[track_caller]
fn check(call: &Call, expected: &str) {
    assert_eq!(describe(call, &Settings::default(), verdict), expected);
}

fn tool(name: &str, input: &str, answer: &str) -> Call {
    call(
        Action::Tool {
            name: name.to_owned(),
            input: input.to_owned(),
        },
        finished(Status::Success, answer),
    )
}

#[test]
fn an_edit_is_a_change_inside_the_project() {
    let edit = |path: &str, original, ending| {
        let patch = Patch::Whole("x = 2\n".to_owned());
        call(
            Action::Edit(Edit {
                path: path.to_owned(),
                original,
                patch,
            }),
            ending,
        )
    };
    let done = || finished(Status::Success, "");
    check(&edit("a.py", Original::Absent, done()), "Created a.py");
    check(
        &edit("a.py", Original::Text("x = 1\n".to_owned()), done()),
        "Written a.py",
    );
    check(
        &edit("a.py", Original::Text("x = 2 # two\n".to_owned()), done()),
        "Cosmetic a.py",
    );
    check(&edit("/tmp/a.py", Original::Absent, done()), "");
    check(&edit("a.py", Original::Absent, Ending::Refused), "");
}

#[test]
fn an_unfinished_line_gives_its_changes_and_unknown_runs() {
    let line = "rm a.py && make && pytest";
    check(
        &bash(line, Ending::Cut),
        "Deleted a.py, Build Unfinished, Test Unfinished",
    );
    check(&bash(line, Ending::Refused), "");
}

#[test]
fn tools_count_by_what_they_do() {
    check(
        &tool("mcp__playwright__browser_navigate", "{}", ""),
        "Browser Passed",
    );
    check(
        &tool("mcp__chrome-devtools__list_console_messages", "{}", ""),
        "Browser Passed",
    );
    check(
        &tool(
            "mcp__ide__getDiagnostics",
            "{}",
            r#"[{"severity": "Hint"}]"#,
        ),
        "TypeCheck Passed",
    );
    check(
        &tool(
            "mcp__ide__getDiagnostics",
            "{}",
            r#"[{"severity": "Error"}]"#,
        ),
        "TypeCheck Failed",
    );
    check(
        &tool("mcp__xcode__RefreshCodeIssues", "{}", "No issues found"),
        "TypeCheck Passed",
    );
    check(
        &tool(
            "mcp__xcode__RefreshCodeIssues",
            "{}",
            "1. [Error] no such name",
        ),
        "TypeCheck Failed",
    );
    check(&tool("mcp__tracker__open_issues", "{}", ""), "");
    check(
        &tool("mcp__db__apply_migration", "{}", ""),
        "Request Passed",
    );
    check(
        &tool("mcp__preview__preview_logs", "{}", ""),
        "Browser Passed",
    );
    check(
        &tool(
            "mcp__unity__run_tests",
            "{}",
            r#"{"passed": 3, "failed": 0}"#,
        ),
        "Test Passed",
    );
    check(
        &tool(
            "mcp__unity__run_tests",
            "{}",
            r#"{"passed": 3, "failed": 1}"#,
        ),
        "Test Failed",
    );
    check(
        &tool(
            "mcp__idea__execute_terminal_command",
            r#"{"command": "rm a.py"}"#,
            "",
        ),
        "Deleted a.py",
    );
    check(
        &tool(
            "mcp__serena__replace_symbol_body",
            r#"{"relative_path": "a.py"}"#,
            "",
        ),
        "Written a.py",
    );
}

#[test]
fn tools_that_look_or_work_elsewhere_do_nothing() {
    check(&tool("mcp__playwright__browser_close", "{}", ""), "");
    check(&tool("mcp__unity__list_tests", "{}", ""), "");
    check(&tool("mcp__db__list_migrations", "{}", ""), "");
    check(&tool("mcp__figma__get_screenshot", "{}", ""), "");
    check(
        &tool(
            "mcp__github__create_or_update_file",
            r#"{"path": "a.py"}"#,
            "",
        ),
        "",
    );
    check(&tool("WebFetch", "{}", ""), "");
}

#[test]
fn the_user_can_name_tools_and_commands() {
    let runs = vec![
        CustomRun {
            command: None,
            tool: Some("mcp__rig__*_board".to_owned()),
            kind: RunKind::Test,
        },
        CustomRun {
            command: Some("./rig flash".to_owned()),
            tool: None,
            kind: RunKind::Test,
        },
    ];
    let settings = Settings {
        runs,
        ..Settings::default()
    };
    let check = |call, expected| assert_eq!(describe(&call, &settings, verdict), expected);
    check(tool("mcp__rig__probe_board", "{}", ""), "Test Passed");
    check(tool("mcp__rig__probe_cable", "{}", ""), "");
    check(
        bash("timeout 9 ./rig flash -v", finished(Status::Success, "")),
        "Test Passed",
    );
    check(
        bash("./rig flashy", finished(Status::Success, "")),
        "Program Passed, Script",
    );
}

#[test]
fn shell_lines_given_to_a_tool_that_runs_code_are_read_as_such() {
    let execute = |input| tool("mcp__box__execute", input, "");
    check(
        &execute(r#"{"language": "shell", "code": "grep a b.py"}"#),
        "",
    );
    check(
        &execute(r#"{"commands": [{"command": "ls"}, "pytest"]}"#),
        "Test Passed",
    );
    check(
        &execute(r#"{"language": "python", "code": "import calc"}"#),
        "Program Passed",
    );
}
