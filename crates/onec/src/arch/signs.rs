//! The signs of a design that will be costly to change. The manual's table of signs is generated
//! from this file.

use harness_core::model::class::Layer;
use harness_core::model::finding::Severity::{Info, Warning};
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;

use crate::code::catalogue::with_standard;

/// What can decide a sign.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Judge {
    /// The text of one module.
    Module,
    /// The index of who mentions each export.
    Index,
    Reviewer,
}

impl Judge {
    /// The `scope` of the evidence for its signs.
    pub const fn scope(self) -> &'static str {
        match self {
            Self::Module => "module-signs",
            Self::Index => "call-graph-signs",
            Self::Reviewer => "design-review",
        }
    }
}

pub struct DesignSign {
    /// Never an error: a sign is a judgement.
    pub rule: Rule,
    /// The first judge gives the rule its scope.
    pub judges: &'static [Judge],
    pub threshold: &'static str,
    pub counter_signal: &'static str,
    pub target: &'static str,
    pub confidence: &'static str,
    pub standards: &'static [u16],
}

const fn rule(id: &'static str, judge: Judge, severity: Severity, summary: &'static str) -> Rule {
    Rule {
        id,
        layer: Layer::Arch,
        scope: judge.scope(),
        severity,
        summary,
    }
}

macro_rules! signs {
    ($($name:ident = $number:literal, $severity:ident, [$first:ident $(, $other:ident)?], $summary:literal,
        { $($field:ident: $value:expr,)* })*) => {
        $(pub static $name: DesignSign = DesignSign {
            rule: rule(concat!("qg:ARCH-A", $number), Judge::$first, $severity, $summary),
            judges: &[Judge::$first $(, Judge::$other)?],
            $($field: $value,)*
        };)*
        pub static ALL: &[&DesignSign] = &[$(&$name),*];
    };
}

signs! {
    CATCH_ALL = 1, Info, [Index, Reviewer], "a common module holds unrelated things", {
        threshold: "3 unrelated groups of exports, or for a reviewer, callers in 3 subsystems",
        counter_signal: "a facade: 80% of the exports hand over to another module within 5 lines",
        target: "one module for each group",
        confidence: "low",
        standards: &[440],
    }
    TYPE_SWITCH = 2, Info, [Module], "behaviour is chosen by `ИначеЕсли` on a type or a code", {
        threshold: "4 branches, or 2 chains on one value",
        counter_signal: "a single dispatcher with one statement in each branch",
        target: "one dispatcher or map, with a method for each case",
        confidence: "medium",
        standards: &[],
    }
    COPIES = 3, Warning, [Module], "methods differ only in literals", {
        threshold: "2 methods for a note, 3 for a warning",
        counter_signal: "parameters could not hold the difference: other query texts, lists of data, more than 4 literals",
        target: "one method that takes the literals as parameters",
        confidence: "high",
        standards: &[440],
    }
    JOINED_BACK = 4, Info, [Reviewer], "a loop fills a map that is then joined back to the same collection", {
        threshold: "1 such map",
        counter_signal: "the two sets come from different sources",
        target: "one pass, or a join in the query",
        confidence: "medium",
        standards: &[],
    }
    RELAY = 5, Info, [Module], "a value is handed down a chain of locals", {
        threshold: "4 locals, each written once and read once",
        counter_signal: "the steps have branching of their own, or they run a query",
        target: "a function named for the result",
        confidence: "low",
        standards: &[453],
    }
    LOOSE_RECORD = 6, Info, [Module], "an export returns a structure whose fields are declared nowhere", {
        threshold: "4 `Вставить` in a row",
        counter_signal: "a private or small structure; a constructor `Новый…`; a comment that lists the fields",
        target: "a constructor function whose comment lists the fields",
        confidence: "low",
        standards: &[],
    }
    CHECKED_TWICE = 7, Info, [Reviewer], "a caller and its callee validate the same value", {
        threshold: "1 value",
        counter_signal: "the callee is exported and has several independent callers",
        target: "one check, where the value comes in",
        confidence: "medium",
        standards: &[],
    }
    TRANSPORT = 8, Warning, [Module], "an object or form module talks to the outside itself", {
        threshold: "1 connection, add-in or COM object",
        counter_signal: "a one-off utility: silent in an external processor, a note in a built-in one",
        target: "a common module that owns the connection",
        confidence: "high",
        standards: &[],
    }
    UNUSED_EXPORT = 9, Info, [Index], "an export has no caller and no trigger", {
        threshold: "the name occurs nowhere else",
        counter_signal: "named in XML, a string, an extension or a processor; called by convention; an existing public interface",
        target: "no such method, or its caller in the same change",
        confidence: "low",
        standards: &[],
    }
    LONE_EXTENSION_POINT = 10, Info, [Reviewer], "an extension point has one implementation", {
        threshold: "1 implementation",
        counter_signal: "the same task plans a second",
        target: "a direct call",
        confidence: "low",
        standards: &[],
    }
    LATE_CHECK = 11, Info, [Reviewer], "a check follows a dialog although its input was known before", {
        threshold: "1 check",
        counter_signal: "the data is read again under a lock; the input comes from the answer",
        target: "check first, then ask",
        confidence: "medium",
        standards: &[487, 629, 636],
    }
}

impl DesignSign {
    pub fn at(&self, path: &str, line: usize, measured: &str) -> Finding {
        let Self {
            threshold,
            counter_signal,
            target,
            confidence,
            ..
        } = self;
        let mut message = english!(
            "arch.sign",
            measured,
            threshold,
            target,
            confidence,
            counter_signal
        );
        for &number in self.standards {
            message = with_standard(&message, number);
        }
        self.rule.at(path, line, message)
    }
}

pub fn judged_by(judge: Judge) -> impl Iterator<Item = &'static Rule> {
    ALL.iter()
        .filter(move |sign| sign.judges.contains(&judge))
        .map(|sign| &sign.rule)
}

/// The rules that `harness check` runs by itself.
pub fn computed() -> Vec<&'static Rule> {
    judged_by(Judge::Module)
        .chain(judged_by(Judge::Index))
        .collect()
}
