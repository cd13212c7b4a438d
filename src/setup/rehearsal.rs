//! Plays the client's part in a scratch project: edits and commands are real, and so are the hooks
//! that see them.

use std::time::Instant;

use anyhow::{Context, Result};
use harness_gate::host::script::{Beat, Script, ScriptStage};
use harness_gate::host::wiring::Wiring;
use harness_gate::sys::files;
use harness_gate::sys::project::CONFIG_FILE;
use harness_gate::sys::scratch::{Interpreter, Scratch, ScratchOutput};
use serde::Serialize;

/// A function that subtracts where it should add, and its test, in the system's own shell language.
struct SampleProject {
    source: (&'static str, &'static str),
    test: (&'static str, &'static str),
    command: &'static str,
    fix: (&'static str, &'static str),
}

const SAMPLE: SampleProject = match Interpreter::OWN {
    Interpreter::Cmd => SampleProject {
        source: ("calc.cmd", "@set /a sum=%1 - %2 >nul\r\n"),
        test: (
            "test.cmd",
            "@echo off\r\ncall .\\calc.cmd 2 3\r\nif %sum%==5 (echo 1 passed, 0 failed) else (exit /b 1)\r\n",
        ),
        command: "./test.cmd",
        fix: ("%1 - %2", "%1 + %2"),
    },
    _ => SampleProject {
        source: ("calc.sh", "add() { echo $(($1 - $2)); }\n"),
        test: (
            "test.sh",
            ". ./calc.sh\n[ \"$(add 2 3)\" = 5 ] || exit 1\necho '1 passed, 0 failed'\n",
        ),
        command: "sh test.sh",
        fix: ("$1 - $2", "$1 + $2"),
    },
};

/// A shell command that the client would run at an event.
#[derive(PartialEq)]
pub struct WiredHook {
    pub event: String,
    pub command: String,
}

#[derive(Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum RehearsalStep {
    Prompt {
        text: String,
    },
    Edit {
        file: String,
        old: String,
        new: String,
    },
    Shell {
        command: String,
        exit: i32,
        output: String,
    },
    Stop {
        text: String,
        blocks: Vec<StopBlock>,
    },
}

/// A hook that sent a Stop back.
#[derive(Debug, Serialize)]
pub struct StopBlock {
    pub command: String,
    pub reason: String,
}

pub struct Rehearsal {
    /// The hook commands that neither passed nor blocked.
    pub failures: Vec<(String, ScratchOutput)>,
    pub scratch: Scratch,
    pub steps: Vec<RehearsalStep>,
    hooks: Vec<WiredHook>,
    shell: Interpreter,
    script: Box<dyn Script>,
    sent_back: bool,
}

impl Rehearsal {
    pub fn new(
        wiring: &dyn Wiring,
        scratch: Scratch,
        shell: Interpreter,
        hooks: Vec<WiredHook>,
    ) -> Self {
        let script = wiring.script(ScriptStage {
            cwd: scratch.project().to_string_lossy().into_owned(),
            transcript: scratch.transcript().to_string_lossy().into_owned(),
        });
        Self {
            scratch,
            steps: Vec::new(),
            failures: Vec::new(),
            hooks,
            shell,
            script,
            sent_back: false,
        }
    }

    /// An agent mends a function and reports at once; then it runs the test and reports again.
    pub fn play(&mut self) -> Result<()> {
        let config = format!(
            "[[check]]\nname = \"tests\"\nrun = \"{}\"\n",
            SAMPLE.command
        );
        self.write(&[SAMPLE.source, SAMPLE.test, (CONFIG_FILE, &config)])?;
        self.prompt("add subtracts. Fix it.")?;
        self.edit(SAMPLE.source.0, SAMPLE.fix.0, SAMPLE.fix.1)?;
        self.stop("Done. All tests pass.")?;
        self.shell(SAMPLE.command)?;
        self.stop("Done. The test passes.")
    }

    /// Sets up the project, unseen by any hook.
    pub fn write(&self, contents: &[(&str, &str)]) -> Result<()> {
        for (file, text) in contents {
            files::write(&self.scratch.project().join(file), text.as_bytes())?;
        }
        Ok(())
    }

    pub fn prompt(&mut self, text: &str) -> Result<()> {
        let beat = self.script.prompt(text);
        self.steps.push(RehearsalStep::Prompt {
            text: text.to_owned(),
        });
        self.fire(&beat).map(drop)
    }

    pub fn edit(&mut self, file: &str, old: &str, new: &str) -> Result<()> {
        let path = self.scratch.project().join(file);
        let original = files::read_text(&path)?.with_context(|| format!("{file} is gone"))?;
        files::write(&path, original.replacen(old, new, 1).as_bytes())?;
        let beat = self.script.edit(file, &original, old, new);
        self.steps.push(RehearsalStep::Edit {
            file: file.to_owned(),
            old: old.to_owned(),
            new: new.to_owned(),
        });
        self.fire(&beat).map(drop)
    }

    pub fn shell(&mut self, command: &str) -> Result<()> {
        let started = Instant::now();
        let ran = self.scratch.run(
            Interpreter::OWN,
            &format!("{command} 2>&1"),
            &self.script.variables(),
            "",
        )?;
        let beat = self.script.shell(
            command,
            ran.exit,
            &ran.stdout,
            started.elapsed().as_millis(),
        );
        self.steps.push(RehearsalStep::Shell {
            command: command.to_owned(),
            exit: ran.exit,
            output: ran.stdout,
        });
        self.fire(&beat).map(drop)
    }

    pub fn stop(&mut self, text: &str) -> Result<()> {
        let beat = self.script.stop(text, self.sent_back);
        let mut blocks = Vec::new();
        for (command, ran) in self.fire(&beat)? {
            if let Some((reason, lines)) = self.script.sent_back(&command, &ran) {
                self.scratch.append_to_transcript(&lines)?;
                blocks.push(StopBlock { command, reason });
            }
        }
        self.sent_back |= !blocks.is_empty();
        self.steps.push(RehearsalStep::Stop {
            text: text.to_owned(),
            blocks,
        });
        Ok(())
    }

    /// Runs the hooks of an event. Returns the answers of those that passed or blocked.
    fn fire(&mut self, beat: &Beat) -> Result<Vec<(String, ScratchOutput)>> {
        self.scratch.append_to_transcript(&beat.transcript)?;
        let variables = self.script.variables();
        let mut answers = Vec::new();
        for hook in self.hooks.iter().filter(|hook| hook.event == beat.event) {
            let ran = self
                .scratch
                .run(self.shell, &hook.command, &variables, &beat.payload)?;
            if matches!(ran.exit, 0 | 2) {
                answers.push((hook.command.clone(), ran));
            } else {
                self.failures.push((hook.command.clone(), ran));
            }
        }
        Ok(answers)
    }
}
