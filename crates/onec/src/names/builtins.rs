//! Calls of the platform's functions and the values of its enums, against the lists in `platform`.

use harness_core::model::messages::english;

use super::rules::{CALL, FIELD};
use super::{NameFindings, calls, platform};
use crate::bsl::Sides;
use crate::code::chain::Chain;
use crate::code::unit::Unit;

pub fn check(unit: &Unit, report: &mut NameFindings) {
    for chain in &unit.chains {
        if chain.first().called {
            check_arguments(unit, chain, report);
        } else {
            check_enum_value(unit, chain, report);
        }
    }
}

fn check_arguments(unit: &Unit, chain: &Chain, report: &mut NameFindings) {
    let call = chain.first();
    let Some(takes) = platform::arguments(call.name) else {
        return;
    };
    let given = unit.arguments(call).count();
    if !takes.contains(&given)
        && unit.module.method(call.name).is_none()
        && unit.module.sides_at(call.line) != Sides::NONE
        && !unit.is_split_by_directives(chain.statement)
    {
        report.add(
            &CALL,
            call.line,
            calls::wrong_count(call.name, &takes, given),
        );
    }
}

/// A release of the platform may add a value, so this is a warning. Only Russian names are listed.
fn check_enum_value<'a>(unit: &Unit<'_, 'a>, chain: &Chain<'a>, report: &mut NameFindings) {
    let [owner, value] = chain.links[..] else {
        return;
    };
    if !value.called
        && !value.name.is_ascii()
        && platform::enum_has(owner.name, value.name) == Some(false)
        && !unit.is_own_variable(owner.name)
    {
        let message = english!(
            "names.no-enum-value",
            owner = owner.name,
            value = value.name
        );
        report.warn(&FIELD, value.line, message);
    }
}
