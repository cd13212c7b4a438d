//! Sets a project or a user up, upgrades that set-up, or takes it out. What the person wrote is never lost.

mod bundle;
pub mod init_record;
mod plan;
pub mod standards;
pub mod starter_config;
pub mod survey;

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

pub use self::plan::Action;
use self::plan::Plan;
use crate::session::journal::shelf::Shelf;
use crate::session::journal::upkeep;

use self::init_record::{Record, WrittenConfig, fingerprint};
use self::standards::entry::{Added, FILE as MCP_FILE};
use super::detect::Detected;
use crate::host::wiring::{Additions, Wiring};
use crate::model::hash::Hash;
use crate::model::refusal::{Refusal, refusal};
use crate::read::json_edit;
use crate::sys::{files, process, project, user};

const CONFIG: &str = "harness.toml";

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    Local,
    User,
}

impl Scope {
    /// The project's two scopes share one configuration and one set of agents and skills.
    fn sibling(self) -> Self {
        if self == Self::Local { Self::Project } else { Self::Local }
    }

    pub fn record_file(self) -> &'static str {
        if self == Self::Local { "harness-init.local.json" } else { "harness-init.json" }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Request {
    pub scope: Scope,
    pub remove: bool,
    pub dry_run: bool,
    /// With the 1C standards service.
    pub v8std: bool,
    /// In `advise` mode.
    pub trial: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub request: Request,
    /// The client's folder, from which the paths of `files` are taken.
    pub folder: String,
    pub files: Vec<FileReport>,
    /// The checks that this run put into the configuration.
    pub checks: Vec<Detected>,
    /// Hooks that run by a command line of the person's own, which was left as it is.
    pub own_hooks: Vec<String>,
    /// The hooks will find `harness`.
    pub on_path: bool,
}

#[derive(Debug, Serialize)]
pub struct FileReport {
    pub path: String,
    pub action: Action,
}

/// `root` is the project's, and is not touched in the user's scope.
pub fn run(host: &dyn Wiring, root: &Path, request: Request) -> Result<Report> {
    let mut setup = Setup::open(host, root, request.scope)?;
    let earlier = setup.record(request.scope)?;
    if request.remove {
        // The flag stands in for a record that is lost.
        let added =
            earlier.as_ref().and_then(|record| record.v8std).or(request.v8std.then_some(Added::Entry));
        setup.remove(earlier)?;
        added.map(|added| setup.remove_standards(added)).transpose()?;
    } else {
        let mut earlier = earlier.unwrap_or_default();
        if request.v8std {
            earlier.v8std = setup.add_standards()?.or(earlier.v8std);
        }
        setup.install(earlier, request.trial)?;
    }
    let Setup { plan, checks, own_hooks, .. } = setup;
    if !request.dry_run {
        plan.apply()?;
        match (request.remove, request.scope) {
            (true, Scope::User) => Shelf::all().iter().for_each(Shelf::clear),
            (true, _) => upkeep::remove_contents(root),
            (false, _) => upkeep::move_contents_out(root),
        }
    }
    let shown = |name: String| if Path::new(&name).is_absolute() { format!("../{MCP_FILE}") } else { name };
    let files = plan.steps.into_iter().map(|step| FileReport { path: shown(step.name), action: step.action });
    let folder = plan.folder.display().to_string();
    Ok(Report {
        request,
        folder,
        files: files.collect(),
        checks,
        own_hooks,
        on_path: process::is_on_path("harness"),
    })
}

struct Setup<'a> {
    host: &'a dyn Wiring,
    root: &'a Path,
    scope: Scope,
    plan: Plan,
    checks: Vec<Detected>,
    own_hooks: Vec<String>,
}

