//! `harness review`: applies the thresholds to two reports, asks the judge, and counts how often
//! the work was sent back.

pub mod iterations;
pub mod reports;
pub mod stored;
pub mod thresholds;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use harness_core::judge::{Gap, Moment};
use harness_core::model::event::Event;
use harness_core::model::refusal::refusal;
use harness_core::model::review::Review;
use harness_gate::session::assess::Assessment;
use harness_gate::session::journal::store::Store;
use harness_gate::session::{Kit, Session, branch, contract};
use harness_gate::sys::{files, project};

use self::thresholds::{Iterations, Marks, Reports, ReviewCause, Reviewer};
use super::flow::flows;
use super::flow::slot::ReviewConfig;

pub struct Reviewed {
    pub reports: Reports,
    pub config: ReviewConfig,
    pub cause: ReviewCause,
    pub iterations: u32,
    pub lacks: Vec<Gap>,
}

/// `given` has the Overall of each reviewer whose report is not among the files.
pub fn run(
    kit: Kit,
    paths: &[PathBuf],
    given: [Option<f64>; 2],
    session: Option<&str>,
) -> Result<Reviewed> {
    let reports = read(paths, given)?;
    let root = project::root_for_terminal()?;
    let flow = flows::confirmed(&root, session)?;
    let config = flow
        .iter()
        .flat_map(|flow| &flow.slots)
        .find_map(|slot| slot.review_config)
        .unwrap_or_default();
    let flow = flow.map(|flow| flow.id);
    let is_unknown_session = session.is_some_and(|id| {
        !Store::of(&root, id).journal().exists() && kit.host.current_session().is_none()
    });
    let reviewed = if is_unknown_session {
        None
    } else {
        Session::find(kit, session)?
    };
    let lacks = match &reviewed {
        Some(session) => Assessment::of(session).gaps(session, Moment::Review),
        None => Vec::new(),
    };
    // A count that cannot be read must not stand in the way of the PASS that ends it.
    let before = match thresholds::judge(&reports, &config, lacks.is_empty(), 0) {
        (ReviewCause::ThresholdsMet, _) => 0,
        _ => iterations::read(&root, session)?
            .filter(|kept| kept.flow == flow)
            .map_or(0, |kept| kept.iterations),
    };
    let (cause, iterations) = thresholds::judge(&reports, &config, lacks.is_empty(), before);
    iterations::write(&root, session, &Iterations { flow, iterations })?;
    record(kit, &root, reviewed, &reports, cause)?;
    Ok(Reviewed {
        reports,
        config,
        cause,
        iterations,
        lacks,
    })
}

/// Keeps the verdict for the contract and for `report`, where the gate covers the project.
fn record(
    kit: Kit,
    root: &Path,
    reviewed: Option<Session>,
    reports: &Reports,
    cause: ReviewCause,
) -> Result<()> {
    let mut session = match reviewed {
        Some(session) => session,
        None => contract::terminal(kit, root)?,
    };
    if !session.is_watched() {
        return Ok(());
    }
    // Outside a repository there is no branch, and so no report.
    let branch = branch::changes(kit, &session.root, session.settings(), None);
    let review = Review {
        verdict: cause.verdict(),
        spec_compliance: reports.by(Reviewer::Spec).shown_overall(),
        evaluator: reports.by(Reviewer::Evaluator).shown_overall(),
        content: branch
            .map(|changes| changes.code_content())
            .unwrap_or_default(),
    };
    session.journal.append(None, vec![Event::Review(review)])?;
    Ok(())
}

fn read(paths: &[PathBuf], given: [Option<f64>; 2]) -> Result<Reports> {
    let mut reports = Reports::default();
    for path in paths {
        let text = files::read_text(path)?
            .with_context(|| format!("there is no report at {}", path.display()))?;
        // A report that was saved from a terminal has its colours in it.
        let text = anstream::adapter::strip_str(&text).to_string();
        let presumed = Reviewer::BOTH
            .into_iter()
            .find(|reviewer| {
                given[*reviewer as usize].is_none() && reports.by(*reviewer).overall().is_none()
            })
            .unwrap_or(Reviewer::Evaluator);
        reports::read(&text, presumed, &mut reports)
            .with_context(|| format!("cannot read {}", path.display()))?;
    }
    for (reviewer, flag) in Reviewer::BOTH.into_iter().zip(["--spec", "--evaluator"]) {
        let title = reviewer.title();
        match (reports.by(reviewer).overall(), given[reviewer as usize]) {
            (Some(_), None) => {}
            (None, stated @ Some(_)) => {
                reports.marks[reviewer as usize] = Marks {
                    stated,
                    ..Marks::default()
                }
            }
            (Some(_), Some(_)) => {
                return Err(refusal(
                    format!("both a report and `{flag}` give the {title} mark"),
                    "leave one of them out",
                ));
            }
            (None, None) => {
                let names: Vec<String> = paths
                    .iter()
                    .map(|path| path.display().to_string())
                    .collect();
                let hint = format!(
                    "a report has lines like `### {}: 8/10`; or give `{flag} N`",
                    reviewer.dimensions()[0]
                );
                return Err(refusal(
                    format!("there is no {title} mark in {}", names.join(" or ")),
                    hint,
                ));
            }
        }
    }
    Ok(reports)
}
