//! The external analyzer's part of `harness check`: find the program, confirm that it detects a
//! known defect, and run it on each dump.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use harness_core::model::messages::english;
use harness_core::model::progress::Progress;
use harness_core::model::settings::{Analyzer, Engine};
use harness_core::model::text;
use harness_core::read::secrets;
use harness_gate::check::checker::LayerOutcome;
use harness_gate::check::evidence::EvidenceRecord;
use harness_gate::sys::{process, user};

use crate::analyzer::exchange::Sources;
use crate::analyzer::install::{self, Pin};
use crate::analyzer::program::{AnalyzerJob, Program};
use crate::analyzer::{self, Analysis, TARGET, UNUSABLE};
use crate::dump::{self, Dump};

const PROGRAM: &str = "bsl-analyzer";

/// Why the analyzer gave no verdict.
enum AnalyzerFault {
    Absent(String),
    NotDownloaded(String),
    Failed(String),
    WrongVersion(String),
}

impl AnalyzerFault {
    fn outcome(self, settings: &Analyzer) -> LayerOutcome {
        let (reason, message) = match &self {
            Self::Absent(why) | Self::NotDownloaded(why) => ("analyzer_unavailable", why),
            Self::Failed(why) => ("analyzer_failed", why),
            Self::WrongVersion(why) => ("version_mismatch", why),
        };
        let mut outcome = LayerOutcome {
            records: vec![analyzer::skipped(reason)],
            ..LayerOutcome::default()
        };
        match self {
            Self::WrongVersion(_) => outcome.findings.push(UNUSABLE.at("", 1, message)),
            _ if settings.required => {
                outcome
                    .findings
                    .push(UNUSABLE.at("", 1, english!("analyzer.required", message)))
            }
            Self::Absent(_) => {}
            _ => outcome.warnings.push(message.clone()),
        }
        outcome
    }
}

/// `modules` are existing files, relative to the root.
pub fn run(
    root: &Path,
    settings: &Analyzer,
    modules: &[&str],
    progress: &dyn Progress,
) -> LayerOutcome {
    analyse(root, settings, modules, progress).unwrap_or_else(|fault| fault.outcome(settings))
}

fn analyse(
    root: &Path,
    settings: &Analyzer,
    modules: &[&str],
    progress: &dyn Progress,
) -> Result<LayerOutcome, AnalyzerFault> {
    let program = find_program(root, settings, progress)?;
    progress.stage(program.name(), 0);
    let engine = identify(&program, root, settings)?;

    let found_sentinel = program
        .finds_sentinel()
        .map_err(|error| failure(&program, &error))?;

    let mut outcome = LayerOutcome::default();
    outcome
        .records
        .push(EvidenceRecord::sentinel(TARGET, found_sentinel).with("engine", engine));
    let mut analysis = Analysis::default();
    for (dump, files) in by_dump(root, modules) {
        let gap = analyse_dump(&program, root, dump.as_ref(), &files, &mut analysis)?;
        outcome.records.extend(gap);
    }
    outcome.records.extend(analysis.records(found_sentinel));
    let program = program.name();
    if !analysis.unparsed.is_empty() {
        let files = text::list(&analysis.unparsed, 5);
        outcome
            .warnings
            .push(english!("analyzer.unparsed", program, files));
    }
    if !analysis.unreported.is_empty() {
        let files = text::list(&analysis.unreported, 5);
        outcome
            .warnings
            .push(english!("analyzer.unreported", program, files));
    }
    outcome.findings = analysis.findings;
    if !found_sentinel {
        outcome
            .findings
            .push(UNUSABLE.at("", 1, english!("analyzer.missed", program)));
    }
    Ok(outcome)
}

/// Adds the modules of one dump to the analysis. Returns a record if the dump is an extension that
/// was analysed without its main configuration.
fn analyse_dump(
    program: &Program,
    root: &Path,
    dump: Option<&Dump>,
    files: &[&str],
    analysis: &mut Analysis,
) -> Result<Option<EvidenceRecord>, AnalyzerFault> {
    let extension = dump.filter(|dump| dump.extension);
    let main = extension.and_then(|extension| dump::main_configuration(root, extension));
    let mut job = AnalyzerJob {
        root,
        folder: dump.map_or("", |dump| &dump.folder),
        files,
        sources: None,
    };
    let mut lone_extension = extension;
    // Only `bsl-analyzer` can be shown an extension together with its main configuration.
    if program.engine == Engine::BslAnalyzer
        && let Some(main) = &main
        && let Some(extension) = extension
    {
        job.folder = "";
        job.sources = Some(Sources {
            main: folder_or_dot(main),
            extension: folder_or_dot(extension),
        });
        lone_extension = None;
    }
    let reports = program
        .analyse(&job)
        .map_err(|error| failure(program, &error))?;
    analysis.add(files, &reports, lone_extension.is_some());
    let Some(extension) = lone_extension else {
        return Ok(None);
    };
    let reason = if main.is_some() {
        "extension_analysed_alone"
    } else {
        "main_configuration_absent"
    };
    Ok(Some(
        EvidenceRecord::not_verified("cross-config-resolution", reason)
            .with_list("roots", [folder_or_dot(extension)]),
    ))
}

