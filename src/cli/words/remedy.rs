//! What to do about a gap.

use harness_core::judge::{Contradiction, Gap, NeedKind, State};
use harness_core::model::messages::say;
use harness_core::model::run::Doubt;
use harness_gate::session::release::Offer;

use super::{needs_a_load, run_name, short_text};

const EVIDENCE_FILE: &str = ".claude/.state/harness/evidence.md";

/// `offer` is `Some` where the gate is strict.
pub fn remedy(gap: &Gap, offer: Option<Offer>) -> String {
    match (&gap.need.kind, offer) {
        (NeedKind::Release, Some(offer)) => how_to_release(offer),
        _ => remedy_without_a_release(gap, offer.is_some()),
    }
}

/// Whether one of the `gaps` is a required check with the very command that this gap asks for. The
/// check's remedy then serves both.
pub fn is_mended_by_a_check(gap: &Gap, gaps: &[Gap]) -> bool {
    let asks_for_a_run = matches!(gap.need.kind, NeedKind::Run(_) | NeedKind::NoFailureOf(_));
    // A run with an unknown outcome has advice of its own.
    if !asks_for_a_run || matches!(gap.state, State::Unknown(_)) {
        return false;
    }
    let Some(run) = gap.next.as_ref().or(gap.state.failed_run()) else {
        return false;
    };
    gaps.iter().any(|other| match &other.need.kind {
        NeedKind::Check(check) => check.command_line() == run.command_line(),
        _ => false,
    })
}

fn how_to_release(offer: Offer) -> String {
    let mut sentences = Vec::new();
    match offer {
        Offer::AfterRepair => {
            sentences.push(say!("remedy.errors-first").to_owned());
        }
        Offer::Evidence {
            needs_a_review: true,
            ..
        } => {
            sentences.push(say!("remedy.review").to_owned());
        }
        Offer::Evidence { .. } => {}
    }
    sentences.push(strict_release());
    if let Offer::Evidence {
        or_class: Some(class),
        ..
    } = offer
    {
        sentences.push(say!("remedy.declare", class));
    }
    sentences.join(" ")
}

/// The next step, and what the report may say instead. Under a strict gate only a release or a
/// deferral will do, so only the step is given.
pub fn remedy_without_a_release(gap: &Gap, is_strict: bool) -> String {
    let (step, way_out) = match (&gap.need.kind, &gap.state) {
        (NeedKind::Run(_) | NeedKind::NoFailureOf(_), State::Failed(_)) => (
            say!("remedy.fix-and-run", what = what_to_run(gap)),
            say!("remedy.say-fails"),
        ),
        (NeedKind::Run(_), state) if !state.unrun_tests().is_empty() => {
            (how_to_run(gap), say!("remedy.say-tests-not-run"))
        }
        (NeedKind::Run(_) | NeedKind::NoFailureOf(_), _) => {
            (how_to_run(gap), say!("remedy.say-change-not-run"))
        }
        (NeedKind::Check(check), State::Failed(_)) => (
            say!(
                "remedy.fix-and-run",
                what = format!("`{}`", short_text(&check.command_line()))
            ),
            say!("remedy.defer"),
        ),
        (NeedKind::Check(check), _) => (
            say!(
                "remedy.run-command",
                command = short_text(&check.command_line())
            ),
            say!("remedy.defer"),
        ),
        (NeedKind::Criterion { command, .. }, State::Failed(_)) => (
            say!("remedy.make-pass", command = short_text(command)),
            say!("remedy.say-fails"),
        ),
        (NeedKind::Criterion { command, .. }, _) => (
            say!("remedy.run-criterion", command = short_text(command)),
            say!("remedy.say-not-run"),
        ),
        (NeedKind::Repair(found), _) if found.eased.is_none() => {
            (say!("remedy.mend").to_owned(), say!("remedy.defer"))
        }
        _ => return whole_remedy(gap),
    };
    if is_strict {
        return format!("{step}.");
    }
    say!("remedy.either", step, way_out)
}

/// The remedies whose way out, if they have one, is open under a strict gate too.
fn whole_remedy(gap: &Gap) -> String {
    match (&gap.need.kind, &gap.state) {
        (NeedKind::Verifier, _) => say!("remedy.verifier").to_owned(),
        (NeedKind::Release, _) => strict_release(),
        (NeedKind::Repair(_), _) => say!("remedy.undo").to_owned(),
        (NeedKind::UnalteredChecks(_), _) => say!("remedy.undo-check").to_owned(),
        (_, State::Contradicted(Contradiction::EditedContract(file))) => say!(
            "remedy.accept-again",
            file = shlex::try_quote(file).unwrap_or_default()
        ),
        (_, State::Contradicted(Contradiction::Uncompiled(_))) => say!("remedy.compile").to_owned(),
        (_, State::Contradicted(Contradiction::Stashed(_))) => say!("remedy.stash").to_owned(),
        (_, State::Contradicted(Contradiction::Unproven(_) | Contradiction::Unnoticed { .. })) => {
            say!("remedy.prove").to_owned()
        }
        (_, State::Contradicted(Contradiction::Unmet(_))) => say!("remedy.criteria").to_owned(),
        (NeedKind::Truth(_), _) => say!("remedy.make-true").to_owned(),
        _ => String::new(),
    }
}

fn what_to_run(gap: &Gap) -> String {
    if let Some(run) = gap.next.as_ref().or(gap.state.failed_run()) {
        return run_name(run);
    }
    if !gap.state.unrun_tests().is_empty() {
        return say!("remedy.them").to_owned();
    }
    if gap.is_about_passing_tests() {
        return say!("remedy.the-tests").to_owned();
    }
    if gap.is_of_a_platform {
        return "`harness check`".to_owned();
    }
    say!("remedy.anything").to_owned()
}

fn how_to_run(gap: &Gap) -> String {
    let what = what_to_run(gap);
    match &gap.state {
        State::Stale(run, _) if needs_a_load(run) => {
            say!("remedy.load", what)
        }
        State::Unknown(run) => match run.doubt {
            Some(Doubt::Hidden) if run.reason.is_some() => {
                say!("remedy.result-file", what)
            }
            Some(Doubt::Hidden | Doubt::Partial) => {
                say!("remedy.visible-status", what)
            }
            Some(Doubt::Unfinished) => say!("remedy.wait", what),
            _ => say!("remedy.run", what),
        },
        _ => say!("remedy.run", what),
    }
}

pub fn strict_release() -> String {
    say!("remedy.release", file = EVIDENCE_FILE)
}
