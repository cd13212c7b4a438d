//! The commits that no remote has, and the refs that lead to them.

use anyhow::Result;

use super::{Git, output};

/// A first push of a long history is read only this far back.
const MAX_COMMITS: &str = "--max-count=500";
/// Starts a commit's line in the log.
const COMMIT_MARK: char = '\u{1}';

#[derive(Debug, PartialEq)]
pub struct LoggedCommit {
    /// In seconds. A rebase keeps this time and the subject.
    pub authored: i64,
    pub subject: String,
    pub files: Vec<BlobChange>,
}

/// One file in a commit. The id of a file that is not there is all zeros.
#[derive(Debug, Clone, PartialEq)]
pub struct BlobChange {
    pub path: String,
    pub before: String,
    pub after: String,
}

impl Git {
    /// The commits up to `tip` that no remote has, oldest first.
    pub fn outgoing_commits(&self, tip: &str) -> Result<Vec<LoggedCommit>> {
        self.log(&[tip, "--not", "--remotes"])
    }

    /// The commits that were made since a time, and that are neither in `tip` nor on a remote. The
    /// commits that a rebase has replaced are among them.
    pub fn commits_beside(&self, tip: &str, since: i64) -> Result<Vec<LoggedCommit>> {
        let since = format!("--max-age={since}");
        self.log(&[&since, "--reflog", "--not", tip, "--remotes"])
    }

    fn log(&self, revisions: &[&str]) -> Result<Vec<LoggedCommit>> {
        let mut args = vec![
            "log",
            "-z",
            "--raw",
            "-c",
            "--root",
            "--no-abbrev",
            "--no-renames",
            "--relative",
            "--no-color",
            "--no-show-signature",
            "--topo-order",
            "--reverse",
            "--format=%x01%at %s",
            MAX_COMMITS,
        ];
        args.extend(revisions);
        args.push("--");
        Ok(parse_log(&self.ask(&args)?))
    }

    /// When the newest commit up to `tip` that a remote has was made, in seconds.
    pub fn last_shared_time(&self, tip: &str) -> Option<i64> {
        let args = ["rev-list", "--timestamp", "--boundary"];
        let listed = self.ask_text(&[&args[..], &[tip, "--not", "--remotes", "--"]].concat())?;
        let shared = listed.lines().filter_map(|line| line.split_once(" -"));
        shared.filter_map(|(time, _)| time.parse().ok()).max()
    }

    /// The branch that is checked out.
    pub fn current_branch(&self) -> Option<String> {
        self.ask_text(&["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    /// The short names of the refs that match `pattern` and that no remote has.
    pub fn unpushed_refs(&self, pattern: &str) -> Vec<String> {
        let glob = format!("--glob={}*", pattern.trim_end_matches('*'));
        let unpushed = self
            .ask_text(&["rev-list", &glob, "--not", "--remotes", "--"])
            .unwrap_or_default();
        // An annotated tag has its commit in `*objectname`.
        let format = "--format=%(refname:short) %(objectname) %(*objectname)";
        let listed = self
            .ask_text(&["for-each-ref", format, "--", pattern])
            .unwrap_or_default();
        let mut names = Vec::new();
        for line in listed.lines() {
            if let [name, .., commit] = line.split_whitespace().collect::<Vec<_>>()[..]
                && unpushed.contains(commit)
            {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The branches that hold a revision.
    pub fn branches_containing(&self, revision: &str) -> Vec<String> {
        let contains = format!("--contains={revision}");
        let format = "--format=%(refname:short)";
        let listed = self.ask_text(&["for-each-ref", format, &contains, "refs/heads/"]);
        let listed = listed.unwrap_or_default();
        listed.lines().map(str::to_owned).collect()
    }

    /// The files that git does not track and does not ignore.
    pub fn untracked(&self) -> Result<Vec<String>> {
        let listed = self.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok(output::names(&listed))
    }
}

fn parse_log(bytes: &[u8]) -> Vec<LoggedCommit> {
    let mut commits: Vec<LoggedCommit> = Vec::new();
    let text = String::from_utf8_lossy(bytes);
    let mut fields = text.split('\0');
    while let Some(field) = fields.next() {
        let field = field.trim_start_matches('\n');
        if let Some(header) = field.strip_prefix(COMMIT_MARK) {
            let (authored, subject) = header.split_once(' ').unwrap_or((header, ""));
            commits.push(LoggedCommit {
                authored: authored.parse().unwrap_or_default(),
                subject: subject.to_owned(),
                files: Vec::new(),
            });
        } else if field.starts_with(':')
            && let Some(path) = fields.next()
            && let Some(commit) = commits.last_mut()
        {
            commit.files.extend(parse_change(field, path));
        }
    }
    commits
}

/// A raw line has a colon for each parent, then the modes and the ids of the parents and of the
/// commit, and a status. `None` for a link or a submodule.
fn parse_change(line: &str, path: &str) -> Option<BlobChange> {
    let columns: Vec<&str> = line.trim_start_matches(':').split(' ').collect();
    let (modes, ids) = columns.split_at(columns.len() / 2);
    if modes
        .iter()
        .any(|mode| !mode.starts_with("100") && *mode != "000000")
    {
        return None;
    }
    let [before, .., after, _status] = ids else {
        return None;
    };
    Some(BlobChange {
        path: path.to_owned(),
        before: before.to_string(),
        after: after.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_is_measured_from_its_first_parent_and_a_link_is_no_file() {
        let log = "\u{1}7 Merge it\0\0::100644 100644 100644 a b c MM\0a b.py\0\
                   \u{1}8 Link\0\n:000000 120000 0 d A\0link\0";
        let commits = parse_log(log.as_bytes());
        let merged = BlobChange {
            path: "a b.py".to_owned(),
            before: "a".to_owned(),
            after: "c".to_owned(),
        };
        assert_eq!(commits[0].files, [merged]);
        assert_eq!(commits[1].authored, 8);
        assert_eq!(commits[1].files, []);
    }
}
