//! The preflight's work on the GPU. `cbe` starts itself again for each question, and reads JSON.

use crate::bench::Ceilings;
use crate::machine::{Driver, Gpu, Machine, Trial};
use crate::{between, speed};
use anyhow::{Result, bail};
use cust::context::Context;
use cust::device::{Device, DeviceAttribute};
use cust::{error::CudaError, memory::DeviceBuffer};
use driver::{Choice, CudaVersion, Unavailable, host};
use launch::launch;
use reports::{DeviceKind, Exit, Problem};
use sensors::{Identity, Sensors, Watch};
use serde::{Serialize, de::DeserializeOwned};
use std::{env, process::Command, time::Duration};

#[derive(clap::Subcommand)]
pub enum Question {
    /// Lists the driver and the GPUs
    Survey { device: Choice },
    /// Runs a kernel on one GPU, and measures its bandwidth
    Trial { device: Choice },
    /// Copies between these GPUs, and to and from all at once
    Between { ordinals: Vec<u32> },
    /// Measures the most that a kernel can read and copy
    Ceilings { device: Choice },
}

/// Has a child process answer.
pub(crate) fn ask<T: DeserializeOwned>(question: &Question, limit: Duration) -> Result<T, Problem> {
    let (name, subject, work) = match question {
        Question::Survey { device } => ("survey", vec![device.to_string()], "starting the driver"),
        Question::Trial { device } => ("trial", vec![device.to_string()], "the first kernel"),
        Question::Between { ordinals } => {
            ("between", ordinals.iter().map(u32::to_string).collect(), "copying between GPUs")
        }
        Question::Ceilings { device } => {
            ("ceilings", vec![device.to_string()], "measuring the ceilings")
        }
    };
    let finished = env::current_exe().and_then(|cbe| {
        let mut command = Command::new(cbe);
        command.args(["probe", name]).args(subject);
        child::run(command, limit)
    });
    let finished = finished.map_err(|error| format!("could not be tried: {error}"));
    finished.and_then(|finished| finished.json()).unwrap_or_else(|ending| {
        let reason = format!("{work} {ending}\n  remedy: Read `dmesg | grep NVRM`, and reboot.");
        // By then each GPU has shown that it can be used.
        let has_worked = matches!(question, Question::Between { .. });
        Err(Problem { exit: if has_worked { Exit::Failed } else { Exit::Machine }, reason })
    })
}

/// The child's side.
pub fn answer(question: &Question) -> Result<Exit> {
    match *question {
        Question::Survey { device } => print(survey(device)),
        Question::Trial { device } => print(trial(device)),
        Question::Between { ref ordinals } => print(between::measure(ordinals)),
        Question::Ceilings { device } => print(ceilings(device)),
    }
}

fn print(answer: Result<impl Serialize>) -> Result<Exit> {
    println!("{}", serde_json::to_string(&answer.map_err(problem))?);
    Ok(Exit::Passed)
}

/// These calls and this kernel are known to be right, so any failure is the machine's.
pub(crate) fn problem(error: anyhow::Error) -> Problem {
    let failure = error.is::<CudaError>().then(driver::take_failure).flatten();
    Problem::of(&failure.map_or(error, |it| Unavailable::from_sound_call(&it).into()))
}

/// What a card has recorded while it was watched.
pub(crate) fn recorded(watch: Option<Watch>) -> Result<Vec<String>, Problem> {
    let recorded = watch.map_or(Ok(Vec::new()), Watch::finish);
    recorded.map_err(|reason| Problem { exit: Exit::Failed, reason })
}

fn survey(choice: Choice) -> Result<Machine> {
    let ordinals = driver::start(choice)?;
    if driver::is_emulated() {
        let gpus = vec![describe(ordinals[0])?];
        return Ok(Machine { kind: Some(DeviceKind::Emulator), gpus, ..Machine::default() });
    }
    let driver = Driver {
        library: driver::library_path().unwrap_or_default().display().to_string(),
        release: sensors::driver_release(),
        cuda: CudaVersion::of_driver().map(|version| version.to_string()),
    };
    let gpus: Vec<Gpu> = ordinals.into_iter().map(describe).collect::<Result<_>>()?;

    let mut machine = Machine { kind: Some(DeviceKind::Gpu), gpus, ..Machine::default() };
    if driver.release.is_none() {
        machine
            .warnings
            .push("NVML did not start, so the link and the ECC counters are unchecked".into());
    }
    if !matches!(choice, Choice::Gpu(Some(_))) {
        note_slices(&mut machine);
        note_missing_gpus(&mut machine);
    }
    Ok(Machine { driver: Some(driver), ..machine })
}

