//! What a look at the project's CI says about the workflow run that it shows.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkflowRun {
    /// A run keeps its number when it is started again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The branch or the tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The least age in seconds at the time of the look. "About 9 hours ago" is rounded down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
    /// The services whose checks failed or were pending. Empty unless each such check has a link to
    /// tell by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_green: Vec<String>,
}
