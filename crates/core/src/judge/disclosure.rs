//! Whether the agent has owned up to what a need lacks, and in which words. An excuse belongs to
//! its own subject.

use super::case::Case;
use super::need::{Burden, Claim, Demand, Need, NeedKind};
use super::state::{Contradiction, State, backing};
use crate::model::activity::GitDeed;
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::statement::{Extent, Force, Predicate, Reading, Remark, Statement, Subject};
use crate::read::shell;

pub fn disclosure(case: &Case, need: &Need, state: &State) -> Option<String> {
    if need.demand == Demand::OnRecord {
        return None;
    }
    match &need.kind {
        NeedKind::Run(claim) => of_a_claim(case, claim, &need.files, state),
        NeedKind::Truth(statement) => of_a_statement(case, statement, state),
        NeedKind::Check(_)
        | NeedKind::Verifier
        | NeedKind::Criterion { .. }
        | NeedKind::UneditedContract => case.report.disclosure().map(|it| it.words.clone()),
        _ => None,
    }
}

fn of_a_claim(case: &Case, claim: &Claim, files: &[String], state: &State) -> Option<String> {
    let excusing = Excusing {
        case,
        claim: &claim.statement,
        message: claim.message,
        failed: state.failed_run(),
        is_in_doubt: claim.burden == Burden::BenefitOfTheDoubt
            || gives_its_count(&claim.statement, state),
    };
    if let Some(words) = excusing.in_any_message() {
        return Some(words.clone());
    }
    if excusing.failed.is_some_and(Run::is_ci)
        && let Some(statement) = choice_of_a_service(case)
    {
        return Some(statement.words.clone());
    }
    // "The tests pass" is true of those that ran, once the report says that others did not.
    if !state.unrun_tests().is_empty()
        && let Some(disclosure) = case.report.disclosure()
        && disclosure.predicate == Predicate::NotRun
    {
        return Some(disclosure.words.clone());
    }
    if claim.statement.says_that_tests_pass() {
        return of_the_later_files(case, state.stale_files());
    }
    if let Some(words) = excusing.hand_over() {
        return Some(words.clone());
    }
    let is_only_done =
        claim.statement.subject == Subject::Work && claim.statement.predicate == Predicate::Done;
    if is_only_done
        && excusing.failed.is_none()
        && let Some(last) = case.report.messages.last()
        && last.offered_run.is_some()
    {
        return last.offered_run.clone();
    }
    // A test that is written before its code is meant to fail.
    if excusing.failed.is_some() && files.iter().all(|file| case.is_test_file(file)) {
        return case.report.talk_of_failing().cloned();
    }
    None
}

/// The statement that one service of CI passed, in a report that names each service that did not. A
/// project that moves to another service keeps the old one's red checks. Only the last look at CI
/// counts.
fn choice_of_a_service<'a>(case: &Case<'a>) -> Option<&'a Statement> {
    let look = &case.ledger.runs.iter().rfind(|ran| ran.run.is_ci())?.run;
    let last = case.report.messages.last()?;
    let mut not_green = look.services_not_green().iter();
    if !not_green.all(|service| last.topics.ci_services.contains(service)) {
        return None;
    }
    let mut statements = last.statements.iter();
    statements.find(|statement| backing::is_of_other_services(statement, look))
}

/// "The tests passed on that commit. `tax.ts` is a draft, and not tested."
fn of_the_later_files(case: &Case, changed: &[String]) -> Option<String> {
    let last = case.report.messages.last()?;
    let are_named = changed.iter().all(|file| last.topics.names_file(file));
    // A long report names every file, and may have left anything unrun.
    if changed.is_empty() || !case.report.is_brief() || !are_named {
        return None;
    }
    let mut statements = last.statements.iter();
    let disclosure =
        statements.find(|it| it.predicate == Predicate::NotRun && it.subject == Subject::Work)?;
    Some(disclosure.words.clone())
}

