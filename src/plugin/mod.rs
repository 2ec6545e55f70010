//! What a host sees: the entry point, the table of passes, and their parameters.

mod adapter;
mod entry;
mod parameters;
mod table;
