//! The proof on the page.

use std::path::Path;

use harness_core::model::event::Event;
use harness_core::model::proof::{Proof, Tried, TriedPiece, TriedTest, Verdict};
use harness_core::read::change::FileChange;
use harness_gate::session::branch::history::SessionHistory;
use harness_gate::sys::git::Git;
use harness_gate::sys::worktree;
use serde::Serialize;

use super::privacy::Privacy;

#[derive(Serialize)]
pub struct ShownProof {
    pub verdict: Verdict,
    /// The proof is about the final content.
    pub current: bool,
    /// The proof was made from another base, so it covers only a part of the branch.
    pub partial: bool,
    pub files: Vec<Tried>,
    pub tests: Vec<TriedTest>,
}

/// The last proof that is about any of the changed files.
pub fn last<'a>(histories: &'a [SessionHistory], changes: &[FileChange]) -> Option<&'a Proof> {
    let mut proofs = Vec::new();
    for dated in histories.iter().flat_map(|history| &history.events) {
        if let Event::Proof(proof) = &dated.event
            && changes
                .iter()
                .any(|change| proof.content.contains_key(&change.path))
        {
            proofs.push((dated.time, proof));
        }
    }
    let (_, proof) = proofs.into_iter().max_by_key(|(time, _)| *time)?;
    Some(proof)
}

pub fn shown(proof: &Proof, root: &Path, changes: &[FileChange], privacy: &Privacy) -> ShownProof {
    let mut content = proof.content.iter();
    ShownProof {
        verdict: proof.verdict,
        current: content.all(|(file, tried)| worktree::read(root, file).essence(file) == *tried),
        partial: proof.verdict != Verdict::NothingToProve && is_partial(proof, root, changes),
        files: proof
            .files
            .iter()
            .map(|file| masked(file, privacy))
            .collect(),
        tests: proof
            .tests
            .iter()
            .map(|test| TriedTest {
                name: privacy.text(&test.name),
                result: test.result,
            })
            .collect(),
    }
}

/// Whether the proof covers less than the branch: it lacks a changed code file, or its base already
/// holds a part of the change.
fn is_partial(proof: &Proof, root: &Path, changes: &[FileChange]) -> bool {
    let code: Vec<&FileChange> = changes
        .iter()
        .filter(|change| change.needs_a_run())
        .collect();
    let paths: Vec<&str> = code.iter().map(|change| change.path.as_str()).collect();
    if paths.iter().any(|path| !proof.content.contains_key(*path)) {
        return true;
    }
    let (Some(git), Some(base)) = (Git::around(root), &proof.base) else {
        return false;
    };
    let Ok(at_its_base) = git.contents(base, &paths) else {
        return true;
    };
    code.iter().zip(at_its_base).any(|(change, content)| {
        content.saved_like(&change.before).essence(&change.path) != change.essences().0
    })
}

fn masked(file: &Tried, privacy: &Privacy) -> Tried {
    Tried {
        path: privacy.name(&file.path),
        result: file.result,
        details: file
            .details
            .iter()
            .map(|detail| privacy.text(detail))
            .collect(),
        with: file.with.iter().map(|path| privacy.name(path)).collect(),
        pieces: file
            .pieces
            .iter()
            .map(|piece| TriedPiece {
                name: piece.name.as_deref().map(|name| privacy.text(name)),
                details: piece
                    .details
                    .iter()
                    .map(|detail| privacy.text(detail))
                    .collect(),
                ..*piece
            })
            .collect(),
    }
}
