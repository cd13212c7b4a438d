//! Reads a POSIX shell line with tree-sitter.

use tree_sitter::{Node, Parser};

use super::heredoc;
use super::syntax::{Body, Item, Joint, MAX_DEPTH, Parsed, Part, Redirect, Script, Stream, Word};

/// Of the line without its heredocs. Recovering from errors in more than this can take seconds.
pub const MAX_BYTES: usize = 48 * 1024;

pub fn parse(line: &str) -> Parsed {
    let (mut code, bodies) = heredoc::set_aside(line);
    code.push('\n');
    let mut parser = Parser::new();
    let ready = code.len() <= MAX_BYTES && parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok();
    let Some(tree) = ready.then(|| parser.parse(&code, None)).flatten() else {
        return Parsed { script: Script::new(), broken: true };
    };
    let mut reader = Reader { code: &code, bodies, depth: 0, broken: tree.root_node().has_error() };
    let script = reader.script(children(tree.root_node()));
    Parsed { script, broken: reader.broken }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

struct Reader<'a> {
    code: &'a str,
    bodies: Vec<String>,
    depth: usize,
    broken: bool,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.code.get(node.byte_range()).unwrap_or_default()
    }

    /// The grammar reads `a && b 2>&1 | c` as `((a && b) 2>&1) | c`, which the shell does not. So its grouping of
    /// lists, pipes and redirections is dropped here, and only the order is kept.
    fn script(&mut self, mut nodes: Vec<Node>) -> Script {
        let mut script = Script::new();
        if self.depth == MAX_DEPTH {
            self.broken = true;
            return script;
        }
        self.depth += 1;
        let (mut joint, mut negated) = (Joint::Then, false);
        nodes.reverse();
        while let Some(node) = nodes.pop() {
            match (node.kind(), script.last_mut()) {
                (
                    "list" | "pipeline" | "redirected_statement" | "negated_command" | "do_group" | "ERROR",
                    _,
                ) => {
                    nodes.extend(children(node).into_iter().rev());
                }
                ("file_redirect" | "herestring_redirect", last) => match last {
                    Some(item) if !starts_statement(node) => self.redirect(node, item),
                    _ => {
                        let mut item = Item::new(std::mem::replace(&mut joint, Joint::Then), command(&[]));
                        self.redirect(node, &mut item);
                        script.push(item);
                    }
                },
                ("&", Some(item)) => item.background = true,
                ("!", _) => negated = true,
                (operator, _) if !node.is_named() => joint = Joint::of(operator).unwrap_or(joint),
                _ => {
                    if let Some(item) = self.item(node, joint) {
                        script.push(Item { negated, ..item });
                        (joint, negated) = (Joint::Then, false);
                    }
                }
            }
        }
        self.depth -= 1;
        script
    }

    fn item(&mut self, node: Node, joint: Joint) -> Option<Item> {
        let body = match node.kind() {
            "command" | "declaration_command" | "variable_assignments" => {
                return Some(self.command(children(node), joint));
            }
            "variable_assignment" => return Some(self.command(vec![node], joint)),
            "test_command" => command(&["test"]),
            "unset_command" => command(&["unset"]),
            "compound_statement" if self.text(node).starts_with("((") => command(&["test"]),
            "compound_statement" => Body::Group(self.script(children(node))),
            "subshell" => Body::Subshell(self.script(children(node))),
            "if_statement" => Body::If(self.branches(node)),
            "for_statement" | "c_style_for_statement" => Body::For {
                variable: node.child_by_field_name("variable").map_or("", |name| self.text(name)).to_owned(),
                values: fields(node, "value").into_iter().map(|value| self.word(value)).collect(),
                body: self.script(fields(node, "body")),
            },
            "while_statement" => {
                Body::Maybe(vec![self.script(fields(node, "condition")), self.script(fields(node, "body"))])
            }
            "case_statement" => {
                let cases = children(node).into_iter().filter(|case| case.kind() == "case_item");
                let body = |case| children(case).into_iter().skip_while(|part| part.kind() != ")").collect();
                Body::Maybe(cases.map(|case| self.script(body(case))).collect())
            }
            "function_definition" => {
                let name = self.text(node.child_by_field_name("name")?).to_owned();
                Body::Function(name, self.script(fields(node, "body")))
            }
            _ => return None,
        };
        Some(Item::new(joint, body))
    }

    fn branches(&mut self, node: Node) -> Vec<(Script, Script)> {
        let (later, own): (Vec<_>, Vec<_>) =
            children(node).into_iter().partition(|part| matches!(part.kind(), "elif_clause" | "else_clause"));
        let clauses = std::iter::once(own).chain(later.into_iter().map(children));
        clauses
            .map(|mut parts| {
                let body = parts.split_off(parts.iter().position(|part| part.kind() == "then").unwrap_or(0));
                (self.script(parts), self.script(body))
            })
            .collect()
    }

    fn command(&mut self, parts: Vec<Node>, joint: Joint) -> Item {
        let mut item = Item::new(joint, command(&[]));
        let (mut assignments, mut words) = (Vec::new(), Vec::new());
        for part in parts {
            match part.kind() {
                "variable_assignment" => {
                    let name = part.child_by_field_name("name").map_or("", |name| self.text(name));
                    let value = part.child_by_field_name("value").map(|value| self.word(value));
                    assignments.push((name.to_owned(), value.unwrap_or_default()));
                }
                "file_redirect" | "herestring_redirect" => self.redirect(part, &mut item),
                // `time (a && b)`.
                "subshell" => return Item::new(joint, Body::Subshell(self.script(children(part)))),
                "comment" => {}
                _ => words.push(self.word(part)),
            }
        }
        Item { body: Body::Command { assignments, words }, ..item }
    }

    fn redirect(&mut self, node: Node, item: &mut Item) {
        let parts = children(node);
        let Some(at) = parts.iter().position(|part| !part.is_named()) else { return };
        let descriptor = parts[..at].first().map(|descriptor| self.text(*descriptor));
        let Some((&target, arguments)) = parts[at + 1..].split_first() else { return };
        let (name, word) = (self.text(target), self.word(target));
        item.redirects.extend(match (descriptor, parts[at].kind()) {
            (_, "<<<") => Some(Redirect::Text(word)),
            (_, "<") => name
                .strip_prefix(heredoc::STAND_IN)
                .and_then(|number| self.bodies.get_mut(number.parse::<usize>().ok()?))
                .map(|body| Redirect::Text(vec![Part::Quoted(std::mem::take(body))])),
            (Some("2"), ">&") if name == "1" => Some(Redirect::Merge),
            (_, ">&") if name.parse::<u8>().is_ok() => None,
            (_, "&>" | "&>>" | ">&") => Some(Redirect::Output(Stream::Both, word)),
            (None | Some("1"), ">" | ">>" | ">|") => Some(Redirect::Output(Stream::Out, word)),
            (Some("2"), ">" | ">>" | ">|") => Some(Redirect::Output(Stream::Err, word)),
            _ => None,
        });
        // The grammar takes the arguments after a redirection for more targets.
        if let Body::Command { words, .. } = &mut item.body {
            words.extend(arguments.iter().map(|argument| self.word(*argument)));
        }
    }

    fn word(&mut self, node: Node) -> Word {
        let (mut word, mut nodes) = (Word::new(), vec![node]);
        while let Some(node) = nodes.pop() {
            let text = self.text(node);
            match node.kind() {
                "concatenation" | "command_name" => nodes.extend(children(node).into_iter().rev()),
                "string" => self.string(node, &mut word),
                "raw_string" => word.push(Part::Quoted(inner(text, 1).to_owned())),
                "ansi_c_string" => word.push(Part::Quoted(inner(text, 2).replace("\\n", "\n"))),
                _ => word.push(self.expansion(node, false).unwrap_or_else(|| match text.contains('\\') {
                    true => Part::Quoted(unescape(text, |_| true)),
                    false => Part::Bare(text.to_owned()),
                })),
            }
        }
        word
    }

    fn string(&mut self, node: Node, word: &mut Word) {
        let code = self.code;
        let literal = |from, to| Part::Quoted(unescape_quoted(code.get(from..to).unwrap_or_default()));
        let mut from = node.start_byte() + 1;
        for child in children(node) {
            if let Some(part) = self.expansion(child, true) {
                // The grammar counts the blanks before an expansion as part of it.
                let start = child.end_byte() - self.text(child).trim_start().len();
                word.extend([literal(from, start), part]);
                from = child.end_byte();
            }
        }
        word.push(literal(from, node.end_byte().saturating_sub(1)));
    }

    fn expansion(&mut self, node: Node, quoted: bool) -> Option<Part> {
        let text = self.text(node).trim_start();
        let variable = |name: &str| Part::Variable { name: name.to_owned(), quoted };
        match node.kind() {
            "simple_expansion" => Some(variable(text.get(1..)?)),
            "expansion" => Some(variable(inner(text, 2))),
            "command_substitution" | "process_substitution" => {
                Some(Part::Output(self.script(children(node)), text.to_owned()))
            }
            "arithmetic_expansion" | "array" => Some(Part::Output(Script::new(), text.to_owned())),
            _ => None,
        }
    }
}

/// Whether a redirection stands alone, as in `> emptied.txt`.
fn starts_statement(redirect: Node) -> bool {
    redirect.parent().is_some_and(|parent| parent.start_byte() == redirect.start_byte())
}

fn command(words: &[&str]) -> Body {
    let words = words.iter().map(|word| vec![Part::Bare((*word).to_owned())]).collect();
    Body::Command { assignments: Vec::new(), words }
}

/// The text without its `opening` bytes and its closing one.
fn inner(text: &str, opening: usize) -> &str {
    text.get(opening..text.len().saturating_sub(1)).unwrap_or_default()
}

/// Text from between double quotes, as the shell reads it.
pub fn unescape_quoted(text: &str) -> String {
    if text.contains('\\') { unescape(text, |c| "\"\\$`".contains(c)) } else { text.to_owned() }
}

fn unescape(text: &str, escapable: fn(char) -> bool) -> String {
    let mut chars = text.chars().peekable();
    let next = || match chars.next()? {
        '\\' => chars.next_if(|c| escapable(*c)).or(Some('\\')),
        c => Some(c),
    };
    std::iter::from_fn(next).collect()
}
