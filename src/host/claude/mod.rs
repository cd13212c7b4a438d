//! Claude Code's wire formats. No other module knows its field names, so another host is one more adapter.

pub mod history;
pub mod notification;
pub mod payload;
pub mod reply;
pub mod script;
pub mod settings;
pub mod spare_hook;
pub mod tool;
pub mod transcript;

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Set for hooks and for the agent's shell.
pub const SESSION_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";
/// Set for hooks only.
pub const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

/// The client's JSON as text that `serde_json` takes. The client cuts output by UTF-16 units, which can leave
/// half of a surrogate pair; one such escape would otherwise cost the whole record.
fn lenient(bytes: &[u8]) -> Cow<'_, str> {
    static SURROGATE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\ud"));
    let mut text = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    };
    let unit =
        |text: &str, at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut from = 0;
    while let Some(found) = SURROGATE.find(&text.as_bytes()[from..]) {
        let at = from + found;
        let escaped = text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        from = match (unit(&text, at), unit(&text, at + 6)) {
            _ if escaped => at + 3,
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                text.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 3,
        };
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_a_surrogate_pair_is_replaced() {
        assert_eq!(super::lenient(br"\ud83d\ude00 \ud83d \\ud83d"), r"\ud83d\ude00 \ufffd \\ud83d");
    }
}
