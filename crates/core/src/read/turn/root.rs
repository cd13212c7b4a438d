//! The project's root, as far as a transcript shows it. The working folder follows `cd`, so it is
//! only a start.

use crate::model::{path, table};

const TABLES: &str = include_str!("root.txt");

const INNER_FOLDERS: &[&str] = table::list!(TABLES, "inner-folders");

/// Folders whose children are users' homes.
const HOME_FOLDERS: &[&str] = &["home", "users"];

/// Each child of these is another checkout of the project.
const CHECKOUT_FOLDERS: &[&str] = &["/.claude/worktrees/", "/.worktrees/"];

#[derive(Debug)]
pub struct Root {
    /// The root that the caller knows. It is taken once a working folder is seen to lie in it.
    known: Option<String>,
    folder: String,
    settled: bool,
}

impl Root {
    pub fn new(known: Option<&str>) -> Self {
        Self {
            known: known.map(|known| path::join("", known)),
            folder: String::new(),
            settled: false,
        }
    }

    pub fn folder(&self) -> &str {
        &self.folder
    }

    /// Takes in a working folder, and the file edited from there. If that widens the root, returns
    /// the old root as seen from the new one.
    pub fn see(&mut self, cwd: &str, edited: Option<&str>) -> Option<String> {
        if self.settled {
            return None;
        }
        let cwd = path::join("", cwd);
        let wider = if let Some(known) = &self.known
            && (cwd.is_empty() || path::within(known, &cwd).is_some())
        {
            self.settled = true;
            known.clone()
        } else if self.folder.is_empty() {
            self.folder = split_checkout(&cwd)
                .map_or(cwd.as_str(), |(main, _)| main)
                .to_owned();
            self.beside(&path::join(&cwd, edited?))?
        } else if path::within(&cwd, &self.folder).is_some_and(|rest| !rest.is_empty())
            && may_be_root(&cwd)
        {
            cwd
        } else {
            self.beside(&cwd)
                .or_else(|| self.beside(&path::join(&cwd, edited?)))?
        };
        let old = std::mem::replace(&mut self.folder, wider);
        path::within(&self.folder, &old).filter(|rest| !rest.is_empty())
    }

    /// The root for a call made in `cwd`: that of the worktree, if the call was made in one.
    pub fn for_call(&self, cwd: &str) -> String {
        let cwd = path::join("", cwd);
        match split_checkout(&cwd) {
            Some((main, checkout)) if path::within(&self.folder, main).is_some() => {
                checkout.to_owned()
            }
            _ => self.folder.clone(),
        }
    }

    /// The root for an edit, which can reach into a worktree from outside it.
    pub fn for_edit(&self, cwd: &str, file: &str) -> String {
        self.for_call(path::parent(&path::join(cwd, file)))
    }

    /// The folder that holds both the root and `other`, if the root looks like a part of it.
    fn beside(&self, other: &str) -> Option<String> {
        let mut inner = self.folder.as_str();
        if path::within(inner, other).is_some() {
            return None;
        }
        loop {
            let outer = path::parent(inner);
            if !may_be_root(outer) {
                return None;
            }
            if let Some(rest) = path::within(outer, other) {
                let first = rest.split('/').next().unwrap_or_default();
                let is_part = INNER_FOLDERS.contains(&path::file_name(inner))
                    || INNER_FOLDERS.contains(&first);
                return is_part.then(|| outer.to_owned());
            }
            inner = outer;
        }
    }
}

/// The main checkout and the worktree, for a folder in a worktree.
fn split_checkout(folder: &str) -> Option<(&str, &str)> {
    CHECKOUT_FOLDERS.iter().find_map(|mark| {
        // Most folders are in no worktree, and `contains` is the quicker search.
        if !folder.contains(mark) {
            return None;
        }
        let (main, rest) = folder.split_once(mark)?;
        let name = rest.split('/').next()?;
        Some((main, &folder[..main.len() + mark.len() + name.len()]))
    })
}

/// A top-level folder or a home holds many projects.
fn may_be_root(folder: &str) -> bool {
    let parts: Vec<&str> = folder
        .split('/')
        .filter(|part| !part.is_empty() && !part.ends_with(':'))
        .collect();
    match parts.as_slice() {
        [] | [_] => false,
        [top, _] => !HOME_FOLDERS
            .iter()
            .any(|home| top.eq_ignore_ascii_case(home)),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(known: Option<&str>, seen: &[(&str, Option<&str>)], expected: &str) {
        let mut root = Root::new(known);
        for (cwd, edited) in seen {
            root.see(cwd, *edited);
        }
        assert_eq!(root.for_call(seen[seen.len() - 1].0), expected);
    }

    #[test]
    fn the_known_root_wins_only_where_the_work_is() {
        check(Some("/w/shop"), &[("/w/shop/odd", None)], "/w/shop");
        check(Some("/tmp/x"), &[("/w/shop", None)], "/w/shop");
    }

    #[test]
    fn the_root_widens_to_the_project_and_no_further() {
        check(
            None,
            &[
                ("/w/shop/odd", None),
                ("/w/shop", None),
                ("/w/shop/b", None),
            ],
            "/w/shop",
        );
        check(
            None,
            &[("/w/shop/apps/site", Some("/w/shop/core/a.ts"))],
            "/w/shop",
        );
        check(
            None,
            &[(r"C:\w\shop\odd", Some(r"C:\w\shop\src\a.cs"))],
            "C:/w/shop",
        );
        check(
            None,
            &[("/w/all/shop", Some("/w/all/blog/a.ts"))],
            "/w/all/shop",
        );
        check(
            None,
            &[
                ("/home/ann/app", Some("/home/ann/a.sh")),
                ("/home/ann", None),
            ],
            "/home/ann/app",
        );
    }

    #[test]
    fn a_worktree_is_the_root_of_the_calls_made_in_it() {
        let inside = "/w/shop/.claude/worktrees/x/src";
        check(
            Some("/w/shop"),
            &[("/w/shop", None), (inside, None)],
            "/w/shop/.claude/worktrees/x",
        );
        check(None, &[(inside, None), ("/w/shop", None)], "/w/shop");
    }

    #[test]
    fn an_edit_belongs_to_the_checkout_that_holds_its_file() {
        let mut root = Root::new(None);
        root.see("/w/shop", None);
        assert_eq!(
            root.for_edit("/w/shop", ".worktrees/x/a.py"),
            "/w/shop/.worktrees/x"
        );
        assert_eq!(
            root.for_edit("/w/shop/.worktrees/x", "/w/shop/a.py"),
            "/w/shop"
        );
    }
}
