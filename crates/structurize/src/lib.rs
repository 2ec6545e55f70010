//! Control-flow graphs for the structurizer.

#![forbid(unsafe_code)]

pub mod graph;
