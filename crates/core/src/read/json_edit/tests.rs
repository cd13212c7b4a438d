use fastrand::Rng;

use super::*;

/// Changing `before` to the value of `after` gives the text of `after`.
#[track_caller]
fn check_one_way(before: &str, after: &str) {
    let old = parse_with_comments(before).unwrap();
    assert_eq!(
        rewrite(before, &old, &parse_with_comments(after).unwrap()),
        after
    );
}

#[track_caller]
fn check(before: &str, after: &str) {
    check_one_way(before, after);
    check_one_way(after, before);
}

#[test]
fn what_is_new_takes_the_layout_of_the_file() {
    check("{}\n", "{\n  \"a\": [\n    1\n  ]\n}\n");
    check(
        "\u{feff}{\r\n\t\"z\": 1\r\n}",
        "\u{feff}{\r\n\t\"z\": 1,\r\n\t\"a\": [\r\n\t\t2\r\n\t]\r\n}",
    );
    check(r#"{"z":[]}"#, r#"{"z":[1,2],"a":{"b":[3,4]}}"#);
    check(r#"{ "z": 1 }"#, r#"{ "z": 1, "a": {"b": [3, 4]} }"#);
    check("{\n  \"z\": 1,\n}", "{\n  \"z\": 1,\n  \"a\": 2,\n}");
}

#[test]
fn what_is_old_keeps_its_spelling_and_its_comments() {
    check(
        "{\n  // Why\n  \"n\" : 1.50\n}",
        "{\n  // Why\n  \"n\" : 1.50,\n  \"t\": true\n}",
    );
    check(
        "{\n  \"n\": 1 // Why\n}",
        "{\n  \"n\": 1, // Why\n  \"t\": true\n}",
    );
    check(
        r#"{"a": [0], "a": [1e3, "\u044f"]}"#,
        r#"{"a": [0], "a": [1e3, "\u044f", 2]}"#,
    );
}

#[test]
fn a_comment_outlives_the_member_that_it_stood_by() {
    check_one_way(
        "{\n  \"a\": 1,\n  \"b\": 2 // Why\n}",
        "{\n  \"a\": 1\n  // Why\n}",
    );
    check_one_way(
        "{\n  \"a\": 1,\n  \"b\": [ // Why\n  ]\n}",
        "{\n  \"a\": 1\n  // Why\n}",
    );
    check_one_way("{\"a\": 1, // Why\n\"b\": 2}", "{\"a\": 1 // Why\n}");
}

#[test]
fn a_blank_file_is_an_empty_object_and_can_be_blank_again() {
    assert_eq!(
        rewrite("", &parse("").unwrap(), &json!({ "a": 1 })),
        "{\n  \"a\": 1\n}\n"
    );
    for blank in [
        "",
        "\n",
        " ",
        "\u{feff}",
        "\u{feff}\r\n",
        "// Why",
        "/* Why */\r\n",
    ] {
        let filled = rewrite(blank, &json!({}), &json!({ "a": 1 }));
        assert!(is_blank(blank) && !is_blank(&filled), "{filled:?}");
        assert_eq!(without_value(&filled), blank);
    }
}

fn gap(random: &mut Rng) -> &'static str {
    let gaps = [
        "",
        "",
        "",
        " ",
        "\n",
        "\n  ",
        "\r\n\t",
        " \n\n    ",
        " /* a, } */",
        " // b, ] \n",
        "// я\r\n  ",
    ];
    gaps[random.usize(..gaps.len())]
}

/// An object or a list with any white space and comments between its tokens.
fn container(random: &mut Rng, depth: usize, is_object: bool) -> String {
    let mut text = String::from(if is_object { "{" } else { "[" });
    let count = random.usize(..3);
    for index in 0..count {
        text += gap(random);
        if is_object {
            text += &format!("\"k{index}\"{}:{}", gap(random), gap(random));
        }
        match random.usize(..3) {
            kind if kind > 0 && depth > 0 => text += &container(random, depth - 1, kind == 1),
            _ => text += &format!("{index}.50"),
        }
        if index + 1 < count || random.usize(..5) == 0 {
            text += gap(random);
            text += ",";
        }
    }
    text + gap(random) + if is_object { "}" } else { "]" }
}

/// Adds up to two members to each container.
fn grow(random: &mut Rng, value: &mut Value, label: &str) {
    let added: Vec<String> = (0..random.usize(..3))
        .map(|index| format!("{label}{index}"))
        .collect();
    match value {
        Value::Object(fields) => {
            fields
                .values_mut()
                .for_each(|inner| grow(random, inner, label));
            fields.extend(
                added
                    .into_iter()
                    .map(|name| (name, json!({ "list": ["x"] }))),
            );
        }
        Value::Array(items) => items.extend(added.into_iter().map(|name| json!([name]))),
        _ => {}
    }
}

#[test]
fn what_is_added_to_any_layout_comes_out_without_a_trace() {
    let mut random = Rng::with_seed(22);
    for _ in 0..1500 {
        let before = [
            gap(&mut random),
            &container(&mut random, 2, true),
            gap(&mut random),
        ]
        .concat();
        let old = parse_with_comments(&before).unwrap();
        let mut new = old.clone();
        grow(&mut random, &mut new, "ours");
        let after = rewrite(&before, &old, &new);
        assert_eq!(
            parse_with_comments(&after).unwrap(),
            new,
            "{before:?} became {after:?}"
        );
        assert_eq!(rewrite(&after, &new, &old), before, "by way of {after:?}");
    }
}

#[test]
fn removing_any_field_leaves_the_others_and_every_comment() {
    let mut random = Rng::with_seed(23);
    for _ in 0..1500 {
        let before = container(&mut random, 2, true);
        let old = parse_with_comments(&before).unwrap();
        let mut new = old.clone();
        new.as_object_mut().unwrap().retain(|_, _| random.bool());
        let after = rewrite(&before, &old, &new);
        assert_eq!(
            parse_with_comments(&after).unwrap(),
            new,
            "{before:?} became {after:?}"
        );
        assert_eq!(
            after.matches('/').count(),
            before.matches('/').count(),
            "{before:?} became {after:?}"
        );
    }
}
