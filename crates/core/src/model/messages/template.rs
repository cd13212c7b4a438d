//! One line of a catalogue: words, with holes for values. It is filled in, and read back.

pub type Values = [(&'static str, String)];

#[derive(Clone, Copy)]
pub struct Hole {
    pub name: &'static str,
    /// `{+name}`: the value is a recorded message itself.
    pub is_a_message: bool,
    /// `{name:file|files}`: the value is a number, and these are the forms of its noun.
    pub forms: Option<&'static str>,
}

/// The words before the first hole, and each hole with the words after it.
pub fn split(template: &'static str) -> (&'static str, impl Iterator<Item = (Hole, &'static str)>) {
    let mut pieces = template.split('{');
    let opening = pieces.next().unwrap_or_default();
    let holes = pieces.filter_map(|piece| piece.split_once('}'));
    (opening, holes.map(|(inside, after)| (hole(inside), after)))
}

fn hole(inside: &'static str) -> Hole {
    let mut parts = inside.trim_start_matches('+').split(':');
    Hole {
        name: parts.next().unwrap_or_default(),
        is_a_message: inside.starts_with('+'),
        forms: parts.next(),
    }
}

/// A value is put in once and never searched, so braces in it stay text.
pub fn fill(
    template: &'static str,
    values: &Values,
    mut show: impl FnMut(Hole, &str) -> String,
) -> String {
    let (opening, holes) = split(template);
    let mut text = opening.to_owned();
    for (hole, after) in holes {
        if let Some((_, value)) = values.iter().find(|(name, _)| *name == hole.name) {
            text.push_str(&show(hole, value));
        }
        text.push_str(after);
    }
    text
}

/// The values with which the template gives the text, if it can.
pub fn read(template: &'static str, text: &str) -> Option<Vec<(&'static str, String)>> {
    let (opening, holes) = split(template);
    let mut rest = text.strip_prefix(opening)?;
    let mut holes = holes.peekable();
    let mut values = Vec::new();
    while let Some((hole, after)) = holes.next() {
        let mut value;
        (value, rest) = match holes.peek() {
            Some(_) => rest.split_once(after)?,
            None => (rest.strip_suffix(after)?, ""),
        };
        if let Some(forms) = hole.forms {
            value = number_before(value, forms)?;
        }
        values.push((hole.name, value.to_owned()));
    }
    rest.is_empty().then_some(values)
}

/// The `3` of `3 files`.
fn number_before<'a>(value: &'a str, forms: &str) -> Option<&'a str> {
    let (number, noun) = value.split_once(' ')?;
    let fits = number.parse::<u64>().is_ok() && forms.split('|').any(|form| form == noun);
    fits.then_some(number)
}

pub fn literal_bytes(template: &'static str) -> usize {
    let (opening, holes) = split(template);
    opening.len() + holes.map(|(_, after)| after.len()).sum::<usize>()
}
