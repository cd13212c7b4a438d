//! The flags that every command about a session has.

use std::path::PathBuf;

use anyhow::Result;
use harness_core::model::messages::say;
use harness_gate::session::Session;
use harness_gate::session::assess::Assessment;
use harness_gate::session::find;
use harness_gate::sys::project;
use serde_json::json;

use super::kit;
use super::{Exit, language, term};

#[derive(clap::Args)]
pub struct SessionArgs {
    /// The session, or the start of its id; by default the one this runs in, or the live one
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl SessionArgs {
    pub fn find(&self) -> Result<Option<Session>> {
        self.pick_language();
        Session::find(kit(), self.session.as_deref())
    }

    pub fn pick_language(&self) {
        if !self.json {
            language::speak_in_terminal(self.session.as_deref());
        }
    }

    /// The session, if it has pending files.
    pub fn pending(&self) -> Result<Option<(Session, Assessment)>> {
        let Some(session) = self.find()? else {
            return Ok(None);
        };
        let assessment = Assessment::by_hand(&session);
        Ok(assessment.is_open().then_some((session, assessment)))
    }

    /// The answer of a command that found nothing to do. `field` is where its JSON would have had
    /// the result.
    pub fn nothing_pending(&self, field: &str) -> Result<Exit> {
        self.print(&json!({ field: null }), || {
            say!("nothing-pending").to_owned()
        })?;
        Ok(Exit::Fine)
    }

    pub fn print(&self, json: &serde_json::Value, text: impl FnOnce() -> String) -> Result<()> {
        if self.json {
            return term::json(json);
        }
        term::out(&text());
        Ok(())
    }
}

/// The session that a command acts for: the one named, or the one it runs in. `None` is a plain
/// terminal.
pub fn acting(named: Option<&str>) -> Option<String> {
    let Some(id) = named else {
        return kit().host.current_session();
    };
    let whole_id = project::working_folder().and_then(|here| find::whole_id(&here, id));
    // A flow may be confirmed for a session that has no journal yet.
    Some(whole_id.unwrap_or_else(|_| id.to_owned()))
}

/// The session's project, or without a session the project around the working folder.
pub fn project_root(session: Option<&Session>) -> Result<PathBuf> {
    match session {
        Some(session) => Ok(session.root.clone()),
        None => project::root_for_terminal(),
    }
}
