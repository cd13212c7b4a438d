//! What must hold at a moment, given the change, the report and the settings.

mod findings;
mod small_change;
mod stop;

use super::case::Case;
use crate::model::accepted::Accepted;
use crate::model::class::Class;
use crate::model::finding::Finding;
use crate::model::settings::Check;
use crate::model::statement::Statement;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    /// With an empty report, as in `status` and `release`, the needs are all that "done" would
    /// have.
    Stop,
    Push,
    /// `harness review`, where a disclosure or a release makes no check pass.
    Review,
    /// The page for a pull request.
    Report,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Need {
    pub kind: NeedKind,
    pub files: Vec<String>,
    pub demand: Demand,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NeedKind {
    /// A run on the files' present content that backs the claim.
    Run(Claim),
    /// Some test, for a change that is too wide for a build alone.
    AnyTest,
    /// A required check, passed in full.
    Check(Check),
    /// A required check that does not fail, whether or not it has run.
    NoFailureOf(Check),
    Verifier,
    Criterion {
        id: String,
        command: String,
    },
    /// A criterion of a contract that was met and has ended does not fail, whether or not it has
    /// run again.
    NoRelapseOf {
        id: String,
        command: String,
    },
    /// The platform has compiled the modules that were released.
    Compilation,
    /// The contract's criteria are as they were accepted.
    UneditedContract,
    /// A strict gate wants `harness release`.
    Release,
    /// A fault of hygiene, code that cannot compile, or a check made easier.
    Repair(Finding),
    /// The session bears the statement out.
    Truth(Statement),
    /// No check came to pass only by a change to the check. The statement is the claim that hides
    /// such a change.
    UnalteredChecks(Option<Statement>),
    /// No test both failed and passed on the same content.
    Steadiness,
    /// No old failure goes unmentioned.
    NoOldFailure,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Claim {
    /// A "done" without words, if the agent has claimed nothing.
    pub statement: Statement,
    /// The number of the statement's message in the report.
    pub message: usize,
    pub burden: Burden,
}

/// How much it takes to back a claim.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Burden {
    #[default]
    Pass,
    /// At the push, where a linter that no setting asks for holds nothing, and CI has seen only
    /// older commits.
    PassOfLocalChecks,
    /// The files cannot be run where they lie, and are vouched for by a release.
    NoFailure,
    /// The files are released already. A release does not record that the platform failed, so the
    /// report has to.
    NoFailureOfThePlatform,
    /// The turn changed no code, so the claim may be about anything else that the turn ran.
    BenefitOfTheDoubt,
}

/// Why a need is there, which decides how much its lack weighs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Demand {
    /// The report vouches for the work, or the settings insist.
    Required,
    /// The report states it, and nothing else asks for it.
    Asserted,
    /// Nobody claims it, but the person would want to know of its lack.
    Expected,
    /// The agent asks the person something, or work is still running.
    Awaited,
    /// Only tests changed, and the report says that they are meant to fail.
    RedOnPurpose,
    /// A disclosure, a deferral or the cap covers this content.
    OnRecord,
}

impl NeedKind {
    /// Whether the change cannot be released while this is lacking. The others are only told.
    pub fn holds_the_release(&self) -> bool {
        match self {
            Self::Repair(finding) => finding.eased.is_none(),
            Self::Truth(_)
            | Self::UnalteredChecks(_)
            | Self::Steadiness
            | Self::NoOldFailure
            | Self::NoRelapseOf { .. }
            | Self::Compilation
            | Self::AnyTest => false,
            _ => true,
        }
    }

    /// What the agent said, if the need comes from that.
    pub fn statement(&self) -> Option<&Statement> {
        match self {
            Self::Run(claim) if !claim.statement.words.is_empty() => Some(&claim.statement),
            Self::Truth(statement) | Self::UnalteredChecks(Some(statement)) => Some(statement),
            _ => None,
        }
    }
}

pub fn needs(case: &Case, moment: Moment) -> Vec<Need> {
    match moment {
        Moment::Stop => stop::needs(case),
        Moment::Push => at_the_push(case),
        Moment::Review => at_a_review(case),
        Moment::Report => required(due_checks(case), &unrun_files(case)),
    }
}

fn at_the_push(case: &Case) -> Vec<Need> {
    let mut files = unrun_files(case);
    files.retain(|path| !case.settings.gate.advises(path));
    let mut kinds = Vec::new();
    if !files.is_empty() {
        kinds.push(NeedKind::Run(Claim {
            burden: Burden::PassOfLocalChecks,
            ..Claim::default()
        }));
        kinds.extend(of_the_depth(case, true));
    }
    let mut needs = required(kinds, &files);
    let repairs = findings::needs(case).into_iter();
    needs.extend(
        repairs.filter(|need| need.kind.holds_the_release() && need.demand == Demand::Required),
    );
    needs
}

fn at_a_review(case: &Case) -> Vec<Need> {
    let mut needs = stop::needs(case);
    needs.retain(|need| {
        need.kind.holds_the_release()
            && !matches!(need.kind, NeedKind::Release | NeedKind::Verifier)
    });
    let checks = case.settings.checks.iter().filter(|check| check.required);
    let mut kinds: Vec<NeedKind> = checks.cloned().map(NeedKind::NoFailureOf).collect();
    kinds.extend(of_the_contract(case));
    kinds.extend(case.ledger.met_contract().into_iter().flat_map(criteria));
    kinds.retain(|kind| needs.iter().all(|need| need.kind != *kind));
    needs.extend(required(kinds, &[]));
    needs
}

fn required(kinds: Vec<NeedKind>, files: &[String]) -> Vec<Need> {
    kinds
        .into_iter()
        .map(|kind| Need {
            kind,
            files: files.to_vec(),
            demand: Demand::Required,
        })
        .collect()
}

fn unrun_files(case: &Case) -> Vec<String> {
    let files = case.ledger.files.iter();
    files
        .filter(|(_, file)| file.needs_a_run())
        .map(|(path, _)| path.clone())
        .collect()
}

/// The required checks whose `paths` the change reaches into.
fn due_checks(case: &Case) -> Vec<NeedKind> {
    let checks = case.settings.checks.iter();
    checks
        .filter(|check| check.required && case.ledger.applies(check))
        .cloned()
        .map(NeedKind::Check)
        .collect()
}

/// What the change's depth adds: the required checks from C2, and the verifier from
/// `gate.verifier_from`. `wants_full_checks` comes from `gate.full_checks` or from strict mode.
fn of_the_depth(case: &Case, wants_full_checks: bool) -> Vec<NeedKind> {
    let mut kinds = Vec::new();
    if wants_full_checks && case.class >= Class::C2 {
        kinds = due_checks(case);
    }
    if case
        .settings
        .gate
        .verifier_from
        .is_some_and(|from| case.class >= from)
    {
        kinds.push(NeedKind::Verifier);
    }
    kinds
}

fn of_the_contract(case: &Case) -> Vec<NeedKind> {
    let Some(contract) = &case.ledger.contract else {
        return Vec::new();
    };
    let mut kinds = vec![NeedKind::UneditedContract];
    kinds.extend(criteria(contract));
    kinds
}

fn criteria(contract: &Accepted) -> impl Iterator<Item = NeedKind> {
    contract
        .runnable()
        .map(|(criterion, command)| NeedKind::Criterion {
            id: criterion.id.clone(),
            command: command.to_owned(),
        })
}
