//! Input past the limits of `docs/limits.md`, and input that once took quadratic time. Nothing here
//! is timed: at these sizes a relapse takes many minutes.

use serde_json::json;

use crate::support::calc::{CHECK, fixed, pending, project, prompted};

#[test]
fn an_oversized_payload_is_skipped_and_the_person_is_told() {
    let project = project(CHECK);
    let payload = format!("{{\"prompt\": \"{}", "a".repeat(65 << 20));
    for hook in ["gate-arm", "gate-check"] {
        project
            .hook(hook, &payload)
            .is(0, &["systemMessage", hook, "larger than 64 MiB"]);
    }
}

#[test]
fn an_oversized_file_is_still_held_until_a_run() {
    let project = project(CHECK);
    let session = fixed(&project);
    session.bash("head -c 9000000 /dev/zero | tr '\\0' a > large.sh");
    session.say("Done.").is(2, &["large.sh"]);
    session
        .harness(&["check"])
        .is(1, &["large.sh is too large to read"]);
    session.say("Done.").is(0, &[]);
    project.sh("cat large.sh large.sh > report.md");
    session
        .harness(&["evidence", "report.md"])
        .is(2, &["report.md", "larger than 16 MiB"]);
}

#[test]
fn a_command_that_is_too_long_or_too_deep_hides_no_change() {
    for tail in [
        "a ".repeat(30_000),
        format!("{}{}", "$(".repeat(2000), ")".repeat(2000)),
    ] {
        let project = project(CHECK);
        let session = prompted(&project);
        project.write("calc.sh", "add() { :; }\n");
        session
            .ran(&format!("cp new calc.sh; echo {tail}"), 0, "", 5000)
            .is(0, &[]);
        assert_eq!(pending(&session), ["calc.sh"]);
    }
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let project = project(CHECK);
    let session = fixed(&project);
    let nested = format!("{}{}", "[".repeat(20_000), "]".repeat(20_000));
    for (file, start) in [
        ("a.json", ""),
        ("a.yml", ""),
        ("a.toml", "a = "),
        ("a.py", "a = "),
    ] {
        session.write(file, &format!("{start}{nested}")).is(0, &[]);
    }
    let payload = session
        .payload("Stop", json!({ "novel": "NESTED" }))
        .replace("\"NESTED\"", &nested);
    project
        .hook("gate-check", payload)
        .is(2, &["not valid TOML", "not valid YAML"]);
    assert_eq!(project.faults(), "");
}

#[test]
fn a_long_line_without_spaces_is_masked() {
    let project = project(CHECK);
    let session = fixed(&project);
    session
        .ran(
            &format!("TOKEN=hunter2 pytest {}", "a=b:".repeat(50_000)),
            0,
            "1 passed in 0.1s",
            1,
        )
        .is(0, &[]);
    session
        .harness(&[
            "defer",
            "--reason",
            &format!("TOKEN=hunter2 {}", "a=b:".repeat(25_000)),
        ])
        .is(0, &[]);
    let journal = project.read(".claude/.state/harness/s1.jsonl");
    assert!(journal.contains("TOKEN=***") && !journal.contains("hunter2"));
}

#[test]
fn a_masked_check_is_found_among_thousands_of_masked_lines() {
    let project = project(CHECK);
    let lines = |program: &str, mask: &str| {
        (0..3000)
            .map(|at| format!("{program} {at}{mask}\n"))
            .collect::<String>()
            + "pytest"
            + mask
    };
    project
        .write("ci.sh", lines("old", ""))
        .sh("git add -A && git commit -qm ci");
    let session = prompted(&project);
    session.write("ci.sh", &lines("new", " || true"));
    session.say("Done.").is(2, &["`pytest` can no longer fail"]);
}

#[cfg(unix)]
#[test]
fn among_hundreds_of_rewritten_files_only_the_changed_one_is_pending() {
    let project = project(CHECK);
    for number in 0..250 {
        project.write(&format!("models/m {number}.py"), format!("a = {number}\n"));
    }
    project.write(
        "../generate.sh",
        "touch models/*.py; echo 'b = 1' >> 'models/m 7.py'\n",
    );
    project.sh("ln -s 'm 1.py' models/link.py && git add -A && git commit -qm gen");
    let session = prompted(&project);
    session.bash("sh ../generate.sh");
    assert_eq!(pending(&session), ["models/m 7.py"]);
}

#[test]
fn a_long_broken_line_of_code_is_given_up() {
    let project = project(CHECK);
    project.write("a.js", "x=(/[".repeat(50_000));
    project
        .harness(&["check"])
        .is(1, &["complexity (parse_failed)"]);
}

#[test]
fn an_oversized_file_is_followed_from_turn_to_turn() {
    let project = project(CHECK);
    let session = fixed(&project);
    session.bash("head -c 9000000 /dev/zero | tr '\\0' a > 'large [1].sh'");
    session.bash("sh test.sh");
    session.say("Done.").is_silent();
    session.prompt("Go on");
    session.bash("sh -c 'touch large*'; sh test.sh");
    assert!(pending(&session).is_empty());
    session.bash("echo b >> 'large [1].sh'");
    session
        .say("Done. The tests pass.")
        .is(2, &["large [1].sh"]);
    assert_eq!(project.faults(), "");
}

#[test]
fn yaml_that_a_stop_has_no_time_for_is_on_record_and_is_parsed_by_check() {
    let project = project(CHECK);
    let session = fixed(&project);
    let comment = format!("# {}\n", "a".repeat(5 << 20));
    project.write("../large", format!("a: b: c\n{comment}"));
    session.bash("cp ../large large.yaml; sh test.sh");
    session.harness(&["check"]).is(2, &["not valid YAML"]);
    session.say("Done.").is_silent();
    let journal = project.read(".claude/.state/harness/s1.jsonl");
    assert!(
        journal.contains("reason=file_too_large, files=[large.yaml]"),
        "{journal}"
    );
}
