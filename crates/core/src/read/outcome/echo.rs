//! The line's own `echo`s in its output. They are no runner's words, but they show which way the
//! line went.

use std::ops::Range;

use crate::read::shell::{ShellStep, UNKNOWN, status_place};

/// How many lines of one `echo` are sought. Each costs a pass over the whole output.
const MAX_LINES: usize = 16;

#[derive(Default)]
pub struct Echoes {
    /// Steps in order, each with the line that it printed.
    seen: Vec<(usize, usize)>,
    /// Steps, and whether they ran.
    pub ran: Vec<(usize, bool)>,
    /// Printed exit statuses, with their places in the flow.
    pub statuses: Vec<(usize, u8)>,
}

/// A line that an `echo` prints, and whether the output has it.
struct EchoedLine<'a> {
    step: usize,
    template: &'a str,
    is_found: bool,
}

impl Echoes {
    /// Finds the echoed lines and blanks them. A missing line means something only in a `complete`
    /// output.
    pub fn take(steps: &[ShellStep], lines: &mut [&str], complete: bool) -> Self {
        let mut echoes = Self::default();
        let mut sought = Vec::new();
        let mut from = 0;
        for (step, template) in templates(steps) {
            let mut fitting =
                (from..lines.len()).filter_map(|at| Some((at, fit(template, lines[at])?)));
            // Any command may print a bare number, but a last `echo` printed the last one.
            let found = if step + 1 == steps.len() {
                fitting.next_back()
            } else {
                fitting.next()
            };
            sought.push(EchoedLine {
                step,
                template,
                is_found: found.is_some(),
            });
            if let Some((at, statuses)) = found {
                echoes.statuses.extend(statuses);
                echoes.seen.push((step, at));
                lines[at] = "";
                from = at + 1;
            }
        }
        for line in &sought {
            // Of two steps that print the same line, either may be the one that did.
            let is_clear = sought
                .iter()
                .all(|other| other.template != line.template || other.is_found == line.is_found);
            if is_clear && (line.is_found || complete && is_surely_absent(line.template, lines)) {
                echoes.ran.push((line.step, line.is_found));
            }
        }
        echoes
    }

    /// The lines between the echoes before and after a step.
    pub fn around(&self, step: usize, lines: usize) -> Range<usize> {
        let next = self.seen.partition_point(|(echo, _)| *echo < step);
        let start = next
            .checked_sub(1)
            .map_or(0, |before| self.seen[before].1 + 1);
        start..self.seen.get(next).map_or(lines, |(_, line)| *line)
    }
}

/// Each line that an `echo` prints and that starts with known text, with the number of its step.
fn templates(steps: &[ShellStep]) -> Vec<(usize, &str)> {
    let mut templates = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        let text = step.echo.as_deref().unwrap_or_default();
        for line in text.lines().take(MAX_LINES).map(str::trim) {
            if !line.is_empty() && !line.starts_with(UNKNOWN) {
                templates.push((at, line));
            }
        }
    }
    templates
}

/// Whether no line holds even the known start of the template.
fn is_surely_absent(template: &str, lines: &[&str]) -> bool {
    if template.chars().any(|c| status_place(c).is_some()) {
        return false;
    }
    let known_start = template.split(UNKNOWN).next().unwrap_or_default();
    !lines.iter().any(|line| line.contains(known_start))
}

/// The statuses in `line`, if `template` can have printed it.
fn fit(template: &str, mut line: &str) -> Option<Vec<(usize, u8)>> {
    let mut statuses = Vec::new();
    for c in template.chars() {
        match status_place(c) {
            _ if c == UNKNOWN => return Some(statuses),
            Some(place) => {
                let (number, rest) =
                    line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
                statuses.push((place, number.parse::<u8>().ok()?));
                line = rest;
            }
            None => line = line.strip_prefix(c)?,
        }
    }
    line.is_empty().then_some(statuses)
}
