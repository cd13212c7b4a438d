//! A source file as a tree of items: its functions, what holds them, and the statements between
//! them.

use std::ops::Range;

use harness_core::model::table;
use harness_core::model::text::words;
use harness_gate::check::grammar;
use tree_sitter::Node;

use super::imports;
use super::stub::{self, Stub};
use super::{SYNTAX, SourceLanguage};

const CONTAINERS: &[&str] = table::list!(SYNTAX, "containers");
const JAVA_CONTAINERS: &[&str] = table::list!(SYNTAX, "java-containers");
const TYPES: &[&str] = table::list!(SYNTAX, "types");
const INERT: &[&str] = table::list!(SYNTAX, "inert");
const PREFIXES: &[&str] = table::list!(SYNTAX, "prefixes");
const HOLDERS: &[(&str, &str)] = table::rows!(SYNTAX, "holders", |kind, field| (kind, field));
const LITERALS: &[&str] = table::list!(SYNTAX, "literals");
const ANNOTATIONS: &[&str] = table::list!(SYNTAX, "annotations");
const SCRIPT_ANNOTATIONS: &[&str] = table::list!(SYNTAX, "script-annotations");
const HINTS: &[&str] = table::list!(SYNTAX, "hints");
const TRANSPARENT: &[&str] = table::list!(SYNTAX, "transparent");
const PYTHON_TYPE_STARTS: &[&str] = table::list!(SYNTAX, "python-type-starts");
const PYTHON_TYPE_MARKS: &[&str] = table::list!(SYNTAX, "python-type-marks");

/// The tree is read by recursion, so a deeper one is taken for text without a grammar.
const MAX_DEPTH: u32 = 300;

pub struct OutlineItem {
    pub kind: OutlineKind,
    /// What the item is known by in both versions of the file.
    pub name: Option<String>,
    /// The names by which other code reaches it.
    pub declares: Vec<String>,
    pub range: Range<usize>,
    /// Where it starts behind an `export`.
    pub core_start: usize,
    /// Its tokens and their nesting, without comments, annotations and children.
    pub shape: String,
    pub children: Vec<OutlineItem>,
}

pub enum OutlineKind {
    Function(Header, Option<Stub>),
    Container {
        body_start: usize,
    },
    Statement,
    Type,
    /// One name of an import. `alone` is a statement that imports only this name.
    Import {
        alone: String,
        binding: Range<usize>,
    },
    /// A docstring, an inline test, a list of exports: it stays as the change has it.
    Inert,
}

/// What a function's callers depend on.
#[derive(PartialEq)]
pub struct Header {
    pub parameters: Vec<Parameter>,
    pub is_async: bool,
    /// Of the parameters and the result.
    pub shape: String,
}

#[derive(PartialEq)]
pub struct Parameter {
    pub name: String,
    pub is_optional: bool,
}

/// `None` without a grammar, or if the text does not parse.
pub fn of(file: &str, text: &str) -> Option<Vec<OutlineItem>> {
    let language = SourceLanguage::of(file)?;
    if text.len() > grammar::MAX_PARSED_BYTES {
        return None;
    }
    let tree = grammar::parse(file, text)?;
    if is_too_deep(tree.root_node()) {
        return None;
    }
    Some(OutlineReader { text, language }.items_in(tree.root_node()))
}

fn is_too_deep(root: Node) -> bool {
    let mut waiting = vec![(root, 0)];
    while let Some((node, depth)) = waiting.pop() {
        if depth > MAX_DEPTH {
            return true;
        }
        waiting.extend(code_in(node).into_iter().map(|child| (child, depth + 1)));
    }
    false
}

/// The named children that are no comments.
pub fn code_in(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    children.filter(|child| !is_comment(*child)).collect()
}

fn is_a_name(node: Node) -> bool {
    node.kind().ends_with("identifier")
}

fn is_comment(node: Node) -> bool {
    node.is_extra() || node.kind().ends_with("comment")
}

/// The node, and each one that it holds, from the outside in: `export`, `const`, `f = …`, the arrow
/// function.
pub fn held_by(node: Node) -> Vec<Node> {
    let mut chain = vec![node];
    while let Some(inner) = chain.last().and_then(|outer| held_directly(*outer)) {
        chain.push(inner);
    }
    chain
}

