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

/// As [`page`], with each item as `view_of` shows it, and no more of them than fit in a page's bytes.
pub fn page_of_views<T, View: Serialize>(
    items: Vec<T>,
    cursor: Option<&str>,
    view_of: impl Fn(T) -> View,
) -> Result<(Vec<View>, Option<String>)> {
    let start = start(cursor)?;
    let total = items.len();
    let candidates = items.into_iter().skip(start).take(limits::PAGE);
    let mut views: Vec<View> = candidates.map(view_of).collect();
    views.truncate(how_many_fit(views.iter().map(json_bytes)));
    let end = start.saturating_add(views.len());
    Ok((views, (total > end).then(|| end.to_string())))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_of_large_views_skip_nothing() {
        let mut seen = Vec::new();
        let mut cursor = None;
        loop {
            let view_of = |number| (number, "x".repeat(3_000));
            let (page, next) =
                page_of_views((0..150).collect(), cursor.as_deref(), view_of).unwrap();
            assert!(json_bytes(&page) <= limits::PAGE_BYTES);
            seen.extend(page.into_iter().map(|(number, _)| number));
            cursor = next;
            if cursor.is_none() {
                break;
            }
        }
        assert_eq!(seen, Vec::from_iter(0..150));
    }
}
