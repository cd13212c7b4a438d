//! What a sentence says of commits, pushes, rebases and merges. Programs commit, push and merge
//! things too, so the verb alone is not enough.

use std::ops::Range;

use super::grammar::NO_FACT;
use super::pattern::{Pattern, REACH, pattern, spans};
use super::sentence::{Sentence, SentenceLanguage};
use super::statements::Stated;
use super::subject::{self, Named};
use super::tag::{Tag, Tags, tags};
use crate::model::activity::GitDeed;
use crate::model::sighting::CommitPrefix;
use crate::model::statement::{Extent, Predicate, Subject};

const DEEDS: Tags = tags![Commit Push Rebase Merge];
/// What is committed or pushed with git, and not in a program.
const CARGO: Tags = tags![Work Changes Fix All This Ref Chore Test];
/// What may follow the verb. Before any other word it is an attribute, as in "committed state".
const FOLLOWERS: Tags = tags![Edge And Also Adv Clean Prep To Det This All Code Num Mark Le Already Now Arrow Because Pass Yourself];

const NOT_DONE: &[Pattern] = &[
    pattern!([Not Didnt] (Be Was Adv Able To Shipped Or) [Commit Push Rebase Merge] {Undo}),
    pattern!(Not Have (Be Adv Shipped Or) Shipped),
    pattern!(Omits 4 Prep (Det) Commit),
    pattern!(Unshipped),
];

const REFUSED: &[Pattern] =
    &[pattern!([Commit Push Rebase Merge] (Be Was Have Adv Still) [Denied Fail])];

/// The deed as a noun.
const MADE: &[Pattern] = &[
    pattern!(Start (Mark New Break) Commit [Colon Break] Hash),
    pattern!(Start [Mark New] Commit Hash),
    pattern!(Start (Mark Det) Commit (Code Was Be Have Adv) [Wrote Amended] {= Edge Prep To And Adv Hash Mark Old}),
    pattern!([Start And] (Mark Me Have Adv) Wrote (Det Num New) Commit),
    pattern!(Start (Mark All) Num 1 Commit (Was Be Have Adv) [Wrote Done] {= Edge Prep And}),
    pattern!(Start (Mark Adv) Commit (Hash) Landed {= Edge Prep And Adv Clean}),
    pattern!(Edge (Mark Det) [Commit Push Rebase] (Was Be Adv) [Pass Done] (Le Adv) Edge),
];

pub fn read(sentence: &Sentence, stated: &mut Stated) {
    if !sentence.tags.any(DEEDS) {
        return;
    }
    // In a table of findings, "committed" describes a file.
    let is_a_finding = sentence.text.starts_with('|') && !sentence.tags.any(tags![Hash Ref Mark]);
    for (at, word) in sentence.words.iter().enumerate() {
        if word.has(Tag::Shipped) && !word.any(NO_FACT) && !is_a_finding {
            read_verb(sentence, at, stated);
        }
    }
    let nouns = [
        (MADE, Predicate::Done, NO_FACT),
        (NOT_DONE, Predicate::NotRun, tags![Supposed]),
        (REFUSED, Predicate::Fails, tags![Supposed Negated]),
    ];
    for (patterns, predicate, barred) in nouns {
        for span in patterns.iter().flat_map(|it| spans(it, sentence, barred)) {
            for deed in sentence.words[span.start..span.end]
                .iter()
                .filter_map(|word| deed(*word))
            {
                // "Nothing is committed"
                let extent = if sentence.spellings[span.start].eq_ignore_ascii_case("nothing") {
                    Extent::All
                } else {
                    Extent::Some
                };
                let named = Named {
                    extent,
                    ..Subject::Git(deed).into()
                };
                stated.add(named, predicate, span.head);
            }
        }
    }
}

/// "Committed the fix as `3396fbe`" leaves out only the "I". Most merges are the person's.
pub fn opens_with_the_deed(sentence: &Sentence) -> bool {
    let first = sentence.word(1);
    first.has(Tag::Shipped) && !first.has(Tag::Merge)
}

pub fn named_commit(sentence: &Sentence) -> Option<CommitPrefix> {
    let at = sentence.words.iter().position(|word| word.has(Tag::Hash))?;
    CommitPrefix::parse(sentence.spellings[at].split(' ').next()?)
}

fn deed(word: Tags) -> Option<GitDeed> {
    let deeds = [
        (Tag::Commit, GitDeed::Commit),
        (Tag::Push, GitDeed::Push),
        (Tag::Rebase, GitDeed::Rebase),
        (Tag::Merge, GitDeed::Merge),
    ];
    deeds
        .into_iter()
        .find(|(tag, _)| word.has(*tag))
        .map(|(_, deed)| deed)
}

