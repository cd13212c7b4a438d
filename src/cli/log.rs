//! `harness log`.

use anyhow::Result;
use serde_json::json;

use super::KIT;
use super::{Exit, term};
use crate::model::accepted::Agreed;
use crate::model::event::{DeferredBy, Event, ReleasedBy};
use crate::model::text::{clip, count, list};
use crate::session::Session;
use crate::session::log::{self, Line};
use crate::sys::project;

const EXAMPLES: &str = "\
Examples:
  harness log                 Every session of this project, oldest first
  harness log --evidence      With the evidence of each release

Exit status: 0, or 1 if a journal has unreadable lines.";

/// Show releases, deferrals, blocks and accepted contracts, with their reasons
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Show each release's evidence records
    #[arg(long)]
    evidence: bool,
    /// Print the history as JSON, evidence included
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let session = args.session.as_deref().map(|id| Session::find(KIT, Some(id))).transpose()?.flatten();
    let root =
        session.as_ref().map_or_else(project::root_for_terminal, |session| Ok(session.root.clone()))?;
    let history = log::read(&root, session.as_ref().map(Session::id))?;
    if args.json {
        term::json(&json!({ "entries": history.lines, "unreadable": history.unreadable }))?;
    } else if history.lines.is_empty() {
        term::out("Nothing is on record yet.");
    } else {
        term::out(&history.lines.iter().map(|line| entry(line, args.evidence)).collect::<String>());
    }
    if history.unreadable > 0 {
        term::err(&format!("warning: the journals have {}", count(history.unreadable, "unreadable line")));
    }
    Ok(if history.unreadable == 0 { Exit::Fine } else { Exit::Warning })
}

fn entry(Line { at, session, event }: &Line, with_evidence: bool) -> String {
    let labelled = |label: &str, items: &[String]| {
        items.iter().map(|item| format!("{label}: {item}")).collect::<Vec<_>>()
    };
    let (verb, files, details): (_, Vec<&String>, _) = match event {
        Event::Release(release) => {
            let by = match release.by {
                ReleasedBy::Receipts => "by its runs".to_owned(),
                ReleasedBy::Evidence => format!(
                    "by evidence: {} observed, {} attested",
                    release.observed.len(),
                    release.attested.len()
                ),
                ReleasedBy::Declaration => {
                    format!("declared: {}", release.reason.as_deref().unwrap_or_default())
                }
            };
            let records =
                [labelled("observed", &release.observed), labelled("attested", &release.attested)].concat();
            let details = [
                vec![format!("{}, {by}", release.class)],
                labelled("left open", &release.gaps),
                if with_evidence { records } else { Vec::new() },
            ];
            ("released", release.files.keys().collect(), details.concat())
        }
        Event::Deferral(deferral) => {
            let by = match deferral.by {
                DeferredBy::Command => "reason",
                DeferredBy::Disclosure => "the agent said",
                DeferredBy::Cap => "at the limit of blocks",
            };
            (
                "deferred",
                deferral.files.iter().collect(),
                [vec![format!("{by}: {}", deferral.reason)], labelled("waived", &deferral.waives)].concat(),
            )
        }
        Event::Block { causes, files } => ("blocked", files.iter().collect(), causes.clone()),
        Event::Verified { layer, files } => {
            ("verified", files.keys().collect(), vec![format!("attested: the {} layer", layer.name())])
        }
        Event::Contract(contract) => {
            let criterion = |agreed: &Agreed| match &agreed.run {
                Some(run) if agreed.passed_before => format!("{}, which already passed: {run}", agreed.id),
                Some(run) => format!("{}: {run}", agreed.id),
                None => format!("{}, with no command: {}", agreed.id, agreed.description),
            };
            let details = [
                contract.criteria.iter().map(criterion).collect(),
                labelled("changed or dropped", &contract.replaces),
            ];
            ("accepted", vec![&contract.file], details.concat())
        }
        _ => return String::new(),
    };
    let head = format!(
        "{}  {session:.8}  {verb:<8}  {}\n",
        at.strftime("%Y-%m-%d %H:%M:%SZ"),
        clip(&list(&files, 4), 300)
    );
    details.iter().fold(head, |text, detail| format!("{text}    {}\n", clip(detail, 600)))
}
