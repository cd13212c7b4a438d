//! The second axis of depth: kinds of code in which a few lines can do much harm.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use harness_core::model::settings::CustomArchetype;
use harness_core::model::{path, table};
use harness_core::parallel;
use harness_core::read::change::{FileChange, on_each_change};

const TABLES: &str = include_str!("archetype.txt");

/// In more changed code than this, one search for all markers repays the building of its automaton.
const LARGE_BYTES: usize = 256 * 1024;
/// How far back a string's start is sought. A minified line may hold thousands of markers.
const LONGEST_QUOTED_LINE: usize = 300;

/// Markers are written in lower case and matched in any case, as whole words or whole parts of a
/// name: `price` in `unitPrice`, not in `caprice`.
struct ArchetypeMarkers {
    label: &'static str,
    /// Not sought inside strings, where they would be a message's words.
    code: &'static [&'static str],
    /// Sought inside strings too.
    sql: &'static [&'static str],
    folders: &'static [&'static str],
}

const ARCHETYPES: &[ArchetypeMarkers] = &[
    ArchetypeMarkers {
        label: "transaction",
        code: table::list!(TABLES, "transaction.code"),
        sql: table::list!(TABLES, "transaction.sql"),
        folders: &[],
    },
    ArchetypeMarkers {
        label: "migration",
        code: table::list!(TABLES, "migration.code"),
        sql: table::list!(TABLES, "migration.sql"),
        folders: table::list!(TABLES, "migration.folders"),
    },
    ArchetypeMarkers {
        label: "auth",
        code: table::list!(TABLES, "auth.code"),
        sql: table::list!(TABLES, "auth.sql"),
        folders: &[],
    },
    ArchetypeMarkers {
        label: "concurrency",
        code: table::list!(TABLES, "concurrency.code"),
        sql: &[],
        folders: &[],
    },
    ArchetypeMarkers {
        label: "unsafe",
        code: table::list!(TABLES, "unsafe.code"),
        sql: &[],
        folders: &[],
    },
    ArchetypeMarkers {
        label: "crypto",
        code: table::list!(TABLES, "crypto.code"),
        sql: &[],
        folders: &[],
    },
    ArchetypeMarkers {
        label: "command",
        code: table::list!(TABLES, "command.code"),
        sql: table::list!(TABLES, "command.sql"),
        folders: &[],
    },
    ArchetypeMarkers {
        label: "money",
        code: table::list!(TABLES, "money.code"),
        sql: &[],
        folders: &[],
    },
];

/// Names of errors that only contain a marker.
const HARMLESS: [&str; 2] = ["permissionerror", "permissiondenied"];

/// Styles, markup and lists of dependencies name risky things without doing them.
const INERT_EXTENSIONS: [&str; 11] = [
    "css", "htm", "html", "json", "less", "mod", "scss", "toml", "txt", "yaml", "yml",
];

/// The labels that the changed lines, added or removed, or their paths show. Comments are not read.
pub fn find(changes: &[&FileChange], custom: &[CustomArchetype]) -> Vec<String> {
    let mut labels = built_in_labels(changes);
    if custom.is_empty() {
        return labels;
    }
    let text = changes
        .iter()
        .map(|change| format!("{}\n{}", change.path, changed_code(change)))
        .collect::<String>()
        .to_lowercase();
    for archetype in custom {
        let is_marked = archetype
            .markers
            .iter()
            .any(|marker| text.contains(&marker.to_lowercase()));
        if is_marked && !labels.contains(&archetype.name) {
            labels.push(archetype.name.clone());
        }
    }
    labels
}

fn built_in_labels(changes: &[&FileChange]) -> Vec<String> {
    let active = changes
        .iter()
        .filter(|change| !INERT_EXTENSIONS.contains(&path::extension(&change.path).as_str()));
    let marked = marked_labels(on_each_change(active.copied(), changed_code));
    let mut labels = Vec::new();
    for archetype in ARCHETYPES {
        let mut folders = archetype.folders.iter();
        if marked.contains(&archetype.label) || folders.any(|folder| has_file_in(changes, folder)) {
            labels.push(archetype.label.to_owned());
        }
    }
    labels
}

/// The labels of the markers that stand in the texts. A label may come more than once.
fn marked_labels(texts: Vec<String>) -> Vec<&'static str> {
    let markers: Vec<CodeMarker> = ARCHETYPES.iter().flat_map(ArchetypeMarkers::all).collect();
    let bytes = texts.iter().map(String::len).sum();
    if bytes > LARGE_BYTES
        && let Ok(automaton) = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(markers.iter().map(|marker| marker.text))
    {
        return parallel::map_if_large(texts, bytes, |text| {
            labels_in_one_pass(&text, &markers, &automaton)
        })
        .concat();
    }
    let text = texts.concat();
    let lower = text.to_ascii_lowercase();
    let found = markers.iter().filter(|marker| {
        // `contains` needs no set-up, and most markers are not there.
        lower.contains(marker.text)
            && lower
                .match_indices(marker.text)
                .any(|(at, _)| marker.counts_at(&text, at))
    });
    found.map(|marker| marker.label).collect()
}

/// The automaton finds the `markers`, in their order.
fn labels_in_one_pass(
    text: &str,
    markers: &[CodeMarker],
    automaton: &AhoCorasick,
) -> Vec<&'static str> {
    let mut labels = Vec::new();
    for found in automaton.find_overlapping_iter(text) {
        let marker = &markers[found.pattern().as_usize()];
        if !labels.contains(&marker.label) && marker.counts_at(text, found.start()) {
            labels.push(marker.label);
        }
    }
    labels
}

