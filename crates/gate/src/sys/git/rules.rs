//! What the ignore rules and the attributes say of files.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;

use super::{Git, converse, output};

impl Git {
    /// Those of the paths that are ignored. A tracked file never is.
    pub fn ignored(&self, paths: &[&str]) -> BTreeSet<String> {
        self.ask_about_paths(&["check-ignore"], paths)
            .into_iter()
            .collect()
    }

    /// The ignored files, and the folders that hold nothing else.
    pub fn all_ignored(&self) -> Result<BTreeSet<String>> {
        let listed = self.ask(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        Ok(output::names(&listed)
            .iter()
            .map(|path| path.trim_end_matches('/').to_owned())
            .collect())
    }

    pub fn may_filter(&self) -> bool {
        let attributes = fs::read_to_string(self.top.join(".gitattributes"));
        attributes.is_ok_and(|text| text.contains("filter=")) || !self.filters().is_empty()
    }

    /// Those of the paths that git holds in another form than the disk does.
    pub fn filtered(&self, paths: &[&str]) -> BTreeSet<String> {
        if !self.may_filter() {
            return BTreeSet::new();
        }
        // Each answer has three fields: the path, the attribute and its value.
        let answers = self.ask_about_paths(&["check-attr", "filter"], paths);
        let filtered = answers
            .chunks_exact(3)
            .filter(|row| !["unspecified", "unset"].contains(&row[2].as_str()));
        filtered.map(|row| row[0].clone()).collect()
    }

    /// The fields that a subcommand answers with for these paths; none if it fails.
    fn ask_about_paths(&self, subcommand: &[&str], paths: &[&str]) -> Vec<String> {
        if paths.is_empty() {
            return Vec::new();
        }
        let mut command = self.command();
        let mut answers = Vec::new();
        // `check-ignore` refuses literal paths, and `./` keeps a colon from being read as magic.
        command
            .env_remove("GIT_LITERAL_PATHSPECS")
            .args(subcommand)
            .args(["--stdin", "-z"]);
        let asked = paths.iter().map(|path| format!("./{path}\0")).collect();
        let _ = converse(&mut command, asked, |stream| {
            stream.read_to_end(&mut answers)
        });
        output::names(&answers)
            .iter()
            .map(|field| field.strip_prefix("./").unwrap_or(field).to_owned())
            .collect()
    }
}
