//! `harness config`.

use serde_json::json;

use crate::support::{BINARY, Project};

const CONFIG: &str = ".claude/harness.toml";

#[test]
fn each_value_is_shown_with_its_origin() {
    let project = Project::bare();
    project.write(
        ".1c-quality-gate.json",
        "\u{FEFF}{\r\n\"volume\": {\"c1MaxLines\": 10},\r\n\"bslLint\": {\"a\": 1}}",
    );
    project.write(
        CONFIG,
        "\u{FEFF}[gate]\r\nmode = \"Advise\"\r\nmax_block = 1\r\n\r\n[[check]]\r\nrun = \"make\"\r\n",
    );
    let mut command = project.command(BINARY);
    command
        .arg("config")
        .current_dir(project.path(".claude"))
        .env("HARNESS_PRESTEP_ROLE_HINT", "false");
    insta::assert_snapshot!(project.finish(&mut command, b""), @r#"
    exit: 1
    stdout:
    project  [project]
    covers   all code
    stamp    custom:analyzer+volume

    messages.language            "auto"          default
    prestep.harness_check        true            default
    prestep.role_hint            false           HARNESS_PRESTEP_ROLE_HINT
    gate.mode                    "advise"        .claude/harness.toml:2
    gate.max_blocks              3               default
    gate.small_change            10              default
    gate.verifier_from           unset           default
    gate.full_checks             "off"           default
    gate.advise                  []              default
    gate.ignore                  []              default
    stop_verify.enabled          true            default
    volume.c1_max_lines          10              .1c-quality-gate.json:2
    volume.c1_max_files          1               default
    volume.c2_max_lines          600             default
    volume.c2_max_files          15              default
    complexity.max_nesting       4               default
    complexity.max_method_lines  120             default
    complexity.max_params        7               default
    archetypes.custom            []              default
    tests.paths                  []              default
    prove.isolation              "overlay"       default
    prove.writable               []              default
    analyzer.engine              "bsl-analyzer"  default
    analyzer.binary              unset           default
    analyzer.jar                 unset           default
    analyzer.version             unset           default
    analyzer.required            false           default
    analyzer.auto_install        false           QG_ANALYZER_AUTOINSTALL
    analyzer.mirror              unset           default
    analyzer.config              unset           default
    sentinel.id                  "std454"        default
    check                        1 item          .claude/harness.toml:5
      name = "make", run = "make", dir = "", also = [], paths = [], required = true, timeout = 600
    run                          []              default

    note: .1c-quality-gate.json:3: `bslLint` is not applied: harness has no such setting
    warning: .claude/harness.toml:3: unknown key `gate.max_block`; the nearest known one is `gate.max_blocks`
    "#);
}

#[test]
fn json_has_the_same_facts() {
    let project = Project::bare();
    project.write(CONFIG, "\n[gate]\nmode = \"off\"\n");
    let answer = project.harness(&["config", "--json"]).is(0, &[]).json();
    assert_eq!(
        (&answer["adopted"], &answer["problems"]),
        (&json!(true), &json!([]))
    );
    let mode = json!({"key": "gate.mode", "value": "off", "origin": ".claude/harness.toml:3"});
    assert!(answer["settings"].as_array().unwrap().contains(&mode));
}

#[test]
fn a_file_that_cannot_be_used_does_not_switch_the_gate_off() {
    let project = Project::bare();
    project
        .write(CONFIG, "\u{FEFF}# nothing yet\n")
        .harness(&["config"])
        .is(0, &["1C files only"]);
    project
        .write(CONFIG, "[gate\n")
        .harness(&["config"])
        .is(1, &["covers   all code", "harness.toml:1: unclosed table"]);
    project.sh("rm .claude/harness.toml && mkdir .claude/harness.toml");
    project.harness(&["config"]).is(
        1,
        &[
            "covers   all code",
            "harness.toml: cannot be read (it is not a regular file)",
        ],
    );
}

#[test]
fn the_schema_is_printed() {
    let printed = Project::bare()
        .harness(&["config", "--schema"])
        .is(0, &[])
        .json();
    let committed: serde_json::Value =
        serde_json::from_str(include_str!("../../../docs/harness.schema.json")).unwrap();
    assert_eq!(printed, committed);
}
