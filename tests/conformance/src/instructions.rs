//! Runs the cases in `instructions.txt`, and compares them with what a GPU gave.

use crate::operands::{EDGES, float, integer, moderate, shift};
use crate::tiles;
use anyhow::{Context, Result};
use common::memory::download;
use cust::{memory::DeviceBuffer, module::Module};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use gpu_std::texture::{Texture1d, Texture2d};
use launch::{Argument, Texture};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

/// The results of each case, one per thread.
pub type Results = BTreeMap<String, Vec<u64>>;

/// How far an approximate result may be off: relatively or, near zero, absolutely.
const TOLERANCE: f64 = 2e-6;
const SCRATCH_BYTES: usize = 32;

/// PTX statements that leave a result in `r16`, `r32`, `r64` or `rp`.
pub struct Case(pub String);

pub fn cases() -> Vec<Case> {
    let (mut variables, mut cases) = (Vec::new(), Vec::new());
    for line in include_str!("../instructions.txt").lines() {
        if let Some((name, values)) = line.split_once(" = ") {
            variables.push((format!("${name}"), values));
        } else if !line.is_empty() && !line.starts_with('#') {
            expand(line, &variables, &mut cases);
        }
    }
    cases
}

fn expand(line: &str, variables: &[(String, &str)], cases: &mut Vec<Case>) {
    if let Some((name, values)) = variables.iter().find(|(name, _)| line.contains(name)) {
        values.split(' ').for_each(|value| expand(&line.replace(name, value), variables, cases));
    } else if let Some((head, rest)) = line.split_once('<')
        && let Some((choices, tail)) = rest.split_once('>')
    {
        choices
            .split('/')
            .for_each(|choice| expand(&format!("{head}{choice}{tail}"), variables, cases));
    } else {
        cases.push(Case(line.into()));
    }
}

/// An input register's width, and its value in a thread. The first two operands go through all pairs.
fn input(name: &str, thread: usize, all_pairs: bool) -> Option<(u32, u64)> {
    let (letter, bits) = name.split_at_checked(1)?;
    let bits = if bits.is_empty() { 1 } else { bits.parse().ok()? };
    let (first, second) =
        if all_pairs { (thread / EDGES, thread % EDGES) } else { (thread, thread) };
    let third = (7 * first + 5 * second + 3) % EDGES;
    let value = match letter {
        "a" => integer(bits, first),
        "b" => integer(bits, second),
        "c" => integer(bits, third),
        "x" => float(bits, first),
        "y" => float(bits, second),
        "z" => float(bits, third),
        "v" => moderate(bits, first),
        "w" => moderate(bits, second),
        "n" => shift(second),
        "m" => shift(third),
        "p" => first as u64 % 2,
        "q" => u64::from(second % 3 == 0),
        _ => return None,
    };
    Some((bits, value))
}

impl Case {
    pub fn is_approximate(&self) -> bool {
        self.0.starts_with('~')
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(|c: char| !c.is_alphanumeric() && c != '.')
    }

