//! The file formats of 1C:Enterprise and of its analyzers.

pub mod content;
pub mod head;
pub mod xml;
