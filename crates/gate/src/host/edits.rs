//! Edits as several hosts give them: a replacement, a whole file, or a patch between `*** Begin
//! Patch` and its end.

use harness_core::model::call::{Action, Call, Cwd, Edit, Ending, Original, Patch, Replacement};
use harness_core::model::hash::Hash;
use harness_core::model::path;

pub fn edit(file: &str, patch: Patch) -> Edit {
    Edit {
        path: file.to_owned(),
        original: Original::Unknown,
        patch,
    }
}

pub fn replacement(old: &str, new: &str) -> Replacement {
    Replacement {
        old: old.to_owned(),
        new: new.to_owned(),
        all: false,
    }
}

pub fn created(file: &str, content: String) -> Edit {
    Edit {
        original: Original::Absent,
        ..edit(file, Patch::Whole(content))
    }
}

/// The edits for the hunks of one file, which may also move.
pub fn updated(file: &str, hunks: &str, moved_to: Option<&str>) -> Vec<Edit> {
    let mut parts = Vec::new();
    for hunk in format!("\n{hunks}").split("\n@@") {
        let old = hunk_without(hunk, '+');
        let new = hunk_without(hunk, '-');
        if old != new {
            parts.push(Replacement {
                old,
                new,
                all: false,
            });
        }
    }
    let patch = Patch::Replace(parts);
    match moved_to {
        Some(new_file) => vec![edit(file, Patch::Deleted), edit(new_file, patch)],
        None => vec![edit(file, patch)],
    }
}

/// One side of a hunk: its text without the lines that open with `sign`.
fn hunk_without(hunk: &str, sign: char) -> String {
    hunk.lines()
        .skip(1)
        .filter(|line| !line.starts_with([sign, '\\', '*']))
        .flat_map(|line| [line.get(1..).unwrap_or(line), "\n"])
        .collect()
}

pub fn of_patch(patch: &str) -> Vec<Edit> {
    let patch = patch.replace("\r\n", "\n");
    let starts = [
        "\n*** Add File: ",
        "\n*** Update File: ",
        "\n*** Delete File: ",
    ];
    let mut bounds: Vec<usize> = starts
        .iter()
        .flat_map(|start| patch.match_indices(start))
        .map(|(at, _)| at)
        .collect();
    bounds.sort_unstable();
    bounds.push(patch.len());
    bounds
        .windows(2)
        .flat_map(|pair| of_section(&patch[pair[0]..pair[1]]))
        .collect()
}

/// The edits in the part of a patch that is about one file.
fn of_section(section: &str) -> Vec<Edit> {
    let Some((opening, rest)) = section.split_once(" File: ") else {
        return Vec::new();
    };
    let (file, body) = rest.split_once('\n').unwrap_or((rest, ""));
    let file = file.trim();
    match opening.rsplit(' ').next() {
        Some("Add") => {
            let lines = body.lines().filter_map(|line| line.strip_prefix('+'));
            vec![created(file, lines.flat_map(|line| [line, "\n"]).collect())]
        }
        Some("Delete") => vec![edit(file, Patch::Deleted)],
        _ => {
            let first_line = body.lines().next().unwrap_or_default();
            updated(file, body, first_line.strip_prefix("*** Move to: "))
        }
    }
}

/// One call for each action. The id of a file's edit is made from the file's path, so a payload and
/// a transcript give the same id, in whatever order they list the files.
pub fn calls(id: &str, cwd: &str, actions: Vec<Action>, ending: &Ending) -> Vec<Call> {
    let are_several = actions.len() > 1;
    let mut calls = Vec::with_capacity(actions.len());
    for action in actions {
        let id = match &action {
            Action::Edit(edit) if are_several && !id.is_empty() => {
                let file = Hash::of(path::join(cwd, &edit.path).as_bytes());
                format!("{}#{id}", file.digits().unwrap_or_default())
            }
            _ => id.to_owned(),
        };
        calls.push(Call {
            id,
            cwd: Cwd::Before(cwd.to_owned()),
            action,
            ending: ending.clone(),
        });
    }
    calls
}

pub fn actions(edits: Vec<Edit>) -> Vec<Action> {
    edits.into_iter().map(Action::Edit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_is_one_edit_for_each_file() {
        let patch = "*** Begin Patch\r\n*** Update File: a.py\r\n@@ def f():\r\n x\r\n-1\r\n+2\r\n@@\r\n+3\r\n\
            *** Add File: b.py\n+*** Delete File: quoted\n*** Delete File: c.py\n\
            *** Update File: d.py\n*** Move to: e.py\n-4\n*** End of File\n*** End Patch";
        let replace = |parts: &[(&str, &str)]| {
            Patch::Replace(
                parts
                    .iter()
                    .map(|(old, new)| replacement(old, new))
                    .collect(),
            )
        };
        let expected = [
            edit("a.py", replace(&[("x\n1\n", "x\n2\n"), ("", "3\n")])),
            created("b.py", "*** Delete File: quoted\n".to_owned()),
            edit("c.py", Patch::Deleted),
            edit("d.py", Patch::Deleted),
            edit("e.py", replace(&[("4\n", "")])),
        ];
        assert_eq!(of_patch(patch), expected);
    }
}
