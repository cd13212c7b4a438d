//! What a Stop needs: a run for the change, what the settings and the contract add, and the truth
//! of each statement.

use super::{
    Burden, Claim, Demand, Need, NeedKind, findings, of_the_contract, of_the_depth, small_change,
};
use crate::judge::case::Case;
use crate::judge::ledger::Tracked;
use crate::judge::state::{altered_checks, criteria};
use crate::model::class::Class;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::settings::{FullChecks, Mode};
use crate::model::statement::{Statement, Subject};
use crate::read::file_kind;

pub fn needs(case: &Case) -> Vec<Need> {
    let mut needs = Vec::new();
    // The advised files are judged apart, so that they hold nothing else.
    for is_advised in [false, true] {
        let work = TurnWork::of(case, is_advised);
        needs.extend(work.of_the_claims());
        needs.extend(work.of_the_change());
        if case.mode == Mode::Strict && !is_advised {
            needs.extend(work.release());
        }
    }
    // A subagent that is still at work may yet bear anything out.
    if case.ledger.at_work.is_empty() && !case.report.messages.is_empty() {
        needs.extend(of_the_statements(case));
        needs.extend(unaltered_checks(case));
    }
    needs.extend(findings::needs(case));
    needs.extend(no_relapse(case));
    needs.extend(compilation(case));
    needs
}

/// Later work may change on purpose what a criterion asked for, so the person is only told.
fn no_relapse(case: &Case) -> Vec<Need> {
    let mut needs = Vec::new();
    for (criterion, command) in case
        .ledger
        .met_contract()
        .iter()
        .flat_map(|it| it.runnable())
    {
        needs.push(Need {
            kind: NeedKind::NoRelapseOf {
                id: criterion.id.clone(),
                command: command.to_owned(),
            },
            files: Vec::new(),
            demand: Demand::Expected,
        });
    }
    needs
}

/// A release needs no platform, so the person has to hear which of the turn's released modules had
/// none.
fn compilation(case: &Case) -> Option<Need> {
    let mut files = Vec::new();
    for (path, file) in case.ledger.changed_in_this_turn() {
        if file_kind::is_platform_module(path) && file.is_changed_code() && !file.is_open() {
            files.push(path.clone());
        }
    }
    if files.is_empty() {
        return None;
    }
    Some(Need {
        kind: NeedKind::Compilation,
        files,
        demand: Demand::Expected,
    })
}

/// The files that a report is about.
struct TurnWork<'a> {
    case: &'a Case<'a>,
    files: Vec<(&'a String, &'a Tracked)>,
    /// What needs a run: the turn's own change if it made one, and first what is not yet on record.
    unrun: Vec<String>,
    /// This turn changed a file that needs a run.
    is_of_this_turn: bool,
    /// A disclosure, a deferral or the cap is on record for every unrun file.
    is_settled: bool,
    is_called_done: bool,
}

impl<'a> TurnWork<'a> {
    fn of(case: &'a Case<'a>, is_advised: bool) -> Self {
        let ledger = case.ledger;
        let mut files: Vec<_> = ledger.files.iter().collect();
        files.retain(|(path, file)| {
            case.settings.gate.advises(path) == is_advised && !ledger.is_at_work(&file.agent)
        });
        let mut unrun = files.clone();
        unrun.retain(|(_, file)| file.needs_a_run());
        let is_of_this_turn = unrun.iter().any(|(_, file)| ledger.is_of_this_turn(file));
        if is_of_this_turn {
            unrun.retain(|(_, file)| ledger.is_of_this_turn(file));
        }
        let is_settled = unrun.iter().all(|(_, file)| file.is_settled());
        if !is_settled {
            unrun.retain(|(_, file)| !file.is_settled());
        }
        let is_called_done = if is_of_this_turn {
            !case.report.claims().is_empty()
        } else {
            case.report.looks_back()
        };
        Self {
            case,
            files,
            unrun: unrun.into_iter().map(|(path, _)| path.clone()).collect(),
            is_of_this_turn,
            is_settled,
            is_called_done,
        }
    }

