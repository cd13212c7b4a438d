//! A file's text with some parts taken out.

use std::ops::{Range, RangeInclusive};

use harness_core::model::language::{FileType, SourceGrammar};
use harness_core::order;
use harness_core::read::source;

use super::outline::{self, OutlineKind};
use super::{PartEdit, Segment, SourceLanguage};

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Rendered {
    pub bytes: Vec<u8>,
    /// The stretches of the changed file that are still there, each with where it now starts.
    kept: Vec<(Range<usize>, usize)>,
}

impl Rendered {
    /// The lines on which this stretch of the changed file now stands.
    pub fn lines_of(&self, place: &Range<usize>) -> Option<RangeInclusive<usize>> {
        if place.is_empty() {
            return None;
        }
        Some(self.line_of(place.start)?..=self.line_of(place.end - 1)?)
    }

    fn line_of(&self, byte: usize) -> Option<usize> {
        let (from, start) = self.kept.iter().find(|(from, _)| from.contains(&byte))?;
        Some(line_at(&self.bytes, start + byte - from.start))
    }

    fn copy(&mut self, text: &[u8], range: Range<usize>) {
        self.kept.push((range.clone(), self.bytes.len()));
        self.bytes.extend(&text[range]);
    }

    fn add(&mut self, text: &[u8], range: Range<usize>, edits: &[&PartEdit]) {
        let mut from = range.start;
        for (at, edit) in edits.iter().enumerate() {
            if edit.range.start < from || edit.range.end > range.end {
                continue;
            }
            self.copy(text, from..edit.range.start);
            for segment in &edit.segments {
                match segment {
                    Segment::Text(old) => self.bytes.extend(old),
                    Segment::Kept(inner) => {
                        let mut later = edits[at + 1..].to_vec();
                        later.retain(|edit| edit.range.start < inner.end);
                        self.add(text, inner.clone(), &later);
                    }
                }
            }
            from = edit.range.end;
        }
        self.copy(text, from..range.end);
    }
}

/// Counted from 1.
pub fn line_at(text: &[u8], byte: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[..byte.min(text.len())]).count() + 1
}

pub fn with_edits(text: &[u8], edits: &[&PartEdit]) -> Rendered {
    let mut edits = edits.to_vec();
    // At one place, what is put in comes first, and then the outer of two edits.
    order::sort_by_key(&mut edits, |edit| {
        let range = &edit.range;
        (range.start, !range.is_empty(), usize::MAX - range.end)
    });
    let mut rendered = Rendered::default();
    rendered.add(text, 0..text.len(), &edits);
    rendered
}

/// What keeps a compiler from refusing the file over a name that is now unused, or over an emptied
/// function's type.
pub fn leniency(file: &str, text: &[u8]) -> Option<PartEdit> {
    let line = match FileType::of_file(file).grammar? {
        SourceGrammar::Rust => "#![allow(unused)] ",
        SourceGrammar::TypeScript | SourceGrammar::Tsx => "// @ts-nocheck\n",
        _ => return None,
    };
    let mut at = if text.starts_with(BOM) { BOM.len() } else { 0 };
    if text[at..].starts_with(b"#!/") {
        at = memchr::memchr(b'\n', text)? + 1;
    }
    Some(PartEdit {
        range: at..at,
        segments: vec![Segment::Text(line.into())],
    })
}

/// Go refuses an import that nothing uses, unless it is named `_`. No line moves.
pub fn blank_unused_imports(file: &str, changed: &[u8], rendered: Vec<u8>) -> Vec<u8> {
    if SourceLanguage::of(file) != Some(SourceLanguage::Go) {
        return rendered;
    }
    let mut text = String::from_utf8_lossy(&rendered).into_owned();
    let Some(items) = outline::of(file, &text) else {
        return rendered;
    };
    let code = source::without_comments(file, &text);
    let changed = source::without_comments(file, &String::from_utf8_lossy(changed));
    for item in items.iter().rev() {
        if let (OutlineKind::Import { binding, .. }, Some(name)) = (&item.kind, &item.name)
            && uses_package(&changed, name)
            && !uses_package(&code, name)
            && let Some(quote) = text[binding.clone()].find(['"', '`'])
        {
            text.replace_range(binding.start..binding.start + quote, "_ ");
        }
    }
    text.into_bytes()
}

/// Whether Go code holds `name.Exported`. The dots of a variadic `...name.T` select nothing.
fn uses_package(code: &str, name: &str) -> bool {
    let prefix = format!("{name}.");
    code.match_indices(&prefix).any(|(at, _)| {
        let before = code[..at].trim_end_matches("...");
        let is_in_a_word = before.len() == at
            && before.ends_with(|c: char| c.is_alphanumeric() || "_./\"".contains(c));
        !is_in_a_word && code[at + prefix.len()..].starts_with(char::is_uppercase)
    })
}
