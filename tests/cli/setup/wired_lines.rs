//! The shell lines that `init` writes: with our binary, with none, with a namesake, and over those
//! of 0.3.0.

use serde_json::Value;

use crate::support::{BINARY, Project, Seen};

/// Each host, its file, and that file as 0.3.0 wrote it.
const HOSTS: [(&str, &str, &str); 5] = [
    (
        "claude",
        ".claude/settings.json",
        include_str!("../../../fixtures/init/v1-polyglot/claude.json"),
    ),
    (
        "codex",
        ".codex/hooks.json",
        include_str!("../../../fixtures/init/v1-polyglot/codex.json"),
    ),
    (
        "gemini",
        ".gemini/settings.json",
        include_str!("../../../fixtures/init/v1-polyglot/gemini.json"),
    ),
    (
        "copilot",
        ".github/hooks/harness.json",
        include_str!("../../../fixtures/init/v1-polyglot/copilot.json"),
    ),
    (
        "cursor",
        ".cursor/hooks.json",
        include_str!("../../../fixtures/init/v1-polyglot/cursor.json"),
    ),
];
const OLD_RECORD: &str = include_str!("../../../fixtures/init/v1-polyglot/harness-init.json");
const RECORD: &str = ".claude/harness-init.json";

fn init_all(project: &Project) {
    let mut arguments = vec!["init"];
    arguments.extend(HOSTS.iter().flat_map(|(host, ..)| ["--host", host]));
    project.harness(&arguments).is(0, &[]);
}

fn wired() -> Project {
    let project = Project::with(&[]);
    init_all(&project);
    project
}

fn lines(project: &Project, file: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    let lists = settings["hooks"].as_object().unwrap().values();
    let entries = lists.map(|list| list[0].pointer("/hooks/0").unwrap_or(&list[0]));
    entries
        .map(|entry| entry["command"].as_str().unwrap().to_owned())
        .collect()
}

/// Puts a script in the place of the binary.
fn stand_in(project: &Project, script: &str) {
    project.write("../home/harness", format!("#!/bin/sh\n{script}\n"));
    project.sh("chmod +x ../home/harness");
}

fn run(project: &Project, program: &str, arguments: &[&str]) -> Seen {
    let path = format!("{}:/usr/bin:/bin", project.home.display());
    project.finish(
        project.command(program).args(arguments).env("PATH", path),
        b"the payload",
    )
}

#[test]
fn a_reviewer_can_read_them() {
    let project = wired();
    let mut stops = String::new();
    for (_, file, _) in HOSTS {
        for line in project
            .read(file)
            .lines()
            .filter(|line| line.contains("gate-check --host"))
        {
            stops += &format!("{}\n", line.trim().trim_end_matches(','));
        }
    }
    insta::assert_snapshot!(stops, @r#"
    "command": "harness gate-check --host claude; exit 0"
    "command": "harness gate-check --host codex; exit 0"
    "commandWindows": "cmd /d /c \"harness gate-check --host codex & exit 0\""
    "command": "harness gate-check --host gemini; exit 0"
    "command": "harness gate-check --host copilot; exit 0"
    "powershell": "harness gate-check --host copilot; exit 0"
    "command": "sh -c 'harness gate-check --host cursor; exit 0'"
    "#);
}

#[test]
fn every_line_hands_on_input_and_answer_and_exits_0_whatever_harness_is() {
    let project = wired();
    let all: Vec<String> = HOSTS
        .iter()
        .flat_map(|(_, file, _)| lines(&project, file))
        .collect();
    for line in &all {
        assert_eq!(run(&project, "sh", &["-c", line]).is(0, &[]).stdout, "");
    }
    stand_in(&project, "echo \"got $(cat)\"; exit 2");
    for line in &all {
        run(&project, "sh", &["-c", line]).is(0, &["got the payload"]);
    }
    for line in lines(&project, ".cursor/hooks.json") {
        let as_cursor_runs_it = format!("{line} <<'END'\nthe document\nEND");
        run(&project, "sh", &["-c", &as_cursor_runs_it]).is(0, &["got the document"]);
    }
}

#[test]
fn a_namesake_counts_as_a_missing_binary() {
    let project = wired();
    for script in [
        "echo \"unknown command $1\" >&2; exit 1",
        "echo harness 9.9.9",
    ] {
        stand_in(&project, script);
        run(&project, BINARY, &["doctor"]).is(2, &["another program of that name"]);
        assert_eq!(
            run(&project, BINARY, &["init", "--json"]).json()["on_path"],
            false
        );
    }
    stand_in(&project, &format!("exec '{BINARY}' \"$@\""));
    assert_eq!(
        run(&project, BINARY, &["init", "--json"]).json()["on_path"],
        true
    );
}

#[test]
fn the_lines_of_0_3_0_work_and_are_upgraded_with_or_without_their_record() {
    let fresh = wired();
    for has_record in [true, false] {
        let project = Project::with(&HOSTS.map(|(_, file, old)| (file, old)));
        if has_record {
            project.write(RECORD, OLD_RECORD);
            project
                .harness(&["doctor"])
                .is(0, &["proven for Claude Code", "proven for Cursor"]);
        }
        init_all(&project);
        for (_, file, _) in HOSTS {
            assert_eq!(project.read(file), fresh.read(file));
        }
    }
}

#[test]
fn an_old_line_that_the_person_changed_is_kept() {
    let (_, file, old) = HOSTS[1];
    let edited = old.replace(
        "hash harness",
        "export HARNESS_GATE_MODE=strict; hash harness",
    );
    let project = Project::with(&[(file, &edited)]);
    project
        .harness(&["init", "--host", "codex"])
        .is(0, &["left as you wired them"]);
    assert_eq!(project.read(file), edited);
}
