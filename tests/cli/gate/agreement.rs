//! In seeded random sessions, the Stop, `status`, the hold at the push and `report` agree on which
//! checks are lacking.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::gate::push::ask;
use crate::support::Project;
use crate::support::session::Session;

const SEEDS: u64 = 16;
const PACKAGES: [&str; 2] = ["api", "web"];
const FOLDERS: [&str; 3] = ["api", "web", "shared"];
const CONFIG: &str = ".claude/harness.toml";

#[derive(Debug, Clone, Copy)]
enum Move {
    Edit(&'static str),
    WriteByShell(&'static str),
    WriteBySubagent(&'static str),
    /// An edit after which the package's check fails.
    Break(&'static str),
    Run(&'static str),
    RunBySubagent(&'static str),
    RunUnderAStash(&'static str),
    StartInTheBackground(&'static str),
    FinishInTheBackground,
    WriteADocument,
}

fn check_of(package: &str) -> String {
    format!("sh {package}/test_{package}.sh")
}

fn config(full_checks: &str) -> String {
    let mut config = format!("gate.full_checks = '{full_checks}'\n");
    for package in PACKAGES {
        let run = check_of(package);
        config += &format!(
            "[[check]]\nname = '{package}'\nrun = '{run}'\npaths = ['{package}/**', 'shared/**']\n"
        );
    }
    config
}

fn monorepo() -> Project {
    let project = Project::with(&[(CONFIG, &config("push"))]);
    for folder in FOLDERS {
        project.write(&format!("{folder}/limit.sh"), "limit=1\n");
    }
    for package in PACKAGES {
        let test = format!(
            ". ./{package}/limit.sh\n[ $limit -gt 0 ] || {{ echo '0 passed, 1 failed'; exit 1; }}\necho '1 passed, 0 failed'\n"
        );
        project.write(&format!("{package}/test_{package}.sh"), test);
    }
    project.sh("git add -A; git commit -qm packages; git init -q --bare ../remote");
    project.sh("git remote add origin ../remote; git push -qu origin main");
    project
}

/// Both packages change first, so both checks are due.
fn script(seed: u64) -> Vec<Move> {
    let mut chance = fastrand::Rng::with_seed(seed);
    let mut moves = vec![Move::Edit("api"), Move::WriteByShell("web")];
    for _ in 0..6 {
        let package = PACKAGES[chance.usize(..PACKAGES.len())];
        let folder = FOLDERS[chance.usize(..FOLDERS.len())];
        moves.push(match chance.u8(..13) {
            0 => Move::Edit(folder),
            1 => Move::WriteByShell(folder),
            2 => Move::WriteBySubagent(folder),
            3 => Move::Break(package),
            4 => Move::WriteADocument,
            5 | 6 => Move::RunUnderAStash(package),
            7 | 8 => Move::StartInTheBackground(package),
            9 | 10 => Move::RunBySubagent(package),
            _ => Move::Run(package),
        });
    }
    moves.push(Move::FinishInTheBackground);
    moves
}

/// A package, and the limits in the folders that its check covers.
type Content = (&'static str, i32, i32);

/// Plays the moves, and keeps its own account of what has passed.
struct Player<'a> {
    project: &'a Project,
    session: &'a Session<'a>,
    limits: BTreeMap<&'static str, i32>,
    passes: BTreeSet<Content>,
    background: Vec<(String, Content)>,
}

impl Player<'_> {
    fn content(&self, package: &'static str) -> Content {
        (package, self.limits[package], self.limits["shared"])
    }

    fn note_run(&mut self, content: Content) {
        if content.1 > 0 {
            self.passes.insert(content);
        }
    }

    fn lacking(&self) -> BTreeSet<String> {
        let packages = PACKAGES.into_iter();
        let lacking = packages.filter(|package| !self.passes.contains(&self.content(package)));
        lacking.map(check_of).collect()
    }

    /// `limit` is one that no file has had.
    fn play(&mut self, next: Move, limit: i32) {
        match next {
            Move::Edit(folder) => self.edit(folder, limit),
            Move::Break(package) => self.edit(package, -limit),
            Move::WriteByShell(folder) => {
                self.session.bash(&self.write_command(folder, limit));
                self.limits.insert(folder, limit);
            }
            Move::WriteBySubagent(folder) => {
                self.by_subagent(&self.write_command(folder, limit));
                self.limits.insert(folder, limit);
            }
            Move::Run(package) => {
                self.session.bash(&check_of(package));
                self.note_run(self.content(package));
            }
            Move::RunBySubagent(package) => {
                self.by_subagent(&check_of(package));
                self.note_run(self.content(package));
            }
            Move::RunUnderAStash(package) => {
                let run = check_of(package);
                let line = format!("git stash -q && {run} && git stash pop -q");
                self.session.bash(&line).is(0, &[]);
            }
            Move::StartInTheBackground(package) => self.start(package),
            Move::FinishInTheBackground => self.finish(),
            Move::WriteADocument => {
                self.session.write("NOTES.md", &format!("Note {limit}.\n"));
            }
        }
    }

    fn edit(&mut self, folder: &'static str, limit: i32) {
        let file = format!("{folder}/limit.sh");
        let old = self.project.read(&file);
        self.session.edit(&file, &old, &format!("limit={limit}\n"));
        self.limits.insert(folder, limit);
    }

    fn write_command(&self, folder: &str, limit: i32) -> String {
        format!("echo limit={limit} > {folder}/limit.sh")
    }

    fn by_subagent(&self, command: &str) {
        let seen = self
            .project
            .finish(self.project.command("sh").args(["-c", command]), b"");
        let mut call = json!({
            "agent_id": self.session.next_id("agent"), "tool_use_id": self.session.next_id("toolu"),
            "tool_name": "Bash", "tool_input": { "command": command }, "duration_ms": 50,
        });
        if seen.exit == 0 {
            call["tool_response"] = json!({ "stdout": seen.stdout });
            self.session.fire("gate-arm", "PostToolUse", call);
        } else {
            call["error"] = format!("Exit code {}\n{}", seen.exit, seen.stdout).into();
            self.session.fire("gate-arm", "PostToolUseFailure", call);
        }
    }

    fn start(&mut self, package: &'static str) {
        let task = self.session.next_id("task");
        let input = json!({ "command": check_of(package) });
        let response = json!({ "stdout": "", "backgroundTaskId": task });
        self.session.call("Bash", input, Ok(response), 1);
        self.background.push((task, self.content(package)));
    }

    fn finish(&mut self) {
        for (task, content) in std::mem::take(&mut self.background) {
            let (status, summary) = if content.1 > 0 {
                ("completed", "completed (exit code 0)")
            } else {
                ("failed", "failed with exit code 1")
            };
            self.session.prompt(&format!(
                "<task-notification><task-id>{task}</task-id><status>{status}</status>\
                 <summary>{summary}</summary></task-notification>"
            ));
            self.note_run(content);
        }
    }
}

/// The checks that a message calls lacking.
fn named_in(text: &str) -> BTreeSet<String> {
    // In a hook's JSON the quotes are escaped.
    let text = text.replace('\\', "");
    let packages = PACKAGES.into_iter();
    let named = packages.filter(|package| text.contains(&format!("check \"{package}\"")));
    named.map(check_of).collect()
}

fn lacking_in_the_report(project: &Project) -> BTreeSet<String> {
    let page = project.harness(&["report", "--json"]).json();
    let mut lacking = BTreeSet::from(PACKAGES.map(check_of));
    for run in page["runs"].as_array().unwrap() {
        if run["outcome"] == "passed" {
            lacking.remove(run["command"].as_str().unwrap());
        }
    }
    for command in page["not_run"].as_array().unwrap() {
        assert!(lacking.contains(command.as_str().unwrap()), "{page}");
    }
    lacking
}

fn lacking_in_the_status(session: &Session) -> BTreeSet<String> {
    let status = session.harness(&["status", "--json"]).json();
    let needs: &Vec<Value> = status["needs"].as_array().unwrap();
    let checks = needs.iter().filter(|need| need["need"] == "check");
    checks
        .map(|need| need["command"].as_str().unwrap().to_owned())
        .collect()
}

/// Returns how many checks are lacking at the end.
fn check(seed: u64) -> usize {
    let project = monorepo();
    let session = Session::start(&project, "s1");
    session.prompt("Raise the limits");
    let mut player = Player {
        project: &project,
        session: &session,
        limits: FOLDERS.map(|folder| (folder, 1)).into(),
        passes: BTreeSet::new(),
        background: Vec::new(),
    };
    let moves = script(seed);
    for (limit, next) in (2..).zip(&moves) {
        player.play(*next, limit);
    }
    let lacking = player.lacking();
    let story = format!("seed {seed}: {moves:?}");

    // Half of the sessions commit in the line that pushes.
    let mut line = "git add -A && git commit -qm work && git push";
    if seed.is_multiple_of(2) {
        session.bash("git add -A && git commit -qm work");
        line = "git push";
    }
    let push = ask(&session, line);
    assert_eq!(named_in(&push.stdout), lacking, "the push, {story}\n{push}");
    assert_eq!(
        push.stdout.is_empty(),
        lacking.is_empty(),
        "{story}\n{push}"
    );
    assert_eq!(lacking_in_the_report(&project), lacking, "report, {story}");

    project.write(CONFIG, config("stop"));
    assert_eq!(lacking_in_the_status(&session), lacking, "status, {story}");
    let stop = session.say("Done.");
    assert_eq!(named_in(&stop.stderr), lacking, "the Stop, {story}\n{stop}");
    assert_eq!(stop.exit == 0, lacking.is_empty(), "{story}\n{stop}");
    lacking.len()
}

#[test]
fn all_four_ask_for_the_same_checks() {
    let endings: BTreeSet<usize> = (0..SEEDS).map(check).collect();
    assert_eq!(endings, BTreeSet::from([0, 1, 2]));
}
