//! The names by which an administrator finds a card, or a slice of one.

use cust::{device::Device, sys};
use serde::{Deserialize, Serialize};
use std::ffi::CStr;

const SLICE: &str = "MIG-";

/// Each is written as `nvidia-smi` takes it, or is empty if the driver does not tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub uuid: String,
    pub pci_id: String,
}

impl Identity {
    pub fn of(device: Device) -> Self {
        let (mut card, mut pci_id) = (sys::CUuuid { bytes: [0; 16] }, [0u8; 32]);
        let mut own = card;
        // SAFETY: the pointers are to locals, and the length is the last one's.
        let answers @ [has_card, has_own, _] = unsafe {
            [
                sys::cuDeviceGetUuid(&mut card, device.as_raw()),
                // Since CUDA 11.4. It differs for a slice.
                sys::cuDeviceGetUuid_v2(&mut own, device.as_raw()),
                sys::cuDeviceGetPCIBusId(pci_id.as_mut_ptr().cast(), 32, device.as_raw()),
            ]
        }
        .map(|result| result == sys::CUresult::CUDA_SUCCESS);
        if answers.contains(&false) {
            driver::take_failure();
        }
        let uuid = match has_card {
            true if has_own && own.bytes != card.bytes => written(SLICE, own),
            true => written("GPU-", card),
            false => String::new(),
        };
        let pci_id = CStr::from_bytes_until_nul(&pci_id).unwrap_or_default().to_string_lossy();
        Self { uuid, pci_id: pci_id.into_owned() }
    }

    pub fn is_slice(&self) -> bool {
        self.uuid.starts_with(SLICE)
    }
}

fn written(prefix: &str, uuid: sys::CUuuid) -> String {
    let digits = uuid.bytes.map(|byte| format!("{byte:02x}"));
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| digits[group].concat());
    format!("{prefix}{}", groups.join("-"))
}

/// The UUIDs of all the MIG slices that this process may know of. CUDA shows it at most one of a card.
pub fn mig_slices() -> Vec<String> {
    let Some(nvml) = crate::nvml() else { return Vec::new() };
    let cards =
        (0..nvml.device_count().unwrap_or(0)).filter_map(|index| nvml.device_by_index(index).ok());
    let slices = |card: nvml_wrapper::Device<'static>| {
        (0..card.mig_device_count().unwrap_or(0))
            .filter_map(move |index| card.mig_device_by_index(index).ok()?.uuid().ok())
    };
    cards.flat_map(slices).collect()
}
