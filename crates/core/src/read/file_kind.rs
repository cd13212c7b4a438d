//! Which files are code and which are tests, by their path from the project's root.
//!
//! Code is a list of known kinds, not "all but documents": an unknown file that arms the gate is a
//! false block.

use crate::model::language::{FileContent, FileType};
use crate::model::{path, table};

const TABLES: &str = include_str!("file_kind.txt");

const BUILD_FILES: &[&str] = table::list!(TABLES, "build-files");
const INERT_FILES: &[&str] = table::list!(TABLES, "inert-files");

/// As in `config.example.ts`, which is there to be copied.
const SAMPLE_MARKS: &[&str] = &["example", "sample"];

const FOREIGN_FOLDERS: &[&str] = table::list!(TABLES, "foreign-folders");
const NOTE_FOLDERS: &[&str] = table::list!(TABLES, "note-folders");

/// Words in the name of a configuration file, or of a folder above it, that mark a record of work
/// or a site's text.
const RECORD_NAMES: &[&str] = &[
    "backlog", "prd", "progress", "roadmap", "sprint", "todo", "todos",
];
const RECORD_FOLDERS: &[&str] = &[
    "artifacts",
    "backlog",
    "content",
    "notes",
    "output",
    "planning",
    "plans",
    "thoughts",
];

const SETUP_MARKS: &[&str] = table::list!(TABLES, "setup-marks");
const SITE_FOLDERS: &[&str] = table::list!(TABLES, "site-folders");
const BUILD_FOLDERS: &[&str] = table::list!(TABLES, "build-folders");

const OUTPUT_FOLDERS: &[&str] = &[
    ".cache", "build", "coverage", "dist", "htmlcov", "obj", "out", "output", "target", "tmp",
    "vendor",
];

const SCRATCH_WORDS: &[&str] = &["backup", "debug", "repro", "scratch", "temp", "tmp"];

const SCRIPT_FOLDERS: &[&str] = &[
    ".ci",
    ".githooks",
    ".husky",
    "bin",
    "hooks",
    "mise-tasks",
    "script",
    "scripts",
];

const TEST_FOLDERS: &[&str] = &[
    "__mocks__",
    "__tests__",
    "e2e",
    "fixtures",
    "spec",
    "test",
    "testdata",
    "tests",
];

/// Whether a change to this file needs a run. A script without an extension shows only in its
/// content: see [`may_be_script`].
pub fn is_code(file: &str) -> bool {
    let lower = file.to_lowercase();
    let name = path::file_name(&lower);
    if is_foreign(file) || INERT_FILES.contains(&name) || has_sample_mark(name) {
        return false;
    }
    let extension = path::extension(&lower);
    let content = FileType::of_extension(&extension).content;
    match extension.as_str() {
        "html" | "htm" | "feature" => !is_among_notes_or_tool_settings(&lower),
        _ if content == FileContent::Source => true,
        // A documentation site has a build of its own.
        _ if name == "package.json" && is_inside(&lower, &["doc", "docs"]) => true,
        _ if content == FileContent::Config => {
            !is_among_notes_or_tool_settings(&lower) && !is_record(&lower)
        }
        "txt" if name.starts_with("requirements") => true,
        "" if !name.starts_with('.') && is_inside(&lower, SCRIPT_FOLDERS) => {
            name != "readme" && name != "license"
        }
        "md" => false,
        _ => {
            BUILD_FILES.contains(&name) && name != "build"
                || name.starts_with("dockerfile.")
                || file.ends_with("BUILD")
        }
    }
}

/// Whether any folder above the file has one of these names.
fn is_inside(file: &str, folders: &[&str]) -> bool {
    path::parent(file)
        .split('/')
        .any(|folder| folders.contains(&folder))
}

fn has_sample_mark(name: &str) -> bool {
    name.split('.')
        .skip(1)
        .any(|part| SAMPLE_MARKS.contains(&part))
}

fn is_among_notes_or_tool_settings(file: &str) -> bool {
    let parent = path::parent(file);
    // What lies in `.github` itself, and not with its workflows, sets up bots and forms.
    is_inside(file, NOTE_FOLDERS)
        || parent == ".github"
        || parent
            .split('/')
            .any(|folder| folder.starts_with('.') && !BUILD_FOLDERS.contains(&folder))
}

/// Whether the file says what a check runs, or how much it asks.
pub fn defines_checks(file: &str) -> bool {
    table::list!(TABLES, "check-definitions").contains(&path::file_name(file))
}

/// Whether the file tells a CI service what to do.
pub fn is_workflow(file: &str) -> bool {
    let mut places = table::list!(TABLES, "workflows").iter();
    is_config(file) && places.any(|place| path::is_below(file, place))
}

