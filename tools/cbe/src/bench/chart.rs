//! The tuned variants against their targets, as an SVG bar chart.

use super::results::{Comparison, Goal, Results};
use super::tables::ratios;

const WIDTH: f64 = 900.0;
const BARS_START: f64 = 430.0;
const ROW: f64 = 22.0;

pub fn draw(results: &Results) -> String {
    let mut ratios = ratios(results, &[Goal::Stated]);
    ratios.retain(|(_, ratio)| ratio.against != "ceiling");
    // The scale is logarithmic, and starts at half the other code's speed.
    let most = ratios.iter().fold(2.0, |most, (_, it)| it.measured.max(it.target).max(most));
    let x = |ratio: f64| {
        BARS_START + (WIDTH - BARS_START - 60.0) * (2.0 * ratio).max(1.0).log(2.0 * most)
    };
    let height = ROW * (ratios.len() + 2) as f64;

    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="10" y="20" font-weight="bold">Speed of tuned Rust against other code on {} (log scale; grey line: equal; black: target)</text>
"#,
        escape(&results.gpu)
    );
    for (index, (comparison, ratio)) in ratios.iter().enumerate() {
        let Comparison { sample, case, .. } = comparison;
        let label = escape(&format!("{sample} {case}: {} vs {}", ratio.ours, ratio.against));
        let colour = if ratio.is_met() { "#4c9be8" } else { "#e8964c" };
        let (y, end, target) = (ROW * (index as f64 + 1.5), x(ratio.measured), x(ratio.target));
        svg += &format!(
            r#"<g transform="translate(0 {y})">
<text x="{BARS_START}" dx="-8" y="13" text-anchor="end">{label}</text>
<path d="M{BARS_START} 9H{end:.0}" stroke="{colour}" stroke-width="16"/>
<path d="M{:.0} -2v{ROW}" stroke="grey"/><path d="M{target:.0} 0v18" stroke="black" stroke-width="2"/>
<text x="{:.0}" dx="6" y="13">{:.2}x</text></g>
"#,
            x(1.0),
            end.max(target),
            ratio.measured
        );
    }
    svg + "</svg>"
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
