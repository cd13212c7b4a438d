//! Scripts that stand in the command line: whether they visibly write a file, and whether they
//! reach any code.

use super::args::has;
use super::expand::UNKNOWN;
use super::plan::CommandBehavior;
use super::reach::holds_any;
use crate::model::change::How;
use crate::model::run::RunKind;
use crate::model::{path, table};
use crate::read::effect::{PathChange, Writer};
use crate::read::file_kind;

const TABLES: &str = include_str!("inline.txt");

/// Where a writing call has its file.
#[derive(Clone, Copy)]
enum Target {
    Argument(usize),
    /// The first argument, if a later one is a mode for writing; or what the call is made on, if
    /// the first one is.
    Opened,
    Receiver,
}

impl Target {
    const fn named(name: &str) -> Self {
        match name.as_bytes() {
            b"opened" => Self::Opened,
            b"receiver" => Self::Receiver,
            _ => Self::Argument(table::number(name)),
        }
    }
}

const WRITERS: &[(&str, Target, How)] = table::rows!(TABLES, "writers", |how, target, names| {
    (
        names,
        Target::named(target),
        table::choose(how, &[("written", How::Written), ("deleted", How::Deleted)]),
    )
});

const PLAIN_MODULES: &str = table::text(TABLES, "plain-modules");
const REACHES_CODE: &[&str] = &[
    "exec(",
    "eval(",
    "fetch(",
    "Function(",
    "__import__",
    "vm.",
    "assert ",
];
const STARTS_PROGRAMS: &[&str] = &["subprocess", "os.system", "child_process", "system("];
/// In R and Julia the test runner is a function.
const STARTS_TESTS: &[&str] = &[
    "devtools::test",
    "devtools::check(",
    "testthat::test_",
    "Pkg.test(",
];
const PARSERS: &[&str] = table::list!(TABLES, "parsers");

/// What a script that calls the project's code saves its results as.
pub const REPORT_FORMATS: &str = "json xml html";

/// More writing calls than this are not traced to their files.
const MAX_WRITES: usize = 64;

/// What an inline script does. `needs_import` says whether its language needs an import to reach
/// the project's code.
pub fn behavior(code: &str, needs_import: bool) -> CommandBehavior {
    let writes = writes(code);
    let runs_project_code = !needs_import
        || holds_any(code, STARTS_PROGRAMS)
        || imports(code).any(|module| !has(PLAIN_MODULES, module));
    let rewrites_code = writes
        .iter()
        .any(|change| may_be_source(&change.path, runs_project_code));
    let checks = writes.is_empty()
        && (holds_any(code, REACHES_CODE) || holds_any(code, PARSERS) && !code.contains("stdin"));
    let run = if rewrites_code || !(runs_project_code || checks) {
        None
    } else if holds_any(code, STARTS_TESTS) {
        Some(RunKind::Test)
    } else {
        Some(RunKind::Program)
    };
    let may_write =
        !writes.is_empty() || holds_any(code, STARTS_PROGRAMS) || code.contains("inplace");
    CommandBehavior {
        run,
        opaque: true,
        unseen: may_write.then_some(Writer::Script),
        writes,
        ..CommandBehavior::default()
    }
}

/// Whether a file that a script writes may be source code. A script that runs the project's code
/// is more likely to write a report.
fn may_be_source(file: &str, runs_project_code: bool) -> bool {
    if file.contains(UNKNOWN) && !runs_project_code {
        return true;
    }
    !file.starts_with("/tmp/")
        && file_kind::is_code(file)
        && !(runs_project_code && has(REPORT_FORMATS, &path::extension(file)))
}

/// The top-level names of the modules that Python or JavaScript code loads.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    let statements = code
        .split(['\n', ';'])
        .map(str::trim)
        .flat_map(|statement| {
            let names = match statement.split_once(' ') {
                Some(("import", rest)) if rest.contains(['"', '\'']) => {
                    rest.split(['"', '\'']).nth(1).unwrap_or_default()
                }
                Some(("import", names)) => names,
                Some(("from", rest)) if rest.contains(" import ") => {
                    rest.split(' ').next().unwrap_or_default()
                }
                _ => "",
            };
            names.split(',').filter(|name| !name.is_empty())
        });
    let calls = ["require(", "import("]
        .into_iter()
        .flat_map(|call| code.split(call).skip(1));
    statements.chain(calls).map(|name| {
        let name = name
            .trim_start_matches([' ', '"', '\''])
            .trim_start_matches("node:");
        name.split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default()
    })
}

fn writes(code: &str) -> Vec<PathChange> {
    let mut writes = Vec::new();
    let mut traced = 0;
    for (at, _) in code.match_indices('(') {
        let Some((expression, how)) = written_by_call(code, at) else {
            continue;
        };
        for path in files(expression, code, at) {
            let change = PathChange { path, how };
            if !writes.contains(&change) {
                writes.push(change);
            }
        }
        traced += 1;
        if traced == MAX_WRITES {
            break;
        }
    }
    writes
}

