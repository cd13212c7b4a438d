use super::*;
use crate::model::run::{Outcome, Run, RunKind};

pub struct Listed(Vec<String>, BTreeMap<String, String>);

impl Listed {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let texts: BTreeMap<String, String> = files
            .iter()
            .map(|&(path, text)| (path.to_owned(), text.to_owned()))
            .collect();
        Self(texts.keys().cloned().collect(), texts)
    }
}

impl ProjectFiles for Listed {
    fn paths(&self) -> &[String] {
        &self.0
    }

    fn exists(&self, path: &str) -> bool {
        self.has(path)
    }

    fn is_on_path(&self, program: &str) -> bool {
        self.has(&format!("PATH/{program}"))
    }

    fn text(&self, path: &str) -> Option<String> {
        self.1.get(path).cloned()
    }
}

#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let finder = OwnTestFinder::new(Listed::of(files));
    for (file, expected) in cases {
        let found: Vec<String> = finder
            .own_tests(file)
            .into_iter()
            .map(|it| it.path)
            .collect();
        assert_eq!(found.join(" "), *expected, "{file}");
    }
}

#[test]
fn in_python_they_are_named_after_the_file_or_import_it() {
    check(
        &[
            ("src/shop/__init__.py", ""),
            ("src/shop/cart.py", ""),
            ("src/shop/_tax.py", ""),
            ("src/shop/rates.py", ""),
            ("src/shop/types.py", ""),
            (
                "src/shop/test_near.py",
                "from . import rates\ndef test_a(): ...",
            ),
            (
                "tests/conftest.py",
                "import shop.types\ndef test_client(): ...",
            ),
            (
                "tests/test_cart.py",
                "import types, conftest\ndef test_a(): ...",
            ),
            ("tests/test_tax.py", "class TestTax(Common): ..."),
            (
                "tests/test_bill.py",
                "from shop import (\n  cart as c,\n)\ndef test_a(): ...",
            ),
            ("tests/test_types.py", "# Nothing yet"),
            ("other/pyproject.toml", ""),
            ("other/tests/test_cart.py", "def test_a(): ..."),
        ],
        &[
            ("src/shop/cart.py", "tests/test_cart.py tests/test_bill.py"),
            ("src/shop/_tax.py", "tests/test_tax.py"),
            ("src/shop/rates.py", "src/shop/test_near.py"),
            ("src/shop/types.py", ""),
            ("src/shop/gone.py", ""),
            ("tests/test_cart.py", "tests/test_cart.py"),
            ("tests/conftest.py", ""),
        ],
    );
}

