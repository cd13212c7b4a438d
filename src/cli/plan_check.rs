//! `harness plan-check`.

use anyhow::Result;
use harness_core::judge::{Gap, State};
use harness_core::model::call::Call;
use harness_core::model::hook::{HookEvent, HookInput, Reply};
use harness_core::model::messages::say;
use harness_core::model::text::list;
use harness_core::read::secrets::excerpt;
use harness_gate::session::push::{self, Hold, PushAnswer};
use harness_gate::session::{Kit, Session, span};
use harness_gate::sys::faults;

use super::{hook, language, stop, words};
use crate::planning::plan_check::{self, Denial};

pub fn handle(payload: &HookInput, invocation: &hook::Invocation) -> Result<Reply> {
    let calls = match &payload.event {
        HookEvent::BeforeCall(calls) => calls,
        // The call is the one with which the agent gives its report.
        HookEvent::Stop(stop) if stop.is_a_call => return stop::handle(payload, invocation),
        _ => return Err(hook::miswired(payload)),
    };
    for call in calls {
        let reply = reply_before_call(invocation.kit, payload, call);
        if reply != Reply::SILENT {
            return Ok(reply);
        }
    }
    Ok(Reply::SILENT)
}

fn reply_before_call(kit: Kit, payload: &HookInput, call: &Call) -> Reply {
    if let Err(fault) = span::open(kit, &kit.host.root(payload), &payload.session, call) {
        faults::log("plan-check", &format!("{fault:#}"));
    }
    let push = ask_about_the_push(kit, payload, call);
    if !matches!(push, Ok(PushAnswer::Open)) {
        language::speak_in_hook(kit, payload);
    }
    match push {
        Ok(PushAnswer::Open) => {}
        Ok(PushAnswer::Held(hold)) => return Reply::Deny(held_push_message(&hold)),
        Ok(PushAnswer::Unchecked) => return Reply::notice(say!("push.unchecked").to_owned()),
        Err(fault) => return hook::admit("plan-check", say!("push.fault"), &fault),
    }
    let Some(denial) = plan_check::check(kit, payload, call).transpose() else {
        return Reply::SILENT;
    };
    language::speak_in_hook(kit, payload);
    match denial {
        Ok(denial) => Reply::Deny(denial_message(&denial)),
        Err(fault) => hook::admit("plan-check", say!("plan.fault"), &fault),
    }
}

fn ask_about_the_push(kit: Kit, payload: &HookInput, call: &Call) -> Result<PushAnswer> {
    if !push::may_publish(call) {
        return Ok(PushAnswer::Open);
    }
    push::before(&mut Session::of_hook(kit, payload)?, call)
}

fn held_push_message(hold: &Hold) -> String {
    let files: Vec<String> = hold.files.keys().cloned().collect();
    let mut lines = vec![say!(
        "push.held",
        files = words::names(&files),
        class = hold.class
    )];
    if !hold.written_by_the_line.is_empty() {
        lines.push(say!(
            "push.written-at-once",
            files = words::names(&hold.written_by_the_line)
        ));
    }
    if !hold.unlike_the_work_tree.is_empty() {
        lines.push(say!(
            "push.differs",
            files = words::names(&hold.unlike_the_work_tree)
        ));
    }
    for gap in &hold.gaps {
        let mut line = cause_of_the_hold(hold, gap);
        if !words::is_mended_by_a_check(gap, &hold.gaps) {
            line += &format!(" {}", words::remedy_without_a_release(gap, true));
        }
        // A run and a check may be stale for one cause.
        lines.pop_if(|last| line.starts_with(last.as_str()));
        lines.push(line);
    }
    lines.push(say!("push.defer").to_owned());
    lines.join("\n")
}

/// A run in the work tree may have come after the pushed commit, and still have seen other content.
fn cause_of_the_hold(hold: &Hold, gap: &Gap) -> String {
    let unlike = &hold.unlike_the_work_tree;
    match &gap.state {
        State::Stale(run, files) if files.iter().any(|file| unlike.contains(file)) => {
            say!(
                "push.other-content",
                run = words::run_name(run),
                files = words::names(files)
            )
        }
        _ => words::cause(gap),
    }
}

fn denial_message(Denial { flow, files }: &Denial) -> String {
    let denied = say!(
        "plan.denied",
        files = list(files, 3),
        requirement = excerpt(&flow.requirement, 80)
    );
    [&denied, say!("plan.write-contract"), say!("plan.cancel")].join("\n")
}
