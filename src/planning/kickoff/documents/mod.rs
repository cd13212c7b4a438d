//! The files of a kickoff, in the form that MetaAgent's users have them.

pub mod checkpoints;
pub mod request;
#[cfg(test)]
mod tests;
pub mod wording;
