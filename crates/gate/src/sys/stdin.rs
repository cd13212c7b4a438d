//! A hook's input, which may arrive in pieces on a pipe that nobody closes.

use std::fmt;
use std::io::{self, Read};

use anyhow::{Context, Result, bail};

const MAX_PAYLOAD_BYTES: usize = 64 * 1024 * 1024;

#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "the hook's input is larger than {} MiB",
            MAX_PAYLOAD_BYTES >> 20
        )
    }
}

/// Reads until one JSON value is complete.
pub fn json<T>(parse: impl Fn(&[u8]) -> serde_json::Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    let mut parsed_length = 0;
    let mut stdin = io::stdin().lock();
    loop {
        let received = if arrives_within(5000) {
            read_more(&mut stdin, &mut bytes)?
        } else {
            0
        };
        if bytes.len() > MAX_PAYLOAD_BYTES {
            bail!(TooLarge);
        }
        if received == 0 || is_worth_parsing(&bytes, parsed_length) {
            match parse(&bytes) {
                Err(error) if error.is_eof() && received > 0 => parsed_length = bytes.len(),
                parsed => return parsed.context("the hook's input is not a payload"),
            }
        }
    }
}

/// Parsing after every piece of a large input would take quadratic time. So the input must have
/// doubled since the last attempt, or have stopped coming.
fn is_worth_parsing(bytes: &[u8], parsed_length: usize) -> bool {
    bytes.trim_ascii_end().ends_with(b"}")
        && (bytes.len() >= parsed_length * 2 || !arrives_within(20))
}

fn read_more(stdin: &mut impl Read, bytes: &mut Vec<u8>) -> Result<usize> {
    let start = bytes.len();
    bytes.resize(start + start.clamp(8 * 1024, 64 * 1024), 0);
    let received = stdin
        .read(&mut bytes[start..])
        .context("cannot read the hook's input")?;
    bytes.truncate(start + received);
    Ok(received)
}

#[cfg(unix)]
fn arrives_within(milliseconds: i64) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let timeout = Timespec {
        tv_sec: milliseconds / 1000,
        tv_nsec: (milliseconds % 1000 * 1_000_000) as _,
    };
    poll(
        &mut [PollFd::new(&io::stdin(), PollFlags::IN)],
        Some(&timeout),
    ) != Ok(0)
}

/// Pipes cannot be polled here, so the read itself waits, and every piece is parsed.
#[cfg(not(unix))]
fn arrives_within(milliseconds: i64) -> bool {
    milliseconds >= 1000
}
