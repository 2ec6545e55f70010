//! An ordered map whose copies share what neither has changed, and can be compared in time
//! proportional to their difference. It is a big-endian Patricia tree (Okasaki and Gill, "Fast
//! Mergeable Integer Maps"), so no recursion here is deeper than 64.

use std::ops::RangeInclusive;
use std::rc::Rc;

#[derive(Clone)]
pub struct SharedMap<V>(Option<Rc<Trie<V>>>);

#[derive(Clone)]
enum Trie<V> {
    Leaf(u64, V),
    /// All keys have the bits of `prefix` above `bit`, and that bit picks the child.
    Branch {
        prefix: u64,
        bit: u64,
        children: [Rc<Trie<V>>; 2],
    },
}

impl<V> Default for SharedMap<V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<V: Copy + PartialEq> SharedMap<V> {
    pub fn insert(&mut self, key: u64, value: V) {
        match &mut self.0 {
            Some(root) => Trie::insert(root, key, value),
            None => self.0 = Some(Rc::new(Trie::Leaf(key, value))),
        }
    }

    pub fn get(&self, key: u64) -> Option<V> {
        let mut node = self.0.as_deref()?;
        loop {
            match node {
                Trie::Leaf(found, value) => return (*found == key).then_some(*value),
                Trie::Branch { bit, children, .. } => node = &children[usize::from(key & bit != 0)],
            }
        }
    }

    pub fn remove(&mut self, keys: RangeInclusive<u64>) {
        // Without this test, the way to keys that are not there would be copied.
        if self.last_in(keys.clone()).is_some()
            && self.0.as_mut().is_some_and(|root| Trie::remove(root, &keys))
        {
            self.0 = None;
        }
    }

    /// In rising order.
    pub fn for_each_in(&self, keys: RangeInclusive<u64>, mut visit: impl FnMut(u64, V)) {
        self.0.iter().for_each(|root| root.for_each_in(&keys, &mut visit));
    }

    /// The entry with the highest of these keys.
    pub fn last_in(&self, keys: RangeInclusive<u64>) -> Option<V> {
        self.0.as_ref()?.last_in(&keys)
    }

    /// The entries that `other` lacks, or has with another value.
    pub fn not_in(&self, other: &Self) -> Vec<(u64, V)> {
        let mut entries = Vec::new();
        self.0.iter().for_each(|root| Trie::not_in(root, other.0.as_ref(), &mut entries));
        entries
    }
}

impl<V: Copy + PartialEq> Trie<V> {
    /// The keys that can be under this node.
    fn span(&self) -> (u64, u64) {
        match *self {
            Self::Leaf(key, _) => (key, key),
            Self::Branch { prefix, bit, .. } => (prefix, prefix | bit | (bit - 1)),
        }
    }

    fn meets(&self, keys: &RangeInclusive<u64>) -> bool {
        let (low, high) = self.span();
        low <= *keys.end() && *keys.start() <= high
    }

    fn insert(node: &mut Rc<Self>, key: u64, value: V) {
        if node.meets(&(key..=key)) {
            return match Rc::make_mut(node) {
                Self::Leaf(_, old) => *old = value,
                Self::Branch { bit, children, .. } => {
                    Self::insert(&mut children[usize::from(key & *bit != 0)], key, value)
                }
            };
        }
        let bit = 1 << (key ^ node.span().0).ilog2();
        let mut children = [node.clone(), Rc::new(Self::Leaf(key, value))];
        if key & bit == 0 {
            children.reverse();
        }
        *node = Rc::new(Self::Branch { prefix: key & !(bit | (bit - 1)), bit, children });
    }

    /// Returns whether nothing is left of the node.
    fn remove(node: &mut Rc<Self>, keys: &RangeInclusive<u64>) -> bool {
        let (low, high) = node.span();
        if !node.meets(keys) || (keys.contains(&low) && keys.contains(&high)) {
            return node.meets(keys);
        }
        let Self::Branch { children, .. } = Rc::make_mut(node) else { return false };
        match children.each_mut().map(|child| Self::remove(child, keys)) {
            [true, true] => return true,
            [false, false] => {}
            [first_is_gone, _] => *node = children[usize::from(first_is_gone)].clone(),
        }
        false
    }

    fn for_each_in(&self, keys: &RangeInclusive<u64>, visit: &mut impl FnMut(u64, V)) {
        match self {
            _ if !self.meets(keys) => {}
            Self::Leaf(key, value) => visit(*key, *value),
            Self::Branch { children, .. } => children.iter().for_each(|child| child.for_each_in(keys, visit)),
        }
    }

    fn last_in(&self, keys: &RangeInclusive<u64>) -> Option<V> {
        match self {
            _ if !self.meets(keys) => None,
            Self::Leaf(_, value) => Some(*value),
            Self::Branch { children, .. } => children[1].last_in(keys).or_else(|| children[0].last_in(keys)),
        }
    }

    fn not_in(node: &Rc<Self>, mut other: Option<&Rc<Self>>, entries: &mut Vec<(u64, V)>) {
        let (low, high) = node.span();
        while let Some(Self::Branch { bit, children, .. }) = other.map(Rc::as_ref)
            && *bit > high - low
        {
            other = Some(&children[usize::from(low & bit != 0)]);
        }
        match (&**node, other.map(Rc::as_ref)) {
            _ if other.is_some_and(|other| Rc::ptr_eq(node, other)) => {}
            (Self::Leaf(key, value), Some(Self::Leaf(other_key, other_value)))
                if (key, value) == (other_key, other_value) => {}
            (Self::Leaf(key, value), _) => entries.push((*key, *value)),
            (Self::Branch { children, .. }, _) => {
                children.iter().for_each(|child| Self::not_in(child, other, entries))
            }
        }
    }
}
