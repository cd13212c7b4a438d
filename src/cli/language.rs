//! Picks the language of this process. Until it is picked, and so for all JSON, messages are in
//! English.

use harness_core::model::hook::HookInput;
use harness_core::model::messages;
use harness_gate::session::{Kit, Session, language};
use harness_gate::sys::project;

use super::session::acting;

pub fn speak_to(session: &Session) {
    messages::speak(language::of_session(session.id(), session.settings()));
}

/// For a hook that has something to say, and no session open.
pub fn speak_in_hook(kit: Kit, input: &HookInput) {
    let root = kit.host.root(input);
    messages::speak(language::of_project(&root, Some(&input.session)));
}

/// `named` is the value of `--session`.
pub fn speak_in_terminal(named: Option<&str>) {
    if let Ok(root) = project::root_for_terminal() {
        messages::speak(language::of_project(&root, acting(named).as_deref()));
    }
}
