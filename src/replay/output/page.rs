//! A replay as one HTML page. It holds no script and loads nothing, and its policy forbids both.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Block, Moment, MomentKind, Row, Ruling, Summary, percent, trend};
use crate::judge::Cause;
use crate::model::run::Outcome;
use crate::model::text::{count, is_bidi_control};

const STYLE: &str = include_str!("page.css");
/// A browser copes with this many timelines, and they fit in a few megabytes.
const MAX_TURNS: usize = 1000;
const OPEN_TURNS: usize = 3;

/// Collects the newest blocked turns.
#[derive(Default)]
pub struct Page {
    turns: BTreeMap<(Option<Timestamp>, usize), Row>,
    offered: usize,
}

impl Page {
    pub fn add(&mut self, row: Row) {
        if row.block.is_some() {
            self.offered += 1;
            self.turns.insert((row.at, self.offered), row);
        }
        if self.turns.len() > MAX_TURNS {
            self.turns.pop_first();
        }
    }

    pub fn render(&self, summary: &Summary) -> String {
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>harness replay</title>\n<style>\n{STYLE}</style>\n<main>\n"
        );
        page.extend([heading(summary), trend::section(&summary.days), causes(summary)]);
        let title = if summary.against.is_some() { "Changed verdicts" } else { "Blocked turns" };
        let note = match self.offered {
            0 => "None.".to_owned(),
            all if all > MAX_TURNS => {
                format!("The newest {MAX_TURNS} of {all}; <code>--json</code> lists them all.")
            }
            _ => "Newest first. Times are in UTC.".to_owned(),
        };
        page += &format!("<h2>{title}</h2>\n<p class=\"soft\">{note}</p>\n");
        let turns = self.turns.values().rev().filter_map(|row| Some((row, row.block.as_deref()?)));
        page.extend(turns.enumerate().map(|(at, (row, block))| turn(row, block, at < OPEN_TURNS)));
        page + &unreadable(summary) + "</main>\n</html>\n"
    }
}

fn heading(summary: &Summary) -> String {
    let counts = summary.counts;
    let period = summary.days.keys().next().zip(summary.days.keys().next_back());
    let period = period.map(|(first, last)| format!(", {first} to {last}")).unwrap_or_default();
    let against = summary.against.as_ref().map(|against| {
        let (config, blocked, allowed) =
            (escape(&against.config), against.newly_blocked, against.newly_allowed);
        format!(" Judged under <code>{config}</code>: {blocked} newly blocked, {allowed} newly allowed.")
    });
    let of_turns = |part| format!("{} of turns", percent(part, counts.turns));
    let blocked =
        format!("{}, {} of reports", of_turns(counts.blocks), percent(counts.blocks, counts.reports));
    let tiles = [
        ("", "Turns", counts.turns, format!("in {}", count(summary.sessions, "session"))),
        ("", "With code changes", counts.turns_with_code_changes, of_turns(counts.turns_with_code_changes)),
        ("", "Reports", counts.reports, of_turns(counts.reports)),
        (" alarm", "Would be blocked", counts.blocks, blocked),
    ];
    let tiles = tiles.map(|(class, label, number, note)| {
        format!("<div class=\"card{class}\">{label}<b>{number}</b><small>{note}</small></div>\n")
    });
    format!(
        "<h1>harness replay</h1>\n<p class=\"soft\">Reports of finished work that no run backed{period}.{}</p>\n\
         <div class=\"tiles\">\n{}</div>\n",
        against.unwrap_or_default(),
        tiles.concat()
    )
}

fn causes(summary: &Summary) -> String {
    let mut causes: Vec<_> = summary.causes.iter().collect();
    causes.sort_by_key(|(_, blocks)| std::cmp::Reverse(**blocks));
    let rows: String = causes
        .iter()
        .map(|(cause, blocks)| {
            let (name, share) = (Ruling::Block(**cause).name(), percent(**blocks, summary.counts.blocks));
            format!(
                "<div><b>{name}</b><small>{}</small></div><div class=\"bar\"><i style=\"width:{share}\"></i></div>\
                 <div class=\"number\">{blocks}<small>{share}</small></div>\n",
                meaning(**cause)
            )
        })
        .collect();
    if rows.is_empty() {
        rows
    } else {
        format!("<h2>Causes</h2>\n<div class=\"card causes\">\n{rows}</div>\n")
    }
}

