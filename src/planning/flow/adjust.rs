//! What a person may change about a flow before saying yes.

use super::rules::{self, SlotAction, wordings};
use super::slot::Slot;
use super::{Cents, FINISH, Flow, Overdraft, Place, WorkflowRole};

wordings! {
    TOTAL = concat!(
        r"(?:总?预算 *(?:控制在|限制在|不超过|改[为成]|为)?|(?:keep |set |cap |limit )?(?:the )?(?:total budget|total|budget)",
        r"(?: (?:to|under|within|of|at))?|(?:общий )?бюджет(?: до)?)[ :=]*(.+?) *(?:以内|内)?",
    );
    BUDGET = r"(<name>)(?:'s)? *的?(?:预算|budget|бюджет)(?: to|改[为成])?[ :=]*(.+)";
    OVERDRAFT = r"(?:overdraft|透支|超支|перерасход)[ :=]*(<name>)";
    MODEL =
        r"(?<role><name>) *(?:[改使]?用|换成| uses? | model[ :=]| использует | на |=) *(?<model>[a-z][a-z0-9._:/\[\]-]*)(?: *模型)?";
    MODEL_FIRST = r"use (?<model>[^ ]+) for (?:the )?(?<role><name>)";
    SAVE = r"保存(?:这次的?)?(?:配置)?|save(?: (?:this|it|the))?(?: (?:config|configuration|flow))?|сохрани(?:ть)?(?: настройки)?";
}

#[derive(Debug, Clone, PartialEq)]
pub enum Adjustment {
    Slots(SlotAction),
    Model { role: String, model: String },
    Budget { role: String, budget: Cents },
    Total(Cents),
    Overdraft(Overdraft),
    Save,
}

/// The adjustments in a line, or `None` if any part of it is not understood.
pub fn parse(text: &str) -> Option<Vec<Adjustment>> {
    rules::clauses(&rules::tidy(text), parse_clause)
}

fn parse_clause(text: &str) -> Option<Adjustment> {
    if let Some(action) = SlotAction::parse(text) {
        return Some(Adjustment::Slots(action));
    }
    if let Some(found) = TOTAL.captures(text)
        && let Some(total) = Cents::parse(found.group(1))
    {
        return Some(Adjustment::Total(total));
    }
    if let Some(found) = BUDGET.captures(text)
        && let Some(budget) = Cents::parse(found.group(2))
    {
        let role = found.group(1).to_lowercase();
        return Some(Adjustment::Budget { role, budget });
    }
    if let Some(found) = OVERDRAFT.captures(text)
        && let Some(policy) = Overdraft::parse(found.group(1))
    {
        return Some(Adjustment::Overdraft(policy));
    }
    if let Some(found) = MODEL_FIRST.captures(text).or_else(|| MODEL.captures(text)) {
        return Some(Adjustment::Model {
            role: found.name("role")?.to_lowercase(),
            model: found.name("model")?.to_lowercase(),
        });
    }
    SAVE.is_match(text).then_some(Adjustment::Save)
}

/// Changes the flow, and returns a short note of the change. The caller handles `Save`.
pub fn apply(flow: &mut Flow, adjustment: &Adjustment) -> Result<Option<String>, String> {
    let note = match adjustment {
        Adjustment::Save => return Ok(None),
        Adjustment::Slots(action) => return change_slots(flow, action),
        Adjustment::Model { role, model } => {
            let old = role_named(flow, role)?;
            let note = format!("{} {} → {model}", old.name, old.model);
            flow.set_role(WorkflowRole {
                model: model.clone(),
                ..old
            });
            note
        }
        Adjustment::Budget { role, budget } => {
            role_named(flow, role)?;
            // The other roles keep the shares that were shown, and this one gets just what was
            // asked.
            flow.pin_budgets();
            flow.limit = None;
            let old = role_named(flow, role)?;
            let note = format!("{} {} → {budget}", old.name, old.budget);
            flow.set_role(WorkflowRole {
                budget: *budget,
                ..old
            });
            note
        }
        Adjustment::Total(total) => {
            flow.limit = Some(*total);
            format!("total budget {total}")
        }
        Adjustment::Overdraft(policy) => {
            flow.workflow.overdraft = *policy;
            format!("overdraft {}", policy.name())
        }
    };
    Ok(Some(note))
}

fn role_named(flow: &Flow, word: &str) -> Result<WorkflowRole, String> {
    let name = flow.slot(word).ok().and_then(|slot| slot.role.as_deref());
    name.map(|name| flow.workflow.role(name))
        .ok_or_else(|| format!("there is no role `{word}`"))
}

fn change_slots(flow: &mut Flow, action: &SlotAction) -> Result<Option<String>, String> {
    let before = flow.slots();
    let action = match action {
        SlotAction::Insert(slot, Place::First) => {
            SlotAction::Insert(slot.clone(), usual_place(&before, slot))
        }
        other => other.clone(),
    };
    rules::apply(flow, &[action])?;
    let after = flow.slots();
    let mut notes = Vec::new();
    for slot in before.iter().filter(|slot| !after.contains(slot)) {
        notes.push(format!("{} skipped", slot.name));
    }
    for slot in after.iter().filter(|slot| !before.contains(slot)) {
        notes.push(format!("{} added", slot.name));
    }
    if notes.is_empty() {
        return Ok(None);
    }
    Ok(Some(notes.join(", ")))
}

/// A new slot goes after the last slot of the same role, or else before the finish.
fn usual_place(slots: &[Slot], new: &Slot) -> Place {
    let related = slots
        .iter()
        .rfind(|slot| slot.role.is_some() && slot.role == new.role);
    related.map_or_else(
        || Place::Before(FINISH.to_owned()),
        |slot| Place::After(slot.name.clone()),
    )
}
