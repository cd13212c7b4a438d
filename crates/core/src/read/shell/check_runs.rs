//! Whether a run is the whole of a configured check. Outcomes are the caller's concern.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::RandomState;

use super::scope::{self, RunScope};
use crate::model::run::{self, Run};
use crate::model::settings::Check;
use crate::read::secrets;

/// Compares runs with checks. A monorepo has hundreds of both, so each command is read only once.
#[derive(Default)]
pub struct CheckMatcher {
    runs: ByCommand<RunLine>,
    checks: ByCommand<CheckLine>,
}

struct RunLine {
    text: String,
    scope: OnceCell<RunScope>,
}

struct CheckLine {
    text: String,
    /// A run's command is masked when it is read, so a check is compared in that form too.
    masked: String,
    /// A line may be `a && b`.
    parts: OnceCell<Vec<RunScope>>,
}

impl CheckMatcher {
    /// Whether the run is the whole of the check, by any of the check's command lines.
    pub fn is_run_of(&self, run: &Run, check: &Check) -> bool {
        self.are_runs_of(&[run], check)
    }

    /// Whether the runs together are the whole of one of the check's command lines.
    pub fn are_runs_of(&self, runs: &[&Run], check: &Check) -> bool {
        let mut commands = std::iter::once(&check.run).chain(&check.also);
        commands.any(|command| self.make_up(runs, &check.dir, command))
    }

    fn make_up(&self, runs: &[&Run], dir: &str, command: &str) -> bool {
        let check = self
            .checks
            .get(dir, command, || CheckLine::of(dir, command));
        if runs
            .iter()
            .any(|run| self.line_of(run).text == check.masked)
        {
            return true;
        }
        let parts = check.parts();
        !parts.is_empty()
            && parts
                .iter()
                .all(|part| runs.iter().any(|run| self.is_all_of(run, part)))
    }

    fn is_all_of(&self, run: &Run, part: &RunScope) -> bool {
        let line = self.line_of(run);
        let scope = line
            .scope
            .get_or_init(|| RunScope::of(&run.command, &run.dir));
        scope.is_all_of(part)
    }

    fn line_of(&self, run: &Run) -> Rc<RunLine> {
        self.runs.get(&run.dir, &run.command, || RunLine {
            text: run.command_line(),
            scope: OnceCell::new(),
        })
    }
}

/// Whether the run is the whole of this command line, which is typed at the project's root.
pub fn runs_in_full(run: &Run, line: &str) -> bool {
    CheckMatcher::default().make_up(&[run], "", line)
}

impl CheckLine {
    fn of(dir: &str, command: &str) -> Self {
        let text = run::in_folder(dir, command);
        Self {
            masked: secrets::storable(&text),
            text,
            parts: OnceCell::new(),
        }
    }

    fn parts(&self) -> &[RunScope] {
        self.parts.get_or_init(|| {
            let steps = scope::parts(&self.text).into_iter();
            steps
                .map(|step| RunScope::of(&secrets::storable(&step.command), &step.dir))
                .collect()
        })
    }
}

type ByText<T> = HashMap<String, T, RandomState>;

/// Values by a folder and a command.
struct ByCommand<T>(RefCell<ByText<ByText<Rc<T>>>>);

impl<T> Default for ByCommand<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> ByCommand<T> {
    fn get(&self, dir: &str, command: &str, make: impl FnOnce() -> T) -> Rc<T> {
        let mut folders = self.0.borrow_mut();
        if let Some(known) = folders.get(dir).and_then(|commands| commands.get(command)) {
            return Rc::clone(known);
        }
        let value = Rc::new(make());
        let commands = folders.entry(dir.to_owned()).or_default();
        commands.insert(command.to_owned(), Rc::clone(&value));
        value
    }
}
