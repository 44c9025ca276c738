//! A program that misbehaves as its first argument says.

use std::io::{self, Write};
use std::{env, fs::File, process::Command, thread, time::Duration};

const LONG: Duration = Duration::from_secs(600);

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["talk"] => write!(io::stdout(), "first\n{}last\n", " ".repeat(20_000_000)),
        ["lock", path] => {
            let file = File::open(path)?;
            file.lock().map(|()| thread::sleep(LONG))
        }
        ["run", ..] => {
            let mut command = Command::new(env::current_exe()?);
            command.args(&arguments[1..]);
            child::run(command, LONG).map(drop)
        }
        _ => loop {
            std::hint::spin_loop();
        },
    }
}