impl<'a> Setup<'a> {
    fn open(host: &'a dyn Wiring, root: &'a Path, scope: Scope) -> Result<Self> {
        let is_home = || user::home().is_some_and(|home| home.canonicalize().is_ok_and(|home| home == root));
        let folder = match scope {
            Scope::User => host.user_folder().context("cannot tell the home folder: HOME is not set")?,
            _ if is_home() => {
                return Err(refusal(
                    format!("the project found here is the home folder, {}", root.display()),
                    "run `harness init` in a repository, or `harness init --user` for all projects",
                ));
            }
            _ => root.join(project::CONFIG_FILE).parent().unwrap_or(root).to_owned(),
        };
        let plan = Plan { folder, steps: Vec::new() };
        Ok(Self { host, root, scope, plan, checks: Vec::new(), own_hooks: Vec::new() })
    }

    fn record(&self, scope: Scope) -> Result<Option<Record>> {
        let path = self.plan.folder.join(scope.record_file());
        files::read_text(&path)?.as_deref().map(init_record::parse).transpose().with_context(|| Refusal {
            message: format!("cannot use {}, so nothing was changed", path.display()),
            hint: "upgrade harness if a newer one wrote the file; otherwise restore or delete it".to_owned(),
        })
    }

    fn install(&mut self, mut earlier: Record, trial: bool) -> Result<()> {
        let name = self.settings_file();
        if self.plan.fingerprint(name)?.is_none() {
            earlier.settings.containers = vec![String::new()];
        }
        let (text, old) = self.settings()?;
        let mut new = old.clone();
        let ours = self.host.add(&mut new, &earlier.settings).with_context(|| self.bad_settings())?;
        self.plan.set(name, Some(json_edit::rewrite(&text, &old, &new)))?;
        self.note_own_hooks(&new, &ours);

        let mut record = Record { settings: ours, v8std: earlier.v8std, ..Record::default() };
        if self.scope != Scope::User {
            let shared = self.record(self.scope.sibling()).ok().flatten().and_then(|record| record.config);
            record.config = self.install_config(trial, earlier.config.or(shared))?;
        }
        for (name, text) in bundle::FILES {
            let (shipped, written) = (fingerprint(text), earlier.files.remove(*name));
            let found = self.plan.fingerprint(name)?;
            if found.is_none() || found == written || found.as_ref() == Some(&shipped) {
                self.plan.set(name, Some((*text).to_owned()))?;
                record.files.insert((*name).to_owned(), shipped);
            } else {
                self.plan.leave(name, Action::Keep);
                record.files.extend(written.map(|written| ((*name).to_owned(), written)));
            }
        }
        for (retired, written) in &earlier.files {
            self.undo(retired, written, None)?;
        }
        self.plan.set(self.scope.record_file(), Some(init_record::render(&record)?))
    }

    fn install_config(
        &mut self,
        trial: bool,
        earlier: Option<WrittenConfig>,
    ) -> Result<Option<WrittenConfig>> {
        let before = files::read_text(&self.plan.folder.join(CONFIG))?;
        if !before.as_deref().is_none_or(starter_config::is_only_comments) {
            let Some(old) = self.plan.read(CONFIG)?.filter(|_| trial) else {
                self.plan.leave(CONFIG, Action::Unchanged);
                return Ok(earlier);
            };
            let text = starter_config::as_trial(&old).with_context(|| Refusal {
                message: format!(
                    "cannot edit {}, so nothing was changed",
                    self.plan.folder.join(CONFIG).display()
                ),
                hint: "correct the TOML, then run the command again".to_owned(),
            })?;
            // A file that was all ours stays so.
            let ours = |written: WrittenConfig| match written.fingerprint == fingerprint(&old) {
                true => WrittenConfig { fingerprint: fingerprint(&text), ..written },
                false => written,
            };
            let written = earlier.map(ours);
            return self.plan.set(CONFIG, Some(text)).map(|()| written);
        }
        self.checks = survey::checks(self.root);
        let (before, mut text) = (self.plan.read(CONFIG)?, starter_config::render(&self.checks));
        if trial {
            text = starter_config::as_trial(&text)?;
        }
        if let Some(comments) = before.as_deref().filter(|comments| !comments.trim().is_empty()) {
            let line_end = if comments.contains("\r\n") { "\r\n" } else { "\n" };
            text = format!("{}{}", comments.trim_end(), format!("\n\n{text}").replace('\n', line_end));
        }
        let written = WrittenConfig { fingerprint: fingerprint(&text), before };
        self.plan.set(CONFIG, Some(text))?;
        Ok(Some(written))
    }

