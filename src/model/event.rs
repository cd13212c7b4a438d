//! What a session's journal holds. These types are a stored format: add to them, but rename and drop nothing.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::accepted::Accepted;
use super::change::Kind;
use super::class::{Class, Layer};
use super::hash::{Hash, Version};
use super::run::Run;
use super::settings::Settings;

/// Files by their path from the project's root.
pub type Files = BTreeMap<String, Version>;

/// All that one hook call or one command recorded, so that it is there whole or not at all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub v: u32,
    pub at: Timestamp,
    /// The same for both copies of an event when the hooks are wired twice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A person typed a prompt. Its words are not kept.
    Prompt {},
    Baseline(Baseline),
    /// The settings were seen to differ from the last ones recorded.
    Settings {
        rules: Box<Rules>,
        by_session: bool,
    },
    Change(Change),
    Receipt(Receipt),
    Launch {
        task: String,
        work: Work,
    },
    /// Background work ended, well or not.
    End {
        task: String,
    },
    Bypass {
        command: String,
    },
    /// Someone says that they checked these files, at this content, in a layer.
    Verified {
        layer: Layer,
        files: Files,
    },
    /// The evidence records that `harness check` wrote for these files, at this content.
    Checked {
        files: Files,
        records: Vec<String>,
    },
    /// A contract was accepted, in the place of any earlier one.
    Contract(Accepted),
    /// Commands of the contract's criteria were run. They count for those criteria and for nothing else.
    Trial(Receipt),
    Release(Release),
    Deferral(Deferral),
    Block {
        causes: Vec<String>,
        files: Vec<String>,
    },
    /// The person was told something that is to be said once.
    Notice {
        text: String,
    },
}

impl Event {
    /// Whether `log` shows it, and so whether it outlives the session.
    pub fn is_for_the_record(&self) -> bool {
        matches!(
            self,
            Self::Release(_)
                | Self::Deferral(_)
                | Self::Block { .. }
                | Self::Verified { .. }
                | Self::Contract(_)
        )
    }
}

/// What the work tree held when a turn began.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub head: Option<String>,
    /// The stored list of the files that differed from `head`. It can be long, and few hooks need it.
    pub dirty: Option<Hash>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// The gate covers all code, and not only 1C files.
    pub adopted: bool,
    pub settings: Settings,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub kind: Kind,
    pub before: Version,
    pub after: Version,
    /// The content after, without comments and layout.
    pub essence: Version,
    /// A formatter made it, so the runs before it still hold.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub formatted: bool,
}

/// Runs, and the essence of each changed file that they ran on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub files: Files,
    pub runs: Vec<Run>,
    /// The subagent that ran them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

/// Work in the background.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// `files` is the content that it started on.
    Command {
        command: String,
        powershell: bool,
        cwd: String,
        files: Files,
    },
    Agent {
        agent_type: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub by: ReleasedBy,
    pub class: Class,
    pub files: Files,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Evidence records that the hooks or `harness check` saw to be true.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observed: Vec<String>,
    /// Evidence records that are somebody's word.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attested: Vec<String>,
    /// What the gate still needed when it was released by hand.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReleasedBy {
    Receipts,
    Evidence,
    Declaration,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Deferral {
    pub by: DeferredBy,
    pub reason: String,
    pub files: Vec<String>,
    /// Weakened checks that the reason answers for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waives: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeferredBy {
    Command,
    Disclosure,
    /// The turn reached `gate.max_blocks`.
    Cap,
}