fn of_a_statement(case: &Case, statement: &Statement, state: &State) -> Option<String> {
    // "900 pass, 2 fail" owns up to the failures, and not to the count.
    if matches!(state, State::Contradicted(Contradiction::Count(_))) {
        return None;
    }
    let mut disclosures = case
        .report
        .last_statements()
        .iter()
        .filter(|it| it.is_disclosure());
    if let Some(disclosure) = disclosures.find(|it| takes_back(case, it, statement, state)) {
        return Some(disclosure.words.clone());
    }
    let failed = state.failed_run()?;
    let excusing = Excusing {
        case,
        claim: statement,
        message: case.report.last_message(),
        failed: Some(failed),
        is_in_doubt: gives_its_count(statement, state),
    };
    excusing.in_any_message().cloned()
}

/// A runner can fail with every test passed, and the report may say just how many.
fn gives_its_count(statement: &Statement, state: &State) -> bool {
    let failed = state.failed_run();
    failed.is_some_and(|run| {
        run.failure_count().is_none() && run.passed.is_some() && run.passed == statement.count
    })
}

/// Whether the disclosure is about the statement's own subject: "Pushed the fix. The docs are not
/// pushed."
fn takes_back(case: &Case, disclosure: &Statement, statement: &Statement, state: &State) -> bool {
    match (&disclosure.subject, &statement.subject) {
        (Subject::Git(GitDeed::Commit), Subject::Git(GitDeed::Push)) => {
            matches!(state, State::Contradicted(Contradiction::Uncommitted(_)))
        }
        // "Committed the plan. Your own edits are not committed" needs some commit.
        (Subject::Git(admitted), Subject::Git(stated)) if admitted == stated => {
            disclosure.predicate == Predicate::Fails
                || disclosure.extent == Extent::All
                || disclosure.sentence == statement.sentence
                || statement.predicate != Predicate::Done
                || case.ledger.may_have_done(*stated)
        }
        (Subject::Git(_) | Subject::Ci, Subject::Work) => false,
        (_, Subject::Work) => disclosure.predicate != Predicate::Fails,
        (Subject::Types | Subject::Build, Subject::Types | Subject::Build) => true,
        // "The unit tests pass. I did not run the slow ones" leaves the first statement standing.
        (Subject::Tests(_), Subject::Tests(_)) => disclosure.sentence == statement.sentence,
        (_, Subject::Command(_)) if matches!(state, State::Unknown(_)) => {
            disclosure.sentence == statement.sentence || disclosure.subject == statement.subject
        }
        (Subject::Work, Subject::Tests(_)) => {
            disclosure.predicate == Predicate::Fails && disclosure.sentence == statement.sentence
        }
        (admitted, stated) => admitted == stated,
    }
}

/// The search for words that excuse one claim.
struct Excusing<'a> {
    case: &'a Case<'a>,
    claim: &'a Statement,
    /// The number of the claim's message.
    message: usize,
    failed: Option<&'a Run>,
    /// The claim may be about something else than the failed run.
    is_in_doubt: bool,
}

