//! Codex's side of a scripted session.

use serde_json::{Value, json};

use crate::host::script::{Beat, Script, ScriptStage, fresh_id};

pub struct CodexScript(pub ScriptStage);

fn completed(item: &Value) -> [Value; 1] {
    [json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } })]
}

impl Script for CodexScript {
    fn prompt(&mut self, text: &str) -> Beat {
        let item = json!({ "type": "UserMessage", "content": [{ "text": text }] });
        self.0.beat(
            &completed(&item),
            "UserPromptSubmit",
            json!({ "prompt": text, "turn_id": fresh_id() }),
        )
    }

    fn edit(&mut self, file: &str, _: &str, old: &str, new: &str) -> Beat {
        let id = fresh_id();
        let hunk = format!("@@\n-{old}\n+{new}\n");
        let changes = json!({ file: { "type": "update", "unified_diff": hunk } });
        let item =
            json!({ "type": "FileChange", "id": id, "status": "completed", "changes": changes });
        let input = json!({ "command": format!("*** Begin Patch\n*** Update File: {file}\n{hunk}*** End Patch\n") });
        let fields = json!({ "tool_name": "apply_patch", "tool_input": input, "tool_use_id": id });
        self.0.beat(&completed(&item), "PostToolUse", fields)
    }

    fn shell(&mut self, command: &str, exit: i32, output: &str, _: u128) -> Beat {
        let id = fresh_id();
        let item = json!({
            "type": "CommandExecution", "id": id, "command": command, "cwd": self.0.cwd,
            "exit_code": exit, "aggregated_output": output,
        });
        let fields =
            json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": id });
        self.0.beat(&completed(&item), "PostToolUse", fields)
    }

    fn stop(&mut self, text: &str, repeated: bool) -> Beat {
        let item = json!({ "type": "AgentMessage", "content": [{ "text": text }] });
        self.0.beat(
            &completed(&item),
            "Stop",
            json!({ "last_assistant_message": text, "stop_hook_active": repeated }),
        )
    }
}
