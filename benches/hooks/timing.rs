//! Runs cases in turn, so that whatever else the machine does falls on all alike.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

const WARM_UP_ROUNDS: usize = 2;

/// A command, and the file for its standard input.
pub struct Ready(pub Command, pub Option<std::path::PathBuf>);

pub struct Case<'a> {
    name: &'static str,
    /// A case that ends otherwise is not doing the work that it is named for.
    exit: Option<i32>,
    prepare: Box<dyn Fn() -> Result<Ready> + 'a>,
}

impl<'a> Case<'a> {
    /// `prepare` is not timed.
    pub fn new(name: &'static str, exit: i32, prepare: impl Fn() -> Result<Ready> + 'a) -> Self {
        Self {
            name,
            exit: Some(exit),
            prepare: Box::new(prepare),
        }
    }

    pub fn any_exit(name: &'static str, prepare: impl Fn() -> Result<Ready> + 'a) -> Self {
        Self {
            exit: None,
            ..Self::new(name, 0, prepare)
        }
    }

    fn milliseconds(&self) -> Result<f64> {
        let mut command = (self.prepare)()?.quiet()?;
        let started = Instant::now();
        let status = command.status()?;
        let took = started.elapsed();
        ensure!(
            self.exit.is_none_or(|exit| status.code() == Some(exit)),
            "{} ended with {status}",
            self.name
        );
        Ok(took.as_secs_f64() * 1000.0)
    }

    /// From GNU time. Asked of our own child, the figure would include what we held when we started
    /// it.
    fn peak_megabytes(&self) -> Result<f64> {
        let Ready(inner, input) = (self.prepare)()?;
        let mut command = Command::new("/usr/bin/time");
        command
            .args(["-f", "\n%M"])
            .arg(inner.get_program())
            .args(inner.get_args())
            .env_clear();
        command.envs(
            inner
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        inner
            .get_current_dir()
            .map(|folder| command.current_dir(folder));
        let output = Ready(command, input)
            .quiet()?
            .stderr(Stdio::piped())
            .output();
        let kilobytes = output.ok().and_then(|output| {
            String::from_utf8_lossy(&output.stderr)
                .lines()
                .last()?
                .parse::<f64>()
                .ok()
        });
        Ok(kilobytes.map_or(f64::NAN, |kilobytes| kilobytes / 1024.0))
    }
}

impl Ready {
    pub fn quiet(self) -> Result<Command> {
        let Self(mut command, input) = self;
        command.stdin(
            input
                .map(std::fs::File::open)
                .transpose()?
                .map_or(Stdio::null(), Stdio::from),
        );
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Ok(command)
    }
}

#[derive(Clone)]
pub struct Timed {
    name: &'static str,
    /// The median, p95 and peak memory.
    figures: [f64; 3],
    against: Option<(&'static str, [f64; 3])>,
}

/// Each case is measured against the first.
pub fn run(cases: Vec<Case>, rounds: usize) -> Result<Vec<Timed>> {
    let mut samples = vec![Vec::new(); cases.len()];
    for round in 0..WARM_UP_ROUNDS + rounds {
        // Each round starts with another case, so that none always follows the same one.
        for at in (0..cases.len()).map(|at| (at + round) % cases.len()) {
            let took = cases[at].milliseconds()?;
            samples[at].extend((round >= WARM_UP_ROUNDS).then_some(took));
        }
    }
    let mut rows: Vec<Timed> = Vec::new();
    for (case, mut samples) in cases.iter().zip(samples) {
        samples.sort_by(f64::total_cmp);
        let figures = [
            samples[rounds / 2],
            samples[rounds * 95 / 100],
            case.peak_megabytes()?,
        ];
        rows.push(Timed {
            name: case.name,
            figures,
            against: rows.first().map(|first| (first.name, first.figures)),
        });
    }
    Ok(rows)
}

pub fn print(rows: &[Timed]) {
    for Timed {
        name,
        figures: [median, p95, peak],
        against,
    } in rows
    {
        let ratios = against.map_or(" | | |".to_owned(), |(other, base)| {
            format!(
                "{:.2} | {:.2} | {:.1} | {other}",
                median / base[0],
                p95 / base[1],
                peak / base[2]
            )
        });
        println!("| {name} | {median:.2} | {p95:.2} | {peak:.1} | {ratios} |");
    }
}
