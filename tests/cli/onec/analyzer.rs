//! The external analyzers, played by scripts that speak their documented formats. Neither real
//! program runs here.

use crate::support::session::Session;
use crate::support::{BINARY, Project, Seen};

const MODULE: &str = "src/cf/CommonModules/Цены и ко/Ext/Module.bsl";
const EXTENSION: &str = "src/cfe/Р/CommonModules/Р/Ext/Module.bsl";
const CODE: &str = "\u{FEFF}Функция Скидка() Экспорт\n\tВозврат 0;\nКонецФункции\n";

/// A module that holds `// say CODE SEVERITY` gets that diagnostic on its second line; `// hide`
/// keeps it out of the report. The calls and the last configuration are noted in the home folder.
const ANALYZER: &str = r#"#!/bin/sh
[ "$1" = --version ] && { echo "bsl-analyzer 0.2.66"; exit; }
echo "$*" >> "$HOME/calls"
[ -e "$HOME/crash" ] && { echo "out of memory" >&2; exit 3; }
for config; do :; done; cp "$config" "$HOME/config"
echo '{"type":"start","total_files":1,"version":"0.2.66"}'
while [ $# -gt 0 ]; do
  [ "$1" = -s ] && source=$2
  if [ "$1" = --changed-files ] && ! grep -q '// hide' "$2"; then
    said=$(sed -n 's|.*// say ||p' "$2")
    grep -qs '<Server>false' CommonModules/*.xml && ! grep -q InvalidType "$config" && said="CommonModuleInvalidType Major"
    found=${said:+"{\"code\":\"${said% *}\",\"message\":\"Так нельзя\",\"severity\":\"${said#* }\",\"start_line\":1}"}
    echo "{\"type\":\"file\",\"path\":\"$source/$2\",\"diagnostics\":[$found]}"
  fi
  shift
done
echo '{"type":"done","failed_files":0}'
"#;

const JAVA: &str = r#"#!/bin/sh
[ "$3" = --version ] && { echo "version: 1.0.7"; exit; }
echo "$*" >> "$HOME/calls"
[ "$1 $3 $4 $6 $8 $9 ${10} ${12}" = "-jar analyze -c -s -r json -o -q" ] || exit 2
code=EmptyCodeBlock; [ -e CommonModules/Sentinel.xml ] && code=CommonModuleInvalidType
found="{\"code\":{\"value\":\"$code\"},\"message\":\"m\",\"severity\":\"Error\",\"range\":{\"start\":{\"line\":2,\"character\":0}}}"
files=$(find "$7" -name '*.bsl' | sed "s/ /%20/g; s|.*|{\"path\":\"file://&\",\"diagnostics\":[$found]}|" | paste -s -d, -)
echo "{\"fileinfos\":[$files]}" > "${11}/bsl-json.json"
"#;

fn configuration(properties: &str) -> String {
    let body = format!(
        "<Configuration uuid=\"0\"><Properties>{properties}</Properties><ChildObjects/></Configuration>"
    );
    format!(
        "\u{FEFF}<MetaDataObject xmlns=\"http://v8.1c.ru/8.3/MDClasses\">{body}</MetaDataObject>"
    )
}

/// `settings` are keys of the plugin's `analyzer` section.
fn project(settings: &str) -> Project {
    let project = Project::with(&[
        ("src/cf/Configuration.xml", &configuration("")),
        (
            "src/cfe/Р/Configuration.xml",
            &configuration("<ConfigurationExtensionPurpose>Patch</ConfigurationExtensionPurpose>"),
        ),
        (MODULE, CODE),
        (EXTENSION, CODE),
        ("src/cf/CommonModules/Другой/Ext/Module.bsl", CODE),
        (".gitignore", "tools\n"),
        (
            ".1c-quality-gate.json",
            &format!("{{\"analyzer\": {{{settings}}}}}"),
        ),
    ]);
    project
        .write("tools/bsl-analyzer", ANALYZER)
        .write("tools/java", JAVA)
        .sh("chmod +x tools/*");
    project
}

const STAND_IN: &str = r#""binary": "tools/bsl-analyzer""#;

/// Changes the file, with a comment for the stand-in, and checks the code layer with these
/// variables.
fn check_with(project: &Project, file: &str, comment: &str, variables: &str) -> Seen {
    project.write(file, CODE.replace("0;", &format!("1; // {comment}")));
    let line = format!(
        "{variables} '{BINARY}' check --layer code --evidence tools/e.md; s=$?; cat tools/e.md; exit $s"
    );
    project.finish(project.command("sh").args(["-c", &line]), b"")
}

fn check(project: &Project, comment: &str) -> Seen {
    check_with(project, MODULE, comment, "")
}

fn noted(project: &Project, file: &str) -> String {
    std::fs::read_to_string(project.home.join(file)).unwrap_or_default()
}

#[test]
fn a_clean_verdict_comes_with_its_sentinel_and_releases() {
    let project = project(STAND_IN);
    let session = Session::start(&project, "s");
    session.edit(MODULE, "0;", "1;");
    session.say("Готово.").is(2, &["harness check"]);
    assert_eq!(noted(&project, "calls"), "", "a hook started the analyzer");
    session
        .bash("harness check --layer code --evidence e.md && cat e.md && harness release --evidence e.md")
        .is(
            0,
            &[
                "target=bslls, status=found, engine=bsl-analyzer@0.2.66",
                "ids=[bslls:*], verdict=clean",
                "ok: released",
            ],
        );
    let expected =
        "/src/cf --format jsonl -q --changed-files CommonModules/Цены и ко/Ext/Module.bsl -c ";
    assert!(
        noted(&project, "calls").contains(expected)
            && noted(&project, "config").contains("LineLength = false")
    );
}

#[test]
fn its_diagnostics_are_findings_at_their_lines() {
    let project = project(STAND_IN);
    check(&project, "say EmptyCodeBlock Critical").is(
        2,
        &[
            "Так нельзя [bslls:EmptyCodeBlock]",
            "Module.bsl:2",
            "violation:bslls:EmptyCodeBlock",
        ],
    );
    check(&project, "say MagicNumber Minor").is(1, &["warning: Так нельзя"]);
    check(&project, "say MagicNumber Hint").is(0, &["1 of them only informative"]);
}

#[test]
fn a_file_that_it_did_not_read_is_not_clean() {
    let project = project(STAND_IN);
    for (comment, reason) in [
        ("say ParseError Critical", "parse_failed"),
        ("hide", "not_in_analyzer_report"),
    ] {
        let seen = check(&project, comment);
        seen.is(1, &[&format!("dimension=static-analysis, reason={reason}")]);
        assert!(!seen.stdout.contains("[bslls:*], verdict"), "{seen}");
    }
}

#[test]
fn an_absent_or_failing_one_is_an_error_only_if_required() {
    let project = project("");
    let (required, stand_in) = (
        "QG_ANALYZER_REQUIRED=true",
        "QG_ANALYZER_BIN=tools/bsl-analyzer",
    );
    check(&project, "").is(
        0,
        &["reason=analyzer_unavailable", "passed: 1C rules (built-in)"],
    );
    check_with(&project, MODULE, "", required).is(
        2,
        &[
            "required, but bsl-analyzer is not installed",
            "analyzer_unavailable",
        ],
    );
    check_with(&project, MODULE, "", "PATH=$PWD/tools:$PATH")
        .is(0, &["ids=[bslls:*], verdict=clean"]);
    project.sh("touch $HOME/crash");
    check_with(&project, MODULE, "", stand_in).is(
        1,
        &["exit status 3 out of memory", "reason=analyzer_failed"],
    );
    check_with(&project, MODULE, "", &format!("{required} {stand_in}")).is(2, &["out of memory"]);
}

#[test]
fn another_version_or_a_muted_sentinel_gives_no_verdict() {
    let project = project(STAND_IN);
    check_with(&project, MODULE, "", "QG_ANALYZER_VERSION=0.2.6").is(
        2,
        &[
            "is 0.2.66, and `analyzer.version` is 0.2.6",
            "version_mismatch",
        ],
    );
    assert_eq!(noted(&project, "calls"), "");
    check_with(&project, MODULE, "", "QG_ANALYZER_VERSION=v0.2.66").is(0, &[]);
    project.write(
        "tools/own.toml",
        "[diagnostics.parameters]\nCommonModuleInvalidType = false\n",
    );
    check_with(
        &project,
        MODULE,
        "",
        "HARNESS_ANALYZER_CONFIG=tools/own.toml",
    )
    .is(2, &["status=not_found", "reason=sentinel_not_found"]);
}

#[test]
fn an_extension_is_read_with_its_main_configuration_or_with_doubt() {
    let project = project(STAND_IN);
    check_with(&project, EXTENSION, "say UnresolvedField Critical", "")
        .is(2, &["bslls:UnresolvedField"]);
    assert!(noted(&project, "config").contains("root = \"src/cf\"\nextensions = [\"src/cfe/Р\"]"));
    project.sh("git rm -qr src/cf && git commit -qm gone");
    check_with(&project, EXTENSION, "say UnresolvedField Critical", "").is(
        0,
        &["dimension=cross-config-resolution, reason=main_configuration_absent"],
    );
}

#[test]
fn the_language_server_reads_the_whole_dump_and_only_the_change_is_reported() {
    let variables = "PATH=$PWD/tools:$PATH QG_ANALYZER_ENGINE=bsl-ls QG_ANALYZER_JAR=tools/java";
    let seen = check_with(&project(""), MODULE, "", variables);
    seen.is(
        2,
        &[
            "engine=bsl-ls@1.0.7",
            "Цены и ко/Ext/Module.bsl:3",
            "violation:bslls:EmptyCodeBlock",
            "1 error",
        ],
    );
}

#[test]
#[cfg(any(
    all(target_os = "linux", target_arch = "x86_64"),
    all(target_os = "macos", target_arch = "aarch64")
))]
fn a_mirror_is_held_to_the_pin() {
    let project = project(r#""mirror": "http://127.0.0.1:9/v{version}/""#);
    // Were the mirror not in force and `curl` not ours, the download would go to the real address.
    project.harness(&["config"]).is(0, &["http://127.0.0.1:9"]);
    let curl = "#!/bin/sh\necho \"$*\" > \"$HOME/asked\"; cat tools/bsl-analyzer";
    project
        .write("tools/net/curl", curl)
        .sh("chmod +x tools/net/curl");
    let variables = "QG_ANALYZER_AUTOINSTALL=true PATH=$PWD/tools/net:$PATH";
    check_with(&project, MODULE, "", variables)
        .is(1, &["its size is not the pinned", "analyzer_unavailable"]);
    let asked = noted(&project, "asked");
    assert!(
        asked.contains("--url http://127.0.0.1:9/v0.2.66/bsl-analyzer-app-"),
        "{asked}"
    );
    assert_eq!(project.sh("find $HOME -type f ! -name asked"), "");
}
