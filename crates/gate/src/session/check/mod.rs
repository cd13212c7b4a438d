//! `harness check`: runs what a change needs, and writes down what it saw.

mod criteria;
mod fix;
mod layers;
mod lone;
mod project_checks;

use std::path::PathBuf;

use anyhow::Result;
use harness_core::model::class::Layer;
use harness_core::model::event::{Event, Receipt};
use harness_core::model::finding::{Finding, Rule};
use harness_core::model::progress::Progress;
use harness_core::model::run::{self, Run, RunKind};
use harness_core::order;
use harness_core::read::change::FileChange;

use super::{Kit, Session, known_failures};
use crate::check::checker::{BuiltInRun, CheckJob, Checker, LayerOutcome};
use crate::check::commands::CommandResult;
use crate::check::depth::Depth;
use crate::check::evidence::syntax::render_masked;
use crate::check::evidence::{EvidenceRecord, proof};
use crate::check::subject::{self, CheckSubject, GitRange};
use crate::check::{hygiene, levels, weakened};
use crate::config::sources;
use crate::sys::faults;

pub struct CheckRequest {
    pub paths: Vec<PathBuf>,
    pub base: Option<String>,
    pub staged: bool,
    /// None means all.
    pub layers: Vec<Layer>,
    pub session: Option<String>,
    /// Mend what has one safe repair first.
    pub fix: bool,
}

impl CheckRequest {
    pub fn wants(&self, layer: Layer) -> bool {
        self.layers.is_empty() || self.layers.contains(&layer)
    }
}

pub struct CheckReport {
    pub root: PathBuf,
    pub files: usize,
    /// How many of them have a change, from which the depth is measured.
    pub changed: usize,
    pub depth: Depth,
    pub findings: Vec<Finding>,
    pub checks: Vec<CommandResult>,
    /// The files that `--fix` rewrote.
    pub fixed: Vec<String>,
    pub evidence: Vec<EvidenceRecord>,
    /// What could not be checked, and what is wrong with the settings.
    pub warnings: Vec<String>,
}

/// Every built-in rule.
pub fn catalogue(checker: &dyn Checker) -> Vec<&'static Rule> {
    [
        hygiene::rules(checker),
        weakened::RULES.to_vec(),
        checker.rules(),
    ]
    .concat()
}

