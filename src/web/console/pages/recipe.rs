//! One recipe, at any number of servings.

use super::{meals, prelude::*, recipe_edit, recipes};
use crate::home::family::allergy::Checker;
use crate::home::recipes::parts::used_by;
use crate::{
    foods::{
        ingredient::Ingredient,
        nutrition::Nutrition,
        recipe::{self, Recipe},
        unit::{self, Amount},
    },
    home::recipes::RecipeCard,
    web::console::art,
};

pub static PAGE: Page = Page {
    path: "/recipe",
    title: "Recipe",
    menu: Menu::Under("/recipes"),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Recipes], show),
    forms: &[],
};

/// A scaled line keeps the cook's own words under it, since they hold the notes.
fn line(scaled: &Ingredient, written: &Ingredient) -> Markup {
    let at_least = scaled
        .quantity
        .as_ref()
        .filter(|_| scaled.quantity_max.is_some());
    let at_least = at_least.map(|quantity| Amount {
        quantity: quantity.clone(),
        unit: Default::default(),
    });
    html! {
        @match scaled.amount().filter(|_| scaled.quantity != written.quantity && scaled.also.is_empty()) {
            Some(amount) => {
                @if let Some(least) = at_least { (least) " to " }
                (amount.of(&scaled.name)) @if let Some(size) = &scaled.size { " (" (size) " each)" }
                small { "As written: " (written.text) }
            }
            None if scaled.also.iter().ne(&written.also) => {
                (speech::some(&scaled.foods().map(|food| unit::phrase(food.amount().as_ref(), &food.name)).collect::<Vec<_>>(), usize::MAX))
                small { "As written: " (written.text) }
            }
            None => (written.text),
        }
    }
}

fn nutrition(estimate: &Nutrition) -> Markup {
    html! {
        h3 { "A serving, estimated" }
        p {
            span.pill { (estimate.calories) " kcal" } " "
            span.pill { (estimate.protein) " g protein" } " "
            span.pill { (estimate.fat) " g fat" } " "
            span.pill { (estimate.carbohydrate) " g carbohydrate" }
        }
        p.soft {
            "Worked out from the lines, with typical figures, mostly USDA's."
            @if !estimate.left_out.is_empty() { " It leaves out " (speech::some(&estimate.left_out, usize::MAX)) "." }
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let card = RecipeCard::pick(home, visit.query.raw("name"))?;
    let written: Recipe = home.row(&card.row)?;
    let wanted = visit
        .query
        .whole("servings")
        .map_err(|fault| *fault.error)?
        .map(recipe::servings)
        .transpose()?;
    let checker = Checker::of(home)?;
    let (recipe, whole) = card.read(home, &checker.foods, wanted)?;
    let findings = checker.dish(&recipe.name, &whole.ingredients);
    let used = used_by(home, &card)?;
    let scaled_to = |servings: u32| {
        address(
            PAGE.path,
            &[
                ("name", &card.name),
                ("servings", &servings.max(1).to_string()),
            ],
        )
    };
    let form = visit.form(&meals::PLAN, "").with("title", &card.name);
    let source = recipe
        .source
        .as_deref()
        .and_then(|source| url::Url::parse(source).ok())
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let lines: Vec<_> = recipe
        .ingredients
        .iter()
        .zip(&written.ingredients)
        .collect();
    Ok(html! {
        (parts::back(recipes::PAGE.path, "Recipes"))
        section.card.hero.across {
            (art::dish(&card.name, &card.food_names()))
            div {
                h1 tabindex="-1" { (speech::capitalized(&recipe.name)) }
                @if let Some(description) = &recipe.description { p.soft { (description) } }
                p.soft {
                    @if let Some(minutes) = recipe.total_minutes { span.pill { (minutes) " min" } " " }
                    @if let Some(makes) = &recipe.makes { span.pill { "Makes " (makes) } " " }
                    @for tag in &recipe.tags { span.pill { (tag) } " " }
                    @if let Some(url) = source { a href=(url) rel="noreferrer" { "From " (url.host_str().unwrap_or_default()) } }
                }
                (form.adder("Plan this", html! {
                    (form.field(Kind::Date, "date", "Day").value(home.today()).needed())
                    (form.select("slot", "Meal", meals::SLOTS))
                    (form.field(Kind::Whole, "servings", "Servings").maybe(recipe.servings))
                    .buttons { (form.submit("Plan it")) }
                }))
            }
        }
        (parts::allergy_warnings(visit, &findings))
        .two.narrow-first {
            section.card {
                h2 { "Ingredients" }
                @if let Some(servings) = recipe.servings {
                    .stepper {
                        a #fewer.button.quiet href=(scaled_to(servings - 1)) data-swap aria-label="One serving fewer" { "−" }
                        b { "Serves " (servings) }
                        a #more.button.quiet href=(scaled_to(servings + 1)) data-swap aria-label="One serving more" { "+" }
                    }
                }
                @for section in lines.chunk_by(|(one, _), (other, _)| one.section == other.section) {
                    @if let Some(title) = section.first().and_then(|(first, _)| first.section.as_ref()) { h3 { (title) } }
                    ul.rows.plain { @for (scaled, written) in section { li { (line(scaled, written)) } } }
                }
                @if !used.is_empty() {
                    h3 { "Recipes that it uses" }
                    .chips { @for part in &used { a href=(address(PAGE.path, &[("name", &part.name)])) { (speech::capitalized(&part.name)) } } }
                }
                @if let Some(estimate) = Nutrition::of(&checker.foods, &whole) { (nutrition(&estimate)) }
            }
            section.card {
                h2 { "Method" }
                @if recipe.steps.is_empty() { p.soft { "This recipe has no steps yet." } }
                ol.method { @for step in &recipe.steps { li { (step.text) } } }
                @if visit.is_adult() { a.button.quiet href=(address(recipe_edit::PAGE.path, &[("name", &card.name)])) { (Icon::Pencil) "Edit recipe" } }
            }
        }
    })
}
