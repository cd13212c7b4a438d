//! Progress on stderr: a bar on a terminal, and nothing elsewhere.
//!
//! `indicatif` would draw this too, but it links the system's maths library, and every hook would
//! pay to load that.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use dialoguer::console::{Term, truncate_str};
use harness_core::model::messages::{say, translate};
use harness_core::model::progress::Progress;
use harness_core::read::secrets::mask;

use super::term;

const REDRAW_EVERY: Duration = Duration::from_millis(120);
const BAR_WIDTH: usize = 30;

#[derive(Default)]
pub struct Bar(Arc<Mutex<Option<BarStage>>>);

struct BarStage {
    name: String,
    done: usize,
    /// 0 if the stage has no steps to count.
    steps: usize,
    started: Instant,
}

impl Bar {
    pub fn new() -> Self {
        let bar = Self::default();
        if is_shown() {
            let stage = Arc::downgrade(&bar.0);
            thread::spawn(move || {
                while let Some(stage) = stage.upgrade() {
                    if let Ok(Some(stage)) = stage.lock().as_deref() {
                        draw(&stage.line());
                    }
                    thread::sleep(REDRAW_EVERY);
                }
            });
        }
        bar
    }

    fn current(&self) -> MutexGuard<'_, Option<BarStage>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.current().take().is_some() && is_shown() {
            draw("");
        }
    }
}

impl Progress for Bar {
    fn stage(&self, name: &str, steps: usize) {
        let name = translate(&mask(name));
        // A log has no bar, yet a command that takes minutes should not look like a hang.
        if steps == 0 && !is_shown() {
            term::err(&say!("progress.running", name));
        }
        *self.current() = Some(BarStage {
            name: term::printable(&name).replace('\n', " "),
            done: 0,
            steps,
            started: Instant::now(),
        });
    }

    fn step(&self) {
        if let Some(stage) = self.current().as_mut() {
            stage.done += 1;
        }
    }
}

impl BarStage {
    fn line(&self) -> String {
        let Self {
            name, done, steps, ..
        } = self;
        match (BAR_WIDTH * done.min(steps)).checked_div(*steps) {
            Some(filled) => format!("{name} [{:BAR_WIDTH$}] {done}/{steps}", "=".repeat(filled)),
            None => format!("{name} {}s", self.started.elapsed().as_secs()),
        }
    }
}

fn is_shown() -> bool {
    Term::stderr().is_term() && !dialoguer::console::is_dumb()
}

/// A line that wrapped could not be cleared again.
fn draw(line: &str) {
    let terminal = Term::stderr();
    let (_, columns) = terminal.size();
    let _ = terminal.clear_line();
    let _ = terminal.write_str(&truncate_str(
        line,
        usize::from(columns).saturating_sub(1),
        "…",
    ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_shows_its_share_or_its_time() {
        let line = |done, steps| {
            let stage = BarStage {
                name: "lint".to_owned(),
                done,
                steps,
                started: Instant::now(),
            };
            stage.line()
        };
        assert_eq!(line(1, 3), "lint [==========                    ] 1/3");
        assert!(line(0, 0).starts_with("lint ") && line(0, 0).ends_with('s'));
    }
}
