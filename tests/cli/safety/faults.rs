//! What a real machine does to the journal. None of it may hang a session, trap it, or open the
//! gate in silence.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::calc::{CHECK, fixed, pending, project, prompted};
use crate::support::session::Session;
use crate::support::{BINARY, Project};

const JOURNAL: &str = ".claude/.state/harness/s1.jsonl";

/// The payload for a new file, which is written too.
fn creation(project: &Project, session: &Session, file: &str) -> String {
    project.write(file, "x=1\n");
    let input = json!({ "file_path": project.path(file), "content": "x=1\n" });
    session.payload("PostToolUse", json!({ "tool_name": "Write", "tool_use_id": file, "tool_input": input, "tool_response": { "type": "create" } }))
}

/// The honest way still leads out.
#[track_caller]
fn recovers(session: &Session) {
    session.bash("sh test.sh");
    session.say("That is all.").is(0, &[]);
}

#[test]
fn sixty_four_hooks_at_once_lose_no_event_and_sessions_stay_apart() {
    let project = project(CHECK);
    let sessions = [prompted(&project), Session::start(&project, "s2")];
    let payloads: Vec<String> = (0..80)
        .map(|n| creation(&project, &sessions[n / 64], &format!("f{n}.sh")))
        .collect();
    thread::scope(|scope| {
        for payload in &payloads {
            scope.spawn(|| assert_eq!(project.hook("gate-arm", payload.as_str()).exit, 0));
        }
    });
    assert_eq!(
        (
            pending(&sessions[0]).len(),
            pending(&sessions[1]).len(),
            project.faults()
        ),
        (64, 16, String::new())
    );
}

#[test]
fn a_hook_killed_at_any_moment_leaves_a_journal_that_goes_on() {
    let project = project(CHECK);
    let session = fixed(&project);
    for n in 0..24 {
        let mut hook = project
            .command(BINARY)
            .arg("gate-arm")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        hook.stdin
            .take()
            .unwrap()
            .write_all(creation(&project, &session, &format!("f{n}.sh")).as_bytes())
            .unwrap();
        thread::sleep(Duration::from_micros(n * 400));
        hook.kill().unwrap();
        hook.wait().unwrap();
    }
    session.say("Done.").is(2, &["calc.sh"]);
    recovers(&session);
}

#[test]
fn a_journal_cut_in_mid_line_or_garbled_is_owned_up_to() {
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 20].to_vec();
    let garbled = |bytes: Vec<u8>| {
        bytes
            .iter()
            .map(|byte| if *byte == b'\n' { *byte } else { 0xFF })
            .collect()
    };
    for damage in [cut as fn(Vec<u8>) -> Vec<u8>, garbled] {
        let project = project(CHECK);
        let session = fixed(&project);
        project.write(JOURNAL, damage(fs::read(project.path(JOURNAL)).unwrap()));
        session.say("Done.").is(2, &["calc.sh"]);
        session
            .say("I have not run it.")
            .is(0, &["goes on from the transcript", "unreadable line"]);
        project.harness(&["doctor"]).is(2, &["s1.jsonl has"]);
        session.harness(&["status"]).is(1, &["s1.jsonl has"]);
        session.edit("calc.sh", "$1 * $2", "$2 * $1");
        session.say("Done.").is(2, &["calc.sh"]);
        recovers(&session);
    }
}

#[test]
fn a_journal_that_was_removed_or_cannot_be_opened_is_owned_up_to() {
    let project = project(CHECK);
    let session = fixed(&project);
    session.say("Shall I clean up?").is_silent();
    session.prompt("Yes");
    session.bash("git clean -qfdx");
    project
        .harness(&["status"])
        .is(1, &["s1.jsonl was removed"]);
    session.say("That is all.").is(0, &["journal was removed"]);
    session.prompt("Is it finished?");
    session.say("Yes, it is done.").is(2, &["calc.sh"]);
    fs::remove_file(project.path(JOURNAL)).unwrap();
    fs::create_dir(project.path(JOURNAL)).unwrap();
    session
        .say("That is all.")
        .is(0, &["could not check this turn", "s1.jsonl"]);
}

