//! Picks the few patterns of the catalogue that a line may fit, by its first byte and its pairs of
//! bytes.
//!
//! The compiler fills the tables: a hook is a fresh process and has no time to.

use super::runners::{OutputSign, RUNNERS, RunnerFormat};

const COUNT: usize = count();
const WORDS: usize = COUNT.div_ceil(64);

/// A set of pairs of neighbouring bytes. Many pairs share a bit, so it can only rule out.
type Pairs = u128;

struct Sieve {
    /// Each pattern's runner, and its place there.
    places: [(u8, u8); COUNT],
    /// The pairs that a line must hold to fit each pattern.
    needs: [Pairs; COUNT],
    /// By a line's first byte, a bit for each pattern that can start with it.
    starts: [[u64; WORDS]; 256],
}

static SIEVE: Sieve = sieve();

/// In the catalogue's order, the patterns that `line` may fit.
pub fn candidates(
    line: &str,
) -> impl Iterator<Item = (&'static RunnerFormat, OutputSign, &'static str)> {
    let pairs = line
        .as_bytes()
        .windows(2)
        .fold(0, |pairs, two| pairs | pair(two[0], two[1]));
    let mut left = line
        .bytes()
        .next()
        .map_or([0; WORDS], |first| SIEVE.starts[usize::from(first)]);
    let mut word = 0;
    std::iter::from_fn(move || {
        while let Some(bits) = left.get_mut(word) {
            if *bits == 0 {
                word += 1;
                continue;
            }
            let number = word * 64 + bits.trailing_zeros() as usize;
            *bits &= *bits - 1;
            if SIEVE.needs[number] & !pairs == 0 {
                let (runner, place) = SIEVE.places[number];
                let runner = &RUNNERS[usize::from(runner)];
                let (sign, pattern) = runner.lines[usize::from(place)];
                return Some((runner, sign, pattern));
            }
        }
        None
    })
}

const fn pair(first: u8, second: u8) -> Pairs {
    1 << ((first as u32 * 13 + second as u32) % Pairs::BITS)
}

const fn count() -> usize {
    let mut count = 0;
    let mut runners = RUNNERS;
    while let [runner, others @ ..] = runners {
        count += runner.lines.len();
        runners = others;
    }
    count
}

const fn sieve() -> Sieve {
    let mut sieve = Sieve {
        places: [(0, 0); COUNT],
        needs: [0; COUNT],
        starts: [[0; WORDS]; 256],
    };
    let mut number = 0;
    let mut runner = 0;
    let mut place = 0;
    while number < COUNT {
        while place == RUNNERS[runner as usize].lines.len() as u8 {
            runner += 1;
            place = 0;
        }
        let pattern = RUNNERS[runner as usize].lines[place as usize].1.as_bytes();
        sieve.places[number] = (runner, place);
        sieve.needs[number] = needs(pattern);
        let (mut first, last) = match pattern {
            [b'{', b'n' | b'+', b'}', ..] => (b'0' as usize, b'9' as usize),
            [b'{', ..] | [] => (0, 255),
            [first, ..] => (*first as usize, *first as usize),
        };
        while first <= last {
            sieve.starts[first][number / 64] |= 1 << (number % 64);
            first += 1;
        }
        number += 1;
        place += 1;
    }
    sieve
}

/// The pairs in a pattern's literal text. A space is none of it, since it also stands for a tab.
const fn needs(mut pattern: &[u8]) -> Pairs {
    let mut pairs = 0;
    let mut in_braces = false;
    while let [first, rest @ ..] = pattern {
        match (*first, rest) {
            (b'{', _) => in_braces = true,
            (b'}', _) => in_braces = false,
            (b' ', _) | (_, [] | [b' ' | b'{', ..]) => {}
            (_, [second, ..]) => pairs |= if in_braces { 0 } else { pair(*first, *second) },
        }
        pattern = rest;
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(line: &str, wanted: &str) -> bool {
        candidates(line).any(|(.., pattern)| pattern == wanted)
    }

    #[test]
    fn no_pattern_is_kept_from_a_line_that_fits_it() {
        for (_, wanted) in RUNNERS.iter().flat_map(|runner| runner.lines) {
            let fills = [
                ("{n}", "0"),
                ("{+}", "7"),
                ("{*}", "ы"),
                ("{name}", "x"),
                ("{$}", ""),
                (" ", "\t"),
            ];
            let line = fills
                .iter()
                .fold((*wanted).to_owned(), |line, (gap, text)| {
                    line.replace(gap, text)
                });
            assert!(passes(&line, wanted), "{wanted}");
        }
    }

    #[test]
    fn an_ordinary_line_meets_no_pattern() {
        assert_eq!(candidates("let sum = a + b;").count(), 0);
    }
}
