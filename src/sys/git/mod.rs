//! Asks git, in ways that run none of the programs that a repository's configuration can name.

pub mod output;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};

use self::output::Status;
use super::worktree::MAX_FILE_BYTES;
use crate::model::hash::Hash;
use crate::read::change::Content;

/// The repository that a project is in. Paths go in and come out from the project's root, which may lie below
/// the repository's top.
pub struct Git {
    root: PathBuf,
    pub top: PathBuf,
}

impl Git {
    /// Finds the repository without starting git.
    pub fn around(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { root: root.to_owned(), top: top.to_owned() })
    }

    /// The way from the top to the root, with a `/` at its end unless it is empty.
    pub fn prefix(&self) -> String {
        let below = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        below.iter().map(|part| format!("{}/", part.to_string_lossy())).collect()
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).stdin(Stdio::null());
        // Empty, since older versions of git would take `false` for the name of a program.
        command.args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor="]);
        // A partial clone would fetch what it lacks, through a transport that the configuration chooses.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        command
    }

    /// Runs a subcommand that does not look at the work tree.
    pub fn ask(&self, args: &[&str]) -> Result<Vec<u8>> {
        output(self.command().args(args))
    }

    /// Runs a subcommand that compares the work tree, which would send files through their clean filters.
    pub fn compare(&self, args: &[&str]) -> Result<Vec<u8>> {
        let mut command = self.command();
        let keys = self
            .filters()
            .into_iter()
            .flat_map(|filter| ["clean", "process", "required"].map(|key| format!("{filter}.{key}")));
        // Unlike `-c`, these variables take a name that has `=` in it.
        for (at, key) in keys.enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), key).env(format!("GIT_CONFIG_VALUE_{at}"), "");
            command.env("GIT_CONFIG_COUNT", (at + 1).to_string());
        }
        output(command.args(args))
    }

    /// The filters in the configuration. Asking costs a process, so a plain repository is told by its text.
    fn filters(&self) -> Vec<String> {
        let plain =
            |text: String| !["filter", "include", "worktreeconfig"].iter().any(|word| text.contains(word));
        if fs::read_to_string(self.top.join(".git/config")).is_ok_and(|text| plain(text.to_lowercase())) {
            return Vec::new();
        }
        let keys =
            self.ask(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
        output::names(&keys).iter().filter_map(|key| Some(key.rsplit_once('.')?.0.to_owned())).collect()
    }

    pub fn status(&self) -> Result<Status> {
        let flags = "status --porcelain=v2 --branch --no-ahead-behind --no-renames --ignore-submodules=all -uall -z -- .";
        let mut status = output::status(&self.compare(&flags.split(' ').collect::<Vec<_>>())?);
        let prefix = self.prefix();
        status.dirty =
            status.dirty.iter().filter_map(|path| path.strip_prefix(&prefix)).map(str::to_owned).collect();
        Ok(status)
    }

    /// The files that differ between a commit and HEAD.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        let flags = [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            "--relative",
            "--ignore-submodules",
            commit,
            "HEAD",
        ];
        Ok(output::names(&self.ask(&flags)?))
    }

    /// What `folders` hold in a commit: their own entries, or with `deep` every file below them.
    pub fn entries(&self, commit: &str, folders: &[String], deep: bool) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        // Windows allows a command line of 32,000 characters.
        for some in folders.chunks(100) {
            let mut command = self.command();
            command
                .args(["ls-tree", "-z", "--name-only"])
                .args(deep.then_some("-r"))
                .args(["--end-of-options", commit]);
            command.args(some.iter().map(|folder| format!("./{folder}/")));
            entries.extend(output::names(&output(&mut command)?));
        }
        Ok(entries)
    }

    pub fn tracked(&self) -> Result<Vec<String>> {
        Ok(output::names(&self.ask(&["ls-files", "-z"])?))
    }

    /// The files that a sparse checkout keeps off the disk.
    pub fn left_out(&self) -> BTreeSet<String> {
        let listed = output::names(&self.ask(&["ls-files", "-t", "-z"]).unwrap_or_default());
        listed.iter().filter_map(|line| line.strip_prefix("S ")).map(str::to_owned).collect()
    }

    /// The content of each path in a commit.
    pub fn contents(&self, commit: &str, paths: &[&str]) -> Result<Vec<Content>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = self.command();
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().context("cannot start git")?;
        let (mut questions, answers) =
            child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        // A line end in a name would be read as a second question.
        let asked: String =
            paths.iter().map(|path| format!("{commit}:./{}\n", path.replace('\n', "?"))).collect();
        let contents = thread::scope(|scope| {
            scope.spawn(move || questions.write_all(asked.as_bytes()));
            let mut answers = BufReader::new(answers);
            paths.iter().map(|_| read_object(&mut answers)).collect::<io::Result<Vec<_>>>()
        });
        child.wait()?;
        contents.with_context(|| format!("cannot read the files of {commit} from git"))
    }
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().context("cannot start git")?;
    if !output.status.success() {
        bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}

fn read_object(answers: &mut impl BufRead) -> io::Result<Content> {
    let mut header = String::new();
    if answers.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let Some((kind, size)) = output::object_header(&header) else { return Ok(Content::Absent) };
    let mut bytes = Vec::new();
    let kept = if size <= MAX_FILE_BYTES { answers.take(size).read_to_end(&mut bytes)? as u64 } else { 0 };
    io::copy(&mut answers.take(size - kept + 1), &mut io::sink())?;
    Ok(match kind {
        "blob" if kept == size => Content::Bytes(bytes),
        "blob" => Content::Opaque(Hash::of(header.as_bytes())),
        _ => Content::Absent,
    })
}
