//! The parts of a GPU that can hold a kernel back.

use std::fmt::{self, Display, Formatter};

macro_rules! limits {
    ($($part:ident: $name:literal, $advice:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Limit {
            $($part,)*
        }

        impl Limit {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$part),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$part => $name,)*
                }
            }

            /// What it means, and what to try.
            pub fn advice(self) -> &'static str {
                match self {
                    $(Self::$part => $advice,)*
                }
            }
        }
    };
}

limits! {
    Launch: "the launch",
        "Starting a kernel takes longer than this work. To compare kernels, give them a larger problem.";
    Blocks: "starting blocks",
        "Each block does very little. Use fewer blocks, with more threads or more work each.";
    Instructions: "instructions",
        "The multiprocessors are busy. Only fewer instructions, or more of the GPU, make it faster.";
    Doubles: "f64 arithmetic",
        "An H100 does f64 at half the rate of f32, and most other GPUs at a 32nd or less.";
    Functions: "special functions",
        "Roots, quotients, sines and conversions go through a unit that takes four lanes at a time.";
    Requests: "memory requests",
        "A request that is spread over many 128-byte lines takes many passes. Let neighbouring lanes use neighbouring elements.";
    SharedMemory: "shared memory",
        "Shared memory makes one pass at a time. Remove bank conflicts, or keep values in registers.";
    Constants: "constant memory",
        "Constant memory serves one address at a time. It suits values that all lanes want at once.";
    Cache: "the L2 cache",
        "Many sectors move for few useful bytes, or the same ones again. Coalesce, or use shared memory.";
    Bandwidth: "memory bandwidth",
        "Memory is giving all that it can. Only moving fewer bytes makes it faster.";
    Bus: "the PCIe bus",
        "Host memory is about 50 times slower than the GPU's. Copy over what is used more than once.";
    Atomics: "atomics",
        "Atomics on one place wait for each other. Combine values within a block first.";
    Latency: "latency",
        "Too few warps run to hide each other's waits. Use more threads, with less work each.";
}

impl Display for Limit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