fn held_directly(node: Node) -> Option<Node> {
    let mut rows = HOLDERS.iter().filter(|(kind, _)| *kind == node.kind());
    rows.find_map(|(_, field)| match code_in(node).as_slice() {
        _ if !field.is_empty() => node.child_by_field_name(field),
        [only] => Some(*only),
        _ => None,
    })
}

pub fn innermost(node: Node) -> Node {
    held_by(node).pop().unwrap_or(node)
}

impl OutlineItem {
    pub fn new(kind: OutlineKind, range: Range<usize>) -> Self {
        Self {
            kind,
            name: None,
            declares: Vec::new(),
            core_start: range.start,
            range,
            shape: String::new(),
            children: Vec::new(),
        }
    }
}

struct OutlineReader<'a> {
    text: &'a str,
    language: SourceLanguage,
}

impl OutlineReader<'_> {
    fn text(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn items_in(&self, body: Node) -> Vec<OutlineItem> {
        let mut items = Vec::new();
        let mut prefixes = Vec::new();
        for node in code_in(body) {
            if PREFIXES.contains(&node.kind()) {
                prefixes.push(node);
                continue;
            }
            let start = prefixes.first().unwrap_or(&node).start_byte();
            if node.kind() == "enum_body_declarations" {
                items.extend(self.items_in(node));
            } else if prefixes.iter().any(|prefix| self.marks_a_test(*prefix)) {
                items.push(OutlineItem::new(OutlineKind::Inert, start..node.end_byte()));
            } else if let Some(bindings) = imports::bindings(node, self.text, self.language) {
                items.extend(bindings);
            } else {
                items.push(self.item(node, &prefixes));
            }
            prefixes.clear();
        }
        items
    }

    fn marks_a_test(&self, attribute: Node) -> bool {
        let text = self.text(attribute);
        self.language == SourceLanguage::Rust
            && !text.contains("not(")
            && !text.contains("cfg_attr")
            && !text.contains('"')
            && words(text).any(|word| matches!(word, "test" | "rstest" | "test_case" | "bench"))
    }

    fn item(&self, node: Node, prefixes: &[Node]) -> OutlineItem {
        let core = innermost(node);
        let start = prefixes.first().unwrap_or(&node).start_byte();
        let mut item = OutlineItem::new(self.kind_of(node, core), start..node.end_byte());
        if node.kind() == "export_statement"
            && let Some(declaration) = node.child_by_field_name("declaration")
            && node.child_by_field_name("decorator").is_none()
        {
            item.core_start = declaration.start_byte();
        }
        item.declares = self.declared_names(node);
        item.name = self.key(node, core, &item);
        for part in prefixes.iter().chain([&node]) {
            self.describe(*part, core, &mut item);
        }
        if let Some(body) = self.container_body(core) {
            item.children = self.items_in(body);
        }
        item
    }

    fn kind_of(&self, node: Node, core: Node) -> OutlineKind {
        if self.is_inert(node, core) {
            return OutlineKind::Inert;
        }
        if let Some(body) = self.container_body(core) {
            let body_start = body.start_byte();
            return OutlineKind::Container { body_start };
        }
        if self.function_name(node).is_some() && core.child_by_field_name("body").is_some() {
            let stub = stub::of(core, self.text, self.language);
            return OutlineKind::Function(self.header(core), stub);
        }
        if TYPES.contains(&core.kind()) || self.declares_without_a_value(node, core) {
            return OutlineKind::Type;
        }
        OutlineKind::Statement
    }

    fn is_inert(&self, node: Node, core: Node) -> bool {
        let text = self.text(node);
        let is_bare =
            node == core || node.kind() == "expression_statement" && core.parent() == Some(node);
        if is_bare && INERT.contains(&core.kind()) {
            return true;
        }
        match self.language {
            SourceLanguage::Python => {
                PYTHON_TYPE_STARTS
                    .iter()
                    .any(|start| text.starts_with(start))
                    || core.kind() == "assignment"
                        && PYTHON_TYPE_MARKS.iter().any(|mark| text.contains(mark))
            }
            SourceLanguage::JavaScript => self.only_exports(node, core),
            _ => false,
        }
    }

    /// `export { a }`, `export * from "a"` and `module.exports = { a, b }`.
    fn only_exports(&self, node: Node, core: Node) -> bool {
        let lists_names =
            is_a_name(core) || core.kind() == "object" && code_in(core).into_iter().all(is_a_name);
        let text = self.text(node);
        if node.kind() == "export_statement" {
            return node == core || lists_names && text.starts_with("export default");
        }
        lists_names && (text.starts_with("module.exports") || text.starts_with("exports."))
    }

    /// A field with only a type, or a method with no body.
    fn declares_without_a_value(&self, node: Node, core: Node) -> bool {
        match core.kind() {
            "assignment" => core.child_by_field_name("right").is_none(),
            // If the field had a value, `core` would be that value and not the field.
            "field_definition" | "public_field_definition" => true,
            "field_declaration" => !self.text(node).contains('='),
            _ => grammar::is_function(core) && core.child_by_field_name("body").is_none(),
        }
    }

    fn container_body<'tree>(&self, core: Node<'tree>) -> Option<Node<'tree>> {
        let is_container = CONTAINERS.contains(&core.kind())
            || self.language == SourceLanguage::Java && JAVA_CONTAINERS.contains(&core.kind());
        if !is_container {
            return None;
        }
        core.child_by_field_name("body")
    }

    /// The name of the function that the node is or holds. A callback has none.
    fn function_name(&self, node: Node) -> Option<String> {
        let chain = held_by(node);
        let function = *chain.last()?;
        if !grammar::is_function(function) {
            return None;
        }
        let holder = chain.iter().rev().skip(1).find_map(|holder| {
            let mut fields = ["name", "key", "property", "left"].into_iter();
            fields.find_map(|field| holder.child_by_field_name(field))
        });
        if let Some(name) = holder {
            return words(self.text(name)).last().map(str::to_owned);
        }
        if function.child_by_field_name("name").is_some() {
            return grammar::name_of(function, self.text);
        }
        (node.kind() == "export_statement").then(|| "default".to_owned())
    }

    fn declared_names(&self, node: Node) -> Vec<String> {
        if let Some(name) = self.function_name(node) {
            return vec![name];
        }
        let mut names = Vec::new();
        let mut waiting = vec![node];
        while let Some(node) = waiting.pop() {
            let mut cursor = node.walk();
            let mut named: Vec<Node> = node.children_by_field_name("name", &mut cursor).collect();
            if node.kind() == "assignment" {
                named.extend(node.child_by_field_name("left"));
            }
            named.retain(|name| name.kind().ends_with("identifier"));
            names.extend(named.iter().map(|name| self.text(*name).to_owned()));
            let is_a_wrapper = ["_declaration", "_spec_list", "export_statement"]
                .iter()
                .any(|ending| node.kind().ends_with(ending))
                || matches!(node.kind(), "expression_statement" | "decorated_definition");
            if named.is_empty() && is_a_wrapper {
                waiting.extend(code_in(node).into_iter().rev());
            }
        }
        names
    }

    fn key(&self, node: Node, core: Node, item: &OutlineItem) -> Option<String> {
        if core.kind() == "impl_item" {
            let owner = self.base_name(core, "type").unwrap_or("impl");
            return Some(match self.base_name(core, "trait") {
                Some(name) => format!("<{owner} as {name}>"),
                None => owner.to_owned(),
            });
        }
        if matches!(item.kind, OutlineKind::Inert) && innermost(node).kind() == "string" {
            return Some("docstring".to_owned());
        }
        match (self.base_name(core, "receiver"), item.declares.as_slice()) {
            (Some(owner), [name]) => Some(format!("{owner}.{name}")),
            (_, [name]) => Some(name.clone()),
            _ => None,
        }
    }

    /// The type in a field of the node, without its path and generics: `Map` for `a::Map<K>`.
    fn base_name(&self, node: Node, field: &str) -> Option<&str> {
        let text = self.text(node.child_by_field_name(field)?);
        words(text.split(['<', '[']).next()?).last()
    }

    fn header(&self, function: Node) -> Header {
        let mut described = OutlineItem::new(OutlineKind::Inert, 0..0);
        for field in ["parameters", "return_type", "result", "type"] {
            if let Some(part) = function.child_by_field_name(field) {
                self.describe(part, function, &mut described);
            }
        }
        let list = function.child_by_field_name("parameters");
        let parameters = list.map(code_in).unwrap_or_default().into_iter();
        let mut cursor = function.walk();
        let mut tokens = function.children(&mut cursor);
        Header {
            parameters: parameters.map(|node| self.parameter(node)).collect(),
            is_async: tokens.any(|token| self.text(token) == "async"),
            shape: described.shape,
        }
    }

    fn parameter(&self, node: Node) -> Parameter {
        let text = self.text(node);
        let named = node.child_by_field_name("name").unwrap_or(node);
        let name = words(self.text(named)).find(|word| *word != "mut");
        Parameter {
            name: name.unwrap_or_default().to_owned(),
            is_optional: text.replace("=>", "").contains(['=', '?'])
                || text.starts_with(['*', '/'])
                || text.contains("..."),
        }
    }

    /// Adds the node to the item's shape, and the named functions in it to the item's children.
    fn describe(&self, node: Node, core: Node, item: &mut OutlineItem) {
        if is_comment(node) || self.is_annotation(node) || Some(node) == self.container_body(core) {
            return;
        }
        if LITERALS.contains(&node.kind()) || node.child_count() == 0 {
            item.shape += &self.token(node);
            return;
        }
        let is_transparent = TRANSPARENT.contains(&node.kind());
        if !is_transparent {
            item.shape += &format!("({} ", node.kind());
        }
        let is_a_cast = matches!(node.kind(), "as_expression" | "satisfies_expression");
        let mut cursor = node.walk();
        for (at, child) in node.children(&mut cursor).enumerate() {
            if is_a_cast && at > 0 || !child.is_named() && self.is_idle_mark(child, node) {
                continue;
            }
            if self.is_a_child_item(child, core) {
                item.children.push(self.item(child, &[]));
            } else {
                self.describe(child, core, item);
            }
        }
        if !is_transparent {
            item.shape.push(')');
        }
    }

    fn token(&self, node: Node) -> String {
        let text = self.text(node).replace('\r', "");
        // A formatter may turn `'a'` into `"a"`.
        match text
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
        {
            Some(inner) if node.kind() == "string" => format!("\"{inner}\" "),
            _ => text + " ",
        }
    }

    fn is_idle_mark(&self, mark: Node, parent: Node) -> bool {
        let text = self.text(mark).trim();
        matches!(text, "" | "," | ";" | "->" | "readonly")
            || TRANSPARENT.contains(&parent.kind())
            || text == ":" && parent.kind() == "assignment"
    }

    fn is_annotation(&self, node: Node) -> bool {
        let is_a_script = matches!(
            self.language,
            SourceLanguage::Python | SourceLanguage::JavaScript
        );
        let may_be_a_hint = PREFIXES.contains(&node.kind()) || node.kind().ends_with("annotation");
        ANNOTATIONS.contains(&node.kind())
            || is_a_script && node.is_named() && SCRIPT_ANNOTATIONS.contains(&node.kind())
            || may_be_a_hint
                && words(self.text(node))
                    .next()
                    .is_some_and(|word| HINTS.contains(&word))
    }

    fn is_a_child_item(&self, node: Node, owner: Node) -> bool {
        let core = innermost(node);
        if core == owner {
            return false;
        }
        let is_a_docstring = core.kind() == "string"
            && node.parent().is_some_and(|parent| parent.kind() == "block")
            && self.language == SourceLanguage::Python;
        // A one-line helper is part of the function that it stands in.
        let is_small =
            grammar::is_function(owner) && node.start_position().row == node.end_position().row;
        is_a_docstring
            || self.container_body(core).is_some()
            || !is_small && self.function_name(node).is_some()
    }
}
