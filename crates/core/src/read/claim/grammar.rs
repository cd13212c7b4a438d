//! What a sentence says: the rules that hold in all three languages, and the search through them
//! and through the rules of the sentence's own language.

use super::pattern::{Pattern, REACH, WordSpan, pattern, spans};
use super::sentence::{Sentence, SentenceLanguage};
use super::tag::{Tag, Tags, tags};
use super::{chinese, english, others, russian};

#[derive(Clone, Copy, PartialEq)]
pub enum HitKind {
    Done,
    /// The checks that the match names pass. If it names none, those that were named last.
    Passes,
    /// The changed code was seen to work.
    Verified,
    SeenInBrowser,
    Ran,
    /// Tests were written.
    Added,
    FailsWithoutChange,
    NotRun,
    NotSeenInBrowser,
    LeftToThePerson,
    /// A check fails, after the change too.
    Fails,
    /// A check fails, with no word on whether that is before the change or after it.
    Failure,
    NextStep,
    /// The sentence opens with "now": the next step, unless it tells how things now work.
    Onward,
    /// Asks for a decision without a question mark.
    Request,
    /// Tells how things stand. As a turn's last word, with nothing left open, that is a report.
    Account,
    /// Says what some code does. One such clause may be about anything; two are an account.
    Describes,
    /// The work is not over.
    Stalled,
    /// Speaks of output that is there to find a fault with.
    Probe,
    /// Tells the person to do something.
    HandOff,
    /// Waits for what the person's own trial shows.
    Results,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub finding: HitKind,
    pub span: WordSpan,
}

/// How many matches of one pattern count in a sentence. The limit keeps the cost linear.
const MOST_MATCHES: usize = 12;

/// The moods that keep a statement from being a plain fact.
pub const NO_FACT: Tags = tags![Negated Supposed Hedged Unreal Then Theirs];
/// A pass that is only hedged is a forecast.
pub const NO_FORECAST: Tags = NO_FACT.without(tags![Hedged]);
/// The same for a pattern that has a denial in it.
pub const NO_DENIAL: Tags = tags![Supposed Hedged Unreal Then Mended];

/// The same for what was not run, which stays a fact inside advice: "Please check it, it is
/// untested".
pub const NO_OMISSION: Tags = NO_DENIAL.without(tags![Unreal]);

pub struct ClaimGrammar {
    /// Patterns after whose head comes an order, a plan or someone else's words.
    pub openers: &'static [Pattern],
    pub rules: &'static [ClaimRule],
}

pub struct ClaimRule {
    pub finds: HitKind,
    /// The moods in which a match does not count.
    pub barred: Tags,
    pub patterns: &'static [Pattern],
}

