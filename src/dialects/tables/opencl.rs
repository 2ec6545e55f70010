//! The builtins of OpenCL C, mangled or not.

use super::schema::{Dialect, image_builtin};
use crate::dialects::pattern::Pattern::{Builtin, BuiltinFamily};

pub(super) const TABLE: Dialect = Dialect {
    collectives: &[
        BuiltinFamily("sub_group_"),
        BuiltinFamily("work_group_"),
        BuiltinFamily("intel_sub_group_"),
        BuiltinFamily("async_work_group_"),
    ],
    barriers: &[
        Builtin("barrier"),
        Builtin("work_group_barrier"),
        Builtin("sub_group_barrier"),
        Builtin("wait_group_events"),
        BuiltinFamily("intel_work_group_barrier_"),
    ],
    image_builtins: &[
        image_builtin("read_image", "", 3, &[0, 1]),
        image_builtin("read_image", "", 1, &[0]),
        image_builtin("write_image", "", 1, &[0]),
        image_builtin("get_image_", "", 1, &[0]),
    ],
    ..Dialect::EMPTY
};
