//! Writing a recipe, or changing one.

use super::{prelude::*, recipe, recipes};
use crate::{
    foods::recipe::Recipe,
    home::recipes::{
        RecipeCard,
        recipe_edits::{Op, RecipeEdit},
    },
    values::{hash, limits},
};

pub static PAGE: Page = Page {
    path: "/recipe/edit",
    title: "Edit a recipe",
    menu: Menu::Under("/recipes"),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::Recipes], show),
    forms: &[&SAVE],
};

static SAVE: Form = Form::own("recipe", |visit, typed, _| Box::pin(save(visit, typed)));

async fn save(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let name = typed.needed_name("name")?;
    if typed.raw("op") == "remove" {
        let edit = RecipeEdit {
            op: Op::Remove,
            name: Some(name),
            ..RecipeEdit::default()
        };
        return Ok(Posted::Call(
            Call::edit(handles::RECIPES_UPDATE, edit).then(recipes::PAGE.path),
        ));
    }
    typed.needed("ingredients")?;
    limits::at_most(typed.lines("steps").len(), limits::RECIPE_STEPS, "steps")
        .map_err(|error| Fault::at("steps", error))?;
    // Only what was touched is sent, which keeps someone else's edit of the rest, and what an
    // author marked in the lines.
    let touched = |field: &str| {
        let lines = typed.lines(field);
        let is_touched = fingerprint(&lines) != typed.raw(&format!("was-{field}"));
        if is_touched { strings(lines) } else { None }
    };
    let number = |field: &str| match typed.altered(field) {
        Some(_) => typed.whole(field),
        None => Ok(None),
    };
    let new_name = typed
        .altered("new-name")
        .map(|_| typed.needed_name("new-name"))
        .transpose()?;
    let is_changed = |field: &str| typed.altered(field).is_some() || typed.is_cleared(field);
    let edit = RecipeEdit {
        new_name: new_name.clone(),
        tags: strings(typed.split("tags", &[','])).filter(|_| is_changed("tags")),
        notes: is_changed("notes").then(|| typed.raw("notes").to_owned()),
        op: Op::Save,
        name: Some(name.clone()),
        servings: number("servings")?,
        ingredients: touched("ingredients"),
        steps: touched("steps"),
        total_minutes: if typed.is_cleared("minutes") {
            Some(0)
        } else {
            number("minutes")?
        },
        ..RecipeEdit::default()
    };
    let stored = visit
        .read(&[Doc::Recipes], |home| {
            home.get::<RecipeCard>(&text::key(&name))
        })
        .await?;
    let call = Call::edit(handles::RECIPES_UPDATE, edit)
        .blaming("ingredients")
        .then(address(
            recipe::PAGE.path,
            &[("name", &new_name.unwrap_or(name))],
        ));
    // A new recipe under a name that is taken would write over that one.
    Ok(Posted::Call(
        if stored.is_some() && typed.text("entry").is_none() {
            call.previewed()
        } else {
            call
        },
    ))
}

fn fingerprint(lines: &[impl AsRef<str>]) -> String {
    hash::fingerprint(
        lines
            .iter()
            .map(AsRef::as_ref)
            .collect::<Vec<_>>()
            .join("\n")
            .as_bytes(),
    )
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let card = visit
        .query
        .text("name")
        .map(|name| RecipeCard::pick(home, name))
        .transpose()?;
    let recipe: Recipe = card
        .as_ref()
        .map(|card| home.row(&card.row))
        .transpose()?
        .unwrap_or_default();
    let form = match &card {
        Some(card) => visit
            .form(&SAVE, "")
            .about_this(&text::key(&card.name), card)
            .with("name", &card.name),
        None => visit.form(&SAVE, ""),
    };
    let steps: Vec<&str> = recipe.steps.iter().map(|step| step.text.as_str()).collect();
    let form = form
        .held("steps", Some(fingerprint(&steps)))
        .held("ingredients", Some(fingerprint(&recipe.lines())))
        .held("servings", recipe.servings)
        .held("minutes", recipe.total_minutes)
        .held("new-name", Some(&recipe.name))
        .held("tags", Some(recipe.tags.join(", ")))
        .held("notes", recipe.notes.as_ref());
    // An import that was read from a page's headings comes here to be corrected.
    let offered = |field: &str, own: String| {
        visit
            .query
            .string(field)
            .filter(|_| card.is_none())
            .unwrap_or(own)
    };
    Ok(html! {
        (parts::back(recipes::PAGE.path, "Recipes"))
        (heading(card.as_ref().map_or("Write a recipe", |card| &card.name), "", html! {}))
        section.card { (form.around(html! {
            @if card.is_none() { (form.text("name", "Name").value(visit.query.raw("title")).needed()) } @else { (form.text("new-name", "Name").value(&recipe.name).needed()) }
            (form.field(Kind::Whole, "servings", "Servings").value(offered("servings", recipe.servings.map(|servings| servings.to_string()).unwrap_or_default())))
            (form.field(Kind::Whole, "minutes", "Minutes in all").maybe(recipe.total_minutes))
            (form.field(Kind::Lines(10), "ingredients", "Ingredients").value(offered("ingredients", recipe.lines().join("\n"))).needed()
                .hint("One a line, as you would write them: 2 cups flour. A line that ends in a colon is a heading."))
            (form.field(Kind::Lines(10), "steps", "Steps").value(offered("steps", steps.join("\n\n"))).hint("Each new line starts a step."))
            (form.text("tags", "Tags").value(recipe.tags.join(", ")).hint("With commas. A recipe tagged side or dessert is never proposed as dinner."))
            (form.field(Kind::Lines(3), "notes", "Our notes").maybe(recipe.notes.as_ref()))
            .buttons { (form.op("save", "main", "Save recipe")) @if card.is_some() { (form.op("remove", "danger", "Delete")) } }
        })) }
    })
}
