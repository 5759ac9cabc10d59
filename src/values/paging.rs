//! Long lists, a page at a time.

use super::{Error, Result, limits};

/// The page that starts at `cursor`, and the cursor of the next one.
pub fn page<T>(items: Vec<T>, cursor: Option<&str>) -> Result<(Vec<T>, Option<String>)> {
    let start = start(cursor)?;
    let end = start.saturating_add(limits::PAGE);
    let next = (items.len() > end).then(|| end.to_string());
    Ok((
        items.into_iter().skip(start).take(limits::PAGE).collect(),
        next,
    ))
}

pub fn start(cursor: Option<&str>) -> Result<usize> {
    cursor.map_or(Ok(0), str::parse).map_err(|_| bad_cursor())
}

pub fn bad_cursor() -> Error {
    Error::invalid("That cursor is not one of mine. Leave it out to start from the first page.")
}
