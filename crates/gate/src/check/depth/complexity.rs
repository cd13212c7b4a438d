//! The third axis of depth: how hard the changed functions are to hold in one's head.

use std::collections::BTreeSet;

use harness_core::model::settings::Complexity;
use harness_core::model::table;
use harness_core::order;
use harness_core::read::change::FileChange;
use serde::Serialize;
use tree_sitter::Node;

use super::top_level;
use crate::check::grammar;

const TABLES: &str = include_str!("complexity.txt");

const BLOCKS: &[&str] = table::list!(TABLES, "blocks");

const NOT_PARAMETERS: &[&str] = &[
    "attribute_item",
    "keyword_separator",
    "positional_separator",
    "receiver_parameter",
    "self_parameter",
];

/// The largest value of each metric among some functions.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Metrics {
    pub nesting: usize,
    pub lines: usize,
    pub params: usize,
}

impl Metrics {
    pub fn max(self, other: Self) -> Self {
        Self {
            nesting: self.nesting.max(other.nesting),
            lines: self.lines.max(other.lines),
            params: self.params.max(other.params),
        }
    }

    /// The metrics that are over their limits, as evidence spells them: `nesting:5`.
    pub fn excesses(self, limits: &Complexity) -> Vec<String> {
        let all = [
            ("nesting", self.nesting, self.nesting >= limits.max_nesting),
            (
                "method-lines",
                self.lines,
                self.lines > limits.max_method_lines,
            ),
            ("params", self.params, self.params >= limits.max_params),
        ];
        all.iter()
            .filter(|(_, value, over)| *over && *value > 0)
            .map(|(name, value, _)| format!("{name}:{value}"))
            .collect()
    }
}

/// Why a file's complexity is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unmeasured {
    LanguageNotSupported,
    ParseFailed,
    FileTooLarge,
}

impl Unmeasured {
    pub fn name(self) -> &'static str {
        match self {
            Self::LanguageNotSupported => "language_not_supported",
            Self::ParseFailed => "parse_failed",
            Self::FileTooLarge => "file_too_large",
        }
    }
}

pub fn measure(change: &FileChange) -> Result<Metrics, Unmeasured> {
    let functions = touched_functions(change)?.into_iter();
    Ok(functions.fold(Metrics::default(), |most, function| {
        most.max(function.metrics)
    }))
}

pub fn touched_function_names(change: &FileChange) -> Result<Vec<String>, Unmeasured> {
    let functions = touched_functions(change)?.into_iter();
    Ok(functions.filter_map(|function| function.name).collect())
}

/// The functions whose own lines changed. A function inside another is one of its own.
fn touched_functions(change: &FileChange) -> Result<Vec<Function>, Unmeasured> {
    if !grammar::is_supported(&change.path) {
        return Err(Unmeasured::LanguageNotSupported);
    }
    let text = &change.diff().after;
    if change.is_opaque() || text.len() > grammar::MAX_PARSED_BYTES {
        return Err(Unmeasured::FileTooLarge);
    }
    let mut changed = changed_rows(change);
    let mut functions = functions_around(&change.path, text, &changed)
        .or_else(|| functions_in(&change.path, text, 0))
        .ok_or(Unmeasured::ParseFailed)?;
    // Inner functions come first and take their lines with them.
    order::sort_by_key(&mut functions, |function| function.metrics.lines);
    functions.retain(|function| changed.extract_if(function.rows.clone(), |_| true).count() > 0);
    Ok(functions)
}

/// The functions of the top-level items that hold the rows. Parsing a whole file would cost more
/// than all the rest of a Stop. `None` if an item does not parse alone, as when it was cut wrongly.
fn functions_around(file: &str, text: &str, rows: &BTreeSet<usize>) -> Option<Vec<Function>> {
    let mut found = Vec::new();
    for item in top_level::items_holding(text, rows) {
        found.extend(functions_in(file, item.text, item.first_row)?);
    }
    Some(found)
}

fn functions_in(file: &str, text: &str, first_row: usize) -> Option<Vec<Function>> {
    let tree = grammar::parse(file, text)?;
    let mut found = functions(tree.root_node(), text);
    for function in &mut found {
        function.rows = function.rows.start() + first_row..=function.rows.end() + first_row;
    }
    Some(found)
}

/// The rows of the new text, from 0, at which code was added or taken out.
fn changed_rows(change: &FileChange) -> BTreeSet<usize> {
    let diff = change.code_diff();
    let mut rows = filled_rows(diff.added());
    let removed = filled_rows(diff.removed());
    for hunk in &diff.hunks {
        if removed.range(hunk.removed.clone()).next().is_some() {
            rows.insert(hunk.added.start);
        }
    }
    rows
}

fn filled_rows<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> BTreeSet<usize> {
    lines
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, _)| number - 1)
        .collect()
}

struct Function {
    name: Option<String>,
    rows: std::ops::RangeInclusive<usize>,
    metrics: Metrics,
}

