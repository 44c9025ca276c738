//! Passing a buffer and its layout for a kernel's [`Input`] or [`Output`].

use crate::{Argument, Plain};
use cust::memory::{DeviceBuffer, DeviceCopy, DeviceSlice};
use gpu_std::plane::{Input, Layout, Output};

/// A plane as the kernel receives it.
#[repr(C)]
pub struct RawPlane(u64, Layout);

macro_rules! planes {
    ($($buffer:ty => $param:ty;)*) => {$(
        // SAFETY: `RawPlane` has a plane's fields, and the buffer is checked to hold the layout.
        unsafe impl<T: Plain + DeviceCopy> Argument<$param> for ($buffer, Layout) {
            type Raw = RawPlane;
            fn raw(self) -> RawPlane {
                let (buffer, layout) = self;
                assert!(layout.fits(buffer.len()), "{} elements do not hold {layout:?}", buffer.len());
                RawPlane(buffer.as_device_ptr().as_raw(), layout)
            }
        }
    )*};
}

planes! {
    &DeviceBuffer<T> => Input<T>;
    &DeviceSlice<T> => Input<T>;
    &mut DeviceBuffer<T> => Output<T>;
    &mut DeviceSlice<T> => Output<T>;
}
