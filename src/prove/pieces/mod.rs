//! A change in parts that can be taken out one by one. A piece is a part that a test should notice:
//! a changed function, or a hunk outside functions. The other parts, such as imports and types, go
//! out only where a piece needs that.

mod compare;
mod hunks;
mod imports;
mod links;
mod outline;
mod render;
mod stub;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use harness_core::model::language::Language;
use harness_core::model::text;
use harness_core::model::text::words;
use harness_core::order;

use self::compare::Comparison;
pub use self::stub::FAILURE as STUB_FAILURE;
use super::sources::{self, ChangedSource};

const SYNTAX: &str = include_str!("syntax.txt");

/// The languages that we have a grammar for. TypeScript counts as JavaScript.
#[derive(Clone, Copy, PartialEq)]
enum SourceLanguage {
    Python,
    JavaScript,
    Rust,
    Go,
    Java,
}

impl SourceLanguage {
    fn of(file: &str) -> Option<Self> {
        match Language::of_file(file)?.name() {
            "python" => Some(Self::Python),
            "javascript" => Some(Self::JavaScript),
            "rust" => Some(Self::Rust),
            "go" => Some(Self::Go),
            "jvm" => Some(Self::Java),
            _ => None,
        }
    }
}

/// How a part is taken out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Undo {
    OldText,
    /// A new statement is deleted.
    Deletion,
    EmptyBody,
    FailingBody,
    /// What the change removed comes back.
    Restoration,
    /// An import that the change removed comes back.
    Import,
}

/// What the change did to a function's parameters and result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SignatureChange {
    Same,
    FitsOldCalls,
    BreaksOldCalls,
}

#[derive(Debug)]
struct PartEdit {
    /// The bytes to replace, in the changed file.
    range: Range<usize>,
    segments: Vec<Segment>,
}

#[derive(Debug)]
enum Segment {
    Text(Vec<u8>),
    /// A stretch of the changed file, in which other parts may be taken out.
    Kept(Range<usize>),
}

#[derive(Debug)]
pub struct ChangePart {
    /// The index of the part's file among the sources.
    pub source: usize,
    pub is_piece: bool,
    pub undo: Undo,
    /// A function's name, with that of its class.
    pub name: Option<String>,
    /// The names by which other code reaches it.
    pub declares: Vec<String>,
    pub signature: SignatureChange,
    /// The parts that go out with it.
    pub needs: Vec<usize>,
    /// For a new constant or variable, the pieces that use it. It has no trial of its own, since
    /// they do not work without it.
    pub users: Vec<usize>,
    /// The part's bytes in the changed file.
    place: Range<usize>,
    edit: PartEdit,
    /// Whether taking the part out replaces, creates or deletes the whole file.
    is_whole_file: bool,
    old_code: String,
    new_code: String,
    old_words: BTreeSet<String>,
    new_words: BTreeSet<String>,
}

impl ChangePart {
    fn new(
        undo: Undo,
        range: Range<usize>,
        segments: Vec<Segment>,
        old_code: String,
        new_code: String,
    ) -> Self {
        Self {
            source: 0,
            is_piece: true,
            undo,
            name: None,
            declares: Vec::new(),
            signature: SignatureChange::Same,
            needs: Vec::new(),
            users: Vec::new(),
            place: range.clone(),
            edit: PartEdit { range, segments },
            is_whole_file: false,
            old_words: words(&old_code).map(str::to_owned).collect(),
            new_words: words(&new_code).map(str::to_owned).collect(),
            old_code,
            new_code,
        }
    }

    /// Whether the word is in the part only after the change.
    pub fn brings(&self, word: &str) -> bool {
        self.new_words.contains(word) && !self.old_words.contains(word)
    }

    /// Whether the word is in the part only before the change.
    pub fn drops(&self, word: &str) -> bool {
        self.old_words.contains(word) && !self.new_words.contains(word)
    }

    pub fn had(&self, word: &str) -> bool {
        self.old_words.contains(word)
    }

    pub fn has(&self, word: &str) -> bool {
        self.new_words.contains(word)
    }

    /// Whether code with these words names something that the part adds.
    pub fn is_new_to(&self, words: &BTreeSet<String>) -> bool {
        let is_added = self.is_new_function() || self.undo == Undo::Deletion;
        is_added && self.declares.iter().any(|name| words.contains(name))
    }

    pub fn is_new_function(&self) -> bool {
        matches!(self.undo, Undo::EmptyBody | Undo::FailingBody)
    }
}

/// The sources with some parts out.
#[derive(Default)]
pub struct CutSources {
    /// Each source's content, in their order. `None` if the file is not there.
    pub contents: Vec<Option<Vec<u8>>>,
    /// The parts that are still in, and their lines.
    pub kept: Vec<(usize, RangeInclusive<usize>)>,
}

pub struct DividedChange<'a> {
    pub sources: &'a [ChangedSource],
    pub parts: Vec<ChangePart>,
}