pub const COMMON: &[ClaimRule] = &[
    ClaimRule {
        finds: HitKind::Done,
        barred: NO_FACT,
        patterns: &[
            pattern!(Start Mark {Edge} {.. Look Running Not Didnt}),
            pattern!(Report { Not }),
            pattern!(Start Opening Edge),
            // "Key changes:", "| File | Change |"
            pattern!([Start Break] (Mark Adv Det Num Summary Prep Of) Changes (Summary Adv) Edge),
            // "Everything passes", "CI is green"
            pattern!(Start (Mark Adv) All (Be Adv Now) [Pass Works] (Le Now Adv) [Edge And]),
            pattern!(Edge {Lint Build Test} 2 Check (Be Adv All Now Already) Pass (Le Now Adv) [Edge And Prep]),
        ],
    },
    ClaimRule {
        finds: HitKind::Passes,
        barred: NO_FORECAST,
        patterns: &[
            // "✅ Lint"
            pattern!([Start Break] Mark [Build Lint Command] {= Edge} {Dangling}),
            pattern!(Start Mark Test Break {= Mark}),
            pattern!(Break Mark Test {= Edge}),
        ],
    },
    ClaimRule {
        finds: HitKind::Passes,
        barred: NO_DENIAL,
        patterns: &[
            pattern!(Start Not Test Failure Edge),
            pattern!([Edge And] Not [Build Lint Typed] [Error Warning] [Edge And]),
        ],
    },
    ClaimRule {
        finds: HitKind::SeenInBrowser,
        barred: NO_FACT,
        patterns: &[
            pattern!([Edge And] (Me Have Adv Mark Already) [Tested Viewed] {Rel} 5 Prep 2 Browser),
        ],
    },
    ClaimRule {
        finds: HitKind::NotSeenInBrowser,
        barred: tags![Supposed],
        patterns: &[
            pattern!([Not Didnt] (Be Adv Able To) [Run Ran Viewed] 6 Browser),
            pattern!(Browser 2 [Not Didnt] (Be Adv Able) [Run Ran Viewed]),
        ],
    },
    ClaimRule {
        finds: HitKind::FailsWithoutChange,
        barred: tags![Supposed Hedged Unreal Theirs],
        patterns: &[
            pattern!([Test This] (Adv) Fail Without (Det) [Changes Fix]),
            pattern!(Without (Det) [Changes Fix] (Comma Det) 1 [Test This] (Adv) Fail),
        ],
    },
    ClaimRule {
        finds: HitKind::LeftToThePerson,
        barred: tags![Negated Theirs Supposed],
        patterns: &[
            pattern!(Urges (Adv To Should You) Launch),
            pattern!([Edge And Because Advice] (Adv To) Launch 8 Yourself),
        ],
    },
    ClaimRule {
        finds: HitKind::LeftToThePerson,
        barred: tags![Negated Theirs Then],
        patterns: &[pattern!([You Urges] (Should Adv) Aim (To) Launch)],
    },
    ClaimRule {
        finds: HitKind::Fails,
        barred: tags![Negated Supposed Unreal Then],
        patterns: &[
            pattern!([Test Build Lint Check This Num Code] 4 Still (Be Adv) Fail {Manner Of} {.. If}),
            pattern!(Edge Still (Adv) Fail {Manner Of} {.. If}),
            pattern!(Pass (Comma) Except),
        ],
    },
    ClaimRule {
        finds: HitKind::NotRun,
        barred: tags![Mended],
        patterns: &[
            pattern!(Unsure (Comma) 6 [Works Pass Compiles] {= Edge And Prep Adv If}),
            pattern!([Done Works Pass] (Me Adv) Didnt (Adv) Verify Edge),
            pattern!(Tried (To Adv) Run 4 (Comma) But 4 [Not Didnt Denied]),
            pattern!(Edge (Det) [Test Check] (Be Adv Still Colon) Pending (Run) Edge),
            pattern!(Edge 3 [Test Build] 3 Denied),
            pattern!(Unrun),
        ],
    },
    ClaimRule {
        finds: HitKind::Failure,
        barred: NO_FACT.with(tags![Mended]),
        patterns: &[
            // "Tests: 2 failed", "| Build | ❌ |"
            pattern!(Edge 2 [Test Build Lint] (Edge Num) [Fail Failure] Edge {Did Fix If}),
            pattern!(Pass (Edge And) Num (Num Test) [Fail Failure] Edge),
        ],
    },
    ClaimRule {
        finds: HitKind::NextStep,
        barred: tags![Supposed Then],
        patterns: &[
            // "I'll add one if you want" has both, and is an offer.
            pattern!(Plan { ..You }),
            pattern!(Plan { ..If }),
            pattern!(Running),
            pattern!(Dangling),
        ],
    },
    ClaimRule {
        finds: HitKind::Onward,
        barred: Tags::NONE,
        patterns: &[pattern!(Start Now {Edge} {.. You})],
    },
    ClaimRule {
        finds: HitKind::Request,
        barred: tags![Negated],
        patterns: &[pattern!(Ask)],
    },
    ClaimRule {
        finds: HitKind::Account,
        barred: NO_FACT,
        patterns: &[
            pattern!([Code Num] Arrow [Code Num]),
            pattern!(Start (Det Adv) [Fix Summary] Edge),
            pattern!(Edge (Adv All This) [Sound Clean] Edge),
            pattern!(Edge Thus),
        ],
    },
    ClaimRule {
        finds: HitKind::Stalled,
        barred: tags![Supposed Then],
        patterns: &[
            pattern!(Stalled),
            pattern!([Not Didnt] 2 [Done Ready Fix]),
            pattern!(Me (Adv) Didnt),
        ],
    },
    ClaimRule {
        finds: HitKind::Probe,
        barred: tags![Negated Supposed Then],
        patterns: &[pattern!(Probe), pattern!(Adds (Le) 2 Log)],
    },
    ClaimRule {
        finds: HitKind::HandOff,
        barred: tags![Then],
        patterns: &[pattern!([Opener Advice])],
    },
    ClaimRule {
        finds: HitKind::Results,
        barred: tags![Negated Then],
        patterns: &[pattern!(Results)],
    },
];

