//! How each language names, marks and places its tests.

use memchr::memmem;

use super::imports::ImportSyntax;
use crate::model::language::Language;
use crate::model::{path, table};
use crate::read::file_kind;

pub(super) const TABLES: &str = include_str!("layouts.txt");
const LAYOUT_FOLDERS: &[&str] = table::list!(TABLES, "layout-folders");
const INDEX_FILES: &[&str] = table::list!(TABLES, "index-files");
const END_TO_END_FOLDERS: &[&str] = table::list!(TABLES, "end-to-end-folders");
const TYPE_WORDS: &[&str] = table::list!(TABLES, "type-words");

#[derive(Clone, Copy)]
pub struct TestLayout {
    pub language: &'static str,
    names: &'static str,
    marks: &'static str,
    manifests: &'static str,
    pub ties: Ties,
    pub imports: ImportSyntax,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ties {
    NamedInThePackage,
    /// The tests are a project of their own, beside that of the sources.
    NamedAnywhere,
    Folder,
    Package,
}

const LAYOUTS: &[TestLayout] = table::rows!(
    TABLES,
    "layouts",
    |language, names, marks, manifests, ties, imports| TestLayout {
        language,
        names,
        marks,
        manifests,
        ties: table::choose(
            ties,
            &[
                ("named", Ties::NamedInThePackage),
                ("anywhere", Ties::NamedAnywhere),
                ("folder", Ties::Folder),
                ("package", Ties::Package),
            ]
        ),
        imports: ImportSyntax::named(imports),
    }
);

impl TestLayout {
    pub fn of_file(file: &str) -> Option<&'static Self> {
        let language = Language::of_file(file)?;
        LAYOUTS.iter().find(|it| it.language == language.name())
    }

    /// Whether a runner would look for tests in a file of this path.
    pub fn may_be_a_test(&self, file: &str) -> bool {
        if self.ties == Ties::Package {
            return !file_kind::is_sample(file);
        }
        let is_named_so = self.names.split(' ').any(|pattern| match pattern {
            "*" => file_kind::is_test(file),
            _ => matched(pattern, stem(file)).is_some(),
        });
        is_named_so && !file_kind::is_sample(file)
    }

    pub fn holds_a_test(&self, text: &str) -> bool {
        let mut marks = self.marks.split_whitespace();
        marks.any(|mark| word_starts(text, &mark.replace('~', " ")).next().is_some())
    }

    /// Whether `test` is `test_cart.py`, `cart.test.ts` or `cart.dom.test.ts` to a source that is
    /// called `cart`.
    pub fn is_named_after(&self, test: &str, subject: &str) -> bool {
        let Some(named) = self.named_part(test) else {
            return false;
        };
        let first_part = named.split('.').next().unwrap_or(named);
        [named, first_part]
            .iter()
            .any(|name| name.trim_matches('_').eq_ignore_ascii_case(subject))
    }

    /// `cart` for `test_cart.py`, and `cart.dom` for `cart.dom.test.ts`.
    pub fn named_part<'a>(&self, test: &'a str) -> Option<&'a str> {
        let mut patterns = self.names.split(' ');
        patterns.find_map(|pattern| matched(pattern, stem(test)))
    }

    pub fn is_manifest(&self, file: &str) -> bool {
        let name = path::file_name(file);
        let mut manifests = self.manifests.split(' ');
        manifests.any(|pattern| matched(pattern, name).is_some())
    }
}

/// What the `*` of the pattern stands for in the name.
fn matched<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == name).then_some(""),
    }
}

/// The text after each place where `word` starts a word, and is no method of something.
pub fn word_starts<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    memmem::find_iter(text.as_bytes(), word).filter_map(move |at| {
        let is_within = text[..at].ends_with(|c: char| c.is_alphanumeric() || "._$".contains(c));
        (!is_within).then(|| &text[at + word.len()..])
    })
}

/// The tag without which `go test` leaves the file out.
pub fn build_tag(text: &str) -> Option<&str> {
    let mut head = text
        .lines()
        .take_while(|line| line.is_empty() || line.starts_with("//"));
    let constraint = head.find_map(|line| line.strip_prefix("//go:build "))?;
    let mut words = constraint.split([' ', '(', ')', '&', '|']);
    words.find(|word| word.starts_with(char::is_alphabetic) && !word.starts_with("go1"))
}

pub fn without_extension(file: &str) -> &str {
    match file.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem,
        _ => file,
    }
}

fn stem(file: &str) -> &str {
    without_extension(path::file_name(file))
}

/// The path by which a file is imported: `web/cart` for `web/cart.ts` and for `web/cart/index.ts`.
pub fn module_path(file: &str) -> &str {
    if INDEX_FILES.contains(&stem(file)) {
        return path::parent(file);
    }
    without_extension(file)
}

/// What a test of the file would be named after.
pub fn subject(file: &str) -> &str {
    path::file_name(module_path(file)).trim_matches('_')
}

/// The folders above a module that say what it is about.
pub fn subject_folders(module: &str) -> impl Iterator<Item = &str> {
    let folders = path::parent(module).split(['/', '.']);
    folders.filter(|folder| !folder.is_empty() && !is_layout_folder(folder))
}

pub fn is_layout_folder(name: &str) -> bool {
    LAYOUT_FOLDERS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}

pub fn is_end_to_end(test: &str) -> bool {
    test.split(['/', '.', '-', '_'])
        .any(|part| END_TO_END_FOLDERS.contains(&part))
}

/// Whether the file only declares types, which no test can show to be wrong.
pub fn has_only_types(file: &str, text: &str) -> bool {
    if file.ends_with(".d.ts") || file.ends_with(".pyi") {
        return true;
    }
    let mut statements = text
        .lines()
        .filter(|line| line.starts_with(|c: char| c.is_alphabetic() || c == '@'));
    file.ends_with(".ts")
        && statements.all(|line| {
            let mut words = line.trim_start_matches("export ").split(' ');
            words.next().is_some_and(|word| TYPE_WORDS.contains(&word))
        })
}
