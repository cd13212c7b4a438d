//! The names in a project's dumps. A file is read when a name first leads to it, and then never
//! again.

use std::sync::{Arc, OnceLock};

use harness_core::model::path;
use harness_core::read::change::Content;

use super::declarations::Declarations;
use crate::bsl::name::{self, NameKey};
use crate::bsl::{Module, Sides};
use crate::cache::Cache;
use crate::code::metadata::Fields;
use crate::code::reads::Reads;
use crate::dump::content;
use crate::dump::descriptor::{Descriptor, Member, MemberRole, ObjectFlags};
use crate::dump::listing::ObjectListing;
use crate::dump::locator::DumpLocator;
use crate::dump::tree::Tree;
use crate::layout::{self, Dump, Style, Type};

/// The answer to "is there such a thing?".
pub enum NameLookup<T> {
    Found(T),
    Missing,
    /// The thing may be in a dump that is not available, or in a file that cannot be read.
    Unknown,
}

pub struct NameIndex<'t> {
    tree: &'t dyn Tree,
    listings: Cache<Arc<ObjectListing>>,
    descriptor: Cache<Option<Arc<Descriptor>>>,
    declared: Cache<Option<Arc<Declarations>>>,
    reads: Cache<Option<Arc<Reads>>>,
    globals: Cache<Arc<Vec<GlobalModule>>>,
}

/// A module whose exports are used without its name.
pub struct GlobalModule {
    pub declared: Option<Arc<Declarations>>,
    pub sides: Sides,
}

impl<'t> NameIndex<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            listings: Cache::default(),
            descriptor: Cache::default(),
            declared: Cache::default(),
            reads: Cache::default(),
            globals: Cache::default(),
        }
    }

    /// `dumps` are the file's own, and then those that it can see. `is_whole` says that no other
    /// can hold a name.
    pub fn view(&self, dumps: Vec<Dump>, is_whole: bool) -> NameView<'_> {
        let dumps = dumps
            .into_iter()
            .map(|dump| (self.listing(&dump), dump))
            .collect();
        NameView {
            index: self,
            dumps,
            external: None,
            is_whole,
            globals: OnceLock::new(),
        }
    }

    /// The names that a file can see: those of its own dump, and for an extension those of the
    /// dumps that are loaded with it.
    pub fn view_from(&self, file: &str, locator: &DumpLocator) -> NameView<'_> {
        let Some(own) = locator.dump_of(file) else {
            return self.view_outside_dumps(file);
        };
        if !own.extension {
            return self.view(vec![own], true);
        }
        let main = locator.main_of(&own);
        let is_whole = main.is_some();
        let mut dumps = vec![own.clone()];
        dumps.extend(locator.extensions().filter(|other| **other != own).cloned());
        dumps.extend(main);
        self.view(dumps, is_whole)
    }

    /// A file outside any dump sees only the external processor or report that it belongs to.
    pub fn view_outside_dumps(&self, file: &str) -> NameView<'_> {
        NameView {
            external: layout::external_owner(file),
            ..self.view(Vec::new(), false)
        }
    }

    fn listing(&self, dump: &Dump) -> Arc<ObjectListing> {
        self.listings.get(&dump.folder, || {
            Arc::new(ObjectListing::read(self.tree, dump))
        })
    }

    /// `None` if the file cannot be read. With `may_be_absent`, a missing file counts as an empty
    /// descriptor.
    fn descriptor(&self, file: &str, may_be_absent: bool) -> Option<Arc<Descriptor>> {
        self.descriptor.get(file, || match self.tree.read(file) {
            Content::Absent if may_be_absent => Some(Arc::default()),
            content => Descriptor::parse(content.bytes()?).map(Arc::new),
        })
    }

    /// The typed fields of an object or a form.
    pub fn fields(&self, file: &str) -> Option<Fields> {
        Some(self.descriptor(file, false)?.fields.clone())
    }

    /// Which methods of a module read the database. Few modules are asked, so this is not kept with
    /// their declarations.
    pub fn reads(&self, file: &str) -> Option<Arc<Reads>> {
        self.reads.get(file, || {
            let content = self.tree.read(file);
            let module = Module::decode(content.bytes()?).ok()?;
            Some(Arc::new(Reads::of(&module)))
        })
    }

    /// `None` if the module cannot be read. An empty one is not dumped, and a protected one is
    /// dumped as `.bin`.
    pub fn declared(&self, file: &str) -> Option<Arc<Declarations>> {
        self.declared.get(file, || match self.tree.read(file) {
            Content::Absent => {
                let protected = format!("{}bin", file.trim_end_matches("bsl"));
                (self.tree.read(&protected) == Content::Absent).then(Arc::default)
            }
            content => {
                let module = Module::decode(content.bytes()?)
                    .ok()
                    .filter(|module| !module.has_bare_returns())?;
                Some(Arc::new(Declarations::of(&module)))
            }
        })
    }

    fn globals(&self, dump: &Dump, listing: &ObjectListing) -> Arc<Vec<GlobalModule>> {
        self.globals.get(&dump.folder, || {
            let mut globals = Vec::new();
            for ((kind, _), name) in &listing.objects {
                if *kind == "CommonModule" {
                    globals.extend(self.global_common_module(dump, name));
                }
            }
            globals.push(GlobalModule {
                declared: self.declared(&dump.root_module_file("ManagedApplicationModule.bsl")),
                sides: Sides::CLIENT,
            });
            Arc::new(globals)
        })
    }

    /// `None` for a module that is not global. A module whose descriptor cannot be read may be
    /// global, and may export anything.
    fn global_common_module(&self, dump: &Dump, name: &str) -> Option<GlobalModule> {
        let file = dump.object_file("CommonModules", name);
        let Some(is_global) = self.tree.read(&file).bytes().map(content::is_global) else {
            return Some(GlobalModule {
                declared: None,
                sides: Sides::ALL,
            });
        };
        if !is_global {
            return None;
        }
        Some(GlobalModule {
            declared: self
                .declared(&dump.module_file(&format!("CommonModules/{name}"), "Module.bsl")),
            sides: self
                .descriptor(&file, false)
                .map_or(Sides::ALL, |descriptor| descriptor.flags.callable_from()),
        })
    }
}

