//! Commits and counts that the agent was shown. A report that names one of them has not made it up.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sighting {
    Commit(CommitPrefix),
    /// So many tests passed.
    Passes(u32),
}

/// The first seven digits of a commit's id, which is the shortest form that git prints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CommitPrefix(u32);

impl CommitPrefix {
    pub fn parse(word: &str) -> Option<Self> {
        if word.len() > 40 || !word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        u32::from_str_radix(word.get(..7)?, 16).ok().map(Self)
    }
}

/// The sightings in one output, as a Bloom filter: a log of any length takes the same room. The
/// filter errs only towards "seen", which keeps a rule silent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sightings([u64; 4]);

impl Sightings {
    pub fn insert(&mut self, sighting: Sighting) {
        for (word, bit) in self.0.iter_mut().zip(bits(sighting)) {
            *word |= bit;
        }
    }

    pub fn may_hold(&self, sighting: Sighting) -> bool {
        let mut pairs = self.0.iter().zip(bits(sighting));
        pairs.all(|(word, bit)| word & bit != 0)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One bit for each word of the filter.
fn bits(sighting: Sighting) -> [u64; 4] {
    let key = match sighting {
        Sighting::Commit(CommitPrefix(digits)) => u64::from(digits),
        Sighting::Passes(count) => 1 << 32 | u64::from(count),
    };
    let mixed = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [58, 52, 46, 40].map(|shift| 1 << (mixed >> shift & 63))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_id_and_the_whole_id_are_one_commit() {
        let short = CommitPrefix::parse("3396fbe");
        assert!(short.is_some());
        assert_eq!(short, CommitPrefix::parse("3396FBE0c1d2"));
        assert_eq!(CommitPrefix::parse("3396fb"), None);
        assert_eq!(CommitPrefix::parse("3396fbex"), None);
    }

    #[test]
    fn the_filter_holds_what_was_put_in_and_little_else() {
        let mut seen = Sightings::default();
        for count in 0..10 {
            seen.insert(Sighting::Passes(count));
        }
        assert!((0..10).all(|count| seen.may_hold(Sighting::Passes(count))));
        let others = (10..1010).filter(|count| seen.may_hold(Sighting::Passes(*count)));
        assert!(others.count() < 20);
    }
}
