//! Which package a file belongs to.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::ProjectFiles;
use crate::model::own_test::TestPackage;
use crate::model::path;

/// The manifests of one language, by their folders.
pub struct Packages(BTreeMap<String, Manifest>);

struct Manifest {
    path: String,
    package_name: OnceCell<String>,
}

impl Packages {
    pub fn of(manifests: Vec<String>) -> Self {
        let by_folder = manifests.into_iter().map(|path| {
            let folder = path::parent(&path).to_owned();
            let package_name = OnceCell::new();
            (folder, Manifest { path, package_name })
        });
        Self(by_folder.collect())
    }

    pub fn folder_of<'a>(&self, file: &'a str) -> &'a str {
        let mut folder = path::parent(file);
        while !folder.is_empty() && !self.0.contains_key(folder) {
            folder = path::parent(folder);
        }
        folder
    }

    pub fn holding(&self, file: &str, files: &impl ProjectFiles) -> TestPackage {
        let folder = self.folder_of(file);
        let name = self.0.get(folder).map(|manifest| {
            let name = &manifest.package_name;
            name.get_or_init(|| package_name(&manifest.path, files).unwrap_or_default())
        });
        TestPackage {
            folder: folder.to_owned(),
            name: name.cloned().unwrap_or_default(),
        }
    }
}

fn package_name(manifest: &str, files: &impl ProjectFiles) -> Option<String> {
    let text = files.text(manifest)?;
    match path::extension(manifest).as_str() {
        "json" => {
            let fields: serde_json::Value = serde_json::from_str(&text).ok()?;
            Some(fields.get("name")?.as_str()?.to_owned())
        }
        "toml" => {
            let tables: toml::Table = text.parse().ok()?;
            let package = tables.get("package").or(tables.get("project"))?;
            Some(package.get("name")?.as_str()?.to_owned())
        }
        "xml" => {
            let own_part = text.rsplit("</parent>").next()?;
            let (_, rest) = own_part.split_once("<artifactId>")?;
            Some(rest.split('<').next()?.to_owned())
        }
        _ => None,
    }
}
