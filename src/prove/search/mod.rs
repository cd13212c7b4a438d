//! Which trials to make. It knows the project only through [`Trials`].
//!
//! The whole change goes out first. Then each piece meets the tests that noticed the whole, and
//! then its own tests. The pieces that survive meet the whole suite together. A red counts once it
//! has repeated with no other trial running, and the same command has passed with the change
//! afterwards. The first trial may have run beside the control, and then decides nothing by itself.

mod confirm;
mod early;

use std::collections::BTreeMap;

use anyhow::Result;
use harness_core::model::proof::{TestEffect, TriedTest};

pub use self::early::early_trial;
use super::changed_tests::ChangedTest;
use super::pieces::{DividedChange, Undo};
use super::red::TrialResult;
use super::scope::{Narrowing, TestCommand, TestScope, TestScopes, Until};

#[derive(Debug, Clone, PartialEq)]
pub enum Removal {
    Nothing,
    /// Every source has its old text.
    Whole,
    Parts(Vec<usize>),
}

#[derive(Debug, Clone)]
pub struct Trial {
    pub removal: Removal,
    pub scope: TestScope,
    pub until: Until,
}

pub trait Trials {
    /// Runs these side by side.
    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>>;
    /// How many can run side by side.
    fn width(&self) -> usize;
    /// Whether the checks fail once the changed sources, or with `all` the others too, are made
    /// unreadable.
    fn notices_damage(&mut self, all: bool) -> Result<Option<bool>>;
    /// Whether the suite is so short that it can be repeated at no cost worth naming.
    fn is_quick(&self) -> bool;
    /// Later trials end in time for a control of each of these.
    fn keep_time_for(&mut self, controls: &[TestScope]);
    fn show_done(&mut self, pieces: usize);
}

/// How the trials of one piece ended.
#[derive(Debug, Clone)]
pub struct PieceResult {
    pub ending: TrialResult,
    /// The parts that were out.
    pub out: Vec<usize>,
    /// What has to pass with the change for the ending to count.
    scope: TestScope,
}

pub struct SearchResult {
    /// The result with the whole change out.
    pub whole: TrialResult,
    /// A piece that is not here was not tried.
    pub pieces: BTreeMap<usize, PieceResult>,
    pub tests: Vec<TriedTest>,
}

/// Runs the trials for a change. The checks must already have passed with the change in place.
/// `early` is the result of the [`early_trial`], if that has run.
pub fn search(
    change: &DividedChange,
    scopes: &TestScopes,
    tests: &[ChangedTest],
    mut early: Option<TrialResult>,
    trials: &mut dyn Trials,
) -> Result<SearchResult> {
    let mut narrowing = Narrowing::Names;
    loop {
        let mut search = TrialSearch {
            change,
            scopes,
            narrowing,
            trials,
            whole: TrialResult::OutOfTime,
            groups: BTreeMap::new(),
            decided: BTreeMap::new(),
            controls: Vec::new(),
            finished: None,
        };
        let tests = search.run(tests, early.take())?;
        narrowing = match search.last_controls()? {
            Some(unfit) if unfit.is_by_names() => Narrowing::Files,
            Some(_) => Narrowing::None,
            None => {
                return Ok(SearchResult {
                    whole: search.whole,
                    pieces: search.decided,
                    tests,
                });
            }
        };
    }
}

struct TrialSearch<'a> {
    change: &'a DividedChange<'a>,
    scopes: &'a TestScopes,
    narrowing: Narrowing,
    trials: &'a mut dyn Trials,
    whole: TrialResult,
    /// For a piece, the parts that were seen to go out with it.
    groups: BTreeMap<usize, Vec<usize>>,
    decided: BTreeMap<usize, PieceResult>,
    /// The scopes that a red rests on.
    controls: Vec<TestScope>,
    /// The only piece's first trial, if it has already run to confirm the early trial.
    finished: Option<(TestScope, TrialResult)>,
}

