//! Resolves the first name of each chain in one method, and checks that the name exists where the
//! code runs.

use harness_core::model::messages::english;

use super::callbacks::NOTIFICATION;
use super::context::ModuleContext;
use super::declarations::MethodDirective;
use super::guards::{self, OptionalPart};
use super::index::{NameLookup, NameView, Object};
use super::rules::{CONTEXT, METHOD, VARIABLE};
use super::{NameFindings, calls, platform, syntax};
use crate::bsl::name::{self, NameKey};
use crate::bsl::{Keyword, Sides, StatementKind};
use crate::code::chain::{Chain, Link};
use crate::code::unit::Unit;
use crate::dump::descriptor::MemberRole;
use crate::layout::{self, ModuleKind};

pub const THIS: &[&str] = &["ЭтотОбъект", "ThisObject", "ЭтаФорма", "ThisForm"];

pub struct MethodScope<'s, 'a> {
    pub unit: &'s Unit<'s, 'a>,
    pub context: &'s ModuleContext<'s>,
    pub view: &'s NameView<'s>,
    directive: MethodDirective,
}

/// What a name without a dot before it stands for.
pub enum Binding<'s> {
    Local,
    /// An attribute or a property of the module's form or object.
    Own,
    Module(Object<'s>),
    Global(Sides),
    Unknown,
    Missing,
}

impl<'s, 'a> MethodScope<'s, 'a> {
    pub fn new(
        unit: &'s Unit<'s, 'a>,
        context: &'s ModuleContext<'s>,
        view: &'s NameView<'s>,
    ) -> Self {
        let directive = match (
            unit.method.map(MethodDirective::of),
            context.has_directives(),
        ) {
            (Some(Some(directive)), true) => directive,
            (Some(Some(directive)), false) => MethodDirective {
                sides: directive.sides & context.sides,
                has_form_context: true,
            },
            // The code outside a form's methods runs on both sides, each with its own variables.
            (None, true) => MethodDirective {
                sides: Sides::NONE,
                has_form_context: true,
            },
            _ => MethodDirective {
                sides: context.sides,
                has_form_context: true,
            },
        };
        Self {
            unit,
            context,
            view,
            directive,
        }
    }

    pub fn sides_at(&self, line: usize) -> Sides {
        self.directive.sides & self.unit.module.sides_at(line)
    }

    pub fn has_form_context(&self) -> bool {
        self.directive.has_form_context
    }

    pub fn check(&self, report: &mut NameFindings) {
        self.check_chains(report);
        self.check_constructors(report);
    }

    /// Checks the first name of each chain, such as `Справочники` in `Справочники.Товары.Найти()`.
    fn check_chains(&self, report: &mut NameFindings) {
        let tokens = &self.unit.module.tokens;
        for chain in &self.unit.chains {
            let first = chain.first();
            if self.sides_at(first.line) == Sides::NONE {
                continue;
            }
            let statement = self.unit.statement(chain.statement);
            // In `ДобавитьОбработчик Объект.Событие, Обработчик`, the handler is a method without
            // brackets, which would look like a missing variable. So a statement that opens with
            // such a word is skipped whole.
            let is_operand = syntax::is_statement_word(&tokens[statement.tokens.start])
                && statement.kind == StatementKind::Call;
            if statement.kind == StatementKind::Var || is_operand || first.is(syntax::AWAIT) {
                continue;
            }
            if first.called {
                self.check_bare_call(chain, report)
            } else {
                self.check_variable(chain, report)
            }
        }
    }

    /// Checks the type after each `Новый`.
    fn check_constructors(&self, report: &mut NameFindings) {
        let start = self
            .unit
            .statements
            .clone()
            .next()
            .map_or(0, |first| self.unit.statement(first).tokens.start);
        for (at, pair) in (start..).zip(self.unit.all_tokens().windows(2)) {
            if pair[0].is_keyword(Keyword::New) && pair[1].is_word() {
                let made = Link {
                    name: pair[1].text,
                    line: pair[1].line,
                    at: at + 1,
                    called: true,
                };
                self.check_sides(made, platform::constructible(made.name), report);
                self.check_notification(made, report);
                if let Some(meant) = platform::PlatformClass::misspelt_as(made.name)
                    && self.sides_at(made.line) != Sides::NONE
                {
                    let message = english!("names.no-type", name = made.name, meant = meant.name);
                    report.add(&VARIABLE, made.line, message);
                }
            }
        }
    }

    /// Reports a name that exists only on `sides`, if the code also runs on another side. Returns
    /// whether the name is available.
    pub fn check_sides(&self, link: Link, sides: Sides, report: &mut NameFindings) -> bool {
        let lacking = self.sides_at(link.line).without(sides);
        if lacking != Sides::NONE {
            report.add(
                &CONTEXT,
                link.line,
                english!("names.wrong-side", name = link.name, side = lacking.name()),
            );
        }
        lacking == Sides::NONE
    }