/// A past form of a deed, with the words around it.
struct GitClause {
    /// What stands before the verb and its helpers. Empty in "Fixed and pushed".
    subject: Range<usize>,
    /// The helpers, and the verbs that share them.
    helpers: Tags,
    /// The direct object.
    object: Range<usize>,
    /// All that follows the verb.
    rest: Tags,
}

impl GitClause {
    fn around(sentence: &Sentence, verb: usize) -> Self {
        let whole = sentence.around(verb, tags![Edge Because]);
        let before = sentence.words[whole.start..verb].iter().rev();
        let is_helper = |word: &&Tags| {
            word.any(tags![Adv Now And Did Past Done Shipped Mark Be Was Have Already])
        };
        let helpers = verb - before.take_while(is_helper).count();
        // In "I added a guard and pushed" the second verb has the subject of the first.
        let follows_a_clause = sentence.word(helpers).has(Tag::And);
        Self {
            subject: if follows_a_clause {
                helpers
            } else {
                whole.start
            }..helpers,
            helpers: sentence.tags_in(helpers..verb),
            object: verb + 1..sentence.around(verb, tags![Edge Prep To Because]).end,
            rest: sentence.tags_in(verb + 1..whole.end),
        }
    }
}

fn read_verb(sentence: &Sentence, verb: usize, stated: &mut Stated) {
    let Some(deed) = deed(sentence.word(verb)) else {
        return;
    };
    let clause = GitClause::around(sentence, verb);
    if !is_a_verb(sentence, verb, &clause) || !is_of_git(sentence, verb, &clause) {
        return;
    }
    let subject = sentence.tags_in(clause.subject.clone());
    let is_active = clause.subject.is_empty() && !clause.helpers.any(tags![Be Was])
        || subject.with(clause.helpers).has(Tag::Me);
    let is_state = clause.helpers.any(tags![Be Was]) 
        // "The plan is written and committed" tells of this turn.
        && !clause.helpers.any(tags![Have Wrote])
        || is_in_an_aside(sentence, verb)
        // The label of a row names what was looked at.
        || sentence.text.starts_with('|') && !clause.subject.is_empty() && !is_active
        // The person merges most pull requests.
        || deed == GitDeed::Merge && !(is_active && clause.subject.start <= 2);
    let predicate = if is_state {
        Predicate::Holds
    } else {
        Predicate::Done
    };
    let things = if is_active {
        clause.object
    } else {
        clause.subject
    };
    let is_everything = sentence
        .tags_in(things.clone())
        .with(clause.helpers)
        .has(Tag::All)
        && sentence.words[things.clone()]
            .iter()
            .all(|word| word.any(tags![All Det Changes Mark Adv Shipped And]));
    let extent = if is_everything {
        Extent::All
    } else {
        Extent::Some
    };
    stated.add(
        Named {
            extent,
            ..Subject::Git(deed).into()
        },
        predicate,
        verb,
    );
    let is_a_list = !sentence
        .tags_in(things.clone())
        .any(tags![Prep Behaves Doing]);
    if !is_a_list || deed != GitDeed::Commit && deed != GitDeed::Push {
        return;
    }
    for name in things.filter(|at| sentence.word(*at).has(Tag::Code)) {
        if let Some(file) = subject::code_file(sentence.spellings[name]) {
            stated.add(Subject::File(file.to_owned()), Predicate::Holds, verb);
        }
    }
}

fn is_in_an_aside(sentence: &Sentence, at: usize) -> bool {
    let mut before = sentence.words[..at].iter().rev().take(REACH);
    let bracket = before.find(|word| word.any(tags![Open Close]));
    bracket.is_some_and(|word| word.has(Tag::Open))
}

/// Whether the word tells of a deed that nobody else is named for, and is no attribute.
fn is_a_verb(sentence: &Sentence, verb: usize, clause: &GitClause) -> bool {
    let before = sentence.word(verb - 1);
    let next = sentence.word(verb + 1);
    let subject = sentence.tags_in(clause.subject.clone());
    if subject.any(tags![You Rel Query Since Able]) && !subject.any(tags![Hash Me])
        || sentence.spellings[verb - 1] == "being"
        || next.any(tags![Undo By])
        || clause.rest.has(Tag::By) && clause.helpers.any(tags![Be Was])
    {
        return false;
    }
    if sentence.language == SentenceLanguage::Chinese {
        let earlier = sentence.tags_in(verb.saturating_sub(REACH)..verb);
        return !next.any(tags![Of After])
            && (earlier.any(tags![Already Done]) || next.has(Tag::Le));
    }
    // "Both commits pushed", but not "the commits pushed so far hold the fix".
    let follows_its_subject = before.any(tags![Adv This Fix Test])
        || before.any(tags![Commit Changes Ref]) && next.any(tags![Edge To And Mark]);
    let is_in_a_phrase = before.any(tags![Det Prep To Short Behaves By]) && !follows_its_subject;
    let opens_the_sentence = sentence.words[..verb]
        .iter()
        .rev()
        .take(3)
        .all(|word| word.any(tags![Start Mark Me]));
    let has_its_own_verb = next.any(tags![Ref Work])
        && clause.rest.any(tags![Did Be Not])
        && !clause.rest.has(Tag::And);
    let is_a_heading = next.has(Tag::Colon)
        && sentence.word(verb + 2).has(Tag::Num)
        && !sentence.word(verb + 2).has(Tag::Hash);
    // "✓ pushed para `origin/main`"
    let has_a_foreign_preposition = before.has(Tag::Mark) && sentence.word(verb + 2).has(Tag::Ref);
    let takes_any_object = opens_the_sentence || sentence.language == SentenceLanguage::Russian;
    !is_in_a_phrase
        && !is_a_term(sentence, verb)
        && !has_its_own_verb
        && !is_a_heading
        && (next.any(FOLLOWERS) || takes_any_object || has_a_foreign_preposition)
}

