//! After `--remove`: the copies of files that sessions kept go only where no hook is left to read
//! them.

use std::path::Path;

use harness_gate::host::Host;
use harness_gate::session::journal::shelf::Shelf;
use harness_gate::session::journal::upkeep;

use crate::setup::may_have_hooks;

pub fn clear_if_unwired(hosts: &[&dyn Host], root: &Path) {
    if !may_be_wired(hosts, root) {
        upkeep::remove_contents(root);
    }
}

pub fn clear_in_unwired_projects(hosts: &[&dyn Host]) {
    for shelf in Shelf::all() {
        // A live session whose project is not where it was may have been moved, with its hooks.
        let may_have_moved = !shelf.root().exists() && shelf.journal().is_some();
        if !may_have_moved && !may_be_wired(hosts, shelf.root()) {
            shelf.clear();
        }
    }
}

/// Whether any host, in any scope or by a plugin, may start a hook in the project.
fn may_be_wired(hosts: &[&dyn Host], root: &Path) -> bool {
    hosts.iter().any(|host| may_have_hooks(&host.survey(root)))
}
