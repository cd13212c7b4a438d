//! What was made easier, and what was deferred, disclosed or left open, as far as it is about the
//! final content.

use anyhow::Result;
use harness_core::model::activity::GitDeed;
use harness_core::model::change::Kind;
use harness_core::model::event::{DeferredBy, Event, GapKind, Release, ReleasedBy};
use harness_core::model::finding::{Easing, Finding};
use harness_core::model::messages::english;
use harness_core::model::settings::Settings;
use harness_core::model::text;
use harness_core::order;
use harness_core::read::change::FileChange;
use harness_core::read::inventory;
use harness_core::read::{secrets, shell};
use harness_gate::session::branch::history::{DatedEvent, SessionHistory};
use harness_gate::session::branch::joint_ledger::{JudgedContent, files_as_changed};
use harness_gate::session::branch::{Branch, contracts};
use harness_gate::session::journal::lines;
use serde::Serialize;

use super::evidence;
use super::privacy::Privacy;

#[derive(PartialEq, Serialize)]
pub struct OpenItem {
    pub kind: &'static str,
    pub text: String,
}

pub struct Notes<'a> {
    privacy: &'a Privacy<'a>,
    pub eased: Vec<String>,
    pub open: Vec<OpenItem>,
}

impl<'a> Notes<'a> {
    pub fn new(privacy: &'a Privacy<'a>) -> Self {
        Self {
            privacy,
            eased: Vec::new(),
            open: Vec::new(),
        }
    }

    /// A finding names only the first few tests of a file, and has one line. The page gives each
    /// test its own.
    pub fn add_finding(&mut self, finding: &Finding, changes: &[FileChange]) {
        let eased = finding.eased.as_ref().filter(|eased| eased.tests.len() > 1);
        let Some(eased) = eased else {
            let message = secrets::mask(&finding.message);
            return self.add_eased(&format!("{}:{}: {message}", finding.path, finding.line));
        };
        let change = changes.iter().find(|change| change.path == finding.path);
        let present = change.map_or(Vec::new(), |change| {
            inventory::tests(&change.code_diff().after)
        });
        for name in &eased.tests {
            let skipped = present
                .iter()
                .find(|test| test.name == name && test.skipped);
            let line = skipped.map_or(finding.line, |test| test.line);
            let tests = english!(
                "eased.one-test",
                name = format!("`{}`", secrets::mask(name))
            );
            let message = match eased.how {
                Easing::Deleted => english!("eased.deleted", tests),
                _ => english!("eased.skipped", tests),
            };
            self.add_eased(&format!("{}:{line}: {message}", finding.path));
        }
    }

    pub fn add_uncompiled(&mut self, modules: &[String]) {
        if !modules.is_empty() {
            self.add_open("not compiled", &text::list(modules, 10));
        }
    }

    pub fn add_records(
        &mut self,
        histories: &[SessionHistory],
        branch: &Branch,
        content: &JudgedContent,
    ) -> Result<()> {
        let mut records: Vec<&DatedEvent> = Vec::new();
        for history in histories {
            let events = history.events.iter();
            records.extend(events.filter(|dated| is_current(history, dated, branch, content)));
        }
        order::sort_by_key(&mut records, |dated| dated.time);
        for dated in records {
            self.add_event(&lines::masked(&dated.event)?);
        }
        let unreadable: usize = histories
            .iter()
            .map(|history| history.unreadable_lines)
            .sum();
        if unreadable > 0 {
            self.add_open(
                "unreadable",
                &english!("notes.unreadable", count = unreadable),
            );
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Event) {
        match event {
            Event::Deferral(deferral) => {
                let kind = match deferral.by {
                    DeferredBy::Command => "deferred",
                    DeferredBy::Disclosure => "disclosed",
                    DeferredBy::Cap => "capped",
                };
                self.add_open(kind, &deferral.reason);
            }
            Event::Release(release) => {
                if event.is_by_hand() {
                    self.add_open("accepted", &reason_and_gaps(release));
                }
                for part in evidence::not_verified(release) {
                    self.add_open("not verified", &part);
                }
                for part in evidence::taken_on_trust(release) {
                    self.add_open("on the agent's word", &part);
                }
            }
            Event::Cancel { file } => self.add_open("cancelled", &english!("notes.contract", file)),
            // The command is not shown, since it holds a commit's message.
            Event::Bypass { command } if is_a_push(command) => {
                self.add_eased(english!("notes.push-bypass"));
            }
            Event::Bypass { .. } => self.add_eased(english!("notes.commit-bypass")),
            Event::Told { causes, kinds, .. } => {
                for (cause, kind) in causes.iter().zip(kinds) {
                    self.add_notice(cause, *kind);
                }
            }
            _ => {}
        }
    }

    /// The other kinds of notice show in the change itself, or in another record.
    fn add_notice(&mut self, cause: &str, kind: GapKind) {
        match kind {
            GapKind::AlteredCheck => self.add_eased(cause),
            GapKind::Flaky | GapKind::Untrue => self.add_open("told", cause),
            _ => {}
        }
    }

    fn add_eased(&mut self, text: &str) {
        let text = self.privacy.masked_text(text);
        if !self.eased.contains(&text) {
            self.eased.push(text);
        }
    }

    fn add_open(&mut self, kind: &'static str, text: &str) {
        let text = self.privacy.masked_text(text);
        let item = OpenItem { kind, text };
        if !self.open.contains(&item) {
            self.open.push(item);
        }
    }
}

/// Whether the event is about some code of the branch as it is now.
fn is_current(
    history: &SessionHistory,
    dated: &DatedEvent,
    branch: &Branch,
    content: &JudgedContent,
) -> bool {
    let mut names: Vec<String> = match &dated.event {
        Event::Deferral(deferral) => deferral.files.clone(),
        Event::Release(release) if release.by != ReleasedBy::Receipts => {
            release.files.keys().cloned().collect()
        }
        Event::Told { causes, .. } if causes.is_empty() => return false,
        Event::Told { files, .. } if files.is_empty() => {
            return contracts::is_final_at(history, dated.at, branch, content);
        }
        Event::Told { files, .. } => files.clone(),
        Event::Cancel { .. } | Event::Bypass { .. } => {
            let mut names: Vec<String> = history.ledger.files.keys().cloned().collect();
            names.retain(|name| history.last_change(name, dated.at).is_some());
            names
        }
        _ => return false,
    };
    names.retain(|name| {
        let file = history.ledger.files.get(name);
        file.is_none_or(|file| file.kind != Kind::Text)
    });
    !files_as_changed(history, dated.at, &names, &branch.changes).is_empty()
}

fn reason_and_gaps(release: &Release) -> String {
    let parts = release.reason.iter().chain(&release.gaps);
    parts.cloned().collect::<Vec<_>>().join("; ")
}

fn is_a_push(command: &str) -> bool {
    let plan = shell::plan_anywhere(command, &Settings::default());
    let mut attempts = plan.steps.iter().flat_map(|step| &step.git_attempts);
    attempts.any(|attempt| attempt.deed == GitDeed::Push)
}
