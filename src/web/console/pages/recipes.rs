//! The recipe library, with its search.

use super::{import, prelude::*, recipe, recipe_edit};
use crate::home::household::AllergyWarning;
use crate::{
    home::recipes::{
        RecipeCard,
        search::{self, Hit, Search},
    },
    web::console::art,
};

pub static PAGE: Page = Page {
    path: "/recipes",
    title: "Recipes",
    menu: Menu::Item(Icon::Book),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Recipes, Doc::Pantry, Doc::Meals, Doc::Habits], show),
    forms: &[],
};

fn card(home: &Household, hit: &Hit, warnings: &[AllergyWarning]) -> Result<Markup> {
    let foods = home
        .get::<RecipeCard>(&text::key(&hit.name))?
        .map(|card| card.food_names())
        .unwrap_or_default();
    let facts = [
        hit.servings.map(|servings| format!("Serves {servings}")),
        hit.total_minutes.map(|minutes| format!("{minutes} min")),
    ];
    Ok(html! {
        li { a.card.meal href=(address(recipe::PAGE.path, &[("name", &hit.name)])) {
            (art::dish(&hit.name, &foods))
            .row { .grow {
                h2 { (speech::capitalized(&hit.name)) }
                small { (facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
                (parts::allergy_pills(warnings, &hit.name))
                @if !hit.uses_expiring.is_empty() { span.pill.soon { "Uses up " (speech::list(&hit.uses_expiring)) } }
                @else if hit.missing.is_empty() { span.pill.add { "You have some of everything" } }
                @else { span.pill { (speech::count(hit.missing.len(), "ingredient")) " to buy" } }
            } }
        } }
    })
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let words = visit.query.raw("q");
    let cookable = visit.query.raw("cookable");
    let wanted = Search {
        query: Some(words.to_owned()),
        cookable: Some(!cookable.is_empty()),
        cursor: visit.query.text("cursor").map(str::to_owned),
    };
    let answer = search::search(home, wanted)?;
    let filtered = |cookable| address(PAGE.path, &[("q", words), ("cookable", cookable)]);
    Ok(html! {
        (heading("Recipes", "", html! {
            @if visit.is_adult() { a.button.quiet href=(recipe_edit::PAGE.path) { "Write one" } a.button href=(import::PAGE.path) { "Import" } }
        }))
        @if home.count::<RecipeCard>()? == 0 {
            section.card { (empty(Icon::Book, "No recipes yet", "Import one from a link or a file, or write your own.")) }
        } @else {
            (parts::search("Search by name or ingredient", words, &[("cookable", cookable)]))
            .chips {
                a href=(filtered("")) aria-current=[cookable.is_empty().then_some("true")] { "All" }
                a href=(filtered("1")) aria-current=[(!cookable.is_empty()).then_some("true")] { "Can cook now" }
            }
            @if answer.fields.recipes.is_empty() { section.card { (empty(Icon::Search, "Nothing found", &answer.spoken)) } }
            ul.gallery { @for hit in &answer.fields.recipes { (card(home, hit, &answer.fields.allergy_warnings)?) } }
            (parts::next_page(answer.fields.next_cursor.as_deref(), PAGE.path, &[("q", words), ("cookable", cookable)]))
        }
    })
}
