//! One recipe, at any number of servings.

use super::{
    meals,
    photo::{self, Size},
    prelude::*,
    recipe_edit, recipes,
};
use crate::home::family::allergy::Checker;
use crate::home::recipes::parts::used_by;
use crate::home::{
    meals::{Meal, Slot, history::History},
    recipes::recipe_edits::{Op, RecipeEdit},
};
use crate::{
    foods::{
        ingredient::Ingredient,
        nutrition::Nutrition,
        recipe::{self, Recipe},
        unit::{self, Amount},
    },
    home::recipes::RecipeCard,
};
use jiff::civil::Date;

pub static PAGE: Page = Page {
    path: "/recipe",
    title: "Recipe",
    menu: Menu::Under("/recipes"),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Recipes, Doc::Meals, Doc::Photos], show),
    forms: &[&RATE, &photo::TAKE],
};

static RATE: Form = Form::for_adults("recipe-rating", |_, typed| {
    let edit = RecipeEdit {
        op: Op::Edit,
        name: Some(typed.needed_name("name")?),
        rating: typed.raw("op").parse().ok(),
        ..RecipeEdit::default()
    };
    Ok(Call::edit(handles::RECIPES_UPDATE, edit))
});

/// The star that it has takes the rating away.
fn rating(visit: &Visit, card: &RecipeCard) -> Markup {
    let form = visit.form(&RATE, "").with("name", &card.name);
    form.inline(html! { .stars role="group" aria-label="Rating" {
        @for stars in 1..=5 {
            @let is_it = card.rating == Some(stars);
            button.quiet id={ (form.id) "-" (stars) } name="op" value=(if is_it { 0 } else { stars }) aria-pressed=(is_it) aria-label={ (stars) " out of 5" } {
                (if card.rating >= Some(stars) { "★" } else { "☆" })
            }
        }
    } })
}

pub fn amounts(amounts: &[String]) -> Markup {
    html! { @if !amounts.is_empty() { .amounts { @for amount in amounts { span.pill { (amount) } } } } }
}

/// With whether the library still has it. A meal keeps the recipe that it was cooked from.
fn find(home: &Household, query: &Typed) -> Result<(RecipeCard, bool)> {
    let name = query.raw("name");
    if home.get::<RecipeCard>(&text::key(name))?.is_none()
        && let Some(meal) = Meal::with_key(home, query.raw("meal"))?
        && let Some(row) = meal
            .dishes()
            .find(|dish| dish.is_called(name))
            .and_then(|dish| dish.recipe.clone())
    {
        return Ok((RecipeCard::of(&home.row(&row)?, row), false));
    }
    Ok((RecipeCard::pick(home, name)?, true))
}

fn first_free_night(home: &Household) -> Result<Date> {
    let today = home.today();
    let meals = Meal::between(home, today, dates::plus_days(today, 13))?;
    let is_free = |day: &Date| {
        meals
            .iter()
            .all(|meal| (meal.date, meal.slot) != (*day, Slot::Dinner))
    };
    Ok((0..14)
        .map(|days| dates::plus_days(today, days))
        .find(is_free)
        .unwrap_or(today))
}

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
    let (card, is_in_library) = find(home, &visit.query)?;
    let last_eaten = History::of(home)?.last_eaten(&card.name, &card.former_names);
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
                ("meal", visit.query.raw("meal")),
            ],
        )
    };
    let form = visit.form(&meals::PLAN, "").with("title", &card.name);
    let source = recipe
        .source
        .as_deref()
        .and_then(|source| url::Url::parse(source).ok())
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let beside = recipe.amounts_beside(recipe.steps.iter().map(|step| step.text.as_str()));
    let lines: Vec<_> = recipe
        .ingredients
        .iter()
        .zip(&written.ingredients)
        .collect();
    Ok(html! {
        (parts::back(recipes::PAGE.path, "Recipes"))
        section.card.hero.across {
            (photo::or_drawing(home, &card.name, &card.food_names(), Size::Large)?)
            div {
                h1 tabindex="-1" { (speech::capitalized(&recipe.name)) }
                @if let Some(description) = &recipe.description { p.soft { (description) } }
                p.soft {
                    @if let Some(minutes) = recipe.total_minutes { span.pill { (minutes) " min" } " " }
                    @if let Some(makes) = &recipe.makes { span.pill { "Makes " (makes) } " " }
                    @for tag in &recipe.tags { a.pill href=(address(recipes::PAGE.path, &[("tag", tag)])) { (tag) } " " }
                    @if let Some(day) = last_eaten { span.pill { "Last eaten " (day.strftime("%b %-d")) } " " }
                    @if let Some(stars) = card.rating.filter(|_| !visit.is_adult()) { span.pill { "★ " (stars) } " " }
                    @if let Some(url) = source { a href=(url) rel="noreferrer" { "From " (url.host_str().unwrap_or_default()) } }
                }
                @if let Some(notes) = &recipe.notes { p { b { "Our notes: " } (notes) } }
                @if is_in_library {
                    (rating(visit, &card))
                    (form.adder("Plan this", html! {
                        (form.field(Kind::Date, "date", "Day").value(first_free_night(home)?).hint("On a planned day it joins the meal.").needed())
                        (form.select("slot", "Meal", meals::SLOTS))
                        (form.field(Kind::Whole, "servings", "Servings").maybe(recipe.servings))
                        .buttons { (form.submit("Plan it")) }
                    }))
                    (photo::forms(visit, home, &card.name)?)
                } @else { p.soft { "This recipe has been deleted or renamed. Here it is as it was cooked." } }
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
                ol.method { @for (step, beside) in recipe.steps.iter().zip(&beside) { li { div { (step.text) (amounts(beside)) } } } }
                @if visit.is_adult() && is_in_library { a.button.quiet href=(address(recipe_edit::PAGE.path, &[("name", &card.name)])) { (Icon::Pencil) "Edit recipe" } }
            }
        }
    })
}
