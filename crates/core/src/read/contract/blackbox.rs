//! Whether a criterion speaks of the code, and not of what the code does. No hook gets here, so
//! regexes are affordable.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{ContractFault, QUOTED};
use crate::model::finding::Severity;
use crate::model::finding::Severity::{Error, Warning};
use crate::model::settings::Settings;
use crate::model::text;
use crate::read::secrets::excerpt;
use crate::read::wording::{self, Wording};
use crate::read::{file_kind, shell};

const CALL: &str = "a call in the code";
const IMPORT: &str = "an import";
const SOURCE_PATH: &str = "a path in the source tree";

/// What a description must not hold, gravest first. The first group, if there is one, is what gets
/// quoted.
const PATTERNS: &[(Severity, &str, &str)] = &[
    (Error, CALL, r"[A-Za-z_$][0-9A-Za-z_$.:]*\(\)"),
    (Error, CALL, r"[<letter><han>\w.]*\(\)"),
    (Error, CALL, r"\bfunction\("),
    // Chinese has no blanks between words, so a name is either all in that script or has none of
    // it.
    (
        Error,
        CALL,
        r"[<letter>_$][<letter>\w$]*\.[<letter>_$][<letter>\w$]*\(|[<han>]\.[<han>]+\(",
    ),
    // A name that no word of prose could be, with its arguments: `FindShelf(name)`, but not
    // `iPhone(s)`.
    (
        Error,
        CALL,
        r#"([<letter>\w]*(?:[a-zа-яё][A-ZА-ЯЁ]|[<letter>]_)[<letter>\w]*\()(?:["'\d]|[A-Za-rt-z_À-ӿ]|s[<letter>\w])"#,
    ),
    (
        Error,
        "a member in the code",
        r"[0-9A-Za-z_$]*[A-Za-z_$][0-9]*->[A-Za-z_$][0-9A-Za-z_$]*",
    ),
    (Error, IMPORT, r"(?i:\bimport +path\b)"),
    (
        Error,
        IMPORT,
        r#"(?i:\bimport) +(?:["'`‘“][^\s"'`’”]+["'`’”]|[0-9A-Za-z_.@~-]+/[^\s]+)"#,
    ),
    (
        Error,
        IMPORT,
        r#"(?i:\bfrom) +(?:["'`‘“]?(?:\.\.?|[A-Za-z_@~][0-9A-Za-z_.@-]*)/[^\s]+|src(?:\.[A-Za-z_]+)* +import)"#,
    ),
    (
        Error,
        IMPORT,
        r#"(?i:\bimport) +(?:\{[^}]*\}|[0-9A-Za-z_$]+|\* as [0-9A-Za-z_$]+) +from +["'][^\s"']+["']"#,
    ),
    (Error, SOURCE_PATH, r"(?:^|[^0-9A-Za-z_-])(src/[^\s]*)"),
    (Error, SOURCE_PATH, r"[^\s]*/(?:internal|pkg)/[^\s]*"),
    (Warning, "a member in the code; for an arrow write →", r"->"),
    (Warning, CALL, r"\.[A-Za-z_][0-9A-Za-z_]*\("),
    (Warning, IMPORT, r"(?i:\bimport\b|\bfrom src\b)"),
];
/// Folders of a source tree that an address may name too.
const FOLDERS: &str = r"(?:^|/)src/|/internal/|/pkg/";
/// A URL, or a path that the words around it make a route.
const ADDRESS: &str = r#"(?x)
    [A-Za-z][A-Za-z0-9+]*://\S+
  | \b(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|[a-z0-9.-]+\.(?:com|org|net|io|dev))(?::\d+)?/\S*
  | (?: \b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)
      | (?i:\b(?:route|endpoint|url|page|curl|requests?(?:\ to)?|requesting|visit(?:ing)?|open(?:ing)?|(?:redirects?|navigat(?:e|es|ing))\ to))
      | 访问 | 请求 | 接口 | [Зз]апрос(?:\ к|\ на)? | [Мм]аршрут | [Сс]траниц[аеу] | ЗАПРОС | МАРШРУТ ) \s*["'`]?/\S*
  | (?:^|\s)["'`]?/api/\S*
  | (?:^|\s)["'`]?/\S+\ (?:endpoint|route|page|responds|returns\ [1-5]\d\d)"#;
/// A way of checking that needs the source. "The code" alone may be a status or a password, so
/// there the phrase has to end, or to go on to a file or a function.
const READS_SOURCE: &str = r"(?x)
    \b(?:read|inspect|review|examin|stud[yi]|look(?:ing)?\ (?:at|through|in)|check|grep|search|open)(?:e|ing|ping)?\ (?:in\ )?(?:the\ )?
      (?:source\ (?:code|files?)\b|sources?\s*(?:$|[.;,]|\b(?:for|to)\b)|implementation\b|(?:function|method)\ body|src/\S+)
  | \b(?:read|inspect|review|examin|stud[yi]|look(?:ing)?\ (?:at|through))(?:e|ing)?\ (?:the\ )?
      (?:code\s*(?:$|[.;,])|code\ (?:of|in)\ \S+(?:\(\)|\.\w+)|code\ (?:and|to)\ (?:confirm|verify|check|see)|\S+\.(?:py|go|rs|[jt]sx?|java|kt|cs|rb|php|bsl|c|cpp)\b)
  | \b(?:source|code)[\ -](?:review|inspection|reading|walkthrough)\b
  | (?:阅读|查看|检查|审查|审阅|走读|读|看)(?:一下)?(?:源代?码|代码)|代码(?:审查|评审|走查|审阅)
  | (?:^|[^а-яё])(?:прочит|прочест|прочти|чита|чтени|п(?:р)?осмотр|смотр|изуч|проанализир|анализ|ревью|инспекци)[а-яё]*\ (?:по\ |в\ )?
      (?:исходн[а-яё]+\ (?:код|текст)[а-яё]*|исходник[а-яё]*|реализаци[а-яё]|(?:код|текст)[а-яё]?\ (?:модул|функци|процедур|метод|обработчик)[а-яё]*|код[а-яё]?\s*(?:$|[.;,]))
  | (?:^|[^а-яё])провер[а-яё]*\ (?:по\ коду|(?:по\ |в\ )?исходн(?:ик[а-яё]*|[а-яё]+\ код[а-яё]*)|(?:в\ )?код[а-яё]?\ (?:модул|функци|процедур|метод)[а-яё]*)
  | (?:^|[^а-яё])код[\ -]ревью(?:[^а-яё]|$)";
/// How the words before such a phrase end if they rule it out.
const DENIAL: &str = r"(?:(?:^|[^\wа-яё])(?:without|no|not|never|instead of|don't|не|без|вместо)[^\wа-яё,;.][^,;.]{0,15}|[不无]需?[用要]?)$";

/// No denial is longer.
const DENIAL_BYTES: usize = 128;

/// `<letter>` is a Latin, Greek, Cyrillic, Japanese or Korean one.
fn compile(pattern: &str) -> Regex {
    wording::regex(
        &pattern
            .replace("<letter>", "A-Za-zÀ-ÖØ-öø-ɏΑ-ωЀ-ӿぁ-ヿ가-힣")
            .replace("<han>", "\u{3400}-\u{9fff}"),
    )
}

/// The gravest thing that is wrong with a description.
pub fn fault(subject: &str, description: &str) -> Option<ContractFault> {
    static COMPILED: LazyLock<(Vec<Regex>, Regex, Regex)> = LazyLock::new(|| {
        (
            PATTERNS.iter().map(|row| compile(row.2)).collect(),
            compile(ADDRESS),
            compile(FOLDERS),
        )
    });
    let (patterns, address, folders) = &*COMPILED;
    let description = text::narrow(description);
    let prose = address.replace_all(&description, " ");
    let in_prose = PATTERNS
        .iter()
        .zip(patterns)
        .find_map(|((severity, what, _), pattern)| {
            let found = pattern.captures(&prose)?;
            Some((*severity, *what, found.get(1).or(found.get(0))?.as_str()))
        });
    let (severity, what, words) = in_prose.or_else(|| {
        let found = address
            .find_iter(&description)
            .find(|found| folders.is_match(found.as_str()))?;
        Some((Warning, SOURCE_PATH, found.as_str()))
    })?;
    let words = excerpt(words, QUOTED);
    Some(match severity {
        Error => ContractFault::error(
            subject,
            "description",
            format!("has `{words}`, {what}; say what is seen from outside"),
        ),
        _ => ContractFault::warning(
            subject,
            "description",
            format!("has `{words}`, which may be {what}"),
        ),
    })
}

pub fn reads_source(subject: &str, test_method: &str) -> Option<ContractFault> {
    let words = excerpt(undenied_reading(test_method)?, QUOTED);
    Some(ContractFault::error(
        subject,
        "test_method",
        format!("has `{words}`; check the behaviour, not the source"),
    ))
}

/// The first phrase that asks to read the source, and that the words before it do not rule out.
fn undenied_reading(text: &str) -> Option<&str> {
    static WORDINGS: LazyLock<[Wording; 2]> =
        LazyLock::new(|| [READS_SOURCE, DENIAL].map(Wording::new));
    let [reading, denial] = &*WORDINGS;
    for range in reading.ranges_in(text) {
        // A Russian phrase is matched with the character before it, which shows that a word starts
        // there.
        let phrase = text[range.clone()].trim_start_matches(|c: char| !c.is_alphabetic());
        let start = range.end - phrase.len();
        let earliest = text.floor_char_boundary(start.saturating_sub(DENIAL_BYTES));
        if !denial.is_match(&text[earliest..start]) {
            return Some(phrase);
        }
    }
    None
}

/// Programs whose first operand is a pattern or a script, and whose others are files.
const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag", "sed", "awk"];
const READERS: &[&str] = &["cat", "head", "tail", "wc", "test", "["];
const INERT: &[&str] = &["cd", "echo", "true", "false", "exit"];

/// A `run` that starts nothing but programs which read text, and gives them a source file or `src`.
pub fn only_searches_source(subject: &str, run: &str) -> Option<ContractFault> {
    let plan = shell::plan_anywhere(run, &Settings::default());
    let mut source = None;
    for step in &plan.steps {
        let words_before_files = match step.program.as_str() {
            program if SEARCHERS.contains(&program) => 2,
            program if READERS.contains(&program) => 1,
            program if INERT.contains(&program) => continue,
            _ => return None,
        };
        let words = shlex::split(&step.command)?;
        let operands = words.into_iter().filter(|word| !word.starts_with('-'));
        source = source.or(operands
            .skip(words_before_files)
            .find(|word| is_source(word)));
    }
    let file = excerpt(&source?, QUOTED);
    let message = format!("only reads `{file}`; run the program, and check what it does");
    Some(ContractFault::error(subject, "run", message))
}

/// A page or a file of settings may be the very thing that the work delivers.
fn is_source(file: &str) -> bool {
    let is_logic =
        file_kind::is_code(file) && !file_kind::is_config(file) && !file_kind::holds_no_logic(file);
    is_logic || file.trim_start_matches("./").trim_end_matches('/') == "src"
}
