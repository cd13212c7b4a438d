//! Sets a project or a user up, upgrades that set-up, or takes it out. What the person wrote is
//! never lost.

mod bundle;
mod hooks;
pub mod init_record;
mod plan;
pub mod standards;
pub mod starter_config;
mod stored_contents;
pub mod survey;
mod trial_mode;

use std::path::Path;

use anyhow::{Context, Result};
use harness_core::model::hash::Hash;
use harness_core::model::refusal::{Refusal, refusal};
use harness_gate::check::checker::Checker;
use harness_gate::config::sources;
use harness_gate::host::Host;
use harness_gate::host::wiring::{Additions, SettingsScope};
use harness_gate::session::journal::upkeep;
use harness_gate::sys::{files, user};
use serde::Serialize;

use self::bundle::BundlePart;
use self::hooks::HookSettings;
use self::init_record::{InitRecord, WrittenConfig, fingerprint};
pub use self::plan::FileAction;
use self::plan::FilePlan;
use self::standards::entry::{Added, FILE as MCP_FILE};
use self::trial_mode::TrialEdit;
use super::detect::Detected;

const CONFIG: &str = "harness.toml";

/// The project's two scopes share one configuration and one set of agents and skills.
fn sibling(scope: SettingsScope) -> SettingsScope {
    if scope == SettingsScope::Local {
        SettingsScope::Project
    } else {
        SettingsScope::Local
    }
}