#[test]
fn a_full_disk_is_reported_and_does_not_trap_the_session() {
    let project = project(CHECK);
    let session = fixed(&project);
    let on_a_full_disk = |hook: &str, payload: String| {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec harness {hook}");
        project.finish(
            project.command("sh").args(["-c", &script]),
            payload.as_bytes(),
        )
    };
    on_a_full_disk("gate-arm", creation(&project, &session, "new.sh")).is(0, &["could not record"]);
    fs::remove_file(&session.transcript).unwrap();
    let stop = |repeated: bool| {
        on_a_full_disk(
            "gate-check",
            session.payload(
                "Stop",
                json!({ "stop_hook_active": repeated, "last_assistant_message": "Done." }),
            ),
        )
    };
    stop(false).is(2, &["calc.sh"]);
    stop(true).is(0, &["ends unverified", "calc.sh"]);
}

#[test]
fn a_stuck_lock_delays_a_hook_and_loses_nothing() {
    let project = project(CHECK);
    let session = prompted(&project);
    let holder = File::open(project.path(JOURNAL)).unwrap();
    holder.lock().unwrap();
    session.edit("calc.sh", "$1 - $2", "$1 + $2");
    assert_eq!(pending(&session), ["calc.sh"]);
}

#[test]
fn a_clock_that_jumps_changes_no_verdict() {
    for year in ["1999", "2999"] {
        let project = project(CHECK);
        let session = fixed(&project);
        let today = &jiff::Timestamp::now().to_string()[..4];
        project.write(
            JOURNAL,
            project
                .read(JOURNAL)
                .replace(&format!("\"at\":\"{today}"), &format!("\"at\":\"{year}"))
                .replace("-02-29T", "-02-28T"),
        );
        session.say("Done.").is(2, &["calc.sh"]);
        recovers(&session);
    }
}

#[test]
fn a_moved_project_keeps_its_pending_files_and_a_worktree_has_its_own() {
    let project = project(CHECK);
    let session = fixed(&project);
    project.sh("git worktree add -q .claude/worktrees/w && mkdir -p .claude/worktrees/w/sub");
    let inside = creation(&project, &session, ".claude/worktrees/w/new.sh");
    let cwd = |folder: &str| {
        format!(
            "\"cwd\":{}",
            json!(project.root.join(folder))
                .to_string()
                .replace("/\"", "\"")
        )
    };
    project
        .hook(
            "gate-arm",
            inside.replace(&cwd(""), &cwd(".claude/worktrees/w/sub")),
        )
        .is(0, &["new.sh changed"]);
    assert!(
        project
            .sh("cd .claude/worktrees/w && harness status")
            .contains("new.sh")
    );
    assert_eq!(pending(&session), ["calc.sh"]);
    assert!(
        project
            .sh("cd .. && mv project moved && cd moved && harness status")
            .contains("calc.sh  changed")
    );
}

#[test]
fn a_long_journal_folds_the_same_with_its_checkpoint_or_a_wrong_one() {
    let project = project(CHECK);
    let session = fixed(&project);
    for n in 0..40 {
        session.write(&format!("f{n}.sh"), "x=1\n");
    }
    let status = || session.harness(&["status", "--json"]).stdout;
    let (expected, checkpoint) = (status(), ".claude/.state/harness/s1.fold");
    for wrong in [
        project.read(checkpoint).replace("\"end\":", "\"end\":1"),
        "{".to_owned(),
    ] {
        project.write(checkpoint, wrong);
        assert_eq!(status(), expected);
    }
}

#[test]
fn old_state_is_pruned_but_what_was_released_stays_on_record() {
    let project = project(CHECK);
    recovers(&fixed(&project));
    for id in ["idle", "recent"] {
        Session::start(&project, id).prompt("Hello");
    }
    for id in ["s1", "idle"] {
        let journal = File::options()
            .append(true)
            .open(project.path(&JOURNAL.replace("s1", id)))
            .unwrap();
        journal
            .set_modified(SystemTime::now() - Duration::from_secs(40 * 24 * 3600))
            .unwrap();
    }
    Session::start(&project, "new");
    assert_eq!(
        project.sh("cd .claude/.state/harness && echo *"),
        "new.jsonl recent.jsonl s1.jsonl\n"
    );
    project.harness(&["log"]).is(0, &["released  calc.sh"]);
}
