//! The gate on 1C files, in a project that was never set up.

use crate::support::Project;
use crate::support::session::Session;

const SCRIPT: &str = "tools/build.os";
const CODE: &str = "\u{FEFF}Итог = 1;\r\nСчёт = 1;\r\n";
const CONFIG: &str = ".claude/harness.toml";
const OPEN: &str = "harness check --evidence e.md && cat e.md && harness release --evidence e.md";

fn project(more: &[(&str, &str)]) -> Project {
    Project::with(&[&[(SCRIPT, CODE)], more].concat())
}

#[test]
fn the_two_commands_open_the_gate_and_own_up_to_the_platform() {
    let project = project(&[]);
    let session = Session::start(&project, "s");
    session.prompt("Change the total");
    session.edit(SCRIPT, "Итог = 1", "Итог = Новый Запрос");
    let block = session.say("Это всё.");
    block.is(
        2,
        &[
            "C1 by volume",
            "deeper for archetype:query",
            "harness check --evidence",
            "harness release --evidence",
            "bsl-review",
        ],
    );
    assert!(!block.stderr.contains("othing has run"), "{block}");
    session.bash(OPEN).is(
        0,
        &[
            "passed: 1C rules (built-in)",
            "resolved=code:L2|arch:skip|xml:n/a|hygiene:full",
            "dimension=compilation, reason=no_platform",
            "dimension=query-execution, reason=no_platform",
            "layer=arch, reason=volume_below_threshold",
            "layer=xml, reason=not_applicable",
            "layer=code, reason=needs_review, scope=logic-review",
        ],
    );
    session.say("Готово.").is_silent();
}

#[test]
fn a_module_that_a_stop_has_no_time_for_is_still_held_and_is_parsed_by_hand() {
    let broken = "Если Итог Тогда";
    let small = project(&[]);
    let session = Session::start(&small, "s");
    session.edit(SCRIPT, "Итог = 1;", broken);
    session.say("Это всё.").is(2, &["qg:BSL-UNPARSED"]);

    let long = format!("{CODE}// {}\r\n", "a".repeat(5 << 20));
    let large = Project::with(&[(SCRIPT, &long)]);
    let session = Session::start(&large, "s");
    session.edit(SCRIPT, "Итог = 1;", broken);
    let block = session.say("Это всё.");
    block.is(2, &["C1", "harness check --evidence"]);
    assert!(!block.stderr.contains("qg:BSL-UNPARSED"), "{block}");
    session.harness(&["check"]).is(2, &["qg:BSL-UNPARSED"]);
    let release = session.bash("harness release --class C1 --reason 'поправлено одно число'");
    release.is(2, &["qg:BSL-UNPARSED"]);
}

#[test]
fn a_module_that_is_released_unparsed_keeps_its_class_and_the_person_is_told() {
    let long = format!("{CODE}// {}\r\n", "a".repeat(5 << 20));
    let project = Project::with(&[
        (SCRIPT, &long),
        (CONFIG, "[gate]\nmode = 'auto'\nverifier_from = 'C2'\n"),
        ("test.sh", "echo '1 passed in 0.01s'"),
    ]);
    let session = Session::start(&project, "s");
    session.prompt("Change the total");
    session.edit(SCRIPT, "Итог = 1", "Итог = Новый Запрос");
    session.bash("sh test.sh");
    session
        .say("Done.")
        .is(0, &["without the 1C rules", SCRIPT]);
    let journal = project.read(".claude/.state/harness/s.jsonl");
    for record in [
        "archetypes=[query]",
        "static-analysis, reason=file_too_large",
    ] {
        assert!(journal.contains(record), "{journal}");
    }

    session.prompt("Change the count");
    session.edit(SCRIPT, "Счёт = 1", "Счёт = 2");
    session.bash("harness check; sh test.sh");
    session.say("Done.").is_silent();
}

#[test]
fn a_declared_class_is_told_and_not_sent_back() {
    let project = project(&[]);
    let session = Session::start(&project, "s");
    session.edit(SCRIPT, "Итог = 1", "Итог = 2");
    session
        .bash("harness release --class C1 --reason 'поправлено одно число'")
        .is(0, &[]);
    session
        .say("Это всё.")
        .is(0, &["no evidence", "поправлено одно число"]);
    project
        .harness(&["report"])
        .is(0, &["поправлено одно число"]);
}

#[test]
fn a_block_offers_a_declaration_only_where_it_would_be_accepted() {
    let project = project(&[]);
    let session = Session::start(&project, "s");
    session.edit(SCRIPT, "Итог = 1", "Итог = 2");
    let block = session.say("Done.");
    assert!(block.stderr.contains("--class C1") && !block.stderr.contains("bsl-review"));
    session.edit(SCRIPT, "Итог = 2", "Сообщить(2");
    let block = session.say("Done.");
    assert!(
        !block
            .is(2, &["hold any release"])
            .stderr
            .contains("--class")
    );
}

