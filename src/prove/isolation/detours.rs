//! Rewrites paths into the user's folders as paths into their stand-ins in the scratch folder.

use std::path::{Path, PathBuf};

use harness_gate::sys::{files, user};

#[derive(Default)]
pub struct Detours {
    /// Each real folder, without links, and its stand-in.
    pairs: Vec<(PathBuf, PathBuf)>,
}

impl Detours {
    pub fn add(&mut self, real: &Path, stand_in: &Path) {
        self.pairs.push((real.to_owned(), stand_in.to_owned()));
    }

    /// The stand-in for a path without links, if the path is in one of the real folders.
    pub fn stand_in(&self, path: &Path) -> Option<PathBuf> {
        self.pairs.iter().find_map(|(real, stand_in)| {
            let inner = path.strip_prefix(real).ok()?;
            Some(stand_in.components().chain(inner.components()).collect())
        })
    }

    /// Rewrites every path in the text that resolves into a real folder, also through a link or
    /// `~`.
    pub fn rewrite(&self, text: &str) -> String {
        let mut rewritten = self.rewrite_exact(text);
        for (spelling, path) in paths_in(&rewritten.clone()) {
            if let Some(stand_in) = self.stand_in(&files::real_path(&path)) {
                let end = if spelling.ends_with('/') { "/" } else { "" };
                rewritten = replace_path(
                    &rewritten,
                    spelling,
                    &format!("{}{end}", stand_in.display()),
                );
            }
        }
        rewritten
    }

    /// Rewrites only the real folders' own spellings, which needs no look at the disk.
    pub fn rewrite_exact(&self, text: &str) -> String {
        let mut rewritten = text.to_owned();
        for (real, stand_in) in &self.pairs {
            for (old, new) in spellings(real).iter().zip(&spellings(stand_in)) {
                if rewritten.contains(old) {
                    rewritten = replace_path(&rewritten, old, new);
                }
            }
        }
        rewritten
    }

    pub fn is_named_in(&self, bytes: &[u8]) -> bool {
        let mut names = self.pairs.iter().flat_map(|(real, _)| spellings(real));
        names.any(|name| memchr::memmem::find(bytes, name.as_bytes()).is_some())
    }
}

/// The ways to write a path: as it is, with forward slashes, in a URL, and in a string with
/// escapes.
fn spellings(path: &Path) -> [String; 4] {
    let plain = path.to_string_lossy().into_owned();
    let forward = plain.replace('\\', "/");
    let in_url = forward.replace(' ', "%20");
    let escaped = plain.replace('\\', r"\\");
    [plain, forward, in_url, escaped]
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

/// `/work/shop` is no part of `/work/shop-2` or of `/old/work/shop`, but is one of `-I/work/shop`.
fn replace_path(text: &str, old: &str, new: &str) -> String {
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(old) {
        let end = start + old.len();
        let before_name = text[..start].trim_end_matches(is_in_a_name);
        let starts_earlier = before_name.len() < start && before_name.ends_with(['/', '\\']);
        let goes_on = !old.ends_with('/') && text[end..].starts_with(is_in_a_name);
        if !starts_earlier && !goes_on {
            replaced += &text[copied..start];
            replaced += new;
            copied = end;
        }
    }
    replaced + &text[copied..]
}

fn is_separator(c: char) -> bool {
    "\n\r\t;=,\"'?<>|&".contains(c) || (c == ':' && cfg!(unix))
}

/// The absolute paths in a variable, a command or a settings file, each with its spelling there.
pub fn paths_in(text: &str) -> Vec<(&str, PathBuf)> {
    let mut found = Vec::new();
    for part in text.split(is_separator) {
        // A blank may be part of a name, or stand between two.
        let whole = Some(part).filter(|part| part.contains(' ') && Path::new(part).exists());
        for word in whole.into_iter().chain(part.split(' ')) {
            // A URL such as `sqlite:////srv/dev.db` has more slashes than its path.
            let word = &word[(word.len() - word.trim_start_matches('/').len()).saturating_sub(1)..];
            let path = user::expand(word);
            if path.is_absolute() && word.len() > 1 {
                found.push((word, path));
            }
        }
    }
    found
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn rewritten(real: &Path, text: &str) -> String {
        let mut detours = Detours::default();
        detours.add(real, Path::new("/copy"));
        detours.rewrite(text)
    }

    #[test]
    fn a_path_is_led_wherever_it_stands_in_a_value() {
        let shop = Path::new("/work/my shop");
        assert_eq!(
            rewritten(shop, "sqlite:////work/my shop/dev.db"),
            "sqlite:////copy/dev.db"
        );
        assert_eq!(
            rewritten(shop, "file:///work/my%20shop?mode=rw"),
            "file:///copy?mode=rw"
        );
        assert_eq!(
            rewritten(shop, "/bin:/work/my shop/bin -I/work/my shop"),
            "/bin:/copy/bin -I/copy"
        );
    }

    #[test]
    fn a_longer_path_is_another_folder() {
        let text = "/work/shop-2 /old/work/shop";
        assert_eq!(rewritten(Path::new("/work/shop"), text), text);
    }

    #[test]
    fn a_path_through_a_link_is_led_too() {
        let scratch = tempfile::tempdir().unwrap();
        let real = scratch.path().canonicalize().unwrap().join("shop");
        let link = scratch.path().join("alias");
        std::fs::create_dir(&real).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        assert_eq!(
            rewritten(&real, &format!("sqlite:///{}/new.db", link.display())),
            "sqlite:////copy/new.db"
        );
    }
}