/// The index as one file sees it.
pub struct NameView<'i> {
    index: &'i NameIndex<'i>,
    dumps: Vec<(Arc<ObjectListing>, Dump)>,
    /// The place and the name of the external processor or report that the file belongs to.
    external: Option<(Dump, String)>,
    pub is_whole: bool,
    globals: OnceLock<Vec<Arc<Vec<GlobalModule>>>>,
}

impl<'i> NameView<'i> {
    pub fn own_dump(&self) -> Option<&Dump> {
        self.dumps.first().map(|(_, dump)| dump)
    }

    /// What the descriptor of an object or a form declares, wherever that file lies.
    pub fn members_in(&self, file: &str) -> Option<Vec<Member>> {
        Some(self.index.descriptor(file, false)?.members.clone())
    }

    fn places(&self, kind: &Type, name: &str) -> impl Iterator<Item = (&Dump, &str)> {
        let key = (kind.name, NameKey::of(name));
        self.dumps
            .iter()
            .filter_map(move |(listing, dump)| Some((dump, listing.objects.get(&key)?.as_str())))
    }

    /// Each dump that has any file of the object, with the name as that dump spells it.
    pub fn folders(
        &self,
        kind: &Type,
        name: &str,
    ) -> impl DoubleEndedIterator<Item = (&Dump, &str)> {
        let key = (kind.name, NameKey::of(name));
        self.dumps.iter().filter_map(move |(listing, dump)| {
            let name = listing.folders.get(&key).or(listing.objects.get(&key))?;
            Some((dump, name.as_str()))
        })
    }

    pub fn has(&self, kind: &str, name: &str) -> bool {
        layout::type_named(kind).is_some_and(|kind| self.places(kind, name).next().is_some())
    }

    /// Whether a subsystem such as `СтандартныеПодсистемы.Печать` exists.
    pub fn has_subsystem(&self, dotted: &str) -> bool {
        let folders = format!("Subsystems/{}", dotted.replace('.', "/Subsystems/"));
        let folder = path::parent(&folders);
        let name = path::file_name(&folders);
        self.dumps.iter().any(|(_, dump)| {
            let file = dump.object_file(folder, name);
            self.index.tree.read(&file) != Content::Absent
        })
    }

    /// A view of the same dumps in which a missing object is unknown, since another dump may hold
    /// it.
    pub fn partial(&self) -> Self {
        Self {
            index: self.index,
            dumps: self.dumps.clone(),
            external: None,
            is_whole: false,
            globals: OnceLock::new(),
        }
    }

    pub fn object(&self, kind: &'static Type, name: &str) -> NameLookup<Object<'_>> {
        let parts = self.places(kind, name).map(|(dump, name)| {
            let descriptor = self
                .index
                .descriptor(&dump.object_file(kind.folder, name), false)?;
            Some((dump, name, descriptor))
        });
        match parts.collect::<Option<Vec<_>>>() {
            Some(parts) if parts.is_empty() && self.is_whole => NameLookup::Missing,
            Some(parts) if parts.iter().any(|(.., descriptor)| !descriptor.adopted) => {
                NameLookup::Found(Object {
                    index: self.index,
                    kind,
                    folder: kind.folder,
                    parts,
                })
            }
            _ => NameLookup::Unknown,
        }
    }

    /// The file's own external processor or report, if that is what a type such as
    /// `ExternalDataProcessorObject.Имя` names.
    pub fn external_object(&self, type_name: &str) -> Option<Object<'_>> {
        let (dump, own_name) = self.external.as_ref()?;
        let (kind, wanted) = type_name.strip_prefix("External")?.split_once('.')?;
        let kind = layout::type_named(kind.trim_end_matches("Object"))?;
        let descriptor = self
            .index
            .descriptor(&dump.object_file(".", own_name), false)?;
        name::same(own_name, wanted).then(|| Object {
            index: self.index,
            kind,
            folder: ".",
            parts: vec![(dump, own_name, descriptor)],
        })
    }

