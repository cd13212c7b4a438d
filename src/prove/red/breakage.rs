//! Finds the parts that stayed in, and no longer build or fit without the parts that are out.

use std::collections::BTreeSet;

use harness_core::model::path;
use harness_core::model::text::words;

use super::output::{is_file, missing_names, places, says};
use super::{RedTrial, phrases};
use crate::prove::pieces::{ChangePart, SignatureChange, Undo};

impl RedTrial<'_> {
    /// The words of the errors about a call. A compiler names the function on another line than the
    /// error.
    pub(super) fn misfits<'a>(&self, lines: &[&'a str], has_run: bool) -> BTreeSet<&'a str> {
        let mut about: Vec<&str> = lines.to_vec();
        about.retain(|line| says(line, phrases::MISFIT) && !says(line, phrases::ASSERTION));
        if !has_run && !about.is_empty() {
            about = lines.to_vec();
        }
        about.into_iter().flat_map(words).collect()
    }

    /// The parts that are in, and that the errors show to belong with those that are out. Tests
    /// that fail only because the code around them no longer fits together show nothing of a piece.
    pub(super) fn broken_parts(&self, lines: &[&str], has_run: bool) -> Vec<usize> {
        let Some(places_out) = self.out else {
            return Vec::new();
        };
        if self.only_empties_functions() {
            return Vec::new();
        }
        let out = self.parts_out();
        let missing: Vec<&str> = lines.iter().flat_map(|line| missing_names(line)).collect();
        let misfits = self.misfits(lines, has_run);
        let parts = &self.change.parts;
        let mut kept: Vec<usize> = (0..parts.len()).collect();
        kept.retain(|at| !places_out.contains(at));
        let mut broken = kept.clone();
        broken.retain(|at| {
            let part = &parts[*at];
            self.shares_a_missing_name(part, &out, &missing)
                || is_called_wrongly(part, &out, &misfits)
                || has_run && calls_wrongly(part, &out, &misfits)
        });
        if broken.is_empty() && !has_run {
            broken = self.parts_with_errors(lines);
        }
        if broken.is_empty() && !has_run {
            let named: BTreeSet<&str> = lines.iter().flat_map(|line| words(line)).collect();
            broken = kept;
            broken.retain(|at| is_wanted_back(&parts[*at], &out, &named));
        }
        broken
    }

    /// Whether the kept part uses a missing name that went out, or removed one that a part put back
    /// needs.
    fn shares_a_missing_name(
        &self,
        kept: &ChangePart,
        out: &[&ChangePart],
        missing: &[&str],
    ) -> bool {
        missing.iter().any(|name| {
            let uses_it = kept.brings(name) && self.is_taken_away(name);
            let removed_it = kept.drops(name)
                && out
                    .iter()
                    .any(|part| part.drops(name) && may_lend(kept, part));
            uses_it || removed_it
        })
    }

    fn parts_with_errors(&self, lines: &[&str]) -> Vec<usize> {
        // A traceback passes through code that is in order.
        if lines
            .iter()
            .any(|line| line.contains("Traceback") || line.contains(": in <module>"))
        {
            return Vec::new();
        }
        let places = places(lines);
        let with_errors = self.kept.iter().filter(|(part, own)| {
            let file = self.change.path(*part);
            places
                .iter()
                .any(|(word, line)| own.contains(line) && is_file(word, file))
        });
        with_errors.map(|(part, _)| *part).collect()
    }

    /// A hunk may be half of a block, and a test that runs the file then fails whatever the hunk
    /// does. Gives the nearest part that is still in.
    pub(super) fn other_half(&self, lines: &[&str]) -> Option<usize> {
        let change = self.change;
        let half = *self.out?.iter().find(|part| {
            let file = path::file_name(change.path(**part));
            let mut lines = lines.iter();
            lines.any(|line| line.contains(file) && says(line, phrases::SYNTAX))
        })?;
        let kept = self.kept.iter().map(|(part, _)| *part);
        kept.filter(|part| change.path(*part) == change.path(half))
            .min_by_key(|part| part.abs_diff(half))
    }
}

/// Whether the function's signature changed, and the errors about calls name the function.
fn is_misfit(function: &ChangePart, name: &str, misfits: &BTreeSet<&str>) -> bool {
    function.signature != SignatureChange::Same && misfits.contains(name)
}

/// Whether the old text of a part that is out calls the kept function by its old signature.
fn is_called_wrongly(kept: &ChangePart, out: &[&ChangePart], misfits: &BTreeSet<&str>) -> bool {
    kept.declares
        .iter()
        .any(|name| is_misfit(kept, name, misfits) && out.iter().any(|part| part.had(name)))
}

/// Whether the kept part calls a function that is out by its new signature.
fn calls_wrongly(kept: &ChangePart, out: &[&ChangePart], misfits: &BTreeSet<&str>) -> bool {
    out.iter().any(|function| {
        let mut names = function.declares.iter();
        names.any(|name| is_misfit(function, name, misfits) && kept.has(name))
    })
}

/// An import serves only its own file.
fn may_lend(kept: &ChangePart, out: &ChangePart) -> bool {
    kept.undo != Undo::Import || kept.source == out.source
}

/// Whether the errors name a changed type, or something removed, that the old text of a part needs
/// as it was.
fn is_wanted_back(kept: &ChangePart, out: &[&ChangePart], named: &BTreeSet<&str>) -> bool {
    if kept.is_piece {
        return false;
    }
    let mut names = kept
        .declares
        .iter()
        .filter(|name| named.contains(name.as_str()));
    names.any(|name| {
        out.iter().any(|part| match kept.undo {
            // Rust needs a trait's import without a word of the trait.
            Undo::Import => part.source == kept.source,
            _ => part.had(name) || part.had("Self") || part.had("self"),
        })
    })
}
