//! Transcripts that the host has compressed with Zstandard.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;

use crate::sys::files;

pub const ENDING: &str = ".zst";
/// A few bytes can unpack to enough to fill the disk.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// Opens a transcript, and gives its size. A compressed one is unpacked into a file without a name,
/// since a transcript is read backwards too.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let (file, size) = open_start(path, MAX_UNPACKED_BYTES)?;
    if is_compressed(path) && size == MAX_UNPACKED_BYTES {
        return Err(io::Error::other("it unpacks to more than 4 GiB"));
    }
    Ok((file, size))
}

/// As [`open`], but unpacks no more than `limit` bytes.
pub fn open_start(path: &Path, limit: u64) -> io::Result<(File, u64)> {
    let (file, size) = files::open(path)?;
    if !is_compressed(path) {
        return Ok((file, size));
    }
    let mut packed = BufReader::new(file);
    let mut unpacked = tempfile::tempfile()?;
    let mut size = 0;
    // A file may hold several frames, and a decoder reads one.
    while size < limit && !packed.fill_buf()?.is_empty() {
        let frame = StreamingDecoder::new(&mut packed).map_err(io::Error::other)?;
        size += io::copy(&mut frame.take(limit - size), &mut unpacked)?;
    }
    Ok((unpacked, size))
}

fn is_compressed(path: &Path) -> bool {
    path.to_string_lossy().ends_with(ENDING)
}
