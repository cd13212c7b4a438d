//! The rules of style and of names on one file, as it is and as it was.

use std::path::Path;

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::diff::Hunk;

use super::surroundings::DumpSurroundings;
use super::{CodeKind, PARSE_FAILED, TOO_LARGE, code_kind, earlier};
use crate::bsl::Module;
use crate::code::catalogue::{self, Needs};
use crate::code::metadata::Alone;
use crate::code::{self, CheckedFile};
use crate::dump::locator::DumpLocator;
use crate::dump::{content, document};
use crate::layout;
use crate::names::index::{NameIndex, NameView};
use crate::names::{self, handlers};

pub struct ExaminedFile {
    pub file: String,
    pub findings: Vec<Finding>,
    /// Which of the inputs that rules need were available, or why the file was not read.
    pub inputs: Result<Vec<Needs>, &'static str>,
    /// Whether every name that the file can see was available.
    pub is_resolved: bool,
}

impl ExaminedFile {
    fn unread(file: &str, reason: &'static str, findings: Vec<Finding>) -> Self {
        Self {
            file: file.to_owned(),
            findings,
            inputs: Err(reason),
            is_resolved: true,
        }
    }
}

pub struct Examiner<'a> {
    pub root: &'a Path,
    pub locator: &'a DumpLocator<'a>,
    pub now: NameIndex<'a>,
    pub before: NameIndex<'a>,
    pub deleted: Vec<&'a FileChange>,
}

/// A file at one moment: as it is, or as it was.
#[derive(Clone, Copy)]
struct FileSide<'a> {
    path: &'a str,
    content: &'a Content,
    /// The module in `content`, if the caller has parsed it.
    module: Option<&'a Module<'a>>,
}

impl<'a> FileSide<'a> {
    fn unparsed(path: &'a str, content: &'a Content) -> Self {
        Self {
            path,
            content,
            module: None,
        }
    }
}

impl Examiner<'_> {
    /// Examines all of a file. `None` if the file holds no code.
    pub fn whole(
        &self,
        file: &str,
        content: &Content,
        change: Option<&FileChange>,
    ) -> Option<ExaminedFile> {
        let before = change.and_then(|change| decode(&change.before));
        let side = FileSide::unparsed(file, content);
        self.run(side, before.as_ref(), None, &self.now)
    }

    /// The findings that the change brought in. Older findings in the methods that it touched
    /// become notes.
    pub fn changed(&self, change: &FileChange) -> Option<ExaminedFile> {
        let file = change.path.as_str();
        let hunks = change.diff().hunks.as_slice();
        let is_module = code_kind(file) == CodeKind::Module;
        let (before, after) = if is_module {
            (decode(&change.before), decode(&change.after))
        } else {
            (None, None)
        };
        // Lines of a module that could not be parsed have never been checked.
        let was_checked = if is_module {
            before.is_some()
        } else {
            change.before.bytes().is_some()
        };
        let changed_lines = if was_checked { Some(hunks) } else { None };
        let side = FileSide {
            path: file,
            content: &change.after,
            module: after.as_ref(),
        };
        let mut now = self.run(side, before.as_ref(), changed_lines, &self.now)?;
        if now.findings.is_empty() {
            return Some(now);
        }
        self.excuse_old_findings(change, before.as_ref(), &mut now.findings);
        if let Some(module) = after {
            drop_notes_in_untouched_methods(&mut now.findings, change, &module);
        }
        Some(now)
    }

    /// Lowers the findings that the file had before the change, or had under the path that it was
    /// moved from.
    fn excuse_old_findings(
        &self,
        change: &FileChange,
        before: Option<&Module>,
        findings: &mut [Finding],
    ) {
        let file = change.path.as_str();
        let diff = change.diff();
        if change.before.bytes().is_some() && change.after.bytes().is_some() {
            let hunks = earlier::reversed(&diff.hunks);
            let side = FileSide {
                path: file,
                content: &change.before,
                module: before,
            };
            if let Some(was) = self.run(side, None, Some(&hunks), &self.before) {
                earlier::excuse(
                    findings,
                    was.findings,
                    &diff.before,
                    &diff.after,
                    &diff.hunks,
                );
            }
        }
        if let Some(origin) = self.origin(change)
            && let Some(was) = self.run(
                FileSide::unparsed(file, &origin.before),
                None,
                None,
                &self.now,
            )
        {
            earlier::excuse(
                findings,
                was.findings,
                &origin.diff().before,
                &diff.after,
                &[],
            );
        }
    }

    /// The deleted file that a new one was moved from: one of the same content, or of the same
    /// place in its dump.
    fn origin(&self, change: &FileChange) -> Option<&FileChange> {
        if change.before != Content::Absent {
            return None;
        }
        let place = place_in_dump(&change.path);
        self.deleted.iter().copied().find(|old| {
            old.before == change.after || (place.is_some() && place_in_dump(&old.path) == place)
        })
    }

    /// What the change broke in a file that it did not touch.
    pub fn broken(&self, file: &str, content: &Content) -> Vec<Finding> {
        let mut findings = self.unresolved_names(file, content, &self.now);
        if findings.is_empty() {
            return findings;
        }
        let old = self.unresolved_names(file, content, &self.before);
        findings.retain(|found| !old.contains(found));
        for found in &mut findings {
            found.message = english!("onec.broken", message = found.message);
        }
        findings
    }

    /// With no changed lines, the rules of style have nothing to examine.
    fn unresolved_names(&self, file: &str, content: &Content, index: &NameIndex) -> Vec<Finding> {
        self.run(FileSide::unparsed(file, content), None, Some(&[]), index)
            .map(|examined| examined.findings)
            .unwrap_or_default()
    }

    /// The rules of style keep to `hunks`. Names are resolved in all of the file, which a
    /// declaration can affect.
    fn run(
        &self,
        side: FileSide,
        before: Option<&Module>,
        hunks: Option<&[Hunk]>,
        index: &NameIndex,
    ) -> Option<ExaminedFile> {
        let file = side.path;
        let kind = code_kind(file);
        if kind == CodeKind::Module && matches!(side.content, Content::Opaque(_)) {
            let finding = Finding {
                severity: Severity::Warning,
                ..catalogue::UNPARSED.at(file, 1, english!("onec.too-large"))
            };
            return Some(ExaminedFile::unread(file, TOO_LARGE, vec![finding]));
        }
        let bytes = side.content.bytes()?;
        if kind == CodeKind::Queries && !content::may_hold_queries(bytes) {
            return None;
        }
        let around = DumpSurroundings::new(&self.now, self.locator, file);
        let view = index.view_from(file, self.locator);
        let source = CheckedFile {
            path: file,
            hunks,
            around: &around,
        };
        if kind != CodeKind::Module {
            return Some(examine_metadata(&source, bytes, kind, &view));
        }
        let module = match side.module {
            Some(module) => module,
            None => &match Module::decode(bytes) {
                Ok(module) => module,
                Err(why) => {
                    let message = english!("onec.unparsed", cause = why.cause);
                    let finding = catalogue::UNPARSED.at(file, why.line, message);
                    return Some(ExaminedFile::unread(file, PARSE_FAILED, vec![finding]));
                }
            },
        };
        let mut inputs = vec![Needs::Query, Needs::Module];
        if around.has_metadata(self.root) {
            inputs.push(Needs::Metadata);
        }
        if before.is_some() {
            inputs.push(Needs::Change);
        }
        let mut findings = code::check_module(&source, module, before);
        let mut resolved = names::check_module(&source, module, &view);
        // A call of a removed method is both stale and unknown, and one finding is enough.
        resolved.findings.retain(|found| {
            found.rule != names::rules::METHOD.id || !has_stale_call(&findings, found.line)
        });
        findings.extend(resolved.findings);
        Some(ExaminedFile {
            file: file.to_owned(),
            findings,
            inputs: Ok(inputs),
            is_resolved: resolved.is_whole,
        })
    }
}

