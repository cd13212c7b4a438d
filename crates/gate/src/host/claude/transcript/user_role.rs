//! Texts in the user's role. A person typed some of them, and the client wrote the others.

use harness_core::model::text::clip;
use harness_core::model::turn::StepKind;
use serde_json::value::RawValue;

use super::record::{Attachment, PromptOrigin, TranscriptRecord, blocks, part, text};
use crate::host::claude::notification;
use crate::host::transcript::records::PROMPT_CHARS;

const FEEDBACK: &str = "Stop hook feedback:";
const INTERRUPT: &str = "[Request interrupted by user";

/// How the client's own texts begin. A shell command that the person types is a prompt.
const NOT_TYPED: &[&str] = &[
    "<command-name>",
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<system-reminder>",
    "<user-prompt-submit-hook>",
    "<user-memory-input>",
    "<teammate-message",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    FEEDBACK,
    INTERRUPT,
];

/// How each of our messages opens.
const OUR_OPENING: &str = "[harness]";
/// The client puts the hook's command in brackets before a message, so that shows a sender too.
const OUR_MARKS: &[&str] = &[OUR_OPENING, "stop-verify]", "gate-check]"];

pub fn holds_our_message(json: Option<&RawValue>) -> bool {
    json.is_some_and(|json| json.get().contains(OUR_OPENING))
}

/// The words of a `user` record, if a person typed them.
pub fn typed_words<'a>(record: &'a TranscriptRecord<'a>) -> Option<&'a str> {
    let origin = part::<PromptOrigin>(record.origin).kind;
    let flags = [
        record.is_sidechain,
        record.is_meta,
        record.is_compact_summary,
    ];
    if flags.contains(&Some(true)) || origin.as_ref().is_some_and(|kind| kind != "human") {
        return None;
    }
    let mut texts = record.message.as_ref()?.content.texts().peekable();
    if texts.peek().is_none() {
        let has_pasted_file = blocks(record)
            .iter()
            .any(|block| matches!(text(&block.kind), "image" | "document"));
        return has_pasted_file.then_some("");
    }
    // The last block is taken, because an editor puts its own notes before the person's words.
    texts
        .map(after_reminders)
        .filter(|words| origin.is_some() || looks_typed(words))
        .last()
}

fn after_reminders(words: &str) -> &str {
    if let Some(rest) = words.trim_start().strip_prefix("<system-reminder>")
        && let Some((_, rest)) = rest.rsplit_once("</system-reminder>")
        && !rest.trim().is_empty()
        && !notification::is_notification(words)
    {
        return rest.trim();
    }
    words
}

fn looks_typed(words: &str) -> bool {
    !notification::is_notification(words)
        && !NOT_TYPED
            .iter()
            .any(|mark| words.trim_start().starts_with(mark))
}

/// The steps in a text that the client wrote in the user's role.
pub fn injected_steps(words: &str) -> Vec<StepKind> {
    if words.starts_with(FEEDBACK) {
        let ours = OUR_MARKS.iter().any(|mark| words.contains(mark));
        vec![StepKind::Feedback { ours }]
    } else if words.starts_with(INTERRUPT) {
        vec![StepKind::CutShort]
    } else if notification::is_notification(words) {
        notification::parse(words)
            .into_iter()
            .map(StepKind::Notified)
            .collect()
    } else {
        Vec::new()
    }
}

/// The steps in a message that arrived while the agent was at work.
pub fn queued_steps(attachment: &Attachment) -> Vec<StepKind> {
    let words = attachment.prompt.joined();
    match (text(&attachment.kind), text(&attachment.command_mode)) {
        ("queued_command", "prompt" | "") if looks_typed(&words) => {
            vec![StepKind::Aside(clip(&words, PROMPT_CHARS))]
        }
        ("queued_command", _) => injected_steps(&words),
        ("hook_additional_context", _) if text(&attachment.hook_event) == "Stop" => {
            let ours = holds_our_message(attachment.content);
            vec![StepKind::Feedback { ours }]
        }
        _ => Vec::new(),
    }
}
