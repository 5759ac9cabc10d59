//! Long lists, a page at a time.

use super::{Error, Result, limits};

/// The page that starts at `cursor`, and the cursor of the next one.
pub fn page<T>(items: Vec<T>, cursor: Option<&str>) -> Result<(Vec<T>, Option<String>)> {
    let start = cursor.map_or(Ok(0), str::parse::<usize>).map_err(|_| bad_cursor())?;
    let end = start.saturating_add(limits::PAGE);
    let next = (items.len() > end).then(|| end.to_string());
    Ok((items.into_iter().skip(start).take(limits::PAGE).collect(), next))
}

pub fn bad_cursor() -> Error {
    Error::invalid("That cursor is not one of mine. Leave it out to start from the first page.")
}
