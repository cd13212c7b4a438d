//! `.agent/metaagent-request.md`: a table of functions, a depth and a goal. People fill it in by
//! hand.

use anyhow::{Context, Result, anyhow, bail};
use harness_core::model::text::{self, clip};

use super::wording::KickoffWords;
use crate::planning::kickoff::choices::{
    self, Config, DEPTHS, KickoffRequest, ProjectType, SWITCHES,
};

const ON: &[&str] = &[
    "✓", "✔", "✅", "☑", "√", "+", "[x]", "yes", "y", "true", "on", "1", "да", "вкл", "是",
];
const OFF: &[&str] = &[
    "✗", "✘", "✕", "✖", "❌", "☐", "×", "x", "х", "[]", "no", "n", "false", "off", "0", "нет",
    "выкл", "否",
];
const UNSET: &[&str] = &["", "-", "–", "—", "default"];

const ROWS: [&str; 7] = [
    "ANALYSIS",
    "DESIGN",
    "RED_TEAM",
    "RISK_REGISTER",
    "DECOMPOSITION",
    "SETUP",
    "HANDOFF",
];
const TYPE_ARGUMENT: &str = "project_type";

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Depth,
    Goal,
    Other,
}

const SECTIONS: [(&str, Section); 4] = [
    ("глубина", Section::Depth),
    ("depth", Section::Depth),
    ("цель", Section::Goal),
    ("goal", Section::Goal),
];
const DEPTH_LABELS: [&str; 5] = [
    "значение",
    "value",
    "глубина",
    "глубина проработки",
    "depth",
];

pub fn parse(text: &str) -> Result<KickoffRequest> {
    let text = without_comments(&text.replace("\r\n", "\n").replace('\r', "\n"));
    let mut request = KickoffRequest::default();
    let mut section = Section::Other;
    let mut goal = Vec::new();
    for (at, written) in text.lines().enumerate() {
        let line = text::narrow(written)
            .replace(['*', '`'], "")
            .trim()
            .to_lowercase();
        let heading = line
            .strip_prefix("##")
            .filter(|title| section != Section::Goal || !title.starts_with('#'));
        if let Some(title) = heading {
            let title = title.trim_start_matches(|c: char| !c.is_alphabetic());
            section = SECTIONS
                .iter()
                .find(|(word, _)| title.starts_with(word))
                .map_or(Section::Other, |row| row.1);
        } else if section == Section::Goal {
            goal.push(unescape_heading(written.trim_end()));
            continue;
        }
        if heading.is_some() || !line.starts_with('#') {
            read_line(&line, section, &mut request).with_context(|| format!("line {}", at + 1))?;
        }
    }
    let goal = goal.join("\n").replace("<\\!--", "<!--");
    request.goal = choices::goal(goal.trim().trim_end_matches("\n---"));
    Ok(request)
}

/// The line ends stay, so that lines keep their numbers.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("<!--")
        && let Some((comment, after)) = rest.split_once("-->")
    {
        kept.push_str(before);
        kept.extend(comment.matches('\n'));
        text = after;
    }
    kept + text
}

fn read_line(line: &str, section: Section, request: &mut KickoffRequest) -> Result<()> {
    if line.contains('|') {
        return read_table_line(line, request);
    }
    if request.depth.is_none()
        && let Some(value) = depth_value(line, section)
    {
        request.depth = depth(value)?;
    }
    Ok(())
}

fn read_table_line(line: &str, request: &mut KickoffRequest) -> Result<()> {
    let mut cells = line.trim_start_matches('|').split('|').map(str::trim);
    let name = without_remarks(cells.next().unwrap_or_default())
        .trim()
        .replace([' ', '-'], "_")
        .replace('\\', "")
        .to_uppercase();
    let Some(row) = ROWS.iter().find(|row| **row == name) else {
        return Ok(());
    };
    let mark = cells.next().unwrap_or_default();
    let arguments = cells.next().unwrap_or_default();
    read_row(row, mark, arguments, request)
}

/// The part of the line that states the depth, if the line states it.
fn depth_value(line: &str, section: Section) -> Option<&str> {
    if let Some((label, value)) = line.split_once([':', '='])
        && DEPTH_LABELS.contains(&label.trim_matches(|c: char| !c.is_alphabetic()))
    {
        return Some(value);
    }
    // A line of the legend starts with a range such as `1-3`, which does not parse as a number.
    let starts_with_number = line.split(' ').next()?.parse::<u8>().is_ok();
    (section == Section::Depth && starts_with_number).then_some(line)
}

