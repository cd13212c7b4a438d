//! A Stop in a project that the gate does not cover, judged from the transcript alone.

use std::rc::Rc;

use harness_core::judge::{Cause, Gap, StopVerdict};
use harness_core::model::hook::Stop;
use harness_core::model::statement::Statement;
use harness_core::model::turn::EventKind;
use harness_core::read::claim;
use harness_core::read::turn::Turn;

use super::JudgedStop;
use super::earlier::{EarlierTurns, RECENT_BYTES, WHOLE_BYTES};
use crate::session::history::History;
use crate::session::ignored::Ignored;
use crate::session::tests_on_disk::TestsOnDisk;
use crate::session::{Session, control};

/// Most turns are settled by what they hold themselves, so earlier ones are read, and git is asked,
/// only where it may matter.
pub fn judge(session: &Session, turn: &Turn, stop: &Stop, earlier: &EarlierTurns) -> JudgedStop {
    let ignored = Ignored::default();
    let tests = Rc::new(TestsOnDisk::at(&session.root));
    let mut bytes = 0;
    loop {
        let mut history = History::new(session.settings(), false);
        history.assumes_nothing_earlier = bytes == 0;
        // With the earlier turns unreadable, the turn is judged by itself.
        let _ = earlier.read_into(&mut history, bytes, &ignored);
        history.work_tree = Some(tests.clone());
        history.ledger.paused |=
            session.ledger().paused || control::is_paused_without_a_journal(session);
        let mut verdict = history.judge(
            turn,
            &|change| bytes == 0 || ignored.lets_through(turn, change),
            blocks_so_far(turn, stop),
        );
        verdict.tell.retain(Gap::is_unexcused);
        let wanted = bytes_to_read(turn, &verdict, bytes == 0);
        if wanted <= bytes {
            return JudgedStop {
                verdict,
                by_hand: history.ledger.untold,
                client: turn.prompt.client.clone(),
                assessment: None,
            };
        }
        bytes = wanted;
    }
}

fn blocks_so_far(turn: &Turn, stop: &Stop) -> u32 {
    // The host says that a Stop was blocked, and the transcript shows none or is behind. A count
    // that may be stuck would never reach the cap.
    if stop.repeated && (turn.lagging || turn.blocks().next().is_none()) {
        return u32::MAX;
    }
    turn.blocks().map(u32::from).sum()
}

/// How much of the earlier turns the verdict depends on.
fn bytes_to_read(turn: &Turn, verdict: &StopVerdict, is_first_look: bool) -> u64 {
    let mut gaps = verdict.send_back.iter().chain(&verdict.tell).peekable();
    let has_gaps = gaps.peek().is_some();
    if !verdict.send_back.is_empty() && !is_first_look
        || gaps.any(|gap| matches!(gap.cause(), Cause::Failed | Cause::Refuted))
    {
        return WHOLE_BYTES;
    }
    if has_gaps || is_first_look && may_look_back(turn) {
        return RECENT_BYTES;
    }
    0
}

/// Whether the turn changed no code, and yet its last message vouches for some work.
fn may_look_back(turn: &Turn) -> bool {
    let mut last_message = "";
    for event in &turn.events {
        match &event.kind {
            EventKind::Change(change) if change.is_code => return false,
            EventKind::Said(message) => last_message = &message.text,
            _ => {}
        }
    }
    let statements = claim::read(last_message).statements;
    statements.iter().any(Statement::vouches_for_the_work)
}
