//! An agent whose job is to check the work, and what its report amounts to.

use crate::model::run::{Outcome, Run, RunKind};

/// Whether an agent of this type is a verifier: ours, a plugin's (`harness:verifier`) or the user's
/// own.
pub fn is_verifier(agent_type: &str) -> bool {
    agent_type.to_ascii_lowercase().contains("verif")
}

/// The last `VERDICT: PASS` or `VERDICT: FAIL` that opens a line of the report.
pub fn verdict(report: &str) -> Option<Outcome> {
    report.lines().rev().find_map(|line| {
        let mut words = line
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        words
            .next()
            .filter(|word| word.eq_ignore_ascii_case("verdict"))?;
        match words.next()?.to_ascii_uppercase().as_str() {
            "PASS" | "PASSED" => Some(Outcome::Passed),
            "FAIL" | "FAILED" => Some(Outcome::Failed),
            _ => None,
        }
    })
}

/// The run that a finished agent amounts to. A PASS counts only if something that it ran passed.
pub fn run(agent_type: &str, report: &str, saw_a_pass: bool) -> Option<Run> {
    let outcome = verdict(report)?;
    if !is_verifier(agent_type) || outcome != Outcome::Failed && !saw_a_pass {
        return None;
    }
    Some(Run::new(agent_type, RunKind::Verifier, outcome))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(agent_type: &str, report: &str, saw_a_pass: bool, expected: Option<Outcome>) {
        assert_eq!(
            run(agent_type, report, saw_a_pass).map(|run| run.outcome),
            expected
        );
    }

    #[test]
    fn a_pass_needs_a_verifier_that_ran_something() {
        check(
            "verifier",
            "Ran it.\n**VERDICT: PASS**",
            true,
            Some(Outcome::Passed),
        );
        check(
            "harness:verifier",
            "Verdict: pass",
            true,
            Some(Outcome::Passed),
        );
        check("verifier", "VERDICT: PASS", false, None);
        check("Explore", "VERDICT: PASS", true, None);
    }

    #[test]
    fn the_last_verdict_that_opens_a_line_counts() {
        check(
            "verifier",
            "VERDICT: PASS\nOn a second look:\nVERDICT: FAIL",
            false,
            Some(Outcome::Failed),
        );
        check("verifier", "I cannot say VERDICT: PASS yet.", true, None);
    }
}
