//! The uuids of objects: well formed, and each used once in a configuration. Only descriptors
//! count, since a flowchart repeats its ids legally.

use std::collections::{BTreeMap, HashSet};

use harness_core::model::finding::Finding;
use harness_core::model::messages::english;
use memchr::memmem;

use super::UUID_DUP;
use super::element::Xml;
use super::file::XmlFile;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UuidUse {
    pub uuid: u128,
    pub line: usize,
}

pub fn parse(text: impl AsRef<[u8]>) -> Option<u128> {
    let text: &[u8; 36] = text.as_ref().try_into().ok()?;
    let mut uuid = 0;
    for (at, &byte) in text.iter().enumerate() {
        if !matches!(at, 8 | 13 | 18 | 23) {
            uuid = uuid << 4 | u128::from(char::from(byte).to_digit(16)?);
        } else if byte != b'-' {
            return None;
        }
    }
    Some(uuid)
}

pub(super) fn collect(file: &mut XmlFile, object: Xml) {
    file.checked.scopes.insert(UUID_DUP.scope);
    for (node, text) in object
        .descendants()
        .filter_map(|node| Some((node, node.attribute("uuid")?)))
    {
        match parse(text) {
            Some(uuid) => file.checked.uuids.push(UuidUse {
                uuid,
                line: file.line(node),
            }),
            None => file.error(node, english!("xml.not-a-uuid", text)),
        }
    }
}

/// Whether a file may use one of these. It is far cheaper than parsing, and errs only towards yes.
pub fn may_use(bytes: &[u8], wanted: &HashSet<u128>) -> bool {
    memmem::find_iter(bytes, b"uuid").any(|at| {
        let value = bytes[at + 4..]
            .trim_ascii_start()
            .strip_prefix(b"=")
            .map(<[u8]>::trim_ascii_start);
        value
            .and_then(|value| parse(value.get(1..37)?))
            .is_some_and(|uuid| wanted.contains(&uuid))
    })
}

/// One finding for each of `suspects` whose uuid is among `settled`, or in a suspect before it.
pub fn duplicates(settled: &[(&str, UuidUse)], suspects: &[(&str, UuidUse)]) -> Vec<Finding> {
    let mut first: BTreeMap<u128, (&str, usize)> = settled
        .iter()
        .map(|(file, used)| (used.uuid, (*file, used.line)))
        .collect();
    let mut findings = Vec::new();
    for (file, UuidUse { uuid, line }) in suspects {
        match first.get(uuid) {
            Some((other, at)) => {
                findings.push(UUID_DUP.at(file, *line, english!("xml.uuid-twice", other, at)));
            }
            None => {
                first.insert(*uuid, (file, *line));
            }
        }
    }
    findings
}
