//! The one table from a need's state to what follows.

use super::need::Demand;
use super::state::State;
use crate::model::settings::Mode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// The agent goes on.
    SendBack,
    /// The person gets one line, unless they have heard it.
    Tell,
    /// Nobody is disturbed.
    Record,
}

pub fn answer(demand: Demand, state: &State, is_disclosed: bool, mode: Mode) -> Answer {
    if !state.is_lacking() {
        return Answer::Record;
    }
    match (demand, is_disclosed) {
        (Demand::Required | Demand::Asserted, false) if mode > Mode::Advise => Answer::SendBack,
        (Demand::Awaited, false) | (Demand::RedOnPurpose, _) => Answer::Record,
        _ => Answer::Tell,
    }
}
