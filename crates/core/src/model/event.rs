//! What a session's journal holds. These types are a stored format: add to them, but rename and
//! drop nothing.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::accepted::Accepted;
use super::change::Kind;
use super::class::{Class, Layer};
use super::hash::{CodeVersion, Hash, Version};
use super::old_failures::OldFailures;
use super::proof::Proof;
use super::review::Review;
use super::run::{Run, RunIdentity};
use super::settings::Settings;

/// Files by their path from the project's root.
pub type Files = BTreeMap<String, Version>;
/// The essences of files, by their path from the project's root.
pub type CodeFiles = BTreeMap<String, CodeVersion>;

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

impl Event {
    /// A caller in another crate would compile every event's reader again.
    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }
}

impl Entry {
    /// Every hook calls this, so the reader is compiled here, in a fully optimised crate.
    pub fn from_json(json: &[u8]) -> Option<Self> {
        serde_json::from_str(str::from_utf8(json).ok()?).ok()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A person typed a prompt. Its words are not kept.
    Prompt {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<String>,
    },
    /// The turn ended after a block.
    Stop {},
    /// The host ended the session.
    Close {},
    Pause {},
    Resume {},
    Baseline(Baseline),
    /// The settings were seen to differ from the last ones recorded.
    Settings {
        rules: Box<Rules>,
        by_session: bool,
    },
    /// What the transcript shows of the time before this journal, or of a part that cannot be read.
    Recall(Vec<Event>),
    Change(Change),
    Receipt(Receipt),
    /// What was seen failing, outside this session, on the commit that the session starts from.
    OldFailures(OldFailures),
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
    /// The contract in this file was given up before it was met.
    Cancel {
        file: String,
    },
    /// Commands of the contract's criteria were run. They count for those criteria and for nothing
    /// else.
    Trial(Receipt),
    Proof(Proof),
    Review(Review),
    /// `harness check` ran the project's checks outside any session, as in CI.
    LoneRuns(LoneRuns),
    Release(Release),
    Deferral(Deferral),
    /// A push was held for these files, at this content. With no files, a later push went through.
    Hold {
        files: Files,
    },
    Block {
        causes: Vec<String>,
        files: Vec<String>,
    },
    /// What a report stated, for `status` to show.
    Report(Vec<ShownStatement>),
    /// The person was told of these gaps, and of all that was done by hand. `keys` keep it from
    /// being told again.
    Told {
        causes: Vec<String>,
        /// The kind of each cause.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        kinds: Vec<GapKind>,
        files: Vec<String>,
        keys: Vec<String>,
    },
    /// The person was told of a fault of the set-up, which is said once.
    Notice {
        text: String,
    },
}

impl Event {
    /// Whether `log` shows the event. An old journal that holds such an event is never pruned.
    pub fn is_for_the_record(&self) -> bool {
        match self {
            Self::Told { causes, .. } => !causes.is_empty(),
            Self::Release(_)
            | Self::Deferral(_)
            | Self::Block { .. }
            | Self::Proof(_)
            | Self::Review(_)
            | Self::Verified { .. }
            | Self::Contract(_) => true,
            other => other.is_by_hand(),
        }
    }

    /// Whether it overrules the judge, so that the person has to hear of it.
    pub fn is_by_hand(&self) -> bool {
        match self {
            Self::Release(release) => {
                release.by == ReleasedBy::Acceptance || !release.gaps.is_empty()
            }
            Self::Deferral(deferral) => deferral.by == DeferredBy::Command,
            other => matches!(
                other,
                Self::Pause {} | Self::Resume {} | Self::Cancel { .. }
            ),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    NotRun,
    Failed,
    /// A failure that was there without the change, and that the report leaves out.
    OldFailure,
    /// Something backs a wide change, but no test does.
    NoTest,
    /// A whole check, a verifier or a release, which the settings ask for.
    Policy,
    Contract,
    Hygiene,
    Eased,
    /// A check passed only after it was changed.
    AlteredCheck,
    Untrue,
    Flaky,
    /// Modules were released that their platform has not compiled.
    NotCompiled,
}

/// A statement of a report, as `status` and `replay` show it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownStatement {
    pub words: String,
    pub standing: Standing,
    /// The command that decides it.
    pub run: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    BorneOut,
    Refuted,
    Unknown,
}

impl fmt::Display for ShownStatement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let standing = match self.standing {
            Standing::BorneOut => "borne out",
            Standing::Refuted => "refuted",
            Standing::Unknown => "unknown",
        };
        write!(out, "{standing}: \"{}\"", self.words)?;
        self.run
            .iter()
            .try_for_each(|run| write!(out, " (`{run}`)"))
    }
}

