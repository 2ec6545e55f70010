//! One table for each toolchain, of what its calls mean. [`schema`] describes the columns.
//!
//! Passes do not read these tables. They ask by topic, as in [`super::convergence`] and [`super::handles`].

mod amdgpu;
pub mod dxil;
pub mod hlsl;
mod igc;
mod opencl;
pub mod schema;
mod spirv_builtins;

use schema::Dialect;

const ALL: [&Dialect; 6] =
    [&amdgpu::TABLE, &dxil::TABLE, &hlsl::TABLE, &igc::TABLE, &opencl::TABLE, &spirv_builtins::TABLE];

/// The rows of one column, in all dialects. No two dialects name the same call.
pub fn rows<Row: 'static>(
    column: impl Fn(&'static Dialect) -> &'static [Row],
) -> impl Iterator<Item = &'static Row> {
    ALL.into_iter().flat_map(column)
}
