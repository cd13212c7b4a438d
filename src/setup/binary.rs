//! Tells our `harness` from other makers' programs of that name, such as Harness.io's CLI.

use std::env;
use std::path::Path;
use std::time::Duration;

use harness_gate::sys::process;

/// Whether this is what some release of ours prints for `--help`. Its `--version` would not tell.
pub fn is_our_help(help: &str) -> bool {
    help.contains("gate-check") && help.contains("stop-verify")
}

/// Whether the first `harness` on the `PATH` is ours.
pub fn is_on_path() -> bool {
    let Some(found) = process::find_on_path("harness") else {
        return false;
    };
    if let (Ok(found), Ok(own)) = (found.canonicalize(), env::current_exe())
        && found == own
    {
        return true;
    }
    process::shell("harness --help", Path::new("."), Duration::from_secs(10))
        .is_ok_and(|ended| is_our_help(&ended.output))
}
