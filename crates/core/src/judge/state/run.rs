//! Whether the runs on some files back a claim about them.

use super::{Absence, State, backing, own_tests};
use crate::judge::case::Case;
use crate::judge::evidence::Evidence;
use crate::judge::failures::open_failures;
use crate::judge::ledger::Ran;
use crate::judge::need::{Burden, Claim};
use crate::model::old_failures::OldFailures;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::sighting::Sighting;
use crate::model::statement::{Extent, Statement, Subject};
use crate::read::file_kind;
use crate::read::shell::reach;

pub fn state(case: &Case, claim: &Claim, files: &[String]) -> State {
    let evidence = case.evidence_for(files);
    let weighing = Weighing {
        case,
        evidence: &evidence,
        files,
        statement: &claim.statement,
        burden: claim.burden,
        old_failures: backing::excused_failures(case.ledger, &claim.statement),
        had_a_suite: evidence
            .stale
            .iter()
            .any(|ran| ran.run.kind == RunKind::Test && ran.at > case.ledger.turn_start),
    };
    let state = weighing.state();
    if state.is_lacking() && !weighing.counts_against_the_claim(&state) {
        return State::Unknowable;
    }
    if state.is_lacking() {
        return state;
    }
    own_tests::lack(case, claim, files).unwrap_or(state)
}

struct Weighing<'a> {
    case: &'a Case<'a>,
    evidence: &'a Evidence<'a>,
    files: &'a [String],
    statement: &'a Statement,
    burden: Burden,
    old_failures: &'a OldFailures,
    /// The turn ran real tests before its last change, so a claim about tests is most likely about
    /// those.
    had_a_suite: bool,
}

