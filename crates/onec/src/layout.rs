//! Where a dump keeps what: the types of metadata with their folders, and what a path is by its
//! name alone.

use harness_core::model::{path, table};

use super::WORDS;
use super::bsl::name;

/// Which tool wrote the dump.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    Designer,
    Edt,
}

impl Style {
    /// The configuration's own descriptor, from the dump's folder.
    pub fn root_file(self) -> &'static str {
        match self {
            Self::Designer => "Configuration.xml",
            Self::Edt => "Configuration/Configuration.mdo",
        }
    }

    /// The descriptor of an object, from the dump's folder.
    pub fn object_file(self, folder: &str, name: &str) -> String {
        match self {
            Self::Designer => format!("{folder}/{name}.xml"),
            Self::Edt => format!("{folder}/{name}/{name}.mdo"),
        }
    }
}

/// A configuration or an extension on disk.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dump {
    /// The folder that holds `Catalogs`, `CommonModules` and the like, from the project's root. In
    /// EDT it is `…/src`.
    pub folder: String,
    pub style: Style,
    pub extension: bool,
}

impl Dump {
    /// A path of the dump as seen from the project's root.
    pub fn path(&self, inner: &str) -> String {
        path::join(&self.folder, inner)
    }

    /// The descriptor of an object, from the project's root.
    pub fn object_file(&self, folder: &str, name: &str) -> String {
        self.path(&self.style.object_file(folder, name))
    }

    /// A module in the folder of an object, a form or a command.
    pub fn module_file(&self, folder: &str, name: &str) -> String {
        let inner = if self.style == Style::Designer {
            "Ext"
        } else {
            "."
        };
        path::join(&self.path(folder), &format!("{inner}/{name}"))
    }

    /// A module of the configuration itself.
    pub fn root_module_file(&self, name: &str) -> String {
        let folder = match self.style {
            Style::Edt => "Configuration",
            Style::Designer => "",
        };
        self.module_file(folder, name)
    }

    pub fn root_file(&self) -> String {
        self.path(self.style.root_file())
    }
}

/// A type of top-level object.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub name: &'static str,
    pub folder: &'static str,
}

const fn type_with_folder(name: &'static str, folder: &'static str) -> Type {
    Type { name, folder }
}

/// In the order of a configuration's `ChildObjects`, as far as [`ORDERED_TYPES`].
pub static TYPES: [Type; 49] = [
    type_with_folder("Language", "Languages"),
    type_with_folder("Subsystem", "Subsystems"),
    type_with_folder("StyleItem", "StyleItems"),
    type_with_folder("Style", "Styles"),
    type_with_folder("CommonPicture", "CommonPictures"),
    type_with_folder("SessionParameter", "SessionParameters"),
    type_with_folder("Role", "Roles"),
    type_with_folder("CommonTemplate", "CommonTemplates"),
    type_with_folder("FilterCriterion", "FilterCriteria"),
    type_with_folder("CommonModule", "CommonModules"),
    type_with_folder("CommonAttribute", "CommonAttributes"),
    type_with_folder("ExchangePlan", "ExchangePlans"),
    type_with_folder("XDTOPackage", "XDTOPackages"),
    type_with_folder("WebService", "WebServices"),
    type_with_folder("HTTPService", "HTTPServices"),
    type_with_folder("WSReference", "WSReferences"),
    type_with_folder("EventSubscription", "EventSubscriptions"),
    type_with_folder("ScheduledJob", "ScheduledJobs"),
    type_with_folder("SettingsStorage", "SettingsStorages"),
    type_with_folder("FunctionalOption", "FunctionalOptions"),
    type_with_folder("FunctionalOptionsParameter", "FunctionalOptionsParameters"),
    type_with_folder("DefinedType", "DefinedTypes"),
    type_with_folder("CommonCommand", "CommonCommands"),
    type_with_folder("CommandGroup", "CommandGroups"),
    type_with_folder("Constant", "Constants"),
    type_with_folder("CommonForm", "CommonForms"),
    type_with_folder("Catalog", "Catalogs"),
    type_with_folder("Document", "Documents"),
    type_with_folder("DocumentNumerator", "DocumentNumerators"),
    type_with_folder("Sequence", "Sequences"),
    type_with_folder("DocumentJournal", "DocumentJournals"),
    type_with_folder("Enum", "Enums"),
    type_with_folder("Report", "Reports"),
    type_with_folder("DataProcessor", "DataProcessors"),
    type_with_folder("InformationRegister", "InformationRegisters"),
    type_with_folder("AccumulationRegister", "AccumulationRegisters"),
    type_with_folder("ChartOfCharacteristicTypes", "ChartsOfCharacteristicTypes"),
    type_with_folder("ChartOfAccounts", "ChartsOfAccounts"),
    type_with_folder("AccountingRegister", "AccountingRegisters"),
    type_with_folder("ChartOfCalculationTypes", "ChartsOfCalculationTypes"),
    type_with_folder("CalculationRegister", "CalculationRegisters"),
    type_with_folder("BusinessProcess", "BusinessProcesses"),
    type_with_folder("Task", "Tasks"),
    type_with_folder("IntegrationService", "IntegrationServices"),
    type_with_folder("ExternalDataSource", "ExternalDataSources"),
    type_with_folder("Bot", "Bots"),
    type_with_folder("Interface", "Interfaces"),
    type_with_folder("WebSocketClient", "WebSocketClients"),
    type_with_folder("PaletteColor", "PaletteColors"),
];

