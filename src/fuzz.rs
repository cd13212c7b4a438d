//! A mutation fuzzer for the parsers, outside CI: see `docs/limits.md`. It lives in the library because the parsers
//! are private. An input that panics or is slow is saved under `target/fuzz/`.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, panic};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::check::{evidence, hygiene, weakened};
use crate::model::call::{self, Status};
use crate::model::settings::Settings;
use crate::onec::{bsl, code};
use crate::planning::flow::work_type::infer;
use crate::planning::flow::{self, rules};
use crate::planning::review::thresholds::Reviewer;
use crate::read::change::FileChange;
use crate::read::effect::tests::{ROOT, bash, describe, finished, verdict};
use crate::read::{claim, secrets, shell};

const MAX_INPUT_BYTES: usize = 16 * 1024;
/// For an unoptimised build on a busy machine.
const SLOW: Duration = Duration::from_millis(1500);

/// What opens, closes or escapes something in one of the languages, and characters of awkward width or case.
#[rustfmt::skip]
const SPLICES: &[&str] = &[
    "\n", "\r\n", "\r", "\t", " ", "\0", "\"", "'", "`", "\\", "(", ")", "[", "]", "{", "}", "<", ">", "|", "&", ";", ":", ",", ".", "=", "#",
    "*", "-", "%", "$", "$(", "${", "<<", "```", "//", "/*", "<!--", "0", "-1", "1e999", "99999999999999999999", "é", "я", "İ", "ß", "ẞ",
    "\u{212a}", "中", "（", "：", "「", "→", "✅", "😀", "\u{301}", "\u{a0}", "\u{feff}", "\u{2028}", "\u{3000}",
];

/// Files or folders of the repository that the first inputs come from.
enum Seeds {
    Files(&'static [&'static str]),
    Lines(&'static [&'static str]),
    /// The strings in Rust source.
    Literals(&'static [&'static str]),
}
use Seeds::{Files, Lines, Literals};

