//! Asks git, in ways that run none of the programs that a repository's configuration can name.

mod checkouts;
mod history;
mod objects;
mod outgoing;
pub mod output;
mod rules;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};

pub use self::checkouts::{by_repository, other_checkouts};
pub use self::objects::in_shares;
pub use self::outgoing::{BlobChange, LoggedCommit};
use self::output::GitStatus;

/// The repository that a project is in. Paths go in and come out from the project's root, which may
/// lie below the repository's top.
pub struct Git {
    root: PathBuf,
    pub top: PathBuf,
}

impl Git {
    /// Finds the repository without starting git.
    pub fn around(root: &Path) -> Option<Self> {
        let top = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        Some(Self {
            root: root.to_owned(),
            top: top.to_owned(),
        })
    }

    /// The root's path from the repository's top. It ends in `/` unless it is empty.
    pub fn prefix(&self) -> String {
        let below = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        below
            .iter()
            .map(|part| format!("{}/", part.to_string_lossy()))
            .collect()
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).stdin(Stdio::null());
        // Empty, since older versions of git would take `false` for the name of a program.
        command.args(["--no-optional-locks", "-c", "core.fsmonitor="]);
        command.env("GIT_LITERAL_PATHSPECS", "1");
        // A partial clone would fetch what it lacks, through a transport that the configuration
        // chooses.
        command
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "none");
        command
    }

    /// Runs a subcommand that does not look at the work tree.
    pub fn ask(&self, args: &[&str]) -> Result<Vec<u8>> {
        run_git(self.command().args(args))
    }

    /// Runs a subcommand that compares the work tree. Clean filters are switched off, because they
    /// are programs that the repository chooses.
    pub fn compare(&self, args: &[&str]) -> Result<Vec<u8>> {
        run_git(self.command_without_filters().args(args))
    }

    fn command_without_filters(&self) -> Command {
        let mut command = self.command();
        let keys = self.filters().into_iter().flat_map(|filter| {
            ["clean", "process", "required"].map(|key| format!("{filter}.{key}"))
        });
        // Unlike `-c`, these variables take a name that has `=` in it.
        for (at, key) in keys.enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{at}"), key)
                .env(format!("GIT_CONFIG_VALUE_{at}"), "");
            command.env("GIT_CONFIG_COUNT", (at + 1).to_string());
        }
        command
    }

    /// Whether the repository's configuration may hold one of these words. The file is read
    /// directly, because asking git would cost a process.
    fn may_configure(&self, words: &[&str]) -> bool {
        let Ok(text) = fs::read_to_string(self.top.join(".git/config")) else {
            return true;
        };
        let text = text.to_lowercase();
        // These two settings bring in other files, which may hold anything.
        words
            .iter()
            .chain(&["include", "worktreeconfig"])
            .any(|word| text.contains(word))
    }

    fn filters(&self) -> Vec<String> {
        if !self.may_configure(&["filter"]) {
            return Vec::new();
        }
        let keys = self
            .ask(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])
            .unwrap_or_default();
        output::names(&keys)
            .iter()
            .filter_map(|key| Some(key.rsplit_once('.')?.0.to_owned()))
            .collect()
    }

    pub fn status(&self) -> Result<GitStatus> {
        self.status_without(&[])
    }

    /// Git does not look at the files that are `left_out`.
    pub fn status_without(&self, left_out: &[&String]) -> Result<GitStatus> {
        let flags = "status --porcelain=v2 --branch --no-ahead-behind --no-renames --ignore-submodules=all --ignored=matching -uall -z -- .";
        let mut command = self.command_without_filters();
        command
            .env_remove("GIT_LITERAL_PATHSPECS")
            .args(flags.split(' '))
            .args(
                left_out
                    .iter()
                    .map(|file| format!(":(exclude,literal){file}")),
            );
        let mut status = output::status(&run_git(&mut command)?);
        let prefix = self.prefix();
        for paths in [&mut status.dirty, &mut status.ignored] {
            *paths = paths
                .iter()
                .filter_map(|path| path.strip_prefix(&prefix))
                .map(str::to_owned)
                .collect();
        }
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
        for batch in folders.chunks(100) {
            let mut command = self.command();
            command
                .args(["ls-tree", "-z", "--name-only"])
                .args(deep.then_some("-r"))
                .args(["--end-of-options", commit]);
            command.args(batch.iter().map(|folder| format!("./{folder}/")));
            entries.extend(output::names(&run_git(&mut command)?));
        }
        Ok(entries)
    }

    /// The files that differ between HEAD and the index.
    pub fn staged(&self) -> Result<Vec<String>> {
        Ok(output::names(&self.compare(&[
            "diff",
            "--cached",
            "-z",
            "--name-only",
            "--no-renames",
            "--relative",
            "--ignore-submodules",
        ])?))
    }

    /// Makes `folder` a repository at the same HEAD, which borrows this one's objects and has no
    /// way to write to it.
    pub fn lend_to(&self, folder: &Path) -> Result<()> {
        let mut clone = self.command();
        clone.env("GIT_ALLOW_PROTOCOL", "file").args([
            "clone",
            "-q",
            "--shared",
            "--no-checkout",
            "--template=",
            "-o",
            "origin",
        ]);
        run_git(clone.arg(&self.top).arg(folder))?;
        let borrower = Self {
            root: folder.to_owned(),
            top: folder.to_owned(),
        };
        for args in [
            &["config", "--remove-section", "remote.origin"][..],
            &["read-tree", "HEAD"],
        ] {
            run_git(
                borrower
                    .command()
                    .env_remove("GIT_DIR")
                    .env_remove("GIT_INDEX_FILE")
                    .args(args),
            )?;
        }
        Ok(())
    }

    /// The folder that holds the objects and refs. For a linked checkout it lies outside the top.
    pub fn common_folder(&self) -> Result<PathBuf> {
        let folder = self.ask_text(&["rev-parse", "--path-format=absolute", "--git-common-dir"]);
        folder
            .map(PathBuf::from)
            .context("git does not name the repository's folder")
    }

    /// Keeps the files out of `git status` and `git diff`. This writes to the repository.
    pub fn overlook(&self, files: &[&str]) -> Result<()> {
        let in_the_index = BTreeSet::from_iter(self.tracked()?);
        let (tracked, others): (Vec<&str>, Vec<&str>) =
            files.iter().partition(|file| in_the_index.contains(**file));
        let mut command = self.command();
        command.args(["update-index", "--assume-unchanged", "-z", "--stdin"]);
        let names = tracked.iter().map(|file| format!("{file}\0")).collect();
        converse(&mut command, names, |_| Ok(()))?;
        if others.is_empty() {
            return Ok(());
        }
        let exclude = self.common_folder()?.join("info/exclude");
        let mut patterns = fs::read(&exclude).unwrap_or_default();
        for file in others {
            let literal: String = format!("{}{file}", self.prefix())
                .chars()
                .flat_map(|c| ['\\', c])
                .collect();
            patterns.extend(format!("\n/{}\n", literal.replace(r"\/", "/")).bytes());
        }
        Ok(super::files::replace(&exclude, &patterns)?)
    }

    pub fn tracked(&self) -> Result<Vec<String>> {
        Ok(output::names(&self.ask(&["ls-files", "-z"])?))
    }

    /// The tracked files, and the others that git does not ignore.
    pub fn unignored(&self) -> Result<Vec<String>> {
        let flags = ["ls-files", "-z", "-c", "-o", "--exclude-standard"];
        Ok(output::names(&self.ask(&flags)?))
    }

    /// The files that a sparse checkout keeps off the disk.
    pub fn left_out(&self) -> BTreeSet<String> {
        let listed = output::names(&self.ask(&["ls-files", "-t", "-z"]).unwrap_or_default());
        listed
            .iter()
            .filter_map(|line| line.strip_prefix("S "))
            .map(str::to_owned)
            .collect()
    }
}

/// Writes `questions` to the command while `read` takes its answers.
fn converse<T>(
    command: &mut Command,
    questions: String,
    read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
) -> io::Result<T> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (mut input, answers) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .ok_or(io::ErrorKind::BrokenPipe)?;
    let read = thread::scope(|scope| {
        scope.spawn(move || input.write_all(questions.as_bytes()));
        read(&mut BufReader::new(answers))
    });
    child.wait().and(read)
}

fn run_git(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().context("cannot start git")?;
    if !output.status.success() {
        bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}
