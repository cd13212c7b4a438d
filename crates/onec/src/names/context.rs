//! The object or form that a module belongs to, which decides the names that the module sees
//! without a dot.

use std::sync::Arc;

use harness_core::model::path;

use super::declarations::Declarations;
use super::index::{NameLookup, NameView, Object};
use crate::bsl::{Module, Sides, name};
use crate::dump::descriptor::{Member, MemberRole};
use crate::layout::{self, Dump, ModuleKind};

pub struct ModuleContext<'v> {
    pub kind: ModuleKind,
    pub object: Option<Object<'v>>,
    /// Where the module's code is compiled, unless a directive says otherwise.
    pub sides: Sides,
    pub own: Declarations,
    /// The same module in the dumps that this one extends; `None` if that is not at hand.
    pub extended: Option<Vec<Arc<Declarations>>>,
    /// The attributes of the module's form, or of its external processor.
    pub attributes: Vec<Member>,
    pub items: Vec<Member>,
    /// Whether every name that the module can see is known.
    pub is_whole: bool,
    /// The module is part of an external processor or report, which may run in any configuration.
    pub is_external: bool,
}

impl<'v> ModuleContext<'v> {
    /// `None` for a module whose context is not resolved: a script, an ordinary form or an ordinary
    /// application.
    pub fn of(file: &str, module: &Module, view: &'v NameView) -> Option<Self> {
        let kind = layout::module_of(file)?;
        let name = path::file_name(file);
        let dump = view.own_dump()?;
        let owner = layout::owner_in(&dump.folder, file)
            .filter(|owner| owner.kind.name != "ExternalDataSource");
        let object = owner.and_then(|owner| match view.object(owner.kind, owner.name) {
            NameLookup::Found(object) => Some(object),
            _ => None,
        });
        let sides = match kind {
            ModuleKind::Script => return None,
            ModuleKind::Application if name == "ManagedApplicationModule.bsl" => Sides::CLIENT,
            ModuleKind::Application => return None,
            ModuleKind::Common => object.as_ref()?.flags().sides,
            _ => Sides::SERVER,
        };
        let mut form_members = Vec::new();
        let extended = if matches!(kind, ModuleKind::Application | ModuleKind::Session) {
            view.extended_root_module(name)
        } else {
            let object = object.as_ref()?;
            let child = child_folder(file, dump)?;
            if kind == ModuleKind::Form {
                form_members = object.form(&child)?;
            }
            object.modules(&child, name).map(|modules| {
                modules
                    .into_iter()
                    .filter(|(other, _)| *other != dump)
                    .map(|(_, module)| module)
                    .collect()
            })
        };
        let (items, attributes) = form_members
            .into_iter()
            .partition(|member| member.role == MemberRole::Item);
        let is_whole = view.is_whole && extended.is_some();
        Some(Self {
            kind,
            object,
            sides,
            own: Declarations::of(module),
            extended,
            attributes,
            items,
            is_whole,
            is_external: false,
        })
    }

    /// Of several attributes with this name, the last.
    pub fn attribute(&self, wanted: &str) -> Option<&Member> {
        let mut attributes = self.attributes.iter();
        attributes.rfind(|known| name::same(&known.name, wanted))
    }

    /// The context of an object module or a managed form of an external processor or report.
    pub fn of_external(file: &str, module: &Module, view: &NameView) -> Option<Self> {
        if view.own_dump().is_some() || layout::owner_of(file).is_some() {
            return None;
        }
        let kind = layout::module_of(file)?;
        let descriptor = match kind {
            ModuleKind::Form => layout::form_of_module(file)?,
            ModuleKind::Object => layout::external_descriptor(file),
            _ => return None,
        };
        let (items, attributes) = view
            .members_in(&descriptor)?
            .into_iter()
            .filter(|member| member.role != MemberRole::Form)
            .partition(|member| member.role == MemberRole::Item);
        Some(Self {
            kind,
            object: None,
            sides: Sides::SERVER,
            own: Declarations::of(module),
            extended: Some(Vec::new()),
            attributes,
            items,
            is_whole: false,
            is_external: true,
        })
    }

    /// The module's own declarations, and then those of the modules that it extends.
    pub fn modules(&self) -> impl Iterator<Item = &Declarations> {
        [&self.own]
            .into_iter()
            .chain(self.extended.iter().flatten().map(|declared| &**declared))
    }

    /// Whether the module's methods say with a directive where they run.
    pub fn has_directives(&self) -> bool {
        matches!(self.kind, ModuleKind::Form | ModuleKind::Command)
    }

    /// Whether this is the module of an object, a record set or a constant's value.
    pub fn is_of_data(&self) -> bool {
        matches!(
            self.kind,
            ModuleKind::Object | ModuleKind::RecordSet | ModuleKind::ValueManager
        )
    }
}

/// The folder of a module's form or command below its object, or an empty path for a module of the
/// object itself. `None` for a recalculation, whose names are not resolved.
fn child_folder(file: &str, dump: &Dump) -> Option<String> {
    let below_object: Vec<&str> = file[dump.folder.len()..]
        .trim_start_matches('/')
        .split('/')
        .skip(2)
        .collect();
    match below_object[..] {
        [folder @ ("Forms" | "Commands"), child, ..] => Some(format!("{folder}/{child}")),
        ["Recalculations", ..] => None,
        _ => Some(String::new()),
    }
}
