//! A node or a cluster as one page, which needs no script and no other file.

use super::chart;
use super::cluster::{self, Cluster, Node, Verdict};
use crate::between;
use crate::machine::{Gpu, Machine};
use crate::peers::FIGURES;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use reports::burn::Moment;

/// So many nodes get a section of their own, the worst first.
const MOST_SECTIONS: usize = 100;

pub fn page(cluster: &Cluster) -> String {
    let nodes = &cluster.nodes;
    let title = match &nodes[..] {
        [only] => format!("GPU test of {}", only.name),
        _ => format!("GPU test of {} nodes", nodes.len()),
    };
    let gpus = nodes.iter().filter_map(|it| it.run).flat_map(|run| &run.machine.gpus);
    let sections = nodes.iter().enumerate().take(MOST_SECTIONS);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                @for line in cluster.conclusion() { p.conclusion { (line) } }
                @if nodes.iter().any(|node| node.verdict != Verdict::Passed || !node.reasons.is_empty()) {
                    h2 { "Look at these first" }
                    (outliers(nodes))
                }
                @if nodes.len() > 1 {
                    h2 { "All nodes" }
                    (chart::of_all(&Vec::from_iter(gpus.filter_map(history))))
                    p { "Each figure is that of the node's slowest GPU." }
                    div.scroll tabindex="0" { (table(&cluster::headings(), nodes.iter().map(Node::row))) }
                }
                @if nodes.len() > MOST_SECTIONS {
                    p { "The first " (MOST_SECTIONS) " follow. For any other, run " code { "cbe report --html" } " on its own file." }
                }
                @for (index, node) in sections {
                    @if let Some(run) = node.run {
                        section id={ "node" (index) } {
                            h2 { (node.name) " " (badge(node.verdict)) }
                            p { (run.verdict()) }
                            (machine(&run.machine))
                        }
                    }
                }
            }
        }
    };
    page.into_string()
}

fn badge(verdict: Verdict) -> Markup {
    html! { span class={ "badge " (verdict.to_string().to_lowercase()) } { (verdict) } }
}

fn outliers(nodes: &[Node]) -> Markup {
    html! {
        table.outliers {
            @for (index, node) in nodes.iter().enumerate().filter(|(_, it)| it.run.is_none() || !it.reasons.is_empty()) {
                tr {
                    th {
                        @if index < MOST_SECTIONS && node.run.is_some() { a href={ "#node" (index) } { (node.name) } } @else { (node.name) }
                    }
                    td { (badge(node.verdict)) }
                    td {
                        @for reason in &node.reasons { div { (reason) } }
                        @if node.run.is_none() { "It left no report." }
                    }
                }
            }
        }
    }
}

fn history(gpu: &Gpu) -> Option<&[Moment]> {
    Some(&gpu.burn.as_ref()?.history)
}

fn machine(machine: &Machine) -> Markup {
    let name = |gpu: &Gpu| machine.device(gpu).to_string();
    let has_any = |figure: &&crate::peers::Figure| {
        machine.gpus.iter().any(|gpu| (figure.of)(gpu) > Some(0.0))
    };
    let figures = Vec::from_iter(FIGURES.iter().filter(has_any));
    let headings = ["GPU", "name", "PCI id", "link", "under load"].map(String::from).into_iter();
    let headings =
        Vec::from_iter(headings.chain(figures.iter().map(|it| format!("{}{}", it.name, it.unit))));
    let row = |gpu: &Gpu| {
        let link = gpu.trial.link.map(|it| it.to_string()).unwrap_or_default();
        let load = gpu.burn.as_ref().map(|it| it.power_and_heat()).unwrap_or_default();
        let values = figures
            .iter()
            .map(|it| (it.of)(gpu).map(|value| format!("{value:.0}")).unwrap_or_default());
        [name(gpu), gpu.name.clone(), gpu.identity.pci_id.clone(), link, load]
            .into_iter()
            .chain(values)
            .collect()
    };
    let matrix = between::matrix(&machine.pairs);
    html! {
        @if machine.driver.is_some() { div.scroll tabindex="0" { (table(&headings, machine.gpus.iter().map(row))) } }
        (chart::of_each(&Vec::from_iter(machine.gpus.iter().filter_map(|gpu| Some((name(gpu), history(gpu)?))))))
        @if !matrix.is_empty() {
            p { (between::LEGEND) }
            table.pairs {
                tr { th {} @for (gpu, _) in &matrix { th { "gpu:" (gpu) } } }
                @for (gpu, pairs) in &matrix {
                    tr {
                        th { "gpu:" (gpu) }
                        @for pair in pairs {
                            td.slow[pair.is_some_and(|it| it.slow)].failed[pair.is_some_and(|it| !it.is_right)] {
                                (pair.map(between::Pair::cell).unwrap_or_default())
                            }
                        }
                    }
                }
            }
        }
    }
}

fn table(headings: &[String], rows: impl Iterator<Item = Vec<String>>) -> Markup {
    html! {
        table {
            tr { @for heading in headings { th { (heading) } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        }
    }
}
