//! A check as the one command that starts its test runner, and what has to run before that.
//!
//! A task or a script may choose a database or leave out live tests. So tests are narrowed only
//! where all that the check does around its runner can be seen and kept.

use harness_core::model::path;
use harness_core::model::run::RunKind;
use harness_core::model::settings::Check;
use harness_core::read::own_tests::ProjectFiles;
use harness_core::read::shell;

#[derive(Debug, PartialEq)]
pub struct PlainCheck {
    pub dir: String,
    /// The commands before the runner, each with its `&&`.
    pub prelude: String,
    pub command: String,
    /// Whether a linter or a type checker was left out.
    pub has_lint: bool,
}

impl PlainCheck {
    pub fn of(check: &Check, files: &impl ProjectFiles) -> Option<Self> {
        let mut plain = Self {
            dir: check.dir.clone(),
            prelude: String::new(),
            command: String::new(),
            has_lint: false,
        };
        plain.take(&check.run)?;
        if let Some(recipe) = make_recipe(&plain, files) {
            plain.take(&recipe)?;
        }
        if let Some(script) = package_script(&plain, files) {
            let depth = plain
                .dir
                .split('/')
                .filter(|folder| !folder.is_empty())
                .count();
            let folders: String = (0..=depth)
                .map(|up| format!("$PWD/{}node_modules/.bin:", "../".repeat(up)))
                .collect();
            plain.prelude += &format!("export PATH=\"{folders}$PATH\" && ");
            plain.take(&script)?;
        }
        Some(plain)
    }

    fn take(&mut self, line: &str) -> Option<()> {
        if line.contains(['|', ';', '\n', '#']) {
            return None;
        }
        let mut commands: Vec<&str> = line.split("&&").map(str::trim).collect();
        let all = commands.len();
        commands.retain(|command| !only_lints(command));
        self.has_lint |= commands.len() < all;
        self.command = commands.pop()?.to_owned();
        for command in commands {
            if command.starts_with("cd ") {
                return None;
            }
            self.prelude += &format!("{command} && ");
        }
        Some(())
    }
}

fn only_lints(command: &str) -> bool {
    let words: Vec<&str> = command.split(' ').collect();
    let emits = words.contains(&"tsc") && !words.contains(&"--noEmit");
    match shell::kind_of(command) {
        Some(RunKind::Lint) => true,
        Some(RunKind::TypeCheck) => !emits,
        _ => false,
    }
}

/// The script behind `npm test` or `pnpm run unit`, unless the package manager runs another before
/// it.
fn package_script(plain: &PlainCheck, files: &impl ProjectFiles) -> Option<String> {
    let words: Vec<&str> = plain.command.split_whitespace().collect();
    let name = match words[..] {
        ["npm" | "pnpm" | "yarn", name] | ["npm" | "pnpm" | "yarn" | "bun", "run", name] => name,
        _ => return None,
    };
    let manifest = files.text(&path::join(&plain.dir, "package.json"))?;
    let fields: serde_json::Value = serde_json::from_str(&manifest).ok()?;
    let scripts = fields.get("scripts")?;
    if scripts.get(format!("pre{name}")).is_some() {
        return None;
    }
    Some(scripts.get(name)?.as_str()?.to_owned())
}

/// The one line of a target that needs no other, in a Makefile that hands no variable on.
fn make_recipe(plain: &PlainCheck, files: &impl ProjectFiles) -> Option<String> {
    let target = plain.command.strip_prefix("make ")?;
    let makefile = files.text(&path::join(&plain.dir, "Makefile"))?;
    if makefile.contains('=') || makefile.contains("include ") {
        return None;
    }
    let head = format!("{target}:");
    let mut lines = makefile.lines().skip_while(|line| line.trim_end() != head);
    let recipe = lines.nth(1)?.strip_prefix('\t')?.trim_start_matches('@');
    let is_all = lines.next().is_none_or(|line| !line.starts_with('\t'));
    (is_all && !recipe.contains(['$', '\\'])).then(|| recipe.to_owned())
}
