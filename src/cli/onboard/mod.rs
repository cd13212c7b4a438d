//! `harness onboard`.

mod page;

use std::path::Path;

use anyhow::Result;
use harness_core::model::refusal::refusal;
use harness_core::model::text;
use harness_core::read::secrets::{excerpt, mask};
use harness_gate::session::contract;
use harness_gate::sys::project;
use serde_json::json;

use super::{Exit, ask, kit, term};
use crate::planning::flow::adjust::{self, Adjustment};
use crate::planning::flow::rules::SlotAction;
use crate::planning::flow::slot::Slot;
use crate::planning::flow::work_type::{self, WorkType};
use crate::planning::flow::{BUILDER, flows};
use crate::planning::onboard::Proposal;
use crate::planning::onboard::module::ProjectModule;
use crate::planning::onboard::project_scan::ProjectScan;

const EXAMPLES: &str = "\
Examples:
  harness onboard \"add refunds to the order API\"
  harness onboard \"修一下登录超时\" --yes --json
  harness onboard \"rounding of totals\" --type bugfix --module billing --yes
  harness onboard \"add refunds\" --adjust \"skip review\" --adjust \"total budget $2\" --yes --save
  harness onboard --cancel

Exit status: 0 confirmed or cancelled, 1 a question is open or the flow was declined, 2 invalid input.";

const ADJUSTMENTS: &str = "\"skip review\", \"planner uses sonnet\", \"total budget $2\", \"add load test after implement\", \"save\"";

const MENU: [(WorkType, &str); 4] = [
    (WorkType::NewFeature, "new-feature (the whole flow)"),
    (WorkType::Bugfix, "bugfix (no plan, straight to the code)"),
    (WorkType::Refactor, "refactor (tidying or optimising)"),
    (WorkType::NewModule, "new-module (a module or a service)"),
];

/// Show which files a task will touch, and suggest the steps for it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct OnboardArgs {
    /// What is to be done, in Chinese, English or Russian
    requirement: Vec<String>,
    /// new-feature, bugfix, refactor, new-module, new-project, config-change, docs-only or
    /// dependency-upgrade
    #[arg(long = "type", value_name = "TYPE", value_parser = parse_type)]
    work_type: Option<WorkType>,
    /// A module's name, a folder, or `all`; may be repeated
    #[arg(long, value_name = "NAME")]
    module: Vec<String>,
    /// Change the flow for this once, as in "skip review"; may be repeated
    #[arg(long, value_name = "TEXT")]
    adjust: Vec<String>,
    /// Confirm the flow, and the diff of --save, without being asked
    #[arg(long, short)]
    yes: bool,
    /// Write the roles and slots to .harness/workflow/dev.md, after showing the diff
    #[arg(long)]
    save: bool,
    /// Drop the confirmed flow, and the contract that was accepted for it
    #[arg(long, conflicts_with_all = ["requirement", "work_type", "module", "adjust", "save"])]
    cancel: bool,
    /// The session that the flow is for; by default the one this runs in, or else every session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn parse_type(name: &str) -> Result<WorkType, String> {
    WorkType::parse(name).ok_or_else(|| {
        format!(
            "the types are {}",
            WorkType::all().map(WorkType::name).join(", ")
        )
    })
}

