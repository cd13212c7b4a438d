//! `harness prove`: takes the change out of a scratch copy, and sees whether the tests notice.

mod copy;
mod red;
mod search;
mod sources;
mod trial;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::copy::Copy;
use self::trial::Bench;
use crate::model::change::Kind;
use crate::model::event::{Event, Receipt};
use crate::model::progress::Progress;
use crate::model::proof::{Proof, Verdict};
use crate::model::run::{Outcome, RunKind};
use crate::model::settings::{Check, Settings};
use crate::model::text;
use crate::read::shell;
use crate::session::{Kit, Session, branch, contract};
use crate::sys::git::Git;

pub struct Request<'a> {
    pub base: Option<&'a str>,
    pub timeout: Duration,
    /// The checks that the project seems to have, for one that configures none.
    pub guess: &'a dyn Fn(&Path) -> Vec<Check>,
}

pub struct Proved {
    pub proof: Proof,
    /// The end of the output that the verdict rests on, where that is a failure of the wrong kind.
    pub output: String,
    pub notes: Vec<String>,
    pub runs: usize,
}

/// The result goes on record in the session that this runs in, or else as the terminal's.
pub fn run(kit: Kit, root: &Path, request: &Request, progress: &dyn Progress) -> Result<Proved> {
    let own = kit.host.current_session().map(|_| Session::find(kit, None)).transpose()?.flatten();
    let mut session = own.map_or_else(|| contract::terminal(kit, root), Ok)?;
    let began_on = session.content_now();
    let mut proved = attempt(&session, request, progress)?;
    if !session.is_watched() {
        proved.notes.push("the gate does not cover this project, so the result is not recorded".to_owned());
    } else if !proved.proof.controls.is_empty() {
        // A failure in the copy may be the copy's fault.
        let passed =
            proved.proof.controls.iter().filter(|run| run.outcome == Outcome::Passed).cloned().collect();
        let receipt = (proved.proof.verdict != Verdict::Inconclusive)
            .then(|| Event::Receipt(Receipt::on(began_on, passed)));
        let proof = Proof {
            controls: proved.proof.controls.iter().filter(|_| receipt.is_some()).cloned().collect(),
            ..proved.proof.clone()
        };
        session.journal.append(None, receipt.into_iter().chain([Event::Proof(proof)]).collect())?;
    }
    Ok(proved)
}

fn attempt(session: &Session, request: &Request, progress: &dyn Progress) -> Result<Proved> {
    let (root, settings, deadline) = (&session.root, session.settings(), Instant::now() + request.timeout);
    let branch = branch::changes(session.kit, root, settings, request.base)?;
    let code = branch.changes.iter().filter(|change| change.kind != Kind::Text);
    let (sources, kept) = sources::of(&branch.changes, settings);
    let proof = Proof {
        base: Some(branch.fork.clone()),
        head: Git::around(root).and_then(|git| git.commit("HEAD")),
        content: code.map(|change| (change.path.clone(), change.essences().1.clone())).collect(),
        ..inconclusive(String::new())
    };
    let notes = Vec::from_iter(
        (!kept.is_empty()).then(|| format!("not source, and left as they are: {}", text::list(&kept, 5))),
    );
    let mut proved = Proved { proof, output: String::new(), notes, runs: 0 };
    if sources.is_empty() {
        proved.proof.verdict = Verdict::NothingToProve;
        proved.proof.reason = match branch.changes.is_empty() {
            true => format!("Nothing has changed since {}.", branch.base),
            false => "Only tests, documents, comments or set-up changed.".to_owned(),
        };
        return Ok(proved);
    }
    let configured: Vec<Check> =
        settings.checks.iter().map(|check| session.unmasked(check).clone()).collect();
    let mut checks = if configured.is_empty() { (request.guess)(root) } else { configured };
    checks
        .retain(|check| may_test(check, settings) && sources.iter().any(|source| check.covers(&source.path)));
    if checks.iter().any(|check| check.required) {
        checks.retain(|check| check.required);
    }
    if checks.is_empty() {
        proved.proof.reason =
            "No check that runs tests reaches the change. Name one as a [[check]] in .claude/harness.toml."
                .to_owned();
        return Ok(proved);
    }
    progress.stage("the copy", 0);
    let copy = Copy::of(root)?;
    proved.notes.extend(
        (!copy.left_out.is_empty()).then(|| format!("too large to copy: {}", text::list(&copy.left_out, 5))),
    );
    let mut bench = Bench::new(&copy, &checks, &sources, settings, deadline, progress);
    let found = search::search(&sources, &mut bench)?;
    (proved.proof.verdict, proved.proof.reason, proved.proof.files) =
        (found.verdict, found.reason, found.files);
    (proved.proof.controls, proved.runs, proved.output) = (bench.controls, bench.runs, found.output);
    Ok(proved)
}

pub fn inconclusive(reason: String) -> Proof {
    let (base, head, files, controls, content) = Default::default();
    Proof { verdict: Verdict::Inconclusive, reason, base, head, files, controls, content }
}

/// A task or a script may hold tests, whatever its name.
fn may_test(check: &Check, settings: &Settings) -> bool {
    let steps = shell::plan_anywhere(&check.run, settings).steps;
    let is_other_work = |kind| matches!(kind, Some(RunKind::Lint | RunKind::Build | RunKind::TypeCheck));
    let runs = || steps.iter().filter(|step| step.meaning.run.is_some());
    shell::kind_by_name(&check.name) == Some(RunKind::Test)
        || runs().any(|step| {
            !is_other_work(step.meaning.run)
                || step.meaning.opaque
                    && shell::words(&step.command).iter().any(|word| shell::has("check ci verify all", word))
        })
}
