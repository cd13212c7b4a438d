//! Setting a project up, and proving that it works.

pub mod demo;
pub mod detect;
pub mod doctor;
pub mod init;
pub mod rehearsal;
