//! What holds the release of a 1C change, and what the platform's runs back. The platform is a
//! stand-in.

use crate::support::Project;
use crate::support::session::Session;

const MODULE: &str = "src/cf/CommonModules/Цены/Ext/Module.bsl";
const CODE: &str = "\u{FEFF}Функция Скидка(Сумма) Экспорт\n\tВозврат 0;\nКонецФункции\n";
const BROKEN: &str = r#"Возврат Новый Запрос("ВЫБРАТЬ Код КАК Первые ИЗ Справочник.Товары");"#;
const AUTO: (&str, &str) = (".claude/harness.toml", "gate.mode = 'auto'");
const RELEASE: &str = "harness check --evidence e.md; harness release --evidence e.md";

/// Writes the numbers in `load`, `check` and `tests` as its results, and always exits 0.
const PLATFORM: &str = r#"case "$*" in
  */LoadConfig*) cat load > result ;;
  */Check*) cat check > result ;;
  *RunUnitTests*) cat tests > result ;;
esac
exit 0
"#;
const LOAD: &str =
    "./1cv8 DESIGNER /P s3cret /LoadConfigFromFiles src/cf /UpdateDBCfg /DumpResult result";
const CHECK: &str = "./1cv8 DESIGNER /P s3cret /CheckModules -Server /DumpResult result";
const TESTS: &str = "./1cv8 ENTERPRISE /C RunUnitTests=yaxunit.json";

fn project(more: &[(&str, &str)]) -> Project {
    let own = [
        (MODULE, CODE),
        ("1cv8", PLATFORM),
        ("yaxunit.json", r#"{"exitCode": "result"}"#),
        (".gitignore", "result\nload\ncheck\ntests\n"),
    ];
    let project = Project::with(&[&own, more].concat());
    project.sh("chmod +x 1cv8; echo 0 | tee load check > tests");
    project
}

fn changed<'a>(project: &'a Project, body: &str) -> Session<'a> {
    let session = Session::start(project, "s");
    session.prompt("Change the discount");
    session.edit(MODULE, "Возврат 0;", body);
    session
}

fn released(project: &Project) -> Session<'_> {
    let session = changed(project, "Возврат Сумма / 10;");
    session.bash(RELEASE).is(0, &[]);
    session
}

#[test]
fn an_error_is_released_only_by_a_record_that_owns_up_to_it() {
    let project = project(&[]);
    let session = changed(&project, BROKEN);
    let by_class = session.bash("harness release --class C1 --reason 'правка в одну строку'");
    by_class.is(2, &["QRY-ALIAS-RESERVED-WORD"]);
    let refused = session.bash(RELEASE);
    refused.is(2, &["brings in an error", "Module.bsl:2"]);
    session
        .say("Готово.")
        .is(2, &["Module.bsl:2", "Mend that."]);
    let record = refused
        .stdout
        .split('`')
        .find(|part| part.starts_with("[qg skipped"))
        .unwrap();
    session
        .bash(&format!(
            "echo '{record}' >> e.md; harness release --evidence e.md"
        ))
        .is(0, &[]);
    session
        .say("Это всё.")
        .is(0, &["Left open", "QRY-ALIAS-RESERVED-WORD"]);
}

#[test]
fn a_module_that_was_released_uncompiled_is_told_once_and_reported() {
    let project = project(&[]);
    let session = released(&project);
    session.say("Готово.").is(0, &["not compiled", MODULE]);
    session.say("Готово.").is_silent();
    project
        .harness(&["report"])
        .is(0, &["not compiled", MODULE]);
    session.bash(LOAD);
    session.bash(CHECK);
    assert!(!project.harness(&["report"]).stdout.contains("not compiled"));
}

#[test]
fn a_fault_of_style_holds_a_release_and_no_stop() {
    let project = project(&[AUTO]);
    let session = changed(&project, "СокрЛП(Сумма); Возврат 1;");
    session
        .bash(RELEASE)
        .is(2, &["BSL-RESULT-DROPPED", "known_error"]);
    session
        .say("Скидка изменена, но проверка падает.")
        .is(0, &[]);
    session.prompt("Go on");
    session.edit(MODULE, "Возврат 1;", BROKEN);
    session
        .say("Код не запускался.")
        .is(2, &["QRY-ALIAS-RESERVED-WORD"]);
}

#[test]
fn it_compiles_needs_the_modules_checked_after_a_load() {
    let no_mode = CHECK.replace("-Server", "");
    for (runs, words) in [
        (vec![], "no compiler"),
        (vec![LOAD], "no compiler"),
        (vec![LOAD, &no_mode], "no compiler"),
        (vec![CHECK], "after the infobase was loaded"),
        (vec![CHECK, LOAD], "after the infobase was loaded"),
        (vec!["echo 1 > load", LOAD, CHECK], "result holds 1"),
        (vec!["echo 101 > check", LOAD, CHECK], "result holds 101"),
        (
            vec![
                LOAD,
                "./1cv8 DESIGNER /CheckModules -Server /DumpResult load",
            ],
            "did not write load",
        ),
    ] {
        let project = project(&[]);
        let session = released(&project);
        runs.iter().for_each(|run| drop(session.bash(run)));
        session
            .say("It compiles. I did not run the tests.")
            .is(2, &[words]);
        session
            .say("Скидка изменена. Компиляция не проверялась.")
            .is(0, &[]);
    }
}

#[test]
fn and_stands_where_they_were_or_may_have_been() {
    let in_one_line = format!("{LOAD} && {CHECK}; cat result");
    for runs in [
        vec![LOAD, CHECK],
        vec![&in_one_line],
        vec!["sh deploy.sh", CHECK],
        vec!["sh deploy.sh"],
    ] {
        let project = project(&[("deploy.sh", "true")]);
        let session = released(&project);
        runs.iter().for_each(|run| drop(session.bash(run)));
        session.say("Модуль компилируется без ошибок.").is_silent();
        assert_eq!(project.sh("grep -rl s3cret .claude || true"), "");
    }
    released(&project(&[]))
        .say("It should compile.")
        .is(0, &["Released, but not compiled"]);
}

#[test]
fn tests_pass_by_their_result_file_and_on_what_was_loaded() {
    for (runs, exit, words) in [
        (vec![LOAD, TESTS], 0, ""),
        (vec![], 2, "none ran"),
        (vec![TESTS], 2, "Load the files"),
        (vec!["echo 1 > tests", LOAD, TESTS], 2, "result holds 1"),
    ] {
        let project = project(&[]);
        let session = released(&project);
        runs.iter().for_each(|run| drop(session.bash(run)));
        session
            .say("Скидка изменена, тесты проходят.")
            .is(exit, &[words]);
    }
}

#[test]
fn a_release_does_not_hide_a_failed_run() {
    let project = project(&[]);
    let session = released(&project);
    session.bash(&format!("echo 1 > tests; {LOAD} && {TESTS}"));
    session.say("Готово.").is(2, &["result holds 1"]);
    session.say("Скидка изменена, но тесты падают.").is(0, &[]);
}

#[test]
fn a_configured_check_is_read_the_same_way() {
    let config = format!("[[check]]\nname = 'tests'\nrun = '{LOAD} && {TESTS}'");
    let project = project(&[(AUTO.0, &config)]);
    let session = changed(&project, "Возврат Сумма / 10;");
    session
        .bash("echo 1 > tests; harness check")
        .is(2, &["result holds 1"]);
    session
        .bash("echo 0 > tests; harness check")
        .is(0, &["passed: tests"]);
}
