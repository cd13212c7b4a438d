//! What is wrong with how the hooks are wired.

use harness_gate::host::Host;
use harness_gate::host::wiring::{SettingsScope, Wired};

use super::SetupFault;

pub fn faults(host: &dyn Host, wired: &[Wired]) -> Vec<SetupFault> {
    let mut faults = Vec::new();
    let mut missing = Vec::new();
    let mut twice = Vec::new();
    let mut files = Vec::new();
    for ours in host.wires(SettingsScope::Project) {
        let name = format!("{} at {}", ours.hook, ours.event);
        let copies: Vec<&Wired> = wired
            .iter()
            .filter(|copy| copy.wire.event == ours.event && copy.wire.hook == ours.hook)
            .collect();
        let Some(first) = copies.first() else {
            if !ours.is_optional() {
                missing.push(name);
            }
            continue;
        };
        if runs_twice(&copies) {
            twice.push(ours.hook.clone());
            files.extend(copies.iter().map(|copy| copy.file.clone()));
        }
        if copies.iter().all(|copy| copy.detached) {
            faults.push(SetupFault::Detached {
                file: first.file.clone(),
                hook: name.clone(),
            });
        }
        let mut tools = first.blind_to.clone();
        tools.retain(|tool| copies.iter().all(|copy| copy.blind_to.contains(tool)));
        if !tools.is_empty() {
            faults.push(SetupFault::NarrowMatcher {
                file: first.file.clone(),
                hook: name,
                tools,
            });
        }
    }
    files.sort_unstable();
    files.dedup();
    twice.dedup();
    if !missing.is_empty() {
        faults.push(SetupFault::NotWired {
            host: host.name(),
            hooks: missing,
        });
    }
    if !twice.is_empty() {
        faults.push(SetupFault::WiredTwice {
            hooks: twice,
            files,
        });
    }
    faults
}

/// Whether these copies of one hook make it run more than once for an event.
fn runs_twice(copies: &[&Wired]) -> bool {
    let [first, others @ ..] = copies else {
        return false;
    };
    // The two Stop commands agree between them which one answers.
    let stop_verifies = copies
        .iter()
        .filter(|copy| copy.wire.command.contains("stop-verify"));
    if copies.len() == 2 && stop_verifies.count() == 1 {
        return false;
    }
    // The client runs equal commands once, even from two settings files. A plugin's copy runs apart
    // from those.
    others
        .iter()
        .any(|copy| copy.wire.command != first.wire.command || copy.runs_apart)
}
