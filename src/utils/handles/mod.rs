//! The engine behind `gpu-normalize-handles` and `gpu-dispatch-resources`.
//!
//! A handle cannot pass through a phi, a select or memory, but an integer can. So both passes give each such handle an
//! `i32`, its *code*, and make the handle again from that where it is used. `docs/internals/dispatch.md` has an example.
//!
//! | File | Does |
//! |---|---|
//! | [`web`] | records how handles flow |
//! | [`sources`] | finds the resources that can arrive at each node of the web |
//! | [`codes`] | builds the phis, selects, loads and stores of the codes |
//! | [`resources`] | tells which resource a call names, and makes a handle of it at another index |

pub mod codes;
pub mod resources;
pub mod sources;
pub mod web;
