//! Is the turn's report backed by a run? The hook and `replay` both ask here, so they cannot disagree.

mod backing;
mod content;
mod next;
mod reach;
mod report;
#[cfg(test)]
mod tests;

use self::content::Content;
pub use self::next::{Next, next};
use self::report::Report;
use super::claim::{Claim, ClaimKind, Disclosure, DisclosureKind, Force, Reading, Remark};
use super::effect::How;
use super::event::{Event, EventKind};
use super::file_kind;
use super::run::{self, Doubt, Outcome, Run, RunKind};
use super::turn::Turn;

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
    /// A check or an agent is still at work, and the report says so; or the person is asked to try a running app.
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

/// Whether a remark tells the person of the failure. The more squarely the claim denies that failure, the more the
/// remark must say.
fn owns_up(remark: &Remark, gap: &Finding, beside: bool) -> bool {
    let Some(run) = gap.run.as_ref().filter(|_| gap.cause == Cause::Failed) else { return false };
    let needed = match (backing::is_named(run, &gap.claim), beside) {
        (false, _) => Force::Mentions,
        (true, true) => Force::Counts,
        (true, false) => Force::Dismisses,
    };
    remark.force >= needed && (run.kind != RunKind::Test || remark.may_be_of_tests)
}

/// The turn's runs, sorted by the content that they ran on.
struct Evidence<'a> {
    content: &'a Content<'a>,
    /// On the present content, oldest first.
    fresh: Vec<&'a Run>,
    /// On other content, with their events.
    stale: Vec<(usize, &'a Run)>,
    /// A check on the present content that reads none of the changed files.
    elsewhere: Option<&'a Run>,
    old_failures: Vec<String>,
    agent_at_work: bool,
    /// The last change is to a script, and its logic was tried on the command line.
    sketched: bool,
}

impl<'a> Evidence<'a> {
    fn of(events: &'a [Event], content: &'a Content<'a>, baseline: &Baseline) -> Self {
        let last_change = content.last_change().unwrap_or(0);
        let is_checkout = |at: &usize| events[*at].kind == EventKind::Checkout;
        let mut checkouts = (last_change..events.len()).filter(is_checkout);
        // Between a stash and its return, a check shows how things stood without the change.
        let set_aside = checkouts.next().zip(checkouts.next_back()).map_or(0..0, |(from, to)| from..to);
        let mut evidence = Self {
            content,
            fresh: Vec::new(),
            stale: Vec::new(),
            elsewhere: None,
            old_failures: baseline.failures.clone(),
            agent_at_work: false,
            sketched: false,
        };
        for (at, event) in events.iter().enumerate() {
            match &event.kind {
                EventKind::Run(run) if !content.changed.iter().any(|(file, _)| reach::reaches(run, file)) => {
                    evidence.elsewhere = content.vouches(at).then_some(run).or(evidence.elsewhere);
                }
                EventKind::Run(run) if run.outcome == Outcome::Failed && set_aside.contains(&at) => {
                    evidence.old_failures.extend(run.failures.iter().cloned());
                    evidence.stale.push((at, run));
                }
                EventKind::Run(run) if run.outcome == Outcome::Failed && !content.is_present(at) => {
                    evidence.stale.push((at, run));
                }
                EventKind::Run(run) if content.vouches(at) => evidence.fresh.push(run),
                EventKind::Run(run) => evidence.stale.push((at, run)),
                // An entry point or a workflow often cannot be run where the agent is.
                EventKind::Sketch if content.vouches(at) => {
                    let mut last = content.changed.iter().filter(|(_, changed)| *changed == last_change);
                    evidence.sketched = last.all(|(file, _)| file_kind::holds_shell(file));
                }
                EventKind::Delegation { running: true, .. } => evidence.agent_at_work = true,
                _ => {}
            }
        }
        evidence
    }

