//! `harness review`.

use std::path::PathBuf;

use anyhow::Result;
use harness_core::judge::Gap;
use harness_core::model::text::count;
use harness_core::read::secrets::mask;
use serde_json::{Map, Value, json};

use super::session::SessionArgs;
use super::{Exit, kit, session, words};
use crate::planning::review::reports::mark;
use crate::planning::review::thresholds::{ITERATE_BELOW, PIVOT_BELOW, ReviewCause, Reviewer};
use crate::planning::review::{self, Reviewed};

const EXAMPLES: &str = "\
Examples:
  harness review spec.md evaluator.md      Two reports, or one file that holds both
  harness review --spec 8.5 --evaluator 7  Their Overall marks

Exit status: 0 PASS, 1 WARN, 2 ITERATE, PIVOT or an unreadable report.";

/// Turn the scores of two reviews into a pass or a fail
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("session", |arg| arg.help("The session whose work is reviewed; by default the one this runs in")))]
pub struct ReviewArgs {
    /// The Spec Compliance report and the Evaluator report
    #[arg(value_name = "REPORT", num_args = 1..=2, required_unless_present_all = ["spec", "evaluator"])]
    reports: Vec<PathBuf>,
    /// The Overall mark for Spec Compliance, out of 10
    #[arg(long, value_name = "N", value_parser = out_of_ten)]
    spec: Option<f64>,
    /// The Evaluator's Overall mark, out of 10
    #[arg(long, value_name = "N", value_parser = out_of_ten)]
    evaluator: Option<f64>,
    #[command(flatten)]
    common: SessionArgs,
}

fn out_of_ten(text: &str) -> Result<f64, &'static str> {
    match mark(text) {
        Some(mark) if !text.contains(char::is_alphabetic) => Ok(mark),
        _ => Err("a mark is a number up to 10"),
    }
}

pub fn run(args: ReviewArgs) -> Result<Exit> {
    let session = session::acting(args.common.session.as_deref());
    let marks = [args.spec, args.evaluator];
    let reviewed = review::run(kit(), &args.reports, marks, session.as_deref())?;
    args.common.print(&as_json(&reviewed), || page(&reviewed))?;
    Ok(match reviewed.cause {
        ReviewCause::ThresholdsMet => Exit::Fine,
        ReviewCause::BelowThreshold => Exit::Warning,
        _ => Exit::Blocked,
    })
}

fn as_json(reviewed: &Reviewed) -> Value {
    json!({
        "verdict": reviewed.cause.verdict(),
        "cause": reviewed.cause,
        "spec_compliance": marks_as_json(reviewed, Reviewer::Spec),
        "evaluator": marks_as_json(reviewed, Reviewer::Evaluator),
        "not_verified": reviewed.lacks.iter().map(Gap::summary).collect::<Vec<_>>(),
        "must_fix": reviewed.reports.must_fix,
        "iterations": reviewed.iterations,
        "max_iterations": reviewed.config.max_iterations,
    })
}

fn marks_as_json(reviewed: &Reviewed, who: Reviewer) -> Value {
    let marks = reviewed.reports.by(who);
    let dimensions: Map<_, _> = marks
        .dimensions
        .iter()
        .map(|(name, mark)| ((*name).to_owned(), json!(mark)))
        .collect();
    json!({
        "overall": marks.overall(),
        "threshold": who.threshold(&reviewed.config),
        "dimensions": dimensions,
    })
}

fn page(reviewed: &Reviewed) -> String {
    let Reviewed {
        reports,
        config,
        cause,
        iterations,
        lacks,
    } = reviewed;
    let mut lines = Vec::new();
    for who in Reviewer::BOTH {
        let marks = reports.by(who);
        let overall = marks.shown_overall();
        lines.push(format!(
            "{}: {overall}/10, needs {}",
            who.title(),
            who.threshold(config)
        ));
        let unmarked: Vec<&str> = who
            .dimensions()
            .iter()
            .copied()
            .filter(|name| marks.of(name).is_none())
            .collect();
        if !marks.dimensions.is_empty() && !unmarked.is_empty() {
            lines.push(format!(
                "note: the mean leaves out {}, for which no mark was found",
                unmarked.join(", ")
            ));
        }
    }
    lines.extend(
        reports
            .must_fix
            .iter()
            .map(|issue| format!("MUST FIX: {}", mask(issue))),
    );
    lines.extend(lacks.iter().map(words::cause));
    let again = format!(
        "Mend that and review again (iteration {iterations} of {}).",
        config.max_iterations
    );
    let stop = "Stop and tell the person; the advice is to plan again.";
    let why = match cause {
        ReviewCause::ThresholdsMet => "both thresholds are met.".to_owned(),
        ReviewCause::BelowThreshold => {
            "a mark is below its threshold. The person decides whether to go on.".to_owned()
        }
        ReviewCause::NotVerified => {
            "no mark makes up for that. Get `harness check` to pass, then review again.".to_owned()
        }
        ReviewCause::MustFix => format!(
            "{} must be fixed. {again}",
            count(reports.must_fix.len(), "issue")
        ),
        ReviewCause::LowScore => format!("a mark is below {ITERATE_BELOW}. {again}"),
        ReviewCause::SpecFit => format!("spec_fit is below {PIVOT_BELOW}. {stop}"),
        ReviewCause::OutOfIterations => {
            format!(
                "the work still fails after {}. {stop}",
                count(*iterations as usize, "iteration")
            )
        }
    };
    lines.push(format!("{}: {why}", cause.verdict().name()));
    lines.join("\n")
}
