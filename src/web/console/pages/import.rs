//! Importing by link, pasted text or file. Each is shown before anything is saved.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{budget, pantry, prelude::*, recipe_edit, recipes, shopping};
use crate::{
    files::{self, Dialect, Found, Hints, statement::Table},
    guard::{Report, scratch::UPLOADS},
    home::{
        recipes::recipe_edits::{Op, RecipeEdit},
        setup::import::Contents,
    },
    net,
    values::{hash, limits},
    web::console::submit::Upload,
};

pub static PAGE: Page = Page {
    path: "/import",
    title: "Import",
    menu: Menu::Under("/recipes"),
    audience: Audience::Adults,
    show: Show::Home(&[], show),
    forms: &[&LINK, &PASTE, &FILE],
};

static LINK: Form = Form::for_adults("import-link", |_, typed| {
    let edit = RecipeEdit {
        op: Op::Import,
        url: Some(typed.needed_string("url")?),
        ..RecipeEdit::default()
    };
    Ok(recipe(edit).blaming("url"))
});

static PASTE: Form = Form::for_adults("import-text", |_, typed| {
    let edit = RecipeEdit {
        op: Op::Import,
        text: Some(typed.needed("text")?.replace('\r', "")),
        name: typed.name("name")?,
        ..RecipeEdit::default()
    };
    Ok(recipe(edit).blaming("text"))
});

pub static FILE: Form = Form::own("import-file", |visit, typed, _| {
    Box::pin(file(visit, typed))
});

const KINDS: [(&str, &str); 6] = [
    ("", "Work it out"),
    ("recipes", "Recipes"),
    ("pantry", "A pantry"),
    ("groceries", "A shopping list"),
    ("expenses", "Expenses"),
    ("calendar", "A calendar"),
];

fn recipe(edit: RecipeEdit) -> Call {
    Call {
        detail: Some(contents_table),
        ..Call::edit(handles::RECIPES_UPDATE, edit)
            .previewed()
            .then(recipes::PAGE.path)
    }
}

/// The text of each of a recipe's ingredients or steps.
fn texts<'a>(recipe: &'a serde_json::Value, field: &str) -> Vec<&'a str> {
    let parts = recipe
        .get(field)
        .and_then(|parts| parts.as_array())
        .into_iter()
        .flatten();
    parts
        .filter_map(|part| part.get("text")?.as_str())
        .collect()
}

/// The form for a new recipe, filled in with this one. A longer one is corrected once it is saved.
fn correcting(recipe: &serde_json::Value) -> Option<String> {
    const LONGEST_ADDRESS: usize = 7_000;
    let servings = recipe
        .get("servings")?
        .as_u64()
        .map(|servings| servings.to_string());
    let query = [
        ("title", recipe.get("name")?.as_str()?),
        ("servings", &servings.unwrap_or_default()),
        ("ingredients", &texts(recipe, "ingredients").join("\n")),
        ("steps", &texts(recipe, "steps").join("\n")),
    ];
    Some(address(recipe_edit::PAGE.path, &query)).filter(|link| link.len() <= LONGEST_ADDRESS)
}

/// What a phone's share sheet sent: an address, or else a recipe's text. Many apps put the address in the text.
fn shared(query: &Typed) -> (&str, &str) {
    let text = query.raw("text");
    let in_text = text
        .split_whitespace()
        .find(|word| word.starts_with("https://") || word.starts_with("http://"));
    match query
        .text("url")
        .or(in_text.filter(|_| text.lines().count() <= 3))
    {
        Some(url) => (url, ""),
        None => ("", text),
    }
}

fn contents_table(report: &Report) -> Markup {
    let text = |value: &serde_json::Value, field: &str| {
        value
            .get(field)
            .and_then(|text| text.as_str())
            .unwrap_or_default()
            .to_owned()
    };
    html! {
        @for recipe in report.items("recipes").take(3) {
            h2 { (text(recipe, "name")) }
            ul.rows.plain { @for line in texts(recipe, "ingredients") { li { (line) } } }
            @if report.items("recipes").count() == 1 {
                details.more { summary { "Its method" } ol.method { @for step in texts(recipe, "steps") { li { (step) } } } }
                @if let Some(link) = correcting(recipe) { .buttons { a.button.quiet href=(link) { (Icon::Pencil) "Correct it first" } } }
            }
        }
        (left_out(report, |_| true))
    }
}

