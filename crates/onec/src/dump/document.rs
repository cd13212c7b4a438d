//! Reads a metadata file into a tree, or says where and why it cannot be read.

use harness_core::model::messages::english;
use roxmltree::{Document, Error, Node};

use crate::bsl::Unparsed;

/// Real forms stay under 60. Rules look at a node's ancestors, so the depth bounds their cost.
const MAX_DEPTH: usize = 256;

pub fn parse(bytes: &[u8]) -> Result<Document<'_>, Unparsed> {
    if matches!(
        bytes,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'<', 0, ..] | [0, b'<', ..]
    ) {
        return Err(Unparsed::at(1, english!("onec.utf16")));
    }
    let text = simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let cause = if error.error_len().is_some() {
            english!("onec.not-utf8")
        } else {
            english!("onec.cut-letter")
        };
        Unparsed::at(line_at(bytes, error.valid_up_to()), cause)
    })?;
    // A DTD is refused, and with it every entity that could expand.
    let document = Document::parse(text).map_err(|error| match error {
        Error::DtdDetected => Unparsed::at(
            line_at(bytes, text.find("<!DOCTYPE").unwrap_or(0)),
            english!("onec.doctype"),
        ),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => Unparsed::at(
            line_at(bytes, text.trim_end().len()),
            english!("onec.open-root"),
        ),
        other => Unparsed::at(other.pos().row as usize, other.to_string()),
    })?;
    match too_deep(&document).map(|node| node.range().start) {
        Some(at) => Err(Unparsed::at(
            line_at(bytes, at),
            english!("onec.deep-elements", limit = MAX_DEPTH),
        )),
        None => Ok(document),
    }
}

fn too_deep<'a>(document: &'a Document) -> Option<Node<'a, 'a>> {
    let mut open_until: Vec<usize> = Vec::new();
    document
        .descendants()
        .filter(Node::is_element)
        .find(|node| {
            let range = node.range();
            while open_until.pop_if(|end| *end <= range.start).is_some() {}
            open_until.push(range.end);
            open_until.len() > MAX_DEPTH
        })
}

/// The line at which a node starts, counted from 1.
pub fn line_of(node: Node) -> usize {
    node.document().text_pos_at(node.range().start).row as usize
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(bytes: &[u8], line: usize, words: &str) {
        let unparsed = parse(bytes).expect_err("the sample is broken");
        assert!(
            unparsed.line == line && unparsed.cause.contains(words),
            "{unparsed:?}"
        );
    }

    #[test]
    fn what_cannot_be_read_has_a_line_and_a_cause() {
        check(b"<a>\n<b/>\n<c>\n", 3, "ends before");
        check(b"<a>\n<b>\n</a>", 3, "expected 'b'");
        check(b"<a>\n\xC8\xEC\xFF</a>", 2, "not UTF-8");
        check(b"<a>\n\xD0", 2, "inside a letter");
        check(b"\xFF\xFE<\0a\0/\0>\0", 1, "UTF-16");
        check(
            b"\n<!DOCTYPE a [<!ENTITY b \"c\">]><a>&b;</a>",
            2,
            "DOCTYPE",
        );
        check(b"", 1, "root");
        check(
            ("<a>\n".repeat(50_000) + &"</a>".repeat(50_000)).as_bytes(),
            257,
            "256 deep",
        );
    }

    #[test]
    fn a_mark_and_many_siblings_are_no_fault() {
        assert!(
            parse(
                format!(
                    "\u{FEFF}<?xml version=\"1.0\"?>\r\n<a>{}</a>",
                    "<b/>".repeat(999)
                )
                .as_bytes()
            )
            .is_ok()
        );
    }
}
