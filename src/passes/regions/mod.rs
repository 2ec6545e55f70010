//! Passes that bracket a set of calls with a pair of markers, and what they share.

pub mod interlock;
mod markers;
mod paths;
pub mod rays;
mod spine;