pub fn run(kit: Kit, request: &CheckRequest, progress: &dyn Progress) -> Result<CheckReport> {
    let (root, named) = subject::locate(&request.paths)?;
    let range = GitRange {
        base: request.base.as_deref(),
        staged: request.staged,
    };
    let wanted =
        !range.is_given() || request.session.is_some() || kit.host.current_session().is_some();
    let mut session = if wanted {
        Session::find_from(kit, &root, request.session.as_deref())?
    } else {
        None
    };
    let root = match &session {
        Some(session) if named.is_empty() => session.root.clone(),
        _ => root,
    };
    session.take_if(|session| session.root != root);
    let loaded = sources::load(&root);
    let settings = session
        .as_ref()
        .map_or(loaded.settings, |session| session.settings().clone());
    let find = |session: Option<&Session>| {
        let changes = || session.map(Session::changes).unwrap_or_default();
        CheckSubject::find(kit.checker, &root, &settings, changes, &named, range)
    };
    let fixed = if request.fix {
        fix::run(&find(session.as_ref())?, session.as_mut())?
    } else {
        Vec::new()
    };
    let subject = find(session.as_ref())?;
    let depth = kit.checker.deepen(
        Depth::in_full(&subject.changes, &settings),
        &subject.changes,
        &settings,
    );
    let files = subject.paths().len();
    let versions = session
        .as_ref()
        .map(|session| subject.versions(session.changes()));

    let mut outcome = LayerOutcome {
        records: vec![proof::scope(&depth, files, &loaded.stamp)],
        warnings: loaded.problems,
        findings: Vec::new(),
    };
    outcome.records.push(proof::sentinel(kit.checker));
    if request.wants(Layer::Hygiene) {
        outcome.add(layers::hygiene(&subject, progress));
    }
    let mut checks = Vec::new();
    if request.wants(Layer::Code) {
        let mut lone = None;
        if session.is_none() && loaded.adopted && !request.staged {
            lone = lone::before(kit, &root, &settings, range.base);
        }
        checks = project_checks::run(&subject, session.as_mut(), progress)?;
        if let Some(lone) = lone
            && let Err(fault) = lone::record(kit, &root, lone, &checks)
        {
            // A checkout that cannot be written to is still checked.
            faults::log("check", &format!("{fault:#}"));
        }
        if loaded.adopted {
            known_failures::note(
                &root,
                checks.iter().filter_map(|checked| checked.run.as_ref()),
            );
        }
        // Named paths and a base ask about those, and not about the session's work.
        if named.is_empty() && !range.is_given() {
            let tried = criteria::run(kit, &root, session.as_mut(), progress)?;
            checks.extend(tried.checks);
            outcome.add(tried.outcome);
        }
        outcome.add(layers::code(&subject, session.as_ref(), &checks));
    }
    outcome.warnings.extend(levels::unknown_rules(
        subject.settings,
        &catalogue(kit.checker),
    ));
    levels::apply_to(&mut outcome, subject.settings);
    let (layers, left_out): (Vec<Layer>, Vec<Layer>) = Layer::ALL
        .into_iter()
        .partition(|layer| request.wants(*layer));
    let job = CheckJob {
        subject: &subject,
        depth: &depth,
        layers: &layers,
        is_marked: &|change, layer| is_marked(session.as_ref(), change, layer),
        progress,
        built_in_only: false,
    };
    if let Some(examined) = kit.checker.check(&job, &mut outcome) {
        if examined.passed == Some(true) {
            checks.push(CommandResult::built_in(examined.name));
        }
        if let Some(session) = session.as_mut().filter(|session| session.is_watched()) {
            record_examined(session, &examined, &request.layers)?;
        }
    }
    outcome.records.extend(
        left_out
            .into_iter()
            .map(|layer| EvidenceRecord::skipped(layer, "not_requested")),
    );
    outcome.records.extend(proof::unknowns(&depth));
    if let Some(session) = session.as_mut().filter(|session| session.is_watched()) {
        let files = versions.unwrap_or_default();
        let records = outcome.records.iter().map(render_masked).collect();
        session
            .journal
            .append(None, vec![Event::Checked { files, records }])?;
    }
    let LayerOutcome {
        mut findings,
        records: evidence,
        warnings,
    } = outcome;
    order::sort_by(&mut findings, |a, b| {
        (&a.path, a.line).cmp(&(&b.path, b.line))
    });
    Ok(CheckReport {
        root: root.clone(),
        files,
        changed: subject.changes.len(),
        depth,
        findings,
        checks,
        fixed,
        evidence,
        warnings,
    })
}

/// Whether `harness verify` has marked the file, as it is now, as checked in the layer.
fn is_marked(session: Option<&Session>, change: &FileChange, layer: Layer) -> bool {
    let tracked = session.and_then(|session| session.ledger().files.get(&change.path));
    tracked.is_some_and(|tracked| tracked.verified.contains(&(layer, change.after.version())))
}

fn record_examined(session: &mut Session, examined: &BuiltInRun, layers: &[Layer]) -> Result<()> {
    let mut files = session.content_now();
    files.retain(|file, _| examined.files.contains(file));
    let Some(passed) = examined.passed else {
        return Ok(());
    };
    if files.is_empty() {
        return Ok(());
    }
    let flags: String = layers
        .iter()
        .map(|layer| format!(" --layer {}", layer.name()))
        .collect();
    let outcome = if passed {
        run::Outcome::Passed
    } else {
        run::Outcome::Failed
    };
    let runs = vec![Run::new(
        format!("harness check{flags}"),
        RunKind::Lint,
        outcome,
    )];
    session
        .journal
        .append(None, vec![Event::Receipt(Receipt::on(files, runs))])
        .map(drop)
}
