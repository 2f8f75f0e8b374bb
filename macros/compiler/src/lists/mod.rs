//! Stands in for the parts of `std` that are slow to compile.
//!
//! Every user builds this crate. `collect`, `extend`, `sort` and the B-trees are tuned for optimised
//! builds, and each use with new types compiles dozens of functions. These compile two or three.

mod sorted;

pub use sorted::{SortedMap, SortedSet};

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

/// A collection that [`Gather`] can fill.
pub trait Bag<T>: Default {
    /// Adds one item.
    fn put(&mut self, item: T);

    /// As `extend`.
    fn put_all(&mut self, items: impl IntoIterator<Item = T>) {
        for item in items {
            self.put(item);
        }
    }
}

impl<T> Bag<T> for Vec<T> {
    fn put(&mut self, item: T) {
        self.push(item);
    }
}

impl<A, B> Bag<(A, B)> for (Vec<A>, Vec<B>) {
    fn put(&mut self, (first, second): (A, B)) {
        self.0.push(first);
        self.1.push(second);
    }
}

impl Bag<char> for String {
    fn put(&mut self, item: char) {
        self.push(item);
    }
}

impl<T: Eq + Hash> Bag<T> for HashSet<T> {
    fn put(&mut self, item: T) {
        self.insert(item);
    }
}

impl<K: Eq + Hash, V> Bag<(K, V)> for HashMap<K, V> {
    fn put(&mut self, (key, value): (K, V)) {
        self.insert(key, value);
    }
}

impl<K: Ord, V> Bag<(K, V)> for BTreeMap<K, V> {
    fn put(&mut self, (key, value): (K, V)) {
        self.insert(key, value);
    }
}

/// Iterators that fill a [`Bag`].
pub trait Gather: Iterator + Sized {
    /// As `collect` or `unzip`.
    fn gather<B: Bag<Self::Item>>(self) -> B {
        let mut bag = B::default();
        for item in self {
            bag.put(item);
        }
        bag
    }
}

impl<I: Iterator> Gather for I {}

/// As `splice`.
pub fn replace<T>(items: &mut Vec<T>, range: Range<usize>, mut with: Vec<T>) {
    let mut after = items.split_off(range.end);
    items.truncate(range.start);
    items.append(&mut with);
    items.append(&mut after);
}

/// As `sort_by_key`: items with equal keys keep their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let swaps = swaps(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b])));
    for (at, &other) in swaps.iter().enumerate() {
        items.swap(at, other);
    }
}

/// Sorts `items` and drops the repeats.
pub fn sort_unique<T: Ord + Copy>(items: &mut Vec<T>) {
    sort_by_key(items, |&item| item);
    items.dedup();
}

/// For each place in turn, the place to swap it with, so that `count` items end up sorted.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).gather();
    let (mut place_of, mut item_at) = (order.clone(), order.clone());
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    for (at, wanted) in order.iter_mut().enumerate() {
        let (from, displaced) = (place_of[*wanted], item_at[at]);
        (place_of[displaced], item_at[from], *wanted) = (from, displaced, from);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_agrees_with_the_standard_library() {
        for count in 0..60 {
            let mut ours: Vec<(usize, usize)> =
                (0..count).map(|at| (at * at * 7 % 11, at)).gather();
            let mut theirs = ours.clone();
            sort_by_key(&mut ours, |item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }

    #[test]
    fn sets_and_maps_keep_each_key_once_and_in_order() {
        let mut set: SortedSet<u8> = [5, 1, 5, 3].into_iter().gather();
        assert!(set.insert(2) && !set.insert(3));
        set.remove(&1);
        set.remove(&4);
        assert_eq!(set[..], [2, 3, 5]);
        assert_eq!(set.range(3..5), [3]);

        let mut map: SortedMap<u8, Vec<char>> = SortedMap::default();
        for (key, letter) in [(4, 'a'), (1, 'b'), (4, 'c')] {
            map.entry(key).push(letter);
        }
        assert_eq!(map[..], [(1, vec!['b']), (4, vec!['a', 'c'])]);
        assert_eq!((map.get(&1), map.get(&2)), (Some(&vec!['b']), None));
    }
}
