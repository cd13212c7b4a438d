//! Holds the outlines of a file before and after the change against each other, and gives the parts
//! that differ.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::ops::Range;

use harness_core::model::text::words;
use harness_core::read::source;
use harness_gate::check::grammar;

use super::outline::{Header, OutlineItem, OutlineKind};
use super::{ChangePart, Segment, SignatureChange, SourceLanguage, Undo, hunks, render};

const CONSTRUCTORS: [&str; 2] = ["__init__", "constructor"];

pub struct Comparison<'a> {
    pub file: &'a str,
    pub language: SourceLanguage,
    pub old: &'a str,
    pub new: &'a str,
    pub parts: Vec<ChangePart>,
}

/// Where a list of items stands.
#[derive(Clone, Copy, Default)]
struct Nest<'a> {
    /// The name of what holds them; empty at the top of the file.
    owner: &'a str,
    /// Where a removed item comes back if no other is left. `None` in a function or a statement,
    /// which brings it back with its own old text.
    opening: Option<usize>,
}

impl Comparison<'_> {
    pub fn compare_files(&mut self, old: &[OutlineItem], new: &[OutlineItem]) {
        let top = Nest {
            owner: "",
            opening: Some(self.new.len()),
        };
        self.compare(old, new, top);
    }

    fn compare(&mut self, old: &[OutlineItem], new: &[OutlineItem], nest: Nest) {
        let partners = partners(old, new);
        for (item, partner) in new.iter().zip(&partners) {
            match partner {
                Some(at) => self.changed(&old[*at], item, nest),
                None => self.added(item, nest),
            }
        }
        let Some(opening) = nest.opening else {
            return;
        };
        let mut before: Option<&OutlineItem> = None;
        for (at, item) in old.iter().enumerate() {
            match partners.iter().position(|partner| *partner == Some(at)) {
                Some(kept) => before = Some(&new[kept]),
                None => self.removed(item, before, new.first(), opening, nest),
            }
        }
    }

    fn name_in(&self, nest: Nest, item: &OutlineItem) -> String {
        let name = item.name.as_deref().unwrap_or_default();
        match (nest.owner, self.language) {
            ("", _) => name.to_owned(),
            (owner, _) if name.is_empty() => owner.to_owned(),
            (owner, SourceLanguage::Rust) => format!("{owner}::{name}"),
            (owner, _) => format!("{owner}.{name}"),
        }
    }

    fn compare_children(&mut self, old: &[OutlineItem], new: &OutlineItem, nest: Nest) {
        let owner = self.name_in(nest, new);
        let opening = match new.kind {
            OutlineKind::Container { body_start } => Some(body_start + 1),
            _ => None,
        };
        let owner = owner.as_str();
        self.compare(old, &new.children, Nest { owner, opening });
    }

    fn changed(&mut self, old: &OutlineItem, new: &OutlineItem, nest: Nest) {
        match (&old.kind, &new.kind) {
            (_, OutlineKind::Inert | OutlineKind::Import { .. }) => return,
            (OutlineKind::Container { body_start: was }, OutlineKind::Container { body_start })
                if old.shape != new.shape =>
            {
                self.changed_header(old.core_start..*was, new, *body_start);
            }
            (OutlineKind::Container { .. }, OutlineKind::Container { .. }) => {}
            _ if old.shape != new.shape || has_lost_a_child(old, new) => {
                self.changed_text(old, new, nest);
            }
            _ => {}
        }
        self.compare_children(&old.children, new, nest);
    }

    /// A class's parents and decorators change what it does. Rust's generics and bounds are types.
    fn changed_header(&mut self, old: Range<usize>, new: &OutlineItem, body_start: usize) {
        let old = self.old[old].trim_end();
        let header = self.new[new.core_start..body_start].trim_end();
        let range = new.core_start..new.core_start + header.len();
        let part = ChangePart::new(
            Undo::OldText,
            range,
            vec![Segment::Text(old.into())],
            self.code(old),
            self.code(header),
        );
        self.parts.push(ChangePart {
            is_piece: self.language != SourceLanguage::Rust,
            declares: new.declares.clone(),
            ..part
        });
    }

    fn changed_text(&mut self, old: &OutlineItem, new: &OutlineItem, nest: Nest) {
        if matches!(new.kind, OutlineKind::Statement) && self.split_into_hunks(old, new) {
            return;
        }
        let mut part = ChangePart::new(
            Undo::OldText,
            new.core_start..new.range.end,
            self.old_text_around_children(old, new),
            self.own_code(self.old, old),
            self.own_code(self.new, new),
        );
        part.declares = new.declares.clone();
        match (&old.kind, &new.kind) {
            (OutlineKind::Function(was, _), OutlineKind::Function(header, _)) => {
                part.name = Some(self.name_in(nest, new));
                part.signature = signature(was, header);
                if new
                    .declares
                    .iter()
                    .any(|name| CONSTRUCTORS.contains(&&**name))
                {
                    part.declares
                        .extend(words(nest.owner).last().map(str::to_owned));
                }
            }
            (_, OutlineKind::Type) => part.is_piece = self.changes_a_tag(&part),
            _ => {}
        }
        self.parts.push(part);
    }

    /// A string in a type of Go or Rust is a tag or an attribute, as in `json:"id"`, and the
    /// program acts on it.
    fn changes_a_tag(&self, part: &ChangePart) -> bool {
        matches!(self.language, SourceLanguage::Go | SourceLanguage::Rust)
            && string_literals(&part.old_code) != string_literals(&part.new_code)
    }

    /// A long table is one statement, and each changed place in it is a piece. Says whether that
    /// works here.
    fn split_into_hunks(&mut self, old: &OutlineItem, new: &OutlineItem) -> bool {
        if !old.children.is_empty() || !new.children.is_empty() {
            return false;
        }
        let mut parts = hunks::parts(
            self.file,
            &self.old.as_bytes()[old.core_start..old.range.end],
            &self.new.as_bytes()[new.core_start..new.range.end],
            new.core_start,
        );
        if parts.is_empty()
            || !parts
                .iter()
                .all(|part| part.is_piece && self.parses_without(part))
        {
            return false;
        }
        for part in &mut parts {
            let brought = new.declares.iter().filter(|name| part.brings(name));
            part.declares = brought.cloned().collect();
            // One more line in Go's `const ( … )`.
            if !part.declares.is_empty() && part.old_words.is_empty() {
                part.undo = Undo::Deletion;
            }
        }
        self.parts.extend(parts);
        true
    }

    fn parses_without(&self, part: &ChangePart) -> bool {
        let text = render::with_edits(self.new.as_bytes(), &[&part.edit]).bytes;
        grammar::parse(self.file, &String::from_utf8_lossy(&text)).is_some()
    }

    /// A function inside is a piece of its own, and a docstring may hold tests. Both stay as they
    /// are.
    fn old_text_around_children(&self, old: &OutlineItem, new: &OutlineItem) -> Vec<Segment> {
        let partners = partners(&old.children, &new.children);
        let mut segments = Vec::new();
        let mut from = old.core_start;
        for (at, child) in old.children.iter().enumerate() {
            let Some(kept) = partners.iter().position(|partner| *partner == Some(at)) else {
                continue;
            };
            let kept = &new.children[kept];
            if indent(self.old, child.range.start) == indent(self.new, kept.range.start) {
                segments.push(Segment::Text(self.old[from..child.range.start].into()));
                segments.push(Segment::Kept(kept.range.clone()));
                from = child.range.end;
            }
        }
        segments.push(Segment::Text(self.old[from..old.range.end].into()));
        segments
    }

    fn added(&mut self, item: &OutlineItem, nest: Nest) {
        let code = self.own_code(self.new, item);
        match &item.kind {
            OutlineKind::Function(_, Some(stub)) => {
                let undo = if stub.fails {
                    Undo::FailingBody
                } else {
                    Undo::EmptyBody
                };
                let text = vec![Segment::Text(stub.text.clone().into())];
                self.parts.push(ChangePart {
                    name: Some(self.name_in(nest, item)),
                    declares: item.declares.clone(),
                    place: item.range.clone(),
                    ..ChangePart::new(undo, stub.range.clone(), text, String::new(), code)
                });
            }
            OutlineKind::Statement if !only_holds_functions(item) => {
                let filler = match self.language {
                    SourceLanguage::Python => "pass",
                    _ => "",
                };
                let text = vec![Segment::Text(filler.into())];
                let range = item.range.clone();
                let mut part = ChangePart::new(Undo::Deletion, range, text, String::new(), code);
                // A field's name is too common a word to tell who uses it.
                if nest.owner.is_empty() {
                    part.declares = item.declares.clone();
                }
                self.parts.push(part);
            }
            OutlineKind::Inert => return,
            _ => {}
        }
        self.compare_children(&[], item, nest);
    }

    /// The item comes back behind `before`, or else ahead of `first`, or else at `opening`.
    fn removed(
        &mut self,
        item: &OutlineItem,
        before: Option<&OutlineItem>,
        first: Option<&OutlineItem>,
        opening: usize,
        nest: Nest,
    ) {
        let (undo, text) = match &item.kind {
            OutlineKind::Inert => return,
            OutlineKind::Import { alone, .. } => (Undo::Import, alone.as_str()),
            _ => (Undo::Restoration, &self.old[item.range.clone()]),
        };
        let lead = indent(self.old, item.range.start);
        let (at, inserted) = match (before, first) {
            (Some(before), _) => (before.range.end, format!("\n{lead}{text}")),
            (None, Some(first)) => (first.range.start, format!("{text}\n{lead}")),
            (None, None) => (opening, format!("\n{lead}{text}\n")),
        };
        let inserted = vec![Segment::Text(inserted.into())];
        let mut part = ChangePart::new(undo, at..at, inserted, self.code(text), String::new());
        part.declares = item.declares.clone();
        part.is_piece = !matches!(item.kind, OutlineKind::Import { .. } | OutlineKind::Type);
        if matches!(
            item.kind,
            OutlineKind::Function(..) | OutlineKind::Container { .. }
        ) {
            part.name = Some(self.name_in(nest, item));
        }
        if part.declares.is_empty() {
            // Rust's `impl` has no name of its own.
            let inner = item
                .children
                .iter()
                .flat_map(|child| child.declares.clone());
            part.declares = inner.collect();
        }
        self.parts.push(part);
    }

    fn code(&self, text: &str) -> String {
        source::without_comments(self.file, text)
    }

    fn own_code(&self, text: &str, item: &OutlineItem) -> String {
        let mut own = String::new();
        let mut from = item.range.start;
        for child in &item.children {
            own += text.get(from..child.range.start).unwrap_or_default();
            from = child.range.end;
        }
        self.code(&(own + text.get(from..item.range.end).unwrap_or_default()))
    }
}

