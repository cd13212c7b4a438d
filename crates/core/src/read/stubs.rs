//! Functions that do nothing but say that they are not implemented.

use super::change::FileChange;

const REFUSALS: [&str; 7] = [
    "raise notimplementederror",
    "todo!(",
    "unimplemented!(",
    "throw new notimplemented",
    "throw new error(\"not implemented",
    "throw new error('not implemented",
    "panic(\"not implemented",
];

/// The names of the functions whose refusal the change added right under their header.
pub fn added(change: &FileChange) -> Vec<String> {
    let diff = change.code_diff();
    let refusals: Vec<(usize, &str)> = diff.added().filter(|(_, line)| is_refusal(line)).collect();
    if refusals.is_empty() {
        return Vec::new();
    }
    let lines: Vec<&str> = diff.after.lines().map(str::trim).collect();
    refusals
        .into_iter()
        .filter_map(|(number, _)| stubbed_function(&diff.after, &lines, number))
        .collect()
}

fn is_refusal(line: &str) -> bool {
    let line = line.trim_start();
    REFUSALS.iter().any(|refusal| {
        let start = line.get(..refusal.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(refusal))
    })
}

/// The function whose header stands right above the line with this number, counted from 1.
fn stubbed_function(code: &str, lines: &[&str], number: usize) -> Option<String> {
    let header = lines[..number - 1].iter().rfind(|line| !line.is_empty())?;
    let name = header.split_once('(')?.0.rsplit(' ').next()?;
    let is_header = header.ends_with([':', '{'])
        && ![
            "if ", "elif ", "} else ", "for ", "while ", "switch ", "case ",
        ]
        .iter()
        .any(|keyword| header.starts_with(keyword));
    if !is_header || name.is_empty() {
        return None;
    }
    // A base class leaves a method to its children in just this way.
    let mention = format!(" {name}(");
    let is_abstract = lines.iter().filter(|line| line.contains(&mention)).count() > 1
        || header.contains("(self") && code.contains("ABC");
    (!is_abstract).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_body_that_is_all_refusal_is_a_stub() {
        let after = |text| added(&FileChange::between("a.py", "x = 1\n", text));
        assert_eq!(
            after("def div(a):\n    # Later.\n    raise NotImplementedError\n"),
            ["div"]
        );
        assert!(
            after("def div(a):\n    if (a):\n        raise NotImplementedError\n    return a\n")
                .is_empty()
        );
    }
}
