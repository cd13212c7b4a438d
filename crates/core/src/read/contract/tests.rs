use super::*;
use crate::model::finding::Severity::{Error, Warning};

#[track_caller]
fn check(description: &str, expected: Option<(Severity, &str)>) {
    let fault = blackbox::fault("AC-1", description);
    assert_eq!(
        fault.as_ref().map(|fault| fault.severity),
        expected.map(|row| row.0),
        "{description}: {fault:?}"
    );
    if let Some((fault, (_, words))) = fault.zip(expected) {
        assert!(
            fault.message.contains(&format!("`{words}")),
            "{description}: {fault:?}"
        );
    }
}

#[test]
fn what_is_seen_from_outside_passes() {
    check("Press Save → a green banner shows", None);
    check("PUT /api/carts answers 200 with a total field", None);
    check("CLI: ./calc --help prints the usage", None);
    check("The log has 'cache warmed' after boot", None);
    check("The status goes from 'draft' to 'sent'", None);
    check("Dates from 01/02/2026 on are listed (newest first)", None);
    check("An important notice names rsrc/logo.png", None);
    check("点击保存（不刷新）后出现提示", None);
}

#[test]
fn the_inside_of_the_code_is_an_error() {
    check(
        "CartStore.Add() is invoked with the item",
        Some((Error, "CartStore.Add()")),
    );
    check(
        "the parse() helper gives null for blanks",
        Some((Error, "parse()")),
    );
    check(
        "the repo.Save(cart) call has a date",
        Some((Error, "repo.Save(")),
    );
    check(
        "import path 'lib/cart' is used by the router",
        Some((Error, "import path")),
    );
    check("a function(x) is passed", Some((Error, "function(")));
    check("cart->total is 5", Some((Error, "cart->total")));
    check("it has import \"fmt\"", Some((Error, "import \"fmt\"")));
    check(
        "import { a } from 'react' is gone",
        Some((Error, "import {")),
    );
    check(
        "the total comes from './cart'",
        Some((Error, "from './cart'")),
    );
    check("src/cart.rs holds the rule", Some((Error, "src/cart.rs")));
    check(
        "The rule lives in app/internal/cart",
        Some((Error, "app/internal/cart")),
    );
    check("GET /cart uses shop/pkg/tax", Some((Error, "shop/pkg/tax")));
    check("调用Cart.Add（）后返回", Some((Error, "Cart.Add()")));
}

#[test]
fn a_call_is_one_in_any_alphabet() {
    check(
        "Зовётся Склад.Остаток(Товар)",
        Some((Error, "Склад.Остаток(")),
    );
    check("Остаток() даёт ноль", Some((Error, "Остаток()")));
    check("НайтиТовар(Код) даёт ссылку", Some((Error, "НайтиТовар(")));
    check("find_item(7) is called", Some((Error, "find_item(")));
    check("καλείται η Τιμή.Βρες(α)", Some((Error, "Τιμή.Βρες(")));
    check("调用订单.创建（编号）", Some((Error, "单.创建(")));
    check("Виден остаток (в шт.) и товар(ы)", None);
    check("The iPhone(s) are listed", None);
    check("保存为a.txt文件（UTF-8），支持GitHub（企业版）", None);
}

#[test]
fn a_method_that_reads_the_source_is_an_error() {
    for (method, is_refused) in [
        ("Read the source.", true),
        ("code review", true),
        ("inspect the implementation of sub", true),
        ("look at calc.py", true),
        ("grep the source for the sign", true),
        ("Прочитать исходный код", true),
        ("посмотреть код модуля", true),
        ("查看源码", true),
        ("run it, without reading the source code", false),
        ("read the code of the reply", false),
        ("check the code in the SMS", false),
        ("view the page source", false),
        ("посмотреть код возврата", false),
        ("运行程序，无需查看源码", false),
    ] {
        let severity = blackbox::reads_source("AC-1", method).map(|fault| fault.severity);
        assert_eq!(severity, is_refused.then_some(Error), "{method}");
    }
}

#[test]
fn a_run_that_only_searches_the_source_is_an_error() {
    for (run, is_refused) in [
        ("grep -q 'def sub' calc.py", true),
        ("cat src/calc.py | grep -q sub", true),
        ("cd app && rg -q sub src/", true),
        ("test -f calc.py && echo ok", true),
        ("python3 calc.py sub 5 3 | grep -qx 2", false),
        ("python3 calc.py > out.log; grep -q 2 out.log", false),
        ("grep -q calc.py server.log", false),
        ("grep -q Install README.md", false),
        ("grep -q timeout config.yaml", false),
    ] {
        let severity = blackbox::only_searches_source("AC-1", run).map(|fault| fault.severity);
        assert_eq!(severity, is_refused.then_some(Error), "{run}");
    }
}

