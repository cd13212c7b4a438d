//! `harness status`.

use anyhow::Result;
use serde_json::{Value, json};

use super::session::SessionArgs;
use super::{Exit, needs, term};
use crate::model::class::Layer;
use crate::model::run::Run;
use crate::model::settings::Mode;
use crate::model::text::{clip, count, list};
use crate::read::change::{Content, FileChange};
use crate::session::Session;
use crate::session::assess::Assessment;

const EXAMPLES: &str = "\
Examples:
  harness status           What is pending, and what it still needs
  harness status --short   One line for a status line; empty when nothing is pending

Exit status: 0, or 1 if the journal or the settings are damaged.";

/// Show what is pending and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One line, or none when nothing is pending
    #[arg(long, conflicts_with = "json")]
    short: bool,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn run(Args { short, common }: Args) -> Result<Exit> {
    let session = common.find()?;
    let pending = session.as_ref().and_then(|session| Some((session, Assessment::of(session)?)));
    if short {
        if let Some((session, assessment)) = &pending {
            term::out(&line(session, assessment));
        }
        return Ok(Exit::Fine);
    }
    let warnings = session.as_ref().map(warnings).unwrap_or_default();
    let mut report = json!({
        "session": session.as_ref().map(Session::id), "mode": null, "depth": null,
        "pending": [], "runs": [], "needs": [], "deferral": null, "warnings": warnings,
    });
    if let Some((session, assessment)) = &pending {
        fill(&mut report, session, assessment);
    }
    common.print(&report, || {
        let page = pending
            .as_ref()
            .map_or("Nothing is pending.".to_owned(), |(session, assessment)| page(session, assessment));
        warnings.iter().fold(page, |page, warning| format!("{page}\nwarning: {warning}"))
    })?;
    Ok(if warnings.is_empty() { Exit::Fine } else { Exit::Warning })
}

fn warnings(session: &Session) -> Vec<String> {
    let damaged = session.journal.damaged() as usize;
    let journal = session.journal.store.journal();
    let damage =
        (damaged > 0).then(|| format!("{} has {}", journal.display(), count(damaged, "unreadable line")));
    session.config_problems.iter().cloned().chain(damage).collect()
}

fn line(session: &Session, assessment: &Assessment) -> String {
    let ready = assessment.mode != Mode::Strict && assessment.needs(session, false).is_empty();
    let word = if ready { "verified" } else { "unverified" };
    format!("harness: {} {word} ({})", count(assessment.pending().count(), "file"), assessment.depth.class)
}

fn fill(report: &mut Value, session: &Session, assessment: &Assessment) {
    let file = |change: &FileChange| {
        let (edits, verified) = history(session, change);
        json!({ "path": change.path, "kind": change.kind, "change": verb(change), "edits": edits, "verified": verified })
    };
    report["mode"] = json!(assessment.mode);
    report["depth"] = json!(assessment.depth);
    report["pending"] = assessment.pending().map(file).collect();
    report["runs"] = json!(assessment.receipts(session).current(None));
    report["needs"] = json!(assessment.needs(session, false));
    report["deferral"] = json!(session.state().deferral);
}

fn page(session: &Session, assessment: &Assessment) -> String {
    let Assessment { depth, mode, .. } = assessment;
    let mode = format!("{mode:?}").to_lowercase();
    let mut lines = vec![format!("Pending in session {} ({mode} mode):", session.id())];
    for change in assessment.pending() {
        let (edits, verified) = history(session, change);
        let marks: String = verified.iter().map(|layer| format!(", {} verified", layer.name())).collect();
        lines.push(format!("  {}  {}, {}{marks}", change.path, verb(change), count(edits as usize, "edit")));
    }
    lines.push(format!("Depth: {} by {}", depth.class, depth.explain()));
    lines.extend(
        (!depth.archetypes.is_empty()).then(|| format!("  archetypes: {}", depth.archetypes.join(", "))),
    );
    let unmeasured = depth.unmeasured.iter();
    lines
        .extend(unmeasured.map(|(why, files)| {
            format!("  complexity not measured for {} ({})", list(files, 3), why.name())
        }));
    let runs = assessment.receipts(session).current(None);
    lines.extend((!runs.is_empty()).then(|| "Runs at this content:".to_owned()));
    let run = |run: &&Run| {
        format!("  {:<8}{}", format!("{:?}", run.outcome).to_lowercase(), clip(&run.command_line(), 100))
    };
    lines.extend(runs.iter().map(run));
    lines.extend(session.state().deferral.as_ref().map(|deferral| format!("Deferred: {}", deferral.reason)));
    let needs = assessment.needs(session, false);
    let ready = needs.is_empty() && assessment.mode != Mode::Strict;
    lines.push(if ready { "Ready: the gate opens when the turn ends." } else { "Needed:" }.to_owned());
    lines.extend(needs::steps(assessment, &needs).iter().map(|step| format!("  {step}")));
    lines.join("\n")
}

/// How often the file was changed, and the layers in which its present content is marked as checked.
fn history(session: &Session, change: &FileChange) -> (u32, Vec<Layer>) {
    let Some(tracked) = session.state().files.get(&change.path) else { return (0, Vec::new()) };
    let marks = tracked.verified.iter().filter(|(_, version)| *version == change.after.version());
    (tracked.edits, marks.map(|(layer, _)| *layer).collect())
}

fn verb(change: &FileChange) -> &'static str {
    match (&change.before, &change.after) {
        (Content::Absent, _) => "created",
        (_, Content::Absent) => "deleted",
        _ => "changed",
    }
}
