//! The fast path: most lines are simple commands between operators, and need no parser.
//!
//! It gives the script that the grammar gives, or nothing. Where the two differ the grammar is wrong: it can run a
//! long pipeline on into the next line, and it loses the `-` in `python - 2>&1`.

use super::args::has;
use super::bash::unescape_quoted;
use super::heredoc;
use super::syntax::{Body, Item, Joint, Part, Redirect, Script, Stream, Word};

const KEYWORDS: &str = "if then elif else fi for select while until do done case esac function \
    declare typeset export readonly local unset unsetenv";
const OUTPUTS: &[(&str, Stream)] = &[
    (">>", Stream::Out),
    (">", Stream::Out),
    ("2>>", Stream::Err),
    ("2>", Stream::Err),
    ("&>", Stream::Both),
];
const MAX_SUBSTITUTIONS: usize = 2;

/// `None` unless the line holds nothing but words, quotes, assignments, `$name`, `$(…)`, redirections and operators.
pub fn parse(line: &str) -> Option<Script> {
    let (code, bodies) = heredoc::set_aside(line);
    let mut scanner = Scanner { rest: &code, bodies, depth: 0 };
    let script = (code.len() < super::bash::MAX_BYTES).then(|| scanner.script())??;
    scanner.rest.is_empty().then_some(script)
}

struct Scanner<'a> {
    rest: &'a str,
    bodies: Vec<String>,
    depth: usize,
}

impl<'a> Scanner<'a> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !fits(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Up to the end, or to the bracket that closes a substitution.
    fn script(&mut self) -> Option<Script> {
        let (mut script, mut joint) = (Script::new(), Joint::Then);
        loop {
            self.take(|c| c == ' ' || c == '\n');
            if self.eat("# ") {
                self.take(|c| c != '\n');
                continue;
            }
            if self.rest.is_empty() || self.rest.starts_with(')') {
                return (joint == Joint::Then && !script.is_empty()).then_some(script);
            }
            script.push(self.command(joint)?);
            let operator = ["&&", "||", "|", ";"].into_iter().find(|operator| self.eat(operator));
            joint = operator.and_then(Joint::of).unwrap_or(Joint::Then);
        }
    }

    fn command(&mut self, joint: Joint) -> Option<Item> {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_apart = true;
        loop {
            match self.rest.as_bytes() {
                [] | [b'\n' | b';' | b'|' | b')', ..] | [b'&', b'&', ..] => break,
                _ if !is_apart => return None,
                _ if words.is_empty() => match self.assigned_name() {
                    Some(name) => assignments.push((name.to_owned(), self.word()?)),
                    None => words.push(self.program()?),
                },
                [b'<' | b'>' | b'&', ..] | [b'2', b'>', ..] => redirects.push(self.redirect()?),
                _ if redirects.is_empty() => words.push(self.word()?),
                _ => return None,
            }
            is_apart = !self.take(|c| c == ' ').is_empty();
        }
        let is_empty = assignments.is_empty() && words.is_empty();
        (!is_empty).then(|| Item { redirects, ..Item::new(joint, Body::Command { assignments, words }) })
    }

    fn assigned_name(&mut self) -> Option<&'a str> {
        let (name, rest) = self.rest.split_at(self.rest.find(|c| !is_in_name(c))?);
        self.rest = rest.strip_prefix('=').filter(|_| name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
        Some(name)
    }

    fn program(&mut self) -> Option<Word> {
        let name = self.take(is_bare);
        let is_plain = !name.is_empty() && !name.contains(['=', '*', '?']) && !has(KEYWORDS, name);
        is_plain.then(|| vec![Part::Bare(name.to_owned())])
    }

    fn redirect(&mut self) -> Option<Redirect> {
        if self.eat("2>&1") {
            return Some(Redirect::Merge);
        }
        if self.eat("<") {
            let number: usize = self.take(is_bare).strip_prefix(heredoc::STAND_IN)?.parse().ok()?;
            return Some(Redirect::Text(vec![Part::Quoted(std::mem::take(self.bodies.get_mut(number)?))]));
        }
        let (_, stream) = OUTPUTS.iter().find(|(operator, _)| self.eat(operator))?;
        self.take(|c| c == ' ');
        Some(Redirect::Output(*stream, self.word()?))
    }

    fn word(&mut self) -> Option<Word> {
        let mut word = Word::new();
        loop {
            if self.eat("'") {
                let (text, rest) = self.rest.split_once('\'')?;
                word.push(Part::Quoted(text.to_owned()));
                self.rest = rest;
            } else if self.eat("\"") {
                self.string(&mut word)?;
            } else if self.rest.starts_with('$') {
                word.push(self.expansion(false)?);
            } else {
                match self.take(is_bare) {
                    "" => return (!word.is_empty()).then_some(word),
                    // The grammar reads these as the start of a comparison.
                    bare if bare.starts_with("==") || bare.starts_with("=~") => return None,
                    bare => word.push(Part::Bare(bare.to_owned())),
                }
            }
        }
    }

    /// From after its opening quote.
    fn string(&mut self, word: &mut Word) -> Option<()> {
        loop {
            let (bytes, mut end) = (self.rest.as_bytes(), 0);
            while !matches!(bytes.get(end)?, b'"' | b'$' | b'`') {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            let (literal, rest) = self.rest.split_at_checked(end)?;
            word.push(Part::Quoted(unescape_quoted(literal)));
            self.rest = rest;
            if self.eat("\"") {
                return Some(());
            }
            word.push(self.expansion(true)?);
        }
    }

    fn expansion(&mut self, quoted: bool) -> Option<Part> {
        let start = self.rest;
        if self.depth < MAX_SUBSTITUTIONS && self.eat("$(") {
            self.depth += 1;
            let script = self.script().filter(|_| self.eat(")"))?;
            self.depth -= 1;
            return Some(Part::Output(script, start[..start.len() - self.rest.len()].to_owned()));
        }
        self.rest = self.rest.strip_prefix('$')?;
        let name = if self.eat("?") { "?" } else { self.take(is_in_name) };
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '?');
        is_name.then(|| Part::Variable { name: name.to_owned(), quoted })
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_bare(c: char) -> bool {
    c.is_alphanumeric()
        || matches!(c, '-' | '_' | '.' | '/' | ':' | '=' | ',' | '@' | '%' | '+' | '*' | '?' | '~')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::shell::bash;

    #[test]
    fn usual_lines_are_read_as_the_grammar_reads_them() {
        for line in [
            "cd ~/a && V=1 pytest -k 'a b' --x=\"$V \\\"q\\\" $?\" *.py 2>/dev/null >> log; echo $V",
            "# note\nD=$(mktemp -d)\nls \"$D\" &> out ||\n true",
            "git commit -m \"$(cat <<'EOF'\nFix (it)\nEOF\n)\" && cat > a.py <<E\nx = 1\nE",
        ] {
            assert_eq!(parse(line), Some(bash::parse(line).script), "{line}");
        }
    }

    #[test]
    fn anything_else_is_left_to_the_grammar() {
        for line in
            ["a &", "a >&2", "a 1>b", "a &&", "(a)", "a )", "a 'b", "a \"`b`\"", "a ${b}", "a {b,c}", "if a"]
        {
            assert_eq!(parse(line), None, "{line}");
        }
    }

    #[test]
    fn a_long_pipeline_ends_with_its_line() {
        assert_eq!(parse("a 2>&1 | b | c -5\necho x\nd 2>&1 | e").map(|script| script.len()), Some(6));
    }
}
