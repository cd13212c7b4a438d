//! Plans the change to one host's settings file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use harness_core::model::refusal::refusal;
use harness_core::read::json_edit;
use harness_gate::host::wiring::{Additions, EmptySettings, SettingsScope};
use harness_gate::host::{Host, settings};
use serde_json::{Value, json};

use super::bad_json;
use super::plan::FilePlan;

pub struct HookSettings<'a> {
    host: &'a dyn Host,
    scope: SettingsScope,
    name: String,
    /// `None` if there is no file.
    text: Option<String>,
    old: Value,
}

impl<'a> HookSettings<'a> {
    pub fn open(
        host: &'a dyn Host,
        root: &Path,
        scope: SettingsScope,
        plan: &FilePlan,
    ) -> Result<Self> {
        let file = host.settings_file(root, scope).ok_or_else(|| {
            refusal(
                format!("{} has no settings file for this scope", host.title()),
                "leave out `--local`, or use `--user`",
            )
        })?;
        let name = plan.name(&file);
        let text = plan.read(&name)?;
        let old = host
            .parse_settings(text.as_deref().unwrap_or_default())
            .with_context(|| bad_json(&file))?;
        Ok(Self {
            host,
            scope,
            name,
            text,
            old,
        })
    }

    /// Plans to add our hooks. Returns everything in the file that is ours afterwards, and the
    /// hooks that the person has wired with a line of their own.
    pub fn add(
        &self,
        plan: &mut FilePlan,
        mut earlier: Additions,
    ) -> Result<(Additions, Vec<String>)> {
        let mut new = self.old.clone();
        if self.old == json!({}) {
            new = self.host.blank_settings();
            earlier.containers.clear();
            earlier.was = match &self.text {
                Some(text) if json_edit::is_blank(text) => Some(EmptySettings::Blank),
                Some(_) => Some(EmptySettings::EmptyObject),
                None => None,
            };
        }
        if self.text.is_none() {
            earlier.containers = vec![String::new()];
        }
        let ours = settings::add(self.host, self.scope, &mut new, &earlier)
            .with_context(|| bad_json(&plan.folder.join(&self.name)))?;
        plan.set(&self.name, Some(self.rewritten(&new)?))?;
        let own = self.own_hooks(&new, &ours);
        Ok((ours, own))
    }

    pub fn remove(&self, plan: &mut FilePlan, ours: &Additions) -> Result<Vec<String>> {
        let mut new = self.old.clone();
        settings::remove(&mut new, ours);
        let is_created = ours.containers.contains(&String::new());
        let is_emptied = new == self.host.blank_settings() && (is_created || ours.was.is_some());
        if self.text.is_none() {
            plan.set(&self.name, None)?;
        } else if is_emptied {
            let text = self.rewritten(&json!({}))?;
            match ours.was {
                Some(EmptySettings::Blank) => {
                    plan.set(&self.name, Some(json_edit::without_value(&text)))?
                }
                Some(EmptySettings::EmptyObject) => plan.set(&self.name, Some(text))?,
                None => plan.discard_json(&self.name, text)?,
            }
        } else if new != self.old {
            plan.set(&self.name, Some(self.rewritten(&new)?))?;
        }
        Ok(self.own_hooks(&new, &Additions::default()))
    }

    /// Stands in for a lost record. If our hooks are in the file, everything that is exactly as
    /// this version writes it is presumed to be ours.
    pub fn presumed(&self) -> Option<Additions> {
        let mut unwired = self.old.clone();
        settings::remove(
            &mut unwired,
            &Additions {
                hooks: self.host.wires(self.scope),
                ..Additions::default()
            },
        );
        if unwired == self.old {
            return None;
        }
        let in_a_new_file = Additions {
            containers: vec![String::new()],
            ..Additions::default()
        };
        let all = settings::add(
            self.host,
            self.scope,
            &mut self.host.blank_settings(),
            &in_a_new_file,
        );
        all.ok()
    }

    fn rewritten(&self, new: &Value) -> Result<String> {
        let text = json_edit::rewrite(self.text.as_deref().unwrap_or_default(), &self.old, new);
        let is_right = self
            .host
            .parse_settings(&text)
            .is_ok_and(|value| value == *new);
        ensure!(
            is_right,
            "cannot edit {} and keep the rest of it, so nothing was changed",
            self.name
        );
        Ok(text)
    }

    fn own_hooks(&self, file: &Value, ours: &Additions) -> Vec<String> {
        let wires = self.host.wires(self.scope).into_iter();
        let theirs =
            wires.filter(|wire| !ours.hooks.contains(wire) && settings::is_wired(file, wire));
        theirs
            .map(|wire| format!("{} at {}", wire.hook, wire.event))
            .collect()
    }
}
