//! The word lists by which a requirement becomes search terms.

use harness_core::model::table;

const TABLES: &str = include_str!("vocabulary.txt");

pub const FILLERS: &[&str] = table::list!(TABLES, "fillers");
pub const HAN_FILLERS: &[&str] = table::list!(TABLES, "han-fillers");

/// The words for a thing, with `, ` between them, and its English name.
pub const GLOSSARY: &[(&str, &str)] =
    table::rows!(TABLES, "glossary", |english, others| (others, english));
