//! Devices that use each other's memory. Any two can, once a program has asked for it.

use super::*;
use cust_raw::{CUcontext, CUdevice, CUdevice_P2PAttribute, CUdeviceptr, CUstream};
use std::ffi::{c_int, c_uint};

pub unsafe fn cuDeviceCanAccessPeer(can: *mut c_int, own: CUdevice, other: CUdevice) -> Result {
    put(can, (index(own)? != index(other)?).into())
}

pub unsafe fn cuDeviceGetP2PAttribute(
    value: *mut c_int,
    attribute: CUdevice_P2PAttribute,
    own: CUdevice,
    other: CUdevice,
) -> Result {
    if index(own)? == index(other)? {
        return fail(CUDA_ERROR_INVALID_DEVICE, "a device is not its own peer");
    }
    put(
        value,
        (attribute != CUdevice_P2PAttribute::CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK).into(),
    )
}

pub fn cuCtxEnablePeerAccess(peer: CUcontext, _flags: c_uint) -> Result {
    set_access(peer, true, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
}

pub fn cuCtxDisablePeerAccess(peer: CUcontext) -> Result {
    // What is queued may still use it.
    cuCtxSynchronize()?;
    set_access(peer, false, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
}

fn set_access(peer: CUcontext, is_enabled: bool, if_already: CUresult) -> Result {
    let (own, other) = (current()?, of_context(peer)?);
    if own == other {
        return fail(CUDA_ERROR_INVALID_DEVICE, "a device is not its own peer");
    }
    let was_enabled = std::mem::replace(&mut state().machine.peers[own][other], is_enabled);
    if was_enabled == is_enabled { fail(if_already, "") } else { Ok(()) }
}

/// As on a GPU, a copy needs no access.
pub fn cuMemcpyPeerAsync(
    to: CUdeviceptr,
    to_context: CUcontext,
    from: CUdeviceptr,
    from_context: CUcontext,
    bytes: usize,
    stream: CUstream,
) -> Result {
    of_context(to_context).and(of_context(from_context))?;
    cuMemcpyDtoDAsync_v2(to, from, bytes, stream)
}
