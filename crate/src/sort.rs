//! Stable sorts that share one copy of the standard library's.
//!
//! Each use of `slice::sort` with another type or closure compiles to some 8 kB of its own, which
//! together were an eighth of the wasm. These sort positions instead, and then move the items.

use std::cmp::Ordering;

pub(crate) trait SharedSort<T> {
    fn shared_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Works out each key once.
    fn shared_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn shared_sort(&mut self)
    where
        T: Ord,
    {
        self.shared_sort_by(T::cmp);
    }
}

impl<T> SharedSort<T> for [T] {
    fn shared_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps(self.len(), &|one, other| compare(&self[one], &self[other]));
        apply(self, swaps);
    }

    fn shared_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            apply(self, swaps(keys.len(), &|one, other| keys[one].cmp(&keys[other])));
        }
    }
}

fn apply<T>(items: &mut [T], swaps: Vec<usize>) {
    for (position, &other) in swaps.iter().enumerate() {
        items.swap(position, other);
    }
}

/// For each position in turn, the one to swap it with. Empty if the items are in order.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|position| compare(position - 1, position).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&one, &other| compare(one, other));
    for position in 0..count {
        // An item that stood at an earlier position has been swapped on from there.
        while sources[position] < position {
            sources[position] = sources[sources[position]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::SharedSort;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let items: Vec<_> = (0..count).map(|position| (random.u8(..20), position)).collect();
            let [mut expected, mut by_key, mut by_comparing] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            by_key.shared_sort_by_key(|item| item.0);
            by_comparing.shared_sort_by(|one, other| one.0.cmp(&other.0));
            assert_eq!((&by_key, &by_comparing), (&expected, &expected));
        }
    }
}
