//! One simple command on the walk: its step, its writes, and what it does to the shell.

use super::Walker;
use crate::model::change::How;
use crate::model::path;
use crate::model::run::RunKind;
use crate::model::turn::FileCopy;
use crate::read::effect::{PathChange, Writer};
use crate::read::shell::args::{self, Args, has};
use crate::read::shell::expand::{self, UNKNOWN};
use crate::read::shell::plan::{CommandBehavior, GitHookUse, Op, ShellStep, Shown};
use crate::read::shell::syntax::{Body, Joint, Redirect, ScriptItem, Stream, Word, WordPart};
use crate::read::shell::wrappers::{self, Unwrapped};
use crate::read::shell::{activities, behavior, files, git, parse, publishing, tasks};

/// A word of which nothing is known.
const ANYTHING: &str = "\u{FFFC}";

const MAX_VARIABLES: usize = 16;

impl Walker<'_> {
    pub(super) fn simple(
        &mut self,
        assignments: &[(String, Word)],
        words: &[Word],
        input: Option<String>,
    ) {
        let words = self.expand(words);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let lasting = words
            .first()
            .is_none_or(|name| has("export local declare readonly typeset", name));
        let exports = words.first() == Some(&"export");
        let hooks_off = self.shell.hooks_off;
        let inherited = self.shell.environment.len();
        let mut substituted = false;
        for (name, word) in assignments {
            substituted |= self.substitute(word);
            let value = self.shell.variables.text(word);
            let setting = format!("{name}={value}");
            self.shell.hooks_off |= has(git::HOOKS_OFF, &setting);
            if (exports || !lasting) && self.shell.environment.len() < MAX_VARIABLES {
                self.shell.environment.push(setting);
            }
            if lasting {
                self.shell.variables.set(name, &value);
            }
        }
        // `out=$(pytest)` has the status of its substitution.
        if !words.is_empty() || !substituted {
            self.command(&words, input);
        }
        if !lasting {
            self.shell.hooks_off = hooks_off;
            self.shell.environment.truncate(inherited);
        }
    }

    fn command(&mut self, words: Args, input: Option<String>) {
        let command = wrappers::unwrap(words);
        let function = self
            .functions
            .iter()
            .rfind(|(name, _)| words.first() == Some(&name.as_str()));
        if let Some((_, body)) = function.cloned() {
            for (number, value) in words.iter().enumerate().take(10) {
                self.shell.variables.set(&number.to_string(), value);
            }
            return self.script(&body);
        }
        if let Some(nested) = behavior::nested(&command, input.as_deref()) {
            return self.nested(&nested);
        }
        if let Some(script) = self.saved_shell_script(&command) {
            let first = self.plan.steps.len();
            self.nested(&script);
            // A scratch script that is named as a test tries some logic, even if it starts no
            // program.
            if let Some(step) = self.plan.steps.get_mut(first) {
                step.behavior.sketch |= command.args().first().is_some_and(is_named_as_a_test);
            }
            return;
        }
        if command.program == "find"
            && let Some(found) = files::found_command(command.args())
        {
            return self.command_of_find(found);
        }
        let mut behavior = if command.fed {
            let words = [command.words, &[ANYTHING]].concat();
            behavior::of(&wrappers::unwrap(&words), None)
        } else {
            self.editing_script(&command)
                .unwrap_or_else(|| behavior::of(&command, input.as_deref()))
        };
        if behavior.hooks == GitHookUse::Run
            && (self.shell.hooks_off || words.iter().any(|word| has(git::HOOKS_OFF, word)))
        {
            behavior.hooks = GitHookUse::Bypassed;
        }
        let variables = self.variables_for(words, &command);
        self.step(&command, behavior, variables, input.as_deref());
        self.built_in(&command.program, command.args(), input);
        self.last_args = command.args().iter().map(|arg| (*arg).to_owned()).collect();
    }

    fn nested(&mut self, nested: &behavior::Nested) {
        let parsed = parse(&nested.line, nested.dialect);
        self.plan.broken |= parsed.broken;
        self.subshell(|walker| {
            walker.shell.remote |= nested.remote;
            walker.shell.errexit = false;
            walker.shell.pipefail = false;
            walker.script(&parsed.script);
        });
    }

    /// Walks the command of `find -exec`, whose exit status `find` does not hand on.
    fn command_of_find(&mut self, words: Vec<String>) {
        let body = Body::Command {
            assignments: Vec::new(),
            words: words
                .into_iter()
                .map(|word| vec![WordPart::Quoted(word)])
                .collect(),
        };
        self.script(&[ScriptItem::new(Joint::Then, body)]);
        self.plan.flow.push(Op::Set(None));
    }

    /// The shell's own settings, and those that were given to a wrapper such as `env`.
    fn variables_for(&self, words: Args, command: &Unwrapped) -> Vec<String> {
        let left_out = &words[..words.len() - command.typed.len()];
        let mut variables = self.shell.environment.clone();
        for word in left_out {
            if wrappers::is_assignment(word) {
                variables.push((*word).to_owned());
            }
        }
        variables
    }

    /// The text of the command's first argument, if the line itself wrote that file outside the
    /// project.
    fn saved_script(&self, command: &Unwrapped) -> Option<&str> {
        let (_, text) = self
            .texts
            .iter()
            .rfind(|(file, _)| command.args().first() == Some(&file.as_str()))?;
        Some(text)
    }

    /// The text of a shell script that the line wrote and that the command now runs.
    fn saved_shell_script(&self, command: &Unwrapped) -> Option<behavior::Nested> {
        let text = self.saved_script(command)?;
        behavior::nested(&wrappers::unwrap(&[&command.program]), Some(text))
    }

    /// A script that the line wrote, and that only edits files, means what it would if it stood
    /// inline.
    fn editing_script(&self, command: &Unwrapped) -> Option<CommandBehavior> {
        let code = self.saved_script(command)?;
        let inline = behavior::of(&wrappers::unwrap(&[&command.program, "-"]), Some(code));
        (inline.opaque && inline.run.is_none() && !inline.writes.is_empty()).then_some(inline)
    }

    fn step(
        &mut self,
        command: &Unwrapped,
        mut behavior: CommandBehavior,
        variables: Vec<String>,
        input: Option<&str>,
    ) {
        let program = command.program.as_str();
        let args = command.args();
        let writes = std::mem::take(&mut behavior.writes);
        let mut step = ShellStep {
            program: command.program.clone(),
            command: expand::quote(command.typed),
            dir: path::within(self.root, &self.shell.dir)
                .unwrap_or_else(|| self.shell.dir.clone())
                .replace(UNKNOWN, ""),
            variables,
            git_attempts: activities::git_attempts(program, args, input, &behavior),
            repository_command: publishing::read(program, args),
            sets_up: activities::sets_up(program, args, &behavior),
            lookup: activities::lookup(program, args),
            behavior,
            ..ShellStep::default()
        };
        if !command.remote && !self.shell.remote {
            self.note_files(&mut step, args);
        }
        if !command.remote && !writes.is_empty() {
            let dir = path::join(&self.shell.dir, command.dir.unwrap_or_default());
            for change in writes {
                self.record(&mut step, &dir, change);
            }
        }
        self.show_logs(program, args);
        self.plan.flow.push(Op::Step(self.plan.steps.len()));
        self.plan.steps.push(step);
    }

    /// A command that prints a run's log, as in `pytest > log; tail log`, shows that run's output.
    fn show_logs(&mut self, program: &str, args: Args) {
        for (_, writer) in self
            .logs
            .extract_if(.., |(log, _)| args.contains(&log.as_str()))
        {
            let view = &mut self.plan.steps[writer].view;
            view.shown = if program == "rm" {
                Shown::Nothing
            } else {
                Shown::All
            };
            view.through(program, &args[..args.len() - 1]);
        }
    }

    /// Notes the files that the command prints or copies.
    fn note_files(&self, step: &mut ShellStep, args: Args) {
        for typed in activities::shown_files(&step.program, args) {
            let whole = path::join(&self.shell.dir, typed);
            step.shown_files.push((typed.to_owned(), whole));
        }
        if has("cp mv", &step.program) {
            for (from, to) in files::copies(args) {
                step.copies.push(FileCopy {
                    from: self.name_of(from),
                    to: self.name_of(&to),
                });
            }
        }
    }

    /// The path from the project's root, or the absolute one outside it.
    fn name_of(&self, typed: &str) -> String {
        let whole = path::join(&self.shell.dir, typed);
        path::within(self.root, &whole).unwrap_or(whole)
    }

    /// Notes a write to a path as typed in the folder `dir`.
    fn record(&self, step: &mut ShellStep, dir: &str, PathChange { path, how }: PathChange) {
        let whole = path::join(dir, &path);
        let is_local_file = !self.shell.remote && !whole.starts_with("/dev/");
        let inside = if is_local_file {
            path::within(self.root, &whole)
        } else {
            None
        };
        let unknown = whole.contains(UNKNOWN) || whole.contains("{}");
        if (inside.is_some() && (unknown || whole.contains(['*', '?'])))
            || path.starts_with(UNKNOWN)
        {
            let writer = if how == How::Restored {
                Writer::VersionControl
            } else {
                Writer::Script
            };
            step.behavior.unseen = Some(writer);
        }
        if unknown || !is_local_file {
            return;
        }
        match inside {
            None => step.outside.push(PathChange { path: whole, how }),
            Some(_) if path.is_empty() => {}
            Some(path) => step.changes.push(PathChange { path, how }),
        }
    }

    /// What the command does to the shell itself.
    fn built_in(&mut self, program: &str, args: Args, input: Option<String>) {
        match program {
            "cd" | "pushd" => self.change_folder(program, args),
            "popd" => {
                if let Some(dir) = self.shell.pushed.pop() {
                    self.enter(dir);
                }
            }
            "set" => {
                let on = !args.first().is_some_and(|arg| arg.starts_with('+'));
                if args.iter().any(|arg| {
                    *arg == "errexit" || arg.starts_with(['-', '+']) && arg.contains('e')
                }) {
                    self.shell.errexit = on;
                }
                if args.contains(&"pipefail") {
                    self.shell.pipefail = on;
                }
            }
            "true" | ":" | "false" => self.plan.flow.push(Op::Set(Some(program != "false"))),
            "exit" => self.exit(args.first().copied()),
            "echo" | "printf" => {
                let text = echoed(program, args);
                if let Some(step) = self.plan.steps.last_mut() {
                    step.echo = Some(text.clone());
                }
                self.piped = Some(text);
            }
            "cat" if args.is_empty() => self.piped = input,
            _ => {}
        }
    }

    fn change_folder(&mut self, program: &str, args: Args) {
        let target = match args::operands(args, "").first() {
            None => self.shell.variables.get("HOME").unwrap_or(ANYTHING),
            Some(&"-") => self.shell.variables.get("OLDPWD").unwrap_or(ANYTHING),
            Some(target) => target,
        };
        let from = if target.starts_with(UNKNOWN) {
            "/"
        } else {
            &self.shell.dir
        };
        let dir = path::join(from, target);
        if program == "pushd" {
            self.shell.pushed.push(self.shell.dir.clone());
        }
        // A folder in a container or on another machine says nothing about the project's.
        if !self.shell.remote || !path::is_absolute(target) {
            self.enter(dir);
        }
    }

    fn exit(&mut self, code: Option<&str>) {
        // `exit` is no command with a status of its own: without a code it keeps the last one.
        self.plan.flow.pop();
        if let Some(code) = code {
            let place = code.chars().next().and_then(expand::status_place);
            if place != Some(self.plan.flow.len()) {
                if let Some(step) = self.plan.steps.last_mut() {
                    step.hands_on = place;
                }
                self.plan
                    .flow
                    .push(Op::Set(code.parse::<u8>().ok().map(|code| code == 0)));
            }
        }
        let exit = self.jump(None);
        self.exits.push(exit);
    }

    pub(super) fn enter(&mut self, dir: String) {
        self.shell.variables.set("OLDPWD", &self.shell.dir);
        self.shell.variables.set("PWD", &dir);
        self.shell.dir = dir;
    }

    /// Applies an item's redirections to its steps, which start at `first`.
    pub(super) fn redirect(&mut self, redirects: &[Redirect], first: usize, dir: &str) {
        if redirects.is_empty() {
            return;
        }
        let Some(mut last) = self.plan.steps.pop() else {
            return;
        };
        let mut out = None;
        let mut err = None;
        for redirect in redirects {
            match redirect {
                Redirect::Merge => err.clone_from(&out),
                Redirect::Text(_) => {}
                Redirect::Output(stream, word) => {
                    let file = self.shell.variables.text(word);
                    self.record(
                        &mut last,
                        dir,
                        PathChange {
                            path: file.clone(),
                            how: How::Written,
                        },
                    );
                    if last.program == "cat"
                        && last.changes.is_empty()
                        && let Some(text) = &self.piped
                    {
                        self.texts.push((file.clone(), text.clone()));
                    }
                    if *stream != Stream::Out {
                        err = Some(file.clone());
                    }
                    if *stream != Stream::Err {
                        out = Some(file);
                    }
                }
            }
        }
        self.plan.steps.push(last);
        for (at, step) in self.plan.steps.iter_mut().enumerate().skip(first) {
            step.view.stderr_lost |= err.is_some() && err != out;
            if let Some(file) = &out {
                step.view.shown = if err.is_some() {
                    Shown::Nothing
                } else {
                    Shown::Some
                };
                step.echo = None;
                if file != "/dev/null" && step.behavior.run.is_some() {
                    self.logs.push((file.clone(), at));
                    step.log = Some(path::join(dir, file));
                }
            }
        }
    }
}

fn is_named_as_a_test(script: &&str) -> bool {
    tasks::kind_by_name(path::file_name(script)) == Some(RunKind::Test)
}

fn echoed(program: &str, args: Args) -> String {
    let words = &args[args.iter().take_while(|arg| has("-n -e -E", arg)).count()..];
    let text = match (program, words) {
        ("printf", [format, values @ ..]) => values
            .iter()
            .fold(format.replace("%d", "%s"), |text, value| {
                text.replacen("%s", value, 1)
            }),
        _ => words.join(" "),
    };
    text.replace("\\n", "\n")
}