#[test]
fn in_javascript_an_import_counts_unless_it_is_mocked_or_only_of_types() {
    let code = "export const a = 1;";
    check(
        &[
            ("web/package.json", r#"{"name": "@shop/web"}"#),
            ("web/src/cart.ts", code),
            ("web/src/db.ts", code),
            ("web/src/menu/index.tsx", code),
            ("web/src/price.ts", code),
            ("web/src/shapes.ts", "export interface A {\n  a: 1\n}"),
            ("web/src/user.ts", code),
            (
                "web/src/cart.dom.test.ts",
                "import { db } from './db'\nvi.mock('./db')\nit('a')",
            ),
            (
                "web/test/a.ts",
                "import { A } from '../src/shapes'\nimport '../src/price.js'\ntest('a')",
            ),
            (
                "web/test/b.spec.ts",
                "import type { U } from '../src/user'\nimport M from '@/menu'\nit('a')",
            ),
            ("web/test/helper.ts", "import '../src/user'\n/a/.test('a')"),
            ("web/e2e/user.spec.ts", "test('a')"),
            ("api/package.json", "{}"),
            (
                "api/c.test.js",
                "require('@shop/web/price'); require('@/db'); test('a')",
            ),
        ],
        &[
            ("web/src/cart.ts", "web/src/cart.dom.test.ts"),
            ("web/src/db.ts", ""),
            ("web/src/menu/index.tsx", "web/test/b.spec.ts"),
            ("web/src/price.ts", "api/c.test.js web/test/a.ts"),
            ("web/src/shapes.ts", ""),
            ("web/src/user.ts", ""),
        ],
    );
}

#[test]
fn of_two_files_with_one_name_the_test_belongs_to_the_one_in_like_folders() {
    check(
        &[
            ("app/models/user.rb", ""),
            ("app/admin/user.rb", ""),
            ("lib/span.rb", ""),
            ("spec/models/user_spec.rb", "require 'span'\nit 'works' do"),
        ],
        &[
            ("app/models/user.rb", "spec/models/user_spec.rb"),
            ("app/admin/user.rb", ""),
            ("lib/span.rb", "spec/models/user_spec.rb"),
        ],
    );
}

#[test]
fn in_go_they_are_the_packages_and_in_rust_the_crates() {
    check(
        &[
            ("cart/cart.go", ""),
            ("cart/sum_test.go", "func TestSum("),
            ("cart/live_test.go", "//go:build live\n\nfunc TestLive("),
            ("cart/tax/tax.go", ""),
            ("a/Cargo.toml", ""),
            ("a/src/lib.rs", "#[test]"),
            ("a/src/fee.rs", ""),
            ("a/tests/all.rs", "#[tokio::test]"),
            ("a/b/Cargo.toml", ""),
            ("a/b/src/lib.rs", ""),
        ],
        &[
            ("cart/cart.go", "cart/sum_test.go"),
            ("cart/tax/tax.go", ""),
            ("a/src/fee.rs", "a/src/lib.rs a/tests/all.rs"),
            ("a/tests/all.rs", "a/tests/all.rs"),
            ("a/b/src/lib.rs", ""),
        ],
    );
}

#[track_caller]
fn check_close(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let finder = OwnTestFinder::new(Listed::of(files));
    for (file, expected) in cases {
        let tests = finder.own_tests(file);
        assert!(!tests.is_empty(), "{file}");
        let close = tests.iter().filter(|test| test.is_close());
        let close: Vec<&str> = close.map(|test| test.path.as_str()).collect();
        assert_eq!(close.join(" "), *expected, "{file}");
    }
}

#[test]
fn a_test_in_go_is_close_if_it_is_named_after_the_file_or_uses_it() {
    check_close(
        &[
            ("cart.go", "func Total() int { return Basket{}.sum() }\n"),
            ("cart_test.go", "func TestNothing(t *testing.T) {}\n"),
            ("basket.go", "type Basket struct{}\n"),
            ("sum.go", "func (b *Basket) sum() int { return rate }\n"),
            ("rates.go", "const (\n\tlow = 1\n\trate = 2\n)\n"),
            ("plugin.go", "func init() { register() }\n"),
            ("login.go", "type Login int\n\nfunc (l Login) Run() {}\n"),
            (
                "bill_test.go",
                "func TestBill(t *testing.T) {\n\t// No Login.\n\tt.Run(Total())\n}\n",
            ),
        ],
        &[
            ("cart.go", "cart_test.go"),
            ("basket.go", "bill_test.go"),
            ("sum.go", "bill_test.go"),
            ("rates.go", "bill_test.go"),
            ("plugin.go", "bill_test.go cart_test.go"),
            ("login.go", ""),
        ],
    );
}

#[test]
fn a_test_in_rust_is_close_if_it_uses_the_file_or_starts_the_program() {
    check_close(
        &[
            ("Cargo.toml", ""),
            ("src/main.rs", "fn main() { serve() }\n"),
            ("src/lib.rs", "mod shop;\n"),
            ("src/web.rs", "pub(crate) async fn serve() {}\n"),
            ("src/fee.rs", "#[derive(Debug)]\npub struct Fee<T>(T);\n"),
            ("src/show.rs", "impl<T> fmt::Display for Fee<T> {}\n"),
            ("src/new.rs", "impl<T: Copy> Fee<T> {\n}\n"),
            ("src/tray.rs", "pub const fn icon() {}\n"),
            (
                "src/bill.rs",
                "use tray::icon;\nfn draw() { icon() }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { Fee(1); }\n}\n",
            ),
            (
                "tests/cli.rs",
                "fn shop() { env!(\"CARGO_BIN_EXE_shop\") }\n#[test]\nfn starts() { shop() }\n",
            ),
        ],
        &[
            ("src/bill.rs", "src/bill.rs"),
            ("src/fee.rs", "src/bill.rs"),
            ("src/show.rs", "src/bill.rs"),
            ("src/new.rs", "src/bill.rs"),
            ("src/web.rs", "tests/cli.rs"),
            ("src/tray.rs", ""),
            ("src/lib.rs", ""),
        ],
    );
}

#[test]
fn classes_have_the_tests_that_are_named_after_them_or_import_them() {
    check(
        &[
            ("core/pom.xml", ""),
            ("core/src/main/java/shop/Cart.java", ""),
            ("core/src/test/kotlin/shop/CartTest.kt", "@Test"),
            (
                "core/src/test/java/BillTest.java",
                "import static shop.Cart.sum;\n@Test",
            ),
            ("Shop/Shop.csproj", ""),
            ("Shop/Cart.cs", ""),
            ("Shop.Tests/Shop.Tests.csproj", ""),
            ("Shop.Tests/CartTests.cs", "[Fact]"),
            ("src/Tax/Rate.php", ""),
            ("tests/BillTest.php", "use App\\Tax\\Rate;\nfunction testA"),
            ("Sources/Shop/Cart.swift", ""),
            ("Tests/ShopTests/CartTests.swift", "func testA"),
        ],
        &[
            (
                "core/src/main/java/shop/Cart.java",
                "core/src/test/kotlin/shop/CartTest.kt core/src/test/java/BillTest.java",
            ),
            ("Shop/Cart.cs", "Shop.Tests/CartTests.cs"),
            ("src/Tax/Rate.php", "tests/BillTest.php"),
            ("Sources/Shop/Cart.swift", "Tests/ShopTests/CartTests.swift"),
        ],
    );
}

/// The first file is the test, and the second the source. `known` is a command that has worked.
#[track_caller]
fn offers(files: &[(&str, &str)], known: &str, expected: &str) {
    let finder = OwnTestFinder::new(Listed::of(files));
    let known = [Run::new(known, RunKind::Test, Outcome::Passed)];
    let run = narrowed_run(&finder.own_tests(files[1].0), &known, &finder.files);
    assert_eq!(
        run.map(|run| run.command_line()).unwrap_or_default(),
        expected
    );
}

#[test]
fn the_command_is_the_projects_runner_as_it_can_be_started_here() {
    let python = [("tests/test_a.py", "def test_a"), ("a.py", "")];
    let with = |more: &[(&'static str, &'static str)]| [&python, more].concat();
    offers(&python, "", "");
    let tagged = ("a_test.go", "//go:build live && !js\n\nfunc TestA");
    offers(&[("PATH/go", ""), tagged], "", "go test -tags live .");
    offers(&with(&[("PATH/pytest", "")]), "", "pytest tests/test_a.py");
    offers(
        &with(&[(".venv/bin/pytest", "")]),
        "",
        ".venv/bin/pytest tests/test_a.py",
    );
    offers(
        &with(&[("uv.lock", ""), ("PATH/uv", "")]),
        "",
        "uv run pytest tests/test_a.py",
    );
    offers(
        &python,
        "poetry run pytest -q -c ci.ini tests/test_b.py -k b",
        "poetry run pytest -c ci.ini tests/test_a.py",
    );
    offers(
        &[
            ("test_a.py", "import unittest\ndef test_a"),
            ("a.py", ""),
            ("PATH/python3", ""),
            ("PATH/pytest", ""),
        ],
        "",
        "python3 -m unittest test_a.py",
    );
    offers(
        &[
            ("web/a.test.js", "test('a')"),
            ("web/a.js", ""),
            (
                "web/package.json",
                r#"{"scripts": {"test": "tsc && TZ=UTC jest --coverage"}, "jest": {}}"#,
            ),
            ("node_modules/.bin/jest", ""),
            ("PATH/npx", ""),
        ],
        "",
        "cd web && TZ=UTC npx jest a.test.js",
    );
    offers(
        &[
            ("spec/a_spec.rb", "RSpec it 'a'"),
            ("lib/a.rb", ""),
            ("Gemfile", ""),
            ("PATH/bundle", ""),
        ],
        "",
        "bundle exec rspec spec/a_spec.rb",
    );
    offers(
        &[
            ("api/cart/a_test.go", "func TestA"),
            ("api/cart/a.go", ""),
            ("api/go.mod", ""),
            ("PATH/go", ""),
        ],
        "",
        "cd api && go test ./cart",
    );
    offers(
        &[
            ("core/src/test/ATest.kt", "@Test"),
            ("core/src/main/A.kt", ""),
            ("core/build.gradle.kts", ""),
            ("settings.gradle.kts", ""),
            ("gradlew", ""),
        ],
        "",
        "./gradlew :core:test --tests ATest",
    );
}

#[test]
fn a_long_list_of_tests_gives_way_to_their_folder() {
    let names: Vec<String> = (0..40).map(|n| format!("tests/unit/test_{n}.py")).collect();
    let mut files: Vec<(&str, &str)> = names
        .iter()
        .map(|it| (it.as_str(), "import a\ndef test_a"))
        .collect();
    files.insert(1, ("a.py", ""));
    offers(&files, "pytest", "pytest tests/unit");
}
