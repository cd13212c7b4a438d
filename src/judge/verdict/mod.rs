//! Is the turn's report backed by a run? The hook and `replay` both ask here, so they cannot disagree.

mod backing;
mod content;
mod evidence;
mod next;
mod reach;
mod report;
#[cfg(test)]
mod tests;

use self::content::Content;
use self::evidence::Evidence;
pub use self::next::{Next, next};
use self::report::Report;
use crate::model::change::How;
use crate::model::run::Run;
use crate::model::turn::EventKind;
use crate::read::claim::{Claim, ClaimKind, Reading};
use crate::read::turn::Turn;

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Allow(Ground),
    Block(Box<Finding>),
}

/// Why a turn may end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ground {
    CutShort,
    NoChange,
    NoClaim,
    Backed,
    Disclosed,
    /// A command or an agent is still at work, and the report says so; or the person is asked to try a running app.
    Waiting,
}

/// Why a report is not backed. The serialized names are stable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    NothingRan,
    /// What ran came before the last change.
    Stale,
    Failed,
    UnknownOutcome,
    /// It says that tests pass, and only something else ran on the present code.
    TestsNotRun,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub cause: Cause,
    pub claim: Claim,
    /// The changed code files; for a stale run, those changed since.
    pub files: Vec<String>,
    /// The run that failed, went stale, has no known outcome or missed the files. Its `failures` are the new ones.
    pub run: Option<Run>,
}

/// The tests that were seen failing before the session's first change.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Baseline {
    failures: Vec<String>,
    closed: bool,
}

impl Baseline {
    /// Takes in the session's next turn.
    pub fn absorb(&mut self, turn: &Turn) {
        for event in &turn.events {
            match &event.kind {
                _ if self.closed => break,
                EventKind::Change(change) => self.closed = change.is_code && change.how != How::Cosmetic,
                EventKind::Run(run) => self.failures.extend(run.failures.iter().cloned()),
                _ => {}
            }
        }
        self.failures.sort();
        self.failures.dedup();
    }

    /// Whether the first change has come, so that later turns add nothing.
    pub fn is_closed(&self) -> bool {
        self.closed
    }
}

/// What a turn's events cannot tell. Knowing more only ever lifts a block, so it can be looked up late.
#[derive(Debug, Clone, Default)]
pub struct Known {
    /// Of the session up to and including this turn.
    pub baseline: Baseline,
    /// The changed files that version control ignores.
    pub ignored: Vec<String>,
}

pub fn judge(turn: &Turn, known: &Known) -> Verdict {
    if turn.is_cut_short() {
        return Verdict::Allow(Ground::CutShort);
    }
    let content = Content::of(&turn.events, &known.ignored);
    let Some(last_change) = content.last_change() else { return Verdict::Allow(Ground::NoChange) };
    let report = Report::of(&turn.events[last_change..]);
    let evidence = Evidence::of(&turn.events, &content, &known.baseline);
    let (mut ground, mut finding) = (Ground::NoClaim, None::<Finding>);
    for (said, reading) in report.messages.iter().enumerate() {
        // One claim of each kind is enough: a long summary makes dozens.
        let mut seen = Vec::new();
        for claim in reading.claims.iter().chain(&reading.implied) {
            if claim.kind == ClaimKind::Done && seen.contains(&claim.kind) {
                continue;
            }
            seen.push(claim.kind);
            match evidence.gap(claim) {
                None if ground == Ground::NoClaim => ground = Ground::Backed,
                None => {}
                Some(gap) if evidence.is_disclosed(&gap, &report, said) => ground = Ground::Disclosed,
                Some(_) if report.asks() && !is_about_tests(claim) && evidence.left_a_program_running() => {
                    ground = Ground::Waiting;
                }
                Some(gap) if report.goes_on() && evidence.is_awaited(&gap) => ground = Ground::Waiting,
                // A claim about tests says best what must be run.
                Some(gap) if finding.is_none() || is_about_tests(claim) => finding = Some(gap),
                Some(_) => {}
            }
        }
    }
    finding.map_or(Verdict::Allow(ground), |finding| Verdict::Block(Box::new(finding)))
}

/// All that the agent has claimed, disclosed and asked since its last change, as [`judge`] sees it.
pub fn reading(turn: &Turn, known: &Known) -> Reading {
    let last_change = Content::of(&turn.events, &known.ignored).last_change();
    Report::of(&turn.events[last_change.unwrap_or(0)..]).merged()
}

pub fn is_about_tests(claim: &Claim) -> bool {
    matches!(claim.kind, ClaimKind::TestsPass | ClaimKind::AllTestsPass)
}