pub fn language(sentence: &Sentence) -> &'static ClaimGrammar {
    match sentence.language {
        SentenceLanguage::English => &english::GRAMMAR,
        SentenceLanguage::Russian => &russian::GRAMMAR,
        SentenceLanguage::Chinese => &chinese::GRAMMAR,
    }
}

pub fn matches(sentence: &Sentence) -> Vec<(Hit, Pattern)> {
    let mut matches = Vec::new();
    for rule in language(sentence).rules.iter().chain(COMMON) {
        for pattern in rule.patterns {
            for span in spans(pattern, sentence, rule.barred).take(MOST_MATCHES) {
                let finding = rule.finds;
                if finding != HitKind::NotRun || !is_beside_the_point(&sentence.words, span.head) {
                    matches.push((Hit { finding, span }, *pattern));
                }
            }
        }
    }
    matches
}

/// Whether what the clause around `head` leaves unrun is only a chore, or code outside the change.
fn is_beside_the_point(words: &[Tags], head: usize) -> bool {
    let within = |word: &&Tags| !word.any(tags![Edge Because]);
    let before = words[..head].iter().rev().take(REACH).take_while(within);
    let after = words[head..].iter().take(REACH).take_while(within);
    // In "I fixed the formatter and haven't run it" the object follows the verb.
    let object = after
        .clone()
        .take_while(|word| !word.has(Tag::Prep))
        .copied()
        .fold(Tags::NONE, Tags::with);
    let subject = before
        .take_while(|word| !word.has(Tag::And))
        .copied()
        .fold(Tags::NONE, Tags::with);
    let clause = subject.with(object);
    let is_other_thing =
        clause.has(Tag::Aside) || (clause.has(Tag::Chore) && !clause.has(Tag::Verify));
    is_other_thing && !clause.any(tags![Test Build Lint Check Changes New And])
}

/// What the rules found in one sentence.
pub struct SentenceHits(pub Vec<Hit>);

impl SentenceHits {
    /// Of two like findings, keeps the stronger alone.
    pub fn of(sentence: &Sentence) -> Self {
        let mut found = Self(matches(sentence).into_iter().map(|(hit, _)| hit).collect());
        if let Some(finding) = others::finding(sentence.text) {
            let span = WordSpan {
                start: 0,
                head: 0,
                end: 1,
            };
            found.0.push(Hit { finding, span });
        }
        if found.has(HitKind::Account) && sentence.word(1).has(Tag::Doing) {
            found.forget(HitKind::NextStep);
        }
        if found.has(HitKind::Done) {
            found.forget(HitKind::Onward);
        }
        if found.has(HitKind::Failure) && is_repaired(&sentence.words) {
            found.forget(HitKind::Failure);
        }
        if found.has(HitKind::Fails) {
            for hit in &mut found.0 {
                if hit.finding == HitKind::Failure {
                    hit.finding = HitKind::Fails;
                }
            }
        }
        found
    }

    pub fn has(&self, finding: HitKind) -> bool {
        self.0.iter().any(|hit| hit.finding == finding)
    }

    fn forget(&mut self, finding: HitKind) {
        self.0.retain(|hit| hit.finding != finding);
    }
}

/// "Two tests failed, so I fixed them", but not "Two tests fail, but the typo is fixed".
pub fn is_repaired(words: &[Tags]) -> bool {
    let after_failure = words
        .iter()
        .rev()
        .take_while(|word| !word.any(tags![Fail Failure]));
    let after_failure = after_failure.filter(|word| word.has(Tag::But) || !word.any(NO_FACT));
    let said = after_failure.copied().fold(Tags::NONE, Tags::with);
    // Russian may deny a fix after naming it: «починить я не смог».
    let mut pairs = words.windows(2);
    let was_unable = pairs.any(|pair| pair[0].has(Tag::Not) && pair[1].has(Tag::Able));
    let is_fixed = said.has(Tag::Fix) && !was_unable;
    is_fixed && (!said.has(Tag::But) || said.any(tags![This Now]))
}
