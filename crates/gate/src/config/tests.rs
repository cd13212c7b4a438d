//! Sources as text in, settings and problems out.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

const FULL_TOML: &str = include_str!("../../../../fixtures/config/harness.toml");
const FULL_JSON: &str = include_str!("../../../../fixtures/config/1c-quality-gate.json");

/// `variables` is `NAME=value` words.
fn load(json: &str, toml: &str, variables: &str) -> Loaded {
    let pairs = variables
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='));
    let mut merge = Merge::with_origins();
    merge.onec_json("q.json", json);
    merge.toml("h.toml", toml);
    merge.variables(
        &pairs
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect::<Vec<_>>(),
    );
    merge.finish()
}

fn toml(text: &str) -> Loaded {
    load("", text, "")
}

fn json(text: &str) -> Loaded {
    load(text, "", "")
}

fn env(variables: &str) -> Loaded {
    load("", "", variables)
}

impl Loaded {
    #[track_caller]
    fn has(&self, pointer: &str, expected: impl Into<Value>) -> &Self {
        assert_eq!(
            json!(self.settings).pointer(pointer),
            Some(&expected.into()),
            "{:?}",
            self.problems
        );
        self
    }

    /// There is exactly one problem, and it opens so.
    #[track_caller]
    fn reports(&self, opening: &str) -> &Self {
        assert!(
            matches!(&self.problems[..], [only] if only.starts_with(opening)),
            "{:?}",
            self.problems
        );
        self
    }

    #[track_caller]
    fn is_clean(&self) -> &Self {
        assert_eq!(self.problems, [""; 0]);
        self
    }
}

/// The dotted names of all that is not a table.
fn leaves(value: &Value, prefix: &str) -> Vec<String> {
    match value {
        Value::Object(table) if prefix != ".rules" => table
            .iter()
            .flat_map(|(key, value)| leaves(value, &format!("{prefix}.{key}")))
            .collect(),
        _ => vec![prefix.trim_start_matches('.').to_owned()],
    }
}

#[test]
fn every_field_has_a_key_a_sample_and_a_row_in_the_docs() {
    let names: Vec<&str> = keys::SETTINGS.iter().map(|key| key.name).collect();
    assert_eq!(leaves(&json!(Settings::default()), ""), names);
    // The sample is the first release's, and stays as it is.
    let later = "[gate]\nfull_checks = 'stop'\nsmall_change = 0\nadvise = ['scripts']\nignore = ['examples']";
    let full = FULL_TOML.replace("[gate]", later) + "\n[rules]\nHYG-DASH = 'off'\n";
    let full = full + "[prove]\nisolation = 'copy'\nwritable = ['~/data']\n";
    let full = full + "[messages]\nlanguage = 'ru'\n";
    let loaded = toml(&full);
    let by_serde: Settings = toml::from_str(&full).unwrap();
    assert_eq!(loaded.is_clean().settings, by_serde);
    assert_eq!(loaded.origins.unwrap().len(), names.len());
    let docs = include_str!("../../../../docs/configuration.md");
    for name in names {
        assert!(
            docs.contains(&format!("| `{name}` |")) || docs.contains(&format!("`[[{name}]]`")),
            "{name}"
        );
    }
}

#[test]
fn the_plugins_file_means_the_same_as_ours() {
    let loaded = json(FULL_JSON);
    let Settings {
        prestep,
        gate,
        stop_verify,
        checks,
        runs,
        ..
    } = Settings::default();
    let expected = Settings {
        prestep,
        gate,
        stop_verify,
        checks,
        runs,
        ..toml(FULL_TOML).settings
    };
    assert_eq!(loaded.is_clean().settings, expected);
    assert_eq!(
        loaded.notes,
        ["q.json:30: `artifacts` is not applied: harness has no such setting"]
    );
    assert!(!loaded.adopted);
}

#[test]
fn stored_settings_outlive_new_and_missing_fields() {
    let settings = toml(FULL_TOML).settings;
    assert_eq!(
        serde_json::from_value::<Settings>(json!(settings)).unwrap(),
        settings
    );
    let stored = json!({"gate": {"later": 1}, "check": [{"name": "a", "run": "a"}]});
    assert_eq!(
        serde_json::from_value::<Settings>(stored).unwrap(),
        toml("[[check]]\nrun = 'a'").settings
    );
}

#[test]
fn only_more_than_comments_adopts() {
    assert!(!toml("").adopted && !toml(" # a\r\n\r\n").adopted && !toml(TEMPLATE).adopted);
    assert!(toml("[gate]").adopted && toml("# a\n[gate").adopted);
    assert!(!env("HARNESS_GATE_MODE=auto").adopted);
}

