//! The words for a gap, shared by the block, the notices, `status` and `replay`.

mod cause;
mod remedy;

use harness_core::judge::{Demand, Gap, NeedKind};
use harness_core::model::command::Stage;
use harness_core::model::event::{Event, ReleasedBy};
use harness_core::model::messages::{say, translate};
use harness_core::model::run::{Run, RunKind};
use harness_core::model::text::{clip, list};
use harness_core::read::secrets::excerpt;
use harness_gate::session::Notice;

pub use self::cause::cause;
pub use self::remedy::{is_mended_by_a_check, remedy, remedy_without_a_release, strict_release};

/// What the person is told of a gap.
pub fn told(gap: &Gap) -> String {
    let files = names(&gap.need.files);
    if let Some(words) = &gap.disclosure {
        return say!("told.disclosed", files, words = short_text(words));
    }
    match &gap.need.kind {
        NeedKind::Repair(found) if found.eased.is_some() => {
            say!("told.eased", cause = cause(gap))
        }
        NeedKind::Repair(_) => cause(gap),
        NeedKind::Run(_) if gap.need.demand != Demand::OnRecord => cause(gap),
        kind if !kind.holds_the_release() => cause(gap),
        _ => say!("told.unverified", files, cause = cause(gap)),
    }
}

fn needs_a_load(run: &Run) -> bool {
    run.facts().stage.is_some_and(Stage::needs_a_load)
}

/// What the person is told of a deferral, a release, a cancelled contract, a pause or a resume.
pub fn by_hand(event: &Event) -> String {
    match event {
        Event::Deferral(deferral) => {
            say!(
                "told.deferred",
                files = names(&deferral.files),
                reason = short_text(&deferral.reason)
            )
        }
        Event::Release(release) => {
            let how = if release.by == ReleasedBy::Acceptance {
                say!("told.accepted")
            } else {
                say!("told.released")
            };
            let files = names(&release.files.keys().cloned().collect::<Vec<_>>());
            let open = if release.gaps.is_empty() {
                String::new()
            } else {
                format!(
                    " {}",
                    say!("told.left-open", gaps = names(&translated(&release.gaps)))
                )
            };
            let reason = match &release.reason {
                Some(reason) if release.by == ReleasedBy::Declaration => {
                    format!(" {}", say!("told.reason", reason = short_text(reason)))
                }
                _ => String::new(),
            };
            format!("{how}: {files}.{open}{reason}")
        }
        Event::Cancel { file } => say!("told.cancelled", file = short_text(file)),
        Event::Pause {} => say!("told.paused").to_owned(),
        _ => say!("told.resumed").to_owned(),
    }
}

pub fn notice(notice: &Notice) -> String {
    match notice {
        Notice::BrokenConfig(problems) => say!(
            "told.broken-config",
            problems = clip(&list(problems, 2), 400)
        ),
        Notice::Loosened(keys) => say!("told.loosened", keys = keys.join(", ")),
        Notice::Lost => say!("told.journal-lost").to_owned(),
        Notice::Damaged(lines) => say!("told.journal-damaged", count = *lines),
    }
}

/// The lines as one message of ours; `None` if there are none.
pub fn message(lines: impl IntoIterator<Item = String>) -> Option<String> {
    let lines: Vec<String> = lines.into_iter().collect();
    (!lines.is_empty()).then(|| format!("[harness] {}", lines.join("\n")))
}

pub fn run_name(run: &Run) -> String {
    // A command that is cut short cannot be run.
    let name = format!("`{}`", excerpt(&run.command_line(), 500));
    if run.kind == RunKind::Verifier {
        return say!("run.of-an-agent", name);
    }
    name
}

pub fn translated(recorded: &[String]) -> Vec<String> {
    recorded.iter().map(|text| translate(text)).collect()
}

fn short_text(text: &str) -> String {
    excerpt(text, 200)
}

/// Up to three names, each masked and shortened.
pub fn names(names: &[String]) -> String {
    list(
        &names
            .iter()
            .map(|name| excerpt(name, 120))
            .collect::<Vec<_>>(),
        3,
    )
}
