//! `harness kickoff`. Everything is read before the first question, and nothing is written before
//! the last answer.

pub mod choices;
pub mod documents;
pub mod phases;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use harness_core::model::text;
use harness_gate::sys::{files, project, user};
use jiff::Timestamp;

use self::choices::{Config, KickoffRequest, ProjectType};
use self::documents::checkpoints::{Checkpoints, InitialFields};
use self::documents::{request, wording};
use self::phases::KickoffPhase;
use super::flow::slot::Slot;

pub const REQUEST_FILE: &str = ".agent/metaagent-request.md";
const CHECKPOINT_FILES: [&str; 2] = [".agent/checkpoints.json", ".agent/layer-0/checkpoints.json"];
const RULES_FILE: &str = ".agent/rules/project-rules.md";
const RULES_TEMPLATE: &str = ".agent/src/TEMPLATES/project-rules.md";

pub struct KickoffFiles {
    root: PathBuf,
    pub request: Option<KickoffRequest>,
    checkpoints: Checkpoints,
    checkpoints_file: &'static str,
}

pub struct KickoffResult {
    pub config: Config,
    pub goal: String,
    pub phases: Vec<KickoffPhase>,
    pub created: Vec<&'static str>,
    pub updated: Vec<&'static str>,
}

pub fn find() -> Result<KickoffFiles> {
    let here = project::working_folder()?;
    let top = project::root_for_terminal()?;
    // A part of a repository may be a project of its own.
    let mut folders = here
        .ancestors()
        .take_while(|folder| folder.starts_with(&top));
    let root = folders
        .find(|folder| folder.join(".agent").is_dir())
        .unwrap_or(&top)
        .to_owned();
    let request =
        files::read(&root.join(REQUEST_FILE))?.map(|bytes| request::parse(&decoded(&bytes)?));
    let request = request
        .transpose()
        .with_context(|| cannot_read(REQUEST_FILE))?;
    let (checkpoints_file, checkpoints) = read_checkpoints(&root)?;
    Ok(KickoffFiles {
        root,
        request,
        checkpoints,
        checkpoints_file,
    })
}

/// What the project's kickoff adds to a flow after its plan.
pub fn slots_after_a_plan(root: &Path) -> Result<Vec<Slot>> {
    let (_, checkpoints) = read_checkpoints(root)?;
    Ok(phases::slots(&checkpoints))
}

fn read_checkpoints(root: &Path) -> Result<(&'static str, Checkpoints)> {
    let file = CHECKPOINT_FILES
        .into_iter()
        .find(|file| root.join(file).exists())
        .unwrap_or(CHECKPOINT_FILES[0]);
    let bytes = files::read(&root.join(file))?.unwrap_or_default();
    // UTF-8 is not passed through `decoded`, so that a rewrite keeps the file's BOM.
    let text = String::from_utf8(bytes).or_else(|error| decoded(error.as_bytes()));
    let checkpoints = text
        .and_then(Checkpoints::parse)
        .with_context(|| cannot_read(file))?;
    Ok((file, checkpoints))
}

fn cannot_read(file: &str) -> String {
    format!("cannot read {file}, so nothing was changed")
}

/// In another encoding the Russian headings would not be found, and a rewrite would lose the
/// letters.
fn decoded(bytes: &[u8]) -> Result<String> {
    let is_wide = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    if !is_wide && let Err(error) = str::from_utf8(bytes) {
        let line = bytes[..error.valid_up_to()]
            .split(|byte| *byte == b'\n')
            .count();
        bail!("line {line} is not UTF-8; save the file in that encoding");
    }
    Ok(text::decode(bytes))
}

impl KickoffFiles {
    /// The goal of an earlier kickoff.
    pub fn earlier_goal(&self) -> Option<String> {
        self.checkpoints.goal()
    }

    pub fn carry_out(&self, mut request: KickoffRequest) -> Result<KickoffResult> {
        // The analysis may have settled the type since.
        let stated = request
            .project_type
            .filter(|stated| *stated != ProjectType::Pending);
        request.project_type = stated.or(self.checkpoints.project_type());
        let config = request.resolve();
        let now = Timestamp::now();
        let goal = request
            .goal
            .or_else(|| self.earlier_goal())
            .unwrap_or_default();
        let mut done = KickoffResult {
            phases: phases::to_do(&config, &self.checkpoints),
            config,
            goal,
            created: Vec::new(),
            updated: Vec::new(),
        };
        let wording = wording::of(&done.goal, &user::locale());
        if self.request.is_none() {
            let text = request::render(
                &done.config,
                &done.goal,
                &now.strftime("%Y-%m-%d").to_string(),
                wording,
            );
            write(&self.root, REQUEST_FILE, text.as_bytes(), &mut done)?;
        }
        if self.root.join(RULES_FILE).symlink_metadata().is_err() {
            let template = files::read(&self.root.join(RULES_TEMPLATE))?;
            write(
                &self.root,
                RULES_FILE,
                template.as_deref().unwrap_or(wording.rules.as_bytes()),
                &mut done,
            )?;
        }
        let start = InitialFields {
            session_id: &uuid(),
            goal: &done.goal,
        };
        let text = self.checkpoints.updated(
            &done.config,
            &start,
            &now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        );
        write(
            &self.root,
            self.checkpoints_file,
            text.as_bytes(),
            &mut done,
        )?;
        Ok(done)
    }
}

fn write(root: &Path, file: &'static str, bytes: &[u8], done: &mut KickoffResult) -> Result<()> {
    let path = root.join(file);
    if path.exists() {
        done.updated.push(file);
    } else {
        done.created.push(file);
    }
    files::write(&path, bytes)
}

/// A version 4 UUID, from the random keys that the standard library draws for its hash maps.
fn uuid() -> String {
    let [high, low] = [0, 1].map(|half: u8| RandomState::new().hash_one(half));
    let version = high & 0xfff | 0x4000;
    let variant = low >> 50 | 0x8000;
    format!(
        "{:08x}-{:04x}-{version:04x}-{variant:04x}-{:012x}",
        high >> 32,
        high >> 16 & 0xffff,
        low & 0xffff_ffff_ffff
    )
}
