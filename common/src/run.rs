//! One run of a sample: its device and its size.

use crate::size::Room;
use crate::{Bytes, Refusal, Sample, flags::Flags, input, progress::Progress, variants::Results};
use anyhow::Result;
use clap::{ArgMatches, FromArgMatches};
use cust::context::Context;
use cust::device::{Device, DeviceAttribute};
use driver::Choice;
use reports::{DeviceInfo, DeviceKind};
use std::{fmt::Display, path::Path, sync::Mutex};

/// What a sample works with. Its first device is current on the main thread.
pub struct Run {
    pub(crate) flags: Flags,
    pub(crate) file: Option<Bytes>,
    pub(crate) info: DeviceInfo,
    pub(crate) sample: Sample,
    pub(crate) size: Option<usize>,
    pub(crate) expected_host_bytes: Option<u64>,
    pub(crate) results: Mutex<Results>,
    matches: ArgMatches,
    devices: Vec<Device>,
    stage: Stage,
    progress: Progress,
    pub(crate) context: Context,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unrehearsed,
    Rehearsing,
    Rehearsed,
}

impl Run {
    /// Checks all that can be checked before the slow start of CUDA, then starts it.
    pub(crate) fn open(sample: Sample, mut flags: Flags, matches: ArgMatches) -> Result<Self> {
        if sample.tests_the_gpu {
            flags.device = flags.device.without_fallback();
        }
        if let Some(path) = &flags.output {
            input::check_output(path, flags.input.as_deref())?;
        }
        let file = flags.input.as_deref().map(Bytes::read).transpose()?;
        if let (Some(sizing), Some(size)) = (sample.sizing, flags.size) {
            sizing.check_host(size)?;
        }

        let ordinals = driver::select(flags.device)?;
        for old in driver::start(flags.device)?.iter().filter(|it| !ordinals.contains(it)) {
            eprintln!("warning: gpu:{old} is older than sm_70, so it is left out");
        }
        let devices: Vec<Device> = ordinals
            .iter()
            .map(|&ordinal| Device::get_device(ordinal))
            .collect::<Result<_, _>>()?;
        let context = Context::new(devices[0])?;
        let emulated = driver::is_emulated();
        flags.emulator.apply(emulated)?;
        flags.watch.start(emulated)?;
        let kind = if emulated { DeviceKind::Emulator } else { DeviceKind::Gpu };
        let info = DeviceInfo { kind, name: devices[0].name()?, ordinal: ordinals[0] };
        // A lesson that asks for its own devices gets these.
        driver::show_only(ordinals);

        let (mut size, mut expected_host_bytes) = (file.as_ref().map(|file| file.len()), None);
        if let (Some(sizing), None) = (sample.sizing, size) {
            let room = Room::of(devices[0])?;
            let chosen = flags.size.unwrap_or_else(|| sizing.default_in(room));
            expected_host_bytes = Some(sizing.check(chosen, room)?);
            size = Some(chosen);
        }

        let (results, stage, progress) = (Mutex::default(), Stage::Unrehearsed, Progress::start());
        let run = Self {
            flags,
            file,
            info,
            sample,
            size,
            expected_host_bytes,
            results,
            matches,
            devices,
            stage,
            progress,
            context,
        };
        run.print_heading();
        Ok(run)
    }

    fn print_heading(&self) {
        let DeviceInfo { name, ordinal, .. } = &self.info;
        let place = match (self.info.kind, self.flags.device) {
            (DeviceKind::Gpu, _) => format!("{name} (gpu:{ordinal})"),
            (_, Choice::Auto) => "the emulator, as this machine has no NVIDIA GPU".to_owned(),
            _ => "the emulator".to_owned(),
        };
        let (Some(sizing), Some(size)) = (self.sample.sizing, self.size) else {
            return println!("{} on {place}", self.name());
        };
        println!("{} on {place}: {}", self.name(), sizing.describe(size));
        if size != sizing.book && self.flags.size.is_none() && self.file.is_none() {
            let is_quick = self.info.kind == DeviceKind::Emulator && size == sizing.emulator;
            let why = match is_quick {
                true => format!("to be quick. `--size {}` runs that", sizing.book),
                false => "to fit in the memory that is free".into(),
            };
            println!("That is smaller than usual, {why}.");
        }
    }

    pub fn name(&self) -> &'static str {
        self.sample.name
    }

    /// The number of elements, or the side of the square.
    pub fn size(&self) -> usize {
        self.size.expect("the sample declares `elements` or `side`")
    }

    /// Every device that `--device` allows, the current one first.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// How many multiprocessors (SMs) the first device has.
    pub fn multiprocessors(&self) -> Result<u32> {
        Ok(self.devices[0].get_attribute(DeviceAttribute::MultiprocessorCount)? as u32)
    }

    /// The flags that [`Sample::own_flags`] declared.
    pub fn own_flags<Own: FromArgMatches>(&self) -> Own {
        Own::from_arg_matches(&self.matches).expect("the sample declares these flags")
    }

    /// `--output`, which is known to be a writable `.png` or `.gif`.
    pub fn output(&self) -> Option<&Path> {
        self.flags.output.as_deref().filter(|_| !self.is_rehearsal())
    }

    /// `--frames`.
    pub fn frames(&self) -> Option<u32> {
        self.flags.frames.filter(|_| !self.is_rehearsal())
    }

    /// Whether no person is watching, so that no picture is to be shown.
    pub fn is_unattended(&self) -> bool {
        self.flags.json || self.is_rehearsal()
    }

    /// Prints a line, but not in the rehearsal.
    pub fn say(&self, line: impl Display) {
        if !self.is_rehearsal() {
            println!("{line}");
        }
    }

    /// Says what is being done, should the run take long.
    pub fn show_progress(&self, stage: impl Display) {
        self.progress.set(Some(stage.to_string()));
    }

    pub fn stop_showing_progress(&self) {
        self.progress.set(None);
    }

    /// Calls `body`. A default run first rehearses at the sample's ragged size, where only a failure
    /// counts. That warms the device up too.
    pub(crate) fn perform(&mut self, body: fn(&Run) -> Result<()>) -> Result<()> {
        let is_default = self.flags.size.is_none() && self.file.is_none();
        if let Some(ragged) = self.sample.sizing.and_then(|it| it.ragged).filter(|_| is_default) {
            let size = self.size.replace(ragged);
            self.stage = Stage::Rehearsing;
            let rehearsed = body(self);
            (self.size, self.stage) = (size, Stage::Rehearsed);
            // The run itself will refuse the same, or else the flags suit only its size.
            rehearsed.or_else(|error| if error.is::<Refusal>() { Ok(()) } else { Err(error) })?;
        }
        self.show_progress("the input, and the CPU's answer");
        body(self)
    }

    /// Whether this is the silent call at the ragged size, before the real one.
    pub fn is_rehearsal(&self) -> bool {
        self.stage == Stage::Rehearsing
    }

    pub(crate) fn has_rehearsed(&self) -> bool {
        self.stage == Stage::Rehearsed
    }

    pub(crate) fn describe_size(&self) -> String {
        self.sample.sizing.map(|sizing| sizing.describe(self.size())).unwrap_or_default()
    }
}
