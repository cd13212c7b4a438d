//! Answers the judge's questions about a project's tests and runners. It needs no journal.

use std::path::Path;

use harness_core::judge::WorkTree;
use harness_core::model::own_test::OwnTest;
use harness_core::model::run::Run;
use harness_core::model::{path, text};
use harness_core::read::own_tests::{self, OwnTestFinder, ProjectFiles};
use harness_core::read::shell;

use crate::sys::project_files::FilesOnDisk;

pub struct TestsOnDisk(OwnTestFinder<FilesOnDisk>);

impl TestsOnDisk {
    /// Reads nothing until it is asked.
    pub fn at(root: &Path) -> Self {
        Self(OwnTestFinder::new(FilesOnDisk::at(root)))
    }

    /// Whether one of the file's own tests has one of the names as a word.
    pub fn name_any(&self, file: &str, names: &[String]) -> bool {
        if names.is_empty() {
            return false;
        }
        self.own_tests(file).iter().any(|test| {
            let text = self.0.files.text(&test.path).unwrap_or_default();
            // Above its tests, a Rust file holds the changed function itself.
            let tests = text
                .split_once("#[cfg(test)]")
                .map_or(&*text, |(_, tests)| tests);
            text::words(tests).any(|word| names.iter().any(|name| name == word))
        })
    }
}

impl WorkTree for TestsOnDisk {
    fn own_tests(&self, file: &str) -> Vec<OwnTest> {
        self.0.own_tests(file)
    }

    fn narrowed_run(&self, tests: &[OwnTest], known: &[Run]) -> Option<Run> {
        own_tests::narrowed_run(tests, known, &self.0.files)
    }

    fn can_start(&self, run: &Run) -> bool {
        let Some((folder, program)) = shell::first_program(&run.command_line()) else {
            return true;
        };
        if program.contains(['/', '\\']) {
            return self.0.files.exists(&path::join(&folder, &program));
        }
        self.0.files.is_on_path(&program)
    }
}
