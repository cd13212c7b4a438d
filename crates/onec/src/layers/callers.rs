//! The unchanged files that a change may break: those that mention a name which it took away or
//! altered.

use aho_corasick::AhoCorasick;
use harness_core::model::path;
use harness_core::parallel;
use harness_core::read::change::{Content, FileChange};

use crate::bsl::Module;
use crate::bsl::name;
use crate::dump::descriptor::{Descriptor, Member};
use crate::dump::listing;
use crate::dump::locator::DumpLocator;
use crate::dump::tree::Tree;
use crate::layout::{self, Dump, FileRole};
use crate::names::declarations::Declarations;
use crate::names::index::{NameIndex, NameLookup};

/// What one file no longer declares as it did.
struct LostNames {
    dump: Dump,
    /// A file that is not below this folder can use the names only if it mentions `owner` too.
    folder: String,
    owner: Option<AhoCorasick>,
    names: AhoCorasick,
    /// None of the names was exported, so only the same module in an extension can have used them.
    is_private: bool,
}

impl LostNames {
    /// `bytes` are the file's, with their [case blurred](name::blur_case).
    fn may_be_used_in(&self, file: &str, bytes: &[u8]) -> bool {
        let is_near = path::is_below(file, &self.folder)
            || self
                .owner
                .as_ref()
                .is_none_or(|owner| owner.is_match(bytes));
        let is_extending = file.contains(&format!("/{}/", path::file_name(&self.folder)));
        (is_near || is_extending) && self.names.is_match(bytes)
    }
}

/// `can_break` picks, by its path, a file that is worth searching.
pub fn of(
    changes: &[&FileChange],
    locator: &DumpLocator,
    before: &NameIndex,
    tree: &dyn Tree,
    can_break: fn(&str) -> bool,
) -> Vec<String> {
    let losses = parallel::filter_map(changes, |change| lost_names(change, locator, before));
    let mut dumps: Vec<&Dump> = losses
        .iter()
        .filter(|loss| !loss.is_private)
        .map(|loss| &loss.dump)
        .collect();
    if !losses.is_empty() {
        dumps.extend(locator.extensions());
    }
    dumps.sort_unstable();
    dumps.dedup();

    let mut files = listing::files(tree, &dumps);
    files.retain(|file| can_break(file) && changes.iter().all(|change| change.path != *file));
    parallel::filter_map(files, |file| {
        let content = tree.read(&file);
        let bytes = name::blur_case(content.bytes().unwrap_or_default());
        let is_caller = losses.iter().any(|loss| loss.may_be_used_in(&file, &bytes));
        is_caller.then_some(file)
    })
}

fn lost_names(change: &FileChange, locator: &DumpLocator, before: &NameIndex) -> Option<LostNames> {
    let file = change.path.as_str();
    let old = change.before.bytes()?;
    let dump = locator.dump_of(file)?;
    let owner = layout::owner_in(&dump.folder, file);
    let role = layout::role_of(file);
    let mut is_private = false;
    let names = match role {
        FileRole::Module(_) => {
            let lost = lost_declarations(old, &change.after)?;
            is_private = lost.iter().all(|(_, export)| !export);
            lost.into_iter().map(|(name, _)| name).collect()
        }
        FileRole::Other if path::file_name(file) != "Predefined.xml" => return None,
        FileRole::Object => lost_metadata(old, &change.after, owner.map(|owner| owner.name))?,
        _ => lost_metadata(old, &change.after, None)?,
    };
    let names = any_of(&names)?;
    let Some(owner) = owner else {
        return Some(LostNames {
            folder: dump.folder.clone(),
            dump,
            owner: None,
            names,
            is_private,
        });
    };
    // The exports of a global module are used without its name, and a field may be reached through
    // a reference.
    let must_be_named = match before
        .view_from(file, locator)
        .object(owner.kind, owner.name)
    {
        NameLookup::Found(object) => !object.flags().global && role != FileRole::Object,
        _ => true,
    };
    Some(LostNames {
        folder: dump.path(&format!("{}/{}", owner.kind.folder, owner.name)),
        owner: if must_be_named {
            any_of(&[owner.name.to_owned()])
        } else {
            None
        },
        dump: dump.clone(),
        names,
        is_private,
    })
}

/// The methods and variables of a module that were removed or altered, each with whether it was
/// exported. `None` if either version cannot be read.
fn lost_declarations(old: &[u8], new: &Content) -> Option<Vec<(String, bool)>> {
    let was = Declarations::of(&Module::decode(old).ok()?);
    let now = match new {
        Content::Absent => Declarations::default(),
        _ => Declarations::of(&Module::decode(new.bytes()?).ok()?),
    };
    let mut lost = Vec::new();
    for (key, signatures) in &was.methods {
        if now.methods.get(key) != Some(signatures) {
            lost.extend(
                signatures
                    .iter()
                    .map(|method| (method.name.clone(), method.export)),
            );
        }
    }
    for (key, variable) in &was.variables {
        if now.variables.get(key) != Some(variable) {
            lost.push(variable.clone());
        }
    }
    Some(lost)
}

/// The members of a descriptor that were removed or altered, and the name of its object if that was
/// deleted or has other flags. `None` if either version cannot be read.
fn lost_metadata(old: &[u8], new: &Content, object: Option<&str>) -> Option<Vec<String>> {
    let was = Descriptor::parse(old)?;
    let now = match new {
        Content::Absent => Descriptor::default(),
        _ => Descriptor::parse(new.bytes()?)?,
    };
    let mut lost = Vec::new();
    lost_members(&was.members, &now.members, &mut lost);
    if *new == Content::Absent || was.flags != now.flags {
        lost.extend(object.map(str::to_owned));
    }
    Some(lost)
}

fn lost_members(was: &[Member], now: &[Member], lost: &mut Vec<String>) {
    for member in was {
        match now.iter().find(|other| {
            other.name == member.name
                && other.role == member.role
                && other.only_type == member.only_type
        }) {
            Some(kept) => lost_members(&member.columns, &kept.columns, lost),
            None => lost.push(member.name.clone()),
        }
    }
}

fn any_of(names: &[String]) -> Option<AhoCorasick> {
    if names.is_empty() {
        return None;
    }
    AhoCorasick::new(names.iter().map(|it| name::blur_case(it.as_bytes()))).ok()
}
