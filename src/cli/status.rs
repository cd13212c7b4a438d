//! `harness status`.

use anyhow::Result;
use harness_core::judge::{Contradiction, Gap, NeedKind, State};
use harness_core::model::class::Class;
use harness_core::model::class::Layer;
use harness_core::model::event::Event;
use harness_core::model::messages::{say, translate};
use harness_core::model::run::Run;
use harness_core::model::text::list;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::secrets;
use harness_gate::session::assess::Assessment;
use harness_gate::session::{Session, find, release};
use harness_gate::sys::project;
use serde_json::{Value, json};

use super::session::SessionArgs;
use super::{Exit, kit, term, words};

const EXAMPLES: &str = "\
Examples:
  harness status           What is pending, and what it still needs
  harness status --short   One line for a status line; empty when nothing is pending

Exit status: 0, or 1 if the journal or the settings are damaged.";

/// Show which changes have not been checked yet, and what to run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct StatusArgs {
    /// One line, or none when nothing is pending
    #[arg(long, conflicts_with = "json")]
    short: bool,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn run(StatusArgs { short, common }: StatusArgs) -> Result<Exit> {
    let session = common.find()?;
    let pending = session
        .as_ref()
        .map(|session| (session, Assessment::of(session)))
        .filter(|(_, assessment)| assessment.is_open());
    if short {
        if let Some((session, assessment)) = &pending {
            term::out(&short_line(session, assessment));
        }
        return Ok(Exit::Fine);
    }
    let warnings = secrets::masked_copy(&warnings(session.as_ref())?)?;
    // With nothing pending no session is chosen, but the last session's report is still of
    // interest.
    let statements = match &session {
        Some(session) => session.ledger().report.clone(),
        None => latest_open_session()
            .map(|latest| latest.ledger().report.clone())
            .unwrap_or_default(),
    };
    let statements = secrets::masked_copy(&statements)?;
    let mut report = json!({
        "statements": statements,
        "session": session.as_ref().map(Session::id),
        "mode": null,
        "depth": null,
        "pending": [],
        "runs": [],
        "needs": [],
        "deferral": null,
        "warnings": warnings,
        "paused": session.as_ref().is_some_and(|session| session.ledger().paused),
    });
    if let Some((session, assessment)) = &pending {
        add_pending_to_json(&mut report, session, assessment);
    }
    common.print(&report, || {
        let mut lines = vec![match &pending {
            Some((session, assessment)) => page(session, assessment),
            None => idle_page(session.as_ref()),
        }];
        if !statements.is_empty() {
            lines.push(say!("status.last-report").to_owned());
        }
        for statement in &statements {
            lines.push(format!("  {}", translate(&statement.to_string())));
        }
        lines.extend(warnings.iter().map(|text| say!("label.warning", text)));
        lines.join("\n")
    })?;
    Ok(if warnings.is_empty() {
        Exit::Fine
    } else {
        Exit::Warning
    })
}

/// The newest session of the project, unless it has ended.
fn latest_open_session() -> Option<Session> {
    let root = project::root_for_terminal().ok()?;
    let latest = Session::all(kit(), &root).ok()?.pop();
    latest.filter(|latest| !latest.ledger().closed)
}

/// The page when nothing is pending. Without a session, it names the files that others left.
fn idle_page(session: Option<&Session>) -> String {
    let mut lines = vec![say!("nothing-pending").to_owned()];
    if let Some(session) = session {
        if session.ledger().paused {
            lines.push(words::by_hand(&Event::Pause {}));
        }
        return lines.join("\n");
    }
    let others = project::root_for_terminal()
        .and_then(|root| Session::all(kit(), &root))
        .unwrap_or_default();
    let left = others
        .iter()
        .rev()
        .map(|other| (other.id(), other.pending()))
        .filter(|(_, files)| !files.is_empty());
    for (id, files) in left.take(3) {
        lines.push(say!(
            "status.left",
            id = format_args!("{:.8}", id),
            files = list(&files, 3)
        ));
    }
    lines.join("\n")
}

/// A strict gate's need for a release is left out, because the field `mode` already tells it.
fn need_as_json(gap: &Gap) -> Option<Value> {
    let stale = gap.state.stale_files();
    Some(match (&gap.need.kind, &gap.state) {
        (NeedKind::Run(_), State::Failed(run)) => json!({ "need": "pass", "run": run }),
        (NeedKind::Run(_), state) => {
            let suggestion = gap.next.as_ref().map(Run::command_line);
            json!({ "need": "run", "suggestion": suggestion, "last": state.run(), "stale": stale })
        }
        (NeedKind::Check(check), _) => {
            json!({ "need": "check", "name": check.name, "command": check.command_line(), "stale": stale })
        }
        (NeedKind::Verifier, _) => json!({ "need": "verifier" }),
        (NeedKind::Criterion { id, command }, state) => {
            json!({ "need": "criterion", "id": id, "command": command, "failed": state.failed_run().is_some() })
        }
        (NeedKind::Repair(finding), _) => json!({ "need": "repair", "finding": finding }),
        (_, State::Contradicted(Contradiction::EditedContract(file))) => {
            json!({ "need": "acceptance", "file": file })
        }
        _ => return None,
    })
}

