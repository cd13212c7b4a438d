//! Finds the files that mention the exports in question.
//!
//! The search looks for words and parses nothing, so a handler in XML, a callback in a string and a
//! call in an unparsable module all count. Another method of the same name counts too, which can
//! hide a finding but never makes one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use harness_core::model::finding::Finding;
use harness_core::model::messages::english;
use harness_core::model::text;

use super::exports::{Exports, GROUP_SIZE, Groups, UNRELATED_GROUPS};
use super::signs::{CATCH_ALL, UNUSED_EXPORT};
use crate::bsl::name::{self, Name};
use crate::layout;

const SIEVE_BITS: u32 = 18;
/// How far back from a word its line is read.
const LOOK_BACK: usize = 400;
const DECLARATIONS: &[&str] = &["Процедура", "Функция", "Procedure", "Function"];

/// The index of a module among those asked about, and the index of an export in that module.
type ExportPosition = (usize, usize);

pub struct MentionIndex<'a> {
    asked: &'a [Exports],
    /// Each name in question, with the exports of suspect modules that bear it.
    names: HashMap<Name<'a>, (Name<'a>, Vec<ExportPosition>)>,
    /// A filter that rejects most words before they are case-folded and hashed.
    sieve: Vec<bool>,
}

/// The names in question that one file mentions or declares.
pub struct Mentions<'a> {
    file: &'a str,
    names: HashSet<Name<'a>>,
    declared: HashSet<Name<'a>>,
    /// `Модуль.Метод`, for suspect modules.
    calls: HashSet<ExportPosition>,
}

impl<'a> MentionIndex<'a> {
    pub fn new(asked: &'a [Exports]) -> Self {
        let mut index = Self {
            asked,
            names: HashMap::new(),
            sieve: vec![false; 1 << SIEVE_BITS],
        };
        for (module, exports) in asked.iter().enumerate() {
            let is_suspect = exports.suspect.is_some();
            for (at, export) in exports.list.iter().enumerate() {
                if !is_suspect && !export.needs_a_caller {
                    continue;
                }
                let name = Name(&export.name);
                let (_, places) = index.names.entry(name).or_insert((name, Vec::new()));
                if is_suspect {
                    places.push((module, at));
                }
                index.sieve[slot(export.name.as_bytes())] = true;
            }
        }
        index
    }