/// Examines the handler or the queries in a metadata file.
fn examine_metadata(
    source: &CheckedFile,
    bytes: &[u8],
    kind: CodeKind,
    view: &NameView,
) -> ExaminedFile {
    let file = source.path;
    // The XML layer reports a file that is not well formed.
    let Ok(document) = document::parse(bytes) else {
        return ExaminedFile::unread(file, PARSE_FAILED, Vec::new());
    };
    if kind == CodeKind::Handler {
        return ExaminedFile {
            file: file.to_owned(),
            findings: Vec::from_iter(handlers::of_descriptor(file, &document, view)),
            inputs: Ok(Vec::new()),
            is_resolved: true,
        };
    }
    let mut findings = Vec::new();
    for (line, text) in content::queries(&document) {
        findings.extend(code::check_query(source, text, line));
        findings.extend(names::check_query(file, text, line, view));
    }
    ExaminedFile {
        file: file.to_owned(),
        findings,
        inputs: Ok(vec![Needs::Query]),
        is_resolved: view.is_whole,
    }
}

fn drop_notes_in_untouched_methods(
    findings: &mut Vec<Finding>,
    change: &FileChange,
    module: &Module,
) {
    let source = CheckedFile {
        path: &change.path,
        hunks: Some(&change.diff().hunks),
        around: &Alone,
    };
    findings.retain(|found| {
        let method = module
            .methods
            .iter()
            .find(|method| method.lines.contains(&found.line));
        found.severity != Severity::Info
            || method.is_none_or(|method| source.touches(&method.lines))
    });
}

fn has_stale_call(findings: &[Finding], line: usize) -> bool {
    findings
        .iter()
        .any(|found| found.line == line && found.rule == catalogue::STALE_LOCAL_CALL.rule.id)
}

fn decode(content: &Content) -> Option<Module<'_>> {
    Module::decode(content.bytes()?).ok()
}

/// The path of an object's file from the folder of its dump.
fn place_in_dump(file: &str) -> Option<&str> {
    let owner = layout::owner_of(file)?;
    Some(file[owner.dump.len()..].trim_start_matches('/'))
}
