//! Runs tests in isolation, with some of the change taken out.

mod beside;

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use harness_core::model::messages::english;
use harness_core::model::progress::Progress;
use harness_core::model::run::{Doubt, Outcome, Run};
use harness_core::model::settings::{Check, Isolation, Settings};
use harness_core::model::{path, text};
use harness_core::read::{file_kind, secrets};
use harness_gate::check::commands;
use harness_gate::sys::process::Ended;

use super::isolation::Sandbox;
use super::pieces::{CutSources, DividedChange};
use super::red::{self, RedTrial, TrialResult};
use super::scope::{self, TestScope, TestScopes, TestSelection, Until};
use super::search::{Removal, Trial, Trials};
use super::sources;

/// No language reads this.
const DAMAGE: &[u8] = b")]} <<< broken on purpose >>> \"'\n";
const CONTROL_LABEL: &str = "with the change";
const QUICK: Duration = Duration::from_secs(1);
const MAX_LANES: usize = 4;
/// A trial hangs if it takes this many times as long as the control, and `GRACE` more.
const PATIENCE: u32 = 5;
const GRACE: Duration = Duration::from_secs(10);

/// A file from the root, and its content in a trial. `None` if it is not there.
pub type Replacement = (String, Option<Vec<u8>>);

/// What all the trials of one proof have in common.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub root: &'a Path,
    pub checks: &'a [Check],
    pub change: &'a DividedChange<'a>,
    pub scopes: &'a TestScopes,
    /// The changed tests, and their data, as the base has them.
    pub tests_at_base: &'a [Replacement],
    /// The change's own code or tests speak of a full disk or the like.
    pub quotes_a_fault: bool,
    pub settings: &'a Settings,
    pub deadline: Instant,
    pub progress: &'a dyn Progress,
}

/// Runs the trials that the search asks for. A control is a run with the change in place, and a
/// lane is a sandbox in which one trial runs at a time.
pub struct TrialRunner<'a> {
    /// One for each trial that can run at a time.
    lanes: Vec<Sandbox>,
    /// How long the first lane took to open.
    set_up: Duration,
    has_other_home: bool,
    terms: TrialTerms<'a>,
    /// How long each scope took the last time.
    took: BTreeMap<TestScope, Duration>,
    /// The runs of the first control.
    pub controls: Vec<Run>,
    /// How the trial that ran beside the first control ended, if that control passed.
    pub beside_the_control: Option<TrialResult>,
    pub runs: usize,
    /// Whether the first control failed on something that only a copy can give it.
    pub needs_a_copy: bool,
    /// Whether the first control failed on a write that the guard may have refused.
    pub was_refused: bool,
}

/// What a lane needs to know. Lanes share it, and do not change it.
struct TrialTerms<'a> {
    experiment: Experiment<'a>,
    checks: Vec<Check>,
    /// How long the checks took with the change. `None` before that, and if they took results from
    /// a cache.
    usual: Option<Duration>,
    old_failures: Vec<String>,
    /// The time that is kept for the last controls.
    reserve: Duration,
    done: usize,
}

/// One command of a trial, and what came of it.
struct CheckRun {
    run: Run,
    /// Without the path of the root, since a folder above it may be named like one of tests.
    output: String,
    took: Duration,
    limit: Duration,
}

struct TrialReport {
    ending: TrialResult,
    runs: usize,
    took: Duration,
}

impl<'a> TrialRunner<'a> {
    pub fn new(sandbox: Sandbox, set_up: Duration, experiment: Experiment<'a>) -> Self {
        Self {
            lanes: vec![sandbox],
            set_up,
            has_other_home: false,
            terms: TrialTerms {
                experiment,
                checks: experiment.checks.to_vec(),
                usual: None,
                old_failures: Vec::new(),
                reserve: Duration::ZERO,
                done: 0,
            },
            took: BTreeMap::new(),
            controls: Vec::new(),
            beside_the_control: None,
            runs: 0,
            needs_a_copy: false,
            was_refused: false,
        }
    }

    pub fn too_large(&self) -> Vec<String> {
        self.lanes[0].too_large()
    }

    pub fn old_failures(&self) -> &[String] {
        &self.terms.old_failures
    }

