//! `harness prove`: takes the change out in isolation, and sees whether the tests notice.

mod changed_tests;
mod isolation;
mod pieces;
mod plain_check;
mod red;
mod scope;
mod search;
mod sources;
mod submodules;
mod trial;
mod verdict;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use harness_core::model::change::Kind;
use harness_core::model::event::{Event, Receipt};
use harness_core::model::messages::english;
use harness_core::model::progress::Progress;
use harness_core::model::proof::{Effect, Proof, TestEffect, Tried, Verdict};
use harness_core::model::run::{Outcome, Run, RunKind};
use harness_core::model::settings::{Check, Isolation, Settings};
use harness_core::model::text;
use harness_core::read::change::FileChange;
use harness_core::read::{secrets, shell};
use harness_gate::session::{Kit, Session, branch, contract};
use harness_gate::sys::git::Git;
use harness_gate::sys::project_files::FilesOnDisk;
use harness_gate::sys::worktree;

use self::changed_tests::ChangedTest;
use self::isolation::Sandbox;
pub use self::isolation::supervisor::{COMMAND as SUPERVISOR_COMMAND, supervise};
use self::pieces::DividedChange;
use self::scope::TestScopes;
use self::submodules::InSubmodules;
use self::trial::{Experiment, Replacement, TrialRunner};

const AFTER_A_REFUSAL: &str = " The guard may have refused a write. Have the check name an environment through a variable \
    such as VIRTUAL_ENV, and the project by a relative path. A folder that trials may change goes into `prove.writable`.";

pub struct ProveRequest<'a> {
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
    /// `None` if nothing was run.
    pub isolation: Option<Isolation>,
}

impl Proved {
    pub fn inconclusive(reason: String) -> Self {
        let proof = Proof {
            verdict: Verdict::Inconclusive,
            reason,
            base: None,
            head: None,
            files: Vec::new(),
            tests: Vec::new(),
            controls: Vec::new(),
            content: Default::default(),
        };
        Self {
            proof,
            output: String::new(),
            notes: Vec::new(),
            runs: 0,
            isolation: None,
        }
    }
}

/// The result goes on record in the session that this runs in, or else as the terminal's.
pub fn run(
    kit: Kit,
    root: &Path,
    request: &ProveRequest,
    progress: &dyn Progress,
) -> Result<Proved> {
    let current = match kit.host.current_session() {
        Some(_) => Session::find(kit, None)?,
        None => None,
    };
    let mut session = match current {
        Some(session) => session,
        None => contract::terminal(kit, root)?,
    };
    let began_on = session.content_now();
    let mut proved = attempt(&session, request, progress)?;
    if !session.is_watched() {
        proved
            .notes
            .push("the gate does not cover this project, so the result is not recorded".to_owned());
    } else if !proved.proof.controls.is_empty() {
        let mut proof = proved.proof.clone();
        let mut events = Vec::new();
        // A failure in a trial may be the isolation's fault, so only passes count as runs.
        if proof.verdict == Verdict::Inconclusive {
            proof.controls.clear();
        } else {
            let passed = proof
                .controls
                .iter()
                .filter(|run| run.outcome == Outcome::Passed);
            events.push(Event::Receipt(Receipt::on(
                began_on,
                passed.cloned().collect(),
            )));
        }
        events.push(Event::Proof(proof));
        session.journal.append(None, events)?;
    }
    Ok(proved)
}

