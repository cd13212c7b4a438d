//! What `harness review` came to. These types are part of the journal's stored format.

use serde::{Deserialize, Serialize};

use super::event::CodeFiles;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub verdict: ReviewVerdict,
    /// The two Overall marks, out of 10.
    pub spec_compliance: f64,
    pub evaluator: f64,
    /// The essence of each code file that the branch had changed.
    pub content: CodeFiles,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ReviewVerdict {
    Pass,
    Warn,
    Iterate,
    Pivot,
}

impl ReviewVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Warn => "WARN",
            Self::Iterate => "ITERATE",
            Self::Pivot => "PIVOT",
        }
    }
}