fn warnings(session: Option<&Session>) -> Result<Vec<String>> {
    Ok(match session {
        Some(session) => session
            .config_problems
            .iter()
            .cloned()
            .chain(session.trouble())
            .collect(),
        None => find::troubles(kit(), &project::root_for_terminal()?),
    })
}

fn short_line(session: &Session, assessment: &Assessment) -> String {
    let count = assessment.pending().count();
    let class = assessment.depth.class;
    if assessment.needs(session).is_empty() {
        return say!("status.short-ready", count, class);
    }
    say!("status.short-open", count, class)
}

fn add_pending_to_json(report: &mut Value, session: &Session, assessment: &Assessment) {
    report["mode"] = json!(assessment.mode);
    report["depth"] = json!(assessment.depth);
    report["pending"] = assessment
        .pending()
        .map(|change| file_as_json(session, change))
        .collect();
    report["runs"] = json!(assessment.ledger.fresh());
    report["needs"] = assessment
        .needs(session)
        .iter()
        .filter_map(need_as_json)
        .collect();
    report["deferral"] = json!(session.ledger().deferral);
}

fn file_as_json(session: &Session, change: &FileChange) -> Value {
    let (edits, verified) = history(session, change);
    json!({
        "path": change.path,
        "kind": change.kind,
        "change": verb(change),
        "edits": edits,
        "verified": verified,
    })
}

fn page(session: &Session, assessment: &Assessment) -> String {
    let Assessment { depth, mode, .. } = assessment;
    let mode = if assessment.ledger.paused {
        say!("status.paused").to_owned()
    } else {
        say!("status.mode", mode = format!("{mode:?}").to_lowercase())
    };
    let mut lines = vec![say!("status.pending", id = session.id(), mode)];
    for change in assessment.pending() {
        let (edits, verified) = history(session, change);
        let marks: String = verified
            .iter()
            .map(|layer| say!("status.marked", layer = layer.name()))
            .collect();
        lines.push(format!(
            "  {}  {}, {}{marks}",
            change.path,
            translate(verb(change)),
            say!("status.edits", count = edits)
        ));
    }
    lines.push(say!(
        "status.depth",
        class = depth.class,
        why = depth.explain()
    ));
    if !depth.archetypes.is_empty() {
        let line = say!("status.archetypes", labels = depth.archetypes.join(", "));
        lines.push(format!("  {line}"));
    }
    for (why, files) in &depth.unmeasured {
        let line = say!(
            "status.unmeasured",
            files = list(files, 3),
            why = why.name()
        );
        lines.push(format!("  {line}"));
    }
    lines.extend(run_lines(assessment));
    if let Some(deferral) = &session.ledger().deferral {
        lines.push(say!(
            "status.deferred",
            reason = secrets::mask(&deferral.reason)
        ));
    }
    lines.extend(need_lines(session, assessment));
    lines.join("\n")
}

fn run_lines(assessment: &Assessment) -> Vec<String> {
    let runs = assessment.ledger.fresh();
    if runs.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![say!("status.runs").to_owned()];
    for run in runs {
        let outcome = translate(&format!("{:?}", run.outcome).to_lowercase());
        let command = secrets::excerpt(&run.command_line(), 100);
        lines.push(format!("  {outcome:<8}{command}"));
    }
    lines
}

fn need_lines(session: &Session, assessment: &Assessment) -> Vec<String> {
    let needs = assessment.needs(session);
    let offer = release::offer(session, assessment);
    let heading = if needs.is_empty() {
        say!("status.ready")
    } else {
        say!("status.open")
    };
    let mut lines = vec![heading.to_owned()];
    for gap in &needs {
        if words::is_mended_by_a_check(gap, &needs) {
            lines.push(format!("  {}", words::cause(gap)));
            continue;
        }
        lines.push(format!(
            "  {} {}",
            words::cause(gap),
            words::remedy(gap, offer)
        ));
    }
    let needs_a_verifier = needs.iter().any(|gap| gap.need.kind == NeedKind::Verifier);
    if assessment.depth.class == Class::C3 && !needs_a_verifier {
        lines.push(say!("status.verifier").to_owned());
    }
    lines
}

/// How often the file was changed, and the layers in which its present content is marked as
/// checked.
fn history(session: &Session, change: &FileChange) -> (u32, Vec<Layer>) {
    let Some(tracked) = session.ledger().files.get(&change.path) else {
        return (0, Vec::new());
    };
    let marks = tracked
        .verified
        .iter()
        .filter(|(_, version)| *version == change.after.version());
    (tracked.edits, marks.map(|(layer, _)| *layer).collect())
}

fn verb(change: &FileChange) -> &'static str {
    match (&change.before, &change.after) {
        (Content::Absent, _) => "created",
        (_, Content::Absent) => "deleted",
        _ => "changed",
    }
}
