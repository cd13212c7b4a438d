//! Workflow commands, which GitHub Actions shows as annotations.

use harness_core::model::finding::{Finding, Severity};

pub fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let place = match finding.path.as_str() {
        "" => String::new(),
        path => format!("file={},line={},", property(path), finding.line),
    };
    format!(
        "::{level} {place}title={}::{}",
        property(&finding.rule),
        data(&finding.message)
    )
}

/// With its line ends escaped, no text can start a command of its own. The runner also obeys
/// `##[…]` in mid-line.
fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use harness_core::model::class::Layer;

    use super::*;

    #[test]
    fn a_name_or_a_message_cannot_start_a_command() {
        let (rule, path, message) = (
            "qg:A-B".into(),
            "a,b:\n::x.py".into(),
            "100%\n::error::x".into(),
        );
        let finding = Finding {
            rule,
            layer: Layer::Code,
            severity: Severity::Info,
            path,
            line: 2,
            message,
            eased: None,
        };
        assert_eq!(
            annotation(&finding),
            "::notice file=a%2Cb%3A%0A%3A%3Ax.py,line=2,title=qg%3AA-B::100%25%0A::error::x"
        );
    }
}
