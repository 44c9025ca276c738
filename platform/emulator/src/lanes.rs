//! A warp's registers, and arithmetic on all 32 lanes at once.
//!
//! A register is a row of 32 words, one per lane; a 64-bit register is two rows. So each lane owns
//! a column, and lanes that are in different calls never disturb each other. A value narrower than
//! its row leaves the upper bits undefined, and a predicate is bit 0.

use std::convert::identity;

pub const WARP_SIZE: usize = 32;

/// A set of lanes, one bit each.
pub type Mask = u32;

pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

pub fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

/// Each lane's bit. A table vectorises on processors that cannot shift by a vector.
static BIT: Row = {
    let mut bits = [0; WARP_SIZE];
    let mut lane = 0;
    while lane < WARP_SIZE {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    Row(bits)
};

/// The lanes that pass `test`.
#[inline(always)]
pub fn select(test: impl Fn(usize) -> bool) -> Mask {
    let mut flags = [0u8; WARP_SIZE];
    for (lane, flag) in flags.iter_mut().enumerate() {
        *flag = u8::from(test(lane)).wrapping_neg();
    }
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and any bytes make a vector.
    unsafe {
        use std::arch::x86_64::{__m128i, _mm_movemask_epi8};
        let [low, high] = std::mem::transmute::<[u8; WARP_SIZE], [__m128i; 2]>(flags);
        (_mm_movemask_epi8(low) | _mm_movemask_epi8(high) << 16) as Mask
    }
    #[cfg(not(target_arch = "x86_64"))]
    (flags.iter().zip(BIT.0).fold(0, |mask, (&flag, bit)| mask | flag as i8 as Mask & bit))
}

/// Does `work` with the widest vectors that the processor has. It must be `#[inline(always)]`.
#[inline(always)]
pub fn widely<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        #[target_feature(enable = "avx2,bmi2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has both features.
        return unsafe { with_avx2(work) };
    }
    work()
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [u32; WARP_SIZE]);

impl Row {
    pub fn splat(value: u32) -> Self {
        Self([value; WARP_SIZE])
    }

    #[inline]
    pub fn add(&mut self, value: u32, mask: Mask) {
        for (word, bit) in self.0.iter_mut().zip(BIT.0) {
            *word = word.wrapping_add(value & u32::from(mask & bit != 0).wrapping_neg());
        }
    }
}

/// A row of the current frame or, counting down from `u32::MAX`, of the module's constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RowId(pub u32);

impl RowId {
    /// Every frame's first row takes the results that nobody wants.
    pub const SINK: Self = Self(0);
    /// Every module's first constant.
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(index: u32) -> Self {
        Self(!index)
    }
}

/// An operand. When it is narrow, `hi` is `ZERO` in a source and `SINK` in a destination.
#[derive(Clone, Copy)]
pub struct Reg {
    pub lo: RowId,
    pub hi: RowId,
}

impl Reg {
    pub const ZERO: Self = Self { lo: RowId::ZERO, hi: RowId::ZERO };
    pub const SINK: Self = Self { lo: RowId::SINK, hi: RowId::SINK };
}

pub struct Registers<'a> {
    pub frame: &'a mut [Row],
    pub constants: &'a [Row],
}

impl Registers<'_> {
    #[inline(always)]
    pub fn row(&self, id: RowId) -> &[u32; WARP_SIZE] {
        match self.frame.get(id.0 as usize) {
            Some(row) => &row.0,
            None => &self.constants[!id.0 as usize].0,
        }
    }

    #[inline(always)]
    pub fn set_row(&mut self, id: RowId, values: &Row, mask: Mask) {
        let row = &mut self.frame[id.0 as usize].0;
        for (lane, word) in row.iter_mut().enumerate() {
            let keep = u32::from(mask & BIT.0[lane] == 0).wrapping_neg();
            *word = *word & keep | values.0[lane] & !keep;
        }
    }

    #[inline]
    pub fn get(&self, reg: Reg, lane: usize) -> u64 {
        u64::from(self.row(reg.hi)[lane]) << 32 | u64::from(self.row(reg.lo)[lane])
    }

    #[inline]
    pub fn set(&mut self, reg: Reg, lane: usize, value: u64) {
        self.frame[reg.hi.0 as usize].0[lane] = (value >> 32) as u32;
        self.frame[reg.lo.0 as usize].0[lane] = value as u32;
    }

    /// The lanes in which a predicate is true.
    #[inline]
    pub fn truth(&self, predicate: Reg) -> Mask {
        let row = self.row(predicate.lo);
        select(|lane| row[lane] & 1 != 0)
    }
}

/// A type that a formula can take or give.
pub trait Value: 'static {
    const WIDE: bool = false;
    fn from_register(bits: u64) -> Self;
    fn to_register(self) -> u64;
}

macro_rules! values {
    ($($ty:ty: $from:expr, $to:expr;)*) => {$(
        impl Value for $ty {
            const WIDE: bool = size_of::<$ty>() == 8;
            #[inline(always)]
            fn from_register(bits: u64) -> Self {
                $from(bits as _)
            }
            #[inline(always)]
            fn to_register(self) -> u64 {
                $to(self) as u64
            }
        }
    )*};
}

