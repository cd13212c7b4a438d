//! Statements that a test notices the change, held against a proof on the present content.

use crate::judge::case::Case;
use crate::judge::ledger::Ledger;
use crate::judge::state::Contradiction;
use crate::model::proof::{Effect, Proof, TestEffect, TriedTest, Verdict};
use crate::model::statement::{Statement, Subject};
use crate::read::shell::reach;

pub fn against(case: &Case, statement: &Statement) -> Option<Contradiction> {
    let proof = case.ledger.proof.as_deref()?;
    if !is_current(case.ledger, proof) || case.report.speaks_of(|topics| topics.unproven) {
        return None;
    }
    if let Subject::Function(name) = &statement.subject {
        return unnoticed(proof, name);
    }
    if proof.verdict == Verdict::Unproven {
        return Some(Contradiction::Unproven(Vec::new()));
    }
    let mut tests: Vec<&TriedTest> = proof.tests.iter().collect();
    if let Some(name) = named_test(case, statement) {
        tests.retain(|test| reach::is_same_test(&test.name, name));
    }
    if tests.is_empty()
        || tests
            .iter()
            .any(|test| test.result != TestEffect::PassesWithout)
    {
        return None;
    }
    Some(Contradiction::Unproven(
        tests.iter().map(|test| test.name.clone()).collect(),
    ))
}

/// Where nothing is proven, the statement about the tests as a whole is contradicted already.
fn unnoticed(proof: &Proof, function: &str) -> Option<Contradiction> {
    if proof.verdict != Verdict::Partly {
        return None;
    }
    let mut contradiction = None;
    for file in &proof.files {
        for piece in file.pieces.iter().filter(|it| it.is_named(function)) {
            // The report may mean any function of that name.
            if piece.result != Effect::Unnoticed {
                return None;
            }
            contradiction = Some(Contradiction::Unnoticed {
                file: file.path.clone(),
                function: function.to_owned(),
            });
        }
    }
    contradiction
}

fn is_current(ledger: &Ledger, proof: &Proof) -> bool {
    let mut files = ledger
        .files
        .iter()
        .filter(|(_, file)| file.is_changed_code());
    files.all(|(path, file)| {
        proof
            .content
            .get(path)
            .is_some_and(|essence| file.means(essence))
    })
}

/// The test that the statement's sentence names.
fn named_test<'a>(case: &Case<'a>, statement: &Statement) -> Option<&'a String> {
    case.report
        .last_statements()
        .iter()
        .find_map(|other| match &other.subject {
            Subject::Test(name) if other.sentence == statement.sentence => Some(name),
            _ => None,
        })
}
