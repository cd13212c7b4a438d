//! `harness kickoff`.

use anyhow::{Context, Result};
use harness_core::read::secrets::{excerpt, mask};
use serde_json::json;

use super::{Exit, ask, term};
use crate::planning::kickoff::choices::{
    self, ADR, DEFAULT_DEPTH, DESIGN_FROM, KickoffRequest, KickoffSwitch, ProjectType, RED_TEAM,
    RISK_REGISTER,
};
use crate::planning::kickoff::documents::{checkpoints, request};
use crate::planning::kickoff::{self, KickoffResult, REQUEST_FILE};

const EXAMPLES: &str = "\
Examples:
  harness kickoff                                   Read .agent/metaagent-request.md, or ask
  harness kickoff --goal \"a calculator\" --defaults  Ask nothing
  harness kickoff --goal \"a shop\" --type new --depth 8 --adr no --defaults --json

Exit status: 0 done, 1 a question has no answer, 2 a file cannot be read.";

const TYPE_QUESTION: &str = "Is the project new, or is there code already?\n  \
    new, existing, scaffold (a skeleton with no real code), or default to let the analysis tell";
const DEPTH_QUESTION: &str = "How deep should the preparation go?
  1-2   Scaffold  the structure and empty modules
  3-4   Light     a quick design and tasks
  5-6   Standard  every phase, with acceptance criteria
  7-8   Deep      and decision records, a risk register, a second architecture
  9-10  Maximum   and a red team's review, invariants as tests";

/// Each switch with its question and its flag. A question is asked only at a depth that allows the
/// switch.
const SWITCH_QUESTIONS: [(KickoffSwitch, &str, &str); 3] = [
    (ADR, "Keep architecture decision records (ADR)?", "--adr"),
    (RISK_REGISTER, "Keep a risk register?", "--risk-register"),
    (RED_TEAM, "Hold a red team's review?", "--red-team"),
];