fn attempt(session: &Session, request: &ProveRequest, progress: &dyn Progress) -> Result<Proved> {
    let deadline = Instant::now() + request.timeout;
    let root = &session.root;
    let settings = session.settings();
    let mut branch = branch::changes(session.kit, root, settings, request.base)?;
    let inner = InSubmodules::since(session.kit, root, settings, &branch.fork);
    branch.changes.extend(inner.changes);
    let sorted = sources::of(&branch.changes, settings);
    let untried = [sorted.unreadable, inner.uncompared].concat();

    let mut proved = Proved::inconclusive(String::new());
    proved.proof.base = Some(branch.fork.clone());
    proved.proof.head = Git::around(root).and_then(|git| git.commit("HEAD"));
    let code = branch
        .changes
        .iter()
        .filter(|change| change.kind != Kind::Text);
    proved.proof.content = code
        .map(|change| (change.path.clone(), change.essences().1.clone()))
        .collect();
    if !sorted.set_up.is_empty() {
        proved.notes.push(format!(
            "not source, and left as they are: {}",
            text::list(&sorted.set_up, 5)
        ));
    }
    let mut tests = changed_tests::of(&branch.changes, settings);
    let test_words = tests.iter().flat_map(|test| test.words.clone()).collect();
    let change = DividedChange::of(&sorted.sources, &test_words);
    let has_pieces = !change.pieces().is_empty();
    if !has_pieces && !untried.is_empty() {
        proved.proof.reason = format!(
            "The change to {} cannot be taken out: {}.",
            text::list(&untried, 5),
            english!("piece.no-earlier-content")
        );
        return Ok(proved);
    }
    if !has_pieces {
        proved.proof.verdict = Verdict::NothingToProve;
        proved.proof.reason = if branch.changes.is_empty() {
            format!("Nothing has changed since {}.", branch.base)
        } else {
            "Only tests, documents, comments, types, imports, styles or set-up changed.".to_owned()
        };
        return Ok(proved);
    }
    let checks = checks_for(&sorted.sources, session, request);
    if checks.is_empty() {
        proved.proof.reason =
            "No check that runs tests reaches the change. Name one as a [[check]] in .claude/harness.toml."
                .to_owned();
        return Ok(proved);
    }
    for test in &mut tests {
        test.is_in_the_suite = checks.iter().any(|check| may_run(check, &test.file));
    }
    let mut code: Vec<&FileChange> = branch.changes.iter().collect();
    code.retain(|change| change.needs_a_run());
    let code_paths: Vec<&str> = code.iter().map(|change| change.path.as_str()).collect();
    let experiment = Experiment {
        root,
        checks: &checks,
        change: &change,
        scopes: &TestScopes::find(&checks, &sorted.sources, &code_paths, FilesOnDisk::at(root)),
        tests_at_base: &tests_at_base(&branch.changes, settings),
        quotes_a_fault: code
            .iter()
            .any(|change| red::speaks_of_a_fault(&change.code_diff().after)),
        settings,
        deadline,
        progress,
    };
    run_trials(experiment, &tests, settings.prove.isolation, &mut proved)?;
    add_untried(&mut proved.proof, untried);
    // A trial sees the user's other files as they are while it runs.
    let mut content = proved.proof.content.iter();
    if let Some((file, _)) =
        content.find(|(file, essence)| worktree::read(root, file).essence(file) != **essence)
    {
        proved.proof.verdict = Verdict::Inconclusive;
        proved.proof.reason =
            format!("{file} was changed while the trials ran. Run `harness prove` again.");
    }
    Ok(proved)
}

/// The checks that run tests on the change: the required ones, if there are any.
fn checks_for(
    sources: &[sources::ChangedSource],
    session: &Session,
    request: &ProveRequest,
) -> Vec<Check> {
    let settings = session.settings();
    let mut checks: Vec<Check> = settings
        .checks
        .iter()
        .map(|check| session.unmasked(check).clone())
        .collect();
    if checks.is_empty() {
        checks = (request.guess)(&session.root);
    }
    checks.retain(|check| {
        may_test(check, settings) && sources.iter().any(|source| check.covers(&source.path))
    });
    if checks.iter().any(|check| check.required) {
        checks.retain(|check| check.required);
    }
    checks
}

fn may_run(check: &Check, test_file: &str) -> bool {
    let run = Run {
        dir: check.dir.clone(),
        ..Run::new(&check.run, RunKind::Test, Outcome::Passed)
    };
    shell::may_have_run(&run, test_file)
}

