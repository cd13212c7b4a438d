//! What is wrong with a session's settings or journal, which the person is told once.

use harness_core::model::event::Event;
use harness_core::model::messages::english;

use super::Session;

#[derive(Debug, PartialEq)]
pub enum Notice {
    BrokenConfig(Vec<String>),
    /// The session loosened these keys.
    Loosened(Vec<&'static str>),
    /// So many lines of the journal cannot be read.
    Damaged(u32),
    /// The journal was removed in mid-session, as `git clean -x` does.
    Lost,
}

impl Session {
    /// Whether the journal is not the one that the session began with, as after `git clean -x`.
    pub(super) fn has_lost_its_journal(&self) -> bool {
        self.shelf
            .journal()
            .is_some_and(|began| self.ledger().first_at != Some(began))
    }

    pub fn trouble(&self) -> Option<String> {
        let what = match self.journal.damaged() as usize {
            0 if self.has_lost_its_journal() => english!("warning.journal-removed").to_owned(),
            0 => return None,
            lines => english!("warning.journal-damaged", count = lines),
        };
        let journal = self.journal.store.journal();
        Some(english!("warning.journal", file = journal.display(), what))
    }

    /// What the person has yet to be told. It goes on record as told.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        let mut notices = self.notices();
        notices.retain(|notice| !self.ledger().notices.contains(&self.key_of(notice)));
        let events = notices.iter().map(|notice| Event::Notice {
            text: self.key_of(notice),
        });
        let events = events.collect();
        // If this cannot be recorded the person is told again, which is the lesser fault.
        let _ = self.journal.append(None, events);
        notices
    }

    fn notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        if !self.config_problems.is_empty() {
            notices.push(Notice::BrokenConfig(self.config_problems.clone()));
        }
        let loosened = self.loosened_keys();
        if !loosened.is_empty() {
            notices.push(Notice::Loosened(loosened));
        }
        if self.journal.damaged() > 0 {
            notices.push(Notice::Damaged(self.journal.damaged()));
        } else if self.has_lost_its_journal() {
            notices.push(Notice::Lost);
        }
        notices
    }

    fn key_of(&self, notice: &Notice) -> String {
        match notice {
            Notice::BrokenConfig(problems) => format!("config: {}", problems.join("; ")),
            Notice::Loosened(keys) => format!("loosened: {}", keys.join(", ")),
            Notice::Damaged(lines) => format!("damaged: {lines}"),
            Notice::Lost => format!("lost: {:?}", self.shelf.journal()),
        }
    }
}
