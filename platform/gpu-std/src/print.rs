//! Printing from a kernel.

use core::fmt::{self, Write};

/// Prints a line from a kernel, with Rust's formatting. It shows when the host next waits for the
/// GPU. Lines of up to 255 bytes are never mixed with another thread's.
#[macro_export]
macro_rules! println {
    () => { $crate::print::line(format_args!("")) };
    ($($argument:tt)*) => { $crate::print::line(format_args!($($argument)*)) };
}

#[doc(hidden)]
pub fn line(text: fmt::Arguments) {
    let mut line = Buffer { bytes: [0; CAPACITY + 1], len: 0 };
    // The buffer never fails, so an error is a `Display` impl's, and its text so far is printed.
    let _ = line.write_fmt(text);
    line.push(b'\n');
    line.flush();
}

const CAPACITY: usize = 256;

/// Text on its way to CUDA's `printf`, with room for the zero that ends it.
struct Buffer {
    bytes: [u8; CAPACITY + 1],
    len: usize,
}

impl Buffer {
    fn push(&mut self, byte: u8) {
        if self.len >= CAPACITY {
            self.flush();
        }
        self.bytes[self.len] = byte;
        self.len += 1;
    }

    fn flush(&mut self) {
        self.bytes[self.len] = 0;
        self.len = 0;
        let arguments = [self.bytes.as_ptr()];
        // SAFETY: the format takes one string, and that string ends in a zero.
        let _: i32 = unsafe {
            on_gpu!(core::arch::nvptx::vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast()))
        };
    }
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // A zero would end the string early and swallow the rest of the line.
        text.bytes().filter(|&byte| byte != 0).for_each(|byte| self.push(byte));
        Ok(())
    }
}