fn string_literals(code: &str) -> Vec<&str> {
    code.split('"').skip(1).step_by(2).collect()
}

/// As `const api = { get() {…} }`. Without the statement, a test that only imports it would fail.
fn only_holds_functions(statement: &OutlineItem) -> bool {
    let has_other_values = ["(pair", "(call", "(new_expression", "(array"]
        .iter()
        .any(|kind| statement.shape.contains(kind));
    !statement.children.is_empty() && !has_other_values
}

fn has_lost_a_child(old: &OutlineItem, new: &OutlineItem) -> bool {
    let partners = partners(&old.children, &new.children);
    let mut children = old.children.iter().enumerate();
    children.any(|(at, child)| {
        !matches!(child.kind, OutlineKind::Inert) && !partners.contains(&Some(at))
    })
}

fn indent(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}

fn signature(old: &Header, new: &Header) -> SignatureChange {
    if old == new {
        return SignatureChange::Same;
    }
    let gained = new.parameters.get(old.parameters.len()..);
    let fits = old.is_async == new.is_async
        && gained.is_some_and(|gained| gained.iter().all(|parameter| parameter.is_optional))
        && !has_moved_a_parameter(old, new);
    if fits {
        SignatureChange::FitsOldCalls
    } else {
        SignatureChange::BreaksOldCalls
    }
}

