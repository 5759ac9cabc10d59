//! Recognises a file by what is in it, and reads it.

use std::{fs::File, io::Read, path::Path};

use super::{Import, Kind, columns, sheet};
use crate::{
    guard::Fields,
    home::{Error, Result, food::reading, import::Contents, limits, text},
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

pub fn read(import: &Import) -> Result<Found> {
    let path = import.file.as_path();
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    if file.metadata().is_ok_and(|about| about.len() > limits::IMPORT_BYTES) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limits::IMPORT_BYTES).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    let text = text::decode(&bytes, None);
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
