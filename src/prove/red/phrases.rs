//! What failing checks print, by what it means. `phrases.txt` explains each list.

use harness_core::model::table;

const TABLES: &str = include_str!("phrases.txt");

pub type Phrases = &'static [&'static str];

pub const MISSING: Phrases = table::list!(TABLES, "missing");
pub const MISFIT: Phrases = table::list!(TABLES, "misfit");
pub const SYNTAX: Phrases = table::list!(TABLES, "syntax");
pub const COMPILER: Phrases = table::list!(TABLES, "compiler");
pub const SCRIPT: Phrases = table::list!(TABLES, "script");
pub const ASSERTION: Phrases = table::list!(TABLES, "assertion");
pub const STOPPED: Phrases = table::list!(TABLES, "stopped");
pub const WENT_ON: Phrases = table::list!(TABLES, "went on");
pub const CACHED: Phrases = table::list!(TABLES, "cached");
pub const COVERAGE: Phrases = table::list!(TABLES, "coverage");
pub const UNLOADED: Phrases = table::list!(TABLES, "unloaded");
pub const TIMEOUT: Phrases = table::list!(TABLES, "timeout");
pub const BROKEN: Phrases = table::list!(TABLES, "broken");
pub const CODES: Phrases = table::list!(TABLES, "codes");
pub const OVERLAY: Phrases = table::list!(TABLES, "overlay");
pub const REFUSED: Phrases = table::list!(TABLES, "refused");
