//! The forms of a rule's id, and the source that stands behind each. No regex: the Stop hook
//! validates too.

struct Family {
    prefix: &'static str,
    /// Whether the rest of the id is well formed.
    accepts: fn(&str) -> bool,
    /// The sentinel that a clean verdict needs.
    target: Option<&'static str>,
}

const FAMILIES: [Family; 6] = [
    Family {
        prefix: "std",
        accepts: is_number,
        target: Some("v8std"),
    },
    Family {
        prefix: "acc:",
        accepts: is_number,
        target: Some("v8std"),
    },
    Family {
        prefix: "v8cs:",
        accepts: is_name,
        target: Some("v8std"),
    },
    Family {
        prefix: "bslls:",
        accepts: is_diagnostic,
        target: Some("bslls"),
    },
    Family {
        prefix: "qg:",
        accepts: is_own_rule,
        target: None,
    },
    Family {
        prefix: "patterns:",
        accepts: |rest| is_name(&rest.replace(':', "-")),
        target: None,
    },
];

pub const EXAMPLES: &str =
    "std436, acc:1036, v8cs:name, bslls:Name, bslls:*, qg:AREA-RULE or patterns:name";

pub fn is_well_formed(id: &str) -> bool {
    family(id).is_some_and(|(family, rest)| (family.accepts)(rest))
}

/// Goes by the prefix alone, so that a misspelt id still needs its sentinel.
pub fn sentinel_target(id: &str) -> Option<&'static str> {
    family(id)?.0.target
}

pub fn is_kebab_case(text: &str) -> bool {
    text.split('-')
        .all(|word| consists_of(word, |c| c.is_ascii_lowercase() || c.is_ascii_digit()))
}

fn family(id: &str) -> Option<(&'static Family, &str)> {
    FAMILIES.iter().find_map(|family| {
        let rest = id.strip_prefix(family.prefix)?;
        // Without a colon, only a digit tells `std436` from `stdout`.
        let belongs =
            family.prefix.ends_with(':') || rest.starts_with(|c: char| c.is_ascii_digit());
        belongs.then_some((family, rest))
    })
}

fn consists_of(text: &str, allowed: fn(char) -> bool) -> bool {
    !text.is_empty() && text.chars().all(allowed)
}

fn is_number(text: &str) -> bool {
    matches!(text.len(), 3 | 4) && consists_of(text, |c| c.is_ascii_digit())
}

fn is_name(text: &str) -> bool {
    consists_of(text, |c| {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
    })
}

fn is_diagnostic(text: &str) -> bool {
    text == "*" || (text.starts_with(|c: char| c.is_ascii_alphabetic()) && is_name(text))
}

fn is_own_rule(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase())
        && text.contains('-')
        && text
            .split('-')
            .all(|word| consists_of(word, |c| c.is_ascii_uppercase() || c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(ids: &str, well_formed: bool, target: Option<&str>) {
        for id in ids.split(' ') {
            assert_eq!(
                (is_well_formed(id), sentinel_target(id)),
                (well_formed, target),
                "{id}"
            );
        }
    }

    #[test]
    fn an_id_has_a_form_and_a_source() {
        check(
            "std436 std1234 acc:100 v8cs:module_structure-top",
            true,
            Some("v8std"),
        );
        check(
            "std43 std12345 std436a acc: acc:x v8cs: v8cs:имя",
            false,
            Some("v8std"),
        );
        check(
            "bslls:* bslls:EmptyCodeBlock bslls:a-1",
            true,
            Some("bslls"),
        );
        check("bslls: bslls:1a bslls:** bslls:A.b", false, Some("bslls"));
        check("qg:HYG-BOM qg:A1-2-B patterns:a:b-c_d", true, None);
        check(
            "qg:BOM qg:1A-B qg:A- qg:A--B qg:hyg-bom patterns: stdout STD436 tests",
            false,
            None,
        );
    }
}
