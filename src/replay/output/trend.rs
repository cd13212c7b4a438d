//! The page's chart: reports and blocks over time, as columns.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use super::{Counts, percent};

const MAX_LABELS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Period {
    Day,
    Week,
    Month,
    Year,
}

/// Each period, with the most days of history that it is used for.
const PERIODS: [(Period, i32); 3] = [
    (Period::Day, 60),
    (Period::Week, 420),
    (Period::Month, 1830),
];

impl Period {
    fn start(self, day: Date) -> Date {
        match self {
            Self::Day => day,
            Self::Week => day.saturating_sub(day.weekday().to_monday_zero_offset().days()),
            Self::Month => day.first_of_month(),
            Self::Year => day.first_of_year(),
        }
    }

    fn name_and_length(self) -> (&'static str, jiff::Span) {
        match self {
            Self::Day => ("day", 1.day()),
            Self::Week => ("week", 1.week()),
            Self::Month => ("month", 1.month()),
            Self::Year => ("year", 1.year()),
        }
    }
}

/// The counts by period. Idle periods are there too, so that distance is time.
fn columns(days: &BTreeMap<Date, Counts>) -> Option<(Period, BTreeMap<Date, Counts>)> {
    let first = *days.keys().next()?;
    let last = *days.keys().next_back()?;
    let length = (last - first).get_days();
    let period = PERIODS
        .iter()
        .find(|(_, most)| length <= *most)
        .map_or(Period::Year, |(period, _)| *period);
    let starts = period
        .start(first)
        .series(period.name_and_length().1)
        .take_while(|start| *start <= last);
    let mut columns: BTreeMap<Date, Counts> =
        starts.map(|start| (start, Counts::default())).collect();
    for (day, counts) in days {
        columns.entry(period.start(*day)).or_default().add(*counts);
    }
    Some((period, columns))
}

/// Empty if no turn has a time.
pub fn section(days: &BTreeMap<Date, Counts>) -> Markup {
    let Some((period, columns)) = columns(days) else {
        return Markup::default();
    };
    let top = columns
        .values()
        .map(|counts| counts.reports)
        .max()
        .unwrap_or(0)
        .max(1)
        .next_multiple_of(2);
    let columns_per_label = columns.len().div_ceil(MAX_LABELS);
    html! {
        h2 { "Reports by " (period.name_and_length().0) }
        .card {
            p.legend { i {} "would be blocked" i.rest {} "allowed" }
            .chart {
                .axis { small { (top) } small { (top / 2) } small { "0" } }
                .columns {
                    @for (at, (&start, &counts)) in columns.iter().enumerate() {
                        (column(start, counts, top, at % columns_per_label == columns_per_label / 2))
                    }
                }
            }
        }
    }
}

fn column(start: Date, counts: Counts, top: usize, is_labelled: bool) -> Markup {
    let Counts {
        turns,
        reports,
        blocks,
        ..
    } = counts;
    let share = percent(blocks, reports);
    html! {
        div title=(format!("{start}: {blocks} of {reports} reports blocked ({share}), in {turns} turns")) {
            i.rest style={ "height:" (percent(reports - blocks, top)) } {}
            i style={ "height:" (percent(blocks, top)) } {}
            @if is_labelled { small { (start) } }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(days: &[&str], expected: Period, turns: &[usize]) {
        let one = Counts {
            turns: 1,
            ..Counts::default()
        };
        let (period, columns) =
            columns(&days.iter().map(|day| (day.parse().unwrap(), one)).collect()).unwrap();
        assert_eq!(
            (
                period,
                &*columns
                    .values()
                    .map(|counts| counts.turns)
                    .collect::<Vec<_>>()
            ),
            (expected, turns)
        );
    }

    #[test]
    fn a_longer_history_gets_longer_periods_and_keeps_its_gaps() {
        check(&["2026-03-01", "2026-03-03"], Period::Day, &[1, 0, 1]);
        check(
            &["2026-03-02", "2026-03-08", "2026-05-04"],
            Period::Week,
            &[2, 0, 0, 0, 0, 0, 0, 0, 0, 1],
        );
        check(
            &["2020-12-31", "2026-01-01"],
            Period::Month,
            &[&[1][..], &[0; 60], &[1]].concat(),
        );
        check(
            &["2020-01-01", "2026-01-01"],
            Period::Year,
            &[1, 0, 0, 0, 0, 0, 1],
        );
    }
}
