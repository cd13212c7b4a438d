//! How large an edit is, for the rule on small changes.

use similar::{ChangeTag, TextDiff};

use super::{diff, file_kind};
use crate::model::call::{Edit, Original, Patch};
use crate::model::change::EditSize;
use crate::model::{path, table};

const TABLES: &str = include_str!("edit_size.txt");

const DEPENDENCY_LISTS: &[&str] = table::list!(TABLES, "dependency-lists");
const DEPENDENCY_WORDS: &[&str] = table::list!(TABLES, "dependency-words");
const OWN_VERSIONS: &[&str] = table::list!(TABLES, "own-versions");

/// More changed lines than these make no small change under any setting, and need not be compared.
const MAX_COMPARED_LINES: usize = 400;

/// `None` if the edit does not show what the file held.
pub fn of_edit(edit: &Edit) -> Option<EditSize> {
    match (&edit.patch, &edit.original) {
        (Patch::Replace(replacements), _) => {
            let sizes = replacements
                .iter()
                .map(|replacement| between(&edit.path, &replacement.old, &replacement.new));
            sizes.reduce(EditSize::plus)
        }
        (Patch::Whole(after), Original::Text(before)) => Some(between(&edit.path, before, after)),
        _ => None,
    }
}

/// The texts are a file's whole contents, or a part of the file and its replacement.
pub fn between(file: &str, before: &str, after: &str) -> EditSize {
    EditSize {
        lines: changed_lines(before, after),
        changes_dependencies: changes_dependencies(file, before, after),
    }
}

fn changed_lines(before: &str, after: &str) -> usize {
    let before: Vec<&str> = diff::lines(before).collect();
    let after: Vec<&str> = diff::lines(after).collect();
    let (_, before, after) = diff::without_equal_ends(&before, &after);
    if before.len() + after.len() > MAX_COMPARED_LINES {
        return before.len() + after.len();
    }
    let diff = TextDiff::from_slices(before, after);
    diff.iter_all_changes()
        .filter(|line| line.tag() != ChangeTag::Equal)
        .count()
}

fn changes_dependencies(file: &str, before: &str, after: &str) -> bool {
    let name = path::file_name(file);
    if DEPENDENCY_LISTS.contains(&name) || name.starts_with("requirements") {
        return true;
    }
    file_kind::describes_a_package(file) && dependencies(before) != dependencies(after)
}

/// The lines of a manifest that stand in a section of dependencies, or that give another package's
/// version.
fn dependencies(manifest: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut is_in_table = false;
    let mut is_in_list = false;
    for line in manifest.lines().map(str::trim) {
        let lower = line.to_lowercase();
        let names_dependencies = DEPENDENCY_WORDS.iter().any(|word| lower.contains(word));
        if line.starts_with('[') {
            is_in_table = names_dependencies;
        }
        if is_in_table || is_in_list || names_dependencies || pins_a_version(&lower) {
            lines.push(line.trim_end_matches(','));
        }
        if line.ends_with(['[', '{', ':']) {
            is_in_list |= names_dependencies;
        } else if line.starts_with([']', '}']) {
            is_in_list = false;
        }
    }
    lines
}

/// As `"react": "^19.0.0"` and `"requests>=2.31",` do. A part of a line, `19.0.0`, may too.
fn pins_a_version(line: &str) -> bool {
    let key = line.split([':', '=']).next().unwrap_or_default();
    let has_version = line
        .as_bytes()
        .windows(3)
        .any(|three| three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit());
    has_version && !OWN_VERSIONS.contains(&key.trim_matches([' ', '"']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_that_differ_count() {
        assert_eq!(between("a.py", "a\nb\nc\nd\n", "a\nB\nc\nd\ne\n").lines, 3);
    }

    #[test]
    fn a_dependency_is_known_by_its_section_or_its_version() {
        for (file, before, after, expected) in [
            (
                "package.json",
                "\"react\": \"18.3.0\"",
                "\"react\": \"19.0.0\"",
                true,
            ),
            (
                "package.json",
                "\"version\": \"1.0.0\"",
                "\"version\": \"1.1.0\"",
                false,
            ),
            (
                "package.json",
                "\"dev\": \"vite\"",
                "\"dev\": \"vite --open\"",
                false,
            ),
            (
                "Cargo.toml",
                "[dependencies]\na = \"1\"",
                "[dependencies]\na = \"2\"",
                true,
            ),
            (
                "pyproject.toml",
                "dependencies = [\n\"a\",\n]",
                "dependencies = [\n\"a\",\n\"b\",\n]",
                true,
            ),
            (
                "pyproject.toml",
                "keywords = [\"a\"]",
                "keywords = [\"a\", \"b\"]",
                false,
            ),
            ("go.mod", "a", "b", true),
            ("site.css", "1.5em", "1.2em", false),
        ] {
            assert_eq!(
                between(file, before, after).changes_dependencies,
                expected,
                "{after}"
            );
        }
    }
}