    /// Runs every check with the change in place. Tests that fail at the base too are set aside for
    /// good. `early` is a trial to run meanwhile, where the machine has room for it.
    pub fn first_control(&mut self, early: Option<&Trial>) -> Result<TrialResult> {
        self.controls.clear();
        self.beside_the_control = None;
        let mut took = Duration::ZERO;
        let mut is_cached = false;
        let mut is_begun = false;
        for at in 0..self.terms.checks.len() {
            if !is_begun {
                self.terms.begin(&mut self.lanes[0], Vec::new())?;
            }
            let check = self.terms.checks[at].clone();
            let ran = match early {
                Some(trial) if self.fits_beside(trial, at) => {
                    let ran = self.run_beside(&check, trial)?;
                    if ran.run.outcome != Outcome::Passed && !self.fails_alone_too(&ran)? {
                        return self.first_control(None);
                    }
                    ran
                }
                _ => self.run_once(&check, CONTROL_LABEL)?,
            };
            self.controls.push(ran.run.clone());
            took += ran.took;
            is_cached |= red::shows_cached_results(&ran.output);
            is_begun = ran.run.outcome == Outcome::Passed;
            if is_begun {
                continue;
            }
            if let Some(ending) = self.terms.unfinished(&check, &ran, true) {
                return Ok(ending);
            }
            self.needs_a_copy = red::blames_an_overlay(&ran.output)
                && self.lanes[0].isolation() == Isolation::Overlay;
            self.was_refused = red::tells_of_a_refusal(&ran.output);
            if self.mend_control(at, &ran) {
                return self.first_control(None);
            }
            // A test that the isolation breaks fails at the base too.
            if self.needs_a_copy || !self.set_old_failures_aside(&check, &ran)? {
                let what = english!("piece.check-fails", check = secrets::mask(&check.name));
                return Ok(TrialResult::Wrong(what, red::tail(&ran.output)));
            }
            self.was_refused = false;
        }
        self.terms.usual = (!is_cached).then_some(took);
        self.took.insert(TestScope::Suite, took);
        Ok(TrialResult::Green)
    }

    /// Says whether anything was changed that a new control could gain by.
    fn mend_control(&mut self, at: usize, ran: &CheckRun) -> bool {
        // Another home folder is no default, because a tool may write that folder's path into a
        // cache that stays.
        if self.was_refused && self.lanes[0].replace_home() {
            self.has_other_home = true;
            self.lanes.truncate(1);
            return true;
        }
        let has_stopped = red::has_stopped(&ran.output) && !ran.run.failures.is_empty();
        match scope::unstopped(&self.terms.checks[at]) {
            Some(check) if has_stopped => self.terms.checks[at] = check,
            _ => return false,
        }
        true
    }

    /// Says whether all that failed in the control fails at the base too.
    fn set_old_failures_aside(&mut self, check: &Check, control: &CheckRun) -> Result<bool> {
        let failures = red::failures(&control.output);
        let is_counted = !control.run.failures.is_empty();
        if !red::is_every_failure_named(is_counted, &failures, &control.output) {
            return Ok(false);
        }
        let experiment = self.terms.experiment;
        let mut attempts = match experiment.scopes.named(&failures) {
            Some(named) => self.terms.commands(&named, Until::End, None),
            None => Vec::new(),
        };
        // A test may fail only behind others.
        attempts.push(check.clone());
        for attempt in attempts {
            let mut files = self.terms.old_sources();
            files.extend_from_slice(experiment.tests_at_base);
            self.terms.begin(&mut self.lanes[0], files)?;
            let at_base = red::failures(&self.run_once(&attempt, "at the base")?.output);
            if failures.iter().all(|test| at_base.contains(test)) {
                self.terms.old_failures.extend(failures);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn run_once(&mut self, check: &Check, label: &str) -> Result<CheckRun> {
        self.runs += 1;
        let deadline = self.terms.experiment.deadline;
        self.terms.run(&mut self.lanes[0], check, label, deadline)
    }

    fn count(&mut self, trial: &Trial, report: &TrialReport) {
        self.runs += report.runs;
        if trial.scope != TestScope::Suite && !matches!(report.ending, TrialResult::Weaker(_)) {
            self.took.insert(trial.scope.clone(), report.took);
        }
    }

    fn open_lanes(&mut self, wanted: usize) -> Result<()> {
        while self.lanes.len() < wanted {
            let isolation = self.lanes[0].isolation();
            let mut lane = self.terms.open_lane(isolation)?;
            if self.has_other_home {
                lane.replace_home();
            }
            self.lanes.push(lane);
        }
        Ok(())
    }

    /// How many lanes the machine and the project allow.
    fn most_lanes(&self) -> usize {
        // Each lane would need a build of its own, and Cargo uses every core by itself.
        if self.lanes[0].hands_on_a_build() {
            return 1;
        }
        thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_LANES))
    }

    fn damaged_files(&self, all: bool) -> Vec<Replacement> {
        let Experiment {
            change, settings, ..
        } = self.terms.experiment;
        let mut damaged: Vec<&str> = change
            .sources
            .iter()
            .map(|source| source.path.as_str())
            .collect();
        if all {
            let kinds: Vec<String> = damaged.iter().map(|file| path::extension(file)).collect();
            damaged.extend(self.lanes[0].files().filter(|file| {
                file_kind::is_code(file)
                    && !sources::is_named_like_set_up(file)
                    && !sources::is_of_the_tests(file, settings)
                    && (kinds.contains(&path::extension(file)) || !file_kind::is_config(file))
            }));
        }
        damaged
            .into_iter()
            .map(|file| (file.to_owned(), Some(DAMAGE.to_vec())))
            .collect()
    }
}

impl TrialTerms<'_> {
    fn open_lane(&self, isolation: Isolation) -> Result<Sandbox> {
        let Experiment { root, settings, .. } = self.experiment;
        Sandbox::open(root, &self.checks, settings, isolation)?
            .map_err(|leak| anyhow!("{leak} leads into the project"))
    }

