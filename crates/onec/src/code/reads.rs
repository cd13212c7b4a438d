//! Which methods read the database, by themselves or through the methods that they call.

use std::cell::OnceCell;
use std::collections::HashMap;

use harness_core::model::table;

use super::chain::{Chain, spelled};
use super::metadata::{self, MetadataLookup};
use super::unit::Unit;
use crate::WORDS;
use crate::bsl::{Keyword, Module, StatementKind, Token, name};
use crate::layout::{self, Type};

const MAX_CALLS: usize = 4;

pub const SET_PARAMETER: &[&str] = &["УстановитьПараметр", "SetParameter"];
pub const QUERY: &[&str] = &["Запрос", "Query"];

pub const EXECUTE: &[&str] = table::list!(WORDS, "reads: execute");

pub const FINDERS: &[&str] = table::list!(WORDS, "reads: finders");

const MANAGER_READS: &[&str] = table::list!(WORDS, "reads: manager reads");

const ROW_BY_ROW: &[&str] = table::list!(WORDS, "reads: row by row");

/// The Standard Subsystems Library's readers of attributes. They build their query, and extensions
/// call them without having their text.
const LIBRARY: &[&str] = &["ОбщегоНазначения", "Common"];
const LIBRARY_READS: &[&str] = table::list!(WORDS, "reads: library reads");

/// Suffixes of modules whose results the platform keeps.
const CACHED: [&str; 3] = ["ПовтИсп", "Cached", "ReUse"];

#[derive(Clone, PartialEq)]
pub enum ReadStep {
    Read(String),
    /// The owner is `None` within the module.
    Call {
        owner: Option<(&'static Type, String)>,
        method: String,
    },
}

/// For each method, by its name in lower case: the steps that it takes under no condition.
#[derive(Default)]
pub struct Reads(HashMap<String, Vec<ReadStep>>);

impl Reads {
    pub fn of(module: &Module) -> Self {
        let methods = module.methods.iter().map(|method| {
            let unit = Unit::new(module, Some(method), method.statements.clone());
            (method.name.to_lowercase(), steps(&unit))
        });
        Self(methods.collect())
    }
}

/// The calls that lead from a step of `module` to a database read, followed by the read itself.
/// `own` caches the reads of `module` between calls.
pub fn trace(
    step: &ReadStep,
    module: &Module,
    own: &OnceCell<Reads>,
    around: &dyn MetadataLookup,
) -> Option<Vec<String>> {
    let mut search = ReadSearch {
        around,
        tried: HashMap::new(),
    };
    let reads = match step {
        ReadStep::Call { owner: None, .. } => Some(own.get_or_init(|| Reads::of(module))),
        _ => None,
    };
    search.follow(step, reads, "", MAX_CALLS)
}

struct ReadSearch<'s> {
    around: &'s dyn MetadataLookup,
    /// For each method, the most calls that were left when it led to nothing.
    tried: HashMap<String, usize>,
}

impl ReadSearch<'_> {
    /// `reads` and `module` are those of the module that takes the step.
    fn follow(
        &mut self,
        step: &ReadStep,
        reads: Option<&Reads>,
        module: &str,
        left: usize,
    ) -> Option<Vec<String>> {
        let (owner, method) = match step {
            ReadStep::Read(what) => return Some(vec![what.clone()]),
            ReadStep::Call { owner, method } => (owner.as_ref(), method),
        };
        let module = owner.map_or(module, |(_, name)| name);
        let most = self.tried.entry(format!("{module}.{method}")).or_default();
        if *most >= left {
            return None;
        }
        *most = left;
        let other = match owner {
            Some((kind, name)) => Some(self.around.reads(kind, name)?),
            None => None,
        };
        let reads = other.as_deref().or(reads)?;
        let steps = reads.0.get(&method.to_lowercase())?;
        let mut way = steps
            .iter()
            .find_map(|next| self.follow(next, Some(reads), module, left - 1))?;
        way.insert(
            0,
            owner.map_or(method.clone(), |(_, name)| format!("{name}.{method}")),
        );
        Some(way)
    }
}

fn steps(unit: &Unit) -> Vec<ReadStep> {
    // Beside a write or a call of another system, which must be made for each row, a read costs
    // little.
    if unit
        .all_tokens()
        .iter()
        .any(|token| token.is_any(ROW_BY_ROW))
    {
        return Vec::new();
    }
    // A method that first looks in a cache, or that handles some cases apart, may never get to its
    // read.
    let exit = unit
        .statements
        .clone()
        .find(|&index| unit.kind(index) == StatementKind::Return && !is_guard(unit, index));
    let reached =
        unit.chains_in(unit.statements.start..exit.map_or(unit.statements.end, |exit| exit + 1));
    reached
        .iter()
        .filter(|chain| is_unconditional(unit, chain.statement))
        .filter_map(|chain| fixed_query_run(unit, chain).or_else(|| step(unit, chain)))
        .collect()
}