fn has_moved_a_parameter(old: &Header, new: &Header) -> bool {
    old.parameters.iter().enumerate().any(|(at, was)| {
        let now = new
            .parameters
            .iter()
            .position(|parameter| parameter.name == was.name);
        now.is_some_and(|now| now != at)
    })
}

/// For each new item, the place of the old one that it continues.
fn partners(old: &[OutlineItem], new: &[OutlineItem]) -> Vec<Option<usize>> {
    // The strictest rule pairs first.
    let rules: [fn(&OutlineItem, &OutlineItem) -> bool; 4] =
        [is_unchanged, has_same_header, is_namesake, is_replacement];
    let mut partners = vec![None; new.len()];
    let mut free: BTreeSet<usize> = (0..old.len()).collect();
    for rule in rules {
        for (item, partner) in new.iter().zip(&mut partners) {
            if partner.is_none()
                && let Some(at) = free.iter().copied().find(|at| rule(&old[*at], item))
            {
                free.remove(&at);
                *partner = Some(at);
            }
        }
    }
    pair_by_place(old, new, &mut partners, free);
    partners
}

fn is_unchanged(a: &OutlineItem, b: &OutlineItem) -> bool {
    a.name == b.name && a.shape == b.shape && is_same_kind(a, b)
}

/// Overloads, and a property's getter and setter, share a name.
fn has_same_header(a: &OutlineItem, b: &OutlineItem) -> bool {
    match (&a.kind, &b.kind) {
        (OutlineKind::Function(was, _), OutlineKind::Function(header, _)) => {
            a.name == b.name && was == header
        }
        _ => false,
    }
}

