//! The name of some content.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The first 128 bits of a SHA-256, in hex.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Hash(String);

/// A file's bytes at some moment; `None` if the file was not there.
pub type Version = Option<Hash>;

/// A file's essence at some moment: its code without comments and layout. A run vouches for this,
/// not for the bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CodeVersion(Option<Hash>);

impl CodeVersion {
    /// `code` has no comments and no layout.
    pub fn of(code: &[u8]) -> Self {
        Self(Some(Hash::of(code)))
    }

    /// For a file whose code cannot be told from the rest, every byte counts.
    pub fn of_every_byte(version: Version) -> Self {
        Self(version)
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hex(&Sha256::digest(bytes)[..16]))
    }

    pub fn of_stream(mut stream: impl std::io::BufRead) -> std::io::Result<Self> {
        let mut hasher = Sha256::new();
        while let chunk @ [_, ..] = stream.fill_buf()? {
            hasher.update(chunk);
            let taken = chunk.len();
            stream.consume(taken);
        }
        Ok(Self(hex(&hasher.finalize()[..16])))
    }

    /// From a whole SHA-256 in hex.
    pub fn of_sha256(digits: &str) -> Option<Self> {
        Some(Self(digits.get(..32)?.to_owned())).filter(|hash| hash.digits().is_some())
    }

    /// The hex digits; `None` for anything else that a damaged journal may hold, which must not
    /// name a file.
    pub fn digits(&self) -> Option<&str> {
        (self.0.len() == 32 && self.0.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then_some(&self.0)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    halves
        .map(|half| char::from(b"0123456789abcdef"[usize::from(half)]))
        .collect()
}
