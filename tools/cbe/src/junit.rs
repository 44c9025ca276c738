//! A run as JUnit XML, which CI servers read: a suite for the preflight, and one for each device.

use crate::summary::Summary;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use reports::Status;
use std::time::Duration;

pub fn of(summary: &Summary) -> Report {
    // GitLab keeps one case for each class and name, so the class has the node.
    let case = |class: &str, name: &str, status, reason: &str| {
        case(&format!("{}.{class}", summary.node), name, status, reason)
    };
    let mut preflight = TestSuite::new("preflight");
    for (device, problem) in summary.machine.problems() {
        let name = device.map_or("machine".into(), |device| device.to_string());
        preflight.add_test_case(case("preflight", &name, Status::Failed, &problem.reason));
    }
    for slow in &summary.machine.slow {
        let mut case = case("preflight", &format!("SLOW: {}", slow.part), Status::Passed, "");
        case.set_system_out(slow.to_string());
        preflight.add_test_case(case);
    }
    for slice in &summary.machine.untested {
        preflight.add_test_case(case("preflight", slice, Status::Skipped, "NOT TESTED"));
    }
    if summary.having(Status::Skipped).count() == summary.samples.len().max(1) {
        let reason = "every sample was skipped";
        preflight.add_test_case(case("preflight", "nothing passed", Status::Failed, reason));
    }

    let mut report = Report::new(summary.node.as_str());
    report.set_time(Duration::from_secs_f64(summary.seconds));
    report.add_test_suites((!preflight.test_cases.is_empty()).then_some(preflight));
    for outcomes in summary.samples.chunk_by(|a, b| a.device == b.device) {
        let mut suite = TestSuite::new(outcomes[0].device.as_str());
        for outcome in outcomes {
            let reason = outcome.reason.as_deref().unwrap_or_default();
            let mut case = case(&outcome.device, &outcome.sample, outcome.status, reason);
            case.set_time(Duration::from_secs_f64(outcome.seconds));
            if outcome.status == Status::Failed {
                case.set_system_out(outcome.output.as_str());
            }
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report
}

fn case(class: &str, name: &str, status: Status, reason: &str) -> TestCase {
    let mut status = match status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Skipped => TestCaseStatus::skipped(),
    };
    // Some servers show the one, and some the other.
    status.set_message(reason).set_description(reason);
    let mut case = TestCase::new(name, status);
    case.set_classname(class);
    case
}
