//! Human-readable formatting of reports.

use std::collections::BTreeMap;

use itertools::Itertools;
use queenside::{BigUint, Fraction, HintStatus, Report, Status};

/// What `--solutions` or `--all` has printed.
#[derive(Clone, Copy)]
pub struct ListingSummary {
    pub solution_count: usize,
    pub is_distinct: bool,
}

/// Collapses whitespace and control characters, so that users' text is safe on a terminal.
pub fn sanitize(text: &str) -> String {
    text.split(|c: char| c.is_control() || c.is_whitespace())
        .filter(|word| !word.is_empty())
        .join(" ")
}

/// Parameters as `m=5 n=8`.
pub fn format_params(params: &BTreeMap<String, i64>) -> String {
    params.iter().map(|(name, value)| format!("{name}={value}")).join(" ")
}

pub fn format_heading(title: &str, params: &BTreeMap<String, i64>) -> String {
    if params.is_empty() {
        return format!("== {} ==\n", sanitize(title));
    }
    format!("== {} ({}) ==\n", sanitize(title), format_params(params).replace(' ', ", "))
}

pub fn format_seconds(seconds: f64) -> String {
    if seconds < 10.0 { format!("{seconds:.3} s") } else { format!("{seconds:.1} s") }
}

/// The result as one word or number, for a table cell.
pub fn format_cell(report: &Report) -> String {
    if let Some(count) = &report.count {
        return count.to_string();
    }
    match (report.status, report.objective, report.bound) {
        (Status::Unknown, ..) => {
            report.at_least.as_ref().map_or("?".into(), |count| format!("{count}+"))
        }
        (Status::Feasible, Some(objective), Some(bound)) if objective != bound => {
            format!("{}..{}", objective.min(bound), objective.max(bound))
        }
        (_, Some(objective), _) => objective.to_string(),
        _ if report.claim.unwrap_or(report.status) == Status::Impossible => "no".into(),
        _ => "yes".into(),
    }
}

/// The status line, followed by the infeasibility explanation if there is one.
pub fn format_status(report: &Report, listing: Option<ListingSummary>) -> String {
    let mut parts = Vec::new();
    if let Some(result) = describe_result(report, listing.is_some()) {
        parts.push(result);
    }
    if let Some(shard) = report.shard {
        parts.push(format!("this is shard {shard} only"));
    }
    if let Some(objective) = report.objective {
        parts.push(format!("the objective is {objective}"));
    }
    match report.bound {
        Some(_) if report.objective == report.bound => parts.push("none is better".into()),
        Some(bound) => parts.push(format!("none is better than {bound}")),
        None => {}
    }
    if let Some((moves, backtracks)) = report.statistics.moves.zip(report.statistics.backtracks) {
        parts.push(format!("{moves} moves, {backtracks} backtracks"));
    }
    match report.hint {
        Some(HintStatus::Repaired) => parts.push("the hint was repaired".into()),
        Some(HintStatus::Invalid) => parts.push("the hint could not be repaired".into()),
        Some(HintStatus::Valid) | None => {}
    }
    match report.uniform {
        Some(true) => parts.push("the samples are uniform".into()),
        Some(false) => parts.push("the samples are not uniform".into()),
        None => {}
    }
    if let Some(listing) = listing
        && listing.solution_count > 0
    {
        parts.push(describe_listing(listing, report.complete == Some(true)));
    }
    let (details, seconds) = (parts.join("; "), format_seconds(report.seconds));
    let line = format!("{}: {details} ({}, {seconds})", report.status, report.engine);
    match &report.reason {
        Some(reason) => format!("{line}\nreason: {reason}"),
        None => line,
    }
}

fn describe_result(report: &Report, is_listing: bool) -> Option<String> {
    if let Some(count) = &report.count {
        return Some(describe_count(report, count));
    }
    if let Some(Fraction { numerators, denominator, .. }) = &report.fraction {
        let unit = report.counted.as_deref().unwrap_or_default();
        return Some(format!("{}/{denominator} {unit}", numerators.total()));
    }
    if let Some(count) = &report.at_least {
        return Some(format!("stopped at {}", describe_count(report, count)));
    }
    Some(match report.status {
        Status::Feasible | Status::Unknown
            if report.shard.is_some() && report.complete == Some(true) =>
        {
            "the shard is finished".into()
        }
        Status::Impossible => "there is no solution".into(),
        Status::Claimed => {
            format!("the solver says {}, and nothing here has verified that", report.claim?)
        }
        Status::Unknown => "stopped with no answer".into(),
        Status::Feasible if report.engine != "decode" => "stopped early".into(),
        Status::Feasible => "the solution passed the checker".into(),
        Status::Solved if !is_listing => "the solution passed the checker".into(),
        Status::Solved | Status::Optimal | Status::Counted => return None,
    })
}

fn describe_count(report: &Report, count: &BigUint) -> String {
    let unit = report.counted.as_deref().unwrap_or_default();
    if *count == BigUint::from(1u8) {
        // The plural noun precedes the first comma.
        format!("1 {}", unit.replacen("s,", ",", 1))
    } else {
        format!("{count} {unit}")
    }
}

fn describe_listing(listing: ListingSummary, is_complete: bool) -> String {
    let qualifier = if listing.is_distinct { " up to symmetry" } else { "" };
    match (listing.solution_count, is_complete) {
        (1, true) => format!("the solution is unique{qualifier}"),
        (1, false) => "there may be other solutions".into(),
        (count, true) => format!("these are all {count} solutions{qualifier}"),
        (count, false) => {
            format!(
                "the solution is not unique{qualifier}: here are {count}, and there may be more"
            )
        }
    }
}