    fn old_sources(&self) -> Vec<Replacement> {
        let sources = self.experiment.change.sources.iter();
        sources
            .map(|source| (source.path.clone(), source.without.clone()))
            .collect()
    }

    /// A control writes the sources too, so that a trial differs from it in content alone.
    fn begin(&self, lane: &mut Sandbox, files: Vec<Replacement>) -> Result<()> {
        let sources = self.experiment.change.sources.iter();
        let as_changed = sources.map(|source| (source.path.as_str(), source.with.as_deref()));
        let replaced = files
            .iter()
            .map(|(file, bytes)| (file.as_str(), bytes.as_deref()));
        lane.begin_trial(&as_changed.chain(replaced).collect::<Vec<_>>())
    }

    /// With `out`, only the checks that reach one of those parts.
    fn commands(&self, scope: &TestScope, until: Until, out: Option<&[usize]>) -> Vec<Check> {
        let change = self.experiment.change;
        // An old failure would be the first.
        let until = if self.old_failures.is_empty() {
            until
        } else {
            Until::End
        };
        let mut checks = match scope {
            TestScope::Suite => self.checks.clone(),
            TestScope::Narrow(commands) => commands
                .iter()
                .map(|command| Check {
                    run: command.line(until),
                    ..self.checks[command.check].clone()
                })
                .collect(),
        };
        if let Some(out) = out {
            checks.retain(|check| out.iter().any(|part| check.covers(change.path(*part))));
        }
        checks
    }

    fn run(
        &self,
        lane: &mut Sandbox,
        check: &Check,
        label: &str,
        end: Instant,
    ) -> Result<CheckRun> {
        let Experiment {
            change,
            settings,
            progress,
            ..
        } = self.experiment;
        progress.stage(&format!("{} {label}", secrets::mask(&check.name)), 0);
        // Without a fix, the code may well hang.
        let patience = self
            .usual
            .map_or(Duration::MAX, |usual| usual * PATIENCE + GRACE);
        let limit = Duration::from_secs(check.timeout)
            .min(patience)
            .min(end.saturating_duration_since(Instant::now()));
        let paths: Vec<&str> = change
            .sources
            .iter()
            .map(|source| source.path.as_str())
            .collect();
        let ended: Ended = lane.run(check, &paths, limit)?;
        let root = lane.root().to_string_lossy().into_owned();
        let root_and_slash = format!("{root}{}", std::path::MAIN_SEPARATOR);
        Ok(CheckRun {
            run: commands::read(check, &ended, &root, settings),
            output: ended.output.replace(&root_and_slash, ""),
            took: ended.took,
            limit,
        })
    }

    /// The ending of a run that gave no result.
    fn unfinished(&self, check: &Check, ran: &CheckRun, is_control: bool) -> Option<TrialResult> {
        let reserve = if is_control {
            Duration::ZERO
        } else {
            self.reserve
        };
        let check = secrets::mask(&check.name);
        let what = match ran.run.doubt? {
            Doubt::Unfinished if Instant::now() + reserve >= self.experiment.deadline => {
                return Some(TrialResult::OutOfTime);
            }
            Doubt::Unfinished
                if !is_control
                    && self
                        .usual
                        .is_some_and(|usual| usual * PATIENCE <= ran.limit) =>
            {
                return Some(TrialResult::hang());
            }
            Doubt::Unfinished => english!(
                "piece.check-unfinished",
                check,
                seconds = ran.limit.as_secs()
            ),
            Doubt::NoTests => english!("piece.check-empty", check),
            Doubt::NotStarted if is_control => english!("piece.check-unstarted", check),
            _ => return None,
        };
        Some(TrialResult::Wrong(what, red::tail(&ran.output)))
    }

