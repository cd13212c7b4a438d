//! Runs `bsl-analyzer` or `bsl-language-server`. Only `harness check` comes here: a hook starts no
//! program.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use harness_core::model::messages::english;
use harness_core::model::settings::Engine;
use harness_core::model::{path, text};
use harness_core::read::secrets;
use harness_gate::sys::{files, process};

use super::AnalyzedFile;
use super::exchange::{self, Sources};
use crate::analyzer;

/// Windows takes 32 KiB in one command line. Past this the whole source is analysed, and the report
/// is filtered.
const MAX_NAMED_BYTES: usize = 16 * 1024;

pub struct Program {
    pub engine: Engine,
    /// The binary, or the jar.
    pub file: PathBuf,
    /// The project's own configuration.
    pub config: Option<PathBuf>,
}

/// One run of the analyzer.
pub struct AnalyzerJob<'a> {
    pub root: &'a Path,
    /// The folder that the analyzer is started on. This path and `files` are relative to the root.
    pub folder: &'a str,
    pub files: &'a [&'a str],
    pub sources: Option<Sources<'a>>,
}

impl Program {
    pub fn name(&self) -> &'static str {
        match self.engine {
            Engine::BslAnalyzer => "bsl-analyzer",
            Engine::BslLs => "bsl-ls",
        }
    }

    fn command_line(&self, args: &[String]) -> Result<String> {
        let launcher = if self.engine == Engine::BslLs {
            &["java", "-jar"][..]
        } else {
            &[]
        };
        let file = self.file.to_string_lossy();
        process::line(
            launcher
                .iter()
                .copied()
                .chain([&*file])
                .chain(args.iter().map(String::as_str)),
        )
    }

    pub fn version(&self, root: &Path) -> Option<String> {
        let ended = process::shell(
            &self.command_line(&["--version".into()]).ok()?,
            root,
            Duration::from_secs(60),
        )
        .ok()?;
        if ended.exit != Some(0) {
            return None;
        }
        analyzer::version_in(&ended.output).map(str::to_owned)
    }

    /// Whether the same command and configuration find a defect that is known to be there.
    pub fn finds_sentinel(&self) -> Result<bool> {
        let scratch = tempfile::tempdir().context(english!("analyzer.no-scratch"))?;
        for (name, text) in exchange::SENTINEL {
            files::write(
                &scratch.path().join(name),
                format!("\u{feff}{text}").as_bytes(),
            )?;
        }
        let job = AnalyzerJob {
            root: scratch.path(),
            folder: "",
            files: &[exchange::SENTINEL_MODULE],
            sources: None,
        };
        Ok(analyzer::has_sentinel(&self.analyse(&job)?))
    }

    /// The reports on the files below the job's root, with their paths from it.
    pub fn analyse(&self, job: &AnalyzerJob) -> Result<Vec<AnalyzedFile>> {
        let folder = PathBuf::from(path::join(&job.root.to_string_lossy(), job.folder));
        let scratch = scratch_for(&folder).context(english!("analyzer.no-scratch"))?;
        let report = scratch.path().join("bsl-json.json");
        let (line, seconds, read): (_, _, fn(&str) -> _) = match self.engine {
            Engine::BslAnalyzer => {
                let line =
                    self.command_line(&self.analyzer_args(job, &folder, scratch.path())?)?;
                (
                    format!("{line} > {}", process::line([&*report.to_string_lossy()])?),
                    900,
                    exchange::read_lines,
                )
            }
            Engine::BslLs => (
                self.command_line(&self.server_args(&folder, scratch.path())?)?,
                1800,
                exchange::read_document,
            ),
        };
        let ended = process::shell(&line, &folder, Duration::from_secs(seconds))?;
        let Some(exit) = ended.exit else {
            bail!(english!("analyzer.timed-out", seconds))
        };
        // Findings may set the exit status, so it is the report that tells whether the run was
        // whole.
        let reports = fs::read(&report)
            .context(english!("analyzer.no-report"))
            .and_then(|bytes| read(&text::decode(&bytes)));
        let reports = reports.with_context(|| {
            let last_words = ended
                .output
                .lines()
                .rfind(|line| !line.trim().is_empty())
                .unwrap_or_default();
            let last_words = secrets::mask(&anstream::adapter::strip_str(last_words).to_string());
            english!("analyzer.exit", exit, words = text::clip(&last_words, 200))
                .trim_end()
                .to_owned()
        })?;
        Ok(from_root(reports, job.root, &folder))
    }

    fn analyzer_args(
        &self,
        job: &AnalyzerJob,
        folder: &Path,
        scratch: &Path,
    ) -> Result<Vec<String>> {
        let own = self
            .config
            .as_deref()
            .map(files::read_text)
            .transpose()?
            .flatten();
        let text = exchange::toml_config(own.as_deref(), job.sources.as_ref())
            .context(english!("analyzer.wrong-config"))?;
        let config = match &self.config {
            Some(file) if own.as_ref() == Some(&text) => file.clone(),
            _ => write_config(scratch.join("bsl-analyzer.toml"), &text)?,
        };
        let changed_files = changed_file_args(job);
        let mut args = vec!["analyze".to_owned()];
        if changed_files.is_some() {
            args.push("--incremental".to_owned());
        }
        args.extend(
            ["-s", &folder.to_string_lossy(), "--format", "jsonl", "-q"].map(str::to_owned),
        );
        args.extend(changed_files.unwrap_or_default());
        args.extend(["-c".to_owned(), config.to_string_lossy().into_owned()]);
        Ok(args)
    }

    /// The server always gets the whole folder, because on a part of one it silently drops its
    /// metadata rules. `-c` must follow `analyze`: before that word, the server accepts the option
    /// and ignores it.
    fn server_args(&self, folder: &Path, scratch: &Path) -> Result<Vec<String>> {
        let config = match &self.config {
            Some(file) => file.clone(),
            None => write_config(scratch.join("bsl-ls.json"), &exchange::json_config())?,
        };
        let [config, folder, scratch] = [&config, folder, scratch].map(Path::to_string_lossy);
        Ok([
            "analyze", "-c", &config, "-s", &folder, "-r", "json", "-o", &scratch, "-q",
        ]
        .map(str::to_owned)
        .into())
    }
}

