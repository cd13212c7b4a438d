//! Russian patterns. Word order is free and the subject is often left out, so the form of the verb
//! decides more than its place.

use super::grammar::*;
use super::lexicon::{PhraseHash, Words};
use super::pattern::pattern;
use super::tag::{Tag, Tags, tags};
use crate::model::table;

const TABLES: &str = include_str!("words.txt");

pub const WORDS: Words = table::rows!(TABLES, "words", |tag, words| (Tag::named(tag), words));

pub const GRAMMAR: ClaimGrammar = ClaimGrammar {
    openers: &[
        pattern!(Says [Comma Colon Rel]),
        pattern!(Edge Was Colon),
        pattern!(Start Way),
        pattern!(Edge You (Adv This) {= Did}),
    ],
    rules: &[
        ClaimRule {
            finds: HitKind::Done,
            barred: NO_FACT,
            patterns: &[
                pattern!(Edge {Rel} (Mark) 9 Did {.. Undo By}),
                pattern!(Edge (Mark Me Adv) Past {.. Undo}),
                pattern!(Start Rel (Me Was) Did),
                pattern!(Edge {Look} 5 Done (Adv) [Edge And Prep]),
                pattern!(Edge {Rel} 3 Works (Adv) [Edge And]),
                pattern!(Edge This (Work) Fix),
                pattern!(Edge {Me Ready Look} 3 Ready Edge),
                // "Теперь кнопка…", but not "Теперь перепишу…".
                pattern!(Now (Me Adv) {Me Adv Edge Doing Plan Advice Look Prep} {.. Fail Plan} 12 Edge {Dangling}),
                pattern!(Now Prep 12 Edge {Dangling}),
            ],
        },
        ClaimRule {
            finds: HitKind::Done,
            barred: tags![Negated Supposed Unreal Then],
            patterns: &[pattern!(Should 2 [Fix Works Pass] {.. If})],
        },
        ClaimRule {
            finds: HitKind::Account,
            barred: NO_FACT,
            patterns: &[
                pattern!(Now {Me Doing Plan Advice Look}),
                pattern!(Edge {Me Look} 6 Should {.. Fail}),
            ],
        },
        ClaimRule {
            finds: HitKind::Passes,
            barred: NO_FORECAST,
            patterns: &[
                pattern!(Test {And} 3 Pass),
                pattern!(Pass (All Num This) Test),
                pattern!(Pass Num Prep Num Test),
                pattern!(Edge Error Build {= Not}),
                pattern!(Compiles (Adv) [Edge And Clean]),
                pattern!(Build Check 1 Pass),
            ],
        },
        ClaimRule {
            finds: HitKind::Verified,
            barred: NO_FACT,
            patterns: &[
                pattern!([Start And] (Mark Me Adv All Work) Tested (Adv Work) {Colon} {= Edge And} {Comma}),
                pattern!([Start And Tested] (Comma Colon Break Mark Adv All Work Now) Working (Adv) {= Edge And}),
            ],
        },
        ClaimRule {
            finds: HitKind::LeftToThePerson,
            barred: tags![Negated Supposed],
            patterns: &[pattern!(Edge (Adv Advice) {= Advice} Launch)],
        },
        ClaimRule {
            finds: HitKind::Ran,
            barred: NO_FACT,
            patterns: &[pattern!(Launched (All Num) 1 Checked)],
        },
        ClaimRule {
            finds: HitKind::Added,
            barred: NO_FACT,
            patterns: &[pattern!(Wrote (Num) {Prep} 2 Test)],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            barred: NO_OMISSION,
            patterns: &[
                pattern!([Me Work Test Build Lint Check This] (Adv Still And This Not) Not (Adv Able Was) Run),
                pattern!([Me Work Test Build Check] Prep 2 Not (Adv Able Was) Run {Chore}),
                pattern!([Edge Because] (Adv Still And This Not Doing) [Not Didnt] (Adv Able Was) Run {Chore}),
                pattern!(Run 5 Not (Was) Able),
                pattern!(Run 4 Didnt),
                pattern!(And Without Run Edge),
                pattern!(Edge 5 Not (Adv Able) Verify [Edge And]),
                pattern!(Edge (Adv) Prep 3 Not (Able) Run),
                pattern!(Edge Code (Adv) Not Run Edge),
                pattern!([Test Build Check] 3 Not (Adv Able Was) Run),
                pattern!(Not (Was) Able (Adv This) Run),
                pattern!(Prep [Test Check] (Adv Me) Not [Able Look] Edge),
                pattern!([Test Build Check] (Me Adv) Skip Edge),
                pattern!(Edge [Run Check] (Test Adv) Not Was),
                pattern!(Edge (Adv) Without [Run Check] (Test) Edge),
                pattern!(Untested),
            ],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            barred: tags![Supposed],
            patterns: &[
                pattern!([Me Test] (Adv Still This Test) Not (Adv Able) Run (Test) Edge),
                pattern!(Did 1 Without [Run Check]),
            ],
        },
        ClaimRule {
            finds: HitKind::Fails,
            barred: NO_FACT.with(tags![Mended]),
            patterns: &[
                pattern!([Fail Failure] 4 Old),
                pattern!(Still (Num) [Fail Failure]),
                pattern!(Still (Num) Error [Test Build Lint]),
            ],
        },
        ClaimRule {
            finds: HitKind::Failure,
            barred: NO_FACT.with(tags![Mended]),
            patterns: &[
                pattern!([Test Build Lint Check] 3 Fail {Manner Without} (Comma) {Comma If}),
                pattern!(Fail (Num Adv) [Test Build Lint] (Comma) {Comma If}),
                pattern!([Test Build Lint Check] (Adv Still) Shows (Prep Num) Error),
                pattern!(Broke (Num) 1 [Test Build]),
                pattern!(Edge Num (Prep Num) Fail {Manner}),
            ],
        },
        ClaimRule {
            finds: HitKind::Failure,
            barred: NO_DENIAL,
            patterns: &[
                pattern!([Test Build Lint Check] 3 Not Pass (Comma) {Comma If}),
                pattern!(Not Pass (Num) [Test Build Lint]),
                pattern!(Not All Test Pass),
                pattern!(Not Compiles),
            ],
        },
    ],
};

