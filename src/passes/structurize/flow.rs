//! Edges that have no target yet, and where their lanes are bound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::{SmallVec, smallvec};

use super::plan::{Edge, Goal, NodeId};

/// A goal, and the position of the unit at which its lanes stop first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop {
    pub position: u32,
    pub goal: Goal,
}

/// A set of stops that gives up the nearest first. Joining moves the smaller set, so all joins
/// together take O(n log n) moves.
#[derive(Clone, Default)]
pub struct Stops {
    /// All but the last, some more than once. Most sets have just one stop, and allocate nothing.
    nearer: BinaryHeap<Reverse<Stop>>,
    last: Option<Stop>,
}

impl Stops {
    pub fn one(stop: Stop) -> Self {
        Self { nearer: BinaryHeap::new(), last: Some(stop) }
    }

    pub fn add(&mut self, stop: Stop) {
        if let Some(last) = self.last.filter(|&last| last != stop) {
            self.nearer.push(Reverse(last.min(stop)));
        }
        self.last = self.last.max(Some(stop));
    }

    fn join(&mut self, mut other: Self) {
        self.nearer.append(&mut other.nearer);
        other.last.into_iter().for_each(|stop| self.add(stop));
    }

    pub fn nearest(&self) -> Option<u32> {
        self.nearer.peek().map(|stop| stop.0).or(self.last).map(|stop| stop.position)
    }

    pub fn are_all_at(&self, position: u32) -> bool {
        self.nearest() == Some(position) && self.last.is_some_and(|last| last.position == position)
    }

    pub fn only_goal(&self) -> Option<Goal> {
        self.last.filter(|_| self.nearer.is_empty()).map(|stop| stop.goal)
    }

    /// Removes the nearest stops. There must be others after them.
    pub fn take_nearest(&mut self) -> Self {
        let (position, mut taken) = (self.nearest(), Self::default());
        while let Some(&Reverse(stop)) = self.nearer.peek().filter(|stop| Some(stop.0.position) == position) {
            self.nearer.pop();
            taken.add(stop);
        }
        taken
    }
}

/// Edges that will all get the same target.
#[derive(Default)]
pub struct Flow {
    pub edges: SmallVec<[Edge; 2]>,
    pub stops: Stops,
    /// The first of several branches that may each leave early by one of these edges. That is valid
    /// only if the target is the merge of a selection around them, which this branch can head.
    pub opener: Option<NodeId>,
}

impl Flow {
    pub fn new(edge: Edge, stops: Stops) -> Self {
        Self { edges: smallvec![edge], stops, opener: None }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn join(&mut self, mut other: Self) {
        if self.edges.len() < other.edges.len() {
            std::mem::swap(&mut self.edges, &mut other.edges);
        }
        self.edges.extend(other.edges);
        self.stops.join(other.stops);
    }

    /// A flow for each edge.
    pub fn split(self) -> Vec<Self> {
        self.edges.iter().map(|&edge| Self::new(edge, self.stops.clone())).collect()
    }
}
