//! The catalogue of what tools print, as the compiler reads it from `runners.txt`.

use crate::model::run::RunKind;
use crate::model::table;

const TABLES: &str = include_str!("runners.txt");

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OutputSign {
    /// A summary that leaves no room for a failure.
    Pass,
    /// Something passed. Other lines may tell of something else that did not.
    PartPass,
    /// A summary that counts the failed tests.
    Failures,
    /// A summary of failure without such a count.
    Fail,
    /// A failed test, by name.
    Failed,
    /// The name of a failed test, in a line that alone proves nothing.
    Name,
    /// A fault that is no single test's.
    Fault,
    NoTests,
    /// A summary with a total and a count of skips: a pass, unless the two are the same.
    Skips,
    /// A summary with a count of passes and a total: a failure, unless the two are the same.
    OutOf,
    /// A count of no failures, which a run of no tests has too.
    NoFailures,
    /// One package or binary had no tests.
    PartEmpty,
    /// The run never started, for example because the program is not installed.
    Missing,
}

impl OutputSign {
    const fn named(name: &str) -> Option<Self> {
        Some(match name.as_bytes() {
            b"pass" => Self::Pass,
            b"part-pass" => Self::PartPass,
            b"failures" => Self::Failures,
            b"fail" => Self::Fail,
            b"failed" => Self::Failed,
            b"name" => Self::Name,
            b"fault" => Self::Fault,
            b"no-tests" => Self::NoTests,
            b"skips" => Self::Skips,
            b"out-of" => Self::OutOf,
            b"no-failures" => Self::NoFailures,
            b"part-empty" => Self::PartEmpty,
            b"missing" => Self::Missing,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub struct RunnerFormat {
    /// The programs that print this.
    pub programs: &'static str,
    /// `None` for a task runner or a shell, which speak for whatever they started.
    pub kind: Option<RunKind>,
    pub lines: &'static [(OutputSign, &'static str)],
}

const ROWS: &[(&str, &str)] = table::rows!(TABLES, "runners", |head, text| (head, text));

/// Each row as a sign and a pattern. A row that opens a runner keeps its place here, but is in no
/// runner's lines.
static LINES: [(OutputSign, &str); ROWS.len()] = {
    let mut lines = [(OutputSign::Name, ""); ROWS.len()];
    let mut at = 0;
    while at < ROWS.len() {
        if let Some(sign) = OutputSign::named(ROWS[at].0) {
            lines[at] = (sign, ROWS[at].1);
        }
        at += 1;
    }
    lines
};

const COUNT: usize = {
    let mut count = 0;
    let mut start = 0;
    while start < ROWS.len() {
        count += 1;
        start = end_of_runner(start);
    }
    count
};

pub static RUNNERS: &[RunnerFormat] = &{
    let mut runners = [RunnerFormat {
        programs: "",
        kind: None,
        lines: &[],
    }; COUNT];
    let mut number = 0;
    let mut start = 0;
    while number < COUNT {
        let (kind, programs) = ROWS[start];
        let end = end_of_runner(start);
        let kind = if matches!(kind.as_bytes(), b"any") {
            None
        } else {
            Some(RunKind::named(kind))
        };
        runners[number] = RunnerFormat {
            programs,
            kind,
            lines: LINES.split_at(end).0.split_at(start + 1).1,
        };
        number += 1;
        start = end;
    }
    runners
};

const fn end_of_runner(start: usize) -> usize {
    let mut end = start + 1;
    while end < ROWS.len() && OutputSign::named(ROWS[end].0).is_some() {
        end += 1;
    }
    end
}
