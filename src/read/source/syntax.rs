//! How each language writes comments and strings, and which of its whitespace matters.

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
    long_quotes: &[("r##\"", "\"##"), ("r#\"", "\"#"), ("'\"'", ""), ("\"", "\"")],
    ..C
};
const PHP: Syntax = Syntax { line: &["//", "# "], ..C };
const CSS: Syntax = Syntax { line: &[], layout: Layout::Flow, ..C };
const SCSS: Syntax = Syntax { layout: Layout::Flow, ..C };
const SCRIPT: Syntax = Syntax { line: &["#"], blocks: &[], long_quotes: TRIPLES, layout: Layout::Lines, ..C };
const PYTHON: Syntax = Syntax { docstrings: true, layout: Layout::Indented, ..SCRIPT };
const SHELL: Syntax = Syntax { long_quotes: &[], layout: Layout::Words, ..SCRIPT };
const POWERSHELL: Syntax = Syntax { blocks: &[("<#", "#>")], backslash_escapes: false, ..SHELL };
const YAML: Syntax = Syntax { layout: Layout::IndentedWords, ..SHELL };
const INI: Syntax = Syntax { line: &["#", ";"], ..YAML };
const HCL: Syntax = Syntax { line: &["#", "//"], layout: Layout::Lines, ..C };
const SQL: Syntax = Syntax { line: &["--"], long_quotes: &[], backslash_escapes: false, ..C };
const LUA: Syntax = Syntax { line: &["--"], blocks: &[("--[[", "]]")], long_quotes: &[("[[", "]]")], ..C };
const HASKELL: Syntax =
    Syntax { line: &["-- "], blocks: &[("{- ", "-}")], quotes: b"\"", layout: Layout::Indented, ..C };
const LISP: Syntax = Syntax { line: &[";"], blocks: &[], quotes: b"", long_quotes: &[("\"", "\"")], ..CSS };
const XML: Syntax =
    Syntax { blocks: &[("<!--", "-->")], quotes: b"\"", long_quotes: &[], backslash_escapes: false, ..CSS };
const COMPONENT: Syntax = Syntax { blocks: &[("<!--", "-->"), ("/*", "*/")], ..SCSS };
/// A string goes on in lines that open with `|`, and comments may stand between them.
const BSL: Syntax = Syntax { blocks: &[], quotes: b"\"'|", long_quotes: &[], backslash_escapes: false, ..C };
const UNKNOWN: Syntax = Syntax { line: &[], quotes: b"", ..YAML };

#[rustfmt::skip]
const BY_EXTENSION: &[(&Syntax, &[&str])] = &[
    (&PYTHON, &["py", "pyi", "pyx", "bzl", "bazel", "gd", "nim", "coffee", "mojo"]),
    (&RUST, &["rs"]),
    (&C, &["ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "go", "java", "cs", "c", "h", "cc", "cpp", "cxx", "hh",
           "hpp", "cu", "m", "mm", "kt", "kts", "swift", "scala", "dart", "groovy", "gradle", "sbt", "proto", "sol", "zig",
           "json", "jsonc", "json5", "glsl", "hlsl", "wgsl", "fx", "prisma", "d", "v", "sv", "bicep", "cairo", "cue",
           "cuh", "ets", "frag", "fs", "fsx", "gdshader", "gleam", "hxx", "ino", "jsonnet", "metal", "move", "qml",
           "shader", "templ", "thrift", "vert", "cypher"]),
    (&SHELL, &["sh", "bash", "zsh", "fish", "bats", "cmake", "dockerfile", "conf", "properties", "txt", "pl", "pm"]),
    (&YAML, &["yaml", "yml", "mk", "just", "feature"]),
    (&SCRIPT, &["toml", "rb", "rake", "ex", "exs", "r", "jl", "graphql", "graphqls", "gql", "nix", "gemspec",
                "podspec", "ru", "cr", "rego", "awk", "tcl", "nu"]),
    (&BSL, &["bsl", "os"]),
    (&XML, &["xml", "csproj", "fsproj", "props", "targets", "xaml", "mdo", "form", "plist", "vbproj", "vcxproj", "wxml"]),
    (&COMPONENT, &["html", "htm", "vue", "svelte", "astro"]),
    (&CSS, &["css", "wxss"]),
    (&SCSS, &["scss", "less"]),
    (&PHP, &["php"]),
    (&SQL, &["sql", "cql", "surql", "vhd"]),
    (&LUA, &["lua"]),
    (&HASKELL, &["hs", "elm"]),
    (&LISP, &["clj", "cljs", "cljc", "el", "lisp", "scm", "rkt"]),
    (&HCL, &["tf", "tfvars", "hcl"]),
    (&INI, &["ini", "cfg"]),
    (&POWERSHELL, &["ps1", "psm1", "psd1"]),
    // Makefiles, Dockerfiles and scripts.
    (&YAML, &[""]),
];

pub fn of(file: &str) -> &'static Syntax {
    let extension = path::extension(file);
    let known = BY_EXTENSION.iter().find(|(_, extensions)| extensions.contains(&extension.as_str()));
    known.map_or(&UNKNOWN, |(syntax, _)| syntax)
}
