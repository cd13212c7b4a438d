//! Paths as text. Transcripts come from other machines and other systems, so `std::path` would
//! misread them.

use std::borrow::Cow;

/// Whether the path starts at a root: `/`, `\` or a drive.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', rest @ ..] if letter.is_ascii_alphabetic() && matches!(rest, [] | [b'/' | b'\\', ..]))
}

pub fn is_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with(r"\\") || path.starts_with("//")
}

/// `path` as seen from the folder `base`, with `/` and without `.` and `..`.
pub fn join(base: &str, path: &str) -> String {
    let base = without_verbatim_mark(base);
    let path = without_verbatim_mark(path);
    let whole = match path.as_bytes() {
        // Git Bash writes `C:\work` as `/c/work`.
        [b'/', letter, rest @ ..]
            if has_drive(base)
                && letter.is_ascii_alphabetic()
                && matches!(rest, [] | [b'/', ..]) =>
        {
            format!("{}:{}", char::from(*letter), &path[2..])
        }
        _ if is_absolute(path) || base.is_empty() => path.to_owned(),
        _ => [base.trim_end_matches('/'), "/", path].concat(),
    };
    if is_normal(&whole) {
        return whole;
    }
    let windows = is_windows(&whole);
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split(|c| c == '/' || (windows && c == '\\')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if is_absolute(&whole) => {}
            part => parts.push(part),
        }
    }
    let lead = match (windows, has_drive(&whole)) {
        (true, false) => "//",
        (false, _) if whole.starts_with('/') => "/",
        _ => "",
    };
    [lead, &parts.join("/")].concat()
}

fn without_verbatim_mark(mut path: &str) -> &str {
    while let Some(rest) = path.strip_prefix(r"\\?\") {
        path = rest;
    }
    path
}

/// Whether [`join`] would leave the path as it is, as it does most.
fn is_normal(path: &str) -> bool {
    let bytes = path.as_bytes();
    (path.starts_with('/') || !starts_oddly(bytes))
        && !memchr::memchr2_iter(b'/', b'\\', bytes)
            .any(|at| bytes[at] == b'\\' || starts_oddly(&bytes[at + 1..]))
}

/// Whether the path's first part is empty, `.` or `..`.
fn starts_oddly(path: &[u8]) -> bool {
    matches!(path, [] | [b'/', ..] | [b'.'] | [b'.', b'.' | b'/', ..])
}

/// `path` from `root` on: empty for the root itself, `None` outside it. Windows paths match in any
/// case.
pub fn within(root: &str, path: &str) -> Option<String> {
    let path = join(root, path);
    let root = if is_normal(root) {
        Cow::Borrowed(root)
    } else {
        Cow::Owned(join("", root))
    };
    let (head, rest) = path.split_at_checked(root.trim_end_matches('/').len())?;
    let same = head == root.trim_end_matches('/')
        || (is_windows(&root) && head.to_lowercase() == root.to_lowercase());
    let rest = if rest.is_empty() {
        rest
    } else {
        rest.strip_prefix('/')?
    };
    same.then(|| rest.to_owned())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder that holds `path`; empty at the top.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The extension in lower case; empty if there is none.
pub fn extension(path: &str) -> String {
    match file_name(path).rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => extension.to_ascii_lowercase(),
        _ => String::new(),
    }
}

/// Whether `path` is `folder` or lies below it. The empty folder is the root.
pub fn is_below(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `file` is the path `pattern`, lies below it or matches it as a glob.
pub fn is_covered(file: &str, pattern: &str) -> bool {
    let start = pattern.split_once(['*', '?']);
    let end = pattern.rsplit_once(['*', '?']);
    let (Some((start, _)), Some((_, end))) = (start, end) else {
        return is_below(file, pattern);
    };
    file.strip_prefix(start)
        .is_some_and(|rest| rest.ends_with(end))
}

/// The path of a URL as the system spells it: `/c:/work` is `c:/work`.
pub fn of_url(path: &str) -> &str {
    path.strip_prefix('/')
        .filter(|rest| is_windows(rest))
        .unwrap_or(path)
}

/// Whether `spelled` is the path, or its last parts: `b/c.py` and `c.py` both spell `a/b/c.py`.
pub fn is_spelled(path: &str, spelled: &str) -> bool {
    let rest = path.strip_suffix(spelled.trim_start_matches("./"));
    rest.is_some_and(|folders| folders.is_empty() || folders.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(root: &str, path: &str, expected: Option<&str>) {
        assert_eq!(within(root, path).as_deref(), expected);
    }

    #[test]
    fn paths_are_taken_from_the_root() {
        check("/work/app", "/work/app/src/../a.rs", Some("a.rs"));
        check("/work/app/", "./src//a.rs", Some("src/a.rs"));
        check("/work/app", "/work/app", Some(""));
        check("/", "/a.rs", Some("a.rs"));
        check("/work/app", "/work/application/a.rs", None);
        check("/work/app", "../a.rs", None);
        check("/work/app", "/Work/app/a.rs", None);
    }

    #[test]
    fn windows_paths_match_in_any_spelling() {
        check(
            r"C:\Work\Проект",
            r"c:\work\проект\src\A.bsl",
            Some("src/A.bsl"),
        );
        check(r"C:\Work", "/c/Work/a.rs", Some("a.rs"));
        check(r"\\?\C:\Work", r"src\a.rs", Some("src/a.rs"));
        check(r"\\server\share", r"\\server\share\a.rs", Some("a.rs"));
        check(r"C:\Work", r"D:\Work\a.rs", None);
    }
}
