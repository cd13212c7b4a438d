//! Brings a session's ledger up to the work tree, and looks at the pending change: its depth and
//! its findings.

use anyhow::Result;
use harness_core::judge::ledger::Tracked;
use harness_core::judge::{self, Case, Gap, Ledger, Moment, NeedKind, Report};
use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::event::Event;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::settings::Mode;
use harness_core::read::change::{FileChange, on_each_change};
use harness_core::read::{file_kind, request};

use super::on_disk::OnDisk;
use super::tests_on_disk::TestsOnDisk;
use super::{Session, control, push};
use crate::check::checker::{CheckJob, LayerOutcome};
use crate::check::depth::{Depth, complexity};
use crate::check::hygiene::HookFindings;
use crate::check::subject::CheckSubject;
use crate::check::{hygiene, levels, weakened};

/// How much of the checker's files a Stop parses, old and new text together.
const CHECKED_BYTES_AT_A_STOP: usize = 6 << 20;

pub struct Assessment {
    pub ledger: Ledger,
    /// Documents included.
    pub changes: Vec<FileChange>,
    pub mode: Mode,
    pub depth: Depth,
    pub findings: Vec<Finding>,
    /// The YAML and TOML files whose syntax would have taken a hook too long.
    pub unparsed: Vec<String>,
    /// The checker's files that a Stop had no time for, unless `harness check` has seen them as
    /// they are.
    pub unchecked: Vec<String>,
    /// The errors that the change brought into the checker's files. The fatal ones are among
    /// `findings` too.
    pub errors: Vec<Finding>,
    /// What `ledger` knows and the journal does not yet.
    pub unrecorded: Vec<Event>,
    /// What is no longer pending, and would still hold a push. Only [`Self::by_hand`] asks.
    pub held: Vec<String>,
    pub(super) tests: TestsOnDisk,
}

impl Assessment {
    pub fn of(session: &Session) -> Self {
        Self::within(session, usize::MAX)
    }

    /// As [`Self::of`], but the checker's files stay unread if there is too much of them.
    pub fn at_a_stop(session: &Session) -> Self {
        Self::within(session, CHECKED_BYTES_AT_A_STOP)
    }

    fn within(session: &Session, checked_bytes: usize) -> Self {
        let mut ledger = session.ledger().clone();
        let settings = session.settings();
        let checker = session.kit.checker;
        // Documents stay open until some code is released, and need not be read again at every Stop
        // until then.
        let has_code = ledger.open().any(|(_, file)| file.kind != Kind::Text);
        let (mut changes, unrecorded) =
            session.look(|file: &Tracked| has_code || ledger.is_of_this_turn(file));
        ledger.extend(unrecorded.clone());
        ledger.paused |= control::is_paused_without_a_journal(session);
        // Nearly every rule needs the diff of the code, which this works out for all files at once.
        on_each_change(&changes, FileChange::needs_a_run);
        let HookFindings {
            mut findings,
            unparsed,
        } = hygiene::check_in_a_hook(checker, &changes);
        findings.extend(weakened::check(&changes, settings, Some(&ledger)));
        levels::apply(&mut findings, settings);
        forget_failures_of_the_job(&mut ledger, &changes);
        let mut depth = Depth::of(&changes, settings);
        let mut errors = Vec::new();
        let mut unchecked = Vec::new();
        if bytes_for_the_checker(&changes) <= checked_bytes {
            depth = checker.deepen(depth, &changes, settings);
            (changes, errors) = errors_in(session, changes, &depth);
        } else {
            depth = checker.deepen_by_lines(depth, &changes, settings);
            unchecked = never_checked(&ledger, &changes);
        }
        findings.extend(
            errors
                .iter()
                .filter(|error| checker.is_fatal(error))
                .cloned(),
        );
        Self {
            errors,
            mode: judge::mode(&ledger, settings),
            ledger,
            changes,
            depth,
            findings,
            unparsed,
            unchecked,
            unrecorded,
            held: Vec::new(),
            tests: TestsOnDisk::at(&session.root),
        }
    }

    /// For a command that defers or accepts.
    pub fn by_hand(session: &Session) -> Self {
        Self {
            held: push::held_files(session),
            ..Self::of(session)
        }
    }

    /// Whether there is anything to release or to defer.
    pub fn is_open(&self) -> bool {
        self.pending().next().is_some()
            || !self.held.is_empty()
            || self
                .findings
                .iter()
                .any(|found| found.severity == Severity::Error && found.eased.is_none())
    }

    pub fn pending(&self) -> impl Iterator<Item = &FileChange> {
        self.changes
            .iter()
            .filter(|change| change.kind != Kind::Text)
    }

