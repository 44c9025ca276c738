//! Keeping standard output for the JSON report alone.

use std::io::{self, Write};

/// The real standard output. While this lives, all else that is printed goes to standard error,
/// including what kernels print through the C library.
pub(crate) struct Reserved(libc::c_int);

impl Reserved {
    pub fn new() -> Self {
        // SAFETY: this only duplicates the process's own standard descriptors.
        unsafe {
            let real = libc::dup(1);
            libc::dup2(2, 1);
            Self(real)
        }
    }

    /// Prints `line` as all that standard output gets.
    pub fn print(self, line: &str) -> io::Result<()> {
        io::stdout().flush()?;
        // SAFETY: a null stream means "all of C's streams", and `self.0` is open.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::dup2(self.0, 1);
        }
        writeln!(io::stdout(), "{line}")
    }
}

/// Makes `sample | head` end quietly, as other programs do, where Rust would panic.
pub fn end_quietly_on_closed_pipe() {
    #[cfg(unix)]
    // SAFETY: it restores the default action, and installs no handler.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
}
