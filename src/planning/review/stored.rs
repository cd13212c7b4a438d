//! The stored form of the count of reviews that sent the work back.

use anyhow::Result;
use harness_core::read::versioned;

use super::thresholds::Iterations;

const VERSION: u64 = 1;

pub fn parse(text: &str) -> Result<Iterations> {
    versioned::parse(text, VERSION)
}

pub fn render(count: &Iterations) -> Result<String> {
    versioned::render(count, VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../../fixtures/review/v1.json");

    #[test]
    fn version_1_opens_and_a_later_one_is_refused() {
        let count = parse(SAMPLE).unwrap();
        assert_eq!(
            (count.iterations, render(&count).unwrap().as_str()),
            (2, SAMPLE)
        );
        assert!(
            parse(&SAMPLE.replace("\"version\": 1", "\"version\": 2"))
                .unwrap_err()
                .to_string()
                .contains("version 2")
        );
    }
}