fn is_unconditional(unit: &Unit, statement: usize) -> bool {
    unit.kind(statement) != StatementKind::ElsIf
        && !unit.may_skip_operands(statement)
        && unit
            .module
            .ancestors(statement)
            .all(|block| unit.kind(block) == StatementKind::Try)
}

/// The read, if the chain runs a query whose text is always the same.
fn fixed_query_run(unit: &Unit, chain: &Chain) -> Option<ReadStep> {
    let created = query_run(unit, chain)?;
    let [text] = texts(unit, created, unit.statements.end)[..] else {
        return None;
    };
    is_fixed(unit, unit.value(text)).then(|| ReadStep::Read(spelled(&chain.links[..2])))
}

/// Whether a query's text is the same whatever the arguments. If it is not, each call may read
/// another source.
fn is_fixed(unit: &Unit, text: &[Token]) -> bool {
    let mut names = text
        .iter()
        .filter(|token| token.is_word() && !token.is_any(QUERY));
    names.all(|name| matches!(unit.writes(name.text), [only] if unit.assigns_string(*only)))
}

/// Whether this `Возврат` only turns away an empty argument.
fn is_guard(unit: &Unit, exit: usize) -> bool {
    unit.statement(exit).parent.is_some_and(|block| {
        let mut words = unit.tokens(block).iter().filter(|token| token.is_word());
        unit.kind(block) == StatementKind::If
            && unit
                .tokens(block)
                .iter()
                .any(|token| token.is_any(EMPTINESS) || token.is_keyword(Keyword::Undefined))
            && words.all(|word| word.is_any(EMPTINESS) || unit.is_parameter(word.text))
    })
}

const EMPTINESS: &[&str] = &[
    "ЗначениеЗаполнено",
    "Пустая",
    "ПустаяСтрока",
    "ValueIsFilled",
    "IsEmpty",
    "IsBlankString",
];

/// If the chain runs a query: the statement that created it.
pub fn query_run(unit: &Unit, chain: &Chain) -> Option<usize> {
    if !chain.links.get(1)?.calls(EXECUTE) {
        return None;
    }
    unit.last_write(chain.first().name, chain.statement)
        .filter(|&write| unit.constructs(write, QUERY))
}

/// The statements before `end` that give a text to the query that `created` makes.
pub fn texts(unit: &Unit, created: usize, end: usize) -> Vec<usize> {
    let mut statements = Vec::new();
    // `Новый Запрос()` is four tokens, so a longer value has a text in its brackets.
    if unit.value(created).len() > 4 {
        statements.push(created);
    }
    for chain in unit
        .uses_after(created)
        .take_while(|chain| chain.statement < end)
    {
        if chain.links.len() == 2 && chain.last().is(&["Текст", "Text"]) && unit.is_assigned(chain)
        {
            statements.push(chain.statement);
        }
    }
    statements
}

/// The read or the call that a chain starts with.
pub fn step(unit: &Unit, chain: &Chain) -> Option<ReadStep> {
    let first = chain.first();
    if first.called {
        return unit.module.method(first.name).map(|method| ReadStep::Call {
            owner: None,
            method: method.name.to_owned(),
        });
    }
    let (kind, owner, call) = match metadata::manager_call(&chain.links) {
        Some((kind, name, call)) => {
            if name.is_empty() {
                return None;
            }
            if call.is(FINDERS) || (call.is(MANAGER_READS) && kind.name != "Enum") {
                return Some(ReadStep::Read(spelled(&chain.links[..3])));
            }
            (kind, name, call)
        }
        None => (
            layout::type_named("CommonModule")?,
            first.name,
            *chain.links.get(1).filter(|link| link.called)?,
        ),
    };
    if first.is(LIBRARY) && call.is(LIBRARY_READS) {
        return Some(ReadStep::Read(spelled(&chain.links[..2])));
    }
    let is_variable = unit.is_parameter(first.name) || !unit.writes(first.name).is_empty();
    if is_variable || CACHED.iter().any(|suffix| name::contains(owner, suffix)) {
        return None;
    }
    Some(ReadStep::Call {
        owner: Some((kind, owner.to_owned())),
        method: call.name.to_owned(),
    })
}
