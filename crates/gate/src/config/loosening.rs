//! Whether new settings ask less than the old ones. A session may not loosen the rules that it is
//! held to.

use harness_core::model::event::Rules;
use harness_core::model::settings::{Check, Complexity, Level, Mode, Settings, Volume};

/// The keys in which `new` is looser than `old`.
pub fn between(old: &Rules, new: &Rules) -> Vec<&'static str> {
    let was = &old.settings;
    let now = &new.settings;
    let check_lost = was
        .checks
        .iter()
        .any(|check| check.required && !now.checks.iter().any(|kept| asks_as_much(kept, check)));
    let verifier_later = was
        .gate
        .verifier_from
        .is_some_and(|from| now.gate.verifier_from.is_none_or(|later| later > from));
    // A rule that is not listed may be an error by itself.
    let rule_lowered = now
        .rules
        .iter()
        .any(|(rule, level)| *level < was.level_of(rule).unwrap_or(Level::Error))
        || was
            .rules
            .iter()
            .any(|(rule, level)| *level == Level::Error && now.level_of(rule).is_none());
    let keys = [
        ("the gate's adoption", old.adopted && !new.adopted),
        ("gate.mode", rank(now.gate.mode) < rank(was.gate.mode)),
        ("gate.max_blocks", now.gate.max_blocks < was.gate.max_blocks),
        (
            "gate.small_change",
            now.gate.small_change > was.gate.small_change,
        ),
        ("gate.verifier_from", verifier_later),
        (
            "gate.full_checks",
            now.gate.full_checks < was.gate.full_checks,
        ),
        ("gate.advise", widens(&was.gate.advise, &now.gate.advise)),
        ("gate.ignore", widens(&was.gate.ignore, &now.gate.ignore)),
        (
            "stop_verify.enabled",
            was.stop_verify.enabled && !now.stop_verify.enabled,
        ),
        (
            "volume and complexity",
            limits(now)
                .iter()
                .zip(limits(was))
                .any(|(now, was)| *now > was),
        ),
        (
            "archetypes.custom",
            was.archetypes
                .custom
                .iter()
                .any(|custom| !now.archetypes.custom.contains(custom)),
        ),
        ("tests.paths", widens(&was.tests.paths, &now.tests.paths)),
        (
            "analyzer.required",
            was.analyzer.required && !now.analyzer.required,
        ),
        ("[rules]", rule_lowered),
        ("[[check]]", check_lost),
        (
            "[[run]]",
            now.runs.iter().any(|run| !was.runs.contains(run)),
        ),
    ];
    keys.into_iter()
        .filter(|(_, looser)| *looser)
        .map(|(key, _)| key)
        .collect()
}

/// Orders the modes by strictness. An unset mode is `strict` for 1C files and `auto` for the rest,
/// so it ranks between the two.
fn rank(mode: Option<Mode>) -> (Mode, bool) {
    (mode.unwrap_or(Mode::Auto), mode.is_none())
}

/// Whether the `new` check is required wherever the `old` one was, and accepts no other command.
fn asks_as_much(new: &Check, old: &Check) -> bool {
    new.required
        && new
            .command_lines()
            .all(|line| old.command_lines().any(|known| known == line))
        && covers_paths_of(new, old)
}

/// A check without paths applies to every file.
pub fn covers_paths_of(new: &Check, old: &Check) -> bool {
    if new.paths.is_empty() {
        return true;
    }
    !old.paths.is_empty() && old.paths.iter().all(|glob| new.paths.contains(glob))
}

/// Whether a pattern was added, or an exception taken away.
fn widens(was: &[String], now: &[String]) -> bool {
    now.iter()
        .any(|glob| !was.contains(glob) && (was.is_empty() || !glob.starts_with('!')))
        || !now.is_empty()
            && was
                .iter()
                .any(|glob| glob.starts_with('!') && !now.contains(glob))
}

fn limits(settings: &Settings) -> [usize; 7] {
    let Volume {
        c1_max_lines,
        c1_max_files,
        c2_max_lines,
        c2_max_files,
    } = settings.volume;
    let Complexity {
        max_nesting,
        max_method_lines,
        max_params,
    } = settings.complexity;
    [
        c1_max_lines,
        c1_max_files,
        c2_max_lines,
        c2_max_files,
        max_nesting,
        max_method_lines,
        max_params,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(old: &str, new: &str, expected: &[&str]) {
        let rules = |toml: &str| Rules {
            adopted: !toml.is_empty(),
            settings: toml::from_str(toml).unwrap(),
        };
        assert_eq!(between(&rules(old), &rules(new)), expected);
    }

    const TESTS: &str = "[[check]]\nrun = 'make test'\n";

    #[test]
    fn asking_less_is_named() {
        check("[gate]", "", &["the gate's adoption"]);
        check("[gate]", "gate.mode = 'auto'", &["gate.mode"]);
        check(
            "gate.verifier_from = 'C2'",
            "gate.verifier_from = 'C3'",
            &["gate.verifier_from"],
        );
        check(
            "[gate]",
            "gate.max_blocks = 0\nstop_verify.enabled = false",
            &["gate.max_blocks", "stop_verify.enabled"],
        );
        check(
            "gate.full_checks = 'stop'",
            "gate.advise = ['a']",
            &["gate.full_checks", "gate.advise"],
        );
        check(
            "gate.ignore = ['a', '!a/b']",
            "gate.ignore = ['a']",
            &["gate.ignore"],
        );
        check(
            "[gate]",
            "volume.c1_max_files = 9",
            &["volume and complexity"],
        );
        check("[gate]", "[[run]]\ncommand = 'ls'", &["[[run]]"]);
        for tail in ["required = false", "also = ['true']", "paths = ['a']"] {
            check(TESTS, &format!("{TESTS}{tail}"), &["[[check]]"]);
        }
    }

    #[test]
    fn asking_more_is_not() {
        check(
            "[gate]",
            "gate.mode = 'strict'\nvolume.c1_max_lines = 5\nprestep.role_hint = false",
            &[],
        );
        check(
            &format!("{TESTS}paths = ['a']"),
            &format!("{TESTS}name = 'all'\n[[check]]\nrun = 'make lint'"),
            &[],
        );
    }
}
