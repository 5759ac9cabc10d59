//! The limits on what a household may send or keep; one that only one file needs is in that file.

use super::{Error, Result};

pub const REQUEST_BYTES: usize = 1 << 20;
pub const JSON_DEPTH: usize = 32;
pub const BATCH_CALLS: usize = 20;
pub const EDITS: usize = 200;
pub const NAME_CHARS: usize = 120;
pub const QUANTITY_MAX: u32 = 1_000_000;
pub const LIST_LINES: usize = 1_000;
pub const PANTRY_ITEMS: usize = 2_000;
/// Separate purchases of one food. Past this, nobody is really tracking them.
pub const LOTS: usize = 50;
pub const RECIPES: usize = 5_000;
pub const INGREDIENTS: usize = 200;
pub const INGREDIENT_CHARS: usize = 1_000;
/// A food on the list or in the pantry may be named by a whole ingredient line, and a word more.
pub const FOOD_NAME_CHARS: usize = 2 * INGREDIENT_CHARS;
pub const RECIPE_STEPS: usize = 200;
pub const STEP_CHARS: usize = 10_000;
/// Each may take seconds, and all must fit in the function's timeout.
pub const ADDRESSES: usize = 3;
pub const DINNER_STEPS: usize = 100;
/// A week, for a brine or a sourdough.
pub const STEP_MINUTES: u32 = 10_080;
pub const SERVINGS: u32 = 1_000;
pub const RESTOCK_DAYS: u32 = 14;
/// How far ahead meals can be planned, which bounds the document that every restock reads.
pub const PLAN_DAYS: u32 = 366;
pub const IMPORT_BYTES: u64 = 512 << 20;
/// A file sent through the console, which is held in memory.
pub const UPLOAD_BYTES: usize = 32 << 20;
/// Items on one page of a long list.
pub const PAGE: usize = 100;
/// The JSON of one page's items. A page always has one item, however large.
pub const PAGE_BYTES: usize = 80_000;
/// The JSON of a reply's fields, which a reply holds twice: as fields and as text.
pub const REPLY_BYTES: usize = 200_000;
/// Items that a sentence names before "and N more".
pub const SPOKEN_ITEMS: usize = 5;
/// Words in a reply, apart from warnings about safety: about twenty seconds.
pub const SPOKEN_WORDS: usize = 60;
/// Words in a list, which leaves room for a sentence around it and another after.
pub const SPOKEN_LIST_WORDS: usize = 40;

pub fn at_most(count: usize, most: usize, what: &str) -> Result<()> {
    if count > most {
        return Err(Error::limit(format!(
            "The limit is {most} {what}, and that makes {count}. Use fewer."
        )));
    }
    Ok(())
}

/// Applies every edit of a batch, or stops at the first bad one and says which it was.
pub fn each_edit<T>(edits: Vec<T>, apply: impl FnMut(T) -> Result<()>) -> Result<()> {
    each_named_edit(edits, |_| None, apply)
}

/// As [`each_edit`], for edits that a person knows by the thing that each is about.
pub fn each_named_edit<T>(
    edits: Vec<T>,
    name_of: impl Fn(&T) -> Option<&String>,
    mut apply: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    at_most(edits.len(), EDITS, "edits in one call")?;
    if edits.is_empty() {
        return Err(Error::invalid(
            "There is nothing to change. Give at least one edit.",
        ));
    }
    if edits.len() == 1 {
        return edits.into_iter().try_for_each(apply);
    }
    super::error::each((1..).zip(edits), |(number, edit)| {
        let about = name_of(&edit).map_or(String::new(), |name| {
            format!(", for {}", super::text::quoted(name))
        });
        let may_start = if number == 1 {
            Ok(())
        } else {
            super::work::check()
        };
        may_start
            .and_then(|()| apply(edit))
            .map_err(|error| error.within(format!("Nothing was done. Edit {number}{about}")))
    })
}

/// Each object of a JSON text takes hundreds of bytes once it is read, however few it took to write.
pub fn check_json_size(json: &str) -> Result<()> {
    at_most(
        json.matches('{').count(),
        200_000,
        "objects in one JSON file",
    )?;
    at_most(
        json.matches([',', '[']).count(),
        2_000_000,
        "values in one JSON file",
    )
}
