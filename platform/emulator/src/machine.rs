//! The emulated devices, as the host sees them. Everything here happens at once: streams are the
//! driver's business.

use crate::fault::Fault;
use crate::footprint::Footprint;
use crate::kernel::Launch;
use crate::load::{self, Module};
use crate::memory::{Memory, Origin, Region, Storage};
use crate::profile::KernelProfile;
use crate::ptx::PtxError;
use crate::trace::BlockIndex;
use crate::{exec, limits, place};
use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::ptr::NonNull;
use std::sync::{Arc, atomic::AtomicU8};
use std::time::Duration;

/// So many kernels are traced, until their profiles are taken.
const MOST_TRACES: usize = 16;

#[derive(Clone, Debug)]
pub struct Options {
    /// Look for races, undefined values and missed barriers. Addresses are always checked.
    pub check: bool,
    /// Keep counters.
    pub profile: bool,
    /// While it keeps counters, trace each kernel's first launch, and always one that faults. These are
    /// the blocks to record in full; with none, it chooses.
    pub trace: Option<Vec<BlockIndex>>,
    /// How many the program sees, up to [`limits::DEVICES`].
    pub devices: usize,
    /// How many the device has. It only decides how many blocks can wait for each other.
    pub multiprocessors: u32,
    /// Host threads per launch; by default, one per core. No result depends on it.
    pub threads: Option<NonZero<usize>>,
    /// Start blocks and warps last to first, to show up a kernel that relies on their order.
    pub reverse: bool,
    /// The seed of the order in which threads take turns, where that can matter.
    pub schedule: u64,
    /// The steps (see [`KernelProfile::steps`]) that may pass with no block finishing. The default
    /// is a few seconds' worth, and grows with the memory in use.
    pub step_limit: Option<u64>,
    /// The most bytes that one launch may print.
    pub output_limit: usize,
    /// The directory that the PTX's source paths start from.
    pub source_root: PathBuf,
    /// Where to keep the share of the running launch's blocks that have begun. It is 0 between launches.
    pub percent_begun: Arc<AtomicU8>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            check: true,
            profile: false,
            trace: None,
            devices: 2,
            multiprocessors: limits::MULTIPROCESSORS,
            threads: None,
            reverse: false,
            schedule: 1,
            step_limit: None,
            percent_begun: Arc::default(),
            output_limit: 1 << 20,
            source_root: PathBuf::new(),
        }
    }
}

/// Why the machine would not do what the host asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    OutOfMemory(String),
    Invalid(String),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::OutOfMemory(why) | Self::Invalid(why)) = self;
        f.write_str(why)
    }
}

impl std::error::Error for Refusal {}

/// A view of device memory as 32-bit texels, read without filtering.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    pub address: u64,
    pub width: u32,
    /// For two dimensions: how many rows, and the bytes from one to the next.
    pub rows: Option<(u32, u32)>,
}

/// What became of a launch.
pub struct Ran {
    pub result: Result<(), Box<Fault>>,
    pub footprint: Footprint,
    /// Its time on an H100, if counters are kept.
    pub estimate: Option<Duration>,
}

#[derive(Default)]
pub struct Machine {
    pub options: Options,
    /// For each device, whether its kernels may use each other one's memory.
    pub peers: [[bool; limits::DEVICES]; limits::DEVICES],
    pub(crate) memory: Memory,
    pub(crate) textures: Vec<Option<Texture>>,
    /// How many times a grid has been run.
    pub(crate) runs: u64,
    /// The bytes that have lately been copied, in case a launch had to be run again for a trace.
    pub(crate) put_aside: u64,
    used: [u64; limits::DEVICES],
    output: Vec<u8>,
    profiles: Vec<KernelProfile>,
}

impl Machine {
    pub fn load(&mut self, device: usize, ptx: &str) -> Result<Module, PtxError> {
        load::load(ptx, device, &mut self.memory)
    }

    /// Frees a module's variables.
    pub fn unload(&mut self, module: &Module) {
        module.unload(&mut self.memory);
    }

    pub(crate) fn reaches(&self, device: usize, owner: usize) -> bool {
        device == owner || self.peers[device][owner]
    }

    pub fn free_bytes(&self, device: usize) -> u64 {
        limits::MEMORY_BYTES - self.used[device]
    }

    pub fn allocate(&mut self, device: usize, bytes: usize) -> Result<u64, Refusal> {
        let free = self.free_bytes(device);
        if bytes as u64 > free {
            let why =
                format!("{bytes} bytes were asked for, and the emulated device has {free} free");
            return Err(Refusal::OutOfMemory(why));
        }
        let mut storage = Storage::new(bytes as u32).ok_or_else(|| {
            Refusal::OutOfMemory(format!("the host has no room for {bytes} bytes"))
        })?;
        if self.options.check {
            storage.mark(0..storage.bytes, true);
        }
        self.used[device] += bytes as u64;
        Ok(self.memory.add(device, Origin::Allocation, storage))
    }

