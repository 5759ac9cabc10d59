//! A recipe's photo. Whatever comes in is decoded, shrunk and encoded afresh, so only its pixels are
//! kept, and never where it was taken.

use std::io::Cursor;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgba, RgbaImage,
    codecs::jpeg::JpegEncoder, imageops, metadata::Orientation,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::values::{Error, Result};

pub const FILE_BYTES: usize = 16 << 20;
/// 25 megapixels of a photo. A small file can claim any size, so this is checked before it is decoded.
const DECODED_BYTES: u64 = 75_000_000;
const LARGE_PIXELS: u32 = 900;
const SMALL_PIXELS: u32 = 420;
const QUALITY: u8 = 72;
/// A file's reader cuts any longer run of base64 short, and a backup is such a file.
const BYTES_A_LINE: usize = 6_000;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Jpeg {
    /// Lines of base64.
    jpeg: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Picture {
    pub large: Jpeg,
    pub small: Jpeg,
}

impl Jpeg {
    fn of(image: &DynamicImage) -> Result<Self> {
        // JPEG has no transparency, which would otherwise come out black.
        let mut on_white = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
        imageops::overlay(&mut on_white, &image.to_rgba8(), 0, 0);
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, QUALITY)
            .encode_image(&on_white)
            .map_err(Error::internal)?;
        let lines = bytes.chunks(BYTES_A_LINE).map(|line| STANDARD.encode(line));
        Ok(Self {
            jpeg: lines.collect(),
        })
    }

    pub fn base64(&self) -> String {
        self.jpeg.concat()
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        STANDARD.decode(self.base64()).map_err(|_| damaged())
    }
}

fn damaged() -> Error {
    Error::invalid("That picture is damaged or cut short. Choose it again, or another.")
}

fn too_large() -> Error {
    Error::limit("A picture can be 16 MiB and 25 megapixels at most. Use a smaller copy.")
}

fn refusal(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => too_large(),
        ImageError::Unsupported(_) => {
            Error::invalid("That is not a JPEG, PNG or WebP picture. Save it as one of those.")
        }
        _ => damaged(),
    }
}

/// The decoder would paint the missing part grey. An end mark near the start is only that of a preview inside the file.
fn is_a_cut_jpeg(bytes: &[u8]) -> bool {
    const END_MARK: [u8; 2] = [0xFF, 0xD9];
    let last_end = bytes.windows(2).rposition(|pair| pair == END_MARK);
    image::guess_format(bytes).ok() == Some(ImageFormat::Jpeg)
        && last_end.is_none_or(|at| at < bytes.len() / 2)
}

fn shrunk(image: DynamicImage, pixels: u32) -> DynamicImage {
    if image.width().max(image.height()) <= pixels {
        return image;
    }
    image.thumbnail(pixels, pixels)
}

impl Picture {
    pub fn is_one(bytes: &[u8]) -> bool {
        image::guess_format(bytes).is_ok_and(|format| format.reading_enabled())
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > FILE_BYTES {
            return Err(too_large());
        }
        if is_a_cut_jpeg(bytes) {
            return Err(damaged());
        }
        let mut reader = ImageReader::new(Cursor::new(bytes))
            .with_guessed_format()
            .map_err(Error::internal)?;
        let mut limits = Limits::default();
        limits.max_alloc = Some(DECODED_BYTES);
        reader.limits(limits);
        let mut decoder = reader.into_decoder().map_err(refusal)?;
        if decoder.total_bytes() > DECODED_BYTES {
            return Err(too_large());
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut large = shrunk(
            DynamicImage::from_decoder(decoder).map_err(refusal)?,
            LARGE_PIXELS,
        );
        large.apply_orientation(orientation);
        Ok(Self {
            large: Jpeg::of(&large)?,
            small: Jpeg::of(&shrunk(large, SMALL_PIXELS))?,
        })
    }

    pub fn from_base64(text: &str) -> Result<Self> {
        let bare: String = text.split_ascii_whitespace().collect();
        Self::read(&STANDARD.decode(bare).map_err(|_| damaged())?)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn sample(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
        let pixel = |x: u32, y: u32| image::Rgb([(x * y) as u8, (x * 7) as u8, (y * 13) as u8]);
        let mut bytes = Cursor::new(Vec::new());
        image::RgbImage::from_fn(width, height, pixel)
            .write_to(&mut bytes, format)
            .unwrap();
        bytes.into_inner()
    }

    fn size_of(jpeg: &Jpeg) -> (u32, u32) {
        image::load_from_memory(&jpeg.bytes().unwrap())
            .unwrap()
            .to_rgb8()
            .dimensions()
    }

    #[test]
    fn a_photo_is_shrunk_and_turned_upright_and_loses_what_the_camera_noted() {
        // One field, which says to turn it a quarter, and then some text.
        let exif =
            b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0 51.5 N 0.1 W";
        let plain = sample(1_200, 40, ImageFormat::Jpeg);
        let tagged = [
            &plain[..2],
            &[0xFF, 0xE1, 0, exif.len() as u8 + 2],
            exif,
            &plain[2..],
        ]
        .concat();
        let picture = Picture::read(&tagged).unwrap();
        assert_eq!(
            (size_of(&picture.large), size_of(&picture.small)),
            ((30, 900), (14, 420))
        );
        let kept = String::from_utf8_lossy(&picture.large.bytes().unwrap()).into_owned();
        assert!(!kept.contains("Exif") && !kept.contains("51.5 N"));
    }

    #[test]
    fn what_is_huge_damaged_or_no_picture_is_refused() {
        let jpeg = sample(64, 64, ImageFormat::Jpeg);
        let frame = jpeg
            .windows(2)
            .position(|pair| pair == [0xFF, 0xC0])
            .unwrap();
        let mut vast = jpeg.clone();
        vast[frame + 5..frame + 9].copy_from_slice(&[0x3E, 0x80, 0x3E, 0x80]);
        let png = sample(64, 64, ImageFormat::Png);
        for (bytes, why) in [
            (&vast[..], "25 megapixels"),
            (&jpeg[..jpeg.len() - 100], "cut short"),
            (&png[..png.len() / 2], "cut short"),
            (b"<svg onload='alert(1)'/>", "not a JPEG"),
            (b"", "not a JPEG"),
        ] {
            let error = Picture::read(bytes).unwrap_err();
            assert!(error.message.contains(why), "{why}: {error}");
        }
    }
}