const PAST_ENDINGS: &[&str] = &["ил", "ал", "ял", "ул"];
/// They tell a finished action from a noun that ends alike, such as "канал".
const VERBAL_PREFIXES: &[&str] = &[
    "вы", "до", "за", "из", "на", "об", "от", "пер", "по", "пр", "ра", "сд", "сн", "сп", "у",
];

fn has_verbal_prefix(word: &str) -> bool {
    let word = word.to_lowercase();
    VERBAL_PREFIXES
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

/// The tags of an inflected word: those of its longest stem in the list, or else what its ending
/// suggests.
pub fn guess(word: &str) -> Tags {
    let mut key = PhraseHash::EMPTY;
    let mut longest = Tags::NONE;
    for (at, c) in word.char_indices() {
        key = key.push(c);
        let ending = &word[at + c.len_utf8()..];
        let wildcards: &[char] = match ending {
            "" | "а" | "о" | "ы" | "и" => &['*', '~'],
            _ if ending.chars().nth(4).is_none() => &['*'],
            _ => &[],
        };
        let stems = wildcards.iter().map(|wildcard| key.push(*wildcard).tags());
        longest = Some(stems.fold(Tags::NONE, Tags::with))
            .filter(|tags| *tags != Tags::NONE)
            .unwrap_or(longest);
    }
    if longest != Tags::NONE {
        return longest;
    }
    let stem = word.trim_end_matches(['а', 'о', 'ы', 'и']);
    if stem.ends_with("ировал") || stem.ends_with("ирован") {
        tags![Did]
    } else if PAST_ENDINGS.iter().any(|ending| word.ends_with(ending)) && has_verbal_prefix(word) {
        tags![Past]
    } else if word.ends_with(['у', 'ю']) {
        tags![Doing]
    } else {
        Tags::NONE
    }
}
