//! Draws when each stream finished each step, from events.

use crate::Step;
use common::prelude::*;
use cust::{event::Event, stream::Stream};

const COLUMNS: usize = 72;

pub struct Timeline {
    start: Event,
    /// For each stream, its steps and the events that follow them.
    streams: Vec<Vec<(Step, Event)>>,
}

impl Timeline {
    pub fn start() -> Result<Self> {
        Ok(Self { start: launch::mark(&launch::default_stream())?, streams: Vec::new() })
    }

    /// Notes that `step` has just been queued in stream number `index`.
    pub fn mark(&mut self, index: usize, step: Step, stream: &Stream) -> Result<()> {
        self.streams.resize_with(self.streams.len().max(index + 1), Vec::new);
        self.streams[index].push((step, launch::mark(stream)?));
        Ok(())
    }

    /// Waits for the streams, and draws a line for each. A step lasts from the end of the one
    /// before it, so it includes any wait for the copy engine.
    pub fn draw(self) -> Result<String> {
        let mut ends = Vec::new();
        for (stream, steps) in self.streams.iter().enumerate() {
            for (step, event) in steps {
                event.synchronize()?;
                ends.push((stream, *step, event.elapsed_time_f32(&self.start)?));
            }
        }

        let span = ends.iter().fold(f32::MIN_POSITIVE, |span, &(_, _, end)| end.max(span));
        let mut lines = vec![String::new(); self.streams.len()];
        for (stream, step, end) in ends {
            let columns =
                ((end / span * COLUMNS as f32) as usize).saturating_sub(lines[stream].len());
            lines[stream] += &["a", "b", "K", "c"][step as usize].repeat(columns.max(1));
        }
        let lines: String =
            lines.iter().enumerate().map(|(i, line)| format!("\n  stream {i} |{line}")).collect();
        Ok(format!("the first {span:.3} ms (a, b: uploads, K: kernel, c: download){lines}"))
    }
}