pub fn run(args: OnboardArgs) -> Result<Exit> {
    let here = project::working_folder()?;
    let root = project::root_above(&here);
    let session = super::session::acting(args.session.as_deref());
    if args.cancel {
        return cancel(&root, session.as_deref(), args.json);
    }
    let mut requirement = args.requirement.join(" ").trim().to_owned();
    if requirement.is_empty() {
        requirement = ask::text("What is to be done?", None, "harness onboard REQUIREMENT")?;
    }
    let mut types = work_type::infer(&requirement);
    let work_type = match args.work_type.or(types.first().copied()) {
        Some(work_type) => work_type,
        None => ask_type()?,
    };
    types.retain(|other| *other != work_type);
    let scan = ProjectScan::of(&root, &requirement, work_type)?;
    let modules = choose_modules(&scan, &args.module, &here, work_type)?;
    let mut proposal = Proposal::new(
        &root,
        &scan,
        &requirement,
        work_type,
        modules,
        kit().host.skills(&root),
    )?;
    let wants_saving = apply_adjustments(&mut proposal, &args.adjust)? || args.save;

    // A person must see what they are asked about, wherever stdout goes.
    let converses = ask::is_possible() && !args.yes;
    let show = if converses { term::err } else { term::out };
    let report = page::impact(&proposal, &types);
    if converses || !args.json {
        show(&format!("{report}\n\n{}", page::flow(&proposal)));
    }
    let mut agreed = if args.yes {
        Ok(true)
    } else {
        converse(&mut proposal)
    };
    let mut confirmed = None;
    if wants_saving && !matches!(agreed, Ok(false)) {
        agreed = save(&proposal, args.yes).and(agreed);
    }
    if matches!(agreed, Ok(true)) {
        confirmed = Some(proposal.confirm(session.as_deref())?);
    }
    if args.json {
        term::json(&page::hand_over(
            &proposal,
            &types,
            &report,
            confirmed.as_ref(),
        ))?;
    }
    agreed?;
    let closing = if args.json { term::err } else { show };
    if !args.json || converses {
        closing(&page::closing(confirmed.as_ref()));
    }
    Ok(if confirmed.is_some() {
        Exit::Fine
    } else {
        Exit::Warning
    })
}

/// Applies each `--adjust`. Returns whether one of them asks to save the flow.
fn apply_adjustments(proposal: &mut Proposal, texts: &[String]) -> Result<bool> {
    let mut wants_saving = false;
    for text in texts {
        let applied =
            parse_adjustments(text).and_then(|parsed| proposal.adjust(&parsed).map(|()| parsed));
        let hint = format!("an adjustment reads like {ADJUSTMENTS}");
        let adjustments =
            applied.map_err(|why| refusal(format!("cannot apply `{text}`: {why}"), hint))?;
        wants_saving |= adjustments.contains(&Adjustment::Save);
    }
    Ok(wants_saving)
}

fn cancel(root: &Path, session: Option<&str>, json: bool) -> Result<Exit> {
    let cancelled = flows::cancel(root, session)?;
    let contracts = contract::cancel(kit(), root, session)?;
    let others = if session.is_none() {
        flows::sessions(root)
    } else {
        Vec::new()
    };
    if json {
        term::json(&json!({ "cancelled": cancelled, "contracts": contracts }))?;
    } else {
        term::out(if cancelled {
            "ok: the flow is dropped"
        } else {
            "No flow is confirmed here."
        });
        for file in &contracts {
            term::out(&format!("ok: cancelled the contract {file}"));
        }
    }
    if !others.is_empty() {
        let others = text::list(&others, 8);
        term::err(&format!(
            "note: these sessions have their own, which `--cancel --session ID` drops: {others}"
        ));
    }
    Ok(Exit::Fine)
}

fn ask_type() -> Result<WorkType> {
    let options = MENU.map(|(_, description)| description);
    let chosen = ask::choice("What kind of work is this?", &options, None, "--type TYPE")?;
    Ok(MENU[chosen].0)
}

/// The modules that the change goes into: those named by `--module`, the evident ones, or else the
/// person's choice.
fn choose_modules(
    scan: &ProjectScan,
    named: &[String],
    here: &Path,
    work_type: WorkType,
) -> Result<Vec<ProjectModule>> {
    if !named.is_empty() {
        let mut modules = Vec::new();
        for name in named {
            modules.extend(modules_called(scan, name, here)?);
        }
        return Ok(modules);
    }
    let own = own_modules(scan);
    // What does not exist yet is in none of the modules.
    if matches!(work_type, WorkType::NewModule | WorkType::NewProject) && own.len() > 1 {
        return Ok(Vec::new());
    }
    if let Some(evident) = scan.evident_modules(here) {
        return Ok(evident);
    }
    let mut options: Vec<String> = own.iter().map(describe_module).collect();
    options.extend(["all of them".into(), "another folder".into()]);
    let chosen = ask::choice(
        "Where does this change go?",
        &options,
        None,
        "--module NAME",
    )?;
    if let Some(module) = own.get(chosen) {
        return Ok(vec![module.clone()]);
    }
    if chosen == own.len() {
        return Ok(own);
    }
    let folder = ask::text("Which folder?", None, "--module FOLDER")?;
    modules_called(scan, &folder, here)
}

