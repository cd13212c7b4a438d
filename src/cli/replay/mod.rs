//! `harness replay`.

mod text;
pub mod values;

use std::path::PathBuf;

use anyhow::{Context, Result};
use harness_core::read::secrets::mask;
use harness_gate::sys::spool::Spool;
use harness_gate::sys::{files, user};
use jiff::Timestamp;

use super::progress::Bar;
use super::{Exit, term, words};
use crate::replay::output::Summary;
use crate::replay::output::page::HtmlPage;
use crate::replay::{self, ReplayRequest, ReplayScope};

const EXAMPLES: &str = "\
Examples:
  harness replay                              This project's history
  harness replay --all --since 30d            Every project's last 30 days
  harness replay --html replay.html           Also write a page with the trend and timelines
  harness replay --against new.toml           The verdicts that another config would change
  harness replay logs --max-block-rate 5%     Fail if more than 5% of the turns would be blocked

Exit status: 0, 1 if no turn is found, 2 if the block rate is too high or a path or the config is wrong.";

/// Show what would have been blocked in your past sessions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReplayArgs {
    /// Transcripts, or folders of them [default: this project's history]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take every project's history
    #[arg(long, conflicts_with = "paths")]
    all: bool,
    /// Only turns since a date (2026-03-01, in UTC), a timestamp, or a time ago (12h, 7d, 4w)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| values::since(text, Timestamp::now()))]
    since: Option<Timestamp>,
    /// Judge under this harness.toml, and show only the turns whose verdict it changes
    #[arg(long, value_name = "CONFIG")]
    against: Option<PathBuf>,
    /// Exit with 2 if more than this share of all turns would be blocked (0.05 or 5%)
    #[arg(long, value_name = "R", value_parser = values::rate)]
    max_block_rate: Option<f64>,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE", value_parser = values::page)]
    html: Option<PathBuf>,
    /// Print the summary and every turn as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: ReplayArgs) -> Result<Exit> {
    let scope = match args.paths {
        _ if args.all => ReplayScope::AllProjects,
        paths if paths.is_empty() => ReplayScope::ThisProject,
        paths => ReplayScope::Paths(paths),
    };
    let timelines = args.html.is_some();
    let request = ReplayRequest {
        hosts: &super::HOSTS,
        scope,
        since: args.since,
        against: args.against,
        timelines,
        explain: words::cause,
    };
    // The turns wait here, because the summary comes first in JSON and the bar must be gone before
    // any output.
    let mut listing = Spool::default();
    let mut separator = "";
    let mut page = HtmlPage::new(user::homes());
    let replayed = replay::run(&request, &Bar::new(), |row| {
        let entry = if args.json {
            format!(
                "{}    {}",
                std::mem::replace(&mut separator, ",\n"),
                serde_json::to_string(&row)?
            )
        } else {
            text::entry(&row)
        };
        if timelines {
            page.add(row);
        }
        listing
            .push(&entry)
            .context("cannot keep the output in a temporary file")
    })?;
    let summary = &replayed.summary;
    let is_empty = summary.counts.turns == 0;
    if args.json {
        print_json(summary, listing)?;
    } else if !is_empty {
        listing.push(&text::summary(summary))?;
        listing.drain(term::out)?;
    }
    for warning in replayed
        .warnings
        .iter()
        .cloned()
        .chain(text::problems(&summary.unreadable))
    {
        term::err(&format!("warning: {}", mask(&warning)));
    }
    if is_empty {
        term::err(&text::nothing_found(&request, &replayed.searched));
        return Ok(Exit::Warning);
    }
    if let Some(file) = &args.html {
        files::write(file, page.render(summary).as_bytes())?;
        term::err(&format!("ok: wrote {}", file.display()));
    }
    match args.max_block_rate {
        Some(limit) if summary.block_rate > limit => {
            term::err(&text::over_limit(summary, limit));
            Ok(Exit::Blocked)
        }
        _ => Ok(Exit::Fine),
    }
}

fn print_json(summary: &Summary, turns: Spool) -> Result<()> {
    let summary = serde_json::to_string_pretty(summary)?.replace('\n', "\n  ");
    term::json_lines(&format!("{{\n  \"summary\": {summary},\n  \"turns\": ["));
    turns.drain(term::json_lines)?;
    term::json_lines("  ]\n}");
    Ok(())
}
