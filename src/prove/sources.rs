//! Which changed files are source, and what each holds once its change is taken out and its tests
//! are kept.

use std::collections::BTreeSet;

use harness_core::model::hash::CodeVersion;
use harness_core::model::settings::Settings;
use harness_core::model::text::words;
use harness_core::model::{path, table, text};
use harness_core::read::change::{Content, FileChange};
use harness_core::read::{file_kind, shell};

const TABLES: &str = include_str!("sources.txt");

const SET_UP: &[&str] = table::list!(TABLES, "set-up");
const CONFIGURED_TOOLS: &[&str] = table::list!(TABLES, "configured-tools");
const STYLES_AND_TYPES: &[&str] = table::list!(TABLES, "styles-and-types");
const PACKAGING_MODULES: &[&str] = table::list!(TABLES, "packaging-modules");

#[derive(Debug, Default)]
pub struct ChangedSource {
    pub path: String,
    /// `None` if the file is not there.
    pub with: Option<Vec<u8>>,
    pub without: Option<Vec<u8>>,
    /// The words that the change brings to this file.
    pub new_names: BTreeSet<String>,
    /// Whether some of the tests are in the file itself.
    pub holds_tests: bool,
}

#[cfg(test)]
impl ChangedSource {
    /// A change between two texts, where an empty one stands for no file.
    pub fn between(path: &str, before: &str, after: &str) -> Self {
        source(&FileChange::between(path, before, after)).expect("the code differs")
    }
}

/// The changed files that are neither tests nor documents.
#[derive(Default)]
pub struct SortedChanges {
    pub sources: Vec<ChangedSource>,
    pub set_up: Vec<String>,
    /// Source whose content before or after is not to be had.
    pub unreadable: Vec<String>,
}

pub fn of(changes: &[FileChange], settings: &Settings) -> SortedChanges {
    let mut sorted = SortedChanges::default();
    for change in changes {
        if !change.needs_a_run() || is_of_the_tests(&change.path, settings) {
            continue;
        }
        if is_set_up(change) {
            sorted.set_up.push(change.path.clone());
        } else if change.is_opaque() {
            sorted.unreadable.push(change.path.clone());
        } else {
            sorted.sources.extend(source(change));
        }
    }
    sorted
}

pub fn is_of_the_tests(file: &str, settings: &Settings) -> bool {
    file_kind::is_test(file) || file_kind::is_sample(file) || settings.tests.covers(file)
}

fn is_set_up(change: &FileChange) -> bool {
    if path::file_name(&change.path) != "setup.py" {
        return is_named_like_set_up(&change.path);
    }
    // A package may have a module of this name.
    let diff = change.code_diff();
    words(&diff.before)
        .chain(words(&diff.after))
        .any(|word| PACKAGING_MODULES.contains(&word))
}

/// A program is set-up only under the exact name that a tool looks for. `requirements_parser.py` is
/// source.
pub fn is_named_like_set_up(file: &str) -> bool {
    let name = path::file_name(file).to_lowercase();
    if SET_UP.contains(&name.as_str()) {
        return true;
    }
    if file_kind::is_config(&name) || path::extension(&name) == "txt" {
        return file.starts_with('.')
            || [".", "requirements", "tsconfig"]
                .iter()
                .any(|start| name.starts_with(start));
    }
    let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem);
    let tool = stem
        .strip_suffix(".config")
        .or_else(|| stem.strip_prefix('.')?.strip_suffix("rc"));
    tool.is_some_and(|tool| CONFIGURED_TOOLS.contains(&tool))
}

/// What other code imports the file as.
pub fn module_name(file: &str) -> &str {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    if shell::has("__init__ index mod", stem) {
        return path::file_name(path::parent(file));
    }
    stem
}

pub fn holds_only_styles_or_types(file: &str) -> bool {
    let file = file.to_lowercase();
    STYLES_AND_TYPES.iter().any(|ending| file.ends_with(ending))
}

fn source(change: &FileChange) -> Option<ChangedSource> {
    let file = &change.path;
    let diff = change.code_diff();
    let old: BTreeSet<&str> = words(&diff.before).collect();
    let mut new_names: BTreeSet<String> = words(&diff.after)
        .filter(|word| !old.contains(word))
        .map(str::to_owned)
        .collect();
    if change.before == Content::Absent {
        new_names.extend(words(module_name(file)).map(str::to_owned));
    }
    let [with, without] =
        [&change.after, &change.before].map(|content| content.bytes().map(<[u8]>::to_vec));
    let source = ChangedSource {
        path: file.clone(),
        with,
        without,
        new_names,
        holds_tests: false,
    };
    if path::extension(file) == "rs" && source.with.is_some() {
        with_inline_tests(source)
    } else {
        Some(source)
    }
}

