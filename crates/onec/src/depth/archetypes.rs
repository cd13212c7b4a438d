//! The archetypes of 1C: risky kinds of code, recognised by their words or by their path.

use harness_core::model::path;
use harness_core::model::settings::CodeLevel::{L1, L2};
use harness_core::model::settings::{CodeLevel, CustomArchetype};
use harness_core::model::table;
use harness_core::parallel;
use harness_core::read::change::Content;

use super::Levels;
use super::methods::FileEdit;
use crate::WORDS;
use crate::bsl::name;
use crate::layout::{self, FileRole, ModuleKind};
use crate::line::{Stretch, stretches};

pub const QUERY: &str = "query";
pub const NEW_OBJECTS: [&str; 2] = ["new-common-module", "new-metadata-object"];

/// A larger change to a form's module needs a look at its design.
const LARGE_FORM_CHANGE: usize = 400;

struct BuiltInArchetype {
    label: &'static str,
    code: CodeLevel,
    arch: u8,
    /// Runs of words and signs in the code, in any case. `*` stands for the start or the end of a
    /// word.
    markers: &'static [&'static str],
    /// A test for what markers cannot express. It is given one file and the whole change.
    extra_test: fn(&FileEdit, &[FileEdit]) -> bool,
}

const NO_EXTRA_TEST: fn(&FileEdit, &[FileEdit]) -> bool = |_, _| false;

const BUILT_IN: [BuiltInArchetype; 14] = [
    BuiltInArchetype {
        label: QUERY,
        markers: table::list!(WORDS, "query"),
        code: L2,
        arch: 0,
        extra_test: |edit, _| holds_a_query(edit),
    },
    BuiltInArchetype {
        label: "transaction",
        markers: table::list!(WORDS, "transaction"),
        code: L2,
        arch: 0,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "record-set",
        markers: table::list!(WORDS, "record-set"),
        code: L2,
        arch: 0,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "object-event",
        markers: table::list!(WORDS, "object-event"),
        code: L2,
        arch: 1,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "integration",
        markers: table::list!(WORDS, "integration"),
        code: L2,
        arch: 1,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "rights",
        markers: table::list!(WORDS, "rights"),
        code: L2,
        arch: 2,
        extra_test: |edit, _| part(edit) == FileRole::Rights,
    },
    BuiltInArchetype {
        label: "cfe-patch",
        markers: table::list!(WORDS, "cfe-patch"),
        code: L2,
        arch: 1,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "scheduled-job",
        markers: table::list!(WORDS, "scheduled-job"),
        code: L2,
        arch: 0,
        extra_test: |edit, _| belongs_to(edit, "ScheduledJob"),
    },
    BuiltInArchetype {
        label: "client-server",
        markers: table::list!(WORDS, "client-server"),
        code: L1,
        arch: 1,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "user-dialog",
        markers: table::list!(WORDS, "user-dialog"),
        code: L1,
        arch: 1,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: "form-module",
        markers: &[],
        code: L1,
        arch: 0,
        extra_test: |edit, _| is_form_module(edit),
    },
    BuiltInArchetype {
        label: "async-client",
        markers: table::list!(WORDS, "async-client"),
        code: L1,
        arch: 0,
        extra_test: NO_EXTRA_TEST,
    },
    BuiltInArchetype {
        label: NEW_OBJECTS[0],
        markers: &[],
        code: L1,
        arch: 2,
        extra_test: declares_a_new_module,
    },
    BuiltInArchetype {
        label: NEW_OBJECTS[1],
        markers: &[],
        code: L1,
        arch: 3,
        extra_test: |edit, all| is_new_metadata(edit) && !declares_a_new_module(edit, all),
    },
];

/// The labels that the change matches, each with its minimum levels. Built-in labels come first.
pub(super) fn matched(edits: &[FileEdit], custom: &[CustomArchetype]) -> Vec<(String, Levels)> {
    let marked: Vec<&CustomArchetype> = custom
        .iter()
        .filter(|own| edits.iter().any(|edit| is_marked(edit, own)))
        .collect();
    let form_lines: usize = edits
        .iter()
        .filter(|edit| is_form_module(edit))
        .map(|edit| edit.added + edit.removed)
        .sum();

    let mut found = Vec::new();
    for (known, hit) in BUILT_IN.iter().zip(built_in_hits(edits)) {
        if !hit && !marked.iter().any(|own| extends(own, known)) {
            continue;
        }
        let is_large = known.label == "form-module" && form_lines > LARGE_FORM_CHANGE;
        let mut levels = Levels {
            code: Some(known.code),
            arch: known.arch.max(is_large.into()),
        };
        for own in custom.iter().filter(|own| extends(own, known)) {
            levels = levels.max(minimum_levels(own));
        }
        found.push((known.label.to_owned(), levels));
    }
    for own in marked {
        match found.iter_mut().find(|(label, _)| *label == own.name) {
            Some((_, levels)) => *levels = levels.max(minimum_levels(own)),
            None => found.push((own.name.clone(), minimum_levels(own))),
        }
    }
    found
}