/// Whether only a release or a deployment reads the file.
pub fn is_for_delivery(file: &str) -> bool {
    let name = path::file_name(file).trim_start_matches('.');
    let mut starts = table::list!(TABLES, "delivery").iter();
    let is_in_such_a_folder = is_inside(file, table::list!(TABLES, "delivery-folders"));
    !is_test(file)
        && (is_in_such_a_folder || starts.any(|start| name.starts_with(start)))
        && (is_config(file) || holds_shell(file))
}

/// Whether the file is one of the project's helper programs, such as `scripts/generate.ts`.
pub fn is_among_scripts(file: &str) -> bool {
    is_inside(file, &["script", "scripts"]) && !is_inside(file, &["src"]) && !is_test(file)
}

pub fn describes_a_package(file: &str) -> bool {
    table::list!(TABLES, "package-files").contains(&path::file_name(file))
        || table::list!(TABLES, "package-extensions").contains(&path::extension(file).as_str())
}

/// Whether the file is a style, markup, a CI workflow or a manifest, which no test of the project's
/// executes.
pub fn holds_no_logic(file: &str) -> bool {
    is_workflow(file)
        || describes_a_package(file)
        || table::list!(TABLES, "styles-and-markup").contains(&path::extension(file).as_str())
}

pub fn may_hold_lint_rules(file: &str) -> bool {
    table::list!(TABLES, "manifests").contains(&path::file_name(file))
}

/// Whether a test can be added by a change to this file: Rust has tests in its sources, and data
/// may be a test's cases.
pub fn may_hold_tests(file: &str) -> bool {
    let lower = file.to_lowercase();
    ["test", "spec", "e2e"]
        .iter()
        .any(|word| lower.contains(word))
        || !FileType::of_file(file).is_tested_apart
}

/// Whether a platform's checks see this file only as it was last loaded.
pub fn is_loaded_into_a_platform(file: &str) -> bool {
    table::list!(TABLES, "loaded").contains(&path::extension(file).as_str())
}

/// Whether only a platform can compile this file.
pub fn is_platform_module(file: &str) -> bool {
    path::extension(file) == "bsl"
}

/// As in `vite.config.ts`: code that the tool executes each time it runs.
pub fn configures_a_tool(file: &str) -> bool {
    let mut parts = path::file_name(file).rsplit('.');
    // The folder of an application's own `app.config.ts` is below `src`.
    parts.nth(1) == Some("config") && parts.next().is_some() && !is_inside(file, &["src"])
}

pub fn is_config(file: &str) -> bool {
    FileType::of_file(file).content == FileContent::Config
}

fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(['/', '.', '_', '-'])
        .any(|word| words.contains(&word))
}

/// Whether a file in a format of configuration is a record of work, such as `backlog.yaml`.
fn is_record(file: &str) -> bool {
    let name = path::file_name(file);
    // A package can have any name, and a workflow can be about anything.
    let is_setup = file.starts_with('.')
        || ["package", "tsconfig", "cargo", "pyproject"]
            .iter()
            .any(|start| name.starts_with(start));
    !is_setup && (has_word(name, RECORD_NAMES) || has_word(path::parent(file), RECORD_FOLDERS))
}

/// Whether the file is JSON with no sign of being configuration, or a page with none of being part
/// of a site. Most such files are results, lists, reports and mock-ups.
pub fn is_plain_data(file: &str) -> bool {
    let lower = file.to_lowercase();
    let name = path::file_name(&lower);
    let parent = path::parent(&lower);
    let mut folders = parent.split('/');
    let is_in_use = match path::extension(name).as_str() {
        "json" => {
            SETUP_MARKS.iter().any(|mark| name.contains(mark))
                || folders.any(|folder| folder.starts_with("conf") || folder == "src")
        }
        "html" => {
            parent.is_empty()
                || name == "index.html"
                || folders.any(|folder| SITE_FOLDERS.contains(&folder))
        }
        _ => true,
    };
    !is_in_use && !is_test(file)
}

/// Whether a program that wrote this file is more likely to have produced output than to have
/// edited the project.
pub fn may_be_output(file: &str, is_new: bool) -> bool {
    let extension = path::extension(file);
    ["htm", "html", "ipynb", "json", "xml"].contains(&extension.as_str())
        || (is_new && (is_config(file) || is_inside(file, OUTPUT_FOLDERS)))
}

/// Whether a shell command that wrote or deleted this file was most likely handling output.
pub fn is_by_product(file: &str, is_deleted: bool) -> bool {
    is_deleted && (may_be_output(file, false) || has_word(path::file_name(file), SCRATCH_WORDS))
        || file
            .split_once('/')
            .is_some_and(|(top, _)| OUTPUT_FOLDERS.contains(&top))
}

/// Whether the file is code if it starts with `#!`, as `backup.daily` may.
pub fn may_open_as_a_script(file: &str) -> bool {
    !is_foreign(file)
        && !has_sample_mark(path::file_name(file))
        && !["bak", "md", "orig", "rst", "txt"].contains(&path::extension(file).as_str())
}

