//! Runs the checks in the copy, with some of the change taken out.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::copy::Copy;
use super::red::{self, Ending};
use super::search::Trials;
use super::sources::{self, Source};
use crate::check::commands;
use crate::model::progress::Progress;
use crate::model::run::{Doubt, Outcome, Run};
use crate::model::settings::{Check, Settings};
use crate::model::{path, text};
use crate::read::{file_kind, secrets};
use crate::sys::process;

/// No language reads this.
const DAMAGE: &[u8] = b")]} <<< broken on purpose >>> \"'\n";
const QUICK: Duration = Duration::from_millis(500);

pub struct Bench<'a> {
    copy: &'a Copy,
    checks: &'a [Check],
    sources: &'a [Source],
    settings: &'a Settings,
    deadline: Instant,
    progress: &'a dyn Progress,
    /// How long the checks took with the change.
    usual: Option<Duration>,
    pub controls: Vec<Run>,
    pub runs: usize,
}

impl<'a> Bench<'a> {
    pub fn new(
        copy: &'a Copy,
        checks: &'a [Check],
        sources: &'a [Source],
        settings: &'a Settings,
        deadline: Instant,
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            copy,
            checks,
            sources,
            settings,
            deadline,
            progress,
            usual: None,
            controls: Vec::new(),
            runs: 0,
        }
    }

    /// Runs the checks with these files replaced, until one does not pass. `why` reads the output of one that failed.
    fn run(
        &mut self,
        label: &str,
        files: &[(&str, Option<&[u8]>)],
        why: &dyn Fn(&Check, &str) -> Ending,
    ) -> Result<Ending> {
        let (started, paths) =
            (Instant::now(), self.sources.iter().map(|source| source.path.as_str()).collect::<Vec<_>>());
        if started >= self.deadline {
            return Ok(Ending::OutOfTime);
        }
        self.copy.reset()?;
        let as_changed = self.sources.iter().map(|source| (source.path.as_str(), source.with.as_deref()));
        for (file, bytes) in as_changed
            .filter(|(file, _)| files.iter().all(|(other, _)| other != file))
            .chain(files.iter().copied())
        {
            self.copy.put(file, bytes)?;
        }
        for check in self
            .checks
            .iter()
            .filter(|check| files.is_empty() || files.iter().any(|(file, _)| check.covers(file)))
        {
            let name = secrets::mask(&check.name);
            self.progress.stage(&format!("{name} {label}"), 0);
            // Without a fix, the code may well hang.
            let patience = self.usual.map_or(Duration::MAX, |usual| usual * 5 + Duration::from_secs(20));
            let limit = Duration::from_secs(check.timeout)
                .min(patience)
                .min(self.deadline.saturating_duration_since(Instant::now()));
            let variables = self.copy.variables(&paths, &check.run);
            let ended = process::shell_with(
                &self.copy.repoint(&check.run),
                &self.copy.root.join(&check.dir),
                limit,
                &variables,
            )?;
            let run = commands::read(check, &ended, &self.copy.root.to_string_lossy(), self.settings);
            self.runs += 1;
            self.controls.extend(self.usual.is_none().then(|| run.clone()));
            let wrong =
                |what: &str| Ending::Wrong(format!("the check \"{name}\" {what}"), red::tail(&ended.output));
            return Ok(match (run.outcome, run.doubt) {
                (Outcome::Passed, _) => continue,
                (_, Some(Doubt::Unfinished)) if Instant::now() >= self.deadline => Ending::OutOfTime,
                (_, Some(Doubt::Unfinished)) => wrong(&format!("did not end within {} s", limit.as_secs())),
                (_, Some(Doubt::NoTests)) => wrong("ran no tests"),
                (_, Some(Doubt::NotStarted)) if files.is_empty() => wrong("could not start"),
                _ => why(check, &ended.output),
            });
        }
        self.usual.get_or_insert(started.elapsed());
        Ok(Ending::Green)
    }
}

impl Trials for Bench<'_> {
    fn without(&mut self, out: &[usize]) -> Result<Ending> {
        let sources = self.sources;
        let files: Vec<_> =
            out.iter().map(|at| (sources[*at].path.as_str(), sources[*at].without.as_deref())).collect();
        if out.is_empty() {
            let fails = |check: &Check, output: &str| {
                Ending::Wrong(
                    format!("the check \"{}\" fails in the copy", secrets::mask(&check.name)),
                    red::tail(output),
                )
            };
            return self.run("with the change", &[], &fails);
        }
        let label =
            format!("without {}", text::list(&files.iter().map(|(file, _)| file).collect::<Vec<_>>(), 2));
        self.run(&label, &files, &|_, output| red::explain(output, sources, out))
    }

    fn notices_damage(&mut self, all: bool) -> Result<Option<bool>> {
        let is_source = |file: &&str| {
            file_kind::is_code(file)
                && !sources::is_set_up(file)
                && !sources::is_of_the_tests(file, self.settings)
        };
        let (copy, sources) = (self.copy, self.sources);
        let changed = sources.iter().map(|source| source.path.as_str());
        let kinds: Vec<String> = changed.clone().map(path::extension).collect();
        let is_alike = |file: &&str| kinds.contains(&path::extension(file)) || !file_kind::is_config(file);
        let others = copy.files().filter(|_| all).filter(is_source).filter(is_alike);
        let files: Vec<_> = changed.chain(others).map(|file| (file, Some(DAMAGE))).collect();
        Ok(
            match self.run("on broken code, to see that the copy is what runs", &files, &|_, _| {
                Ending::Failed(Vec::new())
            })? {
                Ending::OutOfTime => None,
                ending => Some(ending != Ending::Green),
            },
        )
    }

    fn is_quick(&self) -> bool {
        self.usual.is_some_and(|usual| usual < QUICK)
    }
}
