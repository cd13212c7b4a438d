//! Marks the words that a sentence does not plainly assert: what it denies, supposes, plans, orders
//! or asks.

use super::grammar;
use super::pattern::{WordSpan, spans};
use super::sentence::Sentence;
use super::tag::{Tag, Tags, tags};

/// A mood holds for the words after the one that opens it, up to the one that closes it.
struct MoodScope {
    mood: Tags,
    opens: Tags,
    closes: Tags,
}

const SCOPES: &[MoodScope] = &[
    MoodScope {
        mood: tags![Negated],
        opens: tags![Not Didnt Without],
        closes: tags![Edge And Because Of Already],
    },
    MoodScope {
        mood: tags![Supposed],
        opens: tags![If Aim Unsure],
        closes: tags![Edge Because],
    },
    MoodScope {
        mood: tags![Hedged],
        opens: tags![Should],
        closes: tags![Edge Because Of],
    },
    MoodScope {
        mood: tags![Unreal],
        opens: tags![Plan Advice Ask Opener],
        closes: tags![Break Because Already],
    },
    MoodScope {
        mood: tags![Then],
        opens: tags![If Earlier],
        closes: tags![Break Now Already Of],
    },
    MoodScope {
        mood: tags![Theirs],
        opens: tags![Other],
        closes: tags![Edge Me Of Because],
    },
    MoodScope {
        mood: tags![Mended],
        opens: tags![Fix],
        closes: tags![Break Comma And After],
    },
];

/// Words that start what is said of a subject.
const PREDICATE: Tags = tags![Be Was Have Not Didnt Untested];

/// Sets the moods on the words, `inherited` on all of them. Returns the mood for a list under the
/// sentence.
pub fn mark(sentence: &mut Sentence, inherited: Tags) -> Tags {
    for pattern in grammar::language(sentence).openers {
        for WordSpan { head, .. } in spans(pattern, sentence, Tags::NONE).collect::<Vec<_>>() {
            sentence.words[head] = sentence.words[head].with(tags![Opener]);
            sentence.tags = sentence.tags.with(tags![Opener]);
        }
    }
    // Under "Verify", a tick says that it was done.
    let inherited = if sentence.tags.has(Tag::Mark) {
        inherited.without(tags![Supposed])
    } else {
        inherited
    };
    let question = sentence
        .is_question
        .then(|| question_start(&sentence.words));
    let mut mood = Tags::NONE;
    let mut last_mood = Tags::NONE;
    let mut is_aside = false;
    for at in 0..sentence.words.len() {
        let own = sentence.words[at];
        let closed = SCOPES
            .iter()
            .filter(|s| own.any(s.closes) && !own.has(Tag::Or));
        mood = closed.fold(mood, |mood, s| mood.without(s.mood));
        let asked = if question.is_some_and(|start| at > start) {
            tags![Unreal Supposed]
        } else {
            Tags::NONE
        };
        sentence.words[at] = own.with(mood).with(inherited).with(asked);
        // In "The fix is untested" the fix is the subject, and mends nothing that follows.
        let is_subject = sentence
            .words
            .get(at + 1)
            .is_some_and(|next| next.any(PREDICATE));
        let opener = if is_subject {
            own.without(tags![Fix])
        } else {
            own
        };
        mood = SCOPES
            .iter()
            .filter(|s| opener.any(s.opens))
            .fold(mood, |mood, s| mood.with(s.mood));
        // Neither an aside nor "where things stand" tells what the list is.
        is_aside = own.has(Tag::Open)
            || own.has(Tag::Rel) && own.has(Tag::Aim)
            || is_aside && !own.has(Tag::Close);
        if !own.has(Tag::Edge) && !is_aside {
            last_mood = mood;
        }
    }
    // Under "Added these tests:" a line about failing says what a test is for.
    let subject = if sentence.tags.any(tags![Did Changes]) {
        tags![Mended]
    } else {
        Tags::NONE
    };
    last_mood.without(tags![Negated]).with(subject)
}

/// In "Fixed it, shall I commit?" only the last clause asks.
fn question_start(words: &[Tags]) -> usize {
    let clauses = || {
        words
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| pair[0].has(Tag::Edge))
    };
    let opened = clauses().find(|(_, pair)| pair[1].has(Tag::Query));
    opened
        .or_else(|| clauses().rfind(|(_, pair)| !pair[1].has(Tag::Edge)))
        .map_or(0, |(at, _)| at)
}
