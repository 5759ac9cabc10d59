//! Recognises a file, folder or address by what is in it, and reads it.

use std::{
    fs::{self, File},
    io::{Cursor, Read, Seek},
    path::Path,
};

use super::{
    Hints, Kind, columns,
    gathering::Gathering,
    sheet,
    slimming::without_pictures,
    splitwise,
    statement::{self, Table, ofx},
    workbook,
};
use crate::{
    foods::reading,
    guard::Fields,
    home::{events::ical, house::urdb, setup::import::Contents},
    outside,
    values::{Error, Result, limits, text},
};

/// Folders inside folders. Links are not followed, so this only bounds a silly tree.
const FOLDER_DEPTH: usize = 8;

pub enum Found {
    Backup(Fields),
    Contents(Box<Contents>),
    /// Still to be read, with what the household has said of that bank.
    Statement(Table),
}

pub fn unreadable(name: impl std::fmt::Display, error: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "I can't read {name} ({error}). Check that it is there and complete, or export it again."
    ))
}

pub fn too_large() -> Error {
    Error::limit(
        "An import can be 512 MiB at most, once unpacked. Split it, or export it without pictures.",
    )
}

/// `source` is a path or a web address.
pub async fn read(source: &str, hints: &Hints, shows_progress: bool) -> Result<Found> {
    let path = Path::new(source);
    let mut gathering = Gathering::new(shows_progress);
    let name = path
        .file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned();
    if source.starts_with("http://") || source.starts_with("https://") {
        gathering.add_recipes(&name, outside::recipe_page(source.to_owned()).await?)?;
    } else if path.is_dir() {
        folder(&mut gathering, path, path, FOLDER_DEPTH)?;
    } else if let Some(found) = file(&mut gathering, open(path)?, &name, hints)? {
        return Ok(found);
    }
    gathering
        .finish(hints.kind)
        .map(|contents| Found::Contents(contents.into()))
}

pub fn read_upload(name: &str, bytes: &[u8], hints: &Hints) -> Result<Found> {
    let mut gathering = Gathering::new(false);
    file(&mut gathering, Cursor::new(bytes), name, hints)?.map_or_else(
        || {
            gathering
                .finish(hints.kind)
                .map(|contents| Found::Contents(contents.into()))
        },
        Ok,
    )
}

fn open(path: &Path) -> Result<File> {
    let file = File::open(path).map_err(|error| unreadable(path.display(), error))?;
    if file
        .metadata()
        .is_ok_and(|about| about.len() > limits::IMPORT_BYTES)
    {
        Err(too_large())
    } else {
        Ok(file)
    }
}

fn folder(gathering: &mut Gathering, root: &Path, path: &Path, depth: usize) -> Result<()> {
    let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|error| unreadable(path.display(), error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries
        .iter()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    {
        let path = entry.path();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let name = path
            .strip_prefix(root)
            .unwrap_or(&path)
            .display()
            .to_string();
        // A browser saves a page's frames and pictures beside it.
        if is_folder && depth > 0 && !name.ends_with("_files") {
            folder(gathering, root, &path, depth - 1)?;
        } else if path.is_file() {
            gathering.member(&name, &mut open(&path)?, 1)?;
        }
    }
    Ok(())
}

/// `None` if what it held went into `gathering`.
fn file(
    gathering: &mut Gathering,
    mut file: impl Read + Seek,
    name: &str,
    hints: &Hints,
) -> Result<Option<Found>> {
    let failed = |error| unreadable(name, error);
    let mut bytes = Vec::new();
    (&mut file)
        .take(4)
        .read_to_end(&mut bytes)
        .map_err(failed)?;
    let table = |sheet: sheet::Sheet| {
        let may_be_expenses = hints.kind.is_none_or(|kind| kind == Kind::Expenses);
        let contents = match splitwise::find_header(&sheet).filter(|_| may_be_expenses) {
            Some(header_at) => splitwise::read(&sheet, header_at, &hints.dialect)?,
            None if may_be_expenses
                && (hints.kind.is_some() || statement::table::is_statement(&sheet.rows)) =>
            {
                return Ok(Some(Found::Statement(Table::of(sheet)?)));
            }
            None => columns::read(sheet, hints.kind, name, &hints.dialect)?,
        };
        Ok(Some(Found::Contents(contents.into())))
    };
    match bytes.as_slice() {
        [b'P', b'K', 0..=7, ..] => {
            file.rewind().map_err(failed)?;
            let archive = zip::ZipArchive::new(file)
                .map_err(|_| unreadable(name, "the archive is cut short or damaged"))?;
            return if archive.index_for_name("xl/workbook.xml").is_some() {
                table(workbook::read(archive, name)?)
            } else {
                gathering.archive(archive, 1).map(|()| None)
            };
        }
        [0xD0, 0xCF, ..] => {
            return Err(Error::invalid(
                "That is an old or password-protected Excel file. Save it as xlsx or CSV.",
            ));
        }
        [0x1F, 0x8B, ..] => {
            return gathering
                .member(name, &mut bytes.as_slice().chain(file), 0)
                .map(|()| None);
        }
        _ => {}
    }
    let bytes = without_pictures(bytes.as_slice().chain(file).take(limits::IMPORT_BYTES))
        .map_err(failed)?;
    let text = text::decode(&bytes);
    if hints.kind == Some(Kind::Calendar) || ical::is_calendar(&text) {
        return gathering.calendar(&bytes).map(|()| None);
    }
    drop(bytes);
    let start = text.trim_start();
    let is_named = |endings: &[&str]| {
        endings
            .iter()
            .any(|ending| name.to_lowercase().ends_with(ending))
    };
    if start.is_empty() {
        return Err(Error::invalid(format!(
            "{name} is empty. Save it again, with something in it."
        )));
    } else if hints.kind == Some(Kind::Backup)
        || (start.starts_with('{') && text.contains("\"stewardBackup\""))
    {
        let damaged = |error| {
            Error::invalid(format!(
                "This backup is damaged or cut short ({error}). Export it again, or use an earlier one."
            ))
        };
        return Ok(Some(Found::Backup(
            serde_json::from_str(&text).map_err(damaged)?,
        )));
    }
    if ofx::is_ofx(&text) {
        return Ok(Some(Found::Statement(ofx::read(&text)?)));
    }
    if let Some(format) = statement::other_format(&text) {
        return Err(Error::invalid(format!(
            "That is a statement in {format} format, which I can't read. Export it as CSV, xlsx or OFX."
        )));
    }
    if hints.kind == Some(Kind::Tariff) || urdb::is_tariff(&text) {
        return Ok(Some(Found::Contents(
            Contents {
                tariff: Some(urdb::read(&text)?),
                ..Contents::default()
            }
            .into(),
        )));
    }
    let is_table = match hints.kind {
        _ if start.starts_with(['<', '{', '[']) || start.starts_with("```json") => false,
        Some(kind) => kind != Kind::Recipes,
        None if is_named(&[".cook", ".md"]) => false,
        None => {
            is_named(&[".csv", ".tsv"])
                || sheet::has_columns(&text)
                || reading::read(&text, None).is_err()
        }
    };
    let is_plain_list = hints.kind.is_none()
        && is_named(&[".txt"])
        && columns::is_named_as_list(name)
        && !sheet::has_columns(&text);
    if is_plain_list {
        let contents = columns::read(
            sheet::from_text(&text)?,
            Some(Kind::Groceries),
            name,
            &hints.dialect,
        )?;
        Ok(Some(Found::Contents(contents.into())))
    } else if is_table {
        table(sheet::from_text(&text)?)
    } else {
        gathering.text(name, &text).map(|()| None)
    }
}
