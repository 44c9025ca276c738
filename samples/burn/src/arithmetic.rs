//! Keeps one arithmetic unit at work, in a stream of its own, and checks what it gives.

use crate::{floats::Floats, tiles::Products};
use anyhow::ensure;
use common::prelude::*;
use cust::stream::{Stream, StreamFlags};
use kernels_gpu::burn::{MOST_ROUNDS, Pace, Tally};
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
    pub pace: Pace,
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
    pub fn new(unit: Unit, is_alone: bool, blocks: usize, random: &[f64]) -> Result<Option<Self>> {
        // A warp that is always ready keeps its scheduler, and would starve the other units.
        // So each rests for some nanoseconds after a lap.
        let (load, rest): (Box<dyn Load>, _) = match unit {
            Unit::Tensor => (Box::new(Products::new(random)?), 2000),
            Unit::F32 => (Box::new(Floats::<f32>::new(random)?), 1000),
            Unit::F64 => (Box::new(Floats::<f64>::new(random)?), 1000),
            Unit::Memory => return Ok(None),
        };
        let pace = Pace { nanoseconds: 0, rest: if is_alone { 0 } else { rest } };
        let (job, tallies) = (Job { blocks, nudge: 0, pace }, poisoned(blocks * load.warps())?);
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        Ok(Some(Self { unit, load, job, stream, tallies }))
    }

    pub fn start(&mut self, time: Duration) -> Result<()> {
        (self.job.nudge, self.job.pace.nanoseconds) =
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
