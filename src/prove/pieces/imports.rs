//! An import statement, name by name. Old code that is put back may need one name that the change
//! no longer imports.

use harness_core::model::table;
use harness_core::model::text::words;
use tree_sitter::Node;

use super::outline::{OutlineItem, OutlineKind, code_in, held_by};
use super::{SYNTAX, SourceLanguage};

const IMPORTS: &[&str] = table::list!(SYNTAX, "imports");

struct ImportedName<'tree> {
    /// `None` for a wildcard, or an import that binds nothing.
    name: Option<String>,
    /// A statement that imports only this name.
    alone: String,
    node: Node<'tree>,
}

/// One item for each name. `None` if the node is no import.
pub fn bindings(node: Node, text: &str, language: SourceLanguage) -> Option<Vec<OutlineItem>> {
    let is_a_module_line = node.kind() == "mod_item" && node.child_by_field_name("body").is_none();
    let mut names = match language {
        _ if is_a_module_line => vec![as_it_stands(node, text)],
        SourceLanguage::JavaScript if !IMPORTS.contains(&node.kind()) => required(node, text)?,
        _ if !IMPORTS.contains(&node.kind()) => return None,
        SourceLanguage::Python => of_python(node, text),
        SourceLanguage::JavaScript => of_javascript(node, text),
        SourceLanguage::Rust => match node.child_by_field_name("argument") {
            Some(tree) => of_rust(tree, "", text),
            None => vec![as_it_stands(node, text)],
        },
        SourceLanguage::Go => of_go(node, text),
        SourceLanguage::Java => vec![as_it_stands(node, text)],
    };
    if names.is_empty() {
        names.push(ImportedName {
            name: None,
            ..as_it_stands(node, text)
        });
    }
    Some(
        names
            .into_iter()
            .map(|imported| as_item(imported, node))
            .collect(),
    )
}

fn as_item(imported: ImportedName, statement: Node) -> OutlineItem {
    let kind = OutlineKind::Import {
        alone: imported.alone.clone(),
        binding: imported.node.byte_range(),
    };
    OutlineItem {
        declares: imported.name.iter().cloned().collect(),
        name: imported.name,
        shape: imported.alone,
        ..OutlineItem::new(kind, statement.byte_range())
    }
}

impl<'tree> ImportedName<'tree> {
    /// The name is the node's last word, as in `a as b`.
    fn new(node: Node<'tree>, text: &str, alone: String) -> Self {
        let name = last_word(text_of(node, text));
        Self { name, alone, node }
    }
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

fn last_word(text: &str) -> Option<String> {
    if text.trim_end_matches(';').ends_with('*') {
        return None;
    }
    words(text).last().map(str::to_owned)
}

fn as_it_stands<'tree>(node: Node<'tree>, text: &str) -> ImportedName<'tree> {
    ImportedName::new(node, text, text_of(node, text).to_owned())
}

fn of_python<'tree>(statement: Node<'tree>, text: &str) -> Vec<ImportedName<'tree>> {
    let module = statement.child_by_field_name("module_name");
    let start = match module {
        Some(module) => format!("from {} import", text_of(module, text)),
        None => "import".to_owned(),
    };
    let mut cursor = statement.walk();
    let names = statement.children_by_field_name("name", &mut cursor);
    names
        .map(|node| ImportedName {
            name: last_word(text_of(node, text)),
            alone: format!("{start} {}", text_of(node, text)),
            node,
        })
        .collect()
}

fn of_javascript<'tree>(statement: Node<'tree>, text: &str) -> Vec<ImportedName<'tree>> {
    let Some(source) = statement.child_by_field_name("source") else {
        return Vec::new();
    };
    let start = if text_of(statement, text).starts_with("import type ") {
        "import type"
    } else {
        "import"
    };
    let source = text_of(source, text);
    let mut clauses = code_in(statement);
    clauses.retain(|node| node.kind() == "import_clause");
    let mut names = Vec::new();
    for node in clauses.into_iter().flat_map(code_in) {
        if node.kind() != "named_imports" {
            let alone = format!("{start} {} from {source};", text_of(node, text));
            names.push(ImportedName::new(node, text, alone));
            continue;
        }
        for name in code_in(node) {
            let alone = format!("{start} {{ {} }} from {source};", text_of(name, text));
            names.push(ImportedName::new(name, text, alone));
        }
    }
    names
}

/// `const a = require("a")` and `const { a, b } = require("a")`.
fn required<'tree>(statement: Node<'tree>, text: &str) -> Option<Vec<ImportedName<'tree>>> {
    let [_, declarator, value] = held_by(statement)[..] else {
        return None;
    };
    let call = text_of(value, text);
    if !call.starts_with("require(") || call.matches('(').count() > 1 {
        return None;
    }
    let pattern = declarator.child_by_field_name("name")?;
    if pattern.kind() != "object_pattern" {
        let alone = format!("const {} = {call};", text_of(pattern, text));
        return Some(vec![ImportedName::new(pattern, text, alone)]);
    }
    let mut names = Vec::new();
    for name in code_in(pattern) {
        let alone = format!("const {{ {} }} = {call};", text_of(name, text));
        names.push(ImportedName::new(name, text, alone));
    }
    Some(names)
}

fn of_rust<'tree>(node: Node<'tree>, above: &str, text: &str) -> Vec<ImportedName<'tree>> {
    if node.kind() == "use_list" {
        let inner = code_in(node).into_iter();
        return inner
            .flat_map(|child| of_rust(child, above, text))
            .collect();
    }
    if let Some(list) = node.child_by_field_name("list") {
        let path = node.child_by_field_name("path");
        let path = path.map_or("", |path| text_of(path, text));
        return of_rust(list, &format!("{above}{path}::"), text);
    }
    let path = format!("{above}{}", text_of(node, text)).replace("::self", "");
    vec![ImportedName {
        name: last_word(&path),
        alone: format!("use {path};"),
        node,
    }]
}

fn of_go<'tree>(node: Node<'tree>, text: &str) -> Vec<ImportedName<'tree>> {
    let Some(path) = node.child_by_field_name("path") else {
        let inner = code_in(node).into_iter();
        return inner.flat_map(|child| of_go(child, text)).collect();
    };
    let name = match node.child_by_field_name("name") {
        Some(alias) => Some(text_of(alias, text)),
        None => go_package_name(text_of(path, text)),
    };
    vec![ImportedName {
        name: name.map(str::to_owned),
        alone: format!("import {}", text_of(node, text)),
        node,
    }]
}

/// By custom, `gopkg.in/yaml.v3` is `yaml`, and `example.com/go-redis/v9` is `redis`.
fn go_package_name(path: &str) -> Option<&str> {
    words(path)
        .filter(|word| *word != "go" && !is_a_version(word))
        .last()
}

fn is_a_version(word: &str) -> bool {
    word.strip_prefix('v')
        .is_some_and(|number| number.parse::<u32>().is_ok())
}