/// The red that both trials show. Of failed tests, those count that failed both times.
fn agreed(first: &TrialResult, second: &TrialResult) -> Option<TrialResult> {
    match (first, second) {
        (TrialResult::Failed(earlier), TrialResult::Failed(later)) => {
            let mut both = later.clone();
            both.names.retain(|test| earlier.names.contains(test));
            (!both.names.is_empty()).then_some(TrialResult::Failed(both))
        }
        // A compiler's errors come in any order, so the name that is missed may differ.
        (TrialResult::Weaker(_), TrialResult::Weaker(_))
            if (*first == TrialResult::hang()) == (*second == TrialResult::hang()) =>
        {
            Some(second.clone())
        }
        _ => None,
    }
}

/// What one trial shows of a changed test.
fn effect_on(test: &ChangedTest, ending: &TrialResult, scope: &TestScope) -> TestEffect {
    let has_run = match scope {
        TestScope::Suite => test.is_in_the_suite,
        TestScope::Narrow(commands) => commands
            .iter()
            .any(|command| command.files.contains(&test.file)),
    };
    match ending {
        TrialResult::Green => test.effect(&[], has_run),
        TrialResult::Failed(failed) => test.effect(&failed.names, has_run && failed.are_all),
        _ => TestEffect::Unknown,
    }
}