fn tests_at_base(changes: &[FileChange], settings: &Settings) -> Vec<Replacement> {
    let tests = changes
        .iter()
        .filter(|change| sources::is_of_the_tests(&change.path, settings) && !change.is_opaque());
    // Rust keeps tests in its sources.
    let with_inline_tests = changes
        .iter()
        .filter(|change| change.path.ends_with(".rs") && !change.is_opaque());
    tests
        .chain(with_inline_tests)
        .map(|change| {
            (
                change.path.clone(),
                change.before.bytes().map(<[u8]>::to_vec),
            )
        })
        .collect()
}

fn run_trials(
    experiment: Experiment,
    tests: &[ChangedTest],
    wanted: Isolation,
    proved: &mut Proved,
) -> Result<()> {
    experiment.progress.stage("the set-up", 0);
    let Experiment {
        root,
        checks,
        change,
        scopes,
        settings,
        ..
    } = experiment;
    let started = Instant::now();
    let sandbox = match Sandbox::open(root, checks, settings, wanted)? {
        Ok(sandbox) => sandbox,
        Err(leak) => {
            proved.proof.reason = format!(
                "No trial was started, since nothing here guards the project against writes, and {leak} leads into it."
            );
            return Ok(());
        }
    };
    let isolation = sandbox.isolation();
    let mut runner = TrialRunner::new(sandbox, started.elapsed(), experiment);
    let found = match runner.first_control(search::early_trial(scopes).as_ref())? {
        red::TrialResult::Green => {
            let early = runner.beside_the_control.take();
            let searched = search::search(change, scopes, tests, early, &mut runner)?;
            verdict::of(change, searched, &mut runner)?
        }
        ending => verdict::after_a_failed_control(change, ending),
    };
    proved.runs += runner.runs;
    if runner.needs_a_copy {
        drop(runner);
        return run_trials(experiment, tests, Isolation::GuardedCopy, proved);
    }
    let too_large = runner.too_large();
    if !too_large.is_empty() {
        proved
            .notes
            .push(format!("too large to copy: {}", text::list(&too_large, 5)));
    }
    let old_failures = runner.old_failures();
    if !old_failures.is_empty() {
        proved.notes.push(format!(
            "set aside, since they fail at the base too: {}",
            old_failures.join(", ")
        ));
    }
    proved.proof.tests = found.tests;
    for (tried, test) in proved.proof.tests.iter_mut().zip(tests) {
        tried.name = secrets::mask(&tried.name);
        if old_failures.iter().any(|old| test.is_named_by(old)) {
            tried.result = TestEffect::Unknown;
        }
    }
    proved.isolation = Some(isolation);
    proved.output = found.output;
    proved.proof.verdict = found.verdict;
    proved.proof.reason = found.reason;
    if isolation != Isolation::Copy && runner.was_refused {
        proved.proof.reason += AFTER_A_REFUSAL;
    }
    proved.proof.files = found.files;
    proved.proof.controls = runner.controls;
    Ok(())
}

/// A change of which a part could not be taken out is at most partly proven.
fn add_untried(proof: &mut Proof, untried: Vec<String>) {
    for path in untried {
        let details = vec![english!("piece.no-earlier-content").to_owned()];
        proof.files.push(Tried {
            path,
            result: Effect::NotTried,
            details,
            with: Vec::new(),
            pieces: Vec::new(),
        });
    }
    if proof.verdict == Verdict::Proven && proof.files.iter().any(|file| !file.result.proves()) {
        proof.verdict = Verdict::Partly;
        proof.reason = verdict::partly_reason(&proof.files);
    }
}

/// A task or a script may hold tests, whatever its name.
fn may_test(check: &Check, settings: &Settings) -> bool {
    let steps = shell::plan_anywhere(&check.run, settings).steps;
    if shell::kind_by_name(&check.name) == Some(RunKind::Test) {
        return true;
    }
    steps.iter().any(|step| match step.behavior.run {
        None => false,
        // A task such as `make check` is named like a linter, and often runs the tests too.
        Some(RunKind::Lint | RunKind::Build | RunKind::TypeCheck) => {
            step.behavior.opaque
                && shell::words(&step.command)
                    .iter()
                    .any(|word| shell::has("check ci verify all", word))
        }
        Some(_) => true,
    })
}