    pub fn paths(&self) -> Vec<String> {
        let held = self
            .held
            .iter()
            .filter(|file| self.pending().all(|change| change.path != **file));
        self.pending()
            .map(|change| &change.path)
            .chain(held)
            .cloned()
            .collect()
    }

    /// Puts a question to the judge, about the change and what the agent says of it.
    pub fn ask_about<T>(
        &self,
        session: &Session,
        report: &Report,
        question: impl FnOnce(&Case) -> T,
    ) -> T {
        let work_tree = OnDisk {
            session,
            assessment: self,
        };
        let case = Case::new(&self.ledger, session.settings(), report, self.depth.class);
        question(&case.on_disk(&self.findings, &work_tree))
    }

    /// What the change lacks, with nothing said of it.
    pub fn gaps(&self, session: &Session, moment: Moment) -> Vec<Gap> {
        self.ask_about(session, &Report::default(), |case| {
            judge::gaps(case, moment)
        })
    }

    /// What stands between the change and a "done" that is released.
    pub fn needs(&self, session: &Session) -> Vec<Gap> {
        let mut gaps = self.gaps(session, Moment::Stop);
        gaps.retain(|gap| match &gap.need.kind {
            NeedKind::Repair(finding) => finding.severity == Severity::Error,
            other => other.holds_the_release(),
        });
        gaps
    }

    /// The rules behind `findings`: those that a hook can afford.
    pub fn rules(session: &Session) -> Vec<&'static Rule> {
        [&hygiene::rules(session.kit.checker), weakened::RULES].concat()
    }

    /// Appends events that are about the content that was assessed.
    pub fn record(
        &self,
        session: &mut Session,
        key: Option<String>,
        events: Vec<Event>,
    ) -> Result<()> {
        session
            .journal
            .append(key, [self.unrecorded.clone(), events].concat())
            .map(drop)
    }
}

/// A test that is named after a changed function was the job, so its failure is not an old one.
pub(super) fn forget_failures_of_the_job(ledger: &mut Ledger, changes: &[FileChange]) {
    let tests = &mut ledger.old_failures.tests;
    if tests.is_empty() {
        return;
    }
    let sources = changes
        .iter()
        .filter(|change| !file_kind::is_test(&change.path));
    for function in sources
        .flat_map(complexity::touched_function_names)
        .flatten()
    {
        tests.retain(|test| !request::is_named_after(test, &function));
    }
}

fn bytes_for_the_checker(changes: &[FileChange]) -> usize {
    let own = changes.iter().filter(|change| change.kind == Kind::Onec);
    own.map(|change| change.before.size() + change.after.size())
        .sum()
}

/// The checker's files with changed code that `harness check` has not seen in their present
/// content.
fn never_checked(ledger: &Ledger, changes: &[FileChange]) -> Vec<String> {
    let mut files = Vec::new();
    for change in changes {
        if change.kind != Kind::Onec || !change.needs_a_run() {
            continue;
        }
        let now = ledger.files.get(&change.path).map(|file| &file.found);
        if ledger
            .checked
            .iter()
            .all(|(seen, _)| seen.get(&change.path) != now)
        {
            files.push(change.path.clone());
        }
    }
    files
}

/// Runs the checker's built-in rules, and hands the changes back.
fn errors_in(
    session: &Session,
    changes: Vec<FileChange>,
    depth: &Depth,
) -> (Vec<FileChange>, Vec<Finding>) {
    if changes.iter().all(|change| change.kind != Kind::Onec) {
        return (changes, Vec::new());
    }
    let checker = session.kit.checker;
    let subject = CheckSubject {
        checker,
        root: &session.root,
        settings: session.settings(),
        changes,
        whole: Vec::new(),
        settings_change: None,
    };
    let mut outcome = LayerOutcome::default();
    let job = CheckJob {
        subject: &subject,
        depth,
        layers: &[Layer::Code, Layer::Xml],
        is_marked: &|_, _| false,
        progress: &(),
        built_in_only: true,
    };
    checker.check(&job, &mut outcome);
    // Every rule stumbles on a file in another encoding, which hygiene names.
    outcome.findings.retain(|found| {
        found.severity == Severity::Error && is_utf8(&subject.changes, &found.path)
    });
    (subject.changes, outcome.findings)
}

fn is_utf8(changes: &[FileChange], path: &str) -> bool {
    let change = changes.iter().find(|change| change.path == path);
    let bytes = change.and_then(|change| change.after.bytes());
    bytes.is_none_or(|bytes| str::from_utf8(bytes).is_ok())
}
