//! The gate: from what an agent's hooks report to a verdict on the agent's work.
//!
//! `AGENTS.md` gives the job of each folder, and the order in which the folders may import each
//! other.

pub mod check;
pub mod config;
pub mod host;
pub mod session;
pub mod sys;
