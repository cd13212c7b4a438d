//! `harness check --fix`: mends the faults of hygiene that have one safe repair.

use anyhow::{Result, ensure};
use harness_core::model::change::Kind;
use harness_core::model::event::Event;
use harness_core::model::hash::Version;
use harness_core::read::change::{Content, FileChange};

use crate::check::subject::CheckSubject;
use crate::session::{Session, observe};
use crate::sys::{files, worktree};

/// Returns the files that it rewrote, each whole or not at all.
pub fn run(subject: &CheckSubject, mut session: Option<&mut Session>) -> Result<Vec<String>> {
    let mut fixed = Vec::new();
    for (file, seen, mended) in subject
        .map(|file| repair(subject, file))
        .into_iter()
        .flatten()
    {
        let before = worktree::read(subject.root, &file);
        ensure!(
            before.version() == seen,
            "{file} changed while it was being mended, so it was left as it is"
        );
        files::write(&subject.root.join(&file), &mended)?;
        // Like a formatter, a repair arms nothing. But the journal must know what a pending file
        // holds now.
        if let Some(session) = session.as_deref_mut()
            && session.ledger().open().any(|(path, _)| *path == file)
        {
            let change =
                observe::describe(file.clone(), Kind::Onec, &before, &Content::Bytes(mended));
            session.journal.append(None, vec![Event::Change(change)])?;
        }
        fixed.push(file);
    }
    Ok(fixed)
}

/// The file's path, the content that was read, and that content mended.
fn repair(subject: &CheckSubject, file: &FileChange) -> Option<(String, Version, Vec<u8>)> {
    if file.kind != Kind::Onec {
        return None;
    }
    let mended = subject.checker.repaired(file)?;
    Some((file.path.clone(), file.after.version(), mended))
}
