//! Reduces a change to the few facts that a turn keeps, since the edit itself can be megabytes.

use std::borrow::Cow;

use crate::model::call::{Action, Edit, Original, Patch, Replacement};
use crate::model::change::How;
use crate::model::turn::{EditFingerprints, Fingerprint, TranscriptChange};
use crate::model::{path, table};
use crate::read::effect::PathChange;
use crate::read::{edit_size, file_kind, source};

const TABLES: &str = include_str!("change.txt");

const MANIFESTS: &[&str] = table::list!(TABLES, "manifests");
const VERSION_KEYS: &[&str] = table::list!(TABLES, "version-keys");

pub fn describe(change: PathChange, action: &Action) -> TranscriptChange {
    let edit = match action {
        Action::Edit(edit) => Some(edit),
        _ => None,
    };
    let is_code = file_kind::is_code(&change.path)
        || file_kind::may_open_as_a_script(&change.path) && edit.is_some_and(has_shebang);
    let is_code = is_code && !is_inert(&change.path, change.how, edit);
    TranscriptChange {
        path: change.path,
        how: change.how,
        is_code,
        edit: if is_code { edit.map(prints) } else { None },
    }
}

/// Whether a change to a file of code needs no run all the same.
pub fn is_inert(file: &str, how: How, edit: Option<&Edit>) -> bool {
    if file_kind::is_plain_data(file) {
        return true;
    }
    match edit {
        Some(edit) if edit.patch != Patch::Deleted => {
            is_version_bump(edit)
                || is_placeholder(edit)
                || edit.patch == Patch::Cell { prose: true }
        }
        // Clearing away or copying what a build or a run left is no work on the code.
        _ => file_kind::is_by_product(file, how == How::Deleted),
    }
}

/// A release is tested first and numbered afterwards.
fn is_version_bump(edit: &Edit) -> bool {
    let Patch::Replace(replacements) = &edit.patch else {
        return false;
    };
    let sets_version = if MANIFESTS.contains(&path::file_name(&edit.path)) {
        sets_version_key
    } else {
        sets_version_constant
    };
    // Some clients do not tell what an edit replaced.
    replacements
        .iter()
        .any(|it| it.old.lines().ne(it.new.lines()))
        && replacements
            .iter()
            .all(|it| only_renumbers(it, sets_version))
}

fn only_renumbers(
    Replacement { old, new, .. }: &Replacement,
    sets_version: fn(&str) -> bool,
) -> bool {
    old.lines().count() == new.lines().count()
        && old
            .lines()
            .zip(new.lines())
            .all(|(old, new)| old == new || sets_version(old) && sets_version(new))
}

/// As in `export const VERSION = "1.4.0"` or `VERSION := 1.4.0`.
fn sets_version_constant(line: &str) -> bool {
    let (name, value) = line.split_once('=').unwrap_or_default();
    let name = name.split([':', '?']).next().unwrap_or_default();
    let parts: Vec<&str> = value
        .trim_matches([' ', '"', '\'', ';'])
        .split('.')
        .collect();
    name.split_whitespace().next_back() == Some("VERSION")
        && parts.len() == 3
        && parts.iter().all(|part| part.parse::<u32>().is_ok())
}

fn sets_version_key(line: &str) -> bool {
    let (key, _) = line.split_once([':', '=']).unwrap_or_default();
    VERSION_KEYS.contains(&key.trim().trim_matches('"'))
        && line.contains(|c: char| c.is_ascii_digit())
}

/// A new file with nothing in it has nothing to run.
fn is_placeholder(edit: &Edit) -> bool {
    match (&edit.original, &edit.patch) {
        (Original::Absent, Patch::Whole(text)) => text.trim().is_empty(),
        _ => false,
    }
}

/// Whether the file starts with `#!` after the edit or before it.
fn has_shebang(edit: &Edit) -> bool {
    matches!(&edit.patch, Patch::Whole(text) if text.starts_with("#!"))
        || matches!(&edit.original, Original::Text(text) if text.starts_with("#!"))
}

fn prints(edit: &Edit) -> EditFingerprints {
    let before = match &edit.original {
        Original::Absent => Some(Fingerprint::ABSENT),
        Original::Text(text) if !source::is_withheld(text) => Some(Fingerprint::of(text)),
        _ => None,
    };
    let after = match (&edit.patch, &edit.original) {
        (Patch::Whole(text), _) if !source::is_withheld(text) => Some(Fingerprint::of(text)),
        (Patch::Replace(replacements), Original::Text(text)) if before.is_some() => {
            apply(text, replacements).map(|text| Fingerprint::of(&text))
        }
        _ => None,
    };
    let swap = match &edit.patch {
        Patch::Replace(replacements) if replacements.len() == 1 => Some((
            Fingerprint::of(&replacements[0].old),
            Fingerprint::of(&replacements[0].new),
        )),
        _ => None,
    };
    EditFingerprints {
        before,
        after,
        swap,
        size: edit_size::of_edit(edit),
    }
}

fn apply<'a>(text: &'a str, replacements: &[Replacement]) -> Option<Cow<'a, str>> {
    let mut text = Cow::Borrowed(text);
    for replacement in replacements {
        if replacement.old.is_empty() {
            return None;
        }
        text = Cow::Owned(source::apply(&text, replacement)?);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needs_a_run(file: &str, old: &str, new: &str) -> bool {
        let patch = Patch::Replace(vec![Replacement {
            old: old.into(),
            new: new.into(),
            all: false,
        }]);
        let edit = Edit {
            path: file.into(),
            original: Original::Unknown,
            patch,
        };
        describe(
            PathChange {
                path: file.into(),
                how: How::Written,
            },
            &Action::Edit(edit),
        )
        .is_code
    }

    #[test]
    fn a_new_version_number_needs_no_run() {
        assert!(!needs_a_run(
            "package.json",
            r#""version": "1.0.0","#,
            r#""version": "1.1.0","#
        ));
        assert!(needs_a_run(
            "package.json",
            r#""left": "1.0.0","#,
            r#""left": "1.1.0","#
        ));
        assert!(needs_a_run("app.py", "version = 1", "version = 2"));
        assert!(!needs_a_run(
            "Makefile",
            "VERSION := 0.2.1",
            "VERSION := 0.2.2"
        ));
        assert!(!needs_a_run(
            "a.ts",
            "const VERSION = '0.3.1';",
            "const VERSION = '0.4.0';"
        ));
        assert!(needs_a_run(
            "a.sh",
            "GO_VERSION=1.22.0",
            "GO_VERSION=1.23.0"
        ));
        assert!(needs_a_run("a.py", "VERSION = 1", "VERSION = 2"));
        assert!(!needs_a_run(
            "calc/__init__.py",
            "__version__ = '1'",
            "__version__ = '2'"
        ));
        assert!(
            !needs_a_run("posts.json", "[1]", "[2]") && needs_a_run("tsconfig.json", "[1]", "[2]")
        );
        assert!(needs_a_run(
            "pyproject.toml",
            "python_version = '3.11'",
            "python_version = '3.12'"
        ));
    }

    #[test]
    fn a_new_file_needs_a_run_once_it_has_something_in_it() {
        let is_code = |original, text: &str| {
            let edit = Edit {
                path: "a.py".into(),
                original,
                patch: Patch::Whole(text.into()),
            };
            describe(
                PathChange {
                    path: "a.py".into(),
                    how: How::Written,
                },
                &Action::Edit(edit),
            )
            .is_code
        };
        assert!(!is_code(Original::Absent, "\n"));
        assert!(is_code(Original::Absent, "x = 1") && is_code(Original::Text("x = 1".into()), ""));
    }
}
