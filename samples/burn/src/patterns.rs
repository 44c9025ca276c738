//! Writing patterns over device memory, and checking that they are still there.

use anyhow::{bail, ensure};
use common::{count, prelude::*};
use cust::memory::AsyncCopyDestination;
use cust::stream::{Stream, StreamFlags};
use gpu_std::wide::Wide;
use kernels_gpu::burn::{check_pattern, write_pattern};
use std::str::FromStr;

type Element = Wide<u64, 2>;

/// Memory is taken in pieces, since that much may not be free in one. A piece is also a step of the work.
const PIECES: usize = 32;
/// The driver gives out memory in such pages.
const PAGE_BYTES: usize = 2 << 20;
const THREADS: u32 = 512;

/// How much memory to test.
#[derive(Clone, Copy, Debug)]
pub enum Amount {
    /// Of what is free.
    Percent(f64),
    Bytes(usize),
}

impl FromStr for Amount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().strip_suffix('%').map(|percent| percent.trim().parse()) {
            Some(Ok(percent @ 0.001..=99.0)) => Ok(Self::Percent(percent)),
            Some(_) => Err("expected a share above 0% and up to 99%"),
            None => match count::parse(text) {
                Ok(bytes @ 1024..) => Ok(Self::Bytes(bytes)),
                _ => Err("expected a share such as 90%, or at least 1Ki of bytes, such as 4Gi"),
            },
        }
    }
}

pub struct Patterns {
    pieces: Vec<DeviceBuffer<Element>>,
    blocks: usize,
    /// Each pass writes all pieces, and then checks them.
    steps: usize,
    right: DeviceBuffer<u64>,
    first_wrong: DeviceBuffer<u64>,
    /// Anything in the default stream would wait for the other units.
    stream: Stream,
}

impl Patterns {
    pub fn new(amount: Amount, blocks: usize) -> Result<Self> {
        let (right, first_wrong) = (poisoned(1)?, poisoned(1)?);
        let free = cust::memory::mem_get_info()?.0;
        let bytes = match amount {
            Amount::Percent(percent) => ((free as f64 * percent / 100.0) as usize).max(1),
            Amount::Bytes(bytes) => bytes,
        };
        if bytes > free {
            let [bytes, free] = [bytes, free].map(|it| count::bytes(it as u128));
            bail!(Refusal::Usage(format!("--memory asks for {bytes}, and {free} is free")));
        }
        let piece = bytes.div_ceil(PIECES).next_multiple_of(PAGE_BYTES);
        let lens = (0..bytes).step_by(piece).map(|start| piece.min(bytes - start));
        // SAFETY: the host never reads them, and any bits are a valid element.
        let allocate = |len: usize| unsafe { DeviceBuffer::uninitialized(len.div_ceil(16)) };
        let pieces = lens.map(allocate).collect::<Result<_, _>>()?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        Ok(Self { pieces, blocks, steps: 0, right, first_wrong, stream })
    }

    pub fn bytes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.len() * size_of::<Element>()).sum()
    }

    /// How many patterns have been written and found again.
    pub fn passes(&self) -> u64 {
        (self.steps / (2 * self.pieces.len())) as u64
    }

    /// Writes or checks the next piece. Returns how many bytes that was.
    pub fn step(&mut self) -> Result<f64> {
        let (number, is_check) =
            (self.steps % self.pieces.len(), self.steps / self.pieces.len() % 2 == 1);
        let key = key(self.passes(), number as u64);
        if is_check {
            self.check(number, key)?;
        } else {
            // SAFETY: each element has one thread.
            unsafe {
                launch!(write_pattern<<<self.blocks, THREADS, 0, &self.stream>>>(&mut self.pieces[number], key))?
            };
            self.stream.synchronize()?;
        }
        self.steps += 1;
        Ok((self.pieces[number].len() * size_of::<Element>()) as f64)
    }

    fn check(&mut self, number: usize, key: u64) -> Result<()> {
        let Self { pieces, stream, .. } = self;
        let (start, mut right, mut first) = ([0, u64::MAX], [0], [0]);
        // SAFETY: the kernel's only writes are atomic, and the arrays outlive the wait.
        unsafe {
            self.right.async_copy_from(&start[..1], stream)?;
            self.first_wrong.async_copy_from(&start[1..], stream)?;
            launch!(check_pattern<<<self.blocks, THREADS, 0, &*stream>>>(&pieces[number], key, &mut self.right, &mut self.first_wrong))?;
            self.right.async_copy_to(&mut right, stream)?;
            self.first_wrong.async_copy_to(&mut first, stream)?;
        }
        stream.synchronize()?;
        let (len, [right], [first]) = (pieces[number].len(), right, first);
        let byte = ((number * pieces[0].len()) as u64).wrapping_add(first).wrapping_mul(16);
        ensure!(
            first == u64::MAX,
            "wrong memory: {} of {len} groups of 16 bytes changed, the first at byte {byte:#x}",
            (len as u64).saturating_sub(right)
        );
        ensure!(right == len as u64, "wrong memory: the check counted {right} of {len} groups");
        Ok(())
    }
}

/// Each odd pass has the opposite of the one before it.
fn key(pass: u64, piece: u64) -> u64 {
    let key = (pass / 2 + 1 + (piece << 32)).wrapping_mul(0xd134_2543_de82_ef95);
    if pass.is_multiple_of(2) { key } else { !key }
}
