//! `harness doctor` on a good set-up and on broken ones.

use serde_json::{Value, json};

use crate::support::{BINARY, Project};

const SETTINGS: &str = ".claude/settings.json";

fn set_up() -> Project {
    let project = Project::with(&[]);
    project.harness(&["init"]).is(0, &[]);
    project
}

#[track_caller]
fn check(alter: impl FnOnce(&mut Value), exit: i32, words: &[&str]) {
    let project = set_up();
    let mut settings: Value = serde_json::from_str(&project.read(SETTINGS)).unwrap();
    alter(&mut settings);
    project
        .write(SETTINGS, settings.to_string())
        .harness(&["doctor"])
        .is(exit, words);
}

#[test]
fn a_good_set_up_is_proven_and_left_as_it_was() {
    let project = set_up();
    insta::assert_snapshot!(project.harness(&["doctor"]).to_string().replace(env!("CARGO_PKG_VERSION"), "[version]"), @r"
    exit: 0
    stdout:
    ok: hooks found in [project]/.claude/settings.json
    ok: they run harness [version]
    ok: in a scratch session they blocked a report without a run, and passed one with a run
    ok: the gate covers all code here, with 0 configured checks
    note: no check runs this project's tests, so a block cannot ask for them. Add their command as a [[check]] in .claude/harness.toml
    ");
    assert!(!project.path(".claude/.state").exists());
}

#[test]
fn faults_of_wiring_are_named_with_their_fix() {
    check(
        |settings| settings["disableAllHooks"] = true.into(),
        2,
        &["`disableAllHooks` in [project]/.claude/settings.json"],
    );
    check(
        |settings| settings["hooks"]["Stop"] = json!([]),
        2,
        &["not wired: gate-check at Stop", "harness init"],
    );
    check(
        |settings| settings["hooks"]["PostToolUse"][0]["matcher"] = "Edit|Write".into(),
        2,
        &["leaves out Bash"],
    );
    check(
        |settings| settings["hooks"]["Stop"][0]["hooks"][0]["async"] = true.into(),
        2,
        &["`async`"],
    );
    let stop = |command: &str| json!([{ "hooks": [{ "command": command }, { "command": "harness", "args": ["stop-verify"] }] }]);
    check(
        |settings| settings["hooks"]["Stop"] = stop("harness gate-check || true"),
        2,
        &["the Stop hook let a report without a run through"],
    );
    check(
        |settings| settings["hooks"]["Stop"] = stop("/gone/harness gate-check"),
        2,
        &["`/gone/harness gate-check` failed", "exit 127"],
    );
    check(
        |settings| settings["hooks"]["Stop"] = stop("harness gate-check"),
        0,
        &[],
    );
    set_up()
        .write(SETTINGS, "{\n,}")
        .harness(&["doctor"])
        .is(2, &["settings.json cannot be read", "line 2"]);
}

#[test]
fn a_silent_line_is_not_taken_for_another_program() {
    let at_the_end = |command: &str| json!([{ "hooks": [{ "command": command }] }]);
    check(
        |settings| settings["hooks"]["SessionEnd"] = at_the_end("harness prestep >/dev/null"),
        0,
        &[concat!("they run harness ", env!("CARGO_PKG_VERSION"))],
    );
    let project = set_up();
    let broken = project
        .read(SETTINGS)
        .replace(
            "\"command\": \"harness",
            "\"command\": \"gone-wrapper harness",
        )
        .replace("; exit 0", "");
    project
        .write(SETTINGS, broken)
        .harness(&["doctor"])
        .is(2, &["`gone-wrapper harness prestep", "exit 127"]);
}

#[test]
fn a_missing_or_older_binary_is_named() {
    let project = set_up();
    let doctor = || {
        project.finish(
            project
                .command(BINARY)
                .arg("doctor")
                .env("PATH", format!("{}:/usr/bin:/bin", project.home.display())),
            b"",
        )
    };
    doctor().is(
        2,
        &[
            "the hooks call `harness`, and the binary is not found",
            "cargo install",
        ],
    );
    project.write(
        "../home/harness",
        format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo harness 0.0.1 || exec '{BINARY}' \"$@\"\n"
        ),
    );
    project.sh("chmod +x ../home/harness");
    doctor().is(1, &["harness 0.0.1, which is older"]);
}

