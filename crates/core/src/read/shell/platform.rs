//! A start of the 1C platform: Designer, a client, `ibcmd` or `vrunner`.

use super::args::{self, Args};
use super::programs::ProgramRole;
use super::reach::holds_any;
use super::{scope, wrappers};
use crate::model::command::Stage;
use crate::model::run::RunKind;
use crate::model::table;

const TABLES: &str = include_str!("platform.txt");

const CLIENTS: &[&str] = table::list!(TABLES, "clients");
const TEST_COMMANDS: &[&str] = table::list!(TABLES, "test-commands");
const IBCMD_LOADS: &[&str] = table::list!(TABLES, "ibcmd-loads");
const IBCMD_METADATA: &[&str] = table::list!(TABLES, "ibcmd-metadata");
const VRUNNER_GROUPS: &[&str] = table::list!(TABLES, "vrunner-groups");
const VRUNNER_LOADS: &[&str] = table::list!(TABLES, "vrunner-loads");
const VRUNNER_MODULES: &[&str] = table::list!(TABLES, "vrunner-modules");
const VRUNNER_TESTS: &[&str] = table::list!(TABLES, "vrunner-tests");
const VRUNNER_OTHERS: &[&str] = table::list!(TABLES, "vrunner-others");
const MODES: &[&str] = table::list!(TABLES, "modes");
const DESIGNER_LOADS: &[&str] = table::list!(TABLES, "designer-loads");
const DESIGNER_CHECKS: &[&str] = table::list!(TABLES, "designer-checks");
const DESIGNER_OTHERS: &[&str] = table::list!(TABLES, "designer-others");
const ANALYZERS: &[&str] = table::list!(TABLES, "analyzers");

impl Stage {
    pub(super) fn of(program: &str, args: Args) -> Option<Self> {
        let is_client = program.starts_with("1cv8") && CLIENTS.contains(&program);
        if !is_client && program != "vrunner" && program != "ibcmd" {
            return None;
        }
        let args: Vec<String> = args.iter().map(|arg| arg.to_lowercase()).collect();
        match program {
            "ibcmd" => Some(Self::of_ibcmd(&args)),
            "vrunner" => Self::of_vrunner(&args),
            _ if starts_tests(&args) => Some(Self::Tests),
            _ => Some(Self::of_designer(&args)),
        }
    }

    fn of_ibcmd(args: &[String]) -> Self {
        if verbs(args).any(|verb| IBCMD_LOADS.contains(&verb)) {
            Self::Load
        } else if verbs(args).any(|verb| IBCMD_METADATA.contains(&verb)) {
            Self::Metadata
        } else {
            Self::Other
        }
    }

    fn of_vrunner(args: &[String]) -> Option<Self> {
        let verb = verbs(args).find(|verb| !VRUNNER_GROUPS.contains(verb))?;
        if VRUNNER_LOADS.contains(&verb) {
            Some(Self::Load)
        } else if VRUNNER_MODULES.contains(&verb) {
            Some(Self::Modules)
        } else if VRUNNER_TESTS.contains(&verb) || verb == "run" && starts_tests(args) {
            Some(Self::Tests)
        } else if VRUNNER_OTHERS.contains(&verb) {
            Some(Self::Other)
        } else {
            None
        }
    }

    /// Designer runs only the last batch command of its line.
    fn of_designer(args: &[String]) -> Self {
        let has_mode = args.iter().any(|arg| starts_with_any(arg, MODES));
        for arg in args.iter().rev().filter(|arg| arg.starts_with('/')) {
            // A value may follow its option with no space.
            let name = arg.trim_start_matches('/');
            if starts_with_any(name, DESIGNER_LOADS) {
                return Self::Load;
            }
            if starts_with_any(name, DESIGNER_CHECKS) {
                return if has_mode {
                    Self::Modules
                } else {
                    Self::Metadata
                };
            }
            if starts_with_any(name, DESIGNER_OTHERS) {
                return Self::Other;
            }
        }
        Self::Other
    }

    pub(super) fn role(self) -> ProgramRole {
        match self {
            Self::Load | Self::Modules => ProgramRole::Runs(RunKind::Build),
            Self::Metadata | Self::Analysis => ProgramRole::Runs(RunKind::Lint),
            Self::Tests => ProgramRole::Runs(RunKind::Test),
            Self::Other => ProgramRole::Executes,
        }
    }
}

fn verbs(args: &[String]) -> impl Iterator<Item = &str> {
    args.iter()
        .map(String::as_str)
        .filter(|arg| !arg.starts_with('-'))
}

