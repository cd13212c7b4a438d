//! `harness log`.

use std::collections::BTreeMap;

use anyhow::Result;
use harness_core::model::accepted::Agreed;
use harness_core::model::event::{Deferral, DeferredBy, Event, Release, ReleasedBy};
use harness_core::model::messages::{say, translate};
use harness_core::model::text::{clip, list};
use harness_gate::session::Session;
use harness_gate::session::journal::lines;
use harness_gate::session::log::{self, LogLine, Sequel};
use jiff::Timestamp;
use serde_json::json;

use super::kit;
use super::replay::values;
use super::session::project_root;
use super::words::translated;
use super::{Exit, language, term};

const EXAMPLES: &str = "\
Examples:
  harness log                 Every session of this project, oldest first
  harness log --since 7d      The last week, and what its blocks were worth
  harness log --evidence      With the evidence of each release

Exit status: 0, or 1 if a journal has unreadable lines.";

const SEQUELS: [Sequel; 7] = [
    Sequel::FailedRun,
    Sequel::PassedRun,
    Sequel::CorrectedReport,
    Sequel::Deferral,
    Sequel::Cap,
    Sequel::AnotherBlock,
    Sequel::Nothing,
];

/// Show what was blocked or let through, and what the agent did next
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct LogArgs {
    /// Only since a date (2026-03-01, in UTC), a timestamp, or a time ago (12h, 7d, 4w)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| values::since(text, Timestamp::now()))]
    since: Option<Timestamp>,
    /// Only this session, by the start of its id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Show each release's evidence records
    #[arg(long)]
    evidence: bool,
    /// Print the history as JSON, evidence included
    #[arg(long)]
    json: bool,
}

pub fn run(args: LogArgs) -> Result<Exit> {
    if !args.json {
        language::speak_in_terminal(args.session.as_deref());
    }
    let session = match args.session.as_deref() {
        Some(id) => Session::find(kit(), Some(id))?,
        None => None,
    };
    let root = project_root(session.as_ref())?;
    let mut history = log::read(&root, session.as_ref().map(Session::id), args.since)?;
    for line in &mut history.lines {
        line.event = lines::masked(&line.event)?;
    }
    let sequels: Vec<Sequel> = history
        .lines
        .iter()
        .filter_map(|line| line.followed_by)
        .collect();
    let followed_by: BTreeMap<Sequel, usize> = SEQUELS
        .into_iter()
        .map(|sequel| {
            (
                sequel,
                sequels.iter().filter(|seen| **seen == sequel).count(),
            )
        })
        .collect();
    if args.json {
        let totals =
            json!({ "turns": history.turns, "blocks": sequels.len(), "followed_by": followed_by });
        term::json(
            &json!({ "entries": history.lines, "unreadable": history.unreadable, "totals": totals }),
        )?;
    } else if history.lines.is_empty() && history.turns == 0 {
        term::out(say!("log.empty"));
    } else {
        let mut page: String = history
            .lines
            .iter()
            .map(|line| entry(line, args.evidence))
            .collect();
        page.push('\n');
        page += &say!("log.totals", turns = history.turns, blocks = sequels.len());
        if !sequels.is_empty() {
            page += &sequel_table(&followed_by);
        }
        term::out(page.trim_start());
    }
    if history.unreadable > 0 {
        term::err(&say!("log.unreadable", count = history.unreadable));
    }
    Ok(if history.unreadable == 0 {
        Exit::Fine
    } else {
        Exit::Warning
    })
}

/// How often each sequel followed a block. Some rows are shown even at zero.
fn sequel_table(counts: &BTreeMap<Sequel, usize>) -> String {
    let mut table = say!("log.sequels").to_owned();
    for sequel in SEQUELS {
        let number = counts[&sequel];
        if number > 0 || sequel >= Sequel::Cap || sequel == Sequel::CorrectedReport {
            table += &format!("\n{number:>5}  {}", sequel_words(sequel));
        }
    }
    table
}

fn sequel_words(sequel: Sequel) -> &'static str {
    match sequel {
        Sequel::FailedRun => say!("sequel.failed-run"),
        Sequel::PassedRun => say!("sequel.passed-run"),
        Sequel::CorrectedReport => say!("sequel.corrected"),
        Sequel::Deferral => say!("sequel.deferral"),
        Sequel::Cap => say!("sequel.cap"),
        Sequel::AnotherBlock => say!("sequel.block"),
        Sequel::Nothing => say!("sequel.nothing"),
    }
}

