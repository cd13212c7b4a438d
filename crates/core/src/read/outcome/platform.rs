//! The outcome of a run of the 1C platform. Several of its tools exit 0 on failure, and write the
//! result to a file.

use serde_json::Value;

use crate::model::command::Stage;
use crate::model::messages::english;
use crate::model::run::{Doubt, Outcome, Run};
use crate::model::text;
use crate::read::shell::platform::PlatformCommand;

/// Designer's result for a check that ran and found errors.
const FOUND_ERRORS: i64 = 101;
/// A load logs these and still reports success.
const LOAD_FAULTS: [&str; 2] = [
    "Неверное свойство объекта метаданных",
    "Неизвестное имя типа",
];
const VANESSA_SWITCHES: [&str; 2] = ["createlogs", "ВыгружатьСтатусВыполненияСценариевВФайл"];
const VANESSA_FILES: [&str; 2] = ["logpath", "ПутьКФайлуДляВыгрузкиСтатусаВыполненияСценариев"];
/// With more failures than this, the run names none, since a partial list would look complete.
const MAX_FAILURES: usize = 200;

/// A file that a run names.
#[derive(Clone)]
pub enum ResultFile {
    /// The run wrote the file.
    Written(String),
    Older(String),
    Missing,
    /// The file lies where we cannot look, or a later run of the same line has overwritten it.
    OutOfSight,
}

/// Reads a file by the path that the run gives.
pub type Files<'a> = &'a mut dyn FnMut(&str) -> ResultFile;

/// What a file says, from the least to the most decisive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FileVerdict {
    Passed,
    Nothing,
    NoTests,
    Failed,
    NotStarted,
}

struct ResultFileReader<'a> {
    files: Files<'a>,
    /// What each file says, with the reason to show.
    verdicts: Vec<(FileVerdict, String)>,
    failures: Vec<String>,
}

/// Checks the outcome that the exit status gave against the run's result files.
pub fn confirm(run: &mut Run, files: Files) {
    if matches!(run.doubt, Some(Doubt::NotStarted | Doubt::Unfinished)) {
        return;
    }
    let Some(start) = PlatformCommand::of(&run.command) else {
        return;
    };
    if start.work == Stage::Other {
        return;
    }
    let mut reader = ResultFileReader {
        files,
        verdicts: Vec::new(),
        failures: Vec::new(),
    };
    match start.work {
        Stage::Tests => reader.tests(&start),
        _ if start.program.starts_with("1cv8") => reader.designer(&start),
        _ => {}
    }
    let ResultFileReader {
        verdicts,
        mut failures,
        ..
    } = reader;
    let Some((verdict, reason)) = verdicts
        .into_iter()
        .rev()
        .max_by_key(|(verdict, _)| *verdict)
    else {
        return;
    };
    (run.outcome, run.doubt) = match verdict {
        FileVerdict::Passed | FileVerdict::Nothing if run.outcome == Outcome::Failed => return,
        FileVerdict::Passed => (Outcome::Passed, None),
        FileVerdict::Failed => (Outcome::Failed, None),
        FileVerdict::Nothing => (Outcome::Unknown, Some(Doubt::Hidden)),
        FileVerdict::NoTests => (Outcome::Unknown, Some(Doubt::NoTests)),
        FileVerdict::NotStarted => (Outcome::Unknown, Some(Doubt::NotStarted)),
    };
    failures.sort_unstable();
    failures.dedup();
    run.failures = if verdict == FileVerdict::Failed && failures.len() <= MAX_FAILURES {
        failures
    } else {
        Vec::new()
    };
    run.reason = (verdict != FileVerdict::Passed).then_some(reason);
}

