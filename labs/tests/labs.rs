//! The labs, as students and teachers use them. No test reads `labs/work`, and only the proof reads
//! `labs/solutions`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

const GUARD: &str = "02-bounds-guard.rs";
const RIGHT: &str = "if i < values.len() { scaled[i] = values[i] * factor }";

/// A file for the second lab, with `body` on line 5.
fn scale(body: &str) -> String {
    "use gpu_std::prelude::*;\n#[kernel]\n\
     pub fn scale(values: &[f32], factor: f32, mut scaled: Global<f32>) {\n\
     let i = thread::index_1d();\nBODY\n}\n"
        .replace("BODY", body)
}

/// A folder to run the program in. The student's labs are in its `work`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::with_prefix("my labs é").unwrap())
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cbe-labs"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("CBE_LAB_WORK", "work").env_remove("CBE_DEVICE");
        command
    }

    /// Asserts the exit code, and that the output has each of `parts`. Gives the output.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32, parts: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{text}");
        parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
        text
    }

    fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    fn check(&self, file: String, code: i32, parts: &[&str]) -> String {
        self.write(&format!("work/{GUARD}"), file);
        self.run("check 2", code, parts)
    }
}

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn starters_and_wrong_answers_fail_and_right_answers_pass() {
    let desk = Desk::new();
    desk.write(&format!("work/{GUARD}"), "a student's mess");
    desk.run("verify", 0, &["labs are sound"]);
}

#[test]
fn a_new_student_sees_the_first_lab_and_hints_one_at_a_time() {
    let desk = Desk::new();
    desk.run("", 0, &["not started", "Next: 01-index-mapping", "01-index-mapping.rs"]);
    assert!(!desk.run("hint", 0, &["Hint 1 of 3 for 01"]).contains("Hint 2"));
    desk.run("hint Index_Mapping", 0, &["Hint 1 of 3", "Hint 2 of 3"]);
    desk.run("hint work/01-index-mapping.rs", 0, &["Hint 3 of 3", "That is all"]);
    desk.run("hint nonsense", 2, &["there is no lab `nonsense`", "02-bounds-guard"]);
}

