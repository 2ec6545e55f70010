//! The columns of a dialect's table.

use crate::dialects::pattern::Pattern;

/// What the calls of one toolchain mean. In each list, the first row that fits a call counts.
pub struct Dialect {
    // Final DXIL carries no `convergent` attribute, and no dialect gives it to derivatives. So the calls
    // in the first three lists count as convergent with or without it.
    /// What exchanges values between lanes, or must be run by a whole wave or group.
    pub collectives: &'static [Pattern],
    /// What waits for the other lanes of a group.
    pub barriers: &'static [Pattern],
    /// What needs the other lanes of its quad: derivatives, and sampling that takes its level of detail from them.
    pub derivatives: &'static [Pattern],
    /// What is marked convergent, though it gives the same whichever lanes run it.
    pub lane_queries: &'static [Pattern],

    /// Calls that give a handle. They only name a resource, so making them again changes nothing.
    pub handle_creations: &'static [(Pattern, Creation)],
    /// Calls that give a pointer into the resource of their first argument.
    pub resource_pointers: &'static [Pattern],
    /// Calls that return their argument, and mark it as an index that may differ between lanes.
    pub non_uniform_indices: &'static [Pattern],
    /// Whether a call that takes a handle reads or writes the contents of that resource.
    pub touches_contents: &'static [(Pattern, bool)],

    /// Functions that take images or samplers as plain numbers or pointers.
    pub image_builtins: &'static [ImageBuiltin],
    /// Calls that join an image and a sampler.
    pub sampled_images: &'static [Pattern],

    pub ray_operations: &'static [(Pattern, Operation)],
    /// Calls that may end the invocation, or run another shader.
    pub hidden_control_flow: &'static [Pattern],
    /// Families of calls whose barriers and hidden control flow are all in this table.
    pub fully_listed: &'static [Pattern],
}

impl Dialect {
    pub const EMPTY: Self = Self {
        collectives: &[],
        barriers: &[],
        derivatives: &[],
        lane_queries: &[],
        handle_creations: &[],
        resource_pointers: &[],
        non_uniform_indices: &[],
        touches_contents: &[],
        image_builtins: &[],
        sampled_images: &[],
        ray_operations: &[],
        hidden_control_flow: &[],
        fully_listed: &[],
    };
}

/// How a call comes by its handle. The numbers are arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Creation {
    /// By an index into what its other arguments name. An `i1` at `flag` says that lanes may differ in it.
    Indexed { index: usize, flag: usize },
    /// From a resource that is loaded from a global.
    Library { resource: usize },
    /// From another handle.
    Derived { inner: usize },
}

/// A function that only its name gives away as one that takes images or samplers.
pub struct ImageBuiltin {
    pub prefix: &'static str,
    /// What else the name must hold, if anything.
    pub infix: &'static str,
    pub least_parameters: usize,
    /// The parameters that are images or samplers.
    pub resources: &'static [usize],
}

pub const fn image_builtin(
    prefix: &'static str,
    infix: &'static str,
    least_parameters: usize,
    resources: &'static [usize],
) -> ImageBuiltin {
    ImageBuiltin { prefix, infix, least_parameters, resources }
}

/// What a call does with a ray query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Allocate,
    /// Gives the query its ray.
    Trace,
    /// Advances the query to its next candidate hit.
    Proceed,
    /// Another operation that needs the hardware's ray stack, or may.
    Traverse,
    /// Anything else that takes a query.
    Access,
}

impl Operation {
    /// Whether it needs the hardware's ray stack.
    pub fn needs_stack(self) -> bool {
        matches!(self, Self::Trace | Self::Proceed | Self::Traverse)
    }
}
