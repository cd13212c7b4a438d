//! Work on every core. Each use of a parallel iterator compiles `rayon`'s machinery anew, so the
//! jobs here share one.

use rayon::prelude::*;

/// Less input than this does not repay the start of threads.
const LARGE_BYTES: usize = 256 * 1024;

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

fn run(jobs: Vec<Job>) {
    jobs.into_par_iter().for_each(|job| job());
}

/// The result of `work` on each item, in the order of the items.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let items: Vec<I> = items.into_iter().collect();
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    let mut results: Vec<Option<T>> = Vec::new();
    results.resize_with(items.len(), || None);
    let work = &work;
    let mut jobs: Vec<Job> = Vec::new();
    for (item, result) in items.into_iter().zip(&mut results) {
        jobs.push(Box::new(move || *result = Some(work(item))));
    }
    run(jobs);
    results.into_iter().flatten().collect()
}

/// As [`map`], without the items for which `work` gives `None`.
pub fn filter_map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Option<T> + Sync,
) -> Vec<T> {
    map(items, work).into_iter().flatten().collect()
}

/// As [`map`], but on this thread alone unless the items hold many `bytes` in all.
pub fn map_if_large<I: Send, T: Send>(
    items: Vec<I>,
    bytes: usize,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    if bytes > LARGE_BYTES {
        return map(items, work);
    }
    items.into_iter().map(work).collect()
}

/// The result of `work` on two items of about so many `bytes` each.
pub fn both_if_large<I: Send, T: Send>(
    first: I,
    second: I,
    bytes: usize,
    work: impl Fn(I) -> T + Sync,
) -> (T, T) {
    if bytes <= LARGE_BYTES {
        return (work(first), work(second));
    }
    let Ok([first, second]) = <[T; 2]>::try_from(map([first, second], work)) else {
        unreachable!("each item has one result");
    };
    (first, second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let doubled: Vec<usize> = (0..1000).map(|number| number * 2).collect();
        assert_eq!(map(0..1000, |number| number * 2), doubled);
        let even = filter_map(0..2000, |number| (number % 2 == 0).then_some(number));
        assert_eq!(even, doubled);
        for bytes in [0, usize::MAX] {
            assert_eq!(both_if_large("a", "bc", bytes, str::len), (1, 2));
        }
    }
}
