//! Resolves each name in a module over the dump, to find what the compiler would refuse. A name
//! that cannot be resolved for certain is not reported.

mod builtins;
mod callbacks;
mod calls;
mod context;
pub mod declarations;
pub mod descriptors;
mod forms;
mod guards;
pub mod handlers;
pub mod index;
mod metadata;
pub mod platform;
mod queries;
mod results;
pub mod rules;
mod scope;
mod syntax;
mod texts;
mod values;
mod variables;

use std::cell::LazyCell;

use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::path;
use harness_core::order;

use self::context::ModuleContext;
use self::declarations::Declarations;
use self::index::NameView;
use self::scope::MethodScope;
use super::bsl::Module;
use super::code::CheckedFile;
use super::code::unit::{self, Unit};
use super::layout::{self, ModuleKind};
use super::query::Query;

struct NameFindings<'a> {
    file: &'a str,
    findings: Vec<Finding>,
}

impl<'a> NameFindings<'a> {
    fn new(file: &'a str) -> Self {
        Self {
            file,
            findings: Vec::new(),
        }
    }

    fn add(&mut self, rule: &Rule, line: usize, message: String) {
        self.push(rule.at(self.file, line, message));
    }

    fn warn(&mut self, rule: &Rule, line: usize, message: String) {
        self.push(Finding {
            severity: Severity::Warning,
            ..rule.at(self.file, line, message)
        });
    }

    fn push(&mut self, finding: Finding) {
        if self.findings.last() != Some(&finding) {
            self.findings.push(finding);
        }
    }
}

pub struct Resolved {
    pub findings: Vec<Finding>,
    /// Whether all that the module can see was at hand.
    pub is_whole: bool,
}

pub fn check_module(source: &CheckedFile, module: &Module, view: &NameView) -> Resolved {
    let file = source.path;
    let mut report = NameFindings::new(file);
    // OneScript has a grammar and libraries of its own.
    if path::extension(file) == "os" {
        return Resolved {
            findings: Vec::new(),
            is_whole: true,
        };
    }
    if module.has_bare_returns() {
        return Resolved {
            findings: Vec::new(),
            is_whole: false,
        };
    }
    syntax::check(module, &mut report);
    let in_dump = ModuleContext::of(file, module, view);
    if let Some(context) = &in_dump {
        handlers::check_interceptors(module, context, view, &mut report);
    }
    let is_in_dump = in_dump.is_some();
    let context = in_dump.or_else(|| ModuleContext::of_external(file, module, view));
    let own = LazyCell::new(|| Declarations::of(module));
    let kind = layout::module_of(file).unwrap_or(ModuleKind::Script);
    let has_all_methods = view.own_dump().is_none_or(|dump| !dump.extension);
    let replaced = queries::replaced_texts(module);
    for (method, statements, lines) in unit::extents(module) {
        let unit = Unit::new(module, method, statements);
        let scope = context
            .as_ref()
            .map(|context| MethodScope::new(&unit, context, view));
        match &scope {
            Some(scope) if is_in_dump => report.findings.extend(check_unit(file, scope, &replaced)),
            Some(scope) => report.findings.extend(check_external_unit(file, scope)),
            None => {
                calls::check_own_calls(&unit, &own, &mut report);
                values::check(&unit, None, &own, &mut report);
            }
        }
        callbacks::check(&unit, &mut report);
        texts::check(&unit, scope.as_ref(), has_all_methods, &mut report);
        // These look at one method alone, so a change elsewhere brings them nothing new.
        if source.touches(&lines) {
            builtins::check(&unit, &mut report);
            variables::check(&unit, scope.as_ref(), kind, &mut report);
        }
    }
    Resolved {
        findings: report.findings,
        is_whole: is_in_dump && context.is_some_and(|context| context.is_whole),
    }
}

/// The configuration and the mode in which an external processor runs are unknown, so a name that
/// is not found is a warning.
fn check_external_unit(file: &str, scope: &MethodScope) -> Vec<Finding> {
    let mut report = NameFindings::new(file);
    scope.check(&mut report);
    // In an ordinary application, an object module runs on the client too.
    if scope.context.kind == ModuleKind::Object {
        report
            .findings
            .retain(|found| found.rule != rules::CONTEXT.id);
    }
    for finding in &mut report.findings {
        finding.severity = Severity::Warning;
    }
    values::check(scope.unit, Some(scope), &scope.context.own, &mut report);
    report.findings
}

fn check_unit(file: &str, scope: &MethodScope, replaced: &[&str]) -> Vec<Finding> {
    let (unit, view) = (scope.unit, scope.view);
    let mut findings = resolve_unit(file, scope, replaced);
    // Behind a guard, a missing object belongs to the optional part. A missing field of one that is
    // here is still wrong.
    if findings
        .iter()
        .any(|found| is_behind_a_guard(found, unit, view))
    {
        let partial = view.partial();
        let certain = resolve_unit(
            file,
            &MethodScope::new(unit, scope.context, &partial),
            replaced,
        );
        findings.retain(|found| certain.contains(found) || !is_behind_a_guard(found, unit, view));
    }
    order::sort_by_key(&mut findings, |found| found.line);
    findings
}

fn resolve_unit(file: &str, scope: &MethodScope, replaced: &[&str]) -> Vec<Finding> {
    let mut report = NameFindings::new(file);
    scope.check(&mut report);
    values::check(scope.unit, Some(scope), &scope.context.own, &mut report);
    queries::in_unit(scope.unit, replaced, scope.view, &mut report);
    report.findings
}

/// Whether the finding is about metadata, in code that runs only with a part that the dump lacks.
fn is_behind_a_guard(found: &Finding, unit: &Unit, view: &NameView) -> bool {
    if found.rule != rules::QUERY.id && found.rule != rules::METADATA.id {
        return false;
    }
    let statement = unit
        .statements
        .clone()
        .rfind(|index| unit.statement(*index).line <= found.line);
    statement.is_some_and(|index| guards::needs_what_is_absent(unit, index, view))
}

/// Checks the text of a query that starts at this line of a metadata file.
pub fn check_query(file: &str, text: &str, line: usize, view: &NameView) -> Vec<Finding> {
    let mut report = NameFindings::new(file);
    if let Some(query) = Query::plain(text, line) {
        // Data composition may add the sources that stand in braces.
        queries::check(&query, &[], text.contains('{'), view, &mut report);
    }
    report.findings
}
