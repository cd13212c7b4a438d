//! Follows a parsed line as the shell would: folders, variables, pipes and branches, down to a plan
//! of simple commands.

mod command;

use super::expand::{self, ShellVariables, UNKNOWN};
use super::plan::{Op, ShellPlan, Shown};
use super::syntax::{Body, Joint, MAX_DEPTH, Redirect, Script, ScriptItem, Word, WordPart};
use crate::model::path;

/// Loops and functions multiply a line, so the work is bounded.
const MAX_ITEMS: usize = 2000;
const MAX_ROUNDS: usize = 32;

/// What a subshell cannot change for its parent.
#[derive(Clone, Default)]
struct Shell {
    variables: ShellVariables,
    /// What the line has put into the environment of the next command, each as `NAME=value`.
    environment: Vec<String>,
    dir: String,
    pushed: Vec<String>,
    errexit: bool,
    pipefail: bool,
    hooks_off: bool,
    remote: bool,
}

#[derive(Default)]
struct Walker<'a> {
    root: &'a str,
    plan: ShellPlan,
    shell: Shell,
    functions: Vec<(String, Script)>,
    /// Jumps that wait for the end of the present shell.
    exits: Vec<usize>,
    /// Files that hold a step's output, until something reads them.
    logs: Vec<(String, usize)>,
    /// Files that the line has filled with known text.
    texts: Vec<(String, String)>,
    /// What the previous stage of a pipeline is known to print.
    piped: Option<String>,
    /// The last simple command's arguments.
    last_args: Vec<String>,
    depth: usize,
    items: usize,
}

/// The plan of `script` when it starts in the folder `start`, and the folder in which it ends.
pub fn walk(script: &Script, root: &str, start: &str) -> (ShellPlan, String) {
    let shell = Shell {
        variables: ShellVariables::new(root),
        ..Shell::default()
    };
    let mut walker = Walker {
        root,
        shell,
        ..Walker::default()
    };
    walker.enter(start.to_owned());
    walker.script(script);
    let exits = std::mem::take(&mut walker.exits);
    walker.land(exits);
    (walker.plan, walker.shell.dir)
}

