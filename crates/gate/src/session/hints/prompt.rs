//! Whether a person typed a prompt, and in which language to answer it.

use harness_core::model::messages::MessageLanguage;

/// Opens every hint of ours.
pub const TAG: &str = "[claude-harness]";
/// Opens the marker that every hint carries.
pub const MARKER_OPENING: &str = "<!-- DSH-HARNESS-";

/// How text opens that a program sent in the guise of a prompt.
const MACHINE_OPENINGS: [&str; 3] = [MARKER_OPENING, "Stop hook feedback:", "<local-command-"];

/// Ukrainian, Belarusian, Serbian and Kazakh have some of these, and Russian has none.
const OTHER_CYRILLIC: &str = "іїєґўђјљњћџәғқңөұү";
const WORDS_OF_A_SENTENCE: usize = 3;

pub fn is_typed(prompt: &str) -> bool {
    let text = prompt.trim_start();
    !text.is_empty()
        && !text.contains(TAG)
        && !MACHINE_OPENINGS
            .iter()
            .any(|opening| text.starts_with(opening))
}

pub fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{4FF}')
}

/// Russian if a third of the plain words are, in the whole prompt or in its first line of prose.
/// Russian requests are full of English terms, and are often followed by a long English log.
pub fn language(prompt: &str) -> MessageLanguage {
    let mut lines = prompt
        .lines()
        .filter(|line| plain_words(line).next().is_some());
    if lines.next().is_some_and(is_russian) || is_russian(prompt) {
        MessageLanguage::Russian
    } else {
        MessageLanguage::English
    }
}

/// Whether the prompt is an English sentence of the person's own, and not "ok", a command or a
/// pasted log.
pub fn is_english_prose(prompt: &str) -> bool {
    let plain = plain_words(prompt).filter(|word| word.is_ascii()).count();
    plain >= WORDS_OF_A_SENTENCE
        && plain * 4 >= prompt.split_whitespace().count() * 3
        && !prompt.trim_start().starts_with('/')
        && !prompt.lines().any(is_from_a_log)
}

/// An indented line, or one that opens with a label such as `error:`.
fn is_from_a_log(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    line.starts_with("  ") || line.starts_with('\t') || first_word.ends_with(':')
}

fn is_russian(text: &str) -> bool {
    if text.contains(|c| OTHER_CYRILLIC.contains(c)) {
        return false;
    }
    let russian = plain_words(text)
        .filter(|word| word.starts_with(is_cyrillic))
        .count();
    russian > 0 && russian * 3 >= plain_words(text).count()
}

/// The words that are not paths, identifiers or code.
fn plain_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c| ".,:;!?()«»".contains(c)));
    words.filter(|word| {
        let camel_case =
            word.chars().skip(1).any(char::is_uppercase) && word.chars().any(char::is_lowercase);
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphabetic() || c == '-')
            && !camel_case
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_injections_are_not_typed() {
        assert!(!is_typed(
            "\n<!-- DSH-HARNESS-BOOTSTRAP:1 --> run the tests"
        ));
        assert!(!is_typed("Note: [claude-harness] Session role: dev."));
        assert!(!is_typed(" \n"));
        assert!(is_typed(
            "What does <!-- DSH-HARNESS- mean in claude-harness?"
        ));
    }

    #[test]
    fn only_a_sentence_of_ones_own_is_english_prose() {
        assert!(is_english_prose("Now trim the name in src/a.py"));
        for prompt in [
            "ok, go",
            "/review the last change",
            "error: expected one of these tokens",
            "Traceback (most recent call last):\n  File a.py",
        ] {
            assert!(!is_english_prose(prompt), "{prompt}");
        }
        assert_eq!(
            language("Виправ цю помилку, і все"),
            MessageLanguage::English
        );
    }

    #[test]
    fn the_language_is_that_of_the_prose() {
        assert_eq!(
            language("Открой PR для src/app/main.rs"),
            MessageLanguage::Russian
        );
        assert_eq!(
            language("Почини:\nerror: expected one of these tokens but found none"),
            MessageLanguage::Russian
        );
        assert_eq!(language("Fix ОбщийМодуль"), MessageLanguage::English);
        assert_eq!(
            language("Translate the label Отчёт in the menu"),
            MessageLanguage::English
        );
        assert_eq!(language("修复测试"), MessageLanguage::English);
    }
}
