//! A fake `libcuda.so.1` and `libnvidia-ml.so.1`. What it does not define, the emulator answers.
//!
//! `FAULTS` describes the machine, as in `cuLaunchKernel@1=hang lanes=8 program=cbe-burn`. The first
//! setting of a name counts, and `@N` limits it to one GPU. A call can be given a code, `hang`, `crash` or
//! `skip`. Settings before `program` apply to that program alone.

#![allow(non_snake_case, unsafe_op_in_unsafe_fn)]

/// Exports each function, with a result code.
macro_rules! export {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 $body
    )*};
}

mod cuda;
mod nvml;

use std::{env, str::FromStr, time::Duration};

fn setting<T: FromStr>(name: &str, gpu: i32) -> Option<T> {
    let all = env::var("FAULTS").ok()?;
    let is_this =
        |rest: &str| env::current_exe().unwrap().ends_with(rest.split(' ').next().unwrap());
    let own = all.split_once("program=").filter(|it| !is_this(it.1)).map_or(&*all, |it| it.1);
    let here = format!("{name}@{gpu}");
    let mut settings = own.split(' ').filter_map(|it| it.split_once('='));
    settings.find(|it| it.0 == name || it.0 == here)?.1.parse().ok()
}

/// What a call gives instead of doing its work.
fn instead(call: &str, gpu: i32) -> Option<i32> {
    match setting::<String>(call, gpu)?.as_str() {
        "hang" => loop {
            std::thread::sleep(Duration::MAX)
        },
        "crash" => std::process::abort(),
        "skip" => Some(0),
        code => code.parse().ok(),
    }
}

unsafe fn give<T>(place: *mut T, value: T) -> i32 {
    place.write(value);
    0
}

unsafe fn give_text(place: *mut u8, text: &str) -> i32 {
    place.copy_from(text.as_ptr(), text.len());
    give(place.add(text.len()), 0)
}
