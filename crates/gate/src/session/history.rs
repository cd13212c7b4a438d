//! A session judged turn by turn from its transcript alone, with each verdict put on record as the
//! hook would.

use std::rc::Rc;

use harness_core::judge::ledger::Tick;
use harness_core::judge::{self, AllowReason, Case, Ledger, Moment, StopVerdict, WorkTree};
use harness_core::model::activity::Activity;
use harness_core::model::class::Class;
use harness_core::model::event::{Event, Release, ReleasedBy};
use harness_core::model::settings::{FullChecks, Mode, Settings};
use harness_core::read::file_kind;
use harness_core::read::turn::Turn;

use super::feed::{Feed, IsCode};
use super::report;

pub struct History {
    pub ledger: Ledger,
    /// Takes the first turn that it is given for the session's first, for a quick verdict that is
    /// checked if it blocks.
    pub assumes_nothing_earlier: bool,
    /// Where the project is at hand, as it is at a Stop and is not in `replay`.
    pub work_tree: Option<Rc<dyn WorkTree>>,
    settings: Settings,
    feed: Feed,
    /// What the last verdict puts on record.
    record: Vec<Event>,
}

impl History {
    /// Where the gate does not cover the project, there is nothing to release or defer with, so
    /// neither is asked for.
    pub fn new(settings: &Settings, is_covered: bool) -> Self {
        let mut settings = settings.clone();
        if !is_covered {
            settings.gate.mode.take_if(|mode| *mode != Mode::Advise);
            settings.gate.full_checks = FullChecks::Off;
            settings.gate.verifier_from = None;
        }
        Self {
            ledger: Ledger::default(),
            assumes_nothing_earlier: false,
            work_tree: None,
            settings,
            feed: Feed::default(),
            record: Vec::new(),
        }
    }

    /// Adds the next turn, unjudged. Returns the places of its events.
    pub fn take(&mut self, turn: &Turn, is_code: IsCode) -> Vec<Tick> {
        if self.ledger.turn == 0 && !turn.is_first && !self.assumes_nothing_earlier {
            self.ledger.activities.push((0, Activity::Unseen));
        }
        self.ledger.extend(self.record.drain(..));
        let gate = &self.settings.gate;
        self.feed.turn(&mut self.ledger, turn, &|change| {
            !gate.ignores(&change.path) && is_code(change)
        })
    }

    /// Judges the next turn at its end. `blocked` is how many of its Stops have been sent back.
    pub fn judge(&mut self, turn: &Turn, is_code: IsCode, blocked: u32) -> StopVerdict {
        let ticks = self.take(turn, is_code);
        if turn.is_cut_short() {
            return StopVerdict {
                ending: AllowReason::CutShort,
                ..StopVerdict::default()
            };
        }
        self.ledger
            .old_failures
            .tests
            .retain(|test| !turn.asks_for_test(test));
        let report = report::of(turn, &ticks, &self.ledger, &[]);
        let mut case = Case::new(&self.ledger, &self.settings, &report, self.class());
        if let Some(work_tree) = &self.work_tree {
            case = case.on_disk(&[], work_tree.as_ref());
        }
        let gaps = judge::gaps(&case, Moment::Stop);
        let mut verdict = judge::verdict(&case, gaps.clone(), blocked);
        if verdict.send_back.is_empty() {
            self.record = events(&case, &verdict);
            return verdict;
        }
        verdict.statements = judge::shown_statements(&case, &gaps);
        // The session went on, so the block was dealt with somehow, and must not be counted again
        // in each later turn.
        self.record = events(&case, &judge::verdict(&case, gaps, u32::MAX));
        verdict
    }

    /// A transcript does not show how many lines changed.
    fn class(&self) -> Class {
        let pending = self.ledger.pending();
        let code = pending
            .filter(|(path, _)| !file_kind::is_test(path) && !self.settings.tests.covers(path));
        if code.count() > self.settings.volume.c1_max_files {
            return Class::C2;
        }
        Class::C1
    }
}

fn events(case: &Case, verdict: &StopVerdict) -> Vec<Event> {
    let mut events = verdict.events(case.ledger);
    if !verdict.releases.is_empty() {
        let mut release = Release::by(ReleasedBy::Receipts, case.class);
        for path in &verdict.releases {
            release
                .files
                .insert(path.clone(), case.ledger.files[path].found.clone());
        }
        events.push(Event::Release(release));
    }
    events
}
