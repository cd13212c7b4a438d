//! The kinds of check that a task, a script or a git hook shows itself to have started.

use super::output::{self, Signal};
use super::runners::OutputSign;
use super::{hooks, pattern};
use crate::model::run::RunKind;
use crate::model::table;
use crate::read::shell;

const TABLES: &str = include_str!("hooks.txt");

const STAGES: &[(RunKind, &str)] =
    table::rows!(TABLES, "stages", |kind, text| (RunKind::named(kind), text));

/// Each of these lines is read as a command.
const MAX_COMMANDS: usize = 48;

/// `echoes_bare` is true of a runner such as make, which prints each command with no mark before
/// it.
pub fn kinds(lines: &[&str], signals: &[Signal], echoes_bare: bool) -> Vec<RunKind> {
    let mut kinds: Vec<RunKind> = signals
        .iter()
        .filter(|signal| signal.sign != OutputSign::Missing && signal.text != "OK")
        .filter_map(|signal| signal.runner.kind)
        .collect();
    let forms: Vec<&str> = lines.iter().flat_map(|line| output::forms(line)).collect();
    let commands = forms
        .iter()
        .filter_map(|line| command_in(line, echoes_bare));
    for command in commands.take(MAX_COMMANDS) {
        kinds.extend(shell::kinds_of(command));
    }
    for (kind, wanted) in STAGES {
        if forms
            .iter()
            .any(|line| pattern::find(wanted, line).is_some())
        {
            kinds.push(*kind);
        }
    }
    kinds.retain(|kind| kind.is_check());
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

fn command_in(line: &str, echoes_bare: bool) -> Option<&str> {
    if let Some((command, _)) = hooks::announcement(line) {
        // A tick also stands before the name of a test that passed.
        let is_a_test = line.starts_with(['✔', '✓', '✖']);
        return (!is_a_test).then_some(command);
    }
    let first_word = line.split(' ').next()?;
    let is_program = first_word.starts_with(|c: char| c.is_ascii_lowercase() || "./".contains(c))
        && !first_word.contains(':')
        && !shell::has("test ok", first_word);
    (echoes_bare && is_program).then_some(line)
}
