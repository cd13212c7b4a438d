//! `harness verify`.

use anyhow::Result;
use harness_core::model::class::Layer;
use harness_core::model::messages::say;
use harness_core::model::text::list;
use harness_gate::session::verify;
use serde_json::json;

use super::Exit;
use super::session::SessionArgs;

const EXAMPLES: &str = "\
Examples:
  harness verify --layer arch              Every pending file
  harness verify --layer code Module.bsl   The pending files whose path ends so

Exit status: 0 marked or nothing pending, 1 a name matches no pending file.";

/// Record that files passed a manual review, until they change again
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct VerifyArgs {
    /// hygiene, code, arch or xml
    #[arg(long, value_name = "LAYER")]
    layer: Layer,
    /// Pending files, by their path or its end; by default all
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn run(args: VerifyArgs) -> Result<Exit> {
    let VerifyArgs {
        layer,
        files,
        common,
    } = args;
    let Some((mut session, assessment)) = common.pending()? else {
        return common.nothing_pending("verified");
    };
    let (marked, unmatched) = verify::mark(&mut session, &assessment, layer, &files)?;
    common.print(
        &json!({ "layer": layer, "verified": marked, "unmatched": unmatched }),
        || page(layer, &marked, &unmatched),
    )?;
    Ok(if unmatched.is_empty() {
        Exit::Fine
    } else {
        Exit::Warning
    })
}

fn page(layer: Layer, marked: &[String], unmatched: &[String]) -> String {
    let mut lines = Vec::new();
    if !marked.is_empty() {
        lines.push(say!(
            "verify.done",
            layer = layer.name(),
            files = list(marked, 6)
        ));
    }
    for name in unmatched {
        lines.push(say!("verify.unmatched", name));
    }
    lines.join("\n")
}
