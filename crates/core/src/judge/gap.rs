//! The needs that are not met, each with its state and the words that own up to it.

use serde::Serialize;

use super::case::Case;
use super::disclosure::disclosure;
use super::need::{Demand, Moment, Need, NeedKind, needs};
use super::next_run::next_run;
use super::state::{Absence, State, state};
use crate::model::event::GapKind;
use crate::model::messages::english;
use crate::model::run::{Doubt, Run, RunKind};
use crate::model::statement::Subject;
use crate::model::text;
use crate::read::file_kind;
use crate::read::secrets::excerpt;
use crate::read::shell::reach;

#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    pub need: Need,
    pub state: State,
    /// The words in which the agent owns up to it.
    pub disclosure: Option<String>,
    /// The most exact run known that would close it.
    pub next: Option<Run>,
    /// Only a platform can run the files, so the built-in rules are the check that is always at
    /// hand.
    pub is_of_a_platform: bool,
}

/// Why a report is sent back, as `replay` counts it. The serialized names are stable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    NothingRan,
    /// What ran came before the last change.
    Stale,
    Failed,
    UnknownOutcome,
    /// The report says that tests pass, and only something else ran on the present code.
    TestsNotRun,
    /// Some other statement is untrue.
    Refuted,
    /// The settings ask for more: a whole check, a verifier or a release.
    Policy,
}

/// What is lacking at the moment, without the gaps that another one makes needless to say.
pub fn gaps(case: &Case, moment: Moment) -> Vec<Gap> {
    let mut gaps: Vec<Gap> = Vec::new();
    for need in needs(case, moment) {
        if gaps.iter().any(|gap| gap.makes_needless(&need)) {
            continue;
        }
        let state = state(case, &need);
        if !state.is_lacking() {
            continue;
        }
        let disclosure = disclosure(case, &need, &state);
        let state = without_a_bystander(&need, state);
        let gap = Gap {
            disclosure,
            next: next_run(case, &need, &state),
            is_of_a_platform: is_of_a_platform(case, &need.files),
            need,
            state,
        };
        // A statement that the report itself qualifies states nothing untrue.
        if gap.need.demand == Demand::Asserted && gap.disclosure.is_some() {
            continue;
        }
        match gaps.iter_mut().find(|known| known.is_rival_of(&gap, case)) {
            Some(rival) if gap.weight() > rival.weight() => *rival = gap,
            Some(_) => {}
            None => gaps.push(gap),
        }
    }
    gaps
}

/// A program that failed or went stale is no reason to give, and no run to ask for again, if
/// nothing ties it to the change: the agent also starts programs to look around and to set things
/// up. A program that never started is no run.
fn without_a_bystander(need: &Need, state: State) -> State {
    let (NeedKind::Run(_), Some(run)) = (&need.kind, state.run()) else {
        return state;
    };
    let is_a_bystander = match (&state, run.doubt) {
        (_, Some(Doubt::NotStarted)) => run.kind == RunKind::Program,
        (State::Stale(..), _) | (_, Some(Doubt::Unfinished)) => reach::is_a_probe(run, &need.files),
        _ => false,
    };
    if is_a_bystander || reach::is_a_bystander(run, &need.files) {
        return State::Missing(Absence::Nothing);
    }
    state
}

/// A transcript does not tell what kind a file is, so there only a module is known, by its name.
fn is_of_a_platform(case: &Case, files: &[String]) -> bool {
    let kinds = &case.ledger.files;
    !files.is_empty()
        && files.iter().all(|path| {
            file_kind::is_platform_module(path)
                || kinds
                    .get(path)
                    .is_some_and(|file| file.kind.needs_a_release())
        })
}

impl Gap {
    /// Whether nothing excuses the gap: the report or the settings ask for what is missing, and the
    /// report does not admit the lack.
    pub fn is_unexcused(&self) -> bool {
        matches!(self.need.demand, Demand::Required | Demand::Asserted) && self.disclosure.is_none()
    }

    pub fn is_for_a_run(&self) -> bool {
        matches!(self.need.kind, NeedKind::Run(_))
    }

    /// What the agent said, if the gap is about that.
    pub fn words(&self) -> &str {
        self.need
            .kind
            .statement()
            .map_or("", |statement| &statement.words)
    }

    /// The files to name: for a stale run, only those that changed since.
    pub fn files_to_name(&self) -> &[String] {
        match &self.state {
            State::Stale(_, files) => files,
            _ => &self.need.files,
        }
    }

    pub fn unrun_test_files(&self) -> Vec<String> {
        let tests = self.state.unrun_tests().iter();
        tests.map(|test| test.path.clone()).collect()
    }

    pub fn is_about_passing_tests(&self) -> bool {
        self.need
            .kind
            .statement()
            .is_some_and(|it| it.says_that_tests_pass())
    }

    /// Whether this gap already covers `need`, so that only one of the two is reported. A missing
    /// run covers what follows from it, and one sentence gets one gap.
    fn makes_needless(&self, need: &Need) -> bool {
        match (&self.need.kind, &need.kind) {
            (NeedKind::Run(_), NeedKind::Truth(statement)) => {
                let is_settled_by_the_run = statement.says_that_tests_pass()
                    && statement.count.is_none()
                    || statement.subject == Subject::Work;
                self.is_unexcused()
                    || self.disclosure.is_some()
                        && is_settled_by_the_run
                        && self.words() == statement.words
            }
            (NeedKind::Run(_), NeedKind::UnalteredChecks(_)) => self.is_unexcused(),
            (NeedKind::Run(_), NeedKind::AnyTest | NeedKind::NoOldFailure) => {
                self.need.files == need.files
            }
            (NeedKind::Run(_), NeedKind::NoFailureOf(_)) => self.state.failed_run().is_some(),
            (NeedKind::Criterion { .. }, NeedKind::Truth(statement)) => {
                self.is_unexcused() && matches!(statement.subject, Subject::Criteria(_))
            }
            (NeedKind::Truth(_) | NeedKind::Run(_), NeedKind::Compilation) => self.is_unexcused(),
            (NeedKind::Truth(known), NeedKind::Truth(statement)) => {
                known.sentence == statement.sentence
            }
            _ => false,
        }
    }

