//! What is shipped holds together: links, front matter, generated pages, and nothing of the machine
//! it was made on.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::Project;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Every text file of the project below `folder`, with its text.
fn files(folder: &str) -> Vec<(PathBuf, String)> {
    let walk = ignore::WalkBuilder::new(Path::new(ROOT).join(folder))
        .hidden(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let found: Vec<_> = walk
        .flatten()
        .filter_map(|entry| {
            Some((
                entry.path().to_owned(),
                fs::read_to_string(entry.path()).ok()?,
            ))
        })
        .collect();
    assert!(!found.is_empty(), "{folder}");
    found
}

fn anchors(page: &str) -> Vec<String> {
    let slug = |heading: &str| {
        heading
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    page.lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| slug(line.trim_start_matches('#')))
        .collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_linked() {
    let mut linked = Vec::new();
    for (page, text) in files("").iter().filter(|(path, _)| {
        path.extension().is_some_and(|end| end == "md")
            && !path.starts_with(Path::new(ROOT).join("fixtures"))
    }) {
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            if dest_url.contains("://") {
                continue;
            }
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let leads = target.exists()
                && (anchor.is_empty()
                    || anchors(&fs::read_to_string(&target).unwrap())
                        .iter()
                        .any(|known| known == anchor));
            assert!(leads, "{} links to {dest_url}", page.display());
            linked.push(target.canonicalize().unwrap());
        }
    }
    for (page, _) in files("docs") {
        assert!(
            linked.contains(&page.canonicalize().unwrap()),
            "nothing links to {}",
            page.display()
        );
    }
}

#[test]
fn skills_and_agents_have_their_own_names_and_only_keys_that_the_client_reads() {
    let skill_keys = [
        "name",
        "description",
        "argument-hint",
        "allowed-tools",
        "disable-model-invocation",
        "user-invocable",
        "model",
        "effort",
    ];
    let agent_keys = [
        "name",
        "description",
        "tools",
        "disallowedTools",
        "model",
        "effort",
        "skills",
        "color",
    ];
    for (folder, known) in [("skills", skill_keys), ("agents", agent_keys)] {
        for (path, text) in files(folder)
            .iter()
            .filter(|(path, _)| folder == "agents" || path.ends_with("SKILL.md"))
        {
            let head = text
                .strip_prefix("---\n")
                .and_then(|rest| rest.split_once("\n---\n"))
                .unwrap()
                .0;
            let head: serde_json::Map<String, serde_json::Value> =
                serde_saphyr::from_str(head).unwrap();
            let own = if folder == "skills" {
                path.parent().unwrap().file_name()
            } else {
                path.file_stem()
            };
            assert_eq!(head["name"].as_str(), own.unwrap().to_str());
            assert!(
                head["description"].is_string()
                    && head.keys().all(|key| known.contains(&key.as_str())),
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn the_plugin_reaches_its_own_files_only_through_its_root_variable() {
    for (path, text) in [files("hooks"), files("agents"), files("skills")].concat() {
        let words = text.split(|c: char| c.is_whitespace() || "`\"'(".contains(c));
        let bare: Vec<&str> = words
            .filter(|word| {
                ["hooks/", "agents/", "skills/", "bin/"]
                    .iter()
                    .any(|own| word.trim_start_matches("./").starts_with(own))
            })
            .collect();
        assert!(
            bare.is_empty(),
            "{}: {bare:?} needs ${{CLAUDE_PLUGIN_ROOT}}",
            path.display()
        );
    }
}

#[test]
fn no_file_holds_a_path_of_the_machine_that_made_it() {
    // In pieces, or this file would hold them.
    let mut marks = vec![
        ["/ro", "ot/."].concat(),
        [".cargo/", "registry/src"].concat(),
    ];
    marks.extend((ROOT.matches('/').count() > 2).then(|| format!("{ROOT}/")));
    for (path, text) in files("") {
        assert!(
            marks.iter().all(|mark| !text.contains(mark)),
            "{}",
            path.display()
        );
    }
}

#[test]
fn the_command_reference_is_current_and_every_command_has_examples() {
    let reference = Project::bare()
        .harness(&["completions", "--markdown"])
        .stdout;
    let committed = fs::read_to_string(Path::new(ROOT).join("docs/commands.md")).unwrap();
    assert!(
        reference == committed,
        "run `cargo run -- completions --markdown > docs/commands.md`"
    );
    for section in reference.split("\n## ") {
        assert!(section.contains("Examples:"), "{section}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let project = Project::bare();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project.harness(&["completions", shell]).is(0, &["dry-run"]);
    }
    project
        .harness(&["completions", "--man"])
        .is(0, &[".TH harness 1", ".SS release", "\\-\\-evidence"]);
    project.harness(&["completions"]).is(64, &[]);
}