/// Whether the word names a kind of thing, as in a legend, an aside or the label of an item.
fn is_a_term(sentence: &Sentence, verb: usize) -> bool {
    const PATTERNS: &[Pattern] = &[
        // "`settings.json` (committed) holds the hooks"
        pattern!(Code Open Shipped Close {Edge}),
        // "It lists both committed and temporary points"
        pattern!([Behaves Prep] Adv Shipped And {Shipped Did Past Done}),
        // "- Committed storage format: one folder for each"
        pattern!(Item Shipped {Det Num All Code Ref Prep To And Adv Edge Work Chore Test Fix} 3 [Break Colon]),
    ];
    let mut matches = PATTERNS
        .iter()
        .flat_map(|it| spans(it, sentence, Tags::NONE));
    let is_in_a_legend = sentence
        .text
        .split_once(" = ")
        .is_some_and(|(_, meaning)| meaning.starts_with(sentence.spellings[verb]));
    is_in_a_legend || matches.any(|span| (span.start..span.end).contains(&verb))
}

/// Whether the deed is git's, and not a program's.
fn is_of_git(sentence: &Sentence, verb: usize, clause: &GitClause) -> bool {
    let word = sentence.word(verb);
    let subject = sentence.tags_in(clause.subject.clone());
    let object = sentence.tags_in(clause.object.clone());
    let nearby = sentence.tags_in(sentence.around(verb, Tags::NONE));
    let has_another_deed = nearby.among(DEEDS).without(word) != Tags::NONE;
    if word.has(Tag::Loose) {
        if word.has(Tag::Amended) && sentence.word(verb + 2).has(Tag::Hash) {
            return true;
        }
        let is_of_a_text =
            word.has(Tag::Amended) && !clause.subject.is_empty() && !subject.any(tags![Me Commit]);
        let is_an_attribute = sentence.language == SentenceLanguage::English
            && !sentence.word(verb + 1).any(FOLLOWERS.with(tags![Ref]));
        if is_of_a_text || is_an_attribute {
            return false;
        }
        return subject.with(clause.rest).any(tags![Ref Hash])
            || has_another_deed && clause.object.is_empty();
    }
    // "Pushed the check down into the parser"
    let moves_something_else = sentence.language == SentenceLanguage::English
        && word.has(Tag::Push)
        && sentence.word(verb + 1).has(Tag::Det)
        && !object.any(CARGO.with(tags![Code]))
        && !clause.helpers.has(Tag::Shipped)
        && clause.rest.has(Tag::To)
        && !clause.rest.any(tags![Ref Hash Code]);
    if moves_something_else {
        return false;
    }
    if subject.with(clause.rest).has(Tag::Hash) || has_another_deed || word.has(Tag::Rebase) {
        return true;
    }
    let gives_its_message =
        word.has(Tag::Commit) && sentence.spellings.get(verb + 1) == Some(&"with");
    if subject.with(object).has(Tag::Data)
        || clause.rest.has(Tag::Data) && !clause.rest.has(Tag::Ref) && !gives_its_message
    {
        return false;
    }
    let names_the_remote = sentence.spellings[verb..]
        .iter()
        .take(REACH)
        .any(|word| word.starts_with("origin/"));
    if nearby.any(tags![Ref Hash])
        || names_the_remote
        || sentence.language != SentenceLanguage::English
    {
        return true;
    }
    let has_a_place = clause.rest.any(tags![Prep To]) && !clause.rest.has(Tag::Code);
    if clause.subject.is_empty() {
        return verb <= 3
            || (object.has(Tag::This) || word.has(Tag::Commit)) && !has_a_place
            || !clause.rest.any(tags![Prep To]);
    }
    subject.has(Tag::Me)
        || (subject.any(CARGO) || subject.has(Tag::Code) || clause.rest == Tags::NONE)
            && !has_a_place
}