/// If the call whose opening bracket is at `at` writes a file, the expression that names the file.
fn written_by_call(code: &str, at: usize) -> Option<(&str, How)> {
    let before = &code[..at];
    let (name, target, how) = WRITERS.iter().find_map(|(names, target, how)| {
        let mut names = names.split_ascii_whitespace();
        let name = names.find(|name| ends_with_name(before, name))?;
        Some((name, target, *how))
    })?;
    let arguments = arguments(&code[at + 1..]);
    let before_name = before[..at - name.len()].trim_end_matches('.');
    let expression = match target {
        Target::Argument(number) => *arguments.get(*number)?,
        Target::Receiver if before.ends_with("os.unlink") => *arguments.first()?,
        Target::Receiver => receiver(before_name),
        Target::Opened => match arguments
            .iter()
            .position(|argument| is_writing_mode(argument))?
        {
            0 => receiver(before_name),
            _ => arguments[0],
        },
    };
    Some((expression, how))
}

/// Whether `text` ends with the whole name of a function, or with a method such as `.write`.
fn ends_with_name(text: &str, name: &str) -> bool {
    text.strip_suffix(name)
        .is_some_and(|rest| name.starts_with('.') || !rest.ends_with(is_name))
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_writing_mode(argument: &str) -> bool {
    literal(argument.trim_start_matches("mode="))
        .is_some_and(|mode| has("w wb wt w+ a ab a+ x r+", mode))
}

/// The arguments of the call whose opening bracket stands just before `text`.
fn arguments(text: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, c) in text.char_indices().take(300) {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                arguments.push(text[start..at].trim());
                start = at + 1;
                if c == ')' {
                    break;
                }
            }
            _ => {}
        }
    }
    arguments
}

/// The name or the `Path(…)` at the end of `text`.
fn receiver(text: &str) -> &str {
    let line = &text[text.floor_char_boundary(text.len().saturating_sub(300))..];
    match line.rfind("Path(") {
        Some(at) if line.ends_with(')') && !line[at..].contains('\n') => &line[at..],
        _ => &line[line.trim_end_matches(is_name).len()..],
    }
}

fn literal(expression: &str) -> Option<&str> {
    let text = expression.strip_prefix('r').unwrap_or(expression);
    let quote = text.chars().next().filter(|c| "'\"`".contains(*c))?;
    text[1..]
        .strip_suffix(quote)
        .filter(|inner| !inner.contains([quote, '{']))
}

/// The files that an expression at `at` can stand for.
fn files(expression: &str, code: &str, at: usize) -> Vec<String> {
    let mut value = expression;
    for _ in 0..4 {
        value = value.trim_start_matches("pathlib.");
        value = value
            .strip_prefix("Path(")
            .and_then(|rest| rest.strip_suffix(')'))
            .unwrap_or(value);
        if let Some(path) = literal(value) {
            return vec![path.to_owned()];
        }
        let Some(assigned) = assigned(value, &code[..at]) else {
            break;
        };
        value = assigned;
    }
    // A script that reads and writes the same unknown file is an editor, so it is taken to edit
    // every source file that it names.
    let mut files = Vec::new();
    if is_also_read(expression, code) {
        let sources = code.split(['"', '\'']).filter(|text| is_source_path(text));
        files.extend(sources.take(MAX_WRITES).map(str::to_owned));
    }
    files.push(UNKNOWN.to_string());
    files
}

fn is_also_read(expression: &str, code: &str) -> bool {
    const READING_CALLS: [&str; 6] = [
        "open({})",
        "open({}, 'r",
        "open({}, \"r",
        "open({}, enc",
        "{}.read_text(",
        "readFileSync({}",
    ];
    !expression.is_empty()
        && READING_CALLS
            .iter()
            .any(|call| code.contains(&call.replace("{}", expression)))
}

fn is_source_path(text: &str) -> bool {
    text.chars().all(|c| is_name(c) || "./-*".contains(c))
        && !path::extension(text).is_empty()
        && file_kind::is_code(text)
        && (text.contains('/') || !text.starts_with('.'))
}

/// What the variable was last set to in `code`.
fn assigned<'a>(name: &str, code: &'a str) -> Option<&'a str> {
    if name.is_empty() || !name.chars().all(is_name) {
        return None;
    }
    code.rsplit(['\n', ';']).take(2000).find_map(|statement| {
        let (left, right) = statement.split_once('=')?;
        let variable = ["const ", "let ", "var "]
            .iter()
            .fold(left.trim(), |left, word| left.trim_start_matches(word));
        (variable == name).then(|| right.trim())
    })
}
