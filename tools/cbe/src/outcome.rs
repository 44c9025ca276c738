//! Judging one run of one sample. A pass has to be proved.

use crate::Sample;
use child::Finished;
use driver::Choice;
use reports::Exit;
use reports::{DeviceKind, Report, Status};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::{path::PathBuf, time::Duration};

/// One sample on one device.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub sample: String,
    /// As in `--device`.
    pub device: String,
    pub status: Status,
    /// Why it failed or was skipped, or which of its variants were skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What this outcome makes of the whole run.
    pub exit: Exit,
    pub seconds: f64,
    /// The file that has a failure's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<PathBuf>,
    /// The sample's own. It is kept as text, as a cluster has very many and few are looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Box<RawValue>>,
    #[serde(skip)]
    pub output: String,
}

impl Outcome {
    /// Runs `sample` on `device`, and judges it.
    pub fn of(sample: &Sample, device: Choice, flags: &[String], limit: Duration) -> Self {
        let flags = [&[format!("--device={device}")], flags].concat();
        let mut outcome = Self {
            sample: sample.name.clone(),
            device: device.to_string(),
            status: Status::Failed,
            reason: None,
            exit: Exit::Failed,
            seconds: 0.0,
            log: None,
            report: None,
            output: match sample.is_plain {
                true => format!("$ CBE_DEVICE={device} {}\n", sample.path.display()),
                false => format!("$ {} --json {}\n", sample.path.display(), flags.join(" ")),
            },
        };
        let finished = if sample.is_plain {
            sample.run_plain(device, limit)
        } else {
            sample.run(&flags, limit)
        };
        let judged = finished.map_err(|error| format!("{error:#}")).and_then(|finished| {
            outcome.seconds = finished.time.as_secs_f64();
            outcome.output += &format!("{}{}", finished.stderr, finished.stdout);
            if sample.is_plain {
                outcome.judge_plain(&finished)
            } else {
                outcome.judge(&finished, device)
            }
        });
        if let Err(reason) = judged {
            outcome.reason = Some(reason);
        }
        outcome
    }

    fn judge_plain(&mut self, finished: &Finished) -> Result<(), String> {
        finished.success()?;
        (self.status, self.exit) = (Status::Passed, Exit::Passed);
        Ok(())
    }

    /// Leaves the status at "failed" unless the exit code and the report agree on another.
    fn judge(&mut self, finished: &Finished, device: Choice) -> Result<(), String> {
        let report: &Report = &finished.json()?;
        self.report = serde_json::value::to_raw_value(report).ok();
        let code = finished.code().unwrap_or_default();
        self.reason = report.reason.clone();
        match (report.status, code) {
            (Status::Passed, 0) => {
                check_pass(report, device)?;
                let skipped = report.variants.iter().filter(|row| row.status == Status::Skipped);
                let notes = skipped.map(|row| {
                    format!(
                        "{} was skipped: {}",
                        row.name,
                        row.reason.as_deref().unwrap_or_default()
                    )
                });
                self.reason = notes.reduce(|all, note| format!("{all}\n{note}"));
                (self.status, self.exit) = (Status::Passed, Exit::Passed);
            }
            (Status::Skipped, 3) => (self.status, self.exit) = (Status::Skipped, Exit::Passed),
            // With no flags to get wrong, a refusal is about the machine too, such as its memory.
            (Status::Failed, 2 | 3) => self.exit = Exit::Machine,
            (Status::Failed, 1) => {}
            (status, _) => return Err(format!("reported \"{status}\", but exited with {code}")),
        }
        Ok(())
    }

    /// Such as `dot on gpu:1`.
    pub fn title(&self) -> String {
        format!("{} on {}", self.sample, self.device)
    }
}

fn check_pass(report: &Report, wanted: Choice) -> Result<(), String> {
    let is_right_device = report.device.as_ref().is_some_and(|used| match wanted {
        Choice::Emulator => used.kind == DeviceKind::Emulator,
        Choice::Gpu(Some(ordinal)) => used.kind == DeviceKind::Gpu && used.ordinal == ordinal,
        _ => used.kind == DeviceKind::Gpu,
    });
    let any = |status| report.variants.iter().any(|row| row.status == status);
    if !is_right_device {
        Err(format!("reported a pass, but not on {wanted}"))
    } else if any(Status::Failed) || !any(Status::Passed) {
        Err("reported a pass that its variants do not bear out".into())
    } else {
        Ok(())
    }
}
