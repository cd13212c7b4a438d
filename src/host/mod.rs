//! The agents that call the hooks.

pub mod claude;
pub mod transcript;
