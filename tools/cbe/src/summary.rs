//! One machine's whole run: what `run-all --json` prints and `report` reads.

use crate::Outcome;
use crate::machine::Machine;
use crate::speed::Route;
use reports::{Exit, burn, table};
use reports::{FORMAT, Status};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The sample that runs for as long as it is told to.
pub const BURN: &str = "burn";
pub const NO_GPU_TESTED: &str = "No GPU was tested.";

#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    /// The machine's name.
    pub node: String,
    pub status: Status,
    pub seconds: f64,
    #[serde(flatten)]
    pub machine: Machine,
    pub samples: Vec<Outcome>,
}

impl Summary {
    pub fn new(node: String, machine: Machine, samples: Vec<Outcome>, time: Duration) -> Self {
        let (status, seconds) = (Status::Passed, time.as_secs_f64());
        let mut summary = Self { format: FORMAT, node, status, seconds, machine, samples };
        summary.read_burns();
        for index in 0..summary.machine.gpus.len() {
            let remarks = summary.machine.gpus[index].burn.as_ref().map(|it| it.remarks.clone());
            summary.machine.note(index, Ok(remarks.unwrap_or_default()));
        }
        summary.machine.compare_gpus();
        if summary.exit() != Exit::Passed {
            summary.status = Status::Failed;
        }
        summary
    }

    /// Gives each GPU what `burn` said of it.
    pub fn read_burns(&mut self) {
        #[derive(Deserialize)]
        struct Report {
            gpus: Vec<burn::Verdict>,
        }
        for outcome in self.samples.iter().filter(|it| it.sample == BURN) {
            let index = self
                .machine
                .gpus
                .iter()
                .position(|it| self.machine.device(it).to_string() == outcome.device);
            let report = outcome.report.as_ref().and_then(|it| serde_json::from_str(it.get()).ok());
            if let (Some(index), Some(Report { gpus })) = (index, report) {
                self.machine.gpus[index].burn = gpus.into_iter().next();
            }
        }
    }

    pub fn having(&self, status: Status) -> impl Iterator<Item = &Outcome> {
        self.samples.iter().filter(move |outcome| outcome.status == status)
    }

    /// All that went wrong: where, and why in one line.
    pub fn failures(&self) -> Vec<(String, &str)> {
        let problems = self.machine.problems().map(|(device, problem)| {
            let place = device.map_or("preflight".into(), |it| format!("preflight on {it}"));
            (place, first_line(&problem.reason))
        });
        let samples = self.having(Status::Failed).map(|outcome| {
            (outcome.title(), first_line(outcome.reason.as_deref().unwrap_or_default()))
        });
        let mut failures: Vec<_> = problems.chain(samples).collect();
        if failures.is_empty() && self.having(Status::Passed).next().is_none() {
            failures.push(("nothing passed".into(), "every sample was skipped"));
        }
        failures
    }

    pub fn exit(&self) -> Exit {
        let problems = self.machine.problems().map(|(_, problem)| problem.exit);
        let any_failure = (!self.failures().is_empty()).then_some(Exit::Machine);
        Exit::worst(problems.chain(self.samples.iter().map(|it| it.exit)).chain(any_failure))
    }

    /// A row for each sample on each device.
    pub fn sample_table(&self) -> String {
        let row = |outcome: &Outcome| {
            let Outcome { sample, device, status, seconds, reason, .. } = outcome;
            let reason = first_line(reason.as_deref().unwrap_or_default()).to_owned();
            vec![
                sample.clone(),
                device.clone(),
                status.to_string(),
                format!("{seconds:.1} s"),
                reason,
            ]
        };
        let rows: Vec<_> = self.samples.iter().map(row).collect();
        table::plain(&["sample", "device", "result", "time", ""], &rows)
    }

    /// A row for each GPU, with its bandwidths.
    pub fn gpu_table(&self) -> String {
        let mut rows = Vec::new();
        for gpu in &self.machine.gpus {
            let link = gpu.trial.link.map(|link| link.to_string()).unwrap_or_default();
            let device = self.machine.device(gpu).to_string();
            let mut row = vec![device, gpu.name.clone(), gpu.identity.pci_id.clone(), link];
            row.extend(gpu.trial.speeds.iter().map(ToString::to_string));
            row.extend(
                gpu.burn
                    .iter()
                    .filter(|_| !gpu.trial.speeds.is_empty())
                    .map(burn::Verdict::power_and_heat),
            );
            rows.push(row);
        }
        let routes = Route::ALL.map(|route| route.to_string());
        let headings = ["device", "name", "PCI id", "link"].into_iter();
        table::plain(
            &headings.chain(routes.iter().map(String::as_str)).chain([BURN]).collect::<Vec<_>>(),
            &rows,
        )
    }

    /// The last line of a run.
    pub fn verdict(&self) -> String {
        let [passed, failed, skipped] =
            [Status::Passed, Status::Failed, Status::Skipped].map(|it| self.having(it).count());
        let mut line = format!("{passed} passed, {failed} failed, {skipped} skipped");
        line += &format!(" in {:.1} s.", self.seconds);
        let failures = Vec::from_iter(self.failures().into_iter().map(|(place, _)| place));
        if !failures.is_empty() {
            line += &format!(" FAILED: {}.", failures.join(", "));
        }
        line += &self.machine.reservations();
        if self.machine.is_emulated() {
            line += &format!(" That was the emulator. {NO_GPU_TESTED}");
        }
        line
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