impl TrialSearch<'_> {
    fn narrow(&self, commands: &[TestCommand]) -> Option<TestScope> {
        (self.narrowing >= Narrowing::Files && !commands.is_empty())
            .then(|| TestScope::Narrow(commands.to_vec()))
    }

    fn named(&self, tests: &[String]) -> Option<TestScope> {
        if self.narrowing < Narrowing::Names {
            return None;
        }
        self.scopes.named(tests)
    }

    fn alone(&mut self, removal: Removal, scope: &TestScope, until: Until) -> Result<TrialResult> {
        let trial = Trial {
            removal,
            scope: scope.clone(),
            until,
        };
        let ending = self.trials.run(&[trial])?.pop();
        Ok(ending.unwrap_or(TrialResult::OutOfTime))
    }

    fn needs_a_control(&mut self, scope: &TestScope) {
        if !self.controls.contains(scope) {
            self.controls.push(scope.clone());
            self.trials.keep_time_for(&self.controls);
        }
    }

    fn run(&mut self, tests: &[ChangedTest], early: Option<TrialResult>) -> Result<Vec<TriedTest>> {
        self.trials.keep_time_for(&[]);
        let own = self.narrow(&self.scopes.own_of_all);
        let first_scope = own.clone().unwrap_or(TestScope::Suite);
        let is_early_pass = early == Some(TrialResult::Green);
        let mut first = self.first_trial(&first_scope, early)?;
        let mut whole_scope = first_scope.clone();
        self.whole = first.clone();
        if first == TrialResult::Green && !first_scope.is_all(self.scopes.checks) {
            whole_scope = TestScope::Suite;
            self.whole = self.alone(Removal::Whole, &whole_scope, Until::End)?;
            // The own tests may have passed by talking to the control's server.
            if is_early_pass && self.whole != TrialResult::Green {
                first = self.alone(Removal::Whole, &first_scope, Until::End)?;
            }
        }
        if matches!(first, TrialResult::Wrong(..)) && own.is_some() {
            // The narrow command itself may be at fault.
            let control = self.alone(Removal::Nothing, &first_scope, Until::End)?;
            if !matches!(control, TrialResult::Green | TrialResult::OutOfTime) {
                self.narrowing = Narrowing::None;
                return self.run(tests, None);
            }
        }
        let mut open = self.change.pieces();
        open.retain(|piece| self.change.parts[*piece].users.is_empty());
        let emptied = self.with_names_kept(&first, &first_scope, &open, tests)?;
        let tests = self.judge_tests(tests, &first, emptied.as_ref(), &first_scope);
        if matches!(self.whole, TrialResult::Green | TrialResult::OutOfTime) {
            return Ok(tests);
        }
        let noticing = emptied.filter(|ending| !ending.failed_tests().is_empty());
        let noticing = noticing.unwrap_or_else(|| self.whole.clone());
        let next_scope = match &self.finished {
            Some((scope, _)) => Some(scope.clone()),
            None => self.named(noticing.failed_tests()),
        };
        if let Some(scope) = next_scope {
            open = self.round(&open, &|_| scope.clone())?;
        }
        // With one piece, these tests have already passed without the whole change.
        if self.change.pieces().len() > 1 || first != TrialResult::Green {
            open = self.try_own_tests(open)?;
        }
        self.try_the_suite(open)?;
        self.confirm_whole(&whole_scope)?;
        Ok(tests)
    }

    /// Where a test file does not load without a new name, its tests are told apart with every
    /// piece out and the names kept.
    fn with_names_kept(
        &mut self,
        whole: &TrialResult,
        scope: &TestScope,
        pieces: &[usize],
        tests: &[ChangedTest],
    ) -> Result<Option<TrialResult>> {
        let parts = &self.change.parts;
        let is_clear = match whole {
            TrialResult::Failed(failed) => failed.are_all && failed.weakness.is_none(),
            TrialResult::Green | TrialResult::OutOfTime => true,
            _ => false,
        };
        if is_clear
            || tests.is_empty()
            || !pieces.iter().any(|piece| parts[*piece].is_new_function())
        {
            return Ok(None);
        }
        let mut out = pieces.to_vec();
        out.retain(|piece| {
            parts[*piece].undo != Undo::Deletion || parts[*piece].declares.is_empty()
        });
        let removal = Removal::Parts(self.change.with_needed(&out));
        Ok(Some(self.alone(removal, scope, Until::End)?))
    }

    fn judge_tests(
        &self,
        tests: &[ChangedTest],
        whole: &TrialResult,
        emptied: Option<&TrialResult>,
        scope: &TestScope,
    ) -> Vec<TriedTest> {
        let mut tried = Vec::new();
        for test in tests {
            let mut effects = emptied
                .into_iter()
                .chain([whole])
                .map(|ending| effect_on(test, ending, scope));
            let result = match effects.find(|effect| *effect != TestEffect::Unknown) {
                Some(effect) => effect,
                None if self.needs_a_new_name(test, whole) => TestEffect::FailsWithout,
                None => TestEffect::Unknown,
            };
            tried.push(TriedTest {
                name: test.name.clone(),
                result,
            });
        }
        tried
    }

    fn needs_a_new_name(&self, test: &ChangedTest, whole: &TrialResult) -> bool {
        let mut parts = self.change.parts.iter();
        matches!(whole, TrialResult::Weaker(_)) && parts.any(|part| part.is_new_to(&test.words))
    }

    /// Whether the piece is a new function that one of the other pieces names.
    fn is_called_by(&self, piece: usize, others: &[usize]) -> bool {
        let parts = &self.change.parts;
        let names = &parts[piece].declares;
        let mut callers = others.iter().filter(|other| **other != piece);
        parts[piece].is_new_function()
            && callers.any(|caller| names.iter().any(|name| parts[*caller].has(name)))
    }

    /// Gives the pieces that have yet to meet the suite.
    fn try_own_tests(&mut self, pieces: Vec<usize>) -> Result<Vec<usize>> {
        let mut own = BTreeMap::new();
        let mut left = Vec::new();
        for piece in pieces {
            match self.narrow(&self.scopes.own[self.change.parts[piece].source]) {
                Some(scope) => drop(own.insert(piece, scope)),
                None => left.push(piece),
            }
        }
        let pieces: Vec<usize> = own.keys().copied().collect();
        for piece in self.round(&pieces, &|piece| own[&piece].clone())? {
            if own[&piece].is_all(self.scopes.checks) {
                self.decide(piece, TrialResult::Green, TestScope::Suite);
            } else {
                left.push(piece);
            }
        }
        Ok(left)
    }

    /// A new function is not missed while its new caller is out too, so the two meet the suite
    /// apart.
    fn try_the_suite(&mut self, mut pieces: Vec<usize>) -> Result<()> {
        while !pieces.is_empty() {
            let (mut called, mut callers): (Vec<usize>, Vec<usize>) = pieces
                .iter()
                .partition(|piece| self.is_called_by(**piece, &pieces));
            if callers.is_empty() {
                callers = std::mem::take(&mut called);
            }
            self.try_together(callers)?;
            pieces = called;
        }
        Ok(())
    }

    fn try_together(&mut self, mut pieces: Vec<usize>) -> Result<()> {
        // A linter would object to an emptied function.
        let without_lint = self.narrow(&self.scopes.without_lint);
        let suite = without_lint.unwrap_or(TestScope::Suite);
        while pieces.len() > 1 {
            let all: Vec<usize> = pieces.iter().flat_map(|piece| self.group(*piece)).collect();
            let all = self.change.with_needed(&all);
            let together = self.alone(Removal::Parts(all), &suite, Until::End)?;
            if together == TrialResult::Green {
                for piece in pieces {
                    self.decide(piece, TrialResult::Green, TestScope::Suite);
                }
                return Ok(());
            }
            let Some(named) = self.named(together.failed_tests()) else {
                break;
            };
            let count = pieces.len();
            pieces = self.round(&pieces, &|_| named.clone())?;
            if pieces.len() == count {
                break;
            }
        }
        for piece in self.round(&pieces, &|_| suite.clone())? {
            self.decide(piece, TrialResult::Green, TestScope::Suite);
        }
        Ok(())
    }

    fn group(&self, piece: usize) -> Vec<usize> {
        match self.groups.get(&piece) {
            Some(group) => group.clone(),
            None => self.change.with_needed(&[piece]),
        }
    }

    fn decide(&mut self, piece: usize, ending: TrialResult, scope: TestScope) {
        if ending.is_red() || matches!(ending, TrialResult::Wrong(..)) && scope != TestScope::Suite
        {
            self.needs_a_control(&scope);
        }
        let out = self.group(piece);
        self.decided
            .insert(piece, PieceResult { ending, out, scope });
        self.trials.show_done(self.decided.len());
    }

    /// Tries each piece against its scope, and gives those that survive.
    fn round(
        &mut self,
        pieces: &[usize],
        scope_of: &dyn Fn(usize) -> TestScope,
    ) -> Result<Vec<usize>> {
        let mut survivors = Vec::new();
        for wave in pieces.chunks(self.trials.width()) {
            let mut untried = Vec::new();
            for &piece in wave {
                let group = self.group(piece);
                // Pieces that go out together have one result.
                let twin = self
                    .decided
                    .values()
                    .find(|other| other.out == group)
                    .cloned();
                match twin {
                    Some(twin) => self.decide(piece, twin.ending, twin.scope),
                    None => untried.push(piece),
                }
            }
            let trials: Vec<Trial> = untried
                .iter()
                .map(|piece| Trial {
                    removal: Removal::Parts(self.group(*piece)),
                    scope: scope_of(*piece),
                    until: Until::FirstFailure,
                })
                .collect();
            let endings = match self.finished.take() {
                Some((_, ending)) => vec![ending],
                None => self.trials.run(&trials)?,
            };
            for (piece, first) in untried.into_iter().zip(endings) {
                let ran_alone = trials.len() == 1;
                match self.settle(piece, scope_of(piece), first, ran_alone)? {
                    (TrialResult::Green, _) => survivors.push(piece),
                    // The runner may not find these names, as when they are in another package.
                    (ending @ TrialResult::Wrong(..), scope)
                        if scope.is_by_names() && ending != TrialResult::flaky() =>
                    {
                        survivors.push(piece);
                    }
                    (ending, scope) => self.decide(piece, ending, scope),
                }
            }
        }
        Ok(survivors)
    }
}

#[cfg(test)]
mod tests;
