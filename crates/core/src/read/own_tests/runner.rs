//! The test runners that can be narrowed to some files: which one a test is for, and how it is
//! started.

use super::{ProjectFiles, folders_above};
use crate::model::own_test::OwnTest;
use crate::model::{path, table};
use crate::read::shell::{self, has};

const TABLES: &str = include_str!("runners.txt");
const KEPT_WITH_A_VALUE: &str = table::text(TABLES, "kept-with-a-value");
const KEPT: &str = table::text(TABLES, "kept");

#[derive(Clone, Copy)]
pub struct TestRunner {
    language: &'static str,
    pub program: &'static str,
    words: &'static str,
    pub operands: Operands,
    signs_in_a_test: &'static str,
    telling_files: &'static str,
}

/// How a runner is given its tests.
#[derive(Clone, Copy)]
pub enum Operands {
    Files,
    /// One at a time.
    File,
    Modules,
    Packages,
    /// By the folder that it is started in.
    Crate,
    Maven,
    Gradle,
    Dotnet,
    Swift,
}

const OPERANDS: &[(&str, Operands)] = &[
    ("files", Operands::Files),
    ("file", Operands::File),
    ("modules", Operands::Modules),
    ("packages", Operands::Packages),
    ("crate", Operands::Crate),
    ("maven", Operands::Maven),
    ("gradle", Operands::Gradle),
    ("dotnet", Operands::Dotnet),
    ("swift", Operands::Swift),
];

const RUNNERS: &[TestRunner] = table::rows!(
    TABLES,
    "runners",
    |language, program, words, operands, signs_in_a_test, telling_files| TestRunner {
        language,
        program,
        words,
        operands: table::choose(operands, OPERANDS),
        signs_in_a_test,
        telling_files,
    }
);

#[derive(Clone, Copy)]
struct Launcher {
    programs: &'static str,
    file: &'static str,
    needs: &'static str,
    line: &'static str,
}

const LAUNCHERS: &[Launcher] = table::rows!(TABLES, "launchers", |programs, file, needs, line| {
    Launcher {
        programs,
        file,
        needs,
        line,
    }
});

