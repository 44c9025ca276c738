//! Traces rays at spheres (section 6.2). The kernels are in `kernels-gpu/src/ray.rs`.
//!
//! Try `cargo run -p ray`, then add `-- --spheres 2000`.

mod scene;

use common::count;
use common::prelude::*;
use gpu_std::plane::Layout;
use kernels_gpu::ray::*;
use pictures::{Picture, Rgba};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// The scene is in global memory
    Global,
    /// The scene is in constant memory
    Constant,
    /// Each block first picks out the spheres that touch its tile
    Tuned,
}

#[derive(clap::Args)]
struct Flags {
    /// Spheres in the scene, up to 100,000
    #[arg(long, value_name = "N", default_value = "20", value_parser = sphere_count)]
    spheres: usize,
}

fn sphere_count(text: &str) -> Result<usize, &'static str> {
    Some(count::parse(text)?).filter(|&n| n <= 100_000).ok_or("it must be at most 100,000")
}

fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 20, device: 4 })
        .flags([Flag::Threads, Flag::Seed, Flag::Output])
        .own_flags::<Flags>()
        .run(ray)
}

fn ray(run: &Run) -> Result<()> {
    let (side, Flags { spheres }) = (run.size(), run.own_flags());
    let [draws] = run.random::<[f32; 7], 1>(spheres);
    let scene: Vec<Sphere> = draws.into_iter().map(|draw| scene::sphere(draw, side)).collect();
    let (expected, cpu) = on_cpu(|| scene::picture(&scene, side));
    run.baseline("cpu, all cores", Row::unchecked().kernel(cpu));

    let on_device = DeviceBuffer::from_slice(&scene)?;
    let (blocks, threads) = run.tiles(side, side);
    let square = Layout::square(side as u32);
    let mut picture = None;
    run.each_variant(|mut variant| {
        // With a handful of spheres, or a single tile, there is too little to leave out.
        match variant {
            Variant::Tuned if spheres <= 8 => variant = Variant::Global,
            Variant::Tuned if side <= TILE && spheres <= MAX_CONSTANT => variant = Variant::Constant,
            _ => {}
        }
        let mut pixels = poisoned(side * side)?;
        let time = match variant {
            // SAFETY: each thread writes its own pixel.
            Variant::Global => run.time(|| unsafe {
                launch!(trace_global<<<blocks, threads>>>(&on_device, (&mut pixels, square)))
            })?,
            Variant::Constant => {
                launch::upload_constant(trace_constant, SCENE, &padded(&scene)?)?;
                // SAFETY: as above.
                run.time(|| unsafe {
                    launch!(trace_constant<<<blocks, threads>>>(spheres as u32, (&mut pixels, square)))
                })?
            }
            Variant::Tuned => {
                run.threads_exactly((TILE * TILE) as u32)?;
                // SAFETY: as above, and barriers order the votes in shared memory.
                run.time(|| unsafe {
                    launch!(trace_tuned<<<blocks, threads>>>(&on_device, (&mut pixels, square)))
                })?
            }
        };
        drop(picture.take());
        let drawn = picture.insert(Picture { width: side, pixels: download(&pixels)? });
        let lit = drawn.pixels.iter().filter(|&&pixel| pixel != Rgba::BLACK).count();
        Ok(Row::new(drawn.check(&expected, 0)).kernel(time).result(lit))
    })?;
    picture.map_or(Ok(()), |picture| pictures::show(run, &picture))
}

/// The scene, made as long as the variable in constant memory.
fn padded(scene: &[Sphere]) -> Result<[Sphere; MAX_CONSTANT], Refusal> {
    if scene.len() > MAX_CONSTANT {
        let most = count::grouped(MAX_CONSTANT);
        return Err(Refusal::Usage(format!("constant memory holds at most {most} spheres")));
    }
    Ok(std::array::from_fn(|i| scene.get(i).copied().unwrap_or_default()))
}
