//! The words of the files that a kickoff writes, in the person's language.

pub struct KickoffWords {
    pub settings: &'static str,
    pub columns: &'static str,
    pub depth: &'static str,
    pub value: &'static str,
    pub goal: &'static str,
    pub rules: &'static str,
}

pub const ENGLISH: KickoffWords = KickoffWords {
    settings: "Session settings",
    columns: "Function | On | Arguments",
    depth: "Depth",
    value: "Value",
    goal: "Goal",
    rules: "# Project Rules\n\nList here what the agent has to keep to in every phase of the work.\n",
};

pub const RUSSIAN: KickoffWords = KickoffWords {
    settings: "Параметры сессии",
    columns: "Функция | Вкл | Аргументы",
    depth: "Глубина проработки",
    value: "Значение",
    goal: "Цель",
    rules: "# Правила проекта\n\nПеречислите здесь, что агент обязан соблюдать на каждом этапе работы.\n",
};

/// Picks the language of the goal, or of the locale if there is no goal. Russian text borrows many
/// English names, so a third of Russian words is enough.
pub fn of(goal: &str, locale: &str) -> &'static KickoffWords {
    let words: Vec<&str> = goal
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic))
        .collect();
    let russian = words
        .iter()
        .filter(|word| word.contains(|c| ('А'..='я').contains(&c)))
        .count();
    let is_russian = match words.len() {
        0 => locale.starts_with("ru"),
        all => russian * 3 >= all,
    };
    if is_russian { &RUSSIAN } else { &ENGLISH }
}
