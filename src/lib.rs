//! `harness` keeps a coding agent from calling work done without proof.
//!
//! The product is the command line; this library exists so that the binary stays tiny, and [`run`] is all
//! that it offers. Each folder is a feature or a thing that features share; `AGENTS.md` gives their order.

mod check;
mod cli;
mod config;
mod host;
mod judge;
mod model;
mod onec;
#[cfg(any(test, fuzzing))]
pub mod parsers;
mod planning;
mod prove;
mod read;
mod replay;
mod report;
mod session;
mod setup;
mod sys;

pub use cli::run;
