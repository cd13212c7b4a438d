//! What the first bytes of a file tell. Hooks ask this, so nothing is parsed and a cut or broken
//! file still answers.

use harness_core::model::text;

use crate::layout::Style;

/// The root element's start tag and a configuration's first properties fit in this many bytes.
pub const HEAD_BYTES: usize = 16 * 1024;

/// The namespaces of source files. Exchange messages and `logcfg.xml` have others on the same host.
const SOURCE_NAMESPACES: [&str; 7] = [
    "http://v8.1c.ru/8.3/MDClasses",
    "http://v8.1c.ru/8.3/xcf/",
    "http://v8.1c.ru/8.2/roles",
    "http://v8.1c.ru/8.2/data/spreadsheet",
    "http://v8.1c.ru/8.1/data-composition-system/schema",
    "http://v8.1c.ru/8.2/managed-application/logform",
    "http://g5.1c.ru/v8/dt/",
];

pub struct FileHead(String);

impl FileHead {
    pub fn of(bytes: &[u8]) -> Self {
        Self(text::decode(&bytes[..bytes.len().min(HEAD_BYTES)]))
    }

    /// Whether the root element itself is in a namespace of 1C sources. A stylesheet may only
    /// mention one.
    pub fn is_source(&self) -> bool {
        let namespace = next_tag(&self.0).and_then(|(name, attributes, _)| {
            let key = name
                .split_once(':')
                .map_or("xmlns".to_owned(), |(prefix, _)| format!("xmlns:{prefix}"));
            attributes.match_indices(&key).find_map(|(at, _)| {
                let value = attributes[at + key.len()..]
                    .trim_start()
                    .strip_prefix('=')?;
                value.trim_start().strip_prefix(['"', '\''])
            })
        });
        namespace.is_some_and(|namespace| {
            SOURCE_NAMESPACES
                .iter()
                .any(|known| namespace.starts_with(known))
        })
    }

    /// Whether this describes a configuration or an extension. A form may have a file of the same
    /// name.
    pub fn is_configuration(&self, style: Style) -> bool {
        match (style, next_tag(&self.0)) {
            (Style::Designer, Some(("MetaDataObject", _, rest))) => {
                matches!(next_tag(rest), Some(("Configuration", ..)))
            }
            (Style::Edt, Some((name, ..))) => name == "mdclass:Configuration",
            _ => false,
        }
    }

    /// Whether a configuration's descriptor is that of an extension. The oldest extensions have no
    /// purpose element, so an adopted object counts too.
    pub fn is_extension(&self) -> bool {
        ["onfigurationExtensionPurpose>", "bjectBelonging>Adopted<"]
            .iter()
            .any(|mark| self.0.contains(mark))
    }
}

/// The name and the attributes of the next start tag, and the text after it.
fn next_tag(mut text: &str) -> Option<(&str, &str, &str)> {
    loop {
        text = text.split_once('<')?.1;
        if let Some(comment) = text.strip_prefix("!--") {
            text = comment.split_once("-->")?.1;
        } else if !text.starts_with(['?', '!']) {
            let (tag, rest) = text.split_once('>').unwrap_or((text, ""));
            let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
            return Some((name, attributes, rest));
        }
    }
}

/// Whether this is compiled code: SCons names its shared objects `.os`, as OneScript does its
/// scripts.
pub fn is_binary(bytes: &[u8]) -> bool {
    let marked = [&b"\xEF\xBB\xBF"[..], b"\xFF\xFE", b"\xFE\xFF"]
        .iter()
        .any(|mark| bytes.starts_with(mark));
    !marked && (bytes.starts_with(b"\x7FELF") || bytes[..bytes.len().min(512)].contains(&0))
}

pub fn is_source(bytes: &[u8]) -> bool {
    FileHead::of(bytes).is_source()
}