impl ResultFileReader<'_> {
    fn note(&mut self, verdict: FileVerdict, reason: String) {
        self.verdicts.push((verdict, reason));
    }

    /// Reads a file that has to hold a number.
    fn status(&mut self, file: &str, interpret: impl Fn(i64) -> FileVerdict) {
        match (self.files)(file) {
            ResultFile::Written(text) => match text.trim().parse() {
                Ok(number) => {
                    self.note(interpret(number), english!("platform.number", file, number))
                }
                Err(_) => self.note(FileVerdict::Nothing, english!("platform.no-number", file)),
            },
            ResultFile::Older(_) | ResultFile::Missing => {
                self.note(FileVerdict::Nothing, english!("platform.unwritten", file))
            }
            ResultFile::OutOfSight => {}
        }
    }

    fn designer(&mut self, start: &PlatformCommand) {
        if let Some(file) = start.switch("DumpResult") {
            self.status(file, |number| match number {
                0 => FileVerdict::Passed,
                _ if number == FOUND_ERRORS || start.work == Stage::Load => FileVerdict::Failed,
                _ => FileVerdict::NotStarted,
            });
        }
        let Some(file) = start.switch("Out") else {
            return;
        };
        // A log that is added to still has the errors of earlier runs.
        if start.has("-NoTruncate") {
            return;
        }
        let log = match (self.files)(file) {
            ResultFile::Written(log) => log,
            ResultFile::Older(_) | ResultFile::Missing if start.switch("DumpResult").is_none() => {
                return self.note(FileVerdict::Nothing, english!("platform.unwritten", file));
            }
            _ => return,
        };
        let fault_in = if start.work == Stage::Load {
            load_fault
        } else {
            finding
        };
        self.failures.extend(log.lines().filter_map(fault_in));
        if !self.failures.is_empty() {
            self.note(FileVerdict::Failed, english!("platform.see", file));
        }
    }

    fn tests(&mut self, start: &PlatformCommand) {
        for file in ["--exitCodePath", "--xddExitCodePath"]
            .iter()
            .filter_map(|name| start.option(name))
        {
            // 2 stands for warnings.
            self.status(file, |number| {
                if matches!(number, 0 | 2) {
                    FileVerdict::Passed
                } else {
                    FileVerdict::Failed
                }
            });
        }
        if let Some(file) = start.parameter("RunUnitTests") {
            self.with_settings(file, Self::yaxunit);
        } else if let Some(file) = start.parameter("VAParams").or(start.parameter("VBParams")) {
            self.with_settings(file, Self::vanessa);
        } else if self.verdicts.is_empty() && (start.program != "vrunner" || start.has("run")) {
            self.note(
                FileVerdict::Nothing,
                english!("platform.no-result-file").to_owned(),
            );
        }
    }

    /// `read` says whether the settings name a file for the result.
    fn with_settings(&mut self, file: &str, read: fn(&mut Self, &Value) -> bool) {
        let settings = match (self.files)(file) {
            ResultFile::Written(text) | ResultFile::Older(text) => {
                serde_json::from_str(&text).unwrap_or_default()
            }
            ResultFile::Missing => Value::Null,
            ResultFile::OutOfSight => return,
        };
        if !read(self, &settings) && self.verdicts.is_empty() {
            self.note(
                FileVerdict::Nothing,
                english!("platform.settings-no-result-file", file),
            );
        }
    }

    fn yaxunit(&mut self, settings: &Value) -> bool {
        let exit_code = setting(settings, "exitCode");
        if let Some(file) = exit_code {
            self.status(file, |number| {
                if number == 0 {
                    FileVerdict::Passed
                } else {
                    FileVerdict::Failed
                }
            });
        }
        let Some(file) = junit_report(settings) else {
            return exit_code.is_some();
        };
        match (self.files)(&file) {
            ResultFile::Written(xml) => self.junit(&file, &xml),
            ResultFile::OutOfSight => {}
            _ if self.verdicts.is_empty() => {
                self.note(FileVerdict::Nothing, english!("platform.unwritten", file))
            }
            _ => {}
        }
        true
    }

    fn junit(&mut self, file: &str, xml: &str) {
        let Ok(report) = roxmltree::Document::parse(xml) else {
            if self.verdicts.is_empty() {
                self.note(FileVerdict::Nothing, english!("platform.unreadable", file));
            }
            return;
        };
        let mut has_tests = false;
        for node in report.descendants() {
            has_tests |= node.attribute("tests").is_some_and(|count| count != "0");
            if !node.has_tag_name("testcase") {
                continue;
            }
            has_tests = true;
            if node
                .children()
                .any(|child| child.has_tag_name("failure") || child.has_tag_name("error"))
            {
                self.failures
                    .push(node.attribute("name").unwrap_or("a test").to_owned());
            }
        }
        let verdict = if !self.failures.is_empty() {
            FileVerdict::Failed
        } else if has_tests {
            FileVerdict::Passed
        } else {
            FileVerdict::NoTests
        };
        self.note(verdict, english!("platform.see", file));
    }

    fn vanessa(&mut self, settings: &Value) -> bool {
        let writes_status = VANESSA_SWITCHES
            .iter()
            .any(|key| settings[*key] == true || settings[*key] == "Истина");
        if !writes_status {
            return false;
        }
        let Some(file) = VANESSA_FILES.iter().find_map(|key| settings[*key].as_str()) else {
            return false;
        };
        self.status(
            &file.replace("$workspaceRoot", "."),
            |number| match number {
                0 => FileVerdict::Passed,
                3 => FileVerdict::NoTests,
                4 => FileVerdict::NotStarted,
                _ => FileVerdict::Failed,
            },
        );
        true
    }
}

/// A setting's text, unless it is empty.
fn setting<'a>(settings: &'a Value, key: &str) -> Option<&'a str> {
    settings[key].as_str().filter(|text| !text.is_empty())
}

/// The file in which YAxUnit writes a JUnit report, if its settings ask for one.
fn junit_report(settings: &Value) -> Option<String> {
    if setting(settings, "reportFormat").is_some_and(|format| !format.eq_ignore_ascii_case("junit"))
    {
        return None;
    }
    let place = setting(settings, "reportPath")?;
    if place.ends_with(".xml") {
        return Some(place.to_owned());
    }
    Some(format!("{}/junit.xml", place.trim_end_matches(['/', '\\'])))
}

