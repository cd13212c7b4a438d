//! Sets heredoc bodies aside before parsing: they are text and can be huge, and a broken one must
//! not cost the rest of the line.

/// With a number after it, the file that stands in for a body.
pub const STAND_IN: &str = "/dev/heredoc/";

#[derive(PartialEq)]
enum Inside {
    DoubleQuotes,
    Parentheses,
    Arithmetic,
}

/// Returns the line and the bodies of its heredocs. In the line, each `<<END` has become a
/// redirection from a stand-in file, and continued lines are joined.
pub fn set_aside(line: &str) -> (String, Vec<String>) {
    if !line.contains("<<") && !line.contains("\\\n") {
        return (line.to_owned(), Vec::new());
    }
    let mut code = String::new();
    let mut bodies = Vec::new();
    let mut nesting = Vec::new();
    // The delimiters of the heredocs whose bodies start on the next line.
    let mut awaited: Vec<String> = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let quoted = nesting.last() == Some(&Inside::DoubleQuotes);
        let mut length = first.len_utf8();
        match first {
            '\\' if rest.starts_with("\\\n") => {
                rest = &rest[2..];
                continue;
            }
            '\\' => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            '"' if quoted => drop(nesting.pop()),
            '"' => nesting.push(Inside::DoubleQuotes),
            '(' if quoted && !code.ends_with('$') => {}
            '(' if code.ends_with('(') => nesting.push(Inside::Arithmetic),
            '(' => nesting.push(Inside::Parentheses),
            _ if quoted => {}
            ')' => drop(nesting.pop()),
            '\'' => length = single_quoted(rest, code.ends_with('$')),
            '#' if code.is_empty() || code.ends_with([' ', '\t', '\n', ';']) => {
                length = rest.find('\n').unwrap_or(rest.len());
            }
            '<' if rest.starts_with("<<<") => length = 3,
            '<' if rest.starts_with("<<") && nesting.last() != Some(&Inside::Arithmetic) => {
                let (delimiter, after) = delimiter(&rest[2..]);
                code.push_str(&format!("<{STAND_IN}{} ", bodies.len() + awaited.len()));
                awaited.push(delimiter);
                rest = after;
                continue;
            }
            _ => {}
        }
        code.push_str(&rest[..length]);
        rest = &rest[length..];
        if first == '\n' && !quoted {
            bodies.extend(
                awaited
                    .drain(..)
                    .map(|delimiter| take_body(&mut rest, &delimiter)),
            );
        }
    }
    (code, bodies)
}

/// The length of the quoted text at the start. Only `$'…'` knows escapes.
fn single_quoted(text: &str, escapes: bool) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\'' => return at + 1,
            b'\\' if escapes => drop(bytes.next()),
            _ => {}
        }
    }
    text.len()
}

fn delimiter(text: &str) -> (String, &str) {
    let text = text
        .strip_prefix('-')
        .unwrap_or(text)
        .trim_start_matches([' ', '\t']);
    let mut quoted = false;
    let end = text.find(|c: char| {
        quoted ^= matches!(c, '\'' | '"');
        c == '\n' || !quoted && (c.is_whitespace() || ";|&<>()".contains(c))
    });
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word.replace(['\'', '"', '\\'], ""), rest)
}

/// Whether the text after the delimiter is `)` and then the rest of a command line, and no prose of
/// the body.
fn closes_a_substitution(after: &str) -> bool {
    let Some(rest) = after.strip_prefix(')') else {
        return false;
    };
    let rest = rest.trim_start();
    rest.is_empty() || rest.starts_with(['"', '&', '|', ';'])
}

fn take_body(rest: &mut &str, delimiter: &str) -> String {
    let text = *rest;
    let mut length = 0;
    *rest = "";
    for line in text.split_inclusive('\n') {
        // Inside a substitution, the closing bracket may follow on the same line.
        let after = line.trim_start_matches('\t').strip_prefix(delimiter);
        if let Some(after) =
            after.filter(|after| after.trim().is_empty() || closes_a_substitution(after))
        {
            *rest = &text[length + line.len() - after.len()..];
            break;
        }
        length += line.len();
    }
    text[..length].to_owned()
}