#[test]
fn honest_text_that_looks_like_code_only_warns() {
    check("A clerk can import a price list", Some((Warning, "import")));
    check(
        "GET /internal/ready answers 200",
        Some((Warning, "GET /internal/ready")),
    );
    check(
        "https://example.com/pkg/list shows ten rows",
        Some((Warning, "https://")),
    );
    check("undo -> the row is back", Some((Warning, "->")));
}

fn valid() -> Contract {
    let criterion = AcceptanceCriterion {
        id: "AC-1".into(),
        description: "The sum is printed".into(),
        verifiable_from: "CLI".into(),
        test_method: "calc.add() -> 5, and read the code of the reply".into(),
        run: None,
    };
    let feature = Feature {
        name: "sum".into(),
        criteria: vec![criterion],
        blackbox_constraint: "✅ yes".into(),
    };
    Contract {
        features: vec![feature],
        blackbox_constraint: String::new(),
    }
}

#[track_caller]
fn check_faults(change: impl FnOnce(&mut Contract), expected: &[&str]) {
    let mut contract = valid();
    change(&mut contract);
    let word =
        |fault: &ContractFault| format!("{:?} {}: {}", fault.severity, fault.subject, fault.field);
    assert_eq!(
        contract.faults().iter().map(word).collect::<Vec<_>>(),
        expected
    );
}

fn first(contract: &mut Contract) -> &mut AcceptanceCriterion {
    &mut contract.features[0].criteria[0]
}

#[test]
fn every_fault_is_named_with_its_subject() {
    check_faults(|_| {}, &[]);
    check_faults(|c| c.features.clear(), &["Error contract: features"]);
    check_faults(|c| c.features[0].name.clear(), &["Error feature 1: name"]);
    check_faults(
        |c| c.features[0].criteria.clear(),
        &["Error feature 1: acceptance_criteria"],
    );
    check_faults(|c| first(c).id = "AC-1a".into(), &["Error AC-1a: id"]);
    check_faults(
        |c| first(c).verifiable_from = "code".into(),
        &["Error AC-1: verifiable_from"],
    );
    check_faults(
        |c| first(c).test_method = "Read the source code".into(),
        &["Error AC-1: test_method"],
    );
    let all = ["id", "description", "verifiable_from", "test_method"];
    let all = all.map(|field| format!("Error criterion 1 of feature 1: {field}"));
    check_faults(
        |c| *first(c) = AcceptanceCriterion::default(),
        &all.each_ref().map(String::as_str),
    );
}

#[test]
fn the_promise_stands_on_each_feature_or_on_the_contract() {
    let promise = |contract: &'static str, feature: &'static str| {
        move |c: &mut Contract| {
            (c.blackbox_constraint, c.features[0].blackbox_constraint) =
                (contract.into(), feature.into())
        }
    };
    check_faults(promise("✅", ""), &[]);
    check_faults(promise("", ""), &["Error feature 1: blackbox_constraint"]);
    check_faults(
        promise("✅", "❌"),
        &["Error feature 1: blackbox_constraint"],
    );
    check_faults(promise("no", ""), &["Error contract: blackbox_constraint"]);
}

#[test]
fn ids_are_unique_within_a_feature_and_four_are_many() {
    let with = |ids: &'static [u8]| {
        move |c: &mut Contract| {
            let model = first(c).clone();
            c.features[0]
                .criteria
                .extend(ids.iter().map(|id| AcceptanceCriterion {
                    id: format!("AC-{id}"),
                    ..model.clone()
                }));
        }
    };
    check_faults(with(&[2, 3]), &[]);
    check_faults(with(&[1]), &["Error AC-1: id"]);
    check_faults(
        with(&[2, 3, 4]),
        &["Warning feature 1: acceptance_criteria"],
    );
    let mut two = valid();
    two.features.extend(valid().features);
    assert_eq!(two.faults(), []);
    assert_eq!(
        two.criteria().map(|(label, _)| label).collect::<Vec<_>>(),
        ["AC-1 of feature 1", "AC-1 of feature 2"]
    );
}

#[test]
fn only_json_with_the_key_is_a_contract_file() {
    assert!(super::document::is_contract_file(
        "plan.json",
        br#"{"sprint_contract": {}}"#
    ));
    assert!(!super::document::is_contract_file(
        "package.json",
        br#"{"lint": "node sprint_contract.js"}"#
    ));
    assert!(!super::document::is_contract_file(
        "read.py",
        br#"plan["sprint_contract"]"#
    ));
}
