//! `harness prove` leaves the user's files alone, in each way of isolation. A system that lacks a
//! way gets the next.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::Value;

use crate::support::{BINARY, Project};

const WAYS: [&str; 3] = ["overlay", "guarded-copy", "copy"];
const WRONG: &str = "add() { echo $(($1 - $2)); }\n";
const RIGHT: &str = "add() { echo $(($1 + $2)); }\n";
const REPORT: &str = "report() { [ $1 = 0 ] && echo '1 passed in 0.01s' && return
echo 'FAILED test.sh::test_add - wrong'; echo '1 failed in 0.01s'; exit 1; }\n";
const TESTS_ADD: &str = ". ./add.sh; [ $(add 2 3) = 5 ]";

/// A fix that is not committed. The one test passes if `test` does.
fn fixed(test: &str) -> Project {
    let project = Project::with(&[
        ("add.sh", WRONG),
        ("test.sh", &format!("{REPORT}{test}\nreport $?\n")),
        (".gitignore", ".venv\nnode_modules\n*.db\n.env\nout\n"),
        (
            ".claude/harness.toml",
            "[[check]]\nname = 'tests'\nrun = 'sh test.sh'\n",
        ),
    ]);
    project.write("add.sh", RIGHT).sh("mkdir ../tmp ../outside");
    project
}

/// The content and time of every file that is the user's.
fn users_files(project: &Project) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let folders = [
        project.root.clone(),
        project.path("../outside"),
        project.home.join("envs"),
    ];
    let entries = folders.iter().flat_map(walkdir::WalkDir::new).flatten();
    entries
        .filter(|entry| {
            entry.file_type().is_file() && !entry.path().starts_with(project.path(".claude/.state"))
        })
        .map(|entry| {
            (
                fs::read(entry.path()).unwrap(),
                entry.metadata().unwrap().modified().unwrap(),
                entry,
            )
        })
        .map(|(bytes, time, entry)| (entry.into_path(), (bytes, time)))
        .collect()
}

/// Also asserts that the user's files are as they were, and that no scratch folder is left.
#[track_caller]
fn prove(project: &Project, way: &str, variables: &[(&str, String)], args: &[&str]) -> Value {
    let before = users_files(project);
    let mut command = project.command(BINARY);
    command
        .args(["prove", "--json"])
        .args(args)
        .envs(variables.iter().cloned());
    command
        .env("TMPDIR", project.path("../tmp"))
        .env("HARNESS_PROVE_ISOLATION", way);
    let result = project.finish(&mut command, b"").json();
    assert!(
        users_files(project) == before,
        "{way} changed the user's files: {result}"
    );
    assert_eq!(project.sh("ls -A ../tmp"), "");
    result
}

#[track_caller]
fn check(project: &Project, variables: &[(&str, String)], verdict: &str) {
    for way in WAYS {
        let result = prove(project, way, variables, &[]);
        assert_eq!(result["verdict"], verdict, "{way}: {result}");
    }
}

fn is_guarded(result: &Value) -> bool {
    result["isolation"] == "overlay" || result["isolation"] == "guarded-copy"
}

fn shown(project: &Project, file: &str) -> String {
    project
        .path(file)
        .canonicalize()
        .unwrap()
        .display()
        .to_string()
}

#[test]
fn a_task_that_installs_first_changes_no_package() {
    let project = fixed(
        "rm -r .venv/lib; cp add.sh node_modules/a/; . node_modules/a/add.sh; [ $(add 2 3) = 5 ]",
    );
    project
        .write(".venv/pyvenv.cfg", "")
        .write(".venv/lib/six.py", "")
        .write("node_modules/a/add.sh", RIGHT);
    check(&project, &[], "proven");
}

#[test]
fn an_editable_install_loads_the_trials_code() {
    let project = fixed(". \"$(cat .venv/lib/add.pth)/add.sh\"; [ $(add 2 3) = 5 ]");
    project
        .write(".venv/pyvenv.cfg", "")
        .write(".venv/lib/add.pth", shown(&project, ""));
    check(&project, &[], "proven");
}

#[test]
fn any_variable_leads_to_the_trials_file_also_through_a_link() {
    let project = fixed(&format!(
        "echo rows > \"${{WHERE#sqlite://}}\" && grep -q rows dev.db && {{ {TESTS_ADD}; }}"
    ));
    project.write("dev.db", "mine").sh("ln -s \"$PWD\" ~/alias");
    check(
        &project,
        &[(
            "WHERE",
            format!("sqlite://{}/alias/dev.db", project.home.display()),
        )],
        "proven",
    );
}

