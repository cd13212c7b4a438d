//! What files held in a commit.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result};
use harness_core::model::hash::Hash;
use harness_core::model::refusal::refusal;
use harness_core::parallel;
use harness_core::read::change::Content;

use super::output::BlobIds;
use super::{Git, converse, output};
use crate::sys::worktree::MAX_FILE_BYTES;

/// Git unpacks on one core, so this many files repay a second process.
const MANY_FILES: usize = 200;
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:";

/// Does the work on as many shares of the items as repay a git process each, and joins the results.
pub fn in_shares<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&[I]) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let shares = items.chunks(items.len().div_ceil(2).max(MANY_FILES / 2));
    let mut results = Vec::new();
    for share in parallel::map(shares, work) {
        results.extend(share?);
    }
    Ok(results)
}

impl Git {
    /// The content of each path in a commit, or in the index if `commit` is empty. A link gives its
    /// target's. What went through a filter is opaque, since undoing that would start a program of
    /// the repository's choice.
    pub fn contents(&self, commit: &str, paths: &[&str]) -> Result<Vec<Content>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        if paths.len() < MANY_FILES {
            return self.contents_from_one_process(commit, paths, &BlobIds::new());
        }
        // For each path, git would unpack the trees above it again. The index has no trees.
        let mut listing = Vec::new();
        if !commit.is_empty() {
            listing = self
                .ask(&["ls-tree", "-r", "-z", "--end-of-options", commit])
                .unwrap_or_default();
        }
        let ids = output::regular_files(&listing);
        in_shares(paths, |share| {
            self.contents_from_one_process(commit, share, &ids)
        })
    }

    /// A file that is among `ids` is asked for by its id, and any other by its path.
    fn contents_from_one_process(
        &self,
        commit: &str,
        paths: &[&str],
        ids: &BlobIds,
    ) -> Result<Vec<Content>> {
        // With `./`, git would not follow links. A line end in a name would be read as a second
        // question.
        let prefix = self.prefix();
        let stage = if commit.is_empty() { ":0" } else { commit };
        let asked = paths.iter().map(|path| match ids.get(path) {
            Some(id) => format!("{id}\n"),
            None => format!("{stage}:{prefix}{}\n", path.replace('\n', "?")),
        });
        let mut command = self.command();
        command.args(["cat-file", "--batch"]);
        if !commit.is_empty() {
            command.arg("--follow-symlinks");
        }
        let read = converse(&mut command, asked.collect(), |answers| {
            paths.iter().map(|_| read_object(answers)).collect()
        });
        let mut contents: Vec<Content> = match read {
            Ok(contents) if !self.lacks_blobs(commit, paths, Some(&contents)) => contents,
            Err(error) if !self.lacks_blobs(commit, paths, None) => {
                return Err(error)
                    .with_context(|| format!("cannot read the files of {commit} from git"));
            }
            _ => {
                return Err(refusal(
                    format!(
                        "this is a partial clone that lacks files of {commit:.12}, so they cannot be compared"
                    ),
                    format!(
                        "fetch them with `git diff --stat {commit:.12}`, or clone without `--filter`"
                    ),
                ));
            }
        };
        let filtered = self.filtered(paths);
        for (path, content) in paths.iter().zip(&mut contents) {
            if filtered.contains(*path)
                && let Some(bytes) = content.bytes()
            {
                let hash = hash_in_lfs_pointer(bytes).unwrap_or_else(|| Hash::of(bytes));
                *content = Content::Opaque(hash);
            }
        }
        Ok(contents)
    }

    /// The content of each blob. A blob that is not there is absent.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Content>> {
        in_shares(ids, |share| {
            let mut contents = Vec::new();
            self.each_blob(share, |content| contents.push(content))?;
            Ok(contents)
        })
    }

    /// Hands over the content of each blob, in order. A blob that is not there is absent.
    pub fn each_blob(&self, ids: &[&str], mut take: impl FnMut(Content)) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let mut command = self.command();
        command.args(["cat-file", "--batch"]);
        let asked = ids.iter().map(|id| format!("{id}\n")).collect();
        let read = converse(&mut command, asked, |answers| {
            for _ in ids {
                take(read_object(answers)?);
            }
            Ok(())
        });
        read.context("cannot read files from git")
    }

    /// Whether this is a partial clone, and the commit lists a file whose content git did not
    /// return.
    fn lacks_blobs(&self, commit: &str, paths: &[&str], contents: Option<&Vec<Content>>) -> bool {
        let absent: Vec<&str> = (0..paths.len())
            .filter(|at| contents.is_none_or(|contents| contents[*at] == Content::Absent))
            .map(|at| paths[at])
            .collect();
        !absent.is_empty()
            && self.may_configure(&["promisor", "partialclone"])
            && absent
                .chunks(100)
                .any(|batch| self.lists_any_file(commit, batch))
    }

    fn lists_any_file(&self, commit: &str, paths: &[&str]) -> bool {
        let listed = self.ask(&[&["ls-tree", "-z", "--end-of-options", commit], paths].concat());
        // The mode of a regular file starts with 100.
        output::names(&listed.unwrap_or_default())
            .iter()
            .any(|entry| entry.starts_with("100"))
    }
}

fn read_object(answers: &mut dyn BufRead) -> io::Result<Content> {
    let mut header = String::new();
    if answers.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let Some((kind, size)) = output::object_header(&header) else {
        return Ok(Content::Absent);
    };
    let mut body = Read::take(&mut *answers, size);
    let content = if size <= MAX_FILE_BYTES {
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes)?;
        Content::Bytes(bytes)
    } else {
        Content::Opaque(Hash::of_stream(body)?)
    };
    // A line end follows each object.
    answers.read_exact(&mut [0])?;
    Ok(if kind == "blob" {
        content
    } else {
        Content::Absent
    })
}

fn hash_in_lfs_pointer(bytes: &[u8]) -> Option<Hash> {
    Hash::of_sha256(str::from_utf8(bytes).ok()?.strip_prefix(LFS_POINTER)?)
}
