//! Commands that build an image, and commands that run one with nothing of the work tree in reach.

use super::args::{self, Args, has};
use super::{scope, wrappers};
use crate::model::path;
use crate::model::run::Run;

const ENGINES: &str = "docker docker-compose podman-compose";
const BUILD_VALUED: &str = "-t --tag -f --file --target --build-arg --platform --progress --label --network \
    --secret --ssh --cache-from --cache-to --builder -o --output";
/// With one of these, a container can read files or code that its image lacks.
const OPENINGS: &str = "-v --volume --mount --volumes-from -i --interactive --build --pull";

#[derive(Debug, PartialEq)]
pub enum ContainerUse {
    Build {
        tags: Vec<String>,
        /// The folder whose files the image can hold, from the project's root.
        context: String,
    },
    Run {
        image: String,
    },
    /// No services means all of them.
    ComposeBuild {
        services: Vec<String>,
    },
    ComposeRun {
        service: String,
        /// The Compose files that the command names.
        files: Vec<String>,
    },
}

pub fn read(run: &Run) -> Option<ContainerUse> {
    let program = args::program_name(run.command.split(' ').next()?);
    if !has(ENGINES, &program) {
        return None;
    }
    let words = scope::split(&run.command);
    let words: Vec<&str> = words.iter().skip(1).map(String::as_str).collect();
    if program != "docker" {
        return of_compose(&words);
    }
    match args::skip_options(&words, wrappers::CONTAINER) {
        ["compose", rest @ ..] => of_compose(rest),
        ["build", rest @ ..] | ["buildx" | "image", "build", rest @ ..] => {
            let context = args::operands(rest, BUILD_VALUED).pop()?;
            Some(ContainerUse::Build {
                tags: args::values(rest, "-t --tag")
                    .into_iter()
                    .map(image_name)
                    .collect(),
                context: path::join(&run.dir, context),
            })
        }
        ["run", rest @ ..] | ["container", "run", rest @ ..] => Some(ContainerUse::Run {
            image: image_name(closed_target(rest)?),
        }),
        _ => None,
    }
}

fn of_compose(words: Args) -> Option<ContainerUse> {
    let (verb, rest) = args::skip_options(words, wrappers::CONTAINER).split_first()?;
    let global = &words[..words.len() - rest.len()];
    if *verb == "build" {
        let services = args::operands(rest, BUILD_VALUED);
        return Some(ContainerUse::ComposeBuild {
            services: services.into_iter().map(str::to_owned).collect(),
        });
    }
    if has("up run", verb) && rest.contains(&"--build") {
        return Some(ContainerUse::ComposeBuild {
            services: Vec::new(),
        });
    }
    if *verb != "run" {
        return None;
    }
    Some(ContainerUse::ComposeRun {
        service: closed_target(rest)?.to_owned(),
        files: args::values(global, "-f --file")
            .into_iter()
            .map(str::to_owned)
            .collect(),
    })
}

/// The image or the service of a `run` that mounts nothing and builds nothing.
fn closed_target<'a>(args: Args<'a>) -> Option<&'a str> {
    let from_target = args::skip_options(args, wrappers::CONTAINER);
    let options = &args[..args.len() - from_target.len()];
    // As in `-v.:/app` and `-itv .:/app`.
    if args::has_option(options, OPENINGS) || args::has_letter(options, 'v') {
        return None;
    }
    from_target.first().copied()
}

fn image_name(tag: &str) -> String {
    tag.trim_end_matches(":latest").to_owned()
}

/// Whether the Compose files build this service from sources, and give it no way to see the work
/// tree.
pub fn is_sealed(service: &str, compose_files: &[String]) -> bool {
    const OPENING_KEYS: [&str; 6] = ["volumes", "extends", "<<", "develop", "pull_policy", " *"];
    let mut lines = Vec::new();
    for text in compose_files {
        lines.extend(lines_under(service, text));
    }
    let is_open = lines
        .iter()
        .any(|line| OPENING_KEYS.iter().any(|key| line.contains(key)));
    !is_open && lines.iter().any(|line| line.contains("build:"))
}

/// The lines of each YAML block that has this key, without comments.
fn lines_under<'a>(key: &str, text: &'a str) -> Vec<&'a str> {
    let mut lines = Vec::new();
    let mut key_indent = None;
    for line in text.lines() {
        let content = line.trim_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - content.len();
        if key_indent.is_none_or(|key_indent| indent <= key_indent) {
            let own_key = content.split(':').next().unwrap_or_default();
            key_indent = (own_key.trim_matches(['"', '\'']) == key).then_some(indent);
        }
        if key_indent.is_some() {
            lines.push(line);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::run::{Outcome, RunKind};

    fn use_of(command: &str) -> Option<ContainerUse> {
        read(&Run::new(command, RunKind::Test, Outcome::Passed))
    }

    #[test]
    fn a_run_names_its_image_only_if_it_mounts_nothing() {
        let image = "app".to_owned();
        assert_eq!(
            use_of("podman run --rm -e A=1 app:latest pytest -v"),
            Some(ContainerUse::Run { image })
        );
        for command in [
            "docker run -v .:/app app pytest",
            "docker run --mount=type=bind,src=.,dst=/app app",
            "docker compose run --volume .:/app app",
            "docker exec app pytest",
        ] {
            assert_eq!(use_of(command), None, "{command}");
        }
    }

    #[test]
    fn only_the_volumes_of_the_service_itself_open_it() {
        let file = "services:\n  app:\n    build: .\n  db:\n    volumes:\n      - data:/db\n";
        let more = "services:\n  app:\n    volumes: [.:/app]\n";
        assert!(is_sealed("app", &[file.to_owned()]));
        assert!(!is_sealed("db", &[file.to_owned()]));
        assert!(!is_sealed("app", &[file.to_owned(), more.to_owned()]));
    }
}