/// How many of [`TYPES`] have a known place in `ChildObjects`.
pub const ORDERED_TYPES: usize = 44;

pub fn type_named(name: &str) -> Option<&'static Type> {
    TYPES.iter().find(|known| known.name == name)
}

pub fn type_in(folder: &str) -> Option<&'static Type> {
    TYPES
        .iter()
        .find(|known| known.folder.eq_ignore_ascii_case(folder))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModuleKind {
    Common,
    Object,
    Manager,
    RecordSet,
    ValueManager,
    Command,
    Form,
    /// Of a web, HTTP or integration service, or of a bot.
    Service,
    Session,
    /// Managed or ordinary application, or external connection.
    Application,
    /// OneScript, or a module outside any dump's layout.
    Script,
}

const MODULES: [(&str, ModuleKind); 9] = [
    ("ObjectModule.bsl", ModuleKind::Object),
    ("ManagerModule.bsl", ModuleKind::Manager),
    ("RecordSetModule.bsl", ModuleKind::RecordSet),
    ("ValueManagerModule.bsl", ModuleKind::ValueManager),
    ("CommandModule.bsl", ModuleKind::Command),
    ("SessionModule.bsl", ModuleKind::Session),
    ("ManagedApplicationModule.bsl", ModuleKind::Application),
    ("OrdinaryApplicationModule.bsl", ModuleKind::Application),
    ("ExternalConnectionModule.bsl", ModuleKind::Application),
];

/// What a file is to its dump.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Module(ModuleKind),
    /// The descriptor of a top-level object.
    Object,
    /// The items and attributes of a managed form.
    Form,
    Rights,
    Other,
}

pub fn is_module(file: &str) -> bool {
    matches!(path::extension(file).as_str(), "bsl" | "os")
}

pub fn role_of(file: &str) -> FileRole {
    let name = path::file_name(file);
    let in_ext = path::file_name(path::parent(file)) == "Ext";
    match module_of(file) {
        Some(module) => FileRole::Module(module),
        None if owner_of(file).is_some_and(|owner| owner.is_described_by(file)) => FileRole::Object,
        None if name.eq_ignore_ascii_case("Form.form")
            || (in_ext && name.eq_ignore_ascii_case("Form.xml")) =>
        {
            FileRole::Form
        }
        None if name.eq_ignore_ascii_case("Rights.rights")
            || (in_ext && name.eq_ignore_ascii_case("Rights.xml")) =>
        {
            FileRole::Rights
        }
        None => FileRole::Other,
    }
}

/// The kind of module that the file is, or `None` if the file is not a module.
pub fn module_of(file: &str) -> Option<ModuleKind> {
    let name = path::file_name(file);
    if !name.eq_ignore_ascii_case("Module.bsl") {
        if !is_module(file) {
            return None;
        }
        let named = MODULES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        return Some(named.map_or(ModuleKind::Script, |(_, module)| *module));
    }
    let folder = path::parent(file);
    let own = folder
        .strip_suffix("/Ext/Form")
        .or(folder.strip_suffix("/Ext"))
        .unwrap_or(folder);
    Some(match path::file_name(path::parent(own)) {
        "Forms" | "CommonForms" => ModuleKind::Form,
        "CommonModules" => ModuleKind::Common,
        other if type_in(other).is_some() => ModuleKind::Service,
        _ if folder.ends_with("Ext/Form") => ModuleKind::Form,
        _ => ModuleKind::Script,
    })
}

