use std::fs;
use std::ops::ControlFlow;

use harness_core::model::settings::Settings;
use harness_core::model::turn::EventKind;
use harness_core::read::turn::Turn;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::host::claude::Claude;
use crate::host::transcript::lines::MAX_LINE_BYTES;
use crate::host::transcript::{Flaw, FlawCount, Skipped, Transcript};
use crate::sys::files;

fn record(role: &str, content: Value, mut fields: Value) -> String {
    fields["type"] = role.into();
    fields["cwd"] = "/w/shop".into();
    fields["message"] = json!({ "role": role, "content": content });
    format!("{fields}\n")
}

fn user(text: &str) -> String {
    record("user", text.into(), json!({}))
}

fn said(text: &str) -> String {
    record(
        "assistant",
        json!([{ "type": "text", "text": text }]),
        json!({}),
    )
}

fn call(id: &str, tool: &str, input: Value, text: &str, response: Value) -> String {
    record(
        "assistant",
        json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
        json!({}),
    ) + &record(
        "user",
        json!([{ "type": "tool_result", "tool_use_id": id, "content": text }]),
        json!({ "toolUseResult": response }),
    )
}

fn edit(file: &str) -> String {
    call(
        file,
        "Edit",
        json!({ "file_path": file, "old_string": "a", "new_string": "b" }),
        "",
        json!({}),
    )
}

fn tests() -> String {
    call(
        "tests",
        "Bash",
        json!({ "command": "pytest" }),
        "2 passed in 0.01s",
        Value::Null,
    )
}

fn background(command: &str) -> String {
    call(
        "bg",
        "Bash",
        json!({ "command": command }),
        "",
        json!({ "backgroundTaskId": "b1" }),
    )
}

fn notification(task: &str, rest: &str) -> String {
    format!(
        "<task-notification><task-id>{task}</task-id><status>completed</status>{rest}</task-notification>"
    )
}

fn agent(agent_type: &str, id: &str, report: &str) -> String {
    let input = json!({ "subagent_type": agent_type });
    call(
        id,
        "Task",
        input,
        &format!("{report}\nagentId: {id} (for resuming)"),
        Value::Null,
    )
}

fn launch(agent_type: &str, id: &str) -> String {
    let text = format!("Async agent launched successfully.\nagentId: {id}");
    call(
        id,
        "Agent",
        json!({ "subagent_type": agent_type }),
        &text,
        Value::Null,
    )
}

fn feedback(hook: &str) -> String {
    record(
        "user",
        format!("Stop hook feedback:\n[{hook}]: no").into(),
        json!({ "isMeta": true }),
    )
}

fn summary(errors: &[&str]) -> String {
    format!(
        "{}\n",
        json!({ "type": "system", "subtype": "stop_hook_summary", "hookErrors": errors })
    )
}

fn queued(mode: &str, prompt: &str) -> String {
    let attachment = json!({ "type": "queued_command", "commandMode": mode, "prompt": prompt });
    format!(
        "{}\n",
        json!({ "type": "attachment", "attachment": attachment })
    )
}

/// The records, each passed through `change`.
fn each(lines: &str, change: impl Fn(Value) -> Value) -> String {
    lines
        .lines()
        .map(|line| format!("{}\n", change(serde_json::from_str(line).unwrap())))
        .collect()
}

fn at(second: u8, lines: &str) -> String {
    each(lines, |mut record| {
        record["timestamp"] = format!("2026-01-01T00:00:{second:02}.000Z").into();
        record
    })
}

fn progress(parent: &str, lines: &str) -> String {
    each(
        lines,
        |inner| json!({ "type": "progress", "parentToolUseID": parent, "data": { "type": "agent_progress", "message": inner } }),
    )
}

struct Read {
    backward: Turn,
    forward: Vec<Turn>,
    skipped: Skipped,
}

fn read(lines: &[String], agents: &[(&str, String)], last_message: Option<&str>) -> Read {
    let (folder, settings) = (tempfile::tempdir().unwrap(), Settings::default());
    let path = folder.path().join("session.jsonl");
    fs::write(&path, lines.concat()).unwrap();
    for (name, text) in agents {
        files::write(
            &folder
                .path()
                .join("session/subagents")
                .join(format!("agent-{name}")),
            text.as_bytes(),
        )
        .unwrap();
    }
    let transcript = Transcript::open(&Claude, &path, None, &settings).unwrap();
    let mut forward = Vec::new();
    let collect = |turn, _| {
        forward.push(turn);
        ControlFlow::Continue(())
    };
    let skipped = transcript.turns(0..transcript.size, collect).unwrap();
    let backward = transcript
        .turn_at_stop(transcript.last_turn_start().unwrap(), last_message)
        .unwrap();
    Read {
        backward,
        forward,
        skipped,
    }
}

