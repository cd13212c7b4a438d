//! Offers a settings file of comments when a 1C file first changes in a project that was never set
//! up.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use harness_gate::config::TEMPLATE;
use harness_gate::sys::project::{CONFIG_FILE, ONEC_CONFIG_FILE, STATE_FOLDER};
use harness_gate::sys::{files, user};

/// While one of these marker files exists, a deleted settings file is not created again.
const OFFERED: &str = "config-offered";
const OFFERED_BY_THE_PLUGIN: &str = "qg-config-init.json";

/// Returns whether the settings file was created. The state folder must exist.
pub fn offer_config(root: &Path) -> Result<bool> {
    let plugin_state = user::var("QG_STATE_DIR").unwrap_or_else(|| ".claude/.state".to_owned());
    // Creating the marker is atomic, so of two hooks that race only one goes on.
    let is_first = File::create_new(root.join(STATE_FOLDER).join(OFFERED)).is_ok();
    let existing_setup = [
        root.join(CONFIG_FILE),
        root.join(ONEC_CONFIG_FILE),
        root.join(plugin_state).join(OFFERED_BY_THE_PLUGIN),
    ];
    if !is_first
        || existing_setup
            .iter()
            .any(|file| file.symlink_metadata().is_ok())
    {
        return Ok(false);
    }
    files::write(&root.join(CONFIG_FILE), TEMPLATE.as_bytes())?;
    Ok(true)
}
