//! Random sessions get the same verdicts from the journal and the work tree as from the transcript
//! alone.

use crate::support::Project;
use crate::support::session::Session;

const SESSIONS: u64 = 24;
const FILES: [&str; 4] = ["a.py", "b.py", "notes.md", "commented.py"];

const RUNS: [(&str, i32, &str); 8] = [
    ("pytest", 0, "2 passed in 0.01s"),
    (
        "pytest",
        1,
        "FAILED t.py::test_a - assert 0\n1 failed, 1 passed in 0.01s",
    ),
    (
        "pytest | tail",
        0,
        "FAILED t.py::test_b - assert 0\n1 failed, 1 passed in 0.01s",
    ),
    ("pytest >/dev/null 2>&1 || true", 0, ""),
    ("mypy .", 0, "Success: no issues found in 2 source files"),
    ("python3 a.py", 0, "5"),
    ("npx tsc --noEmit", 0, ""),
    ("ls", 0, "a.py"),
];

const REPORTS: [&str; 7] = [
    "Done.",
    "Done. All tests pass.",
    "The tests pass.",
    "Done, but I have not run it.",
    "A test still fails.",
    "Which name do you prefer?",
    "It sums.",
];

/// Plays turns until one is sent back, and returns for each whether it was.
fn play(
    session: &Session,
    project: &Project,
    random: &mut fastrand::Rng,
    story: &mut String,
) -> Vec<bool> {
    let mut blocked = Vec::new();
    while blocked.len() < 4 && blocked.last() != Some(&true) {
        session.prompt("Go on");
        for _ in 0..random.usize(..5) {
            let file = FILES[random.usize(..FILES.len())];
            let old = project.read(file);
            // Few values, so that earlier content comes back. A transcript is not read closely
            // enough to tell that it has come back under another comment, so one file gets the
            // comments and the others the values.
            let new = format!(
                "x = {}{}\n",
                if file == FILES[3] { "0  # " } else { "" },
                random.u8(..3)
            );
            let (command, exit, output) = RUNS[random.usize(..RUNS.len())];
            let way = if old == new { 2 } else { random.u8(..5) };
            match way {
                0 => session.edit(file, &old, &new),
                1 => session.write(file, &new),
                _ => session.ran(command, exit, output, 0),
            };
            *story += &if way < 2 {
                format!("{way} {file}={new:?}; ")
            } else {
                format!("{command} ({exit}); ")
            };
        }
        let report = REPORTS[random.usize(..REPORTS.len())];
        *story += &format!("{report:?}\n");
        blocked.push(session.say(report).exit == 2);
    }
    blocked
}

#[test]
fn a_journal_and_a_transcript_lead_to_the_same_verdicts() {
    let mut seen = [0, 0];
    for seed in 0..SESSIONS {
        let project = Project::with(
            &[(".claude/harness.toml", "[gate]\n")]
                .into_iter()
                .chain(FILES.map(|file| (file, "x = 0\n")))
                .collect::<Vec<_>>(),
        );
        let session = Session::start(&project, "s1");
        let mut story = String::new();
        let by_journal = play(
            &session,
            &project,
            &mut fastrand::Rng::with_seed(seed),
            &mut story,
        );
        let replayed = project
            .harness(&["replay", session.transcript.to_str().unwrap(), "--json"])
            .json();
        let by_transcript: Vec<bool> = replayed["turns"]
            .as_array()
            .unwrap()
            .iter()
            .map(|turn| turn["verdict"] == "block")
            .collect();
        assert_eq!(by_journal, by_transcript, "seed {seed}:\n{story}");
        by_journal
            .iter()
            .for_each(|blocked| seen[usize::from(*blocked)] += 1);
    }
    assert!(
        seen.iter().all(|turns| *turns >= 10),
        "too few of one verdict to prove anything: {seen:?}"
    );
}
