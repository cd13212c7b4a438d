//! Every test here runs the real binary in a scratch project, with a scratch home and a cleared environment.
#![allow(clippy::unwrap_used)]

mod audit;

mod bad_input;

mod calc;

mod check;

mod config;

mod contract;

mod demo;

mod doctor;

mod evidence;

mod faults;

mod gate_arm;

mod gate_check;

mod kickoff;
mod package;

mod plan_check;

mod readme;

mod release;

mod replay;

mod review;
mod safety;

mod session;

mod stop_verify;

mod support;

mod detect;

mod init;

mod onec_analyzer;
mod onec_arch;
mod onec_code;
mod onec_gate;
mod onec_xml;

mod plugin;

mod prestep;

#[cfg(unix)]
mod pty;

mod windows;

mod layers;
mod limits;
mod onboard;
