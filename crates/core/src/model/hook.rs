//! What a hook is told and what it answers, in no host's words.

use super::call::{Call, Notification};

#[derive(Debug)]
pub struct HookInput {
    pub session: String,
    pub transcript: Option<String>,
    pub cwd: String,
    /// The folders that the agent works in, where there are several.
    pub workspace: Vec<String>,
    /// Set when a subagent caused the event.
    pub agent: Option<String>,
    pub plan_mode: bool,
    pub event: HookEvent,
    /// The host's own name for the event.
    pub event_name: String,
}

#[derive(Debug)]
pub enum HookEvent {
    /// `fresh` is false after a resume or a compaction.
    SessionStart {
        fresh: bool,
    },
    /// `id` is the same for the copies that two wirings deliver.
    Prompt {
        id: Option<String>,
        text: String,
    },
    Notified(Vec<Notification>),
    /// A patch of several files is one call for each.
    BeforeCall(Vec<Call>),
    /// The agent's message, from a host whose Stop lacks it.
    Said(String),
    AfterCall {
        calls: Vec<Call>,
        duration_ms: Option<u64>,
    },
    Stop(Stop),
    SessionEnd,
    /// An event that no hook of ours acts on.
    Other,
}

#[derive(Debug, Default)]
pub struct Stop {
    pub last_message: Option<String>,
    /// A Stop of this turn was already blocked.
    pub repeated: bool,
    /// The ids of the subagents that are still running, if the host says.
    pub agents: Option<Vec<String>>,
    /// The last message is the host's notice of a failed request or of a usage limit.
    pub cut_short: bool,
    /// The report is in a tool call that is about to be made.
    pub is_a_call: bool,
    /// Such a call has just gone through, so the host's own wiring has judged the report.
    pub follows_a_report_call: bool,
    /// The host does not tell us that a command exited 0.
    pub hides_exit_statuses: bool,
}

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// Go on. `context` is for the model and `notice` for the person.
    Proceed {
        context: Option<String>,
        notice: Option<String>,
    },
    /// Send a Stop back. With the version of the `client`, in the best way that this version
    /// honours.
    SendBack {
        reason: String,
        client: Option<String>,
    },
    /// The prompt was our own command. The person gets this answer, and the model has nothing to
    /// do.
    Answer(String),
    /// Refuse a tool call.
    Deny(String),
}

impl Reply {
    pub const SILENT: Self = Self::Proceed {
        context: None,
        notice: None,
    };

    pub fn notice(text: String) -> Self {
        Self::Proceed {
            context: None,
            notice: Some(text),
        }
    }

    /// One reply for two projects' replies to the same event. What holds the agent back wins.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::SendBack { reason, client }, Self::SendBack { reason: more, .. }) => {
                Self::SendBack {
                    reason: joined(reason, more),
                    client,
                }
            }
            (Self::Answer(text), Self::Answer(more)) => Self::Answer(joined(text, more)),
            (
                Self::Proceed { context, notice },
                Self::Proceed {
                    context: more_context,
                    notice: more_notice,
                },
            ) => Self::Proceed {
                context: context.into_iter().chain(more_context).reduce(joined),
                notice: notice.into_iter().chain(more_notice).reduce(joined),
            },
            (Self::Proceed { .. }, reply) | (reply, _) => reply,
        }
    }
}

fn joined(first: String, second: String) -> String {
    if first == second {
        return first;
    }
    format!("{first}\n{second}")
}
