//! Brings what git ignores into the copy. What is only read is linked, and what may be written is copied or left out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use walkdir::WalkDir;

use crate::model::{path, table};
use crate::read::shell::has;
use crate::sys::files;

const TABLES: &str = include_str!("borrow.txt");

const CACHES: &str = table::text(TABLES, "caches");
/// Of any other folder or file.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 20_000;

/// The tops of the repository and of its copy.
pub struct Places {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Places {
    /// Copies a file or a link, if it is there.
    pub fn copy(&self, file: &Path) -> io::Result<()> {
        let (from, to) = (self.from.join(file), self.to.join(file));
        match from.symlink_metadata() {
            Ok(meta) if meta.is_symlink() => {
                let target = fs::read_link(&from)?;
                let whole =
                    path::join(&from.parent().unwrap_or(&from).to_string_lossy(), &target.to_string_lossy());
                // A link into the project, as a workspace has, must lead to the copy.
                match path::within(&self.from.to_string_lossy(), &whole) {
                    Some(_) if target.is_relative() && cfg!(unix) => link(&target, &to),
                    Some(inner) if from.is_dir() => fs::create_dir_all(self.to.join(&inner))
                        .and_then(|()| link(&self.to.join(inner), &to)),
                    Some(inner) => link(&self.to.join(inner), &to),
                    None => link(Path::new(&whole), &to),
                }
            }
            Ok(meta) if meta.is_file() => fs::copy(from, to).map(drop),
            Err(error) if !files::is_absent(&error) => Err(error),
            _ => Ok(()),
        }
    }
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// A symbolic link takes a privilege here, and a junction none.
#[cfg(windows)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    if target.is_dir() { junction::create(target, place) } else { fs::copy(target, place).map(drop) }
}

pub fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists()
}

/// Returns those that were too large.
pub fn ignored(places: &Places, ignored: &BTreeSet<String>) -> io::Result<Vec<String>> {
    let mut left_out = Vec::new();
    for name in ignored.iter().filter(|name| !has(CACHES, path::file_name(name))) {
        let (from, to) = (places.from.join(name), places.to.join(name));
        match () {
            () if path::file_name(name) == "node_modules" && from.is_dir() => {
                packages(places, Path::new(name))?
            }
            () if is_environment(&from) => link(&from, &to)?,
            () if from.join(".rustc_info.json").exists() => crates(&from, &to)?,
            () if [".git", "CMakeCache.txt", "meson-info"].iter().any(|mark| from.join(mark).exists()) => {}
            () if from.is_symlink() || tree_fits(&from) => tree(places, &from)?,
            () => left_out.push(name.clone()),
        }
    }
    match env::var_os("CARGO_TARGET_DIR").map(PathBuf::from) {
        Some(shared) if shared.is_absolute() && !places.to.join("target").exists() => {
            crates(&shared, &places.to.join("target"))?
        }
        _ => {}
    }
    Ok(left_out)
}

fn tree_fits(top: &Path) -> bool {
    let sizes = WalkDir::new(top)
        .into_iter()
        .flatten()
        .take(MAX_FILES + 1)
        .map(|entry| entry.metadata().map_or(0, |meta| meta.len()));
    let (count, bytes) = sizes.fold((0, 0), |(count, bytes), size| (count + 1, bytes + size));
    count <= MAX_FILES && bytes <= MAX_BYTES
}

fn tree(places: &Places, top: &Path) -> io::Result<()> {
    let walk = WalkDir::new(top)
        .follow_root_links(false)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "__pycache__");
    for entry in walk.flatten() {
        let Ok(name) = entry.path().strip_prefix(&places.from) else { continue };
        if entry.file_type().is_dir() {
            fs::create_dir_all(places.to.join(name))?
        } else {
            places.copy(name)?
        }
    }
    Ok(())
}

/// A folder of links, one for each package, so that a tool's cache lands in the copy.
fn packages(places: &Places, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(places.to.join(folder))?;
    for entry in fs::read_dir(places.from.join(folder))?.flatten() {
        let (name, inner) =
            (entry.file_name().to_string_lossy().into_owned(), folder.join(entry.file_name()));
        match entry.file_type()?.is_dir() {
            true if has(CACHES, &name) && name.starts_with('.') => {}
            true if name.starts_with('@') || name == ".bin" => packages(places, &inner)?,
            true => link(&entry.path(), &places.to.join(inner))?,
            false => places.copy(&inner)?,
        }
    }
    Ok(())
}

/// Cargo's debug build, with its times. The compiler puts a library in place by renaming, so a link to one is never
/// written through. Programs are left out, since the project's own are built again anyway.
fn crates(from: &Path, to: &Path) -> io::Result<()> {
    for part in ["debug/.fingerprint", "debug/build", "debug/deps"] {
        for entry in WalkDir::new(from.join(part)).into_iter().flatten() {
            let Ok(place) = entry.path().strip_prefix(from).map(|name| to.join(name)) else { continue };
            match path::extension(&entry.file_name().to_string_lossy()).as_str() {
                _ if entry.file_type().is_dir() => fs::create_dir_all(place)?,
                _ if !entry.file_type().is_file() => {}
                "rlib" | "rmeta" if cfg!(unix) => link(entry.path(), &place)?,
                kind if part.ends_with("deps") && !has("d dll dylib lib rlib rmeta so", kind) => {}
                _ => {
                    fs::copy(entry.path(), &place)?;
                    fs::File::options()
                        .read(true)
                        .write(cfg!(windows))
                        .open(place)?
                        .set_modified(entry.metadata()?.modified()?)?;
                }
            }
        }
    }
    if to.exists() {
        fs::write(to.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")
    } else {
        Ok(())
    }
}
