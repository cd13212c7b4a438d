//! Finds the dump of each file, and for an extension the dumps that are loaded with it. Each folder
//! is examined once.

use std::path::Path;
use std::sync::OnceLock;

use harness_core::model::path;
use harness_core::read::file_kind;

use super::disk::Disk;
use super::tree::Tree;
use crate::cache::Cache;
use crate::layout::{self, Dump};

/// `src/cfe/Name/src` is as deep as projects keep a dump.
const MAX_DEPTH: usize = 5;

pub struct DumpLocator<'a> {
    root: &'a Path,
    by_folder: Cache<Option<Dump>>,
    main_by_extension: Cache<Option<Dump>>,
    all: OnceLock<Vec<Dump>>,
}

impl<'a> DumpLocator<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            by_folder: Cache::default(),
            main_by_extension: Cache::default(),
            all: OnceLock::new(),
        }
    }

    pub fn dump_of(&self, file: &str) -> Option<Dump> {
        layout::folders_above(file).find_map(|folder| self.dump_at(folder))
    }

    /// The configuration that an extension extends.
    pub fn main_of(&self, dump: &Dump) -> Option<Dump> {
        if !dump.extension {
            return None;
        }
        self.main_by_extension
            .get(&dump.folder, || super::main_configuration(self.root, dump))
    }

    pub fn extensions(&self) -> impl Iterator<Item = &Dump> {
        self.all
            .get_or_init(|| self.dumps_below("", 0))
            .iter()
            .filter(|dump| dump.extension)
    }

    fn dump_at(&self, folder: &str) -> Option<Dump> {
        self.by_folder
            .get(folder, || super::dump_at(self.root, folder))
    }

    fn dumps_below(&self, folder: &str, depth: usize) -> Vec<Dump> {
        let own = self.dump_at(folder);
        if depth >= MAX_DEPTH {
            return Vec::from_iter(own);
        }
        let disk = Disk { root: self.root };
        let mut dumps = Vec::new();
        for entry in disk.list(folder) {
            let holds_objects = own.is_some() && layout::type_in(&entry.name).is_some();
            if !entry.is_folder || entry.name.starts_with('.') || holds_objects {
                continue;
            }
            let inner = path::join(folder, &entry.name);
            if !file_kind::is_foreign(&format!("{inner}/Configuration.xml")) {
                dumps.extend(self.dumps_below(&inner, depth + 1));
            }
        }
        dumps.extend(own);
        dumps
    }
}
