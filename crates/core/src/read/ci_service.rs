//! Which service of CI a sentence or a link names. A pull request may have the checks of several.

use crate::model::table;

const SERVICES: &[(&str, &str)] = table::rows!(
    include_str!("ci_service.txt"),
    "services",
    |service, words| (service, words)
);

pub fn named_in(text: &str) -> Vec<String> {
    let plain = text.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    let padded = format!(" {} ", plain.to_ascii_lowercase());
    let mut named: Vec<String> = SERVICES
        .iter()
        .filter(|(_, words)| padded.contains(&format!(" {words} ")))
        .map(|(service, _)| (*service).to_owned())
        .collect();
    named.dedup();
    named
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
