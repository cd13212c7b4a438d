//! The turns before the one that ends. A hook reads them only when they may change its verdict.

use std::io;
use std::ops::ControlFlow;

use crate::host::transcript::Transcript;
use crate::session::history::History;
use crate::session::ignored::Ignored;

/// Enough for the change that a report looks back on.
pub const RECENT_BYTES: u64 = 1 << 20;
/// An old failure, the work that a small change follows, or the run that bears a statement out may
/// be anywhere.
pub const WHOLE_BYTES: u64 = 64 << 20;

pub struct EarlierTurns<'a> {
    pub transcript: Transcript<'a>,
    /// The offset at which the last turn starts.
    pub end: u64,
}

impl EarlierTurns<'_> {
    /// Gives the history the turns that start within the last `bytes`.
    pub fn read_into(
        &self,
        history: &mut History,
        bytes: u64,
        ignored: &Ignored,
    ) -> io::Result<()> {
        let window = self.end.saturating_sub(bytes)..self.end;
        let Some(start) = self.transcript.first_turn_start(window, i64::MIN)? else {
            return Ok(());
        };
        self.transcript.turns(start..self.end, |turn, _| {
            history.judge(&turn, &|change| ignored.lets_through(&turn, change), 0);
            ControlFlow::Continue(())
        })?;
        Ok(())
    }
}
