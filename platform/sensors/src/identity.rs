//! The names by which an administrator finds a card.

use cust::{device::Device, sys};
use serde::{Deserialize, Serialize};
use std::ffi::CStr;

/// Each is written as `nvidia-smi` takes it, or is empty if the driver does not tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub uuid: String,
    pub pci_id: String,
}

impl Identity {
    pub fn of(device: Device) -> Self {
        let (mut uuid, mut pci_id) = (sys::CUuuid { bytes: [0; 16] }, [0u8; 32]);
        // SAFETY: both pointers are to locals, and the length is the second one's.
        let [has_uuid, has_pci_id] = unsafe {
            [
                sys::cuDeviceGetUuid(&mut uuid, device.as_raw()),
                sys::cuDeviceGetPCIBusId(pci_id.as_mut_ptr().cast(), 32, device.as_raw()),
            ]
        }
        .map(|result| result == sys::CUresult::CUDA_SUCCESS);
        if !has_uuid || !has_pci_id {
            driver::take_failure();
        }
        let digits = uuid.bytes.map(|byte| format!("{byte:02x}"));
        let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| digits[group].concat());
        let pci_id = CStr::from_bytes_until_nul(&pci_id).unwrap_or_default().to_string_lossy();
        let uuid = if has_uuid { format!("GPU-{}", groups.join("-")) } else { String::new() };
        Self { uuid, pci_id: pci_id.into_owned() }
    }
}
