//! Antipatterns in 1C modules and in the queries that they and the metadata hold.

mod absent;
mod calls;
pub mod catalogue;
pub(super) mod chain;
mod conditions;
pub(super) mod dispatch;
mod empties;
mod fields;
mod literals;
mod loops;
mod markers;
pub mod metadata;
mod open_transactions;
mod passes;
mod queries;
pub mod reads;
mod references;
mod slips;
mod spelling;
#[cfg(test)]
mod tests;
mod transactions;
pub(super) mod unit;
mod values;

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::order;
use harness_core::read::diff::Hunk;

pub use self::absent::untested_use;
use self::catalogue::Antipattern;
use self::metadata::{Alone, MetadataLookup};
use self::reads::Reads;
pub use self::slips::PURE;
use self::unit::Unit;
use super::bsl::{Method, Module};
use super::layout;
use super::query::Query;

const UNIT_RULES: &[fn(&Unit, &mut RuleFindings)] = &[
    transactions::in_handler,
    transactions::inside_try,
    transactions::empty_except,
    dispatch::no_fallback,
    values::selection_in_for_each,
    values::record_manager,
    fields::primitive_in_reference,
    fields::shadowed_attribute,
    fields::item_field_of_folder,
    calls::client_event_on_server,
    calls::server_call_on_exit,
    slips::repeated_branch,
    slips::result_dropped,
    slips::same_operands,
    slips::overwritten_value,
    slips::stale_loop_variable,
    slips::row_added_twice,
    slips::assigns_what_it_tested,
    empties::never_undefined,
    empties::current_row_unchecked,
    empties::format_loses_zero,
    conditions::impossible_value,
    conditions::opposed_operands,
    absent::used_where_missing,
    absent::used_without_a_test,
    passes::one_pass_too_many,
    passes::counts_down,
    passes::counter_shared,
    slips::swapped_arguments,
    passes::deletes_what_it_walks,
    passes::variable_after_its_loop,
    passes::selection_not_moved,
    passes::endless_recursion,
    passes::unreachable,
    slips::same_branches,
    literals::text_without_a_language,
    literals::keys_of_a_structure,
    literals::place_not_in_the_text,
    literals::key_inserted_twice,
    queries::in_unit,
];

/// The rules that matter only in code that users run. Tests are exempt from them.
const PRODUCT_RULES: &[fn(&Unit, &mut RuleFindings)] = &[
    loops::query_in_loop,
    loops::read_in_loop,
    references::dot_access,
    open_transactions::check,
    calls::message,
    calls::server_calls,
];

pub struct CheckedFile<'s> {
    pub path: &'s str,
    /// What the change touched; `None` to check the whole file.
    pub hunks: Option<&'s [Hunk]>,
    pub around: &'s dyn MetadataLookup,
}

impl CheckedFile<'_> {
    pub(super) fn touches(&self, lines: &RangeInclusive<usize>) -> bool {
        // Lines that were only removed touch what holds both of their neighbours.
        self.hunks.is_none_or(|hunks| {
            let first = hunks.partition_point(|hunk| hunk.added.end < *lines.start());
            hunks
                .get(first)
                .is_some_and(|hunk| hunk.added.start < *lines.end())
        })
    }
}

struct RuleFindings<'s> {
    source: &'s CheckedFile<'s>,
    hits: Vec<(&'static Antipattern, Finding)>,
    /// The database reads of the module that is being checked, worked out on first use.
    reads: OnceCell<Reads>,
}

impl<'s> RuleFindings<'s> {
    fn new(source: &'s CheckedFile<'s>) -> Self {
        Self {
            source,
            hits: Vec::new(),
            reads: OnceCell::new(),
        }
    }

    fn add(&mut self, pattern: &'static Antipattern, line: usize, message: String) {
        self.add_unless_sure(pattern, line, message, None);
    }

    fn has(&self, pattern: &Antipattern, line: usize) -> bool {
        self.hits
            .iter()
            .any(|(_, found)| found.line == line && found.rule == pattern.rule.id)
    }

    /// With a doubt, the finding says that it is approximate and does not hold the gate.
    fn add_unless_sure(
        &mut self,
        pattern: &'static Antipattern,
        line: usize,
        message: String,
        doubt: Option<&str>,
    ) {
        let mut finding = pattern.rule.at(self.source.path, line, message);
        if let Some(doubt) = doubt.or(pattern.doubt) {
            finding.severity = Severity::Warning;
            finding.message = english!("onec.approximate", message = finding.message, doubt);
        }
        if let Some(number) = pattern.standard {
            finding.message = catalogue::with_standard(&finding.message, number);
        }
        self.hits.push((pattern, finding));
    }
}

/// `before` is the module as it was before the change, if there is one.
pub fn check_module(
    source: &CheckedFile,
    module: &Module,
    before: Option<&Module>,
) -> Vec<Finding> {
    let mut report = RuleFindings::new(source);
    let removed = before
        .map(|before| calls::removed(before, module))
        .unwrap_or_default();
    let product_rules = if layout::is_test(source.path) {
        &[]
    } else {
        PRODUCT_RULES
    };
    for (method, statements, lines) in unit::extents(module) {
        let touched = source.touches(&lines) || has_other_directives(method, before);
        if touched || !removed.is_empty() {
            let unit = Unit::new(module, method, statements);
            calls::stale(&unit, &removed, &mut report);
            if touched {
                for rule in UNIT_RULES.iter().chain(product_rules) {
                    rule(&unit, &mut report);
                }
            }
        }
    }
    spelling::check(module, &mut report);
    let mut findings = markers::apply(report.hits, module, source);
    order::sort_by(&mut findings, |a, b| {
        (a.line, &a.rule, &a.message).cmp(&(b.line, &b.rule, &b.message))
    });
    findings.dedup();
    findings
}

/// A directive that was removed lay above the lines that the method has now.
fn has_other_directives(method: Option<&Method>, before: Option<&Module>) -> bool {
    let (Some(method), Some(before)) = (method, before) else {
        return false;
    };
    before
        .method(method.name)
        .is_some_and(|was| was.annotations.len() > method.annotations.len())
}

/// Checks the text of a query that starts at this line of a metadata file.
pub fn check_query(source: &CheckedFile, text: &str, line: usize) -> Vec<Finding> {
    let mut report = RuleFindings::new(source);
    if source.touches(&(line..=line + text.matches('\n').count()))
        && let Some(query) = Query::plain(text, line)
    {
        queries::check(&[query], &queries::TextFragments(Vec::new()), &mut report);
    }
    report
        .hits
        .into_iter()
        .map(|(_, finding)| finding)
        .collect()
}

/// A self-test: whether the rules find what is wrong with a known module.
pub fn sentinel() -> bool {
    const SAMPLE: &str = "Процедура ПриЗаписи(Отказ)\nНачатьТранзакцию(); ЗафиксироватьТранзакцию();\nТ = \"ВЫБРАТЬ 1 КАК Первые ИЗ Т\";\nКонецПроцедуры";
    let source = CheckedFile {
        path: "ObjectModule.bsl",
        hunks: None,
        around: &Alone,
    };
    let found = Module::parse(SAMPLE)
        .map(|module| check_module(&source, &module, None))
        .unwrap_or_default();
    let expected = [
        (catalogue::TXN_IN_HANDLER.rule.id, 2),
        (catalogue::ALIAS_RESERVED_WORD.rule.id, 3),
    ];
    found
        .iter()
        .map(|finding| (finding.rule.as_str(), finding.line))
        .eq(expected)
}
