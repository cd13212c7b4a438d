//! A change that loosens the very settings that it is checked under.

use harness_core::model::call::{Finish, Status};
use harness_core::model::event::Rules;
use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::settings::{Check, Settings};
use harness_core::read::{outcome, shell};

use super::NEUTERED;
use crate::config::{Merge, loosening};
use crate::sys::project::CONFIG_FILE;

/// `before` and `after` are the settings file's texts.
pub fn check(before: &str, after: &str) -> Vec<Finding> {
    let mut old = rules_in(before);
    let mut new = rules_in(after);
    // The checks are taken out and compared here, so that each finding can name its check.
    let old_checks = std::mem::take(&mut old.settings.checks);
    let new_checks = std::mem::take(&mut new.settings.checks);
    let mut findings: Vec<Finding> = old_checks
        .iter()
        .filter(|check| check.required)
        .filter_map(|check| weakened_check(check, &new_checks))
        .collect();
    for key in loosening::between(&old, &new) {
        findings.push(warning(english!("eased.loosened", key)));
    }
    findings
}

fn rules_in(text: &str) -> Rules {
    let mut merge = Merge::default();
    merge.toml(CONFIG_FILE, text);
    Rules {
        adopted: true,
        settings: merge.finish().settings,
    }
}

fn weakened_check(check: &Check, new_checks: &[Check]) -> Option<Finding> {
    let name = &check.name;
    let kept = new_checks
        .iter()
        .find(|kept| kept.name == *name)
        .or_else(|| new_checks.iter().find(|kept| kept.run == check.run));
    match kept {
        Some(kept) if can_fail(check) && !can_fail(kept) => {
            Some(NEUTERED.at(CONFIG_FILE, 1, english!("eased.cannot-fail", name)))
        }
        Some(kept) if kept.required && loosening::covers_paths_of(kept, check) => None,
        _ => Some(warning(english!("eased.narrowed", name))),
    }
}

fn warning(message: String) -> Finding {
    Finding {
        severity: Severity::Warning,
        ..NEUTERED.at(CONFIG_FILE, 1, message)
    }
}

/// Whether the command runs something whose failure is its own.
fn can_fail(check: &Check) -> bool {
    let plan = shell::plan_anywhere(&check.run, &Settings::default());
    let passed = Finish {
        status: Status::Success,
        output: String::new(),
        spill: None,
    };

    plan.steps.iter().enumerate().any(|(at, step)| {
        !shell::has("true : echo printf exit cd", &step.program)
            && outcome::success_of(&plan, &passed, at) == Some(true)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(new: &str) -> Vec<Severity> {
        let findings = check(
            "[[check]]\nname = 't'\nrun = 'pytest'",
            &format!("[[check]]\nname = 't'\n{new}"),
        );
        findings.iter().map(|finding| finding.severity).collect()
    }

    #[test]
    fn a_check_that_cannot_fail_is_an_error_and_other_loosening_a_warning() {
        for run in ["true", "pytest || true", "echo ok", "pytest; exit 0"] {
            assert_eq!(after(&format!("run = '{run}'")), [Severity::Error], "{run}");
        }
        assert_eq!(
            after("run = 'pytest'\nrequired = false"),
            [Severity::Warning]
        );
        assert_eq!(
            after("run = 'pytest'\n[gate]\nignore = ['**']"),
            [Severity::Warning]
        );
        assert_eq!(
            [
                after("run = 'pytest -v'"),
                after("run = 'cd api && make test'")
            ]
            .concat(),
            []
        );
    }
}
