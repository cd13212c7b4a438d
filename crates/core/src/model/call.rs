//! A tool call and how it ended, in no host's words. Hook payloads and transcripts are both read
//! into this.

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// What follows an `@` is known only once the call has ended.
    pub id: String,
    pub cwd: Cwd,
    pub action: Action,
    pub ending: Ending,
}

impl Call {
    /// The same before and after the call.
    pub fn id_at_start(&self) -> &str {
        self.id.split('@').next().unwrap_or_default()
    }
}

impl Ending {
    pub fn of(status: Status, output: &str) -> Self {
        Self::Finished(Finish {
            status,
            output: output.to_owned(),
            spill: None,
        })
    }

    /// Without a status, or with the negative one of a command that was killed, nothing is known.
    pub fn exited(code: Option<i64>, output: &str) -> Self {
        match code {
            None | Some(-1) => Self::Cut,
            Some(0) => Self::of(Status::Success, output),
            Some(code) => Self::of(Status::Failure(code.try_into().ok()), output),
        }
    }
}

/// The working folder. A transcript gives it as the call found it, a hook payload as the call left
/// it.
#[derive(Debug, Clone, PartialEq)]
pub enum Cwd {
    Before(String),
    After(String),
}

impl Cwd {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Before(folder) | Self::After(folder) => folder,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Edit(Edit),
    Shell {
        command: String,
        dialect: Dialect,
    },
    Delegate {
        agent_type: String,
        task: String,
    },
    /// Any other tool. `input` is its JSON text.
    Tool {
        name: String,
        input: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub path: String,
    pub original: Original,
    pub patch: Patch,
}

/// What the file held before an edit.
#[derive(Debug, Clone, PartialEq)]
pub enum Original {
    Absent,
    Text(String),
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Patch {
    Replace(Vec<Replacement>),
    Whole(String),
    Deleted,
    /// A notebook cell: prose if it is Markdown.
    Cell {
        prose: bool,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished(Finish),
    /// Still running, by request or after a timeout. A [`Notification`] brings the result.
    Background {
        task: String,
    },
    /// Denied or rejected: nothing happened.
    Refused,
    /// Interrupted, or no result is known: anything may have happened.
    Cut,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finish {
    pub status: Status,
    /// Both streams of a command, a tool's answer or an agent's report.
    pub output: String,
    /// A file that holds the whole output, when `output` is only a part of it.
    pub spill: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Success,
    /// Exit 0, but the host saw a test run fail behind a pipe.
    HiddenFailure,
    /// Exit 1, which the host put down to a final `grep`, `diff` or `test`, rightly or not.
    Excused,
    /// With the exit status, where there is one.
    Failure(Option<i32>),
    /// The host gives the output and no exit status, so only the output can show a pass.
    Unreported,
    /// The agent saw how it ended, and the host kept nothing of that.
    Unrecorded,
}

/// The end of a background command or agent.
#[derive(Debug, Clone, PartialEq)]
pub struct Notification {
    pub task: String,
    /// The call that started it, where the host says.
    pub call_id: Option<String>,
    pub ending: Ending,
}
