//! Copilot's side of a scripted session.

use serde_json::{Value, json};

use crate::host::script::{Beat, Script, ScriptStage, fresh_id};

pub struct CopilotScript(pub ScriptStage);

impl CopilotScript {
    fn call(&self, name: &str, input: &Value, words: &str) -> Beat {
        let data = json!({
            "toolCallId": fresh_id(), "toolName": name, "arguments": input, "success": true, "result": { "content": words },
        });
        let records = ["tool.execution_start", "tool.execution_complete"]
            .map(|kind| json!({ "type": kind, "data": data }));
        let result = json!({ "result_type": "success", "text_result_for_llm": words });
        self.0.beat(
            &records,
            "PostToolUse",
            json!({ "tool_name": name, "tool_input": input, "tool_result": result }),
        )
    }
}

impl Script for CopilotScript {
    fn prompt(&mut self, text: &str) -> Beat {
        let record = json!({ "type": "user.message", "data": { "content": text } });
        self.0
            .beat(&[record], "UserPromptSubmit", json!({ "prompt": text }))
    }

    fn edit(&mut self, file: &str, _: &str, old: &str, new: &str) -> Beat {
        self.call(
            "Edit",
            &json!({ "path": file, "old_str": old, "new_str": new }),
            "",
        )
    }

    fn shell(&mut self, command: &str, exit: i32, output: &str, _: u128) -> Beat {
        self.call(
            "Bash",
            &json!({ "command": command }),
            &format!("{output}\n<shellId: 0 completed with exit code {exit}>"),
        )
    }

    fn stop(&mut self, text: &str, repeated: bool) -> Beat {
        let record = json!({ "type": "assistant.message", "data": { "content": text } });
        self.0
            .beat(&[record], "Stop", json!({ "stop_hook_active": repeated }))
    }
}
