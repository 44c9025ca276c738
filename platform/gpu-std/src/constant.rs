//! Constant memory: 64 KiB that the host writes, and that is fastest when all lanes of a warp read
//! the same address.

use core::ops::Deref;

/// A variable in constant memory, from [`constant!`](crate::constant!). Kernels use it as a `&T`.
pub struct Constant<T> {
    pub name: &'static str,
    #[doc(hidden)]
    pub address: fn() -> *const T,
}

impl<T: crate::Plain> Deref for Constant<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        let value = (self.address)();
        // SAFETY: `constant!` declared a `T` there, which starts as zeros and no kernel can write.
        unsafe {
            let () = assume_in!("isspacep.const", value);
            &*value
        }
    }
}

/// CUDA C's `__constant__`: `constant!(pub static SCENE: [Sphere; 20]);`
///
/// The host fills it with `launch::upload_constant`.
#[macro_export]
macro_rules! constant {
    ($(#[$doc:meta])* $visibility:vis static $name:ident: $type:ty $(;)?) => {
        #[cfg(target_arch = "nvptx64")]
        core::arch::global_asm!(
            concat!(".visible .const .align 16 .b8 ", stringify!($name), "[{}];"),
            const size_of::<$type>()
        );

        $(#[$doc])*
        $visibility const $name: $crate::constant::Constant<$type> = $crate::constant::Constant {
            name: stringify!($name),
            address: || {
                #[cfg(not(target_arch = "nvptx64"))]
                panic!("only a kernel can read constant memory");
                #[cfg(target_arch = "nvptx64")]
                // SAFETY: this only takes the address of the variable declared above.
                unsafe {
                    let address;
                    core::arch::asm!(
                        concat!("cvta.const.u64 {}, ", stringify!($name), ";"),
                        out(reg64) address, options(pure, nomem, nostack)
                    );
                    address
                }
            },
        };
    };
}
