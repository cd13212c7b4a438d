//! The gate before the code: a flow with a plan slot wants its contract first.

use anyhow::Result;

use super::flow::flows;
use super::flow::slot::Confirmed;
use crate::model::call::Call;
use crate::model::hook::HookInput;
use crate::session::{Kit, Session, contract, writes};

pub struct Denial {
    pub flow: Confirmed,
    pub files: Vec<String>,
}

pub fn check(kit: Kit, payload: &HookInput, call: &Call) -> Result<Option<Denial>> {
    let root = kit.host.root(payload);
    let Some(flow) = flows::confirmed(&root, Some(&payload.session))?.filter(Confirmed::needs_contract)
    else {
        return Ok(None);
    };
    let session = Session::open(kit, &root, &payload.session)?;
    let own = session.ledger().contract.as_ref().is_some_and(|contract| contract.at >= flow.at);
    if own
        || session.is_off()
        || contract::waiting(&session).is_some_and(|(_, contract)| contract.at >= flow.at)
    {
        return Ok(None);
    }
    let files = writes::code_written(&session, call);
    Ok((!files.is_empty()).then_some(Denial { flow, files }))
}
