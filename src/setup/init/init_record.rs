//! The record of what `init` put in place, by which a later run tells that from the person's own
//! work.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use harness_core::model::hash::Hash;
use harness_core::read::versioned;
use harness_gate::host::wiring::Additions;
use serde::{Deserialize, Serialize};

use super::standards::entry::Added;
use super::trial_mode::TrialEdit;

const VERSION: u64 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InitRecord {
    /// What was added to the settings of the host in whose folder the record lies.
    pub settings: Additions,
    /// What was added to the settings of the other hosts, by their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub hosts: BTreeMap<String, Additions>,
    /// The fingerprint of each installed file, by its path below the client's folder.
    pub files: BTreeMap<String, Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<WrittenConfig>,
    /// What `--v8std` added to the project's `.mcp.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub v8std: Option<Added>,
    /// What `--trial` changed in the configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<TrialEdit>,
    /// The files that were not there before, by their paths from the client's folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub created: BTreeMap<String, CreatedFile>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CreatedFile {
    /// How many of the folders above the file `init` made.
    pub folders: usize,
    /// The path led through a link to nothing, so the file and its folders lie where that link
    /// points.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub behind_link: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WrittenConfig {
    pub fingerprint: Hash,
    /// What the file held before, which was only comments. `None` if there was no file.
    pub before: Option<String>,
}

/// The hash of the text without a BOM and with LF line ends, since git and editors change those.
pub fn fingerprint(text: &str) -> Hash {
    Hash::of(
        text.trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .as_bytes(),
    )
}

pub fn parse(text: &str) -> Result<InitRecord> {
    let record: InitRecord = versioned::parse(text, VERSION)?;
    // The record comes with a clone, and `--remove` deletes the files that it names.
    for path in record.files.keys() {
        if path.contains(['\\', ':']) || path.split('/').any(|part| matches!(part, "" | "." | ".."))
        {
            bail!("`{path}` is not a path below its folder");
        }
    }
    Ok(record)
}

pub fn render(record: &InitRecord) -> Result<String> {
    versioned::render(record, VERSION)
}
