//! Reads reviewers' reports: marks as headings, bullets or table rows, and the issues that must be
//! fixed.

use anyhow::{Result, bail};
use harness_core::model::table;
use harness_core::model::text;
use harness_core::read::secrets::excerpt;

use super::thresholds::{Reports, Reviewer};

const TABLES: &str = include_str!("reports.txt");

const MUST_FIX: &str = "must fix";
const OTHER_ISSUES: [&str; 2] = ["suggest", "question"];
const OVERALL: [&str; 4] = ["overall", "overall score", "总分", "итог"];
const NOTHING: &[&str] = table::list!(TABLES, "nothing");

/// A mark out of 10, as `7`, `7.5/10` or `7,5`, with any remark after it.
pub fn mark(text: &str) -> Option<f64> {
    let (mark, rest) = leading_number(text.trim())?;
    let scale = match rest.trim_start().strip_prefix('/') {
        Some(scale) => leading_number(scale.trim_start())?.0,
        None => 10.0,
    };
    (scale == 10.0 && mark <= 10.0).then_some(mark)
}

/// The number that the text starts with, and the text after it.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let end = text
        .find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',')
        .unwrap_or(text.len());
    let (digits, rest) = text.split_at(end);
    let number = digits.trim_end_matches(['.', ',']).replace(',', ".");
    Some((number.parse().ok()?, rest))
}

