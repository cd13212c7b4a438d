//! The gate before the code: a flow with a plan slot wants its contract first.

use anyhow::Result;
use harness_core::model::call::Call;
use harness_core::model::hook::HookInput;
use harness_core::read::file_kind;
use harness_gate::session::{Kit, Session, contract, writes};

use super::flow::flows;
use super::flow::slot::Confirmed;

pub struct Denial {
    pub flow: Confirmed,
    pub files: Vec<String>,
}

pub fn check(kit: Kit, payload: &HookInput, call: &Call) -> Result<Option<Denial>> {
    let root = kit.host.root(payload);
    let Some(flow) =
        flows::confirmed(&root, Some(&payload.session))?.filter(Confirmed::needs_contract)
    else {
        return Ok(None);
    };
    let session = Session::open(kit, &root, &payload.session)?;
    let has_contract = session
        .ledger()
        .last_contract()
        .is_some_and(|contract| contract.at >= flow.at);
    if has_contract
        || session.is_off()
        || contract::waiting(&session).is_some_and(|(_, contract)| contract.at >= flow.at)
    {
        return Ok(None);
    }
    let mut files = writes::code_written(&session, call);
    // A criterion has to fail first, and it is often a new test.
    files.retain(|file| !file_kind::is_test(file) && !session.settings().tests.covers(file));
    if files.is_empty() {
        return Ok(None);
    }
    // A flow from a plain terminal holds for every session, but is for one piece of work.
    let is_shared = flows::confirmed(&root, None)?.is_some_and(|shared| shared.id == flow.id);
    if is_shared && contract::one_has_ended(kit, &root, flow.at) {
        flows::cancel(&root, None)?;
        return Ok(None);
    }
    Ok(Some(Denial { flow, files }))
}
