//! The languages and build tools that `init` knows, and the signs of each.
//! A test command is offered only where there are tests, since a run of none never passes.

use harness_core::model::language::Language;
use harness_core::model::path;
use harness_core::order;

use super::{ProjectSurvey, python};

pub struct Stack {
    pub name: &'static str,
    /// Its tests vouch for the files of this language of `language.txt`, and for the `paths`.
    language: Option<&'static str>,
    paths: &'static [&'static str],
    /// How its test commands begin.
    openings: &'static [&'static str],
    /// The commands that run this project's tests without a task, the best first.
    pub tests: fn(&ProjectSurvey) -> Vec<String>,
    /// Its other checks, by name.
    pub linters: fn(&ProjectSurvey) -> Vec<(&'static str, String)>,
}

impl Stack {
    /// The files that its tests vouch for.
    pub fn globs(&self) -> Vec<String> {
        let extensions = self.language.map(Language::extensions).unwrap_or_default();
        let sources = match extensions.as_slice() {
            [] => None,
            [only] => Some(format!("**/*.{only}")),
            several => Some(format!("**/*.{{{}}}", several.join(","))),
        };
        let others = self.paths.iter().map(|&glob| glob.to_owned());
        sources.into_iter().chain(others).collect()
    }
}

pub const STACKS: [&Stack; 11] = [
    &RUST, &NODE, &PYTHON, &GO, &JVM, &DOTNET, &RUBY, &PHP, &SWIFT, &ELIXIR, &TERRAFORM,
];

const RUST: Stack = Stack {
    name: "rust",
    language: Some("rust"),
    paths: &["**/Cargo.toml"],
    openings: &["cargo test", "cargo nextest run"],
    tests: cargo_tests,
    linters: |survey| {
        when(
            survey.has("Cargo.toml"),
            ("clippy", "cargo clippy --all-targets".into()),
        )
    },
};

pub const NODE: Stack = Stack {
    name: "node",
    language: Some("javascript"),
    paths: &["**/package.json"],
    openings: &[
        "npm test",
        "npm run test",
        "pnpm test",
        "pnpm run test",
        "yarn test",
        "yarn run test",
        "bun test",
        "bun run test",
        "node --test",
        "jest",
        "vitest",
        "mocha",
    ],
    tests: bun_tests,
    linters: |_| Vec::new(),
};

const PYTHON: Stack = Stack {
    name: "python",
    language: None,
    paths: &["**/*.py"],
    openings: &["pytest", "unittest", "manage.py test", "tox", "nox"],
    tests: python::tests,
    linters: python::linters,
};

const GO: Stack = Stack {
    name: "go",
    language: Some("go"),
    paths: &["**/go.mod"],
    openings: &["go test"],
    tests: |survey| {
        let tested = survey.paths.iter().any(|path| path.ends_with("_test.go"));
        when(survey.has("go.mod") && tested, "go test ./...".into())
    },
    linters: |survey| when(survey.has("go.mod"), ("vet", "go vet ./...".into())),
};

const JVM: Stack = Stack {
    name: "jvm",
    language: None,
    paths: &["**/*.{java,kt,kts,scala,groovy,gradle}", "**/pom.xml"],
    openings: &["gradle test", "./gradlew test", "mvn test", "./mvnw test"],
    tests: jvm_tests,
    linters: |_| Vec::new(),
};

const DOTNET: Stack = Stack {
    name: "dotnet",
    language: None,
    paths: &["**/*.{cs,fs,vb,csproj,fsproj,vbproj}"],
    openings: &["dotnet test"],
    tests: dotnet_tests,
    linters: |_| Vec::new(),
};

const RUBY: Stack = Stack {
    name: "ruby",
    language: None,
    paths: &["**/*.{rb,rake,erb}", "**/Gemfile"],
    openings: &[
        "rspec",
        "bin/rspec",
        "rake test",
        "rake spec",
        "rails test",
        "bin/rails test",
    ],
    tests: ruby_tests,
    linters: |survey| {
        let is_configured = (survey.exists)(".rubocop.yml");
        when(is_configured, ("rubocop", bundled(survey, "rubocop")))
    },
};