/// Whether the name is so like a script's that the file is worth opening to see.
pub fn may_be_script(file: &str) -> bool {
    !path::file_name(file).contains('.') && !is_foreign(file)
}

/// Whether the file is a shell script, or of a kind that has shell lines in it.
pub fn holds_shell(file: &str) -> bool {
    ["", "awk", "bash", "just", "mk", "sh", "yaml", "yml", "zsh"]
        .contains(&path::extension(file).as_str())
}

/// Whether the path is in or is a folder that holds none of the project's own work.
pub fn is_foreign(file: &str) -> bool {
    file.split('/').any(|part| FOREIGN_FOLDERS.contains(&part))
        || [".claude/worktrees", ".claude/.state", ".worktrees"]
            .iter()
            .any(|folder| path::is_below(file, folder))
}

/// Whether the file is a sample or a recording, which may be as odd as its test needs.
pub fn is_sample(file: &str) -> bool {
    let folders = [
        "__fixtures__",
        "__snapshots__",
        "fixture",
        "fixtures",
        "snapshots",
        "test-data",
        "test_data",
        "testdata",
    ];
    is_inside(file, &folders)
        || ["diff", "golden", "patch", "snap", "stderr", "stdout"]
            .contains(&path::extension(file).as_str())
        || (is_test(file) && FileType::of_file(file).content != FileContent::Source)
}

fn is_test_folder(folder: &str) -> bool {
    TEST_FOLDERS
        .iter()
        .any(|known| folder.eq_ignore_ascii_case(known))
        || folder.ends_with(".Tests")
}

pub fn is_test(file: &str) -> bool {
    let name = path::file_name(file);
    let stem = name.split('.').next().unwrap_or(name);
    path::parent(file).split('/').any(is_test_folder)
        || stem.starts_with("test_")
        || matches!(stem, "conftest" | "test" | "tests")
        || ["_test", "_tests", "_spec", "Test", "Tests", "Spec"]
            .iter()
            .any(|suffix| stem.ends_with(suffix))
        || [".test.", ".spec.", ".cy."]
            .iter()
            .any(|mark| name.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_scripts_and_build_files_are_code() {
        for file in [
            "src/A.RS",
            "Makefile",
            "web/package.json",
            ".github/workflows/ci.yml",
            "bin/deploy",
            "docs/conf.py",
            ".cargo/config.toml",
            ".agent/hooks/guard.py",
            "src/i18n/index.ts",
            "features/login.feature",
            "example.py",
            "App.xcodeproj/project.pbxproj",
            "apps/docs/package.json",
            "packages/notes/package.json",
            ".github/workflows/todo.yml",
            "src/content/todo.ts",
        ] {
            assert!(is_code(file), "{file}");
        }
    }

    #[test]
    fn documents_data_and_by_products_are_not() {
        for file in [
            "README.md",
            "LICENSE",
            ".gitignore",
            "logo.svg",
            "Cargo.lock",
            "pnpm-lock.yaml",
            "docs/plan.json",
            "docs/login.feature",
            "site.example.ts",
            "sprint-board.yaml",
            "work/plan-artifacts/state.yaml",
            "content/posts.json",
            ".github/labeler.yml",
            ".claude/settings.json",
            "node_modules/a/index.js",
            ".claude/worktrees/a/main.py",
            "out.log",
            ".sometool/settings.json",
            ".sometool/mockup.html",
            "src/locales/de/app.json",
            "build",
        ] {
            assert!(!is_code(file), "{file}");
        }
    }

    #[test]
    fn json_and_pages_are_data_unless_a_name_or_folder_says_otherwise() {
        assert!(is_plain_data("reports/march.html"));
        assert!(is_plain_data("runs/grading.json") && is_plain_data("packages/a/Posts.JSON"));
        for file in [
            "tsconfig.app.json",
            "config/db.json",
            "src/menu.json",
            "tests/a.json",
            "posts.yaml",
            "about.html",
            "demo/index.html",
            "templates/a.html",
        ] {
            assert!(!is_plain_data(file), "{file}");
        }
    }

    #[test]
    fn by_products_are_known_by_folder_or_as_deleted_data() {
        assert!(is_by_product("dist/a.js", false) && is_by_product("result.json", true));
        assert!(is_by_product("debug_login.py", true) && !is_by_product("debug_login.py", false));
        assert!(!is_by_product("src/build/a.js", true) && !is_by_product("package.json", false));
    }

    #[test]
    fn tests_are_known_by_folder_or_name() {
        for file in [
            "tests/a.rs",
            "test_calc.py",
            "a_test.go",
            "src/a.spec.ts",
            "src/CalcTest.java",
        ] {
            assert!(is_test(file), "{file}");
        }
        for file in ["src/latest.py", "contest/a.go", "testing_tools.py"] {
            assert!(!is_test(file), "{file}");
        }
    }
}
