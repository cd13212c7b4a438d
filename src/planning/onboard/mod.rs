//! `onboard`: from a requirement to a flow that is ready to be confirmed.

pub mod codeowners;
pub mod git_log;
pub mod impact;
pub mod module;
pub mod module_context;
pub mod outline;
pub mod project_scan;
pub mod rank;
pub mod terms;
pub mod vocabulary;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use harness_core::model::refusal::refusal;
use harness_core::model::{path, text};
use harness_gate::sys::files;

use self::impact::Impact;
use self::module::ProjectModule;
use self::project_scan::ProjectScan;
use super::flow::adjust::{self, Adjustment};
use super::flow::rules::{self, RuleFacts, RuleResult};
use super::flow::slot::{Confirmed, PLAN, ReviewConfig, Slot};
use super::flow::work_type::WorkType;
use super::flow::{Flow, Place, Workflow, flows, skills, workflow};
use super::kickoff;

pub struct Proposal {
    root: PathBuf,
    pub requirement: String,
    pub work_type: WorkType,
    pub modules: Vec<ProjectModule>,
    pub impact: Impact,
    /// The workflow's file from the project's root: where it is, or where it would be saved.
    pub file: String,
    /// `None` if the defaults hold.
    pub configured: Option<Workflow>,
    pub flow: Flow,
    pub rulings: Vec<RuleResult>,
    /// The slots as the work type and the rules left them.
    ruled_slots: Vec<Slot>,
    /// What was adjusted by hand.
    pub overrides: Vec<String>,
    /// The names of the installed skills.
    skills: Vec<String>,
}

/// A change to the workflow's file that is yet to be made.
pub struct PendingSave {
    path: PathBuf,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
    /// Empty if the file already says this.
    pub diff: String,
    /// The slots that only this work skips or adds, which saving would skip or add for all work.
    pub always_skipped: Vec<String>,
    pub always_added: Vec<String>,
}

impl Proposal {
    pub fn new(
        root: &Path,
        scan: &ProjectScan,
        requirement: &str,
        work_type: WorkType,
        modules: Vec<ProjectModule>,
        skills: Vec<String>,
    ) -> Result<Self> {
        let mut impact = scan.impact(&modules);
        let file = workflow_file(root, modules.first().map_or("", |module| &module.folder));
        let configured = match files::read_text(&root.join(&file))? {
            Some(markdown) => workflow::parse(&markdown).map_err(|cause| {
                refusal(
                    format!("{file}, {cause}"),
                    "correct it and run the command again; the file is unchanged",
                )
            })?,
            None => None,
        };
        let changes_interface = impact.interfaces.iter().any(|interface| interface.shared);
        let facts = RuleFacts {
            requirement,
            work_type,
            changes_interface,
        };
        let (mut flow, rulings) = rules::resolve(&configured.clone().unwrap_or_default(), &facts);
        if let Err(fault) = add_kickoff_slots(&mut flow, root) {
            let risk = format!("the flow lacks what the kickoff asks for: {fault:#}");
            impact.risks.push(risk);
        }
        let ruled_slots = flow.slots();
        Ok(Self {
            root: root.to_owned(),
            requirement: requirement.to_owned(),
            work_type,
            modules,
            impact,
            file,
            configured,
            flow,
            rulings,
            ruled_slots,
            overrides: Vec::new(),
            skills,
        })
    }

    /// The slots, fitted to the skills that are installed here. The workflow's file is shared by
    /// the team, so it is saved without this fitting.
    pub fn slots(&self) -> Vec<Slot> {
        self.flow
            .slots()
            .into_iter()
            .map(|slot| skills::fit(slot, &self.skills))
            .collect()
    }

    /// Makes all of the adjustments, or says why it made none.
    pub fn adjust(&mut self, adjustments: &[Adjustment]) -> Result<(), String> {
        let mut flow = self.flow.clone();
        let mut notes = Vec::new();
        for adjustment in adjustments {
            notes.extend(adjust::apply(&mut flow, adjustment)?);
        }
        self.flow = flow;
        self.overrides.extend(notes);
        Ok(())
    }