/// The arguments that limit a run to the job's files, or `None` if the whole folder must be
/// analysed.
fn changed_file_args(job: &AnalyzerJob) -> Option<Vec<String>> {
    let mut args = Vec::new();
    for file in job.files {
        let below_folder = file.get(job.folder.len()..).unwrap_or(file);
        args.push("--changed-files".to_owned());
        args.push(below_folder.trim_start_matches('/').to_owned());
    }
    let length: usize = args.iter().map(|arg| arg.len() + 3).sum();
    // The analyzer splits a name at its commas.
    if length > MAX_NAMED_BYTES || args.iter().any(|arg| arg.contains(',')) {
        return None;
    }
    Some(args)
}

fn write_config(file: PathBuf, text: &str) -> Result<PathBuf> {
    files::write(&file, text.as_bytes())?;
    Ok(file)
}

/// The server cannot write its report to another drive than that of the sources.
fn scratch_for(folder: &Path) -> std::io::Result<tempfile::TempDir> {
    let usual = std::env::temp_dir();
    let same_drive = usual.components().next() == folder.components().next();
    tempfile::tempdir_in(if same_drive { &usual } else { folder })
}

/// Makes the paths of the reports relative to the root. An analyzer may have resolved the links in
/// the path that it was given.
fn from_root(reports: Vec<AnalyzedFile>, root: &Path, folder: &Path) -> Vec<AnalyzedFile> {
    let real = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let [root, real, folder] = [root, &real, folder].map(Path::to_string_lossy);
    let mut relocated = Vec::new();
    for report in reports {
        let absolute = path::join(&folder, &report.path);
        if let Some(path) =
            path::within(&root, &absolute).or_else(|| path::within(&real, &absolute))
        {
            relocated.push(AnalyzedFile { path, ..report });
        }
    }
    relocated
}
