//! One ledger for some content, such as the tip of a branch, with the runs of all sessions. It only
//! says what each run saw of that content. What has passed is for the judge to say.

use std::collections::BTreeSet;

use harness_core::model::change::Kind;
use harness_core::model::event::{Change, DeferredBy, Event, LoneRuns, Receipt, ReleasedBy};
use harness_core::model::old_failures::OldFailures;
use harness_core::model::path;
use harness_core::model::proof::Proof;
use harness_core::model::run::Run;
use harness_core::order;
use harness_core::read::change::{Content, FileChange, on_each_change};
use jiff::Timestamp;

use super::history::{DatedEvent, SessionHistory};
use super::witness::Witness;
pub use super::witness::is_same_code;
use crate::session::observe;
use harness_core::judge::Ledger;
use harness_core::judge::ledger::{Ran, Tick};

/// The content that the judge is asked about.
pub struct JudgedContent<'a> {
    changes: &'a [FileChange],
    /// The changes that need a run.
    code: Vec<&'a FileChange>,
    /// The other code files that a session has changed, each as the content has it. A run that saw
    /// one of them otherwise, for example with a fix that is not committed, does not vouch for the
    /// content.
    neighbours: Vec<FileChange>,
}

/// A run, and what it saw of the judged content.
pub struct WitnessedRun {
    pub time: Timestamp,
    pub run: Run,
    /// The commit that was checked out.
    pub head: Option<String>,
    /// The changed files that it saw as they are in the content.
    pub seen: Vec<String>,
    /// The neighbours that it saw otherwise.
    pub unlike: Vec<String>,
}

impl<'a> JudgedContent<'a> {
    /// `read` gives what the content holds in each of some files.
    pub fn new(
        changes: &'a [FileChange],
        histories: &[SessionHistory],
        read: impl FnOnce(&[&str]) -> Vec<Content>,
    ) -> Self {
        // The filter below needs both for each file, and this works them out on every core.
        on_each_change(changes, |change| {
            change.needs_a_run().then(|| change.essences())
        });
        let mut code: Vec<&FileChange> = changes.iter().collect();
        code.retain(|change| change.needs_a_run() && !is_inert(change, histories));
        let mut paths = code_files_of(histories);
        for change in changes {
            paths.remove(change.path.as_str());
        }
        let paths: Vec<&str> = paths.into_iter().collect();
        let mut neighbours = Vec::new();
        for (path, content) in paths.iter().zip(read(&paths)) {
            // A file that the content lacks is a scratch file, unless the change speaks of it.
            if content != Content::Absent || is_mentioned(path, &code) {
                neighbours.push(FileChange::new(*path, Kind::Code, Content::Absent, content));
            }
        }
        Self {
            changes,
            code,
            neighbours,
        }
    }

    pub fn code(&self) -> &[&'a FileChange] {
        &self.code
    }

    pub fn neighbours(&self) -> &[FileChange] {
        &self.neighbours
    }

    /// The sessions' runs from a time on, oldest first.
    pub fn runs(&self, histories: &[SessionHistory], since: Timestamp) -> Vec<WitnessedRun> {
        let mut runs = Vec::new();
        for history in histories {
            runs.extend(self.witness_all(history, &history.ledger.runs, since));
            for dated in &history.events {
                match &dated.event {
                    Event::Proof(proof) => runs.extend(self.controls(proof, dated.time)),
                    Event::LoneRuns(lone) => runs.extend(self.witness_lone(lone, dated.time)),
                    _ => {}
                }
            }
        }
        order::sort_by_key(&mut runs, |run| run.time);
        runs
    }

    /// The runs of the contracts' criteria, oldest first.
    pub fn trials(&self, histories: &[SessionHistory]) -> Vec<WitnessedRun> {
        let mut trials = Vec::new();
        for history in histories {
            trials.extend(self.witness_all(history, &history.ledger.trials, Timestamp::MIN));
        }
        order::sort_by_key(&mut trials, |trial| trial.time);
        trials
    }

    fn witness_all(
        &self,
        history: &SessionHistory,
        runs: &[Ran],
        since: Timestamp,
    ) -> Vec<WitnessedRun> {
        runs.iter()
            .filter(|ran| !ran.is_fleeting() && history.time_at(ran.at) >= since)
            .map(|ran| self.witness(history, ran))
            .collect()
    }

    fn witness(&self, history: &SessionHistory, ran: &Ran) -> WitnessedRun {
        let witness = Witness::of_a_run(history, ran);
        let mut run = ran.run.clone();
        run.dir = history.split(&ran.run.dir).1.to_owned();
        let neighbours = self.neighbours.iter();
        let unlike = neighbours.filter(|neighbour| witness.held_other_work(neighbour));
        WitnessedRun {
            time: history.time_at(ran.at),
            run,
            head: history.head_at(ran.at).map(str::to_owned),
            seen: witness.files_as_changed(&self.code),
            unlike: unlike.map(|neighbour| neighbour.path.clone()).collect(),
        }
    }

    /// The checks that `prove` ran with the change in place.
    pub fn controls(&self, proof: &Proof, time: Timestamp) -> Vec<WitnessedRun> {
        let controls = LoneRuns {
            head: proof.head.clone(),
            content: proof.content.clone(),
            runs: proof.controls.clone(),
        };
        self.witness_lone(&controls, time)
    }

