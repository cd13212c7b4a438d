//! The rules for what the platform would refuse.

use harness_core::model::class::Layer;
use harness_core::model::finding::{Rule, Severity};

pub const SCOPE: &str = "name-resolution";

const fn rule(id: &'static str, summary: &'static str) -> Rule {
    Rule {
        id,
        layer: Layer::Code,
        scope: SCOPE,
        severity: Severity::Error,
        summary,
    }
}

pub static SYNTAX: Rule = rule(
    "qg:BSL-SYNTAX",
    "a statement or a declaration that the language does not allow",
);
pub static METHOD: Rule = rule(
    "qg:BSL-UNKNOWN-METHOD",
    "a call of a method that is not there, or is not exported",
);
pub static CALL: Rule = rule(
    "qg:BSL-WRONG-CALL",
    "too many or too few arguments, or a procedure in the place of a value",
);
pub static VARIABLE: Rule = rule(
    "qg:BSL-UNKNOWN-NAME",
    "a name that nothing declares, or an assignment to a module's name",
);
pub static METADATA: Rule = rule(
    "qg:BSL-UNKNOWN-METADATA",
    "an object, attribute, value or form that the dump does not have",
);
pub static CONTEXT: Rule = rule(
    "qg:BSL-WRONG-CONTEXT",
    "a name that does not exist where the code runs",
);
pub static HANDLER: Rule = rule(
    "qg:BSL-UNKNOWN-HANDLER",
    "a subscription, job, notification or interceptor that fits no method",
);
pub static QUERY: Rule = rule(
    "qg:QRY-UNKNOWN-NAME",
    "a table, field, alias or value that a query cannot have",
);
pub static FIELD: Rule = rule(
    "qg:BSL-UNKNOWN-FIELD",
    "a column, key or property that the value in a variable does not have",
);
pub static PARAMETER: Rule = rule(
    "qg:QRY-PARAMETER-NOT-SET",
    "a query is run with a parameter that nothing sets",
);
pub static TEMPLATE: Rule = rule(
    "qg:BSL-TEMPLATE-MISMATCH",
    "the places of a template and its values do not fit",
);

pub static LOST_VALUE: Rule = Rule {
    severity: Severity::Warning,
    ..rule(
        "qg:BSL-LOST-VALUE",
        "a value that is worked out or filled in, and that nothing reads",
    )
};

pub static ALL: &[&Rule] = &[
    &SYNTAX,
    &METHOD,
    &CALL,
    &VARIABLE,
    &METADATA,
    &CONTEXT,
    &HANDLER,
    &QUERY,
    &FIELD,
    &PARAMETER,
    &TEMPLATE,
    &LOST_VALUE,
];
