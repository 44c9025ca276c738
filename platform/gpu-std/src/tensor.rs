//! CUDA C's `wmma`: a warp multiplies two 16 x 16 tiles of [`f16`](struct@f16) on a tensor core, and adds the
//! product to a tile of `f32`.
//!
//! A tile is spread over the registers of a warp, in a way that differs between GPUs. So all 32 lanes
//! must make each call together, with the same arguments.
//!
//! In memory a tile is part of a matrix that is stored by rows. It is given as the slice that starts at
//! its first element, and the `stride` from one row to the next. It must start on a multiple of 32
//! bytes, and the stride must be a multiple of 16 bytes.

use crate::half::f16;

/// The rows of a tile, and its columns.
pub const SIDE: usize = 16;

/// A tile to multiply from the left: `matrix_a`.
#[derive(Clone, Copy)]
pub struct Left([u32; 8]);

/// A tile to multiply from the right: `matrix_b`.
#[derive(Clone, Copy)]
pub struct Right([u32; 8]);

/// A tile of sums: `accumulator`. These are one lane's eight, whose places are the same in every tile.
#[derive(Clone, Copy)]
pub struct Sums(pub [f32; 8]);

/// One `wmma` instruction. Rust cannot name the types that LLVM's intrinsics for them take.
macro_rules! wmma {
    ($($assembly:tt)*) => {
        on_gpu! {
            // LLVM does not copy code that holds this into both arms of a branch. NVIDIA's JIT drops it.
            nvvm!("activemask"() -> u32);
            core::arch::asm!($($assembly)*)
        }
    };
}

macro_rules! load {
    ($which:literal, $type:literal, $tile:expr, $stride:expr) => {{
        let (stride, mut r) = (checked($tile, $stride), [Default::default(); 8]);
        // SAFETY: the tile lies within the slice.
        let () = unsafe {
            wmma!(
                concat!("wmma.load.", $which, ".sync.aligned.row.m16n16k16.", $type,
                    " {{{}, {}, {}, {}, {}, {}, {}, {}}}, [{}], {};"),
                out(reg32) r[0], out(reg32) r[1], out(reg32) r[2], out(reg32) r[3],
                out(reg32) r[4], out(reg32) r[5], out(reg32) r[6], out(reg32) r[7],
                in(reg64) $tile.as_ptr(), in(reg32) stride, options(readonly, nostack)
            )
        };
        Self(r)
    }};
}

impl Left {
    #[inline(always)]
    #[track_caller]
    pub fn load(tile: &[f16], stride: usize) -> Self {
        load!("a", "f16", tile, stride)
    }
}

impl Right {
    #[inline(always)]
    #[track_caller]
    pub fn load(tile: &[f16], stride: usize) -> Self {
        load!("b", "f16", tile, stride)
    }
}

impl Sums {
    pub const ZERO: Self = Self([0.0; 8]);

    #[inline(always)]
    #[track_caller]
    pub fn load(tile: &[f32], stride: usize) -> Self {
        load!("c", "f32", tile, stride)
    }

    /// A lane that then reads the tile needs a barrier first, as others have written it.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, tile: &mut [f32], stride: usize) {
        let (stride, s) = (checked(tile, stride), self.0);
        // SAFETY: the tile lies within the slice.
        unsafe {
            wmma!(
                "wmma.store.d.sync.aligned.row.m16n16k16.f32 [{}], {{{}, {}, {}, {}, {}, {}, {}, {}}}, {};",
                in(reg64) tile.as_mut_ptr(),
                in(reg32) s[0], in(reg32) s[1], in(reg32) s[2], in(reg32) s[3],
                in(reg32) s[4], in(reg32) s[5], in(reg32) s[6], in(reg32) s[7],
                in(reg32) stride, options(nostack)
            )
        }
    }

    /// `self += left * right`. The products are exact, but their sum is cut off and not rounded, in a
    /// way that differs between GPUs. So a long sum drifts towards zero.
    #[inline(always)]
    pub fn add_product(&mut self, Left(a): &Left, Right(b): &Right) {
        let s = &mut self.0;
        // SAFETY: it touches no memory.
        unsafe {
            wmma!(
                "wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32 {{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}}, \
                 {{{8}, {9}, {10}, {11}, {12}, {13}, {14}, {15}}}, \
                 {{{16}, {17}, {18}, {19}, {20}, {21}, {22}, {23}}}, {{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}};",
                inout(reg32) s[0], inout(reg32) s[1], inout(reg32) s[2], inout(reg32) s[3],
                inout(reg32) s[4], inout(reg32) s[5], inout(reg32) s[6], inout(reg32) s[7],
                in(reg32) a[0], in(reg32) a[1], in(reg32) a[2], in(reg32) a[3],
                in(reg32) a[4], in(reg32) a[5], in(reg32) a[6], in(reg32) a[7],
                in(reg32) b[0], in(reg32) b[1], in(reg32) b[2], in(reg32) b[3],
                in(reg32) b[4], in(reg32) b[5], in(reg32) b[6], in(reg32) b[7],
                options(nomem, nostack)
            )
        }
    }
}

/// Gives the stride as the instructions take it. Only the emulator checks the alignment.
#[inline(always)]
#[track_caller]
fn checked<T>(tile: &[T], stride: usize) -> u32 {
    let fits = stride <= u32::MAX as usize && (SIDE - 1) * stride + SIDE <= tile.len();
    assert!(fits, "the tile reaches past the end of its array");
    stride as u32
}
