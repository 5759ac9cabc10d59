//! Long lists, a page at a time.

use serde::Serialize;

use super::{Error, Result, limits};

/// The page that starts at `cursor`, and the cursor of the next one.
pub fn page<T>(items: Vec<T>, cursor: Option<&str>) -> Result<(Vec<T>, Option<String>)> {
    page_of_large(items, cursor, |_| 0)
}

/// As [`page`], for items that can be large enough to fill a page before it has its number of them.
pub fn page_of_large<T>(
    items: Vec<T>,
    cursor: Option<&str>,
    bytes_of: impl Fn(&T) -> usize,
) -> Result<(Vec<T>, Option<String>)> {
    let start = start(cursor)?;
    let candidates = items.iter().skip(start).take(limits::PAGE);
    let length = how_many_fit(candidates.map(bytes_of));
    let end = start.saturating_add(length);
    let next = (items.len() > end).then(|| end.to_string());
    Ok((items.into_iter().skip(start).take(length).collect(), next))
}

/// How many items of these sizes go on one page. The first always does.
pub fn how_many_fit(sizes: impl Iterator<Item = usize>) -> usize {
    let mut count = 0;
    let mut bytes = 0;
    for size in sizes {
        bytes += size;
        if count > 0 && bytes > limits::PAGE_BYTES {
            break;
        }
        count += 1;
    }
    count
}

pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

pub fn start(cursor: Option<&str>) -> Result<usize> {
    cursor.map_or(Ok(0), str::parse).map_err(|_| bad_cursor())
}

pub fn bad_cursor() -> Error {
    Error::invalid("That cursor is not one of mine. Leave it out to start from the first page.")
}
