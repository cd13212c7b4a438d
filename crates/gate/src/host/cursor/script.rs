//! Cursor's side of a scripted session.

use serde_json::{Value, json};

use crate::host::script::{Beat, Script, ScriptStage, fresh_id};
use crate::sys::scratch::ScratchOutput;

pub struct CursorScript(pub ScriptStage);

fn message(role: &str, block: &Value) -> [Value; 1] {
    [json!({ "role": role, "message": { "content": [block] } })]
}

impl Script for CursorScript {
    fn prompt(&mut self, text: &str) -> Beat {
        self.0.beat(
            &message("user", &json!({ "text": text })),
            "beforeSubmitPrompt",
            json!({ "prompt": text }),
        )
    }

    fn edit(&mut self, file: &str, _: &str, old: &str, new: &str) -> Beat {
        let input = json!({ "path": file, "old_string": old, "new_string": new });
        let block = json!({ "type": "tool_use", "name": "StrReplace", "input": input });
        self.0.beat(
            &message("assistant", &block),
            "afterFileEdit",
            json!({ "file_path": file, "edits": [input] }),
        )
    }

    fn shell(&mut self, command: &str, exit: i32, output: &str, _: u128) -> Beat {
        let input = json!({ "command": command });
        let result = json!({ "exitCode": exit, "stdout": output });
        let block = json!({ "type": "tool_use", "name": "Shell", "input": input });
        let fields = json!({ "tool_name": "Shell", "tool_input": input, "tool_output": result.to_string(), "tool_use_id": fresh_id() });
        self.0
            .beat(&message("assistant", &block), "postToolUse", fields)
    }

    fn stop(&mut self, text: &str, repeated: bool) -> Beat {
        let fields = json!({ "status": "completed", "loop_count": u8::from(repeated) });
        self.0.beat(
            &message("assistant", &json!({ "text": text })),
            "stop",
            fields,
        )
    }

    fn sent_back(&mut self, _: &str, answer: &ScratchOutput) -> Option<(String, String)> {
        let reply: Value = serde_json::from_str(&answer.stdout).ok()?;
        let reason = reply["followup_message"].as_str()?;
        Some((reason.to_owned(), self.prompt(reason).transcript))
    }
}