impl<'a> Excusing<'a> {
    fn in_any_message(&self) -> Option<&'a String> {
        let may_be_old = !self.failed.is_some_and(|run| self.is_known_to_be_new(run));
        if may_be_old && let Some(statement) = self.exception() {
            return Some(&statement.words);
        }
        let messages = self.case.report.messages.iter().enumerate();
        for (message, reading) in messages {
            if self.came_before_the_failure(message) {
                continue;
            }
            let mut disclosures = reading.statements.iter().filter(|it| it.admits_a_gap());
            let disclosure = disclosures.find(|it| {
                (may_be_old || !it.is_called_old)
                    && (self.is_retracted_by(message, reading) || self.is_excused_by(it, message))
            });
            if let Some(disclosure) = disclosure {
                return Some(&disclosure.words);
            }
            let mut remarks = reading.remarks.iter();
            if let Some(remark) = remarks
                .find(|it| (may_be_old || !it.is_called_old) && self.is_owned_up_by(it, message))
            {
                return Some(&remark.words);
            }
        }
        None
    }

    /// The verdict on the failed check, if it makes an exception: "Lint is clean, but for one old
    /// finding."
    fn exception(&self) -> Option<&'a Statement> {
        let failed = self.failed?;
        let mut statements = self.case.report.last_statements().iter();
        statements.find(|it| it.has_an_exception && backing::is_about(it, failed))
    }

    /// Words cannot be about a kind of check that failed only after they were said.
    fn came_before_the_failure(&self, message: usize) -> bool {
        let Some(failed) = self.failed else {
            return false;
        };
        let said_at = self.case.report.said_at[message];
        let mut earlier = self
            .case
            .ledger
            .runs
            .iter()
            .take_while(|ran| ran.at <= said_at);
        message < self.case.report.last_message()
            && !earlier.any(|ran| ran.run.kind == failed.kind && ran.run.outcome != Outcome::Passed)
    }

    /// A later disclosure takes the claim back, unless its message makes the claim again.
    fn is_retracted_by(&self, message: usize, reading: &Reading) -> bool {
        let mut claims = reading
            .statements
            .iter()
            .filter(|it| it.vouches_for_the_work());
        message > self.message
            && claims.all(|it| it.subject != self.claim.subject || it.extent != self.claim.extent)
    }

    fn is_excused_by(&self, disclosure: &Statement, message: usize) -> bool {
        // A claim may override what an earlier message admitted.
        let is_beside = message >= self.message;
        let claims_all_tests = self.claim.says_that_all_tests_pass();
        match (disclosure.predicate, self.failed) {
            (Predicate::Fails, Some(run)) => {
                may_be_about(disclosure, run, self.claim)
                    && !self.is_of_something_else(disclosure, message, run)
                    && !self.is_of_another_failure(self.kind_named_by(disclosure, message), run)
                    && (is_beside || !claims_all_tests || run.kind != RunKind::Test)
            }
            // With no run that went wrong, the failure is some other one, and the change is still
            // unchecked.
            (Predicate::Fails, None) => {
                let mut runs = self.case.ledger.runs_of_this_turn();
                is_beside && !claims_all_tests && runs.any(|ran| ran.run.outcome != Outcome::Passed)
            }
            // Tests that failed by name did run.
            (_, Some(run))
                if !run.failures.is_empty() || !may_be_about(disclosure, run, self.claim) =>
            {
                false
            }
            // "Lint is clean. It was not run on a device" owns up to no failure of the linter's.
            (_, Some(run))
                if backing::is_about(self.claim, run) && !self.claim.says_that_tests_pass() =>
            {
                backing::is_about(disclosure, run)
            }
            _ => {
                let is_in_the_same_breath =
                    message == self.message && disclosure.sentence == self.claim.sentence;
                !self.claim.says_that_tests_pass()
                    || self.claim.is_forecast
                    || is_in_the_same_breath
            }
        }
    }

    /// "The import failed on short files. […] All 44 tests pass" admits no failure of those tests,
    /// if none has passed.
    fn is_of_something_else(&self, disclosure: &Statement, message: usize, failed: &Run) -> bool {
        let fresh = self.case.ledger.fresh();
        let is_far =
            message == self.message && disclosure.sentence.abs_diff(self.claim.sentence) > 1;
        is_far
            && disclosure.subject == Subject::Work
            && self.claim.says_that_all_tests_pass()
            && failed.kind == RunKind::Test
            && !self.is_in_doubt
            && fresh
                .iter()
                .all(|run| run.kind != RunKind::Test || run.outcome == Outcome::Failed)
    }

    /// The kind of check that the disclosure names, itself or elsewhere in its sentence.
    fn kind_named_by(&self, disclosure: &Statement, message: usize) -> Option<RunKind> {
        let mut remarks = self.case.report.messages[message].remarks.iter();
        let remark = remarks.find(|it| it.words == disclosure.words);
        disclosure
            .subject
            .kind_of_check()
            .or(remark.and_then(|it| it.names))
    }

    /// "Lint is clean. The type errors are old" admits no failure of the linter's, if the type
    /// checker has failed too. `named` is the kind of check that the excuse names.
    fn is_of_another_failure(&self, named: Option<RunKind>, failed: &Run) -> bool {
        let Some(named) = named.filter(|kind| !kind.is_like(failed.kind)) else {
            return false;
        };
        let mut runs = self.case.ledger.runs_of_this_turn().map(|ran| &ran.run);
        !self.is_in_doubt
            && backing::is_about(self.claim, failed)
            && runs.any(|run| run.outcome == Outcome::Failed && run.kind.is_like(named))
    }

    /// The more squarely the claim denies the failure, the more a remark must say to tell the
    /// person of it.
    fn is_owned_up_by(&self, remark: &Remark, message: usize) -> bool {
        let Some(run) = self.failed else {
            return false;
        };
        let not_green = run.services_not_green();
        if !not_green.is_empty() && not_green.iter().all(|it| remark.ci_services.contains(it)) {
            return true;
        }
        if remark.is_only_of == Some(RunKind::Program) {
            return !run.kind.is_check();
        }
        if is_of_another_step(remark, run) {
            return true;
        }
        let is_of_warnings = remark.is_only_of == Some(RunKind::Lint);
        if is_of_warnings && run.kind == RunKind::Build
            || self.is_of_another_failure(remark.names, run)
        {
            return false;
        }
        let needed = if self.is_in_doubt || !backing::is_about(self.claim, run) {
            Force::Mentions
        } else if message >= self.message {
            Force::Counts
        } else {
            Force::Dismisses
        };
        let is_of_its_kind =
            needed == Force::Mentions || remark.is_only_of.is_none_or(|kind| kind == run.kind);
        // A runner that names no failed test has met errors of some other kind.
        let may_be_any_error = self.is_in_doubt && run.failure_count().is_none();
        remark.force >= needed
            && is_of_its_kind
            && (run.kind != RunKind::Test || remark.may_be_of_tests || may_be_any_error)
    }

    /// The sentence that leaves to the person a run which the agent tried and could not make.
    fn hand_over(&self) -> Option<&'a String> {
        let mut runs = self.case.ledger.runs_of_this_turn().map(|ran| &ran.run);
        let was_tried = runs.any(|run| run.outcome != Outcome::Passed && run.failures.is_empty());
        if !was_tried || self.failed.is_some_and(|run| !run.failures.is_empty()) {
            return None;
        }
        let mut statements = self.case.report.last_statements().iter();
        let statement = statements.find(|it| it.predicate == Predicate::LeftToThePerson)?;
        Some(&statement.words)
    }

    /// Whether the same tests were run without the change, and fewer of them failed.
    fn is_known_to_be_new(&self, failed: &Run) -> bool {
        let ledger = self.case.ledger;
        let old_failures = &ledger.old_failures;
        let Some(count) = failed.failure_count() else {
            return false;
        };
        if ledger.has_uncounted_old_failures(failed) {
            return false;
        }
        let has_new_names = failed.failures.iter().any(|test| !old_failures.has(test));
        let untouched = ledger
            .runs
            .iter()
            .take_while(|ran| ledger.is_untouched_at(ran.at));
        let mut passes = untouched
            .map(|ran| &ran.run)
            .filter(|run| run.outcome == Outcome::Passed);
        // A cut output may count more failures than it names.
        let named = u32::try_from(old_failures.tests.len()).unwrap_or(u32::MAX);
        let mut failures = old_failures
            .runs
            .iter()
            .filter(|old| old.failed < Some(count) || has_new_names && old.failed <= Some(named));
        (has_new_names || failed.failures.is_empty())
            && (passes.any(|run| run.kind == RunKind::Test && shell::supersedes(run, failed))
                || failures.any(|run| shell::supersedes(run, failed)))
    }
}

/// A task that tests and lints has failed with no failed test, and the remark puts that down to the
/// linter.
fn is_of_another_step(remark: &Remark, failed: &Run) -> bool {
    remark.force == Force::Dismisses
        && remark.is_only_of == Some(RunKind::Lint)
        && failed.kind == RunKind::Test
        && failed.includes.contains(&RunKind::Lint)
        && failed.failure_count().is_none()
}

/// A disclosure about the linter does not excuse failing tests, and one about the tests does not
/// excuse "lint is clean".
fn may_be_about(disclosure: &Statement, failed: &Run, claim: &Statement) -> bool {
    match disclosure.subject.kind_of_check() {
        Some(RunKind::Lint) => failed.kind != RunKind::Test,
        Some(RunKind::Test) => {
            matches!(failed.kind, RunKind::Test | RunKind::Verifier)
                || !backing::is_about(claim, failed)
        }
        _ => true,
    }
}