/// The `Form.xml` or `Form.form` that a form's module belongs to.
pub fn form_of_module(file: &str) -> Option<String> {
    let folder = path::parent(file);
    let tail = if folder.ends_with("Ext/Form") {
        ".xml"
    } else {
        "/Form.form"
    };
    (module_of(file)? == ModuleKind::Form).then(|| format!("{folder}{tail}"))
}

/// The descriptor of the external processor or report whose object module this is.
pub fn external_descriptor(module: &str) -> String {
    let folder = path::parent(module);
    match folder.strip_suffix("/Ext") {
        Some(object) => format!("{object}.xml"),
        None => format!("{folder}/{}.mdo", path::file_name(folder)),
    }
}

/// For a file of a form of an external processor or report: the folder that holds the processor, as
/// if that were a dump, and the processor's name.
pub fn external_owner(file: &str) -> Option<(Dump, String)> {
    let (own_folder, inner) = file.rsplit_once("/Forms/")?;
    let dump = Dump {
        folder: path::parent(own_folder).to_owned(),
        style: if inner.contains("/Ext/") {
            Style::Designer
        } else {
            Style::Edt
        },
        extension: false,
    };
    Some((dump, path::file_name(own_folder).to_owned()))
}

/// The module of a `Form.xml` or `Form.form`.
pub fn module_of_form(file: &str) -> String {
    let inner = if path::extension(file) == "xml" {
        "Form/Module.bsl"
    } else {
        "Module.bsl"
    };
    path::join(path::parent(file), inner)
}

/// The top-level object that a file belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner<'a> {
    /// The folder that holds the folders of the types.
    pub dump: &'a str,
    pub kind: &'static Type,
    pub name: &'a str,
}

impl Owner<'_> {
    /// The object's descriptor, from the project's root.
    pub fn file(&self, style: Style) -> String {
        path::join(self.dump, &style.object_file(self.kind.folder, self.name))
    }

    /// Whether `inner` is a child of this object. Subsystems nest, and a form may be called
    /// `Tasks`.
    fn encloses(&self, inner: &Owner) -> bool {
        let own_folder = path::join(self.dump, &format!("{}/{}", self.kind.folder, self.name));
        matches!(
            inner.dump.strip_prefix(&own_folder),
            Some("/Forms" | "/Templates" | "/Commands")
        ) || (self.kind == inner.kind && self.kind.name == "Subsystem")
    }

    fn is_described_by(&self, file: &str) -> bool {
        [Style::Designer, Style::Edt]
            .into_iter()
            .any(|style| self.file(style) == file)
    }
}

/// The owner of a file in the dump whose folder is known.
pub fn owner_in<'a>(dump: &'a str, file: &'a str) -> Option<Owner<'a>> {
    let inner = if dump.is_empty() {
        file
    } else {
        file.strip_prefix(dump)?.strip_prefix('/')?
    };
    let (folder, rest) = inner.split_once('/')?;
    let name = rest
        .split_once('/')
        .map(|(name, _)| name)
        .or_else(|| rest.strip_suffix(".xml"))?;
    Some(Owner {
        dump,
        kind: type_in(folder)?,
        name,
    })
}

/// The owner by the path alone. A user's folder may be called `Documents` and an object `Tasks`, so
/// the innermost folder of a type counts, provided that what follows it has the shape of an
/// object's files.
pub fn owner_of(file: &str) -> Option<Owner<'_>> {
    let mut owners = folders_above(file)
        .filter_map(|dump| owner_in(dump, file))
        .filter(|owner| has_shape(owner, file));
    let innermost = owners.next()?;
    let outermost = owners.filter(|outer| outer.encloses(&innermost)).last();
    Some(outermost.unwrap_or(innermost))
}

/// The name of the object that a module belongs to, also where that is an external processor
/// outside any dump.
pub fn object_name(file: &str) -> &str {
    if let Some(owner) = owner_of(file) {
        return owner.name;
    }
    let own = ["/Forms/", "/Form/", "/Ext/"]
        .iter()
        .filter_map(|inner| file.find(inner))
        .min();
    path::file_name(own.map_or(path::parent(file), |end| &file[..end]))
}

