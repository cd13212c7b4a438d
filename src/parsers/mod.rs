//! Every parser that we wrote, each behind one function of a text. The property tests and the
//! fuzzer in `.fuzz/` both feed these. The parsers are private, so the list lives in the library,
//! and is left out of an ordinary build.

#[cfg(test)]
mod tests;

use harness_core::model::call::{Action, Call, Cwd, Dialect, Ending, Finish, Status};
use harness_core::model::settings::Settings;
use harness_core::read::change::FileChange;
use harness_core::read::homes::Homes;
use harness_core::read::own_tests::{imports::ImportSyntax, uses};
use harness_core::read::{claim, contract, effect, secrets};
use harness_gate::check::evidence::{self, syntax};
use harness_gate::check::{hygiene, weakened};
use harness_onec::{Onec, bsl, code};

use crate::planning::flow::{self, Workflow, rules, work_type};
use crate::planning::kickoff::documents::request;
use crate::planning::review::{reports, thresholds::Reviewer};

const ROOT: &str = "/home/ann/app";

pub struct Parser {
    pub name: &'static str,
    /// The file or folder of the repository that holds examples of its input.
    pub examples: &'static str,
    pub feed: fn(&str),
}

pub const PARSERS: &[Parser] = &[
    Parser {
        name: "bsl",
        examples: "crates/onec/src/code/tests",
        feed: bsl_module,
    },
    Parser {
        name: "claims",
        examples: "crates/core/src/read/claim/cases",
        feed: |text| drop(claim::read(text)),
    },
    Parser {
        name: "contract",
        examples: "fixtures/contract",
        feed: contract_document,
    },
    Parser {
        name: "evidence",
        examples: "fixtures/evidence",
        feed: evidence_report,
    },
    Parser {
        name: "homes",
        examples: "crates/core/src/read/homes.rs",
        feed: text_with_homes,
    },
    Parser {
        name: "imports",
        examples: "crates/core/src/read/own_tests/tests.rs",
        feed: test_file,
    },
    Parser {
        name: "outcomes",
        examples: "fixtures/outputs",
        feed: runner_output,
    },
    Parser {
        name: "request",
        examples: "fixtures/kickoff",
        feed: |text| drop(request::parse(text)),
    },
    Parser {
        name: "review",
        examples: "fixtures/review",
        feed: review_report,
    },
    Parser {
        name: "secrets",
        examples: "crates/core/src/read/secrets/tests.rs",
        feed: |text| drop(secrets::mask(text)),
    },
    Parser {
        name: "shell",
        examples: "crates/core/src/read/shell/tests",
        feed: shell_line,
    },
    Parser {
        name: "source",
        examples: "crates/gate/src/check/weakened/tests.rs",
        feed: changed_file,
    },
    Parser {
        name: "workflow",
        examples: "fixtures/workflow",
        feed: workflow_file,
    },
];

fn bsl_module(text: &str) {
    let path = "Documents/A/Ext/ObjectModule.bsl";
    let source = code::CheckedFile {
        path,
        hunks: None,
        around: &code::metadata::Alone,
    };
    code::check_query(&source, text, 1);
    for text in [text, &format!("Процедура А()\n{text}\nКонецПроцедуры")] {
        let _ = bsl::Module::parse(text).map(|module| code::check_module(&source, &module, None));
    }
}

fn test_file(text: &str) {
    for syntax in ["python", "javascript", "ruby", "jvm", "php"] {
        ImportSyntax::named(syntax).imports("tests/a", text);
    }
    for declaration in uses::declaration_texts(text) {
        uses::declared_names(declaration);
    }
}

fn text_with_homes(text: &str) {
    let mut homes = Homes::default();
    homes.learn_from(text);
    homes.hide(text);
}

fn contract_document(text: &str) {
    let _ = contract::document::parse(text).map(|(contract, _)| contract.faults());
}

fn evidence_report(text: &str) {
    let (records, _) = syntax::parse(text);
    evidence::validate(&records, Some("default"));
    syntax::rewrite(text.as_bytes(), &records);
}

fn review_report(text: &str) {
    let _ = reports::read(text, Reviewer::Spec, &mut Default::default());
}

fn runner_output(output: &str) {
    shell_call(
        "npm test | tail; echo \"status $?\"",
        Dialect::Posix,
        Status::Success,
        output,
    );
    shell_call(
        "cargo clippy && make test",
        Dialect::Posix,
        Status::Failure(Some(1)),
        output,
    );
}

fn shell_line(line: &str) {
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        shell_call(line, dialect, Status::Success, "1 passed in 0.1s");
    }
}

fn shell_call(line: &str, dialect: Dialect, status: Status, output: &str) {
    let call = Call {
        id: String::new(),
        cwd: Cwd::Before(ROOT.to_owned()),
        action: Action::Shell {
            command: line.to_owned(),
            dialect,
        },
        ending: Ending::Finished(Finish {
            status,
            output: output.to_owned(),
            spill: None,
        }),
    };
    effect::effects(&call, ROOT, &Settings::default());
}

fn changed_file(text: &str) {
    let half = &text[..text.floor_char_boundary(text.len() / 2)];
    for file in ["test_a.py", "a.test.js", "a.rs", "Makefile", "a.yml"] {
        let change = FileChange::between(file, text, half);
        hygiene::check(&Onec, &change);
        weakened::check(&[change], &Settings::default(), None);
    }
}

/// The text is tried as a whole file, and as one of its rules.
fn workflow_file(text: &str) {
    let requirement = "add a migration";
    let work_type = work_type::infer(requirement)[0];
    let facts = rules::RuleFacts {
        requirement,
        work_type,
        changes_interface: true,
    };
    rules::resolve(
        &Workflow {
            rules: vec![text.to_owned()],
            ..Workflow::default()
        },
        &facts,
    );
    if let Ok(Some(workflow)) = flow::workflow::parse(text) {
        let _ = flow::workflow::save::rewrite(Some(text), &Workflow::default());
        rules::resolve(&workflow, &facts);
    }
}