const PHP: Stack = Stack {
    name: "php",
    language: Some("php"),
    paths: &["**/composer.json"],
    openings: &[
        "vendor/bin/phpunit",
        "./vendor/bin/phpunit",
        "vendor/bin/pest",
        "./vendor/bin/pest",
        "php artisan test",
    ],
    tests: php_tests,
    linters: |_| Vec::new(),
};

const SWIFT: Stack = Stack {
    name: "swift",
    language: Some("swift"),
    paths: &[],
    openings: &["swift test"],
    tests: |survey| {
        let tested = survey.mentions("Package.swift", "testTarget");
        when(tested, "swift test".into())
    },
    linters: |_| Vec::new(),
};

const ELIXIR: Stack = Stack {
    name: "elixir",
    language: None,
    paths: &["**/*.{ex,exs,heex}"],
    openings: &["mix test"],
    tests: |survey| {
        let tested = survey.paths.iter().any(|path| path.ends_with("_test.exs"));
        when(survey.has("mix.exs") && tested, "mix test".into())
    },
    linters: |_| Vec::new(),
};

const TERRAFORM: Stack = Stack {
    name: "terraform",
    language: None,
    paths: &["**/*.{tf,tfvars}"],
    openings: &[],
    // `terraform test` creates real resources.
    tests: |_| Vec::new(),
    linters: |survey| {
        let program = if survey.has(".opentofu-version") {
            "tofu"
        } else {
            "terraform"
        };
        let is_module = survey
            .paths
            .iter()
            .any(|file| file.ends_with(".tf") && !file.contains('/'));
        when(is_module, ("validate", format!("{program} validate")))
    },
};

/// What may stand before a test command, in the order in which they nest.
const LAUNCHERS: [&str; 11] = [
    "bundle exec ",
    "uv run ",
    "--locked ",
    "--frozen ",
    "poetry run ",
    "pdm run ",
    "npx ",
    "python3 -m ",
    "python -m ",
    "python3 ",
    "python ",
];

/// The most files that are opened in search of one sign.
pub const MAX_OPENED: usize = 500;

/// The command without its launchers: `uv run pytest` becomes `pytest`.
pub fn bare(command: &str) -> &str {
    LAUNCHERS.iter().fold(command, |rest, launcher| {
        rest.strip_prefix(launcher).unwrap_or(rest)
    })
}

/// The stack whose tests the command runs.
pub fn tested_by(command: &str) -> Option<&'static Stack> {
    let bare = bare(command);
    STACKS.into_iter().find(|stack| {
        stack
            .openings
            .iter()
            .any(|opening| starts_with_words(bare, opening))
    })
}

fn starts_with_words(command: &str, words: &str) -> bool {
    command
        .strip_prefix(words)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// A list of the one item if the condition holds, and an empty list otherwise.
fn when<T>(condition: bool, item: T) -> Vec<T> {
    if condition { vec![item] } else { Vec::new() }
}

fn cargo_tests(survey: &ProjectSurvey) -> Vec<String> {
    let mut sources = survey
        .paths
        .iter()
        .filter(|path| path.ends_with(".rs"))
        .take(MAX_OPENED);
    when(
        survey.has("Cargo.toml") && sources.any(|path| survey.mentions(path, "test]")),
        "cargo test".into(),
    )
}

/// By `"packageManager": "pnpm@9"` in package.json, else by the lock file, else npm.
pub fn node_manager(survey: &ProjectSurvey) -> &'static str {
    let locks = [
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock"),
        ("bun", "bun.lockb"),
    ];
    let declared = locks
        .iter()
        .find(|(name, _)| survey.mentions("package.json", &format!("\"{name}@")));
    declared
        .or_else(|| locks.iter().find(|(_, lock)| survey.has(lock)))
        .map_or("npm", |(name, _)| name)
}

fn bun_tests(survey: &ProjectSurvey) -> Vec<String> {
    let mut tests = survey
        .paths
        .iter()
        .filter(|path| path.contains(".test."))
        .take(MAX_OPENED);
    when(
        survey.has("package.json") && tests.any(|path| survey.mentions(path, "bun:test")),
        "bun test".into(),
    )
}

