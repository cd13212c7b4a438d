//! Changing a JSON file that a person keeps. What did not change keeps its bytes, and what is new takes
//! the file's indentation and line ends. Serialising afresh would reflow their lists and respell their numbers.

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

/// The value in the text, which may open with a BOM. A blank text is an empty object.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    match text.trim_start_matches('\u{feff}') {
        blank if blank.trim().is_empty() => Ok(Value::Object(serde_json::Map::new())),
        json => serde_json::from_str(json),
    }
}

/// The text, which [`parse`] reads as `old`, changed as little as possible so that it reads as `new`.
pub fn rewrite(text: &str, old: &Value, new: &Value) -> String {
    let body = text.trim_start_matches('\u{feff}').trim_start();
    let (head, json) = (&text[..text.len() - body.len()], body.trim_end());
    let indented = json.lines().map(indentation).find(|indent| !indent.is_empty());
    let layout = Layout {
        step: indented.unwrap_or("  "),
        line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
    };
    match json {
        _ if old == new => text.to_owned(),
        "" => format!("{}{}{}", head.trim_end(), layout.fresh(new, Some("")), layout.line_end),
        _ => format!("{head}{}{}", layout.edit(json, old, new, Some("")), &body[json.len()..]),
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// An element of a list or a field of an object, as it is written.
struct Member<'a> {
    /// From the bracket or comma before it up to the key, or to the value if there is no key.
    gap: &'a str,
    /// The key and its colon.
    label: &'a str,
    key: Option<String>,
    value: &'a str,
}

/// Splits off the JSON value that opens the text.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    text.split_at_checked(values.byte_offset())
}

/// The members of a list or an object, and the space before its closing bracket.
fn members(json: &str) -> Option<(Vec<Member<'_>>, &str)> {
    let (mut found, mut rest) = (Vec::new(), json.get(1..json.len() - 1)?);
    while !rest.trim_start().is_empty() {
        let (gap, start) = rest.split_at(indentation(rest).len());
        let (key, unlabelled) = if json.starts_with('{') {
            let (key, after) = split_value(start)?;
            (Some(serde_json::from_str(key).ok()?), after.trim_start().strip_prefix(':')?.trim_start())
        } else {
            (None, start)
        };
        let (value, after) = split_value(unlabelled)?;
        found.push(Member { gap, label: &start[..start.len() - unlabelled.len()], key, value });
        rest = after.trim_start().strip_prefix(',').unwrap_or(after);
    }
    Some((found, rest))
}

/// What a member of the new container is made from.
enum Source<'a> {
    /// The old member at this index, as it is.
    Kept(usize),
    /// The old member at this index, with its old and new values.
    Edited(usize, &'a Value, &'a Value),
    Added(Option<&'a str>, &'a Value),
}

fn sources<'a>(members: &[Member], old: &'a Value, new: &'a Value) -> Option<Vec<Source<'a>>> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let kept = members.iter().enumerate().filter_map(|(at, member)| {
                let key = member.key.as_ref()?;
                let edited = Source::Edited(at, old.get(key)?, new.get(key)?);
                // Of two fields with one name, readers take the last.
                let shadowed = members[at + 1..].iter().any(|later| later.key == member.key);
                Some(if shadowed { Source::Kept(at) } else { edited })
            });
            let added = new.iter().filter(|(key, _)| !old.contains_key(*key));
            Some(kept.chain(added.map(|(key, value)| Source::Added(Some(key), value))).collect())
        }
        (Value::Array(old), Value::Array(new)) => {
            let mut next = 0;
            let source = |value: &'a Value| {
                let (at, source) = match (next..old.len()).find(|at| old[*at] == *value) {
                    Some(at) => (at, Source::Kept(at)),
                    None => match old.get(next).filter(|before| !new.contains(before)) {
                        Some(before) => (next, Source::Edited(next, before, value)),
                        None => return Source::Added(None, value),
                    },
                };
                next = at + 1;
                source
            };
            Some(new.iter().map(source).collect())
        }
        _ => None,
    }
}

struct Layout<'a> {
    step: &'a str,
    line_end: &'a str,
}

impl Layout<'_> {
    /// `indent` is that of the line on which the value starts; without one the value stays on that line.
    fn fresh(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.step.as_bytes());
        value
            .serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
            .expect("a JSON value can be written to memory");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.line_end))
    }

    /// The depth of the recursion is bounded by that of the parser.
    fn edit(&self, json: &str, old: &Value, new: &Value, indent: Option<&str>) -> String {
        if old == new {
            return json.to_owned();
        }
        self.edit_container(json, old, new).unwrap_or_else(|| self.fresh(new, indent))
    }

    fn edit_container(&self, json: &str, old: &Value, new: &Value) -> Option<String> {
        let (members, tail) = json.starts_with(['{', '[']).then(|| members(json))??;
        let sources = sources(&members, old, new).filter(|sources| !sources.is_empty())?;
        let (first_gap, last_gap) = (members.first()?.gap, members.last()?.gap);
        let indent_after = |gap| str::rsplit_once(gap, '\n').map(|(_, indent)| indent);
        let mut parts = Vec::new();
        for source in sources {
            let (gap, label, value) = match source {
                Source::Kept(at) => {
                    (members[at].gap, members[at].label.to_owned(), members[at].value.to_owned())
                }
                Source::Edited(at, old, new) => {
                    let Member { gap, label, value, .. } = members[at];
                    (gap, label.to_owned(), self.edit(value, old, new, indent_after(gap)))
                }
                Source::Added(key, value) => {
                    let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
                    let gap = if last_gap.is_empty() { " " } else { last_gap };
                    (gap, label, self.fresh(value, indent_after(gap)))
                }
            };
            parts.push(format!("{}{label}{value}", if parts.is_empty() { first_gap } else { gap }));
        }
        Some(format!("{}{}{tail}{}", &json[..1], parts.join(","), &json[json.len() - 1..]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Changing `before` to the value of `after` gives the text of `after`, and the other way round.
    #[track_caller]
    fn check(before: &str, after: &str) {
        let (old, new) = (parse(before).unwrap(), parse(after).unwrap());
        assert_eq!(rewrite(before, &old, &new), after);
        assert_eq!(rewrite(after, &new, &old), before);
    }

    #[test]
    fn what_is_new_takes_the_layout_of_the_file() {
        check("{}\n", "{\n  \"a\": [\n    1\n  ]\n}\n");
        check("\u{feff}{\r\n\t\"z\": 1\r\n}", "\u{feff}{\r\n\t\"z\": 1,\r\n\t\"a\": [\r\n\t\t2\r\n\t]\r\n}");
        check("{\n    \"a\": []\n}", "{\n    \"a\": [\n        1\n    ]\n}");
        check(r#"{"a": ["x"]}"#, r#"{"a": ["x", "y"], "b": {"c":1}}"#);
    }

    #[test]
    fn what_is_old_keeps_its_spelling() {
        check(r#"{ "n" : 1.50, "s": "\u044f\/,]" }"#, r#"{ "n" : 1.50, "s": "\u044f\/,]", "t": true }"#);
        check(r#"[{"a":  1e3}, 2]"#, r#"[{"a":  1e3, "b": 0}, 2, 3]"#);
        check(r#"{"a": [0], "a": [1]}"#, r#"{"a": [0], "a": [1, 2]}"#);
    }

    #[test]
    fn a_blank_file_is_an_empty_object() {
        assert_eq!(
            rewrite("\n", &parse("\n").unwrap(), &serde_json::json!({ "a": 1 })),
            "{\n  \"a\": 1\n}\n"
        );
    }
}
