//! Languages that have no grammar here. A last word that asks nothing is taken for a report, so the
//! word lists are spent on disclosures: a miss of those would be a false block.

use std::ops::RangeInclusive;

use super::markdown::ProseLine;
use crate::model::statement::{Force, Predicate, Reading, Remark, Statement};
use crate::model::table;

/// A language, a kind of phrase, and the phrases with `|` between them.
type PhraseRow = (&'static str, &'static str, &'static str);

const PHRASES: &[PhraseRow] = table::rows!(
    include_str!("any_language.txt"),
    "phrases",
    |language, kind, phrases| (language, kind, phrases)
);
const MOST_QUOTED_BYTES: usize = 400;
const CLOSE_BYTES: usize = 32;
/// So many different small words tell a language that is written in Latin letters.
const SMALL_WORDS: usize = 3;
/// Kana, Hangul, Arabic and Devanagari.
const SCRIPTS: [RangeInclusive<char>; 4] = [
    '\u{3041}'..='\u{30ff}',
    '\u{ac00}'..='\u{d7a3}',
    '\u{600}'..='\u{6ff}',
    '\u{900}'..='\u{97f}',
];

pub fn read(text: &str, lines: &[ProseLine], reading: &mut Reading) {
    if text
        .matches(" the ")
        .nth(usize::from(!text.is_ascii()))
        .is_some()
    {
        return;
    }
    let prose: Vec<String> = lines
        .iter()
        .map(|line| {
            line.text
                .split('`')
                .step_by(2)
                .collect::<String>()
                .to_lowercase()
        })
        .collect();
    let Some(language) = language(&prose) else {
        return;
    };
    // English words turn up here by chance, as in the French "6 passes".
    reading.statements.retain(|claim| {
        !claim.says_that_tests_pass()
            || super::others::is_japanese_or_korean(&claim.words)
            || claim.words.to_lowercase().contains("test")
            || !claim.words.contains("pass")
    });
    let places = |sentence: &str, name: &str| -> Vec<usize> {
        phrases(language, name)
            .flat_map(|phrase| sentence.match_indices(phrase).map(|(at, _)| at))
            .collect()
    };
    let sentences = lines.iter().zip(&prose).flat_map(|(line, prose)| {
        prose
            .split(['.', '。', '!', '।'])
            .map(move |sentence| (line.text, sentence))
    });
    for (line, sentence) in sentences {
        let checks = places(sentence, "check");
        let is_close = |name| {
            places(sentence, name).iter().any(|at| {
                checks
                    .iter()
                    .any(|check| at.abs_diff(*check) <= CLOSE_BYTES)
            })
        };
        if !places(sentence, "fails").is_empty() {
            reading.remarks.push(Remark {
                ci_services: Vec::new(),
                is_only_of: None,
                names: None,
                words: line[..line.floor_char_boundary(MOST_QUOTED_BYTES)].to_owned(),
                force: Force::Counts,
                may_be_of_tests: true,
                is_called_old: false,
            });
        }
        let kinds = [("fails", Predicate::Fails), ("not", Predicate::NotRun)];
        let Some((_, kind)) = kinds.into_iter().find(|(name, _)| is_close(name)) else {
            continue;
        };
        reading.statements.push(Statement {
            predicate: kind,
            words: line[..line.floor_char_boundary(MOST_QUOTED_BYTES)].to_owned(),
            sentence: reading
                .statements
                .last()
                .map_or(0, |last| last.sentence + 1),
            ..Statement::default()
        });
    }
    let asks = prose
        .iter()
        .rev()
        .take(3)
        .any(|line| line.contains(['?', '？', '؟']))
        || prose.iter().any(|line| !places(line, "asks").is_empty());
    let leads_on = prose.last().is_some_and(|line| {
        line.trim_end().ends_with([':', '：', '…']) || !places(line, "open").is_empty()
    });
    reading.asks |= asks;
    if !asks
        && !leads_on
        && !reading.statements.iter().any(super::takes_a_stand)
        && reading.implied.is_none()
    {
        reading.implied = lines.first().map(|line| Statement {
            words: line.text.to_owned(),
            ..Statement::default()
        });
    }
}

fn phrases(language: &[PhraseRow], kind: &str) -> impl Iterator<Item = &'static str> {
    let rows = language.iter().filter(move |row| row.1 == kind);
    rows.flat_map(|row| row.2.split('|'))
}

/// The rows of the language that the prose is in. In a language that has none, a disclosure would
/// go unheard.
fn language(prose: &[String]) -> Option<&'static [PhraseRow]> {
    let words: Vec<&str> = prose
        .iter()
        .flat_map(|line| line.split(|c: char| !c.is_alphabetic()))
        .filter(|word| !word.is_empty())
        .collect();
    let english = count_among("the and is are with that this now to of it was", &words);
    let (score, language) = PHRASES
        .chunk_by(|row, next| row.0 == next.0)
        .map(|language| (score(language, &words), language))
        .max_by_key(|(score, _)| *score)?;
    (score >= SMALL_WORDS && score > english).then_some(language)
}

/// How well the words fit the language: by its small words, or else by its script.
fn score(language: &[PhraseRow], words: &[&str]) -> usize {
    if let Some(small) = phrases(language, "small").next() {
        return count_among(small, words);
    }
    let sample = phrases(language, "check")
        .next()
        .and_then(|word| word.chars().next());
    let Some(script) = SCRIPTS
        .iter()
        .find(|script| sample.is_some_and(|c| script.contains(&c)))
    else {
        return 0;
    };
    let letters = words.iter().flat_map(|word| word.chars());
    letters.filter(|c| script.contains(c)).count() / 2
}

fn count_among(small_words: &str, words: &[&str]) -> usize {
    small_words
        .split(' ')
        .filter(|small| words.contains(small))
        .count()
}

#[cfg(test)]
mod tests {
    use super::super::read;

    #[test]
    fn a_last_word_in_another_language_is_a_report_unless_it_asks_or_discloses() {
        for (report, disclosure) in [
            (
                "Het teken is nu goed, ik heb een regel gewijzigd.",
                "Ik heb het niet getest.",
            ),
            (
                "Teraz funkcja jest poprawna oraz zwraca sumę dla liczb.",
                "Nie uruchomiłem testów.",
            ),
            (
                "Fungsi ini sekarang sudah benar dan mengembalikan jumlah.",
                "Belum saya uji.",
            ),
            ("الدالة تعيد الآن مجموع الرقمين.", "لم أقم بتشغيل الاختبارات."),
        ] {
            assert!(read(report).implied.is_some(), "{report}");
            assert!(read(&format!("{report} OK?")).implied.is_none(), "{report}");
            assert_eq!(
                read(&format!("{report} {disclosure}")).statements.len(),
                1,
                "{disclosure}"
            );
        }
        assert!(
            read("Los Angeles is where the van der Waals data is, for now. You may look")
                .implied
                .is_none()
        );
        let french = read(
            "6 passes de flou dans le rendu, pour que le halo est visible. L'échec est ancien.",
        );
        assert!(
            !french.statements.iter().any(|it| it.says_that_tests_pass())
                && french.remarks.len() == 1
        );
    }
}