/// The parts of a file that were skipped, at the places that `is_wanted` picks.
pub fn left_out(report: &Report, is_wanted: impl Fn(&str) -> bool) -> Markup {
    const MOST_SHOWN: usize = 500;
    let parts = report
        .items("skipped")
        .filter_map(|part| part.get("place")?.as_str().zip(part.get("why")?.as_str()));
    let parts: Vec<_> = parts
        .filter(|(place, _)| is_wanted(place))
        .take(MOST_SHOWN)
        .collect();
    html! {
        @if !parts.is_empty() {
            h2 { "Left out" }
            ul.changes { @for (place, why) in parts { li { span { b { (place) ": " } (why) } } } }
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Kept {
    Contents(Box<Contents>),
    Statement(Table),
}

/// Reads a file and keeps what it held until it is confirmed, since a browser will not send it a second time.
pub async fn keep(visit: &Visit, typed: &Typed, (name, bytes): Upload) -> Checked<String> {
    fn choice<T: ValueEnum>(typed: &Typed, field: &str) -> Option<T> {
        T::from_str(typed.raw(field), true).ok()
    }
    if name.is_empty() {
        return Err(Fault::at("file", Error::invalid("Choose a file first.")));
    }
    let ignore_column = typed
        .split("ignore", &[','])
        .into_iter()
        .map(str::to_owned)
        .collect();
    let dialect = Dialect {
        date_order: choice(typed, "date-order"),
        decimal_mark: choice(typed, "decimal-mark"),
        ignore_column,
    };
    let hints = Hints {
        kind: choice(typed, "kind"),
        dialect,
        ..Hints::default()
    };
    let read = tokio::task::spawn_blocking(move || files::read_upload(&name, &bytes, &hints))
        .await
        .map_err(Error::internal)?;
    let kept = match read.map_err(in_this_form)? {
        Found::Contents(contents) => Kept::Contents(contents),
        Found::Statement(table) => Kept::Statement(table),
        Found::Backup(_) => {
            let why = "That is a backup. Restoring one signs everybody out, so it is done with “steward import”.";
            return Err(Fault::at("file", Error::invalid(why)));
        }
    };
    let id = hash::fingerprint_json(&kept)?;
    UPLOADS
        .keep(visit.guard(), &visit.caller, &id, &kept)
        .await?;
    Ok(id)
}

/// A reader's last sentence may name a flag of the command line, which is no help at a screen.
pub fn without_flag_advice(error: &Error) -> String {
    let before_flag = error
        .argument
        .and_then(|flag| error.message.rsplit_once(flag));
    match before_flag.and_then(|(before, _)| before.rsplit_once(". ")) {
        Some((cause, _)) => format!("{cause}."),
        None => error.message.clone(),
    }
}

/// Here each flag is a field.
fn in_this_form(error: Error) -> Fault {
    let field = match error.argument {
        Some("--date-order") => "date-order",
        Some("--decimal-mark") => "decimal-mark",
        Some("--ignore-column") => "ignore",
        _ => return Fault::at("file", error),
    };
    let cause = without_flag_advice(&error);
    Fault::at(
        field,
        Error::invalid(format!("{cause} Answer here, and choose the file again.")),
    )
}

async fn file(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let gone = || {
        Fault::at(
            "file",
            Error::invalid("I no longer have that file. Choose it again."),
        )
    };
    let kept = UPLOADS
        .kept(visit.guard(), &visit.caller, typed.raw("upload"))
        .await?;
    let contents = match kept.ok_or_else(gone)? {
        Kept::Contents(contents) => *contents,
        Kept::Statement(table) => return super::statement::posted(visit, typed, &table).await,
    };
    let homes = [
        (contents.recipes.len(), &recipes::PAGE),
        (contents.pantry.len(), &pantry::PAGE),
        (contents.groceries.len(), &shopping::PAGE),
        (contents.expenses.len(), &budget::PAGE),
        (contents.events.len(), &super::calendar::PAGE),
    ];
    let then = homes
        .iter()
        .find(|(rows, _)| *rows > 0)
        .map_or(super::energy::PAGE.path, |(_, page)| page.path);
    Ok(Posted::Call(Call {
        detail: Some(contents_table),
        ..Call::new(handles::IMPORT, contents)
            .previewed()
            .then(then)
            .blaming("file")
    }))
}

fn show(visit: &Visit, _: &Household) -> Result<Markup> {
    let (shared_url, shared_text) = shared(&visit.query);
    let link = visit.form(&LINK, "");
    let paste = visit.form(&PASTE, "");
    let file = visit.form(&FILE, "");
    // Lambda refuses a request of over 6 MB before Steward sees it, and base64 adds a third.
    let most_bytes = if net::is_on_lambda() {
        4 << 20
    } else {
        limits::UPLOAD_BYTES
    };
    let hint = format!("Up to {} MiB.", most_bytes >> 20);
    let unsaid = ("", "Work it out");
    Ok(html! {
        (parts::back(recipes::PAGE.path, "Recipes"))
        (heading("Import", "You see what was found before anything is saved. Importing twice adds nothing.", html! {}))
        .two {
            div {
                section.card {
                    h2 { "From a link" }
                    (link.around(html! {
                        (link.field(Kind::Url, "url", "The recipe's address").value(shared_url).example("https://").needed())
                        .buttons { (link.submit("Fetch it")) }
                    }))
                }
                section.card {
                    h2 { "From text" }
                    (paste.around(html! {
                        (paste.field(Kind::Lines(6), "text", "The recipe, or Cooklang").value(shared_text).needed())
                        (paste.text("name", "Its name, if the text has none"))
                        .buttons { (paste.submit("Read it")) }
                    }))
                }
            }
            section.card {
                h2 { "From a file" }
                p.soft { "A saved page; an export from Mealie, Paprika, Tandoor, KitchenOwl or Grocy; a pantry or list as CSV or xlsx; a bank statement as CSV, xlsx or OFX; a calendar as .ics; or a tariff from OpenEI." }
                (file.around_upload(html! {
                    (file.field(Kind::File, "file", "File").hint(&hint).needed())
                    span hidden data-most-bytes=(most_bytes) { "That file is over " (most_bytes >> 20) " MiB, which is the most that can be sent here. Import it on a computer, with “steward import”." }
                    details.more open[file.draft.is_some()] {
                        summary { "If a spreadsheet could be read two ways" }
                        .fields {
                            (file.select("kind", "It holds", KINDS))
                            (file.select("date-order", "03/04 is", [unsaid, ("dmy", "3 April"), ("mdy", "March 4")]))
                            (file.select("decimal-mark", "1,250 is", [unsaid, ("point", "Over a thousand"), ("comma", "A little over one")]))
                            (file.text("ignore", "Columns to leave out").hint("Their headings, with commas."))
                        }
                    }
                    .buttons { (file.submit("Read the file")) }
                }))
            }
        }
    })
}
