//! Finds a source file's own tests: the test files that are named after it or import it directly.
//!
//! Only what is there counts. Nothing is inferred from what a test cannot reach, since every gap in
//! a resolver would then be a wrong answer. There is no index: the list of files is taken anew, and
//! each test file is read once.

mod command;
pub mod imports;
mod layout;
mod packages;
mod runner;
#[cfg(test)]
mod tests;
pub mod uses;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

pub use self::command::{narrowed_like, narrowed_run};
use self::imports::{Import, ImportSyntax};
pub use self::layout::is_end_to_end;
use self::layout::{TestLayout, Ties, module_path, subject, subject_folders, without_extension};
use self::packages::Packages;
use self::uses::Uses;
use crate::model::language::Language;
use crate::model::own_test::{OwnTest, TestTie};
use crate::model::path;
use crate::parallel;
use crate::read::file_kind;

/// With fewer files to read, threads cost more than they save.
const FILES_WORTH_THREADS: usize = 256;

pub trait ProjectFiles: Sync {
    /// Every file of the project, from its root, sorted.
    fn paths(&self) -> &[String];

    fn text(&self, path: &str) -> Option<String>;

    /// Whether the file is there, even if git ignores it.
    fn exists(&self, path: &str) -> bool;

    fn is_on_path(&self, program: &str) -> bool;

    fn has(&self, path: &str) -> bool {
        let paths = self.paths();
        paths.binary_search_by(|it| it.as_str().cmp(path)).is_ok()
    }
}

/// Whether the file is of a language whose tests can be found.
pub fn may_have_own_tests(file: &str) -> bool {
    TestLayout::of_file(file).is_some()
}

pub struct OwnTestFinder<Files> {
    pub files: Files,
    languages: RefCell<BTreeMap<&'static str, Rc<LanguageFiles>>>,
    tests: RefCell<BTreeMap<SearchedPlace, Rc<[TestFile]>>>,
    uses: RefCell<BTreeMap<SearchedPlace, Uses>>,
    /// By source file. One Stop asks several times.
    found: RefCell<BTreeMap<String, Vec<OwnTest>>>,
}

