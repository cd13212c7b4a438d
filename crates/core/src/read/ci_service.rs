//! Which service of CI a sentence or a link names. A pull request may have the checks of several.

use crate::model::table;

const SERVICES: &[(&str, &str)] = table::rows!(
    include_str!("ci_service.txt"),
    "services",
    |service, words| (service, words)
);

pub fn named_in(text: &str) -> Vec<String> {
    let plain = text.to_ascii_lowercase();
    let words: Vec<&str> = plain.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let mut named: Vec<String> = SERVICES
        .iter()
        .filter(|(_, name)| holds(&words, name))
        .map(|(service, _)| (*service).to_owned())
        .collect();
    named.dedup();
    named
}

fn holds(words: &[&str], name: &str) -> bool {
    match name.split_once(' ') {
        Some(pair) => words.windows(2).any(|two| (two[0], two[1]) == pair),
        None => words.contains(&name),
    }
}

#[cfg(test)]
mod tests {
    use super::named_in;

    #[test]
    fn a_service_is_named_by_whole_words() {
        assert_eq!(named_in("GitHub Actions (GHA) is green"), ["actions"]);
        assert_eq!(
            named_in("https://example.com/a/b/actions/runs/7"),
            ["actions"]
        );
        assert_eq!(named_in("https://app.circleci.com/x"), ["circleci"]);
        assert!(named_in("The Ghana actions are green").is_empty());
    }
}