/// Adds what a file says, which may be one report or both. `presumed` is whose it is if nothing in
/// it tells.
pub fn read(text: &str, presumed: Reviewer, reports: &mut Reports) -> Result<()> {
    let lines: Vec<String> = text::narrow(text)
        .replace("\r\n", "\n")
        .split(['\n', '\r'])
        .map(str::to_owned)
        .collect();
    let mut speaker = lines
        .iter()
        .find_map(|line| reviewer_of(line))
        .unwrap_or(presumed);
    for (at, line) in lines.iter().enumerate() {
        speaker = reviewer_of(line).unwrap_or(speaker);
        reports.must_fix.extend(must_fix(line, &lines[at + 1..]));
        let Some((label, value)) = labelled(line) else {
            continue;
        };
        let dimension = dimension(&label).map(|(_, name)| name);
        if dimension.is_none() && !OVERALL.contains(&label.as_str()) {
            continue;
        }
        if !is_meant_as_mark(line, &value) {
            continue;
        }
        let Some(mark) = mark(&value) else {
            bail!(
                "line {}: `{}` is not a mark out of 10",
                at + 1,
                excerpt(&value, 40)
            );
        };
        let marks = &mut reports.marks[speaker as usize];
        match dimension.map(|name| (name, marks.of(name))) {
            None => marks.stated = marks.stated.or(Some(mark)),
            Some((name, None)) => marks.dimensions.push((name, mark)),
            Some((name, Some(earlier))) if earlier != mark => {
                bail!(
                    "line {}: {name} has two marks, {earlier} and {mark}",
                    at + 1
                )
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// Tells a mark from a remark such as `correctness: 2 cases are missed`. Only in a heading or a
/// table may words follow a mark that has no scale.
fn is_meant_as_mark(line: &str, value: &str) -> bool {
    let has_scale = value
        .split_whitespace()
        .take(2)
        .any(|word| word.contains('/'))
        && value.contains("10");
    let is_number = value.trim().parse::<f64>().is_ok();
    let is_in_heading_or_table = line.trim_start().starts_with(['#', '|']) && mark(value).is_some();
    let is_one_numeric_word = value.trim_start().starts_with(|c: char| c.is_ascii_digit())
        && value.split_whitespace().count() == 1;
    has_scale || is_number || is_in_heading_or_table || is_one_numeric_word
}

/// The text in lower case, with single spaces for everything that is not a letter or a digit.
fn plain(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ").to_lowercase()
}

/// Without the marks and the number of a heading, a bullet or a row.
fn content(line: &str) -> &str {
    line.trim_start_matches(|c: char| !c.is_alphabetic())
}

fn labelled(line: &str) -> Option<(String, String)> {
    let (label, value) = content(line).split_once([':', '|'])?;
    let value = value
        .split('|')
        .next()
        .unwrap_or_default()
        .replace(['*', '`', '_'], "");
    Some((plain(label.split('(').next().unwrap_or_default()), value))
}

fn dimension(label: &str) -> Option<(Reviewer, &'static str)> {
    for reviewer in Reviewer::BOTH {
        if let Some(name) = reviewer
            .dimensions()
            .iter()
            .find(|name| plain(name) == label)
        {
            return Some((reviewer, name));
        }
    }
    None
}

/// The reviewer whose title or dimension the line names.
fn reviewer_of(line: &str) -> Option<Reviewer> {
    let words = plain(content(line));
    let is_heading = line.trim_start().starts_with('#');
    for reviewer in Reviewer::BOTH {
        let title = reviewer.title().to_lowercase();
        if (is_heading && words.starts_with(&title)) || words == title + " report" {
            return Some(reviewer);
        }
    }
    let (label, _) = labelled(line)?;
    dimension(&label).map(|(reviewer, _)| reviewer)
}

/// The issue on this line, or the ones listed below it.
fn must_fix(line: &str, below: &[String]) -> Vec<String> {
    let cells: Vec<&str> = if line.trim_start().starts_with('|') {
        line.split('|').collect()
    } else {
        vec![line]
    };
    let Some((at, rest)) = cells
        .iter()
        .enumerate()
        .find_map(|(at, cell)| Some((at, after_label(cell)?)))
    else {
        return Vec::new();
    };
    let own = [rest]
        .iter()
        .chain(&cells[at + 1..])
        .map(|part| part.trim())
        .find(|part| !part.is_empty());
    let mut issues = match own {
        Some(issue) => vec![excerpt(issue, 300)],
        None => issues_below(line, below),
    };
    issues.retain(|issue| !NOTHING.contains(&plain(issue).as_str()));
    issues
}

/// The issues under a line that holds only the label: a list, and under a heading also one line of
/// prose before the list.
fn issues_below(label_line: &str, below: &[String]) -> Vec<String> {
    let mut below = below
        .iter()
        .filter(|next| !next.trim().is_empty())
        .peekable();
    let prose = below.next_if(|next| label_line.starts_with('#') && is_prose(next));
    prose
        .into_iter()
        .chain(below.take_while(|next| is_listed_under(label_line, next)))
        .map(|next| excerpt(content(next), 300))
        .collect()
}

/// What follows `MUST FIX`, where that is a label and not the start of a sentence.
fn after_label(text: &str) -> Option<&str> {
    let (label, rest) = content(text).split_at_checked(MUST_FIX.len())?;
    if plain(label) != MUST_FIX {
        return None;
    }
    let mut rest = rest.trim_start_matches(['*', '_', '`', ' ']);
    // A count may follow the label, as in `MUST FIX (2)`.
    if rest.starts_with('(')
        && let Some((_, after_count)) = rest.split_once(')')
    {
        rest = after_count.trim_start_matches(['*', ' ']);
    }
    if !rest.is_empty() {
        rest = rest.strip_prefix([':', ']', '-', '—', '–'])?;
    }
    Some(rest.trim_start_matches(['*', '_', ':', ' ']))
}

fn is_prose(line: &str) -> bool {
    !line.starts_with(['#', '|', '`']) && !is_list_item(line) && after_label(line).is_none()
}

fn is_listed_under(label_line: &str, next: &str) -> bool {
    let words = plain(content(next));
    let is_label =
        OTHER_ISSUES.iter().any(|label| words.starts_with(label)) || after_label(next).is_some();
    let starts_a_list = is_list_item(next) && !is_list_item(label_line);
    !is_label && (indent(next) > indent(label_line) || starts_a_list)
}

fn is_list_item(line: &str) -> bool {
    let start = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", ". ", ") "]
        .iter()
        .any(|mark| start.starts_with(mark))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Reports> {
        let mut reports = Reports::default();
        read(text, Reviewer::Spec, &mut reports).map(|()| reports)
    }

    #[track_caller]
    fn check(text: &str, expected: [Option<f64>; 2]) {
        assert_eq!(
            parse(text).unwrap().marks.map(|marks| marks.overall()),
            expected,
            "{text}"
        );
    }

    #[test]
    fn marks_are_read_in_every_shape() {
        check(
            "### readability: 6/10\n### no_slop: 7/10\n### Overall: 9/10",
            [None, Some(6.5)],
        );
        check(
            "| **Spec Fit** | **7,5 / 10** | fine |\r\n| Completeness | 8.5 |",
            [Some(8.0), None],
        );
        check(
            "### 1. change_safety（变更安全）：８/10 ✅",
            [None, Some(8.0)],
        );
        check(
            "## Evaluator Report\n| **Overall** | **7.4/10** |\n## Spec Compliance Report\nOverall: 8",
            [Some(8.0), Some(7.4)],
        );
        check(
            "Overall: 8/10\n- correctness: 2 cases are missed\n| readability | N/A |",
            [None, Some(8.0)],
        );
        check("Overall: 8/10", [Some(8.0), None]);
    }

    #[test]
    fn a_mark_that_is_none_is_refused_by_its_line() {
        for text in [
            "\nspec_fit: X/10",
            "\n### spec_fit: 11/10",
            "\nspec_fit: 4/5",
            "\nspec_fit: -3/10",
            "spec_fit: 4\nspec_fit: 9",
        ] {
            assert!(
                parse(text).unwrap_err().to_string().starts_with("line 2: "),
                "{text}"
            );
        }
    }

    #[track_caller]
    fn check_issues(text: &str, expected: &[&str]) {
        assert_eq!(parse(text).unwrap().must_fix, expected, "{text}");
    }

    #[test]
    fn only_a_must_fix_that_names_something_counts() {
        check_issues(
            "MUST FIX: a\n- **MUST FIX**: b\n2. **Must-fix：** c\n[MUST FIX] d",
            &["a", "b", "c", "d"],
        );
        check_issues(
            "| no_slop | 6/10 | MUST FIX: a |\n| MUST FIX | b |",
            &["a", "b"],
        );
        check_issues(
            "### MUST FIX (2)\n\n- a\n- b\n\n### SUGGEST\n- c",
            &["a", "b"],
        );
        check_issues("- **MUST FIX:**\n  - a\n- other", &["a"]);
        check_issues(
            "MUST FIX: none of the errors is caught",
            &["none of the errors is caught"],
        );
        check_issues(
            "MUST FIX: None.\n- **MUST FIX**: 无\nMUST FIX:\n- SUGGEST: a\n## MUST FIX\n(none)",
            &[],
        );
        check_issues(
            "There is no MUST FIX: all is well\nMust fix this later, perhaps",
            &[],
        );
    }
}
