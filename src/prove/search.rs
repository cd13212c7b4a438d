//! Which runs to make, and what they amount to. It knows the copy only through [`Trials`].

use anyhow::Result;

use super::red::Ending;
use super::sources::Source;
use crate::model::proof::{Effect, Tried, Verdict};
use crate::model::text;

pub trait Trials {
    /// Runs the checks with these sources' changes taken out.
    fn without(&mut self, out: &[usize]) -> Result<Ending>;
    /// Whether the checks fail once the changed sources, or with `all` the others too, are made unreadable.
    fn notices_damage(&mut self, all: bool) -> Result<Option<bool>>;
    /// Whether a run is so short that it can be repeated at no cost worth naming.
    fn is_quick(&self) -> bool;
}

pub struct Found {
    pub verdict: Verdict,
    pub reason: String,
    pub files: Vec<Tried>,
    pub output: String,
}

pub fn search(sources: &[Source], trials: &mut dyn Trials) -> Result<Found> {
    let all: Vec<usize> = (0..sources.len()).collect();
    let each = |ending: &Ending| all.iter().map(|at| tried(sources, *at, &[], ending)).collect::<Vec<_>>();
    let stop = |reason: String, output: String| {
        Ok(Found { verdict: Verdict::Inconclusive, reason, files: each(&Ending::OutOfTime), output })
    };
    match trials.without(&[])? {
        Ending::Green => {}
        Ending::Wrong(what, output) => return stop(format!("With the change in place, {what}."), output),
        _ => {
            return stop(
                "The time ran out before the checks had passed with the change.".to_owned(),
                String::new(),
            );
        }
    }
    let whole = trials.without(&all)?;
    match &whole {
        Ending::Green => {
            let reason = match trials.notices_damage(false)? {
                Some(true) => "The tests pass without the change too. For a refactoring that is expected; a fix or a feature needs a test that fails without it.",
                Some(false) if trials.notices_damage(true)? == Some(true) => "The tests pass without the change too: none of them loads the changed files.",
                Some(false) => return stop("The tests pass even when the copy's code is broken, so they run some other copy of it, or none.".to_owned(), String::new()),
                None => return stop("The time ran out before it was shown that the copy is what runs.".to_owned(), String::new()),
            };
            return Ok(Found {
                verdict: Verdict::Unproven,
                reason: reason.to_owned(),
                files: each(&whole),
                output: String::new(),
            });
        }
        Ending::Wrong(what, output) if sources.len() == 1 => {
            return stop(format!("Without the change {what}, which proves nothing."), output.clone());
        }
        Ending::OutOfTime => {
            return stop(
                "The time ran out before the checks had run without the change.".to_owned(),
                String::new(),
            );
        }
        _ => {}
    }
    // A test that fails now and then, or on a second run, would pass for one that notices.
    if trials.is_quick()
        && proves(&whole)
        && (!proves(&trials.without(&all)?) || trials.without(&[])? != Ending::Green)
    {
        return stop(
            "The tests gave different results on the same code, so they are flaky.".to_owned(),
            String::new(),
        );
    }
    let (mut known, mut files) = (vec![(all.clone(), whole.clone())], Vec::new());
    for at in all.iter().copied() {
        let mut out = vec![at];
        let ending = loop {
            let ending = match known.iter().find(|(set, _)| *set == out) {
                Some((_, ending)) => ending.clone(),
                None => trials.without(&out)?,
            };
            known.push((out.clone(), ending.clone()));
            let Ending::Breaks(others) = ending else { break ending };
            out.extend(others);
            out.sort_unstable();
        };
        files.push(tried(sources, at, &out, &ending));
    }
    Ok(sum_up(files, whole))
}

fn proves(ending: &Ending) -> bool {
    matches!(ending, Ending::Failed(_) | Ending::NameMissed(_))
}

