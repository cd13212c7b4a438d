//! The gate: what a pending change still needs, and what follows from that at a Stop.

pub mod criteria;
pub mod needs;
pub mod receipts;

use self::needs::Need;
use crate::model::change::Kind;
use crate::model::settings::{Gate, Mode};
use crate::read::claim::{DisclosureKind, Reading};

/// The mode for pending files of these kinds.
pub fn mode(gate: &Gate, kinds: impl IntoIterator<Item = Kind>) -> Mode {
    let onec = kinds.into_iter().any(|kind| kind == Kind::Onec);
    gate.mode.unwrap_or(if onec { Mode::Strict } else { Mode::Auto })
}

/// A Stop with pending files that cannot be released as they stand.
#[derive(Debug, Clone, Copy)]
pub struct Held<'a> {
    pub mode: Mode,
    pub needs: &'a [Need],
    pub reading: &'a Reading,
    /// `stop-verify` sends this report back, so what it admits is not the whole truth.
    pub report_refused: bool,
    pub changed_this_turn: bool,
    pub deferred: bool,
    pub background_work: bool,
    /// Stops that may still be blocked in this turn.
    pub blocks_left: u32,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Block,
    /// The turn ends and the files stay pending; nobody needs telling.
    Pass,
    /// The same, and the person is told what is unverified.
    Advise,
    /// The same, for a deferral that is already on record.
    Deferred,
    /// The same, and these words of the agent go on record.
    Disclosed(String),
    Capped,
}

pub fn decide(held: Held) -> Decision {
    let claims = !held.reading.claims.is_empty();
    let at_stake = held.changed_this_turn || claims;
    // "I ran nothing" is no honest way out of a check that was run and failed.
    let refuted = held.report_refused
        || held
            .needs
            .iter()
            .any(|need| matches!(need, Need::Pass { .. } | Need::Criterion { failed: true, .. }));
    let disclosure =
        held.reading.disclosures.iter().find(|said| said.kind == DisclosureKind::NotRun && !refuted);
    let block = if held.blocks_left == 0 { Decision::Capped } else { Decision::Block };
    match (held.mode, disclosure) {
        (Mode::Off, _) => Decision::Pass,
        (Mode::Strict, _) => block,
        (Mode::Auto, _) if held.deferred => Decision::Deferred,
        _ if !at_stake => Decision::Pass,
        (Mode::Advise, _) => Decision::Advise,
        _ if held.background_work && claims => Decision::Advise,
        _ if held.background_work => Decision::Pass,
        (Mode::Auto, Some(disclosure)) => Decision::Disclosed(disclosure.words.clone()),
        _ if held.reading.asks && !claims => Decision::Pass,
        (Mode::Auto, None) => block,
    }
}

#[cfg(test)]
mod tests {
    use super::Decision::*;
    use super::*;
    use crate::model::run::{Outcome, Run, RunKind};
    use crate::read::claim::{Claim, ClaimKind, Disclosure};

    fn held(reading: &Reading) -> Held<'_> {
        let (report_refused, deferred, background_work) = (false, false, false);
        Held {
            mode: Mode::Auto,
            needs: &[],
            reading,
            report_refused,
            changed_this_turn: true,
            deferred,
            background_work,
            blocks_left: 1,
        }
    }

    fn done() -> Reading {
        Reading { claims: vec![Claim { kind: ClaimKind::Done, words: "Done.".into() }], ..Reading::default() }
    }

    fn admits(kind: DisclosureKind) -> Reading {
        Reading { disclosures: vec![Disclosure { kind, words: "words".into() }], ..done() }
    }

    #[test]
    fn auto_blocks_a_change_or_a_later_claim_up_to_the_cap() {
        assert_eq!(decide(held(&Reading::default())), Block);
        assert_eq!(decide(Held { changed_this_turn: false, ..held(&done()) }), Block);
        assert_eq!(decide(Held { changed_this_turn: false, ..held(&Reading::default()) }), Pass);
        assert_eq!(decide(Held { blocks_left: 0, ..held(&Reading::default()) }), Capped);
    }

    #[test]
    fn auto_lets_a_question_and_a_wait_through() {
        assert_eq!(decide(held(&Reading { asks: true, ..Reading::default() })), Pass);
        assert_eq!(decide(held(&Reading { asks: true, ..done() })), Block);
        assert_eq!(decide(Held { background_work: true, ..held(&Reading::default()) }), Pass);
        assert_eq!(decide(Held { background_work: true, ..held(&done()) }), Advise);
    }

    #[test]
    fn only_a_true_disclosure_that_nothing_ran_defers() {
        let not_run = admits(DisclosureKind::NotRun);
        let failed = [Need::Pass { run: Run::new("make", RunKind::Test, Outcome::Failed) }];
        assert_eq!(decide(held(&not_run)), Disclosed("words".into()));
        assert_eq!(decide(Held { needs: &failed, ..held(&not_run) }), Block);
        assert_eq!(decide(Held { report_refused: true, ..held(&not_run) }), Block);
        assert_eq!(decide(held(&admits(DisclosureKind::Fails))), Block);
    }

    #[test]
    fn the_other_modes() {
        assert_eq!(decide(Held { deferred: true, ..held(&done()) }), Deferred);
        assert_eq!(
            decide(Held { mode: Mode::Strict, deferred: true, ..held(&admits(DisclosureKind::NotRun)) }),
            Block
        );
        assert_eq!(decide(Held { mode: Mode::Advise, ..held(&done()) }), Advise);
        assert_eq!(decide(Held { mode: Mode::Off, ..held(&done()) }), Pass);
    }
}