    pub fn search(&self, file: &'a str, bytes: &[u8]) -> Mentions<'a> {
        let mut found = Mentions {
            file,
            names: HashSet::new(),
            declared: HashSet::new(),
            calls: HashSet::new(),
        };
        let is_module = layout::is_module(file);
        let mut previous = 0..0;
        let mut at = 0;
        while let Some(gap) = bytes[at..].iter().position(|&byte| starts_word(byte)) {
            let start = at + gap;
            at = start
                + bytes[start..]
                    .iter()
                    .position(|&byte| !IN_WORD[usize::from(byte)])
                    .unwrap_or(bytes.len() - start);
            let before = std::mem::replace(&mut previous, start..at);
            if !self.sieve[slot(&bytes[start..at])] {
                continue;
            }
            let Some((known, places)) = self.names.get(&Name(word_at(bytes, start..at))) else {
                continue;
            };
            let between = bytes[before.end..start].trim_ascii();
            let before = word_at(bytes, before);
            if is_module && is_commented(&bytes[..start]) {
                continue;
            }
            if is_module && between.is_empty() && name::is_any(before, DECLARATIONS) {
                found.declared.insert(*known);
                continue;
            }
            if between == b"." {
                let called = places
                    .iter()
                    .filter(|(module, _)| self.names_suspect_module(before, *module));
                found.calls.extend(called);
            }
            found.names.insert(*known);
        }
        found
    }

    /// A suffix is enough, since a library calls an optional module through a variable:
    /// `МодульОбмен.Начать()`.
    fn names_suspect_module(&self, word: &str, module: usize) -> bool {
        let suspect = self.asked[module].suspect.as_ref();
        suspect.is_some_and(|(module_name, _)| name::ends_with(word, module_name))
    }

    /// Whether more files could still change a verdict.
    pub fn is_open(&self, found: &[Mentions]) -> bool {
        self.asked.iter().any(|exports| exports.suspect.is_some()) || self.lacks_a_caller(found)
    }

    /// Whether some export has not been mentioned yet.
    pub fn lacks_a_caller(&self, found: &[Mentions]) -> bool {
        !self.unused(found).is_empty()
    }

    /// `complete` says that every place which could name an export was searched.
    pub fn judge(&self, found: &[Mentions], complete: bool) -> Vec<Finding> {
        let mut callers: Vec<Vec<(usize, &str)>> = vec![Vec::new(); self.asked.len()];
        for mentions in found {
            for &(module, export) in &mentions.calls {
                callers[module].push((export, mentions.file));
            }
        }
        let mut findings: Vec<Finding> = self
            .asked
            .iter()
            .zip(&callers)
            .filter_map(|(exports, callers)| catch_all(exports, callers))
            .collect();
        if complete {
            findings.extend(self.unused(found));
        }
        findings
    }

    fn unused(&self, found: &[Mentions]) -> Vec<Finding> {
        let mut mentioned: HashSet<&Name> =
            found.iter().flat_map(|mentions| &mentions.names).collect();
        // A name that several modules declare is an interface, and its caller may be a library that
        // is not here.
        let mut seen = HashSet::new();
        mentioned.extend(
            found
                .iter()
                .flat_map(|mentions| &mentions.declared)
                .filter(|name| !seen.insert(*name)),
        );
        let mut findings = Vec::new();
        for exports in self.asked {
            for export in &exports.list {
                if export.needs_a_caller && !mentioned.contains(&Name(&export.name)) {
                    let measured = english!("arch.unused-export", name = export.name);
                    findings.push(UNUSED_EXPORT.at(&exports.path, export.line, &measured));
                }
            }
        }
        findings
    }
}

/// Exports belong together if they are tied inside the module, or if one object uses both.
fn catch_all(exports: &Exports, callers: &[(usize, &str)]) -> Option<Finding> {
    let (module, line) = exports.suspect.as_ref()?;
    let mut groups = Groups::new(exports.list.iter().map(|export| export.group).max()? + 1);
    let mut first_used = BTreeMap::new();
    for &(export, file) in callers {
        let group = exports.list[export].group;
        let caller = layout::owner_of(file).ok_or(file);
        groups.join(group, *first_used.entry(caller).or_insert(group));
    }
    // Neither an export that nobody here calls nor a handler of events says what the module is for.
    let used: HashSet<usize> = callers.iter().map(|(export, _)| *export).collect();
    let mut members: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (index, export) in exports.list.iter().enumerate() {
        if used.contains(&index) && !export.is_triggered {
            let group = groups.find(export.group);
            members.entry(group).or_default().push(&export.name);
        }
    }
    let large = members.values().filter(|names| names.len() >= GROUP_SIZE);
    let large: Vec<String> = large
        .map(|names| english!("arch.group", first = names[0], more = names.len() - 1))
        .collect();
    if large.len() < UNRELATED_GROUPS {
        return None;
    }
    let measured = english!(
        "arch.groups",
        module,
        count = large.len(),
        groups = text::list(&large, 4)
    );
    Some(CATCH_ALL.at(&exports.path, *line, &measured))
}

fn word_at(bytes: &[u8], range: Range<usize>) -> &str {
    str::from_utf8(&bytes[range]).unwrap_or_default()
}

/// Letters, digits and `_`. Quotation marks, dashes and the BOM start with one of the three bytes
/// left out.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | 0x80..)
            && !matches!(byte, 0xC2 | 0xE2 | 0xEF);
        byte += 1;
    }
    table
};

fn starts_word(byte: u8) -> bool {
    IN_WORD[usize::from(byte)] && !(0x80..0xC0).contains(&byte)
}

/// A hash of a word's length and ends, from the bits that both cases of a Russian or English letter
/// share.
fn slot(word: &[u8]) -> usize {
    let ends = caseless_bits(word.first_chunk()) << 4 | caseless_bits(word.last_chunk());
    let mixed = ends.wrapping_add(word.len() as u64);
    (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SIEVE_BITS)) as usize
}

fn caseless_bits(chunk: Option<&[u8; 8]>) -> u64 {
    chunk.map_or(0, |chunk| {
        u64::from_le_bytes(*chunk) & 0x0E0E_0E0E_0E0E_0E0E
    })
}

/// Whether a comment has begun on the last line. After a quote or a `|`, the slashes may be those
/// of an address.
fn is_commented(before: &[u8]) -> bool {
    let near = &before[before.len().saturating_sub(LOOK_BACK)..];
    let line = &near[memchr::memrchr(b'\n', near).map_or(0, |at| at + 1)..];
    let first = line
        .iter()
        .position(|byte| matches!(byte, b'"' | b'|'))
        .unwrap_or(line.len());
    line[..first].windows(2).any(|pair| pair == b"//")
}
