//! `harness defer`.

use anyhow::Result;
use harness_core::model::messages::say;
use harness_core::model::text::list;
use harness_gate::session::control;
use serde_json::json;

use super::Exit;
use super::session::SessionArgs;

const EXAMPLES: &str = "\
Examples:
  harness defer --reason \"the tests need a database that is not running here\"

Exit status: 0 deferred or nothing pending, 2 refused (the gate is strict).";

/// Record why a change cannot be checked now, so that the turn may end
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct DeferArgs {
    /// Why the change cannot be verified now; the person sees this
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn run(DeferArgs { reason, common }: DeferArgs) -> Result<Exit> {
    let Some((mut session, assessment)) = common.pending()? else {
        return common.nothing_pending("deferral");
    };
    let deferral = control::defer(&mut session, &assessment, &reason)?;
    common.print(&json!({ "deferral": deferral }), || {
        say!("defer.done", files = list(&deferral.files, 6))
    })?;
    Ok(Exit::Fine)
}
