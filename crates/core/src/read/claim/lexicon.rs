//! The word lists of all languages as one hash table, which the compiler fills: a hook is a fresh
//! process and has no time to build one.
//!
//! In a list, spaces part the entries and `_` joins the words of a phrase. A Russian entry may end
//! in `~`, which stands for an ending of gender or number, or in `*`, which stands for up to four
//! letters.

use super::tag::{Tag, Tags};
use super::{chinese, english, others, russian};
use crate::model::run::RunKind;
use crate::read::shell;

pub type Words = &'static [(Tag, &'static str)];

const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;

/// A slot holds a key with a tag in its low byte, or zero. An entry with several tags takes several
/// slots. The words themselves are not kept: 56 bits tell them apart.
static TABLE: [u64; SLOTS] = table(&[
    english::WORDS,
    russian::WORDS,
    chinese::WORDS,
    others::WORDS,
    TOOLS,
]);

/// The names of tools are the same in every language.
const TOOLS: Words = &[
    (Tag::Test, shell::programs_of(RunKind::Test)),
    (Tag::Lint, shell::programs_of(RunKind::Lint)),
    (Tag::Build, shell::programs_of(RunKind::TypeCheck)),
    (Tag::Types, shell::programs_of(RunKind::TypeCheck)),
    (Tag::Browser, shell::programs_of(RunKind::Browser)),
];

/// The FNV-1a hash of the text so far, so that a phrase extends the key of its first words.
#[derive(Clone, Copy)]
pub struct PhraseHash(u64);

impl PhraseHash {
    pub const EMPTY: PhraseHash = PhraseHash(0xcbf2_9ce4_8422_2325);

    const fn byte(self, byte: u8) -> PhraseHash {
        PhraseHash((self.0 ^ byte as u64).wrapping_mul(0x0100_0000_01b3))
    }

    /// Appends a character in the spelling that the lists use.
    pub fn push(self, c: char) -> PhraseHash {
        let folded = match c {
            '\0'..='\x7f' => return self.byte((c as u8).to_ascii_lowercase()),
            '’' => '\'',
            'ё' | 'Ё' => 'е',
            'А'..='Я' => c.to_lowercase().next().unwrap_or(c),
            _ if chinese::is_han(c) => chinese::simplified(c),
            _ => c,
        };
        folded
            .encode_utf8(&mut [0; 4])
            .bytes()
            .fold(self, PhraseHash::byte)
    }

    pub fn tags(self) -> Tags {
        let mut tags = Tags::NONE;
        let mut slot = self.home();
        while TABLE[slot] != 0 {
            let tag = TABLE[slot] as u8;
            if TABLE[slot] == self.entry(tag) {
                tags = tags.with(Tags::numbered(tag));
            }
            slot = (slot + 1) % SLOTS;
        }
        tags
    }

    const fn home(self) -> usize {
        // FNV mixes the last byte poorly into the high bits; a Fibonacci multiplier spreads it.
        (self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize
    }

    const fn entry(self, tag: u8) -> u64 {
        (self.0 << 8) + tag as u64
    }
}

/// The tags that the lists give to one whole word.
pub fn tags_of(word: &str) -> Tags {
    word.chars()
        .fold(PhraseHash::EMPTY, PhraseHash::push)
        .tags()
}

const fn table(languages: &[Words]) -> [u64; SLOTS] {
    let mut table = [0; SLOTS];
    let mut languages = languages;
    while let [words, other_languages @ ..] = languages {
        let mut words = *words;
        while let [(tag, list), other_words @ ..] = words {
            insert_list(&mut table, *tag, list.as_bytes());
            words = other_words;
        }
        languages = other_languages;
    }
    table
}

const fn insert_list(table: &mut [u64; SLOTS], tag: Tag, mut list: &[u8]) {
    let mut word = None;
    loop {
        match (list, word) {
            ([] | [b' ' | b'\r' | b'\n', ..], Some(key)) => {
                insert(table, key, tag);
                word = None;
            }
            ([b' ' | b'\r' | b'\n', ..], None) => {}
            // A phrase goes on after `_`, and at the first byte of each Chinese character.
            ([byte @ (b'_' | 0xE0..), ..], Some(key)) => {
                insert(table, key, Tag::Prefix);
                word = Some(key.byte(*byte));
            }
            ([byte, ..], Some(key)) => word = Some(key.byte(*byte)),
            ([byte, ..], None) => word = Some(PhraseHash::EMPTY.byte(*byte)),
            ([], None) => {}
        }
        let [_, rest @ ..] = list else { return };
        list = rest;
    }
}

const fn insert(table: &mut [u64; SLOTS], key: PhraseHash, tag: Tag) {
    let entry = key.entry(tag as u8);
    let mut slot = key.home();
    while table[slot] != 0 && table[slot] != entry {
        slot = (slot + 1) % SLOTS;
    }
    table[slot] = entry;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_room_enough_to_keep_probes_short() {
        assert!(TABLE.iter().filter(|slot| **slot != 0).count() < SLOTS * 2 / 3);
        assert!(TABLE.split(|slot| *slot == 0).all(|run| run.len() < 80));
    }

    #[test]
    fn every_entry_is_spelled_so_that_it_can_be_found() {
        for (tag, list) in [english::WORDS, russian::WORDS, chinese::WORDS].concat() {
            for entry in list.split_whitespace() {
                assert!(tags_of(entry).has(tag), "{entry}");
            }
        }
    }
}
