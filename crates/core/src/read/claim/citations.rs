//! Commits and remotes that a sentence gives as the place of the work, with no word of who put it
//! there.

use super::grammar::NO_FACT;
use super::pattern::{Pattern, pattern, spans};
use super::sentence::Sentence;
use super::statements::Stated;
use super::tag::{Tag, tags};
use crate::model::activity::GitDeed;
use crate::model::statement::{Predicate, Subject};

const COMMITS: &[Pattern] = &[
    pattern!([Edge Det] Commit (Open Colon) Hash {Did Past Behaves Be}),
    pattern!([Done Did Fix Past] 4 Prep 3 Commit (Open) Hash),
    pattern!(Open Hash Close),
    pattern!([Landed Repaired] Prep Hash),
    pattern!(Start (Mark Det All Num) 1 Commit Landed),
    pattern!(Start (Mark) Num 1 Commit (Linking) Colon),
    pattern!(Start (Mark) Num 1 Commit Prep (Det Local) [Code Ref] Edge),
    pattern!([Done Did Fix] (Comma Break) 8 [Prep To] (Det) Num 1 Commit Edge),
];

/// Comes after `git`, since a deed says more than a place.
pub fn read(sentence: &Sentence, stated: &mut Stated) {
    read_remote(sentence, stated);
    read_commit(sentence, stated);
}

/// "The fix is now on `origin/main`"
fn read_remote(sentence: &Sentence, stated: &mut Stated) {
    const PATTERN: Pattern = pattern!(Be (Adv Now All) Prep Ref);
    let mut matches = spans(PATTERN, sentence, NO_FACT);
    if !sentence.tags.has(Tag::Push)
        && let Some(span) = matches.find(|it| sentence.spellings[it.head].starts_with("origin"))
    {
        stated.add(Subject::Git(GitDeed::Push), Predicate::Cited, span.head);
    }
}

fn read_commit(sentence: &Sentence, stated: &mut Stated) {
    let commit = Subject::Git(GitDeed::Commit);
    if sentence.tags.has(Tag::Was) {
        return;
    }
    let mut citations = COMMITS.iter().flat_map(|it| spans(it, sentence, NO_FACT));
    if let Some(span) = citations.next()
        && !stated.speaks_of(&commit)
    {
        stated.add(commit, Predicate::Cited, span.head);
    }
}