/// A language's name, and a folder.
type SearchedPlace = (&'static str, String);

/// The project's files in one language.
struct LanguageFiles {
    layout: &'static TestLayout,
    paths: Vec<String>,
    packages: Packages,
    /// The indexes of the `paths`, by their [`subject`] in lower case.
    by_subject: OnceCell<HashMap<String, Vec<usize>>>,
}

struct TestFile {
    path: String,
    imports: Vec<Import>,
    /// The [`rough_name`] of each module that the test imports or is named after.
    rough_names: Vec<String>,
}

impl<Files: ProjectFiles> OwnTestFinder<Files> {
    pub fn new(files: Files) -> Self {
        Self {
            files,
            languages: RefCell::default(),
            tests: RefCell::default(),
            uses: RefCell::default(),
            found: RefCell::default(),
        }
    }

    /// The closest first. A file that is gone has none.
    pub fn own_tests(&self, file: &str) -> Vec<OwnTest> {
        let mut found = self.found.borrow_mut();
        let known = found.entry(file.to_owned());
        known.or_insert_with(|| self.find(file)).clone()
    }

    fn find(&self, file: &str) -> Vec<OwnTest> {
        let Some(layout) = TestLayout::of_file(file) else {
            return Vec::new();
        };
        let Some(text) = self.files.text(file) else {
            return Vec::new();
        };
        if file_kind::is_sample(file) || layout::has_only_types(file, &text) {
            return Vec::new();
        }
        let language = self.language(layout);
        let mut ties = Vec::new();
        if layout.may_be_a_test(file) && layout.holds_a_test(&text) {
            ties.push((TestTie::Itself, file.to_owned()));
        }
        // A test or a test's helper needs no other test. A source file of Rust may hold tests and
        // have more.
        if !file_kind::is_test(file) {
            ties.extend(self.ties(&language, file));
        }
        // The whole package is read only where no closer test is known.
        if !ties.is_empty() && ties.iter().all(|(tie, _)| *tie == TestTie::Package) {
            self.mark_uses(&language, file, &mut ties);
        }
        ties.sort_unstable();
        ties.into_iter()
            .map(|(tie, path)| OwnTest {
                tie,
                package: language.packages.holding(&path, &self.files),
                path,
                source: file.to_owned(),
            })
            .collect()
    }

    fn ties(&self, language: &LanguageFiles, file: &str) -> Vec<(TestTie, String)> {
        let tests = self.tests_in(language, language.searched_folder(file));
        let names = [rough_name(file), rough_name(module_path(file))];
        let mut ties = Vec::new();
        for test in tests.iter().filter(|test| test.path != file) {
            let tie = match language.layout.ties {
                Ties::Folder if language.is_beside_and_named_after(&test.path, file) => {
                    TestTie::Name
                }
                Ties::Folder | Ties::Package => TestTie::Package,
                _ if !names.iter().any(|name| test.rough_names.contains(name)) => continue,
                _ if language.is_named_after(&test.path, file) => TestTie::Name,
                _ if self.imports(language, test, file) => TestTie::Import,
                _ => continue,
            };
            ties.push((tie, test.path.clone()));
        }
        ties
    }

    /// Ties those of a package's tests more closely that use the file.
    fn mark_uses(&self, language: &LanguageFiles, file: &str, ties: &mut [(TestTie, String)]) {
        let folder = language.searched_folder(file);
        let mut known = self.uses.borrow_mut();
        let uses = known
            .entry((language.layout.language, folder.to_owned()))
            .or_insert_with(|| read_uses(&self.files, language, folder));
        let users = uses.tests_of(file);
        for (tie, test) in ties {
            if users.contains(test.as_str()) {
                *tie = TestTie::Use;
            }
        }
    }

    fn language(&self, layout: &'static TestLayout) -> Rc<LanguageFiles> {
        let mut languages = self.languages.borrow_mut();
        let known = languages.entry(layout.language);
        Rc::clone(known.or_insert_with(|| Rc::new(LanguageFiles::of(layout, self.files.paths()))))
    }

    fn tests_in(&self, language: &LanguageFiles, folder: &str) -> Rc<[TestFile]> {
        let mut tests = self.tests.borrow_mut();
        let known = tests.entry((language.layout.language, folder.to_owned()));
        Rc::clone(known.or_insert_with(|| read_tests(&self.files, language, folder).into()))
    }

    fn imports(&self, language: &LanguageFiles, test: &TestFile, file: &str) -> bool {
        let modules = [module_path(file), without_extension(file)];
        test.imports.iter().any(|import| match import {
            // TypeScript imports `cart.ts` as `cart.js`.
            Import::Placed(place) => {
                modules.contains(&place.as_str())
                    || without_extension(place) == modules[1]
                        && TestLayout::of_file(place).is_some()
            }
            Import::Named(name) => modules
                .iter()
                .any(|module| self.is_name_of(language, name, module, &test.path)),
        })
    }

    /// Whether `name`, as `test` imports it, is the module at this path.
    fn is_name_of(&self, language: &LanguageFiles, name: &str, module: &str, test: &str) -> bool {
        let syntax = language.layout.imports;
        let name = match syntax {
            ImportSyntax::JavaScript => name.trim_end_matches(".js"),
            _ => name,
        };
        if path::file_name(name) != path::file_name(module) {
            return false;
        }
        let packages = &language.packages;
        let is_in_one_package = packages.folder_of(module) == packages.folder_of(test);
        if let Some(root) = root_of(module, name) {
            let is_a_python_package =
                syntax == ImportSyntax::Python && self.files.has(&path::join(root, "__init__.py"));
            // One word alone, as in `import types`, could be anybody's, unless it is next door.
            let is_near = path::is_below(test, without_layout_folders(root));
            return match (name.contains('/'), syntax) {
                _ if is_a_python_package => root == path::parent(test),
                (false, ImportSyntax::JavaScript) => false,
                (false, _) => is_near,
                (true, ImportSyntax::Jvm) => true,
                (true, _) => is_near || is_in_one_package,
            };
        }
        // The first part is an alias of a folder, as in `@/cart` and `App\Cart`, or the name of a
        // package.
        let Some((alias, rest)) = name.split_once('/') else {
            return false;
        };
        match syntax {
            ImportSyntax::Php => is_in_one_package && root_of(module, rest).is_some(),
            ImportSyntax::JavaScript if is_in_one_package && is_alias(alias) => {
                root_of(module, rest)
                    .is_some_and(|root| without_layout_folders(root) == packages.folder_of(module))
                    || root_of(module, &name[1..]).is_some()
            }
            ImportSyntax::JavaScript => {
                let package = packages.holding(module, &self.files);
                let inner = name.strip_prefix(&format!("{}/", package.name));
                inner.is_some_and(|inner| root_of(module, inner).is_some())
            }
            _ => false,
        }
    }
}

impl LanguageFiles {
    fn of(layout: &'static TestLayout, all: &[String]) -> Self {
        let mut paths = Vec::new();
        let mut manifests = Vec::new();
        let extensions = Language::extensions(layout.language);
        for path in all {
            let extension = path.rsplit('.').next().unwrap_or_default();
            if layout.is_manifest(path) {
                manifests.push(path.clone());
            } else if extensions.contains(&extension) {
                paths.push(path.clone());
            }
        }
        Self {
            layout,
            paths,
            packages: Packages::of(manifests),
            by_subject: OnceCell::new(),
        }
    }

    /// Where the file's tests are looked for.
    fn searched_folder<'a>(&self, file: &'a str) -> &'a str {
        match self.layout.ties {
            Ties::Folder => path::parent(file),
            Ties::Package => self.packages.folder_of(file),
            Ties::NamedInThePackage | Ties::NamedAnywhere => "",
        }
    }

    fn paths_in(&self, folder: &str) -> Vec<&String> {
        let paths = self.paths.iter();
        paths
            .filter(|path| self.searched_folder(path) == folder)
            .collect()
    }

    fn is_beside_and_named_after(&self, test: &str, file: &str) -> bool {
        let name = without_extension(path::file_name(file));
        path::parent(test) == path::parent(file) && self.layout.is_named_after(test, name)
    }

    fn is_named_after(&self, test: &str, file: &str) -> bool {
        let name = subject(file);
        if self.is_beside_and_named_after(test, file) {
            return true;
        }
        if !self.layout.is_named_after(test, name)
            || !self.may_be_tested_by(test, file)
            || layout::is_end_to_end(test)
        {
            return false;
        }
        // Of several files with one name, the test is for the one whose folders are most like its
        // own.
        let mut rivals = self.with_subject(name).filter(|other| {
            *other != file && self.may_be_tested_by(test, other) && !file_kind::is_test(other)
        });
        rivals.all(|rival| likeness(test, rival) < likeness(test, file))
    }

    fn with_subject(&self, name: &str) -> impl Iterator<Item = &String> {
        let by_subject = self.by_subject.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::new();
            for (at, path) in self.paths.iter().enumerate() {
                all.entry(subject(path).to_ascii_lowercase())
                    .or_default()
                    .push(at);
            }
            all
        });
        let found = by_subject.get(&name.to_ascii_lowercase());
        found.into_iter().flatten().map(|at| &self.paths[*at])
    }

    fn may_be_tested_by(&self, test: &str, file: &str) -> bool {
        if self.layout.ties == Ties::NamedAnywhere {
            return true;
        }
        if self.packages.folder_of(test) != self.packages.folder_of(file) {
            return false;
        }
        // A test that stands among sources is about its neighbours.
        let folder = path::parent(test);
        path::is_below(file, folder) || file_kind::is_test(&path::join(folder, "_"))
    }
}

