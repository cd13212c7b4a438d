//! `harness plan-check`.

use anyhow::Result;

use super::KIT;
use super::hook;
use crate::model::hook::{HookEvent, HookInput, Reply};
use crate::model::text::{clip, list};
use crate::planning::plan_check::{self, Denial};
use crate::session::span;
use crate::sys::faults;

pub fn handle(payload: &HookInput, _: &hook::Invocation) -> Result<Reply> {
    let HookEvent::BeforeCall(call) = &payload.event else { return Err(hook::miswired(payload)) };
    if let Err(fault) = span::open(KIT, &KIT.host.root(payload), &payload.session, call) {
        faults::log("plan-check", &format!("{fault:#}"));
    }
    Ok(match plan_check::check(KIT, payload, call) {
        Ok(denial) => denial.map_or(Reply::SILENT, |denial| Reply::Deny(reason(&denial))),
        Err(fault) => hook::admit("plan-check", "The plan could not be checked", &fault),
    })
}

fn reason(Denial { flow, files }: &Denial) -> String {
    format!(
        "[harness] No code before the contract: this would change {}, and the flow for \"{}\" starts with a plan.\n\
         Write the sprint contract into a document (`harness contract --help` shows one), then run \
         `harness contract FILE --accept`.\n\
         If the person wants no plan, they can drop the flow with `harness onboard --cancel`.",
        list(files, 3),
        clip(&flow.requirement, 80)
    )
}
