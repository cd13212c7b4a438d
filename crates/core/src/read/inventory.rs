//! The tests in a source file, found by their headers and their indentation, which every usual
//! style keeps.

use super::diff;
use crate::model::table;

const TABLES: &str = include_str!("inventory.txt");

/// A function with one of these attributes is a test.
const TEST_ATTRIBUTES: &[&str] = table::list!(TABLES, "test-attributes");
/// A function whose header starts with one of these is a test.
const NAMED_HEADERS: &[&str] = &[
    "def test",
    "async def test",
    "func Test",
    "func test",
    "public function test",
    "function test",
];
/// A call of one of these, with the test's name in a string, is a test.
const TEST_CALLS: &[&str] = &["it", "test", "specify", "xit", "xtest", "fit", "@test"];
const GROUP_CALLS: &[&str] = &[
    "describe",
    "context",
    "suite",
    "xdescribe",
    "xcontext",
    "fdescribe",
];

const SKIP_ATTRIBUTES: &[&str] = &[
    "@skip(",
    "@skip\n",
    ".skip(",
    ".skip\n",
    "skipIf(True",
    "skipif(True",
    "skipIf(1",
    "skipUnless(False",
    "expectedFailure",
    ".xfail\n",
    ".xfail()",
    ".xfail(reason",
    "#[ignore",
    "@Disabled(",
    "@Disabled\n",
    "@Ignore",
    "[Ignore",
    "(Skip =",
];
const SKIP_STATEMENTS: &[&str] = table::list!(TABLES, "skip-statements");
const SKIP_MODIFIERS: &[&str] = &["skip", "todo", "fixme", "failing", "fails"];

const ASSERTIONS: &[&str] = &[
    "assert", "expect", "should", "require.", "verify", "raises", "t.error", "t.fatal", "t.fail",
    "panic!",
];
const VACUOUS: &[&str] = table::list!(TABLES, "vacuous");

#[derive(Debug)]
pub struct Test<'a> {
    pub name: &'a str,
    /// Counted from 1.
    pub line: usize,
    /// Its lines after the name, trimmed, with none that is blank or vacuous.
    pub body: Vec<&'a str>,
    pub skipped: bool,
}

/// A test that only moved to another line is the same test.
impl PartialEq for Test<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.skipped == other.skipped && self.body == other.body
    }
}

impl Test<'_> {
    pub fn asserts(&self) -> bool {
        self.body.iter().any(|line| is_assertion(line))
    }
}

pub fn is_assertion(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ASSERTIONS.iter().any(|word| line.contains(word))
}

struct SourceLine<'a> {
    number: usize,
    indent: usize,
    text: &'a str,
}

/// `code` has no comments.
pub fn tests(code: &str) -> Vec<Test<'_>> {
    let lines = filled_lines(code);
    let whole_file = code.contains("pytestmark = pytest.mark.skip(")
        || code.contains("pytestmark = pytest.mark.skip\n");
    let mut found = Vec::new();
    // The attributes above the present line, and how many brackets they have left open.
    let mut attributes = String::new();
    let mut open = 0;
    // The indentation of the skipped group that the present line is in.
    let mut skipped_group: Option<usize> = None;
    for (at, line) in lines.iter().enumerate() {
        let call = call(line.text);
        if call.is_none()
            && (open > 0 || line.text.starts_with(['@', '[']) || line.text.starts_with("#["))
            && attributes.len() < 4096
        {
            open = (open + line.text.matches('(').count())
                .saturating_sub(line.text.matches(')').count());
            attributes.extend([line.text, if open == 0 { "\n" } else { "" }]);
            continue;
        }

        skipped_group = skipped_group.filter(|indent| line.indent > *indent);
        let marked =
            contains_any(&attributes, SKIP_ATTRIBUTES) || call.is_some_and(|call| call.skipped);
        let header = match call {
            Some(call) if call.group => None,
            Some(call) => Some((call.name, call.rest)),
            None if contains_any(&attributes, TEST_ATTRIBUTES)
                || NAMED_HEADERS
                    .iter()
                    .any(|header| line.text.starts_with(header)) =>
            {
                function(line.text)
            }
            None => None,
        };
        if let Some((name, rest)) = header {
            let below = body_lines(line.indent, &lines[at + 1..]);
            found.push(Test {
                name,
                line: line.number,
                body: body(rest, &below),
                skipped: marked || gives_up(&below) || whole_file || skipped_group.is_some(),
            });
        } else if marked {
            skipped_group.get_or_insert(line.indent);
        }
        attributes.clear();
        open = 0;
    }
    found
}

