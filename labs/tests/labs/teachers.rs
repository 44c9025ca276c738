//! `lab verify`, `new` and `handout`.

use crate::desk::{Desk, GUARD, answer, labs};

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn starters_and_wrong_answers_fail_and_right_answers_pass() {
    let desk = Desk::new();
    desk.write(&format!("work/{GUARD}"), "a student's mess");
    desk.run("verify", 0, &["labs are sound"]);
}

#[test]
fn each_lab_of_the_plan_has_every_kind_of_answer() {
    let plan = Desk::new().run("plan", 0, &["| 10 |"]);
    let planned = plan
        .lines()
        .filter(|row| !row.contains("| More |"))
        .flat_map(|row| row.split("](course/").skip(1));
    let names = Vec::from_iter(planned.filter_map(|rest| rest.split(')').next()));
    assert!(names.len() >= 45);
    for lab in names {
        for (name, fails) in [
            ("solution", false),
            ("alternative", false),
            ("wrong", true),
            ("serial", true),
            ("lazy", true),
        ] {
            assert_eq!(answer(lab, name).starts_with("//! Fails: "), fails, "{name} of {lab}");
        }
    }
}

#[test]
fn a_handout_has_no_answers_and_the_program_works_on_the_copy_that_it_is_run_in() {
    let desk = Desk::new();
    desk.run("handout copy --labs week-1", 0, &["5 labs"]);
    desk.run("handout copy", 2, &["not empty"]);
    for gone in
        ["labs/solutions", "labs/tests", "labs/work", "labs/course/05-image", ".git", "target"]
    {
        assert!(!desk.path("copy").join(gone).exists(), "{gone}");
    }
    assert!(desk.path("copy/.devcontainer/setup.sh").is_file());
    let workflow = desk.read("copy/.github/workflows/classroom.yml");
    assert!(
        workflow.contains("check '24-allocate-and-copy'")
            && workflow.ends_with("runners: lab1,lab2,lab3,lab4,lab5\n")
    );

    let mut new = desk.command("new");
    new.arg("My Squares").current_dir(desk.path("copy/labs")).env_remove("CARGO_MANIFEST_DIR");
    assert!(new.status().unwrap().success());
    assert!(
        desk.read("copy/labs/course/25-my-squares/README.md")
            .contains("labs/work/25-my-squares.rs")
    );
    assert!(!labs().join("course/25-my-squares").exists());
    assert_eq!(new.output().unwrap().status.code(), Some(2));
}