    pub fn free(&mut self, address: u64) -> Result<(), Refusal> {
        let region = self.remove(address, Origin::Allocation)?;
        self.used[region.device.unwrap_or(0)] -= u64::from(region.storage.bytes);
        Ok(())
    }

    fn remove(&mut self, address: u64, origin: Origin) -> Result<Region, Refusal> {
        let known = self.memory.near(address).is_some_and(|region| region.origin == origin);
        let region = if known { self.memory.remove(address) } else { None };
        region.ok_or_else(|| Refusal::Invalid(format!("no buffer starts at {address:#x}")))
    }

    /// Lets kernels on every device use this host memory, at its own address.
    ///
    /// # Safety
    /// Until [`unmap_host`](Self::unmap_host), the bytes (rounded up to a multiple of four) must stay
    /// valid, and nothing else may use them during a call of this machine that does.
    pub unsafe fn map_host(&mut self, start: NonNull<u32>, bytes: usize) -> Result<(), Refusal> {
        if bytes as u64 > limits::MEMORY_BYTES {
            let why = format!("the emulator maps at most {} bytes at a time", limits::MEMORY_BYTES);
            return Err(Refusal::OutOfMemory(why));
        }
        let address = start.as_ptr().expose_provenance() as u64;
        let overlaps = |other: &Region| {
            other.start < address + bytes as u64
                && address < other.start + u64::from(other.storage.bytes)
        };
        if !address.is_multiple_of(16) || self.memory.regions().iter().any(overlaps) {
            let why = "host memory can be mapped only once, and only from a multiple of 16 bytes";
            return Err(Refusal::Invalid(why.into()));
        }
        // SAFETY: the caller promises it.
        let storage = unsafe { Storage::in_host(start, bytes as u32) };
        self.memory.insert(Region { start: address, device: None, origin: Origin::Host, storage });
        Ok(())
    }

    pub fn unmap_host(&mut self, address: u64) -> Result<(), Refusal> {
        self.remove(address, Origin::Host).map(drop)
    }

    /// Checks that the bytes lie in one buffer, on a device or mapped from the host.
    pub fn check_range(&mut self, address: u64, bytes: usize) -> Result<(), Refusal> {
        self.locate(address, bytes).map(drop)
    }

    fn locate(
        &mut self,
        address: u64,
        bytes: usize,
    ) -> Result<(&mut Storage, Range<u32>), Refusal> {
        let state =
            if self.memory.was_freed(address) { "has been freed" } else { "is in no buffer" };
        let region = self.memory.near_mut(address);
        let region =
            region.ok_or_else(|| Refusal::Invalid(format!("the address {address:#x} {state}")))?;
        let start = address.wrapping_sub(region.start);
        if start.saturating_add(bytes as u64) > region.storage.bytes.into() {
            let (start, buffer) = (start as i64, region.describe());
            return Err(Refusal::Invalid(format!(
                "{bytes} bytes at offset {start} do not fit in {buffer}"
            )));
        }
        Ok((&mut region.storage, start as u32..start as u32 + bytes as u32))
    }

    fn bytes_mut(&mut self, address: u64, bytes: usize) -> Result<&mut [u8], Refusal> {
        let (storage, range) = self.locate(address, bytes)?;
        Ok(&mut storage.contents()[range.start as usize..][..bytes])
    }

    pub fn read(&mut self, address: u64, bytes: usize) -> Result<&[u8], Refusal> {
        Ok(self.bytes_mut(address, bytes)?)
    }

    /// Bytes for the host to fill. From now on they count as initialised.
    pub fn write(&mut self, address: u64, bytes: usize) -> Result<&mut [u8], Refusal> {
        let (storage, range) = self.locate(address, bytes)?;
        storage.mark(range, false);
        self.bytes_mut(address, bytes)
    }

    /// Copies between buffers. What was uninitialised stays so.
    pub fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<(), Refusal> {
        const PIECE_BYTES: usize = 1 << 14;
        let (source, range) = self.locate(from, bytes)?;
        let gaps = if source.may_have_blanks { source.blanks(range) } else { Vec::new() };
        self.check_range(to, bytes)?;
        let mut piece = [0; PIECE_BYTES];
        for start in (0..bytes).step_by(PIECE_BYTES) {
            let piece = &mut piece[..PIECE_BYTES.min(bytes - start)];
            piece.copy_from_slice(self.read(from + start as u64, piece.len())?);
            self.bytes_mut(to + start as u64, piece.len())?.copy_from_slice(piece);
        }
        self.write(to, bytes)?;
        if self.memory.near(to).is_some_and(|region| region.origin == Origin::Allocation) {
            let (target, range) = self.locate(to, bytes)?;
            gaps.iter()
                .for_each(|gap| target.mark(range.start + gap.start..range.start + gap.end, true));
        }
        Ok(())
    }