impl<'a> DividedChange<'a> {
    /// `test_words` are the words of the tests that the change added or changed.
    pub fn of(sources: &'a [ChangedSource], test_words: &BTreeSet<String>) -> Self {
        let mut parts = Vec::new();
        for (at, source) in sources.iter().enumerate() {
            let mut own = parts_of(source);
            order::sort_by_key(&mut own, |part| part.place.start);
            parts.extend(
                own.into_iter()
                    .map(|part| ChangePart { source: at, ..part }),
            );
        }
        links::link(&mut parts, sources, test_words);
        Self { sources, parts }
    }

    /// The indices of the parts that are pieces.
    pub fn pieces(&self) -> Vec<usize> {
        let all = 0..self.parts.len();
        all.filter(|at| self.parts[*at].is_piece).collect()
    }

    pub fn path(&self, part: usize) -> &str {
        &self.sources[self.parts[part].source].path
    }

    /// The part's lines in the changed file. A removed part has the line on which it would come
    /// back.
    pub fn lines(&self, part: usize) -> RangeInclusive<usize> {
        let ChangePart { source, place, .. } = &self.parts[part];
        let text = self.sources[*source].with.as_deref().unwrap_or_default();
        let last_in_text = text.len().saturating_sub(1);
        let first = place.start.min(last_in_text);
        let last = place
            .end
            .saturating_sub(1)
            .max(place.start)
            .min(last_in_text);
        render::line_at(text, first)..=render::line_at(text, last)
    }

    /// A function's name, or else a file and a line.
    pub fn label(&self, part: usize) -> String {
        match &self.parts[part].name {
            Some(name) => name.clone(),
            None => format!("{}:{}", self.path(part), self.lines(part).start()),
        }
    }

    /// These parts and all that they need, in order.
    pub fn with_needed(&self, parts: &[usize]) -> Vec<usize> {
        let mut all = BTreeSet::new();
        let mut waiting = parts.to_vec();
        while let Some(part) = waiting.pop() {
            if all.insert(part) {
                waiting.extend(&self.parts[part].needs);
            }
        }
        all.into_iter().collect()
    }

    pub fn without(&self, out: &[usize]) -> CutSources {
        let mut cut = CutSources::default();
        for (at, source) in self.sources.iter().enumerate() {
            let own = (0..self.parts.len()).filter(|part| self.parts[*part].source == at);
            let (gone, kept): (Vec<usize>, Vec<usize>) = own.partition(|part| out.contains(part));
            if gone.iter().any(|part| self.parts[*part].is_whole_file) {
                cut.contents.push(source.without.clone());
                continue;
            }
            let Some(text) = &source.with else {
                cut.contents.push(None);
                continue;
            };
            // A new function in one file is unused once its caller in another is out.
            let leniency = render::leniency(&source.path, text);
            let mut edits: Vec<&PartEdit> = leniency.iter().collect();
            edits.extend(gone.iter().map(|part| &self.parts[*part].edit));
            let rendered = render::with_edits(text, &edits);
            for part in kept {
                let lines = rendered.lines_of(&self.parts[part].place);
                cut.kept.extend(lines.map(|lines| (part, lines)));
            }
            let mut bytes = rendered.bytes;
            if !gone.is_empty() {
                bytes = render::blank_unused_imports(&source.path, text, bytes);
            }
            cut.contents.push(Some(bytes));
        }
        cut
    }
}

fn parts_of(source: &ChangedSource) -> Vec<ChangePart> {
    if sources::holds_only_styles_or_types(&source.path) {
        return Vec::new();
    }
    let Some(new) = &source.with else {
        return vec![whole_file(source, Undo::Restoration)];
    };
    let old = source.without.as_deref().unwrap_or_default();
    if let Some(parts) = by_grammar(&source.path, old, new) {
        return parts;
    }
    // The lines of UTF-16 do not end at a byte of their own.
    if source.without.is_none() || new.contains(&0) || old.contains(&0) {
        return vec![whole_file(source, Undo::OldText)];
    }
    hunks::parts(&source.path, old, new, 0)
}

fn by_grammar(file: &str, old: &[u8], new: &[u8]) -> Option<Vec<ChangePart>> {
    let mut comparison = Comparison {
        file,
        language: SourceLanguage::of(file)?,
        old: str::from_utf8(old).ok()?,
        new: str::from_utf8(new).ok()?,
        parts: Vec::new(),
    };
    let old = outline::of(file, comparison.old)?;
    let new = outline::of(file, comparison.new)?;
    comparison.compare_files(&old, &new);
    Some(comparison.parts)
}

fn whole_file(source: &ChangedSource, undo: Undo) -> ChangePart {
    let [old, new] =
        [&source.without, &source.with].map(|bytes| bytes.as_deref().unwrap_or_default());
    let range = 0..new.len();
    let mut part = ChangePart::new(
        undo,
        range,
        Vec::new(),
        text::decode(old),
        text::decode(new),
    );
    part.is_whole_file = true;
    part.new_words.extend(source.new_names.iter().cloned());
    if undo == Undo::Restoration {
        let mut items = outline::of(&source.path, &part.old_code).unwrap_or_default();
        items.retain(|item| !matches!(item.kind, outline::OutlineKind::Import { .. }));
        part.declares = items.into_iter().flat_map(|item| item.declares).collect();
        part.declares
            .push(sources::module_name(&source.path).to_owned());
    }
    part
}
