//! The catalogue of programs: what each does, by its name and its subcommand.

use std::sync::LazyLock;

use super::args::{self, Args, has};
use super::index::Index;
use super::plan::Meaning;
use crate::model::run::RunKind;
use crate::model::run::RunKind::{Browser, Build, Lint, Request, Test, TypeCheck};
use crate::read::effect::Writer;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// Neither runs the project's code nor writes it.
    Inert,
    Runs(RunKind),
    /// Runs code that may write anything.
    Executes,
    Formats,
    /// Writes files without running them.
    Generates,
}
use Role::{Executes, Formats, Generates, Inert, Runs};

/// Inert, and fails only with a complaint.
const DEPENDABLE: &str = ": . alias basename cat cd chmod chown clear column cut date declare dirname disown echo env \
    export head hostname local ls mkdir nl popd printf pushd pwd readonly realpath rmdir seq set shift shopt sleep \
    sort source tac tail tr trap true typeset ulimit umask uname uniq unset wc whoami";

#[rustfmt::skip]
const PROGRAMS: &[(Role, &str)] = &[
    (Inert, "[ [[ ack ag apk apropos apt apt-cache apt-get asdf b2sum base64 bat bc break brew cal choco cksum cloc cmp \
        code comm command conda continue cursor defaults df diff difft dig direnv dir dmesg dnf dpkg du egrep exa exit \
        expr eza false fd fdfind fgrep file find fnm fold free fuser fzf getent gh ggrep glab grep groups hash hexdump \
        history host id identify ifconfig ip ipconfig jobs join journalctl jq kill killall ldd less let locate logger \
        lsblk lscpu lsof mamba man md5 md5sum mdfind micromamba mktemp more mount netstat nm notify-send nproc nslookup \
        nvidia-smi nvm objdump od openssl otool pacman paste pbcopy pbpaste pdfinfo pdftotext pgrep pidof ping pip pipx \
        pkg-config pkill printenv ps pyenv rbenv read readelf readlink return rev rg rustup say scc scoop scp sha1sum \
        sha256sum shasum ss ssh-add ssh-keygen ssh-keyscan stat strings stty sw_vers sync sysctl taskkill tasklist test \
        tokei top tput tree tty type uptime uuidgen venv vim virtualenv wait where whereis which winget xattr xclip \
        xxd yes yum zcat zgrep zip gzip json.tool ensurepip pydoc site sips ffprobe exiftool bd jira linear harness \
        launchctl systemctl service security codesign ctags sleep aws gcloud az doctl op vault rtk nano screen \
        diskutil umount fusermount afplay cls findstr git-lfs gt lat openspec terminal-notifier mgrep lsregister"),
    (Runs(Test), "pytest unittest doctest nose2 nosetests trial tox nox behave robot jest vitest mocha ava tap tape \
        jasmine karma uvu wdio testcafe rspec cucumber cucumber-js minitest phpunit pest paratest behat codecept ctest \
        gotestsum ginkgo richgo bats shellspec prove busted pester vstest.console newman hurl molecule vanessa-runner"),
    (Runs(TypeCheck), "tsc vue-tsc tsgo svelte-check flow mypy dmypy pyright basedpyright pyre pyrefly pytype ty srb \
        steep phpstan psalm dialyzer"),
    (Runs(Lint), "eslint eslint_d oxlint stylelint tslint xo standard jshint knip madge depcruise htmlhint flake8 pylint \
        pyflakes pycodestyle bandit vulture pre-commit prek lefthook golint staticcheck revive gosec govulncheck errcheck \
        shellcheck hadolint actionlint zizmor yamllint jsonlint xmllint check-jsonschema ajv tflint tfsec checkov \
        ansible-lint cfn-lint kubeconform rubocop standardrb brakeman phpcs phpmd swiftlint ktlint detekt checkstyle \
        clang-tidy cppcheck luacheck selene hlint semgrep sqlfluff spectral clj-kondo gdlint bsl-language-server"),
    (Runs(Build), "gcc g++ cc c++ clang clang++ cl nvcc rustc javac kotlinc scalac swiftc ghc gfortran nasm csc msbuild \
        ninja scons cmake webpack rollup esbuild tsup tsdown swc babel parcel rspack sass lessc py_compile compileall \
        pyinstaller sphinx-build wasm-pack pdflatex latexmk luac xcodebuild solc"),
    (Runs(Request), "curl wget http https xh httpie grpcurl websocat wscat nc ab wrk hey k6 psql mysql mariadb sqlite3 \
        duckdb mongosh redis-cli clickhouse-client"),
    (Runs(Browser), "chromium chromium-browser chrome google-chrome firefox lighthouse agent-browser playwright-cli \
        puppeteer pa11y shot-scraper"),
    (Formats, "prettier black isort autopep8 yapf autoflake gofmt gofumpt goimports golines rustfmt clang-format shfmt \
        stylua dprint swiftformat swift-format google-java-format ktfmt scalafmt csharpier php-cs-fixer phpcbf pint \
        taplo nixfmt alejandra ormolu fourmolu ocamlformat mdformat markdownlint markdownlint-cli markdownlint-cli2 treefmt dos2unix \
        unix2dos lint-staged"),
    (Generates, "protoc sqlc mockgen mockery swag wire stringer openapi-generator openapi-generator-cli \
        openapi-typescript graphql-codegen orval cookiecutter copier degit shadcn jscodeshift codemod comby fastmod \
        sd rename ed ex 2to3 pyupgrade rector touch ln tar unzip gunzip 7z rsync dd split convert magick ffmpeg pandoc \
        pip-compile autoreconf xcodegen changeset ncu"),
];

