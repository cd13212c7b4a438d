//! The types that all of `harness` shares, and the readers that turn text into those types. Nothing here does I/O.

pub mod model;
pub mod parallel;
pub mod read;
