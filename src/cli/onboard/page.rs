//! What `onboard` shows: the impact report, the flow, and the object that hands both over.

use harness_core::model::text;
use harness_core::read::secrets::{excerpt, mask};
use serde_json::{Map, Value, json};

use crate::planning::flow::WorkflowRole;
use crate::planning::flow::rules::{RuleOutcome, RuleResult};
use crate::planning::flow::slot::{Confirmed, Slot};
use crate::planning::flow::work_type::WorkType;
use crate::planning::onboard::Proposal;
use crate::planning::onboard::impact::{ImpactedFile, Interface};

pub fn impact(proposal: &Proposal, other_types: &[WorkType]) -> String {
    let Proposal {
        impact,
        work_type,
        requirement,
        modules,
        ..
    } = proposal;
    let mut lines = vec![format!(
        "Work type: {} ({})",
        work_type.name(),
        excerpt(requirement, 70)
    )];
    if !other_types.is_empty() {
        let others: Vec<&str> = other_types.iter().map(|other| other.name()).collect();
        lines.push(format!(
            "note: the wording also fits {}; `--type` decides",
            others.join(", ")
        ));
    }
    if !modules.is_empty() {
        lines.push(format!(
            "Module: {}",
            text::list(
                &modules
                    .iter()
                    .map(|module| &module.name)
                    .collect::<Vec<_>>(),
                8
            )
        ));
    }
    let mut files = entry_lines(&impact.files);
    if files.is_empty() {
        files.push("none found: no file has a word of the requirement".to_owned());
    }
    let hot = impact
        .hot_files
        .iter()
        .map(|hot| format!("{} is hot: {} commits in 30 days", hot.path, hot.commits));
    let sections: [(&str, Vec<String>); 6] = [
        ("Files to change, likeliest first", files),
        (
            "Public interfaces",
            impact.interfaces.iter().map(interface).collect(),
        ),
        ("Read-only references", entry_lines(&impact.read_only)),
        ("Tests", entry_lines(&impact.tests)),
        (
            "Risks",
            hot.chain(impact.risks.iter().map(|risk| mask(risk)))
                .collect(),
        ),
        (
            "Recent commits",
            impact
                .history
                .iter()
                .map(|commit| excerpt(commit, 100))
                .collect(),
        ),
    ];
    for (title, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(format!("\n{title}:"));
        lines.extend(items.iter().map(|item| format!("  {item}")));
    }
    lines.join("\n")
}

fn entry_lines(entries: &[ImpactedFile]) -> Vec<String> {
    entries
        .iter()
        .map(|entry| format!("{} ({})", entry.path, mask(&entry.reason)))
        .collect()
}

fn list_or(items: &[String], otherwise: &str) -> String {
    if items.is_empty() {
        return otherwise.to_owned();
    }
    text::list(items, 5)
}

fn interface(interface: &Interface) -> String {
    let Interface {
        path,
        names,
        owners,
        callers,
        shared,
    } = interface;
    format!(
        "{path}: {}{}\n    owner: {}\n    callers: {}",
        list_or(names, "its interface may change"),
        if *shared {
            " (shared: agree on changes with the owner)"
        } else {
            ""
        },
        list_or(owners, "unknown"),
        list_or(callers, "none known"),
    )
}

pub fn flow(proposal: &Proposal) -> String {
    let Proposal {
        flow,
        file,
        configured,
        rulings,
        overrides,
        ..
    } = proposal;
    let slots = proposal.slots();
    let roles = flow.roles();
    let width = slots
        .iter()
        .map(|slot| slot.name.chars().count())
        .max()
        .unwrap_or(0);
    let source = if configured.is_some() {
        format!("from {file}")
    } else {
        "the defaults".to_owned()
    };
    let mut lines = vec![format!("Flow ({source}):")];
    for (at, slot) in slots.iter().enumerate() {
        let summary = slot_summary(slot, &roles);
        lines.push(format!("  {}. {:width$}  {summary}", at + 1, slot.name));
    }
    lines.push(format!(
        "Estimated budget: {}; overdraft: {}",
        flow.total(),
        flow.workflow.overdraft.name()
    ));
    for RuleResult { rule, outcome } in rulings {
        match outcome {
            RuleOutcome::Applied => lines.push(format!("Rule applied: {}", mask(rule))),
            RuleOutcome::NotApplied(why) => lines.push(format!(
                "warning: rule not applied, {}: {}",
                mask(why),
                mask(rule)
            )),
            RuleOutcome::NotMatched => {}
        }
    }
    if !overrides.is_empty() {
        lines.push(format!(
            "Adjusted for this once (saving keeps it): {}",
            mask(&overrides.join(", "))
        ));
    }
    lines.join("\n")
}

/// Who does the step, with which skill, and whether the flow pauses there.
fn slot_summary(slot: &Slot, roles: &[WorkflowRole]) -> String {
    let mut parts = Vec::new();
    if slot.kind.is_some()
        && let Some(message) = &slot.message
    {
        parts.push(format!("checkpoint: {}", mask(message)));
    }
    if let Some(role) = roles
        .iter()
        .find(|role| Some(&role.name) == slot.role.as_ref())
    {
        parts.push(format!("{} ({}, {})", role.name, role.model, role.budget));
    }
    if let Some(skill) = &slot.skill {
        parts.push(mask(skill));
    } else if slot.kind.is_none()
        && let Some(message) = &slot.message
    {
        parts.push(mask(message));
    }
    if slot.milestone {
        parts.push("then pause".to_owned());
    }
    parts.join(", ")
}

pub fn closing(confirmed: Option<&Confirmed>) -> String {
    match confirmed {
        None => "The flow is not confirmed.",
        Some(flow) if flow.needs_contract() => {
            "ok: the flow is confirmed. Tests can be written now. Code waits for a sprint contract: write one, then `harness contract FILE --accept`."
        }
        Some(_) => "ok: the flow is confirmed. It has no plan slot, so it needs no contract.",
    }
    .to_owned()
}

pub fn hand_over(
    proposal: &Proposal,
    other_types: &[WorkType],
    report: &str,
    confirmed: Option<&Confirmed>,
) -> Value {
    let flow = &proposal.flow;
    let roles: Map<String, Value> = flow
        .roles()
        .into_iter()
        .map(|role| (role.name.clone(), json!(role)))
        .collect();
    let modules = proposal
        .modules
        .iter()
        .map(|module| json!({ "name": module.name, "path": module.folder }));
    json!({
        "work_type": proposal.work_type,
        "requirement": proposal.requirement,
        "impact_analysis": report,
        "resolved_slots": proposal.slots(),
        "role_config": roles,
        "overdraft": flow.workflow.overdraft.name(),
        "session_overrides": proposal.overrides.join(", "),
        "total_budget": flow.total(),
        "other_work_types": other_types,
        "modules": modules.collect::<Value>(),
        "impact": proposal.impact,
        "workflow_file": proposal.configured.as_ref().map(|_| &proposal.file),
        "rules": proposal.rulings,
        "confirmed": confirmed.is_some(),
    })
}
