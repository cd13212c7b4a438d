use std::collections::BTreeSet;

use harness_core::model::proof::Effect::{self, *};
use harness_core::model::proof::Verdict::{self, *};
use harness_core::model::settings::Check;

use super::*;
use crate::prove::red::FailedTests;
use crate::prove::scope::tests::Listed;
use crate::prove::sources::ChangedSource;
use crate::prove::verdict;

/// The script gets the pieces that are out, the trial's scope, and whether it runs alone.
struct Scripted<F> {
    script: F,
    pieces: usize,
    damage: Option<bool>,
    scopes: Vec<TestScope>,
}

impl<F: FnMut(&[usize], &TestScope, bool) -> TrialResult> Trials for Scripted<F> {
    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>> {
        let mut endings = Vec::new();
        for trial in trials {
            let out = match &trial.removal {
                Removal::Nothing => Vec::new(),
                Removal::Whole => (0..self.pieces).collect(),
                Removal::Parts(out) => out.clone(),
            };
            self.scopes.push(trial.scope.clone());
            endings.push((self.script)(&out, &trial.scope, trials.len() == 1));
        }
        Ok(endings)
    }
    fn width(&self) -> usize {
        2
    }
    fn notices_damage(&mut self, _: bool) -> Result<Option<bool>> {
        Ok(self.damage)
    }
    fn is_quick(&self) -> bool {
        false
    }
    fn keep_time_for(&mut self, _: &[TestScope]) {}
    fn show_done(&mut self, _: usize) {}
}

struct Played {
    verdict: Verdict,
    results: Vec<Effect>,
    suite_runs: usize,
    narrow_runs: usize,
}

/// A change to so many functions of one file, after a control that passed.
fn play(
    pieces: usize,
    check: &str,
    damage: Option<bool>,
    script: impl FnMut(&[usize], &TestScope, bool) -> TrialResult,
) -> Played {
    play_after(None, pieces, check, damage, script)
}

/// `early` is how the trial beside the control ended.
fn play_after(
    early: Option<TrialResult>,
    pieces: usize,
    check: &str,
    damage: Option<bool>,
    script: impl FnMut(&[usize], &TestScope, bool) -> TrialResult,
) -> Played {
    let text = |value: u8| -> String {
        let functions = (0..pieces).map(|at| format!("def f{at}():\n    return {value}\n"));
        functions.collect()
    };
    let sources = [ChangedSource::between("a.py", &text(1), &text(2))];
    let change = DividedChange::of(&sources, &BTreeSet::new());
    let checks = [Check {
        run: check.to_owned(),
        ..Check::default()
    }];
    let files = Listed::of(&[("a.py", ""), ("test_a.py", "def test_a(): pass")]);
    let scopes = TestScopes::find(&checks, &sources, &[], files);
    let mut trials = Scripted {
        script,
        pieces,
        damage,
        scopes: Vec::new(),
    };
    let searched = search(&change, &scopes, &[], early, &mut trials).unwrap();
    let found = verdict::of(&change, searched, &mut trials).unwrap();
    let suite_runs = trials
        .scopes
        .iter()
        .filter(|it| **it == TestScope::Suite)
        .count();
    Played {
        verdict: found.verdict,
        results: found.files[0].pieces.iter().map(|it| it.result).collect(),
        suite_runs,
        narrow_runs: trials.scopes.len() - suite_runs,
    }
}

fn failing(test: &str) -> TrialResult {
    TrialResult::Failed(FailedTests {
        names: vec![format!("test_a.py::{test}")],
        are_all: true,
        weakness: None,
    })
}

fn red_if(is_red: bool) -> TrialResult {
    if is_red {
        failing("test_a")
    } else {
        TrialResult::Green
    }
}

#[test]
fn each_piece_has_to_be_noticed() {
    for check in ["pytest", "sh ci.sh"] {
        let all = play(3, check, None, |out, _, _| red_if(!out.is_empty()));
        assert_eq!(all.verdict, Proven);
        let one = play(3, check, None, |out, _, _| red_if(out.contains(&1)));
        assert_eq!(one.verdict, Partly);
        assert_eq!(one.results, [Unnoticed, Noticed, Unnoticed]);
    }
}

#[test]
fn a_fix_that_its_own_tests_notice_costs_three_runs_of_them() {
    let played = play(1, "pytest", None, |out, _, _| red_if(!out.is_empty()));
    assert_eq!(played.verdict, Proven);
    assert_eq!((played.suite_runs, played.narrow_runs), (0, 3));
}

#[test]
fn an_early_red_that_repeats_alone_is_the_first_of_the_three_runs() {
    let script = |out: &[usize], _: &TestScope, _| red_if(!out.is_empty());
    let mut with_a_stray = FailedTests::default();
    with_a_stray
        .names
        .extend(["test_a.py::test_a", "test_a.py::test_port"].map(str::to_owned));
    for early in [red_if(true), TrialResult::Failed(with_a_stray)] {
        let played = play_after(Some(early), 1, "pytest", None, script);
        assert_eq!(played.verdict, Proven);
        assert_eq!((played.suite_runs, played.narrow_runs), (0, 2));
    }
}

