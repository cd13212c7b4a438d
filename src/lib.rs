//! `harness` keeps a coding agent from calling work done without proof.
//!
//! The product is the command line; this library exists so that the binary stays tiny, and [`run`]
//! is all that it offers. Each folder but `cli` is a feature. What the features share is in
//! `crates`.

mod cli;
#[cfg(any(test, fuzzing))]
pub mod parsers;
mod planning;
mod prove;
mod replay;
mod report;
mod setup;

pub use cli::run;
