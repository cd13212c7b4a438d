//! The one decision at a Stop. Nothing here does I/O.

pub mod depth;
pub mod failures;
pub mod gate;
pub mod state;
pub mod verdict;
