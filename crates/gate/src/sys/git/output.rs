//! The output of git's plumbing, in the `-z` forms, where a file's name needs no unquoting.

use std::collections::HashMap;

/// The id of each file's content, by the file's path.
pub type BlobIds<'a> = HashMap<&'a str, &'a str>;

#[derive(Debug, Default, PartialEq)]
pub struct GitStatus {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Changed, deleted and untracked files, from the top of the repository.
    pub dirty: Vec<String>,
    /// The files and folders that an ignore rule names and that hold nothing tracked.
    pub ignored: Vec<String>,
}

fn fields(bytes: &[u8]) -> impl Iterator<Item = &str> {
    bytes
        .split(|byte| *byte == 0)
        .filter_map(|field| str::from_utf8(field).ok())
        .filter(|field| !field.is_empty())
}

/// A list of names, as `--name-only -z` prints it.
pub fn names(bytes: &[u8]) -> Vec<String> {
    fields(bytes).map(str::to_owned).collect()
}

/// The entries of `git ls-tree -z` that are neither links nor submodules.
pub fn regular_files(bytes: &[u8]) -> BlobIds<'_> {
    let mut ids = BlobIds::new();
    for field in fields(bytes) {
        if let Some((entry, path)) = field.split_once('\t')
            && let Some((mode, id)) = entry.split_once(" blob ")
            && mode.starts_with("100")
        {
            ids.insert(path, id);
        }
    }
    ids
}

/// `git status --porcelain=v2 --branch --no-renames -z`.
pub fn status(bytes: &[u8]) -> GitStatus {
    let mut status = GitStatus::default();
    for field in fields(bytes) {
        let columns = match field.as_bytes()[0] {
            b'1' => 8,
            b'u' => 10,
            b'?' => 1,
            b'!' => {
                status.ignored.extend(
                    field
                        .get(2..)
                        .map(|path| path.trim_end_matches('/').to_owned()),
                );
                continue;
            }
            _ => {
                let head = field
                    .strip_prefix("# branch.oid ")
                    .filter(|head| *head != "(initial)");
                status.head = head.map(str::to_owned).or(status.head);
                continue;
            }
        };
        status.dirty.extend(
            field
                .splitn(columns + 1, ' ')
                .nth(columns)
                .map(str::to_owned),
        );
    }
    status
}

/// The header that `git cat-file --batch` puts before an object: its type and size. `None` if it is
/// missing.
pub fn object_header(line: &str) -> Option<(&str, u64)> {
    let mut words = line.trim_end().rsplit(' ');
    let size = words.next()?.parse().ok()?;
    Some((words.next()?, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn status_keeps_names_with_spaces() {
        let text = "# branch.oid abc\0# branch.head main\x001 .M N... 100644 100644 100644 a b src/a b.rs\0? new я.py\0! gen/\0";
        assert_eq!(
            status(text.as_bytes()),
            GitStatus {
                head: Some("abc".into()),
                dirty: vec!["src/a b.rs".into(), "new я.py".into()],
                ignored: vec!["gen".into()]
            }
        );
        assert_eq!(status(b"# branch.oid (initial)\0").head, None);
    }

    #[test]
    fn a_link_or_a_submodule_is_no_regular_file() {
        let text = "100755 blob a1\tsrc/a b.sh\x00120000 blob b2\tlink\x00160000 commit c3\tlib\0";
        assert_eq!(
            regular_files(text.as_bytes()),
            BlobIds::from([("src/a b.sh", "a1")])
        );
    }

    #[test]
    fn a_missing_object_has_no_header() {
        assert_eq!(object_header("abc blob 12\n"), Some(("blob", 12)));
        assert_eq!(object_header("HEAD:a 1 missing\n"), None);
    }
}
