//! The picture on OpenGL's side: a texture to fill, show and read back.
//!
//! Every OpenGL call here is sound for one reason: the canvas owns its context, which stays current
//! on this thread, with the texture and its framebuffer bound.

use crate::opengl::OpenGl;
use anyhow::{Error, bail};
use common::prelude::*;
use glow::{HasContext, PixelPackData, PixelUnpackData};
use pictures::{Picture, Rgba, Window};

pub struct Canvas {
    opengl: OpenGl,
    framebuffer: glow::Framebuffer,
    side: i32,
}

impl Canvas {
    pub fn new(opengl: OpenGl, side: usize) -> Result<Self> {
        use glow::*;
        let (gl, side) = (&opengl.gl, side as i32);
        // SAFETY: the context is current, and no call is given a pointer.
        let framebuffer = unsafe {
            // A pixel buffer's size in bytes must fit an `i32` too.
            let most = gl.get_parameter_i32(MAX_TEXTURE_SIZE).min((i32::MAX / 4).isqrt());
            if side > most {
                bail!(Refusal::Usage(format!("OpenGL takes a --size of at most {most} here")));
            }
            let texture = gl.create_texture().map_err(Error::msg)?;
            gl.bind_texture(TEXTURE_2D, Some(texture));
            let nothing = PixelUnpackData::Slice(None);
            gl.tex_image_2d(
                TEXTURE_2D,
                0,
                RGBA8 as i32,
                side,
                side,
                0,
                RGBA,
                UNSIGNED_BYTE,
                nothing,
            );

            let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
            gl.bind_framebuffer(FRAMEBUFFER, Some(framebuffer));
            gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
            framebuffer
        };
        let canvas = Self { opengl, framebuffer, side };
        canvas.finish().map(|()| canvas)
    }

    pub fn gl(&self) -> &glow::Context {
        &self.opengl.gl
    }

    /// The device that OpenGL runs on, in its own words.
    pub fn renderer(&self) -> String {
        // SAFETY: the context is current.
        unsafe { self.gl().get_parameter_string(glow::RENDERER) }
    }

    pub fn is_nvidia(&self) -> bool {
        // SAFETY: the context is current.
        unsafe { self.gl().get_parameter_string(glow::VENDOR) }.contains("NVIDIA")
    }

    pub fn clear(&self) {
        // SAFETY: the context is current.
        unsafe { self.gl().clear(glow::COLOR_BUFFER_BIT) }
    }

    /// A zeroed buffer in OpenGL's memory, with room for the picture.
    pub fn new_pixel_buffer(&self) -> Result<glow::Buffer> {
        let (gl, zeros) = (self.gl(), vec![0; self.pixel_count() * size_of::<Rgba>()]);
        // SAFETY: the context is current.
        unsafe {
            let buffer = gl.create_buffer().map_err(Error::msg)?;
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
            gl.buffer_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, &zeros, glow::DYNAMIC_COPY);
            self.finish().map(|()| buffer)
        }
    }

    pub fn load_from_buffer(&self, buffer: glow::Buffer) -> Result<()> {
        // SAFETY: OpenGL checks the size of its own buffers.
        unsafe { self.load(Some(buffer), PixelUnpackData::BufferOffset(0)) }
    }

    pub fn load_from_host(&self, picture: &Picture) -> Result<()> {
        assert_eq!(picture.pixels.len(), self.pixel_count());
        // SAFETY: a pixel is four plain bytes, and there are enough of them.
        unsafe { self.load(None, PixelUnpackData::Slice(Some(picture.pixels.align_to().1))) }
    }

    /// # Safety
    /// `pixels` is an offset into `buffer`, or else a slice that fills the canvas.
    unsafe fn load(&self, buffer: Option<glow::Buffer>, pixels: PixelUnpackData) -> Result<()> {
        use glow::*;
        let (gl, side) = (self.gl(), self.side);
        // SAFETY: the context is current. The rest is the caller's.
        unsafe {
            gl.bind_buffer(PIXEL_UNPACK_BUFFER, buffer);
            gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, side, side, RGBA, UNSIGNED_BYTE, pixels);
        }
        self.finish()
    }

    pub fn read_back(&self) -> Result<Picture> {
        let (side, mut pixels) = (self.side, vec![Rgba::default(); self.pixel_count()]);
        // SAFETY: the context is current, and any four bytes are a pixel.
        unsafe {
            let bytes = PixelPackData::Slice(Some(pixels.align_to_mut().1));
            self.gl().read_pixels(0, 0, side, side, glow::RGBA, glow::UNSIGNED_BYTE, bytes);
        }
        self.finish().map(|()| Picture { width: side as usize, pixels })
    }

    /// Shows the picture in the window that OpenGL was started in.
    pub fn present(&self, window: &mut Window) -> Result<()> {
        use glow::*;
        let (gl, side, (width, height)) = (self.gl(), self.side, window.native().get_size());
        let (width, height) = (width as i32, height as i32);
        // SAFETY: the context is current.
        unsafe {
            gl.bind_framebuffer(DRAW_FRAMEBUFFER, None);
            gl.blit_framebuffer(0, 0, side, side, 0, 0, width, height, COLOR_BUFFER_BIT, NEAREST);
            gl.bind_framebuffer(DRAW_FRAMEBUFFER, Some(self.framebuffer));
        }
        self.opengl.swap_buffers()?;
        window.poll();
        Ok(())
    }

    fn pixel_count(&self) -> usize {
        (self.side as usize).pow(2)
    }

    /// Waits for OpenGL, and reports any error since the last wait.
    fn finish(&self) -> Result<()> {
        // SAFETY: the context is current.
        let error = unsafe {
            self.gl().finish();
            self.gl().get_error()
        };
        match error {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => bail!(Refusal::Machine("OpenGL is out of memory".to_owned())),
            _ => bail!("OpenGL failed with error {error:#x}"),
        }
    }
}
