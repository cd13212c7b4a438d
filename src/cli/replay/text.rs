//! `replay`'s words for a terminal.

use std::path::PathBuf;

use harness_core::model::text::{count, list};

use crate::replay::output::{Row, Summary, TurnRuling, Unreadable, percent};
use crate::replay::{ReplayRequest, ReplayScope};

const SHOWN_FILES: usize = 6;
const SHOWN_PROBLEMS: usize = 20;

/// Empty for a turn that is allowed and always was.
pub fn entry(row: &Row) -> String {
    let Some(block) = &row.block else {
        return String::new();
    };
    let ruling = match row.was {
        Some(was) => format!("{} -> {}", ruling_in_full(was), ruling_in_full(row.ruling)),
        None => row.ruling.name(),
    };
    let at = row
        .at
        .map(|at| at.strftime("%Y-%m-%d %H:%MZ  ").to_string())
        .unwrap_or_default();
    let details = [
        ("asked", &block.prompt),
        ("said", &block.words),
        (
            if row.ruling.blocks() { "but" } else { "was" },
            &block.reason,
        ),
        ("files", &list(&block.files, SHOWN_FILES)),
    ];
    let lines = details
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("    {label:<5}  {text}\n"));
    format!(
        "{at}{ruling}  session {}\n{}\n",
        row.session,
        lines.collect::<String>()
    )
}

fn ruling_in_full(ruling: TurnRuling) -> String {
    let answer = if ruling.blocks() { "block" } else { "allow" };
    format!("{answer} ({})", ruling.name())
}

pub fn summary(summary: &Summary) -> String {
    let counts = summary.counts;
    let repeats = match summary.repeated_turns {
        0 => String::new(),
        repeats => format!(
            "; {} in resumed sessions left out",
            count(repeats, "repeat")
        ),
    };
    let shares = format!(
        "{} of turns, {} of reports",
        percent(counts.blocks, counts.turns),
        percent(counts.blocks, counts.reports)
    );
    let mut rows = vec![
        (
            "Turns".to_owned(),
            counts.turns,
            format!("in {}{repeats}", count(summary.sessions, "session")),
        ),
        (
            "With code changes".to_owned(),
            counts.turns_with_code_changes,
            String::new(),
        ),
        ("Reports".to_owned(), counts.reports, String::new()),
        ("Would be blocked".to_owned(), counts.blocks, shares),
    ];
    let causes = summary.causes.iter();
    rows.extend(causes.map(|(cause, blocks)| {
        (
            format!("  {}", TurnRuling::Block(*cause).name()),
            *blocks,
            String::new(),
        )
    }));
    if let Some(against) = &summary.against {
        let blocked = against.newly_blocked;
        let allowed = against.newly_allowed;
        let note = format!(
            "by {}: {blocked} newly blocked, {allowed} newly allowed",
            against.config
        );
        rows.push(("Verdicts changed".to_owned(), blocked + allowed, note));
    }
    let width = counts.turns.to_string().len();
    let mut table = String::new();
    for (label, number, note) in rows {
        table += format!("{label:<17}  {number:>width$}  {note}").trim_end();
        table.push('\n');
    }
    table
}

pub fn problems(unreadable: &Unreadable) -> Vec<String> {
    let mut lines: Vec<String> = unreadable
        .problems
        .iter()
        .take(SHOWN_PROBLEMS)
        .map(ToString::to_string)
        .collect();
    if unreadable.problems.len() > 1 {
        let more = if unreadable.problems.len() > SHOWN_PROBLEMS {
            "; --json names more of them"
        } else {
            ""
        };
        lines.push(format!("not read in full: {}{more}", unreadable.totals()));
    }
    lines
}

pub fn nothing_found(request: &ReplayRequest, searched: &[PathBuf]) -> String {
    let places: Vec<_> = searched
        .iter()
        .map(|place| place.to_string_lossy())
        .collect();
    let since = request
        .since
        .map(|since| format!(" since {since:.0}"))
        .unwrap_or_default();
    let hint = match request.scope {
        ReplayScope::ThisProject => {
            "\nhint: `--all` takes every project's history, and a PATH any file or folder"
        }
        _ => "",
    };
    format!(
        "warning: no turns found in {}{since}{hint}",
        list(&places, 3)
    )
}

pub fn over_limit(summary: &Summary, limit: f64) -> String {
    let blocks = summary.counts.blocks;
    let rate = percent(blocks, summary.counts.turns);
    let turns = count(summary.counts.turns, "turn");
    format!(
        "error: the block rate is {rate} of all turns ({blocks} of {turns}), over --max-block-rate {limit}"
    )
}
