//! Runs the first trial beside the first control, which takes most of a proof's time.
//!
//! The two share ports and databases, so either may fail because of the other. A control that fails
//! is confirmed here. The trial is confirmed by the search.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use harness_core::model::run::Outcome;
use harness_core::model::settings::Check;

use super::{CONTROL_LABEL, CheckRun, GRACE, QUICK, TrialReport, TrialRunner};
use crate::prove::isolation::Sandbox;
use crate::prove::isolation::supervisor::Lifeline;
use crate::prove::red;
use crate::prove::scope::{TestScope, Until};
use crate::prove::search::Trial;

impl TrialRunner<'_> {
    /// Whether the trial runs only a part of the check with this index, and a lane for it is cheap.
    pub(super) fn fits_beside(&self, trial: &Trial, check: usize) -> bool {
        let TestScope::Narrow(commands) = &trial.scope else {
            return false;
        };
        commands.iter().all(|command| command.check == check)
            && self.set_up < QUICK
            && self.most_lanes() > 1
    }

    /// Runs one check of the control in the first lane, and the trial in a new lane.
    pub(super) fn run_beside(&mut self, check: &Check, trial: &Trial) -> Result<CheckRun> {
        let terms = &self.terms;
        let first_lane = &mut self.lanes[0];
        let isolation = first_lane.isolation();
        let lifeline = Lifeline::default();
        let (control, beside) = thread::scope(|threads| {
            let beside = threads.spawn(|| -> Result<(Sandbox, TrialReport)> {
                let mut lane = terms.open_lane(isolation)?;
                lane.lifeline = lifeline.clone();
                let report = terms.carry_out(&mut lane, trial)?;
                Ok((lane, report))
            });
            let started = Instant::now();
            let control = terms.run(first_lane, check, CONTROL_LABEL, terms.experiment.deadline);
            // The trial may hang without the change, and began before any limit was known.
            let end = Instant::now() + started.elapsed() + GRACE;
            while !beside.is_finished() {
                if Instant::now() > end {
                    lifeline.cut();
                }
                thread::sleep(Duration::from_millis(2));
            }
            (control, beside.join())
        });
        let control = control?;
        self.runs += 1;
        // A trial that broke down is run again by the search, which reports the cause.
        if let Ok(Ok((lane, report))) = beside {
            self.lanes.push(lane);
            self.count(trial, &report);
            if control.run.outcome == Outcome::Passed {
                self.beside_the_control = Some(report.ending);
            }
        }
        Ok(control)
    }

    /// Whether all tests that failed in the control fail with no trial beside them too. This spares
    /// a suite with old failures its second run.
    pub(super) fn fails_alone_too(&mut self, control: &CheckRun) -> Result<bool> {
        let failures = red::failures(&control.output);
        let is_counted = !control.run.failures.is_empty();
        if !red::is_every_failure_named(is_counted, &failures, &control.output) {
            return Ok(false);
        }
        let Some(named) = self.terms.experiment.scopes.named(&failures) else {
            return Ok(false);
        };
        self.terms.begin(&mut self.lanes[0], Vec::new())?;
        let mut alone = Vec::new();
        for check in self.terms.commands(&named, Until::End, None) {
            let ran = self.run_once(&check, &format!("(in part) {CONTROL_LABEL}"))?;
            alone.extend(red::failures(&ran.output));
        }
        Ok(failures.iter().all(|test| alone.contains(test)))
    }
}
