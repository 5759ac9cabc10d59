//! Recognises a file by what is in it, and reads it.

use std::{fs::File, io::Read, path::Path};

use super::{Import, Kind, columns, sheet};
use crate::{
    guard::Fields,
    home::{Error, Result, food::reading, import::Contents, limits},
};

pub enum Found {
    Backup(Fields),
    Contents(Contents),
}

pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::invalid(format!("I can't read {} ({error}). Check the path, and that the file is complete.", path.display()))
}

pub fn too_large() -> Error {
    Error::limit("An imported file can be 512 MiB at most. Split it, or export it without pictures.")
}

/// Text as it was saved: UTF-8 or UTF-16, with or without a byte-order mark, else Windows-1252.
pub fn decode(bytes: &[u8]) -> String {
    let zeros_at = |offset: usize| bytes.iter().take(200).skip(offset).step_by(2).filter(|byte| **byte == 0).count();
    let is_mostly_zero = |offset: usize| zeros_at(offset) * 3 > bytes.len().min(200);
    let encoding = match encoding_rs::Encoding::for_bom(bytes) {
        Some((marked, _)) => marked,
        None if is_mostly_zero(1) => encoding_rs::UTF_16LE,
        None if is_mostly_zero(0) => encoding_rs::UTF_16BE,
        None if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        None => encoding_rs::WINDOWS_1252,
    };
    encoding.decode(bytes).0.trim_start_matches('\u{FEFF}').trim_end_matches(['\u{1A}', '\0']).to_owned()
}

pub fn read(import: &Import) -> Result<Found> {
    let path = import.file.as_path();
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    if file.metadata().is_ok_and(|about| about.len() > limits::IMPORT_BYTES) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limits::IMPORT_BYTES).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    let text = decode(&bytes);
    drop(bytes);
    let (name, start) = (path.file_name().unwrap_or_default().to_string_lossy(), text.trim_start());
    if start.is_empty() {
        return Err(Error::invalid(format!("{name} is empty. Save it again, with something in it.")));
    }
    let kind = match import.kind {
        Some(kind) => Some(kind),
        None if start.starts_with('{') && text.contains("\"stewardBackup\"") => Some(Kind::Backup),
        None if start.starts_with(['<', '{', '[']) => Some(Kind::Recipes),
        None => None,
    };
    Ok(match kind {
        Some(Kind::Backup) => Found::Backup(serde_json::from_str(&text).map_err(|error| {
            Error::invalid(format!("This backup is damaged or cut short ({error}). Export it again, or use an earlier one."))
        })?),
        Some(Kind::Recipes) => {
            let recipes = reading::read(&text, None)?.into_iter().map(|draft| (name.to_string(), draft)).collect();
            Found::Contents(Contents { recipes, ..Contents::default() })
        }
        kind => Found::Contents(columns::read(sheet::from_text(&text)?, kind, &name, &import.dialect)?),
    })
}
