//! `harness init --v8std`: the text of `.mcp.json` with the standards service, and without it
//! again.

pub mod entry;

use anyhow::Result;
use harness_core::read::json_edit;
use serde_json::json;

use self::entry::Added;

/// `text` is `None` if there is no file.
pub fn add(text: Option<&str>) -> Result<(String, Option<Added>)> {
    let old = json_edit::parse(text.unwrap_or_default())?;
    let mut new = old.clone();
    let in_object = entry::add(&mut new)?;
    let added = match text {
        None => Some(Added::File),
        Some(text) if json_edit::is_blank(text) => Some(Added::Object),
        Some(_) => in_object,
    };
    Ok((
        json_edit::rewrite(text.unwrap_or_default(), &old, &new),
        added,
    ))
}

pub fn remove(text: &str, added: Added) -> Result<String> {
    let old = json_edit::parse(text)?;
    let mut new = old.clone();
    entry::remove(&mut new, added);
    let rest = json_edit::rewrite(text, &old, &new);
    if added == Added::Object && new == json!({}) {
        return Ok(json_edit::without_value(&rest));
    }
    Ok(rest)
}