    pub fn saving(&self) -> Result<PendingSave> {
        let configured = self.configured.clone().unwrap_or_default();
        let wanted = self.workflow_to_save(&configured);
        let path = self.root.join(&self.file);
        let before = files::read(&path)?;
        let old = before.as_deref().map(text::decode);
        let new = workflow::save::rewrite(old.as_deref(), &wanted)
            .with_context(|| format!("cannot save to {}, so it is unchanged", self.file))?;
        let old = old.unwrap_or_default();
        let diff = similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header(&self.file, &self.file)
            .to_string();
        let after =
            encoded_like(before.as_deref().unwrap_or_default(), &new).with_context(|| {
                format!(
                    "cannot save to {}: it is not UTF-8, so it is unchanged",
                    self.file
                )
            })?;
        let mut always_skipped = names_missing_from(&self.ruled_slots, &configured.slots);
        always_skipped.retain(|name| !has_slot(&wanted.slots, name));
        let mut always_added = names_missing_from(&configured.slots, &self.ruled_slots);
        always_added.retain(|name| has_slot(&wanted.slots, name));
        Ok(PendingSave {
            path,
            before,
            after,
            diff,
            always_skipped,
            always_added,
        })
    }

    fn workflow_to_save(&self, configured: &Workflow) -> Workflow {
        let mut flow = self.flow.clone();
        flow.pin_budgets();
        let mut slots = flow.slots();
        // The thresholds that every review gets need no saving.
        for slot in &mut slots {
            if !configured.slots.contains(slot) {
                slot.review_config
                    .take_if(|config| *config == ReviewConfig::default());
            }
        }
        Workflow {
            slots,
            ..flow.workflow
        }
    }

    pub fn confirm(&self, session: Option<&str>) -> Result<Confirmed> {
        flows::confirm(
            &self.root,
            session,
            &self.requirement,
            self.work_type,
            self.slots(),
        )
    }
}

impl PendingSave {
    pub fn write(&self) -> Result<()> {
        if files::read(&self.path)? != self.before {
            return Err(refusal(
                format!("{} changed since the diff was made", self.path.display()),
                "save again",
            ));
        }
        files::write(&self.path, &self.after)
    }
}

fn has_slot(slots: &[Slot], name: &str) -> bool {
    slots.iter().any(|slot| slot.name == name)
}

/// The names of the `candidates` that `slots` lacks.
fn names_missing_from(slots: &[Slot], candidates: &[Slot]) -> Vec<String> {
    candidates
        .iter()
        .filter(|candidate| !has_slot(slots, &candidate.name))
        .map(|candidate| candidate.name.clone())
        .collect()
}

/// Adds a slot after the plan for each switch that the project's kickoff turned on, such as
/// `red-team`. The slots keep their order.
fn add_kickoff_slots(flow: &mut Flow, root: &Path) -> Result<()> {
    if !has_slot(&flow.slots(), PLAN) {
        return Ok(());
    }
    for slot in kickoff::slots_after_a_plan(root)? {
        flow.insert(slot, &Place::After(PLAN.to_owned()))
            .map_err(anyhow::Error::msg)?;
    }
    Ok(())
}

/// The nearest workflow from the module up. If there is none, it belongs in the module.
fn workflow_file(root: &Path, module: &str) -> String {
    let mut folder = module;
    loop {
        let file = path::join(folder, workflow::FILE);
        if root.join(&file).exists() {
            return file;
        }
        if folder.is_empty() {
            return path::join(module, workflow::FILE);
        }
        folder = path::parent(folder);
    }
}

/// The text in the same encoding as `original`. `None` if that is neither UTF-8 nor UTF-16.
fn encoded_like(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    match original {
        [0xFF, 0xFE, ..] => Some(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        [0xFE, 0xFF, ..] => Some(marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        _ if str::from_utf8(original).is_err() => None,
        [0xEF, 0xBB, 0xBF, ..] => Some(marked.into_bytes()),
        _ => Some(text.as_bytes().to_vec()),
    }
}
