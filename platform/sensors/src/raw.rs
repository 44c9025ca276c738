//! The calls of NVML that `nvml-wrapper` lacks.

use crate::Sensors;
use nvml_wrapper_sys::bindings::{
    self as sys, nvmlEccSramErrorStatus_t, nvmlFieldValue_t, nvmlMarginTemperature_t,
};
use std::mem::zeroed;

/// What the first field of a `T` must hold.
const fn version_1<T>() -> u32 {
    size_of::<T>() as u32 | 1 << 24
}

pub(crate) struct RemappedRows {
    pub for_corrected: u32,
    pub for_uncorrected: u32,
    pub is_pending: bool,
    pub has_failed: bool,
}

/// Calls a function with the device and `arguments`. Gives `Some(())` if it is there and succeeds.
macro_rules! call {
    ($sensors:ident.$name:ident($($argument:expr),*)) => {{
        let function = $sensors.device.nvml().lib().$name.as_ref().ok();
        function.filter(|it| it($sensors.device.handle(), $($argument),*) == 0).map(drop)
    }};
}

impl Sensors {
    /// A whole-numbered field. `scope` is the number of a link, for a field that is about one.
    pub(crate) fn field(&self, id: u32, scope: u32) -> Option<i64> {
        // SAFETY: zeros are a valid request, there is one of them, and any bits are a valid number.
        unsafe {
            let mut field = nvmlFieldValue_t { fieldId: id, scopeId: scope, ..zeroed() };
            call!(self.nvmlDeviceGetFieldValues(1, &mut field))
                .filter(|()| field.nvmlReturn == 0)?;
            Some(match field.valueType {
                sys::nvmlValueType_enum_NVML_VALUE_TYPE_SIGNED_INT => field.value.siVal.into(),
                sys::nvmlValueType_enum_NVML_VALUE_TYPE_UNSIGNED_INT => field.value.uiVal.into(),
                _ => field.value.sllVal,
            })
        }
    }

    /// What `nvidia-smi` calls T.Limit: degrees to go, on a scale that the thresholds' fields share.
    pub(crate) fn margin(&self) -> Option<i64> {
        let version = version_1::<nvmlMarginTemperature_t>();
        let mut margin = nvmlMarginTemperature_t { version, marginTemperature: 0 };
        // SAFETY: the pointer is to a local of the version that it states.
        unsafe { call!(self.nvmlDeviceGetMarginTemperature(&mut margin)) }?;
        Some(margin.marginTemperature.into())
    }

    pub(crate) fn remapped_rows(&self) -> Option<RemappedRows> {
        let [mut for_corrected, mut for_uncorrected, mut pending, mut failed] = [0; 4];
        // SAFETY: every pointer is to a local.
        unsafe {
            call!(self.nvmlDeviceGetRemappedRows(
                &mut for_corrected,
                &mut for_uncorrected,
                &mut pending,
                &mut failed
            ))
        }?;
        Some(RemappedRows {
            for_corrected,
            for_uncorrected,
            is_pending: pending != 0,
            has_failed: failed != 0,
        })
    }

    /// The uncorrected errors that its caches and registers have ever had, and whether that is too many.
    pub(crate) fn sram_errors(&self) -> Option<(u64, bool)> {
        let version = version_1::<nvmlEccSramErrorStatus_t>();
        // SAFETY: zeros are valid counts, and the pointer is to a local of the version that it states.
        let status = unsafe {
            let mut status = nvmlEccSramErrorStatus_t { version, ..zeroed() };
            call!(self.nvmlDeviceGetSramEccErrorStatus(&mut status)).map(|()| status)
        }?;
        Some((
            status.aggregateUncParity + status.aggregateUncSecDed,
            status.bThresholdExceeded != 0,
        ))
    }
}