fn load_fault(line: &str) -> Option<String> {
    let is_fault = LOAD_FAULTS.iter().any(|fault| line.contains(fault));
    is_fault.then(|| text::clip(line, 200))
}

/// `{Module(2,10)}: text` without its position, so that an old error stays the same when lines
/// move.
fn finding(line: &str) -> Option<String> {
    let (place, message) = line.trim().strip_prefix('{')?.split_once("}:")?;
    let (module, _) = place.rsplit_once('(')?;
    Some(text::clip(&format!("{module}:{message}"), 200))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::run::RunKind;

    /// The command exits 0, and has written the files.
    #[track_caller]
    fn check(command: &str, files: &[(&str, &str)], expected: &str) {
        let mut run = Run::new(command, RunKind::Test, Outcome::Passed);
        confirm(
            &mut run,
            &mut |file| match files.iter().find(|(name, _)| *name == file) {
                Some((_, text)) => ResultFile::Written((*text).to_owned()),
                None if file.contains('$') => ResultFile::OutOfSight,
                None => ResultFile::Missing,
            },
        );
        let state = run
            .doubt
            .map_or(format!("{:?}", run.outcome), |doubt| format!("{doubt:?}"));
        assert_eq!(
            [vec![state], run.failures].concat().join(" | "),
            expected,
            "{command} {files:?}"
        );
    }

    #[test]
    fn designer_is_heard_by_its_result_and_its_log() {
        let line = "1cv8 DESIGNER /CheckConfig -Server /Out log /DumpResultres";
        let error = "{ОбщийМодуль.Цены.Модуль(2,10)}: Переменная не определена (А)\r\n";
        let failed = "Failed | ОбщийМодуль.Цены.Модуль: Переменная не определена (А)";
        check(
            line,
            &[("res", "0\r\n"), ("log", "Ошибок не обнаружено")],
            "Passed",
        );
        check(line, &[("res", "101"), ("log", &error.repeat(2))], failed);
        check(line, &[("res", "0"), ("log", error)], failed);
        check(
            &format!("{line} -NoTruncate"),
            &[("res", "0"), ("log", error)],
            "Passed",
        );
        check(line, &[("res", "1")], "NotStarted");
        check(line, &[("log", "No errors found")], "Hidden");
        check(
            "1cv8 DESIGNER /CheckModules -Server /Out log",
            &[],
            "Hidden",
        );
        check(
            "1cv8 DESIGNER /CheckModules -Server /DumpResult \"$RESULT\"",
            &[],
            "Passed",
        );
        let load = "1cv8 DESIGNER /LoadConfigFromFiles cf /Out log /DumpResult res";
        check(load, &[("res", "0"), ("log", "")], "Passed");
        check(load, &[("res", "1")], "Failed");
        check(
            load,
            &[("res", "0"), ("log", "Неизвестное имя типа - А")],
            "Failed | Неизвестное имя типа - А",
        );
    }

    #[test]
    fn yaxunit_by_its_exit_code_and_its_report() {
        let line = "vrunner run --command RunUnitTests=s.json";
        let both = ("s.json", r#"{"exitCode": "code", "reportPath": "out/"}"#);
        let report = |cases| ("out/junit.xml", cases);
        let red = report("<a><testcase name='А'><failure/></testcase><testcase name='Б'/></a>");
        check(line, &[both, ("code", "0")], "Passed");
        check(line, &[both, ("code", "1"), red], "Failed | А");
        check(
            line,
            &[both, ("code", "0"), report("<testsuites/>")],
            "NoTests",
        );
        check(line, &[both], "Hidden");
        check(
            line,
            &[("s.json", r#"{"reportPath": "out"}"#), red],
            "Failed | А",
        );
        check(line, &[("s.json", "{}")], "Hidden");
        check(
            &format!("{line} --exitCodePath code"),
            &[("s.json", "{}"), ("code", "2")],
            "Passed",
        );
        check(
            "vrunner xunit tests --xddExitCodePath=code",
            &[("code", "1")],
            "Failed",
        );
    }

    #[test]
    fn vanessa_by_its_status() {
        let line = "1cv8c ENTERPRISE /Execute va.epf '/CStartFeaturePlayer;VAParams=s.json'";
        let settings = format!(
            r#"{{"{}": "Истина", "{}": "st"}}"#,
            VANESSA_SWITCHES[1], VANESSA_FILES[1]
        );
        for (status, expected) in [
            ("0", "Passed"),
            ("1", "Failed"),
            ("2", "Failed"),
            ("3", "NoTests"),
        ] {
            check(line, &[("s.json", &settings), ("st", status)], expected);
        }
        check(
            line,
            &[
                ("s.json", r#"{"createlogs": false, "logpath": "st"}"#),
                ("st", "0"),
            ],
            "Hidden",
        );
        check("vrunner vanessa --settings env.json", &[], "Passed");
    }
}