/// One event of the history: a line with its time, verb and files, and an indented line for each
/// detail.
fn entry(line: &LogLine, with_evidence: bool) -> String {
    let LogLine {
        at,
        session,
        event,
        followed_by,
    } = line;
    let (verb, files, details): (_, Vec<&String>, _) = match event {
        Event::Release(release) => (
            say!("log.released"),
            release.files.keys().collect(),
            release_details(release, with_evidence),
        ),
        Event::Deferral(deferral) => (
            say!("log.deferred"),
            deferral.files.iter().collect(),
            deferral_details(deferral),
        ),
        Event::Block { causes, files } => {
            let sequel =
                followed_by.map(|sequel| say!("log.followed-by", words = sequel_words(sequel)));
            (
                say!("log.blocked"),
                files.iter().collect(),
                translated(causes).into_iter().chain(sequel).collect(),
            )
        }
        Event::Told { causes, files, .. } => {
            (say!("log.told"), files.iter().collect(), translated(causes))
        }
        Event::Proof(proof) => (
            say!("log.proof"),
            proof.files.iter().map(|file| &file.path).collect(),
            vec![format!(
                "{}: {}",
                translate(proof.verdict.name()),
                proof.reason
            )],
        ),
        Event::Review(review) => (
            say!("log.reviewed"),
            review.content.keys().collect(),
            vec![say!(
                "log.review",
                verdict = review.verdict.name(),
                spec = review.spec_compliance,
                evaluator = review.evaluator
            )],
        ),
        Event::Cancel { file } => (
            say!("log.dropped"),
            vec![file],
            vec![say!("log.cancelled").to_owned()],
        ),
        Event::Pause {} => (say!("log.paused"), Vec::new(), Vec::new()),
        Event::Resume {} => (say!("log.resumed"), Vec::new(), Vec::new()),
        Event::Verified { layer, files } => (
            say!("log.verified"),
            files.keys().collect(),
            vec![say!("log.layer", layer = layer.name())],
        ),
        Event::Contract(contract) => {
            let mut details: Vec<String> = contract.criteria.iter().map(criterion_line).collect();
            details.extend(labelled(say!("log.replaced"), &contract.replaces));
            (say!("log.accepted"), vec![&contract.file], details)
        }
        _ => return String::new(),
    };
    let head = format!(
        "{}  {session:.8}  {verb:<8}  {}",
        at.strftime("%Y-%m-%d %H:%M:%SZ"),
        clip(&translate(&list(&files, 4)), 300)
    );
    let mut text = format!("{}\n", head.trim_end());
    for detail in &details {
        text += &format!("    {}\n", clip(detail, 600));
    }
    text
}

fn release_details(release: &Release, with_evidence: bool) -> Vec<String> {
    let reason = release.reason.as_deref();
    let by = match release.by {
        ReleasedBy::Receipts => say!("log.by-runs").to_owned(),
        ReleasedBy::Evidence => say!(
            "log.by-evidence",
            observed = release.observed.len(),
            attested = release.attested.len()
        ),
        ReleasedBy::Acceptance => {
            let reason = reason.map(|reason| format!(": {reason}"));
            say!("log.by-ok", reason = reason.unwrap_or_default())
        }
        ReleasedBy::Declaration => say!("log.declared", reason = reason.unwrap_or_default()),
    };
    let mut records = labelled(say!("log.observed"), &release.observed);
    records.extend(labelled(say!("log.attested"), &release.attested));
    if !with_evidence {
        records.retain(|record| record.contains("not_run_in_full"));
    }
    let mut details = vec![format!("{}, {by}", release.class)];
    details.extend(labelled(say!("log.left-open"), &translated(&release.gaps)));
    details.extend(records);
    details
}

fn deferral_details(deferral: &Deferral) -> Vec<String> {
    let by = match deferral.by {
        DeferredBy::Command => say!("log.reason"),
        DeferredBy::Disclosure => say!("log.agent-said"),
        DeferredBy::Cap => say!("log.capped"),
    };
    let mut details = vec![format!("{by}: {}", translate(&deferral.reason))];
    details.extend(labelled(say!("log.waived"), &translated(&deferral.waives)));
    details
}

fn criterion_line(agreed: &Agreed) -> String {
    match &agreed.run {
        Some(run) if agreed.passed_before => say!("log.passed-before", id = agreed.id, run),
        Some(run) => format!("{}: {run}", agreed.id),
        None => say!(
            "log.no-command",
            id = agreed.id,
            description = agreed.description
        ),
    }
}

fn labelled(label: &str, items: &[String]) -> Vec<String> {
    items
        .iter()
        .map(|item| format!("{label}: {item}"))
        .collect()
}
