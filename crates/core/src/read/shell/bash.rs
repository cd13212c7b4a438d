//! Reads a POSIX shell line, with the parser of the shell `brush`.

use brush_parser::ast::{
    self, AndOr, AssignmentValue, Command, CommandPrefixOrSuffixItem as Piece,
    CompoundCommand as Compound, IoFileRedirectKind as Arrow, IoFileRedirectTarget as Target,
    IoRedirect, SeparatorOperator,
};
use brush_parser::word::{WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, Token};

use super::args::has;
use super::heredoc;
use super::syntax::{
    Body, Joint, MAX_DEPTH, Parsed, Redirect, Script, ScriptItem, Stream, Word, WordPart,
};

/// The longest line that is parsed, not counting its heredocs.
const MAX_BYTES: usize = 48 * 1024;
/// The parser recurses on brackets, and backtracks so much that each level of some can double its
/// time.
const MAX_BRACKETS: usize = 64;
const MAX_NESTING: usize = 10;
/// How many last commands of a broken line are dropped in search of a part that parses.
const MAX_CUTS: usize = 4;

pub fn parse(line: &str) -> Parsed {
    let (code, bodies) = heredoc::set_aside(line);
    let mut reader = BashReader {
        bodies,
        depth: 0,
        broken: false,
    };
    let is_small = code.len() <= MAX_BYTES
        && deepest(code.bytes().map(bracket)) <= MAX_BRACKETS
        && !has_a_huge_number(&code);
    let script = if is_small {
        reader.text(&code)
    } else {
        Script::new()
    };
    Parsed {
        script,
        broken: reader.broken || !is_small,
    }
}

/// How the byte changes the depth of brackets.
fn bracket(byte: u8) -> isize {
    isize::from(b"({[".contains(&byte)) - isize::from(b")}]".contains(&byte))
}

/// How the token changes the depth of compound commands.
fn nesting(token: &Token) -> isize {
    match token.to_str() {
        "(" | "{" | "[[" | "if" | "do" => 1,
        ")" | "}" | "]]" | "fi" | "done" => -1,
        _ => 0,
    }
}