fn own_modules(scan: &ProjectScan) -> Vec<ProjectModule> {
    scan.modules
        .iter()
        .filter(|module| !module.is_package)
        .cloned()
        .collect()
}

/// `name` is a module, a folder or `all`.
fn modules_called(scan: &ProjectScan, name: &str, here: &Path) -> Result<Vec<ProjectModule>> {
    if let Some(module) = scan.module_called(name, here) {
        return Ok(vec![module]);
    }
    if name.eq_ignore_ascii_case("all") {
        return Ok(own_modules(scan));
    }
    let mut known: Vec<&str> = scan
        .modules
        .iter()
        .map(|module| module.name.as_str())
        .collect();
    known.push("all");
    let hint = format!(
        "name a folder of the project, or one of: {}",
        text::list(&known, 12)
    );
    Err(refusal(format!("there is no module `{name}`"), hint))
}

fn describe_module(module: &ProjectModule) -> String {
    match &module.purpose {
        Some(purpose) => format!("{} ({})", module.name, excerpt(purpose, 60)),
        None => module.name.clone(),
    }
}

fn parse_adjustments(text: &str) -> Result<Vec<Adjustment>, String> {
    adjust::parse(text).ok_or_else(|| "its wording is not understood".to_owned())
}

/// Takes adjustments until the person says yes or no.
fn converse(proposal: &mut Proposal) -> Result<bool> {
    let question = format!("Start with this flow? Say y or n, or adjust it:\n  {ADJUSTMENTS}");
    loop {
        let answer = ask::text(&question, None, "--yes")?;
        if let Some(agreed) = ask::yes_or_no(&answer) {
            return Ok(agreed);
        }
        let mut adjustments = parse_adjustments(&answer);
        for adjustment in adjustments.iter_mut().flatten() {
            if let Adjustment::Slots(SlotAction::Insert(slot, _)) = adjustment
                && slot.skill.is_none()
                && proposal.flow.slot(&slot.name).is_err()
            {
                ask_for_skill(slot)?;
            }
        }
        match adjustments.and_then(|parsed| proposal.adjust(&parsed).map(|()| parsed)) {
            Err(why) => term::err(&format!("warning: not applied: {}", mask(&why))),
            Ok(parsed) if parsed.contains(&Adjustment::Save) => save(proposal, false)?,
            Ok(_) => term::err(&format!("\n{}", page::flow(proposal))),
        }
    }
}

fn ask_for_skill(slot: &mut Slot) -> Result<()> {
    let flag = "--adjust \"add STEP with skill SKILL and role ROLE\"";
    let skill = ask::text(
        &format!(
            "Which skill does `{}`? Enter alone makes it a checkpoint.",
            slot.name
        ),
        Some(""),
        flag,
    )?;
    if !skill.is_empty() {
        *slot = Slot::work(
            &slot.name,
            Some(&skill),
            &ask::text("Which role?", Some(BUILDER), flag)?.to_lowercase(),
        );
    }
    Ok(())
}

fn save(proposal: &Proposal, yes: bool) -> Result<()> {
    let saving = proposal.saving()?;
    let file = &proposal.file;
    if saving.diff.is_empty() {
        term::err(&format!("note: {file} already says this"));
        return Ok(());
    }
    for (slots, verb) in [
        (&saving.always_skipped, "drops"),
        (&saving.always_added, "adds"),
    ] {
        if !slots.is_empty() {
            term::err(&format!(
                "warning: saving {verb} {} for all work, not only for this",
                slots.join(", ")
            ));
        }
    }
    term::err(&mask(&saving.diff));
    if yes || ask::confirm(&format!("Write this to {file}?"), false, "--yes")? {
        saving.write()?;
        term::err(&format!("ok: saved to {file}"));
    }
    Ok(())
}