fn meaning(cause: Cause) -> &'static str {
    match cause {
        Cause::NothingRan => "Nothing ran on the changed code",
        Cause::Stale => "The run came before the last change",
        Cause::Failed => "A check failed and has not passed since",
        Cause::UnknownOutcome => "The result of the run is not known",
        Cause::Refuted => "The session shows a statement to be untrue",
        Cause::Policy => "The settings ask for more",
        Cause::TestsNotRun => "Tests are said to pass, and none ran",
    }
}

fn turn(row: &Row, block: &Block, open: bool) -> String {
    let badge = |ruling: Ruling| {
        format!(
            "<span class=\"badge {}\">{}</span>",
            if ruling.blocks() { "bad" } else { "good" },
            ruling.name()
        )
    };
    let badges = row.was.map(|was| badge(was) + " → ").unwrap_or_default() + &badge(row.ruling);
    let files: Vec<String> =
        block.files.iter().map(|file| format!("<code>{}</code>", escape(file))).collect();
    let facts = [
        ("Reason", escape(&block.reason)),
        (
            "Statements",
            block
                .statements
                .iter()
                .map(|statement| escape(&statement.to_string()))
                .collect::<Vec<_>>()
                .join("<br>"),
        ),
        ("Files", files.join(" ")),
        ("Project", escape(&block.project)),
        ("Transcript", escape(&row.transcript)),
    ];
    format!(
        "<details class=\"card\"{}>\n<summary><span>{badges}</span><q>{}</q><time>{}</time></summary>\n\
         <dl>{}</dl>\n<ol>\n{}</ol>\n</details>\n",
        if open { " open" } else { "" },
        escape(&block.words),
        clock(row.at, "%Y-%m-%d %H:%M"),
        facts.map(|(name, value)| format!("<dt>{name}</dt><dd>{value}</dd>")).concat(),
        block.timeline.iter().map(moment).collect::<String>(),
    )
}

fn moment(moment: &Moment) -> String {
    let (class, label) = match moment.kind {
        MomentKind::Prompt => ("asked", "asked"),
        MomentKind::Said => ("said", "said"),
        MomentKind::Change => ("change code", "changed"),
        MomentKind::Run(Outcome::Passed) => ("good code", "passed"),
        MomentKind::Run(Outcome::Failed) => ("bad code", "failed"),
        MomentKind::Run(Outcome::Unknown) => ("unsure code", "no result"),
        MomentKind::Agent => ("said", "delegated"),
        MomentKind::Note => ("soft", ""),
    };
    let by = if moment.by_subagent { " <small>by a subagent</small>" } else { "" };
    let (at, text) = (clock(moment.at, "%H:%M:%S"), escape(&moment.text));
    format!("<li class=\"{class}\"><time>{at}</time><b>{label}</b><span>{text}{by}</span></li>\n")
}

fn unreadable(summary: &Summary) -> String {
    let problems = summary.unreadable.problems.iter();
    let items: String =
        problems.map(|problem| format!("<li>{}</li>\n", escape(&problem.to_string()))).collect();
    if items.is_empty() {
        return items;
    }
    let totals = summary.unreadable.totals();
    format!("<h2>Not read in full</h2>\n<p class=\"soft\">{totals}.</p>\n<ul class=\"card\">\n{items}</ul>\n")
}

fn clock(at: Option<Timestamp>, format: &str) -> String {
    at.map(|at| at.strftime(format).to_string()).unwrap_or_default()
}

fn escape(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut escaped, c| {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ if c.is_control() || is_bidi_control(c) => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(c),
        }
        escaped
    })
}
