//! Progress on stderr: a bar on a terminal, and nothing elsewhere.

use std::time::Duration;

use harness_core::model::messages::{say, translate};
use harness_core::model::progress::Progress;
use harness_core::read::secrets::mask;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::term;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }
}

impl Progress for Bar {
    fn stage(&self, name: &str, steps: usize) {
        let name = translate(&mask(name));
        let template = if steps == 0 {
            "{spinner} {msg} {elapsed}"
        } else {
            "{msg} [{bar:30}] {pos}/{len}"
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.0.set_style(style.progress_chars("=> "));
        }
        // A log has no bar, yet a command that takes minutes should not look like a hang.
        if steps == 0 && self.0.is_hidden() {
            term::err(&say!("progress.running", name));
        }
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_message(term::printable(&name).into_owned());
    }

    fn step(&self) {
        self.0.inc(1);
    }
}