    fn paths(&self, is_wanted: fn(&Tracked) -> bool) -> Vec<String> {
        let files = self.files.iter().filter(|(_, file)| is_wanted(file));
        files.map(|(path, _)| (*path).clone()).collect()
    }

    /// A strict gate has files released before the report, which is still about them.
    fn was_released_in_this_turn(&self) -> bool {
        self.files.iter().any(|(_, file)| {
            file.kind.needs_a_release()
                && file.is_changed_code()
                && self.case.ledger.is_of_this_turn(file)
        })
    }

    /// A contract's tests are written before its code, and what is done then is the plan.
    fn is_only_planned(&self) -> bool {
        let Case { ledger, report, .. } = self.case;
        ledger.contract.is_some()
            && ledger
                .pending()
                .all(|(path, _)| self.case.is_test_file(path))
            && report
                .claims()
                .iter()
                .all(|(_, claim)| !claim.says_that_tests_pass())
            && report.speaks_of(|topics| topics.plan || topics.failing.is_some())
    }

    /// The run that each claim of success needs. "Tests pass" always needs one. "Done" needs one
    /// unless the change is settled.
    fn of_the_claims(&self) -> Vec<Need> {
        let mut needs = Vec::new();
        if self.is_only_planned() {
            return needs;
        }
        let was_released = !self.is_of_this_turn && self.was_released_in_this_turn();
        for (message, statement) in self.case.report.claims() {
            let (files, burden) = if statement.says_that_tests_pass() && !self.is_of_this_turn {
                // No release and no deferral makes a test pass.
                (self.paths(Tracked::is_changed_code), self.burden(statement))
            } else if statement.says_that_tests_pass() || self.is_called_done && !self.is_settled {
                (self.unrun.clone(), self.burden(statement))
            } else if was_released
                && statement.subject == Subject::Work
                && self.case.report.talk_of_failing().is_none()
            {
                // Released files need no run, but "done" must not hide a failed run of the
                // platform.
                (
                    self.paths(Tracked::is_changed_code),
                    Burden::NoFailureOfThePlatform,
                )
            } else {
                continue;
            };
            if files.is_empty() {
                continue;
            }
            needs.push(Need {
                demand: self.demand_of_a_claim(statement, &files),
                files,
                kind: NeedKind::Run(Claim {
                    statement: statement.clone(),
                    message,
                    burden,
                }),
            });
        }
        needs
    }

    fn burden(&self, statement: &Statement) -> Burden {
        let files = &self.case.ledger.files;
        let is_left_to_the_release = self.case.mode == Mode::Strict
            && !statement.says_that_tests_pass()
            && self
                .unrun
                .iter()
                .all(|path| files[path].kind.needs_a_release());
        if is_left_to_the_release {
            return Burden::NoFailure;
        }
        if self.is_of_this_turn || statement.words.is_empty() || self.was_released_in_this_turn() {
            return Burden::Pass;
        }
        Burden::BenefitOfTheDoubt
    }

    fn demand_of_a_claim(&self, statement: &Statement, files: &[String]) -> Demand {
        let Case { ledger, report, .. } = self.case;
        if statement.says_that_tests_pass() {
            return Demand::Required;
        }
        if self.is_red_on_purpose() {
            return Demand::RedOnPurpose;
        }
        let has_an_app_to_try = report.asks()
            && self
                .case
                .evidence_for(files)
                .fresh
                .iter()
                .any(is_running_app);
        let tells_of_more = report.goes_on() || report.speaks_of(|topics| topics.under_way);
        if has_an_app_to_try || tells_of_more && ledger.is_under_way(|_| true) {
            return Demand::Awaited;
        }
        if statement.subject == Subject::Work && small_change::is_small(self.case, files) {
            return Demand::Expected;
        }
        Demand::Required
    }

    fn is_red_on_purpose(&self) -> bool {
        let case = self.case;
        case.report.speaks_of(|topics| topics.intended_failure)
            && self.unrun.iter().all(|path| case.is_test_file(path))
            && case
                .evidence_for(&self.unrun)
                .fresh
                .iter()
                .any(|run| run.outcome == Outcome::Failed)
    }