#[test]
fn a_path_in_an_ignored_settings_file_leads_to_the_trials_file() {
    let project = fixed(&format!(
        ". ./.env; echo rows > $DATA && {{ {TESTS_ADD}; }}"
    ));
    project
        .write("dev.db", "mine")
        .write(".env", format!("DATA={}", shown(&project, "dev.db")));
    check(&project, &[], "proven");
}

#[test]
fn what_lies_outside_and_is_linked_or_named_is_the_projects_too() {
    let writes = "echo x > node_modules/a.js && echo x > dev.db && echo x > $VIRTUAL_ENV/a.pth";
    let project = fixed(&format!("{writes} && {{ {TESTS_ADD}; }}"));
    for file in ["packages/a.js", "data.db", "env/pyvenv.cfg", "env/a.pth"] {
        project.write(&format!("../outside/{file}"), "mine");
    }
    project.sh("ln -s ../outside/packages node_modules; ln -s ../outside/data.db dev.db");
    check(
        &project,
        &[("VIRTUAL_ENV", shown(&project, "../outside/env"))],
        "proven",
    );
}

#[test]
fn a_path_that_only_the_test_knows_is_guarded() {
    let project = fixed("");
    project.write(
        "test.sh",
        format!(
            "{REPORT}echo rows > {}/dev.db; {TESTS_ADD}; report $?",
            shown(&project, "")
        ),
    );
    project.write("dev.db", "mine");
    for way in WAYS {
        let result = prove(&project, way, &[], &[]);
        if is_guarded(&result) {
            assert_eq!(result["verdict"], "proven", "{result}");
        } else {
            assert_eq!(
                (&result["verdict"], &result["runs"]),
                (&"inconclusive".into(), &0.into())
            );
            assert!(
                result["reason"]
                    .as_str()
                    .unwrap()
                    .contains("test.sh leads into it"),
                "{result}"
            );
        }
    }
}

#[test]
fn a_linked_checkouts_repository_gains_no_commit() {
    let mut project = fixed(&format!("git commit -qam trial; {TESTS_ADD}"));
    project.sh("git checkout -q add.sh; git worktree add -q ../outside/linked");
    let first = std::mem::replace(
        &mut project.root,
        project.home.with_file_name("outside").join("linked"),
    );
    project.write("add.sh", RIGHT).sh("mkdir ../tmp");
    check(&project, &[], "proven");
    assert_eq!(
        project.sh(&format!("git -C {} log --all --format=%s", first.display())),
        "start\n"
    );
}

#[test]
fn caches_and_temporary_folders_stay_writable() {
    let project = fixed(&format!(
        "echo x >> ~/.cache/runs && mktemp && {{ {TESTS_ADD}; }}"
    ));
    project.sh("mkdir ~/.cache");
    check(&project, &[], "proven");
    assert!(project.home.join(".cache/runs").exists());
}

#[test]
fn a_cache_that_does_not_exist_yet_can_be_made() {
    let project = fixed(&format!(
        "mkdir -p ~/.npm ~/.bun/install/cache && echo x > ~/.npm/a && cat ~/.bun/a && {{ {TESTS_ADD}; }}"
    ));
    project.sh("mkdir ~/.bun; touch ~/.bun/a; ln -s ~ ~/.bun/up");
    check(&project, &[], "proven");
}

#[test]
fn an_environment_that_a_task_names_from_the_home_folder_is_left_alone() {
    let project = fixed("cp add.sh ~/envs/shop/ && . ~/envs/shop/add.sh && [ $(add 2 3) = 5 ]");
    project.write("Makefile", "VENV = $(HOME)/envs/shop\n").sh(
        "git add Makefile; git commit -qm task; mkdir -p ~/envs/shop; touch ~/envs/shop/pyvenv.cfg",
    );
    for way in WAYS {
        let result = prove(&project, way, &[], &[]);
        let verdict = if is_guarded(&result) {
            "proven"
        } else {
            "inconclusive"
        };
        assert_eq!(result["verdict"], verdict, "{way}: {result}");
    }
}

