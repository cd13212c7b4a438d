//! `harness init`: setting up, upgrading and taking out.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{BINARY, Project};

const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = ".claude/harness.toml";
const RECORD: &str = ".claude/harness-init.json";
const VERIFIER: &str = ".claude/agents/verifier.md";

/// Every file and folder below `folder`, with the bytes of each file.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    entries
        .map(|entry| entry.unwrap().into_path())
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

fn settings(project: &Project) -> Value {
    serde_json::from_str(project.read(SETTINGS).trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn a_project_is_set_up_once() {
    let project = Project::with(&[(
        "Makefile",
        "test:\n\tpython3 -m unittest\nlint:\n\truff check\n",
    )]);
    let checks = "Checks:\n  required tests: python3 -m unittest\n  optional lint: make lint\nok: ";
    let files = "In [project]/.claude:\n  created settings.json\n  created harness.toml\n";
    project
        .harness(&["init"])
        .is(0, &[files, "created agents/verifier.md", checks]);
    insta::assert_snapshot!(project.read(CONFIG), @r#"
    # `harness config` shows every setting in force and where it came from.

    # The gate covers all code in this project while this file holds more than comments.
    [gate]

    [[check]]
    name = "tests"
    run = "python3 -m unittest"
    also = ["make test"]
    paths = ["**/*.py"]

    [[check]]
    name = "lint"
    run = "make lint"
    required = false
    "#);
    assert!(!project.read(SETTINGS).contains(" /") && !project.read(SETTINGS).contains("\"/"));
    let before = tree(&project.root);
    project.harness(&["init"]).is(0, &["already set up"]);
    assert_eq!(tree(&project.root), before);
}

/// `init` and then `init --remove` leave every byte as it was. Returns the settings as they were in
/// between.
#[track_caller]
fn check_round_trip(files: &[(&str, &str)]) -> String {
    let project = Project::with(files);
    let before = tree(&project.root);
    project.harness(&["init"]).is(0, &[]);
    assert_eq!(
        settings(&project)["permissions"]["allow"]
            .to_string()
            .matches("harness status")
            .count(),
        1
    );
    let (between, wired) = (tree(&project.root), project.read(SETTINGS));
    project.harness(&["init"]).is(0, &["nothing changed"]);
    assert_eq!(tree(&project.root), between);
    project.harness(&["init", "--remove"]).is(0, &[]);
    assert_eq!(tree(&project.root), before);
    wired
}

#[test]
fn remove_takes_out_exactly_what_init_put_in() {
    let pretty = |json: &str| format!("{:#}\n", serde_json::from_str::<Value>(json).unwrap());
    check_round_trip(&[]);
    check_round_trip(&[
        (SETTINGS, "{}\n"),
        (CONFIG, "\u{feff}# to do\r\n"),
        (VERIFIER, "my own"),
    ]);
    check_round_trip(&[
        (SETTINGS, &pretty(r#"{"hooks": {"Stop": []}}"#)),
        (CONFIG, "[gate]\nmode = \"off\"\n"),
    ]);
    check_round_trip(&[(
        SETTINGS,
        &pretty(r#"{"permissions": {"allow": ["Bash(harness status:*)"]}}"#),
    )]);
    check_round_trip(&[(
        SETTINGS,
        &pretty(r#"{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}, 7]}}"#),
    )]);
}

#[test]
fn settings_keep_their_order_and_layout() {
    let head = "\u{feff}{\r\n\t\"z\": [1.50, \"\\u044f\"],\r\n\t\"a\": {}";
    let wired = check_round_trip(&[(SETTINGS, &format!("{head}\r\n}}"))]);
    assert!(
        wired.starts_with(&format!(
            "{head},\r\n\t\"hooks\": {{\r\n\t\t\"SessionStart\""
        )),
        "{wired}"
    );
    assert!(!wired.replace("\r\n", "").contains('\n'));
}

#[test]
fn a_hook_that_the_person_wired_is_neither_doubled_nor_removed() {
    let own = json!({ "command": "/opt/bin/harness", "args": ["gate-check"] });
    let project = Project::with(&[(
        SETTINGS,
        &json!({ "hooks": { "Stop": [{ "hooks": [own] }] } }).to_string(),
    )]);
    project
        .harness(&["init"])
        .is(0, &["left as you wired them: gate-check at Stop"]);
    assert_eq!(project.read(SETTINGS).matches("gate-check").count(), 1);
    project.harness(&["init", "--remove"]).is(0, &[]);
    assert_eq!(
        settings(&project),
        json!({ "hooks": { "Stop": [{ "hooks": [own] }] } })
    );
}

#[track_caller]
fn check_refused(file: &str, content: &[u8], cause: &str) {
    let project = Project::with(&[]);
    let before = tree(&project.write(file, content).root);
    project
        .harness(&["init"])
        .is(2, &[file, "nothing was changed", cause]);
    assert_eq!(tree(&project.root), before);
}

#[test]
fn a_file_that_cannot_be_used_stops_everything() {
    check_refused(
        SETTINGS,
        b"{\n  \"a\": 1,\n}",
        "trailing comma at line 3 column 1",
    );
    check_refused(SETTINGS, b"[]", "top level is not an object");
    check_refused(
        SETTINGS,
        br#"{"hooks": {"Stop": {}}}"#,
        "`hooks.Stop` is not a list",
    );
    check_refused(SETTINGS, b"\xFF\xFE{\0}\0", "not UTF-8");
    check_refused(RECORD, br#"{"version": 2}"#, "version 2");
    check_refused(
        RECORD,
        br#"{"version": 1, "files": {"../a.py": "0"}}"#,
        "`../a.py` is not a path below",
    );
}

#[test]
fn a_dry_run_writes_nothing() {
    let project = Project::with(&[]);
    project
        .harness(&["init", "--dry-run"])
        .is(0, &["would create settings.json"]);
    let report = project.harness(&["init", "--dry-run", "--json"]).json();
    assert_eq!(
        report["files"][0],
        json!({ "path": "settings.json", "action": "create" })
    );
    assert!(!project.path(".claude").exists());
}

#[test]
fn the_user_scope_touches_no_project_and_switches_no_gate_on() {
    let project = Project::with(&[]);
    project
        .harness(&["init", "--user"])
        .is(0, &["In [home]/.claude:"]);
    assert!(project.home.join(SETTINGS).exists() && project.home.join(VERIFIER).exists());
    assert!(!project.home.join(CONFIG).exists() && !project.path(".claude").exists());
    let mut at_home = project.command(BINARY);
    project
        .finish(at_home.arg("init").current_dir(&project.home), b"")
        .is(2, &["harness init --user"]);
    project.harness(&["init", "--user", "--local"]).is(64, &[]);
}

#[test]
fn shared_files_go_with_the_last_scope_that_uses_them() {
    for (first, second) in [
        (&["init"][..], &["init", "--local"][..]),
        (&["init", "--local"], &["init"]),
    ] {
        let project = Project::with(&[]);
        project.harness(first).is(0, &[]);
        project.harness(second).is(0, &[]);
        assert!(
            project
                .read(".claude/settings.local.json")
                .contains("harness gate-check")
        );
        project.harness(&[first, &["--remove"]].concat()).is(0, &[]);
        assert!(project.path(VERIFIER).exists() && project.path(CONFIG).exists());
        project
            .harness(&[second, &["--remove"]].concat())
            .is(0, &[]);
        assert!(!project.path(".claude").exists());
    }
}

/// A project with a version 1 record, whose hooks and files differ from today's.
fn set_up_earlier() -> Project {
    let project = Project::with(&[]);
    project.sh(&format!(
        "cp -R '{}/fixtures/init/v1' .claude",
        env!("CARGO_MANIFEST_DIR")
    ));
    project
}

#[test]
fn an_upgrade_replaces_what_init_wrote_and_keeps_edits() {
    let project = set_up_earlier();
    project.write(VERIFIER, project.read(VERIFIER).replace('\n', "\r\n"));
    project.write(".claude/skills/role/SKILL.md", "my roles");
    let seen = project.harness(&["init"]);
    seen.is(
        0,
        &[
            "updated agents/verifier.md",
            "kept    skills/role/SKILL.md",
            "removed agents/retired.md",
        ],
    );
    assert!(project.read(VERIFIER).contains("VERDICT: PASS"));
    assert_eq!(project.read(".claude/skills/role/SKILL.md"), "my roles");
    let hooks = &settings(&project)["hooks"];
    assert_eq!(hooks["SubagentStop"], Value::Null);
    let [group] = hooks["PostToolUse"].as_array().unwrap().as_slice() else {
        panic!("{hooks}")
    };
    assert_eq!(group["matcher"], hooks["PostToolUseFailure"][0]["matcher"]);
    assert_eq!(
        group["hooks"][0]["command"],
        hooks["PostToolUseFailure"][0]["hooks"][0]["command"]
    );
    assert_eq!(group["hooks"][0]["timeout"], 20);
}

#[test]
fn an_earlier_set_up_is_removed_but_for_edits() {
    let project = set_up_earlier();
    project.write(CONFIG, "[gate]\nmax_blocks = 1\n");
    project
        .harness(&["init", "--remove"])
        .is(0, &["kept    harness.toml"]);
    assert_eq!(project.sh("ls .claude"), "harness.toml\n");
}

#[test]
fn a_stored_record_of_another_host_is_upgraded_and_removed() {
    let project = Project::with(&[
        (
            RECORD,
            include_str!("../../../fixtures/init/v1-hosts/harness-init.json"),
        ),
        (
            ".codex/hooks.json",
            include_str!("../../../fixtures/init/v1-hosts/codex-hooks.json"),
        ),
    ]);
    let upgraded = project.harness(&["init", "--json"]).is(0, &[]).json();
    assert_eq!(upgraded["hosts"], serde_json::json!(["claude", "codex"]));
    project.harness(&["init", "--remove"]).is(0, &[]);
    assert!(!project.path(".codex/hooks.json").exists());
}

#[test]
fn a_removal_names_the_hooks_of_other_scopes() {
    let project = Project::with(&[]);
    project.harness(&["init", "--local"]).is(0, &[]);
    project
        .harness(&["init", "--user", "--host", "codex"])
        .is(0, &[]);
    project.harness(&["init", "--remove"]).is(
        0,
        &[
            "settings.local.json still wires the hooks",
            "hooks.json still wires the hooks",
        ],
    );
}

#[test]
fn a_removal_names_no_hooks_that_were_not_meant() {
    let project = Project::with(&[]);
    project
        .harness(&["init", "--host", "claude", "--host", "codex"])
        .is(0, &[]);
    for flags in [&["--dry-run"][..], &["--host", "codex"], &[]] {
        let arguments = [&["init", "--remove", "--json"], flags].concat();
        let report = project.harness(&arguments).is(0, &[]).json();
        assert_eq!(report["still_wired"], json!([]), "{flags:?}");
    }
}

#[test]
fn without_its_record_init_knows_its_own_lines() {
    let project = Project::with(&[]);
    project
        .harness(&["init", "--remove"])
        .is(0, &["nothing to remove"]);
    project.harness(&["init"]).is(0, &[]);
    fs::remove_file(project.path(RECORD)).unwrap();
    project.harness(&["init", "--remove"]).is(0, &[]);
    assert_eq!(project.sh("ls .claude"), "harness.toml\n");
}

#[test]
fn a_binary_that_the_hooks_will_not_find_is_pointed_out() {
    let project = Project::with(&[]);
    project
        .finish(project.command(BINARY).arg("init").env("PATH", ""), b"")
        .is(0, &["not on the PATH"]);
}
