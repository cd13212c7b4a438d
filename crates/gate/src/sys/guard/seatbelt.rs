//! The sandbox of macOS, entered through `sandbox-exec`.

use super::WriteRules;

/// The last rule that matches decides. Paths go in as parameters, so that no name can be read as a
/// rule.
pub fn launcher(rules: &WriteRules) -> Vec<String> {
    let mut words = vec!["/usr/bin/sandbox-exec".to_owned()];
    let mut profile = "(version 1)(allow default)(deny file-write*)".to_owned();
    for (action, places) in [("allow", &rules.writable), ("deny", &rules.protected)] {
        for (number, place) in places.iter().enumerate() {
            words.push("-D".to_owned());
            words.push(format!("{action}{number}={}", place.display()));
            profile += &format!("({action} file-write* (subpath (param \"{action}{number}\")))");
        }
    }
    words.push("-p".to_owned());
    words.push(profile);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_protected_place_overrules_the_folder_around_it() {
        let rules = WriteRules {
            writable: vec!["/tmp".into()],
            protected: vec!["/tmp/a \"b\")".into()],
        };
        let words = launcher(&rules);
        assert_eq!(
            words[1..6],
            ["-D", "allow0=/tmp", "-D", "deny0=/tmp/a \"b\")", "-p"]
        );
        assert!(words[6].ends_with(r#""allow0")))(deny file-write* (subpath (param "deny0")))"#));
    }
}
