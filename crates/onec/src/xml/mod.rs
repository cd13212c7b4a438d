//! The XML layer: what the platform would refuse to load, or would silently leave out of the build.
//!
//! The root element of a file picks its validator. What a rule needs of other files it asks of a
//! [`Tree`], so the same rules can judge a dump as it is, as it was before a change, and a sample
//! in memory.

pub mod composition;
mod configuration;
mod element;
mod file;
mod form;
mod grouping;
mod handlers;
mod interface;
mod object;
pub mod reach;
mod role;
pub mod sample;
mod schema;
mod spreadsheet;
#[cfg(test)]
mod tests;
pub mod uuids;
pub mod vocabulary;

use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::{path, text};
use roxmltree::Document;

use self::element::Element;
pub use self::file::CheckedXml;
use self::file::XmlFile;
use super::bsl::Unparsed;
use super::dump::tree::Tree;
use super::layout::{self, Dump, FileRole};

const fn rule(
    id: &'static str,
    scope: &'static str,
    severity: Severity,
    summary: &'static str,
) -> Rule {
    Rule {
        id,
        layer: Layer::Xml,
        scope,
        severity,
        summary,
    }
}

pub const STRUCT: Rule = rule(
    "qg:XML-STRUCT",
    "structure-validation",
    Severity::Error,
    "a metadata file that breaks its format",
);
pub const ORPHAN: Rule = rule(
    "qg:XML-ORPHAN",
    "registration-check",
    Severity::Error,
    "an object on disk that is not listed, or a listed one with no file",
);
pub const UUID_DUP: Rule = rule(
    "qg:XML-UUID-DUP",
    "uuid-uniqueness",
    Severity::Error,
    "one uuid twice in a configuration",
);
const HANDLER_MISSING: Rule = rule(
    "qg:XML-FORM-HANDLER-MISSING",
    "form-binding",
    Severity::Error,
    "an event whose handler is not in the form's module",
);
const ACTION_MISSING: Rule = rule(
    "qg:XML-FORM-ACTION-MISSING",
    "form-binding",
    Severity::Error,
    "a command whose action is not in the form's module",
);
pub const UNBOUND: [&Rule; 2] = [&HANDLER_MISSING, &ACTION_MISSING];
pub const UNKNOWN_TYPE: Rule = rule(
    "qg:XML-UNKNOWN-TYPE",
    STRUCT.scope,
    Severity::Error,
    "a type that names an object which the configuration lacks",
);
pub const DATA_PATH: Rule = rule(
    "qg:XML-FORM-DATA-PATH",
    STRUCT.scope,
    Severity::Error,
    "a form's field that is bound to nothing",
);
pub const UNLOADABLE: [&Rule; 2] = [&UNKNOWN_TYPE, &DATA_PATH];
// The platform loads and writes back each of the defects below, so they do not block.
const PARAM_COLLISION: Rule = rule(
    "qg:SKD-PARAM-VT-COLLISION",
    STRUCT.scope,
    Severity::Warning,
    "a standard period named like a date parameter of a virtual table",
);
const NONAGGREGATE_FIELD: Rule = rule(
    "qg:SKD-GROUP-NONAGGREGATE-FIELD",
    STRUCT.scope,
    Severity::Warning,
    "a grouping selects a field that is neither grouped nor a resource",
);
const EMPTY_SELECTION: Rule = rule(
    "qg:SKD-GROUP-EMPTY-SELECTION",
    STRUCT.scope,
    Severity::Warning,
    "a grouping that selects no field",
);

pub const RULES: &[&Rule] = &[
    &STRUCT,
    &ORPHAN,
    &UUID_DUP,
    &HANDLER_MISSING,
    &ACTION_MISSING,
    &UNKNOWN_TYPE,
    &DATA_PATH,
    &PARAM_COLLISION,
    &NONAGGREGATE_FIELD,
    &EMPTY_SELECTION,
];

/// Runs the rules for one file. `dump` is the configuration that it is part of.
pub fn check(path: &str, document: &Document, dump: Option<&Dump>, tree: &dyn Tree) -> CheckedXml {
    let root = document.root_element();
    let mut file = XmlFile::new(path, document, dump, tree);
    let is_edt = root
        .tag_name()
        .namespace()
        .is_some_and(|space| space.starts_with("http://g5.1c.ru/"));
    match (expected_root(path, dump), root.name()) {
        (Some(expected), found) if expected != found => {
            file.error(root, english!("xml.wrong-root", found, expected));
        }
        (Some(_), found) if root.tag_name().namespace().is_none() => {
            file.error(root, english!("xml.no-namespace", found));
        }
        (_, "MetaDataObject") => object::check(&mut file, root),
        _ if is_edt && path::extension(path) == "mdo" => object::check_edt(&mut file, root),
        (_, "Form") if is_edt => form::check_edt(&mut file, root),
        (_, "Form") => form::check(&mut file, root),
        (_, "Rights") => role::check(&mut file, root),
        (_, "DataCompositionSchema") => schema::check(&mut file, root),
        (_, "document") => spreadsheet::check(&mut file, root),
        (_, "CommandInterface") if !is_edt => interface::check(&mut file, root),
        _ => {}
    }
    file.finish()
}

/// The type of metadata behind a kind of value: `Catalog` for `CatalogRef`.
pub fn owner_of_type(kind: &str) -> Option<&'static layout::Type> {
    match kind {
        "DefinedType" => layout::type_named(kind),
        "Characteristic" => layout::type_named("ChartOfCharacteristicTypes"),
        _ => layout::TYPES.iter().find(|owner| {
            kind.strip_prefix(owner.name)
                .is_some_and(|ending| element::lists(vocabulary::TYPE_ENDINGS, ending))
        }),
    }
}

fn expected_root(file: &str, dump: Option<&Dump>) -> Option<&'static str> {
    match layout::role_of(file) {
        FileRole::Form => Some("Form"),
        FileRole::Rights => Some("Rights"),
        _ if path::extension(file) != "xml" => None,
        _ if file.ends_with("/Ext/CommandInterface.xml") => Some("CommandInterface"),
        _ => dump
            .is_some_and(|dump| reach::is_descriptor(dump, file))
            .then_some("MetaDataObject"),
    }
}

pub fn unparsed(file: &str, bytes: &[u8], why: &Unparsed) -> Finding {
    let mut found = STRUCT.at(file, why.line, english!("xml.unparsed", cause = why.cause));
    // Real dumps hold templates with nothing in them.
    let is_blank =
        text::decode(bytes).trim().is_empty() && path::file_name(file).starts_with("Template.");
    if is_blank {
        found.severity = Severity::Warning;
    }
    found
}
