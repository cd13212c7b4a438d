//! The shape of a transcript's line. Every field is optional and borrowed, and the big ones are
//! left unparsed.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::host::claude::tool;

/// A string that is borrowed unless it holds an escape. A plain `Option<Cow>` would always be
/// copied.
#[derive(Default, Deserialize)]
pub struct BorrowedText<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub fn text<'a>(field: &'a Option<BorrowedText>) -> &'a str {
    field.as_ref().map_or("", |text| &text.0)
}

/// A value's text, which need not have been through the parser as a `RawValue`'s must.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct TranscriptRecord<'a> {
    #[serde(rename = "type")]
    pub kind: Option<BorrowedText<'a>>,
    pub subtype: Option<BorrowedText<'a>>,
    pub uuid: Option<BorrowedText<'a>>,
    pub session_id: Option<BorrowedText<'a>>,
    pub timestamp: Option<BorrowedText<'a>>,
    pub cwd: Option<BorrowedText<'a>>,
    pub agent_id: Option<BorrowedText<'a>>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub origin: Option<&'a RawValue>,
    pub message: Option<RecordMessage<'a>>,
    pub tool_use_result: Option<Json<'a>>,
    pub tool_denial_kind: Option<&'a RawValue>,
    pub attachment: Option<&'a RawValue>,
    pub version: Option<BorrowedText<'a>>,
    pub hook_additional_context: Option<&'a RawValue>,
    pub hook_errors: Option<&'a RawValue>,
    pub data: Option<&'a RawValue>,
    #[serde(rename = "parentToolUseID")]
    pub parent_tool_use_id: Option<BorrowedText<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RecordMessage<'a> {
    pub id: Option<BorrowedText<'a>>,
    pub model: Option<BorrowedText<'a>>,
    pub content: ContentBlocks<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ContentBlock<'a> {
    #[serde(rename = "type")]
    pub kind: Option<BorrowedText<'a>>,
    pub text: Option<BorrowedText<'a>>,
    pub id: Option<BorrowedText<'a>>,
    pub name: Option<BorrowedText<'a>>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Option<BorrowedText<'a>>,
    pub content: Option<&'a RawValue>,
    pub is_error: Option<bool>,
}

/// A list of blocks, or a string that stands for one text block.
#[derive(Default)]
pub struct ContentBlocks<'a>(pub Vec<ContentBlock<'a>>);

impl ContentBlocks<'_> {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|block| Some(&*block.text.as_ref()?.0))
    }

    pub fn joined(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }
}

// This is written out, because an untagged enum would buffer the whole value and cannot hold a
// `RawValue`.
impl<'de: 'a, 'a> Deserialize<'de> for ContentBlocks<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BlocksVisitor)
    }
}

struct BlocksVisitor;

fn one_text(text: Cow<'_, str>) -> ContentBlocks<'_> {
    ContentBlocks(vec![ContentBlock {
        text: Some(BorrowedText(text)),
        ..ContentBlock::default()
    }])
}

impl<'de> Visitor<'de> for BlocksVisitor {
    type Value = ContentBlocks<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string or a list of blocks")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(one_text(Cow::Borrowed(text)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(one_text(Cow::Owned(text.to_owned())))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(ContentBlocks::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        const MAX_BLOCKS: usize = 1024;
        let mut blocks = Vec::new();
        while let Some(block) = items.next_element()? {
            if blocks.len() < MAX_BLOCKS {
                blocks.push(block);
            }
        }
        Ok(ContentBlocks(blocks))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PromptOrigin {
    pub kind: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Option<BorrowedText<'a>>,
    pub prompt: ContentBlocks<'a>,
    pub command_mode: Option<BorrowedText<'a>>,
    pub hook_event: Option<BorrowedText<'a>>,
    pub content: Option<&'a RawValue>,
}

/// The `data` of a `progress` record.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ProgressData<'a> {
    pub message: Option<TranscriptRecord<'a>>,
}

/// The `.meta.json` beside a subagent's transcript.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentMeta {
    pub agent_type: Option<String>,
    pub tool_use_id: Option<String>,
}

/// A part of a record, or its default if it has another shape.
pub fn part<'a, T: Default + Deserialize<'a>>(json: Option<&'a RawValue>) -> T {
    tool::parse(json.map(RawValue::get))
}

pub fn blocks<'a>(record: &'a TranscriptRecord<'a>) -> &'a [ContentBlock<'a>] {
    record
        .message
        .as_ref()
        .map_or(&[], |message| &message.content.0)
}