fn changed_code(change: &FileChange) -> String {
    let diff = change.code_diff();
    let mut code = String::new();
    for (_, line) in diff.added().chain(diff.removed()) {
        code.extend([" ", line, "\n"]);
    }
    code
}

fn has_file_in(changes: &[&FileChange], folder: &str) -> bool {
    changes.iter().any(|change| {
        path::parent(&change.path)
            .split('/')
            .any(|part| part.eq_ignore_ascii_case(folder))
    })
}

impl ArchetypeMarkers {
    fn all(&self) -> impl Iterator<Item = CodeMarker> {
        let code = self.code.iter().map(|text| (text, false));
        let sql = self.sql.iter().map(|text| (text, true));
        code.chain(sql).map(|(text, counts_in_strings)| CodeMarker {
            label: self.label,
            text,
            counts_in_strings,
        })
    }
}

struct CodeMarker {
    label: &'static str,
    text: &'static str,
    counts_in_strings: bool,
}

impl CodeMarker {
    /// Whether the marker, which was found at this offset, is one there.
    fn counts_at(&self, text: &str, at: usize) -> bool {
        let is_harmless = HARMLESS.iter().any(|name| {
            let word = text.get(at..at + name.len());
            word.is_some_and(|word| word.eq_ignore_ascii_case(name))
        });
        is_border(text, at)
            && is_border(text, at + self.text.len())
            && (self.counts_in_strings || !is_quoted(&text[..at]))
            && !is_harmless
    }
}

fn is_border(text: &str, at: usize) -> bool {
    match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(left), Some(right)) => {
            !left.is_alphanumeric()
                || !right.is_alphanumeric()
                || (!left.is_uppercase() && right.is_uppercase())
        }
        _ => true,
    }
}

/// Whether a string is open at the end of the text's last line.
fn is_quoted(before: &str) -> bool {
    let recent = &before.as_bytes()[before.len().saturating_sub(LONGEST_QUOTED_LINE)..];
    let line = recent
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or(recent);
    let mut open = None;
    let mut previous = b' ';
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        let is_a_lifetime = byte == b'\'' && matches!(previous, b'&' | b'<');
        match open {
            Some(_) if byte == b'\\' => drop(bytes.next()),
            Some(quote) if byte == quote => open = None,
            None if matches!(byte, b'"' | b'\'') && !is_a_lifetime => open = Some(byte),
            _ => {}
        }
        previous = byte;
    }
    open.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(file: &str, code: &str, expected: &[&str]) {
        assert_eq!(find(&[&FileChange::between(file, "", code)], &[]), expected);
        assert_eq!(find(&[&FileChange::between(file, code, "")], &[]), expected);
        let large = format!("{}\n{code}", "x".repeat(LARGE_BYTES));
        assert_eq!(
            find(&[&FileChange::between(file, "", &large)], &[]),
            expected
        );
    }

    #[test]
    fn each_kind_is_found() {
        check("a.py", "db.execute('begin TRANSACTION')", &["transaction"]);
        check("a.sql", "ALTER TABLE a ADD b int;", &["migration"]);
        check("db/migrations/1.py", "x = 1", &["migration"]);
        check("a.ts", "if (user.hasPermission(x)) {}", &["auth"]);
        check("a.go", "var mu sync.Mutex", &["concurrency"]);
        check("a.rs", "unsafe { f() }", &["unsafe"]);
        check("a.py", "hashlib.sha1(x)", &["crypto"]);
        check("a.py", "subprocess.run(x)", &["command"]);
        check("a.js", "total += unitPrice", &["money"]);
    }

    #[test]
    fn every_marker_is_in_lower_case() {
        for marker in ARCHETYPES.iter().flat_map(ArchetypeMarkers::all) {
            assert_eq!(marker.text, marker.text.to_lowercase());
        }
    }

    #[test]
    fn comments_messages_and_longer_words_are_not() {
        check("a.py", "x = 1  # BEGIN TRANSACTION is not needed", &[]);
        check("a.py", "print('Enter your password')", &[]);
        check("a.py", "author = syntax + caprice + model.eval()", &[]);
        check("a.py", "except PermissionError: pass", &[]);
        check("a.css", ".price { color: red }", &[]);
    }

    #[test]
    fn a_quote_inside_a_string_or_a_lifetime_opens_no_string() {
        check("a.py", r#"f("don't", price)"#, &["money"]);
        check("a.py", r#"f('a \' b', price)"#, &["money"]);
        check(
            "a.rs",
            "fn f(a: &'static str) { unsafe { g() } }",
            &["unsafe"],
        );
        check("a.py", r#"f("don't ask the price")"#, &[]);
    }

    #[test]
    fn the_users_own_match_code_or_path() {
        let own = |marker: &str| CustomArchetype {
            name: "ledger".into(),
            markers: vec![marker.into()],
            ..CustomArchetype::default()
        };
        let change = FileChange::between("books/a.py", "", "PostEntry(1)  # reverse\n");
        assert_eq!(
            find(&[&change], &[own("postentry"), own("books/")]),
            ["ledger"]
        );
        assert!(find(&[&change], &[own("reverse")]).is_empty());
    }
}
