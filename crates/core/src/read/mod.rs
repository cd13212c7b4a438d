//! Readers: shell lines, outputs, reports, source text, kinds of file and secrets. Nothing here
//! does I/O.

pub mod change;
pub mod ci_service;
pub mod claim;
pub mod contract;
pub mod diff;
pub mod edit_size;
pub mod effect;
pub mod fences;
pub mod file_kind;
pub mod homes;
pub mod inventory;
pub mod json_edit;
pub mod outcome;
pub mod own_tests;
pub mod request;
pub mod secrets;
pub mod shell;
pub mod source;
pub mod stubs;
pub mod turn;
pub mod verifier;
pub mod versioned;
pub mod wording;
