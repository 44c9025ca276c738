//! Asks the driver what each device can do, and chooses one (sections 3.3 and 3.4).
//!
//! Try `cargo run -p devices -- --variant choose --capability 8.0 --memory 16Gi`.

mod properties;

use common::{count, prelude::*};
use cust::{context::CurrentContext, device::Device};
use kernels_gpu::hello::add;
use properties::{Properties, Version};
use std::cmp::Reverse;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Print each device's properties
    List,
    /// Choose a device by requirements, and run a kernel on it
    Choose,
}

#[derive(clap::Args)]
struct Requirements {
    /// Choose a device of at least this compute capability
    #[arg(long, value_name = "X.Y", default_value = "7.0")]
    capability: Version,
    /// Choose a device with at least this many bytes free, such as 16Gi
    #[arg(long, value_name = "BYTES", value_parser = count::parse)]
    memory: Option<usize>,
    /// Choose a device with at least this many multiprocessors
    #[arg(long, value_name = "N", value_parser = count::parse)]
    multiprocessors: Option<usize>,
}

fn main() -> ExitCode {
    sample!(Variant).own_flags::<Requirements>().run(devices)
}

fn devices(run: &Run) -> Result<()> {
    let found = run.devices().iter().map(|&device| Properties::of(device));
    let (devices, contexts): (Vec<_>, Vec<_>) = found.collect::<Result<_>>()?;
    // No device that fits is a verdict on the machine, so it ends the run.
    let chosen = choose(&devices, &run.own_flags())?;

    run.each_variant(|variant| match variant {
        Variant::List => {
            devices.iter().for_each(|device| println!("\n{device}"));
            let others = Device::num_devices()? as usize - devices.len();
            if others > 0 {
                println!("\nNot shown: {others}, left out by --device or older than 7.0.");
            }
            Ok(Row::new(devices.iter().try_for_each(suits_the_samples)).data("devices", &devices))
        }
        Variant::Choose => {
            // From here on, this thread's allocations and launches go to that device.
            CurrentContext::set_current(&contexts[chosen])?;
            let ordinal = CurrentContext::get_device()?.as_raw();
            println!("\nChose device {ordinal}: {}", devices[chosen].name);

            let mut answer = poisoned(1)?;
            // SAFETY: there is only one thread.
            unsafe { launch!(add<<<1, 1>>>(2, 7, &mut answer))? };
            Ok(Row::new(check::equal(&download(&answer)?, &[2 + 7])).data("chosen", ordinal))
        }
    })
}

/// The place in `devices` of the one with the most multiprocessors, among those that qualify.
fn choose(devices: &[Properties], wanted: &Requirements) -> Result<usize, Refusal> {
    let qualified = (0..devices.len()).filter(|&i| wanted.shortfall(&devices[i]).is_none());
    qualified.min_by_key(|&i| Reverse(devices[i].multiprocessors)).ok_or_else(|| {
        let reasons: Vec<_> =
            devices.iter().filter_map(|device| wanted.shortfall(device)).collect();
        Refusal::Machine(format!("no device meets the requirements: {}", reasons.join("; ")))
    })
}

impl Requirements {
    /// Why `device` will not do.
    fn shortfall(&self, device: &Properties) -> Option<String> {
        let has = if device.compute_capability < self.capability {
            format!("compute capability {}", device.compute_capability)
        } else if device.free_bytes < self.memory.unwrap_or(0) {
            format!("{} free", count::bytes(device.free_bytes as u128))
        } else if device.multiprocessors < self.multiprocessors.unwrap_or(0) {
            format!("{} multiprocessors", device.multiprocessors)
        } else {
            return None;
        };
        Some(format!("device {} has only {has}", device.ordinal))
    }
}

/// The kernels of the other samples take these limits for granted.
fn suits_the_samples(device: &Properties) -> check::Check {
    match (device.warp_size, device.max_threads_per_block) {
        (32, 1024..) => Ok(()),
        (warp, block) => Err(format!(
            "device {} has warps of {warp} and blocks of {block}, not 32 and 1024",
            device.ordinal
        )),
    }
}
