//! The code that a call is about to write.

use harness_core::model::call::{Action, Call, Patch};
use harness_core::model::change::{How, Kind};
use harness_core::model::path;
use harness_core::read::change::Content;
use harness_core::read::contract::document::is_contract_file;
use harness_core::read::effect::{self, CallEffect, PathChange};
use harness_core::read::file_kind;

use super::Session;
use crate::check::checker::kind_of;
use crate::sys::git::Git;
use crate::sys::worktree;

/// The code files that the call is seen to write, move or delete. What a script may write is not
/// guessed at.
pub fn code_written(session: &Session, call: &Call) -> Vec<String> {
    let root = &session.root;
    let mut files = Vec::new();
    for effect in effect::effects(call, &root.to_string_lossy(), session.settings()) {
        // Putting a file back undoes work, which needs no plan.
        if let CallEffect::Change(PathChange { path, how }) = effect
            && how != How::Restored
        {
            files.push(path);
        }
    }
    files.sort_unstable();
    files.dedup();
    files.retain(|file| is_code(session, file, new_text(call)));
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let ignored = Git::ignored_among(root, &files);
    files
        .into_iter()
        .filter(|file| !ignored.contains(file))
        .map(str::to_owned)
        .collect()
}

/// Text that holds what the call will write: enough to tell a contract, or a new file's kind.
fn new_text(call: &Call) -> &str {
    match &call.action {
        Action::Edit(edit) => match &edit.patch {
            Patch::Whole(text) => text,
            Patch::Replace(parts) => parts.first().map_or("", |part| &part.new),
            Patch::Cell { .. } | Patch::Deleted => "",
        },
        Action::Shell { command, .. } => command,
        Action::Tool { input, .. } => input,
        Action::Delegate { .. } => "",
    }
}

fn is_code(session: &Session, file: &str, new_text: &str) -> bool {
    if is_contract_file(file, new_text.as_bytes()) || is_named_like_a_contract(file) {
        return false;
    }
    let mut content = worktree::read(&session.root, file);
    if content == Content::Absent {
        content = Content::Bytes(new_text.as_bytes().to_vec());
    }
    let kind = kind_of(
        session.kit.checker,
        &session.root,
        file,
        &content,
        session.settings(),
    );
    kind.is_some_and(|kind| kind != Kind::Text)
}

/// A first draft may lack the very key that would show it to be a contract.
fn is_named_like_a_contract(file: &str) -> bool {
    let name = path::file_name(file).to_lowercase();
    let has_the_word = ["contract", "plan", "sprint"]
        .iter()
        .any(|word| name.contains(word));
    has_the_word && name.ends_with(".json") && !file_kind::is_test(file)
}
