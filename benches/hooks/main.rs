//! Times whole processes, interleaved, beside an empty Rust program. See docs/performance.md.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod stage;
mod timing;

use std::fs;

use anyhow::Result;
use clap::Parser;
use serde_json::json;

use stage::Stage;
use timing::{Case, Timed};

#[derive(Parser)]
struct Args {
    /// Another tool's Stop hook, to be timed on the 50 MB transcript
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    /// Another tool's command that reads the history under `HOME`
    #[arg(long, value_name = "COMMAND")]
    peer_history: Option<String>,
    /// The absolute path of another build of harness, to time in the place of this one
    #[arg(long)]
    binary: Option<String>,
    /// Only the groups whose name holds this: hooks, wired, transcript, session, tree, own-tests,
    /// replay
    #[arg(long, default_value = "")]
    only: String,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

type Group = fn(&Args) -> Result<Vec<Timed>>;

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(binary) = &args.binary {
        stage::CHOSEN_BINARY.get_or_init(|| binary.clone());
    }
    let groups: [(&str, Group); 7] = [
        ("hooks", hooks),
        ("wired", wired),
        ("transcript", transcript),
        ("session", session),
        ("tree", tree),
        ("own-tests", own_tests),
        ("replay", replay),
    ];
    println!(
        "| Work | Median, ms | p95, ms | Peak, MB | Median, ratio | p95, ratio | Peak, ratio | Against |\n|---|--:|--:|--:|--:|--:|--:|---|"
    );
    for (name, group) in groups
        .into_iter()
        .filter(|(name, _)| name.contains(&args.only))
    {
        eprintln!("{name}…");
        timing::print(&group(&args)?);
    }
    Ok(())
}

fn hooks(_: &Args) -> Result<Vec<Timed>> {
    let (plain, stage, busy) = (Stage::new(false)?, Stage::new(true)?, Stage::new(true)?);
    let (idle, editing) = (stage.session("idle", 0)?, stage.session("editing", 0)?);
    let pending = busy.session("pending", 0)?;
    (0..20).try_for_each(|file| pending.fire("gate-arm", pending.edit(file)?))?;
    let bytes = fs::metadata(pending.journal())?.len();
    let (unwatched, before_edit) = (
        plain.session("unwatched", 0)?,
        json!({ "tool_name": "Edit", "tool_input": { "file_path": "src/m0.py" } }),
    );
    let empty = stage.empty_program()?;
    let usual_stage = Stage::new(true)?;
    let usual = usual_stage.session("usual", 0)?;
    let cases = vec![
        Case::new("empty Rust program", 0, || Ok(stage.command(&empty))),
        Case::new("`prestep`, no baseline to take", 0, || {
            unwatched.hook("prestep", unwatched.prompt())
        }),
        Case::new("`plan-check`", 0, || {
            idle.hook(
                "plan-check",
                idle.payload("PreToolUse", before_edit.clone()),
            )
        }),
        Case::new("`gate-check`, 20 files pending", 2, || {
            pending.blocked_stop(bytes)
        }),
        Case::new("`gate-arm`, a command that only reads", 0, || {
            idle.hook("gate-arm", idle.shell("grep -rn 'def f1' src | head -20"))
        }),
        Case::new("`gate-arm`, an edit", 0, || {
            editing.hook("gate-arm", editing.edit(0)?)
        }),
        Case::new("`gate-check`, a usual turn with no journal", 0, || {
            unwatched.hook("gate-check", unwatched.stop())
        }),
        Case::new("`gate-check`, a usual turn", 0, || {
            usual.usual_stop("gate-check")
        }),
    ];
    timing::run(cases, 400)
}

fn wired(_: &Args) -> Result<Vec<Timed>> {
    let stages = [Stage::new(true)?, Stage::new(true)?];
    let editing = stages[0].session("editing", 0)?;
    let usual = stages[1].session("usual", 0)?;
    let empty = stages[0].empty_program()?;
    let cases = vec![
        Case::new("empty Rust program, wired", 0, || {
            stages[0].command(&empty).wired()
        }),
        Case::new("`gate-arm`, an edit, wired", 0, || {
            editing.hook("gate-arm", editing.edit(0)?)?.wired()
        }),
        Case::new("`gate-check`, a usual turn, wired", 0, || {
            usual.usual_stop("gate-check")?.wired()
        }),
    ];
    timing::run(cases, 300)
}