/// Programs, their subcommands (`*` for any other), and what those do. The first row that fits counts.
#[rustfmt::skip]
const SUBCOMMANDS: &[(&str, &str, Role)] = &[
    ("cargo cross", "test t nextest llvm-cov tarpaulin miri mutants insta", Runs(Test)),
    ("cargo cross", "check c", Runs(TypeCheck)),
    ("cargo cross", "clippy deny audit machete udeps", Runs(Lint)),
    ("cargo cross", "build b doc rustc zigbuild install package", Runs(Build)),
    ("cargo", "add remove rm new init fix upgrade generate-lockfile", Generates),
    ("cargo", "tree metadata search info clean fetch update list locate-project login publish uninstall outdated", Inert),
    ("go", "vet", Runs(Lint)),
    ("go", "install", Runs(Build)),
    ("go", "mod get work fix", Generates),
    ("go", "list env doc clean tool", Inert),
    ("golangci-lint", "run", Runs(Lint)),
    ("ruff biome ultracite", "check lint ci", Runs(Lint)),
    ("ultracite air", "fix format", Formats),
    ("ruff biome golangci-lint buf", "rule rules config explain linter linters cache clean rage", Inert),
    ("ruff", "format", Formats),
    ("ruff", "*", Runs(Lint)),
    ("dotnet", "publish pack msbuild", Runs(Build)),
    ("dotnet", "new add remove sln", Generates),
    ("dotnet", "restore list nuget tool workload sdk build-server", Inert),
    ("dotnet", "csharpier", Formats),
    ("deno astro", "check", Runs(TypeCheck)),
    ("nuxt nuxi", "typecheck", Runs(TypeCheck)),
    ("dart flutter", "analyze", Runs(Lint)),
    ("dart flutter", "pub doctor devices", Inert),
    ("mix", "credo dialyzer", Runs(Lint)),
    ("mix", "deps.get deps", Inert),
    ("playwright", "screenshot open pdf", Runs(Browser)),
    ("playwright", "show-report show-trace install-deps", Inert),
    ("cypress", "run", Runs(Test)),
    ("vitest", "list", Inert),
    ("pre-commit prek lefthook", "install uninstall autoupdate clean", Inert),
    ("coverage", "report html xml json combine erase", Inert),
    ("prisma terraform tofu packer", "validate", Runs(Lint)),
    ("terraform tofu", "init show state output providers workspace", Inert),
    ("helm", "template", Runs(Build)),
    ("helm kubectl", "get describe logs list repo status config top", Inert),
    ("claude", "plugin", Runs(Lint)),
    ("claude", "mcp config", Inert),
    ("uv poetry pdm pipenv rye bundle composer gem pod pixi hatch", "add remove require", Generates),
    ("uv poetry pdm pipenv rye bundle composer gem pod pixi", "sync lock update pip venv show tree list env python \
        tool export info dump-autoload outdated contents which config", Inert),
    ("docker docker-compose podman-compose", "build buildx", Runs(Build)),
    ("docker docker-compose podman-compose", "config", Runs(Lint)),
    ("docker docker-compose podman-compose", "run exec up start restart", Runs(RunKind::Program)),
    ("docker docker-compose podman-compose", "*", Inert),
    ("systemctl", "start restart reload", Runs(RunKind::Program)),
    ("simctl devicectl", "list boot shutdown", Inert),
    ("swift", "package", Inert),
    ("nix", "flake", Runs(Build)),
    ("tmux", "send-keys new-session new", Runs(RunKind::Program)),
    ("tmux", "*", Inert),
    ("jj hg svn", "status st log diff show describe commit add bookmark", Inert),
    (TOOLCHAINS, "test e2e", Runs(Test)),
    (TOOLCHAINS, "build compile", Runs(Build)),
    (TOOLCHAINS, "lint", Runs(Lint)),
    (TOOLCHAINS, "fmt format", Formats),
    (TOOLCHAINS, "generate gen g init create makemigrations", Generates),
    (TOOLCHAINS, "install clean version help info", Inert),
];