#[test]
fn the_template_states_real_keys_and_their_defaults() {
    let lines = TEMPLATE
        .lines()
        .filter(|line| !line.starts_with("# "))
        .map(|line| line.trim_start_matches('#'));
    let loaded = toml(&lines.collect::<Vec<_>>().join("\n"));
    let mut settings = loaded
        .is_clean()
        .has("/check/0/timeout", 600)
        .settings
        .clone();
    (
        settings.gate.mode,
        settings.checks,
        settings.runs,
        settings.archetypes,
    ) = Default::default();
    (settings.gate.advise, settings.gate.ignore, settings.rules) = Default::default();
    assert_eq!(settings, Settings::default());
}

#[test]
fn a_broken_file_is_left_out_and_the_others_apply() {
    let loaded = load(
        r#"{"volume": {"c1MaxFiles": 3}}"#,
        "[volume]\nc1_max_lines = 1\n[gate\n",
        "",
    );
    loaded
        .reports("h.toml:3: unclosed table")
        .has("/volume/c1_max_lines", 40)
        .has("/volume/c1_max_files", 3);
    toml("[gate]\n[gate]").reports("h.toml:2: duplicate key");
    load("{\n\"volume\": {},\n}", "gate.mode = 'off'", "")
        .reports("q.json:3: trailing comma;")
        .has("/gate/mode", "off");
    json("[1]").reports("q.json:1: it holds a list, not an object");
    json(&format!(
        "{{\"volume\": {}1{}}}",
        "[".repeat(9999),
        "]".repeat(9999)
    ))
    .reports("q.json:1: `volume` ignores a list");
    toml(&format!("a = {}", "[".repeat(9999))).reports("h.toml:1: ");
}

#[test]
fn a_wrong_value_loses_only_its_key() {
    toml("[gate]\nmode = 'loose'\nmax_blocks = 5")
        .reports(
            "h.toml:2: `gate.mode` ignores \"loose\": it must be one of off, advise, auto, strict",
        )
        .has("/gate/mode", Value::Null)
        .has("/gate/max_blocks", 5);
    toml("gate.max_blocks = -1")
        .reports("h.toml:1: `gate.max_blocks` ignores -1")
        .has("/gate/max_blocks", 3);
    toml("gate = 'off'").reports("h.toml:1: `gate` ignores \"off\": it must be a table");
    toml("sentinel.id = 454")
        .reports("h.toml:1: `sentinel.id` ignores 454: it must be text in quotes");
    toml("sentinel.id = '\u{FFFD}'")
        .reports("h.toml:1: `sentinel.id` ignores \"\u{FFFD}\": it must be saved as UTF-8");
    json("{\"volume\":\n{\"c1MaxLines\": 1.5}}")
        .reports("q.json:2: `volume.c1MaxLines` ignores 1.5");
    load(
        "",
        "stop_verify.enabled = false",
        "HARNESS_STOP_VERIFY_ENABLED=maybe",
    )
    .reports("HARNESS_STOP_VERIFY_ENABLED: `stop_verify.enabled` ignores \"maybe\"")
    .has("/stop_verify/enabled", false);
}