/// The first integer. `None` for an answer that leaves it to the default.
pub fn depth(text: &str) -> Result<Option<u8>> {
    let text = without_remarks(&text::narrow(text)).to_lowercase();
    let text = text.trim_matches([' ', '\t', '_']);
    if UNSET.contains(&text) {
        return Ok(None);
    }
    let number = text
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty());
    let depth = number
        .and_then(|digits| digits.parse().ok())
        .filter(|depth| DEPTHS.contains(depth) && !text.starts_with(['-', '−']));
    depth.map(Some).ok_or_else(|| {
        anyhow!(
            "the depth is `{}`, but must be a number from 1 to 10",
            clip(text, 40)
        )
    })
}

/// A mark or a word for yes or no. `None` leaves it to the default.
pub fn switch(text: &str) -> Result<Option<bool>> {
    let text = without_remarks(&text::narrow(text))
        .to_lowercase()
        .replace(['\u{fe0f}', '"', '\''], "")
        .replace("[ ]", "[]");
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default().trim_end_matches('.');
    if UNSET.contains(&first) {
        return Ok(None);
    }
    // An unfilled template offers both answers, as in `yes / no`.
    let offers_both = words.next() == Some("/");
    if offers_both || !(ON.contains(&first) || OFF.contains(&first)) {
        bail!("`{}` is neither ✓, ✗, yes nor no", clip(&text, 40));
    }
    Ok(Some(ON.contains(&first)))
}

fn without_remarks(text: &str) -> String {
    let mut parts = text.split('(');
    let first = parts.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(parts.map(|part| part.split_once(')').map_or("", |(_, rest)| rest)))
        .collect()
}

fn read_row(
    name: &'static str,
    mark: &str,
    arguments: &str,
    request: &mut KickoffRequest,
) -> Result<()> {
    let own = SWITCHES
        .iter()
        .find(|known| known.row == name && known.argument().is_none());
    match (switch(mark).context(name)?, own) {
        (Some(on), Some(own)) => request.switches.push((own.key, on)),
        (Some(false), None) => request.rows_off.push(name),
        _ => {}
    }
    // The type is sometimes written inside a remark, or beside the mark.
    let spaced = format!("{mark} {arguments}")
        .replace('\\', "")
        .replace(['=', ':'], " = ");
    let words: Vec<&str> = spaced
        .split(|c: char| c.is_whitespace() || ",;、()".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    for (at, key) in words.iter().enumerate() {
        let value = match words[at + 1..] {
            // In `a= b=yes`, the word `b` is the next key and `a` has no value.
            ["=", _, "=", ..] | ["="] => "",
            ["=", value, ..] => value,
            _ => continue,
        };
        let key = key.replace('-', "_");
        if let Some(known) = SWITCHES.iter().find(|known| known.argument() == Some(&key)) {
            request
                .switches
                .extend(switch(value).context(key)?.map(|on| (known.key, on)));
        } else if key == TYPE_ARGUMENT && !UNSET.contains(&value) {
            let project_type = ProjectType::named(value).with_context(|| {
                format!(
                    "{TYPE_ARGUMENT} is `{}`, but must be new, existing or scaffold",
                    clip(value, 40)
                )
            })?;
            request.project_type = Some(project_type);
        }
    }
    Ok(())
}

pub fn render(config: &Config, goal: &str, date: &str, wording: &KickoffWords) -> String {
    let KickoffWords {
        settings,
        columns,
        depth,
        value,
        goal: goal_title,
        ..
    } = wording;
    format!(
        "# MetaAgent Request\n# Auto-generated from user interview on {date}\n\n\
         ## {settings}\n\n| {columns} |\n|---|---|---|\n{}\n\
         ## {depth}\n\n**{value}:** {}\n\n## {goal_title}\n\n{}",
        ROWS.map(|row| render_row(row, config)).concat(),
        config.depth,
        goal.replace("<!--", "<\\!--")
            .lines()
            .map(escape_heading)
            .collect::<String>()
    )
}

fn render_row(row: &str, config: &Config) -> String {
    let mut mark = '✓';
    let mut arguments = Vec::new();
    for switch in SWITCHES.iter().filter(|switch| switch.row == row) {
        let is_on = config.on.contains(&switch);
        if let Some(argument) = switch.argument() {
            let answer = if is_on { "yes" } else { "no" };
            arguments.push(format!("{argument}={answer}"));
        } else if !is_on {
            mark = '✗';
        }
    }
    if row == "DESIGN" {
        arguments.push(format!("{TYPE_ARGUMENT}={}", config.project_type.name()));
    }
    if arguments.is_empty() {
        return format!("| {row} | {mark} | — |\n");
    }
    format!("| {row} | {mark} | {} |\n", arguments.join(", "))
}

/// Keeps a line of the goal from opening a section when the file is read back.
fn escape_heading(line: &str) -> String {
    match line.trim_start().strip_prefix(['#', '＃']) {
        Some(rest) => format!("\\#{rest}\n"),
        None => format!("{line}\n"),
    }
}

fn unescape_heading(line: &str) -> &str {
    if line.starts_with("\\#") {
        &line[1..]
    } else {
        line
    }
}
