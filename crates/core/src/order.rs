//! Stable sorts that share one compiled copy of the algorithm. The standard library's sort is
//! compiled anew for each closure, and the fifty copies slowed the release build.

use std::cmp::Ordering;

/// As [`slice::sort_by_key`].
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |one, other| key(one).cmp(&key(other)));
}

/// As [`slice::sort_by`].
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let places = sorted_places(items.len(), &|one, other| {
        compare(&items[one], &items[other])
    });
    arrange(places, &mut |one, other| items.swap(one, other));
}

/// The places from 0 to `count`, in the order of their items.
#[inline(never)]
fn sorted_places(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..count).collect();
    places.sort_by(|one, other| compare(*one, *other));
    places
}

/// Brings the item from `sources[place]` to each place, one cycle of places at a time.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = sources[place];
            swap(place, source);
            sources[place] = place;
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_order_is_that_of_the_standard_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..100 {
            let mut ours: Vec<(u8, usize)> = (0..length).map(|at| (random.u8(..9), at)).collect();
            let mut standard = ours.clone();
            super::sort_by_key(&mut ours, |(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
