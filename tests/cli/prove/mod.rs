//! `harness prove`.

mod isolation;
mod side_by_side;
pub mod verdicts;