pub fn record_file(scope: SettingsScope) -> &'static str {
    if scope == SettingsScope::Local {
        "harness-init.local.json"
    } else {
        "harness-init.json"
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct InitRequest {
    pub scope: SettingsScope,
    pub remove: bool,
    pub dry_run: bool,
    /// With the 1C standards service.
    pub v8std: bool,
    /// In `advise` mode.
    pub trial: bool,
    /// With the planning skills.
    pub planning: bool,
}

#[derive(Debug, Serialize)]
pub struct InitReport {
    #[serde(flatten)]
    pub request: InitRequest,
    /// The client's folder, from which the paths of `files` are taken.
    pub folder: String,
    pub files: Vec<FileActionReport>,
    /// The checks that this run put into the configuration.
    pub checks: Vec<Detected>,
    /// The project has no required check, found or configured.
    pub no_checks: bool,
    /// Hooks that run by a command line of the person's own, which was left as it is.
    pub own_hooks: Vec<String>,
    /// After a removal: the files of other scopes, and of the plugin, that still wire our hooks.
    pub still_wired: Vec<String>,
    /// The hooks will find our `harness`.
    pub on_path: bool,
    /// The hosts that this run was about, and those that the project shows signs of and that are
    /// not wired.
    pub hosts: Vec<&'static str>,
    pub other_hosts: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct FileActionReport {
    pub path: String,
    pub action: FileAction,
}

/// `root` is the project's, and is not touched in the user's scope. The first of the `known` hosts
/// is the default one, in whose folder the configuration and the record lie.
pub fn run(
    known: &[&dyn Host],
    named: &[String],
    checker: &dyn Checker,
    root: &Path,
    request: InitRequest,
) -> Result<InitReport> {
    let mut setup = Setup::open(known[0], root, request.scope)?;
    let earlier = setup.record(request.scope)?;
    let (hosts, mut others): (Vec<&dyn Host>, Vec<_>) = known
        .iter()
        .partition(|host| setup.is_chosen(**host, named, earlier.as_ref()));
    others.retain(|host| {
        let is_used = request.scope != SettingsScope::User
            && host.signs().iter().any(|sign| root.join(sign).exists());
        is_used && !request.remove && host.survey(root).wired.is_empty()
    });
    setup.plan.created = earlier
        .as_ref()
        .map(|record| record.created.clone())
        .unwrap_or_default();
    if request.remove {
        setup.remove(&hosts, earlier, request.v8std)?;
    } else {
        let mut parts = Vec::new();
        // The agents and skills are in the default host's format.
        if hosts.iter().any(|host| setup.is_default(*host)) {
            parts.push(BundlePart::Core);
        }
        if checker.has_sources_in(root) {
            parts.push(BundlePart::Onec);
        }
        if request.planning {
            parts.push(BundlePart::Planning);
        }
        setup.install(&hosts, earlier.unwrap_or_default(), &parts, request)?;
    }
    let Setup {
        plan,
        checks,
        own_hooks,
        ..
    } = setup;
    if !request.dry_run {
        plan.apply()?;
        if !request.remove {
            upkeep::move_contents_out(root);
        } else if request.scope == SettingsScope::User {
            stored_contents::clear_in_unwired_projects(known);
        } else {
            stored_contents::clear_if_unwired(known, root);
        }
    }
    let no_checks = !request.remove
        && request.scope != SettingsScope::User
        && !checks.iter().any(|check| check.required)
        && super::lacks_checks(checker, root, &sources::load(root).settings);
    let mut still_wired = Vec::new();
    if request.remove {
        let meant = if named.is_empty() { known } else { &hosts };
        still_wired = wired_in_other_scopes(meant, root, request.scope);
    }
    Ok(InitReport {
        request,
        no_checks,
        folder: plan.folder.display().to_string(),
        files: plan
            .steps
            .iter()
            .map(|step| FileActionReport {
                path: plan.shown(&step.name),
                action: step.action,
            })
            .collect(),
        checks,
        own_hooks,
        still_wired,
        on_path: super::binary::is_on_path(),
        hosts: hosts.iter().map(|host| host.name()).collect(),
        other_hosts: others.iter().map(|host| host.name()).collect(),
    })
}

fn wired_in_other_scopes(hosts: &[&dyn Host], root: &Path, scope: SettingsScope) -> Vec<String> {
    let mut files = Vec::new();
    for host in hosts {
        let own_file = host.settings_file(root, scope);
        for hook in host.survey(root).wired {
            let shown = hook.file.display().to_string();
            if Some(hook.file) != own_file && !files.contains(&shown) {
                files.push(shown);
            }
        }
    }
    files
}

struct Setup<'a> {
    default: &'a dyn Host,
    root: &'a Path,
    scope: SettingsScope,
    plan: FilePlan,
    /// The record of the project's other scope, if that is set up.
    sibling: Option<InitRecord>,
    checks: Vec<Detected>,
    own_hooks: Vec<String>,
}

impl<'a> Setup<'a> {
    fn open(default: &'a dyn Host, root: &'a Path, scope: SettingsScope) -> Result<Self> {
        if scope != SettingsScope::User
            && user::home()
                .is_some_and(|home| dunce::canonicalize(home).is_ok_and(|home| home == root))
        {
            return Err(refusal(
                format!(
                    "the project found here is the home folder, {}",
                    root.display()
                ),
                "run `harness init` in a repository, or `harness init --user` for all projects",
            ));
        }
        let mut folder = default
            .settings_file(root, scope)
            .context("cannot tell the home folder: HOME is not set")?;
        folder.pop();
        let plan = FilePlan::new(folder);
        let mut setup = Self {
            default,
            root,
            scope,
            plan,
            sibling: None,
            checks: Vec::new(),
            own_hooks: Vec::new(),
        };
        if scope != SettingsScope::User {
            // A record that cannot be read may claim any of the shared files.
            setup.sibling = setup
                .record(sibling(scope))
                .unwrap_or_else(|_| Some(record_of_all_shipped_files()));
        }
        if let Some(other) = &setup.sibling {
            setup.plan.created_by_sibling = other.created.clone();
        }
        Ok(setup)
    }

    fn is_default(&self, host: &dyn Host) -> bool {
        host.name() == self.default.name()
    }

    /// If no host is named, the run is about the default host and those of the earlier run.
    fn is_chosen(&self, host: &dyn Host, named: &[String], earlier: Option<&InitRecord>) -> bool {
        if !named.is_empty() {
            return named.iter().any(|name| name == host.name());
        }
        self.is_default(host)
            || earlier.is_some_and(|record| record.hosts.contains_key(host.name()))
    }

    /// What the record holds of this host.
    fn additions<'r>(&self, record: &'r mut InitRecord, host: &dyn Host) -> &'r mut Additions {
        if self.is_default(host) {
            &mut record.settings
        } else {
            record.hosts.entry(host.name().to_owned()).or_default()
        }
    }

    fn record(&self, scope: SettingsScope) -> Result<Option<InitRecord>> {
        let path = self.plan.folder.join(record_file(scope));
        files::read_text(&path)?
            .as_deref()
            .map(init_record::parse)
            .transpose()
            .with_context(|| Refusal {
                message: format!("cannot use {}, so nothing was changed", path.display()),
                hint:
                    "upgrade harness if a newer one wrote the file; otherwise restore or delete it"
                        .to_owned(),
            })
    }

    fn install(
        &mut self,
        hosts: &[&dyn Host],
        mut record: InitRecord,
        parts: &[BundlePart],
        request: InitRequest,
    ) -> Result<()> {
        if request.v8std {
            record.v8std = self.add_standards()?.or(record.v8std);
        }
        for host in hosts {
            let ours = self.additions(&mut record, *host);
            let settings = HookSettings::open(*host, self.root, self.scope, &self.plan)?;
            let (added, own_hooks) = settings.add(&mut self.plan, std::mem::take(ours))?;
            *ours = added;
            self.own_hooks.extend(own_hooks);
        }
        if self.scope != SettingsScope::User {
            let shared = self.sibling.as_ref().and_then(|other| other.config.clone());
            record.config = self.install_config()?.or(record.config).or(shared);
            if request.trial {
                record.trial = self.start_trial()?.or(record.trial);
            }
        }
        self.install_files(&mut record, parts)?;
        self.write_record(record)
    }

    fn write_record(&mut self, mut record: InitRecord) -> Result<()> {
        let name = record_file(self.scope);
        self.plan.note_creation(name);
        record.created = self.plan.created.clone();
        // Whichever scope goes last takes the shared files out.
        for (file, creation) in &self.plan.created_by_sibling {
            if file == CONFIG || record.files.contains_key(file) {
                record.created.entry(file.clone()).or_insert(*creation);
            }
        }
        self.plan.set(name, Some(init_record::render(&record)?))
    }

    /// Upgrades the files that are there, and adds those of the `parts`.
    fn install_files(&mut self, record: &mut InitRecord, parts: &[BundlePart]) -> Result<()> {
        let mut earlier = std::mem::take(&mut record.files);
        for (part, name, text) in bundle::FILES {
            let shipped = fingerprint(text);
            let written = earlier.remove(*name);
            let found = self.plan.fingerprint(name)?;
            if found.is_none() && !parts.contains(part) {
                continue;
            }
            if found.is_none() || found == written || found.as_ref() == Some(&shipped) {
                self.plan.set(name, Some((*text).to_owned()))?;
                record.files.insert((*name).to_owned(), shipped);
            } else {
                self.plan.leave(name, FileAction::Keep);
                if let Some(written) = written {
                    record.files.insert((*name).to_owned(), written);
                }
            }
        }
        for (retired, written) in &earlier {
            self.undo(retired, written, None)?;
        }
        Ok(())
    }

    /// `None` if the project has a configuration already.
    fn install_config(&mut self) -> Result<Option<WrittenConfig>> {
        let found = files::read_text(&self.plan.folder.join(CONFIG))?;
        if !found
            .as_deref()
            .is_none_or(starter_config::is_only_comments)
        {
            self.plan.leave(CONFIG, FileAction::Unchanged);
            return Ok(None);
        }
        self.checks = survey::checks(self.root);
        let before = self.plan.read(CONFIG)?;
        let mut text = starter_config::render(&self.checks);
        if let Some(comments) = before
            .as_deref()
            .filter(|comments| !comments.trim().is_empty())
        {
            let line_end = if comments.contains("\r\n") {
                "\r\n"
            } else {
                "\n"
            };
            text = format!(
                "{}{}",
                comments.trim_end(),
                format!("\n\n{text}").replace('\n', line_end)
            );
        }
        let written = WrittenConfig {
            fingerprint: fingerprint(&text),
            before,
        };
        self.plan.set(CONFIG, Some(text))?;
        Ok(Some(written))
    }

    fn start_trial(&mut self) -> Result<Option<TrialEdit>> {
        let old = self.plan.read(CONFIG)?.unwrap_or_default();
        let started = trial_mode::start(&old).with_context(|| Refusal {
            message: format!(
                "cannot edit {}, so nothing was changed",
                self.plan.folder.join(CONFIG).display()
            ),
            hint: "correct the TOML, then run the command again".to_owned(),
        })?;
        let Some((text, edit)) = started else {
            return Ok(None);
        };
        self.plan.set(CONFIG, Some(text))?;
        Ok(Some(edit))
    }

    /// `v8std` stands in for a record that is lost.
    fn remove(
        &mut self,
        hosts: &[&dyn Host],
        earlier: Option<InitRecord>,
        v8std: bool,
    ) -> Result<()> {
        let is_lost = earlier.is_none();
        let mut record = earlier.unwrap_or_default();
        // Backwards, because two hosts' files may be links to one.
        for host in hosts.iter().rev() {
            let hooks = HookSettings::open(*host, self.root, self.scope, &self.plan)?;
            let mut ours = std::mem::take(self.additions(&mut record, *host));
            if is_lost && let Some(presumed) = hooks.presumed() {
                ours = presumed;
                if self.is_default(*host) {
                    record.files = record_of_all_shipped_files().files;
                }
            }
            self.own_hooks.extend(hooks.remove(&mut self.plan, &ours)?);
            record.hosts.remove(host.name());
        }
        if !record.hosts.is_empty() || record.settings != Additions::default() {
            if hosts.iter().any(|host| self.is_default(*host)) {
                self.remove_core_files(&mut record)?;
            }
            return self.write_record(record);
        }
        self.remove_config(&record)?;
        for (name, written) in &record.files {
            self.remove_file(name, written)?;
        }
        if let Some(added) = record.v8std.or(v8std.then_some(Added::Entry)) {
            self.remove_standards(added)?;
        }
        self.plan.set(record_file(self.scope), None)
    }

    /// These files came with the default host, and go with it.
    fn remove_core_files(&mut self, record: &mut InitRecord) -> Result<()> {
        for (part, name, _) in bundle::FILES {
            if *part == BundlePart::Core
                && let Some(written) = record.files.remove(*name)
            {
                self.remove_file(name, &written)?;
            }
        }
        Ok(())
    }

    fn remove_file(&mut self, name: &str, written: &Hash) -> Result<()> {
        if self
            .sibling
            .as_ref()
            .is_some_and(|other| other.files.contains_key(name))
        {
            return Ok(());
        }
        self.undo(name, written, None)
    }

    fn remove_config(&mut self, record: &InitRecord) -> Result<()> {
        if let Some(edit) = &record.trial
            && let Some(text) = self.plan.read(CONFIG)?
            && let Some(ended) = trial_mode::end(&text, edit)
        {
            self.plan.set(CONFIG, Some(ended))?;
        }
        match &record.config {
            Some(config) if self.sibling.is_none() => {
                self.undo(CONFIG, &config.fingerprint, config.before.clone())
            }
            _ => Ok(()),
        }
    }

    fn mcp_file(&self) -> String {
        self.root.join(MCP_FILE).to_string_lossy().into_owned()
    }

    fn add_standards(&mut self) -> Result<Option<Added>> {
        let file = self.mcp_file();
        let (text, added) = standards::add(self.plan.read(&file)?.as_deref())
            .with_context(|| bad_json(Path::new(&file)))?;
        self.plan.set(&file, Some(text))?;
        Ok(added)
    }

    fn remove_standards(&mut self, added: Added) -> Result<()> {
        let file = self.mcp_file();
        let Some(text) = self.plan.read(&file)? else {
            return Ok(());
        };
        let rest = standards::remove(&text, added).with_context(|| bad_json(Path::new(&file)))?;
        if added == Added::File {
            return self.plan.discard_json(&file, rest);
        }
        self.plan.set(&file, Some(rest))
    }

    /// Puts back what was there `before`, unless the file has been edited since it was `written`.
    fn undo(&mut self, name: &str, written: &Hash, before: Option<String>) -> Result<()> {
        match self.plan.fingerprint(name)? {
            Some(found) if found == *written => self.plan.set(name, before)?,
            Some(_) => self.plan.leave(name, FileAction::Keep),
            None => self.plan.set(name, None)?,
        }
        Ok(())
    }
}

fn record_of_all_shipped_files() -> InitRecord {
    let files = bundle::FILES
        .iter()
        .map(|(_, name, text)| ((*name).to_owned(), fingerprint(text)));
    InitRecord {
        files: files.collect(),
        ..InitRecord::default()
    }
}

fn bad_json(path: &Path) -> Refusal {
    Refusal {
        message: format!("cannot edit {}, so nothing was changed", path.display()),
        hint: "correct the JSON, then run the command again".to_owned(),
    }
}