    fn remove(&mut self, record: Option<Record>) -> Result<()> {
        let (text, old) = self.settings()?;
        let record = record.unwrap_or_else(|| presumed_record(self.host, &old));
        let (name, mut new) = (self.settings_file(), old.clone());
        self.host.remove(&mut new, &record.settings);
        if new == json!({}) && record.settings.containers.contains(&String::new()) {
            self.plan.set(name, None)?;
        } else if new != old {
            self.plan.set(name, Some(json_edit::rewrite(&text, &old, &new)))?;
        }
        self.note_own_hooks(&new, &Additions::default());

        if self.plan.fingerprint(self.scope.sibling().record_file())?.is_none() {
            if let Some(config) = record.config {
                self.undo(CONFIG, &config.fingerprint, config.before)?;
            }
            for (name, written) in &record.files {
                self.undo(name, written, None)?;
            }
        }
        self.plan.set(self.scope.record_file(), None)
    }

    /// The one file outside the client's folder, so the plan knows it by its whole path.
    fn mcp_file(&self) -> String {
        self.root.join(MCP_FILE).to_string_lossy().into_owned()
    }

    fn add_standards(&mut self) -> Result<Option<Added>> {
        let file = self.mcp_file();
        let (text, added) =
            standards::add(self.plan.read(&file)?.as_deref()).with_context(|| bad_json(Path::new(&file)))?;
        self.plan.set(&file, Some(text)).map(|()| added)
    }

    fn remove_standards(&mut self, added: Added) -> Result<()> {
        let file = self.mcp_file();
        let Some(text) = self.plan.read(&file)? else { return Ok(()) };
        self.plan.set(&file, standards::remove(&text, added).with_context(|| bad_json(Path::new(&file)))?)
    }

    /// Puts back what was there `before`, unless the file has been edited since it was `written`.
    fn undo(&mut self, name: &str, written: &Hash, before: Option<String>) -> Result<()> {
        match self.plan.fingerprint(name)? {
            Some(found) if found == *written => self.plan.set(name, before)?,
            Some(_) => self.plan.leave(name, Action::Keep),
            None => {}
        }
        Ok(())
    }

    fn settings_file(&self) -> &'static str {
        self.host.settings_file(self.scope == Scope::Local)
    }

    fn settings(&self) -> Result<(String, Value)> {
        let text = self.plan.read(self.settings_file())?.unwrap_or_default();
        let value = json_edit::parse(&text).with_context(|| self.bad_settings())?;
        Ok((text, value))
    }

    fn bad_settings(&self) -> Refusal {
        bad_json(&self.plan.folder.join(self.settings_file()))
    }

    fn note_own_hooks(&mut self, settings: &Value, ours: &Additions) {
        let theirs = self
            .host
            .wires()
            .into_iter()
            .filter(|wire| !ours.hooks.contains(wire) && self.host.is_wired(settings, wire));
        self.own_hooks = theirs.map(|wire| format!("{} at {}", wire.hook, wire.event)).collect();
    }
}

fn bad_json(path: &Path) -> Refusal {
    Refusal {
        message: format!("cannot edit {}, so nothing was changed", path.display()),
        hint: "correct the JSON, then run the command again".to_owned(),
    }
}

/// Stands in for a record that is lost: if our hooks are there, what is exactly as this version writes it is ours.
fn presumed_record(host: &dyn Wiring, settings: &Value) -> Record {
    let mut unwired = settings.clone();
    host.remove(&mut unwired, &Additions { hooks: host.wires(), ..Additions::default() });
    if unwired == *settings {
        return Record::default();
    }
    let files = bundle::FILES.iter().map(|(name, text)| ((*name).to_owned(), fingerprint(text)));
    let in_a_new_file = Additions { containers: vec![String::new()], ..Additions::default() };
    Record {
        settings: host.add(&mut json!({}), &in_a_new_file).unwrap_or_default(),
        files: files.collect(),
        ..Record::default()
    }
}
