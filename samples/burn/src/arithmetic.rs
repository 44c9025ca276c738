//! Keeps one arithmetic unit at work, in a stream of its own, and checks what it gives.

use crate::{floats::Floats, tiles::Products};
use anyhow::ensure;
use common::prelude::*;
use cust::stream::{Stream, StreamFlags};
use kernels_gpu::burn::{MOST_ROUNDS, Tally};
use reports::burn::Unit;
use std::time::Duration;

/// A kernel with its operands.
pub trait Load {
    /// Of a block. Those of all four units fit on one multiprocessor.
    fn warps(&self) -> usize;
    /// Of a warp.
    fn operations_per_round(&self) -> usize;
    fn launch(&self, job: Job, stream: &Stream, tallies: &mut DeviceBuffer<Tally>) -> Result<()>;
    /// What this `warp` of a block must give.
    fn checksum(&self, job: Job, warp: usize, rounds: u64) -> u64;
}

#[derive(Clone, Copy)]
pub struct Job {
    pub blocks: usize,
    /// How many floats above the usual one the sums start. What an earlier launch left cannot pass.
    pub nudge: u32,
    pub nanoseconds: u64,
}

pub struct Arithmetic {
    pub unit: Unit,
    load: Box<dyn Load>,
    job: Job,
    stream: Stream,
    tallies: DeviceBuffer<Tally>,
}

impl Arithmetic {
    /// `None` for the memory.
    pub fn new(unit: Unit, blocks: usize, random: &[f64]) -> Result<Option<Self>> {
        let load: Box<dyn Load> = match unit {
            Unit::Tensor => Box::new(Products::new(random)?),
            Unit::F32 => Box::new(Floats::<f32>::new(random)?),
            Unit::F64 => Box::new(Floats::<f64>::new(random)?),
            Unit::Memory => return Ok(None),
        };
        let (job, tallies) =
            (Job { blocks, nudge: 0, nanoseconds: 0 }, poisoned(blocks * load.warps())?);
        // This stream does not wait for the default one, where the memory is at work.
        let stream = Stream::new(StreamFlags::NON_BLOCKING, None)?;
        launch::default_stream().synchronize()?;
        Ok(Some(Self { unit, load, job, stream, tallies }))
    }

    pub fn start(&mut self, time: Duration) -> Result<()> {
        (self.job.nudge, self.job.nanoseconds) =
            ((self.job.nudge + 1) % 1024, time.as_nanos() as u64);
        self.load.launch(self.job, &self.stream, &mut self.tallies)
    }

    /// Waits for the launch, and checks every warp's result. Returns how many operations that was.
    pub fn finish(&mut self) -> Result<f64> {
        self.stream.synchronize()?;
        let (unit, mut all) = (self.unit.name(), 0);
        for (warp, Tally { rounds, checksum }) in
            self.tallies.as_host_vec()?.into_iter().enumerate()
        {
            let expected = self.load.checksum(self.job, warp % self.load.warps(), rounds);
            ensure!(
                checksum == expected && (1..=MOST_ROUNDS).contains(&rounds),
                "wrong arithmetic in {unit}: warp {warp} gave {checksum:#x}, not {expected:#x}"
            );
            all += rounds;
        }
        Ok(all as f64 * self.load.operations_per_round() as f64)
    }
}