fn tried(sources: &[Source], at: usize, out: &[usize], ending: &Ending) -> Tried {
    let (result, details) = match ending {
        Ending::Failed(tests) => (Effect::Noticed, tests.iter().take(20).cloned().collect()),
        Ending::NameMissed(name) => (Effect::NameMissed, vec![name.clone()]),
        Ending::Green => (Effect::Unnoticed, Vec::new()),
        Ending::Wrong(what, _) => (Effect::WrongReason, vec![what.clone()]),
        Ending::Breaks(_) | Ending::OutOfTime => (Effect::NotTried, Vec::new()),
    };
    let with = out.iter().filter(|other| **other != at).map(|other| sources[*other].path.clone()).collect();
    Tried { path: sources[at].path.clone(), result, details, with }
}

fn sum_up(files: Vec<Tried>, whole: Ending) -> Found {
    let open: Vec<&str> =
        files.iter().filter(|file| !file.result.proves()).map(|file| file.path.as_str()).collect();
    let (verdict, reason, output) = match whole {
        Ending::Wrong(what, output) if open.len() == files.len() => {
            (Verdict::Inconclusive, format!("Without the change {what}, which proves nothing."), output)
        }
        _ if open.is_empty() => {
            let weak = files.iter().filter(|file| file.result == Effect::NameMissed).count();
            let but = format!(
                " For {} the proof is weaker: a test only misses a new name.",
                text::count(weak, "file")
            );
            let reason = format!(
                "The tests pass with the change, and fail without any one of its source files.{}",
                if weak > 0 { &but } else { "" }
            );
            (Verdict::Proven, reason, String::new())
        }
        _ => (
            Verdict::Partly,
            format!("The tests notice the change, but that is not shown for {}.", text::list(&open, 5)),
            String::new(),
        ),
    };
    Found { verdict, reason, files, output }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    struct Scripted<F>(F, Option<bool>);

    impl<F: FnMut(&[usize]) -> Ending> Trials for Scripted<F> {
        fn without(&mut self, out: &[usize]) -> Result<Ending> {
            Ok(if out.is_empty() { Ending::Green } else { self.0(out) })
        }
        fn notices_damage(&mut self, _: bool) -> Result<Option<bool>> {
            Ok(self.1)
        }
        fn is_quick(&self) -> bool {
            true
        }
    }

    fn verdict(damage: Option<bool>, script: impl FnMut(&[usize]) -> Ending) -> Verdict {
        search(&[Source::default(), Source::default(), Source::default()], &mut Scripted(script, damage))
            .unwrap()
            .verdict
    }

    fn red_if(is_red: bool) -> Ending {
        if is_red { Ending::Failed(vec!["test".into()]) } else { Ending::Green }
    }

    #[test]
    fn each_file_has_to_be_noticed() {
        assert_eq!(verdict(None, |_| red_if(true)), Proven);
        assert_eq!(verdict(None, |out| red_if(out.contains(&0))), Partly);
        assert_eq!(
            verdict(None, |out| if out.len() == 3 { red_if(true) } else { Ending::OutOfTime }),
            Partly
        );
        assert_eq!(verdict(None, |_| Ending::Wrong(String::new(), String::new())), Inconclusive);
    }

    #[test]
    fn green_means_something_only_if_the_copy_is_what_runs() {
        assert_eq!(
            [Some(true), Some(false), None].map(|damage| verdict(damage, |_| Ending::Green)),
            [Unproven, Inconclusive, Inconclusive]
        );
    }

    #[test]
    fn files_that_only_need_each_other_are_not_proven() {
        let script = |out: &[usize]| match out {
            [0] => Ending::Breaks(vec![1]),
            [1] => Ending::Breaks(vec![0]),
            _ => red_if(out.contains(&2)),
        };
        assert_eq!(verdict(None, script), Partly);
    }

    #[test]
    fn a_failure_that_does_not_repeat_proves_nothing() {
        let mut runs = 0;
        let once = |_: &[usize]| {
            runs += 1;
            red_if(runs != 2)
        };
        assert_eq!(verdict(None, once), Inconclusive);
    }
}
