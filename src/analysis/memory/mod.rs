//! Which member of which variable each access reaches.
//!
//! LLVM thinks of a pointer as a number of bytes, and logical SPIR-V as a path through a declared type.
//! These files get from one to the other:
//!
//! | File | Answers |
//! |---|---|
//! | [`linear`] | what offset a pointer has, as a sum of run-time terms |
//! | [`addresses`] | which object it points into |
//! | [`choices`] | which objects a phi or a select of pointers can give |
//! | [`place`] | which member of a type lies at an offset |
//! | [`accesses`] | which instructions are no typed access chains yet, and which cannot become one |

pub mod accesses;
pub mod addresses;
mod arguments;
pub mod choices;
pub mod linear;
pub mod place;
pub mod type_facts;
