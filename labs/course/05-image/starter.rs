//! A thread for each pixel. The brief is labs/course/05-image/README.md.

use gpu_std::prelude::*;

/// Each thread copies one pixel to the other side.
#[kernel]
pub fn mirror(picture: &[Rgba], width: usize, height: usize, mut mirrored: Global<Rgba>) {
    // TODO: find this thread's pixel, and copy it (about 5 lines).
}
