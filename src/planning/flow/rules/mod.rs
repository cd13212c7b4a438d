//! The rules that shape a flow: what each work type does to it, then the project's own, written in
//! plain words.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use harness_core::model::{table, text};
use harness_core::read::wording::Wording;
use serde::Serialize;

use super::slot::{PLAN, REVIEW, Slot};
use super::work_type::WorkType;
use super::{BUILDER, Flow, IMPLEMENT, Place, Workflow};
use crate::planning::onboard::terms::mentions_any;

const TABLES: &str = include_str!("words.txt");

/// Every split of a rule into condition and action is tried, so its length needs a limit.
const MAX_RULE_CHARS: usize = 400;

const KNOWN_STEPS: [(&str, &[&str]); 3] = [
    (
        "pkg-owner-confirm",
        table::list!(TABLES, "pkg-owner-confirm"),
    ),
    (
        "compatibility-check",
        table::list!(TABLES, "compatibility-check"),
    ),
    ("performance-test", table::list!(TABLES, "performance-test")),
];

/// A wording, matched in any case against the whole text.
pub(super) fn wording(pattern: &str) -> Wording {
    let pattern = pattern
        .replace("<name>", "[a-z][a-z0-9_-]*")
        .replace("<slot>", "(?:插槽|步骤|阶段|slots?|steps?)");
    Wording::new(&format!("^(?:{pattern})$"))
}

macro_rules! wordings {
    ($($name:ident = $pattern:expr;)*) => {
        $(static $name: std::sync::LazyLock<harness_core::read::wording::Wording> =
            std::sync::LazyLock::new(|| $crate::planning::flow::rules::wording($pattern));)*
    };
}
pub(super) use wordings;

wordings! {
    CONDITION = r"(?:如果|若|当|(?:if|when|for|если|для) )? *(.*?) *(?:时|的话)?[ ,:]*(?:→|⇒|-+>|=>|则|就| then| то)? *";
    TYPE = r"(?:(?:工作)?类型 *[是为=:]+|(?:the )?(?:work[ _-])?type *(?:is|[=:]+)|тип(?: работы)? *[=:—-]?)? *(.+)";
    INTERFACE = concat!(
        r"(?:影响面)?(?:涉及)? *(?:pkg)? *(?:公开)?接口(?:变更|修改|改动)前?",
        r"|(?:an? |the )?(?:pkg |package )?(?:public )?(?:interface|api) change[sd]?",
        r"|(?:меняется|изменение) (?:публичн[а-я]+ )?интерфейса?",
    );
    KEYWORDS = concat!(
        r"(?:需求(?:描述)?中?(?:包含|含有|提到)(?:关键[词字])?|(?:the )?requirement (?:contains|mentions)(?: the)?(?: keywords?)?",
        r"|требование содержит(?: слово)?)[ :]*(.+)",
    );
    SKIP = r"(?:跳过|去掉|skip |пропустить |пропусти )(?: *the )? *(.+?) *<slot>?(?: *\(.*\))?";
    INSERT_AT = r"在? *(?<anchor><name>) *<slot>? *之?(?<side>[前后])面? *(?:插入|加上|添加) *(?<step>.+)";
    INSERT = concat!(
        r"(?:插入|加上|添加|insert |add |вставить |вставь |добавить |добавь ) *(?:an? |the )?(?<step>.+?)",
        r"(?: (?<side>before|after|перед|после) (?:the )?(?<anchor>[^ ]+)(?: <slot>)?)?",
    );
    BINDING = concat!(
        r"(?<step>.+?)[ ,(]+(?:with |using |使用 *|用 *|绑定 *)?(?:the )?skill[ :=]+(?<skill>[^ ,)]+)",
        r"(?:[ ,]+(?:and |as )?(?:role|角色)[ :=]+(?<role><name>))?\)?",
    );
    MINIMAL = r"(?:使用|use) *(?:the )?(?:/config|minimal|极简) *(?:workflow|流程)(?: *\(.*\))?";
    INIT = r"先?(?:触发|trigger|run) *harness-init(?: first)?(?:[, ]*再进入?流程)?";
}

static OR: LazyLock<Wording> = LazyLock::new(|| Wording::new("或者?|[、,/|]| or | или "));
static AND: LazyLock<Wording> = LazyLock::new(|| Wording::new("和|[、,/+]| and | и "));
static THEN: LazyLock<Wording> =
    LazyLock::new(|| Wording::new("(?:[,;] *(?:并且?|然后|and |then )?| and | и |并且) *"));