#[test]
fn a_refused_write_comes_with_the_ways_out() {
    let project = fixed("");
    let install = format!("cp add.sh {}/ || exit", shown(&project, "../outside"));
    project
        .write("test.sh", format!("{REPORT}{install}\nreport 0"))
        .write(
            "Makefile",
            format!("VENV = {}", shown(&project, "../outside")),
        )
        .write("../outside/pyvenv.cfg", "");
    let result = prove(&project, "guarded-copy", &[], &[]);
    assert_eq!(result["verdict"], "inconclusive");
    if is_guarded(&result) {
        let reason = result["reason"].as_str().unwrap();
        assert!(reason.contains("through a variable"), "{reason}");
    }
}

#[test]
fn pnpms_store_is_writable_and_one_inside_the_project_is_left_alone() {
    for store in ["../store", "out"] {
        let project = fixed(&format!(
            "echo x > $npm_config_store_dir/package && {{ {TESTS_ADD}; }}"
        ));
        project.write(&format!("{store}/package"), "mine");
        let record = format!("storeDir: {}", shown(&project, store));
        project.write("node_modules/.modules.yaml", record);
        check(&project, &[], "proven");
    }
}

#[test]
fn every_trial_starts_from_the_same_state() {
    let project =
        fixed(". ./add.sh; mkdir new out/new $TMPDIR/new && rm out/old && rm -r node_modules/a");
    project
        .write("out/old", "")
        .write("node_modules/a/index.js", "");
    project.write(
        "test.sh",
        project
            .read("test.sh")
            .replace(". ./add.sh;", ". ./add.sh || exit;"),
    );
    check(&project, &[], "unproven");
}

#[test]
fn a_test_for_a_clean_work_tree_notices_no_change() {
    let project = fixed(". ./add.sh || exit; [ -z \"$(git status --porcelain)\" ]");
    project
        .write("old.sh", "a=1\n")
        .sh("git add old.sh; git commit -qm old; git rm -q old.sh");
    project
        .write("new.sh", "b=1\n")
        .sh("git add -A; git commit -qm fix");
    for way in WAYS {
        assert_eq!(
            prove(&project, way, &[], &["--base", "HEAD^"])["verdict"],
            "unproven",
            "{way}"
        );
    }
}

#[test]
fn the_limit_on_copies_is_for_the_whole_run() {
    let project = fixed(TESTS_ADD);
    for name in ["a.db", "b.db"] {
        fs::File::create(project.path(name))
            .unwrap()
            .set_len(129 << 20)
            .unwrap();
    }
    let seen = project.finish(
        project
            .command(BINARY)
            .arg("prove")
            .env("HARNESS_PROVE_ISOLATION", "copy"),
        b"",
    );
    seen.is(0, &["too large to copy: b.db\n"]);
}

#[test]
fn the_scratch_folder_is_private_and_an_abandoned_one_is_removed() {
    let project = fixed(&format!(
        "ls -ld $TMPDIR/.. | grep -q '^drwx------' && {{ {TESTS_ADD}; }}"
    ));
    project
        .write("../tmp/harness-prove-old/lock", "in use")
        .write("../tmp/harness-prove-old/copy/.env", "");
    check(&project, &[], "proven");
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_ends_with_its_trial() {
    let daemon =
        "setsid sh -c 'echo $$ >> ~/.cache/ids; touch out; exec sleep 60' >/dev/null 2>&1 &";
    let project = fixed(&format!(
        "{daemon}\nuntil [ -e out ]; do sleep 0.01; done; {TESTS_ADD}"
    ));
    check(&project, &[], "proven");
    assert_eq!(
        project.sh("for id in $(cat ~/.cache/ids); do test ! -e /proc/$id || echo $id; done"),
        ""
    );
}

#[test]
fn a_check_that_needs_a_container_engine_gets_a_copy() {
    let project = fixed(&format!(
        "[ -z \"$DOCKER_HOST\" ] || {{ echo \"no $DOCKER_HOST\"; exit 1; }}; {TESTS_ADD}"
    ));
    let result = prove(&project, "overlay", &[], &[]);
    assert_eq!(result["verdict"], "proven");
    assert_ne!(result["isolation"], "overlay");
}

#[test]
fn code_in_a_submodule_is_taken_out_too() {
    let project = fixed(". lib/add.sh; [ $(add 2 3) = 5 ]");
    project.sh("git checkout -q add.sh; git clone -q . ../library");
    project.sh("git -c protocol.file.allow=always submodule -q add ../library lib");
    assert_eq!(
        prove(&project, "overlay", &[], &[])["verdict"],
        "inconclusive"
    );
    project.sh("git commit -qm library");
    check(project.write("lib/add.sh", RIGHT), &[], "proven");
}