/// Whether a module is a test: by a folder around it, or by a word in its object's name, as in
/// `ТестыЦен`.
pub fn is_test(file: &str) -> bool {
    const FOLDERS: &[&str] = table::list!(WORDS, "tests: folders");
    const NAMES: &[&str] = table::list!(WORDS, "tests: words");
    let object = object_name(file);

    let outside = owner_of(file).map_or(path::parent(file), |owner| owner.dump);
    outside
        .split('/')
        .any(|folder| name::is_any(folder, FOLDERS))
        || NAMES.iter().any(|word| has_word(object, word))
}

/// Whether a name in camel case has the word, and not only a longer word that starts with it.
fn has_word(name: &str, word: &str) -> bool {
    name.match_indices(word)
        .any(|(at, _)| !name[at + word.len()..].starts_with(char::is_lowercase))
}

/// The folders around a file, innermost first and the project's root last.
pub fn folders_above(file: &str) -> impl Iterator<Item = &str> {
    file.rmatch_indices('/')
        .map(|(at, _)| &file[..at])
        .chain([""])
}

/// Whether the path below the supposed owner looks like that of an object's file.
fn has_shape(owner: &Owner, file: &str) -> bool {
    const INNER: [&str; 6] = [
        "Ext",
        "Forms",
        "Templates",
        "Commands",
        "Subsystems",
        "Recalculations",
    ];
    let skipped = if owner.dump.is_empty() {
        0
    } else {
        owner.dump.len() + 1
    };
    let mut rest = file[skipped..].split('/').skip(2);
    if INNER.contains(&owner.name) {
        return false;
    }
    match (rest.next(), rest.next()) {
        (Some(folder), Some(_)) => INNER.contains(&folder),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(file: &str, part: FileRole, owner: &str) {
        let found = owner_of(file)
            .map(|owner| format!("{}|{}.{}", owner.dump, owner.kind.name, owner.name));
        assert_eq!(
            (role_of(file), found.unwrap_or_default().as_str()),
            (part, owner)
        );
    }

    #[test]
    fn a_path_tells_the_part_and_its_owner() {
        check(
            "src/cf/Catalogs/А.xml",
            FileRole::Object,
            "src/cf|Catalog.А",
        );
        check("src/Catalogs/А/А.mdo", FileRole::Object, "src|Catalog.А");
        check(
            "Documents/cf/Tasks/А.xml",
            FileRole::Object,
            "Documents/cf|Task.А",
        );
        check(
            "Catalogs/Tasks/Ext/ObjectModule.bsl",
            FileRole::Module(ModuleKind::Object),
            "|Catalog.Tasks",
        );
        check(
            "CommonModules/А/Ext/Module.bsl",
            FileRole::Module(ModuleKind::Common),
            "|CommonModule.А",
        );
        check(
            "src/CommonModules/А/Module.bsl",
            FileRole::Module(ModuleKind::Common),
            "src|CommonModule.А",
        );
        check(
            "CommonForms/А/Ext/Form/Module.bsl",
            FileRole::Module(ModuleKind::Form),
            "|CommonForm.А",
        );
        check(
            "Reports/А/Forms/Tasks/Module.bsl",
            FileRole::Module(ModuleKind::Form),
            "|Report.А",
        );
        check(
            "HTTPServices/А/Ext/Module.bsl",
            FileRole::Module(ModuleKind::Service),
            "|HTTPService.А",
        );
        check(
            "Reports/А/Forms/Ф/Ext/Form.xml",
            FileRole::Form,
            "|Report.А",
        );
        check("Reports/А/Forms/Form.xml", FileRole::Other, "|Report.А");
        check("Roles/А/Ext/Rights.xml", FileRole::Rights, "|Role.А");
        check(
            "Subsystems/А/Subsystems/Б.xml",
            FileRole::Other,
            "|Subsystem.А",
        );
        check(
            "cf/Ext/SessionModule.bsl",
            FileRole::Module(ModuleKind::Session),
            "",
        );
        check("tools/build.os", FileRole::Module(ModuleKind::Script), "");
    }

    #[test]
    fn a_form_and_its_module_find_each_other() {
        for (form, module) in [
            (
                "Reports/А/Forms/Ф/Ext/Form.xml",
                "Reports/А/Forms/Ф/Ext/Form/Module.bsl",
            ),
            ("CommonForms/Ф/Form.form", "CommonForms/Ф/Module.bsl"),
        ] {
            assert_eq!(form_of_module(module).as_deref(), Some(form));
            assert_eq!(module_of_form(form), module);
        }
        assert_eq!(form_of_module("CommonModules/А/Ext/Module.bsl"), None);
    }
}
