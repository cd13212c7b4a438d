//! How each language writes comments and strings, and which of its whitespace matters.

use crate::model::language::{FileType, SyntaxFamily};
use crate::model::path;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Whitespace only parts tokens.
    Free,
    /// Line ends matter too.
    Lines,
    /// Line ends and indentation matter, outside brackets.
    Indented,
    /// Wherever there is a space it matters, as in `a =b` in a shell; so do line ends.
    Words,
    /// As `Words`, and so does indentation.
    IndentedWords,
    /// Wherever there is a space it matters, but a line end is just a space.
    Flow,
}

pub struct Syntax {
    pub line: &'static [&'static str],
    pub blocks: &'static [(&'static str, &'static str)],
    /// Strings that end with their line at the latest, so that a stray quote misleads no further.
    pub quotes: &'static [u8],
    /// Strings that may span lines, longest opener first.
    pub long_quotes: &'static [(&'static str, &'static str)],
    pub backslash_escapes: bool,
    /// A triple-quoted string that stands alone is documentation.
    pub docstrings: bool,
    pub layout: Layout,
}

const TRIPLES: &[(&str, &str)] = &[("\"\"\"", "\"\"\""), ("'''", "'''")];

const C: Syntax = Syntax {
    line: &["//"],
    blocks: &[("/*", "*/")],
    quotes: b"\"'",
    long_quotes: &[("\"\"\"", "\"\"\""), ("`", "`")],
    backslash_escapes: true,
    docstrings: false,
    layout: Layout::Free,
};
const RUST: Syntax = Syntax {
    quotes: b"",
    long_quotes: &[
        ("r##\"", "\"##"),
        ("r#\"", "\"#"),
        ("'\"'", ""),
        ("\"", "\""),
    ],
    ..C
};
const PHP: Syntax = Syntax {
    line: &["//", "# "],
    ..C
};
const CSS: Syntax = Syntax {
    line: &[],
    layout: Layout::Flow,
    ..C
};
const SCSS: Syntax = Syntax {
    layout: Layout::Flow,
    ..C
};
const SCRIPT: Syntax = Syntax {
    line: &["#"],
    blocks: &[],
    long_quotes: TRIPLES,
    layout: Layout::Lines,
    ..C
};
const PYTHON: Syntax = Syntax {
    docstrings: true,
    layout: Layout::Indented,
    ..SCRIPT
};
const SHELL: Syntax = Syntax {
    long_quotes: &[],
    layout: Layout::Words,
    ..SCRIPT
};
const POWERSHELL: Syntax = Syntax {
    blocks: &[("<#", "#>")],
    backslash_escapes: false,
    ..SHELL
};
const YAML: Syntax = Syntax {
    layout: Layout::IndentedWords,
    ..SHELL
};
const INI: Syntax = Syntax {
    line: &["#", ";"],
    ..YAML
};
const HCL: Syntax = Syntax {
    line: &["#", "//"],
    layout: Layout::Lines,
    ..C
};
const SQL: Syntax = Syntax {
    line: &["--"],
    long_quotes: &[],
    backslash_escapes: false,
    ..C
};
const LUA: Syntax = Syntax {
    line: &["--"],
    blocks: &[("--[[", "]]")],
    long_quotes: &[("[[", "]]")],
    ..C
};
const HASKELL: Syntax = Syntax {
    line: &["-- "],
    blocks: &[("{- ", "-}")],
    quotes: b"\"",
    layout: Layout::Indented,
    ..C
};
const LISP: Syntax = Syntax {
    line: &[";"],
    blocks: &[],
    quotes: b"",
    long_quotes: &[("\"", "\"")],
    ..CSS
};
const XML: Syntax = Syntax {
    blocks: &[("<!--", "-->")],
    quotes: b"\"",
    long_quotes: &[],
    backslash_escapes: false,
    ..CSS
};
const COMPONENT: Syntax = Syntax {
    blocks: &[("<!--", "-->"), ("/*", "*/")],
    ..SCSS
};
/// A string goes on in lines that open with `|`, and comments may stand between them.
const BSL: Syntax = Syntax {
    blocks: &[],
    quotes: b"\"'|",
    long_quotes: &[],
    backslash_escapes: false,
    ..C
};
const UNKNOWN: Syntax = Syntax {
    line: &[],
    quotes: b"",
    ..YAML
};

pub fn of(file: &str) -> &'static Syntax {
    let extension = path::extension(file);
    match FileType::of_extension(&extension).syntax {
        SyntaxFamily::Bsl => &BSL,
        SyntaxFamily::C => &C,
        SyntaxFamily::Component => &COMPONENT,
        SyntaxFamily::Css => &CSS,
        SyntaxFamily::Haskell => &HASKELL,
        SyntaxFamily::Hcl => &HCL,
        SyntaxFamily::Ini => &INI,
        SyntaxFamily::Lisp => &LISP,
        SyntaxFamily::Lua => &LUA,
        SyntaxFamily::Php => &PHP,
        SyntaxFamily::PowerShell => &POWERSHELL,
        SyntaxFamily::Python => &PYTHON,
        SyntaxFamily::Rust => &RUST,
        SyntaxFamily::Script => &SCRIPT,
        SyntaxFamily::Scss => &SCSS,
        SyntaxFamily::Shell => &SHELL,
        SyntaxFamily::Sql => &SQL,
        SyntaxFamily::Xml => &XML,
        SyntaxFamily::Yaml => &YAML,
        // Makefiles, Dockerfiles and scripts.
        SyntaxFamily::Unknown if extension.is_empty() => &YAML,
        SyntaxFamily::Unknown => &UNKNOWN,
    }
}
