//! The language in which the person is spoken to: by the settings, by the session's prompts, or by
//! the locale.

use std::path::Path;

use harness_core::model::control::Control;
use harness_core::model::messages::MessageLanguage::{self, English, Russian};
use harness_core::model::settings::{LanguageChoice, Settings};

use super::hints::prompt;
use super::journal::shelf::TERMINAL;
use super::journal::store::Store;
use crate::config::sources;
use crate::sys::{once, user};

/// A mark in the user's state folder, since a project that the gate does not cover yet gets no
/// file.
const WRITES_RUSSIAN: &str = "russian";

/// Notes the language of a prompt. One that shows none leaves the session's as it is.
pub fn hear(session: &str, text: &str) {
    if !prompt::is_typed(text) || Control::typed(text).is_some() {
        return;
    }
    if prompt::language(text) == Russian {
        // Without the mark the person is spoken to in English, and nothing else is lost.
        let _ = once::claim(session, WRITES_RUSSIAN);
    } else if prompt::is_english_prose(text) {
        once::give_up(session, WRITES_RUSSIAN);
    }
}

pub fn of_session(session: &str, settings: &Settings) -> MessageLanguage {
    chosen(settings).unwrap_or_else(|| russian_if(once::is_claimed(session, WRITES_RUSSIAN)))
}

/// With no session named, the project's latest one stands in.
pub fn of_project(root: &Path, session: Option<&str>) -> MessageLanguage {
    let settings = sources::load(root).settings;
    let store = match session {
        Some(id) => Some(Store::of(root, id)),
        None => Store::all(root)
            .into_iter()
            .filter(|store| store.name != TERMINAL)
            .max_by_key(Store::written_at),
    };
    match store {
        Some(store) => of_session(&store.name, &settings),
        None => chosen(&settings).unwrap_or_else(|| russian_if(user::locale().starts_with("ru"))),
    }
}

fn chosen(settings: &Settings) -> Option<MessageLanguage> {
    match settings.messages.language {
        LanguageChoice::Auto => None,
        LanguageChoice::En => Some(English),
        LanguageChoice::Ru => Some(Russian),
    }
}

fn russian_if(is_russian: bool) -> MessageLanguage {
    if is_russian { Russian } else { English }
}
