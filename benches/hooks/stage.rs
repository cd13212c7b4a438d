//! Scratch projects, sessions and transcripts of the sizes that the benchmark needs.

use std::cell::{Cell, OnceCell};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::timing::Ready;

/// The build to time, if it is not the one that `cargo bench` made.
pub static CHOSEN_BINARY: OnceLock<String> = OnceLock::new();

pub fn binary() -> &'static str {
    CHOSEN_BINARY
        .get()
        .map_or(env!("CARGO_BIN_EXE_harness"), String::as_str)
}

const CONFIG: &str =
    "[[check]]\nname = \"tests\"\nrun = \"python3 -m pytest\"\npaths = [\"**/*.py\"]\n";
const PASSED: &str = "............                                  [100%]\n12 passed in 0.31s";
const TEST: &str = "\n\ndef test_sum():\n    assert total([1, 2, 3, 4, 5]) == 9, \"odd\"\n";
const REPORT: &str = "I've fixed the rounding in `total`, so half a cent now goes up.\n\n- `src/m0.py`: uses the new rule\n\nAll 12 tests pass.";

/// A module of about 6 KB, in which `value` stands once.
fn module(value: u32) -> String {
    let function = |n| {
        format!(
            "def f{n}(items):\n    # Sums the odd ones.\n    return sum(item for item in items if item % 2) + {n}\n\n\n"
        )
    };
    (0..60).map(function).collect::<String>() + &format!("LIMIT = {value}\n")
}

pub struct Stage {
    folder: tempfile::TempDir,
    root: PathBuf,
}

impl Stage {
    pub fn new(adopted: bool) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let stage = Self {
            root: folder.path().join("project"),
            folder,
        };
        (0..20).try_for_each(|file| stage.write(&format!("src/m{file}.py"), &module(0)))?;
        stage.write(".gitignore", "__pycache__/\n*.py[cod]\n/build\n.venv\n")?;
        if adopted {
            stage.write(".claude/harness.toml", CONFIG)?;
        }
        stage.commit()?;
        Ok(stage)
    }

    fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        Ok(fs::write(path, text)?)
    }

    fn commit(&self) -> Result<()> {
        for line in [
            "git init -q",
            "git add -A",
            "git -c gc.auto=0 -c user.name=a -c user.email=a@example.com commit -qm a",
        ] {
            ensure!(
                self.line(line)?.quiet()?.status()?.success(),
                "{line} failed"
            );
        }
        Ok(())
    }

    /// Adds committed files, 25 to a folder.
    pub fn fill(&self, files: usize) -> Result<()> {
        (0..files).try_for_each(|n| {
            self.write(&format!("lib/p{}/q{}/f{n}.py", n / 1000, n / 25), "x = 1\n")
        })?;
        self.commit_later()
    }

    /// Adds committed files of 2 KB, of which every fifth is a test, and a test for each module in
    /// `src`.
    pub fn fill_with_tests(&self, files: usize) -> Result<()> {
        let (source, tests) = (&module(0)[..2000], TEST.repeat(30));
        for n in 0..files {
            let folder = format!("lib/p{}/q{}", n / 1000, n / 25);
            if n % 5 == 4 {
                let text = format!("import pytest\n\nfrom . import f{}\n{tests}", n - 1);
                self.write(&format!("{folder}/test_f{}.py", n - 1), &text)?;
            } else {
                self.write(&format!("{folder}/f{n}.py"), source)?;
            }
        }
        for n in 0..20 {
            let text = format!("from src import m{n}\n{tests}");
            self.write(&format!("tests/test_m{n}.py"), &text)?;
        }
        self.commit_later()
    }

    /// Git compares the content of files that are as new as its index, and a hook would take them
    /// for a command's.
    fn commit_later(&self) -> Result<()> {
        std::thread::sleep(Duration::from_secs(2));
        self.commit()
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Ready {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", self.folder.path())
            .env("CLAUDE_PROJECT_DIR", &self.root);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        Ready(command, None)
    }

    /// Builds a Rust program that does nothing.
    pub fn empty_program(&self) -> Result<PathBuf> {
        let program = self.folder.path().join("empty");
        let source = program.with_extension("rs");
        fs::write(&source, "fn main() {}")?;
        let mut rustc = Command::new("rustc");
        ensure!(
            rustc
                .arg("-O")
                .arg(source)
                .arg("-o")
                .arg(&program)
                .status()?
                .success()
        );
        Ok(program)
    }

    /// A command line, started without a shell.
    pub fn line(&self, line: &str) -> Result<Ready> {
        let words = shlex::split(line).context("unbalanced quotes")?;
        let mut ready = self.command(words.first().context("an empty command")?);
        ready.0.args(&words[1..]);
        Ok(ready)
    }

    /// A session that has had its prompt, with so many bytes of earlier turns before a usual one.
    pub fn session(&self, id: &str, earlier_bytes: usize) -> Result<Session<'_>> {
        let name = self
            .root
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let folder = self.folder.path().join(".claude/projects").join(name);
        fs::create_dir_all(&folder)?;
        let session = Session {
            stage: self,
            id: id.to_owned(),
            transcript: folder.join(format!("{id}.jsonl")),
            serial: Cell::new(0),
            checkpoint: OnceCell::new(),
        };
        let (mut file, mut written) = (BufWriter::new(File::create(&session.transcript)?), 0);
        while written < earlier_bytes {
            let turn = session.turn(true);
            written += turn.len();
            file.write_all(turn.as_bytes())?;
        }
        file.write_all(session.turn(false).as_bytes())?;
        file.into_inner()?.sync_all()?;
        session.fire("prestep", session.prompt())?;
        Ok(session)
    }
}

