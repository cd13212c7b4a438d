//! The trial that may run beside the control, and how much of its result the search can go on from.

use anyhow::Result;

use super::{Removal, Trial, TrialSearch};
use crate::prove::red::{FailedTests, TrialResult};
use crate::prove::scope::{TestScope, TestScopes, Until};

/// The first trial of the search, if it is a narrow one that may run beside the control.
///
/// The whole checks never run there. A test may pass by talking to the control's server, so their
/// pass would have to be repeated alone.
pub fn early_trial(scopes: &TestScopes) -> Option<Trial> {
    let scope = TestScope::Narrow(scopes.own_of_all.clone());
    if scopes.own_of_all.is_empty() || scope.is_all(scopes.checks) {
        return None;
    }
    Some(Trial {
        removal: Removal::Whole,
        scope,
        until: Until::End,
    })
}

impl TrialSearch<'_> {
    /// Takes the whole change out, unless the early trial has a result to go on from.
    pub(super) fn first_trial(
        &mut self,
        scope: &TestScope,
        early: Option<TrialResult>,
    ) -> Result<TrialResult> {
        let sound = match early {
            // The suite runs next, alone.
            Some(TrialResult::Green) => early,
            // No other run can take a name away.
            Some(TrialResult::Weaker(_)) if early != Some(TrialResult::hang()) => early,
            Some(TrialResult::Failed(failed)) => self.repeat_early_red(failed, scope)?,
            _ => None,
        };
        match sound {
            Some(ending) => Ok(ending),
            None => self.alone(Removal::Whole, scope, Until::End),
        }
    }

    /// The early trial's red, with only the tests that fail again with no other trial running.
    fn repeat_early_red(
        &mut self,
        mut failed: FailedTests,
        own: &TestScope,
    ) -> Result<Option<TrialResult>> {
        let pieces = self.change.pieces();
        let (removal, scope) = match (pieces.as_slice(), self.named(&failed.names)) {
            ([only], named) => (
                Removal::Parts(self.group(*only)),
                named.unwrap_or(own.clone()),
            ),
            (_, Some(named)) => (Removal::Whole, named),
            // To run the first trial again costs no more.
            (_, None) => return Ok(None),
        };
        let again = self.alone(removal, &scope, Until::End)?;
        let count = failed.names.len();
        failed
            .names
            .retain(|test| again.failed_tests().contains(test));
        if failed.names.is_empty() {
            return Ok(None);
        }
        failed.are_all &= failed.names.len() == count;
        if pieces.len() == 1 {
            self.finished = Some((scope, again));
        }
        Ok(Some(TrialResult::Failed(failed)))
    }
}