#[test]
fn reset_keeps_every_earlier_version() {
    let (desk, file) = (Desk::new(), &format!("work/{GUARD}"));
    desk.run("reset 2", 0, &["the starter already"]);
    let starter = desk.read(file);
    for version in [&b"first"[..], b"not UTF-8: \xff"] {
        desk.write(file, version);
        desk.run("reset bounds-guard", 0, &["Yours is in"]);
        assert_eq!(desk.read(file), starter);
    }
    let saved = |number| fs::read(desk.path(format!("work/saved/02-bounds-guard.{number}.rs")));
    assert_eq!([saved(1).unwrap(), saved(2).unwrap()], [&b"first"[..], b"not UTF-8: \xff"]);

    fs::remove_dir_all(desk.path("work/saved")).unwrap();
    desk.write("work/saved", "a file is in the way");
    desk.write(file, "third");
    desk.run("reset 2", 2, &["nothing was reset"]);
    assert_eq!(desk.read(file), "third");
}

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn a_failure_says_what_and_where() {
    let (desk, line) = (Desk::new(), &format!("{GUARD}:5"));
    desk.check(
        scale("scaled[i] = values[i] * factor;"),
        1,
        &["(out of bounds)", line, "the len is 5"],
    );
    desk.check(scale("scaled[0] = factor;"), 1, &["(race in global memory)", line]);
    desk.check(scale("let x: u8 = factor;"), 1, &["(does not compile)", "mismatched types", line]);
    desk.check(scale("{"), 1, &["(does not compile)", "unclosed delimiter"]);
    let wrong = scale(&RIGHT.replace('*', "+"));
    desk.check(wrong, 1, &["(wrong value)", "scaled[0] is ", "from values[0] = ", "factor: "]);

    let signature = "pub fn scale(values: &[f32], factor: f32, scaled: Global<f32>)";
    for (from, to) in
        [("f32", "u32"), ("fn scale", "fn grow"), ("#[kernel]", ""), (">)", ">, n: u32)")]
    {
        desk.check(scale(RIGHT).replace(from, to), 1, &["(changed signature)", signature]);
    }

    desk.run("check image", 1, &["was never written", "difference.png"]);
    let picture = |name| fs::read(desk.path(format!("work/pictures/05-image/{name}.png"))).unwrap();
    assert!(
        picture("expected") != picture("actual") && picture("difference").starts_with(b"\x89PNG")
    );
    desk.run("check coalescing", 1, &["the result is right, but", "sum[i] = a[i] + b[i];"]);
}

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn progress_follows_the_file() {
    let desk = Desk::new();
    let file = scale(&format!("if i == 0 {{ println!(\"hello\") }} {RIGHT}"));
    desk.check(file, 0, &["PASSED", "printed:\nhello"]);
    desk.run("", 0, &["\n1 of "]);
    desk.write(&format!("work/{GUARD}"), scale(""));
    desk.run("", 0, &["\n0 of ", "element not written"]);
}

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn watch_checks_each_save() {
    let desk = Desk::new();
    let mut watch = desk.command("watch 2").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut verdicts = lines.filter(|line| line.starts_with("02-"));
    let before = verdicts.next();
    desk.write(&format!("work/{GUARD}"), scale(RIGHT));
    let after = verdicts.next();
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert_eq!(before.unwrap(), "02-bounds-guard: FAILED (out of bounds)");
    assert_eq!(after.unwrap(), "02-bounds-guard: PASSED");
}

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn a_bad_file_costs_only_that_lab_of_that_student() {
    let desk = Desk::new();
    desk.write("answer.rs", scale(RIGHT));
    let verdict = r#"println!("{{\"Ok\":{{\"Ok\":{{}}}}}}\n02-bounds-guard: PASSED");"#;
    let utf16 = scale(RIGHT).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let class: [(&str, Vec<u8>, &str); 11] = [
        ("=SUM(A1)", scale(RIGHT).into(), "PASSED"),
        ("Zoë, O'Neil", format!("\u{feff}{}", scale(RIGHT).replace('\n', "\r\n")).into(), "PASSED"),
        ("boasts", scale(verdict).into(), "(element not written)"),
        ("borrows", format!("include!({:?});", desk.path("answer.rs")).into(), "(not allowed)"),
        ("floods", scale("loop { println!(\"\\x1b[2J{i}\") }").into(), "(never ends)"),
        ("garbles", b"fn (".into(), "(does not compile)"),
        ("loops", scale("loop {}").into(), "(never ends)"),
        (
            "memorises",
            scale("if i < 5 { scaled[i] = values[i] * factor }").into(),
            "(out of bounds)",
        ),
        ("panics", scale("panic!(\"no {i}\")").into(), "(panic)"),
        ("rambles", vec![b' '; 100_000], "(unreadable)"),
        ("uses UTF-16", [&[0xff, 0xfe], &utf16[..]].concat(), "not UTF-8"),
    ];
    let add =
        "use gpu_std::prelude::*; #[kernel] fn add(a: &[u32], b: &[u32], mut s: Global<u32>) {
        let i = thread::thread_idx_x() + thread::block_idx_x() * thread::block_dim_x();
        s[i] = a[i] + b[i] }";
    for (student, file, _) in &class {
        desk.write(&format!("class/{student}/{GUARD}"), file);
    }
    desk.write("class/loops/labs/work/Index_Mapping.RS", add);
    desk.write("class/loops/labs/work/saved/01-index-mapping.1.rs", "older");
    desk.write("class/__MACOSX/loops/._junk.rs", "");

    desk.run(
        "grade class --labs 1,bounds-guard",
        0,
        &["[11/11]", "Look at 02-bounds-guard of rambles"],
    );
    let gradebook = desk.read("class-grades/gradebook.csv");
    let rows = "\u{feff}student,passed,01-index-mapping,02-bounds-guard\n'=SUM(A1),1,0,1\n\
        \"Zoë, O'Neil\",1,0,1\nboasts,0,0,0\nborrows,0,0,0\nfloods,0,0,0\ngarbles,0,0,0\n\
        loops,1,1,0\nmemorises,0,0,0\npanics,0,0,0\nrambles,0,0,0\nuses UTF-16,0,0,0\n";
    assert_eq!(gradebook, rows);

    desk.run("grade class --labs 1,2", 0, &[]);
    assert_eq!(desk.read("class-grades/gradebook.csv"), gradebook);
    for (student, _, part) in class {
        let read = |run| desk.read(&format!("class-grades/{run}/{student}/feedback.txt"));
        let feedback = read("feedback");
        assert!(feedback.contains(part) && feedback.len() < 5000, "{feedback}");
        assert!(!feedback.contains('\x1b'));
        assert_eq!(feedback, read("earlier-1/feedback"));
    }
}

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn an_unclear_submission_is_pointed_out() {
    let desk = Desk::new();
    desk.write("class/ana/labs.zip", "");
    desk.write("class/ben/bounds guard.rs", scale(RIGHT));
    desk.write(&format!("class/ben/{GUARD}"), scale(""));
    desk.run("grade class --out class/marks", 0, &["the folder of ana", "of ben: unreadable"]);
    assert!(desk.read("class/marks/feedback/ben/feedback.txt").contains("not both"));
    desk.run("grade class --out class/marks", 0, &["Grading 2 students"]);
}

#[test]
fn grading_needs_students() {
    let desk = Desk::new();
    desk.run("grade class", 2, &["cannot read class"]);
    desk.write("class/ana.zip", "");
    desk.run("grade class", 2, &["ana.zip, which is not a folder", "no folder of a student"]);
}