values! {
    u16: identity, identity;
    u32: identity, identity;
    u64: identity, identity;
    i16: identity, identity;
    i32: identity, identity;
    i64: identity, identity;
    f32: f32::from_bits, f32::to_bits;
    f64: f64::from_bits, f64::to_bits;
}

impl Value for bool {
    #[inline(always)]
    fn from_register(bits: u64) -> Self {
        bits as u32 & 1 != 0
    }
    #[inline(always)]
    fn to_register(self) -> u64 {
        self.into()
    }
}

pub const MAX_INPUTS: usize = 4;

/// A closure that says what one lane computes, from one to four [`Value`]s.
pub trait PerLane<Inputs>: Send + Sync + 'static {
    /// Which inputs have 64 bits.
    const WIDE: &[bool];
    type Output: Value;
    fn apply(&self, inputs: [u64; MAX_INPUTS]) -> u64;
}

macro_rules! per_lane {
    ($($input:ident $index:tt),*) => {
        impl<F, R: Value, $($input: Value),*> PerLane<($($input,)*)> for F
        where
            F: Fn($($input),*) -> R + Send + Sync + 'static,
        {
            const WIDE: &[bool] = &[$($input::WIDE),*];
            type Output = R;
            #[inline(always)]
            fn apply(&self, inputs: [u64; MAX_INPUTS]) -> u64 {
                self($($input::from_register(inputs[$index])),*).to_register()
            }
        }
    };
}

per_lane!(A 0);
per_lane!(A 0, B 1);
per_lane!(A 0, B 1, C 2);
per_lane!(A 0, B 1, C 2, D 3);

pub struct Operands {
    pub output: Reg,
    pub inputs: [Reg; MAX_INPUTS],
    pub spread: crate::undefined::Spread,
}

pub type Compute = Box<dyn Fn(&mut Registers, &Operands, Mask) + Send + Sync>;

/// What an arithmetic instruction does to a warp.
pub struct Formula {
    pub inputs: usize,
    pub compute: Compute,
}

/// Runs `f` lane by lane. This is quick to compile, and right for all but the commonest instructions.
pub fn scalar<I, F: PerLane<I>>(f: F) -> Formula {
    fn erased(inputs: usize, f: Box<dyn Fn([u64; MAX_INPUTS]) -> u64 + Send + Sync>) -> Formula {
        let compute: Compute = Box::new(move |registers, operands, mask| {
            for lane in lanes(mask) {
                let mut values = [0; MAX_INPUTS];
                for (value, &input) in values.iter_mut().zip(&operands.inputs).take(inputs) {
                    *value = registers.get(input, lane);
                }
                registers.set(operands.output, lane, f(values));
            }
        });
        Formula { inputs, compute }
    }
    erased(F::WIDE.len(), Box::new(move |inputs| f.apply(inputs)))
}

/// Runs `f` on all lanes with the host's vector instructions, so `f` must not panic on any input.
pub fn vector<I, F: PerLane<I>>(f: F) -> Formula {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        // SAFETY: the processor has both features.
        unsafe { vectorised(f) }
    } else {
        scalar(f)
    }
    #[cfg(not(target_arch = "x86_64"))]
    vectorised(f)
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
fn vectorised<I, F: PerLane<I>>(f: F) -> Formula {
    let compute: Compute = Box::new(move |registers, operands, mask| {
        let [a, b, c, d] = operands.inputs;
        let (a, b) = (rows::<I, F>(registers, a, 0), rows::<I, F>(registers, b, 1));
        let (c, d) = (rows::<I, F>(registers, c, 2), rows::<I, F>(registers, d, 3));
        let (mut lo, mut hi) = (Row::splat(0), Row::splat(0));
        for lane in 0..WARP_SIZE {
            let result = f.apply([join(a, lane), join(b, lane), join(c, lane), join(d, lane)]);
            (lo.0[lane], hi.0[lane]) = (result as u32, (result >> 32) as u32);
        }
        registers.set_row(operands.output.lo, &lo, mask);
        if F::Output::WIDE {
            registers.set_row(operands.output.hi, &hi, mask);
        }
    });
    Formula { inputs: F::WIDE.len(), compute }
}

type Halves<'a> = [&'a [u32; WARP_SIZE]; 2];

/// The rows of one input. Those that `F` does not use are not looked up.
#[inline(always)]
fn rows<'a, I, F: PerLane<I>>(registers: &'a Registers, reg: Reg, input: usize) -> Halves<'a> {
    const UNUSED: &[u32; WARP_SIZE] = &[0; WARP_SIZE];
    match F::WIDE.get(input) {
        Some(true) => [registers.row(reg.lo), registers.row(reg.hi)],
        Some(false) => [registers.row(reg.lo), UNUSED],
        None => [UNUSED, UNUSED],
    }
}

#[inline(always)]
fn join([lo, hi]: Halves, lane: usize) -> u64 {
    u64::from(hi[lane]) << 32 | u64::from(lo[lane])
}
