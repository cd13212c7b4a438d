//! JSON, TOML and YAML that no longer parse.

use harness_core::model::finding::Finding;
use harness_core::model::messages::english;
use harness_core::model::{path, table};
use harness_core::parallel;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::diff::Diff;
use harness_core::read::{secrets, source};
use serde::de::IgnoredAny;
use serde_saphyr::granit_parser;

use super::{SYNTAX, excerpt};

const TABLES: &str = include_str!("syntax.txt");

const RELAXED_JSON: &[&str] = table::list!(TABLES, "relaxed-json");

const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "<%"];

/// A larger YAML file is first parsed only around its changes.
const LARGE_BYTES: usize = 256 * 1024;

/// The line, and the cause.
type Fault = (usize, String);

pub fn check(change: &FileChange) -> Option<Finding> {
    let (name, parse): (_, fn(&str) -> Option<Fault>) = match path::extension(&change.path).as_str()
    {
        "json" | "jsonc" => ("JSON", json),
        "toml" => ("TOML", toml),
        "yaml" | "yml" => ("YAML", yaml),
        _ => return None,
    };
    let diff = change.diff();
    if diff.after.trim().is_empty() || name == "YAML" && is_sound_around_the_changes(diff) {
        return None;
    }
    let (mut fault, old_fault) = if name == "YAML" && size_of_the_excerpt(diff).is_some() {
        // The excerpt has shown a fault, so the old text will be needed too.
        let (new, old) =
            parallel::both_if_large(diff.after.as_str(), &diff.before, diff.after.len(), parse);
        (new?, old)
    } else {
        (parse(&diff.after)?, parse(&diff.before))
    };
    let mut parsed_before = change.before == Content::Absent || old_fault.is_none();
    if name == "JSON"
        && (!parsed_before
            || RELAXED_JSON
                .iter()
                .any(|part| change.path.to_lowercase().contains(part)))
    {
        fault = json(&relaxed(&diff.after))?;
        parsed_before |= json(&relaxed(&diff.before)).is_none();
    }
    // `${{ … }}` in a workflow is plain YAML.
    let is_template = diff.added().any(|(_, line)| {
        TEMPLATE_MARKS
            .iter()
            .any(|mark| line.replace("${{", "").contains(mark))
    });
    if !parsed_before || is_template {
        return None;
    }
    let (line, cause) = fault;
    let line = line.min(diff.after.lines().count()).max(1);
    let message = english!(
        "hygiene.syntax",
        format = name,
        cause = secrets::excerpt(&cause, 120)
    );
    Some(SYNTAX.at(&change.path, line, message))
}

/// How many bytes a slow parser may have to read. JSON's parser is fast.
pub fn cost(change: &FileChange) -> usize {
    match path::extension(&change.path).as_str() {
        "toml" => cost_of_the_whole(change),
        "yaml" | "yml" => match size_of_the_excerpt(change.diff()) {
            // An excerpt that is large itself is not parsed just to learn its cost.
            Some(part) if part <= LARGE_BYTES && is_sound_around_the_changes(change.diff()) => part,
            part => part.unwrap_or(0) + cost_of_the_whole(change),
        },
        _ => 0,
    }
}

/// After a fault the old text is parsed too. Small files share the cores, so only a large file's
/// old text counts.
fn cost_of_the_whole(change: &FileChange) -> usize {
    match change.after.size() {
        size @ ..=LARGE_BYTES => size,
        size => size + change.before.size(),
    }
}

/// An estimate. `None` if the whole file has to be parsed.
fn size_of_the_excerpt(diff: &Diff) -> Option<usize> {
    if diff.after.len() <= LARGE_BYTES {
        return None;
    }
    let all_lines = memchr::memchr_iter(b'\n', diff.after.as_bytes()).count();
    let hunks = diff.hunks.iter();
    let kept_lines: usize = hunks
        .map(|hunk| hunk.added.len() + 2 * excerpt::CONTEXT_LINES)
        .sum();
    // An alias anywhere in the file may need an anchor that is gone.
    if kept_lines >= all_lines || diff.removed().any(|(_, line)| line.contains(" &")) {
        return None;
    }
    Some(diff.after.len() / all_lines * kept_lines)
}

/// A fault in an excerpt may come from the cut, so only the whole file can show one.
fn is_sound_around_the_changes(diff: &Diff) -> bool {
    let changed = diff.hunks.iter().map(|hunk| hunk.added.clone());
    size_of_the_excerpt(diff).is_some() && yaml(&excerpt::around(&diff.after, changed)).is_none()
}

/// Several values in a row pass, since JSON Lines often go by this extension.
fn json(text: &str) -> Option<Fault> {
    let error = serde_json::Deserializer::from_str(text)
        .into_iter::<IgnoredAny>()
        .find_map(Result::err)?;
    let cause = error.to_string();
    Some((
        error.line(),
        cause
            .split(" at line ")
            .next()
            .unwrap_or_default()
            .to_owned(),
    ))
}

/// The JSON text without comments and trailing commas. Line numbers stay the same.
fn relaxed(text: &str) -> String {
    let code = source::without_comments("a.json", text);
    let kept = code
        .char_indices()
        .filter(|(at, c)| *c != ',' || !code[at + 1..].trim_start().starts_with([']', '}']));
    kept.map(|(_, c)| c).collect()
}

fn toml(text: &str) -> Option<Fault> {
    let error = toml::de::DeTable::parse(text).err()?;
    let before = text
        .get(..error.span().map_or(0, |span| span.start))
        .unwrap_or_default();
    Some((before.matches('\n').count() + 1, error.message().to_owned()))
}

/// Syntax alone: tags, repeated keys and what the values mean are their readers' business.
fn yaml(text: &str) -> Option<Fault> {
    let error = granit_parser::Parser::new_from_str(text).find_map(Result::err)?;
    Some((error.marker().line(), error.info().to_string()))
}
