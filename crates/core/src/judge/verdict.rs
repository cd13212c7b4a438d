//! What a Stop comes to: the answers to all its gaps, and what goes on record.

use std::collections::BTreeSet;

use serde::Serialize;

use super::answer::{Answer, answer};
use super::case::Case;
use super::gap::Gap;
use super::ledger::{Ledger, Tracked};
use super::need::Demand;
use super::notices;
use crate::model::event::{Deferral, DeferredBy, Event, ShownStatement};
use crate::model::messages::english;
use crate::model::settings::Mode;
use crate::read::secrets;
use crate::read::shell::reach;

#[derive(Debug, Default, PartialEq)]
pub struct StopVerdict {
    /// If there are any, the agent goes on, and nothing else follows.
    pub send_back: Vec<Gap>,
    /// What the person has not heard of.
    pub tell: Vec<Gap>,
    pub settles: Option<Deferral>,
    /// The files that are backed, with the documents beside them.
    pub releases: Vec<String>,
    /// How many own test files of the released files did not run. Only the evidence says so.
    pub unrun_own_tests: usize,
    pub ending: AllowReason,
    /// Filled in only by those who show them.
    pub statements: Vec<ShownStatement>,
}

/// Why a turn may end. The serialized names are stable.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AllowReason {
    CutShort,
    #[default]
    NoChange,
    NoClaim,
    Backed,
    Disclosed,
    /// A command or an agent is still at work, and the report says so; or the person is asked to
    /// try a running app.
    Waiting,
    SmallChange,
    /// The report would be sent back, but for `advise` or a pause.
    Advised,
    /// The report would be sent back, but the turn has had `gate.max_blocks`.
    Capped,
}

/// `blocked` is how many of the turn's Stops have been sent back.
pub fn verdict(case: &Case, mut gaps: Vec<Gap>, blocked: u32) -> StopVerdict {
    let ledger = case.ledger;
    gaps.retain(|gap| gap.need.kind.holds_the_release() || !notices::is_known_finding(ledger, gap));
    let mut send_back = gaps.clone();
    send_back.retain(|gap| answer_to(case, gap) == Answer::SendBack);
    let mut verdict = StopVerdict::default();
    if send_back.is_empty() {
        verdict.settles = disclosed(ledger, &gaps);
        verdict.ending = ending(case, &gaps);
        verdict.releases = backed_files(case, &gaps);
    } else if blocked < case.settings.gate.max_blocks {
        verdict.send_back = send_back;
        return verdict;
    } else {
        let reason = english!("gap.capped", count = blocked);
        let files = ledger.pending().map(|(path, _)| path.clone()).collect();
        verdict.settles = deferral(ledger, DeferredBy::Cap, reason, files);
        verdict.ending = AllowReason::Capped;
    }
    gaps.retain(|gap| match answer_to(case, gap) {
        Answer::SendBack => true,
        Answer::Tell => notices::is_news(ledger, gap),
        Answer::Record => false,
    });
    verdict.tell = gaps;
    verdict
}

fn answer_to(case: &Case, gap: &Gap) -> Answer {
    let is_only_told = gap.is_advised(case) || notices::is_known_finding(case.ledger, gap);
    let mode = if is_only_told {
        Mode::Advise
    } else {
        case.mode
    };
    answer(gap.need.demand, &gap.state, gap.disclosure.is_some(), mode)
}

fn disclosed(ledger: &Ledger, gaps: &[Gap]) -> Option<Deferral> {
    let gap = gaps.iter().find(|gap| gap.disclosure.is_some())?;
    let reason = secrets::excerpt(gap.disclosure.as_ref()?, 300);
    deferral(
        ledger,
        DeferredBy::Disclosure,
        reason,
        gap.need.files.clone(),
    )
}