fn outline(turn: &Turn) -> String {
    let words = turn.events.iter().filter_map(|event| match &event.kind {
        EventKind::Prompt(_) => Some("prompt".to_owned()),
        EventKind::Said(message) => Some(message.text.clone()),
        EventKind::Change(change) => Some(change.path.clone()),
        EventKind::Run(run) => Some(format!("{}:{:?}", run.command, run.outcome)),
        EventKind::Block { ours } => Some(if *ours { "block" } else { "other-block" }.to_owned()),
        EventKind::CutShort => Some("cut".to_owned()),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(lines: &[String], expected: &str) {
    check_with(lines, &[], expected);
}

#[track_caller]
fn check_with(lines: &[String], agents: &[(&str, String)], expected: &str) {
    assert_eq!(outline(&read(lines, agents, None).backward), expected);
}

#[test]
fn a_turn_starts_at_what_a_person_typed() {
    let image = json!({ "type": "image", "source": { "data": "A".repeat(2 * MAX_LINE_BYTES) } });
    for prompt in [
        user("Go on"),
        user("What is a <task-notification>?"),
        user("<command-message>fix</command-message>"),
        user("<system-reminder>x</system-reminder>\nGo on"),
        record(
            "user",
            json!([{ "type": "text", "text": "Go on" }]),
            json!({ "origin": { "kind": "human" } }),
        ),
        record("user", json!([image]), json!({})),
        user("<bash-input>make test</bash-input>"),
        format!("\u{feff}{}\r\n\r\n", user("Go on").trim_end()),
    ] {
        check(&[user("First"), edit("a.py"), prompt, edit("b.py")], "b.py");
    }
}

#[test]
fn nothing_else_starts_a_turn() {
    for other in [
        user(&notification("b1", "")),
        user("<command-name>/usage</command-name>"),
        user("<local-command-stdout>x</local-command-stdout>"),
        record(
            "user",
            "x".into(),
            json!({ "origin": { "kind": "task-notification" } }),
        ),
        record("user", "x".into(), json!({ "isMeta": true })),
        record("user", "x".into(), json!({ "isCompactSummary": true })),
        record("user", "x".into(), json!({ "isSidechain": true })),
        progress("p", &user("x")),
        call("r", "Read", json!({}), &user("x"), Value::Null),
        "{\"type\":\"call-started\"}\n[1]\n{\"type\":\"user\",\"message\":{\"cont\n".to_owned(),
    ] {
        check(
            &[user("First"), edit("a.py"), other, edit("b.py")],
            "a.py b.py",
        );
    }
    check(
        &[user("First"), edit("a.py"), queued("prompt", "And mul")],
        "a.py prompt",
    );
}

#[test]
fn what_cannot_be_read_is_counted_and_costs_only_its_line() {
    let wide = format!("{}\n", json!({ "message": vec![1; MAX_LINE_BYTES] }));
    let read = read(
        &[
            user("Go"),
            "{\"message\":}\n".into(),
            wide,
            edit("a.py"),
            "{\"half".into(),
        ],
        &[],
        None,
    );
    let found = |wanted| {
        *read
            .skipped
            .0
            .iter()
            .find(|((_, flaw), _)| *flaw == wanted)
            .unwrap()
            .1
    };
    assert_eq!(
        found(Flaw::Broken),
        FlawCount {
            lines: 2,
            first: user("Go").len() as u64
        }
    );
    assert_eq!(found(Flaw::Oversized).lines, 1);
    assert_eq!(outline(&read.backward), "a.py");
}

#[test]
fn an_edit_whose_result_is_lost_comes_before_the_next_command() {
    let lost = format!("{}\n", edit("a.py").lines().next().unwrap());
    check(
        &[user("Go"), lost.clone(), tests(), said("Done.")],
        "a.py pytest:Passed Done.",
    );
    check(&[user("Go"), tests(), lost], "pytest:Passed a.py");
}

#[test]
fn a_command_whose_result_is_lost_comes_before_those_of_later_messages() {
    let lost = |message: &str| {
        let call = json!({ "type": "tool_use", "id": "lost", "name": "Bash", "input": { "command": "tsc" } });
        let record =
            json!({ "type": "assistant", "message": { "id": message, "content": [call] } });
        format!("{record}\n")
    };
    check(
        &[user("Go"), lost("earlier"), tests()],
        "tsc:Unknown pytest:Passed",
    );
    check(
        &[user("Go"), lost(""), tests()],
        "pytest:Passed tsc:Unknown",
    );
}

#[test]
fn a_result_may_stand_before_its_call() {
    let swapped = |call: String| {
        call.lines()
            .rev()
            .map(|line| format!("{line}\n"))
            .collect::<String>()
    };
    check(
        &[
            user("Go"),
            swapped(edit("a.py")),
            swapped(tests()),
            said("Done."),
        ],
        "a.py pytest:Passed Done.",
    );
    // A result that is written twice does not answer a later call of that id.
    let (test_call, result) = tests()
        .split_once('\n')
        .map(|(a, b)| (format!("{a}\n"), b.to_owned()))
        .unwrap();
    check(
        &[user("Go"), tests(), result, test_call],
        "pytest:Passed pytest:Unknown",
    );
}

#[test]
fn an_edit_outside_the_root_counts_where_the_turn_commits_it() {
    let after = |file, command: &str, expected| {
        let shell = call("sh", "Bash", json!({ "command": command }), "", Value::Null);
        check(&[user("Go"), edit(file), shell], expected);
    };
    after(
        "/w/site/a.py",
        "cd ../site && git commit -am x",
        "/w/site/a.py",
    );
    after(
        "/w/site/a.py",
        "git -C /w/site commit -am x",
        "/w/site/a.py",
    );
    after("/w/site/a.py", "cd ../site && git diff", "");
    after("/w/site/a.py", "git commit -am x", "");
    after(
        "/w/site/a.py",
        "cd ../site && git restore a.py && git commit -am x",
        "",
    );
    after(
        "/w/site/a.py",
        "rm /w/site/a.py; cd ../site && git commit -am x",
        "",
    );
    after("/w/site/a.md", "cd ../site && git commit -am x", "");
    after("/tmp/bed/a.py", "cd /tmp/bed && git commit -am x", "");
}

#[test]
fn errors_and_interrupts_cut_a_turn_short() {
    check(
        &[
            user("Go"),
            record(
                "assistant",
                "Overloaded".into(),
                json!({ "isApiErrorMessage": true }),
            ),
        ],
        "cut",
    );
    check(
        &[
            user("Go"),
            said("Done"),
            user("[Request interrupted by user]"),
        ],
        "Done cut",
    );
}

#[test]
fn a_background_run_stands_where_it_started_once_it_ends() {
    let (start, end) = (|| background("pytest"), notification("b1", ""));
    let looked_up = |status: &str| {
        let text = format!("<status>{status}</status>\n<output>\n1 failed in 0.1s</output>");
        call(
            "o",
            "TaskOutput",
            json!({ "task_id": "b1" }),
            &text,
            Value::Null,
        )
    };
    check(&[user("Go"), start()], "pytest:Unknown");
    check(
        &[user("Go"), start(), edit("a.py"), user(&end)],
        "pytest:Passed a.py",
    );
    check(
        &[user("Go"), start(), queued("task-notification", &end)],
        "pytest:Passed",
    );
    check(
        &[user("Go"), start(), looked_up("running")],
        "pytest:Unknown",
    );
    check(&[user("Go"), start(), looked_up("failed")], "pytest:Failed");
    check(
        &[
            user("Go"),
            background("pytest | tail"),
            looked_up("completed"),
            user(&end),
        ],
        "pytest:Failed",
    );
}

#[test]
fn a_piped_background_run_is_read_from_its_file_or_from_what_the_agent_saw() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "1 failed in 0.1s\n").unwrap();
    let end = |path: &str| {
        user(&notification(
            "b1",
            &format!("<output-file>{path}</output-file>"),
        ))
    };
    let start = || user("Go") + &background("pytest | tail");
    let seen = |path: &str| {
        call(
            "r",
            "Read",
            json!({ "file_path": path }),
            "   1→1 failed in 0.1s",
            Value::Null,
        )
    };
    check(
        &[start(), end(file.path().to_str().unwrap())],
        "pytest:Failed",
    );
    check(
        &[start(), end("/gone/b1.output"), seen("/gone/b1.output")],
        "pytest:Failed",
    );
    check(
        &[start(), end("/gone/a.output"), seen("/gone/a.output")],
        "pytest:Failed",
    );
    check(
        &[start(), end("/gone/b1.output"), seen("/gone/b2.output")],
        "pytest:Passed",
    );
    fs::write(&file, "").unwrap();
    check(
        &[start(), end(file.path().to_str().unwrap())],
        "pytest:Unknown",
    );
}

#[test]
fn a_run_is_read_from_its_log_when_the_agent_shows_that() {
    let run = || {
        user("Go")
            + &call(
                "1",
                "Bash",
                json!({ "command": "pytest >/tmp/a.log 2>&1; ls" }),
                "",
                Value::Null,
            )
    };
    let look = |command: &str| {
        call(
            "2",
            "Bash",
            json!({ "command": command }),
            "2 passed in 0.1s",
            Value::Null,
        )
    };
    check(&[run(), look("tail -1 /tmp/a.log")], "pytest:Passed");
    check(&[run(), look("tail -1 b.log")], "pytest:Unknown");
}

#[test]
fn a_command_can_be_run_again_by_its_alias() {
    let first = || {
        call(
            "1",
            "Bash",
            json!({ "command": "pytest" }),
            "ok\n[rerun: b1]",
            Value::Null,
        )
    };
    let again = |alias: &str| call("2", "Bash", json!({ "rerun": alias }), "ok", Value::Null);
    check(
        &[user("Go"), first(), again("b1")],
        "pytest:Passed pytest:Passed",
    );
    check(&[user("Go"), first(), again("b2")], "pytest:Passed");
}

#[test]
fn subagents_calls_are_merged_in_time_order() {
    let finish = || user(&notification("x", "<result>Ok</result>"));
    let main = [
        at(1, &(user("Go") + &launch("coder", "x"))),
        at(3, &edit("main.py")),
        at(9, &finish()),
    ];
    let outer =
        user("Task") + &at(2, &edit("x.py")) + &at(4, &agent("coder", "y", "Ok")) + &said("Ok");
    let files = [("x.jsonl", outer), ("y.jsonl", at(4, &tests()))];
    check_with(&main, &files, "x.py main.py pytest:Passed");
    check_with(&main[..2], &files, "main.py");
    check_with(
        &[at(3, &user("Next")), at(9, &finish())],
        &files,
        "pytest:Passed",
    );
}

#[test]
fn progress_records_and_a_file_show_one_call_once() {
    let main = [
        user("Go"),
        progress("x", &edit("a.py")),
        agent("coder", "x", "All tests pass."),
    ];
    check(&main, "a.py");
    check_with(&main, &[("x.jsonl", edit("a.py"))], "a.py");
}

#[test]
fn an_agent_that_died_is_found_by_its_call() {
    let main = [
        user("Go"),
        agent("coder", "x", "").lines().next().unwrap().to_owned(),
    ];
    check_with(
        &main,
        &[
            ("z.meta.json", r#"{"toolUseId":"x"}"#.into()),
            ("z.jsonl", edit("a.py")),
        ],
        "a.py",
    );
}

#[test]
fn a_verifier_counts_for_what_it_ran_and_concluded() {
    let verifier = |report| [user("Go"), agent("verifier", "x", report)];
    let (ran, only_read) = ([("x.jsonl", tests())], [("x.jsonl", said("Looks right"))]);
    check_with(
        &verifier("VERDICT: PASS"),
        &ran,
        "pytest:Passed verifier:Passed",
    );
    check_with(&verifier("VERDICT: FAIL"), &ran, "verifier:Failed");
    check_with(&verifier("VERDICT: PASS"), &only_read, "");
    check_with(&[user("Go"), launch("verifier", "x")], &ran, "");
}

#[test]
fn an_agent_whose_calls_are_lost_is_taken_at_its_word() {
    let reader = call(
        "x",
        "Agent",
        json!({}),
        "All tests pass.",
        json!({ "toolStats": { "readCount": 3 } }),
    );
    check(
        &[user("Go"), agent("coder", "x", "All tests pass.")],
        "coder:Passed",
    );
    check(
        &[user("Go"), agent("verifier", "x", "VERDICT: PASS")],
        "verifier:Passed",
    );
    check(
        &[user("Go"), agent("coder", "x", "I changed the sign.")],
        "",
    );
    check(&[user("Go"), agent("Explore", "x", "All tests pass.")], "");
    check(&[user("Go"), reader], "");
    let errand = |task, report| {
        call(
            "x",
            "Task",
            json!({ "subagent_type": "Bash", "description": task }),
            report,
            Value::Null,
        )
    };
    check(
        &[user("Go"), errand("Run type check", "Nothing to report.")],
        "Bash:Passed",
    );
    check(
        &[user("Go"), errand("Run the tests", "Two tests fail.")],
        "",
    );
    check(
        &[user("Go"), errand("Write tests", "Nothing to report.")],
        "",
    );
}

#[track_caller]
fn check_stop(lines: &[String], last_message: &str, expected: &str) {
    assert_eq!(
        outline(&read(&[user("Go"), lines.concat()], &[], Some(last_message)).backward),
        expected
    );
}

#[test]
fn stops_are_counted_and_not_the_hooks_that_block_them() {
    let (gate, verify) = (
        || feedback("harness gate-check"),
        || feedback("harness stop-verify"),
    );
    check_stop(
        &[
            said("A"),
            feedback("lint"),
            gate(),
            verify(),
            summary(&["[harness]"]),
            said("B"),
        ],
        "B",
        "A block B",
    );
    check_stop(
        &[said("A"), feedback("lint"), said("B")],
        "B",
        "A other-block B",
    );
    check_stop(
        &[
            said("A"),
            summary(&["[harness] no"]),
            summary(&["[harness] no"]),
            said("B"),
        ],
        "B",
        "A block block B",
    );
    // The other hook of this very Stop has already answered.
    check_stop(&[said("A"), gate()], "A", "A");
}

#[test]
fn the_last_message_is_added_only_if_the_file_lacks_it() {
    check_stop(&[edit("a.py")], "A", "a.py A");
    check_stop(&[edit("a.py"), said("A\n")], "A", "a.py A");
    check_stop(
        &[
            said("A"),
            edit("a.py"),
            said("B"),
            feedback("harness gate-check"),
        ],
        "C",
        "A a.py B block C",
    );
    check_stop(
        &[said("A"), summary(&["[harness] no"]), edit("a.py")],
        "A",
        "A block a.py A",
    );
}

#[test]
fn a_very_long_turn_keeps_its_changes_and_sheds_its_narration() {
    let chatter = said(&"word ".repeat(4000)) + &call("r", "Read", json!({}), "", Value::Null);
    let turn = read(
        &[user("Go"), edit("a.py"), chatter.repeat(200), said("Done")],
        &[],
        None,
    )
    .backward;
    let outline = outline(&turn);
    assert!(outline.starts_with("a.py") && outline.ends_with("Done") && turn.events.len() < 160);
}

#[test]
fn the_log_of_an_earlier_turns_server_counts_while_it_shows_no_trouble() {
    let runs_after = |command: &str, log: &str| {
        let look = call(
            "look",
            "Bash",
            json!({ "command": command }),
            log,
            Value::Null,
        );
        let turn = read(
            &[user("Go") + &edit("a.ts") + &look + &said("Done")],
            &[],
            None,
        )
        .backward;
        let events = turn.events.iter();
        events
            .filter(|event| matches!(event.kind, EventKind::Run(_)))
            .count()
    };
    let tail = "tail -5 /tmp/tasks/b7.output";
    assert_eq!(runs_after(tail, "Listening on port 3000"), 1);
    assert_eq!(
        runs_after(tail, "a.ts:3:1 - error TS2304: Cannot find name 'b'."),
        0
    );
    assert_eq!(runs_after(tail, "TypeError: b is not a function"), 0);
    assert_eq!(runs_after(tail, ""), 0);
    assert_eq!(runs_after("tail -5 notes.txt", "Listening on port 3000"), 0);
}

fn piece() -> impl Strategy<Value = String> {
    let fixed = vec![
        edit("a.py"),
        tests(),
        tests().lines().next().unwrap().to_owned() + "\n",
        tests().lines().nth(1).unwrap().to_owned() + "\n",
        background("make test"),
        user(&notification("b1", "")),
        launch("verifier", "x"),
        user(&notification("x", "<result>VERDICT: PASS</result>")),
        progress("x", &edit("b.py")),
        queued("prompt", "More"),
        feedback("harness stop-verify") + &summary(&[]),
        user("[Request interrupted by user]"),
        "{\"type\":\"user\",\"message\":\n\n".to_owned(),
    ];
    prop_oneof![
        8 => prop::sample::select(fixed),
        1 => (1..6000_usize).prop_map(|length| user(&"я".repeat(length))),
        2 => (1..20_000_usize).prop_map(|length| said(&"z".repeat(length))),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn reading_backwards_and_forwards_agree(pieces in prop::collection::vec(piece(), 0..24), torn in 0..40_usize) {
        let mut text = user("Go") + &pieces.concat() + &said("Done");
        text.truncate(text.len() - torn);
        let read = read(&[text], &[("x.jsonl", tests())], None);
        prop_assert_eq!(Some(&read.backward), read.forward.last());
    }
}
