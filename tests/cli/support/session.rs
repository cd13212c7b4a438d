//! Plays the client's part: really edits and runs, keeps a transcript, and calls the hooks as the
//! client does.

use std::cell::Cell;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use crate::support::{BINARY, Project, Seen};

pub struct Session<'a> {
    project: &'a Project,
    id: &'static str,
    pub transcript: PathBuf,
    serial: Cell<u32>,
}

impl<'a> Session<'a> {
    pub fn start(project: &'a Project, id: &'static str) -> Self {
        let folder = project.home.join(".claude/projects/project");
        fs::create_dir_all(&folder).unwrap();
        let session = Self {
            project,
            id,
            transcript: folder.join(format!("{id}.jsonl")),
            serial: Cell::new(0),
        };
        session.fire("prestep", "SessionStart", json!({ "source": "startup" }));
        session
    }

    pub fn next_id(&self, prefix: &str) -> String {
        self.serial.set(self.serial.get() + 1);
        format!("{prefix}-{}-{}", self.id, self.serial.get())
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.id.into();
        fields["transcript_path"] = json!(self.transcript);
        fields["cwd"] = json!(self.project.root);
        fields.to_string()
    }

    pub fn fire(&self, hook: &str, event: &str, fields: Value) -> Seen {
        self.project.hook(hook, self.payload(event, fields))
    }

    /// Appends a record to the transcript.
    pub fn record(&self, role: &str, content: Value, mut fields: Value) {
        fields["type"] = role.into();
        fields["uuid"] = self.next_id("record").into();
        fields["sessionId"] = self.id.into();
        fields["timestamp"] = jiff::Timestamp::now().to_string().into();
        fields["cwd"] = json!(self.project.root);
        fields["message"] = json!({ "role": role, "content": content });
        let mut file = OpenOptions::new()
            .create(true)
            .append(true)
            .open(&self.transcript)
            .unwrap();
        file.write_all(format!("{fields}\n").as_bytes()).unwrap();
    }

    /// A person's prompt, or a task notification.
    pub fn prompt(&self, text: &str) -> Seen {
        let seen = self.fire(
            "prestep",
            "UserPromptSubmit",
            json!({ "prompt": text, "prompt_id": self.next_id("p") }),
        );
        self.record("user", text.into(), json!({}));
        seen
    }

    /// A call that has just ended with `result`: its response, or its error.
    pub fn call(
        &self,
        tool: &str,
        input: Value,
        result: Result<Value, String>,
        duration_ms: u128,
    ) -> Seen {
        let id = self.next_id("toolu");
        self.record(
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
            json!({}),
        );
        let mut fields = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id, "duration_ms": duration_ms });
        let (event, key, value, text) = match &result {
            Ok(response) => (
                "PostToolUse",
                "tool_response",
                response.clone(),
                response["stdout"].as_str(),
            ),
            Err(error) => (
                "PostToolUseFailure",
                "error",
                json!(error),
                Some(error.as_str()),
            ),
        };
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": text.unwrap_or(""), "is_error": result.is_err() });
        self.record("user", json!([block]), json!({ "toolUseResult": value }));
        fields[key] = value;
        self.fire("gate-arm", event, fields)
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) -> Seen {
        let original = self.project.read(file);
        assert!(original.contains(old), "{file} does not hold `{old}`");
        self.project.write(file, original.replacen(old, new, 1));
        let input =
            json!({ "file_path": self.project.path(file), "old_string": old, "new_string": new });
        self.call("Edit", input, Ok(json!({ "originalFile": original })), 1)
    }

    pub fn write(&self, file: &str, content: &str) -> Seen {
        let original = fs::read_to_string(self.project.path(file)).ok();
        self.project.write(file, content);
        let response = json!({ "type": if original.is_some() { "update" } else { "create" }, "originalFile": original });
        self.call(
            "Write",
            json!({ "file_path": self.project.path(file), "content": content }),
            Ok(response),
            1,
        )
    }

    /// The hook before a shell command, under the id that the next call gets.
    pub fn begin(&self, command: &str) {
        let id = format!("toolu-{}-{}", self.id, self.serial.get() + 1);
        self.fire(
            "plan-check",
            "PreToolUse",
            json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": id }),
        );
    }

    /// Really runs the command, and returns what the agent saw of it.
    pub fn bash(&self, command: &str) -> Seen {
        self.begin(command);
        let started = Instant::now();
        let mut shell = self.project.command("sh");
        shell
            .args(["-c", &format!("exec 2>&1\n{command}")])
            .env("CLAUDE_CODE_SESSION_ID", self.id);
        let seen = self.project.finish(&mut shell, b"");
        self.ran(
            command,
            seen.exit,
            &seen.stdout,
            started.elapsed().as_millis(),
        );
        seen
    }

    /// Reports a command as having ended so, for a tool that need not be installed.
    pub fn ran(&self, command: &str, exit: i32, output: &str, duration_ms: u128) -> Seen {
        let result = match exit {
            0 => Ok(json!({ "stdout": output, "stderr": "", "interrupted": false })),
            _ => Err(format!("Exit code {exit}\n{output}")),
        };
        self.call("Bash", json!({ "command": command }), result, duration_ms)
    }

    /// Runs `harness` as the agent's shell would, unseen by the hooks.
    pub fn harness(&self, args: &[&str]) -> Seen {
        self.project.finish(
            self.project
                .command(BINARY)
                .args(args)
                .env("CLAUDE_CODE_SESSION_ID", self.id),
            b"",
        )
    }

    pub fn say(&self, text: &str) -> Seen {
        self.say_with(text, json!({}))
    }

    /// Ends the turn, with more fields in the Stop payload. Both Stop commands are called, and only
    /// one may answer.
    pub fn say_with(&self, text: &str, mut fields: Value) -> Seen {
        self.record(
            "assistant",
            json!([{ "type": "text", "text": text }]),
            json!({}),
        );
        fields["last_assistant_message"] = text.into();
        let [first, second] =
            ["gate-check", "stop-verify"].map(|hook| self.fire(hook, "Stop", fields.clone()));
        second.is_silent();
        if first.exit == 2 {
            let feedback = format!(
                "Stop hook feedback:\n[harness gate-check]: {}",
                first.stderr
            );
            self.record("user", feedback.into(), json!({ "isMeta": true }));
        }
        first
    }
}
