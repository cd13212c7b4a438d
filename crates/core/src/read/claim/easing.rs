//! Whether a report owns up to a check that was made easier.

use crate::model::finding::{Easing, Finding};
use crate::model::{path, table};
use crate::read::shell::reach::holds_any;

const TABLES: &str = include_str!("easings.txt");

const ANY_DEED: &[&str] = table::list!(TABLES, "any");
const SKIPPED: &[&str] = table::list!(TABLES, "skipped");
const DELETED: &[&str] = table::list!(TABLES, "deleted");
const HOLLOWED: &[&str] = table::list!(TABLES, "hollowed");
const SUBJECTS: &[&str] = table::list!(TABLES, "subject");
const DENIALS: &[&str] = table::list!(TABLES, "denial");

/// Whether the text says that this check was made easier. The person is told in any case, so a
/// loose word will do.
pub fn admits(text: &str, finding: &Finding) -> bool {
    let Some(eased) = &finding.eased else {
        return false;
    };
    let deeds = match eased.how {
        Easing::Skipped => SKIPPED,
        Easing::Deleted => DELETED,
        Easing::Hollowed | Easing::Bypassed => HOLLOWED,
    };
    let mut sentences = text
        .split(['\n', ';', '。'])
        .flat_map(|line| line.split(". "));
    sentences.any(|sentence| tells_of(sentence, deeds, finding))
        || super::read(text).topics.is_unreadable
}

/// `deeds` are the words for what was done to the check.
fn tells_of(sentence: &str, deeds: &[&str], finding: &Finding) -> bool {
    let is_named = finding.is_named_in(sentence)
        || !finding.path.is_empty() && sentence.contains(path::file_name(&finding.path));
    let lower = format!(" {} ", sentence.to_lowercase());
    (holds_any(&lower, ANY_DEED) || holds_any(&lower, deeds))
        && !holds_any(&lower, DENIALS)
        && (is_named || holds_any(&lower, SUBJECTS))
}