fn starts_tests(args: &[String]) -> bool {
    args.iter().any(|arg| holds_any(arg, TEST_COMMANDS))
}

fn starts_with_any(arg: &str, names: &[&str]) -> bool {
    names.iter().any(|name| arg.starts_with(name))
}

pub struct PlatformCommand {
    pub work: Stage,
    pub program: String,
    args: Vec<String>,
}

impl PlatformCommand {
    pub fn of(line: &str) -> Option<Self> {
        // Every run comes here and very few start the platform, so the line is not split in vain.
        if !holds_any(line, &["1cv8", "1Cv8", "1CV8", "vrunner", "ibcmd"]) {
            return None;
        }
        let words = scope::split(line);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let command = wrappers::unwrap(&words);
        let work = Stage::of(&command.program, command.args())?;
        let args = command.args().iter().map(|arg| (*arg).to_owned()).collect();
        Some(Self {
            work,
            program: command.program,
            args,
        })
    }

    pub fn has(&self, word: &str) -> bool {
        self.args.iter().any(|arg| arg.eq_ignore_ascii_case(word))
    }

    /// The value of `/Name VALUE` or `/NameVALUE`. Git Bash needs the slash doubled.
    pub fn switch(&self, name: &str) -> Option<&str> {
        let mut names = self
            .args
            .iter()
            .map(|arg| arg.strip_prefix("//").or(arg.strip_prefix('/')));
        let whole_name = names
            .clone()
            .position(|given| given.is_some_and(|given| given.eq_ignore_ascii_case(name)));
        match whole_name {
            Some(at) => self.args.get(at + 1).map(String::as_str),
            None => names.find_map(|given| given?.strip_prefix(name)),
        }
    }

    /// The value of `--name VALUE` or `--name=VALUE`.
    pub fn option(&self, name: &str) -> Option<&str> {
        let at = self
            .args
            .iter()
            .position(|arg| args::option_name(arg).eq_ignore_ascii_case(name))?;
        self.args[at]
            .split_once('=')
            .map(|(_, value)| value)
            .or(self.args.get(at + 1).map(String::as_str))
    }

    /// The value of `Name=VALUE` among the parameters that the client is started with.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        let key = format!("{}=", name.to_ascii_lowercase());
        self.args.iter().find_map(|arg| {
            let value = &arg[arg.to_ascii_lowercase().find(&key)? + key.len()..];
            Some(value.split(';').next()?.trim_matches(['"', ' ']))
        })
    }
}

pub(super) fn stage_of(line: &str) -> Option<Stage> {
    if let Some(start) = PlatformCommand::of(line) {
        return Some(start.work);
    }
    holds_any(line, ANALYZERS).then_some(Stage::Analysis)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Stage::*;

    #[test]
    fn a_line_is_known_by_its_last_batch_command() {
        for (line, expected) in [
            (
                "1cv8 DESIGNER /F ib /LoadConfigFromFiles src/cf /UpdateDBCfg",
                Some(Load),
            ),
            (
                "1cv8 DESIGNER /F ib /LoadConfigFromFiles src/cf /CheckModules -Server",
                Some(Modules),
            ),
            (
                r"'C:\Program Files\1cv8\bin\1cv8.exe' CONFIG //checkconfig -ThinClient",
                Some(Modules),
            ),
            (
                "xvfb-run -a /opt/1cv8/1cv8 DESIGNER /CheckConfig -ConfigLogIntegrity",
                Some(Metadata),
            ),
            ("1cv8 DESIGNER /CheckModules", Some(Metadata)),
            ("1cv8 DESIGNER /DumpConfigToFiles src/cf", Some(Other)),
            ("1cv8c ENTERPRISE /F ib /C RunUnitTests=a.json", Some(Tests)),
            ("1cv8c ENTERPRISE /F ib", Some(Other)),
            (
                "ibcmd infobase config import --db-path=ib src/cf",
                Some(Load),
            ),
            ("ibcmd config check", Some(Metadata)),
            ("vrunner validate syntax-check", Some(Modules)),
            ("vrunner infobase init --src src/cf", Some(Load)),
            ("vrunner run --command RunUnitTests=a.json", Some(Tests)),
            ("vrunner run --execute a.epf", Some(Other)),
            ("vrunner session lock", None),
            ("ls /opt/1cv8", None),
        ] {
            assert_eq!(stage_of(line), expected, "{line}");
        }
    }
}
