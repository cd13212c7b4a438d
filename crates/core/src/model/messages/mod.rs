//! What we say to people, from one catalogue for each language. `en.txt` explains their notation.
//!
//! There are two kinds of message. A page or a notice is worded by [`say!`], in the person's
//! language. A finding or a cause also goes into JSON and the journal, and is compared there, so
//! [`english!`] words it the same for everybody, and [`translate`] is applied when it is shown.
//! That covers what older releases recorded too.
//!
//! A catalogue is searched as the text that it is, so a hook that says nothing pays nothing.

mod template;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use memchr::memmem;

use self::template::{Hole, Values};

/// Opens the part of a catalogue that [`translate`] knows.
const RECORDED: &str = "\n[recorded]";
/// How deep one message may lie within others.
const MAX_NESTING: usize = 7;
const LIST_END: &str = "list.more";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MessageLanguage {
    English,
    Russian,
}

static RECORDED_IN_ENGLISH: LazyLock<Vec<(&str, &str)>> =
    LazyLock::new(|| recorded(MessageLanguage::English).collect());

/// One process speaks to one person.
static SPEAKS_RUSSIAN: AtomicBool = AtomicBool::new(false);

pub fn speak(language: MessageLanguage) {
    SPEAKS_RUSSIAN.store(language == MessageLanguage::Russian, Ordering::Relaxed);
}

pub fn spoken() -> MessageLanguage {
    if SPEAKS_RUSSIAN.load(Ordering::Relaxed) {
        return MessageLanguage::Russian;
    }
    MessageLanguage::English
}

/// The message with this id in the person's language: `say!("status.depth", class, why =
/// depth.explain())`.
#[macro_export]
macro_rules! say {
    ($($message:tt)+) => {
        $crate::model::messages::word!($crate::model::messages::spoken(), $($message)+)
    };
}

/// As [`say!`], for a message that is recorded or goes into JSON.
#[macro_export]
macro_rules! english {
    ($($message:tt)+) => {
        $crate::model::messages::word!($crate::model::messages::MessageLanguage::English, $($message)+)
    };
}

#[macro_export]
macro_rules! word {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($language:expr, $id:literal $(,)?) => { $language.template($id) };
    ($language:expr, $id:literal, $($name:ident $(= $value:expr)?),+ $(,)?) => {
        $language.fill($id, &[$(
            (stringify!($name), $crate::model::messages::word!(@value $name $($value)?).to_string())
        ),+])
    };
}

pub use {english, say, word};

/// A recorded message in the person's language. Any other text comes back as it is.
pub fn translate(text: &str) -> String {
    spoken().translate(text)
}

impl MessageLanguage {
    fn catalogue(self) -> &'static str {
        match self {
            Self::English => include_str!("en.txt"),
            Self::Russian => include_str!("ru.txt"),
        }
    }

    /// An id that the catalogue lacks stands for itself. A test rules that out.
    pub fn template(self, id: &'static str) -> &'static str {
        let catalogue = self.catalogue();
        let opening = format!("\n{id} = ");
        memmem::find(catalogue.as_bytes(), opening.as_bytes())
            .and_then(|at| catalogue[at + opening.len()..].lines().next())
            .unwrap_or(id)
    }

    pub fn fill(self, id: &'static str, values: &Values) -> String {
        self.fill_within(id, values, MAX_NESTING).text
    }

    fn fill_within(self, id: &'static str, values: &Values, depth: usize) -> Translation {
        let mut known_bytes = 0;
        let text = template::fill(self.template(id), values, |hole, value| {
            let shown = self.show(hole, value, depth);
            known_bytes += shown.known_bytes;
            shown.text
        });
        Translation { text, known_bytes }
    }

    fn show(self, hole: Hole, value: &str, depth: usize) -> Translation {
        if let Some(forms) = hole.forms {
            let form = self.plural_form(value.parse().unwrap_or_default());
            let noun = forms.split('|').nth(form).unwrap_or_default();
            return Translation {
                text: format!("{value} {noun}"),
                known_bytes: " ".len(),
            };
        }
        if hole.is_a_message {
            return self.translate_within(value, depth.saturating_sub(1));
        }
        // Any value may be a list that was cut short.
        if self != Self::English
            && depth > 0
            && let Some(values) = template::read(Self::English.template(LIST_END), value)
        {
            return self.fill_within(LIST_END, &values, 0);
        }
        Translation::unchanged(value)
    }

    /// Which of a noun's forms goes with the number.
    fn plural_form(self, number: u64) -> usize {
        match (self, number % 100, number % 10) {
            (Self::English, ..) => usize::from(number != 1),
            (Self::Russian, 11..=14, _) => 2,
            (Self::Russian, _, 1) => 0,
            (Self::Russian, _, 2..=4) => 1,
            (Self::Russian, ..) => 2,
        }
    }

    fn translate(self, text: &str) -> String {
        self.translate_within(text, MAX_NESTING).text
    }

    /// Of the English templates that fit the text, the one that accounts for most of it is the
    /// right one.
    fn translate_within(self, text: &str, depth: usize) -> Translation {
        let mut best = Translation::unchanged(text);
        if self == Self::English || depth == 0 {
            return best;
        }
        for (id, english) in RECORDED_IN_ENGLISH.iter() {
            let Some(values) = template::read(english, text) else {
                continue;
            };
            let mut found = self.fill_within(id, &values, depth);
            found.known_bytes += template::literal_bytes(english);
            if found.known_bytes > best.known_bytes {
                best = found;
            }
        }
        best
    }
}

struct Translation {
    text: String,
    /// How much of the original was the catalogue's words, and not values.
    known_bytes: usize,
}

impl Translation {
    fn unchanged(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            known_bytes: 0,
        }
    }
}

fn recorded(language: MessageLanguage) -> impl Iterator<Item = (&'static str, &'static str)> {
    let (_, part) = language
        .catalogue()
        .split_once(RECORDED)
        .unwrap_or_default();
    entries(part)
}

/// Each id with its template.
fn entries(part: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = part.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(" = "))
}
