//! What the client writes to a hook's standard input.

use harness_core::model::call::{Action, Call, Cwd, Ending};
use harness_core::model::hook::{HookEvent, HookInput, Stop};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::notification;
use super::tool::{self, ToolResult};

#[derive(Deserialize)]
struct ClaudePayload<'a> {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<String>,
    cwd: Option<String>,
    agent_id: Option<String>,
    permission_mode: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    prompt_id: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    error: Option<String>,
    is_interrupt: Option<bool>,
    duration_ms: Option<f64>,
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    background_tasks: Option<Vec<Task>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    id: String,
    #[serde(rename = "type")]
    kind: String,
    status: String,
}

impl ClaudePayload<'_> {
    fn call(&self, cwd: fn(String) -> Cwd, result: ToolResult) -> Call {
        let (action, ending) = tool::read(
            self.tool_name.as_deref().unwrap_or_default(),
            self.tool_input,
            result,
        );
        let cwd = cwd(self.cwd.clone().unwrap_or_default());
        Call {
            id: self.tool_use_id.clone().unwrap_or_default(),
            cwd,
            action,
            ending,
        }
    }

    fn after_call(&self, result: ToolResult) -> HookEvent {
        let duration_ms = self.duration_ms.map(|ms| ms as u64);
        let mut call = self.call(Cwd::After, result);
        if let (Action::Shell { .. }, ToolResult::Success { response, .. }) = (&call.action, result)
            && matches!(call.ending, Ending::Finished(_))
            && !tool::is_own_result(response)
        {
            call.ending = Ending::Cut;
        }
        HookEvent::AfterCall {
            calls: vec![call],
            duration_ms,
        }
    }

    fn event(&mut self) -> HookEvent {
        match self.hook_event_name.as_str() {
            "SessionStart" => HookEvent::SessionStart {
                fresh: !matches!(self.source.as_deref(), Some("resume" | "compact")),
            },
            "UserPromptSubmit" => match self.prompt.take().unwrap_or_default() {
                text if notification::is_notification(&text) => {
                    HookEvent::Notified(notification::parse(&text))
                }
                text => HookEvent::Prompt {
                    id: self.prompt_id.take(),
                    text,
                },
            },
            "PreToolUse" => HookEvent::BeforeCall(vec![self.call(Cwd::Before, ToolResult::Cut)]),
            "PostToolUse" => self.after_call(ToolResult::Success {
                response: self.tool_response.map(RawValue::get),
                text: "",
            }),
            "PostToolUseFailure" if self.is_interrupt == Some(true) => {
                self.after_call(ToolResult::Cut)
            }
            "PostToolUseFailure" => {
                self.after_call(ToolResult::Error(self.error.as_deref().unwrap_or("")))
            }
            "SessionEnd" => HookEvent::SessionEnd,
            "Stop" => HookEvent::Stop(self.stop()),
            _ => HookEvent::Other,
        }
    }

    fn stop(&mut self) -> Stop {
        let last_message = self.last_assistant_message.take();
        Stop {
            cut_short: last_message
                .as_deref()
                .is_some_and(super::is_failure_notice),
            last_message,
            repeated: self.stop_hook_active == Some(true),
            agents: self.background_tasks.take().map(running_agents),
            ..Stop::default()
        }
    }
}

fn running_agents(tasks: Vec<Task>) -> Vec<String> {
    tasks
        .into_iter()
        .filter(|task| task.status == "running")
        .filter(|task| task.kind.contains("agent") || task.kind.contains("workflow"))
        .map(|task| task.id)
        .collect()
}

pub fn parse(json: &str) -> serde_json::Result<HookInput> {
    let mut payload: ClaudePayload = crate::host::json::first(json)?;
    Ok(HookInput {
        event: payload.event(),
        event_name: payload.hook_event_name,
        session: payload
            .session_id
            .filter(|id| !id.is_empty())
            .unwrap_or_else(|| "unknown-session".to_owned()),
        transcript: payload.transcript_path,
        cwd: payload.cwd.unwrap_or_default(),
        workspace: Vec::new(),
        agent: payload.agent_id,
        plan_mode: payload.permission_mode.as_deref() == Some("plan"),
    })
}
