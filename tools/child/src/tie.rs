//! Ends a child with its parent. A terminal sends Ctrl-C to both, so this is for every other end.

use std::io;
use std::process::{Child, Command};

/// Gives the child, and something that must live as long as it is to.
#[cfg(target_os = "linux")]
pub fn spawn(command: &mut Command) -> io::Result<(Child, ())> {
    use std::os::unix::process::{CommandExt, parent_id};
    let parent = std::process::id();
    // SAFETY: the closure makes only system calls, which is allowed between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            if parent_id() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
        });
    }
    Ok((command.spawn()?, ()))
}

/// Windows kills a job's processes when its handle is closed, as it is however the parent ends.
#[cfg(windows)]
pub fn spawn(command: &mut Command) -> io::Result<(Child, std::os::windows::io::OwnedHandle)> {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::ptr::null;
    use windows_sys::Win32::System::JobObjects::*;

    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // The second flag spares a crash the dialog that would wait for a click.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    // SAFETY: both arguments may be null, and nothing else owns the new handle.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let child = command.spawn()?;
    let (kind, bytes) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: both handles are open, and `limits` is of that kind and size.
    unsafe {
        SetInformationJobObject(job.as_raw_handle(), kind, (&raw const limits).cast(), bytes);
        // It fails for a child that has ended already.
        AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle());
    }
    Ok((child, job))
}

/// macOS has no such tie.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn spawn(command: &mut Command) -> io::Result<(Child, ())> {
    Ok((command.spawn()?, ()))
}
