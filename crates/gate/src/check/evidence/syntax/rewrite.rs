//! Puts new records into a report. Every byte that `check` did not write stays, whatever the
//! encoding.

use std::collections::BTreeSet;

use harness_core::model::hash::Hash;

use super::{HEADING, parse, render_record};
use crate::check::evidence::{EvidenceRecord, RecordKind};

/// Opens the line that lists the records of the last `check`, so that the next can tell them from a
/// person's.
const LIST: &str = "<!-- written by harness check:";

/// `None` if the report says that it is UTF-16, and is not.
pub fn rewrite(report: &[u8], records: &[EvidenceRecord]) -> Option<Vec<u8>> {
    let (mark, units) = report.split_at_checked(2).unwrap_or_default();
    let is_little = mark == [0xFF, 0xFE];
    if !is_little && mark != [0xFE, 0xFF] {
        return Some(splice(report, records));
    }
    let (pairs, []) = units.as_chunks::<2>() else {
        return None;
    };
    let units: Vec<u16> = pairs
        .iter()
        .map(|pair| {
            if is_little {
                u16::from_le_bytes(*pair)
            } else {
                u16::from_be_bytes(*pair)
            }
        })
        .collect();
    let text =
        String::from_utf8(splice(String::from_utf16(&units).ok()?.as_bytes(), records)).ok()?;
    let bytes = text.encode_utf16().flat_map(|unit| {
        if is_little {
            unit.to_le_bytes()
        } else {
            unit.to_be_bytes()
        }
    });
    Some(mark.iter().copied().chain(bytes).collect())
}

/// Replaces the records of the last `check`. A report without an evidence section gets one at its
/// end.
fn splice(report: &[u8], records: &[EvidenceRecord]) -> Vec<u8> {
    let end = line_ending(report);
    let last_byte = if end == "\r" { b'\r' } else { b'\n' };
    let lines: Vec<&[u8]> = report.split_inclusive(|byte| *byte == last_byte).collect();
    let texts: Vec<String> = lines.iter().map(|line| trimmed_text(line)).collect();
    let block = render_block(records, end);
    let Some(heading) = texts
        .iter()
        .position(|text| text.eq_ignore_ascii_case(HEADING))
    else {
        let gap = match report.last() {
            None => String::new(),
            Some(last) => blank_line(end, *last == last_byte),
        };
        return [
            report,
            format!("{gap}{HEADING}{end}{end}{block}").as_bytes(),
        ]
        .concat();
    };
    let replaced = replaced_lines(&texts, heading, records);
    let mut new = Vec::new();
    for (at, line) in lines.into_iter().enumerate() {
        if !replaced.contains(&at) {
            new.extend(line);
        }
        if replaced.first() == Some(&at) {
            new.extend(block.bytes());
        } else if replaced.is_empty() && at == heading {
            let is_ended = matches!(line.last(), Some(b'\r' | b'\n'));
            new.extend(blank_line(end, is_ended).bytes());
            new.extend(block.bytes());
        }
    }
    new
}

fn line_ending(report: &[u8]) -> &'static str {
    ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|end| memchr::memmem::find(report, end.as_bytes()).is_some())
        .unwrap_or("\n")
}

fn trimmed_text(line: &[u8]) -> String {
    String::from_utf8_lossy(line)
        .trim_start_matches('\u{feff}')
        .trim()
        .to_owned()
}

/// The line ends that leave one blank line after a line, which may already be ended.
fn blank_line(end: &str, is_ended: bool) -> String {
    end.repeat(if is_ended { 1 } else { 2 })
}

/// The records, one a line, and then the line that lists their hashes.
fn render_block(records: &[EvidenceRecord], end: &str) -> String {
    let mut lines: Vec<String> = records.iter().map(render_record).collect();
    let hashes: Vec<String> = lines.iter().map(|line| short_hash(line)).collect();
    lines.push(format!("{LIST} {} -->", hashes.join(" ")));
    lines.join(end) + end
}

