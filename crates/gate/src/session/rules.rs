//! The rules that a session is held to: the configured ones, unless the session itself has loosened
//! them.

use harness_core::model::change::Kind;
use harness_core::model::event::{Event, Rules};
use harness_core::model::settings::{Check, Mode, Settings};
use harness_core::read::change::Content;
use harness_core::read::secrets;

use super::Session;
use crate::check::checker::kind_of;
use crate::config::loosening;

impl Session {
    fn rules(&self) -> &Rules {
        match &self.ledger().granted {
            Some(granted) if !self.loosened_keys().is_empty() => granted,
            _ => &self.configured,
        }
    }

    pub(super) fn loosened_keys(&self) -> Vec<&'static str> {
        match (&self.ledger().granted, &self.ledger().rewritten) {
            (Some(granted), Some(rewritten)) if self.is_configured_as(rewritten) => {
                loosening::between(granted, rewritten)
            }
            _ => Vec::new(),
        }
    }

    /// The journal holds the rules with their secrets masked.
    fn is_configured_as(&self, recorded: &Rules) -> bool {
        *recorded == self.configured
            || secrets::masked(&self.configured).ok() == secrets::masked(recorded).ok()
    }

    /// The check with its command as it is written in the settings, where the check in force comes
    /// from the journal.
    pub fn unmasked<'a>(&'a self, check: &'a Check) -> &'a Check {
        let masked = secrets::masked(check).ok();
        let mut written = self.configured.settings.checks.iter();
        written
            .find(|written| secrets::masked(written).ok() == masked)
            .unwrap_or(check)
    }

    pub fn settings(&self) -> &Settings {
        &self.rules().settings
    }

    /// Whether the gate covers all code. Whoever accepts a contract asks for that.
    pub fn is_adopted(&self) -> bool {
        self.rules().adopted || self.ledger().last_contract().is_some()
    }

    pub fn is_off(&self) -> bool {
        self.settings().gate.mode == Some(Mode::Off)
    }

    /// Whether the gate follows this session. Until it does, nothing may be written into the
    /// project.
    pub fn is_watched(&self) -> bool {
        !self.is_off() && (self.is_adopted() || self.journal.exists())
    }

    /// The event to record, if the settings are not the ones last recorded.
    pub fn settings_event(&self, by_session: impl FnOnce() -> bool) -> Option<Event> {
        let ledger = self.ledger();
        let recorded = ledger.rewritten.as_deref().or(ledger.granted.as_deref());
        if recorded.is_some_and(|rules| self.is_configured_as(rules)) {
            return None;
        }
        Some(Event::Settings {
            rules: Box::new(self.configured.clone()),
            by_session: recorded.is_some() && by_session(),
        })
    }

    /// What the gate takes a file for. `None` if the gate does not follow the file.
    pub fn kind_of(&self, file: &str, content: &Content) -> Option<Kind> {
        let kind = kind_of(self.kit.checker, &self.root, file, content, self.settings())?;
        (kind.needs_a_release() || self.is_adopted()).then_some(kind)
    }
}
