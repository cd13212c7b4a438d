//! The types that all of `harness` shares, the readers that turn text into those types, and the
//! judge. Nothing here does I/O.

pub mod judge;
pub mod model;
pub mod order;
pub mod parallel;
pub mod read;
