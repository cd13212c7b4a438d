//! One change to a JSON text, in the layout that the text already has.
//!
//! `append` only inserts bytes, and `remove` takes out just those. The editor in `jsonc_parser`
//! cannot be undone like that, because it spreads a one-line object over several lines.

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Serializer, Value};

#[derive(Clone, Copy)]
pub enum PathPart<'a> {
    Key(&'a str),
    Index(usize),
}

pub struct JsonText<'a> {
    text: &'a str,
    root: Option<Node<'a>>,
    /// The tokens include comments.
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> JsonText<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let collect = CollectOptions {
            comments: CommentCollectionStrategy::AsTokens,
            tokens: true,
        };
        let parsed = parse_to_ast(text, &collect, &ParseOptions::default()).ok()?;
        Some(Self {
            text,
            root: parsed.value,
            tokens: parsed.tokens?,
        })
    }

    pub fn is_blank(&self) -> bool {
        self.root.is_none()
    }

    /// Gives a blank text its value. A missing final line end stays missing.
    pub fn with_value(&self, value: &Value) -> Option<String> {
        let written = self.render(value, Some(""))?;
        if self.text.is_empty() || self.text.ends_with('\n') {
            return Some([self.text, &written, self.line_end()].concat());
        }
        Some([self.text, self.line_end(), &written].concat())
    }

    pub fn without_value(&self) -> Option<String> {
        let range = self.root.as_ref()?.range();
        let before = &self.text[..range.start];
        let after = &self.text[range.end..];
        if after.is_empty() {
            return Some(without_line_end(before).to_owned());
        }
        Some([before, after.strip_prefix(self.line_end()).unwrap_or(after)].concat())
    }

    pub fn replace(&self, path: &[PathPart], value: &Value) -> Option<String> {
        let range = self.node(path)?.range();
        let indent = self.has_lines().then(|| self.indent_at(range.start));
        Some(
            [
                &self.text[..range.start],
                &self.render(value, indent)?,
                &self.text[range.end..],
            ]
            .concat(),
        )
    }

    /// Adds a field, or without a `key` an item, at the end of the container at `path`.
    pub fn append(&self, path: &[PathPart], key: Option<&str>, value: &Value) -> Option<String> {
        let container = self.node(path)?;
        let close = container.end() - 1;
        let last = members(container).pop();
        let outer = self.indent_at(container.start());
        let deeper = format!("{outer}{}", self.indent_unit());
        let indent = match last {
            Some(last) if self.opens_line(last.start) => Some(self.indent_at(last.start)),
            _ if self.follows_line_comment(close) => Some(deeper.as_str()),
            None if path.is_empty() || self.has_lines() => Some(deeper.as_str()),
            _ => None,
        };
        let lead = match indent {
            Some(indent) => format!("{}{indent}", self.line_end()),
            None if last.is_some() => self.space().to_owned(),
            None => String::new(),
        };
        let mut member = self.render(value, indent)?;
        if let Some(key) = key {
            member = format!("{}:{}{member}", Value::from(key), self.space());
        }
        let mut text = self.text.to_owned();
        let at = self.text[..close].trim_end().len();
        match last {
            Some(last) if self.comma_after(last).is_some() => {
                text.insert_str(at, &format!("{lead}{member},"))
            }
            Some(last) => {
                text.insert_str(at, &format!("{lead}{member}"));
                text.insert(last.end, ',');
            }
            None if at > container.start() + 1 => text.insert_str(at, &format!("{lead}{member}")),
            // The white space of an empty container stays in front of the member, where `remove`
            // finds it again.
            None if indent.is_some() => {
                text.insert_str(close, &format!("{lead}{member}{}{outer}", self.line_end()));
            }
            None => text.insert_str(close, &member),
        }
        Some(text)
    }

    /// Takes a member out of the container at `path`. Every comment stays.
    pub fn remove(&self, path: &[PathPart], part: PathPart) -> Option<String> {
        let container = self.node(path)?;
        let members = members(container);
        let index = position(container, part)?;
        let member = *members.get(index)?;
        let comma = self.comma_after(member);
        let end = comma.map_or(member.end, |comma| comma.end);
        let before = &self.text[..member.start];
        let after = &self.text[end..];
        let comments = self.comments_in(Range::new(member.start, end));
        let has_comment_around = self.tokens.iter().any(|token| {
            is_comment(token)
                && container.start() < token.range.start
                && token.range.end < container.end()
        });
        if members.len() == 1 && !has_comment_around {
            let head = if self.opens_line(member.start) {
                without_line_end(before.trim_end_matches(BLANKS))
            } else {
                before
            };
            return Some([head, after.trim_start()].concat());
        }
        let rest_of_line = after.lines().next().unwrap_or_default().trim();
        let is_next_adjacent = members
            .get(index + 1)
            .is_some_and(|next| self.text[end..next.start].trim().is_empty());
        let must_keep_line = (self.follows_line_comment(member.start) && !rest_of_line.is_empty())
            || (self.opens_line(member.start) && rest_of_line.starts_with('/'));
        let mut text = if !comments.is_empty() {
            let new_line = format!("{}{}", self.line_end(), self.indent_at(member.start));
            let tail = if rest_of_line.is_empty() {
                ""
            } else {
                &new_line
            };
            [before, &comments.join(&new_line), tail, after].concat()
        } else if must_keep_line || (index == 0 && is_next_adjacent) {
            [before, after.trim_start()].concat()
        } else {
            [before.trim_end(), after].concat()
        };
        if comma.is_none()
            && index > 0
            && index + 1 == members.len()
            && let Some(dangling) = self.comma_after(members[index - 1])
        {
            text.remove(dangling.start);
        }
        Some(text)
    }

    fn node(&self, path: &[PathPart]) -> Option<&Node<'a>> {
        let mut node = self.root.as_ref()?;
        for part in path {
            let index = position(node, *part)?;
            node = match node {
                Node::Object(object) => &object.properties.get(index)?.value,
                other => other.as_array()?.elements.get(index)?,
            };
        }
        Some(node)
    }

    fn comma_after(&self, member: Range) -> Option<Range> {
        let next = self
            .tokens
            .iter()
            .find(|token| token.range.start >= member.end && !is_comment(token))?;
        matches!(next.token, Token::Comma).then_some(next.range)
    }

    fn comments_in(&self, range: Range) -> Vec<&'a str> {
        let inside = self
            .tokens
            .iter()
            .filter(|token| (range.start..range.end).contains(&token.range.start));
        inside
            .filter(|token| is_comment(token))
            .map(|token| &self.text[token.range.start..token.range.end])
            .collect()
    }

    fn follows_line_comment(&self, at: usize) -> bool {
        let previous = self.tokens.iter().rfind(|token| token.range.end <= at);
        previous.is_some_and(|token| matches!(token.token, Token::CommentLine(_)))
    }

    fn opens_line(&self, at: usize) -> bool {
        self.text[..at].trim_end_matches(BLANKS).ends_with('\n')
    }

    fn indent_at(&self, at: usize) -> &'a str {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches(BLANKS).len()]
    }

    fn indent_unit(&self) -> &'a str {
        let top = self.root.as_ref().map(members).unwrap_or_default();
        match top.iter().find(|member| self.opens_line(member.start)) {
            Some(member) => self.indent_at(member.start),
            None => "  ",
        }
    }

    fn has_lines(&self) -> bool {
        self.root
            .as_ref()
            .is_some_and(|root| self.text[root.start()..root.end()].contains('\n'))
    }

    fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// What follows a colon or a comma within a line.
    fn space(&self) -> &'static str {
        match self
            .tokens
            .iter()
            .find(|token| matches!(token.token, Token::Colon))
        {
            Some(colon) if !self.text[colon.range.end..].starts_with(char::is_whitespace) => "",
            _ => " ",
        }
    }

    /// The value over several lines that start at `indent`, or else on one line.
    fn render(&self, value: &Value, indent: Option<&str>) -> Option<String> {
        match indent {
            Some(indent) => {
                let lines = pretty(value, self.indent_unit())?;
                Some(lines.replace('\n', &format!("{}{indent}", self.line_end())))
            }
            None if self.space().is_empty() => Some(value.to_string()),
            None => Some(pretty(value, "")?.replace(",\n", ", ").replace('\n', "")),
        }
    }
}

const BLANKS: [char; 2] = [' ', '\t'];

fn pretty(value: &Value, unit: &str) -> Option<String> {
    let mut serializer =
        Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(unit.as_bytes()));
    value.serialize(&mut serializer).ok()?;
    String::from_utf8(serializer.into_inner()).ok()
}

fn members(container: &Node) -> Vec<Range> {
    match container {
        Node::Object(object) => object.properties.iter().map(Ranged::range).collect(),
        Node::Array(list) => list.elements.iter().map(Ranged::range).collect(),
        _ => Vec::new(),
    }
}

fn position(container: &Node, part: PathPart) -> Option<usize> {
    match part {
        // Of two fields with one name, readers take the last.
        PathPart::Key(key) => container
            .as_object()?
            .properties
            .iter()
            .rposition(|field| field.name.as_str() == key),
        PathPart::Index(index) => Some(index),
    }
}

fn is_comment(token: &TokenAndRange) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n")
        .or(text.strip_suffix('\n'))
        .unwrap_or(text)
}
