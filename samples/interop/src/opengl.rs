//! Starting OpenGL, in a window or without one.

use anyhow::{Context, Result, bail};
use glutin::config::{Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextAttributesBuilder, NotCurrentContext, PossiblyCurrentContext};
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use pictures::Window;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawWindowHandle};

/// An OpenGL context that is current on the thread that made it.
pub struct OpenGl {
    pub gl: glow::Context,
    context: PossiblyCurrentContext,
    surface: Option<Surface<WindowSurface>>,
}

impl OpenGl {
    /// # Safety
    /// `window` outlives the result.
    pub unsafe fn in_window(window: &Window) -> Result<Self> {
        let window = window.native();
        let (handle, (width, height)) = (window.window_handle()?.as_raw(), window.get_size());
        let (width, height) = ((width as u32).try_into()?, (height as u32).try_into()?);
        let attributes =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, width, height);
        // SAFETY: the handles stay valid for as long as the window.
        unsafe {
            let display = Display::new(window.display_handle()?.as_raw(), window_api(handle)?)?;
            let (config, context) = new_context(&display, Some(handle))?;
            let surface = display.create_window_surface(&config, &attributes)?;
            Self::load(context.make_current(&surface)?, Some(surface))
        }
    }

    /// Starts OpenGL through EGL, which needs no display. The GPU that CUDA calls `gpu` is tried first.
    #[cfg(not(target_os = "macos"))]
    pub fn headless(gpu: i32) -> Result<Self> {
        use glutin::api::egl;
        let start = |device| {
            // SAFETY: no window is involved.
            let (_, context) = unsafe {
                new_context(&Display::Egl(egl::display::Display::with_device(device, None)?), None)?
            };
            let NotCurrentContext::Egl(context) = context else { bail!("that is no EGL context") };
            Self::load(PossiblyCurrentContext::Egl(context.make_current_surfaceless()?), None)
        };
        let devices =
            egl::device::Device::query_devices().context("no EGL library lists devices")?;
        let mut devices: Vec<_> = devices.collect();
        devices.sort_by_cached_key(|device| cuda_number(device) != Some(gpu));
        devices.iter().find_map(|device| start(device).ok()).context("no EGL device works")
    }

    #[cfg(target_os = "macos")]
    pub fn headless(_gpu: i32) -> Result<Self> {
        bail!("macOS has no EGL")
    }

    fn load(
        context: PossiblyCurrentContext,
        surface: Option<Surface<WindowSurface>>,
    ) -> Result<Self> {
        let display = context.display();
        // SAFETY: the context is current, and the addresses are its display's.
        let gl = unsafe {
            glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))
        };
        if glow::HasContext::version(&gl).major < 3 {
            bail!("OpenGL is older than 3.0");
        }
        Ok(Self { gl, context, surface })
    }

    pub fn swap_buffers(&self) -> Result<()> {
        Ok(self.surface.as_ref().context("there is no window")?.swap_buffers(&self.context)?)
    }
}

/// What CUDA calls an EGL device. The two need not count in the same order, or see the same GPUs.
#[cfg(not(target_os = "macos"))]
fn cuda_number(device: &glutin::api::egl::device::Device) -> Option<i32> {
    use std::ffi::{c_char, c_void};
    type Query = unsafe extern "system" fn(*const c_void, i32, *mut isize) -> u32;
    type Find = unsafe extern "system" fn(*const c_char) -> Option<Query>;
    const EGL_CUDA_DEVICE_NV: i32 = 0x323A;
    device.extensions().get("EGL_NV_device_cuda")?;
    let mut number = 0;
    // SAFETY: the signatures are EGL's, which glutin has loaded, and the device is one of its own.
    let is_known = unsafe {
        let egl =
            libloading::Library::new(if cfg!(windows) { "libEGL.dll" } else { "libEGL.so.1" })
                .ok()?;
        let query =
            egl.get::<Find>("eglGetProcAddress").ok()?(c"eglQueryDeviceAttribEXT".as_ptr())?;
        query(device.raw_device(), EGL_CUDA_DEVICE_NV, &mut number) != 0
    };
    is_known.then_some(number as i32)
}

/// # Safety
/// `window`, if there is one, is open on `display`.
unsafe fn new_context(
    display: &Display,
    window: Option<RawWindowHandle>,
) -> Result<(Config, NotCurrentContext)> {
    let template =
        ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
    let template = match window {
        Some(window) => template.compatible_with_native_window(window),
        None => template.with_surface_type(ConfigSurfaceTypes::empty()),
    };
    // SAFETY: passed on to the caller.
    unsafe {
        // The plainest format is the one that fits a plain window.
        let extras = |config: &Config| (config.num_samples(), config.supports_transparency());
        let config = display
            .find_configs(template.build())?
            .min_by_key(extras)
            .context("no pixel format")?;
        let context =
            display.create_context(&config, &ContextAttributesBuilder::new().build(window))?;
        Ok((config, context))
    }
}

/// GLX, with its errors sent to glutin. Left alone, Xlib ends the process at the first one.
#[cfg(target_os = "linux")]
fn window_api(_: RawWindowHandle) -> Result<DisplayApiPreference> {
    use std::{ffi::c_void, sync::OnceLock};
    use x11_dl::xlib::{self, XErrorEvent, Xlib};
    type Hook = Box<dyn Fn(*mut c_void, *mut c_void) -> bool + Send + Sync>;
    static HOOK: OnceLock<Hook> = OnceLock::new();

    unsafe extern "C" fn on_error(display: *mut xlib::Display, event: *mut XErrorEvent) -> i32 {
        HOOK.get().map(|hook| hook(display.cast(), event.cast()));
        0
    }
    // SAFETY: the handler is a plain function, which stays valid.
    unsafe { (Xlib::open()?.XSetErrorHandler)(Some(on_error)) };
    Ok(DisplayApiPreference::Glx(Box::new(|hook| drop(HOOK.set(hook)))))
}

#[cfg(windows)]
fn window_api(window: RawWindowHandle) -> Result<DisplayApiPreference> {
    Ok(DisplayApiPreference::Wgl(Some(window)))
}

/// These systems have no CUDA to share with, and a plain window does for the copies.
#[cfg(not(any(target_os = "linux", windows)))]
fn window_api(_: RawWindowHandle) -> Result<DisplayApiPreference> {
    bail!("this system's OpenGL is not used")
}