/// Rust keeps tests in the file that they test, and finds a module's tests only through its `mod`
/// line. Both stay.
fn with_inline_tests(source: ChangedSource) -> Option<ChangedSource> {
    let is_a_root = ["main.rs", "build.rs"].contains(&path::file_name(&source.path))
        || path::parent(&source.path)
            .split('/')
            .any(|folder| shell::has("bin benches examples", folder));
    if source.without.is_none() && is_a_root {
        return Some(source);
    }
    let [after, before] = [&source.with, &source.without]
        .map(|bytes| text::decode(bytes.as_deref().unwrap_or_default()));
    let (code, tests) = split_tests(&after);
    let (mut old_code, _) = split_tests(&before);
    let added: Vec<&str> = code
        .lines()
        .filter(|line| is_module_line(line) && !declares_module(&before, line))
        .collect();
    if essence_without(&source.path, &code, &added)
        == essence_without(&source.path, &old_code, &added)
    {
        return None;
    }
    old_code.extend(added.iter().flat_map(|line| ["\n", line, "\n"]));
    Some(ChangedSource {
        holds_tests: !tests.is_empty(),
        without: Some((old_code + &tests).into_bytes()),
        ..source
    })
}

/// A top-level `mod name;`.
fn is_module_line(line: &str) -> bool {
    line.ends_with(';')
        && line.split(' ').rev().nth(1) == Some("mod")
        && !line.starts_with([' ', '/'])
}

/// Whether the text declares the module that `line` declares, with any visibility.
fn declares_module(text: &str, line: &str) -> bool {
    text.lines()
        .any(|old| is_module_line(old) && old.rsplit(' ').next() == line.rsplit(' ').next())
}

fn essence_without(file: &str, text: &str, left_out: &[&str]) -> CodeVersion {
    let lines: Vec<&str> = text
        .lines()
        .filter(|line| !left_out.contains(line))
        .collect();
    Content::Bytes(lines.join("\n").into_bytes()).essence(file)
}

/// Whether the first line behind the attributes declares a module.
fn starts_a_module(lines: &[&str]) -> bool {
    let item = lines.iter().find(|line| !line.starts_with("#["));
    item.is_some_and(|item| item.split(' ').take(2).any(|word| word == "mod"))
}

/// The file without its top-level `#[cfg(test)] mod` items, and those.
fn split_tests(text: &str) -> (String, String) {
    let mut code = String::new();
    let mut tests = String::new();
    let mut is_inside = false;
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    for (at, line) in lines.iter().enumerate() {
        let bare = line.trim_end();
        if bare == "#[cfg(test)]" && starts_a_module(&lines[at..]) {
            is_inside = true;
        }
        if is_inside {
            tests.push_str(line);
        } else {
            code.push_str(line);
        }
        let is_one_line_module =
            !line.starts_with([' ', '\t']) && bare.contains("mod ") && bare.ends_with([';', '}']);
        if bare == "}" || is_one_line_module {
            is_inside = false;
        }
    }
    (code, tests)
}

#[cfg(test)]
mod tests {
    use harness_core::model::change::Kind;

    use super::*;

    fn without(file: &str, before: &str, after: &str) -> Option<String> {
        let [before, after] = [before, after].map(|text| Content::Bytes(text.into()));
        let source = of(
            &[FileChange::new(file, Kind::Code, before, after)],
            &Settings::default(),
        )
        .sources
        .pop()?;
        String::from_utf8(source.without?).ok()
    }

    #[test]
    fn tests_comments_and_manifests_are_not_taken_out() {
        assert_eq!(without("a.py", "x = 1", "x = 2").as_deref(), Some("x = 1"));
        for file in [
            "test_a.py",
            "pyproject.toml",
            ".github/workflows/ci.yml",
            "fixtures/a.py",
        ] {
            assert_eq!(without(file, "x = 1", "x = 2"), None, "{file}");
        }
        assert_eq!(without("a.py", "x = 1", "x = 1 # one"), None);
    }

    #[test]
    fn a_program_that_is_only_named_like_set_up_is_source() {
        for file in [
            "requirements_parser.py",
            "tsconfig_loader.py",
            "app/setup.py",
            ".ci/plan.py",
            ".hidden.py",
        ] {
            assert_eq!(
                without(file, "x = 1", "x = 2").as_deref(),
                Some("x = 1"),
                "{file}"
            );
        }
        for file in [
            "requirements-dev.txt",
            "tsconfig.app.json",
            "jest.config.js",
            ".eslintrc.js",
        ] {
            assert_eq!(without(file, "x = 1", "x = 2"), None, "{file}");
        }
        assert_eq!(
            without("setup.py", "import setuptools", "import setuptools\nx = 2"),
            None
        );
    }

    #[test]
    fn rusts_inline_tests_and_new_modules_stay() {
        let file = |code: u8, test: u8| {
            format!(
                "fn a() {{ {code} }}\n#[cfg(test)]\nmod tests {{\n    fn t() {{ {test} }}\n}}\n"
            )
        };
        assert_eq!(without("a.rs", &file(1, 1), &file(2, 2)), Some(file(1, 2)));
        assert_eq!(without("a.rs", &file(1, 1), &file(1, 2)), None);
        assert_eq!(without("lib.rs", "mod a;\n", "mod a;\npub mod b;\n"), None);
        assert_eq!(
            without("lib.rs", "", "mod b;\nuse b::c;\n").as_deref(),
            Some("\nmod b;\n")
        );
    }
}
