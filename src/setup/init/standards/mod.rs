//! `harness init --v8std`: the text of `.mcp.json` with the standards service, and without it again.

pub mod entry;

use anyhow::Result;
use serde_json::json;

use self::entry::Added;
use crate::read::json_edit;

/// `text` is `None` if there is no file.
pub fn add(text: Option<&str>) -> Result<(String, Option<Added>)> {
    let old = json_edit::parse(text.unwrap_or_default())?;
    let mut new = old.clone();
    let added = entry::add(&mut new)?;
    Ok((
        json_edit::rewrite(text.unwrap_or_default(), &old, &new),
        if text.is_none() { Some(Added::File) } else { added },
    ))
}

/// `None` if the file is to go too.
pub fn remove(text: &str, added: Added) -> Result<Option<String>> {
    let old = json_edit::parse(text)?;
    let mut new = old.clone();
    entry::remove(&mut new, added);
    Ok((added != Added::File || new != json!({})).then(|| json_edit::rewrite(text, &old, &new)))
}
