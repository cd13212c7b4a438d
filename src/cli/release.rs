//! `harness release`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use harness_core::model::class::Class;
use harness_core::model::event::Release;
use harness_core::model::messages::{english, say};
use harness_core::model::refusal::refusal;
use harness_core::model::text::list;
use harness_gate::check::evidence::report;
use harness_gate::config::listing;
use harness_gate::session::assess::Assessment;
use harness_gate::session::release;
use serde_json::json;

use super::session::SessionArgs;
use super::{Exit, evidence};

const EXAMPLES: &str = "\
Examples:
  harness check --evidence report.md && harness release --evidence report.md
  harness release --class C1 --reason \"one sign, covered by test_add\"

Exit status: 0 released or nothing pending, 2 refused. A missing or invalid evidence file is always refused.";

/// Mark the change as checked, with a file of results or a reason
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReleaseArgs {
    /// The evidence of the checks; it wins over --class
    #[arg(long, value_name = "FILE", required_unless_present = "class")]
    evidence: Option<PathBuf>,
    /// Declare a small change, which is checked against the real one
    #[arg(long, value_name = "C0|C1")]
    class: Option<Class>,
    /// Why no more is needed, with --class
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn run(args: ReleaseArgs) -> Result<Exit> {
    let ReleaseArgs {
        evidence: file,
        class,
        reason,
        common,
    } = args;
    let Some((mut session, assessment)) = common.pending()? else {
        return match file {
            Some(file) => judge_file_alone(&file, &common),
            None => common.nothing_pending("release"),
        };
    };
    match (file, class.zip(reason)) {
        (Some(file), _) => {
            let (judged, release) = release::by_evidence(&mut session, &assessment, &file)?;
            common.print(
                &json!({ "release": release, "problems": judged.problems }),
                || {
                    let verdict = match &release {
                        Some(release) => summary(release, &assessment),
                        None => say!("release.refused").to_owned(),
                    };
                    evidence::render_problems(&file, &judged) + &verdict
                },
            )?;
            Ok(if release.is_some() {
                Exit::Fine
            } else {
                Exit::Blocked
            })
        }
        (None, Some((class, reason))) => {
            let release = release::by_class(&mut session, &assessment, class, &reason)?;
            common.print(&json!({ "release": release }), || {
                summary(&release, &assessment)
            })?;
            Ok(Exit::Fine)
        }
        (None, None) => Err(refusal(
            english!("refusal.no-reason"),
            english!("refusal.add-reason"),
        )),
    }
}

fn summary(release: &Release, assessment: &Assessment) -> String {
    say!(
        "release.done",
        files = list(&assessment.paths(), 6),
        class = release.class
    )
}

/// With nothing pending, as in CI, there is no change to hold the file against, but the file must
/// still be valid.
fn judge_file_alone(file: &Path, common: &SessionArgs) -> Result<Exit> {
    let stamp = match common.find()? {
        Some(session) => session.stamp,
        None => listing::load()?.stamp,
    };
    let judged = report::judge(file, Some(&stamp))?;
    let (exit, verdict) = if judged.is_valid() {
        (Exit::Fine, say!("release.valid", file = file.display()))
    } else {
        (
            Exit::Blocked,
            say!("release.invalid", file = file.display()),
        )
    };
    common.print(
        &json!({ "release": null, "problems": judged.problems }),
        || evidence::render_problems(file, &judged) + &verdict,
    )?;
    Ok(exit)
}