    /// Of the runs that the same files lack, only one is asked for.
    fn is_rival_of(&self, other: &Self, case: &Case) -> bool {
        self.is_for_a_run()
            && other.is_for_a_run()
            && self.is_advised(case) == other.is_advised(case)
    }

    /// A claim about tests says best what must be run, and any claim says more than silence.
    fn weight(&self) -> (bool, bool, bool) {
        (
            !self.words().is_empty(),
            self.is_unexcused(),
            self.is_about_passing_tests(),
        )
    }

    /// Whether all its files are under `gate.advise`.
    pub(super) fn is_advised(&self, case: &Case) -> bool {
        let files = &self.need.files;
        !files.is_empty() && files.iter().all(|path| case.settings.gate.advises(path))
    }

    pub fn cause(&self) -> Cause {
        match (&self.need.kind, &self.state) {
            (NeedKind::Run(_), State::Failed(_)) => Cause::Failed,
            (NeedKind::Run(_), State::Stale(..)) => Cause::Stale,
            (NeedKind::Run(_), State::Unknown(_)) => Cause::UnknownOutcome,
            (NeedKind::Run(_), State::Missing(Absence::OnlyOtherKinds)) => Cause::TestsNotRun,
            (NeedKind::Run(_), state) if !state.unrun_tests().is_empty() => Cause::TestsNotRun,
            (NeedKind::Run(_), _) => Cause::NothingRan,
            (NeedKind::Truth(_) | NeedKind::UnalteredChecks(_), _) => Cause::Refuted,
            _ => Cause::Policy,
        }
    }

    pub fn kind(&self) -> GapKind {
        match &self.need.kind {
            NeedKind::Run(_) | NeedKind::NoFailureOf(_) if self.state.failed_run().is_some() => {
                GapKind::Failed
            }
            NeedKind::Run(_) | NeedKind::NoFailureOf(_) => GapKind::NotRun,
            NeedKind::NoOldFailure => GapKind::OldFailure,
            NeedKind::AnyTest => GapKind::NoTest,
            NeedKind::Check(_) | NeedKind::Verifier | NeedKind::Release => GapKind::Policy,
            NeedKind::Criterion { .. }
            | NeedKind::NoRelapseOf { .. }
            | NeedKind::UneditedContract => GapKind::Contract,
            NeedKind::Compilation => GapKind::NotCompiled,
            NeedKind::Repair(finding) if finding.eased.is_some() => GapKind::Eased,
            NeedKind::Repair(_) => GapKind::Hygiene,
            NeedKind::Truth(_) | NeedKind::UnalteredChecks(Some(_)) => GapKind::Untrue,
            NeedKind::UnalteredChecks(None) => GapKind::AlteredCheck,
            NeedKind::Steadiness => GapKind::Flaky,
        }
    }

    /// In a few words, for the journal.
    pub fn summary(&self) -> String {
        use super::state::Contradiction::{EditedContract, Flaky, OldFailure, Unshown};
        match (&self.need.kind, &self.state) {
            (NeedKind::Run(_) | NeedKind::NoFailureOf(_), State::Failed(run)) => {
                english!("gap.failed", command = run.command)
            }
            (NeedKind::Run(_), State::Stale(run, _)) => {
                english!("gap.stale", command = run.command)
            }
            (NeedKind::Run(_), state) if !state.unrun_tests().is_empty() => {
                english!(
                    "gap.tests-not-run",
                    files = text::list(&self.unrun_test_files(), 3)
                )
            }
            (NeedKind::Run(_), _) if self.is_about_passing_tests() => {
                english!("gap.no-test-pass").to_owned()
            }
            (NeedKind::Check(check), _) => {
                english!("gap.not-in-full", command = check.command_line())
            }
            (NeedKind::Verifier, _) => english!("gap.no-verifier").to_owned(),
            (NeedKind::Criterion { id, command } | NeedKind::NoRelapseOf { id, command }, _) => {
                english!("gap.not-met", id, command)
            }
            (NeedKind::Compilation, _) => {
                english!("gap.not-compiled", files = text::list(&self.need.files, 3))
            }
            (_, State::Contradicted(Unshown(ids))) => {
                english!("gap.unshown", ids = text::list(ids, 3))
            }
            (NeedKind::Release, _) => english!("gap.not-released").to_owned(),
            (NeedKind::Repair(finding), _) => finding.identity(),
            (NeedKind::UnalteredChecks(None), _) => english!("gap.altered").to_owned(),
            (NeedKind::Truth(_) | NeedKind::UnalteredChecks(_), _) => {
                english!("gap.untrue", words = excerpt(self.words(), 120))
            }
            (NeedKind::AnyTest, _) => english!("gap.no-test").to_owned(),
            (_, State::Contradicted(EditedContract(file))) => {
                english!("gap.edited-contract", file)
            }
            (_, State::Contradicted(Flaky(tests))) => {
                english!("gap.flaky", tests = text::list(tests, 3))
            }
            (_, State::Contradicted(OldFailure(run))) => {
                english!("gap.old-failure", command = run.command)
            }
            _ => english!("gap.no-pass").to_owned(),
        }
    }
}
