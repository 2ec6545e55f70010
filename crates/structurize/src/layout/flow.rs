//! Edges whose target is not decided yet.
//!
//! Layout works from the inside out. An edge that leaves the subtree being laid out cannot be connected until
//! the construct around that subtree has a merge. Until then it is part of a [`Flow`], which also records
//! the [`Route`]s of the lanes that take it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::{SmallVec, smallvec};

use crate::plan::{Destination, Edge, NodeId};

/// Where some lanes are going.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    /// The region that they must enter next, by its position in the preorder of the placement.
    pub position: u32,
    /// The block that they must run next. It differs from the region for a latch or an irreducible loop.
    pub destination: Destination,
}

/// A priority queue of routes, nearest position first. Joining two moves the smaller into the larger, so
/// all joins together take O(n log n) moves.
#[derive(Clone, Default)]
pub struct Routes {
    /// All but the farthest, some more than once. Most flows have one route, and so allocate nothing.
    nearer: BinaryHeap<Reverse<Route>>,
    /// The farthest.
    last: Option<Route>,
}

impl Routes {
    pub fn one(route: Route) -> Self {
        Self { nearer: BinaryHeap::new(), last: Some(route) }
    }

    pub fn add(&mut self, route: Route) {
        if let Some(last) = self.last.filter(|&last| last != route) {
            self.nearer.push(Reverse(last.min(route)));
        }
        self.last = self.last.max(Some(route));
    }

    fn join(&mut self, mut other: Self) {
        self.nearer.append(&mut other.nearer);
        other.last.into_iter().for_each(|route| self.add(route));
    }

    pub fn nearest(&self) -> Option<u32> {
        self.nearer.peek().map(|route| route.0).or(self.last).map(|route| route.position)
    }

    pub fn are_all_at(&self, position: u32) -> bool {
        self.nearest() == Some(position) && self.last.is_some_and(|last| last.position == position)
    }

    pub fn only_destination(&self) -> Option<Destination> {
        self.last.filter(|_| self.nearer.is_empty()).map(|route| route.destination)
    }

    /// Removes the routes with the nearest position. There must be a farther one.
    pub fn take_nearest(&mut self) -> Self {
        debug_assert!(self.nearest().is_some_and(|nearest| !self.are_all_at(nearest)));
        let (position, mut taken) = (self.nearest(), Self::default());
        while let Some(&Reverse(route)) =
            self.nearer.peek().filter(|route| Some(route.0.position) == position)
        {
            self.nearer.pop();
            taken.add(route);
        }
        taken
    }
}

/// Edges that will all get the same target.
#[derive(Default)]
pub struct Flow {
    pub edges: SmallVec<[Edge; 2]>,
    pub routes: Routes,
    /// A branch that still needs a merge. In `if (a) { if (b) { x } }` both false edges can go to one merge,
    /// if only the outer branch heads a selection. So the merge is put off while the flow moves outwards, and
    /// this is the outermost such branch so far. A flow without one is *closed*.
    pub open_header: Option<NodeId>,
}

impl Flow {
    pub fn new(edge: Edge, routes: Routes) -> Self {
        Self { edges: smallvec![edge], routes, open_header: None }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn join(&mut self, mut other: Self) {
        if self.edges.len() < other.edges.len() {
            std::mem::swap(&mut self.edges, &mut other.edges);
        }
        self.edges.extend(other.edges);
        self.routes.join(other.routes);
    }

    /// A flow for each edge.
    pub fn split(self) -> Vec<Self> {
        self.edges.iter().map(|&edge| Self::new(edge, self.routes.clone())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn routes(positions: &[u32]) -> Routes {
        let mut routes = Routes::default();
        for &position in positions {
            routes.add(Route { position, destination: NodeId::from_raw(position) });
        }
        routes
    }

    #[test]
    fn repeats_of_one_route_have_one_destination() {
        assert_eq!(routes(&[4, 4]).only_destination(), Some(NodeId::new(4)));
        assert_eq!(routes(&[4, 5]).only_destination(), None);
    }

    #[test]
    fn routes_come_out_nearest_first() {
        let mut all = routes(&[7, 2]);
        all.join(routes(&[2, 5]));
        assert!(all.take_nearest().are_all_at(2));
        assert!(all.take_nearest().are_all_at(5));
        assert!(all.are_all_at(7));
    }
}