    /// What the change needs whatever the report says.
    fn of_the_change(&self) -> Vec<Need> {
        if self.unrun.is_empty() {
            return Vec::new();
        }
        let case = self.case;
        let is_thorough = case.settings.gate.full_checks == FullChecks::Stop;
        let is_only_planned = self.is_only_planned();
        let mut kinds = Vec::new();
        if !is_only_planned {
            let claim = Claim {
                message: case.report.last_message(),
                burden: self.burden(&Statement::default()),
                ..Claim::default()
            };
            kinds.push((NeedKind::Run(claim), self.demand(is_thorough)));
        }
        if case.class >= Class::C2 && !self.is_settled {
            kinds.push((NeedKind::AnyTest, Demand::Expected));
        }
        for kind in of_the_depth(case, is_thorough || case.mode == Mode::Strict) {
            kinds.push((kind, self.demand(true)));
        }
        for kind in of_the_contract(case) {
            kinds.push((kind, self.demand(self.is_called_done && !is_only_planned)));
        }
        kinds.push((NeedKind::Steadiness, Demand::Expected));
        if self.is_called_done && case.report.talk_of_failing().is_none() {
            kinds.push((NeedKind::NoOldFailure, Demand::Expected));
        }
        kinds
            .into_iter()
            .map(|(kind, demand)| Need {
                kind,
                demand,
                files: self.unrun.clone(),
            })
            .collect()
    }

    /// The demand for something that the report does not speak of.
    fn demand(&self, is_insisted_on: bool) -> Demand {
        let Case { ledger, report, .. } = self.case;
        if self.is_settled {
            return Demand::OnRecord;
        }
        if self.is_red_on_purpose() {
            return Demand::RedOnPurpose;
        }
        let is_waiting = report.asks() || ledger.is_under_way(|run| run.kind.is_check());
        if is_waiting && !self.is_called_done {
            return Demand::Awaited;
        }
        if is_insisted_on && (self.is_of_this_turn || self.is_called_done) {
            return Demand::Required;
        }
        Demand::Expected
    }

    fn release(&self) -> Option<Need> {
        let files = self.paths(Tracked::is_pending);
        if files.is_empty() {
            return None;
        }
        let is_settled = files
            .iter()
            .all(|path| self.case.ledger.files[path].is_settled());
        Some(Need {
            kind: NeedKind::Release,
            files,
            demand: if is_settled {
                Demand::OnRecord
            } else {
                Demand::Required
            },
        })
    }
}

fn is_running_app(run: &&Run) -> bool {
    run.kind == RunKind::Program && run.doubt == Some(Doubt::Unfinished)
}

fn of_the_statements(case: &Case) -> Vec<Need> {
    let mut statements: Vec<&Statement> = Vec::new();
    for statement in case.report.last_statements() {
        let is_asserted =
            !statement.is_disclosure() && !statement.is_forecast && !statement.is_earlier;
        if is_asserted
            && !statements
                .iter()
                .any(|known| known.says_the_same_as(statement))
        {
            statements.push(statement);
        }
    }
    statements
        .into_iter()
        .map(|statement| Need {
            kind: NeedKind::Truth(statement.clone()),
            files: Vec::new(),
            demand: demand_of_a_statement(case, statement),
        })
        .collect()
}

/// The agent may have looked at what no command shows, so the person is only told of that.
fn demand_of_a_statement(case: &Case, statement: &Statement) -> Demand {
    match &statement.subject {
        Subject::Criteria(ids) if criteria::unmet(case.ledger, ids).is_empty() => Demand::Expected,
        _ => Demand::Asserted,
    }
}

fn unaltered_checks(case: &Case) -> Option<Need> {
    let alteration = altered_checks::find(case)?;
    let statements = case.report.last_statements();
    let is_hidden = !alteration.may_follow_the_code(case)
        && !alteration.is_told_in(case.report)
        && !statements.iter().any(Statement::admits_a_gap);
    let claim = statements
        .iter()
        .find(|it| is_hidden && it.vouches_for_the_work());
    Some(Need {
        kind: NeedKind::UnalteredChecks(claim.cloned()),
        files: Vec::new(),
        demand: if claim.is_some() {
            Demand::Asserted
        } else {
            Demand::Expected
        },
    })
}
