//! Power, temperature and clock over the time of a burn.

use maud::{Markup, html};
use reports::burn::Moment;

const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 130.0;
/// The times at which many GPUs are compared.
const STEPS: usize = 60;

type Reading = fn(&Moment) -> Option<u32>;
const READINGS: [(&str, Reading); 3] =
    [("Power, W", |it| it.1), ("Temperature, °C", |it| it.2), ("Clock, MHz", |it| it.3)];

/// Milliseconds, and a value.
type Line = Vec<(u64, u32)>;

/// A line for each GPU, by its name.
pub fn of_each(gpus: &[(String, &[Moment])]) -> Markup {
    let names = Vec::from_iter(gpus.iter().map(|it| it.0.as_str()));
    charts(&names, |of| {
        gpus.iter()
            .map(|(_, history)| history.iter().filter_map(|it| Some((it.0, of(it)?))).collect())
            .collect()
    })
}

/// The range of many.
pub fn of_all(gpus: &[&[Moment]]) -> Markup {
    let end = gpus.iter().filter_map(|it| Some(it.last()?.0)).max().unwrap_or(0);
    charts(&["highest", "median", "lowest"], |of| {
        let mut lines = vec![Line::new(); 3];
        for time in (0..=STEPS).map(|step| (end as f64 * step as f64 / STEPS as f64) as u64) {
            let then =
                |history: &&[Moment]| of(history.get(history.partition_point(|it| it.0 < time))?);
            let mut values = Vec::from_iter(gpus.iter().filter_map(then));
            values.sort_unstable();
            let picks = [values.last(), values.get(values.len() / 2), values.first()];
            lines
                .iter_mut()
                .zip(picks)
                .for_each(|(line, value)| line.extend(value.map(|&it| (time, it))));
        }
        lines
    })
}

fn charts(names: &[&str], lines: impl Fn(Reading) -> Vec<Line>) -> Markup {
    let charts =
        Vec::from_iter(READINGS.iter().filter_map(|&(title, of)| chart(title, &lines(of))));
    html! {
        @if !charts.is_empty() {
            div.charts { @for chart in charts { (chart) } }
            p.legend {
                @for (index, name) in names.iter().enumerate() {
                    span { svg width="28" height="8" { path class={ "line" (index % 8) } d="M0 4H28" {} } (name) }
                }
            }
        }
    }
}

fn chart(title: &str, lines: &[Line]) -> Option<Markup> {
    let points = || lines.iter().flatten();
    let (end, most) = (
        points().map(|it| it.0).max()?.max(1) as f64,
        f64::from(points().map(|it| it.1).max()?.max(1)),
    );
    // Four steps of a round size reach the highest value.
    let unit = 10f64.powf((most / 4.0).log10().floor());
    let step =
        [1.0, 2.0, 2.5, 5.0, 10.0].map(|it| it * unit).into_iter().find(|it| 4.0 * it >= most)?;
    let y = |value: f64| HEIGHT * (1.0 - value / (4.0 * step));
    let path = |line: &Line| -> String {
        line.iter()
            .map(|&(time, value)| {
                format!("{:.1},{:.1} ", WIDTH * time as f64 / end, y(value.into()))
            })
            .collect()
    };
    Some(html! {
        figure {
            figcaption { (title) }
            svg viewBox=(format!("-40 -8 {} {}", WIDTH + 50.0, HEIGHT + 30.0)) role="img" aria-label=(title) {
                @for value in (0..=4).map(|it| f64::from(it) * step) {
                    path.grid d=(format!("M0 {}h{WIDTH}", y(value))) {}
                    text x="-6" y=(y(value) + 4.0) text-anchor="end" { (value) }
                }
                text y=(HEIGHT + 18.0) { "0" }
                text x=(WIDTH) y=(HEIGHT + 18.0) text-anchor="end" { (format!("{:.1} s", end / 1e3)) }
                @for (index, line) in lines.iter().enumerate() {
                    polyline class={ "line" (index % 8) } points=(path(line)) {}
                }
            }
        }
    })
}