/// The indexes of the lines in the evidence section that the new records replace.
fn replaced_lines(texts: &[String], heading: usize, records: &[EvidenceRecord]) -> BTreeSet<usize> {
    let start = heading + 1;
    let section = texts[start..]
        .iter()
        .take_while(|text| !text.starts_with('#'));
    let list = section.clone().find(|text| text.starts_with(LIST));
    let mut replaced = BTreeSet::new();
    for (offset, text) in section.enumerate() {
        if text.starts_with(LIST)
            || list.is_some_and(|list| list.contains(&short_hash(text)))
            || is_replaced(text, records, list.is_none())
        {
            replaced.insert(start + offset);
        }
    }
    replaced
}

fn short_hash(line: &str) -> String {
    format!(
        "{:.6}",
        Hash::of(line.as_bytes()).digits().unwrap_or_default()
    )
}

/// Whether the line is one record that a new one takes the place of. A report has one scope and one
/// sentinel. Without a list, a tool's record is told by the rules that it names.
fn is_replaced(line: &str, records: &[EvidenceRecord], is_unlisted: bool) -> bool {
    let (found, _) = parse(line);
    let [old] = found.as_slice() else {
        return false;
    };
    if !line.starts_with('[') || !line.ends_with(']') {
        return false;
    }
    records
        .iter()
        .filter(|new| new.kind == old.kind)
        .any(|new| match old.kind {
            RecordKind::Scope | RecordKind::Sentinel => {
                items_of(old, "target") == items_of(new, "target")
            }
            RecordKind::Applied if is_unlisted => ["layer", "scope", "ids"]
                .iter()
                .all(|key| items_of(old, key) == items_of(new, key)),
            _ => render_record(new) == line,
        })
}

fn items_of<'a>(record: &'a EvidenceRecord, key: &str) -> Option<&'a [String]> {
    Some(record.field(key)?.value.items())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BY_HAND: &str =
        "[qg applied: layer=code, scope=logic-review, ids=[qg:CODE-REVIEW], verdict=clean]";

    fn tests(verdict: &str) -> Vec<EvidenceRecord> {
        parse(&format!(
            "[qg applied: layer=code, scope={verdict}, ids=[qg:CHECK-TESTS], verdict=clean]"
        ))
        .0
    }

    #[test]
    fn a_second_check_replaces_its_own_records_and_nothing_else() {
        let first = rewrite(b"# \xce\xf2\r\n", &tests("old")).unwrap();
        let added = format!("Tried on staging.\r\n{BY_HAND}\r\n# Next\r\n");
        let second = rewrite(&[&first, added.as_bytes()].concat(), &tests("new")).unwrap();
        assert_eq!(
            second,
            [
                &rewrite(b"# \xce\xf2\r\n", &tests("new")).unwrap(),
                added.as_bytes()
            ]
            .concat()
        );
        assert!(second.starts_with(
            b"# \xce\xf2\r\n\r\n## quality evidence\r\n\r\n[qg applied: layer=code, scope=new"
        ));
    }

    #[test]
    fn a_report_of_version_1_loses_the_tools_record_and_keeps_the_persons() {
        let old = render_record(&tests("tests")[0]).replace("clean", "violation:qg:CHECK-TESTS");
        let new = rewrite(
            format!("{HEADING}\n\n{old}\n{BY_HAND}").as_bytes(),
            &tests("tests"),
        )
        .unwrap();
        let new = String::from_utf8(new).unwrap();
        assert!(
            new.ends_with(BY_HAND) && !new.contains("violation"),
            "{new}"
        );
    }

    #[test]
    fn utf_16_stays_so_and_is_refused_if_it_is_broken() {
        let wide = |text: &str| {
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>()
        };
        let plain =
            String::from_utf8(rewrite("\u{feff}Отчёт\n".as_bytes(), &tests("a")).unwrap()).unwrap();
        assert_eq!(
            rewrite(&wide("\u{feff}Отчёт\n"), &tests("a")),
            Some(wide(&plain))
        );
        assert_eq!(rewrite(b"\xff\xfe\x00\xd8", &[]), None);
    }
}
