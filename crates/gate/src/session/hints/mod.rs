//! Which hints a session is due. Both come with the first typed prompt, since that tells their
//! language.

pub mod adoption;
pub mod prompt;
pub mod role;

use std::path::Path;

use anyhow::Result;
use harness_core::model::hook::{HookEvent, HookInput};
use harness_core::model::settings::Prestep;

use self::adoption::{SIGNS, Sign};
use self::role::Role;
use crate::sys::{files, once};

const HINTED: &str = "hinted";
/// Only a project that has it works with roles. The plugin's copy is no sign, since it comes
/// unasked.
const ROLE_SKILL: &str = ".claude/skills/role/SKILL.md";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hint {
    Adopt,
    Role(Role),
    RoleUnclear,
}

/// The hints to give now. A session gets them from one call only.
pub fn due(payload: &HookInput, root: &Path, settings: &Prestep) -> Result<Vec<Hint>> {
    if payload.agent.is_some() || !(settings.harness_check || settings.role_hint) {
        return Ok(Vec::new());
    }
    let text = match &payload.event {
        HookEvent::Prompt { text, .. }
            if prompt::is_typed(text) && once::claim(&payload.session, HINTED)? =>
        {
            text
        }
        // A resumed session has had its first prompt, even if it was forked or its marker was
        // pruned.
        HookEvent::SessionStart { fresh: false } => {
            return once::claim(&payload.session, HINTED).map(|_| Vec::new());
        }
        _ => return Ok(Vec::new()),
    };
    let mut hints = Vec::new();
    if settings.harness_check && needs_adopting(Path::new(&payload.cwd), root) {
        hints.push(Hint::Adopt);
    }
    if settings.role_hint && !role::is_chosen(text) {
        match role::detect(text) {
            Some(role) => hints.push(Hint::Role(role)),
            None if root.join(ROLE_SKILL).is_file() => hints.push(Hint::RoleUnclear),
            None => {}
        }
    }
    Ok(hints)
}

/// The project's root counts beside the repository's, since one package of a monorepo can adopt by
/// itself.
fn needs_adopting(cwd: &Path, root: &Path) -> bool {
    let start = if cwd.is_absolute() { cwd } else { root };
    let repository = start
        .ancestors()
        .find(|folder| folder.join(".git").exists());
    repository.is_some_and(|repository| {
        !is_adopted(repository) && (repository == root || !is_adopted(root))
    })
}

fn is_adopted(folder: &Path) -> bool {
    SIGNS.iter().any(|sign| match *sign {
        Sign::Exists(path) => folder.join(path).exists(),
        Sign::Folder(path) => folder.join(path).is_dir(),
        Sign::Says { file, phrase } => files::read_text(&folder.join(file))
            .ok()
            .flatten()
            .is_some_and(|text| adoption::says(&text, phrase)),
    })
}
