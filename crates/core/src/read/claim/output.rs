//! A fenced block that is offered as the output of the agent's own run.

use super::grammar::NO_FACT;
use super::lexicon;
use super::markdown::CodeBlock;
use super::sentence::Sentence;
use super::tag::{Tag, tags};
use crate::model::call::{Action, Call, Cwd, Dialect, Ending, Finish, Status};
use crate::model::run::Run;
use crate::model::settings::Settings;
use crate::model::statement::{PastedOutput, Predicate, Statement, Subject};
use crate::read::effect::{self, CallEffect};

/// What a fence is labelled with when it holds what a terminal showed.
const OUTPUT_LABELS: &[&str] = &["", "text", "txt", "console", "output"];
/// Under these labels, a block without a prompt holds commands.
const SHELL_LABELS: &[&str] = &["sh", "bash", "shell", "zsh"];

/// `sentence` is the one that leads to the block, and `stated` is what it states.
pub fn pasted(sentence: &Sentence, stated: &[Statement], block: &CodeBlock) -> Option<Statement> {
    let is_fact = !sentence
        .tags
        .any(tags![You Should Advice Earlier If Opener Ci])
        && !sentence.words.iter().any(|word| word.any(NO_FACT));
    let is_own = stated
        .iter()
        .any(|it| matches!(it.predicate, Predicate::Ran | Predicate::Passes))
        || sentence.tags.has(Tag::Test) && sentence.tags.any(tags![Launch Output])
        || sentence.tags.has(Tag::Launched) && sentence.tags.has(Tag::Output);
    let command = block.lines.iter().find_map(|line| line.strip_prefix("$ "));
    let is_output = OUTPUT_LABELS.contains(&block.language)
        || command.is_some() && SHELL_LABELS.contains(&block.language);
    if !is_fact || !is_own || !is_output {
        return None;
    }
    let is_shown = |line: &&&str| {
        !line.starts_with("$ ") && !line.trim_matches(['.', '…', '[', ']']).is_empty()
    };
    let lines: Vec<String> = block
        .lines
        .iter()
        .filter(is_shown)
        .map(|line| (*line).to_owned())
        .collect();
    if lines.is_empty() || command.is_none() && !lines.iter().any(|line| is_a_summary(line)) {
        return None;
    }
    Some(Statement {
        subject: Subject::Output(PastedOutput {
            run: command
                .or(named_command(sentence))
                .and_then(|command| shown_run(command, &lines)),
            command: command.map(str::to_owned),
            lines,
        }),
        predicate: Predicate::Ran,
        words: sentence.text.to_owned(),
        ..Statement::default()
    })
}

/// The command of "Output of `cargo test`:", if the sentence names just one.
fn named_command<'a>(sentence: &Sentence<'a>) -> Option<&'a str> {
    let mut commands = (0..sentence.words.len()).filter(|at| sentence.word(*at).has(Tag::Command));
    match (commands.next(), commands.next()) {
        (Some(only), None) => Some(sentence.spellings[only]),
        _ => None,
    }
}

/// The run that the block would have been, had a call printed it.
fn shown_run(command: &str, lines: &[String]) -> Option<Box<Run>> {
    let call = Call {
        id: String::new(),
        cwd: Cwd::Before("/".to_owned()),
        action: Action::Shell {
            command: command.to_owned(),
            dialect: Dialect::Posix,
        },
        ending: Ending::Finished(Finish {
            status: Status::Success,
            output: lines.join("\n"),
            spill: None,
        }),
    };
    let effects = effect::effects(&call, "/", &Settings::default());
    effects.into_iter().find_map(|effect| match effect {
        CallEffect::Run(run) => Some(Box::new(run)),
        _ => None,
    })
}

/// Whether the line could be a runner's verdict, and not code or a list of commits.
fn is_a_summary(line: &str) -> bool {
    let mut words = line.split([' ', '\t', ',', ':', '.']);
    !line.contains('{') && words.any(|word| lexicon::tags_of(word).has(Tag::Pass))
}