fn functions(root: Node, text: &str) -> Vec<Function> {
    let mut found: Vec<Function> = Vec::new();
    // The node, the function that it is in, the blocks around it there, and whether it follows an
    // `else`.
    let mut waiting = vec![(root, None::<usize>, 0, false)];
    let mut cursor = root.walk();
    while let Some((node, mut owner, mut depth, chained)) = waiting.pop() {
        let rows = node.start_position().row..=node.end_position().row;
        // A one-line callback is part of the statement that it stands in.
        if grammar::is_function(node) && (owner.is_none() || rows.start() != rows.end()) {
            let metrics = Metrics {
                nesting: 0,
                lines: rows.clone().count(),
                params: parameters(node, text),
            };
            owner = Some(found.len());
            depth = 0;
            found.push(Function {
                name: grammar::name_of(node, text),
                rows,
                metrics,
            });
        } else if let Some(at) = owner
            && BLOCKS.contains(&node.kind())
            && !chained
        {
            depth += 1;
            found[at].metrics.nesting = found[at].metrics.nesting.max(depth);
        }
        let otherwise = node.child_by_field_name("alternative");
        for child in node.named_children(&mut cursor) {
            let follows_else = child.kind().starts_with("if_")
                && (node.kind() == "else_clause" || Some(child) == otherwise);
            waiting.push((child, owner, depth, follows_else));
        }
    }
    found
}

fn parameters(function: Node, text: &str) -> usize {
    let Some(list) = function.child_by_field_name("parameters") else {
        return 0;
    };
    let mut count = 0;
    for node in list.named_children(&mut list.walk()) {
        if node.is_extra()
            || NOT_PARAMETERS.contains(&node.kind())
            || matches!(text.get(node.byte_range()), Some("self" | "cls"))
        {
            continue;
        }
        // Go declares several at once: `a, b int`.
        let names = node
            .children_by_field_name("name", &mut node.walk())
            .filter(Node::is_named)
            .count();
        count += names.max(1);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `code` is the file after the change, which put `NEW` in the place of `OLD`.
    #[track_caller]
    fn check(file: &str, code: &str, expected: &[&str]) {
        let metrics = measure(&FileChange::between(
            file,
            &code.replace("NEW", "OLD"),
            code,
        ))
        .unwrap();
        assert_eq!(metrics.excesses(&Complexity::default()), expected);
    }

    #[test]
    fn nesting_length_and_parameters_are_measured_in_each_language() {
        check(
            "a.py",
            "def f():\n if a:\n  for b in c:\n   while d:\n    if e:\n     NEW\n",
            &["nesting:4"],
        );
        check(
            "a.rs",
            "fn f() { if a { for b in c { loop { match d { _ => NEW } } } } }",
            &["nesting:4"],
        );
        check(
            "a.java",
            "class A { void f() { if (a) { for (;;) { while (b) { try { NEW(); } finally {} } } } } }",
            &["nesting:4"],
        );
        check(
            "a.go",
            "package a\nfunc f(a, b, c, d int, e, g, h string) { NEW() }\n",
            &["params:7"],
        );
        check(
            "a.ts",
            "function f(a: A, b, c, d, e, g, h?) { NEW() }",
            &["params:7"],
        );
        check(
            "a.js",
            &format!("const f = () => {{\n NEW()\n{}}}", " g()\n".repeat(118)),
            &["method-lines:121"],
        );
    }

    #[test]
    fn chains_receivers_and_other_functions_do_not_count() {
        check(
            "a.rs",
            "fn f() { if a {} else if b {} else if c {} else if d { NEW } }",
            &[],
        );
        check(
            "a.go",
            "package a\nfunc f() { if a {} else if b {} else if c {} else if d { NEW() } }\n",
            &[],
        );
        check("a.py", "def f(self, a, b, c, *, d, e, g):\n NEW\n", &[]);
        check(
            "a.py",
            "def f(a, b, c, d, e, g, h):\n pass\ndef i():\n NEW\n",
            &[],
        );
        check(
            "a.js",
            &format!(
                "function f() {{\n const g = () => {{\n NEW()\n }}\n{}}}",
                " g()\n".repeat(130)
            ),
            &[],
        );
        check(
            "a.js",
            &format!("function f() {{\n NEW()\n{}}}", " g()\n".repeat(117)),
            &[],
        );
    }

    #[test]
    fn only_the_changed_item_has_to_parse() {
        let code = "def f(a, b, c, d, e, g, h):\n NEW\ndef broken(:\n pass\n";
        check("a.py", code, &["params:7"]);
    }

    #[test]
    fn an_item_with_a_line_at_the_margin_is_read_whole() {
        let code = "def f(a, b, c, d, e, g, h):\n x = '''\nwords\n'''\n NEW\n";
        check("a.py", code, &["params:7"]);
    }

    #[test]
    fn a_text_of_many_pieces_is_read_whole() {
        check(
            "a.py",
            &format!(
                "{}def f(a, b, c, d, e, g, h):\n NEW\n",
                "я = '中'\n".repeat(9000)
            ),
            &["params:7"],
        );
    }

    #[test]
    fn what_cannot_be_measured_says_why() {
        assert_eq!(
            measure(&FileChange::between("a.rb", "", "x")),
            Err(Unmeasured::LanguageNotSupported)
        );
        assert_eq!(
            measure(&FileChange::between("a.py", "", "def (")),
            Err(Unmeasured::ParseFailed)
        );
    }
}
