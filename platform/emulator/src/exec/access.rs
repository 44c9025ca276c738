//! Finds out what a memory access refers to, and whether it may.

use super::block::Common;
use super::step::Runner;
use super::transfer::Transfer;
use super::{Context, Result};
use crate::check::Observer;
use crate::code::{Access, Action, LineId, TextureFetch};
use crate::fault::FaultKind;
use crate::lanes::{Mask, Row, WARP_SIZE, first, lanes, select};
use crate::load::shared_address;
use crate::memory::*;

/// What an address is in, or has strayed from.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Global(&'a Region),
    Constant(&'a Region),
    Shared(&'a Storage),
    Parameters(&'a Storage),
    /// The thread's stack, with its size.
    Local(u32),
}

impl<'a> Target<'a> {
    /// The target, and its address.
    #[inline]
    pub fn of(
        address: u64,
        context: &'a Context,
        block: &'a Common,
        stack: u32,
    ) -> Option<(Self, u64)> {
        Some(match window(address) {
            SHARED_WINDOW => {
                let array =
                    address.wrapping_sub(SHARED_WINDOW + SHARED_SPACING / 2) / SHARED_SPACING;
                let storage = block.shared.get(array as usize)?;
                (Self::Shared(storage), SHARED_WINDOW + shared_address(array as usize))
            }
            LOCAL_WINDOW => (Self::Local(stack), LOCAL_WINDOW),
            PARAMETER_WINDOW => (Self::Parameters(&context.parameters), PARAMETER_WINDOW),
            _ => {
                let region = context.machine.memory.near(address)?;
                match region.origin {
                    _ if region.device.is_some_and(|owner| owner != context.module.device) => {
                        return None;
                    }
                    Origin::Constant(_) => (Self::Constant(region), region.start),
                    _ => (Self::Global(region), region.start),
                }
            }
        })
    }

    pub fn storage(self) -> Option<&'a Storage> {
        match self {
            Self::Global(region) | Self::Constant(region) => Some(&region.storage),
            Self::Shared(storage) | Self::Parameters(storage) => Some(storage),
            Self::Local(_) => None,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::Local(bytes) => bytes,
            _ => self.storage().map_or(0, |storage| storage.bytes),
        }
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Parameters(_))
    }
}

impl Runner<'_, '_> {
    /// Serves the lanes one buffer at a time. Nearly always, they all want the same one.
    pub fn access(&mut self, access: &Access, mut pending: Mask) -> Result {
        let (context, (frame, stack)) = (self.context, self.path.frame.local);
        let displacement =
            access.displacement.wrapping_add(if access.in_frame { frame.into() } else { 0 });
        let watched =
            context.machine.options.check || context.machine.options.profile || access.strong;
        let line = if watched { self.path.line(context) } else { LineId::NONE };
        let mut changed_memory = false;
        self.meter.steps += u64::from(pending.count_ones());
        while pending != 0 {
            let registers = self.path.registers(context, &mut self.warp.rows);
            let lane = first(pending);
            let address = registers.get(access.base, lane).wrapping_add(displacement);
            let usable = |(target, _): &(Target, u64)| {
                target.bytes() >= access.bytes
                    && (matches!(access.action, Action::Load(_)) || !target.is_read_only())
            };
            let Some((target, start)) =
                Target::of(address, context, self.block, stack).filter(usable)
            else {
                return Err(self.bad_access(access, lane, address));
            };

            // Each lane's offset in the target, by 64-bit subtraction in 32-bit halves.
            let (lo, hi) = (registers.row(access.base.lo), registers.row(access.base.hi));
            let (origin, last) = (start.wrapping_sub(displacement), target.bytes() - access.bytes);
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

            if let Some(counters) = self.meter.counters.get_mut(usize::from(line.0)) {
                match target {
                    Target::Global(_) => counters.global(access, &offsets, mask, start),
                    Target::Shared(_) => counters.shared(access, &offsets, mask),
                    Target::Constant(_) => counters.constant(&offsets, mask),
                    Target::Parameters(_) | Target::Local(_) => {}
                }
            }
            let observer = Observer {
                packing: context.packing,
                launch: context.machine.launches,
                block: (self.block.index, &self.block.order),
                warp: (self.warp.index, &mut self.warp.order),
                fences: &context.fences,
                line,
            };
            let mut transfer =
                Transfer { access, offsets: &offsets, registers, changed_memory: false };
            let outcome = transfer.run(
                target,
                mask,
                &self.warp.local,
                context.machine.options.check.then_some(observer),
            );
            changed_memory |= transfer.changed_memory;
            outcome.map_err(|(lane, finding)| {
                self.finding(access, lane, target, offsets.0[lane], finding)
            })?;
        }
        if access.strong {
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
        self.access(&fetch.load, inside)
    }

    /// Reads one byte for one lane, unchecked but for its address.
    pub fn peek(&self, lane: usize, address: u64) -> Option<u8> {
        let (target, start) =
            Target::of(address, self.context, self.block, self.path.frame.local.1)?;
        let offset =
            address.checked_sub(start).filter(|&offset| offset < target.bytes().into())? as usize;
        let word = match target.storage() {
            Some(storage) => &storage.words()[offset / 4],
            None => &self.warp.local[offset / 4 * WARP_SIZE + lane],
        };
        Some(word.load(std::sync::atomic::Ordering::Relaxed).to_le_bytes()[offset % 4])
    }
}
