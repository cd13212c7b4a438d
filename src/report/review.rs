//! The last scored review of the branch.

use harness_core::model::event::Event;
use harness_core::model::review::ReviewVerdict;
use harness_gate::session::branch::Branch;
use harness_gate::session::branch::history::SessionHistory;
use serde::Serialize;

#[derive(Serialize)]
pub struct ShownReview {
    pub verdict: ReviewVerdict,
    pub spec_compliance: f64,
    pub evaluator: f64,
    /// The review is about the final content.
    pub current: bool,
}

pub fn last(histories: &[SessionHistory], branch: &Branch) -> Option<ShownReview> {
    let content = branch.code_content();
    let mut reviews = Vec::new();
    for dated in histories.iter().flat_map(|history| &history.events) {
        if let Event::Review(review) = &dated.event
            && review.content.keys().any(|file| content.contains_key(file))
        {
            reviews.push((dated.time, review));
        }
    }
    let (_, review) = reviews.into_iter().max_by_key(|(time, _)| *time)?;
    let mut files = content.iter();
    Some(ShownReview {
        verdict: review.verdict,
        spec_compliance: review.spec_compliance,
        evaluator: review.evaluator,
        current: files.all(|(file, essence)| review.content.get(file) == Some(essence)),
    })
}