    fn witness_lone(&self, lone: &LoneRuns, time: Timestamp) -> Vec<WitnessedRun> {
        let mut seen = Vec::new();
        for change in &self.code {
            if lone.content.get(&change.path) == Some(&change.essences().1) {
                seen.push(change.path.clone());
            }
        }
        let mut unlike = Vec::new();
        for neighbour in &self.neighbours {
            let tried = lone.content.get(&neighbour.path);
            if tried.is_some_and(|essence| *essence != neighbour.essences().1) {
                unlike.push(neighbour.path.clone());
            }
        }
        let runs = lone.runs.iter().map(|run| WitnessedRun {
            time,
            run: run.clone(),
            head: lone.head.clone(),
            seen: seen.clone(),
            unlike: unlike.clone(),
        });
        runs.collect()
    }

    /// What sessions saw failing without the change. `since` is when the change began.
    pub fn old_failures(histories: &[SessionHistory], since: Timestamp) -> OldFailures {
        let mut failures = OldFailures::default();
        // What is old to a later session may be the work of the session before it.
        for history in histories {
            if history.ledger.first_at <= Some(since) {
                failures.merge(history.ledger.old_failures.clone());
            }
        }
        failures
    }

    /// The ledger has one run for each of `runs`, in their order.
    pub fn ledger(&self, runs: &[WitnessedRun], trials: &[WitnessedRun]) -> Ledger {
        let mut ledger = Ledger::keeping_every_run();
        for change in self.changes {
            ledger.extend([Event::Change(Change {
                inert: self.code.iter().all(|code| code.path != change.path),
                ..observe::describe(
                    change.path.clone(),
                    change.kind,
                    &change.before,
                    &change.after,
                )
            })]);
        }
        // A neighbour is no part of the change, so only its name matters.
        let unchanged = Content::Bytes(Vec::new());
        for neighbour in &self.neighbours {
            let path = neighbour.path.clone();
            let change = observe::describe(path, Kind::Code, &unchanged, &unchanged);
            ledger.extend([Event::Change(change)]);
        }
        // Which files a platform had loaded is in each session's own runs, and is not worked out a
        // second time.
        ledger.extend([Event::Prompt { id: None }]);
        ledger.extend(runs.iter().map(|run| Event::Receipt(self.receipt(run))));
        ledger.extend(trials.iter().map(|run| Event::Trial(self.receipt(run))));
        // Here a run that saw none of the change looks like a run without the change.
        ledger.old_failures = OldFailures::default();
        ledger
    }

    fn receipt(&self, run: &WitnessedRun) -> Receipt {
        let seen = self.code.iter().filter(|it| run.seen.contains(&it.path));
        let seen = seen.map(|change| (change.path.clone(), change.essences().1.clone()));
        let unlike = run.unlike.iter();
        let unlike = unlike.map(|path| (path.clone(), Content::Absent.essence(path)));
        Receipt::on(seen.chain(unlike).collect(), vec![run.run.clone()])
    }
}

/// Those of the changed files that held their present code at a place in a journal. `names` are the
/// ledger's.
pub fn files_as_changed(
    history: &SessionHistory,
    at: Tick,
    names: &[String],
    changes: &[FileChange],
) -> Vec<String> {
    let mut files = Vec::new();
    let checkouts: BTreeSet<&str> = names.iter().map(|name| history.split(name).0).collect();
    for checkout in checkouts {
        let mut named: Vec<&FileChange> = changes.iter().collect();
        named.retain(|change| names.contains(&path::join(checkout, &change.path)));
        if !named.is_empty() {
            files.extend(Witness::at(history, at, checkout).files_as_changed(&named));
        }
    }
    files
}

/// The changed files that somebody has deferred or accepted, by a command, as they are now.
pub fn waived_files(history: &SessionHistory, changes: &[FileChange]) -> Vec<String> {
    let mut waived = Vec::new();
    let mut held = Vec::new();
    for DatedEvent { at, event, .. } in &history.events {
        let names: Vec<String> = match event {
            Event::Hold { files } => {
                held = changes.iter().collect();
                held.retain(|change| files.get(&change.path) == Some(&change.after.version()));
                continue;
            }
            Event::Deferral(deferral) if deferral.by == DeferredBy::Command => {
                deferral.files.clone()
            }
            Event::Release(release) if release.by != ReleasedBy::Receipts => {
                release.files.keys().cloned().collect()
            }
            _ => continue,
        };
        waived.extend(files_as_changed(history, *at, &names, changes));
        waived.extend(held.drain(..).map(|change| change.path.clone()));
    }
    waived
}

fn code_files_of(histories: &[SessionHistory]) -> BTreeSet<&str> {
    let mut paths = BTreeSet::new();
    for history in histories {
        for (name, file) in &history.ledger.files {
            if file.kind != Kind::Text {
                paths.insert(history.split(name).1);
            }
        }
        for dated in &history.events {
            if let Event::LoneRuns(lone) = &dated.event {
                paths.extend(lone.content.keys().map(String::as_str));
            }
        }
    }
    paths
}

/// Whether the session that made the change found that it needs no run, as with a new version
/// number.
fn is_inert(change: &FileChange, histories: &[SessionHistory]) -> bool {
    let (before, after) = change.essences();
    for history in histories {
        for name in history.names_of(&change.path) {
            let file = &history.ledger.files[&name];
            let revision = file.known_revision(after);
            if revision.is_some() && revision == file.known_revision(before) {
                return true;
            }
        }
    }
    false
}

/// Whether an added line has the file's name as a word, as the import of a module has.
fn is_mentioned(file: &str, changes: &[&FileChange]) -> bool {
    let name = path::file_name(file);
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
    let mut lines = changes.iter().flat_map(|change| change.code_diff().added());
    !stem.is_empty()
        && lines.any(|(_, line)| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
                .any(|word| word == stem)
        })
}