fn jvm_tests(survey: &ProjectSurvey) -> Vec<String> {
    // The tool, its wrapper, a wider goal that includes the tests, and its build files.
    let mut tools: [(&str, &str, &str, &[&str]); 2] = [
        (
            "gradle",
            "gradlew",
            "build",
            &[
                "build.gradle",
                "build.gradle.kts",
                "settings.gradle",
                "settings.gradle.kts",
            ],
        ),
        ("mvn", "mvnw", "verify", &["pom.xml"]),
    ];
    order::sort_by_key(&mut tools, |(tool, ..)| {
        !survey.ci.iter().any(|line| line.contains(tool))
    });
    let tested = survey
        .paths
        .iter()
        .any(|path| path.starts_with("src/test/") || path.contains("/src/test/"));
    let mut commands = Vec::new();
    for (tool, wrapper, wider, build_files) in tools {
        if !tested || !build_files.iter().any(|file| survey.has(file)) {
            continue;
        }
        if survey.has(wrapper) {
            commands.extend([format!("./{wrapper} test"), format!("./{wrapper} {wider}")]);
        }
        commands.extend([format!("{tool} test"), format!("{tool} {wider}")]);
    }
    commands
}

fn dotnet_tests(survey: &ProjectSurvey) -> Vec<String> {
    let mut at_root = survey.paths.iter().filter(|file| !file.contains('/'));
    let runs_from_root = at_root.any(|file| {
        let is_solution = matches!(path::extension(file).as_str(), "sln" | "slnx");
        is_solution || (is_dotnet_project(file) && has_dotnet_tests(survey, file))
    });
    let mut projects = survey
        .paths
        .iter()
        .filter(|file| is_dotnet_project(file))
        .take(MAX_OPENED);
    let found = runs_from_root && projects.any(|file| has_dotnet_tests(survey, file));
    when(found, "dotnet test".into())
}

fn is_dotnet_project(file: &str) -> bool {
    matches!(
        path::extension(file).as_str(),
        "csproj" | "fsproj" | "vbproj"
    )
}

fn has_dotnet_tests(survey: &ProjectSurvey, project: &str) -> bool {
    ["Test.Sdk", "xunit", "NUnit", "MSTest"]
        .iter()
        .any(|framework| survey.mentions(project, framework))
}

fn bundled(survey: &ProjectSurvey, command: &str) -> String {
    if survey.has("Gemfile") {
        return format!("bundle exec {command}");
    }
    command.to_owned()
}

fn has_file_in(survey: &ProjectSurvey, folder: &str, ending: &str) -> bool {
    let mut files = survey.paths.iter();
    files.any(|file| path::is_below(file, folder) && file.ends_with(ending))
}

fn ruby_tests(survey: &ProjectSurvey) -> Vec<String> {
    let rakefile = (survey.read)("Rakefile").unwrap_or_default();
    let mut commands = Vec::new();
    if has_file_in(survey, "spec", "_spec.rb") && !rakefile.contains("TestTask") {
        commands.push(bundled(survey, "rspec"));
        if rakefile.contains("RSpec::Core::RakeTask") {
            commands.push(bundled(survey, "rake spec"));
        }
    } else if survey.has("bin/rails") && has_file_in(survey, "test", "_test.rb") {
        commands.push("bin/rails test".to_owned());
    } else if rakefile.contains("TestTask") || rakefile.contains("task :test") {
        commands.push(bundled(survey, "rake test"));
    }
    commands
}

fn php_tests(survey: &ProjectSurvey) -> Vec<String> {
    let is_configured = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"]
        .iter()
        .any(|file| survey.has(file));
    if !is_configured || !survey.paths.iter().any(|file| file.ends_with("Test.php")) {
        return Vec::new();
    }
    let runner = if survey.mentions("composer.json", "pestphp/pest") {
        "vendor/bin/pest"
    } else {
        "vendor/bin/phpunit"
    };
    let mut commands = when(survey.has("artisan"), "php artisan test".to_owned());
    commands.push(runner.to_owned());
    commands
}