fn read_tests(files: &impl ProjectFiles, language: &LanguageFiles, folder: &str) -> Vec<TestFile> {
    let layout = language.layout;
    let mut paths = language.paths_in(folder);
    paths.retain(|path| layout.may_be_a_test(path) && !file_kind::is_foreign(path));
    if paths.len() < FILES_WORTH_THREADS {
        return paths
            .iter()
            .filter_map(|path| read_test(files, layout, path))
            .collect();
    }
    parallel::filter_map(&paths, |path| read_test(files, layout, path))
}

fn read_test(files: &impl ProjectFiles, layout: &TestLayout, path: &str) -> Option<TestFile> {
    let text = files.text(path)?;
    let runs_by_default = layout.holds_a_test(&text) && layout::build_tag(&text).is_none();
    if !runs_by_default {
        return None;
    }
    let imports = layout.imports.imports(path, &text);
    let modules = imports.iter().map(|import| match import {
        Import::Placed(module) | Import::Named(module) => module.as_str(),
    });
    Some(TestFile {
        path: path.to_owned(),
        rough_names: modules
            .chain(layout.named_part(path))
            .map(rough_name)
            .collect(),
        imports,
    })
}

/// `cart` for `web/_Cart.dom.ts`. A test that lacks a file's rough name needs no closer look.
fn rough_name(module: &str) -> String {
    let first_part = path::file_name(module)
        .split('.')
        .next()
        .unwrap_or_default();
    first_part.trim_matches('_').to_ascii_lowercase()
}

fn read_uses(files: &impl ProjectFiles, language: &LanguageFiles, folder: &str) -> Uses {
    let paths = language.paths_in(folder).into_iter();
    let sources: Vec<(String, String)> = paths
        .filter_map(|path| Some((path.clone(), files.text(path)?)))
        .collect();
    Uses::of(language.layout, &sources)
}

/// The folder in which `name` would have to be looked up to give `module`.
fn root_of<'a>(module: &'a str, name: &str) -> Option<&'a str> {
    match module.strip_suffix(name)? {
        "" => Some(""),
        root => root.strip_suffix('/'),
    }
}

/// `web` for `web/src`.
fn without_layout_folders(mut folder: &str) -> &str {
    while layout::is_layout_folder(path::file_name(folder)) {
        folder = path::parent(folder);
    }
    folder
}

/// The folder and each one above it, up to the root.
fn folders_above(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| path::parent(folder))
    })
}

fn is_alias(first_part: &str) -> bool {
    first_part.starts_with(['@', '~', '#', '$'])
}

/// How many folders the two have in common, and then how few the file has beside those.
fn likeness(test: &str, file: &str) -> (usize, isize) {
    let of_the_test: Vec<&str> = subject_folders(test).collect();
    let (shared, others): (Vec<&str>, Vec<&str>) =
        subject_folders(module_path(file)).partition(|folder| of_the_test.contains(folder));
    (shared.len(), -others.len().cast_signed())
}
