//! Files, git, processes, the clock and the environment. Nothing here prints or decides.

pub mod descendants;
pub mod faults;
pub mod files;
pub mod git;
pub mod guard;
pub mod keeper;
pub mod once;
pub mod private;
pub mod process;
pub mod project;
pub mod project_files;
pub mod scan;
pub mod scratch;
pub mod spool;
pub mod stdin;
pub mod transaction;
pub mod user;
pub mod worktree;
