//! Exchanges between the 32 threads, or lanes, of a warp.
//!
//! All 32 lanes must make the same call, so launch blocks of whole warps.

/// Threads in a warp.
pub const SIZE: usize = 32;

const ALL_LANES: u32 = u32::MAX;
const LAST_LANE: u32 = 31;

/// This thread's place in its warp.
#[inline(always)]
pub fn lane_id() -> usize {
    let lane: u32 = nvvm!("read.ptx.sreg.laneid"() -> u32);
    lane as usize
}

/// CUDA C's `__syncwarp`: a barrier for one warp.
#[inline(always)]
pub fn sync_warp() {
    nvvm!("bar.warp.sync"(ALL_LANES => u32))
}

/// A mask with bit `i` set if lane `i` passed `true`.
#[inline(always)]
pub fn ballot(vote: bool) -> u32 {
    nvvm!("vote.ballot.sync"(ALL_LANES => u32, vote => bool) -> u32)
}

/// Whether any lane passed `true`.
#[inline(always)]
pub fn any(vote: bool) -> bool {
    nvvm!("vote.any.sync"(ALL_LANES => u32, vote => bool) -> bool)
}

/// Whether every lane passed `true`.
#[inline(always)]
pub fn all(vote: bool) -> bool {
    nvvm!("vote.all.sync"(ALL_LANES => u32, vote => bool) -> bool)
}

macro_rules! shuffles {
    ($($(#[$doc:meta])* $name:ident($lanes:ident) = $intrinsic:literal, $limit:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<T: Shuffle>(value: T, $lanes: usize) -> T {
            value.map_words(|word| {
                nvvm!($intrinsic(
                    ALL_LANES => u32, word => u32, $lanes as u32 => u32, $limit => u32
                ) -> u32)
            })
        }
    )*};
}

shuffles! {
    /// The `value` of lane number `lane`.
    shuffle(lane) = "shfl.sync.idx.i32", LAST_LANE;
    /// The `value` of the lane `distance` above this one, or its own if there is none.
    shuffle_down(distance) = "shfl.sync.down.i32", LAST_LANE;
    /// The `value` of the lane `distance` below this one, or its own if there is none.
    shuffle_up(distance) = "shfl.sync.up.i32", 0;
    /// The `value` of lane number `lane_id() ^ mask`.
    shuffle_xor(mask) = "shfl.sync.bfly.i32", LAST_LANE;
}

/// A value that lanes can exchange, 32 bits at a time.
pub trait Shuffle: Copy {
    #[doc(hidden)]
    fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self;
}

impl Shuffle for u32 {
    #[inline(always)]
    fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
        exchange(self)
    }
}

impl Shuffle for u64 {
    #[inline(always)]
    fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
        u64::from(exchange(self as u32)) | u64::from(exchange((self >> 32) as u32)) << 32
    }
}

macro_rules! shuffle_as_bits {
    ($($type:ty => $bits:ty),*) => {$(
        impl Shuffle for $type {
            #[inline(always)]
            fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
                let bits = <$bits>::from_ne_bytes(self.to_ne_bytes());
                Self::from_ne_bytes(bits.map_words(exchange).to_ne_bytes())
            }
        }
    )*};
}
shuffle_as_bits!(i32 => u32, f32 => u32, i64 => u64, f64 => u64, usize => u64);
