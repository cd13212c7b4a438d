//! Checks that a git hook visibly ran during a commit or a push.

use super::output::Signal;
use super::runners::OutputSign;
use super::{includes, output, pattern};
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::table;
use crate::read::shell::{self, Shown};

const TABLES: &str = include_str!("hooks.txt");

const ANNOUNCEMENTS: &[(&str, Option<bool>)] =
    table::rows!(TABLES, "announcements", |end, pattern| {
        (
            pattern,
            table::choose(
                end,
                &[
                    ("started", None),
                    ("passed", Some(true)),
                    ("failed", Some(false)),
                ],
            ),
        )
    });

const REJECTIONS: &[&str] = &[
    "husky - {*} failed",
    "husky - {*} exited with code",
    "{*}hook failed",
    "error: script {*} exited",
];

/// A check that a hook ran. Its outcome is filled in at the end.
struct HookRun {
    run: Run,
    /// Whether the output says that this very check passed.
    passed: Option<bool>,
}

impl HookRun {
    fn new(command: &str, kind: RunKind, passed: Option<bool>) -> Self {
        Self {
            run: Run::new(command, kind, Outcome::Passed),
            passed,
        }
    }

    fn into_run(mut self) -> Run {
        if self.passed == Some(false) {
            self.run.outcome = Outcome::Failed;
        }
        self.run
    }
}

/// The runs in the lines that git and its hooks printed. `succeeded` is what is known of git's own
/// status.
pub fn runs(lines: &[&str], succeeded: Option<bool>, shown: &Shown) -> Vec<Run> {
    // git's own report repeats the commit's message, which may say anything.
    let lines: Vec<&str> = lines
        .iter()
        .map(|line| if is_commit_report(line) { "" } else { line })
        .collect();
    let signals = output::signals(&lines);
    let failed = succeeded != Some(true)
        && (lines.iter().any(|line| is_rejection(line)) || signals.iter().any(Signal::is_failure));
    let mut found: Vec<HookRun> = Vec::new();
    for (command, kind, passed) in lines.iter().filter_map(|line| announced(line)).take(16) {
        found.retain(|earlier| earlier.run.command != command);
        found.push(HookRun::new(command, kind, passed));
    }
    add_runs_by_summary(&mut found, &lines, &signals);
    // A home-made hook names its steps and sums up in words of its own.
    if !failed
        && !has_kind(&found, RunKind::Test)
        && lines.iter().any(|line| is_heading_of_tests(line))
        && lines.iter().any(|line| output::tells_of_passes(line))
    {
        found.push(HookRun::new("git hook", RunKind::Test, None));
    }
    // `tail` shows only the last of a chain of package scripts, and that is often the format check.
    if found.is_empty() && !failed && *shown == Shown::Tail && is_chain_of_scripts(&lines) {
        return vec![Run {
            doubt: Some(Doubt::Partial),
            ..Run::new("git hook", RunKind::Lint, Outcome::Unknown)
        }];
    }
    // Hooks stop at the first failure, so a failure that no line assigns is the last command's.
    if failed
        && found.iter().all(|check| check.passed != Some(false))
        && let Some(last) = found.last_mut()
    {
        last.passed.get_or_insert(false);
    }
    let mut others = includes::kinds(&lines, &signals, false);
    others.retain(|kind| !has_kind(&found, *kind));
    if let Some(first) = found.first_mut() {
        first.run.includes = others;
    }
    found.into_iter().map(HookRun::into_run).collect()
}

/// Adds a run for each kind of check that shows a summary and was not announced.
fn add_runs_by_summary(found: &mut Vec<HookRun>, lines: &[&str], signals: &[Signal]) {
    // A lone `OK` is unittest's only after its count.
    let has_count = lines.iter().any(|line| line.starts_with("Ran "));
    for signal in signals {
        let Some(kind) = signal.runner.kind else {
            continue;
        };
        let is_summary = matches!(
            signal.sign,
            OutputSign::Pass | OutputSign::PartPass | OutputSign::Failures
        );
        let shows_a_run = if kind == RunKind::Test {
            lines[signal.line] != "OK" || has_count
        } else {
            // A formatter reports the files that it checked in a linter's words.
            signal.sign == OutputSign::Pass
        };
        if is_summary && shows_a_run && !has_kind(found, kind) {
            found.push(HookRun::new("git hook", kind, None));
        }
    }
}

fn has_kind(found: &[HookRun], kind: RunKind) -> bool {
    found.iter().any(|check| check.run.kind == kind)
}

/// As in `[main 3396fbe] Fix the tax`.
fn is_commit_report(line: &str) -> bool {
    pattern::find("[{*} {*}] ", line).is_some()
        && !line.contains("] $ ")
        && !line.starts_with("[FAILED]")
}

fn is_rejection(line: &str) -> bool {
    REJECTIONS
        .iter()
        .any(|wanted| pattern::find(wanted, line).is_some())
}

/// As in `Running tests...`.
fn is_heading_of_tests(line: &str) -> bool {
    line.split(' ').count() <= 3
        && line
            .split([' ', '.', ':'])
            .any(|word| shell::has("test tests Test Tests", word))
        && !line.contains(" mode ")
}

/// Whether some output comes before npm's first banner, such as `> shop@1.0.0 lint`.
fn is_chain_of_scripts(lines: &[&str]) -> bool {
    let banner = lines
        .iter()
        .position(|line| pattern::find("> {*}@{n}.{n}.{*} ", line).is_some());
    banner.is_some_and(|at| lines[..at].iter().any(|line| !line.is_empty()))
}

/// The command that a line announces, and whether the line says that it passed.
pub fn announcement(line: &str) -> Option<(&str, Option<bool>)> {
    let (name, passed) = ANNOUNCEMENTS
        .iter()
        .find_map(|(wanted, passed)| Some((pattern::find(wanted, line)?.name, *passed)))?;
    Some((name.trim_end_matches(['.', '…']), passed))
}

fn announced(line: &str) -> Option<(&str, RunKind, Option<bool>)> {
    let (command, passed) = announcement(line)?;
    // lint-staged also announces its globs, and `*.test.js` is no test script.
    if let Some(kind) = shell::kind_of(command)
        && kind.is_check()
        && !command.starts_with('*')
    {
        return Some((command, kind, passed));
    }
    if passed.is_none() || command.split(' ').count() > 2 || command.contains('*') {
        return None;
    }
    Some((command, shell::kind_by_name(command)?, passed))
}
