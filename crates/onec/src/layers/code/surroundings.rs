//! What the rules of style may ask about the dump around a checked file. The index answers, and
//! reads each file once.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use crate::code::metadata::{Fields, MetadataLookup};
use crate::code::reads::Reads;
use crate::dump::locator::DumpLocator;
use crate::layout::{self, Dump, Style, Type};
use crate::names::index::{NameIndex, NameView};

pub struct DumpSurroundings<'a> {
    index: &'a NameIndex<'a>,
    locator: &'a DumpLocator<'a>,
    file: &'a str,
    dumps: OnceCell<Vec<Dump>>,
    view: OnceCell<NameView<'a>>,
}

impl<'a> DumpSurroundings<'a> {
    pub fn new(index: &'a NameIndex<'a>, locator: &'a DumpLocator<'a>, file: &'a str) -> Self {
        Self {
            index,
            locator,
            file,
            dumps: OnceCell::new(),
            view: OnceCell::new(),
        }
    }

    /// The file's dump, and after an extension the configuration that it extends.
    fn dumps(&self) -> &[Dump] {
        self.dumps.get_or_init(|| {
            let Some(own) = self.locator.dump_of(self.file) else {
                return self.without_a_root();
            };
            let main = self.locator.main_of(&own);
            [own].into_iter().chain(main).collect()
        })
    }

    fn view(&self) -> &NameView<'a> {
        self.view
            .get_or_init(|| self.index.view(self.dumps().to_vec(), false))
    }

    /// A project may keep only some objects of a configuration.
    fn without_a_root(&self) -> Vec<Dump> {
        let style = if self.file.contains("/Ext/") {
            Style::Designer
        } else {
            Style::Edt
        };
        Vec::from_iter(layout::owner_of(self.file).map(|owner| Dump {
            folder: owner.dump.to_owned(),
            style,
            extension: false,
        }))
    }

    pub fn has_metadata(&self, root: &Path) -> bool {
        let own = layout::owner_of(self.file)
            .zip(self.dumps().first())
            .map(|(owner, dump)| owner.file(dump.style));
        own.is_some_and(|descriptor| root.join(descriptor).is_file())
    }

    /// Whether a global module or a module of the application exports the method.
    fn is_global(&self, method: &str) -> bool {
        let managed = self
            .view()
            .globals()
            .filter_map(|global| global.declared.clone());
        let ordinary = self.dumps().iter().filter_map(|dump| {
            let file = dump.root_module_file("OrdinaryApplicationModule.bsl");
            self.index.declared(&file)
        });
        managed.chain(ordinary).any(|module| {
            module
                .signatures(method)
                .iter()
                .any(|signature| signature.export)
        })
    }

    /// Whether the same module in the main configuration has the method.
    fn is_extended(&self, own: &Dump, main: &Dump, method: &str) -> bool {
        let Some(inner) = self.file.strip_prefix(&own.folder) else {
            return false;
        };
        let module = self
            .index
            .declared(&main.path(inner.trim_start_matches('/')));
        module.is_some_and(|module| !module.signatures(method).is_empty())
    }
}

impl MetadataLookup for DumpSurroundings<'_> {
    fn object(&self, kind: &'static Type, name: &str) -> Option<Fields> {
        // An extension adds fields to an object, and the main configuration has the whole type of
        // the others.
        let places = self.view().folders(kind, name).rev();
        places
            .map(|(dump, name)| dump.object_file(kind.folder, name))
            .filter_map(|file| self.index.fields(&file))
            .reduce(|main, own| [main, own].concat().into())
    }

    fn form(&self) -> Option<Fields> {
        self.index.fields(&layout::form_of_module(self.file)?)
    }

    fn reads(&self, kind: &'static Type, name: &str) -> Option<Arc<Reads>> {
        let module = if kind.name == "CommonModule" {
            "Module.bsl"
        } else {
            "ManagerModule.bsl"
        };
        let places = self.view().folders(kind, name).rev();
        places
            .map(|(dump, name)| dump.module_file(&format!("{}/{name}", kind.folder), module))
            .find_map(|file| self.index.reads(&file))
    }

    fn provides(&self, method: &str) -> Option<bool> {
        if self.is_global(method) {
            return Some(true);
        }
        match self.dumps() {
            [own, main] if self.is_extended(own, main, method) => Some(true),
            [own, main] if own.style != main.style => None,
            [own] if own.extension => None,
            _ => Some(false),
        }
    }
}
