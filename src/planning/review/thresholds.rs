//! The verdict on two reviews: one of fitness to the specification, one of the code's quality.

use harness_core::model::review::ReviewVerdict;
use serde::{Deserialize, Serialize};

use crate::planning::flow::slot::ReviewConfig;

pub const SPEC_FIT: &str = "spec_fit";
/// A `spec_fit` below this says that the wrong thing was built.
pub const PIVOT_BELOW: f64 = 5.0;
pub const ITERATE_BELOW: f64 = 6.0;
/// A mean of tenths can miss the whole number that it equals by this much.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reviewer {
    Spec,
    Evaluator,
}

impl Reviewer {
    pub const BOTH: [Self; 2] = [Self::Spec, Self::Evaluator];

    pub fn title(self) -> &'static str {
        match self {
            Self::Spec => "Spec Compliance",
            Self::Evaluator => "Evaluator",
        }
    }

    pub fn dimensions(self) -> &'static [&'static str] {
        match self {
            Self::Spec => &[
                SPEC_FIT,
                "completeness",
                "boundary_cases",
                "constraints_aligned",
            ],
            Self::Evaluator => &[
                "correctness",
                "readability",
                "maintainability",
                "change_safety",
                "no_slop",
            ],
        }
    }

    pub fn threshold(self, config: &ReviewConfig) -> f64 {
        f64::from(match self {
            Self::Spec => config.pass_threshold.spec_compliance,
            Self::Evaluator => config.pass_threshold.evaluator,
        })
    }
}

/// What one reviewer gave, each out of 10.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Marks {
    pub dimensions: Vec<(&'static str, f64)>,
    pub stated: Option<f64>,
}

impl Marks {
    /// The plain mean. Reviewers round in their own favour, so their Overall counts only where
    /// nothing else is given.
    pub fn overall(&self) -> Option<f64> {
        match self.dimensions.len() {
            0 => self.stated,
            count => Some(self.dimensions.iter().map(|(_, mark)| mark).sum::<f64>() / count as f64),
        }
    }

    /// Cut and not rounded, so that a mark below its threshold never shows as equal to it.
    pub fn shown_overall(&self) -> f64 {
        ((self.overall().unwrap_or_default() + ROUNDING) * 100.0).floor() / 100.0
    }

    pub fn of(&self, dimension: &str) -> Option<f64> {
        self.dimensions
            .iter()
            .find(|(name, _)| *name == dimension)
            .map(|(_, mark)| *mark)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reports {
    /// By [`Reviewer`].
    pub marks: [Marks; 2],
    pub must_fix: Vec<String>,
}

impl Reports {
    pub fn by(&self, reviewer: Reviewer) -> &Marks {
        &self.marks[reviewer as usize]
    }

    fn is_below(&self, limit: impl Fn(Reviewer) -> f64) -> bool {
        Reviewer::BOTH
            .into_iter()
            .any(|reviewer| self.by(reviewer).overall().unwrap_or(0.0) + ROUNDING < limit(reviewer))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewCause {
    ThresholdsMet,
    BelowThreshold,
    /// The marks would do, but a check or a criterion has not passed.
    NotVerified,
    MustFix,
    LowScore,
    SpecFit,
    OutOfIterations,
}

impl ReviewCause {
    pub fn verdict(self) -> ReviewVerdict {
        match self {
            Self::ThresholdsMet => ReviewVerdict::Pass,
            Self::BelowThreshold => ReviewVerdict::Warn,
            Self::NotVerified | Self::MustFix | Self::LowScore => ReviewVerdict::Iterate,
            Self::SpecFit | Self::OutOfIterations => ReviewVerdict::Pivot,
        }
    }
}

/// How often the work was sent back. A stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Iterations {
    /// The confirmed flow that they were counted in.
    pub flow: Option<String>,
    pub iterations: u32,
}

/// The cause of the verdict, and the number of iterations after it. A missing run uses up none of
/// them.
pub fn judge(
    reports: &Reports,
    config: &ReviewConfig,
    is_verified: bool,
    iterations: u32,
) -> (ReviewCause, u32) {
    let spec_fit = reports.by(Reviewer::Spec).of(SPEC_FIT);
    if spec_fit.is_some_and(|fit| fit < PIVOT_BELOW) {
        return (ReviewCause::SpecFit, iterations);
    }
    if let Some(cause) = cause_to_iterate(reports, config) {
        if iterations >= config.max_iterations {
            return (ReviewCause::OutOfIterations, iterations);
        }
        return (cause, iterations + 1);
    }
    if !is_verified {
        return (ReviewCause::NotVerified, iterations);
    }
    if reports.is_below(|reviewer| reviewer.threshold(config)) {
        return (ReviewCause::BelowThreshold, iterations);
    }
    (ReviewCause::ThresholdsMet, 0)
}

fn cause_to_iterate(reports: &Reports, config: &ReviewConfig) -> Option<ReviewCause> {
    if !reports.must_fix.is_empty() {
        return Some(ReviewCause::MustFix);
    }
    let is_low = reports.is_below(|reviewer| ITERATE_BELOW.min(reviewer.threshold(config)));
    is_low.then_some(ReviewCause::LowScore)
}

#[cfg(test)]
mod tests {
    use super::ReviewCause::*;
    use super::*;

    #[track_caller]
    fn check(
        spec: &[f64],
        evaluator: &[f64],
        must_fix: usize,
        before: u32,
        expected: (ReviewCause, u32),
    ) {
        let marks = |reviewer: Reviewer, marks: &[f64]| Marks {
            dimensions: reviewer
                .dimensions()
                .iter()
                .copied()
                .zip(marks.iter().copied())
                .collect(),
            stated: Some(10.0),
        };
        let marks = [
            marks(Reviewer::Spec, spec),
            marks(Reviewer::Evaluator, evaluator),
        ];
        let reports = Reports {
            marks,
            must_fix: vec![String::new(); must_fix],
        };
        assert_eq!(
            judge(&reports, &ReviewConfig::default(), true, before),
            expected
        );
    }

    #[test]
    fn the_verdicts_in_their_order() {
        check(&[8.0], &[7.0], 0, 2, (ThresholdsMet, 0));
        check(&[], &[7.1, 7.3, 6.6], 0, 3, (ThresholdsMet, 0));
        check(&[8.0, 8.0, 8.0, 7.9], &[9.0], 0, 3, (BelowThreshold, 3));
        check(&[9.0], &[6.0], 0, 0, (BelowThreshold, 0));
        check(&[9.0], &[5.9], 0, 0, (LowScore, 1));
        check(&[5.0], &[9.0], 0, 0, (LowScore, 1));
        check(&[9.0], &[9.0], 1, 2, (MustFix, 3));
        check(&[9.0], &[9.0], 1, 3, (OutOfIterations, 3));
        check(&[4.9, 10.0, 10.0, 10.0], &[9.0], 1, 0, (SpecFit, 0));
    }
}
