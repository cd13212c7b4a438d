//! An error that comes with the next step.

use std::fmt;

#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    pub hint: String,
}

/// An error whose `hint` is printed after its causes.
pub fn refusal(message: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    Refusal {
        message: message.into(),
        hint: hint.into(),
    }
    .into()
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
