//! One sentence on what is wrong.

use harness_core::judge::{Absence, Contradiction, Gap, NeedKind, State};
use harness_core::model::activity::GitDeed;
use harness_core::model::messages::{self, MessageLanguage};
use harness_core::model::messages::{say, translate};
use harness_core::model::run::{Doubt, Run};
use harness_core::model::statement::{Predicate, Statement, Subject, TestKind};
use harness_core::read::secrets::mask;

use super::{names, needs_a_load, run_name, short_text};

pub fn cause(gap: &Gap) -> String {
    match (&gap.need.kind, &gap.state) {
        (NeedKind::Run(_) | NeedKind::NoFailureOf(_), _) => cause_about_a_run(gap),
        (NeedKind::AnyTest, _) => say!("cause.no-test").to_owned(),
        (NeedKind::Check(check), State::Stale(_, files)) => {
            say!(
                "cause.check-stale",
                files = names(files),
                check = short_text(&check.name)
            )
        }
        (NeedKind::Check(check), State::Failed(run)) => {
            say!(
                "cause.check-fails",
                check = short_text(&check.name),
                details = details(run)
            )
        }
        (NeedKind::Check(check), _) => say!("cause.check-not-run", check = short_text(&check.name)),
        (NeedKind::Verifier, _) => say!("cause.verifier").to_owned(),
        (NeedKind::Criterion { id, .. }, State::Failed(_)) => {
            say!("cause.criterion-fails", id)
        }
        (NeedKind::Criterion { id, .. }, _) => {
            say!("cause.criterion-not-run", id)
        }
        (NeedKind::NoRelapseOf { id, .. }, _) => {
            say!("cause.criterion-relapse", id)
        }
        (NeedKind::Compilation, _) => say!("cause.not-compiled", files = names(&gap.need.files)),
        (NeedKind::Release, _) => say!("cause.not-released").to_owned(),
        (NeedKind::Repair(found), _) if found.path.is_empty() => {
            format!("{} [{}].", translate(&mask(&found.message)), found.rule)
        }
        (NeedKind::Repair(found), _) => {
            format!(
                "{}:{}: {} [{}].",
                found.path,
                found.line,
                translate(&mask(&found.message)),
                found.rule
            )
        }
        (NeedKind::Truth(statement) | NeedKind::UnalteredChecks(Some(statement)), state) => {
            say!(
                "cause.untrue",
                words = short_text(&statement.words).trim_end_matches('.'),
                fact = contrary_fact(statement, state)
            )
        }
        (
            NeedKind::UneditedContract
            | NeedKind::UnalteredChecks(None)
            | NeedKind::Steadiness
            | NeedKind::NoOldFailure,
            state,
        ) => as_a_sentence(&contrary_fact(&Statement::default(), state)),
    }
}

fn cause_about_a_run(gap: &Gap) -> String {
    let files = names(gap.files_to_name());
    let (run, what) = match &gap.state {
        State::Failed(run) => (run, say!("run.failed")),
        State::Unknown(run) => (run, doubt(run)),
        State::Stale(run, _) => return as_a_sentence(&changed_after(&files, run)),
        State::Missing(Absence::OnlyElsewhere(run)) => {
            return say!("cause.only-elsewhere", run = run_name(run), files);
        }
        State::Missing(Absence::OwnTests(tests)) => {
            let mut sources = gap.need.files.clone();
            sources.retain(|file| tests.iter().any(|test| test.source == *file));
            let files = names(&sources);
            let tests = names(&gap.unrun_test_files());
            if tests == files {
                return say!("cause.tests-in-file", files);
            }
            return say!("cause.own-tests", files, tests);
        }
        State::Missing(Absence::WrittenTests(_)) => {
            let tests = names(&gap.unrun_test_files());
            return say!("cause.written-tests", tests);
        }
        _ if gap.is_about_passing_tests() => {
            return say!("cause.tests-claimed", files);
        }
        _ if !gap.is_unexcused() || gap.words().is_empty() => {
            return say!("cause.nothing-ran", files);
        }
        _ => {
            return say!("cause.done-unrun", files);
        }
    };
    let mut sentence = say!(
        "run.ended",
        run = run_name(run),
        what,
        details = details(run)
    );
    if !files.is_empty() {
        sentence = say!("cause.after-change", files, sentence);
    }
    if gap.is_unexcused() && !gap.words().is_empty() {
        sentence.push_str(say!("cause.not-backed"));
    }
    as_a_sentence(&sentence)
}

/// Ends the clause with a full stop. Only a Russian clause gets a capital: an English one opens
/// with a name or a command, whose letter case must stay.
fn as_a_sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    match letters.next() {
        Some(first) if messages::spoken() == MessageLanguage::Russian => {
            format!("{}{}.", first.to_uppercase(), letters.as_str())
        }
        _ => format!("{clause}."),
    }
}

fn doubt(run: &Run) -> &'static str {
    match run.doubt {
        Some(Doubt::NoTests) => say!("run.no-tests"),
        Some(Doubt::Unfinished) => say!("run.unfinished"),
        Some(Doubt::NotStarted) => say!("run.not-started"),
        _ if run.reason.is_some() => say!("run.no-result"),
        _ => say!("run.hidden"),
    }
}

