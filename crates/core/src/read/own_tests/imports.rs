//! The modules that a test file imports directly.

use super::layout::{TABLES, word_starts};
use crate::model::{path, table};

const MOCKS: &[&str] = table::list!(TABLES, "mocks");
const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Clone, Copy, PartialEq)]
pub enum ImportSyntax {
    Python,
    JavaScript,
    Ruby,
    Jvm,
    Php,
    None,
}

/// A module, with `/` between the parts of its name.
#[derive(Debug, PartialEq)]
pub enum Import {
    /// By its path from the project's root.
    Placed(String),
    /// By a name that is looked up in folders which only the project's settings know.
    Named(String),
}

impl ImportSyntax {
    pub const fn named(name: &str) -> Self {
        table::choose(
            name,
            &[
                ("python", Self::Python),
                ("javascript", Self::JavaScript),
                ("ruby", Self::Ruby),
                ("jvm", Self::Jvm),
                ("php", Self::Php),
                ("none", Self::None),
            ],
        )
    }

    pub fn imports(self, file: &str, text: &str) -> Vec<Import> {
        let folder = path::parent(file);
        match self {
            Self::Python => of_python(folder, text),
            Self::JavaScript => of_javascript(folder, text),
            Self::Ruby => of_ruby(folder, text),
            Self::Jvm => qualified_names(text, "import ", "."),
            Self::Php => qualified_names(text, "use ", "\\"),
            Self::None => Vec::new(),
        }
    }
}

fn of_python(folder: &str, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for rest in word_starts(text, "import ") {
        let before = &text[..text.len() - rest.len() - "import ".len()];
        let opening = before.rsplit('\n').next().unwrap_or_default().trim();
        let list = match rest.strip_prefix('(') {
            Some(inside) => inside.split(')').next(),
            None => rest.lines().next(),
        };
        let names = list.unwrap_or_default().split(',');
        let names = names.filter_map(|name| name.split_whitespace().next());
        if opening.is_empty() {
            imports.extend(names.map(|name| python_module(folder, name)));
        } else if let Some(module) = opening.strip_prefix("from ") {
            imports.push(python_module(folder, module));
            // Each name may be a module too.
            let dot = if module.ends_with('.') { "" } else { "." };
            imports
                .extend(names.map(|name| python_module(folder, &format!("{module}{dot}{name}"))));
        }
    }
    imports
}

fn python_module(folder: &str, dotted: &str) -> Import {
    let name = dotted.trim_start_matches('.');
    let module = name.replace('.', "/");
    match dotted.len() - name.len() {
        0 => Import::Named(module),
        dots => Import::Placed(path::join(folder, &("../".repeat(dots - 1) + &module))),
    }
}

fn of_javascript(folder: &str, text: &str) -> Vec<Import> {
    let mocked: Vec<&str> = MOCKS
        .iter()
        .flat_map(|call| word_starts(text, call))
        .filter_map(quoted)
        .collect();
    let mut names = Vec::new();
    for rest in word_starts(text, "from ") {
        let before = &text[..text.len() - rest.len()];
        if let Some(name) = quoted(rest)
            && !is_import_of_types(before)
        {
            names.push(name);
        }
    }
    for opener in ["import ", "import(", "require("] {
        names.extend(word_starts(text, opener).filter_map(quoted));
    }
    names.retain(|name| !mocked.contains(name));
    names
        .into_iter()
        .map(|name| {
            if name.starts_with('.') {
                return Import::Placed(path::join(folder, name));
            }
            Import::Named(name.to_owned())
        })
        .collect()
}

fn is_import_of_types(before: &str) -> bool {
    let statement = before.rsplit_once("import ");
    statement.is_some_and(|(_, names)| names.starts_with("type "))
}

fn of_ruby(folder: &str, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for name in word_starts(text, "require ").filter_map(quoted) {
        imports.push(Import::Named(name.to_owned()));
    }
    for name in word_starts(text, "require_relative ").filter_map(quoted) {
        imports.push(Import::Placed(path::join(folder, name)));
    }
    imports
}

fn qualified_names(text: &str, keyword: &str, separator: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for rest in word_starts(text, keyword) {
        let member = rest.strip_prefix("static ");
        let mut words = member.unwrap_or(rest).split([';', ' ', '\r', '\n']);
        let name = words.next().unwrap_or_default().replace(separator, "/");
        let class = match member {
            Some(_) => path::parent(&name),
            None => &name,
        };
        imports.push(Import::Named(class.to_owned()));
    }
    imports
}

/// The string that the text starts with.
fn quoted(text: &str) -> Option<&str> {
    text.trim_start().strip_prefix(QUOTES)?.split(QUOTES).next()
}