#[derive(Debug, PartialEq)]
enum Condition {
    Always,
    Type(Vec<WorkType>),
    InterfaceChange,
    Keyword(Vec<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum SlotAction {
    Skip(Vec<String>),
    Insert(Box<Slot>, Place),
    /// Applies the built-in actions of this work type.
    LikeA(WorkType),
}

/// The facts that a rule's condition is tested against.
pub struct RuleFacts<'a> {
    pub requirement: &'a str,
    pub work_type: WorkType,
    pub changes_interface: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct RuleResult {
    pub rule: String,
    #[serde(flatten)]
    pub outcome: RuleOutcome,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "status", content = "why")]
pub enum RuleOutcome {
    Applied,
    /// Its condition does not hold.
    NotMatched,
    NotApplied(String),
}

/// The flow for this work, and what became of each of the workflow's rules.
pub fn resolve(workflow: &Workflow, facts: &RuleFacts) -> (Flow, Vec<RuleResult>) {
    let mut flow = Flow::new(workflow);
    // This cannot fail: a flow knows the places of all the standard slots.
    let _ = apply(&mut flow, &[SlotAction::LikeA(facts.work_type)]);
    let mut rulings = Vec::new();
    for rule in &workflow.rules {
        let outcome = apply_rule(&mut flow, rule, facts);
        rulings.push(RuleResult {
            rule: rule.clone(),
            outcome,
        });
    }
    (flow, rulings)
}

fn apply_rule(flow: &mut Flow, rule: &str, facts: &RuleFacts) -> RuleOutcome {
    let Some((condition, actions)) = parse(rule) else {
        return RuleOutcome::NotApplied("its wording is not understood".to_owned());
    };
    if !condition.holds(facts) {
        return RuleOutcome::NotMatched;
    }
    match apply(flow, &actions) {
        Ok(()) => RuleOutcome::Applied,
        Err(why) => RuleOutcome::NotApplied(why),
    }
}

/// Applies all of the actions, or none.
pub fn apply(flow: &mut Flow, actions: &[SlotAction]) -> Result<(), String> {
    let mut changed = flow.clone();
    for action in actions {
        match action {
            SlotAction::Skip(names) => names.iter().try_for_each(|name| changed.skip(name))?,
            SlotAction::Insert(slot, place) => changed.insert((**slot).clone(), place)?,
            SlotAction::LikeA(work_type) => apply(&mut changed, &built_in(*work_type))?,
        }
    }
    *flow = changed;
    Ok(())
}

fn built_in(work_type: WorkType) -> Vec<SlotAction> {
    match work_type {
        WorkType::NewFeature => Vec::new(),
        WorkType::Bugfix | WorkType::Refactor => vec![skip(&[PLAN])],
        WorkType::ConfigChange => vec![skip(&[PLAN, IMPLEMENT]), insert_builder_slot("lint")],
        WorkType::DocsOnly => vec![
            skip(&[PLAN, IMPLEMENT, REVIEW]),
            insert_builder_slot("update"),
        ],
        WorkType::DependencyUpgrade => vec![insert_checkpoint(
            "compatibility-check",
            "Check that the new version is compatible",
            Place::Before(PLAN.into()),
        )],
        WorkType::NewModule => vec![insert_checkpoint(
            "harness-init",
            "Describe the new module in its own .harness/context/module.md",
            Place::First,
        )],
        WorkType::NewProject => vec![insert_checkpoint(
            "project-structure",
            "Agree on the project's structure; `harness kickoff` helps",
            Place::First,
        )],
    }
}

fn skip(names: &[&str]) -> SlotAction {
    SlotAction::Skip(names.iter().map(|&name| name.to_owned()).collect())
}

/// Adds a slot where the skipped `implement` slot stood.
fn insert_builder_slot(name: &str) -> SlotAction {
    SlotAction::Insert(
        Slot::work(name, None, BUILDER).into(),
        Place::Before(IMPLEMENT.into()),
    )
}

fn insert_checkpoint(name: &str, message: &str, place: Place) -> SlotAction {
    SlotAction::Insert(Slot::checkpoint(name, message).into(), place)
}

impl Condition {
    fn holds(&self, facts: &RuleFacts) -> bool {
        match self {
            Self::Always => true,
            Self::Type(types) => types.contains(&facts.work_type),
            Self::InterfaceChange => facts.changes_interface,
            Self::Keyword(words) => {
                let requirement = text::narrow(facts.requirement).to_lowercase();
                mentions_any(&requirement, words)
            }
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let text = CONDITION.captures(text)?.group(1);
        if text.is_empty() {
            Some(Self::Always)
        } else if INTERFACE.is_match(text) {
            Some(Self::InterfaceChange)
        } else if let Some(found) = KEYWORDS.captures(text) {
            let words: Vec<String> = OR
                .split(found.group(1))
                .map(|word| unquoted(word).to_lowercase())
                .collect();
            // A quotation mark left inside means that more was said than a list, as in 「a」和「b」.
            let is_list = words
                .iter()
                .all(|word| !word.is_empty() && !word.contains(QUOTES));
            is_list.then_some(Self::Keyword(words))
        } else {
            let names = TYPE.captures(text)?.group(1);
            OR.split(names)
                .map(|name| WorkType::parse(unquoted(name)))
                .collect::<Option<_>>()
                .map(Self::Type)
        }
    }
}

const QUOTES: [char; 11] = ['"', '\'', '`', '「', '」', '“', '”', '‘', '’', '«', '»'];

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(QUOTES)
}

/// The text with plain punctuation and spacing, and without a full stop.
pub(super) fn tidy(text: &str) -> String {
    let text = text::clip(&text::narrow(text).replace('`', ""), usize::MAX);
    let text = if text.starts_with(QUOTES) {
        unquoted(&text)
    } else {
        &text
    };
    text.trim_end_matches(['.', '。', '!', ';']).to_owned()
}

fn parse(rule: &str) -> Option<(Condition, Vec<SlotAction>)> {
    let rule = tidy(rule);
    if rule.chars().count() > MAX_RULE_CHARS {
        return None;
    }
    let splits = rule.char_indices().map(|(at, _)| rule.split_at(at));
    splits
        .filter(|(before, after)| {
            !(before.ends_with(is_word_char) && after.starts_with(is_word_char))
        })
        .find_map(|(before, after)| {
            Some((
                Condition::parse(before)?,
                clauses(after, SlotAction::parse)?,
            ))
        })
}

/// Reads a list of clauses. A piece that is no clause by itself continues the one before, as in
/// "skip a, b".
pub(super) fn clauses<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let separators = THEN.ranges_in(text);
    let mut start = 0;
    let mut found = Vec::new();
    for (nth, separator) in separators.iter().enumerate() {
        let end = separators
            .get(nth + 1)
            .map_or(text.len(), |next| next.start);
        if parse(text[separator.end..end].trim()).is_some() {
            found.push(parse(text[start..separator.start].trim())?);
            start = separator.end;
        }
    }
    found.push(parse(text[start..].trim())?);
    Some(found)
}

