//! Fits the standard slots to the skills that are installed.

use harness_core::model::table;

use super::slot::Slot;

const SLOTS: &[(&str, &str, &str)] =
    table::rows!(include_str!("skills.txt"), "slots", |slot, skills, step| (
        slot, skills, step
    ));

/// The skills for a standard slot, the best first.
fn standard_skills(slot: &str) -> impl Iterator<Item = &'static str> {
    let rows = SLOTS.iter().filter(move |(name, ..)| *name == slot);
    rows.flat_map(|(_, skills, _)| skills.split(' '))
}

/// The best skill for a standard slot, installed or not.
pub fn preferred(slot: &str) -> Option<&str> {
    standard_skills(slot).next()
}

/// Replaces a slot's standard skill with one that is installed. A skill that the project chose is
/// kept, since it may be installed where we do not look.
pub fn fit(mut slot: Slot, installed: &[String]) -> Slot {
    let Some(named) = slot.skill.as_deref() else {
        return slot;
    };
    if !is_standard(&slot.name, named) {
        return slot;
    }
    if is_installed(named, installed) {
        return slot;
    }
    if let Some(fallback) = &slot.fallback
        && !is_standard(&slot.name, fallback)
    {
        slot.skill = Some(fallback.clone());
        return slot;
    }
    slot.skill = standard_skills(&slot.name)
        .find(|skill| is_installed(skill, installed))
        .map(str::to_owned);
    if slot.skill.is_none()
        && let Some((.., step)) = SLOTS.iter().find(|(name, ..)| *name == slot.name)
    {
        slot.message.get_or_insert_with(|| (*step).to_owned());
    }
    slot
}

fn is_standard(slot: &str, skill: &str) -> bool {
    standard_skills(slot).any(|standard| standard == skill)
}

fn is_installed(skill: &str, installed: &[String]) -> bool {
    installed.iter().any(|name| name == skill)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(skill: &str, fallback: Option<&str>, installed: &[&str], expected: Option<&str>) {
        let slot = Slot {
            fallback: fallback.map(str::to_owned),
            ..Slot::work("plan", Some(skill), "planner")
        };
        let slot = fit(
            slot,
            &installed
                .iter()
                .map(|name| (*name).to_owned())
                .collect::<Vec<_>>(),
        );
        assert_eq!(
            (slot.skill.as_deref(), slot.message.is_some()),
            (expected, expected.is_none())
        );
    }

    #[test]
    fn a_standard_skill_is_named_only_if_it_is_there() {
        let best = "superpowers:brainstorming";
        check(best, None, &["contract", best], Some(best));
        check(best, None, &["harness:contract"], Some("harness:contract"));
        check(best, None, &["other"], None);
        check("contract", None, &["contract", best], Some("contract"));
        check(best, Some("team-plan"), &["contract"], Some("team-plan"));
        check("team-plan", None, &["contract"], Some("team-plan"));
    }
}
