//! The pixel that picture kernels write.

/// One pixel, aligned so that a thread writes it with a single store.
#[crate::plain]
#[repr(align(4))]
pub struct Rgba {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
    pub alpha: u8,
}

impl Rgba {
    pub const BLACK: Self = Self::new(0, 0, 0);
    pub const RED: Self = Self::new(255, 0, 0);

    /// An opaque colour.
    #[inline]
    pub const fn new(red: u8, green: u8, blue: u8) -> Self {
        Self { red, green, blue, alpha: 255 }
    }

    /// An opaque grey.
    #[inline]
    pub const fn grey(level: u8) -> Self {
        Self::new(level, level, level)
    }

    /// Red, green, blue and alpha.
    #[inline]
    pub const fn channels(self) -> [u8; 4] {
        [self.red, self.green, self.blue, self.alpha]
    }
}
