//! How deeply a change has to be checked, and the layers that check it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Class {
    C0,
    C1,
    C2,
    C3,
}

impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{self:?}")
    }
}

impl FromStr for Class {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::C0, Self::C1, Self::C2, Self::C3]
            .into_iter()
            .find(|class| class.to_string() == text)
            .ok_or_else(|| format!("`{text}` is not one of C0, C1, C2, C3"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Hygiene,
    Code,
    Arch,
    Xml,
}

impl Layer {
    pub const ALL: [Self; 4] = [Self::Hygiene, Self::Code, Self::Arch, Self::Xml];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hygiene => "hygiene",
            Self::Code => "code",
            Self::Arch => "arch",
            Self::Xml => "xml",
        }
    }
}

impl FromStr for Layer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|layer| layer.name() == text)
            .ok_or_else(|| format!("`{text}` is not one of hygiene, code, arch, xml"))
    }
}
