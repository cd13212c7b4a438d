//! The user's own folders.

use std::env;
use std::path::PathBuf;

use harness_core::read::homes::Homes;

/// A variable that is set and not empty.
pub fn var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    var("HOME")
        .or_else(|| var("USERPROFILE"))
        .map(PathBuf::from)
}

/// The home folder under each name that it has here: as the variables give it, and behind any link.
pub fn homes() -> Homes {
    let mut homes = Homes::default();
    for home in ["HOME", "USERPROFILE"].into_iter().filter_map(var) {
        homes.add(&home);
        if let Ok(real) = dunce::canonicalize(&home) {
            homes.add(&real.to_string_lossy());
        }
    }
    homes
}

/// Where we keep what belongs to no project, since a project that the gate does not cover gets no
/// file.
pub fn state_folder() -> Option<PathBuf> {
    let base = var("XDG_STATE_HOME")
        .or_else(|| var("LOCALAPPDATA"))
        .map(PathBuf::from);
    Some(
        base.or_else(|| Some(home()?.join(".local/state")))?
            .join("harness"),
    )
}

/// All variables whose name and value are text.
pub fn variables() -> impl Iterator<Item = (String, String)> {
    env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

/// The path with the home folder in place of `~` or `$HOME` at its start, as a shell or `make`
/// spells them.
pub fn expand(path: &str) -> PathBuf {
    let below_home = ["~/", "$HOME/", "${HOME}/", "$(HOME)/"]
        .iter()
        .find_map(|start| path.strip_prefix(start));
    match below_home.zip(home()) {
        Some((rest, home)) => home.join(rest),
        None => PathBuf::from(path),
    }
}

/// As in `ru_RU.UTF-8`. Empty if none is set.
pub fn locale() -> String {
    let names = ["LC_ALL", "LC_MESSAGES", "LANG"];
    names.into_iter().find_map(var).unwrap_or_default()
}
