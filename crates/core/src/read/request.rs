//! What a person's prompt says of the code: that something is broken, and which tests are the job.

use crate::model::table;
use crate::read::shell::reach;
use crate::read::shell::words;

const TABLES: &str = include_str!("request.txt");

const FAULTS: &[&str] = table::list!(TABLES, "faults");
const FAULTS_IN_CHINESE: &[&str] = table::list!(TABLES, "faults-in-chinese");
const DENIALS: &[&str] = table::list!(TABLES, "denials");
const FUNCTIONING: &[&str] = table::list!(TABLES, "functioning");
const LOOKALIKES: &[&str] = table::list!(TABLES, "lookalikes");
const VAGUE_FAULTS: &[&str] = table::list!(TABLES, "vague-faults");
const BACKGROUND: &[&str] = table::list!(TABLES, "background");
const WISHES: &[&str] = table::list!(TABLES, "wishes");

/// A complaint opens its prompt. Further down, a plan or a skill's text speaks of faults of every
/// kind.
const OPENING_BYTES: usize = 600;
/// How far a denial or a wish reaches.
const REACH_WORDS: usize = 3;
/// A shorter name, such as `it`, is found in any prompt.
const MIN_NAME_BYTES: usize = 5;

/// Whether the prompt says that something is broken.
pub fn complains(prompt: &str) -> bool {
    let opening = prompt[..prompt.floor_char_boundary(OPENING_BYTES)]
        .to_lowercase()
        .replace('’', "'");
    FAULTS_IN_CHINESE.iter().any(|part| opening.contains(part))
        || opening
            .split(['.', ',', ';', '!', '?', '\n'])
            .any(is_a_complaint)
}

fn is_a_complaint(clause: &str) -> bool {
    let words: Vec<&str> = clause
        .split(|c: char| !c.is_alphanumeric() && c != '\'' && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    for (at, word) in words.iter().enumerate() {
        let before = &words[at.saturating_sub(REACH_WORDS)..at];
        if before.iter().any(|word| WISHES.contains(word)) {
            continue;
        }
        if only_refers_to_a_fault(&words, at) {
            continue;
        }
        // "Don't show the badge" is an order.
        let is_order = matches!(words[0], "don't" | "dont" | "do" | "never");
        // "Pin the height so that it doesn't change" gives a purpose. "OK, so it doesn't load" does
        // not.
        let is_purpose = words[..at].iter().skip(2).any(|word| *word == "so");
        let is_denied =
            !is_order && !is_purpose && before.iter().any(|word| DENIALS.contains(word));
        let is_a_fault = starts_with_any(word, FAULTS) && !LOOKALIKES.contains(word);
        if is_a_fault || is_denied && starts_with_any(word, FUNCTIONING) {
            return true;
        }
    }
    false
}

/// Whether the word at `at` speaks of a fault that is past or may not exist: "I had a problem",
/// "the logging that was added for this issue", "fix it if needed".
fn only_refers_to_a_fault(words: &[&str], at: usize) -> bool {
    let before = &words[at.saturating_sub(REACH_WORDS)..at];
    if words[at] == "fix" {
        return before.contains(&"only") && words[at..].contains(&"if");
    }
    let is_vague = starts_with_any(words[at], VAGUE_FAULTS);
    is_vague && before.iter().any(|word| BACKGROUND.contains(word))
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.starts_with(start))
}

/// Whether the prompt names this test, which is given as a runner's output names it.
pub fn names_test(prompt: &str, test: &str) -> bool {
    let name = reach::own_name(test);
    name.len() >= MIN_NAME_BYTES && reach::is_same_test(prompt, name)
}

/// Whether the test is named after the function, as `test_add_twice`, `TestAdd` and `add > sums`
/// are after `add`.
pub fn is_named_after(test: &str, function: &str) -> bool {
    let function = words(function);
    let titles = test
        .split(" > ")
        .filter(|title| !title.contains(['/', ':']));
    let mut names = titles.chain([reach::own_name(test)]);
    !function.is_empty()
        && names.any(|name| {
            let mut name = words(name);
            name.retain(|word| word != "test");
            name.starts_with(&function)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_complains_if_it_says_that_something_is_broken() {
        for prompt in [
            "The banner is broken: it still shows the old text",
            "the menu doesn’t open",
            "TypeError: x is not a function",
            "I still see the spinner",
            "I have this problem on every page",
            "Fix it if you can",
            "It is not fixed",
            "ok so it doesn't load",
            "Кнопка не работает",
            "点击后没反应",
        ] {
            assert!(complains(prompt), "{prompt}");
        }
        for prompt in [
            "Make the heading a little smaller",
            "Add error handling to the parser",
            "Don't show the badge on phones",
            "Bump the version to 0.5.0",
            "Give the bar a fixed width, and a breakpoint at 600",
            "Drop every mention of JOB_TIMEOUT",
            "Increase the default timeout",
            "Pin the height so that it doesn't change",
            "Last week I had a problem with the runner",
            "Take out the prints that you added for this issue",
            "Read each remark, and only fix it if it holds",
            "Добавь текст ошибки",
        ] {
            assert!(!complains(prompt), "{prompt}");
        }
    }

    #[test]
    fn a_test_is_the_job_by_its_own_name_or_its_functions() {
        assert!(names_test(
            "test_add fails. Fix it",
            "test_add (test_calc.Sums.test_add)"
        ));
        assert!(!names_test(
            "test_add_twice fails",
            "test_calc.py::test_add"
        ));
        for test in [
            "test_calc.py::test_add_twice",
            "TestAdd",
            "src/a.test.ts > add > sums",
        ] {
            assert!(is_named_after(test, "add"), "{test}");
            assert!(!is_named_after(test, "mul"), "{test}");
        }
        assert!(!is_named_after("tests/test_add.py::test_address", "add"));
    }
}
