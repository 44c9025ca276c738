//! Pictures as PNG and GIF files.

use crate::Picture;
use anyhow::{Context, Result};
use common::Refusal;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::png::PngEncoder;
use image::{Delay, Frame, RgbaImage};
use std::{fs, path::Path};

pub(crate) fn is_gif(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"))
}

/// Writes a GIF of all the frames, or a PNG of the last. An error in a frame leaves the file alone.
pub(crate) fn save(path: &Path, frames: impl IntoIterator<Item = Result<Picture>>) -> Result<()> {
    let mut bytes = Vec::new();
    if is_gif(path) {
        // The palette's quality, from 1 (slowest) to 30.
        let mut gif = GifEncoder::new_with_speed(&mut bytes, 20);
        gif.set_repeat(Repeat::Infinite)?;
        for frame in frames {
            let delay = Delay::from_numer_denom_ms(30, 1);
            gif.encode_frame(Frame::from_parts(to_image(&frame?), 0, 0, delay))?;
        }
    } else {
        let last = frames.into_iter().try_fold(None, |_, frame| frame.map(Some))?;
        to_image(&last.context("there is no frame")?)
            .write_with_encoder(PngEncoder::new(&mut bytes))?;
    }
    fs::write(path, bytes).map_err(|error| Refusal::cannot_write(path, error))?;
    println!("Wrote {}", path.display());
    Ok(())
}

impl Picture {
    /// Writes the picture as a PNG, or as a GIF if the name says so.
    pub fn save(self, path: &Path) -> Result<()> {
        save(path, [Ok(self)])
    }
}

fn to_image(picture: &Picture) -> RgbaImage {
    let channels: Vec<[u8; 4]> = picture.top_down().map(|pixel| pixel.channels()).collect();
    RgbaImage::from_raw(picture.width as u32, picture.height() as u32, channels.into_flattened())
        .expect("a picture is made of whole rows")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rgba;
    use image::{AnimationDecoder, codecs::gif::GifDecoder};

    fn red_at_origin() -> Picture {
        Picture::from_fn(3, 2, |x, y| if (x, y) == (0, 0) { Rgba::RED } else { Rgba::BLACK })
    }

    #[test]
    fn row_zero_is_the_bottom_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a picture.png");
        red_at_origin().save(&path).unwrap();
        let image = image::open(path).unwrap().into_rgba8();
        assert_eq!((image[(0, 1)].0, image[(0, 0)].0), ([255, 0, 0, 255], [0, 0, 0, 255]));
    }

    #[test]
    fn a_gif_holds_every_frame_and_a_failure_keeps_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("film.GIF");
        save(&path, (0..3).map(|_| Ok(red_at_origin()))).unwrap();
        save(&path, [Ok(red_at_origin()), Err(anyhow::anyhow!("a fault"))]).unwrap_err();
        let gif = GifDecoder::new(std::io::Cursor::new(fs::read(path).unwrap())).unwrap();
        assert_eq!(gif.into_frames().count(), 3);
    }
}
