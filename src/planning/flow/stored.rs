//! The stored form of a confirmed flow.

use anyhow::Result;
use harness_core::read::versioned;

use super::slot::Confirmed;

const VERSION: u64 = 1;

pub fn parse(text: &str) -> Result<Confirmed> {
    versioned::parse(text, VERSION)
}

pub fn render(flow: &Confirmed) -> Result<String> {
    versioned::render(flow, VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../../fixtures/flow/v1.json");

    #[test]
    fn the_first_version_still_reads_and_is_what_is_written() {
        let flow = parse(SAMPLE).unwrap();
        assert!(flow.needs_contract());
        assert_eq!(render(&flow).unwrap(), SAMPLE.replace("\r\n", "\n"));
    }

    #[test]
    fn a_later_version_is_not_guessed_at() {
        let error = parse(&SAMPLE.replace("\"version\": 1", "\"version\": 2")).unwrap_err();
        assert!(error.to_string().contains("version 2"), "{error}");
    }
}
