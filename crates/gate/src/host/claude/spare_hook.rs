//! A hook that both the plugin and a settings file wire is started twice. The plugin's copy stands
//! down.

use std::path::Path;

use harness_core::model::hook::{HookEvent, HookInput};
use harness_core::read::json_edit;

use super::PROJECT_VARIABLE;
use super::survey::PLUGIN_VARIABLE;
use super::wiring::{self, LOCAL_FILE, SHARED_FILE};
use crate::sys::{files, once, user};

const SETTINGS_RUN: &str = "wired";

/// Whether this process is the plugin's copy of a hook that the settings run as well.
///
/// A settings file alone proves nothing: the client can be told to ignore the file, and then both
/// copies would be silent. So at the start of a session, the settings' copy leaves a marker to show
/// that it runs.
pub fn is_spare(hook: &str, payload: &HookInput) -> bool {
    if user::var(PLUGIN_VARIABLE).is_none() {
        if matches!(payload.event, HookEvent::SessionStart { .. }) {
            // Without the marker both copies run, which is only slower.
            let _ = once::claim(&payload.session, SETTINGS_RUN);
        }
        return false;
    }
    once::is_claimed(&payload.session, SETTINGS_RUN)
        && is_wired_in_settings(hook, &payload.event_name)
}

fn is_wired_in_settings(hook: &str, event: &str) -> bool {
    let mut paths = Vec::new();
    if let Some(root) = user::var(PROJECT_VARIABLE) {
        let folder = Path::new(&root).join(".claude");
        paths.extend([folder.join(SHARED_FILE), folder.join(LOCAL_FILE)]);
    }
    paths.extend(super::user_folder().map(|folder| folder.join(SHARED_FILE)));
    for path in paths {
        if let Ok(Some(text)) = files::read_text(&path)
            && let Ok(settings) = json_edit::parse(&text)
            && wiring::is_wired_in_full(&settings, event, hook)
        {
            return true;
        }
    }
    false
}
