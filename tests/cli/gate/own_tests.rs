//! The hint, the block, `status`, the record and the hold at the push all go by a change's own
//! tests.

use crate::support::Project;
use crate::support::calc::prompted;

const PASSES: &str = "[ 1 = 1 ] && echo '1 passed, 0 failed'\n";

fn project(config: &str) -> Project {
    Project::with(&[
        ("prices.sh", "rate=20\n"),
        ("names.sh", "title=tea\n"),
        ("banner.sh", "text=hello\n"),
        ("test_prices.sh", PASSES),
        ("test_names.sh", PASSES),
        (".claude/harness.toml", config),
    ])
}

#[test]
fn the_hint_the_status_and_the_block_name_the_same_command() {
    let project = project("[gate]\nmode = \"auto\"\n");
    let session = prompted(&project);
    let command = ["`sh test_prices.sh`"];
    session.edit("prices.sh", "20", "21").is(0, &command);
    session.bash("sh test_names.sh");
    session.harness(&["status"]).is(0, &command);
    session.say("Done.").is(2, &command);
    session.bash("sh test_prices.sh");
    session.say("Done.").is_silent();
}

#[test]
fn own_tests_that_did_not_run_beside_some_that_did_are_only_recorded() {
    let project = project("[gate]\nmode = \"auto\"\n");
    let session = prompted(&project);
    session.edit("prices.sh", "20", "21");
    session.edit("names.sh", "tea", "milk");
    session.bash("sh test_names.sh");
    session.say("Done.").is_silent();
    session.harness(&["log", "--json"]).is(0, &["own-tests"]);
}

#[test]
fn full_checks_take_no_program_in_the_place_of_own_tests() {
    let project = project("[gate]\nfull_checks = \"stop\"\n");
    let session = prompted(&project);
    session.edit("prices.sh", "20", "21");
    session.bash("sh prices.sh");
    session.say("That is all.").is(2, &["`sh test_prices.sh`"]);
    session.bash("sh test_prices.sh");
    session.say("That is all.").is_silent();
}

#[test]
fn a_check_whose_program_is_not_installed_is_not_offered() {
    let project = project("[[check]]\nrun = \"no-such-runner\"\nalso = [\"sh test_names.sh\"]\n");
    let session = prompted(&project);
    session.edit("banner.sh", "hello", "welcome");
    session.say("Done.").is(2, &["Run `sh test_names.sh`"]);
}

const TAX: &str = "def rate():\n    return 20\n\ndef label():\n    return 'red'\n";

#[test]
fn a_later_turn_needs_the_tests_only_if_they_name_what_it_changed() {
    for (old, new, exit) in [("21", "22", 2), ("red", "blue", 0)] {
        let test = "import tax\n\ndef test_it():\n    assert tax.rate()\n";
        let config = (".claude/harness.toml", "[gate]\n");
        let project = Project::with(&[("tax.py", TAX), ("test_tax.py", test), config]);
        let session = prompted(&project);
        session.edit("tax.py", "20", "21");
        session.ran("pytest", 0, "1 passed in 0.1s", 0);
        session.say("Done.").is_silent();
        session.prompt("Once more");
        session.edit("tax.py", old, new);
        session.ran("ruff check .", 0, "All checks passed!", 0);
        session.say("Done.").is(exit, &[]);
    }
}

#[test]
fn an_entry_file_needs_its_tests_only_if_they_name_what_changed() {
    let code = "fn delay() -> u8 { 5 }\nfn rate() -> u8 { 20 }\n#[cfg(test)]\n#[test]\nfn a() { rate(); }\n";
    for (file, old, exit) in [
        ("src/main.rs", "20", 2),
        ("src/main.rs", "5", 0),
        ("src/lib.rs", "5", 2),
    ] {
        let project = Project::with(&[
            ("Cargo.toml", "[package]\nname = \"tax\"\n"),
            (file, code),
            (".claude/harness.toml", "[gate]\n"),
        ]);
        let session = prompted(&project);
        session.edit(file, old, "7");
        session.ran("cargo build", 0, "Finished `dev` profile", 0);
        session.say("Done.").is(exit, &[]);
    }
}
