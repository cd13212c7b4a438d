//! What a kickoff's depth and switches have the agent do: once for the project, and in each later
//! flow.

use harness_core::model::table;
use serde::Serialize;

use super::choices::{Config, PHASES, SWITCHES};
use super::documents::checkpoints::Checkpoints;
use crate::planning::flow::slot::Slot;

const TABLES: &str = include_str!("phases.txt");
const ALWAYS: &str = "-";

#[derive(Clone, Copy)]
struct StepRow {
    phase: &'static str,
    switch: &'static str,
    from: usize,
    to: usize,
    text: &'static str,
}

const STEPS: &[StepRow] = table::rows!(TABLES, "steps", |phase, switch, from, to, text| StepRow {
    phase,
    switch,
    from: table::number(from),
    to: table::number(to),
    text
});

const SLOTS: &[[&str; 4]] = table::rows!(TABLES, "slots", |switch, name, role, step| [
    switch, name, role, step
]);

#[derive(Serialize)]
pub struct KickoffPhase {
    pub name: &'static str,
    pub steps: Vec<&'static str>,
}

/// The phases that are neither skipped nor completed, in their order.
pub fn to_do(config: &Config, checkpoints: &Checkpoints) -> Vec<KickoffPhase> {
    let mut phases = Vec::new();
    for (name, _) in PHASES {
        if config.skipped_phases.contains(&name) || checkpoints.has_completed(name) {
            continue;
        }
        let steps = STEPS
            .iter()
            .filter(|step| step.phase == name && is_due(step, config));
        phases.push(KickoffPhase {
            name,
            steps: steps.map(|step| step.text).collect(),
        });
    }
    phases
}

fn is_due(step: &StepRow, config: &Config) -> bool {
    (step.from..=step.to).contains(&usize::from(config.depth))
        && (step.switch == ALWAYS || config.on.iter().any(|switch| switch.key == step.switch))
}

/// The slots that follow a flow's plan.
pub fn slots(checkpoints: &Checkpoints) -> Vec<Slot> {
    let mut slots = Vec::new();
    for [key, name, role, step] in SLOTS {
        if SWITCHES
            .iter()
            .any(|switch| switch.key == *key && checkpoints.is_on(switch))
        {
            slots.push(Slot {
                message: Some((*step).to_owned()),
                ..Slot::work(name, None, role)
            });
        }
    }
    slots
}
