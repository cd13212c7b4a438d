//! How the Action gets its binary. Its `run` steps are played with stand-ins for the tools that
//! reach the network.

use serde_json::Value;

use crate::support::{BINARY, Project, Seen};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const ARCHIVE: &str = "harness-x86_64-unknown-linux-musl.tar.gz";
const INSTALLED: &str = "../home/harness-action/bin/harness";

fn tool(project: &Project, name: &str, script: &str) {
    project.write(
        &format!("../home/bin/{name}"),
        format!("#!/bin/sh\n{script}\n"),
    );
    project.sh("chmod +x ../home/bin/*");
}

/// A runner with another maker's `harness`, from which a release can be fetched.
fn runner() -> Project {
    let project = Project::with(&[("rust-toolchain.toml", "[toolchain]\nchannel = '1.80'\n")]);
    tool(&project, "harness", "echo \"unknown command $1\"; exit 1");
    tool(&project, "curl", r#"cp "$HOME/release/${6##*/}" "$5""#);
    tool(&project, "rustup", "echo \"rustup $*\"");
    tool(
        &project,
        "cargo",
        "echo \"built by $RUSTUP_TOOLCHAIN with [$RUSTFLAGS] in $PWD\"",
    );
    project.write(
        "../home/release/harness",
        format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"),
    );
    project.sh(&format!(
        "cd ../home/release && chmod +x harness && tar -czf {ARCHIVE} harness && \
         {{ sha256sum {ARCHIVE} || shasum -a 256 {ARCHIVE}; }} > SHA256SUMS"
    ));
    project
}

fn step(project: &Project, name: &str, action_ref: &str) -> Seen {
    let action: Value = serde_saphyr::from_str(include_str!("../../../action.yml")).unwrap();
    let mut steps = action["runs"]["steps"].as_array().unwrap().iter();
    let step = steps.find(|step| step["name"].as_str().unwrap().starts_with(name));
    let mut bash = project.command("bash");
    bash.args([
        "-eo",
        "pipefail",
        "-c",
        step.unwrap()["run"].as_str().unwrap(),
    ])
    .env(
        "PATH",
        format!("{}/bin:/usr/bin:/bin", project.home.display()),
    )
    .env("RUNNER_TEMP", &project.home)
    .env("GITHUB_SERVER_URL", &project.root)
    .env("GITHUB_OUTPUT", project.home.join("output"))
    .env("GITHUB_PATH", project.home.join("path"))
    .envs([
        ("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR")),
        ("ACTION_REF", action_ref),
        ("RUNNER_OS", "Linux"),
        ("RUNNER_ARCH", "X64"),
        ("RUSTUP_TOOLCHAIN", "1.80"),
        ("RUSTFLAGS", "-Dwarnings"),
        ("BASE", "main"),
        ("FORMAT", "text"),
    ]);
    project.finish(&mut bash, b"")
}

fn wants_a_build(project: &Project) -> bool {
    project.path("../home/output").exists() && project.read("../home/output").starts_with("key=")
}

#[test]
fn a_release_is_fetched_by_its_tag_or_its_commit_and_hides_no_namesake() {
    for is_by_commit in [false, true] {
        let project = runner();
        let commit = project.sh(&format!("git tag -am release {TAG}; git rev-parse HEAD"));
        step(&project, "Check", "").is(2, &["another program"]);
        step(
            &project,
            "Find",
            if is_by_commit { commit.trim() } else { TAG },
        )
        .is(0, &[]);
        assert!(!wants_a_build(&project) && !project.path("../home/path").exists());
        step(&project, "Check", "").is(0, &[]);
    }
}

#[test]
fn an_archive_that_fails_its_checksum_is_not_used() {
    let project = runner();
    project.sh(&format!("echo >> ../home/release/{ARCHIVE}"));
    step(&project, "Find", TAG).is(2, &["checksum"]);
    assert!(!project.path(INSTALLED).exists());
}

#[test]
fn without_a_release_it_is_built_with_its_own_rust() {
    for action_ref in ["main", "", &"0".repeat(40), TAG] {
        let project = runner();
        if action_ref == TAG {
            project.sh("rm -r ../home/release");
        }
        step(&project, "Find", action_ref).is(0, &[]);
        assert!(wants_a_build(&project) && !project.path(INSTALLED).exists());
    }
    let rust = env!("CARGO_PKG_RUST_VERSION");
    step(&runner(), "Build", "main").is(
        0,
        &[
            &format!("toolchain install {rust}"),
            &format!("built by {rust} with [] in [home]"),
        ],
    );
}

#[test]
fn our_binary_on_the_runner_is_used_as_it_is() {
    let project = runner();
    project.sh("cp ../home/release/harness ../home/bin");
    step(&project, "Find", TAG).is_silent();
    assert!(!wants_a_build(&project) && !project.path(INSTALLED).exists());
}
