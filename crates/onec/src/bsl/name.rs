//! Names as the platform compares them: Russian and English letters in any case, with no
//! allocation.

use std::hash::{Hash, Hasher};

/// The lower-case form of a byte of UTF-8, with its lead byte dropped: both cases of a Russian
/// letter are two bytes long, so names that differ only in case have the same length.
fn fold(lead: u8, byte: u8) -> u16 {
    match (lead, byte) {
        (_, ..0x80) => u16::from(byte.to_ascii_lowercase()),
        (_, 0xD0 | 0xD1) => 0xD0,
        (0xD0, 0x80..=0x8F) => 0x450 + u16::from(byte - 0x80),
        (0xD0, 0x90..=0xAF) => 0x430 + u16::from(byte - 0x90),
        (0xD0, 0xB0..=0xBF) => 0x430 + u16::from(byte - 0xB0),
        (0xD1, 0x80..=0xBF) => 0x440 + u16::from(byte - 0x80),
        _ => u16::from(byte),
    }
}

fn folded(bytes: &[u8]) -> impl Iterator<Item = u16> {
    let mut lead = 0;
    bytes
        .iter()
        .map(move |&byte| fold(std::mem::replace(&mut lead, byte), byte))
}

#[inline]
pub fn same(a: &str, b: &str) -> bool {
    // Most equal names are also spelled alike.
    outline(a) == outline(b) && (a == b || folded(a.as_bytes()).eq(folded(b.as_bytes())))
}

/// A name's length and the low bits of its last byte, which are the same in either case. They tell
/// most names apart at once.
#[inline]
pub const fn outline(name: &str) -> usize {
    match name.as_bytes().last() {
        Some(last) => name.len() << 4 | (*last & 0x0F) as usize,
        None => 0,
    }
}

pub fn is_any(name: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| same(name, spelling))
}

pub fn starts_with(name: &str, prefix: &str) -> bool {
    name.get(..prefix.len())
        .is_some_and(|head| same(head, prefix))
}

pub fn ends_with(name: &str, suffix: &str) -> bool {
    let tail = name
        .len()
        .checked_sub(suffix.len())
        .and_then(|start| name.get(start..));
    tail.is_some_and(|tail| same(tail, suffix))
}

pub fn contains(text: &str, part: &str) -> bool {
    text.char_indices()
        .any(|(at, _)| starts_with(&text[at..], part))
}

/// Makes both cases of each letter alike, a byte at a time, which is fast enough for a whole dump.
/// Some Russian letters become alike too, so a search in the result may find too much, but never
/// too little.
pub fn blur_case(bytes: &[u8]) -> Vec<u8> {
    let blur = |byte: &u8| match *byte {
        0x80..0xC0 => byte & 0x8F,
        0xD1 => 0xD0,
        _ => byte.to_ascii_lowercase(),
    };
    bytes.iter().map(blur).collect()
}

/// A name as the key of a map.
#[derive(Debug, Clone, Copy)]
pub struct Name<'a>(pub &'a str);

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        same(self.0, other.0)
    }
}

impl Eq for Name<'_> {}

impl Hash for Name<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        NameKey::of(self.0).hash(state);
    }
}

/// A hash of a name, for keys that outlive the text. A collision is very rare, and would only hide
/// a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameKey(u64);

impl NameKey {
    pub fn of(name: &str) -> Self {
        let mut hash = 0u64;
        for unit in folded(name.as_bytes()) {
            hash = (hash ^ u64::from(unit)).wrapping_mul(0x100_0000_01B3);
        }
        Self(hash)
    }
}

#[cfg(test)]
mod tests {
    use super::blur_case;

    #[test]
    fn a_blurred_name_is_the_same_in_any_case() {
        let letters: String = ('а'..='я').chain('a'..='z').chain(['ё']).collect();
        let blurred = blur_case(letters.as_bytes());
        assert_eq!(blurred, blur_case(letters.to_uppercase().as_bytes()));
        assert_ne!(blur_case("Цена".as_bytes()), blur_case("Цель".as_bytes()));
    }
}