#[test]
fn values_are_read_in_any_case_and_with_or_without_quotes() {
    toml("[gate]\r\nmode = ' Strict'\r\nverifier_from = 'c2'\r\nmax_blocks = '7'\r\n")
        .is_clean()
        .has("/gate/mode", "strict")
        .has("/gate/max_blocks", 7)
        .has("/gate/verifier_from", "C2");
    toml("# a\r[gate]\rmode = 'off'")
        .is_clean()
        .has("/gate/mode", "off");
    json(r#"{"volume": {"c1MaxLines": 25.0}}"#)
        .is_clean()
        .has("/volume/c1_max_lines", 25);
    toml("[[archetypes.custom]]\nextends = ' Query '\nmarkers = ['SELECT ']")
        .has("/archetypes/custom/0/extends", "query")
        .has("/archetypes/custom/0/markers/0", "SELECT ");
    toml("volume.c2_max_lines = 1_000")
        .is_clean()
        .has("/volume/c2_max_lines", 1000);
    toml("[[run]]\ntool = 'x'\nkind = 'Type_Check'")
        .is_clean()
        .has("/run/0/kind", "type-check");
    env("HARNESS_PRESTEP_ROLE_HINT=FALSE")
        .is_clean()
        .has("/prestep/role_hint", false);
    env("HARNESS_TESTS_PATHS=*.{a,b},spec,")
        .is_clean()
        .has("/tests/paths", json!(["*.{a,b}", "spec"]));
}

#[track_caller]
fn check_unknown(loaded: &Loaded, unknown: &str, nearest: &str) {
    let expected = format!("unknown key `{unknown}`; the nearest known one is `{nearest}`");
    assert!(
        matches!(&loaded.problems[..], [only] if only.ends_with(&expected)),
        "{:?}",
        loaded.problems
    );
}

#[test]
fn an_unknown_key_comes_with_the_nearest_known_one() {
    check_unknown(&toml("[gate]\nmdoe = 'off'"), "gate.mdoe", "gate.mode");
    check_unknown(
        &toml("[gate]\nmaxBlocks = 1"),
        "gate.maxBlocks",
        "gate.max_blocks",
    );
    check_unknown(
        &toml("[gate]\nrole_hint = false"),
        "gate.role_hint",
        "prestep.role_hint",
    );
    check_unknown(&toml("mode = 'off'"), "mode", "gate.mode");
    check_unknown(
        &toml("[stop-verify]\nenabled = false"),
        "stop-verify",
        "stop_verify",
    );
    check_unknown(&toml("[[checks]]\nrun = 'a'"), "checks", "check");
    check_unknown(
        &toml("[[check]]\nrun = 'a'\npath = []"),
        "check.path",
        "check.paths",
    );
    check_unknown(
        &json(r#"{"volume": {"c1MaxLine": 1}}"#),
        "volume.c1MaxLine",
        "volume.c1MaxLines",
    );
    json(r#"{"gate": {"mode": "off"}}"#)
        .reports("q.json:1: `gate` is read only from")
        .has("/gate/mode", Value::Null);
}

#[test]
fn only_a_variable_that_was_meant_for_us_is_reported() {
    env("HARNESS_GATE_BLOCKS=1").reports(
        "HARNESS_GATE_BLOCKS: unknown variable; the nearest known one is HARNESS_GATE_MAX_BLOCKS",
    );
    env("HARNESS_GAET_MODE=off")
        .reports("HARNESS_GAET_MODE: unknown variable")
        .has("/gate/mode", Value::Null);
    env("HARNESS_BUILD_ID=7 HARNESS_RUN=1 QG_STATE_DIR=x HARNESS_GATE_MODE=").is_clean();
}

#[test]
fn the_plugins_variables_keep_their_meaning() {
    env("QG_ANALYZER_ENGINE=bsl-ls QG_ANALYZER_BIN=a QG_ANALYZER_JAR=b QG_ANALYZER_VERSION=1 QG_ANALYZER_REQUIRED=true QG_ANALYZER_AUTOINSTALL=false")
        .has("/analyzer", json!({"engine": "bsl-ls", "binary": "a", "jar": "b", "version": "1", "required": true, "auto_install": false, "mirror": null, "config": null}));
    let loaded = load(
        FULL_JSON,
        "",
        "QG_ANALYZER_REQUIRED=1 QG_ANALYZER_AUTOINSTALL=0",
    );
    loaded
        .is_clean()
        .has("/analyzer/required", false)
        .has("/analyzer/auto_install", true);
    assert_eq!(
        loaded.notes[2],
        "QG_ANALYZER_AUTOINSTALL: anything but exactly `false` counts as `true`"
    );
}

#[test]
fn a_checks_folder_lies_below_the_root() {
    toml(r"check = [{ run = 'make', dir = '.\server\api\' }]")
        .is_clean()
        .has("/check/0/dir", "server/api");
    toml("check = [{ run = 'make', dir = '.' }]")
        .is_clean()
        .has("/check/0/dir", "");
    toml("check = [{ run = 'make', dir = '../other' }]")
        .reports("h.toml:1: `check.dir` ignores \"../other\"");
}

#[test]
fn an_entry_keeps_what_is_right_in_it() {
    toml("[check]\nrun = 'make'\npaths = 'src'").is_clean().has(
        "/check",
        json!([{"name": "make", "run": "make", "dir": "", "also": [], "paths": ["src"], "required": true, "timeout": 600}]),
    );
    toml("[[check]]\nrun = 'a'\ntimeout = 0")
        .reports("h.toml:3: `check.timeout` ignores 0")
        .has("/check/0/timeout", 600);
    toml("[[check]]\nrun = 'a'\npaths = [\n'src',\n'[a',\n]")
        .reports("h.toml:5: `check.paths` ignores \"[a\": it must be a valid glob (unclosed")
        .has("/check/0/paths", json!(["src"]));
    toml("[[archetypes.custom]]\nextends = 'query'\nmin_arch = 4")
        .reports("h.toml:3: `archetypes.custom.min_arch` ignores 4")
        .has("/archetypes/custom/0/name", "query");
}

#[test]
fn an_entry_that_lacks_its_point_is_left_out() {
    toml("[[check]]\nrun = 'a'\n[[check]]\nname = 'b'\n[[check]]\nrun = 'c'")
        .reports("h.toml:3: this `check` is left out: it needs `run`")
        .has("/check/1/run", "c");
    let needs_one = "h.toml:1: this `run` is left out: it needs exactly one of";
    toml("[[run]]\nkind = 'test'")
        .reports(needs_one)
        .has("/run", json!([]));
    toml("[[run]]\ncommand = 'a'\ntool = 'b'")
        .reports(needs_one)
        .has("/run", json!([]));
    toml("[[archetypes.custom]]\nname = 'a'")
        .reports("h.toml:1: this `archetypes.custom` is left out");
    toml("check = ['make']")
        .reports("h.toml:1: `check` holds \"make\", but must be a list of tables");
}

#[test]
fn a_flood_of_problems_is_counted() {
    let problems = toml(
        &(0..30)
            .map(|number| format!("key{number} = 1\n"))
            .collect::<String>(),
    )
    .problems;
    assert_eq!(
        problems[MAX_PROBLEMS_PER_FILE..],
        ["h.toml:21: 10 more problems from here on"]
    );
}

#[test]
fn the_stamp_names_the_sections_that_any_source_sets() {
    assert_eq!(
        toml("gate.mode = 'off'\ntests.paths = ['a']\n[volume]\n[[check]]\nrun = 'a'").stamp,
        "default"
    );
    assert_eq!(
        json(r#"{"volume": {"//": 1, "c1MaxLines": null, "odd": 1}, "sentinel": null}"#).stamp,
        "default"
    );
    assert_eq!(toml("volume.c1_max_lines = 40").stamp, "custom:volume");
    let loaded = load(
        r#"{"sentinel": {"id": "std1"}}"#,
        "archetypes.custom = []",
        "QG_ANALYZER_AUTOINSTALL=false",
    );
    assert_eq!(loaded.stamp, "custom:analyzer+archetypes+sentinel");
    assert_eq!(
        json(FULL_JSON).stamp,
        "custom:analyzer+volume+complexity+archetypes+sentinel"
    );
}

#[test]
fn the_schema_offers_the_choices_that_are_read() {
    let schema: Value =
        serde_json::from_str(include_str!("../../../../docs/harness.schema.json")).unwrap();
    for (pointer, text) in [
        (
            "/properties/gate/properties/verifier_from/enum",
            "gate.verifier_from = 'x'",
        ),
        (
            "/properties/run/items/properties/kind/enum",
            "run = [{ tool = 'a', kind = 'x' }]",
        ),
    ] {
        let offered = schema.pointer(pointer).and_then(Value::as_array).unwrap();
        let offered: Vec<&str> = offered.iter().filter_map(Value::as_str).collect();
        assert!(
            toml(text).problems[0].ends_with(&format!("one of {}", offered.join(", "))),
            "{pointer}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each of the four sources leaves each of two keys unset, or gives it a good or a blank value.
    #[test]
    fn the_last_source_with_a_good_value_wins(
        values in prop::array::uniform2(prop::array::uniform4(prop::option::of("[a-z]{0,2}"))),
    ) {
        let keys = ["jar", "version"];
        let source = |index: usize, spell: fn(&str, &str) -> String| {
            let set = keys.iter().zip(&values).filter_map(|(key, values)| Some(spell(key, values[index].as_ref()?)));
            set.collect::<String>()
        };
        let loaded = load(
            &format!(r#"{{"analyzer": {{{} "//": 0}}}}"#, source(0, |key, value| format!(r#""{key}": "{value}","#))),
            &source(1, |key, value| format!("analyzer.{key} = '{value}'\n")),
            // Ours come first here, since the order of the environment must not matter.
            &(source(3, |key, value| format!("HARNESS_ANALYZER_{}={value} ", key.to_uppercase()))
                + &source(2, |key, value| format!("QG_ANALYZER_{}={value} ", key.to_uppercase()))),
        );
        for (key, values) in keys.iter().zip(&values) {
            let winner = values.iter().rposition(|value| value.as_ref().is_some_and(|value| !value.is_empty()));
            loaded.has(&format!("/analyzer/{key}"), winner.and_then(|index| values[index].clone()));
            let origin = loaded.origins.as_ref().unwrap().get(format!("analyzer.{key}").as_str());
            let source = origin.and_then(|origin| ["q.json", "h.toml", "QG_", "HARNESS_"].iter().position(|name| origin.starts_with(name)));
            prop_assert_eq!(source, winner);
        }
    }
}
