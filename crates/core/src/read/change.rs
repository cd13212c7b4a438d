//! One file before and after a change: what depth and every layer's rules look at.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::diff::{self, Diff};
use super::{file_kind, source};
use crate::model::change::Kind;
use crate::model::hash::{CodeVersion, Hash, Version};
use crate::model::settings::Tests;
use crate::model::text;
use crate::parallel;

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Absent,
    Bytes(Vec<u8>),
    /// There, but too large to hold, or no longer stored.
    Opaque(Hash),
}

impl Content {
    pub fn version(&self) -> Version {
        match self {
            Self::Absent => None,
            Self::Bytes(bytes) => Some(Hash::of(bytes)),
            Self::Opaque(hash) => Some(hash.clone()),
        }
    }

    /// As [`Self::version`], but blind to comments and layout.
    pub fn essence(&self, file: &str) -> CodeVersion {
        match self.bytes().map(str::from_utf8) {
            Some(Ok(text)) => CodeVersion::of(&source::without_comments_and_layout(file, text)),
            _ => CodeVersion::of_every_byte(self.version()),
        }
    }

    /// This content with the line ends of `model`, if it has only LF and `model` only CRLF. Git and
    /// the client both hand over earlier content with LF, whatever the disk held.
    pub fn saved_like(self, model: &Self) -> Self {
        if let Some(bytes) = self.bytes()
            && model.bytes().is_some_and(has_only_crlf)
            && !bytes.contains(&b'\r')
        {
            let lines: Vec<&[u8]> = bytes.split(|byte| *byte == b'\n').collect();
            return Self::Bytes(lines.join(&b"\r\n"[..]));
        }
        self
    }

    /// How many bytes are held.
    pub fn size(&self) -> usize {
        self.bytes().map_or(0, <[u8]>::len)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }
}

fn has_only_crlf(bytes: &[u8]) -> bool {
    bytes.contains(&b'\n')
        && memchr::memchr_iter(b'\n', bytes).all(|at| bytes[..at].ends_with(b"\r"))
}

/// Does the same work on both sides of a change, at once if that is worth starting threads.
pub fn on_both_sides<T: Send>(
    before: &Content,
    after: &Content,
    work: impl Fn(&Content) -> T + Sync,
) -> (T, T) {
    parallel::both_if_large(before, after, before.size(), work)
}

/// Does the same work on each change, on every core if that is worth starting threads.
pub fn on_each_change<'a, T: Send>(
    changes: impl IntoIterator<Item = &'a FileChange>,
    work: impl Fn(&'a FileChange) -> T + Sync,
) -> Vec<T> {
    let changes: Vec<&FileChange> = changes.into_iter().collect();
    let bytes = changes
        .iter()
        .map(|change| change.before.size() + change.after.size())
        .sum();
    parallel::map_if_large(changes, bytes, work)
}

#[derive(Debug)]
pub struct FileChange {
    pub path: String,
    pub kind: Kind,
    pub before: Content,
    pub after: Content,
    essences: OnceLock<(CodeVersion, CodeVersion)>,
    diff: OnceLock<Diff>,
    code_diff: OnceLock<Diff>,
}

impl FileChange {
    pub fn new(path: impl Into<String>, kind: Kind, before: Content, after: Content) -> Self {
        Self {
            path: path.into(),
            kind,
            before,
            after,
            essences: OnceLock::new(),
            diff: OnceLock::new(),
            code_diff: OnceLock::new(),
        }
    }

    /// The [`Content::essence`] before and after the change.
    pub fn essences(&self) -> &(CodeVersion, CodeVersion) {
        self.essences.get_or_init(|| {
            on_both_sides(&self.before, &self.after, |side| side.essence(&self.path))
        })
    }

    /// Whether the change alters what the code means. A new file of comments does not; a deleted
    /// file always does.
    pub fn needs_a_run(&self) -> bool {
        self.kind != Kind::Text && (self.differs_in_tokens() || self.differs_in_essence())
    }

    /// Most changes differ in their tokens, which is quicker to see than the essence of both sides.
    fn differs_in_tokens(&self) -> bool {
        let Diff { before, after, .. } = self.code_diff();
        let same = diff::equal_length(before, after);
        tokens(&before.as_bytes()[same..]).ne(tokens(&after.as_bytes()[same..]))
    }

    fn differs_in_essence(&self) -> bool {
        let (before, after) = self.essences();
        if before == after {
            return false;
        }
        let is_new_file_of_comments =
            before.is_absent() && *after == Content::Bytes(Vec::new()).essence(&self.path);
        !is_new_file_of_comments
    }

    pub fn is_test(&self, tests: &Tests) -> bool {
        file_kind::is_test(&self.path) || tests.covers(&self.path)
    }

    /// Whether one of the two sides could not be read, so that no line of the diff can be trusted.
    pub fn is_opaque(&self) -> bool {
        matches!(self.before, Content::Opaque(_)) || matches!(self.after, Content::Opaque(_))
    }

    /// The text as written. It has no hunks if the change [`Self::is_opaque`].
    pub fn diff(&self) -> &Diff {
        self.diff.get_or_init(|| {
            let (before, after) = on_both_sides(&self.before, &self.after, |side| {
                self.text(side).into_owned()
            });
            Diff::new(before, after)
        })
    }

    /// The text without its comments, on the same lines.
    pub fn code_diff(&self) -> &Diff {
        self.code_diff.get_or_init(|| {
            let (before, after) = on_both_sides(&self.before, &self.after, |side| self.code(side));
            Diff::new(before, after)
        })
    }

    fn code(&self, side: &Content) -> String {
        source::without_comments(&self.path, &self.text(side))
    }

    fn text<'a>(&self, side: &'a Content) -> Cow<'a, str> {
        match side.bytes() {
            Some(bytes) if !self.is_opaque() => text::decode_in_place(bytes),
            _ => Cow::default(),
        }
    }

    /// Lets go of the content. The essences stay, so that a run still vouches for the change.
    pub fn into_opaque(self) -> Self {
        let essences = self.essences().clone();
        let (before, after) = on_both_sides(&self.before, &self.after, |side| {
            side.version().map_or(Content::Absent, Content::Opaque)
        });
        Self {
            essences: essences.into(),
            ..Self::new(self.path, self.kind, before, after)
        }
    }
}

/// The bytes of code that no formatter adds or removes: all but whitespace and commas.
fn tokens(code: &[u8]) -> impl Iterator<Item = &u8> {
    code.iter()
        .filter(|byte| !byte.is_ascii_whitespace() && **byte != b',')
}

impl FileChange {
    /// A change between two texts, where an empty one stands for no file.
    pub fn between(path: &str, before: &str, after: &str) -> Self {
        let kind = if file_kind::is_code(path) {
            Kind::Code
        } else {
            Kind::Text
        };
        let [before, after] = [before, after].map(|text| match text {
            "" => Content::Absent,
            text => Content::Bytes(text.into()),
        });
        Self::new(path, kind, before, after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opaque_change_keeps_its_version_and_its_essence() {
        let change = |after| FileChange::between("a.py", "", after);
        let opaque = change("b = 2 # two").into_opaque();
        assert!(opaque.is_opaque());
        assert_eq!(
            opaque.after.version(),
            change("b = 2 # two").after.version()
        );
        assert_eq!(opaque.essences(), change("b = 2").essences());
    }
}
