//! Finds a criterion's command in a line that the agent typed, and what came of it.
//!
//! The command may be anything, a pipeline or a `grep`, so it is not looked for among the line's
//! runs. Its text is swapped for one word, and the line's flow then says what the exit status of
//! that word must have been.

use crate::model::call::{Action, Call, Dialect, Ending, Finish};
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::settings::Settings;
use crate::read::effect::Writer;
use crate::read::shell::{self, ShellPlan, ShellStep};
use crate::read::{outcome, secrets};

const STAND_IN: &str = "the-criterion";

/// A finished shell call.
pub struct TypedLine<'a> {
    call: &'a Call,
    /// The line is masked, as the criteria are.
    line: String,
    dialect: Dialect,
    finish: &'a Finish,
    root: &'a str,
    settings: &'a Settings,
    changed_code: bool,
}

/// A criterion's result as the journal holds it.
pub fn result(command: &str, passed: bool) -> Run {
    Run::new(
        command,
        RunKind::Program,
        if passed {
            Outcome::Passed
        } else {
            Outcome::Failed
        },
    )
}

impl<'a> TypedLine<'a> {
    pub fn of(
        call: &'a Call,
        root: &'a str,
        settings: &'a Settings,
        changed_code: bool,
    ) -> Option<Self> {
        let (Action::Shell { command, dialect }, Ending::Finished(finish)) =
            (&call.action, &call.ending)
        else {
            return None;
        };
        Some(Self {
            call,
            line: secrets::mask(command),
            dialect: *dialect,
            finish,
            root,
            settings,
            changed_code,
        })
    }

    /// `None` unless the line is sure to have run the command, on the content that it left behind.
    pub fn tried(&self, command: &str) -> Option<Run> {
        let program = command.split_whitespace().next()?;
        if !self.line.contains(program) {
            return None;
        }
        let whole = self.plan(&self.line);
        let passed = self
            .verbatim(command)
            .or_else(|| self.requoted(command, &whole))?;
        Some(result(
            command,
            passed && !self.ran_no_tests(command, &whole),
        ))
    }

    /// Whether the command passed, if the line holds its very text.
    fn verbatim(&self, command: &str) -> Option<bool> {
        if !self.line.contains(command) {
            return None;
        }
        let plan = self.plan(&self.line.replace(command, STAND_IN));
        // The call gives the folder that it ended in, to which the command's own `cd` has led.
        let moves = command
            .split([' ', '(', ';'])
            .any(|word| word == "cd" || word == "pushd");
        let at = self.last(&plan, |step| {
            step.program == STAND_IN
                && step.command.ends_with(STAND_IN)
                && (moves || step.dir.is_empty())
        })?;
        outcome::success_of(&plan, self.finish, at)
    }

    /// Whether a simple command passed, if the line holds its words with other quotes or spacing.
    fn requoted(&self, command: &str, plan: &ShellPlan) -> Option<bool> {
        let words = shlex::split(command)?;
        let at = self.last(plan, |step| {
            step.dir.is_empty() && shlex::split(&step.command).as_ref() == Some(&words)
        })?;
        if let Some(success) = outcome::success_of(plan, self.finish, at) {
            return Some(success);
        }
        // A runner's output tells what a pipe hides.
        let run = outcome::read(plan, Some(self.finish)).swap_remove(at).run?;
        if !run.kind.is_check() || run.doubt.is_some() {
            return None;
        }
        Some(run.outcome == Outcome::Passed)
    }

    fn ran_no_tests(&self, command: &str, plan: &ShellPlan) -> bool {
        shell::kind_of(command).is_some()
            && outcome::read(plan, Some(self.finish))
                .iter()
                .filter_map(|step| step.run.as_ref())
                .any(|run| run.doubt == Some(Doubt::NoTests))
    }