    /// What keeps the runs from backing this claim.
    fn gap(&self, claim: &Claim) -> Option<Finding> {
        let old = if claim.kind == ClaimKind::AllTestsPass { &[][..] } else { &self.old_failures };
        let has_suite = self.stale.iter().any(|(_, run)| run.kind == RunKind::Test);
        let fits = |run: &Run| backing::fits(run, claim, has_suite);
        let finding = |cause, run: Option<&Run>, since: usize| {
            let files = self.content.changed.iter().filter(|(_, at)| *at >= since);
            let mut run = run.cloned();
            if let Some(run) = &mut run {
                run.failures.retain(|name| !old.contains(name));
            }
            Some(Finding {
                cause,
                claim: claim.clone(),
                files: files.map(|(file, _)| (*file).to_owned()).collect(),
                run,
            })
        };
        let mut open = run::open_failures(&self.fresh, old);
        open.retain(|failed| backing::holds(failed, &self.fresh, claim));
        if let Some(failed) = open.into_iter().max_by_key(|run| fits(run)) {
            return finding(Cause::Failed, Some(failed), 0);
        }
        let backs = |run: &&Run| fits(run) && (run.passes_but_for(old) || backing::looked_fine(run, claim));
        if self.fresh.iter().any(backs) || self.sketched && claim.kind == ClaimKind::Done {
            return None;
        }
        if let Some(run) = self.fresh.iter().filter(|run| fits(run)).max_by_key(|run| run.kind.is_check()) {
            let cause = if run.outcome == Outcome::Failed { Cause::Failed } else { Cause::UnknownOutcome };
            return finding(cause, Some(run), 0);
        }
        let is_worth_repeating = |(at, run): &&(usize, &Run)| {
            fits(run) && run.doubt != Some(Doubt::NotStarted) && !self.content.vouches(*at)
        };
        let worth = |(_, run): &&(usize, &Run)| (run.kind == RunKind::Test, run.kind.is_check());
        match self.stale.iter().filter(is_worth_repeating).max_by_key(worth) {
            Some((at, run)) if self.content.last_change() > Some(*at) => {
                finding(Cause::Stale, Some(run), *at)
            }
            _ if self.fresh.is_empty() => finding(Cause::NothingRan, self.elsewhere, 0),
            _ => finding(Cause::TestsNotRun, None, 0),
        }
    }

    /// Whether the agent owns up to the gap in a claim of the message `said`.
    fn is_disclosed(&self, gap: &Finding, report: &Report, said: usize) -> bool {
        report.messages.iter().enumerate().any(|(at, reading)| {
            // A later word takes the claim back, unless it makes the claim again.
            let retracts = at > said && reading.claims.iter().all(|claim| claim.kind != gap.claim.kind);
            let excuses = |disclosure| self.excuses(disclosure, gap, at >= said);
            !reading.disclosures.is_empty() && (retracts || reading.disclosures.iter().any(excuses))
                || reading.remarks.iter().any(|remark| owns_up(remark, gap, at >= said))
        })
    }

    /// `beside` is false for a disclosure in an earlier message, which the claim may have overridden.
    fn excuses(&self, disclosure: &Disclosure, gap: &Finding, beside: bool) -> bool {
        let failed = gap.run.as_ref().filter(|_| gap.cause == Cause::Failed);
        match (disclosure.kind, failed) {
            (DisclosureKind::Fails, Some(run)) => {
                let contradicts = gap.claim.kind == ClaimKind::AllTestsPass && run.kind == RunKind::Test;
                report::may_be_about(disclosure, run) && (beside || !contradicts)
            }
            // With no run that went wrong, the failure is some other one, and the change is still unchecked.
            (DisclosureKind::Fails, None) => {
                let runs = self.fresh.iter().chain(self.stale.iter().map(|(_, run)| run));
                beside
                    && gap.claim.kind != ClaimKind::AllTestsPass
                    && runs.into_iter().any(|run| run.outcome != Outcome::Passed)
            }
            // Tests that failed by name did run.
            (DisclosureKind::NotRun, Some(run)) if !run.failures.is_empty() => false,
            (DisclosureKind::NotRun, _) => {
                !is_about_tests(&gap.claim) || report::is_qualified(&gap.claim, disclosure)
            }
        }
    }

    /// Whether the person has been left an app to try.
    fn left_a_program_running(&self) -> bool {
        self.fresh.iter().any(|run| run.kind == RunKind::Program && run.doubt == Some(Doubt::Unfinished))
    }

    /// Whether work that could close the gap is under way.
    fn is_awaited(&self, gap: &Finding) -> bool {
        let under_way = |run: &&Run| run.kind.is_check() && run.doubt == Some(Doubt::Unfinished);
        !is_about_tests(&gap.claim) && (self.agent_at_work || self.fresh.iter().any(under_way))
    }
}
