//! The language that a module is from, and how far along the pipeline it is. The plugin tells each pass both.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// An index stays inside its array, and a store covers whole numbers.
    Hlsl,
    /// Only what LLVM's language reference promises holds.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The very instructions that the front end has emitted.
    Emitted,
    /// After `gpu-inline-helpers`, and before the optimizer.
    Inlined,
    /// Between the optimizer's two halves: it has simplified the code, and is about to tune it for a CPU.
    Simplified,
    /// After the optimizer, or after passes that we know nothing of.
    Optimized,
    /// After `gpu-structurize`.
    Structured,
}