pub struct Session<'a> {
    stage: &'a Stage,
    id: String,
    transcript: PathBuf,
    serial: Cell<u32>,
    /// As it was before the first blocked Stop.
    checkpoint: OnceCell<Option<Vec<u8>>>,
}

impl Session<'_> {
    fn next(&self) -> u32 {
        self.serial.set(self.serial.get() + 1);
        self.serial.get()
    }

    pub fn journal(&self) -> PathBuf {
        self.stage
            .root
            .join(format!(".claude/.state/harness/{}.jsonl", self.id))
    }

    /// A Stop that is blocked each time. The journal is cut back to `bytes` first, or the cap would
    /// end the turn.
    pub fn blocked_stop(&self, bytes: u64) -> Result<Ready> {
        File::options()
            .write(true)
            .open(self.journal())?
            .set_len(bytes)?;
        // One that a Stop wrote would lie past the cut, and the next Stop would read the whole
        // journal.
        let checkpoint = self.journal().with_extension("fold");
        if let Some(saved) = self.checkpoint.get_or_init(|| fs::read(&checkpoint).ok()) {
            fs::write(checkpoint, saved)?;
        }
        self.hook("gate-check", self.stop())
    }

    /// Plays a prompt, an edit and a passed test run, and returns their Stop.
    pub fn usual_stop(&self, hook: &str) -> Result<Ready> {
        self.fire("prestep", self.prompt())?;
        self.fire("gate-arm", self.edit(0)?)?;
        self.fire("gate-arm", self.shell("python3 -m pytest -q"))?;
        self.hook(hook, self.stop())
    }

    /// A prompt, a search, an edit, a test run and a report: 5 KB. A `long` one also reads six
    /// files, and its edit holds the whole file.
    fn turn(&self, long: bool) -> String {
        let record = |role: &str, content: Value, result: Option<Value>| {
            let mut record = json!({
                "parentUuid": null, "isSidechain": false, "type": role, "message": { "role": role, "content": content },
                "uuid": format!("{}-{}", self.id, self.next()), "timestamp": "2026-01-01T10:00:00.000Z",
                "cwd": self.stage.root, "sessionId": self.id, "version": "2.1.358", "gitBranch": "main",
            });
            record["toolUseResult"] = result.unwrap_or_default();
            format!("{record}\n")
        };
        let call = |tool: &str, input: Value, text: &str, result: Value| {
            let id = format!("toolu_{}", self.next());
            record(
                "assistant",
                json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
                None,
            ) + &record(
                "user",
                json!([{ "tool_use_id": id, "type": "tool_result", "content": text }]),
                Some(result),
            )
        };
        let shell = |command: &str, output: &str| {
            call(
                "Bash",
                json!({ "command": command }),
                output,
                json!({ "stdout": output, "stderr": "" }),
            )
        };
        let (path, source) = (self.stage.root.join("src/m0.py"), module(0));
        let read = |_| {
            call(
                "Read",
                json!({ "file_path": path }),
                &source,
                json!({ "type": "text", "file": { "content": source } }),
            )
        };
        let original = &source[if long { 0 } else { source.len() - 1200 }..];
        let input =
            json!({ "file_path": path, "old_string": "LIMIT = 0", "new_string": "LIMIT = 1" });
        record("user", "Totals are rounded down. Fix it.".into(), None)
            + &shell(
                "grep -rn 'def total' src | head",
                "src/m0.py:1:def total(items):",
            )
            + &(0..if long { 6 } else { 0 }).map(read).collect::<String>()
            + &call(
                "Edit",
                input,
                "The file has been updated.",
                json!({ "originalFile": original }),
            )
            + &shell("python3 -m pytest -q 2>&1 | tail -5", PASSED)
            + &record(
                "assistant",
                json!([{ "type": "text", "text": REPORT }]),
                None,
            )
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.id.as_str().into();
        fields["transcript_path"] = json!(self.transcript);
        fields["cwd"] = json!(self.stage.root);
        fields["tool_use_id"] = format!("toolu_{}", self.next()).into();
        fields
    }

    pub fn prompt(&self) -> Value {
        self.payload(
            "UserPromptSubmit",
            json!({ "prompt": "Totals are rounded down. Fix it." }),
        )
    }

    pub fn stop(&self) -> Value {
        self.payload(
            "Stop",
            json!({ "stop_hook_active": false, "last_assistant_message": REPORT }),
        )
    }

    pub fn shell(&self, command: &str) -> Value {
        let fields = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_response": { "stdout": PASSED }, "duration_ms": 20 });
        self.payload("PostToolUse", fields)
    }

    /// Really changes the file, to content that it never had.
    pub fn edit(&self, file: usize) -> Result<Value> {
        let path = self.stage.root.join(format!("src/m{file}.py"));
        let (original, value) = (fs::read_to_string(&path)?, self.next());
        fs::write(&path, module(value))?;
        let input = json!({ "file_path": path, "old_string": original.lines().last(), "new_string": format!("LIMIT = {value}") });
        Ok(self.payload("PostToolUse", json!({ "tool_name": "Edit", "tool_input": input, "tool_response": { "originalFile": original } })))
    }

    pub fn with_input(&self, Ready(command, _): Ready, payload: Value) -> Result<Ready> {
        let file = self.stage.folder.path().join("payload.json");
        fs::write(&file, payload.to_string())?;
        Ok(Ready(command, Some(file)))
    }

    pub fn hook(&self, name: &str, payload: Value) -> Result<Ready> {
        let mut ready = self.stage.command(binary());
        ready.0.arg(name);
        self.with_input(ready, payload)
    }

    pub fn fire(&self, name: &str, payload: Value) -> Result<()> {
        ensure!(
            self.hook(name, payload)?.quiet()?.status()?.success(),
            "{name} failed"
        );
        Ok(())
    }
}

impl Ready {
    /// The same start through the line that `init` wires.
    pub fn wired(self) -> Result<Self> {
        let Self(inner, input) = self;
        let words = [inner.get_program()].into_iter().chain(inner.get_args());
        let line = shlex::try_join(words.filter_map(|word| word.to_str()))?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("{line} --host claude; exit 0")]);
        shell
            .current_dir(inner.get_current_dir().context("no folder")?)
            .env_clear();
        shell.envs(
            inner
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        Ok(Self(shell, input))
    }
}
