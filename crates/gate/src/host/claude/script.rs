//! The client's side of the wire: the payloads and transcript records of a scripted session.

use serde_json::{Value, json};

use super::{PROJECT_VARIABLE, SESSION_VARIABLE};
use crate::host::script::{Beat, SESSION, Script, ScriptStage};
use crate::sys::scratch::ScratchOutput;

/// The client whose behaviour this plays.
const VERSION: &str = "2.1.358";

pub struct ClaudeScript {
    pub stage: ScriptStage,
    pub serial: u32,
}

impl Script for ClaudeScript {
    fn variables(&self) -> Vec<(&'static str, &str)> {
        vec![
            (PROJECT_VARIABLE, &self.stage.cwd),
            (SESSION_VARIABLE, SESSION),
        ]
    }

    fn prompt(&mut self, text: &str) -> Beat {
        let record = self.record("user", text.into(), json!({}));
        self.beat(record, "UserPromptSubmit", json!({ "prompt": text }))
    }

    fn edit(&mut self, file: &str, original: &str, old: &str, new: &str) -> Beat {
        let input = json!({ "file_path": format!("{}/{file}", self.stage.cwd), "old_string": old, "new_string": new });
        self.call("Edit", input, Ok(json!({ "originalFile": original })), 0)
    }

    fn shell(&mut self, command: &str, exit: i32, output: &str, duration_ms: u128) -> Beat {
        let result = if exit == 0 {
            Ok(json!({ "stdout": output }))
        } else {
            Err(format!("Exit code {exit}\n{output}"))
        };
        self.call("Bash", json!({ "command": command }), result, duration_ms)
    }

    fn stop(&mut self, text: &str, repeated: bool) -> Beat {
        let record = self.record(
            "assistant",
            json!([{ "type": "text", "text": text }]),
            json!({}),
        );
        self.beat(
            record,
            "Stop",
            json!({ "last_assistant_message": text, "stop_hook_active": repeated }),
        )
    }

    fn sent_back(&mut self, command: &str, answer: &ScratchOutput) -> Option<(String, String)> {
        if answer.exit == 2 {
            let feedback = format!("Stop hook feedback:\n[{command}]: {}", answer.stderr);
            return Some((
                answer.stderr.clone(),
                self.record("user", feedback.into(), json!({ "isMeta": true })),
            ));
        }
        let reply: Value = serde_json::from_str(&answer.stdout).ok()?;
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str()?;
        let summary = json!({ "type": "system", "subtype": "stop_hook_summary", "hookAdditionalContext": [context] });
        Some((context.to_owned(), format!("{summary}\n")))
    }
}

impl ClaudeScript {
    fn call(
        &mut self,
        tool: &str,
        input: Value,
        result: Result<Value, String>,
        duration_ms: u128,
    ) -> Beat {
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
        fields["uuid"] = format!("{SESSION}-{}", self.serial).into();
        fields["sessionId"] = SESSION.into();
        fields["cwd"] = self.stage.cwd.as_str().into();
        fields["version"] = VERSION.into();
        fields["message"] = json!({ "role": role, "content": content });
        format!("{fields}\n")
    }

    fn beat(&self, transcript: String, event: &'static str, fields: Value) -> Beat {
        Beat {
            transcript,
            ..self.stage.beat(&[], event, fields)
        }
    }
}
