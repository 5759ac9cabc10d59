//! The recipe library, with its search.

use super::{
    import,
    photo::{self, Size},
    prelude::*,
    recipe, recipe_edit,
};
use crate::home::household::AllergyWarning;
use crate::home::{
    choosing::search::{self, Hit, Search},
    recipes::RecipeCard,
};

pub static PAGE: Page = Page {
    path: "/recipes",
    title: "Recipes",
    menu: Menu::Item(Icon::Book),
    audience: Audience::Everyone,
    show: Show::Home(
        &[
            Doc::Recipes,
            Doc::Pantry,
            Doc::Meals,
            Doc::Habits,
            Doc::Photos,
        ],
        show,
    ),
    forms: &[],
};

const SORTS: [(&str, &str); 4] = [
    ("rating", "Best rated"),
    ("quickest", "Quickest"),
    ("last_eaten", "Eaten longest ago"),
    ("name", "A to Z"),
];

fn card(home: &Household, hit: &Hit, warnings: &[AllergyWarning]) -> Result<Markup> {
    let foods = home
        .get::<RecipeCard>(&text::key(&hit.name))?
        .map(|card| card.food_names())
        .unwrap_or_default();
    let last_eaten = hit
        .last_eaten
        .as_ref()
        .map(|day| home.date(day))
        .transpose()?;
    let facts = [
        hit.servings.map(|servings| format!("Serves {servings}")),
        hit.total_minutes.map(|minutes| format!("{minutes} min")),
        hit.rating.map(|stars| format!("★ {stars}")),
        last_eaten.map(|day| day.strftime("Eaten %b %-d").to_string()),
    ];
    Ok(html! {
        li { a.card.meal href=(address(recipe::PAGE.path, &[("name", &hit.name)])) {
            (photo::or_drawing(home, &hit.name, &foods, Size::Small)?)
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

fn search_in(query: &Typed) -> Checked<Search> {
    Ok(Search {
        query: query.string("q"),
        cookable: Some(query.text("cookable").is_some()),
        max_minutes: query.whole("minutes")?,
        diet: query.choice("diet")?,
        for_members: strings(query.all("for")),
        tag: query.string("tag"),
        sort: query.choice("sort")?,
        cursor: query.string("cursor"),
    })
}

/// What the page's address holds, less the place in the results.
fn filters(query: &Typed) -> Vec<(&str, &str)> {
    let pairs = query
        .0
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    pairs
        .filter(|(name, value)| *name != "cursor" && !value.is_empty())
        .collect()
}

/// A link that switches one filter on or off. Only members can be chosen several at a time.
fn chip(query: &Typed, field: &str, value: &str, label: &str) -> Markup {
    let mut pairs = filters(query);
    let is_on = pairs.contains(&(field, value));
    pairs.retain(|pair| pair.0 != field || (field == "for" && pair.1 != value));
    pairs.extend((!is_on).then_some((field, value)));
    html! { a href=(address(PAGE.path, &pairs)) aria-current=[is_on.then_some("true")] { (label) } }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let query = &visit.query;
    let answer = search::search(home, search_in(query).map_err(|fault| *fault.error)?)?;
    let mut kept = filters(query);
    kept.retain(|(name, _)| *name != "q");
    let has_more_filters = kept
        .iter()
        .any(|(name, _)| matches!(*name, "diet" | "for" | "sort"));
    Ok(html! {
        (heading("Recipes", "", html! {
            @if visit.is_adult() { a.button.quiet href=(recipe_edit::PAGE.path) { "Write one" } a.button href=(import::PAGE.path) { "Import" } }
        }))
        @if home.count::<RecipeCard>()? == 0 {
            section.card { (empty(Icon::Book, "No recipes yet", "Import one from a link or a file, or write your own.")) }
        } @else {
            (parts::search("Search by name or ingredient", query.raw("q"), &kept))
            .chips {
                (chip(query, "cookable", "1", "Can cook now"))
                (chip(query, "minutes", "30", "30 min or less"))
                @if let Some(tag) = query.text("tag") { (chip(query, "tag", tag, &format!("Tagged {tag}"))) }
            }
            details.more open[has_more_filters] {
                summary { "Diet, who is eating, and order" }
                .chips { @for diet in ["vegetarian", "vegan", "pescatarian"] { (chip(query, "diet", diet, &speech::capitalized(diet))) } }
                .chips { @for member in &visit.members { (chip(query, "for", &member.name, &format!("Suits {}", member.name))) } }
                .chips { @for (sort, label) in SORTS { (chip(query, "sort", sort, label)) } }
            }
            @if answer.fields.recipes.is_empty() { section.card { (empty(Icon::Search, "Nothing found", &answer.spoken)) } }
            ul.gallery { @for hit in &answer.fields.recipes { (card(home, hit, &answer.fields.allergy_warnings)?) } }
            (parts::next_page(answer.fields.next_cursor.as_deref(), PAGE.path, &filters(query)))
        }
    })
}
