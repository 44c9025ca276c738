//! One variant's outcome: a row of the table, and an entry in the JSON report.

use crate::check::Check;
use crate::report::Status;
use crate::timing::Timing;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt::Display;
use std::time::Duration;

/// A verdict and the figures that go with it. Figures are shown in the order they are added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(flatten)]
    pub figures: Map<String, Value>,
    #[serde(skip)]
    pub(crate) cells: Vec<Cell>,
    #[serde(skip)]
    last_time: Duration,
}

/// A figure as the table shows it.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub heading: String,
    pub text: String,
    /// The figure's JSON key, if it is a rate.
    rate_key: Option<String>,
}

impl Row {
    pub fn new(check: Check) -> Self {
        let status = if check.is_ok() { Status::Passed } else { Status::Failed };
        Self { status, reason: check.err(), ..Self::default() }
    }

    /// A row for [`Run::baseline`](crate::Run::baseline), which has nothing to check.
    pub fn unchecked() -> Self {
        Self::default()
    }

    pub(crate) fn skipped(reason: String) -> Self {
        Self { reason: Some(reason), ..Self::default() }
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Adds the time of the work itself, `kernel_ms`, and its `deviation_ms` for the JSON.
    pub fn kernel(self, timing: impl Into<Timing>) -> Self {
        let timing = timing.into();
        let deviation = milliseconds(timing.deviation);
        self.data("deviation_ms", deviation).time("kernel", timing)
    }

    /// Like [`Row::kernel`], for work that includes copies. The table calls it the total.
    pub fn with_copies(self, timing: impl Into<Timing>) -> Self {
        let mut row = self.kernel(timing);
        row.cells.last_mut().expect("just added").heading = "total ms".to_owned();
        row
    }

    /// Adds another time: "upload" becomes `upload_ms`.
    pub fn time(mut self, what: &str, timing: impl Into<Timing>) -> Self {
        self.last_time = timing.into().median;
        let ms = milliseconds(self.last_time);
        self.data(&format!("{what}_ms"), ms).cell(&format!("{what} ms"), format!("{ms:.3}"))
    }

    /// Adds the bandwidth of moving `bytes` in the time added last, `gb_per_s`.
    pub fn bytes(self, bytes: usize) -> Self {
        self.rate("gb_per_s", "GB/s", bytes as f64 / 1e9)
    }

    /// Adds `amount` per second of the time added last. Variants on the emulator show no rates.
    pub fn rate(self, key: &str, heading: &str, amount: f64) -> Self {
        if self.last_time.is_zero() {
            return self;
        }
        let rate = amount / self.last_time.as_secs_f64();
        let mut row = self.data(key, rate).cell(heading, format!("{rate:.1}"));
        row.cells.last_mut().expect("just added").rate_key = Some(key.to_owned());
        row
    }

    /// Adds the device's answer, `result`.
    pub fn result(self, value: impl Serialize + Display) -> Self {
        self.cell("result", &value).data("result", value)
    }

    /// Adds a value to the JSON alone.
    pub fn data(mut self, key: &str, value: impl Serialize) -> Self {
        self.figures.insert(key.to_owned(), serde_json::json!(value));
        self
    }

    /// Adds a column to the table alone.
    pub fn cell(mut self, heading: &str, text: impl Display) -> Self {
        self.cells.push(Cell {
            heading: heading.to_owned(),
            text: text.to_string(),
            rate_key: None,
        });
        self
    }

    pub(crate) fn without_rates(mut self) -> Self {
        for rate in self.cells.extract_if(.., |cell| cell.rate_key.is_some()) {
            self.figures.remove(&rate.rate_key.unwrap_or_default());
        }
        self
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
