//! `harness gate-check` and `harness stop-verify`: two names for the one hook at a Stop.

use anyhow::Result;
use harness_core::judge::{AllowReason, Demand, Gap, NeedKind, State, StopVerdict};
use harness_core::model::hook::{HookEvent, HookInput, Reply, Stop};
use harness_core::model::messages::say;
use harness_gate::session::stop::{self, JudgedStop};
use harness_gate::session::{Session, release};
use harness_gate::sys::once;

use super::hook::{self, Invocation};
use super::{language, words};

const MAX_GAPS_SHOWN: usize = 5;

pub fn handle(input: &HookInput, invocation: &Invocation) -> Result<Reply> {
    let HookEvent::Stop(stop) = &input.event else {
        return Err(hook::miswired(input));
    };
    let is_judged = stop.follows_a_report_call && invocation.names_host;
    if input.agent.is_some() || input.plan_mode || stop.cut_short || is_judged {
        return Ok(Reply::SILENT);
    }
    let fault = match Session::of_hook(invocation.kit, input) {
        Ok(mut session) => {
            let is_watched = session.is_watched();
            match answer(&mut session, input, stop, invocation) {
                Err(fault) if is_watched => fault,
                answer => return answer,
            }
        }
        Err(fault) if leads(input, invocation) => fault,
        Err(_) => return Ok(Reply::SILENT),
    };
    Ok(hook::admit(invocation.name, say!("stop.unchecked"), &fault))
}

/// Where both commands are wired, the first to come answers. If that cannot be settled, two answers
/// beat none.
fn leads(input: &HookInput, invocation: &Invocation) -> bool {
    let Some(stop) = &invocation.input else {
        return true;
    };
    once::leads(&input.session, stop, &invocation.line()).unwrap_or(true)
}

fn answer(
    session: &mut Session,
    input: &HookInput,
    stop: &Stop,
    invocation: &Invocation,
) -> Result<Reply> {
    let is_on = session.settings().stop_verify.enabled
        || session.is_watched() && invocation.name != "stop-verify";
    if !is_on || !leads(input, invocation) {
        return Ok(Reply::SILENT);
    }
    let judged = stop::judge(session, input, stop);
    language::speak_to(session);
    let judged = judged?;
    if let Some(reason) = send_back_message(session, &judged, stop) {
        return Ok(Reply::SendBack {
            reason,
            client: invocation.names_host.then_some(judged.client),
        });
    }
    let notices = if session.is_watched() {
        session.take_notices()
    } else {
        Vec::new()
    };
    let lines = judged
        .by_hand
        .iter()
        .map(words::by_hand)
        .chain(message_for_the_person(&judged.verdict))
        .chain(released_unchecked(&judged))
        .chain(notices.iter().map(words::notice));
    Ok(Reply::Proceed {
        context: None,
        notice: words::message(lines),
    })
}

fn send_back_message(session: &Session, judged: &JudgedStop, stop: &Stop) -> Option<String> {
    let gaps = &judged.verdict.send_back;
    if gaps.is_empty() {
        return None;
    }
    let mut lines = Vec::new();
    let mut offer = None;
    if let Some(assessment) = &judged.assessment {
        let depth = &assessment.depth;
        offer = release::offer(session, assessment);
        if let Some(gap) = gaps.iter().find(|gap| names_no_file(gap)) {
            let files = words::names(&gap.need.files);
            lines.push(say!(
                "stop.not-verified",
                files,
                class = depth.class,
                why = depth.explain()
            ));
        }
    }
    let shown = &gaps[..gaps.len().min(MAX_GAPS_SHOWN)];
    for gap in shown {
        if words::is_mended_by_a_check(gap, shown) {
            lines.push(words::cause(gap));
            continue;
        }
        let remedy = words::remedy(gap, offer);
        // Causes in a row that have one remedy share its line.
        lines.pop_if(|last| *last == remedy);
        lines.push(words::cause(gap));
        lines.push(remedy);
    }
    if gaps.len() > MAX_GAPS_SHOWN {
        lines.push(say!(
            "stop.more-in-status",
            count = gaps.len() - MAX_GAPS_SHOWN
        ));
    }
    let has_unknown_outcome = gaps
        .iter()
        .any(|gap| matches!(gap.state, State::Unknown(_)));
    if stop.hides_exit_statuses && has_unknown_outcome {
        lines.push(say!("stop.show-the-status").to_owned());
    }
    lines.push(say!("stop.report-again").to_owned());
    words::message(lines)
}

/// Whether the gap's own sentence names no file. What the settings or a contract ask for is about
/// the whole change.
fn names_no_file(gap: &Gap) -> bool {
    let kind = &gap.need.kind;
    kind.holds_the_release() && !matches!(kind, NeedKind::Run(_) | NeedKind::Repair(_))
}

fn message_for_the_person(verdict: &StopVerdict) -> Option<String> {
    let gaps = &verdict.tell;
    if gaps.is_empty() {
        return None;
    }
    let mut sentences: Vec<String> = gaps.iter().take(MAX_GAPS_SHOWN).map(words::told).collect();
    sentences.dedup();
    if gaps.len() > MAX_GAPS_SHOWN {
        sentences.push(say!(
            "stop.more-in-log",
            count = gaps.len() - MAX_GAPS_SHOWN
        ));
    }
    let text = sentences.join(" ");
    if verdict.ending == AllowReason::Capped {
        return Some(say!("stop.capped", text));
    }
    if gaps.iter().any(Gap::is_unexcused) {
        return Some(say!("stop.only-told", text));
    }
    if gaps.iter().any(can_be_accepted) {
        return Some(say!("stop.accept", text));
    }
    Some(text)
}

/// The gate must not open in silence on files that it had no time to parse.
fn released_unchecked(judged: &JudgedStop) -> Option<String> {
    let mut files = judged.assessment.as_ref()?.unchecked.clone();
    files.retain(|file| judged.verdict.releases.contains(file));
    if files.is_empty() {
        return None;
    }
    Some(say!("stop.unparsed", files = words::names(&files)))
}

fn can_be_accepted(gap: &Gap) -> bool {
    gap.need.demand == Demand::Expected
        && gap.disclosure.is_none()
        && gap.need.kind.holds_the_release()
}
