//! Rewrites loads, stores, atomics and copies so that each goes through a typed access chain from one variable.
//!
//! [`crate::analysis::memory`] finds what each access reaches, and [`rewrite`] rebuilds it. `gpu-lower-pointers`
//! leaves every member where it is. `gpu-pack-buffers` also says where each member has moved to.
//!
//! | File | Builds |
//! |---|---|
//! | [`emitter`] | a switch over the objects that the access may reach |
//! | [`carried`] | integers in place of each phi or select of pointers |
//! | [`copies`] | the loads, stores and loops of a `memcpy`, `memmove` or `memset` |
//! | [`values`] | one load, store or atomic, split where it spans members |
//! | [`leaves`] | the access chain itself, and the access of one scalar or vector |
//! | [`location`] | the arithmetic of its indices |

mod carried;
mod copies;
mod emitter;
mod leaves;
pub mod location;
mod request;
mod values;

pub use emitter::{Moved, Unplaced, rewrite};
