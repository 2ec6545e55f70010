//! What to draw, as a file of JSON says it. Each number is a float, and each resource is in set 0.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    /// The width and the height of the targets, which start as zeros.
    pub size: [u32; 2],
    #[serde(default = "one")]
    pub targets: u32,
    /// Whether there is a depth buffer. It starts at 1, and what is nearer passes.
    #[serde(default)]
    pub depth: bool,
    /// Each three are a triangle.
    pub vertices: u32,
    #[serde(default = "one")]
    pub instances: u32,
    /// By location.
    #[serde(default)]
    pub attributes: Vec<Attribute>,
    /// By binding.
    #[serde(default)]
    pub resources: Vec<Resource>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    #[serde(default)]
    pub per_instance: bool,
    /// One vector for each vertex or instance.
    pub values: Vec<Vec<f32>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Uniform(Vec<f32>),
    Storage(Vec<f32>),
    /// A storage buffer of integers.
    Words(Vec<u32>),
    /// A texel buffer with one channel.
    Texels(Vec<f32>),
    Texture(Texture),
    /// Each clamps to the edge.
    Sampler(Filter),
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Nearest,
    Linear,
    /// It gives 1 where the reference is less than the texel.
    Less,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texture {
    pub kind: Kind,
    /// The width, the height, the depth and the number of layers.
    pub size: [u32; 4],
    /// The texels of each mip level. Their count says how many channels there are: 1 or 4.
    pub levels: Vec<Vec<f32>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Line,
    LineArray,
    Plane,
    PlaneArray,
    Volume,
    Cube,
    CubeArray,
    /// A plane of depths.
    Shadow,
    /// A plane with four samples, all of which hold the first texel.
    Multisampled,
}

fn one() -> u32 {
    1
}
