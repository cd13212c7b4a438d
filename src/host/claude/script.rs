//! The client's side of the wire: the payloads and transcript records of a scripted session.

use serde_json::{Value, json};

/// One thing that happens: what it adds to the transcript, and the hook event that follows.
pub struct Beat {
    /// Whole lines.
    pub transcript: String,
    pub event: &'static str,
    pub payload: String,
}

pub struct Script {
    pub session: String,
    pub cwd: String,
    pub transcript_path: String,
    serial: u32,
}

impl Script {
    pub fn new(session: &str, cwd: String, transcript_path: String) -> Self {
        Self { session: session.to_owned(), cwd, transcript_path, serial: 0 }
    }

    pub fn prompt(&mut self, text: &str) -> Beat {
        let record = self.record("user", text.into(), json!({}));
        self.beat(record, "UserPromptSubmit", json!({ "prompt": text }))
    }

    pub fn edit(&mut self, file: &str, original: &str, old: &str, new: &str) -> Beat {
        let input =
            json!({ "file_path": format!("{}/{file}", self.cwd), "old_string": old, "new_string": new });
        self.call("Edit", input, Ok(json!({ "originalFile": original })), 0)
    }

    pub fn shell(&mut self, command: &str, exit: i32, output: &str, duration_ms: u128) -> Beat {
        let result = if exit == 0 {
            Ok(json!({ "stdout": output }))
        } else {
            Err(format!("Exit code {exit}\n{output}"))
        };
        self.call("Bash", json!({ "command": command }), result, duration_ms)
    }

    /// `repeated` says that a Stop of this turn was already blocked.
    pub fn stop(&mut self, text: &str, repeated: bool) -> Beat {
        let record = self.record("assistant", json!([{ "type": "text", "text": text }]), json!({}));
        self.beat(record, "Stop", json!({ "last_assistant_message": text, "stop_hook_active": repeated }))
    }

    /// The transcript's record of a hook's block.
    pub fn feedback(&mut self, command: &str, reason: &str) -> String {
        self.record(
            "user",
            format!("Stop hook feedback:\n[{command}]: {reason}").into(),
            json!({ "isMeta": true }),
        )
    }

    fn call(&mut self, tool: &str, input: Value, result: Result<Value, String>, duration_ms: u128) -> Beat {
        let id = format!("toolu_{}", self.serial);
        let block = json!({ "type": "tool_result", "tool_use_id": id, "is_error": result.is_err(), "content": result.as_ref().err() });
        let (event, field, value) = match result {
            Ok(response) => ("PostToolUse", "tool_response", response),
            Err(error) => ("PostToolUseFailure", "error", error.into()),
        };
        let asked = self.record(
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
            json!({}),
        );
        let answered = self.record("user", json!([block]), json!({ "toolUseResult": value }));
        let fields = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id, "duration_ms": duration_ms, field: value });
        self.beat(asked + &answered, event, fields)
    }

    fn record(&mut self, role: &str, content: Value, mut fields: Value) -> String {
        self.serial += 1;
        fields["type"] = role.into();
        fields["uuid"] = format!("{}-{}", self.session, self.serial).into();
        fields["sessionId"] = self.session.as_str().into();
        fields["cwd"] = self.cwd.as_str().into();
        fields["message"] = json!({ "role": role, "content": content });
        format!("{fields}\n")
    }

    fn beat(&self, transcript: String, event: &'static str, mut fields: Value) -> Beat {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = self.cwd.as_str().into();
        fields["transcript_path"] = self.transcript_path.as_str().into();
        Beat { transcript, event, payload: fields.to_string() }
    }
}
