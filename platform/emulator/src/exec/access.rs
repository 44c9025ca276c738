//! Finds out what a memory access refers to, and whether it may.

use super::step::Runner;
use super::transfer::Transfer;
use super::warp::Path;
use super::{Context, Result};
use crate::check::Request;
use crate::code::{Access, Action, LineId, TextureFetch};
use crate::fault::FaultKind;
use crate::lanes::{Mask, Row, WARP_SIZE, first, lanes, select, widely};
use crate::load::shared_address;
use crate::memory::*;
use crate::profile::{Traffic, Verb};

/// What an address is in, or has strayed from.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Global(&'a Region),
    Constant(&'a Region),
    /// With its number in the module, and its size.
    Shared(usize, u32),
    Parameters(&'a Storage),
    /// The thread's whole stack or one object in it: its offset there, and its size.
    Local(u32, u32),
}

impl<'a> Target<'a> {
    /// The target, and its address.
    #[inline(always)]
    pub fn of(
        address: u64,
        context: &'a Context,
        shared: &[Storage],
        path: &Path,
    ) -> Option<(Self, u64)> {
        Some(match window(address) {
            SHARED_WINDOW => {
                let array = (address.wrapping_sub(SHARED_WINDOW + SHARED_SPACING / 2)
                    / SHARED_SPACING) as usize;
                (
                    Self::Shared(array, shared.get(array)?.bytes),
                    SHARED_WINDOW + shared_address(array),
                )
            }
            LOCAL_WINDOW => return Self::local(address, context, path),
            PARAMETER_WINDOW => (Self::Parameters(&context.parameters), PARAMETER_WINDOW),
            _ => {
                let region = context.machine.memory.near(address)?;
                match region.origin {
                    _ if region.device.is_some_and(|owner| {
                        !context.machine.reaches(context.module.device, owner)
                    }) =>
                    {
                        return None;
                    }
                    Origin::Constant(_) => (Self::Constant(region), region.start),
                    _ => (Self::Global(region), region.start),
                }
            }
        })
    }

    /// `None` for an object of a function that has returned.
    fn local(address: u64, context: &Context, path: &Path) -> Option<(Self, u64)> {
        let number = address.wrapping_sub(LOCAL_WINDOW - LOCAL_SPACING / 2) / LOCAL_SPACING;
        let Some(object) = context.module.local_objects.get(number.wrapping_sub(1) as usize) else {
            return Some((Self::Local(0, path.frame.local.1), LOCAL_WINDOW));
        };
        // A function that calls itself has several frames.
        let frames = path.callers.iter().map(|(_, frame)| frame).chain([&path.frame]).rev();
        let mut starts = frames
            .filter(|it| it.function == object.function)
            .map(|it| it.local.0 + object.bytes.start);
        let base = LOCAL_WINDOW + number * LOCAL_SPACING;
        let start = starts
            .clone()
            .find(|&start| base + u64::from(start) <= address)
            .or_else(|| starts.next_back())?;
        Some((Self::Local(start, object.bytes.len() as u32), base + u64::from(start)))
    }

    pub fn storage<'b>(self, shared: &'b [Storage]) -> Option<&'b Storage>
    where
        'a: 'b,
    {
        match self {
            Self::Global(region) | Self::Constant(region) => Some(&region.storage),
            Self::Shared(array, _) => Some(&shared[array]),
            Self::Parameters(storage) => Some(storage),
            Self::Local(..) => None,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::Global(region) | Self::Constant(region) => region.storage.bytes,
            Self::Parameters(storage) => storage.bytes,
            Self::Shared(_, bytes) | Self::Local(_, bytes) => bytes,
        }
    }

    /// How far an access may go. A small atomic takes a whole word. And a compiler that knows a
    /// variable's alignment may load its last bytes with one wider instruction.
    #[inline]
    fn reach(self, access: &Access) -> u32 {
        let is_variable = matches!(
            self,
            Self::Local(..)
                | Self::Constant(_)
                | Self::Global(Region { origin: Origin::Global(_), .. })
        );
        let spare = match access.action {
            _ if access.role.is_part_of_word => 3,
            Action::Load(_) if is_variable => access.bytes - 1,
            _ => 0,
        };
        (self.bytes() + spare) & !spare
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Parameters(_))
    }
}

impl Runner<'_, '_> {
    pub fn reaches_global(&mut self, access: &Access) -> bool {
        let (mask, registers) = (self.path.mask, self.registers());
        let space =
            |lane| window(registers.get(access.base, lane).wrapping_add(access.displacement));
        lanes(mask).any(|lane| ![SHARED_WINDOW, LOCAL_WINDOW].contains(&space(lane)))
    }

    pub fn access(&mut self, access: &Access, lanes: Mask) -> Result {
        widely(
            #[inline(always)]
            || self.serve(access, lanes),
        )
    }