    fn check_variable(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let first = chain.first();
        let is_set = chain.links.len() == 1
            && self.unit.writes(first.name).first() == Some(&chain.statement);
        if is_set {
            let is_fixed = match self.outer_binding(first.name) {
                Binding::Module(module) => module
                    .flags()
                    .callable_from()
                    .meets(self.sides_at(first.line)),
                Binding::Global(Sides::SERVER) => self.sides_at(first.line).meets(Sides::SERVER),
                _ => false,
            };
            if is_fixed && !self.unit.declares(first.name) && !self.declares_a_stand_in(chain) {
                let message = english!("names.global-set", name = first.name);
                report.add(&VARIABLE, first.line, message);
            }
            return;
        }
        match self.binding(chain) {
            Binding::Own => {
                self.check_own_member(chain, report);
                self.check_form_item(chain, report);
                self.check_test_of_attribute(chain, report);
            }
            Binding::Module(module)
                if self.check_sides(first, module.flags().callable_from(), report) =>
            {
                self.check_module_call(&module, chain, report);
            }
            Binding::Global(sides) if self.check_sides(first, sides, report) => {
                self.check_collection(chain, report)
            }
            Binding::Missing if !self.has_form_context() && self.is_own(first.name) => {
                self.report_missing_context(first, report)
            }
            Binding::Missing if self.may_be_a_new_enum(chain) => {
                let message = english!("names.new-enum", name = first.name);
                report.warn(&VARIABLE, first.line, message);
            }
            Binding::Missing => {
                report.add(
                    &VARIABLE,
                    first.line,
                    english!("names.no-variable", name = first.name),
                );
            }
            Binding::Unknown if self.context.is_external && !self.may_be_of_the_host(chain) => {
                let message = english!("names.no-external-variable", name = first.name);
                report.warn(&VARIABLE, first.line, message);
            }
            Binding::Unknown
                if self.lacks_only_its_base(first.name) && !self.may_be_of_the_host(chain) =>
            {
                let message = english!("names.no-extension-variable", name = first.name);
                report.warn(&VARIABLE, first.line, message);
            }
            _ => {}
        }
    }

    /// Whether this is an extension's own module, in which only the base could declare the name.
    fn lacks_only_its_base(&self, wanted: &str) -> bool {
        !self.context.is_external
            && self.context.extended.is_some()
            && !self.view.has("CommonModule", wanted)
    }

    /// Whether the configuration that runs an external processor or an extension may have the
    /// chain's first name. A common module has only methods, so `Имя.Поле` is no use of one.
    fn may_be_of_the_host(&self, chain: &Chain<'a>) -> bool {
        const LIBRARY_VARIABLES: &[&str] = &["ПараметрыПриложения", "ApplicationParameters"];
        let is_called = chain.links.get(1).is_some_and(|member| member.called);
        let is_notified = chain.links.len() == 1
            && self
                .unit
                .callee_of(chain)
                .is_some_and(|callee| self.unit.module.tokens[callee].is_any(NOTIFICATION));
        (is_called || is_notified) && !self.is_set_elsewhere(chain.first().name)
            || chain.first().is(LIBRARY_VARIABLES)
            || self.may_be_a_new_enum(chain)
    }

    /// Whether any method of the module assigns to the name, which it could not do to a common
    /// module's.
    pub fn is_set_elsewhere(&self, variable: &str) -> bool {
        let module = self.unit.module;
        module.statements.iter().any(|statement| {
            let start = statement.tokens.start;
            statement.kind == StatementKind::Assign(start + 1) && module.tokens[start].is(variable)
        })
    }

    /// In the branch for a module's absence, an assignment declares a variable, so that the code
    /// compiles without it.
    fn declares_a_stand_in(&self, assigned: &Chain<'a>) -> bool {
        guards::facts_at(self.unit, assigned.statement)
            .into_iter()
            .any(|(part, is_there)| match part {
                OptionalPart::Object { name, .. } => {
                    !is_there && name::same(name, assigned.first().name)
                }
                _ => !is_there,
            })
    }

    /// Each release of the platform brings new enums, so no list of them is whole.
    fn may_be_a_new_enum(&self, chain: &Chain<'a>) -> bool {
        let name = chain.first().name;

        let parameters = self
            .unit
            .method
            .iter()
            .flat_map(|method| method.params.iter().copied());
        matches!(chain.links[..], [_, value] if !value.called && !value.name.is_empty())
            && !self.unit.is_assigned(chain)
            && platform::reads_like_an_enum(name)
            && !self
                .unit
                .chains
                .iter()
                .map(|other| other.first().name)
                .chain(parameters)
                .any(|other| other != name && strsim::levenshtein(other, name) <= 2)
    }

    pub fn report_missing_context(&self, link: Link, report: &mut NameFindings) {
        report.add(
            &CONTEXT,
            link.line,
            english!("names.no-context", name = link.name),
        );
    }