impl Walker<'_> {
    /// Adds a jump whose target [`Self::land`] fills in.
    fn jump(&mut self, when: Option<bool>) -> usize {
        self.plan.flow.push(Op::Jump { when, to: 0 });
        self.plan.flow.len() - 1
    }

    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.plan.flow.len();
        for jump in jumps {
            if let Op::Jump { to, .. } = &mut self.plan.flow[jump] {
                *to = here;
            }
        }
    }

    fn script(&mut self, script: &[ScriptItem]) {
        self.items += script.len();
        if self.depth == MAX_DEPTH || self.items > MAX_ITEMS {
            self.plan.broken = true;
            return;
        }
        self.depth += 1;
        for list in script.chunk_by(|_, next| next.joint != Joint::Then) {
            if list.last().is_some_and(|item| item.background) {
                let first = self.plan.steps.len();
                self.subshell(|walker| walker.list(list));
                for step in &mut self.plan.steps[first..] {
                    step.background = true;
                }
                self.plan.flow.push(Op::Set(Some(true)));
            } else {
                self.list(list);
            }
        }
        self.depth -= 1;
    }

    fn subshell(&mut self, inside: impl FnOnce(&mut Self)) {
        let shell = self.shell.clone();
        let exits = std::mem::take(&mut self.exits);
        inside(self);
        let own = std::mem::replace(&mut self.exits, exits);
        self.land(own);
        self.shell = shell;
    }

    /// Pipelines between `&&` and `||`.
    fn list(&mut self, list: &[ScriptItem]) {
        let errexit = self.shell.errexit;
        let mut pipelines = list
            .chunk_by(|_, next| next.joint == Joint::Pipe)
            .peekable();
        while let Some(stages) = pipelines.next() {
            let joint = stages[0].joint;
            let skip = match joint {
                Joint::And => Some(self.jump(Some(false))),
                Joint::Or => Some(self.jump(Some(true))),
                Joint::Then | Joint::Pipe => None,
            };
            if joint == Joint::Or {
                // `cd a || cd b` ends in `a`, as far as anyone can tell.
                let dir = self.shell.dir.clone();
                self.pipeline(stages);
                self.enter(dir);
            } else {
                self.pipeline(stages);
            }
            if stages[0].negated {
                self.plan.flow.push(Op::Negate);
            } else if errexit && self.shell.errexit && pipelines.peek().is_none() {
                let exit = self.jump(Some(false));
                self.exits.push(exit);
            }
            self.land(skip);
        }
    }

    fn pipeline(&mut self, stages: &[ScriptItem]) {
        if let [only] = stages {
            return self.item(only);
        }
        let first = self.plan.steps.len();
        let mut failures = Vec::new();
        let mut ends = Vec::new();
        for stage in stages {
            let own = self.plan.steps.len();
            self.subshell(|walker| walker.item(stage));
            self.filter_output(first, own);
            ends.push(self.plan.flow.len());
            if self.shell.pipefail {
                failures.push(self.jump(Some(false)));
            }
        }
        self.land(failures);
        self.piped = None;
        for (stage, end) in ends.into_iter().enumerate().take(4) {
            let status = expand::status_mark(end).to_string();
            self.shell
                .variables
                .set(&format!("PIPESTATUS[{stage}]"), &status);
            self.shell
                .variables
                .set(&format!("pipestatus[{}]", stage + 1), &status);
        }
    }

    /// Passes the output of the steps `first..stage` through the pipeline's stage that starts at
    /// the step `stage`.
    fn filter_output(&mut self, first: usize, stage: usize) {
        let (earlier, own) = self.plan.steps[first..].split_at_mut(stage - first);
        let Some(filter) = own.last() else {
            return;
        };
        let args: Vec<&str> = self.last_args.iter().map(String::as_str).collect();
        for step in earlier {
            if filter.program == "tee" && step.view.shown == Shown::All {
                let file = args.iter().find(|arg| !arg.starts_with('-'));
                step.log = file.map(|file| path::join(&self.shell.dir, file));
            }
            step.view.through(&filter.program, &args);
            step.echo = None;
            if filter.view.shown == Shown::Nothing {
                step.view.shown = Shown::Nothing;
            }
        }
    }

    fn item(&mut self, item: &ScriptItem) {
        let first = self.plan.steps.len();
        let mut piped = self.piped.take();
        if item.joint != Joint::Pipe {
            piped = None;
        }
        self.shell
            .variables
            .set("?", &expand::status_mark(self.plan.flow.len()).to_string());
        let dir = self.shell.dir.clone();
        match &item.body {
            Body::Command { assignments, words } => {
                let text = item.redirects.iter().find_map(|redirect| match redirect {
                    Redirect::Text(word) => Some(self.shell.variables.text(word)),
                    _ => None,
                });
                self.simple(assignments, words, text.or(piped));
            }
            Body::Group(script) => self.script(script),
            Body::Subshell(script) => self.subshell(|walker| walker.script(script)),
            Body::If(branches) => self.branches(branches),
            Body::For {
                variable,
                values,
                body,
            } => self.rounds(variable, values, body),
            Body::Maybe(parts) => {
                for part in parts {
                    self.plan.flow.push(Op::Set(None));
                    let skip = self.jump(Some(false));
                    self.script(part);
                    self.land([skip]);
                }
                self.plan.flow.push(Op::Set(None));
            }
            Body::Function(name, body) => self.functions.push((name.clone(), body.clone())),
        }
        self.redirect(&item.redirects, first, &dir);
    }

    fn branches(&mut self, branches: &[(Script, Script)]) {
        let mut ends = Vec::new();
        for (condition, body) in branches {
            let errexit = std::mem::take(&mut self.shell.errexit);
            self.script(condition);
            self.shell.errexit = errexit;
            let skip = if condition.is_empty() {
                None
            } else {
                Some(self.jump(Some(false)))
            };
            self.script(body);
            ends.push(self.jump(None));
            self.land(skip);
        }
        self.plan.flow.push(Op::Set(Some(true)));
        self.land(ends);
    }

    fn rounds(&mut self, variable: &str, values: &[Word], body: &Script) {
        let mut values = self.expand(values);
        if values.is_empty() || values.len() > MAX_ROUNDS {
            values = vec![format!("{UNKNOWN}${variable}")];
        }
        for value in values {
            self.shell.variables.set(variable, &value);
            self.script(body);
        }
    }

    /// Walks the substitutions in a word, and says whether there were any.
    fn substitute(&mut self, word: &Word) -> bool {
        let first = self.plan.steps.len();
        for part in word {
            if let WordPart::Output(script, _) = part {
                self.subshell(|walker| walker.script(script));
            }
        }
        for step in &mut self.plan.steps[first..] {
            step.view.through("", &[]);
            step.view.is_captured = true;
            step.echo = None;
        }
        self.plan.steps.len() > first
    }

    fn expand(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Vec::new();
        for word in words {
            self.substitute(word);
            fields.extend(self.shell.variables.fields(word));
        }
        fields
    }
}