/// `None` if the files are on record already.
fn deferral(
    ledger: &Ledger,
    by: DeferredBy,
    reason: String,
    files: Vec<String>,
) -> Option<Deferral> {
    let mut tracked = files.iter().map(|path| &ledger.files[path]);
    if !tracked.any(|file| file.is_pending() && !file.is_settled()) {
        return None;
    }
    Some(Deferral {
        by,
        reason,
        files,
        waives: Vec::new(),
    })
}

fn ending(case: &Case, gaps: &[Gap]) -> AllowReason {
    if gaps.iter().any(Gap::is_unexcused) {
        return AllowReason::Advised;
    }
    if !case
        .ledger
        .changed_in_this_turn()
        .any(|(_, file)| file.needs_a_run())
    {
        return AllowReason::NoChange;
    }
    if case.report.claims().is_empty() {
        return AllowReason::NoClaim;
    }
    match gaps
        .iter()
        .find(|gap| gap.is_for_a_run() && !gap.words().is_empty())
    {
        Some(gap) if gap.need.demand == Demand::Awaited && gap.disclosure.is_none() => {
            AllowReason::Waiting
        }
        Some(gap) if gap.need.demand == Demand::Expected && gap.disclosure.is_none() => {
            AllowReason::SmallChange
        }
        None if gaps.iter().all(|gap| gap.need.demand != Demand::OnRecord) => AllowReason::Backed,
        _ => AllowReason::Disclosed,
    }
}

/// Documents are released only along with code.
fn backed_files(case: &Case, gaps: &[Gap]) -> Vec<String> {
    let ledger = case.ledger;
    let gate = &case.settings.gate;
    let holding = gaps.iter().filter(|gap| gap.need.kind.holds_the_release());
    let held: Vec<&String> = holding.flat_map(|gap| &gap.need.files).collect();
    let are_advised_held = held.iter().any(|path| gate.advises(path));
    let are_others_held = held.iter().any(|path| !gate.advises(path));
    let passes = std::cell::LazyCell::new(|| {
        let mut runs = ledger.fresh();
        runs.retain(|run| run.passes_but_for(&ledger.old_failures));
        runs
    });
    let mut files = Vec::new();
    for (path, file) in ledger.open() {
        let is_held = if gate.advises(path) {
            are_advised_held
        } else {
            are_others_held
        };
        if is_held || ledger.is_at_work(&file.agent) {
            continue;
        }
        // A file of an earlier turn goes along only if what passed can have reached it.
        if was_judged(ledger, file) || passes.iter().any(|run| reach::reaches(run, path)) {
            files.push(path.clone());
        }
    }
    if !files.iter().any(|path| ledger.files[path].is_pending()) {
        files.clear();
    }
    files
}

fn was_judged(ledger: &Ledger, file: &Tracked) -> bool {
    !file.needs_a_run() || ledger.is_of_this_turn(file) && !file.is_settled()
}

impl StopVerdict {
    /// What goes on record, but for the release, which needs evidence.
    pub fn events(&self, ledger: &Ledger) -> Vec<Event> {
        if !self.send_back.is_empty() {
            return vec![Event::Block {
                causes: causes(&self.send_back),
                files: files_of(&self.send_back),
            }];
        }
        let mut events = Vec::new();
        if let Some(deferral) = &self.settles {
            events.push(Event::Deferral(deferral.clone()));
        }
        if !self.tell.is_empty() || !ledger.untold.is_empty() {
            events.push(Event::Told {
                causes: causes(&self.tell),
                kinds: self.tell.iter().map(Gap::kind).collect(),
                files: files_of(&self.tell),
                keys: self.tell.iter().flat_map(notices::keys).collect(),
            });
        }
        if ledger.blocks_this_turn > 0 {
            events.push(Event::Stop {});
        }
        events
    }
}

fn causes(gaps: &[Gap]) -> Vec<String> {
    gaps.iter()
        .map(|gap| secrets::storable(&gap.summary()))
        .collect()
}

fn files_of(gaps: &[Gap]) -> Vec<String> {
    let mut files = BTreeSet::new();
    for gap in gaps {
        files.extend(&gap.need.files);
    }
    files.into_iter().cloned().collect()
}
