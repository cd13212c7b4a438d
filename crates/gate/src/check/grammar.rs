//! The languages that we have a grammar for, and what a function is in them.

use harness_core::model::language::{FileType, SourceGrammar};
use harness_core::model::table;
use tree_sitter::{Language, Node, Parser, Tree};

const FUNCTIONS: &[&str] = table::list!(include_str!("grammar.txt"), "functions");

/// A larger file is generated or bundled, and would take a hook too long.
pub const MAX_PARSED_BYTES: usize = 512 * 1024;
const PIECE_BYTES: usize = 1024;
const SPARE_READ_BYTES: usize = 4 << 20;

fn grammar(file: &str) -> Option<Language> {
    let language = match FileType::of_file(file).grammar? {
        SourceGrammar::Go => tree_sitter_go::LANGUAGE,
        SourceGrammar::Java => tree_sitter_java::LANGUAGE,
        SourceGrammar::JavaScript => tree_sitter_javascript::LANGUAGE,
        SourceGrammar::Python => tree_sitter_python::LANGUAGE,
        SourceGrammar::Rust => tree_sitter_rust::LANGUAGE,
        SourceGrammar::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        SourceGrammar::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    };
    Some(language.into())
}

pub fn is_supported(file: &str) -> bool {
    FileType::of_file(file).grammar.is_some()
}

/// A grammar may scan to the end of the line or file for each token, as after every `/[` in
/// JavaScript. So the text is handed over in pieces, and runs dry once it has been read many times
/// over.
pub fn parse(file: &str, text: &str) -> Option<Tree> {
    let grammar = grammar(file)?;
    let mut parser = Parser::new();
    parser.set_language(&grammar).ok()?;
    let mut pieces_left = (16 * text.len() + SPARE_READ_BYTES) / PIECE_BYTES;
    let mut read = |at: usize, _| {
        pieces_left = pieces_left.saturating_sub(1);
        let end = if pieces_left == 0 {
            at
        } else {
            text.ceil_char_boundary(at + PIECE_BYTES)
        };
        text.as_bytes().get(at..end).unwrap_or_default()
    };
    let tree = parser.parse_with_options(&mut read, None, None)?;
    (pieces_left > 0 && !tree.root_node().has_error()).then_some(tree)
}

pub fn is_function(node: Node) -> bool {
    FUNCTIONS.contains(&node.kind())
}

/// An arrow function has the name of the variable that holds it.
pub fn name_of(function: Node, text: &str) -> Option<String> {
    let name = match function.child_by_field_name("name") {
        Some(name) => name,
        None => function.parent()?.child_by_field_name("name")?,
    };
    Some(text.get(name.byte_range())?.to_owned())
}