impl TestRunner {
    /// The runners that the test file or its package calls for, the likeliest first.
    pub fn fitting(
        language: &str,
        test: &OwnTest,
        files: &impl ProjectFiles,
    ) -> Vec<&'static Self> {
        let text = files.text(&test.path).unwrap_or_default();
        let runners = RUNNERS.iter().filter(|it| it.language == language);
        let (mut fitting, others): (Vec<&Self>, Vec<&Self>) =
            runners.partition(|it| it.is_named_in(&text));
        // A test that imports one runner of JavaScript runs under no other. pytest runs unittest's
        // tests too.
        if language != "javascript" || fitting.is_empty() {
            let called = others.into_iter();
            fitting.extend(called.filter(|it| it.rank(test, files) < usize::MAX));
        }
        fitting.sort_by_key(|runner| runner.rank(test, files));
        fitting
    }

    /// Reads no file, unlike [`Self::fitting`].
    pub fn is_any_started_by(line: &str, language: &str) -> bool {
        let mut runners = RUNNERS.iter().filter(|it| it.language == language);
        runners.any(|runner| runner.start_in(line).is_some())
    }

    /// What the project's own files call for goes before what only the test file suggests.
    fn rank(&self, test: &OwnTest, files: &impl ProjectFiles) -> usize {
        let mut folders = folders_above(&test.package.folder);
        let nearest = folders.position(|folder| self.is_called_for(folder, files));
        nearest.unwrap_or(usize::MAX)
    }

    fn is_named_in(&self, test_text: &str) -> bool {
        let mut signs = self.signs_in_a_test.split_whitespace();
        signs.any(|sign| sign == "*" || test_text.contains(&sign.replace('~', " ")))
    }

    fn is_called_for(&self, folder: &str, files: &impl ProjectFiles) -> bool {
        self.telling_files.split_whitespace().any(|entry| {
            let (name, sign) = entry.split_once(':').unwrap_or((entry, ""));
            let text = files.text(&path::join(folder, name));
            text.is_some_and(|text| text.contains(&sign.replace('~', " ")))
        })
    }

    /// The start of a command line that runs this runner, without the line's own choice of tests.
    pub fn start_in(&self, line: &str) -> Option<String> {
        if line.contains(['&', '|', ';', '$', '`', '"', '\'']) {
            return None;
        }
        let words: Vec<&str> = line.split_whitespace().collect();
        let at = words
            .iter()
            .rposition(|word| shell::program_name(word) == self.program)?;
        let (start, rest) = words.split_at(at + 1);
        // `bun run lint` and `node build.js` start no tests, but `vitest` does without its `run`.
        let is_another_command = has("test --test", self.words) && !rest.contains(&self.words);
        if is_another_command || matches!(self.operands, Operands::File) {
            return None;
        }
        Some(self.with_options(&start.join(" "), rest))
    }

    /// Whether the line leaves it to the `PATH` which installation of the runner, or of Python, is
    /// started.
    pub fn is_taken_from_the_path(&self, line: &str) -> bool {
        let first = line.split(' ').next().unwrap_or_default();
        !first.contains('/') && ["python", self.program].contains(&&*shell::program_name(first))
    }

    /// The command that starts this runner in the folder, if the runner is installed.
    pub fn start_at(&self, folder: &str, files: &impl ProjectFiles) -> Option<String> {
        let mut launchers = LAUNCHERS.iter();
        let program = launchers.find_map(|it| it.line_for(self.program, folder, files))?;
        let script = self.in_the_test_script(folder, files).unwrap_or_default();
        let words: Vec<&str> = script.split_whitespace().collect();
        let mut start: Vec<&str> = words.clone();
        start.retain(|word| shell::is_assignment(word) && !word.contains(['$', '"', '\'']));
        start.push(&program);
        Some(self.with_options(&start.join(" "), &words))
    }

    /// The command of the package's script `test` that starts this runner. It shows the variables
    /// and settings.
    fn in_the_test_script(&self, folder: &str, files: &impl ProjectFiles) -> Option<String> {
        let manifest = files.text(&path::join(folder, "package.json"))?;
        let fields: serde_json::Value = serde_json::from_str(&manifest).ok()?;
        let mut commands = fields.get("scripts")?.get("test")?.as_str()?.split("&&");
        let command = commands.find(|command| has(command, self.program))?;
        Some(command.to_owned())
    }

    fn with_options(&self, start: &str, typed: &[&str]) -> String {
        let mut words = vec![start];
        words.extend(self.words.split_whitespace());
        for (at, word) in typed.iter().enumerate() {
            let name = word.split('=').next().unwrap_or(word);
            if has(KEPT, word) || has(KEPT_WITH_A_VALUE, name) && name != *word {
                words.push(word);
            } else if has(KEPT_WITH_A_VALUE, word)
                && let Some(value) = typed.get(at + 1).filter(|it| !it.starts_with('-'))
            {
                words.extend([word, value]);
            }
        }
        words.join(" ")
    }
}

impl Launcher {
    fn line_for(&self, program: &str, folder: &str, files: &impl ProjectFiles) -> Option<String> {
        if self.programs != "*" && !has(self.programs, program) {
            return None;
        }
        let mut line = self.line.replace("{}", program);
        if !self.file.is_empty() {
            let file = self.file.replace("{}", program);
            let mut above = folders_above(folder);
            let steps = above.position(|above| files.exists(&path::join(above, &file)))?;
            let way = match steps {
                0 if !file.contains('/') => "./".to_owned(),
                _ => "../".repeat(steps),
            };
            line = line.replace("{file}", &(way + &file));
        }
        let needs = self.needs.replace("{}", program);
        (needs.is_empty() || files.is_on_path(&needs)).then_some(line)
    }
}
