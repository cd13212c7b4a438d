//! Makes text fit for a pull request: no secret, no home path and no path of the project's folder.

use std::path::Path;

use harness_core::model::path;
use harness_core::read::homes::Homes;
use harness_core::read::secrets;
use harness_gate::sys::user;

pub struct Privacy<'a> {
    root: &'a Path,
    homes: Homes,
}

impl<'a> Privacy<'a> {
    pub fn of(root: &'a Path) -> Self {
        let mut homes = user::homes();
        homes.learn_from(&root.to_string_lossy());
        Self { root, homes }
    }

    pub fn text(&self, text: &str) -> String {
        self.masked_text(&secrets::mask(text))
    }

    /// For a sentence whose values were masked before it was put together.
    pub fn masked_text(&self, text: &str) -> String {
        if self.root.parent().is_none() {
            return self.homes.hide(text);
        }
        let root = self.root.to_string_lossy();
        let text = from_root(text, &root);
        self.homes.hide(&from_root(&text, &path::join("", &root)))
    }

    /// For the name of a file or a branch.
    pub fn name(&self, name: &str) -> String {
        self.homes.hide(name)
    }
}

/// The text with `.` for the project's folder. `/work/app2` and `src/app` do not name the folders
/// `/work/app` and `/app`.
fn from_root(text: &str, root: &str) -> String {
    let mut short = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices(root) {
        let end = at + root.len();
        if !text[..at].ends_with(is_name_char) && !text[end..].starts_with(is_name_char) {
            short.push_str(&text[copied..at]);
            short.push('.');
            copied = end;
        }
    }
    short + &text[copied..]
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}
