//! Every test here runs the real binary in a scratch project, with a scratch home and a cleared
//! environment.
#![allow(clippy::unwrap_used)]

mod commands;
mod gate;
mod hosts;
mod messages;
mod onec;
mod planning;
mod project;
mod prove;
mod safety;
mod setup;
mod support;
