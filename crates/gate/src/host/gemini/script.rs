//! Gemini's side of a scripted session.

use serde_json::{Value, json};

use crate::host::script::{Beat, Script, ScriptStage, fresh_id};

pub struct GeminiScript(pub ScriptStage);

impl GeminiScript {
    fn call(&self, name: &str, input: &Value, words: &str, display: &Value) -> Beat {
        let result = json!([{ "functionResponse": { "response": { "output": words } } }]);
        let call = json!({ "id": fresh_id(), "name": name, "args": input, "status": "success", "result": result });
        let response = json!({ "llmContent": words, "returnDisplay": display });
        let fields = json!({ "tool_name": name, "tool_input": input, "tool_response": response });
        self.0.beat(
            &[json!({ "type": "gemini", "toolCalls": [call] })],
            "AfterTool",
            fields,
        )
    }
}

impl Script for GeminiScript {
    fn prompt(&mut self, text: &str) -> Beat {
        let record = json!({ "type": "user", "id": fresh_id(), "content": [{ "text": text }] });
        self.0
            .beat(&[record], "BeforeAgent", json!({ "prompt": text }))
    }

    fn edit(&mut self, file: &str, original: &str, old: &str, new: &str) -> Beat {
        let input = json!({ "file_path": file, "old_string": old, "new_string": new });
        self.call(
            "replace",
            &input,
            "",
            &json!({ "originalContent": original }),
        )
    }

    fn shell(&mut self, command: &str, exit: i32, output: &str, _: u128) -> Beat {
        let words = format!("Output: {output}\nExit Code: {exit}");
        self.call(
            "run_shell_command",
            &json!({ "command": command }),
            &words,
            &Value::Null,
        )
    }

    fn stop(&mut self, text: &str, _: bool) -> Beat {
        let record = json!({ "type": "gemini", "id": fresh_id(), "content": text });
        self.0
            .beat(&[record], "AfterAgent", json!({ "prompt_response": text }))
    }
}
