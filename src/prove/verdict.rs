//! What the trials amount to.

use std::collections::BTreeMap;

use anyhow::Result;
use harness_core::model::messages::english;
use harness_core::model::proof::{Effect, Tried, TriedPiece, TriedTest, Verdict};
use harness_core::model::text;

use super::pieces::{DividedChange, Undo};
use super::red::TrialResult;
use super::search::{PieceResult, SearchResult, Trials};

const MAX_DETAILS: usize = 20;

/// From the worst result to the best.
const RANKING: [Effect; 5] = [
    Effect::Unnoticed,
    Effect::WrongReason,
    Effect::NotTried,
    Effect::NameMissed,
    Effect::Noticed,
];

pub struct Conclusion {
    pub verdict: Verdict,
    pub reason: String,
    pub files: Vec<Tried>,
    pub tests: Vec<TriedTest>,
    pub output: String,
}

pub fn after_a_failed_control(change: &DividedChange, control: TrialResult) -> Conclusion {
    match control {
        TrialResult::Wrong(what, output) => Conclusion {
            output,
            ..inconclusive(change, &format!("With the change in place, {what}."))
        },
        _ => out_of_time(change, "the checks had passed with the change"),
    }
}

pub fn of(
    change: &DividedChange,
    searched: SearchResult,
    trials: &mut dyn Trials,
) -> Result<Conclusion> {
    let mut endings = searched.pieces.values().map(|piece| &piece.ending);
    let mut conclusion = if searched.whole == TrialResult::Green {
        unproven(change, trials)?
    } else if is_flaky(&searched.whole) || change.pieces().len() == 1 && endings.any(is_flaky) {
        let reason = "The tests gave different results on the same code, so they are flaky.";
        inconclusive(change, reason)
    } else {
        sum_up(change, &searched)
    };
    if conclusion.verdict != Verdict::Inconclusive {
        conclusion.tests = searched.tests;
    }
    Ok(conclusion)
}

/// The tests pass with the whole change out. That means something only if they run the trial's
/// code.
fn unproven(change: &DividedChange, trials: &mut dyn Trials) -> Result<Conclusion> {
    let mut reason = "The tests pass without the change too. For a refactoring that is expected; a fix or a feature \
                      needs a test that fails without it.";
    let mut notices = trials.notices_damage(false)?;
    if notices == Some(false) {
        reason = "The tests pass without the change too: none of them loads the changed files.";
        notices = trials.notices_damage(true)?;
    }
    Ok(match notices {
        Some(true) => all_alike(change, Verdict::Unproven, reason, Effect::Unnoticed),
        Some(false) => {
            let reason = "The tests pass even when the trial's code is broken, so they run some other copy of it, or none.";
            inconclusive(change, reason)
        }
        None => out_of_time(change, "it was shown that the trial's code is what runs"),
    })
}

fn is_flaky(ending: &TrialResult) -> bool {
    *ending == TrialResult::flaky()
}

fn count(results: &[Effect], effect: Effect) -> usize {
    results.iter().filter(|result| **result == effect).count()
}

fn weaker(why: String) -> (Effect, Vec<String>) {
    (Effect::NameMissed, vec![why])
}

fn all_alike(change: &DividedChange, verdict: Verdict, reason: &str, result: Effect) -> Conclusion {
    Conclusion {
        verdict,
        reason: reason.to_owned(),
        files: files(change, &BTreeMap::new(), &|_| (result, Vec::new())),
        tests: Vec::new(),
        output: String::new(),
    }
}

fn inconclusive(change: &DividedChange, reason: &str) -> Conclusion {
    all_alike(change, Verdict::Inconclusive, reason, Effect::NotTried)
}

fn out_of_time(change: &DividedChange, before: &str) -> Conclusion {
    inconclusive(change, &format!("The time ran out before {before}."))
}

fn sum_up(change: &DividedChange, searched: &SearchResult) -> Conclusion {
    let decided = &searched.pieces;
    let files = files(change, decided, &|piece| {
        result(change, decided, piece, &[])
    });
    let results: Vec<Effect> = pieces_of(&files).map(|(_, piece)| piece.result).collect();
    let mut conclusion = Conclusion {
        verdict: Verdict::Partly,
        reason: partly_reason(&files),
        files,
        tests: Vec::new(),
        output: String::new(),
    };
    if results.iter().all(|result| result.proves()) {
        conclusion.verdict = Verdict::Proven;
        conclusion.reason = proven_reason(count(&results, Effect::NameMissed));
    }
    if results.iter().any(|result| result.proves()) {
        return conclusion;
    }
    let mut endings = decided
        .values()
        .map(|piece| &piece.ending)
        .chain([&searched.whole]);
    if count(&results, Effect::Unnoticed) == results.len() {
        let is_by_assertion =
            matches!(&searched.whole, TrialResult::Failed(tests) if tests.weakness.is_none());
        if !is_by_assertion || results.len() == 1 {
            conclusion.verdict = Verdict::Unproven;
            conclusion.reason = "No test notices any piece of the change. A test that only imports or calls new code does not count."
                .to_owned();
        }
    } else if let Some(TrialResult::Wrong(what, output)) =
        endings.find(|ending| matches!(ending, TrialResult::Wrong(..)))
    {
        conclusion.verdict = Verdict::Inconclusive;
        conclusion.reason = format!("Without the change {what}, which proves nothing.");
        conclusion.output = output.clone();
    } else if count(&results, Effect::Unnoticed) == 0 {
        return out_of_time(
            change,
            "a failure without the change was seen and confirmed",
        );
    }
    conclusion
}