impl SlotAction {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if let Some(found) = SKIP.captures(text) {
            return Some(Self::Skip(
                AND.split(found.group(1)).map(slot_name).collect(),
            ));
        }
        if let Some(found) = INSERT_AT.captures(text).or_else(|| INSERT.captures(text)) {
            let anchor = found.name("anchor").map(slot_name);
            let side = found.name("side").map(str::to_lowercase);
            let place = match anchor.zip(side) {
                Some((anchor, side)) if ["前", "before", "перед"].contains(&&*side) => {
                    Place::Before(anchor)
                }
                Some((anchor, _)) => Place::After(anchor),
                None => Place::First,
            };
            return Some(Self::Insert(parse_slot(found.name("step")?)?.into(), place));
        }
        if MINIMAL.is_match(text) {
            return Some(Self::LikeA(WorkType::ConfigChange));
        }
        if INIT.is_match(text) {
            return Some(Self::LikeA(WorkType::NewModule));
        }
        None
    }
}

/// A step that names no skill is a checkpoint.
fn parse_slot(text: &str) -> Option<Slot> {
    let slot = match BINDING.captures(text) {
        Some(found) => {
            let role = found
                .name("role")
                .map_or(BUILDER.to_owned(), str::to_lowercase);
            Slot::work(
                &slot_name(found.name("step")?),
                Some(found.name("skill")?),
                &role,
            )
        }
        None => Slot::checkpoint(&slot_name(text), unquoted(text)),
    };
    (!slot.name.is_empty()).then_some(slot)
}

fn slot_name(text: &str) -> String {
    let text = unquoted(text).to_lowercase();
    if let Some((name, _)) = KNOWN_STEPS
        .iter()
        .find(|(_, words)| mentions_any(&text, words))
    {
        return (*name).to_owned();
    }
    let bare = ["插槽", "检查点", " slot", " step", " checkpoint"]
        .iter()
        .find_map(|kind| text.strip_suffix(kind));
    let words = bare
        .unwrap_or(&text)
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}
