//! A stand-in for a host, with which the hooks can be tried where the host is not installed.

use serde_json::Value;

use crate::sys::scratch::ScratchOutput;

pub const SESSION: &str = "demo";

/// The host's side of a scripted session.
pub trait Script {
    /// What the host sets for hooks and for the agent's shell.
    fn variables(&self) -> Vec<(&'static str, &str)> {
        Vec::new()
    }

    fn prompt(&mut self, text: &str) -> Beat;
    fn edit(&mut self, file: &str, original: &str, old: &str, new: &str) -> Beat;
    fn shell(&mut self, command: &str, exit: i32, output: &str, duration_ms: u128) -> Beat;
    /// `repeated` says that a Stop of this turn was already blocked.
    fn stop(&mut self, text: &str, repeated: bool) -> Beat;

    /// If a Stop hook's answer sends the agent back: the reason, and what the transcript gains.
    fn sent_back(&mut self, _command: &str, answer: &ScratchOutput) -> Option<(String, String)> {
        let reply: Value = serde_json::from_str(&answer.stdout).ok()?;
        if reply["decision"] != "block" {
            return None;
        }
        let reason = reply["reason"].as_str()?;
        Some((reason.to_owned(), self.prompt(reason).transcript))
    }
}

/// One thing that happens: what it adds to the transcript, and the hook event that follows.
pub struct Beat {
    /// Whole lines.
    pub transcript: String,
    pub event: &'static str,
    pub payload: String,
}

/// Where a scripted session takes place.
pub struct ScriptStage {
    pub cwd: String,
    pub transcript: String,
}

impl ScriptStage {
    pub fn beat(&self, records: &[Value], event: &'static str, mut fields: Value) -> Beat {
        let now = jiff::Timestamp::now().to_string();
        fields["hook_event_name"] = event.into();
        fields["session_id"] = SESSION.into();
        fields["cwd"] = self.cwd.as_str().into();
        fields["transcript_path"] = self.transcript.as_str().into();
        let mut transcript = String::new();
        for record in records {
            let mut record = record.clone();
            record["timestamp"] = now.as_str().into();
            transcript += &format!("{record}\n");
        }
        Beat {
            transcript,
            event,
            payload: fields.to_string(),
        }
    }
}

/// An id that no earlier call of the session has.
pub fn fresh_id() -> String {
    jiff::Timestamp::now().as_nanosecond().to_string()
}