/// What the work tree held when a turn began.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub head: Option<String>,
    /// The stored list of the files that differed from `head`. It can be long, and few hooks need
    /// it.
    pub dirty: Option<Hash>,
    /// The stored list of what git ignored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored: Option<Hash>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// The gate covers all code, and not only 1C files.
    pub adopted: bool,
    pub settings: Settings,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub kind: Kind,
    pub before: Version,
    pub after: Version,
    /// The content after, without comments and layout.
    pub essence: CodeVersion,
    /// The same for the content before, where that was at hand.
    #[serde(default, skip_serializing_if = "CodeVersion::is_absent")]
    pub was: CodeVersion,
    /// It needs no run and spoils none: a formatter made it, or it is a version number or plain
    /// data.
    #[serde(
        default,
        rename = "formatted",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub inert: bool,
    /// Other hands made it, to a file that the session had changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub foreign: bool,
    /// The file's stamp when it held `after`. While that stays, the file need not be read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<u64>,
    /// The other checkout of the project that it lies in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<String>,
    /// The subagent that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Change {
    pub fn essence_before(&self) -> CodeVersion {
        if self.was.is_absent() {
            return CodeVersion::of_every_byte(self.before.clone());
        }
        self.was.clone()
    }
}

/// Runs. They saw the content that the events before them lead to, unless a field says otherwise.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The essence of each open file that they saw changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<CodeFiles>,
    /// They belong with the entry of this key, or with the start of the background work of this id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// What they saw lasted only within one command.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fleeting: bool,
    /// The session's change was set aside while they ran, as by `git stash`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stashed: bool,
    /// They are about the content that the last such run saw: the build of their image, or the run
    /// that wrote their log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub like: Option<RunIdentity>,
    pub runs: Vec<Run>,
    /// The subagent that ran them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Receipt {
    pub fn of(runs: Vec<Run>) -> Self {
        Self {
            runs,
            ..Self::default()
        }
    }

    pub fn under_a_stash(self) -> Self {
        Self {
            files: Some(CodeFiles::new()),
            stashed: true,
            ..self
        }
    }

    /// An older journal marks a stash only by an empty list of files.
    pub fn is_stashed(&self) -> bool {
        self.stashed || self.files.as_ref().is_some_and(|files| files.is_empty())
    }

    pub fn like(earlier: &Run, run: Run) -> Self {
        Self {
            like: Some(earlier.identity()),
            ..Self::of(vec![run])
        }
    }

    pub fn on(files: CodeFiles, runs: Vec<Run>) -> Self {
        Self {
            files: Some(files),
            ..Self::of(runs)
        }
    }
}

/// Runs that no session saw, with the content that they ran on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LoneRuns {
    pub head: Option<String>,
    /// The essence of each code file that the branch had changed.
    pub content: CodeFiles,
    pub runs: Vec<Run>,
}

/// Work in the background.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Command {
        command: String,
        powershell: bool,
        cwd: String,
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

impl Release {
    pub fn by(by: ReleasedBy, class: Class) -> Self {
        Self {
            by,
            class,
            files: Files::new(),
            reason: None,
            observed: Vec::new(),
            attested: Vec::new(),
            gaps: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReleasedBy {
    Receipts,
    Evidence,
    Declaration,
    /// `harness ok`.
    Acceptance,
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
