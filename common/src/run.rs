//! One run of a sample: its device, its size and its results so far.

use crate::flags::Flags;
use crate::report::{DeviceInfo, DeviceKind, Report, Status};
use crate::{Bytes, Problem, Profile, Refusal, Row, Sample, input, table};
use anyhow::{Result, anyhow};
use clap::{ArgMatches, FromArgMatches, ValueEnum};
use cust::context::{Context, CurrentContext};
use cust::device::{Device, DeviceAttribute};
use driver::Choice;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a sample works with. Its first device is current on the main thread.
pub struct Run {
    pub(crate) flags: Flags,
    pub(crate) file: Option<Bytes>,
    pub(crate) info: DeviceInfo,
    sample: Sample,
    matches: ArgMatches,
    size: Option<usize>,
    devices: Vec<Device>,
    results: Mutex<Results>,
    _context: Context,
}

#[derive(Default)]
struct Results {
    baselines: Vec<Row>,
    variants: Vec<Row>,
    profile: Vec<Profile>,
    data: serde_json::Map<String, serde_json::Value>,
    /// Why the first skipped variant was skipped.
    refusal: Option<anyhow::Error>,
}

impl Run {
    /// Checks all that can be checked before the slow start of CUDA, then starts it.
    pub(crate) fn open(sample: Sample, flags: Flags, matches: ArgMatches) -> Result<Self> {
        if let Some(path) = &flags.output {
            input::check_output(path)?;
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
        let _context = Context::new(devices[0])?;
        let emulated = driver::is_emulated();
        flags.emulator.apply(emulated)?;
        let kind = if emulated { DeviceKind::Emulator } else { DeviceKind::Gpu };
        let info = DeviceInfo { kind, name: devices[0].name()?, ordinal: ordinals[0] };

        let mut size = file.as_ref().map(|file| file.len());
        if let (Some(sizing), None) = (sample.sizing, size) {
            let chosen = flags.size.unwrap_or(if emulated { sizing.emulator } else { sizing.book });
            sizing.check_device(chosen, kind)?;
            size = Some(chosen);
        }

        let results = Mutex::default();
        let run = Self { flags, file, info, sample, matches, size, devices, results, _context };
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
            println!(
                "That is smaller than the book's, to be quick. `--size {}` runs that.",
                sizing.book
            );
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
        self.flags.output.as_deref()
    }

    /// `--frames`.
    pub fn frames(&self) -> Option<u32> {
        self.flags.frames
    }

    /// Whether a program, not a person, reads the output.
    pub fn is_json(&self) -> bool {
        self.flags.json
    }

    /// Adds a row to compare the variants with, such as the CPU's time. It is not a check.
    pub fn baseline(&self, name: &str, row: Row) {
        self.results().baselines.push(row.named(name));
    }

    /// Adds a value to the JSON report. Unlike a row's, it is kept if the run ends in an error.
    pub fn data(&self, key: &str, value: impl serde::Serialize) {
        self.results().data.insert(key.to_owned(), serde_json::json!(value));
    }

    /// Calls `body` for each variant that was asked for, then prints the table.
    ///
    /// A [`Refusal`] skips its variant. A wrong result fails the run at its end, and any other
    /// error fails it at once.
    pub fn each_variant<Variant: ValueEnum>(
        &self,
        mut body: impl FnMut(Variant) -> Result<Row>,
    ) -> Result<()> {
        for variant in Variant::value_variants() {
            let name = name_of(variant);
            let wanted = match &self.flags.variant {
                Some(only) => only.eq_ignore_ascii_case(&name),
                None => !self.sample.opt_in.contains(&name),
            };
            if wanted {
                self.record(name, body(variant.clone()))?;
            }
        }
        self.print_table();
        Ok(())
    }

    fn record(&self, name: String, outcome: Result<Row>) -> Result<()> {
        let finished = outcome.and_then(|row| Ok(CurrentContext::synchronize().map(|()| row)?));
        let mut results = self.results();
        results.profile.extend(Profile::take(Some(&name)));
        let row = match finished {
            Ok(row) if self.info.kind == DeviceKind::Emulator => row.without_rates(),
            Ok(row) => row,
            Err(error) if error.is::<Refusal>() => {
                let row = Row::skipped(error.to_string());
                results.refusal.get_or_insert(error);
                row
            }
            Err(error) => {
                let problem = Problem::of(&error);
                results.variants.push(Row::new(Err(problem.reason.clone())).named(&name));
                return Err(problem.into());
            }
        };
        results.variants.push(row.named(&name));
        Ok(())
    }

    fn print_table(&self) {
        let results = self.results();
        if results.variants.iter().all(|row| row.status == Status::Skipped) {
            return;
        }
        println!("\n{}\n", table::of_rows(&results.baselines, &results.variants));
        for row in results.variants.iter().filter(|row| row.status == Status::Skipped) {
            println!("{} was skipped: {}", row.name, row.reason.as_deref().unwrap_or_default());
        }
        if self.info.kind == DeviceKind::Emulator {
            println!("The variants' times are the emulator's. They say nothing about a GPU.");
        }
    }

    /// Fills in `report`, and turns the rows and what the sample returned into one verdict.
    pub(crate) fn close(self, report: &mut Report, result: Result<()>) -> Result<()> {
        // Dropping a cust resource discards its error. The driver layer has kept it.
        let result = result.and_then(|()| {
            CurrentContext::synchronize()?;
            driver::take_failure().map_or(Ok(()), |failure| Err(failure.into()))
        });
        let results = std::mem::take(&mut *self.results());
        report.profile = results.profile;
        report.profile.extend(Profile::take(None));
        report.profile.iter().for_each(|profile| println!("\n{profile}"));
        report.data = results.data;
        report.size = self.size;
        report.peak_host_bytes = crate::memory::peak_on_host();
        report.device = Some(self.info);
        (report.baselines, report.variants) = (results.baselines, results.variants);
        result?;

        let having = |status| report.variants.iter().filter(move |row| row.status == status);
        let describe =
            |row: &Row| format!("{}: {}", row.name, row.reason.as_deref().unwrap_or_default());
        let failures: Vec<String> = having(Status::Failed).map(describe).collect();
        if !failures.is_empty() {
            Err(anyhow!(failures.join("\n")))
        } else if having(Status::Passed).next().is_none() {
            Err(results.refusal.unwrap_or(anyhow!("nothing was checked")))
        } else {
            Ok(())
        }
    }

    fn results(&self) -> MutexGuard<'_, Results> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A variant's name on the command line.
pub fn name_of(variant: &impl ValueEnum) -> String {
    variant.to_possible_value().expect("no variant is skipped").get_name().to_owned()
}
