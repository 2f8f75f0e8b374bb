//! A set and a map that are sorted lists. They suit few keys, or keys that come mostly in order.

use std::ops::{Deref, Range};

use super::Bag;

/// The first index below `count` for which `is_before` is false.
fn boundary(count: usize, is_before: &dyn Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = (low + high) / 2;
        if is_before(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// Distinct keys, in order.
pub struct SortedSet<K>(Vec<K>);

impl<K: Ord> SortedSet<K> {
    fn place(&self, key: &K) -> usize {
        boundary(self.0.len(), &|at| self.0[at] < *key)
    }

    /// Whether `key` is new.
    pub fn insert(&mut self, key: K) -> bool {
        let at = self.place(&key);
        let is_new = self.0.get(at) != Some(&key);
        if is_new {
            self.0.insert(at, key);
        }
        is_new
    }

    pub fn remove(&mut self, key: &K) {
        let at = self.place(key);
        if self.0.get(at) == Some(key) {
            self.0.remove(at);
        }
    }

    pub fn range(&self, keys: Range<K>) -> &[K] {
        &self.0[self.place(&keys.start)..self.place(&keys.end)]
    }
}

impl<K> Default for SortedSet<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K> Deref for SortedSet<K> {
    type Target = [K];

    fn deref(&self) -> &[K] {
        &self.0
    }
}

impl<K: Ord> Bag<K> for SortedSet<K> {
    fn put(&mut self, key: K) {
        self.insert(key);
    }
}

/// Values under distinct keys, in the order of the keys.
pub struct SortedMap<K, V>(Vec<(K, V)>);

impl<K: Ord, V> SortedMap<K, V> {
    fn place(&self, key: &K) -> usize {
        boundary(self.0.len(), &|at| self.0[at].0 < *key)
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        match self.0.get(self.place(key)) {
            Some((found, value)) if found == key => Some(value),
            _ => None,
        }
    }

    /// The value under `key`, which starts as the default.
    pub fn entry(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        let at = self.place(&key);
        if self.get(&key).is_none() {
            self.0.insert(at, (key, V::default()));
        }
        &mut self.0[at].1
    }

    pub fn range(&self, keys: Range<K>) -> &[(K, V)] {
        &self.0[self.place(&keys.start)..self.place(&keys.end)]
    }
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> Deref for SortedMap<K, V> {
    type Target = [(K, V)];

    fn deref(&self) -> &[(K, V)] {
        &self.0
    }
}
