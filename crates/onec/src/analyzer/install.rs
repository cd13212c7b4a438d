//! The pinned download of `bsl-analyzer`. Nothing becomes executable before its size and SHA-256
//! have matched.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use harness_core::model::hash::hex;
use harness_core::model::messages::english;
use sha2::{Digest, Sha256};

pub const VERSION: &str = "0.2.66";
const RELEASES: &str = "https://github.com/itrous/bsl-analyzer/releases/download/v{version}";

/// One build of the pinned version.
pub struct Pin<'a> {
    pub asset: &'a str,
    pub size: u64,
    pub sha256: &'a str,
}

const PINS: [((&str, &str), Pin); 3] = [
    (
        ("linux", "x86_64"),
        Pin {
            asset: "bsl-analyzer-app-linux-amd64",
            size: 68_637_192,
            sha256: "049aa357452b2c75d78e9a0e9309b3d9bede3825e195e2fe79acf5ee50e54153",
        },
    ),
    (
        ("macos", "aarch64"),
        Pin {
            asset: "bsl-analyzer-app-darwin-arm64",
            size: 53_264_256,
            sha256: "db4c308051c4e83c94487137b7b7d7e9b5be41400adf9d6ec9eca71ebf1aafd2",
        },
    ),
    (
        ("windows", "x86_64"),
        Pin {
            asset: "bsl-analyzer-app-windows-amd64.exe",
            size: 61_820_928,
            sha256: "64649918a982bfe4f7aa2519f351cce563ca30d51ba1f2e86a94950440e47196",
        },
    ),
];

impl Pin<'_> {
    pub fn for_this_machine() -> Option<&'static Pin<'static>> {
        PINS.iter()
            .find(|(machine, _)| *machine == (OS, ARCH))
            .map(|(_, pin)| pin)
    }

    /// Where the program is once it is installed below `state_folder`.
    pub fn installed_path(&self, state_folder: &Path) -> PathBuf {
        state_folder
            .join("bsl-analyzer")
            .join(VERSION)
            .join(self.asset)
    }

    /// `mirror` is the address of a folder that holds the asset. It replaces the makers' address,
    /// with no fallback.
    pub fn install(&self, state_folder: &Path, mirror: Option<&str>) -> Result<PathBuf> {
        let base = mirror
            .unwrap_or(RELEASES)
            .trim_end_matches('/')
            .replace("{version}", VERSION);
        let body = self.download(&format!("{base}/{}", self.asset))?;
        self.store(state_folder, &body)
    }

    /// `curl` comes with Windows, macOS and most of Linux. A TLS library of our own would slow the
    /// start of every hook, for the sake of this one download.
    fn download(&self, address: &str) -> Result<Vec<u8>> {
        let output = Command::new("curl")
            .args([
                "--fail",
                "--location",
                "--silent",
                "--show-error",
                "--globoff",
            ])
            .args([
                "--proto",
                "=https,http",
                "--connect-timeout",
                "10",
                "--max-time",
                "600",
            ])
            .args(["--max-filesize", &self.size.to_string(), "--url", address])
            .output()
            .context(english!("analyzer.no-curl"))?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(output.stdout)
    }

    fn store(&self, state_folder: &Path, body: &[u8]) -> Result<PathBuf> {
        ensure!(
            body.len() as u64 == self.size,
            "its size is not the pinned {} bytes",
            self.size
        );
        let found = hex(&Sha256::digest(body));
        ensure!(
            found == self.sha256,
            "its SHA-256 is {found}, not the pinned {}",
            self.sha256
        );
        let installed_path = self.installed_path(state_folder);
        let folder = installed_path.parent().unwrap_or(state_folder);
        fs::create_dir_all(folder)
            .with_context(|| english!("analyzer.cannot-create", folder = folder.display()))?;
        let mut partial = tempfile::NamedTempFile::new_in(folder)?;
        partial.write_all(body)?;
        #[cfg(unix)]
        partial
            .as_file()
            .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        partial.as_file().sync_all()?;
        partial
            .persist(&installed_path)
            .with_context(|| english!("analyzer.cannot-write", file = installed_path.display()))?;
        Ok(installed_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIN: Pin = Pin {
        asset: "tool",
        size: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    };

    #[test]
    fn the_pinned_bytes_are_installed() {
        let state = tempfile::tempdir().unwrap();
        let program = PIN.store(state.path(), b"abc").unwrap();
        assert_eq!(program, PIN.installed_path(state.path()));
        assert_eq!(fs::read_to_string(program).unwrap(), "abc");
    }

    #[test]
    fn any_other_bytes_leave_nothing_behind() {
        for (body, cause) in [("abd", "SHA-256"), ("ab", "size"), ("abcd", "size")] {
            let state = tempfile::tempdir().unwrap();
            let error = PIN.store(state.path(), body.as_bytes()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(fs::read_dir(state.path()).unwrap().count(), 0);
        }
    }
}