#[test]
fn no_result_of_the_early_trial_changes_the_verdict() {
    let early_results = [
        TrialResult::Green,
        failing("test_a"),
        failing("test_port"),
        TrialResult::hang(),
        TrialResult::Wrong("the port is taken".to_owned(), String::new()),
    ];
    for early in early_results {
        for (pieces, noticed, expected) in [
            (1, 0, Unproven),
            (1, 1, Proven),
            (2, 0, Unproven),
            (2, 1, Partly),
            (2, 2, Proven),
        ] {
            let script = |out: &[usize], scope: &TestScope, _| {
                let has_the_test = !format!("{scope:?}").contains("test_port");
                red_if(has_the_test && out.iter().any(|piece| *piece < noticed))
            };
            let played = play_after(Some(early.clone()), pieces, "pytest", Some(true), script);
            assert_eq!(played.verdict, expected, "{early:?}, {noticed} of {pieces}");
        }
    }
}

#[test]
fn survivors_meet_the_suite_together() {
    let played = play(5, "pytest", None, |out, _, _| red_if(out.contains(&0)));
    assert_eq!((played.verdict, played.suite_runs), (Partly, 1));
}

#[test]
fn a_piece_that_only_a_distant_test_notices_is_found_among_the_survivors() {
    let script = |out: &[usize], scope: &TestScope, _| {
        let has_it = *scope == TestScope::Suite || format!("{scope:?}").contains("test_far");
        if has_it && out.contains(&2) {
            return failing("test_far");
        }
        red_if(out.contains(&0))
    };
    let results = play(4, "pytest", None, script).results;
    assert_eq!(results, [Noticed, Unnoticed, Noticed, Unnoticed]);
}

#[test]
fn a_red_that_comes_from_a_trial_beside_it_does_not_count() {
    let script =
        |out: &[usize], _: &TestScope, is_alone: bool| red_if(!is_alone || out.contains(&0));
    let results = play(2, "pytest", None, script).results;
    assert_eq!(results, [Noticed, Unnoticed]);
}

#[test]
fn a_narrow_command_that_always_fails_gives_way_to_the_check() {
    let script = |out: &[usize], scope: &TestScope, _| {
        red_if(*scope != TestScope::Suite || out.contains(&0))
    };
    let results = play(2, "pytest", None, script).results;
    assert_eq!(results, [Noticed, Unnoticed]);
}

#[test]
fn green_means_something_only_if_the_trials_code_is_what_runs() {
    let verdict = |damage| play(2, "pytest", damage, |_, _, _| TrialResult::Green).verdict;
    assert_eq!(
        [Some(true), Some(false), None].map(verdict),
        [Unproven, Inconclusive, Inconclusive]
    );
}

#[test]
fn pieces_that_only_need_each_other_are_not_proven() {
    let script = |out: &[usize], _: &TestScope, _| match out {
        [0] => TrialResult::Breaks(vec![1]),
        [1] => TrialResult::Breaks(vec![0]),
        _ => red_if(out.contains(&2)),
    };
    let results = play(3, "pytest", None, script).results;
    assert_eq!(results, [Unnoticed, Unnoticed, Noticed]);
}

#[test]
fn a_timeout_leaves_what_is_known() {
    let script = |out: &[usize], _: &TestScope, _| match out {
        [2] => TrialResult::OutOfTime,
        _ => red_if(!out.is_empty()),
    };
    let played = play(3, "pytest", None, script);
    assert_eq!(played.verdict, Partly);
    assert_eq!(played.results, [Noticed, Noticed, NotTried]);
}

#[test]
fn a_coin_is_proven_one_time_in_eight_after_the_first_control() {
    let is_proven = |flips: &u8| {
        let mut flips = *flips;
        let coin = |_: &[usize], _: &TestScope, _| {
            flips = flips.rotate_right(1);
            red_if(flips & 128 > 0)
        };
        play(1, "sh ci.sh", Some(true), coin).verdict == Proven
    };
    assert_eq!((0..=255).filter(is_proven).count(), 32);
}

#[test]
fn a_different_test_each_time_is_no_repeat() {
    let mut runs = 0;
    let wandering = |_: &[usize], _: &TestScope, _| {
        runs += 1;
        failing(&format!("test_{runs}"))
    };
    assert_eq!(play(1, "sh ci.sh", None, wandering).verdict, Inconclusive);
}

#[test]
fn a_suite_that_turns_red_for_good_proves_nothing() {
    let mut runs = 0;
    let breaking_down = |out: &[usize], _: &TestScope, _| {
        runs += 1;
        red_if(out.contains(&0) || runs > 3)
    };
    assert_eq!(
        play(2, "sh ci.sh", None, breaking_down).verdict,
        Inconclusive
    );
}