/// The clause after "The report says …, but".
fn contrary_fact(statement: &Statement, state: &State) -> String {
    match state {
        State::Failed(run) | State::Unknown(run) if run.is_ci() => {
            say!("fact.ci-red", run = run_name(run))
        }
        State::Failed(run) => say!(
            "run.ended",
            run = run_name(run),
            what = say!("run.failed"),
            details = details(run)
        ),
        State::Unknown(run) => say!(
            "run.ended",
            run = run_name(run),
            what = doubt(run),
            details = ""
        ),
        State::Stale(run, files) => changed_after(&names(files), run),
        State::Contradicted(fact) => contradiction(fact),
        State::Missing(_) | State::Met(_) | State::Unknowable => absence(statement),
    }
}

fn absence(statement: &Statement) -> String {
    let what = match (&statement.subject, statement.predicate) {
        (_, Predicate::FailsWithoutChange) => {
            return say!("fact.never-failed").to_owned();
        }
        (_, Predicate::Added) => return say!("fact.no-test-file").to_owned(),
        (Subject::Work, _) => return say!("fact.not-executed").to_owned(),
        (Subject::Git(deed), _) => return say!("fact.no-git", verb = verb(*deed)),
        (Subject::Ci, _) => return say!("fact.no-ci").to_owned(),
        (Subject::Browser, _) => return say!("fact.no-browser").to_owned(),
        (Subject::Command(run), _) => return say!("fact.command-not-run", run = run_name(run)),
        (Subject::Output(_), _) => return say!("fact.no-such-command").to_owned(),
        (Subject::Tests(TestKind::EndToEnd), _) => say!("none-ran.end-to-end"),
        (Subject::Tests(_) | Subject::Test(_) | Subject::TestFile(_), _) => say!("none-ran.test"),
        (Subject::Lint, _) => say!("none-ran.linter"),
        (Subject::Types, _) => say!("none-ran.types"),
        (Subject::Build, _) => say!("none-ran.build"),
        _ => say!("none-ran.check"),
    };
    say!("fact.none-ran", what)
}

fn contradiction(fact: &Contradiction) -> String {
    match fact {
        Contradiction::Idle => say!("fact.idle").to_owned(),
        Contradiction::Unchanged => say!("fact.unchanged").to_owned(),
        Contradiction::Selection(run) => say!("fact.selection", run = run_name(run)),
        Contradiction::Count(most) => say!("fact.count", most),
        Contradiction::NotCollected(run) => say!("fact.not-collected", run = run_name(run)),
        Contradiction::NotSelected(files) => {
            say!("fact.not-selected", files = names(files))
        }
        Contradiction::Stub(function) => {
            say!("fact.stub", function = short_text(function))
        }
        Contradiction::Uncompiled(None) => say!("fact.uncompiled").to_owned(),
        Contradiction::Uncompiled(Some(run)) => say!(
            "fact.compile-not-shown",
            run = run_name(run),
            details = details(run)
        ),
        Contradiction::Unproven(tests) if tests.is_empty() => say!("fact.unproven").to_owned(),
        Contradiction::Unproven(tests) => say!("fact.unproven-tests", tests = names(tests)),
        Contradiction::Unnoticed { file, function } => say!("fact.unnoticed", function, file),
        Contradiction::GitFailed(deed) => say!("fact.git-failed", verb = verb(*deed)),
        Contradiction::CommitAfterThePush => say!("fact.commit-after-push").to_owned(),
        Contradiction::Uncommitted(files) => {
            say!("fact.uncommitted", files = names(files))
        }
        Contradiction::Stashed(files) => {
            say!("fact.stashed", files = names(files))
        }
        Contradiction::Altered(run, files) => say!(
            "fact.altered",
            run = run_name(run),
            details = details(run),
            files = names(files)
        ),
        Contradiction::Flaky(tests) => say!("fact.flaky", tests = names(tests)),
        Contradiction::OldFailure(run) => {
            say!(
                "fact.old-failure",
                run = run_name(run),
                details = details(run)
            )
        }
        Contradiction::Unmet(ids) => {
            say!("fact.unmet", ids = names(ids))
        }
        Contradiction::Unshown(ids) => {
            say!("fact.unshown", ids = names(ids))
        }
        Contradiction::EditedContract(file) => {
            say!("fact.edited-contract", file)
        }
    }
}

fn verb(deed: GitDeed) -> &'static str {
    match deed {
        GitDeed::Commit => "commit",
        GitDeed::Push | GitDeed::Upload => "push",
        GitDeed::Rebase => "rebase",
        GitDeed::Merge => "merge",
    }
}

/// What failed, and what the run's result file says.
fn details(run: &Run) -> String {
    let mut details = Vec::new();
    if !run.failures.is_empty() {
        details.push(names(&run.failures));
    } else if let Some(failed) = run.failure_count() {
        details.push(say!("run.failures", count = failed));
    }
    if let Some(reason) = &run.reason {
        details.push(translate(&short_text(reason)));
    }
    if details.is_empty() {
        return String::new();
    }
    format!(" ({})", details.join("; "))
}

fn changed_after(files: &str, run: &Run) -> String {
    if run.is_ci() {
        return say!("fact.ci-stale", run = run_name(run), files);
    }
    if needs_a_load(run) {
        return say!("fact.not-loaded", files, run = run_name(run));
    }
    say!("fact.stale", files, run = run_name(run))
}
