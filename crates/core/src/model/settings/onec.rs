//! The settings that only 1C projects use.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Analyzer {
    /// The external analyzer of 1C code.
    pub engine: Engine,
    /// The path of the `bsl-analyzer` program.
    pub binary: Option<String>,
    /// The path of the `bsl-ls` jar.
    pub jar: Option<String>,
    /// The version that the analyzer must have.
    pub version: Option<String>,
    /// Whether an absent analyzer is an error, and not a skipped check.
    pub required: bool,
    /// Whether `harness check` may download the analyzer.
    pub auto_install: bool,
    /// The address of a folder to download the analyzer from. The pinned size and SHA-256 still
    /// apply.
    pub mirror: Option<String>,
    /// The path of an analyzer configuration to use in place of the built-in one.
    pub config: Option<String>,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self {
            engine: Engine::BslAnalyzer,
            binary: None,
            jar: None,
            version: None,
            required: false,
            auto_install: true,
            mirror: None,
            config: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    BslAnalyzer,
    BslLs,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Sentinel {
    /// The standard that is requested to show that the standards service is live.
    pub id: String,
}

impl Default for Sentinel {
    fn default() -> Self {
        Self {
            id: "std454".to_owned(),
        }
    }
}

/// L1 is the analyzer and the antipatterns; L2 adds a review of the logic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum CodeLevel {
    #[default]
    L1,
    L2,
}