    /// Returns the handle that kernels use.
    pub fn create_texture(&mut self, texture: Texture) -> Result<u64, Refusal> {
        let (height, pitch) = texture.rows.unwrap_or((1, 0));
        if texture.width == 0 || height == 0 {
            return Err(Refusal::Invalid("a texture cannot be empty".into()));
        }
        let bytes = (height as usize - 1) * pitch as usize + 4 * texture.width as usize;
        self.check_range(texture.address, bytes)?;
        self.textures.push(Some(texture));
        Ok(self.textures.len() as u64)
    }

    pub fn destroy_texture(&mut self, handle: u64) -> Result<(), Refusal> {
        let texture = self.textures.get_mut(handle.wrapping_sub(1) as usize).and_then(Option::take);
        texture.map(drop).ok_or_else(|| Refusal::Invalid(format!("there is no texture {handle}")))
    }

    /// The buffer that holds `address`.
    pub fn buffer_at(&self, address: u64) -> Option<Range<u64>> {
        self.memory.near(address).map(Region::addresses)
    }

    pub fn is_on_host(&self, address: u64) -> bool {
        self.memory.near(address).is_some_and(|region| region.origin == Origin::Host)
    }

    /// Frees all that was allocated on a device.
    pub fn free_all(&mut self, device: usize) {
        let is_own = |it: &&Region| it.device == Some(device) && it.origin == Origin::Allocation;
        let starts = Vec::from_iter(self.memory.regions().iter().filter(is_own).map(|it| it.start));
        starts.into_iter().rev().for_each(|start| drop(self.free(start)));
    }

    /// The host's buffers that a launch is given, and whether it may write each.
    pub fn host_buffers(&self, launch: &Launch) -> Vec<(Range<u64>, bool)> {
        let written = exec::Written::by(launch, &self.memory);
        let given = launch.words().filter_map(|(_, word)| self.memory.near(word));
        given
            .filter(|it| it.origin == Origin::Host)
            .map(|it| (it.addresses(), written.has(it)))
            .collect()
    }

    /// Names the element at `address`, if it can as one of the `launches` does.
    pub fn describe(&self, address: u64, launches: &[&Launch]) -> String {
        place::element(&self.memory, address, launches)
    }

    /// Runs a kernel to its end, or to its first fault.
    pub fn run(&mut self, launch: &Launch) -> Result<(), Box<Fault>> {
        self.run_and_track(launch, false).result
    }

    /// Like [`run`](Self::run). If `is_tracked`, it also finds which bytes the kernel touches.
    pub fn run_and_track(&mut self, launch: &Launch, is_tracked: bool) -> Ran {
        if !self.options.check {
            // This launch's writes will not be followed, so any byte may hold a value afterwards.
            let storages = self.memory.regions_mut().iter_mut().map(|region| &mut region.storage);
            storages.for_each(|storage| storage.mark(0..storage.bytes, false));
        }
        let Options { check: is_checked, profile: is_profiled, .. } = self.options;
        let known = self.profiles.iter().position(|it| it.kernel == launch.kernel.name());
        let is_traced = is_profiled && known.is_none() && self.profiles.len() < MOST_TRACES;
        let blocks = self.options.trace.clone().filter(|_| is_traced);
        let watch = exec::Watch { is_checked, is_tracked, is_profiled, blocks: blocks.as_deref() };
        let outcome = exec::run(self, launch, watch);
        self.output.extend(outcome.output);
        let estimate = outcome.profile.as_ref().map(|it| it.estimate.time);
        if let Some(mut profile) = outcome.profile {
            profile.trace = outcome.trace.map(Arc::new);
            profile.source_root.clone_from(&self.options.source_root);
            match known {
                Some(index) => self.profiles[index].add(profile),
                None => self.profiles.push(profile),
            }
        }
        Ran { result: outcome.fault.map_or(Ok(()), Err), footprint: outcome.footprint, estimate }
    }

    /// What kernels have printed since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }

    /// The counters since the last call, in order of first launch.
    pub fn take_profiles(&mut self) -> Vec<KernelProfile> {
        std::mem::take(&mut self.profiles)
    }
}
