//! Setting a project up, and proving that it works.

mod binary;
pub mod demo;
pub mod detect;
pub mod doctor;
pub mod init;
pub mod rehearsal;

use std::path::Path;

use harness_core::model::settings::Settings;
use harness_gate::check::checker::Checker;
use harness_gate::host::wiring::HookSurvey;

/// Whether a block has no command to ask for. The checker's own projects have its layers instead.
fn lacks_checks(checker: &dyn Checker, root: &Path, settings: &Settings) -> bool {
    !settings.checks.iter().any(|check| check.required) && !checker.has_sources_in(root)
}

/// Whether a host's settings wire any of our hooks. Settings that cannot be read may do so.
fn may_have_hooks(survey: &HookSurvey) -> bool {
    !survey.wired.is_empty() || !survey.unreadable.is_empty()
}
