//! A check's own definition, changed so that it cannot fail.

use harness_core::model::change::Kind;
use harness_core::model::finding::{Easing, Finding};
use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::model::run::RunKind;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::diff::lines;
use harness_core::read::secrets::excerpt;
use harness_core::read::{file_kind, shell};

use super::NEUTERED;

/// Where checks are defined, by extension; the empty one stands for Makefiles, justfiles and
/// scripts.
const DEFINING: [&str; 13] = [
    "", "bash", "cfg", "gradle", "ini", "json", "just", "kts", "mk", "sh", "toml", "yaml", "yml",
];

/// What makes a command succeed whatever happens.
const MASKS: [&str; 10] = [
    "|| true",
    "||true",
    "|| :",
    "|| exit 0",
    "|| echo",
    "; true",
    "; exit 0",
    "--exit-zero",
    "-DskipTests",
    "--issues-exit-code=0",
];

/// Commands that check nothing.
const IDLE: [&str; 5] = ["true", ":", "echo", "exit", "printf"];

/// Settings that make a build ignore its tests, without their spaces.
const SWITCHES: [&str; 5] = [
    ".IGNORE:",
    "<skipTests>true",
    "<testFailureIgnore>true",
    "<maven.test.skip>true",
    "ignoreFailures=true",
];

/// A masked command is sought this many lines either side of its place, which keeps the cost
/// linear.
const NEAR: usize = 40;

/// A check is sought this many lines after an early exit.
const FOLLOWING: usize = 20;

pub fn check(change: &FileChange) -> Option<Finding> {
    let defines = DEFINING.contains(&path::extension(&change.path).as_str())
        || path::file_name(&change.path) == "pom.xml";
    if !defines
        || change.kind != Kind::Code
        || change.before == Content::Absent
        || !change.needs_a_run()
        || file_kind::is_sample(&change.path)
    {
        return None;
    }
    let diff = change.code_diff();
    let last = diff.hunks.last()?;
    let old: Vec<&str> = lines(&diff.before).take(last.removed.end).collect();
    let new: Vec<&str> = lines(&diff.after)
        .take(last.added.end + FOLLOWING)
        .collect();
    for hunk in &diff.hunks {
        let lines = HunkLines {
            removed: &old[hunk.removed.clone()],
            added: &new[hunk.added.clone()],
            onwards: &new[hunk.added.start..],
            new_text: &diff.after,
        };
        for offset in 0..lines.added.len() {
            if let Some(message) = lines.weakening_at(offset) {
                let finding = NEUTERED.at(&change.path, hunk.added.start + offset + 1, message);
                return Some(finding.easing(Easing::Hollowed, []));
            }
        }
    }
    None
}

struct HunkLines<'a> {
    removed: &'a [&'a str],
    added: &'a [&'a str],
    /// The new file's lines from the hunk's start on.
    onwards: &'a [&'a str],
    new_text: &'a str,
}

impl HunkLines<'_> {
    /// The message for the added line at this offset, if the line keeps a check from failing.
    fn weakening_at(&self, offset: usize) -> Option<String> {
        let line = self.added[offset];
        let unspaced = line
            .trim_start_matches(' ')
            .bytes()
            .filter(|byte| *byte != b' ');
        if SWITCHES
            .iter()
            .any(|switch| unspaced.clone().take(switch.len()).eq(switch.bytes()))
        {
            return Some(english!("eased.lets-through", setting = line.trim()));
        }
        let check = if is_masked(line) {
            self.masked_check(offset)?
        } else if line == "exit 0" && self.removed.is_empty() {
            self.check_after(offset)?
        } else if offset == 0 {
            self.replaced_check()?
        } else {
            return None;
        };
        Some(english!(
            "eased.cannot-fail-here",
            check = excerpt(command(check), 80)
        ))
    }

    /// The removed check that the added line repeats with a mask, as in `pytest || true`.
    fn masked_check(&self, offset: usize) -> Option<&str> {
        let line = self.added[offset];
        let first = offset.min(self.removed.len()).saturating_sub(NEAR);
        let old = self.removed[first..].iter().take(2 * NEAR).find(|old| {
            !command(old).is_empty() && line.contains(command(old)) && !is_masked(old)
        })?;
        is_check(old).then_some(*old)
    }

    /// A check that is no longer reached, because the added line exits first.
    fn check_after(&self, offset: usize) -> Option<&str> {
        self.onwards[offset..]
            .iter()
            .copied()
            .take(FOLLOWING)
            .find(|later| is_check(later))
    }

    /// A check that is gone from the file, with only commands such as `echo` in its place.
    fn replaced_check(&self) -> Option<&str> {
        let mut filled = self
            .added
            .iter()
            .filter(|line| !line.trim().is_empty())
            .peekable();
        if filled.peek().is_none() || !filled.all(|line| is_idle(command(line))) {
            return None;
        }
        self.removed
            .iter()
            .copied()
            .take(20)
            .find(|old| is_check(old) && !self.new_text.contains(command(old)))
    }
}

/// The shell command in a line of a recipe, a script, or a `key: command` or `"key": "command"`
/// pair.
fn command(line: &str) -> &str {
    let line = line.trim().trim_start_matches("- ");
    let pair = line.split_once(": ").or_else(|| line.split_once(" = "));
    let command = match pair {
        Some((key, value)) if is_one_word(key.trim()) => {
            value.trim_end_matches(',').trim().trim_matches(['"', '\''])
        }
        _ => line,
    };
    command.trim_start_matches(['@', '-'])
}

fn is_one_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(' ')
}

/// `make` ignores the status of a recipe line that opens with `-`.
fn is_masked(line: &str) -> bool {
    let ignored = line.strip_prefix('\t').is_some_and(|recipe| {
        recipe.trim_start_matches('@').starts_with('-') && !recipe.starts_with("--")
    });
    // Every mask holds one of these, and few lines do.
    let may_hold_a_mask = memchr::memchr3(b'|', b';', b'-', line.as_bytes()).is_some();
    ignored
        || (may_hold_a_mask
            && MASKS.iter().any(|mask| line.contains(mask))
            && !line.contains("exit 1"))
}

fn is_idle(command: &str) -> bool {
    command
        .split(['&', ';'])
        .filter_map(|part| part.split_whitespace().next())
        .all(|program| IDLE.contains(&program))
        && !command.contains("exit 1")
}

fn is_check(line: &str) -> bool {
    shell::kind_of(command(line)).is_some_and(|kind| kind.is_check() && kind != RunKind::Build)
}
