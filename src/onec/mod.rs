//! The rules for 1C:Enterprise.

pub mod analyzer;
pub mod arch;
pub mod arming;
pub mod bsl;
pub mod code;
pub mod depth;
pub mod dump;
pub mod files;
pub mod gaps;
pub mod hygiene;
pub mod layers;
pub mod layout;
mod line;
pub mod query;
pub mod xml;
/// 1C code runs only on its platform, so the static check is all that can be asked for.
pub const CHECK_COMMAND: &str = "harness check";
