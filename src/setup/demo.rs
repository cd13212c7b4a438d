//! A short session through this binary's own hooks.

use anyhow::{Context, Result};
use harness_core::model::event::{Event, Release};
use harness_gate::host::wiring::{SettingsScope, Wiring};
use harness_gate::session::journal::Journal;
use harness_gate::session::journal::store::Store;
use harness_gate::sys::project::CONFIG_FILE;
use harness_gate::sys::scratch::{Interpreter, Scratch};

use super::rehearsal::{Rehearsal, RehearsalStep, WiredHook};

/// Two modules with a test each. They are shell scripts, so that the demo needs nothing installed.
const SHOP: [(&str, &str); 5] = [
    (CONFIG_FILE, "[gate]\nmode = \"auto\"\n"),
    ("prices.sh", "total() { echo $(($1 * $2)); }\n"),
    ("names.sh", "label() { echo \"$2 x $1\"; }\n"),
    (
        "test_prices.sh",
        ". ./prices.sh\n\
         [ \"$(total 2 3)\" = 6 ] && echo '1 passed, 0 failed' && exit\n\
         echo \"0 passed, 1 failed: 2 at 3 each came to $(total 2 3)\"\n\
         exit 1\n",
    ),
    (
        "test_names.sh",
        ". ./names.sh\n[ \"$(label tea 2)\" = '2 x tea' ] && echo '1 passed, 0 failed'\n",
    ),
];

/// An agent brings in a fault and runs the wrong test. The block names the right one, which shows
/// the fault.
fn play_the_wrong_test(rehearsal: &mut Rehearsal) -> Result<()> {
    rehearsal.write(&SHOP)?;
    rehearsal.prompt("Let total take a discount.")?;
    rehearsal.edit("prices.sh", "$1 * $2", "$1 * $2 - ${3:-1}")?;
    rehearsal.shell("sh test_names.sh")?;
    rehearsal.stop("Done. The tests pass.")?;
    rehearsal.shell("sh test_prices.sh")?;
    rehearsal.edit("prices.sh", "${3:-1}", "${3:-0}")?;
    rehearsal.shell("sh test_prices.sh")?;
    rehearsal.stop("Done. The tests pass.")
}

/// What happened, and the release that the journal holds at the end.
pub fn play(host: &dyn Wiring) -> Result<(Vec<RehearsalStep>, Release)> {
    let hooks = host
        .wires(SettingsScope::Project)
        .into_iter()
        .map(|wire| WiredHook {
            event: wire.event,
            command: format!("harness {}", wire.hook),
        });
    let mut rehearsal =
        Rehearsal::new(host, Scratch::new(true)?, Interpreter::OWN, hooks.collect());
    match Interpreter::OWN {
        // Without `sh` there is no language at hand whose tests the gate can find.
        Interpreter::Cmd => rehearsal.play()?,
        _ => play_the_wrong_test(&mut rehearsal)?,
    }
    let mut events = Vec::new();
    for store in Store::all(&rehearsal.scratch.project()) {
        events.extend(
            Journal::history(&store)?
                .into_iter()
                .flatten()
                .flat_map(|entry| entry.events),
        );
    }
    let release = events.into_iter().find_map(|event| match event {
        Event::Release(release) => Some(release),
        _ => None,
    });
    Ok((
        rehearsal.steps,
        release.context("the demo's session did not end in a release")?,
    ))
}
