//! The first axis of depth: how much changed.

use std::collections::HashSet;

use harness_core::model::change::Kind;
use harness_core::model::class::Class;
use harness_core::model::settings::Settings;
use harness_core::read::change::{Content, FileChange, on_each_change};

/// Tests, comments and blank lines are not counted. 1C files have a table of their own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChangeVolume {
    pub class: Class,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

pub fn measure(changes: &[FileChange], settings: &Settings) -> ChangeVolume {
    let limits = &settings.volume;
    let real: Vec<&FileChange> = changes
        .iter()
        .filter(|change| change.kind != Kind::Onec && change.needs_a_run())
        .collect();
    let counted: Vec<&FileChange> = real
        .iter()
        .copied()
        .filter(|change| !change.is_test(&settings.tests))
        .collect();
    let (counted, moves) = without_moves(counted);
    let counts = on_each_change(counted.iter().copied(), |change| {
        let diff = change.code_diff();
        (
            diff.added().filter(is_filled).count(),
            diff.removed().filter(is_filled).count(),
        )
    });
    let added: usize = counts.iter().map(|(added, _)| added).sum();
    let removed: usize = counts.iter().map(|(_, removed)| removed).sum();
    let files = counted.len() + moves;
    let lines = added + removed;
    let class = if real.is_empty() {
        Class::C0
    } else if files <= limits.c1_max_files
        && lines <= limits.c1_max_lines
        && !counted.iter().any(|change| change.is_opaque())
    {
        Class::C1
    } else if files <= limits.c2_max_files && lines <= limits.c2_max_lines {
        Class::C2
    } else {
        Class::C3
    };
    ChangeVolume {
        class,
        files,
        added,
        removed,
    }
}

/// A file that went from one place to another unchanged is one file, and nothing in it is new.
/// Returns the other changes, and the number of moves.
pub fn without_moves(mut changes: Vec<&FileChange>) -> (Vec<&FileChange>, usize) {
    let gone: HashSet<_> = changes
        .iter()
        .filter(|change| is_gone(change))
        .map(|change| &change.essences().0)
        .collect();
    let arrived: Vec<&FileChange> = changes
        .extract_if(.., |change| {
            change.before == Content::Absent
                && !gone.is_empty()
                && gone.contains(&change.essences().1)
        })
        .collect();
    let moved: HashSet<_> = arrived.iter().map(|change| &change.essences().1).collect();
    changes.retain(|change| !is_gone(change) || !moved.contains(&change.essences().0));
    (changes, arrived.len())
}

fn is_filled((_, line): &(usize, &str)) -> bool {
    !line.trim().is_empty()
}

fn is_gone(change: &FileChange) -> bool {
    change.after == Content::Absent
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(files: &[(&str, &str, &str)], expected: Class) {
        let changes: Vec<_> = files
            .iter()
            .map(|(path, before, after)| FileChange::between(path, before, after))
            .collect();
        assert_eq!(measure(&changes, &Settings::default()).class, expected);
    }

    #[test]
    fn comments_are_c0_but_indentation_moves_and_deletions_are_not() {
        check(
            &[
                ("a.py", "x = 1\n", "x = 1  # one\n"),
                ("b.py", "", "# nothing yet\n"),
            ],
            Class::C0,
        );
        check(&[("a.py", "if a:\n b\n c\n", "if a:\n b\nc\n")], Class::C1);
        check(&[("a.py", "a\nb\n", "b\na\n")], Class::C1);
        check(&[("a.py", "x = 1\n", "")], Class::C1);
        check(
            &[
                ("a.py", &"x\n".repeat(99), ""),
                ("b.py", "", &"x\n".repeat(99)),
            ],
            Class::C1,
        );
    }

    #[test]
    fn lines_and_files_raise_the_class() {
        check(&[("a.py", "", &"x\n\n# y\n".repeat(40))], Class::C1);
        check(&[("a.py", "", &"x\n".repeat(41))], Class::C2);
        check(&[("a.py", "x\n", "y\n"), ("b.py", "", "z\n")], Class::C2);
        check(&[("a.py", "", &"x\n".repeat(600))], Class::C2);
        check(&[("a.py", &"x\n".repeat(601), "")], Class::C3);
        check(&[("a.py", "x\n", "y\n"); 15], Class::C2);
        check(&[("a.py", "x\n", "y\n"); 16], Class::C3);
    }

    #[test]
    fn tests_and_documents_do_not() {
        check(
            &[
                ("a.py", "x\n", "y\n"),
                ("test_a.py", "", &"x\n".repeat(700)),
                ("a.md", "", "x\n"),
            ],
            Class::C1,
        );
        check(&[("test_a.py", "x\n", "y\n")], Class::C1);
    }
}