#[test]
fn a_plugin_counts_when_it_is_enabled() {
    let project = set_up();
    let installed = json!({ "version": 2, "plugins": { "harness@harness": [{ "scope": "user", "installPath": env!("CARGO_MANIFEST_DIR") }] } });
    project
        .write(
            "../home/.claude/plugins/installed_plugins.json",
            installed.to_string(),
        )
        .harness(&["doctor"])
        .is(0, &[]);
    project.write(
        "../home/.claude/settings.json",
        r#"{ "enabledPlugins": { "harness@harness": true } }"#,
    );
    project
        .harness(&["doctor"])
        .is(1, &["wired twice", "hooks/hooks.json"]);
    project.harness(&["init", "--remove"]);
    project
        .harness(&["doctor"])
        .is(0, &["they blocked a report", "from the transcript alone"]);
}

#[test]
fn a_trial_is_named_because_the_scratch_session_still_blocks() {
    let project = set_up();
    assert_eq!(
        project.harness(&["doctor", "--json"]).json()["trial"],
        false
    );
    project.harness(&["init", "--trial"]).is(0, &[]);
    project.harness(&["doctor"]).is(0, &["so nothing blocks"]);
}

#[test]
fn with_no_hook_wired_nothing_is_said_to_be_judged() {
    let project = Project::with(&[]);
    let seen = project.harness(&["doctor"]).to_string();
    assert!(
        seen.contains("not wired") && !seen.contains("note:"),
        "{seen}"
    );
}

#[test]
fn a_program_in_the_home_folder_is_not_looked_for_in_a_guessed_one() {
    let project = set_up();
    project.write(".claude/harness.toml", "[[check]]\nrun = \"~/bin/suite\"\n");
    let output = project.harness(&["doctor"]);
    assert!(!output.stdout.contains("/bin/suite"), "{output}");
}

#[test]
fn settings_programs_and_recent_faults_are_looked_over() {
    let project = set_up();
    project.write(".claude/harness.toml", "[gate]\nmode = \"off\"\nmax_block = 1\n[[check]]\nrun = \"cd . && A=1 no-such-runner x\"\n[[check]]\nrun = \"sh x\"\n");
    project.hook("gate-arm", "not json");
    let faults = project
        .harness(&["doctor", "--json"])
        .is(
            1,
            &["`gate.max_blocks`", "needs `no-such-runner`", "gate-arm: "],
        )
        .json()["faults"]
        .clone();
    let kinds: Vec<&str> = faults
        .as_array()
        .unwrap()
        .iter()
        .map(|fault| fault["fault"].as_str().unwrap())
        .collect();
    assert_eq!(
        kinds,
        ["bad-config", "part-off", "program-missing", "recent-faults"]
    );
}

#[test]
fn the_settings_variables_and_a_matcher_that_is_a_pattern_are_heeded() {
    check(
        |settings| settings["env"] = json!({ "PATH": "/usr/bin:/bin" }),
        2,
        &["binary is not found"],
    );
    check(
        |settings| settings["env"] = json!({ "HARNESS_GATE_MODE": "advise" }),
        2,
        &["HARNESS_ variables"],
    );
    for (matcher, exit) in [
        ("^(Edit|Write)$", 2),
        ("^(?!Bash)", 2),
        ("(", 2),
        (".*", 0),
        ("^(?!Read$).*", 0),
    ] {
        check(
            |settings| settings["hooks"]["PostToolUse"][0]["matcher"] = matcher.into(),
            exit,
            &[],
        );
    }
    set_up()
        .write(".gitignore", ".claude/\n")
        .harness(&["doctor"])
        .is(1, &["no clone gets the hooks"]);
}

#[test]
fn run_tries_each_check_once() {
    let project = Project::with(&[("a.txt", "")]);
    project.harness(&["init"]).is(0, &[]);
    let scripts = [
        ("plain", "echo '1 passed, 0 failed'"),
        ("test", "echo Odd"),
        ("red", "echo No module named calc >&2; exit 1"),
        ("fixer", "echo 1 >> a.txt"),
    ];
    for (name, script) in scripts {
        project.write(&format!("{name}.sh"), script);
    }
    project.write(
        ".claude/harness.toml",
        scripts
            .map(|(name, _)| format!("[[check]]\nname = '{name}'\nrun = 'sh {name}.sh'\n"))
            .concat(),
    );
    project.harness(&["doctor"]).is(0, &[]);
    project
        .harness(&["doctor", "--run"])
        .is(1, &["\"red\" fails\n    No module named calc\nhint:"]);
    let seen = project.harness(&["doctor", "--run", "--json"]);
    seen.is(1, &["\\\"red\\\" fails", "\\\"fixer\\\" changed a.txt"]);
    assert_eq!(
        [
            &seen.json()["tried"][0]["readable"],
            &seen.json()["tried"][1]["readable"]
        ],
        [true, false]
    );
}