type Target = (&'static str, Seeds, fn(&str));

const TARGETS: &[Target] = &[
    ("evidence", Files(&["fixtures/evidence"]), |text| {
        let (records, _) = crate::check::evidence::syntax::parse(text);
        evidence::validate(&records, Some("default"));
        crate::check::evidence::syntax::rewrite(text.as_bytes(), &records);
    }),
    ("bsl", Literals(&["src/read/onec/code/tests", "src/read/onec/bsl/tests.rs"]), module),
    ("workflow", Files(&["fixtures/workflow"]), |text| {
        if let Ok(Some(workflow)) = flow::workflow::parse(text) {
            let _ = flow::workflow::save::rewrite(Some(text), &flow::Workflow::default());
            resolve(&workflow);
        }
    }),
    ("rules", Literals(&["src/read/plan/rules/tests.rs"]), |text| {
        resolve(&flow::Workflow { rules: vec![text.to_owned()], ..Default::default() });
    }),
    ("request", Files(&["fixtures/kickoff/metaagent-request.md"]), |text| {
        let _ = crate::planning::kickoff::documents::request::parse(text);
    }),
    ("contract", Files(&["fixtures/contract"]), |text| {
        let _ = crate::read::contract::document::parse(text).map(|(contract, _)| contract.faults());
    }),
    ("review", Files(&["fixtures/review/spec.md", "fixtures/review/evaluator.md"]), |text| {
        let _ = crate::planning::review::reports::read(text, Reviewer::Spec, &mut Default::default());
    }),
    ("claims", Lines(&["src/read/claim/cases"]), |text| drop(claim::read(&text.replace('⏎', "\n")))),
    ("shell", Literals(&["src/read/shell/tests", "src/read/outcome/tests"]), |line| {
        ran(line, Status::Success, "1 passed in 0.1s");
        let cwd = call::Cwd::Before(ROOT.to_owned());
        shell::plan(line, call::Dialect::PowerShell, &cwd, ROOT, &Settings::default());
    }),
    ("outcomes", Files(&["fixtures/outputs"]), |output| {
        ran("npm test | tail; echo \"status $?\"", Status::Success, output);
        ran("cargo clippy && make test", Status::Failure(Some(1)), output);
    }),
    ("secrets", Literals(&["src/read/secrets.rs"]), |text| drop(secrets::mask(text))),
    ("inventory", Literals(&["src/check/weakened/tests.rs", "src/read/source/tests.rs"]), |text| {
        let half = &text[..text.floor_char_boundary(text.len() / 2)];
        for file in ["test_a.py", "a.test.js", "a.rs", "Makefile", "a.yml"] {
            let change = FileChange::between(file, text, half);
            hygiene::check(&crate::onec::Onec, &change);
            weakened::check(&[change], &Settings::default(), None);
        }
    }),
];

fn module(text: &str) {
    let text = text.replace(['!', '¿'], "");
    let path = "Documents/A/Ext/ObjectModule.bsl";
    let source = code::Source { path, hunks: None, around: &code::metadata::Alone };
    code::check_query(&source, &text, 1);
    for text in [format!("Процедура А()\n{text}\nКонецПроцедуры"), text] {
        let _ = bsl::Module::parse(&text).map(|module| code::check_module(&source, &module, None));
    }
}

fn resolve(workflow: &flow::Workflow) {
    let requirement = "add a migration";
    rules::resolve(
        workflow,
        &rules::Facts { requirement, work_type: infer(requirement)[0], changes_interface: true },
    );
}

fn ran(line: &str, status: Status, output: &str) {
    describe(&bash(line, finished(status, output)), &Settings::default(), verdict);
}

impl Seeds {
    fn load(&self) -> Vec<String> {
        let (Files(places) | Lines(places) | Literals(places)) = self;
        let files = places.iter().flat_map(walkdir::WalkDir::new).map(|entry| entry.unwrap().into_path());
        let texts = files.filter(|file| file.is_file()).map(|file| fs::read_to_string(file).unwrap());
        match self {
            Files(_) => texts.collect(),
            Lines(_) => texts.collect::<String>().lines().map(str::to_owned).collect(),
            Literals(_) => literals(&texts.collect::<String>()),
        }
    }
}

fn literals(source: &str) -> Vec<String> {
    let string = regex::Regex::new(r##"(?s)r#"(.*?)"#|'"'|"((?:[^"\\]|\\.)*)""##).unwrap();
    let unescape = |text: &str| text.replace("\\n", "\n").replace("\\t", "\t").replace("\\\"", "\"");
    let value = |found: regex::Captures| Some(unescape(found.get(1).or(found.get(2))?.as_str()));
    string.captures_iter(source).filter_map(value).filter(|text| text.len() > 8).collect()
}

fn below(rng: &mut TestRng, limit: usize) -> usize {
    rng.next_u32() as usize % limit
}

/// Mostly a few characters, sometimes hundreds.
fn span(rng: &mut TestRng, text: &str) -> std::ops::Range<usize> {
    let (start, longest) = (below(rng, text.len() + 1), [4, 16, 64, 512][below(rng, 4)]);
    text.floor_char_boundary(start)..text.floor_char_boundary(start + below(rng, longest))
}

fn mutant(rng: &mut TestRng, seeds: &[String]) -> String {
    let mut text = seeds[below(rng, seeds.len())].clone();
    for _ in 0..=below(rng, 4) {
        let (place, other) = (span(rng, &text), &seeds[below(rng, seeds.len())]);
        let (own, splice) = (&text[place.clone()], SPLICES[below(rng, SPLICES.len())]);
        let new = match below(rng, 64) {
            // Repetition is what brings out deep recursion and quadratic cost.
            0 => own.repeat(below(rng, MAX_INPUT_BYTES / (own.len() + 1) + 1)),
            1..8 => String::new(),
            8..12 => own.to_uppercase(),
            12..20 => splice.to_owned(),
            20..40 => format!("{splice}{own}"),
            40..48 => format!("{own}\n{other}\n"),
            _ => format!("{}{own}", &other[span(rng, other)]),
        };
        text.replace_range(place, &new);
    }
    text.truncate(text.floor_char_boundary(MAX_INPUT_BYTES));
    text
}

/// Tries inputs until `enough`, and returns their number and the files in which findings were saved.
fn fuzz((name, seeds, parse): &Target, seed: u8, enough: impl Fn(usize) -> bool) -> (usize, Vec<String>) {
    let (seeds, mut rng) = (seeds.load(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let (mut inputs, mut findings) = (0, Vec::new());
    while !enough(inputs) && findings.len() < 8 {
        let input = mutant(&mut rng, &seeds);
        inputs += 1;
        let started = Instant::now();
        let fault = match panic::catch_unwind(|| parse(&input)) {
            Err(_) => "panic",
            Ok(()) if started.elapsed() > SLOW => "slow",
            Ok(()) => continue,
        };
        let file = format!("target/fuzz/{name}-{seed}-{inputs}.{fault}");
        crate::sys::files::write(Path::new(&file), input.as_bytes()).unwrap();
        findings.push(file);
    }
    (inputs, findings)
}

#[test]
#[ignore = "takes minutes"]
#[expect(clippy::print_stdout, reason = "the counts are the result")]
fn parsers_neither_panic_nor_crawl() {
    let number = |name, default| env::var(name).map_or(default, |value| value.parse::<u8>().unwrap());
    let (seconds, only) = (number("FUZZ_SECONDS", 20), env::var("FUZZ_ONLY").unwrap_or_default());
    let mut all = Vec::new();
    for target in TARGETS.iter().filter(|target| target.0.contains(&only)) {
        let end = Instant::now() + Duration::from_secs(seconds.into());
        let (inputs, findings) = fuzz(target, number("FUZZ_SEED", 0), |_| Instant::now() > end);
        println!("{}: {inputs} inputs, {} findings", target.0, findings.len());
        all.extend(findings);
    }
    assert!(all.is_empty(), "{all:#?}");
}