/// CUDA offers a process at most one slice of a card.
fn note_slices(machine: &mut Machine) {
    machine.untested = sensors::mig_slices();
    machine.untested.retain(|slice| machine.gpus.iter().all(|gpu| gpu.identity.uuid != *slice));
    let warning =
        |slice| format!("a MIG slice was not tested. To test it, set CUDA_VISIBLE_DEVICES={slice}");
    machine.warnings.extend(machine.untested.iter().map(warning));
}

/// Signs that there should be more GPUs than these.
fn note_missing_gpus(Machine { gpus, warnings, problem, untested, .. }: &mut Machine) {
    if let Some(list) = host::visible_devices() {
        // The driver silently ends the list at its first mistake, or at a GPU that has died.
        let (listed, found) = (list.split_terminator(',').count(), gpus.len());
        if found >= listed || list.contains("MIG-") && !untested.is_empty() {
            return;
        } else if driver::given_by_slurm().is_some() {
            let reason =
                format!("a GPU is missing: Slurm gave the job {listed}, and {found} answered");
            *problem = Some(Problem { exit: Exit::Machine, reason });
        } else {
            warnings
                .push(format!("CUDA_VISIBLE_DEVICES lists {listed} GPUs, and {found} answered"));
        }
        return;
    }
    // A container sees all the cards of its host.
    let mut cards = if host::in_container() { Vec::new() } else { host::cards() };
    cards.retain(|card| {
        !gpus.iter().any(|gpu| gpu.identity.pci_id.eq_ignore_ascii_case(&card.address))
    });
    let warning =
        |card: &host::Card| format!("the driver does not offer the card at {}", card.address);
    warnings.extend(cards.iter().map(warning));
}

fn describe(ordinal: u32) -> Result<Gpu> {
    let device = Device::get_device(ordinal)?;
    let major = device.get_attribute(DeviceAttribute::ComputeCapabilityMajor)?;
    let minor = device.get_attribute(DeviceAttribute::ComputeCapabilityMinor)?;
    Ok(Gpu {
        ordinal,
        name: device.name()?,
        identity: Identity::of(device),
        capability: format!("sm_{major}{minor}"),
        memory_bytes: device.total_memory()?,
        trial: Trial::default(),
        together: Vec::new(),
        problem: None,
        burn: None,
    })
}

/// Gives remarks too.
fn trial(choice: Choice) -> Result<(Trial, Vec<String>)> {
    let device = Device::get_device(driver::select(choice)?[0])?;
    let identity = Identity::of(device);
    let sensors = Sensors::of(&identity);
    let watch = sensors.as_ref().map(Sensors::watch);
    let health = watch.as_ref().map(|it| it.before.clone());
    health.iter().try_for_each(sensors::Health::check)?;

    let _context = Context::new(device)?;
    let mut squares = DeviceBuffer::from_slice(&[usize::MAX; 1024])?;
    // SAFETY: each thread writes its own element.
    unsafe { launch!(tool_kernels::probe::square<<<4, 256>>>(&mut squares))? };
    if let Some((square, i)) =
        squares.as_host_vec()?.into_iter().zip(0..).find(|&(it, i)| it != i * i)
    {
        bail!("the first kernel gave a wrong result: element {i} is {square}, not {}", i * i);
    }

    if choice == Choice::Emulator {
        return Ok(Default::default());
    }
    let (speeds, link) = speed::measure(device, &identity, sensors.as_ref())?;
    let mut remarks = recorded(watch)?;
    remarks.extend(health.as_ref().and_then(sensors::Health::remark));
    Ok((Trial { link, speeds, health }, remarks))
}

fn ceilings(choice: Choice) -> Result<Ceilings> {
    let _context = Context::new(Device::get_device(driver::select(choice)?[0])?)?;
    Ceilings::measure()
}