fn filled_lines(code: &str) -> Vec<SourceLine<'_>> {
    let mut lines = Vec::new();
    for (at, line) in diff::lines(code).enumerate() {
        let text = line.trim();
        if !text.is_empty() {
            lines.push(SourceLine {
                number: at + 1,
                indent: line.len() - line.trim_start().len(),
                text,
            });
        }
    }
    lines
}

fn contains_any(text: &str, marks: &[&str]) -> bool {
    !text.is_empty() && marks.iter().any(|mark| text.contains(mark))
}

#[derive(Clone, Copy)]
struct TestCall<'a> {
    name: &'a str,
    rest: &'a str,
    group: bool,
    skipped: bool,
}

/// `it.skip("name", …` or `it "name" do`.
fn call(line: &str) -> Option<TestCall<'_>> {
    let (callee, rest) = line.split_at(line.find(['(', ' '])?);
    let mut parts = callee.split('.');
    let first = parts
        .next()
        .filter(|first| TEST_CALLS.contains(first) || GROUP_CALLS.contains(first))?;
    // `it.each(table)("name", …` and `it.skipIf(condition)("name", …` have the name in a second
    // call.
    let is_curried = callee.contains('.') && !rest[1..].starts_with(['"', '\'', '`']);
    let rest = match rest.split_once(")(") {
        Some((_, second)) if is_curried => second.trim_start(),
        _ => rest[1..].trim_start(),
    };
    let quote = rest
        .chars()
        .next()
        .filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let (name, rest) = rest[1..].split_once(quote)?;
    let skipped = first.starts_with('x')
        || parts.any(|part| SKIP_MODIFIERS.contains(&part))
        || rest.contains("{ skip: true");
    Some(TestCall {
        name,
        rest,
        group: GROUP_CALLS.contains(&first) || callee.contains(".describe"),
        skipped,
    })
}

/// The name before the bracket, and what follows it.
fn function(line: &str) -> Option<(&str, &str)> {
    let (head, rest) = line.split_at(line.find('(').unwrap_or(line.len()));
    Some((head.split_whitespace().next_back()?, rest))
}

/// The lines of the test whose header has this indentation.
fn body_lines<'b, 'a>(indent: usize, below: &'b [SourceLine<'a>]) -> Vec<&'b SourceLine<'a>> {
    below
        .iter()
        .take_while(|line| line.indent > indent || continues_header(line.text))
        .take(2000)
        .filter(|line| line.indent > indent)
        .collect()
}

/// A brace on a line of its own, or the end of a long signature, stands at the header's own
/// indentation.
fn continues_header(line: &str) -> bool {
    line == "{" || (line.starts_with(')') && line.ends_with([':', '{']))
}

fn body<'a>(rest_of_header: &'a str, lines: &[&SourceLine<'a>]) -> Vec<&'a str> {
    let mut body = Vec::new();
    if is_assertion(rest_of_header) {
        body.push(rest_of_header);
    }
    body.extend(lines.iter().map(|line| line.text));
    body.retain(|line| !is_vacuous(line));
    body
}

fn is_vacuous(line: &str) -> bool {
    let mut squeezed = [0; 60];
    if line.len() > squeezed.len() {
        return false;
    }
    let mut length = 0;
    for byte in line.bytes().filter(|byte| *byte != b' ') {
        squeezed[length] = byte.to_ascii_lowercase();
        length += 1;
    }
    VACUOUS
        .iter()
        .any(|vacuous| vacuous.as_bytes() == &squeezed[..length])
}

/// Whether the test skips or returns, without any condition, before it gets to its checks.
fn gives_up(lines: &[&SourceLine]) -> bool {
    let top = lines
        .iter()
        .map(|line| line.indent)
        .min()
        .unwrap_or_default();
    for (at, line) in lines.iter().enumerate() {
        if line.indent != top {
            continue;
        }
        let skips = SKIP_STATEMENTS
            .iter()
            .any(|skip| line.text.starts_with(skip))
            && !contains_any(line.text, &[" if ", " unless "]);
        let returns_early = matches!(line.text, "return" | "return;")
            && lines[at..].iter().any(|later| is_assertion(later.text));
        if skips || returns_early {
            return true;
        }
    }
    false
}

/// Whether the line runs one test or group and leaves out all others.
pub fn is_focused(line: &str) -> bool {
    let line = line.trim_start();
    call(line).is_some()
        && (line.starts_with('f')
            || line
                .split(['(', ' '])
                .next()
                .is_some_and(|callee| callee.ends_with(".only")))
}