fn deepest(steps: impl Iterator<Item = isize>) -> usize {
    let depths = steps.scan(0_usize, |depth, step| {
        *depth = depth.saturating_add_signed(step);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn program(code: &str) -> Option<ast::Program> {
    let options = ParserOptions::default();
    let tokens = brush_parser::uncached_tokenize_str(code, &options.tokenizer_options()).ok()?;
    let recursive = tokens
        .iter()
        .filter(|token| matches!(token.to_str(), "!" | "case" | "coproc"))
        .count();
    if deepest(tokens.iter().map(nesting)) > MAX_NESTING || recursive > MAX_BRACKETS {
        return None;
    }
    brush_parser::parse_tokens(&tokens, &options).ok()
}

/// The parser panics on a number that it cannot hold, before a redirection or after a tilde.
fn has_a_huge_number(code: &str) -> bool {
    let bytes = code.as_bytes();
    memchr::memchr3_iter(b'<', b'>', b'~', bytes).any(|at| {
        let ten_bytes = match bytes[at] {
            b'~' => bytes.get(at + 2..at + 12),
            _ => at.checked_sub(10).map(|from| &bytes[from..at]),
        };
        ten_bytes.is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
    })
}

struct BashReader {
    /// The text of each heredoc, by its number.
    bodies: Vec<String>,
    depth: usize,
    broken: bool,
}

impl BashReader {
    /// A shell runs the commands that come before a syntax error on a later line.
    fn text(&mut self, code: &str) -> Script {
        let ends = [code.len()].into_iter().chain(
            code.rmatch_indices(['\n', ';'])
                .map(|(at, _)| at)
                .take(MAX_CUTS),
        );
        let parsed = ends
            .take_while(|_| self.depth < MAX_DEPTH)
            .find_map(|end| Some((end, program(&code[..end])?)));
        self.broken |= parsed.as_ref().is_none_or(|(end, _)| *end < code.len());
        self.depth += 1;
        let script = parsed
            .iter()
            .flat_map(|(_, program)| &program.complete_commands)
            .flat_map(|list| self.script(list))
            .collect();
        self.depth -= 1;
        script
    }

    fn script(&mut self, list: &ast::CompoundList) -> Script {
        let mut script = Script::new();
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let later = chain.additional.iter().map(|next| match next {
                AndOr::And(pipeline) => (Joint::And, pipeline),
                AndOr::Or(pipeline) => (Joint::Or, pipeline),
            });
            for (joint, pipeline) in [(Joint::Then, &chain.first)].into_iter().chain(later) {
                for (at, command) in pipeline.seq.iter().enumerate() {
                    let item = self.item(command, if at == 0 { joint } else { Joint::Pipe });
                    script.push(ScriptItem {
                        negated: pipeline.bang && at == 0,
                        ..item
                    });
                }
            }
            if let (Some(last), SeparatorOperator::Async) = (script.last_mut(), separator) {
                last.background = true;
            }
        }
        script
    }

    fn item(&mut self, command: &Command, joint: Joint) -> ScriptItem {
        let (body, redirects) = match command {
            Command::Simple(simple) => return self.simple(simple, joint),
            Command::Compound(compound, redirects) => (self.compound(compound), redirects),
            Command::ExtendedTest(_, redirects) => (test_command(), redirects),
            Command::Function(function) => {
                let body = ScriptItem::new(Joint::Then, self.compound(&function.body.0));
                (
                    Body::Function(function.fname.value.clone(), vec![body]),
                    &None,
                )
            }
        };
        let redirects = redirects
            .iter()
            .flat_map(|list| &list.0)
            .filter_map(|redirect| self.redirect(redirect))
            .collect();
        ScriptItem {
            redirects,
            ..ScriptItem::new(joint, body)
        }
    }

    fn compound(&mut self, compound: &Compound) -> Body {
        match compound {
            Compound::Arithmetic(_) => test_command(),
            Compound::BraceGroup(group) => Body::Group(self.script(&group.list)),
            Compound::Subshell(subshell) => Body::Subshell(self.script(&subshell.list)),
            Compound::Coprocess(coprocess) => Body::Subshell(vec![ScriptItem {
                background: true,
                ..self.item(&coprocess.body, Joint::Then)
            }]),
            Compound::ForClause(each) => Body::For {
                variable: each.variable_name.clone(),
                values: each
                    .values
                    .iter()
                    .flatten()
                    .map(|value| self.word(value))
                    .collect(),
                body: self.script(&each.body.list),
            },
            Compound::ArithmeticForClause(each) => Body::For {
                variable: String::new(),
                values: Vec::new(),
                body: self.script(&each.body.list),
            },
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => {
                Body::Maybe(vec![self.script(&clause.0), self.script(&clause.1.list)])
            }
            Compound::CaseClause(clause) => Body::Maybe(
                clause
                    .cases
                    .iter()
                    .filter_map(|case| Some(self.script(case.cmd.as_ref()?)))
                    .collect(),
            ),
            Compound::IfClause(clause) => {
                let later = clause
                    .elses
                    .iter()
                    .flatten()
                    .map(|other| (other.condition.as_ref(), &other.body));
                let branches = [(Some(&clause.condition), &clause.then)]
                    .into_iter()
                    .chain(later);
                Body::If(
                    branches
                        .map(|(condition, body)| {
                            (
                                condition.map(|list| self.script(list)).unwrap_or_default(),
                                self.script(body),
                            )
                        })
                        .collect(),
                )
            }
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, joint: Joint) -> ScriptItem {
        let mut assignments = Vec::new();
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        let name = simple.word_or_name.as_ref();
        let declares =
            name.is_some_and(|name| has("declare export local readonly typeset", &name.value));
        let before = simple
            .prefix
            .iter()
            .flat_map(|prefix| &prefix.0)
            .map(|piece| (piece, true));
        let after = simple
            .suffix
            .iter()
            .flat_map(|suffix| &suffix.0)
            .map(|piece| (piece, declares));
        words.extend(name.map(|name| self.word(name)));
        for (piece, assigns) in before.chain(after) {
            match piece {
                Piece::IoRedirect(redirect) => redirects.extend(self.redirect(redirect)),
                Piece::AssignmentWord(assignment, whole) if assigns => {
                    let value = match &assignment.value {
                        AssignmentValue::Scalar(value) => self.word(value),
                        AssignmentValue::Array(_) => {
                            vec![WordPart::Output(Script::new(), whole.value.clone())]
                        }
                    };
                    assignments.push((assignment.name.to_string(), value));
                }
                Piece::Word(word) | Piece::AssignmentWord(_, word) => words.push(self.word(word)),
                Piece::ProcessSubstitution(_, inner) => words.push(self.substitution(inner)),
            }
        }
        ScriptItem {
            redirects,
            ..ScriptItem::new(joint, Body::Command { assignments, words })
        }
    }

    fn substitution(&mut self, inner: &ast::SubshellCommand) -> Word {
        vec![WordPart::Output(
            self.script(&inner.list),
            format!("<({})", inner.list),
        )]
    }

    fn redirect(&mut self, redirect: &IoRedirect) -> Option<Redirect> {
        let (descriptor, arrow, target) = match redirect {
            IoRedirect::File(descriptor, arrow, target) => (descriptor, arrow, target),
            IoRedirect::HereString(_, word) => return Some(Redirect::Text(self.word(word))),
            IoRedirect::HereDocument(_, document) => {
                return Some(Redirect::Text(vec![WordPart::Quoted(
                    document.doc.value.clone(),
                )]));
            }
            IoRedirect::OutputAndError(word, _) => {
                return Some(Redirect::Output(Stream::Both, self.word(word)));
            }
        };
        let (name, word) = match target {
            Target::Filename(word) | Target::Duplicate(word) => {
                (word.value.clone(), self.word(word))
            }
            Target::Fd(number) => (number.to_string(), Word::new()),
            Target::ProcessSubstitution(_, inner) => (String::new(), self.substitution(inner)),
        };
        match (descriptor, arrow) {
            (_, Arrow::Read) => {
                let number: usize = name.strip_prefix(heredoc::STAND_IN)?.parse().ok()?;
                let body = self.bodies.get_mut(number)?;
                Some(Redirect::Text(vec![WordPart::Quoted(std::mem::take(body))]))
            }
            (Some(2), Arrow::DuplicateOutput) if name == "1" => Some(Redirect::Merge),
            (_, Arrow::DuplicateOutput) if name.parse::<u8>().is_err() && name != "-" => {
                Some(Redirect::Output(Stream::Both, word))
            }
            (None | Some(1), Arrow::Write | Arrow::Append | Arrow::Clobber) => {
                Some(Redirect::Output(Stream::Out, word))
            }
            (Some(2), Arrow::Write | Arrow::Append | Arrow::Clobber) => {
                Some(Redirect::Output(Stream::Err, word))
            }
            _ => None,
        }
    }

    fn word(&mut self, ast::Word { value, .. }: &ast::Word) -> Word {
        if !value.contains(['$', '`', '\\', '"', '\'']) {
            return vec![WordPart::Bare(value.clone())];
        }
        // Without an expansion, a word is only quoted text.
        if !value.contains(['$', '`', '~', '{', '#'])
            && let Some(mut words) = shlex::split(value)
            && words.len() == 1
        {
            return vec![WordPart::Quoted(words.remove(0))];
        }
        let is_shallow = value.starts_with('\'')
            || !value.contains("$(") && !value.contains("${")
            || deepest(value.bytes().map(bracket)) <= MAX_NESTING;
        if is_shallow
            && let Ok(pieces) = brush_parser::word::parse(value, &ParserOptions::default())
        {
            return self.parts(value, &pieces, false);
        }
        self.broken = true;
        vec![WordPart::Output(Script::new(), value.clone())]
    }

    fn parts(&mut self, text: &str, pieces: &[WordPieceWithSource], quoted: bool) -> Word {
        let mut word = Word::new();
        for WordPieceWithSource {
            piece,
            start_index,
            end_index,
        } in pieces
        {
            let source = text.get(*start_index..*end_index).unwrap_or_default();
            let part = match piece {
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    word.extend(self.parts(text, inner, true));
                    WordPart::Quoted(String::new())
                }
                WordPiece::Text(text) if quoted => WordPart::Quoted(text.clone()),
                WordPiece::Text(_) | WordPiece::TildeExpansion(_) => {
                    WordPart::Bare(source.to_owned())
                }
                WordPiece::SingleQuotedText(text) => WordPart::Quoted(text.clone()),
                WordPiece::AnsiCQuotedText(text) => WordPart::Quoted(text.replace("\\n", "\n")),
                WordPiece::EscapeSequence(text) => {
                    WordPart::Quoted(text.strip_prefix('\\').unwrap_or(text).to_owned())
                }
                WordPiece::ParameterExpansion(_) => {
                    let braced = source
                        .strip_prefix("${")
                        .and_then(|rest| rest.strip_suffix('}'));
                    WordPart::Variable {
                        name: braced.or(source.get(1..)).unwrap_or_default().to_owned(),
                        quoted,
                    }
                }
                WordPiece::CommandSubstitution(code)
                | WordPiece::BackquotedCommandSubstitution(code) => {
                    WordPart::Output(self.text(code), source.to_owned())
                }
                WordPiece::ArithmeticExpression(_) => {
                    WordPart::Output(Script::new(), source.to_owned())
                }
            };
            word.push(part);
        }
        word
    }
}

/// Stands for `[[ … ]]` and `(( … ))`, which have an exit status and no effect.
fn test_command() -> Body {
    Body::Command {
        assignments: Vec::new(),
        words: vec![vec![WordPart::Bare("test".to_owned())]],
    }
}
