//! What a line of code defines or imports, told from its first words. That is rough, but serves any
//! language.

use harness_core::model::{path, table};

const TABLES: &str = include_str!("outline.txt");

const MODIFIERS: &[&str] = table::list!(TABLES, "modifiers");
const DEFINERS: &[&str] = table::list!(TABLES, "definers");
const IMPORTERS: &[&str] = &[
    "from",
    "import",
    "include",
    "require",
    "require_relative",
    "use",
    "using",
];

#[derive(Debug, PartialEq)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub is_public: bool,
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c))
        .filter(|name| !name.is_empty())
}

pub fn definition<'a>(file: &str, line: &'a str) -> Option<Definition<'a>> {
    let code = line.trim_start();
    if !code.starts_with(char::is_alphabetic) {
        return None;
    }
    let first = names(code).find(|word| !MODIFIERS.contains(word))?;
    let name = if let Some(receiver) = code.strip_prefix("func (") {
        names(receiver.split_once(')')?.1).next()?
    } else if DEFINERS.contains(&first) {
        let rest = code.split_once(&format!("{first} "))?.1;
        names(rest).next().filter(|name| rest.starts_with(name))?
    } else if has_modifier(code, &["const"]) && code.len() == line.len() {
        first
    } else if has_modifier(code, &["public", "private", "protected"]) {
        names(code.split_once('(')?.0).last()?
    } else {
        return None;
    };
    let is_public = match path::extension(file).as_str() {
        "go" => name.starts_with(char::is_uppercase),
        "py" | "rb" => !name.starts_with('_'),
        "kt" => !has_modifier(code, &["private", "internal"]),
        _ => {
            code.starts_with("pub ")
                || has_modifier(code, &["export", "public"])
                || code.contains(") Экспорт")
        }
    };
    Some(Definition { name, is_public })
}

/// The modules that a line imports, each as the words of its path: `a.b`, `./a/b` and `a::b` are
/// all `a/b`.
pub fn import(line: &str) -> Option<String> {
    let code = line.trim_start();
    let opener = names(code).next()?;
    let module = if code.contains("require(") || code.starts_with("} from ") {
        first_quoted(code)?
    } else if IMPORTERS.contains(&opener) && code.trim_start_matches('#').starts_with(opener) {
        first_quoted(code).or_else(|| code.split_whitespace().nth(1))?
    } else {
        // A line of Go's list of imports.
        code.trim_end()
            .strip_prefix('"')?
            .strip_suffix('"')
            .filter(|module| module.contains('/'))?
    };
    let module = [".js", ".ts", ".h"]
        .iter()
        .find_map(|ending| module.strip_suffix(ending))
        .unwrap_or(module);
    let words = module
        .split('{')
        .next()?
        .split(|c| !is_name_char(c) && c != '-');
    Some(
        words
            .filter(|word| !["", "crate", "super"].contains(word))
            .collect::<Vec<_>>()
            .join("/"),
    )
}

fn has_modifier(code: &str, wanted: &[&str]) -> bool {
    names(code)
        .take_while(|word| MODIFIERS.contains(word))
        .any(|word| wanted.contains(&word))
}

fn first_quoted(code: &str) -> Option<&str> {
    code.split(['"', '\'']).nth(1)
}
