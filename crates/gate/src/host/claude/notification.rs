//! The message that ends a background command or agent. It arrives in the guise of a prompt.

use harness_core::model::call::{Ending, Finish, Notification, Status};

const OPEN: &str = "<task-notification>";

pub fn is_notification(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(OPEN) || (text.starts_with(['<', '[']) && text.contains(OPEN))
}

/// Every notification in the text.
pub fn parse(text: &str) -> Vec<Notification> {
    text.split(OPEN).skip(1).filter_map(parse_one).collect()
}

fn parse_one(text: &str) -> Option<Notification> {
    // An agent's report may quote any tag, so the other tags are sought only before the report.
    let (head, report) = match split_at_tag(text, "result") {
        Some((head, report)) => (head, Some(report)),
        None => (text, None),
    };
    let code = tag(head, "summary").and_then(exit_code);
    let ending = match (tag(head, "status")?, code) {
        ("completed", None | Some(0)) => finished(Status::Success, head, report),
        ("completed" | "failed", code) => finished(Status::Failure(code), head, report),
        _ => Ending::Cut,
    };
    Some(Notification {
        task: tag(head, "task-id")?.to_owned(),
        call_id: tag(head, "tool-use-id").map(str::to_owned),
        ending,
    })
}

/// The text before the first `<name>`, and the text from there to the last `</name>` or the end.
pub fn split_at_tag<'a>(text: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let (head, rest) = text.split_once(&format!("<{name}>"))?;
    let content = rest
        .rsplit_once(&format!("</{name}>"))
        .map_or(rest, |(content, _)| content);
    Some((head, content))
}

fn tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    let (content, _) = rest.split_once(&format!("</{name}>"))?;
    Some(content.trim())
}

fn exit_code(summary: &str) -> Option<i32> {
    let (_, rest) = summary.rsplit_once("exit code ")?;
    rest.trim_end_matches(|c: char| !c.is_ascii_digit())
        .parse()
        .ok()
}

/// An agent's notification holds its report. A command's notification names a file of output.
fn finished(status: Status, head: &str, report: Option<&str>) -> Ending {
    match report {
        Some(report) => Ending::of(status, report),
        None => Ending::Finished(Finish {
            status,
            output: String::new(),
            spill: tag(head, "output-file").map(str::to_owned),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ending(body: &str) -> Ending {
        parse(&format!(
            "{OPEN}\n<task-id>b1</task-id>\n{body}\n</task-notification>"
        ))
        .remove(0)
        .ending
    }

    #[test]
    fn a_command_brings_its_exit_status_and_its_output_file() {
        let body = "<output-file>/t/b1</output-file><status>failed</status><summary>\"x\" failed with exit code 4</summary>";
        let finish = Finish {
            status: Status::Failure(Some(4)),
            output: String::new(),
            spill: Some("/t/b1".into()),
        };
        assert_eq!(ending(body), Ending::Finished(finish));
        assert_eq!(ending("<status>killed</status>"), Ending::Cut);
    }

    #[test]
    fn an_agent_brings_its_report() {
        let body = "<output-file>/t/a</output-file><status>completed</status><result>VERDICT: FAIL</result>";
        let finish = Finish {
            status: Status::Success,
            output: "VERDICT: FAIL".into(),
            spill: None,
        };
        assert_eq!(ending(body), Ending::Finished(finish));
    }

    #[test]
    fn a_person_who_names_the_tag_is_no_notification() {
        assert!(is_notification("\n<task-notification>\n"));
        assert!(!is_notification("What is a <task-notification>?"));
    }
}