/// Programs whose subcommands mean what they say.
const TOOLCHAINS: &str = "cargo go dotnet deno swift zig dart flutter mix gleam stack cabal dune lein rebar3 crystal \
    nimble elm forge hardhat anchor bazel bazelisk buck2 meson pio platformio idf.py ng vite next nuxt nuxi astro nest \
    gatsby remix expo tauri react-scripts vue-cli-service playwright cypress storybook rails artisan django-admin \
    manage.py setup.py hatch uv poetry pdm rye maturin mkdocs mdbook hugo jekyll helm terraform tofu buf prisma \
    drizzle-kit templ ruff biome golangci-lint dbt nix bundle composer gem pod pipenv pixi sui";

const VALUED: &str = "-C -f --file -p --project-name --profile --env-file --manifest-path --config --color -Z -n \
    --namespace --context --project-directory";

const PYTHON_TOOLS: &str = "pytest unittest doctest nose2 tox nox behave mypy pyright ruff flake8 pylint pyflakes \
    pycodestyle bandit black isort py_compile compileall pip venv ensurepip json.tool pydoc site coverage playwright \
    yamllint poetry uv mkdocs";

pub const FIXING: &str =
    "--fix --write --apply --apply-unsafe --autocorrect --auto-correct --unsafe-fixes --fix-only";
const UPDATING: &str = "-u --update --updateSnapshot --update-snapshots --snapshot-update -update --bless";
const ONLY_CHECKING: &str =
    "--check --check-only --verify-no-changes --dry-run --diff --list-different -check";
const ONLY_LISTING: &str = "--collect-only --co --listTests --list --list-tests -list --dry-run --showConfig \
    --show-config --print-config --listFilesOnly --fixtures --markers --show-only --init";

static WITH_SUBCOMMANDS: LazyLock<Index<(&str, &str, Role)>> =
    LazyLock::new(|| Index::new(SUBCOMMANDS, |row| row.0));

pub fn is_python_tool(module: &str) -> bool {
    has(PYTHON_TOOLS, module)
}

