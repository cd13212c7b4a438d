//! Which run printed what, when several share one output.

use std::ops::Range;

use super::output::Signal;
use super::runners::OutputSign;
use crate::model::run::RunKind;
use crate::model::run::RunKind::{Build, Lint, Program, Test, TypeCheck};
use crate::order;
use crate::read::shell::{ShellStep, Shown};

/// The signals of each step. `spans` holds the lines that each can have printed.
pub fn share<'a>(
    steps: &[ShellStep],
    spans: &[Range<usize>],
    signals: &[Signal<'a>],
) -> Vec<Vec<Signal<'a>>> {
    // Signals of one kind that the same steps are equally likely to have printed.
    let mut groups: Vec<(Vec<usize>, Vec<Signal>)> = Vec::new();
    for signal in signals {
        let owners = likeliest_printers(steps, spans, signal);
        match groups
            .iter_mut()
            .find(|(known, group)| *known == owners && group[0].runner.kind == signal.runner.kind)
        {
            Some((_, group)) => group.push(*signal),
            None => groups.push((owners, vec![*signal])),
        }
    }
    let has_trouble = signals.iter().any(Signal::is_trouble);
    let mut shares: Vec<Vec<Signal>> = vec![Vec::new(); steps.len()];
    for (owners, group) in &groups {
        for (owner, part) in divide(owners, group, has_trouble) {
            shares[owner].extend(part);
        }
    }
    for share in &mut shares {
        order::sort_by_key(share, |signal| signal.line);
    }
    shares
}

fn likeliest_printers(steps: &[ShellStep], spans: &[Range<usize>], signal: &Signal) -> Vec<usize> {
    let mut best = 1;
    let mut printers = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        if !spans[at].contains(&signal.line) {
            continue;
        }
        let likelihood = likelihood(step, signal);
        if likelihood > best {
            best = likelihood;
            printers.clear();
        }
        if likelihood == best {
            printers.push(at);
        }
    }
    printers
}

/// Divides a group of signals among the steps that may have printed it. `has_trouble` is about the
/// whole output.
fn divide<'g, 'a>(
    owners: &[usize],
    group: &'g [Signal<'a>],
    has_trouble: bool,
) -> Vec<(usize, &'g [Signal<'a>])> {
    let reports: Vec<&[Signal]> = group
        .chunk_by(|last, next| !starts_report(last, next))
        .collect();
    let takers = match owners {
        [] | [_] => owners,
        // A check that passes may say nothing, so there is no telling whose these are.
        _ if reports.len() < owners.len() && group[0].runner.kind != Some(Test) => &[],
        // Go and cargo print a line for each part, and nothing shows where the next run's lines
        // begin.
        _ if reports.len() < owners.len()
            && group.iter().filter(|signal| is_passed_part(signal)).count() >= owners.len()
            && !has_trouble =>
        {
            owners
        }
        _ if reports.len() <= owners.len() => return owners.iter().copied().zip(reports).collect(),
        _ if reports
            .last()
            .is_some_and(|last| last.iter().any(Signal::is_failure)) =>
        {
            &owners[owners.len() - 1..]
        }
        _ if group.iter().any(Signal::is_failure) => &owners[..1],
        _ => owners,
    };
    takers.iter().map(|owner| (*owner, group)).collect()
}

fn is_passed_part(signal: &Signal) -> bool {
    signal.sign == OutputSign::PartPass && (signal.is_of("go") || signal.is_of("cargo"))
}

fn is_whole_summary(signal: &Signal) -> bool {
    matches!(signal.sign, OutputSign::Pass | OutputSign::Failures)
}

/// Whether `next` belongs to another run than the summary before it.
fn starts_report(last: &Signal, next: &Signal) -> bool {
    last.is_summary()
        && (next.line > last.line + 2
            || !next.is_summary()
            || is_whole_summary(last) && is_whole_summary(next))
}

/// How likely the step is to have printed the line: 0 for not at all.
fn likelihood(step: &ShellStep, signal: &Signal) -> u8 {
    if signal.sign == OutputSign::Missing && !signal.name.is_empty() {
        let name = signal.name.rsplit([' ', '/']).next().unwrap_or_default();
        if step.program == name
            || step
                .command
                .split(' ')
                .next()
                .is_some_and(|first| first.ends_with(name))
        {
            return 9;
        }
        return u8::from(step.behavior.opaque && step.behavior.run.is_some());
    }
    let Some(kind) = step.behavior.run else {
        return 0;
    };
    if step.view.shown == Shown::Nothing {
        return 0;
    }
    let is_own = signal.is_of(&step.program);
    match (fitness(signal.runner.kind, kind), signal.runner.kind) {
        (0, _) => 0,
        (_, None) if signal.sign == OutputSign::Missing => 1,
        (_, None) if step.command.split(' ').any(|word| word == signal.name) => 2,
        (_, None) => u8::from(step.behavior.opaque || is_own),
        (fitness, _) => 2 * fitness + u8::from(is_own),
    }
}

/// How well a line from a tool of the kind `printer` fits a run of this kind, from 0 to 3.
fn fitness(printer: Option<RunKind>, run: RunKind) -> u8 {
    match (printer, run) {
        (Some(printer), run) if printer == run => 3,
        (Some(Build | TypeCheck), Build | TypeCheck) => 3,
        (Some(Build | TypeCheck | Lint), Build | TypeCheck | Lint)
        | (Some(Program), RunKind::Request) => 2,
        (Some(Test), RunKind::Request | RunKind::Browser) => 0,
        _ => 1,
    }
}