#[test]
fn the_report_says_what_was_reviewed_on_a_word_and_what_not_at_all() {
    let project = project(&[]);
    let session = Session::start(&project, "s");
    session.edit(SCRIPT, "Итог = 1", "Итог = Новый Запрос");
    session.bash(OPEN);
    project.harness(&["report"]).is(
        0,
        &[
            "not verified: `logic-review (needs_review)`",
            "query-execution",
        ],
    );
    session.edit(SCRIPT, "Счёт = 1", "Счёт = Новый Запрос");
    session.bash(&format!("harness verify --layer code && {OPEN}"));
    let page = project.harness(&["report"]);
    page.is(0, &["on the agent's word: `logic-review`"]);
    assert!(!page.stdout.contains("needs_review"), "{page}");
}

#[test]
fn xml_of_another_stack_is_not_sent_to_check() {
    let file = "src/main/Reports/monthly.xml";
    let project = Project::with(&[(CONFIG, "gate.small_change = 0"), (file, "<a/>\n")]);
    let session = Session::start(&project, "s");
    session.prompt("Add a column");
    session.edit(file, "<a/>", "<b/>");
    let block = session.say("Done.");
    assert!(!block.is(2, &[file]).stderr.contains("harness check"));
}

#[test]
fn init_finds_an_edt_project_in_a_workspace_and_not_among_samples() {
    for (folder, is_found) in [("apps/Склад", true), ("tests/fixtures/Склад", false)] {
        let marker = format!("{folder}/DT-INF/PROJECT.PMF");
        let project = Project::with(&[(&marker, "Manifest-Version: 1.0\n")]);
        project.harness(&["init"]).is(0, &[]);
        assert_eq!(project.path(".claude/skills/gate").exists(), is_found);
    }
}

#[test]
fn an_auto_gate_counts_the_check_for_1c_files_alone() {
    let project = project(&[(CONFIG, "gate.mode = 'auto'"), ("a.py", "x = 1\n")]);
    let session = Session::start(&project, "s");
    session.prompt("Change the total");
    session
        .edit(SCRIPT, "Итог = 1", "Итог = 2")
        .is(0, &["run `harness check`"]);
    session.say("Готово.").is(2, &["Run `harness check`,"]);
    session
        .bash("QG_ANALYZER_REQUIRED=true harness check")
        .is(2, &[]);
    session.say("Готово.").is(2, &["`harness check` failed"]);
    session.bash("harness check").is(0, &[]);
    session.say("Готово.").is_silent();
    session
        .harness(&["log", "--json"])
        .is(0, &["dimension=compilation"]);

    session.prompt("The total is wrong");
    session.edit(SCRIPT, "Итог = 2", "Итог = 3");
    session.edit("a.py", "1", "2");
    session.bash("harness check").is(1, &["passed: 1C rules"]);
    session.say("Готово.").is(2, &["a.py"]);
}

#[test]
fn a_mark_stands_for_a_review_until_the_next_change_and_never_for_a_tool() {
    let project = project(&[]);
    let session = Session::start(&project, "s");
    session.edit(SCRIPT, "Итог = 1", "Итог = Новый Запрос");
    session
        .bash("harness verify --layer code && harness check")
        .is(
            0,
            &["logic-review (verified_earlier)", "(analyzer_unavailable)"],
        );
    session.edit(SCRIPT, "Счёт = 1", "Счёт = 2");
    session
        .bash("harness check")
        .is(0, &["logic-review (needs_review)"]);
}

#[test]
fn the_settings_file_is_created_once() {
    let project = project(&[]);
    Session::start(&project, "a")
        .edit(SCRIPT, "1", "2")
        .is(0, &["Created .claude/harness.toml"]);
    assert!(
        project
            .read(CONFIG)
            .lines()
            .all(|line| line.is_empty() || line.starts_with('#'))
    );
    project.sh("rm .claude/harness.toml");
    Session::start(&project, "b")
        .edit(SCRIPT, "2", "3")
        .is(0, &["harness release"]);
    assert!(!project.path(CONFIG).exists());
}

#[test]
fn and_not_beside_the_plugins() {
    for file in [
        ".1c-quality-gate.json",
        ".claude/.state/qg-config-init.json",
    ] {
        let project = project(&[(file, "{}")]);
        Session::start(&project, "s")
            .edit(SCRIPT, "1", "2")
            .is(0, &["harness release"]);
        assert!(!project.path(CONFIG).exists(), "{file}");
    }
}

