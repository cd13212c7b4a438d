//! The one decider. The Stop, `status`, `release`, `review`, the hold at the push, `report` and
//! `replay` all ask here, so they cannot disagree.
//!
//! Events fold into a [`Ledger`]. Then `needs` lists what must hold at a [`Moment`], `state` says
//! how each need stands, and `answer` says what follows. The judge sees only typed facts: it
//! searches no message and no command line, and does no I/O. Its tests play whole transcripts, so
//! they are in `crates/gate/tests/judge`.

mod answer;
mod case;
mod disclosure;
mod evidence;
mod failures;
mod gap;
pub mod ledger;
mod need;
mod next_run;
mod notices;
mod report;
mod shown;
mod state;
mod verdict;

pub use self::case::{Case, WorkTree, mode};
pub use self::failures::open_failures;
pub use self::gap::{Cause, Gap, gaps};
pub use self::ledger::Ledger;
pub use self::need::{Demand, Moment, NeedKind};
pub use self::next_run::first_run;
pub use self::report::Report;
pub use self::shown::shown_statements;
pub use self::state::own_tests::unrun_own_tests;
pub use self::state::{Absence, Contradiction, State, has_passed, uncompiled_modules};
pub use self::verdict::{AllowReason, StopVerdict, verdict};
