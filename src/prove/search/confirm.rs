//! Repeats a red trial until the red can be trusted: a test may be flaky, or another trial may have
//! caused the red.

use anyhow::Result;
use harness_core::model::messages::english;

use super::{Removal, TrialSearch, agreed};
use crate::prove::red::{FailedTests, TrialResult};
use crate::prove::scope::{TestScope, Until};

/// A piece that still breaks others after so many steps is given up.
const MAX_GROWTH: usize = 6;

impl TrialSearch<'_> {
    /// Goes on from a piece's first trial until its ending can be trusted. Gives that, and the
    /// scope that showed it. `ran_alone` says that no other trial ran at the same time.
    pub(super) fn settle(
        &mut self,
        piece: usize,
        scope: TestScope,
        mut ending: TrialResult,
        mut ran_alone: bool,
    ) -> Result<(TrialResult, TestScope)> {
        for _ in 0..MAX_GROWTH {
            match &ending {
                TrialResult::Breaks(others) => {
                    let grown = [self.group(piece), others.clone()].concat();
                    self.groups.insert(piece, self.change.with_needed(&grown));
                }
                // Another trial may have held a port.
                TrialResult::Wrong(..) if !ran_alone => {}
                _ => break,
            }
            let removal = Removal::Parts(self.group(piece));
            ending = self.alone(removal, &scope, Until::FirstFailure)?;
            ran_alone = true;
        }
        if matches!(ending, TrialResult::Breaks(_)) {
            let what = english!("piece.misfit").to_owned();
            return Ok((TrialResult::Wrong(what, String::new()), scope));
        }
        if !ending.is_red() {
            return Ok((ending, scope));
        }
        // The only piece is the whole change, so this was the second trial without it.
        if ran_alone
            && self.change.pieces().len() == 1
            && let Some(red) = agreed(&self.whole, &ending)
        {
            return self.repeat_if_quick(piece, red, scope);
        }
        self.repeat(piece, ending, scope)
    }

    fn repeat(
        &mut self,
        piece: usize,
        first: TrialResult,
        scope: TestScope,
    ) -> Result<(TrialResult, TestScope)> {
        let removal = Removal::Parts(self.group(piece));
        if !scope.is_by_names()
            && let Some(named) = self.named(first.failed_tests())
            && let Some(red) = agreed(&first, &self.alone(removal.clone(), &named, Until::End)?)
        {
            return Ok((red, named));
        }
        let until = if scope.is_by_names() {
            Until::FirstFailure
        } else {
            Until::End
        };
        let second = self.alone(removal.clone(), &scope, until)?;
        if let Some(red) = agreed(&first, &second) {
            return self.repeat_if_quick(piece, red, scope);
        }
        if !second.is_red() && !matches!(second, TrialResult::Breaks(_)) {
            return Ok((second, scope));
        }
        // The first failure may have come from another trial, and have hidden this one.
        let third = self.alone(removal, &scope, Until::End)?;
        let ending = match third {
            TrialResult::OutOfTime => third,
            _ => agreed(&second, &third).unwrap_or_else(TrialResult::flaky),
        };
        Ok((ending, scope))
    }

    /// Any test of a suite may be flaky. Where the suite costs little, it has to fail twice more.
    fn repeat_if_quick(
        &mut self,
        piece: usize,
        red: TrialResult,
        scope: TestScope,
    ) -> Result<(TrialResult, TestScope)> {
        if scope != TestScope::Suite || !self.trials.is_quick() || red.failed_tests().is_empty() {
            return Ok((red, scope));
        }
        let mut red = red;
        for _ in 0..2 {
            let again = self.alone(Removal::Parts(self.group(piece)), &scope, Until::End)?;
            red = match agreed(&red, &again) {
                Some(red) => red,
                None if again == TrialResult::OutOfTime => return Ok((again, scope)),
                None => return Ok((TrialResult::flaky(), scope)),
            };
        }
        Ok((red, scope))
    }

    /// The pieces of a refactoring break each other, so the red of the whole change has to be real
    /// too.
    pub(super) fn confirm_whole(&mut self, scope: &TestScope) -> Result<()> {
        let TrialResult::Failed(FailedTests { names, .. }) = self.whole.clone() else {
            return Ok(());
        };
        let mut decided = self.decided.values();
        if decided.any(|piece| agreed(&self.whole, &piece.ending).is_some()) {
            return Ok(());
        }
        let mut scope = scope.clone();
        let mut again = TrialResult::Green;
        if let Some(named) = self.named(&names) {
            again = self.alone(Removal::Whole, &named, Until::End)?;
            if agreed(&self.whole, &again).is_some() {
                scope = named;
            }
        }
        if agreed(&self.whole, &again).is_none() {
            again = self.alone(Removal::Whole, &scope, Until::End)?;
        }
        match agreed(&self.whole, &again) {
            Some(_) => self.needs_a_control(&scope),
            None if again == TrialResult::OutOfTime => {}
            None => self.whole = TrialResult::flaky(),
        }
        Ok(())
    }

    /// A red may also come from what an earlier run left in a database, from a service that went
    /// down meanwhile, or from a test that cannot run without the others. Gives a narrow scope that
    /// fails with the change.
    pub(super) fn last_controls(&mut self) -> Result<Option<TestScope>> {
        for scope in std::mem::take(&mut self.controls) {
            let instead = match self.alone(Removal::Nothing, &scope, Until::End)? {
                TrialResult::Green => continue,
                TrialResult::OutOfTime => TrialResult::OutOfTime,
                _ if scope != TestScope::Suite => return Ok(Some(scope)),
                _ => {
                    self.whole = TrialResult::flaky();
                    TrialResult::flaky()
                }
            };
            for decided in self.decided.values_mut() {
                if decided.scope == scope && decided.ending.is_red() {
                    decided.ending = instead.clone();
                }
            }
        }
        Ok(None)
    }
}
