//! Puts what went wrong into words.

use super::access::Target;
use super::step::Runner;
use super::{Context, coordinates};
use crate::check::Finding;
use crate::code::{Access, Action, LineId};
use crate::fault::{Fault, FaultKind, Site};
use crate::lanes::{WARP_SIZE, first};

impl Context<'_> {
    pub fn site(&self, block: u64, thread: usize, line: LineId, action: String) -> Site {
        let source = self.module.lines[usize::from(line.0)].clone();
        Site {
            block: self.position(block),
            thread: coordinates(thread as u64, self.shape.block),
            action,
            text: source.as_ref().and_then(|source| source.text(&self.machine.options.source_root)),
            source,
        }
    }

    pub fn fault(&self, kind: FaultKind, site: Site, other: Option<Site>) -> Box<Fault> {
        Box::new(Fault { kind, kernel: self.launch.kernel.name().into(), site, other })
    }
}

fn verb(write: bool, strong: bool) -> &'static str {
    match (write, strong) {
        (false, false) => "read",
        (true, false) => "wrote",
        (false, true) => "atomically read",
        (true, true) => "atomically changed",
    }
}

/// "read 4 bytes"
fn deed(access: &Access) -> String {
    let verb = verb(!matches!(access.action, Action::Load(_)), access.strong);
    format!("{verb} {} byte{}", access.bytes, if access.bytes == 1 { "" } else { "s" })
}

/// "read 4 bytes at offset 40 of a device buffer of 40 bytes"
fn deed_in(access: &Access, target: Target, offset: i64) -> String {
    let bytes = target.bytes();
    let place = match target {
        Target::Global(region) | Target::Constant(region) => region.describe(),
        Target::Shared(_) => format!("a shared array of {bytes} bytes"),
        Target::Parameters(_) => format!("the kernel's {bytes} bytes of arguments"),
        Target::Local(_) => format!("its stack of {bytes} bytes"),
    };
    format!("{} at offset {offset} of {place}", deed(access))
}

impl Runner<'_, '_> {
    #[cold]
    pub fn fault(&self, kind: FaultKind, lane: usize, action: String) -> Box<Fault> {
        let (thread, line) = (self.warp.index * WARP_SIZE + lane, self.path.line(self.context));
        self.context.fault(kind, self.context.site(self.block.index, thread, line, action), None)
    }

    #[cold]
    pub fn unsupported(&self, what: &str) -> Box<Fault> {
        let action = format!("needs {what}, which the emulator does not support yet");
        self.fault(FaultKind::Unsupported, first(self.path.mask), action)
    }

    #[cold]
    pub fn runaway(&self) -> Box<Fault> {
        let action = format!("is still going round here after {} steps", self.context.step_limit);
        self.fault(FaultKind::Runaway, first(self.path.mask), action)
    }

    #[cold]
    pub fn bad_access(&self, access: &Access, lane: usize, address: u64) -> Box<Fault> {
        let (memory, deed) = (&self.context.machine.memory, deed(access));
        let (kind, action) =
            match Target::of(address, self.context, self.block, self.path.frame.local.1) {
                Some((target, start)) => {
                    let offset = address.wrapping_sub(start);
                    let action = deed_in(access, target, offset as i64);
                    if offset.saturating_add(access.bytes.into()) > target.bytes().into() {
                        (FaultKind::OutOfBounds, action)
                    } else if !address.is_multiple_of(access.bytes.into()) {
                        (FaultKind::Misaligned, action)
                    } else {
                        (FaultKind::BadAddress, action + ", which is read-only")
                    }
                }
                None if memory.was_freed(address) => {
                    (FaultKind::Freed, format!("{deed} of a buffer that has been freed"))
                }
                None => match memory.near(address).and_then(|region| region.device) {
                    Some(owner) => {
                        (FaultKind::BadAddress, format!("{deed} of a buffer on device {owner}"))
                    }
                    None => (
                        FaultKind::BadAddress,
                        format!("{deed} at {address:#x}, which is in no buffer"),
                    ),
                },
            };
        self.fault(kind, lane, action)
    }

    #[cold]
    pub fn finding(
        &self,
        access: &Access,
        lane: usize,
        target: Target,
        offset: u32,
        finding: Finding,
    ) -> Box<Fault> {
        let action = deed_in(access, target, offset.into());
        let Finding::Race(other) = finding else {
            return self.fault(
                FaultKind::Uninitialised,
                lane,
                action + ", where nothing has been written",
            );
        };
        let kind = if let Target::Shared(_) = target {
            FaultKind::SharedRace
        } else {
            FaultKind::GlobalRace
        };
        let (packing, verb) = (self.context.packing, verb(other.is_write(), other.is_strong()));
        let mut fault = self.fault(kind, lane, action);
        let action = format!("{verb} the same place, and nothing says which comes first");
        fault.other = Some(self.context.site(
            packing.block(other),
            packing.thread(other),
            packing.line(other),
            action,
        ));
        fault
    }
}