fn is_namesake(a: &OutlineItem, b: &OutlineItem) -> bool {
    a.name.is_some() && a.name == b.name && is_same_kind(a, b)
}

/// A constant may become a function.
fn is_replacement(a: &OutlineItem, b: &OutlineItem) -> bool {
    a.name.is_some() && a.name == b.name && is_a_value(a) && is_a_value(b)
}

fn may_pair_by_place(a: &OutlineItem, b: &OutlineItem) -> bool {
    (a.name.is_none() || b.name.is_none())
        && a.declares.is_empty() == b.declares.is_empty()
        && matches!(a.kind, OutlineKind::Statement | OutlineKind::Type)
        && is_same_kind(a, b)
}

fn is_same_kind(a: &OutlineItem, b: &OutlineItem) -> bool {
    discriminant(&a.kind) == discriminant(&b.kind)
}

fn is_a_value(item: &OutlineItem) -> bool {
    matches!(
        item.kind,
        OutlineKind::Function(..) | OutlineKind::Statement | OutlineKind::Type
    )
}

/// Statements without a name continue each other if they follow the same item. The most alike go
/// first.
fn pair_by_place(
    old: &[OutlineItem],
    new: &[OutlineItem],
    partners: &mut [Option<usize>],
    mut free: BTreeSet<usize>,
) {
    let mut candidates = Vec::new();
    let mut gap_start = 0;
    for (at, item) in new.iter().enumerate() {
        if let Some(partner) = partners[at] {
            gap_start = partner + 1;
            continue;
        }
        let gap = (gap_start..old.len()).take_while(|was| free.contains(was));
        for was in gap.filter(|was| may_pair_by_place(&old[*was], item)) {
            candidates.push((difference(&old[was], item), at, was));
        }
    }
    candidates.sort_unstable();
    for (_, at, was) in candidates {
        if partners[at].is_none() && free.remove(&was) {
            partners[at] = Some(was);
        }
    }
}

fn difference(a: &OutlineItem, b: &OutlineItem) -> usize {
    let [a, b] = [a, b].map(|item| words(&item.shape).collect::<BTreeSet<&str>>());
    a.symmetric_difference(&b).count()
}
