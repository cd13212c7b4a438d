//! Guesses the session's role from the words of its first prompt.

#[cfg(test)]
mod tests;

use super::prompt::is_cyrillic;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Admin,
    Qa,
    Analyst,
    Dev,
}

/// The first role with a match wins. A space stands for the edge of a word, so that English keywords are
/// whole words, while Russian stems and Chinese words match anywhere.
#[rustfmt::skip]
const KEYWORDS: [(Role, &[&str]); 4] = [
    (Role::Admin, &[
        "гант", "спринт", " джир",
        " jira ", " gantt ", " sprint ", " sprints ",
        "甘特", "冲刺", "迭代计划",
    ]),
    (Role::Qa, &[
        "стенд", "прогон", "скриншот", "макет",
        " staging ", " test stand ", " test bench ", " test environment ", " test run ", " test runs ",
        " screenshot ", " screenshots ", " mockup ", " mockups ", " mock up ", " mock ups ",
        "测试环境", "预发环境", "回归测试", "截图", "截屏", "设计稿", "原型图",
    ]),
    (Role::Analyst, &[
        " тз", " чтз ", "спека", " спеки ", " спеке ", " спеку ", " спекой ", "спецификаци", "методик",
        " oq ", " oqs ", " open question ", " open questions ", " spec ", " specs ", " specification ",
        " specifications ", " requirements ", " methodology ",
        "需求文档", "需求分析", "需求说明", "规格", "方法论", "待定问题",
    ]),
    (Role::Dev, &[
        "срез", "тест", "протести", "миграци",
        " issue ", " issues ", " pr ", " prs ", " pull request ", " pull requests ", " slice ", " test ",
        " tests ", " testing ", " migration ", " migrations ",
        "测试", "单测", "迁移", "拉取请求", "合并请求",
    ]),
];

/// Counter-signals: a keyword does not count where it is part of one of these.
#[rustfmt::skip]
const LOOK_ALIKES: &[&str] = &[
    "элегант", "гигант", "экстравагант", "интригант", "аррогант", "бригантин", "гаргант", "гантел", "спринтер",
    "стендап", "стендал",
    "испека", "спекан", "спекат", "спекае", "спекаю",
    "протест", "аттест", "контест", "тестостерон", " тесто ", " тесть ", " тестя ", " тестю ", " тестем ",
    "иммиграци", "эмиграци", "срезат", "срезал", "срезан",
    " staging area ", " requirements txt ", " requirements dev ", " spec ts ", " spec tsx ", " spec js ",
    " spec jsx ", " spec rb ",
];

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Qa => "qa",
            Self::Analyst => "analyst",
            Self::Dev => "dev",
        }
    }
}

pub fn detect(prompt: &str) -> Option<Role> {
    let words = spaced(prompt);
    let found = KEYWORDS.iter().find(|(_, keywords)| keywords.iter().any(|keyword| holds(&words, keyword)));
    found.map(|(role, _)| *role)
}

/// Whether the prompt calls the `role` skill itself, which leaves nothing to hint at.
pub fn is_chosen(prompt: &str) -> bool {
    matches!(prompt.split_whitespace().next(), Some("/role" | "/harness:role"))
}

fn holds(words: &str, keyword: &str) -> bool {
    words.match_indices(keyword).any(|(at, _)| {
        let covers = |look_alike: &&str| {
            let start = look_alike.find(keyword).and_then(|offset| at.checked_sub(offset));
            start.and_then(|start| words.get(start..)).is_some_and(|rest| rest.starts_with(look_alike))
        };
        !LOOK_ALIKES.iter().any(covers)
    })
}

/// The letters in lower case, with one space around each word. A change of script also ends a word, as in `提交PR`.
fn spaced(text: &str) -> String {
    let script = |c: char| c.is_alphabetic().then(|| (is_cyrillic(c), c >= '\u{2E80}'));
    let (mut words, mut previous) = (String::from(" "), None);
    for c in text.chars().flat_map(char::to_lowercase).chain([' ']) {
        let current = script(c);
        if previous.is_some() && current != previous {
            words.push(' ');
        }
        words.extend(current.map(|_| c));
        previous = current;
    }
    words
}