fn failure(program: &Program, error: &anyhow::Error) -> AnalyzerFault {
    let cause = format!("{error:#}");
    AnalyzerFault::Failed(english!("analyzer.failed", program = program.name(), cause))
}

/// The file that the setting `key` names, from the home folder or from the root.
fn configured_file(root: &Path, key: &str, given: &str) -> Result<PathBuf, String> {
    let file = match (given.strip_prefix("~/"), user::home()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => root.join(given),
    };
    if !file.is_file() {
        return Err(english!("analyzer.no-file", key, given));
    }
    Ok(file)
}

fn folder_or_dot(dump: &Dump) -> &str {
    if dump.folder.is_empty() {
        "."
    } else {
        &dump.folder
    }
}

fn find_program(
    root: &Path,
    settings: &Analyzer,
    progress: &dyn Progress,
) -> Result<Program, AnalyzerFault> {
    let file = match (settings.engine, &settings.binary, &settings.jar) {
        (Engine::BslAnalyzer, None, _) => pinned_program(settings, progress)?,
        (Engine::BslAnalyzer, Some(name), _)
            if !name.contains('/') && process::is_on_path(name) =>
        {
            name.into()
        }
        (Engine::BslAnalyzer, Some(binary), _) => {
            configured_file(root, "binary", binary).map_err(AnalyzerFault::Absent)?
        }
        (Engine::BslLs, _, None) => {
            return Err(AnalyzerFault::Absent(
                english!("analyzer.no-jar").to_owned(),
            ));
        }
        (Engine::BslLs, ..) if !process::is_on_path("java") => {
            return Err(AnalyzerFault::Absent(
                english!("analyzer.no-java").to_owned(),
            ));
        }
        (Engine::BslLs, _, Some(jar)) => {
            configured_file(root, "jar", jar).map_err(AnalyzerFault::Absent)?
        }
    };
    let config = settings
        .config
        .as_deref()
        .map(|config| configured_file(root, "config", config));
    Ok(Program {
        engine: settings.engine,
        file,
        config: config.transpose().map_err(AnalyzerFault::Failed)?,
    })
}

/// The pinned build comes before one on the PATH, which may be a launcher that updates itself.
fn pinned_program(settings: &Analyzer, progress: &dyn Progress) -> Result<PathBuf, AnalyzerFault> {
    let is_wanted = settings
        .version
        .as_deref()
        .is_none_or(|wanted| without_v(wanted) == install::VERSION);
    let pin = if is_wanted {
        Pin::for_this_machine().zip(user::state_folder())
    } else {
        None
    };
    match pin {
        Some((pin, state)) if pin.installed_path(&state).is_file() => {
            Ok(pin.installed_path(&state))
        }
        _ if process::is_on_path(PROGRAM) => Ok(PROGRAM.into()),
        Some((pin, state)) if settings.auto_install => {
            progress.stage(
                &english!(
                    "analyzer.downloading",
                    program = PROGRAM,
                    version = install::VERSION
                ),
                0,
            );
            pin.install(&state, settings.mirror.as_deref())
                .map_err(|error| {
                    let cause = secrets::mask(&format!("{error:#}"));
                    AnalyzerFault::NotDownloaded(english!(
                        "analyzer.not-downloaded",
                        program = PROGRAM,
                        cause
                    ))
                })
        }
        _ => Err(AnalyzerFault::Absent(english!(
            "analyzer.not-installed",
            program = PROGRAM
        ))),
    }
}

fn without_v(version: &str) -> &str {
    version.trim().trim_start_matches('v')
}

/// `name@version`, provided that it is the version that the project asks for.
fn identify(program: &Program, root: &Path, settings: &Analyzer) -> Result<String, AnalyzerFault> {
    let found = program.version(root);
    let name = program.name();
    let shown = found.as_deref().unwrap_or("unknown");
    match settings.version.as_deref().map(without_v) {
        Some(wanted) if found.as_deref() != Some(wanted) => Err(AnalyzerFault::WrongVersion(
            english!("analyzer.wrong-version", name, shown, wanted),
        )),
        _ => Ok(format!("{name}@{shown}")),
    }
}

fn by_dump<'a>(root: &Path, modules: &[&'a str]) -> BTreeMap<Option<Dump>, Vec<&'a str>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in modules {
        groups
            .entry(dump::dump_of(root, file))
            .or_default()
            .push(*file);
    }
    groups
}
