//! The methods and variables that a module declares.

use std::collections::HashMap;

use harness_core::model::messages::english;

use super::results::FunctionResult;
use crate::bsl::name::{self, NameKey};
use crate::bsl::{self, Keyword, Module, Sides, StatementKind};
use crate::code::PURE;

/// How a method can be called.
#[derive(Debug, Clone, PartialEq)]
pub struct MethodSignature {
    pub name: String,
    pub required: usize,
    pub parameters: usize,
    pub is_function: bool,
    pub export: bool,
    /// The method is a function that does nothing but compute its result.
    pub is_pure: bool,
    /// The method is a function that does some work, and has no `Возврат`.
    pub lacks_return: bool,
    pub sides: Sides,
    /// The compilation directive, such as `&НаСервере`.
    pub directive: Option<MethodDirective>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MethodDirective {
    pub sides: Sides,
    pub has_form_context: bool,
}

impl MethodDirective {
    pub fn of(method: &bsl::Method) -> Option<Self> {
        const KNOWN: [(&[&str], Sides, bool); 5] = [
            (&["НаКлиенте", "AtClient"], Sides::CLIENT, true),
            (&["НаСервере", "AtServer"], Sides::SERVER, true),
            (
                &["НаКлиентеНаСервере", "AtClientAtServer"],
                Sides::ALL,
                true,
            ),
            (
                &["НаСервереБезКонтекста", "AtServerNoContext"],
                Sides::SERVER,
                false,
            ),
            (
                &[
                    "НаКлиентеНаСервереБезКонтекста",
                    "AtClientAtServerNoContext",
                ],
                Sides::ALL,
                false,
            ),
        ];
        let (_, sides, has_form_context) = *KNOWN
            .iter()
            .find(|(spellings, ..)| method.is_annotated(spellings))?;
        Some(Self {
            sides,
            has_form_context,
        })
    }
}

/// What a module declares.
#[derive(Default)]
pub struct Declarations {
    /// The branches of `#Если` may each declare a method of one name.
    pub methods: HashMap<NameKey, Vec<MethodSignature>>,
    /// The name of each variable as it is spelled, and whether it is exported.
    pub variables: HashMap<NameKey, (String, bool)>,
    results: HashMap<NameKey, FunctionResult>,
}

impl Declarations {
    pub fn signatures(&self, method: &str) -> &[MethodSignature] {
        self.methods
            .get(&NameKey::of(method))
            .map_or(&[], Vec::as_slice)
    }

    /// What a function returns, if the module declares it once and its text decides that.
    pub fn result(&self, function: &str) -> Option<&FunctionResult> {
        let result = self.results.get(&NameKey::of(function))?;
        (self.signatures(function).len() == 1).then_some(result)
    }

    pub fn exports_variable(&self, key: &NameKey) -> bool {
        self.variables.get(key).is_some_and(|(_, export)| *export)
    }

    pub fn of(module: &Module) -> Self {
        let mut declared = Self::default();
        for method in &module.methods {
            if let Some(result) = FunctionResult::of(module, method) {
                declared.results.insert(NameKey::of(method.name), result);
            }
            declared
                .methods
                .entry(NameKey::of(method.name))
                .or_default()
                .push(MethodSignature {
                    name: method.name.to_owned(),
                    required: method.required,
                    parameters: method.params.len(),
                    is_function: method.is_function,
                    export: method.export,
                    is_pure: is_pure(module, method),
                    lacks_return: lacks_return(module, method),
                    sides: module.sides_at(*method.lines.start()),
                    directive: MethodDirective::of(method),
                });
        }
        let head = module
            .methods
            .first()
            .map_or(module.statements.len(), |first| first.statements.start);
        for statement in module.statements[..head]
            .iter()
            .filter(|statement| statement.kind == StatementKind::Var)
        {
            for part in bsl::split(&module.tokens_of(statement)[1..], |token| {
                token.is_symbol(b',')
            }) {
                let export = part
                    .last()
                    .is_some_and(|last| last.is_keyword(Keyword::Export));
                if let Some(name) = part.first() {
                    declared
                        .variables
                        .insert(NameKey::of(name.text), (name.text.to_owned(), export));
                }
            }
        }
        declared
    }
}

/// An empty function is a stub, and one that raises may be there to be overridden.
fn lacks_return(module: &Module, method: &bsl::Method) -> bool {
    let statements = module.statements_of(method);
    method.is_function
        && !statements.is_empty()
        && statements.iter().all(|statement| match statement.kind {
            StatementKind::Return => false,
            StatementKind::Raise => statement.parent.is_some(),
            _ => true,
        })
}

/// Whether a function returns a value that it works out, sets only variables of its own and calls
/// only the platform's pure functions. In a form or an object a variable may be an attribute, so
/// this holds for a common module alone.
fn is_pure(module: &Module, method: &bsl::Method) -> bool {
    let statements = module.statements_of(method);
    method.is_function
 && statements.iter().all(|statement| has_no_side_effect(module, method, statement))
 // A stub that returns a constant is there to be overridden.
 && statements.iter().any(|statement| statement.kind == StatementKind::Return && module.tokens_of(statement).iter().any(bsl::Token::is_word))
}

fn has_no_side_effect(
    module: &Module,
    method: &bsl::Method,
    statement: &bsl::BslStatement,
) -> bool {
    let tokens = module.tokens_of(statement);
    let is_plain = match statement.kind {
        StatementKind::Assign(equals) => {
            equals == statement.tokens.start + 1 && !name::is_any(tokens[0].text, &method.params)
        }
        StatementKind::Call | StatementKind::Raise => false,
        _ => true,
    };
    is_plain
        && !tokens
            .windows(2)
            .any(|pair| pair[0].is_word() && pair[1].is_symbol(b'(') && !pair[0].is_any(PURE))
}

/// The exported methods of this name in the modules of `owner`, or a message that says why there is
/// none.
pub fn exported<'d>(
    modules: impl Iterator<Item = &'d Declarations>,
    owner: &str,
    method: &str,
) -> Result<Vec<&'d MethodSignature>, String> {
    let key = NameKey::of(method);
    let (exported, private): (Vec<_>, Vec<_>) = modules
        .filter_map(|module| module.methods.get(&key))
        .flatten()
        .partition(|signature| signature.export);
    if !exported.is_empty() {
        Ok(exported)
    } else if private.is_empty() {
        Err(english!("names.no-method", owner, method))
    } else {
        Err(english!("names.not-exported", method, owner))
    }
}
