//! What can be found in a change without running it, and the evidence of what was checked.

pub mod checker;
pub mod commands;
pub mod depth;
pub mod evidence;
pub mod github;
pub mod grammar;
pub mod hygiene;
pub mod levels;
pub mod result_files;
pub mod sarif;
pub mod subject;
pub mod weakened;