fn transcript(args: &Args) -> Result<Vec<Timed>> {
    let stage = Stage::new(false)?;
    let [short, huge, large] = [
        stage.session("short", 0)?,
        stage.session("huge", 500_000_000)?,
        stage.session("large", 50_000_000)?,
    ];
    let verify = |name, session| {
        Case::new(name, 0, move || {
            stage::Session::hook(session, "gate-check", stage::Session::stop(session))
        })
    };
    let mut rows = timing::run(
        vec![
            verify("`gate-check`, a 5 KB transcript", &short),
            verify("`gate-check`, the same turn after 500 MB", &huge),
        ],
        300,
    )?;
    let peer = args.peer.as_ref().map(|line| {
        Case::any_exit("the peer's Stop hook, 50 MB", || {
            large.with_input(stage.line(line)?, large.stop())
        })
    });
    rows.extend(timing::run(
        peer.into_iter()
            .chain([verify("`gate-check`, 50 MB", &large)])
            .collect(),
        30,
    )?);
    Ok(rows)
}

fn session(_: &Args) -> Result<Vec<Timed>> {
    let stages = [Stage::new(true)?, Stage::new(true)?];
    let sessions = [stages[0].session("young", 0)?, stages[1].session("old", 0)?];
    for (session, events) in sessions.iter().zip([10, 10_000]) {
        for event in (0..events).rev() {
            session.fire(
                "gate-arm",
                if event % 4 == 1 {
                    session.shell("python3 -m pytest -q")
                } else {
                    session.edit(event % 5)?
                },
            )?;
        }
    }
    // The young journal is put back each time, or the measuring itself would age it.
    let [young, old] = &sessions;
    let journal = fs::read(young.journal())?;
    let bytes = [journal.len() as u64, fs::metadata(old.journal())?.len()];
    let mut rows = timing::run(
        vec![
            Case::new("`gate-check` after 10 events", 2, || {
                young.blocked_stop(bytes[0])
            }),
            Case::new("`gate-check` after 10,000", 2, || {
                old.blocked_stop(bytes[1])
            }),
        ],
        300,
    )?;
    let rejuvenated = || {
        fs::write(young.journal(), &journal)
            .map_err(Into::into)
            .and_then(|()| young.hook("gate-arm", young.edit(0)?))
    };
    let arms = vec![
        Case::new("`gate-arm` after 10 events", 0, rejuvenated),
        Case::new("`gate-arm` after 10,000", 0, || {
            old.hook("gate-arm", old.edit(0)?)
        }),
    ];
    rows.extend(timing::run(arms, 300)?);
    Ok(rows)
}

fn tree(_: &Args) -> Result<Vec<Timed>> {
    let stage = Stage::new(true)?;
    stage.fill(50_000)?;
    let session = stage.session("tree", 0)?;
    let cases = vec![
        Case::new("`git status`, 50,000 files", 0, || stage.line("git status")),
        Case::new("`gate-arm`, a command that may write", 0, || {
            session.hook("gate-arm", session.shell("python3 tools/generate.py"))
        }),
        Case::new("`prestep`, taking a baseline", 0, || {
            session.hook("prestep", session.prompt())
        }),
    ];
    timing::run(cases, 30)
}

fn own_tests(_: &Args) -> Result<Vec<Timed>> {
    let mut rows = Vec::new();
    for (files, grep) in [
        (5_000, "`git grep`, 5,000 files"),
        (50_000, "`git grep`, 50,000 files"),
    ] {
        let stage = Stage::new(true)?;
        stage.fill_with_tests(files)?;
        let (backed, narrow) = (stage.session("backed", 0)?, stage.session("narrow", 0)?);
        narrow.fire("gate-arm", narrow.edit(1)?)?;
        narrow.fire(
            "gate-arm",
            narrow.shell("python3 -m pytest -q tests/test_m2.py"),
        )?;
        let bytes = fs::metadata(narrow.journal())?.len();
        let cases = vec![
            Case::new(grep, 0, || stage.line("git grep -l 'import m1'")),
            Case::new("`gate-check`, after another file's tests", 2, || {
                narrow.blocked_stop(bytes)
            }),
            Case::new("`gate-check`, after the whole suite", 0, || {
                backed.usual_stop("gate-check")
            }),
        ];
        rows.extend(timing::run(cases, 30)?);
    }
    Ok(rows)
}

fn replay(args: &Args) -> Result<Vec<Timed>> {
    let stage = Stage::new(true)?;
    (0..20).try_for_each(|number| {
        stage
            .session(&format!("past-{number}"), 25_000_000)
            .map(drop)
    })?;
    let peer = args
        .peer_history
        .as_ref()
        .map(|line| Case::any_exit("the peer's history, 500 MB", || stage.line(line)));
    let own = Case::new("`replay`, 500 MB in 20 sessions", 0, || {
        stage.line(&shlex::try_join([stage::binary(), "replay", "--all"])?)
    });
    timing::run(peer.into_iter().chain([own]).collect(), 7)
}
