//! What happened in a turn. A host's transcript is read into [`Step`]s, which `turn` boils down to
//! [`TurnEvent`]s.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::activity::{Activity, Stash};
use super::call::{Call, Notification};
use super::change::{EditSize, How};
use super::control::Control;
use super::run::Run;

/// Milliseconds since 1970; 0 where the transcript gives no time.
pub type Millis = i64;

/// One thing that a transcript records, in no host's words.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub at: Millis,
    /// For a subagent's step, the id of the call that started it, or else the agent's own.
    pub by: Option<String>,
    pub kind: StepKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum StepKind {
    /// A person's prompt, which starts a turn.
    Prompt(Prompt),
    /// A prompt typed while the agent was at work. No Stop has judged that work, so the turn goes
    /// on.
    Aside(String),
    Said(String),
    /// The agent began a tool call, whichever the tool.
    Calling,
    Call {
        call: Call,
        started: Millis,
        agent: AgentTrace,
    },
    Notified(Notification),
    /// A Stop hook sent the agent back.
    Feedback {
        ours: bool,
    },
    /// Every hook of a Stop has answered.
    Stopped {
        blocked_by_us: bool,
    },
    /// An API error or an interrupt.
    CutShort,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prompt {
    /// It is a shell command that the person ran in the session.
    pub is_command: bool,
    pub session: String,
    pub uuid: String,
    pub at: Millis,
    pub cwd: String,
    /// Its first words.
    pub text: String,
    /// The version of the host, where the transcript gives it.
    pub client: String,
}

/// What the result of a delegation tells of the agent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AgentTrace {
    /// The run, if it is a workflow of many agents.
    pub workflow: Option<String>,
    pub id: Option<String>,
    /// The host's own count shows that it used no tool that can run anything.
    pub only_read: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TurnEvent {
    pub at: Millis,
    /// As in [`Step::by`].
    pub by: Option<String>,
    pub kind: EventKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum EventKind {
    /// A prompt typed in mid-turn. The one that opens the turn is `Turn::prompt`.
    Prompt(String),
    Said(Message),
    /// The id of the call that the next events come from.
    Call(String),
    Control(Control),
    Change(TranscriptChange),
    /// Version control swapped content, as a stash or a checkout does.
    Checkout,
    /// Follows the `Checkout` of a stash.
    Stash(Stash),
    /// Comes before the changes that the copy or the move makes.
    Copy(FileCopy),
    /// A background run stands where it started, with the outcome that it came to.
    Run(Run),
    /// A piece of shell logic was tried apart from any file.
    Sketch,
    Activity(Activity),
    Delegation {
        agent_type: String,
        task: String,
        /// Its id, while it has not ended.
        running: Option<String>,
    },
    /// A Stop that was sent back, by one hook or by several.
    Block {
        ours: bool,
    },
    CutShort,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub text: String,
    /// A tool call followed, not a Stop.
    pub mid_turn: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TranscriptChange {
    /// From the project's root, or absolute in another repository. For a shell command it can be a
    /// folder or a glob.
    pub path: String,
    pub how: How,
    pub is_code: bool,
    /// Only the edit tools show content.
    pub edit: Option<EditFingerprints>,
}

/// Each path is from the project's root, or absolute outside it.
#[derive(Debug, Clone, PartialEq)]
pub struct FileCopy {
    pub from: String,
    pub to: String,
}

/// Just enough of an edit to know its size and to recognise its undoing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EditFingerprints {
    pub before: Option<Fingerprint>,
    pub after: Option<Fingerprint>,
    /// The text taken out and the text put in, for a file whose whole content is not shown.
    pub swap: Option<(Fingerprint, Fingerprint)>,
    pub size: Option<EditSize>,
}

/// A fingerprint that is compared within one process and never stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// The content of a file that does not exist.
    pub const ABSENT: Self = Self(0);

    pub fn of(value: &(impl Hash + ?Sized)) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }
}
