//! Reads a session's transcript into turns, its subagents' files included.
//!
//! There is one way to build a turn, and it goes forwards. A hook first searches backwards for the
//! place where the last turn starts, so its time depends on that turn and not on the file.

pub mod abridge;
pub mod compressed;
pub mod format;
pub mod lines;
pub mod records;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use harness_core::model::settings::Settings;
use harness_core::model::turn::{Millis, Prompt, Step, StepKind};
use harness_core::read::turn::{Builder, Context, Turn};

use self::format::BadLine;
pub use self::format::Transcripts;
use self::lines::TranscriptLine;
use crate::sys::files;

const FIRST_WINDOW_BYTES: u64 = 8 << 10;
const MAX_WINDOW_BYTES: u64 = 1 << 20;
/// More than this before the first prompt may be the summary of an earlier session.
const MAX_PREAMBLE_BYTES: u64 = 6 << 10;
const MAX_FLAWS: usize = 64;
const SPILL_BYTES: u64 = 128 << 10;

pub struct Transcript<'a> {
    host: &'a dyn Transcripts,
    path: &'a Path,
    file: File,
    /// The file's size when it was opened. The client may go on writing.
    pub size: u64,
    context: Context<'a>,
    names_unknown: bool,
}

/// The lines that could not be read, subagents' included.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skipped(pub BTreeMap<(PathBuf, Flaw), FlawCount>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Broken,
    Oversized,
    /// Read with its long strings cut.
    Abridged,
    /// A record of this type.
    Unknown(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FlawCount {
    pub lines: u64,
    /// The byte offset of the first.
    pub first: u64,
}

impl Skipped {
    fn note(&mut self, path: &Path, flaw: Flaw, offset: u64) {
        let mut key = (path.to_owned(), flaw);
        // A file of made-up types must not fill the memory.
        let is_one_too_many = self.0.len() >= MAX_FLAWS && !self.0.contains_key(&key);
        if is_one_too_many && let Flaw::Unknown(kind) = &mut key.1 {
            "…".clone_into(kind);
        }
        let count = self.0.entry(key).or_insert(FlawCount {
            lines: 0,
            first: offset,
        });
        count.lines += 1;
    }
}

impl<'a> Transcript<'a> {
    /// `root` is the project's root, used for the turns whose working folder lies in it.
    pub fn open(
        host: &'a dyn Transcripts,
        path: &'a Path,
        root: Option<&'a str>,
        settings: &'a Settings,
    ) -> io::Result<Self> {
        let (file, size) = compressed::open(path)?;

        Ok(Self {
            host,
            path,
            file,
            size,
            context: Context {
                settings,
                root,
                read_spill,
            },
            names_unknown: false,
        })
    }

    /// Also counts records of unknown types, which a hook has no time for.
    pub fn naming_unknown(self) -> Self {
        Self {
            names_unknown: true,
            ..self
        }
    }

    /// The offset of the last prompt that a person typed, or 0.
    pub fn last_turn_start(&self) -> io::Result<u64> {
        self.turn_start_before(self.size)
    }

    pub fn turn_start_before(&self, mut end: u64) -> io::Result<u64> {
        let reader = self.host.reader(false);
        let mut window = FIRST_WINDOW_BYTES;
        while end > 0 {
            let start = lines::start_of_line(&self.file, end.saturating_sub(window))?;
            let mut found = None;
            let _ = lines::for_each(&self.file, start..end, |offset, line| {
                if line
                    .bytes()
                    .is_some_and(|line| reader.prompt_time(line).is_some())
                {
                    found = Some(offset);
                }
                ControlFlow::Continue(())
            })?;
            if let Some(offset) = found {
                return Ok(offset);
            }
            end = start;
            window = (window * 2).min(MAX_WINDOW_BYTES);
        }
        Ok(0)
    }

    /// The offset of the first prompt whose line starts in the range, and that is not known to be
    /// older than `since`. A Stop finds earlier turns this way, and `replay --since` skips old
    /// ones.
    pub fn first_turn_start(&self, range: Range<u64>, since: Millis) -> io::Result<Option<u64>> {
        let reader = self.host.reader(false);
        let mut found = None;
        // From one byte earlier, the first line is always the end of one that starts before the
        // range.
        let _ = lines::for_each(
            &self.file,
            range.start.saturating_sub(1)..self.size,
            |offset, line| {
                let at = line.bytes().and_then(|line| reader.prompt_time(line));
                // A prompt without a time has 0.
                if range.contains(&offset) && at.is_some_and(|at| at == 0 || at >= since) {
                    found = Some(offset);
                }
                if found.is_some() || offset >= range.end {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        )?;
        Ok(found)
    }

    /// The turn from `start` to the end of the file, at a Stop with this message.
    pub fn turn_at_stop(&self, start: u64, last_message: Option<&str>) -> io::Result<Turn> {
        let mut skipped = Skipped::default();
        let open = self.stream(start..self.size, &mut skipped, |_, _| {
            ControlFlow::Continue(())
        })?;
        let mut builder = match open {
            Some((_, builder)) => builder,
            None => self.turn_without_prompt(),
        };
        builder.stop_at(last_message);
        Ok(self.complete(builder, Millis::MAX, &mut skipped))
    }

    /// Gives `visit` each turn in a range of bytes, oldest first and with its own range, until it
    /// breaks off.
    pub fn turns(
        &self,
        range: Range<u64>,
        mut visit: impl FnMut(Turn, Range<u64>) -> ControlFlow<()>,
    ) -> io::Result<Skipped> {
        let mut skipped = Skipped::default();
        if let Some((start, builder)) = self.stream(range.clone(), &mut skipped, &mut visit)? {
            let _ = visit(
                self.complete(builder, Millis::MAX, &mut skipped),
                start..range.end,
            );
        }
        Ok(skipped)
    }

    /// Visits the turns that a later prompt ends, and returns the one that is still open, with its
    /// offset.
    fn stream(
        &self,
        range: Range<u64>,
        skipped: &mut Skipped,
        mut visit: impl FnMut(Turn, Range<u64>) -> ControlFlow<()>,
    ) -> io::Result<Option<(u64, Builder<'a>)>> {
        let first = range.start;
        let mut open: Option<(u64, Builder<'a>)> = None;
        let flow = self.steps(
            self.path,
            &self.file,
            range,
            skipped,
            |step, offset, skipped| {
                let StepKind::Prompt(prompt) = step.kind else {
                    let (_, builder) =
                        open.get_or_insert_with(|| (first, self.turn_without_prompt()));
                    builder.push(step);
                    return ControlFlow::Continue(());
                };
                let mut builder = Builder::new(self.context, prompt);
                builder.is_first = self.opens_session(offset);
                let Some((start, ended)) = open.replace((offset, builder)) else {
                    return ControlFlow::Continue(());
                };
                let until = if step.at == 0 { Millis::MAX } else { step.at };
                visit(self.complete(ended, until, skipped), start..offset)
            },
        )?;
        if flow.is_break() {
            return Ok(None);
        }
        Ok(open)
    }

    fn turn_without_prompt(&self) -> Builder<'a> {
        Builder::new(self.context, Prompt::default())
    }

    /// Whether the prompt at this offset is the first of its session.
    fn opens_session(&self, offset: u64) -> bool {
        offset < MAX_PREAMBLE_BYTES
            && matches!(self.first_turn_start(0..offset, Millis::MIN), Ok(None))
    }

    /// Adds what the turn's subagents did before `until`.
    fn complete(&self, mut builder: Builder, until: Millis, skipped: &mut Skipped) -> Turn {
        while let Some(wanted) = builder.next_wanted() {
            for (path, agent_type) in self.host.subagents(self.path, &wanted) {
                let Ok((file, size)) = compressed::open(&path) else {
                    continue;
                };
                builder.found_wanted(agent_type);
                // A file that fails half-way has still shown its earlier calls.
                let _ = self.steps(&path, &file, 0..size, skipped, |step, _, _| {
                    if step.at > until {
                        return ControlFlow::Break(());
                    }
                    if wanted.since.is_none_or(|since| step.at >= since) {
                        builder.push_wanted(step);
                    }
                    ControlFlow::Continue(())
                });
            }
        }
        builder.finish()
    }

    /// Gives `visit` each step of one file, with the offset of its line.
    fn steps(
        &self,
        path: &Path,
        file: &File,
        range: Range<u64>,
        skipped: &mut Skipped,
        mut visit: impl FnMut(Step, u64, &mut Skipped) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let mut reader = self.host.reader(self.names_unknown);
        let mut steps = Vec::new();
        let end = range.end;
        let flow = lines::for_each(file, range, |offset, line| {
            match line.bytes().map(|line| reader.read(line, &mut steps)) {
                Some(Ok(())) => {
                    // A prompt that ends the reading belongs to the turn that was not read, so its
                    // flaw is not noted.
                    for step in steps.drain(..) {
                        visit(step, offset, skipped)?;
                    }
                    if matches!(line, TranscriptLine::Abridged(_)) {
                        skipped.note(path, Flaw::Abridged, offset);
                    }
                }
                Some(Err(BadLine::Broken)) => skipped.note(path, Flaw::Broken, offset),
                Some(Err(BadLine::Unknown(kind))) => {
                    skipped.note(path, Flaw::Unknown(kind), offset)
                }
                None => skipped.note(path, Flaw::Oversized, offset),
            }
            ControlFlow::Continue(())
        })?;
        if flow.is_break() {
            return Ok(flow);
        }
        reader.finish(&mut steps);
        Ok(steps
            .into_iter()
            .try_for_each(|step| visit(step, end, skipped)))
    }
}

/// The end of the file in which the client saved a long output.
fn read_spill(path: &str) -> Option<String> {
    files::tail(Path::new(path), SPILL_BYTES).ok()
}
