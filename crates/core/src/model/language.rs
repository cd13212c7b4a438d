//! The one table of programming languages and file extensions, `language.txt`.

use super::{path, table};

const TABLES: &str = include_str!("language.txt");

#[derive(Clone, Copy)]
struct LanguageRow {
    name: &'static str,
    programs: &'static str,
    package_managers: &'static str,
}

const LANGUAGES: &[LanguageRow] =
    table::rows!(TABLES, "languages", |name, programs, package_managers| {
        LanguageRow {
            name,
            programs,
            package_managers,
        }
    });

/// A language that a run and a file can be known to share, or not to share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Language(&'static str);

impl Language {
    pub fn of_file(file: &str) -> Option<Self> {
        FileType::of_file(file).language
    }

    pub fn of_program(program: &str) -> Option<Self> {
        Self::find(program, |row| row.programs)
    }

    pub fn of_package_manager(program: &str) -> Option<Self> {
        Self::find(program, |row| row.package_managers)
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// The extensions of the language with this name.
    pub fn extensions(name: &str) -> Vec<&'static str> {
        EXTENSIONS
            .iter()
            .filter(|(_, file_type)| {
                file_type
                    .language
                    .is_some_and(|language| language.0 == name)
            })
            .map(|(extension, _)| *extension)
            .collect()
    }

    fn find(word: &str, column: fn(&LanguageRow) -> &'static str) -> Option<Self> {
        LANGUAGES
            .iter()
            .find(|row| {
                column(row)
                    .split_ascii_whitespace()
                    .any(|known| known == word)
            })
            .map(|row| Self(row.name))
    }

    const fn named(name: &'static str) -> Option<Self> {
        match name.as_bytes() {
            b"-" => None,
            _ => Some(Self(name)),
        }
    }
}

/// What a file's extension tells about the file.
#[derive(Clone, Copy, Default)]
pub struct FileType {
    pub language: Option<Language>,
    pub content: FileContent,
    pub syntax: SyntaxFamily,
    pub grammar: Option<SourceGrammar>,
    /// Tests of such a file stand in files of their own, as they do in Go and do not in Rust.
    pub is_tested_apart: bool,
    /// A word with this ending is taken for the name of a file, and not for a secret.
    pub names_a_file: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FileContent {
    Source,
    /// A format that holds configuration as well as plain data.
    Config,
    #[default]
    Other,
}

/// The languages of one family write their comments and strings alike.
#[derive(Clone, Copy, Default)]
pub enum SyntaxFamily {
    Bsl,
    C,
    Component,
    Css,
    Haskell,
    Hcl,
    Ini,
    Lisp,
    Lua,
    Php,
    PowerShell,
    Python,
    Rust,
    Script,
    Scss,
    Shell,
    Sql,
    Xml,
    Yaml,
    #[default]
    Unknown,
}

/// The grammars that are built in.
#[derive(Clone, Copy)]
pub enum SourceGrammar {
    Go,
    Java,
    JavaScript,
    Python,
    Rust,
    Tsx,
    TypeScript,
}

const GRAMMARS: &[(&str, Option<SourceGrammar>)] = &[
    ("-", None),
    ("go", Some(SourceGrammar::Go)),
    ("java", Some(SourceGrammar::Java)),
    ("javascript", Some(SourceGrammar::JavaScript)),
    ("python", Some(SourceGrammar::Python)),
    ("rust", Some(SourceGrammar::Rust)),
    ("tsx", Some(SourceGrammar::Tsx)),
    ("typescript", Some(SourceGrammar::TypeScript)),
];

const CONTENTS: &[(&str, FileContent)] = &[
    ("source", FileContent::Source),
    ("config", FileContent::Config),
    ("-", FileContent::Other),
];

const SYNTAXES: &[(&str, SyntaxFamily)] = &[
    ("-", SyntaxFamily::Unknown),
    ("bsl", SyntaxFamily::Bsl),
    ("c", SyntaxFamily::C),
    ("component", SyntaxFamily::Component),
    ("css", SyntaxFamily::Css),
    ("haskell", SyntaxFamily::Haskell),
    ("hcl", SyntaxFamily::Hcl),
    ("ini", SyntaxFamily::Ini),
    ("lisp", SyntaxFamily::Lisp),
    ("lua", SyntaxFamily::Lua),
    ("php", SyntaxFamily::Php),
    ("powershell", SyntaxFamily::PowerShell),
    ("python", SyntaxFamily::Python),
    ("rust", SyntaxFamily::Rust),
    ("script", SyntaxFamily::Script),
    ("scss", SyntaxFamily::Scss),
    ("shell", SyntaxFamily::Shell),
    ("sql", SyntaxFamily::Sql),
    ("xml", SyntaxFamily::Xml),
    ("yaml", SyntaxFamily::Yaml),
];

static EXTENSIONS: &[(&str, FileType)] = table::rows!(
    TABLES,
    "extensions",
    |extension, language, content, syntax, grammar, tests, masking| (
        extension,
        FileType {
            language: Language::named(language),
            content: table::choose(content, CONTENTS),
            syntax: table::choose(syntax, SYNTAXES),
            grammar: table::choose(grammar, GRAMMARS),
            is_tested_apart: table::choose(tests, &[("apart", true), ("-", false)]),
            names_a_file: table::choose(masking, &[("file", true), ("-", false)]),
        }
    )
);

impl FileType {
    pub fn of_file(file: &str) -> Self {
        Self::of_extension(&path::extension(file))
    }

    /// `extension` is in lower case, and has no dot.
    pub fn of_extension(extension: &str) -> Self {
        match EXTENSIONS.binary_search_by_key(&extension, |(known, _)| known) {
            Ok(at) => EXTENSIONS[at].1,
            Err(_) => Self::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extensions_are_sorted_for_their_binary_search() {
        assert!(EXTENSIONS.is_sorted_by(|one, next| one.0 < next.0));
    }

    #[test]
    fn an_extension_names_only_a_listed_language() {
        for (extension, file_type) in EXTENSIONS {
            if let Some(language) = file_type.language {
                assert!(
                    LANGUAGES.iter().any(|row| row.name == language.0),
                    "{extension}"
                );
            }
        }
    }
}
