use super::Role::{Admin, Analyst, Dev, Qa};
use super::*;

#[track_caller]
fn check(expected: Option<Role>, prompts: &[&str]) {
    for prompt in prompts {
        assert_eq!(detect(prompt), expected, "{prompt}");
    }
}

#[test]
fn russian_keywords_match_inside_inflected_words() {
    check(Some(Admin), &["Обнови диаграмму Ганта", "что в спринте?"]);
    check(
        Some(Qa),
        &[
            "Что лежит на СТЕНДЕ",
            "после прогона",
            "сверь с макетом",
            "пришли скриншоты",
        ],
    );
    check(
        Some(Analyst),
        &["Напиши ТЗ.", "допиши спеку", "по методике", "закрой OQ-12"],
    );
    check(
        Some(Dev),
        &[
            "добавь автотесты",
            "протестируй это",
            "накати миграцию",
            "следующий срез",
            "два PRа",
        ],
    );
}

#[test]
fn english_keywords_are_whole_words() {
    check(Some(Admin), &["Update JIRA-12", "plan the sprint"]);
    check(
        Some(Qa),
        &[
            "take a screenshot",
            "compare with the mock-up",
            "start a test run",
        ],
    );
    check(
        Some(Analyst),
        &["Write the spec", "list the open questions"],
    );
    check(
        Some(Dev),
        &["review PR#7", "Fix the failing test", "close the issue"],
    );
    check(
        None,
        &[
            "the proprietor",
            "the latest contest",
            "sprintf",
            "a special tissue",
            "prêt",
            "a colloquy",
        ],
    );
}

#[test]
fn chinese_keywords_need_no_spaces() {
    check(Some(Admin), &["更新甘特图"]);
    check(Some(Qa), &["看看测试环境"]);
    check(Some(Analyst), &["写需求文档"]);
    check(Some(Dev), &["修复测试", "提交PR吧"]);
    check(None, &["你好"]);
}

#[test]
fn a_role_that_opens_the_prompt_wins_over_keywords() {
    check(Some(Qa), &["Role: qa", "Act as a tester. Plan the sprint"]);
    check(Some(Analyst), &["As an analyst, sum it up", "Ты аналитик"]);
    check(Some(Dev), &["You are a developer"]);
    check(Some(Admin), &["Роль: admin"]);
    check(
        None,
        &[
            "As an admin, I cannot log in",
            "give the user the role admin",
            "add it as a dev dependency",
            "As before",
        ],
    );
}

#[test]
fn the_earlier_role_wins_wherever_its_word_stands() {
    check(Some(Admin), &["тест, ТЗ, стенд, спринт"]);
    check(Some(Qa), &["тест, ТЗ, стенд"]);
    check(Some(Analyst), &["тест, ТЗ"]);
}

#[test]
fn a_word_that_merely_contains_a_keyword_is_none() {
    check(
        None,
        &[
            "элегантный гигант",
            "оставь отзыв",
            "это протест",
            "аттестация",
            "замеси тесто",
            "стендап",
        ],
    );
    check(
        None,
        &[
            "иммиграция",
            "bump requirements.txt",
            "rename app.spec.ts",
            "clear the staging area",
        ],
    );
    check(Some(Dev), &["элегантный тест", "протест против тестов"]);
}

#[test]
fn every_look_alike_holds_a_keyword_and_silences_it() {
    for look_alike in LOOK_ALIKES {
        let mut keywords = KEYWORDS.iter().flat_map(|(_, keywords)| *keywords);
        assert!(
            keywords.any(|keyword| look_alike.contains(keyword)),
            "{look_alike}"
        );
        check(None, &[look_alike]);
    }
}