    /// Serves the lanes one buffer at a time. Nearly always, they all want the same one.
    #[inline(always)]
    fn serve(&mut self, access: &Access, mut pending: Mask) -> Result {
        let (context, frame, is_atomic) =
            (self.context, self.path.frame.local.0, access.role.kind.is_atomic());
        let displacement =
            access.displacement.wrapping_add(if access.in_frame { frame.into() } else { 0 });
        let watched = context.is_checked || context.is_tracked || is_atomic;
        let line = if watched { self.path.line(context) } else { LineId::NONE };
        let mut changed_memory = false;
        self.block.steps += u64::from(pending.count_ones());
        while pending != 0 {
            let registers = self.path.registers(context, &mut self.warp.rows);
            let lane = first(pending);
            let address = registers.get(access.base, lane).wrapping_add(displacement);
            let size = |target: Target| target.reach(access);
            let usable = |&(target, _): &(Target, u64)| {
                size(target) >= access.bytes
                    && (matches!(access.action, Action::Load(_)) || !target.is_read_only())
            };
            let Some((target, start)) =
                Target::of(address, context, &self.block.shared, &self.path).filter(usable)
            else {
                return Err(self.bad_access(access, lane, address));
            };

            // Each lane's offset in the target, by 64-bit subtraction in 32-bit halves.
            let (lo, hi) = (registers.row(access.base.lo), registers.row(access.base.hi));
            let (origin, last) = (start.wrapping_sub(displacement), size(target) - access.bytes);
            let (origin_lo, origin_hi) = (origin as u32, (origin >> 32) as u32);
            let offsets = Row(std::array::from_fn(|lane| lo[lane].wrapping_sub(origin_lo)));
            let mask = pending
                & select(|lane| {
                    let inside = (hi[lane]
                        == origin_hi.wrapping_add((lo[lane] < origin_lo).into()))
                        & (offsets.0[lane] <= last);
                    inside & (offsets.0[lane].wrapping_add(start as u32) & (access.bytes - 1) == 0)
                });
            if mask >> lane & 1 == 0 {
                return Err(self.bad_access(access, lane, address));
            }
            pending &= !mask;
            self.path.spin.touch(address);

            let request = Request { offsets: &offsets, mask, bytes: access.bytes };
            if context.is_tracked
                && let Target::Global(_) | Target::Constant(_) = target
            {
                self.meter.tracks.add(
                    (access.role.kind, line),
                    start,
                    &offsets,
                    mask,
                    access.bytes,
                );
            }
            changed_memory |= if context.is_checked {
                self.watch(access, (target, start), request, line)?
            } else {
                let mut transfer = Transfer::new(
                    access,
                    target,
                    &offsets,
                    registers,
                    &self.block.shared,
                    &self.warp.local,
                );
                transfer.run(target.storage(&self.block.shared), mask);
                transfer.changed_memory
            };
            if context.is_profiled {
                let traffic = Traffic::new(Verb::of(&access.action), offsets, mask, access.bytes);
                self.meter_access(access, (target, start), &traffic, changed_memory);
            }
        }
        if is_atomic {
            self.path.spin.poll(line, changed_memory);
            if changed_memory {
                // This may have released a lock that other lanes are waiting for.
                self.block.news = true;
                self.warp.wake();
                self.horizon = if self.warp.paths.is_empty() { self.horizon } else { 0 };
            }
        }
        Ok(())
    }

    pub fn fetch(&mut self, fetch: &TextureFetch) -> Result {
        let (textures, mask) = (&self.context.machine.textures, self.path.mask);
        let mut registers = self.registers();
        let mut inside = 0;
        for lane in lanes(mask) {
            let handle = registers.get(fetch.texture, lane);
            let x = i64::from(registers.row(fetch.x.lo)[lane] as i32);
            let y = fetch.y.map_or(0, |y| i64::from(registers.row(y.lo)[lane] as i32));
            let Some(Some(texture)) = textures.get(handle.wrapping_sub(1) as usize) else {
                let action = format!("read from texture {handle}, which does not exist");
                return Err(self.fault(FaultKind::BadAddress, lane, action));
            };
            let (height, pitch) = texture.rows.unwrap_or((1, 0));
            let nearest =
                (x.clamp(0, i64::from(texture.width) - 1), y.clamp(0, i64::from(height) - 1));
            if nearest != (x, y) && !fetch.clamps {
                continue;
            }
            let offset = 4 * nearest.0 + i64::from(pitch) * nearest.1;
            registers.set(fetch.address, lane, texture.address + offset as u64);
            inside |= 1 << lane;
        }
        registers.set_row(fetch.output, &Row::default(), mask & !inside);
        self.undefined().set(fetch.output, mask & !inside, None);
        self.access(&fetch.load, inside)
    }

    /// Reads one byte for one lane, with no look for races.
    pub fn byte_to_print(&self, lane: usize, address: u64) -> Result<u8> {
        let inside =
            |&(target, start): &(Target, u64)| address.wrapping_sub(start) < target.bytes().into();
        let Some((target, start)) =
            Target::of(address, self.context, &self.block.shared, &self.path).filter(inside)
        else {
            let action = format!("printed from {address:#x}, which is in no buffer");
            return Err(self.fault(FaultKind::BadAddress, lane, action));
        };
        let offset = (address - start) as usize
            + if let Target::Local(start, _) = target { start as usize } else { 0 };
        let in_stack = offset / 4 * WARP_SIZE + lane;
        let word = match target.storage(&self.block.shared) {
            Some(storage) => &storage.words()[offset / 4],
            None if self.warp.undefined.local[in_stack] >> (offset % 4) & 1 == 0 => {
                &self.warp.local[in_stack]
            }
            None => {
                return Err(self.fault(
                    FaultKind::Uninitialised,
                    lane,
                    "printed an undefined value".into(),
                ));
            }
        };
        Ok(word.load(std::sync::atomic::Ordering::Relaxed).to_le_bytes()[offset % 4])
    }
}
