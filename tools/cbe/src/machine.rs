//! The preflight: what a machine has, and whether each GPU can run a kernel.

use crate::between::{self, Pair};
use crate::peers::{Peers, Slow};
use crate::probe::{self, Question};
use crate::speed::Speed;
use driver::Choice;
use reports::burn::Verdict;
use reports::{DeviceKind, Exit, Problem};
use sensors::{Health, Identity, Slot};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The flags of every command that starts with the preflight.
#[derive(clap::Args)]
#[group(skip)] // The commands call their own `Flags` too.
pub struct Flags {
    /// Where to run: auto, gpu (all of them), gpu:N or emulator
    #[arg(long, env = "CBE_DEVICE", default_value = "auto", hide_env_values = true)]
    pub device: Choice,

    /// Fail unless at least this many GPUs are found
    #[arg(long, value_name = "N")]
    pub gpus: Option<usize>,

    /// Kill and fail any one step that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = reports::count::seconds)]
    pub time_limit: Duration,

    /// What `cargo xtask` passes, for a reader with no GPU.
    #[arg(long, hide = true)]
    or_emulator: bool,
}

impl Flags {
    /// A script must never take a pass on the emulator for a good GPU.
    pub fn choice(&self, is_for_script: bool) -> Choice {
        if self.or_emulator && !is_for_script {
            self.device
        } else {
            self.device.without_fallback()
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Machine {
    /// Absent if neither the driver nor the emulator started.
    pub kind: Option<DeviceKind>,
    pub driver: Option<Driver>,
    /// Every visible GPU, or the emulator's first device.
    pub gpus: Vec<Gpu>,
    /// What is wrong with the whole machine rather than with one GPU.
    pub problem: Option<Problem>,
    /// What looks odd, but may be meant.
    pub warnings: Vec<String>,
    /// The MIG slices that CUDA did not offer.
    #[serde(default)]
    pub untested: Vec<String>,
    #[serde(default)]
    pub pairs: Vec<Pair>,
    /// Against its own peak, or its peers in this machine.
    #[serde(default)]
    pub slow: Vec<Slow>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Driver {
    pub library: String,
    pub release: Option<String>,
    pub cuda: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Gpu {
    /// The N of `gpu:N`.
    pub ordinal: u32,
    pub name: String,
    #[serde(flatten)]
    pub identity: Identity,
    pub capability: String,
    pub memory_bytes: usize,
    #[serde(flatten)]
    pub trial: Trial,
    /// Its upload and download while all other GPUs do the same.
    #[serde(default)]
    pub together: Vec<Speed>,
    pub problem: Option<Problem>,
    /// From the report of `burn`.
    #[serde(skip)]
    pub burn: Option<Verdict>,
}

/// What is learnt from a GPU that ran its kernel.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    pub link: Option<Slot>,
    pub speeds: Vec<Speed>,
    #[serde(default)]
    pub health: Option<Health>,
}

impl Machine {
    /// Tries the GPUs one after another, so that they do not share the host's bandwidth.
    pub fn examine(flags: &Flags, device: Choice) -> Self {
        let survey = probe::ask(&Question::Survey { device }, flags.time_limit);
        let mut machine: Self =
            survey.unwrap_or_else(|problem| Self { problem: Some(problem), ..Self::default() });
        for index in 0..machine.gpus.len() {
            let device = machine.device(&machine.gpus[index]);
            let answer = probe::ask(&Question::Trial { device }, flags.time_limit);
            let remarks = answer.map(|(trial, remarks)| {
                machine.gpus[index].trial = trial;
                remarks
            });
            machine.note(index, remarks);
        }
        let found = if machine.is_emulated() { 0 } else { machine.gpus.len() };
        if let Some(wanted) = flags.gpus.filter(|&wanted| found < wanted) {
            let reason = format!("a GPU is missing: --gpus expects {wanted}, and {found} answered");
            machine.problem.get_or_insert(Problem { exit: Exit::Machine, reason });
        }
        machine
    }

    /// The same, and then the GPUs that passed work together.
    pub fn examine_fully(flags: &Flags, device: Choice) -> Self {
        let mut machine = Self::examine(flags, device);
        between::examine(&mut machine, flags.time_limit);
        machine.compare_gpus();
        machine
    }

    /// Keeps the problem of GPU number `index`, or else the remarks on it.
    pub fn note(&mut self, index: usize, found: Result<Vec<String>, Problem>) {
        let device = self.device(&self.gpus[index]);
        match found {
            Ok(remarks) => {
                let mut new = Vec::from_iter(remarks.iter().map(|it| format!("{device}: {it}")));
                new.retain(|it| !self.warnings.contains(it));
                self.warnings.extend(new);
            }
            Err(problem) => _ = self.gpus[index].problem.get_or_insert(problem),
        }
    }

    pub fn compare_gpus(&mut self) {
        self.slow = Peers::of([&*self].into_iter()).judge(self);
    }

    pub fn is_emulated(&self) -> bool {
        self.kind == Some(DeviceKind::Emulator)
    }

    /// The `--device` that chooses `gpu`, which is also its name in tables.
    pub fn device(&self, gpu: &Gpu) -> Choice {
        if self.is_emulated() { Choice::Emulator } else { Choice::Gpu(Some(gpu.ordinal)) }
    }

    /// The devices that ran their kernel.
    pub fn usable(&self) -> Vec<Choice> {
        self.gpus.iter().filter(|gpu| gpu.problem.is_none()).map(|gpu| self.device(gpu)).collect()
    }

    /// Each problem, with the device that has it.
    pub fn problems(&self) -> impl Iterator<Item = (Option<Choice>, &Problem)> {
        let of_gpus = self
            .gpus
            .iter()
            .filter_map(|gpu| Some((Some(self.device(gpu)), gpu.problem.as_ref()?)));
        self.problem.iter().map(|problem| (None, problem)).chain(of_gpus)
    }

    /// What a last line adds of parts that are slow or were not tested.
    pub fn reservations(&self) -> String {
        let mut slow = Vec::from_iter(self.slow.iter().map(|it| it.part.as_str()));
        slow.dedup();
        let lists = [("SLOW", slow.join(", ")), ("NOT TESTED", self.untested.join(", "))];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lists.map(|(what, list)| format!(" {what}: {list}.")).collect()
    }

    /// Prints the warnings and the problems. GPUs with the same problem share one explanation.
    pub fn complain(&self) {
        self.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        self.slow.iter().for_each(|slow| eprintln!("warning: {slow}"));
        let problems: Vec<_> = self.problems().collect();
        for same in problems.chunk_by(|(_, a), (_, b)| a.reason == b.reason) {
            let devices = same.iter().filter_map(|(device, _)| device.map(|it| it.to_string()));
            match devices.collect::<Vec<_>>().join(", ").as_str() {
                "" => eprintln!("error: {}", same[0].1.reason),
                devices => eprintln!("error: {devices}: {}", same[0].1.reason),
            }
        }
    }
}
