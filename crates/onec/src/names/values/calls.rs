//! The values that the functions of the module, and of common modules, return.

use std::borrow::Cow;

use super::{Contents, KnownValue, ValueTracker};
use crate::code::chain::Chain;
use crate::names::platform::PlatformClass;
use crate::names::results::FunctionResult;
use crate::names::scope::Binding;

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// The result of the call that a chain starts with, and the first link after that call.
    pub fn result_at_start(&self, chain: &Chain<'a>) -> Option<(KnownValue<'s, 'a>, usize)> {
        let first = chain.first();
        if first.called {
            return Some((self.value_of(self.own.result(first.name)?)?, 1));
        }
        let call = chain.links.get(1)?;
        if !call.called || chain.links.len() == 2 && self.unit.stands_alone(chain) {
            return None;
        }
        let Binding::Module(module) = self.scope?.binding(chain) else {
            return None;
        };
        // An extension that has the module too may replace the function.
        let [(_, declared)] = &module.modules("", "Module.bsl")?[..] else {
            return None;
        };
        Some((self.value_of(declared.result(call.name)?)?, 2))
    }

    fn value_of(&self, result: &FunctionResult) -> Option<KnownValue<'s, 'a>> {
        let keys = match result {
            FunctionResult::FormObject(attribute) => return self.form_object(attribute),
            FunctionResult::Structure(keys) => keys,
        };
        // An empty structure is a stub's answer, or a cache that its users fill.
        let contents = if keys.is_empty() {
            Contents::Unknown
        } else {
            Contents::Named {
                names: keys.iter().cloned().map(Cow::Owned).collect(),
                until: usize::MAX,
                is_returned: true,
            }
        };
        Some(KnownValue::Instance(
            PlatformClass::named("Структура")?,
            contents,
        ))
    }
}