    fn inputs(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.words().filter(|word| input(word, 0, false).is_some()));
        names.sort();
        names.dedup();
        names
    }

    fn all_pairs(&self) -> bool {
        self.inputs().iter().any(|name| name.starts_with(['b', 'y', 'w', 'n', 'q']))
    }

    fn threads(&self) -> usize {
        if self.all_pairs() { EDGES * EDGES } else { 192 }
    }

    /// A kernel in which each thread loads its inputs from `data`, and stores its result over the first.
    fn kernel(&self, name: &str) -> String {
        let mut loads = String::new();
        for (index, name) in self.inputs().into_iter().enumerate() {
            let place = format!("[data+{}]", 8 * (index + 1) * self.threads());
            loads += &match &name[1..] {
                "" => format!(
                    ".reg .pred {name}; ld.global.b32 t32, {place}; setp.ne.b32 {name}, t32, 0;\n"
                ),
                bits => format!(".reg .b{bits} {name}; ld.global.b{bits} {name}, {place};\n"),
            };
        }
        let result =
            ["r64", "r32", "r16"].into_iter().find(|&name| self.words().any(|word| word == name));
        let store = match result {
            Some(name) => format!("st.global.b{} [data], {name};", &name[1..]),
            None => "selp.b32 r32, 1, 0, rp; st.global.b32 [data], r32;".into(),
        };
        format!(
            ".visible .entry {name}(.param .u64 data_start, .param .u64 scratch_start,
                .param .u64 row_texture, .param .u64 grid_texture, .param .u64 tiles_start) {{
            .reg .pred rp, tp; .reg .b16 r16, t16, o16; .reg .b32 r32, t32, o32, thread, lane;
            .reg .b64 r64, t64, o64, data, global, shared, local, row, grid, tiles, own;
            .reg .b32 left<8>, right<8>, sum<8>;
            .local .align 16 .b8 stack[{SCRATCH_BYTES}];
            mov.u32 thread, %tid.x; mov.u32 lane, %laneid;
            ld.param.u64 data, [data_start]; mad.wide.u32 data, thread, 8, data;
            ld.param.u64 global, [scratch_start]; mad.wide.u32 global, thread, {SCRATCH_BYTES}, global;
            mov.u64 shared, tile; mad.wide.u32 shared, thread, {SCRATCH_BYTES}, shared;
            mov.u64 local, stack; ld.param.u64 row, [row_texture]; ld.param.u64 grid, [grid_texture];
            shr.u32 t32, thread, 5; ld.param.u64 tiles, [tiles_start]; mad.wide.u32 tiles, t32, {}, tiles;
            mov.u64 own, tile; mad.wide.u32 own, t32, {}, own;
            {loads}
            {};
            {store}
            ret;\n}}\n",
            tiles::BYTES_PER_WARP,
            32 * SCRATCH_BYTES,
            self.0.trim_start_matches('~')
        )
    }

    fn run(&self, module: &Module, name: &str, [row, grid, tiles]: [u64; 3]) -> Result<Vec<u64>> {
        let (threads, all_pairs) = (self.threads(), self.all_pairs());
        let mut data = vec![0; threads];
        for name in self.inputs() {
            data.extend((0..threads).filter_map(|thread| Some(input(name, thread, all_pairs)?.1)));
        }
        let (data, scratch) = (
            DeviceBuffer::from_slice(&data)?,
            DeviceBuffer::<u8>::zeroed(threads * SCRATCH_BYTES)?,
        );
        let (kernel, stream) = (module.get_function(name)?, launch::default_stream());
        // SAFETY: these are the kernel's parameters, and each thread keeps to its own elements.
        unsafe {
            cust::launch!(kernel<<<1, threads as u32, 48, stream>>>(data.as_device_ptr(), scratch.as_device_ptr(), row, grid, tiles))
        }?;
        Ok(download(&data.index(..threads))?)
    }

    fn agrees(&self, expected: u64, actual: u64) -> bool {
        let number = |bits: u64| {
            if self.0.contains(".f64") {
                f64::from_bits(bits)
            } else {
                f32::from_bits(bits as u32).into()
            }
        };
        let (wanted, got) = (number(expected), number(actual));
        let close = wanted.is_finite() && (wanted - got).abs() <= TOLERANCE * wanted.abs().max(1.0);
        expected == actual || self.is_approximate() && (close || wanted.is_nan() && got.is_nan())
    }

    /// A line for each thread whose result differs.
    pub fn differences(&self, expected: &[u64], actual: &[u64]) -> Vec<String> {
        assert_eq!(expected.len(), actual.len(), "`{}` must be recorded again", self.0);
        let describe = |thread: usize| {
            let value =
                |name| Some(format!("{name}={:#x}", input(name, thread, self.all_pairs())?.1));
            let inputs = Vec::from_iter(self.inputs().into_iter().filter_map(value)).join(" ");
            format!(
                "thread {thread}, {inputs}: the GPU gave {:#x}, not {:#x}",
                expected[thread], actual[thread]
            )
        };
        (0..actual.len())
            .filter(|&thread| !self.agrees(expected[thread], actual[thread]))
            .map(describe)
            .collect()
    }
}

/// One module with a kernel for each case.
pub fn ptx(cases: &[Case]) -> String {
    let table = Vec::from_iter((0..32).map(|index| integer(16, index).to_string())).join(", ");
    let mut ptx = format!(
        ".version 7.0\n.target sm_70\n.address_size 64
        .shared .align 32 .b8 tile[{}];
        .const .align 2 .u16 table[32] = {{{table}}};
        .global .align 4 .u32 words[4] = {{11, 22, 33}};
        .global .align 8 .u64 pointer = generic(words)+8;
        .func (.param .b32 result) triple(.param .b32 argument) {{
            .reg .b32 t; ld.param.b32 t, [argument]; mul.lo.u32 t, t, 3; st.param.b32 [result], t; ret;
        }}\n",
        EDGES * EDGES * SCRATCH_BYTES
    );
    ptx.extend(cases.iter().enumerate().map(|(index, case)| case.kernel(&format!("case{index}"))));
    ptx
}

/// Runs every case on the current device.
pub fn run(cases: &[Case]) -> Result<Results> {
    let module = Module::from_ptx(ptx(cases), &[])?;
    let texels = DeviceBuffer::from_slice(&Vec::from_iter((10..34u8).map(f32::from)))?;
    // SAFETY: the texels outlive both textures.
    let (row, grid) = unsafe { (Texture::linear(&texels)?, Texture::pitched(&texels, 8, 8)?) };
    let tiles = DeviceBuffer::from_slice(&tiles::of_warps(EDGES * EDGES / 32))?;
    let (row, grid) = (Argument::<Texture1d>::raw(&row).0, Argument::<Texture2d>::raw(&grid).0);
    let shared = [row, grid, tiles.as_device_ptr().as_raw()];
    let run = |(index, case): (usize, &Case)| {
        Ok((
            case.0.clone(),
            case.run(&module, &format!("case{index}"), shared).context(case.0.clone())?,
        ))
    };
    cases.iter().enumerate().map(run).collect()
}

/// Writes a line for each case: its text, a tab, and its results in hexadecimal.
pub fn save(results: &Results, heading: &str, path: &Path) -> io::Result<()> {
    let mut file = GzEncoder::new(std::fs::File::create(path)?, Compression::best());
    writeln!(file, "{heading}")?;
    for (case, values) in results {
        writeln!(
            file,
            "{case}\t{}",
            Vec::from_iter(values.iter().map(|value| format!("{value:x}"))).join(" ")
        )?;
    }
    file.finish().map(drop)
}

pub fn load(path: &Path) -> Result<Results> {
    let text = io::read_to_string(GzDecoder::new(std::fs::File::open(path)?))?;
    let parse = |(case, values): (&str, &str)| {
        Ok((
            case.into(),
            values
                .split(' ')
                .map(|value| u64::from_str_radix(value, 16))
                .collect::<Result<_, _>>()?,
        ))
    };
    text.lines().filter_map(|line| line.split_once('\t')).map(parse).collect()
}