/// For each built-in archetype, whether some file of the change matches it.
fn built_in_hits(edits: &[FileEdit]) -> [bool; BUILT_IN.len()] {
    let bytes = edits
        .iter()
        .flat_map(|edit| &edit.lines)
        .map(|line| line.len())
        .sum();
    let of_each_file = parallel::map_if_large(edits.iter().collect(), bytes, |edit| {
        let words = words(edit);
        BUILT_IN.each_ref().map(|known| {
            (known.extra_test)(edit, edits)
                || known.markers.iter().any(|marker| occurs(marker, &words))
        })
    });
    std::array::from_fn(|at| of_each_file.iter().any(|hits| hits[at]))
}

fn extends(custom: &CustomArchetype, built_in: &BuiltInArchetype) -> bool {
    custom.extends.as_deref() == Some(built_in.label)
}

fn minimum_levels(custom: &CustomArchetype) -> Levels {
    Levels {
        code: Some(custom.min_code),
        arch: custom.min_arch.unwrap_or(0),
    }
}

/// The words and signs of the code, without strings.
fn words<'a>(edit: &FileEdit<'a>) -> Vec<&'a str> {
    let mut words = Vec::new();
    if !edit.is_module {
        return words;
    }
    for (stretch, text) in edit.lines.iter().flat_map(|line| stretches(line)) {
        if stretch != Stretch::Code {
            continue;
        }
        for piece in text.split_inclusive(|c| !is_in_word(c)) {
            let word = piece.trim_end_matches(|c| !is_in_word(c));
            let sign = &piece[word.len()..];
            words.extend(
                [word, sign]
                    .into_iter()
                    .filter(|part| !part.trim().is_empty()),
            );
        }
    }
    words
}

fn is_in_word(c: char) -> bool {
    matches!(c, 'А'..='я' | '_') || c.is_alphanumeric()
}

fn occurs(marker: &str, words: &[&str]) -> bool {
    let patterns: Vec<&str> = marker.split(' ').collect();
    words.windows(patterns.len()).any(|run| {
        patterns
            .iter()
            .zip(run)
            .all(|(pattern, word)| fits(pattern, word))
    })
}

fn fits(pattern: &str, word: &str) -> bool {
    if let Some(end) = pattern.strip_prefix('*') {
        name::ends_with(word, end)
    } else if let Some(start) = pattern.strip_suffix('*') {
        name::starts_with(word, start)
    } else {
        name::same(word, pattern)
    }
}

/// "Выбрать файл" is a caption, so the word counts only in capitals, or with a source after it.
fn holds_a_query(edit: &FileEdit) -> bool {
    let texts = edit
        .lines
        .iter()
        .flat_map(|line| stretches(line))
        .filter(|(stretch, _)| !edit.is_module || *stretch == Stretch::String);
    let words = texts.flat_map(|(_, text)| text.split(|c| !is_in_word(c) && c != '.'));
    let mut words = words
        .filter(|word| !word.is_empty())
        .skip_while(|word| !name::is_any(word, &["ВЫБРАТЬ", "SELECT"]));
    let mut previous = "";
    words.any(|word| {
        let after_from = name::is_any(std::mem::replace(&mut previous, word), &["ИЗ", "FROM"]);
        matches!(word, "ВЫБРАТЬ" | "SELECT") || (after_from && word.trim_matches('.').contains('.'))
    })
}

fn is_marked(edit: &FileEdit, own: &CustomArchetype) -> bool {
    let removed = edit.change.code_diff().removed().map(|(_, line)| line);
    let mut places = edit
        .lines
        .iter()
        .copied()
        .chain(removed)
        .chain([edit.change.path.as_str()]);
    places.any(|place| {
        own.markers
            .iter()
            .any(|marker| name::contains(place, marker))
    })
}

fn part(edit: &FileEdit) -> FileRole {
    layout::role_of(&edit.change.path)
}

fn is_form_module(edit: &FileEdit) -> bool {
    part(edit) == FileRole::Module(ModuleKind::Form)
}

fn belongs_to(edit: &FileEdit, kind: &str) -> bool {
    layout::owner_of(&edit.change.path).is_some_and(|owner| owner.kind.name == kind)
}

fn is_new_metadata(edit: &FileEdit) -> bool {
    let file = &edit.change.path;
    // The platform's index of a dump declares nothing.
    edit.change.before == Content::Absent
        && matches!(path::extension(file).as_str(), "xml" | "mdo")
        && path::file_name(file) != "ConfigDumpInfo.xml"
}

fn declares_a_new_module(edit: &FileEdit, all: &[FileEdit]) -> bool {
    is_new_metadata(edit)
        && belongs_to(edit, "CommonModule")
        && all.iter().any(|other| is_new_module_of(other, edit))
}

fn is_new_module_of(edit: &FileEdit, descriptor: &FileEdit) -> bool {
    edit.is_module
        && edit.change.before == Content::Absent
        && layout::owner_of(&edit.change.path) == layout::owner_of(&descriptor.change.path)
}
