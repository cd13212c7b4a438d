//! Which test files of a Go package or a Rust crate use a file, by the names of top-level
//! declarations.
//!
//! A package's tests often have nothing to do with one of its files. Names are not resolved, and a
//! method counts as a part of its type, so this errs towards a use. A use that it overlooks costs a
//! block, and never causes one.

use std::collections::{BTreeSet, HashMap};

use super::layout::{TABLES, TestLayout};
use crate::model::table;

const KEYWORDS: &[&str] = table::list!(TABLES, "declarations");
const NAMELESS: &[&str] = table::list!(TABLES, "nameless-declarations");
const MODIFIERS: &[&str] = table::list!(TABLES, "modifiers");
const PROGRAM_STARTERS: &[&str] = table::list!(TABLES, "program-starters");

pub struct Uses {
    paths: Vec<String>,
    declarations: Vec<Declaration>,
    /// For each declared name, the declarations that mention it.
    users: Vec<Vec<usize>>,
}

/// Files and names are given by their numbers.
struct Declaration {
    file: usize,
    names: Vec<usize>,
    role: DefinitionRole,
}

#[derive(PartialEq)]
enum DefinitionRole {
    Code,
    Test,
    /// Go's `init`, which runs before every test of the package.
    SetUp,
}

impl Uses {
    /// `files` are the package's paths, each with its text.
    pub fn of(layout: &TestLayout, files: &[(String, String)]) -> Self {
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        let mut declarations = Vec::new();
        let mut texts = Vec::new();
        for (file, (_, source)) in files.iter().enumerate() {
            for text in declaration_texts(source) {
                let mut names = Vec::new();
                for name in declared_names(text) {
                    let next = numbers.len();
                    names.push(*numbers.entry(name).or_insert(next));
                }
                let role = role(layout, text);
                declarations.push(Declaration { file, names, role });
                texts.push(text);
            }
        }
        let mut users = vec![Vec::new(); numbers.len()];
        for (user, text) in texts.into_iter().enumerate() {
            for &name in mentions(text).filter_map(|word| numbers.get(word)) {
                if users[name].last() != Some(&user) {
                    users[name].push(user);
                }
            }
        }
        Self {
            paths: files.iter().map(|(path, _)| path.clone()).collect(),
            declarations,
            users,
        }
    }

    /// The files with a test that mentions something of `file`, or something that does so in turn.
    pub fn tests_of(&self, file: &str) -> BTreeSet<&str> {
        let all = 0..self.declarations.len();
        let mut waiting: Vec<usize> = all
            .filter(|&at| self.paths[self.declarations[at].file] == file)
            .collect();
        let mut is_followed = vec![false; self.users.len()];
        let mut tests = BTreeSet::new();
        while let Some(at) = waiting.pop() {
            let declaration = &self.declarations[at];
            match declaration.role {
                DefinitionRole::SetUp => return self.paths.iter().map(String::as_str).collect(),
                DefinitionRole::Test => {
                    tests.insert(self.paths[declaration.file].as_str());
                }
                DefinitionRole::Code => {
                    for &name in &declaration.names {
                        if !std::mem::replace(&mut is_followed[name], true) {
                            waiting.extend(&self.users[name]);
                        }
                    }
                }
            }
        }
        tests
    }
}

fn role(layout: &TestLayout, text: &str) -> DefinitionRole {
    if text.starts_with("func init()") {
        return DefinitionRole::SetUp;
    }
    if layout.holds_a_test(text) {
        return DefinitionRole::Test;
    }
    DefinitionRole::Code
}

/// The top-level declarations, each with its attributes. Formatters start them at the left margin.
pub fn declaration_texts(source: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    let mut follows_an_attribute = false;
    let mut at = 0;
    for line in source.split_inclusive('\n') {
        let is_an_attribute = line.starts_with("#[");
        if is_an_attribute || header(line).is_some() {
            if !follows_an_attribute {
                starts.push(at);
            }
            follows_an_attribute = is_an_attribute;
        }
        at += line.len();
    }
    starts.push(source.len());
    starts.windows(2).map(|it| &source[it[0]..it[1]]).collect()
}

/// The keyword of a line that opens a declaration, and what follows the keyword.
fn header(line: &str) -> Option<(&str, &str)> {
    let mut rest = line;
    loop {
        let (word, after) = rest.split_at(rest.find(|c| !is_of_a_name(c))?);
        let next = after.trim_start();
        if MODIFIERS.contains(&word) || word == "const" && next.starts_with("fn ") {
            // `pub(crate) fn` goes on after its first blank too.
            rest = after.split_once(' ')?.1;
        } else {
            let opens = KEYWORDS.contains(&word) || NAMELESS.contains(&word);
            return opens.then_some((word, next));
        }
    }
}

pub fn declared_names(text: &str) -> Vec<&str> {
    let Some((keyword, rest)) = text.lines().find_map(header) else {
        return Vec::new();
    };
    let mut names: Vec<&str> = match (keyword, rest.strip_prefix('(')) {
        _ if NAMELESS.contains(&keyword) => Vec::new(),
        // `mod cart;` holds none of the module's code.
        ("mod", _) if rest.trim_end().ends_with(';') => Vec::new(),
        ("impl", _) => implemented_type(rest).into_iter().collect(),
        ("func", Some(receiver)) => last_name_before(receiver, &[')', '['])
            .into_iter()
            .collect(),
        // A group, as in `const (`, has a name at the start of each line.
        (_, Some(_)) => text
            .lines()
            .filter_map(|line| line.strip_prefix('\t'))
            .filter_map(|line| line.split(|c| !is_of_a_name(c)).next())
            .collect(),
        (_, None) => words(rest).filter(|word| *word != "mut").take(1).collect(),
    };
    names.retain(|name| !matches!(*name, "" | "_"));
    names
}

/// `Cart` for `<T> fmt::Display for shop::Cart<T> {`.
fn implemented_type(rest: &str) -> Option<&str> {
    let subject = match rest.split_once(" for ") {
        Some((_, subject)) => subject,
        None if rest.starts_with('<') => rest.split_once("> ")?.1,
        None => rest,
    };
    last_name_before(subject, &['<', ' '])
}

fn last_name_before<'a>(text: &'a str, ends: &[char]) -> Option<&'a str> {
    words(text.split(ends).next()?).last()
}

/// The words outside comment lines. A test that starts the built program uses `main`.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|it| !it.trim_start().starts_with("//"));
    let starts_the_program = PROGRAM_STARTERS.iter().any(|sign| text.contains(sign));
    code.flat_map(words)
        .chain(starts_the_program.then_some("main"))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c| !is_of_a_name(c));
    parts.filter(|word| !word.is_empty())
}

fn is_of_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