fn proven_reason(weaker: usize) -> String {
    let reason = "The tests pass with the change, and fail without any one of its pieces.";
    if weaker == 0 {
        return reason.to_owned();
    }
    let weaker = text::count(weaker, "piece");
    format!("{reason} For {weaker} the proof is weaker.")
}

fn pieces_of(files: &[Tried]) -> impl Iterator<Item = (&Tried, &TriedPiece)> {
    files
        .iter()
        .flat_map(|file| file.pieces.iter().map(move |piece| (file, piece)))
}

pub fn partly_reason(files: &[Tried]) -> String {
    let mut open = Vec::new();
    for (file, piece) in pieces_of(files).filter(|(_, piece)| !piece.result.proves()) {
        let place = format!("{}:{}", file.path, piece.line);
        open.push(piece.name.clone().unwrap_or(place));
    }
    let whole = files.iter().filter(|file| file.pieces.is_empty());
    open.extend(whole.map(|file| file.path.clone()));
    format!(
        "The tests notice the change, but that is not shown for {}.",
        text::list(&open, 5)
    )
}

/// `askers` are the constants that wait for this result, so that a circle of them ends.
fn result(
    change: &DividedChange,
    decided: &BTreeMap<usize, PieceResult>,
    piece: usize,
    askers: &[usize],
) -> (Effect, Vec<String>) {
    let part = &change.parts[piece];
    if !part.users.is_empty() {
        let askers = [askers, &[piece]].concat();
        let users = part.users.iter().filter(|user| !askers.contains(user));
        let results = users.map(|user| (result(change, decided, *user, &askers).0, *user));
        return match results.max_by_key(|(effect, _)| rank(*effect)) {
            Some((effect, user)) if effect.proves() => {
                weaker(english!("piece.goes-with", others = change.label(user)))
            }
            Some((Effect::WrongReason, user)) => {
                let why = english!("piece.goes-with", others = change.label(user));
                (Effect::WrongReason, vec![why])
            }
            Some((effect, _)) => (effect, Vec::new()),
            None => (Effect::Unnoticed, Vec::new()),
        };
    }
    let Some(PieceResult { ending, out, .. }) = decided.get(&piece) else {
        return (Effect::NotTried, Vec::new());
    };
    let others = out
        .iter()
        .filter(|other| **other != piece && change.parts[**other].is_piece);
    let others: Vec<String> = others.map(|other| change.label(*other)).collect();
    match ending {
        TrialResult::Failed(_) | TrialResult::Weaker(_) if !others.is_empty() => {
            weaker(english!("piece.goes-with", others = text::list(&others, 3)))
        }
        TrialResult::Failed(_) if part.undo == Undo::FailingBody => {
            weaker(english!("piece.failing-body").to_owned())
        }
        TrialResult::Failed(tests) => match &tests.weakness {
            Some(why) => weaker(why.clone()),
            None => {
                let names = tests.names.iter().take(MAX_DETAILS);
                (Effect::Noticed, names.cloned().collect())
            }
        },
        TrialResult::Weaker(why) => weaker(why.clone()),
        TrialResult::Green => (Effect::Unnoticed, Vec::new()),
        TrialResult::Wrong(what, _) => (Effect::WrongReason, vec![what.clone()]),
        TrialResult::Breaks(_) | TrialResult::OutOfTime => (Effect::NotTried, Vec::new()),
    }
}

fn rank(effect: Effect) -> Option<usize> {
    RANKING.iter().position(|ranked| *ranked == effect)
}

/// The sources that have pieces.
fn files(
    change: &DividedChange,
    decided: &BTreeMap<usize, PieceResult>,
    result_of: &dyn Fn(usize) -> (Effect, Vec<String>),
) -> Vec<Tried> {
    let pieces = change.pieces();
    let mut files = Vec::new();
    for own in pieces.chunk_by(|a, b| change.path(*a) == change.path(*b)) {
        let mut file = Tried {
            path: change.path(own[0]).to_owned(),
            result: Effect::Noticed,
            details: Vec::new(),
            with: Vec::new(),
            pieces: Vec::new(),
        };
        for &piece in own {
            let (result, details) = result_of(piece);
            if rank(result) < rank(file.result) {
                file.result = result;
                file.details.clear();
            }
            if result == file.result {
                add_new(&mut file.details, details.iter().map(String::as_str));
            }
            let out = decided.get(&piece).into_iter().flat_map(|trial| &trial.out);
            let others = out
                .map(|other| change.path(*other))
                .filter(|other| *other != file.path);
            add_new(&mut file.with, others);
            file.pieces.push(TriedPiece {
                name: change.parts[piece].name.clone(),
                line: *change.lines(piece).start(),
                end_line: *change.lines(piece).end(),
                result,
                details,
            });
        }
        files.push(file);
    }
    files
}

fn add_new<'a>(list: &mut Vec<String>, items: impl Iterator<Item = &'a str>) {
    for item in items {
        if list.len() < MAX_DETAILS && !list.iter().any(|known| known == item) {
            list.push(item.to_owned());
        }
    }
}
