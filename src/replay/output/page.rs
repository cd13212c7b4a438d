//! A replay as one HTML page. It holds no script and loads nothing, and its policy forbids both.
//! People pass the page on, so it names no home folder.

use std::collections::BTreeMap;

use harness_core::judge::Cause;
use harness_core::model::run::Outcome;
use harness_core::model::text::{count, is_bidi_control};
use harness_core::order;
use harness_core::read::homes::Homes;
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    BlockedTurn, Counts, Row, Summary, TimelineEntry, TimelineKind, TurnRuling, percent, trend,
};

const STYLE: &str = include_str!("page.css");
/// A browser copes with this many timelines, and they fit in a few megabytes.
const MAX_TURNS: usize = 1000;
const OPEN_TURNS: usize = 3;

/// Collects the newest blocked turns.
pub struct HtmlPage {
    turns: BTreeMap<(Option<Timestamp>, usize), Row>,
    offered: usize,
    /// The home folders to hide: the user's own, and those in the recorded sessions.
    homes: Homes,
}

impl HtmlPage {
    pub fn new(homes: Homes) -> Self {
        Self {
            turns: BTreeMap::new(),
            offered: 0,
            homes,
        }
    }

    pub fn add(&mut self, mut row: Row) {
        for text in texts(&mut row) {
            self.homes.learn_from(text);
        }
        if row.block.is_some() {
            self.offered += 1;
            self.turns.insert((row.at, self.offered), row);
        }
        if self.turns.len() > MAX_TURNS {
            self.turns.pop_first();
        }
    }

    pub fn render(mut self, summary: &Summary) -> String {
        for problem in &summary.unreadable.problems {
            self.homes.learn_from(&problem.file);
        }
        for text in self.turns.values_mut().flat_map(texts) {
            *text = self.homes.hide(text);
        }
        let turns = self
            .turns
            .values()
            .rev()
            .filter_map(|row| Some((row, row.block.as_deref()?)));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "harness replay" }
                style { (PreEscaped(STYLE)) }
                main {
                    (heading(summary, &self.homes))
                    (trend::section(&summary.days))
                    (causes(summary))
                    h2 { @if summary.against.is_some() { "Changed verdicts" } @else { "Blocked turns" } }
                    p.soft {
                        @if self.offered == 0 {
                            "None."
                        } @else if self.offered > MAX_TURNS {
                            "The newest " (MAX_TURNS) " of " (self.offered) "; "
                            code { "--json" } " lists them all."
                        } @else {
                            "Newest first. Times are in UTC."
                        }
                    }
                    @for (at, (row, block)) in turns.enumerate() { (turn(row, block, at < OPEN_TURNS)) }
                    (unreadable(summary, &self.homes))
                }
            }
        };
        page.into_string()
            .replace("\r\n", "\n")
            .replace(can_mislead, "\u{fffd}")
            + "\n"
    }
}

/// HTML escaping leaves these characters alone, and they can hide or reorder the text around them.
fn can_mislead(c: char) -> bool {
    (c.is_control() && c != '\n') || is_bidi_control(c)
}

fn share_of_turns(part: usize, counts: Counts) -> String {
    format!("{} of turns", percent(part, counts.turns))
}

/// The texts of a turn that the page shows.
fn texts(row: &mut Row) -> Vec<&mut String> {
    let mut texts = vec![&mut row.transcript];
    let Some(block) = row.block.as_deref_mut() else {
        return texts;
    };
    texts.extend([&mut block.project, &mut block.words, &mut block.reason]);
    texts.extend(&mut block.files);
    for statement in &mut block.statements {
        texts.push(&mut statement.words);
        texts.extend(&mut statement.run);
    }
    texts.extend(block.timeline.iter_mut().map(|moment| &mut moment.text));
    texts
}

