//! The lines of a part of a file, in bounded memory whatever their length.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};

use super::abridge::Abridger;

const BUFFER_BYTES: u64 = 256 << 10;
/// A longer line has its long strings cut, and is skipped if it is still longer.
pub const MAX_LINE_BYTES: usize = 1536 << 10;

#[derive(Clone, Copy)]
pub enum TranscriptLine<'a> {
    Whole(&'a [u8]),
    /// With its long strings cut.
    Abridged(&'a [u8]),
    Oversized,
}

impl<'a> TranscriptLine<'a> {
    pub fn bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Whole(bytes) | Self::Abridged(bytes) => Some(bytes),
            Self::Oversized => None,
        }
    }
}

/// A line that does not fit in one buffer.
#[derive(Default)]
struct LongLine {
    bytes: Vec<u8>,
    abridger: Option<Abridger>,
    oversized: bool,
}

impl LongLine {
    fn push(&mut self, piece: &[u8]) {
        if self.oversized {
            return;
        }
        if self.abridger.is_none() && self.bytes.len() + piece.len() > MAX_LINE_BYTES {
            let start = std::mem::take(&mut self.bytes);
            self.abridger
                .insert(Abridger::default())
                .push(&start, &mut self.bytes);
        }
        match &mut self.abridger {
            Some(abridger) => abridger.push(piece, &mut self.bytes),
            None => self.bytes.extend_from_slice(piece),
        }
        self.oversized = self.bytes.len() > MAX_LINE_BYTES;
    }

    fn line(&self) -> TranscriptLine<'_> {
        if self.oversized {
            TranscriptLine::Oversized
        } else if self.abridger.is_some() {
            TranscriptLine::Abridged(&self.bytes)
        } else {
            TranscriptLine::Whole(&self.bytes)
        }
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.abridger = None;
        self.oversized = false;
    }
}

/// Gives `visit` each line and its offset.
pub fn for_each(
    mut file: &File,
    range: Range<u64>,
    mut visit: impl FnMut(u64, TranscriptLine) -> ControlFlow<()>,
) -> io::Result<ControlFlow<()>> {
    file.seek(SeekFrom::Start(range.start))?;
    let length = range.end.saturating_sub(range.start);
    let mut reader =
        BufReader::with_capacity(length.clamp(1, BUFFER_BYTES) as usize, file.take(length));
    let mut start = range.start;
    let mut position = range.start;
    let mut long = LongLine::default();
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            return Ok(if start < position {
                visit(start, long.line())
            } else {
                ControlFlow::Continue(())
            });
        }
        let end = memchr::memchr(b'\n', buffer);
        let (piece, used) = end.map_or((buffer, buffer.len()), |end| (&buffer[..end], end + 1));
        let is_whole = start == position && end.is_some();
        if !is_whole {
            long.push(piece);
        }
        position += used as u64;
        if end.is_some() {
            let line = if is_whole {
                TranscriptLine::Whole(piece)
            } else {
                long.line()
            };
            if visit(start, line).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            long.clear();
            start = position;
        }
        reader.consume(used);
    }
}

/// The offset of the line that holds the byte at `position`.
pub fn start_of_line(mut file: &File, mut position: u64) -> io::Result<u64> {
    let mut chunk = Vec::new();
    let mut size = 4 << 10;
    while position > 0 {
        let from = position.saturating_sub(size);
        chunk.resize((position - from) as usize, 0);
        file.seek(SeekFrom::Start(from))?;
        file.read_exact(&mut chunk)?;
        if let Some(at) = memchr::memrchr(b'\n', &chunk) {
            return Ok(from + at as u64 + 1);
        }
        position = from;
        size = (size * 4).min(BUFFER_BYTES);
    }
    Ok(0)
}
