//! Every test here runs the real binary in a scratch project, with a scratch home and a cleared environment.
#![allow(clippy::unwrap_used)]

mod audit;
mod bad_input;
mod both_ways;
mod calc;
mod check;
mod ci;
mod config;
mod contract;
mod controls;
mod demo;
mod detect;
mod doctor;
mod evidence;
mod faults;
mod gate_arm;
mod gate_check;
mod init;
mod kickoff;
mod layers;
mod limits;
mod onboard;
mod onec_analyzer;
mod onec_arch;
mod onec_code;
mod onec_gate;
mod onec_xml;
mod package;
mod plan_check;
mod plugin;
mod prestep;
mod privacy;
#[cfg(unix)]
mod pty;
mod readme;
mod release;
mod replay;
mod review;
mod safety;
mod session;
mod sight;
mod stop;
mod stop_verify;
mod support;
mod windows;