    pub fn binding(&self, chain: &Chain<'a>) -> Binding<'s> {
        let first = chain.first();
        let is_set = self
            .unit
            .writes(first.name)
            .first()
            .is_some_and(|write| *write <= chain.statement);
        if is_set || self.unit.declares(first.name) {
            return Binding::Local;
        }
        self.outer_binding(first.name)
    }

    /// Whether a variable that the method sets under this name is its own.
    pub fn is_free(&self, variable: &str) -> bool {
        matches!(
            self.outer_binding(variable),
            Binding::Missing | Binding::Unknown
        )
    }

    /// Whether every attribute and variable that the module shares between its methods is known.
    pub fn knows_its_attributes(&self) -> bool {
        self.context.extended.is_some()
            || matches!(self.context.kind, ModuleKind::Common | ModuleKind::Manager)
    }

    fn outer_binding(&self, wanted: &str) -> Binding<'s> {
        let key = NameKey::of(wanted);
        if self
            .context
            .modules()
            .any(|module| module.variables.contains_key(&key))
        {
            return Binding::Local;
        }
        if self.has_form_context() && self.is_own(wanted) {
            return Binding::Own;
        }
        match layout::type_named("CommonModule").map(|kind| self.view.object(kind, wanted)) {
            Some(NameLookup::Found(module)) => return Binding::Module(module),
            Some(NameLookup::Unknown) if self.view.has("CommonModule", wanted) => {
                return Binding::Unknown;
            }
            _ => {}
        }
        if let Some(sides) = platform::global(wanted, false) {
            return Binding::Global(sides);
        }
        let exporter = self.view.globals().find(|global| {
            global
                .declared
                .as_ref()
                .is_some_and(|module| module.exports_variable(&key))
        });
        match exporter {
            Some(global) => Binding::Global(global.sides),
            None if self.context.is_whole => Binding::Missing,
            None => Binding::Unknown,
        }
    }

    fn is_own(&self, wanted: &str) -> bool {
        let context = self.context;
        match (context.kind, &context.object) {
            (ModuleKind::Form, _) => {
                platform::is_listed("form properties", wanted)
                    || context.attribute(wanted).is_some()
            }
            (ModuleKind::Object, None) if context.is_external => {
                platform::is_listed("object properties", wanted)
                    || context.attribute(wanted).is_some()
            }
            (_, Some(object)) if context.is_of_data() => self.has_property(object, wanted),
            (ModuleKind::Manager, Some(object)) => {
                name::is_any(wanted, &["ТочкиМаршрута", "RoutePoints"])
                    || object.has_value(wanted) != Some(false)
            }
            _ => name::is_any(wanted, &THIS[..2]),
        }
    }

    /// Whether an object, a record or a record set has the property.
    pub fn has_property(&self, object: &Object, wanted: &str) -> bool {
        object.member(MemberRole::FIELDS, wanted).is_some()
            || platform::is_listed("object properties", wanted)
            || platform::ObjectType::of(object.kind)
                .is_some_and(|object_type| object_type.has_field(wanted))
            || self.view.has("CommonAttribute", wanted)
    }

    fn check_bare_call(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let call = chain.first();
        let context = self.context;
        let key = NameKey::of(call.name);
        if let Some(signatures) = context
            .modules()
            .find_map(|module| module.methods.get(&key))
        {
            return self.check_local_call(signatures, chain, report);
        }
        let is_inherited = match context.kind {
            ModuleKind::Form => platform::is_listed("form methods", call.name),
            ModuleKind::Manager => platform::is_listed("manager methods", call.name),
            _ => context.is_of_data() && platform::is_listed("object methods", call.name),
        };
        if is_inherited && self.has_form_context() {
            if context.kind == ModuleKind::Form {
                self.check_sides(call, platform::form_method(call.name), report);
                self.check_idle_handler(call, report);
            }
            return;
        }
        if let Some(sides) = platform::global(call.name, true) {
            self.check_sides(call, sides, report);
            return self.check_name_in_string(call, report);
        }
        let mut sides = None;
        let mut signatures = Vec::new();
        for global in self.view.globals() {
            let Some(declared) = &global.declared else {
                return;
            };
            for signature in declared
                .methods
                .get(&key)
                .into_iter()
                .flatten()
                .filter(|signature| signature.export)
            {
                sides = Some(sides.unwrap_or(Sides::NONE) | global.sides);
                signatures.push(signature);
            }
        }
        match sides {
            Some(sides) if self.check_sides(call, sides, report) => {
                calls::check_signature(self.unit, &signatures, chain, 0, report)
            }
            None if is_inherited => self.report_missing_context(call, report),
            None if context.extended.is_some() => self.report_missing_method(call, report),
            _ => {}
        }
    }

    /// In an extension without its base, only a global module of that base could still have the
    /// method.
    fn report_missing_method(&self, call: Link, report: &mut NameFindings) {
        let message = english!("names.no-bare-method", name = call.name);
        if self.context.is_whole {
            return report.add(&METHOD, call.line, message);
        }
        let message = if self.context.is_external {
            english!("names.unless-in-host", message)
        } else {
            english!("names.unless-in-base", message)
        };
        report.warn(&METHOD, call.line, message);
    }
}