    pub fn globals(&self) -> impl Iterator<Item = &GlobalModule> {
        self.globals
            .get_or_init(|| {
                self.dumps
                    .iter()
                    .map(|(listing, dump)| self.index.globals(dump, listing))
                    .collect()
            })
            .iter()
            .flat_map(|modules| modules.iter())
    }

    /// What the other dumps declare in the module of the configuration itself with this file name.
    pub fn extended_root_module(&self, name: &str) -> Option<Vec<Arc<Declarations>>> {
        if !self.is_whole {
            return None;
        }
        self.dumps
            .iter()
            .skip(1)
            .map(|(_, dump)| self.index.declared(&dump.root_module_file(name)))
            .collect()
    }
}

/// An object, with what extensions add to it.
#[derive(Clone)]
pub struct Object<'v> {
    index: &'v NameIndex<'v>,
    pub kind: &'static Type,
    /// The folder that holds the object, from the folder of its dump.
    folder: &'static str,
    parts: Vec<(&'v Dump, &'v str, Arc<Descriptor>)>,
}

impl Object<'_> {
    pub fn name(&self) -> &str {
        self.parts.first().map_or("", |(_, name, _)| name)
    }

    pub fn flags(&self) -> ObjectFlags {
        let own = self
            .parts
            .iter()
            .find(|(.., descriptor)| !descriptor.adopted);
        own.map(|(.., descriptor)| descriptor.flags)
            .unwrap_or_default()
    }

    pub fn members(&self) -> impl DoubleEndedIterator<Item = &Member> {
        self.parts
            .iter()
            .flat_map(|(.., descriptor)| &descriptor.members)
    }

    /// Searches from the end: the main configuration comes last, and has the whole type of a
    /// member.
    pub fn member(&self, roles: &[MemberRole], wanted: &str) -> Option<&Member> {
        self.members()
            .rfind(|member| roles.contains(&member.role) && name::same(&member.name, wanted))
    }

    /// An attribute of a tabular section, which an extension may have added.
    pub fn column(&self, section: &str, wanted: &str) -> Option<&Member> {
        self.members()
            .filter(|member| member.role == MemberRole::Table && name::same(&member.name, section))
            .flat_map(|member| &member.columns)
            .rfind(|member| name::same(&member.name, wanted))
    }

    /// Whether the object has this enum value or predefined item. `None` if its items cannot be
    /// read.
    pub fn has_value(&self, wanted: &str) -> Option<bool> {
        let files = self
            .folders()
            .map(|(dump, folder)| dump.path(&format!("{folder}/Ext/Predefined.xml")));
        let lists = files
            .map(|file| self.index.descriptor(&file, true))
            .collect::<Option<Vec<_>>>()?;
        let mut items = lists.iter().flat_map(|list| &list.members);
        Some(
            self.member(&[MemberRole::Value], wanted).is_some()
                || items.any(|member| name::same(&member.name, wanted)),
        )
    }

    /// One of the object's modules, from each dump. `inner` is the folder of a form or a command,
    /// or empty.
    pub fn modules(&self, inner: &str, file: &str) -> Option<Vec<(&Dump, Arc<Declarations>)>> {
        let is_form = inner.starts_with("Forms/") || self.kind.name == "CommonForm";
        let mut modules = Vec::new();
        for (dump, folder) in self.folders() {
            let file = if is_form && dump.style == Style::Designer {
                "Form/Module.bsl"
            } else {
                file
            };
            let path = dump.module_file(&path::join(&folder, inner), file);
            modules.push((dump, self.index.declared(&path)?));
        }
        Some(modules)
    }

    /// The attributes and items of one of the object's managed forms.
    pub fn form(&self, inner: &str) -> Option<Vec<Member>> {
        let mut members: Option<Vec<Member>> = None;
        for (dump, folder) in self.folders() {
            let name = match dump.style {
                Style::Designer => "Form.xml",
                Style::Edt => "Form.form",
            };
            let file = dump.module_file(&path::join(&folder, inner), name);
            if self.index.tree.read(&file) != Content::Absent {
                let form = self.index.descriptor(&file, false)?;
                members
                    .get_or_insert_default()
                    .extend_from_slice(&form.members);
            }
        }
        members
    }

    fn folders(&self) -> impl Iterator<Item = (&Dump, String)> {
        self.parts
            .iter()
            .map(|(dump, name, _)| (*dump, format!("{}/{name}", self.folder)))
    }
}
