//! Reads the output of a failed check, with no knowledge of the change.

use harness_core::model::text::words;
use harness_core::read::{file_kind, outcome, secrets};

use super::phrases::{self, Phrases};

/// Whether the line holds one of the phrases.
pub(super) fn says(line: &str, phrases: Phrases) -> bool {
    let line = line.to_lowercase();
    phrases.iter().any(|phrase| line.contains(phrase))
}

/// Whether the word names the file: by its path, or by the end of it, as a tool does that runs in a
/// subfolder.
pub(super) fn is_file(word: &str, file: &str) -> bool {
    let word = word.trim_start_matches("./");
    !word.is_empty() && (ends_with_path(word, file) || ends_with_path(file, word))
}

fn ends_with_path(long: &str, short: &str) -> bool {
    long.strip_suffix(short)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

pub(super) fn any_line_says(lines: &[&str], phrases: Phrases) -> bool {
    lines.iter().any(|line| says(line, phrases))
}

/// Each `file:12`, `file(12,3)`, `"file", line 12` and `file:[12,3]` in the lines.
pub(super) fn places(lines: &[&str]) -> Vec<(String, usize)> {
    let mut places = Vec::new();
    for line in lines {
        let line = line
            .replace('\\', "/")
            .replace("\", line ", ":")
            .replace(": line ", ":")
            .replace(":[", ":");
        let words: Vec<&str> = line.split([' ', '"', '\'', ':', '(', ')', ',']).collect();
        for pair in words.windows(2) {
            if pair[0].contains('.')
                && let Ok(number) = pair[1].parse()
            {
                places.push((pair[0].to_owned(), number));
            }
        }
    }
    places
}

/// The part of a compiler's output that is about errors, since warnings name files too.
pub(super) fn errors(output: &str) -> Vec<&str> {
    let mut is_warning = false;
    let mut lines = Vec::new();
    for line in output.lines() {
        // A warning goes on until a blank line or an error.
        is_warning = line.starts_with("warning")
            || is_warning && !line.is_empty() && !line.starts_with("error");
        if !is_warning && !line.trim_start().starts_with(":::") {
            lines.push(line);
        }
    }
    lines
}

/// The names that a line says are not there. Only what is quoted or stands beside the phrase is a
/// name: the words around it may be new to the file by chance.
pub(super) fn missing_names(line: &str) -> Vec<&str> {
    if !says(line, phrases::MISSING) || says(line, phrases::ASSERTION) {
        return Vec::new();
    }
    let quoted = line.split(['`', '\'', '"', '‘', '’']).skip(1).step_by(2);
    let alone = line.split(": ").filter(|part| !part.contains(' '));
    let before = [" is not ", " undefined ("].into_iter().filter_map(|mark| {
        let (head, _) = line.split_once(mark)?;
        head.rsplit(' ').next()
    });
    let after = line.split("unknown field ").nth(1);
    let after = after.and_then(|rest| rest.split(' ').next());
    let names = quoted.chain(alone).chain(before).chain(after);
    names
        .flat_map(words)
        .filter(|word| !says(word, phrases::MISSING) && !word.ends_with("Error"))
        .collect()
}

/// A runner's name for a whole file that it could not load.
pub(super) fn is_a_load_failure(name: &str) -> bool {
    let is_a_file = !name.contains("::")
        && !name.contains(" > ")
        && !name.contains(" (line ")
        && file_kind::is_code(name.split(' ').next().unwrap_or_default());
    is_a_file || says(name, phrases::UNLOADED)
}

/// The tests and the files of tests that the output names as failed.
pub fn failures(output: &str) -> Vec<String> {
    let names = outcome::named_failures(output);
    names.iter().map(|name| secrets::mask(name)).collect()
}

/// A script of the project's own has no runner's summary, and names a failed test as in `FAIL:
/// greet`. It may say the same of a step that did not build, so any sign of an error in the code
/// leaves it unnamed.
pub(super) fn failures_of_a_script(lines: &[&str]) -> Vec<String> {
    let errors = [
        phrases::MISSING,
        phrases::MISFIT,
        phrases::SYNTAX,
        phrases::COMPILER,
    ];
    if errors.iter().any(|phrases| any_line_says(lines, phrases)) {
        return Vec::new();
    }
    let mut names = Vec::new();
    for line in lines {
        let mut openings = phrases::SCRIPT.iter();
        if let Some(name) =
            openings.find_map(|opening| line.trim().strip_prefix(opening)?.strip_prefix(' '))
        {
            // What follows the name may differ from run to run.
            let name = name.split(": ").next().unwrap_or(name);
            names.push(secrets::mask(name.trim()));
        }
    }
    names
}

/// A line of a traceback that only shows the test's source, as `assert f(1) == 2` does, is none.
pub(super) fn is_a_failed_assertion(line: &str) -> bool {
    let line = line.trim_start_matches("E ").trim_start();
    line.contains("AssertionError") || line.starts_with("assertion ") || line.contains("- assert ")
}

pub(super) fn is_in_an_assertion(lines: &[&str], phrases: Phrases) -> bool {
    lines
        .iter()
        .any(|line| says(line, phrases) && is_a_failed_assertion(line))
}

/// `is_counted`: the runner's count agrees with the names. A file that does not load spoils that
/// count.
pub fn is_every_failure_named(is_counted: bool, named: &[String], output: &str) -> bool {
    (is_counted || named.iter().any(|name| is_a_load_failure(name))) && !has_stopped(output)
}

pub fn has_stopped(output: &str) -> bool {
    says(output, phrases::STOPPED) && !says(output, phrases::WENT_ON)
}

pub fn speaks_of_a_fault(code: &str) -> bool {
    says(code, phrases::BROKEN) || says(code, phrases::CODES)
}

pub fn shows_cached_results(output: &str) -> bool {
    says(output, phrases::CACHED)
}

/// Whether a check may have failed because it ran behind an overlay.
pub fn blames_an_overlay(output: &str) -> bool {
    says(output, phrases::OVERLAY)
}

pub fn tells_of_a_refusal(output: &str) -> bool {
    says(output, phrases::REFUSED)
}

/// The output is masked before it is cut, since the end of a private key does not look like one.
pub fn tail(output: &str) -> String {
    let masked = secrets::mask(&anstream::adapter::strip_str(output).to_string());
    let lines: Vec<&str> = masked.trim_end().lines().collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}