fn heading(summary: &Summary, homes: &Homes) -> Markup {
    let counts = summary.counts;
    let period = summary
        .days
        .keys()
        .next()
        .zip(summary.days.keys().next_back());
    let blocked = format!(
        "{}, {} of reports",
        share_of_turns(counts.blocks, counts),
        percent(counts.blocks, counts.reports)
    );
    let tiles = [
        (
            "card",
            "Turns",
            counts.turns,
            format!("in {}", count(summary.sessions, "session")),
        ),
        (
            "card",
            "With code changes",
            counts.turns_with_code_changes,
            share_of_turns(counts.turns_with_code_changes, counts),
        ),
        (
            "card",
            "Reports",
            counts.reports,
            share_of_turns(counts.reports, counts),
        ),
        ("card alarm", "Would be blocked", counts.blocks, blocked),
    ];
    html! {
        h1 { "harness replay" }
        p.soft {
            "Reports of finished work that no run backed"
            @if let Some((first, last)) = period { ", " (first) " to " (last) }
            "."
            @if let Some(against) = &summary.against {
                " Judged under " code { (homes.hide(&against.config)) } ": "
                (against.newly_blocked) " newly blocked, " (against.newly_allowed) " newly allowed."
            }
        }
        .tiles {
            @for (class, label, number, note) in tiles {
                div class=(class) { (label) b { (number) } small { (note) } }
            }
        }
    }
}

fn causes(summary: &Summary) -> Markup {
    let mut causes: Vec<_> = summary.causes.iter().collect();
    order::sort_by_key(&mut causes, |(_, blocks)| std::cmp::Reverse(**blocks));
    html! {
        @if !causes.is_empty() {
            h2 { "Causes" }
            .card.causes {
                @for (&cause, &blocks) in causes {
                    @let share = percent(blocks, summary.counts.blocks);
                    div { b { (TurnRuling::Block(cause).name()) } small { (meaning(cause)) } }
                    .bar { i style={ "width:" (share) } {} }
                    .number { (blocks) small { (share) } }
                }
            }
        }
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

fn turn(row: &Row, block: &BlockedTurn, open: bool) -> Markup {
    html! {
        details.card open[open] {
            summary {
                span { @if let Some(was) = row.was { (badge(was)) " → " } (badge(row.ruling)) }
                q { (block.words) }
                time { (clock(row.at, "%Y-%m-%d %H:%M")) }
            }
            dl {
                dt { "Reason" }
                dd { (block.reason) }
                @if !block.statements.is_empty() {
                    dt { "Statements" }
                    dd { @for statement in &block.statements { (statement) br; } }
                }
                @if !block.files.is_empty() {
                    dt { "Files" }
                    dd { @for file in &block.files { code { (file) } " " } }
                }
                dt { "Project" }
                dd { (block.project) }
                dt { "Transcript" }
                dd { (row.transcript) }
            }
            ol { @for each in &block.timeline { (moment(each)) } }
        }
    }
}

fn badge(ruling: TurnRuling) -> Markup {
    html! { span.badge.bad[ruling.blocks()].good[!ruling.blocks()] { (ruling.name()) } }
}

fn moment(moment: &TimelineEntry) -> Markup {
    let (class, label) = match moment.kind {
        TimelineKind::Prompt => ("asked", "asked"),
        TimelineKind::Said => ("said", "said"),
        TimelineKind::Change => ("change code", "changed"),
        TimelineKind::Run(Outcome::Passed) => ("good code", "passed"),
        TimelineKind::Run(Outcome::Failed) => ("bad code", "failed"),
        TimelineKind::Run(Outcome::Unknown) => ("unsure code", "no result"),
        TimelineKind::Agent => ("said", "delegated"),
        TimelineKind::Note => ("soft", ""),
    };
    html! {
        li class=(class) {
            time { (clock(moment.at, "%H:%M:%S")) }
            b { (label) }
            span { (moment.text) @if moment.by_subagent { " " small { "by a subagent" } } }
        }
    }
}

fn unreadable(summary: &Summary, homes: &Homes) -> Markup {
    html! {
        @if !summary.unreadable.problems.is_empty() {
            h2 { "Not read in full" }
            p.soft { (summary.unreadable.totals()) "." }
            ul.card { @for problem in &summary.unreadable.problems { li { (homes.hide(&problem.to_string())) } } }
        }
    }
}

fn clock(at: Option<Timestamp>, format: &str) -> String {
    at.map(|at| at.strftime(format).to_string())
        .unwrap_or_default()
}