impl Weighing<'_> {
    fn state(&self) -> State {
        let fresh = &self.evidence.fresh;
        let failures = open_failures(fresh, self.old_failures).into_iter();
        let failure = failures
            .filter(|run| self.holds(run))
            .max_by_key(|run| (self.fits(run), self.is_required(run)));
        if let Some(run) = failure {
            return State::failed_but_for(run, self.old_failures);
        }
        if let Some(run) = fresh.iter().rfind(|run| self.backs(run)) {
            return State::met_by(run);
        }
        if self.was_sketched() {
            return State::Met(None);
        }
        if let Some(ran) = self
            .evidence
            .stale
            .iter()
            .find(|ran| self.still_stands(ran))
        {
            return State::met_by(&ran.run);
        }
        let tried = fresh.iter().filter(|run| self.fits(run));
        let closest = tried.max_by_key(|run| {
            (
                self.is_required(run),
                run.kind.is_check(),
                reach::starts_any(run, self.files),
            )
        });
        match closest {
            Some(run) if run.outcome == Outcome::Failed => {
                State::failed_but_for(run, self.old_failures)
            }
            Some(run) => State::Unknown((*run).clone()),
            None => self.without_a_fresh_run(),
        }
    }

    fn without_a_fresh_run(&self) -> State {
        let stale = self.evidence.stale.iter();
        let best = stale
            .filter(|ran| self.fits(&ran.run) && ran.run.doubt != Some(Doubt::NotStarted))
            .max_by_key(|ran| (ran.run.kind == RunKind::Test, ran.run.kind.is_check()));
        if let Some(ran) = best {
            let changed: Vec<String> = self.case.ledger.changed_since(ran).cloned().collect();
            if !changed.is_empty() {
                return State::Stale(ran.run.clone(), changed);
            }
        }
        if !self.evidence.fresh.is_empty() {
            return State::Missing(Absence::OnlyOtherKinds);
        }
        match self.evidence.elsewhere {
            Some(run) => State::Missing(Absence::OnlyElsewhere(Box::new(run.clone()))),
            None => State::MISSING,
        }
    }

    fn fits(&self, run: &Run) -> bool {
        backing::fits(run, self.statement, self.had_a_suite)
    }

    fn backs(&self, run: &Run) -> bool {
        let ended_as_wanted = !run.kind.is_check()
            && run
                .exit
                .is_some_and(|status| self.case.report.names_exit_status(status));
        self.fits(run)
            && (run.passes_but_for(self.old_failures)
                || ended_as_wanted
                || backing::looked_fine(run, self.statement)
                || self.has_shown_its_count(run))
    }

    /// "16 tests pass" is true of a run whose output was cut behind that very line.
    fn has_shown_its_count(&self, run: &Run) -> bool {
        let ledger = self.case.ledger;
        let Some(count) = self.statement.count else {
            return false;
        };
        let changes = self.files.iter().map(|path| ledger.files[path].since());
        run.doubt == Some(Doubt::Hidden)
            && self.statement.extent == Extent::Some
            && ledger.last_sighting(Sighting::Passes(count)) > changes.max()
    }

    /// Whether the failed check speaks against the claim.
    fn holds(&self, failed: &Run) -> bool {
        // Words that excuse a linter must not hide that no test has run.
        if self.statement.says_that_tests_pass()
            && !self.evidence.fresh.iter().any(|run| self.fits(run))
        {
            return false;
        }
        if self.burden != Burden::PassOfLocalChecks {
            return backing::speaks_against(failed, &self.evidence.fresh, self.statement);
        }
        if failed.kind != RunKind::Lint {
            return !failed.is_ci()
                && backing::speaks_against(failed, &self.evidence.fresh, self.statement);
        }
        self.is_required(failed)
    }

    fn is_required(&self, run: &Run) -> bool {
        let mut checks = self.case.settings.checks.iter();
        checks.any(|check| {
            check.required
                && self.case.matcher.is_run_of(run, check)
                && self.case.ledger.applies(check)
        })
    }

    /// An entry point or a workflow often cannot be run where the agent is, so its logic is tried
    /// on the command line.
    fn was_sketched(&self) -> bool {
        let ledger = self.case.ledger;
        let changes = self
            .files
            .iter()
            .map(|path| (ledger.files[path].since(), path));
        let Some((at, last_changed)) = changes.max() else {
            return false;
        };
        self.statement.subject == Subject::Work
            && ledger.sketched >= Some(at)
            && file_kind::holds_shell(last_changed)
    }

    /// Whether a check's pass outlives the later changes, since the check reads none of those
    /// files. The front end's tests still pass after a change to the server, if something has
    /// passed on that change.
    fn still_stands(&self, ran: &Ran) -> bool {
        let changed: Vec<&String> = self.case.ledger.changed_since(ran).collect();
        if changed.is_empty() || !self.backs(&ran.run) {
            return false;
        }
        if matches!(self.statement.subject, Subject::Build | Subject::Types) {
            return changed.iter().all(|file| reach::is_beyond(&ran.run, file));
        }
        let mut fresh = self.evidence.fresh.iter();
        let has_a_fresh_pass = fresh.any(|run| run.outcome == Outcome::Passed);
        self.statement.says_that_tests_pass()
            && changed.iter().all(|file| {
                reach::is_beyond(&ran.run, file)
                    || has_a_fresh_pass && reach::is_in_another_language(&ran.run, file)
                    || self.is_a_tried_script(file)
            })
    }

    /// Whether the file is a helper script without tests, and a program has passed since it
    /// changed.
    fn is_a_tried_script(&self, file: &str) -> bool {
        let mut fresh = self.evidence.fresh.iter();
        file_kind::is_among_scripts(file)
            && fresh.any(|run| run.kind == RunKind::Program && run.outcome == Outcome::Passed)
            && self.case.work_tree.own_tests(file).is_empty()
    }

    fn counts_against_the_claim(&self, state: &State) -> bool {
        match self.burden {
            Burden::Pass | Burden::PassOfLocalChecks => true,
            Burden::NoFailure => state.failed_run().is_some(),
            Burden::NoFailureOfThePlatform => state
                .failed_run()
                .is_some_and(|run| run.facts().stage.is_some()),
            Burden::BenefitOfTheDoubt => self.is_beyond_doubt(state),
        }
    }

    fn is_beyond_doubt(&self, state: &State) -> bool {
        let ledger = self.case.ledger;
        if self.case.report.was_told_results || self.case.report.may_sum_up_the_prompt {
            return false;
        }
        if state.failed_run().is_some() && self.statement.says_that_tests_pass() {
            let mut tests = self
                .evidence
                .fresh
                .iter()
                .filter(|run| run.kind == RunKind::Test);
            return tests.all(|run| run.outcome == Outcome::Failed);
        }
        // Deep in a review, "the tests pass" is said of the code under review.
        if self.statement.says_that_tests_pass() && !self.case.report.sums_up_with(self.statement) {
            return false;
        }
        ledger
            .runs_of_this_turn()
            .all(|ran| ran.run.outcome == Outcome::Failed)
            && ledger.sketched <= Some(ledger.turn_start)
    }
}
