//! Git's ignore rules, without starting git.
//!
//! Compiling a whole ignore file costs more than a hook may take, and nearly all of its patterns have a word in
//! them that the path lacks. So a pattern is compiled only when a path has its word.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git::Git;
use super::{files, user};
use crate::model::path;

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub struct Ignores {
    /// Outermost first.
    sheets: Vec<Arc<Sheet>>,
}

/// One ignore file.
struct Sheet {
    /// What to put before a path from the root, and how much to cut from it, to get one from the file's folder.
    prefix: String,
    cut: usize,
    patterns: Vec<Pattern>,
}

struct Pattern {
    line: String,
    word: String,
    compiled: OnceLock<Option<Gitignore>>,
}

impl Ignores {
    /// The rules that reach the root from above and from the user's own settings, and the root's own.
    pub fn at_root(root: &Path) -> Self {
        let mut ignores = Self::default();
        if let Some(git) = Git::around(root) {
            let prefix = git.prefix();
            for file in users_file().into_iter().chain([git.top.join(".git/info/exclude")]) {
                ignores.add(&file, &prefix, 0);
            }
            let above = [0].into_iter().chain(prefix.match_indices('/').map(|(at, _)| at + 1));
            for at in above.filter(|at| *at < prefix.len()) {
                ignores.add(&git.top.join(&prefix[..at]).join(".gitignore"), &prefix[at..], 0);
            }
        }
        ignores.enter(root, "");
        ignores
    }

    /// Adds the rules of `folder`'s own ignore file.
    pub fn enter(&mut self, root: &Path, folder: &str) {
        self.add(
            &root.join(folder).join(".gitignore"),
            "",
            if folder.is_empty() { 0 } else { folder.len() + 1 },
        );
    }

    fn add(&mut self, file: &Path, prefix: &str, cut: usize) {
        let Ok(Some(text)) = files::read_text(file) else { return };
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let pattern = |line: &str| Pattern {
            line: line.to_owned(),
            word: word_of(line).to_owned(),
            compiled: OnceLock::new(),
        };
        self.sheets.push(Arc::new(Sheet {
            prefix: prefix.to_owned(),
            cut,
            patterns: lines.map(pattern).collect(),
        }));
    }

    /// Whether an entry of the folder last entered is ignored.
    pub fn hide(&self, entry: &str, is_folder: bool) -> bool {
        let verdict = |sheet: &Arc<Sheet>| {
            let path = format!("{}{}", sheet.prefix, entry.get(sheet.cut..)?);
            sheet.patterns.iter().rev().find_map(|pattern| pattern.ignores(&path, is_folder))
        };
        self.sheets.iter().rev().find_map(verdict).unwrap_or(false)
    }

    /// Whether a file is ignored, by itself or with a folder above it. `self` are the rules at the root.
    pub fn hide_path(&self, root: &Path, file: &str) -> bool {
        let mut ignores = self.clone();
        for (end, _) in file.match_indices('/') {
            if ignores.hide(&file[..end], true) {
                return true;
            }
            ignores.enter(root, &file[..end]);
        }
        ignores.hide(file, false)
    }
}

impl Pattern {
    /// `None` if the pattern says nothing about the path.
    fn ignores(&self, path: &str, is_folder: bool) -> Option<bool> {
        if !path.contains(&self.word) || (self.line.ends_with('/') && !is_folder) {
            return None;
        }
        let compile = || GitignoreBuilder::new("").add_line(None, &self.line).ok()?.build().ok();
        let found = self.compiled.get_or_init(compile).as_ref()?.matched(path, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }
}

/// The longest stretch of a pattern that every matching path must hold.
fn word_of(pattern: &str) -> &str {
    if pattern.contains(['\\', '{']) {
        return "";
    }
    let outside_classes = pattern.trim_start_matches('!').split('[').enumerate();
    let literals = outside_classes
        .map(|(at, part)| if at == 0 { part } else { part.rsplit_once(']').map_or("", |(_, rest)| rest) });
    literals.flat_map(|part| part.split(['*', '?', '/'])).max_by_key(|word| word.len()).unwrap_or_default()
}

/// `core.excludesFile`, or git's default for it.
fn users_file() -> Option<std::path::PathBuf> {
    let home = user::home()?;
    let config = files::read_text(&home.join(".gitconfig")).ok().flatten().unwrap_or_default();
    let mut settings = config.lines().filter_map(|line| line.split_once('='));
    let set = settings.rfind(|(key, _)| key.trim().eq_ignore_ascii_case("excludesfile"));
    Some(match set.map(|(_, value)| value.trim().trim_matches('"')) {
        Some(value) if path::is_absolute(value) => value.into(),
        Some(value) => home.join(value.trim_start_matches("~/")),
        None => {
            user::var("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), Into::into).join("git/ignore")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_nest_and_negate_as_in_git() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path();
        for (file, text) in [
            (".git/info/exclude", "mine.py"),
            (".gitignore", "/app/gen/\r\n*.py[cod]\n*.tmp.js"),
            ("app/web/.gitignore", "!keep.tmp.js\n/dist"),
        ] {
            files::write(&top.join(file), text.as_bytes()).unwrap();
        }
        let root = top.join("app");
        let hidden = |file| Ignores::at_root(&root).hide_path(&root, file);
        for file in ["mine.py", "gen/a/b.rs", "a.pyc", "web/a.tmp.js", "web/dist/a.js"] {
            assert!(hidden(file), "{file}");
        }
        for file in ["a.py", "src/gen/a.rs", "gen", "web/keep.tmp.js", "dist/a.js"] {
            assert!(!hidden(file), "{file}");
        }
    }
}
