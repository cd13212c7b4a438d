//! A JSON object that is stored with the version of its format.

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct VersionedJson<T> {
    version: u64,
    #[serde(flatten)]
    body: T,
}

pub fn parse<T: DeserializeOwned>(text: &str, known: u64) -> Result<T> {
    let VersionedJson::<serde_json::Value> { version, body } = serde_json::from_str(text)?;
    if version != known {
        bail!("it has version {version}, and this harness reads version {known}");
    }
    Ok(serde_json::from_value(body)?)
}

pub fn render(body: &impl Serialize, version: u64) -> Result<String> {
    Ok(serde_json::to_string_pretty(&VersionedJson { version, body })? + "\n")
}
