//! A report's statements as the person is shown them, each with how it stands.

use super::case::Case;
use super::gap::Gap;
use super::state::{Contradiction, State, backing};
use crate::model::event::{ShownStatement, Standing};
use crate::model::run::Run;
use crate::model::statement::{Statement, Subject};
use crate::read::secrets;

const MAX_CLAIMS: usize = 6;

pub fn shown_statements(case: &Case, gaps: &[Gap]) -> Vec<ShownStatement> {
    let mut all = Vec::new();
    for gap in gaps.iter().filter(|gap| !gap.words().is_empty()) {
        let is_refuted = match gap.state {
            State::Failed(_) => true,
            State::Contradicted(Contradiction::Unshown(_)) => false,
            _ => !gap.is_for_a_run(),
        };
        let standing = if is_refuted {
            Standing::Refuted
        } else {
            Standing::Unknown
        };
        all.push(shown(gap.words(), standing, gap.state.run()));
    }
    let claims = case.report.claims();
    let mut passes = Vec::new();
    if !claims.is_empty() && !gaps.iter().any(Gap::is_for_a_run) {
        passes = case.ledger.fresh();
        passes.retain(|run| run.passes_but_for(&case.ledger.old_failures));
    }
    for (_, claim) in claims.into_iter().take(MAX_CLAIMS) {
        all.push(of_a_claim(claim, &passes));
    }
    let mut statements: Vec<ShownStatement> = Vec::new();
    for statement in all {
        if statements
            .iter()
            .all(|known| known.words != statement.words)
        {
            statements.push(statement);
        }
    }
    statements
}

fn of_a_claim(claim: &Statement, passes: &[&Run]) -> ShownStatement {
    let mut passes = passes.iter().copied();
    match passes.rfind(|run| claim.subject == Subject::Work || backing::is_about(claim, run)) {
        Some(run) => shown(&claim.words, Standing::BorneOut, Some(run)),
        None => shown(&claim.words, Standing::Unknown, None),
    }
}

fn shown(words: &str, standing: Standing, run: Option<&Run>) -> ShownStatement {
    ShownStatement {
        words: secrets::excerpt(words, 160),
        standing,
        run: run.map(|run| secrets::excerpt(&run.command_line(), 100)),
    }
}
