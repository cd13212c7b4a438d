//! A project's workflow, and the flow that it becomes for one piece of work.

pub mod adjust;
pub mod flows;
mod requirement;
pub mod rules;
pub mod skills;
pub mod slot;
pub mod stored;
pub mod work_type;
pub mod workflow;

use std::fmt;

use harness_core::model::text;
use serde::{Serialize, Serializer};

use self::slot::{PLAN, REVIEW, ReviewConfig, Slot, SlotKind};

pub const IMPLEMENT: &str = "implement";
pub const FINISH: &str = "finish";
pub const BUILDER: &str = "builder";

/// A slot of the default workflow, with the defaults of its role.
struct StandardSlot {
    name: &'static str,
    milestone: bool,
    role: &'static str,
    model: &'static str,
    budget: Cents,
}

const STANDARD: [StandardSlot; 4] = [
    StandardSlot {
        name: PLAN,
        milestone: true,
        role: "planner",
        model: "opus",
        budget: Cents(50),
    },
    StandardSlot {
        name: IMPLEMENT,
        milestone: true,
        role: BUILDER,
        model: "sonnet",
        budget: Cents(200),
    },
    StandardSlot {
        name: REVIEW,
        milestone: false,
        role: "critic",
        model: "sonnet",
        budget: Cents(50),
    },
    StandardSlot {
        name: FINISH,
        milestone: true,
        role: "finalizer",
        model: "haiku",
        budget: Cents(20),
    },
];

/// An estimate in US cents. In JSON it is a number of dollars.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cents(pub u64);

impl Cents {
    /// `$0.75`, `0.75`, `2 USD`, `1,5$`. Parts of a cent are dropped.
    pub fn parse(amount: &str) -> Option<Self> {
        let amount = text::narrow(amount).to_lowercase();
        let units = ["$", "usd", "dollars", "dollar", "美元", " "];
        let amount = units
            .iter()
            .fold(amount, |amount, unit| amount.replace(unit, ""));
        let commas_group_thousands = amount
            .split('.')
            .next()?
            .split(',')
            .skip(1)
            .all(|group| group.len() == 3);
        let amount = amount.replace(',', if commas_group_thousands { "" } else { "." });
        let (whole, fraction) = amount.split_once('.').unwrap_or((&amount, ""));
        let digits = format!("{whole}{fraction}");
        let is_number =
            !digits.is_empty() && whole.len() < 10 && digits.bytes().all(|b| b.is_ascii_digit());
        if !is_number {
            return None;
        }
        format!("{whole}{fraction:0<2.2}").parse().ok().map(Self)
    }
}

impl fmt::Display for Cents {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "${}.{:02}", self.0 / 100, self.0 % 100)
    }
}

impl Serialize for Cents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.0 as f64 / 100.0)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorkflowRole {
    #[serde(skip)]
    pub name: String,
    pub model: String,
    pub budget: Cents,
}

impl WorkflowRole {
    /// The role as it is when nothing configures it.
    pub fn standard(name: &str) -> Self {
        let (model, budget) = match STANDARD.iter().find(|slot| slot.role == name) {
            Some(slot) => (slot.model, slot.budget),
            None => ("sonnet", Cents(50)),
        };
        Self {
            name: name.to_owned(),
            model: model.to_owned(),
            budget,
        }
    }
}

/// What happens when a role would go over its budget.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Overdraft {
    Ask,
    Allow,
    Deny,
}

impl Overdraft {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Allow => "allow",
            Self::Deny => "deny",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        [Self::Ask, Self::Allow, Self::Deny]
            .into_iter()
            .find(|policy| name.eq_ignore_ascii_case(policy.name()))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Workflow {
    /// The roles that are configured. Any other is [`WorkflowRole::standard`].
    pub roles: Vec<WorkflowRole>,
    pub overdraft: Overdraft,
    pub slots: Vec<Slot>,
    pub rules: Vec<String>,
}

impl Default for Workflow {
    fn default() -> Self {
        let slots = STANDARD
            .iter()
            .map(|slot| Slot {
                milestone: slot.milestone,
                ..Slot::work(slot.name, skills::preferred(slot.name), slot.role)
            })
            .collect();
        Self {
            roles: Vec::new(),
            overdraft: Overdraft::Ask,
            slots,
            rules: Vec::new(),
        }
    }
}

impl Workflow {
    pub fn role(&self, name: &str) -> WorkflowRole {
        self.roles
            .iter()
            .find(|role| role.name == name)
            .cloned()
            .unwrap_or_else(|| WorkflowRole::standard(name))
    }
}

impl Slot {
    pub fn work(name: &str, skill: Option<&str>, role: &str) -> Self {
        Self {
            name: name.to_owned(),
            skill: skill.map(str::to_owned),
            role: Some(role.to_owned()),
            ..Self::default()
        }
    }