/// Choose how much planning a project needs, and write that to .agent/
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct KickoffArgs {
    /// What the work is for
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// new, existing, scaffold or default
    #[arg(long = "type", value_name = "TYPE", value_parser = project_type)]
    project_type: Option<ProjectType>,
    /// From 1 to 10, or default, which is 4
    #[arg(long, value_name = "N", value_parser = depth)]
    depth: Option<u8>,
    /// Architecture decision records; from depth 7
    #[arg(long, value_name = "yes|no", value_parser = yes_or_no)]
    adr: Option<bool>,
    /// A risk register; from depth 7
    #[arg(long, value_name = "yes|no", value_parser = yes_or_no)]
    risk_register: Option<bool>,
    /// A red team's review; from depth 9
    #[arg(long, value_name = "yes|no", value_parser = yes_or_no)]
    red_team: Option<bool>,
    /// Take the default for every question that no flag answers
    #[arg(long)]
    defaults: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn project_type(answer: &str) -> Result<ProjectType> {
    ProjectType::named(answer).context("the type is new, existing, scaffold or default")
}

fn depth(answer: &str) -> Result<u8> {
    Ok(request::depth(answer)?.unwrap_or(DEFAULT_DEPTH))
}

fn yes_or_no(answer: &str) -> Result<bool> {
    request::switch(answer)?.context("the answer is yes or no")
}

pub fn run(args: KickoffArgs) -> Result<Exit> {
    let answers = SWITCH_QUESTIONS
        .iter()
        .zip([args.adr, args.risk_register, args.red_team]);
    let flags = KickoffRequest {
        goal: args.goal.as_deref().and_then(choices::goal),
        project_type: args.project_type,
        depth: args.depth,
        switches: answers
            .filter_map(|((switch, ..), answer)| Some((switch.key, answer?)))
            .collect(),
        rows_off: Vec::new(),
    };
    let found = kickoff::find()?;
    let request = match found.request.clone() {
        Some(written) => flags.or(written),
        None if args.defaults => flags,
        None => interview(flags, found.earlier_goal())?,
    };
    let overruled = found.request.as_ref().is_some_and(|written| {
        written.resolve() != request.resolve() || written.goal != request.goal
    });
    let done = found.carry_out(request)?;
    if args.json {
        term::json(&json!({
            "config": checkpoints::config(&done.config),
            "project_type": done.config.project_type,
            "lowered": done.config.lowered.iter().map(|switch| switch.key).collect::<Vec<_>>(),
            "skipped_phases": done.config.skipped_phases,
            "phases": done.phases,
            "goal": done.goal,
            "created": done.created,
            "updated": done.updated,
        }))?;
    } else {
        term::out(&page(&done));
    }
    if overruled {
        term::err(&format!(
            "note: the flags overrule {REQUEST_FILE} for this run only; edit it to keep them"
        ));
    }
    Ok(Exit::Fine)
}

/// Asks what the flags leave open.
fn interview(mut request: KickoffRequest, earlier_goal: Option<String>) -> Result<KickoffRequest> {
    if request.goal.is_none() {
        request.goal = earlier_goal;
    }
    while request.goal.is_none() {
        let answer = ask::text("What is the goal of the work?", None, "--goal TEXT")?;
        request.goal = choices::goal(&answer);
        if request.goal.is_none() {
            term::err("warning: the goal has no default; say it in your own words");
        }
    }
    if request.project_type.is_none() {
        request.project_type = Some(until_understood(
            TYPE_QUESTION,
            "--type TYPE",
            project_type,
        )?);
    }
    let depth = match request.depth {
        Some(depth) => depth,
        None => until_understood(DEPTH_QUESTION, "--depth N", depth)?,
    };
    request.depth = Some(depth);
    for (switch, question, flag) in SWITCH_QUESTIONS {
        if depth >= switch.allowed_from && request.answer(&switch).is_none() {
            let question = format!("{question} (yes or no; the default is yes)");
            let answer = until_understood(&question, &format!("{flag} yes|no"), request::switch)?;
            request.switches.extend(answer.map(|on| (switch.key, on)));
        }
    }
    Ok(request)
}

fn until_understood<T>(question: &str, flag: &str, read: fn(&str) -> Result<T>) -> Result<T> {
    loop {
        match read(&ask::text(
            question,
            Some("default"),
            &format!("{flag}` or `--defaults"),
        )?) {
            Ok(answer) => return Ok(answer),
            Err(cause) => term::err(&format!("warning: {}", mask(&cause.to_string()))),
        }
    }
}

fn page(done: &KickoffResult) -> String {
    let config = &done.config;
    let goal = if done.goal.is_empty() {
        format!("none yet; write it into {REQUEST_FILE}")
    } else {
        excerpt(&done.goal, 200)
    };
    let switched_on: Vec<&str> = config.on.iter().map(|switch| switch.key).collect();
    let to_do: Vec<&str> = done.phases.iter().map(|phase| phase.name).collect();
    let mut lines = vec![
        format!("Goal: {goal}"),
        format!(
            "Project: {}, at depth {}",
            config.project_type.name(),
            config.depth
        ),
        format!("Switched on: {}", list_or_none(&switched_on)),
        format!("Skipped phases: {}", list_or_none(&config.skipped_phases)),
        format!("Phases to do: {}", list_or_none(&to_do)),
    ];
    if config.depth < DESIGN_FROM {
        lines.push(format!("note: the design phase needs depth {DESIGN_FROM}"));
    }
    for switch in &config.lowered {
        lines.push(format!(
            "note: lowered {} to off; it needs depth {}",
            switch.key, switch.allowed_from
        ));
    }
    for file in &done.created {
        lines.push(format!("ok: created {file}"));
    }
    for file in &done.updated {
        lines.push(format!("ok: updated {file}"));
    }
    lines.join("\n")
}

fn list_or_none(items: &[&str]) -> String {
    if items.is_empty() {
        return "none".to_owned();
    }
    items.join(", ")
}