/// What a known program does with these arguments.
pub fn meaning(program: &str, args: Args) -> Option<Meaning> {
    if has(DEPENDABLE, program) {
        return Some(Meaning { dependable: true, ..Meaning::default() });
    }
    let role = match (program, role(program, args)?) {
        ("go", Runs(Test)) if args.contains(&"-c") => Runs(Build),
        ("cargo", Runs(Test)) if args.contains(&"--no-run") => Runs(Build),
        ("cargo", Runs(Test)) if args.starts_with(&["nextest", "list"]) => Runs(Build),
        // Installing a tool by name builds none of the project.
        ("cargo", _) if args.first() == Some(&"install") && !args::has_option(args, "--path") => Inert,
        ("go", _) if args.first() == Some(&"install") && args.iter().any(|arg| arg.contains('@')) => Inert,
        ("xcodebuild" | "zig" | "ninja" | "cmake", _)
            if args::has_option(args, "test test-without-building") =>
        {
            Runs(Test)
        }
        ("nix", _) if args.contains(&"check") => Runs(Test),
        // A look at the project's CI is a run elsewhere. Only what it shows makes it a check.
        ("gh", _) if args::has_option(args, "--log --log-failed --web -w") => Inert,
        ("gh", _) if matches!(args, ["run", "watch" | "view", ..] | ["pr", "checks", ..]) => Runs(Request),
        ("gh", _) if args.iter().any(|arg| arg.contains("statusCheckRollup")) => Runs(Request),
        // These only parse a file, which is how a data file is checked.
        ("jq", _) if matches!(args, ["empty", _, ..]) => Runs(RunKind::Program),
        ("json.tool", _) if !args::operands(args, "--indent").is_empty() => Runs(RunKind::Program),
        ("ctest", _) if args.contains(&"-N") => Inert,
        ("gofmt" | "gofumpt" | "goimports" | "shfmt", _) if !args::has_letter(args, 'w') => Inert,
        ("curl" | "wget", _) if args.iter().any(|arg| is_reference(arg)) => Inert,
        (_, role) => role,
    };
    let mut meaning = role.meaning(args);
    meaning.publishes = program == "gh"
        && matches!(args, ["pr", "create" | "new", ..])
        && !args::has_option(args, "--help --dry-run");
    if has("pre-commit prek lefthook", program) && meaning.run.is_some() {
        (meaning.opaque, meaning.unseen) = (true, Some(Writer::Formatter));
    } else if has("rubocop standardrb", program) && args::has_option(args, "-a -A") {
        meaning.unseen = Some(Writer::Script);
    }
    Some(meaning)
}

/// Whether the address is one to read from, and not the project's own.
fn is_reference(url: &str) -> bool {
    let host = url.strip_prefix("https://").and_then(|rest| rest.split('/').next()).unwrap_or_default();
    host.starts_with("docs.")
        || host.starts_with("registry.")
        || host.ends_with("github.com")
        || host.ends_with("githubusercontent.com")
}

fn role(program: &str, args: Args) -> Option<Role> {
    let mut rows = WITH_SUBCOMMANDS.rows(program).peekable();
    let has_subcommands = rows.peek().is_some();
    let subcommand = subcommand(args);
    let by_subcommand = rows.find(|(_, known, _)| *known == "*" || has(known, subcommand)).map(|row| row.2);
    let by_name = || PROGRAMS.iter().find(|(_, names)| has(names, program)).map(|row| row.0);
    by_subcommand.or_else(by_name).or(has_subcommands.then_some(Executes))
}

fn subcommand<'a>(args: Args<'a>) -> &'a str {
    match args::skip_options(args, VALUED) {
        ["compose", rest @ ..] => args::skip_options(rest, VALUED).first().copied().unwrap_or_default(),
        rest => rest.first().copied().unwrap_or_default(),
    }
}

/// The subcommand, if the program has such things.
pub fn verb<'a>(program: &str, args: Args<'a>) -> Option<&'a str> {
    let word = subcommand(args);
    WITH_SUBCOMMANDS.rows(program).any(|(_, known, _)| has(known, word)).then_some(word)
}

impl Role {
    /// The role, as the options that most tools spell alike change it.
    pub fn meaning(self, args: Args) -> Meaning {
        let given = |options| args::has_option(args, options);
        let (run, unseen) = match self {
            Inert => (None, None),
            Runs(kind) if kind.is_check() && given(ONLY_LISTING) => (None, None),
            Runs(Lint) if given(FIXING) => (Some(Lint), Some(Writer::Script)),
            Runs(Test) if given(UPDATING) => (Some(Test), Some(Writer::Script)),
            Runs(kind) => (Some(kind), None),
            Executes => (Some(RunKind::Program), Some(Writer::Script)),
            Formats if given(ONLY_CHECKING) => (None, None),
            Formats => (None, Some(Writer::Formatter)),
            Generates => (None, Some(Writer::Script)),
        };
        Meaning { run, unseen, ..Meaning::default() }
    }
}