    fn label(&self, trial: &Trial) -> String {
        let change = self.experiment.change;
        let scope = match &trial.scope {
            TestScope::Narrow(all)
                if all
                    .iter()
                    .any(|command| command.selection != TestSelection::All) =>
            {
                "(in part) "
            }
            _ => "",
        };
        let out = match &trial.removal {
            Removal::Nothing => return format!("{scope}{CONTROL_LABEL}"),
            Removal::Whole => return format!("{scope}without the change"),
            Removal::Parts(out) => out.iter().filter(|part| change.parts[**part].is_piece),
        };
        let names: Vec<String> = out.map(|part| change.label(*part)).collect();
        format!(
            "{scope}without {}; {} of {} done",
            text::list(&names, 2),
            self.done,
            text::count(change.pieces().len(), "piece")
        )
    }

    fn carry_out(&self, lane: &mut Sandbox, trial: &Trial) -> Result<TrialReport> {
        let change = self.experiment.change;
        let (out, cut) = match &trial.removal {
            Removal::Parts(out) => (Some(out.as_slice()), change.without(out)),
            _ => (None, CutSources::default()),
        };
        let paths = change.sources.iter().map(|source| source.path.clone());
        let files = match trial.removal {
            Removal::Whole => self.old_sources(),
            _ => paths.zip(cut.contents.iter().cloned()).collect(),
        };
        let is_control = trial.removal == Removal::Nothing;
        let mut report = TrialReport {
            ending: TrialResult::OutOfTime,
            runs: 0,
            took: Duration::ZERO,
        };
        let mut end = self.experiment.deadline;
        if !is_control {
            end = end.checked_sub(self.reserve).unwrap_or(end);
        }
        if Instant::now() >= end {
            return Ok(report);
        }
        self.begin(lane, files)?;
        report.ending = TrialResult::Green;
        for check in self.commands(&trial.scope, trial.until, out) {
            // A check that comes after one that failed is not run, as in the user's own hands.
            if let TrialResult::Failed(tests) = &mut report.ending {
                tests.are_all = false;
            }
            if report.ending != TrialResult::Green {
                break;
            }
            let ran = self.run(lane, &check, &self.label(trial), end)?;
            report.runs += 1;
            report.took += ran.took;
            if ran.run.outcome != Outcome::Passed {
                let red = RedTrial {
                    change,
                    out,
                    kept: &cut.kept,
                    old_failures: &self.old_failures,
                    quotes_a_fault: self.experiment.quotes_a_fault,
                    names_all: !ran.run.failures.is_empty(),
                };
                let unfinished = self.unfinished(&check, &ran, is_control);
                report.ending = unfinished.unwrap_or_else(|| red.explain(&ran.output));
            }
        }
        Ok(report)
    }
}

impl Trials for TrialRunner<'_> {
    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>> {
        self.open_lanes(trials.len())?;
        let terms = &self.terms;
        let reports: Vec<Result<TrialReport>> = thread::scope(|threads| {
            let running: Vec<_> = (self.lanes.iter_mut().zip(trials))
                .map(|(lane, trial)| threads.spawn(move || terms.carry_out(lane, trial)))
                .collect();
            let ended = running.into_iter().map(|thread| thread.join());
            ended
                .map(|joined| joined.unwrap_or_else(|_| Err(anyhow!("a trial broke down"))))
                .collect()
        });
        let mut endings = Vec::new();
        for (trial, report) in trials.iter().zip(reports) {
            let report = report?;
            self.count(trial, &report);
            endings.push(report.ending);
        }
        Ok(endings)
    }

    fn width(&self) -> usize {
        let usual = self
            .took
            .get(&TestScope::Suite)
            .copied()
            .unwrap_or_default();
        if self.set_up > usual {
            return 1;
        }
        self.most_lanes()
    }

    fn notices_damage(&mut self, all: bool) -> Result<Option<bool>> {
        let files = self.damaged_files(all);
        self.terms.begin(&mut self.lanes[0], files)?;
        for check in self.terms.checks.clone() {
            let label = "on broken code, to see that the trial's code is what runs";
            let ran = self.run_once(&check, label)?;
            if Instant::now() >= self.terms.experiment.deadline {
                return Ok(None);
            }
            let is_as_before = !ran.run.failures.is_empty()
                && red::failures(&ran.output)
                    .iter()
                    .all(|test| self.terms.old_failures.contains(test));
            if ran.run.outcome != Outcome::Passed && !is_as_before {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    fn is_quick(&self) -> bool {
        self.terms.usual.is_some_and(|usual| usual < QUICK)
    }

    fn keep_time_for(&mut self, controls: &[TestScope]) {
        let suite = self
            .took
            .get(&TestScope::Suite)
            .copied()
            .unwrap_or_default();
        let each = controls
            .iter()
            .map(|scope| self.took.get(scope).unwrap_or(&suite));
        self.terms.reserve = each.map(|took| *took * 2 + self.set_up).sum();
    }

    fn show_done(&mut self, pieces: usize) {
        self.terms.done = pieces;
    }
}
