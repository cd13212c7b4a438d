//! "It compiles", said of modules that only a platform can compile. Our own analysis is no
//! compiler.

use crate::judge::ledger::{Ledger, Ran};
use crate::judge::state::{Contradiction, State};
use crate::model::command::Stage;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::read::file_kind;

pub fn has_changed_modules(ledger: &Ledger) -> bool {
    !changed_modules(ledger).is_empty()
}

fn changed_modules(ledger: &Ledger) -> Vec<String> {
    let files = ledger.files.iter();
    files
        .filter(|(path, file)| file_kind::is_platform_module(path) && file.is_changed_code())
        .map(|(path, _)| path.clone())
        .collect()
}

/// The changed modules, unless the platform itself has compiled them. A build of other code only
/// excuses a statement.
pub fn uncompiled_modules(ledger: &Ledger) -> Vec<String> {
    let modules = changed_modules(ledger);
    if !modules.is_empty()
        && let State::Met(Some(run)) = compiles(ledger)
        && (run.facts().stage.is_some() || run.may_have_done(Stage::Modules))
    {
        return Vec::new();
    }
    modules
}

pub fn compiles(ledger: &Ledger) -> State {
    let (fresh, stale): (Vec<&Ran>, Vec<&Ran>) = ledger
        .runs
        .iter()
        .partition(|ran| ledger.is_fresh_for(ran, file_kind::is_loaded_into_a_platform));
    let compiled = last_of_stage(&fresh, Stage::Modules);
    if let Some(ran) = compiled
        && has_failed(ledger, &ran.run)
    {
        return State::Failed(ran.run.clone());
    }
    if let Some(ran) = fresh
        .iter()
        .rfind(|ran| shows_that_it_compiles(ledger, &ran.run))
    {
        return State::met_by(&ran.run);
    }
    if let Some(load) = last_of_stage(&fresh, Stage::Load)
        && has_failed(ledger, &load.run)
    {
        return State::Failed(load.run.clone());
    }
    match last_of_stage(&stale, Stage::Modules) {
        Some(ran) if compiled.is_none_or(|compiled| compiled.at < ran.at) => State::Stale(
            ran.run.clone(),
            ledger.changed_since(ran).cloned().collect(),
        ),
        _ => State::Contradicted(Contradiction::Uncompiled(
            compiled.map(|ran| ran.run.clone()),
        )),
    }
}

fn last_of_stage<'a>(runs: &[&'a Ran], stage: Stage) -> Option<&'a Ran> {
    runs.iter()
        .copied()
        .rfind(|ran| ran.run.facts().stage == Some(stage))
}

fn passes(ledger: &Ledger, run: &Run) -> bool {
    run.passes_but_for(&ledger.old_failures) || run.doubt == Some(Doubt::Partial)
}

fn has_failed(ledger: &Ledger, run: &Run) -> bool {
    run.outcome == Outcome::Failed && !passes(ledger, run)
}

fn shows_that_it_compiles(ledger: &Ledger, run: &Run) -> bool {
    match run.facts().stage {
        Some(stage) => matches!(stage, Stage::Modules | Stage::Tests) && passes(ledger, run),
        // The report may be about the project's other code, or about its CI.
        None => run.kind == RunKind::Build || run.is_ci() || run.may_have_done(Stage::Modules),
    }
}