    pub fn checkpoint(name: &str, message: &str) -> Self {
        Self {
            name: name.to_owned(),
            kind: Some(SlotKind::Checkpoint),
            message: Some(message.to_owned()),
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    First,
    Before(String),
    After(String),
}

#[derive(Debug, Clone)]
struct FlowStep {
    slot: Slot,
    /// A skipped slot keeps its place, for what is inserted next to it.
    skipped: bool,
    inserted: Option<Place>,
}

impl FlowStep {
    fn has_role(&self, role: &str) -> bool {
        self.slot.role.as_deref() == Some(role)
    }
}

#[derive(Debug, Clone)]
pub struct Flow {
    steps: Vec<FlowStep>,
    /// The workflow, with the roles and the policy as adjusted.
    pub workflow: Workflow,
    /// The total that the roles' budgets are scaled to.
    pub limit: Option<Cents>,
}

impl Flow {
    pub fn new(workflow: &Workflow) -> Self {
        let mut steps: Vec<FlowStep> = workflow
            .slots
            .iter()
            .map(|slot| FlowStep {
                slot: slot.clone(),
                skipped: false,
                inserted: None,
            })
            .collect();
        // Rules may name a standard slot that the workflow leaves out.
        let mut next = 0;
        for slot in Workflow::default().slots {
            if let Some(at) = steps.iter().position(|step| step.slot.name == slot.name) {
                next = at;
            } else {
                steps.insert(
                    next,
                    FlowStep {
                        slot,
                        skipped: true,
                        inserted: None,
                    },
                );
            }
            next += 1;
        }
        Self {
            steps,
            workflow: workflow.clone(),
            limit: None,
        }
    }

    pub fn slots(&self) -> Vec<Slot> {
        let mut slots: Vec<Slot> = self
            .steps
            .iter()
            .filter(|step| !step.skipped)
            .map(|step| step.slot.clone())
            .collect();
        for slot in slots.iter_mut().filter(|slot| slot.name == REVIEW) {
            slot.review_config.get_or_insert_with(ReviewConfig::default);
        }
        slots
    }

    /// The roles that are still in the flow, with their share of the limit.
    pub fn roles(&self) -> Vec<WorkflowRole> {
        let mut roles: Vec<WorkflowRole> = Vec::new();
        for name in self.slots().iter().filter_map(|slot| slot.role.as_deref()) {
            if roles.iter().all(|role| role.name != name) {
                roles.push(self.workflow.role(name));
            }
        }
        let sum: u128 = roles.iter().map(|role| u128::from(role.budget.0)).sum();
        if let Some(Cents(limit)) = self.limit
            && sum > 0
        {
            for role in &mut roles {
                role.budget = Cents((u128::from(role.budget.0) * u128::from(limit) / sum) as u64);
            }
        }
        roles
    }

    pub fn total(&self) -> Cents {
        Cents(self.roles().iter().map(|role| role.budget.0).sum())
    }

    /// Writes each role's current share of the limit into the workflow, as the role's own budget.
    pub fn pin_budgets(&mut self) {
        for role in self.roles() {
            self.set_role(role);
        }
    }

    pub fn set_role(&mut self, role: WorkflowRole) {
        self.workflow.roles.retain(|known| known.name != role.name);
        self.workflow.roles.push(role);
    }

    /// The slot that a person means by this word: its own name, or its role's.
    pub fn slot(&self, word: &str) -> Result<&Slot, String> {
        self.position(word).map(|at| &self.steps[at].slot)
    }

    fn position(&self, word: &str) -> Result<usize, String> {
        let lower = word.to_lowercase();
        self.find_step(|step| step.slot.name.to_lowercase() == lower)
            .or_else(|| self.find_step(|step| step.has_role(&lower) && !step.skipped))
            .or_else(|| self.find_step(|step| step.has_role(&lower)))
            .ok_or_else(|| format!("there is no slot `{word}`"))
    }

    fn find_step(&self, is_wanted: impl Fn(&FlowStep) -> bool) -> Option<usize> {
        self.steps.iter().position(is_wanted)
    }

    pub fn skip(&mut self, name: &str) -> Result<(), String> {
        let at = self.position(name)?;
        self.steps[at].skipped = true;
        Ok(())
    }

    /// Adds a slot. If the flow already has a slot of that name, that slot keeps its place and is
    /// no longer skipped.
    pub fn insert(&mut self, slot: Slot, place: &Place) -> Result<(), String> {
        if let Some(step) = self
            .steps
            .iter_mut()
            .find(|step| step.slot.name.eq_ignore_ascii_case(&slot.name))
        {
            step.skipped = false;
            return Ok(());
        }
        let mut at = match place {
            Place::First => 0,
            Place::Before(anchor) => self.position(anchor)?,
            Place::After(anchor) => self.position(anchor)? + 1,
        };
        // Slots inserted at one place stand in the order in which they were asked for.
        at += self.steps[at..]
            .iter()
            .take_while(|step| step.inserted.as_ref() == Some(place))
            .count();
        self.steps.insert(
            at,
            FlowStep {
                slot,
                skipped: false,
                inserted: Some(place.clone()),
            },
        );
        Ok(())
    }
}
