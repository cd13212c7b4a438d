//! Signs of poor architecture in 1C modules. Some show in one module, and some in who mentions its
//! exports.

mod bodies;
mod copies;
pub mod exports;
pub mod index;
pub mod signs;
mod switches;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use harness_core::model::class::Layer;
use harness_core::model::finding::Finding;
use harness_core::order;

use self::exports::Exports;
use self::index::MentionIndex;
use super::bsl::{Method, Module};
use super::code::CheckedFile;
use super::code::metadata::Alone;
use super::code::unit::{self, Unit};

/// The signs that need no other file.
pub fn check_module(source: &CheckedFile, module: &Module) -> Vec<Finding> {
    let mut findings = copies::find(source, module);
    let mut chains = Vec::new();
    for (method, statements, lines) in unit::extents(module) {
        let touched = source.touches(&lines);
        // An untouched method may hold the chain that a changed one repeats.
        chains.extend(switches::chains(module, statements.clone(), touched));
        if touched {
            let unit = Unit::new(module, method, statements);
            findings.extend(bodies::relays(source.path, &unit));
            findings.extend(bodies::loose_record(source.path, &unit));
            findings.extend(bodies::transport(source.path, &unit));
        }
    }
    findings.extend(switches::judge(source.path, &chains));
    order::sort_by_key(&mut findings, |finding| finding.line);
    findings
}

fn is_touched(source: &CheckedFile, module: &Module, method: &Method) -> bool {
    source.touches(&(module.tokens[method.tokens.start].line..=*method.lines.end()))
}

/// Drops the code findings on a sign's line, since the new structure replaces that code. A finding
/// of another severity stays.
pub fn absorb(findings: &mut Vec<Finding>) {
    let signs = findings.iter().filter(|found| found.layer == Layer::Arch);
    let places: BTreeSet<_> = signs
        .map(|sign| (sign.path.clone(), sign.line, sign.severity))
        .collect();
    findings.retain(|found| {
        found.layer != Layer::Code
            || !places.contains(&(found.path.clone(), found.line, found.severity))
    });
}

/// A self-test: whether the signs find what is wrong with a known module.
pub fn sentinel() -> bool {
    const PATH: &str = "Catalogs/А/Ext/ObjectModule.bsl";
    const SAMPLE: &str =
        "Процедура Отправить() Экспорт\nС = Новый HTTPСоединение(А);\nКонецПроцедуры";
    let Ok(module) = Module::parse(SAMPLE) else {
        return false;
    };
    let asked = Vec::from_iter(Exports::of(PATH, &module, None));
    let index = MentionIndex::new(&asked);
    let mut found = index.judge(&[index.search(PATH, SAMPLE.as_bytes())], true);
    found.extend(check_module(
        &CheckedFile {
            path: PATH,
            hunks: None,
            around: &Alone,
        },
        &module,
    ));
    let expected = [
        (signs::UNUSED_EXPORT.rule.id, 1),
        (signs::TRANSPORT.rule.id, 2),
    ];
    found
        .iter()
        .map(|finding| (finding.rule.as_str(), finding.line))
        .eq(expected)
}