    /// The last step that `wanted` accepts, unless the code may have changed after it.
    fn last(&self, plan: &ShellPlan, wanted: impl Fn(&ShellStep) -> bool) -> Option<usize> {
        let at = plan
            .steps
            .iter()
            .rposition(|step| !step.background && wanted(step))?;
        if plan.steps[at + 1..]
            .iter()
            .any(|step| self.may_change_code(step))
        {
            return None;
        }
        Some(at)
    }

    fn may_change_code(&self, step: &ShellStep) -> bool {
        match step.behavior.unseen {
            Some(Writer::VersionControl) => true,
            Some(Writer::Script) => self.changed_code,
            _ => self.changed_code && !step.changes.is_empty(),
        }
    }

    fn plan(&self, line: &str) -> ShellPlan {
        shell::plan(line, self.dialect, &self.call.cwd, self.root, self.settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::call::{Cwd, Status};

    const PIPE: &str = "curl -s localhost:80/sum | grep -q 5";
    const OK: Status = Status::Success;
    const BAD: Status = Status::Failure(Some(1));

    #[track_caller]
    fn check(command: &str, line: &str, status: Status, output: &str, expected: Option<bool>) {
        let call = Call {
            id: String::new(),
            cwd: Cwd::Before("/p".into()),
            action: Action::Shell {
                command: line.replace("CMD", command),
                dialect: Dialect::Posix,
            },
            ending: Ending::Finished(Finish {
                status,
                output: output.into(),
                spill: None,
            }),
        };
        let settings = Settings::default();
        let run = TypedLine::of(&call, "/p", &settings, true)
            .unwrap()
            .tried(&secrets::mask(command));
        assert_eq!(
            run.map(|run| run.outcome == Outcome::Passed),
            expected,
            "{line}"
        );
    }

    #[test]
    fn any_command_counts_by_its_exit_status() {
        for command in [
            PIPE,
            "test -f out",
            "! grep -q a b",
            "cd web && npm test",
            "API_TOKEN=abcdef123456 ./ask",
        ] {
            check(command, "CMD", OK, "", Some(true));
            check(command, "CMD", BAD, "", Some(false));
            check(command, "CMD", Status::Excused, "", Some(false));
            check(
                command,
                "cd /p && CMD 2>&1 && echo fine",
                OK,
                "fine",
                Some(true),
            );
            check(command, "CMD; echo \"exit $?\"", OK, "exit 0", Some(true));
            check(command, "CMD; echo \"exit $?\"", OK, "exit 1", Some(false));
            check(command, "CMD && echo yes || echo no", OK, "no", Some(false));
        }
        check(
            "python3 -c 'import a'",
            "python3  -c \"import a\"",
            OK,
            "",
            Some(true),
        );
        check(
            "pytest a.py",
            "CMD | tail -3",
            OK,
            "1 passed in 0.1s",
            Some(true),
        );
    }

    #[test]
    fn a_line_that_does_not_show_the_status_counts_for_nothing() {
        for line in [
            "CMD; echo done",
            "CMD || true",
            "CMD | cat",
            "echo 'CMD'",
            "CMD5",
            "CMD -v",
            "CMD &",
            "# CMD",
        ] {
            check(PIPE, line, OK, "done", None);
        }
        check("./calc 2", "CMD | cat", OK, "5", None);
        check("test -f out", "cd other && CMD", OK, "", None);
        check("./calc < a", "./calc < b", OK, "", None);
    }

    #[test]
    fn a_pass_on_other_content_or_of_no_test_is_none() {
        check(PIPE, "sed -i s/a/b/ a.py && CMD", OK, "", Some(true));
        check(PIPE, "CMD && sed -i s/a/b/ a.py", OK, "", None);
        check(PIPE, "git stash && CMD && git stash pop", OK, "", None);
        check(
            "python3 -m unittest -k sum",
            "CMD",
            OK,
            "\nRan 0 tests in 0.000s\n\nOK\n",
            Some(false),
        );
    }
}