#[test]
fn a_scripts_writes_arm_the_gate_in_a_1c_project_only() {
    let script = ("gen.sh", "echo 'А = 1;' >> tools/build.os\n");
    for (mark, exit) in [(".1c-quality-gate.json", 2), ("other.json", 0)] {
        let project = project(&[script, (mark, "{}")]);
        let session = Session::start(&project, "s");
        session.bash("sh gen.sh");
        session.say("Это всё.").is(exit, &[]);
        assert_eq!(project.path(".claude").exists(), exit == 2);
    }
}

#[test]
fn the_plugins_settings_take_effect() {
    let settings = r#"{"volume": {"c1MaxLines": 1}, "sentinel": {"id": "std436"},
        "archetypes": {"custom": [{"name": "totals", "markers": ["итог"], "minArch": "3"}]}}"#;
    let project = project(&[(".1c-quality-gate.json", settings)]);
    let session = Session::start(&project, "s");
    session.edit(SCRIPT, "1", "2");
    session
        .bash("harness check --evidence e.md; cat e.md")
        .is(0, &["volume=C2", "driver=archetype:totals", "arch:3"]);
    session.bash("echo '[qg sentinel: target=v8std, id=std454, status=found]' >> e.md; harness release --evidence e.md")
        .is(0, &["probed with std454, and `sentinel.id` is std436"]);
    project
        .sh("git init -q tools && cd tools && QG_PROJECT_DIR=$OLDPWD harness config | grep std436");
}

#[test]
fn what_fix_mends_is_what_the_evidence_releases() {
    let project = project(&[("other.os", "А = 1;\n")]);
    let session = Session::start(&project, "s");
    session.write(SCRIPT, "Итог = 2; // а — б\r\nСчёт = 1;\n");
    session
        .bash("harness check")
        .is(1, &["qg:HYG-BOM", "qg:HYG-DASH", "qg:HYG-EOL"]);
    session.bash(&OPEN.replace("check", "check --fix")).is(
        0,
        &["fixed: tools/build.os\n", "0 warnings", "ok: released"],
    );
    assert_eq!(
        project.read(SCRIPT),
        "\u{FEFF}Итог = 2; // а - б\r\nСчёт = 1;\r\n"
    );
    assert_eq!(
        session
            .bash("harness check --fix --json other.os 2>/dev/null")
            .json()["fixed"][0],
        "other.os"
    );
    session.say("Это всё.").is_silent();
}

#[test]
fn a_missing_file_and_another_encoding_are_errors_named_once() {
    let project = project(&[]);
    project
        .harness(&["check", "tools/gone.os"])
        .is(2, &["there is no file or folder tools/gone.os"]);
    project.write(SCRIPT, b"\xC0 = \"\xE0;\r\n\xC1 = 2 \x96 1;\n");
    let report = project
        .harness(&["check", "--fix", "--json"])
        .is(2, &[])
        .json();
    let rules: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["rule"])
        .collect();
    assert_eq!(
        (rules, report["checks"].to_string()),
        (vec![&"qg:HYG-ENCODING".into()], "[]".to_owned())
    );
    project.sh("rm tools/build.os && harness check");
}

#[test]
fn the_standards_service_comes_and_goes_with_init() {
    let theirs = "{\r\n\t\"mcpServers\": {\r\n\t\t\"db\": { \"command\": \"x\" }\r\n\t}\r\n}";
    for before in [None, Some(theirs), Some("{\n  \"other\": 1\n}\n")] {
        let project = project(&Vec::from_iter(before.map(|text| (".mcp.json", text))));
        project
            .harness(&["init", "--v8std"])
            .is(0, &["../.mcp.json"]);
        let config: serde_json::Value = serde_json::from_str(&project.read(".mcp.json")).unwrap();
        assert_eq!(config["mcpServers"]["v8std"]["type"], "http");
        project.harness(&["init"]).is(0, &["nothing changed"]);
        project
            .harness(&["init", "--v8std"])
            .is(0, &["nothing changed"]);
        project.harness(&["init", "--remove"]).is(0, &[]);
        assert_eq!(project.sh("git status --porcelain"), "");
    }
}

#[test]
fn a_server_of_the_persons_own_and_a_broken_file_are_left_alone() {
    let project = project(&[(
        ".mcp.json",
        r#"{"mcpServers": {"v8std": {"command": "own"}}}"#,
    )]);
    assert_eq!(
        project.sh("harness init --v8std >&2 && harness init --v8std --remove >&2 && git status --porcelain"),
        ""
    );
    project
        .write(".mcp.json", "{,")
        .harness(&["init", "--v8std"])
        .is(2, &[".mcp.json, so nothing was changed", "line 1"]);
    assert!(!project.path(".claude").exists());
}
