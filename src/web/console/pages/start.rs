//! The guided start of a new household. Each step is ticked by what the household holds.

use super::{access, import, ingredients, meals, people, prelude::*};
use crate::home::{
    household::Edits,
    list::habits::Habit,
    pantry::{pantry_edits::PantryEdit, stock::Level},
};
use crate::home::{list::Line, meals::Meal, pantry::PantryItem, recipes::RecipeCard};

pub static PAGE: Page = Page {
    path: "/start",
    title: "Getting started",
    menu: Menu::Under("/"),
    audience: Audience::Adults,
    show: Show::Home(
        &[
            Doc::Recipes,
            Doc::Meals,
            Doc::Pantry,
            Doc::List,
            Doc::Habits,
        ],
        show,
    ),
    forms: &[&CUPBOARD],
};

/// What nearly every kitchen has, and uses by the spoonful.
const USUAL_CUPBOARD: [&str; 20] = [
    "salt",
    "black pepper",
    "olive oil",
    "vegetable oil",
    "all-purpose flour",
    "sugar",
    "brown sugar",
    "baking powder",
    "baking soda",
    "cornstarch",
    "vanilla extract",
    "honey",
    "soy sauce",
    "ketchup",
    "cumin",
    "paprika",
    "cinnamon",
    "oregano",
    "chili flakes",
    "garlic powder",
];

static CUPBOARD: Form = Form::for_adults("cupboard", |_, typed| {
    let plenty = |name: &str| PantryEdit {
        name: name.to_owned(),
        level: Some(Level::Plenty),
        ..PantryEdit::default()
    };
    let edits = typed.all("food").into_iter().map(plenty).collect();
    Ok(Call::new(handles::PANTRY_UPDATE, Edits { edits }))
});

fn cupboard(visit: &Visit) -> Markup {
    let form = visit.form(&CUPBOARD, "");
    html! {
        section.card {
            h2 { "Do you have the usual cupboard?" }
            p.soft { "Say so once, and these stay off your lists. Untick what you don't have." }
            (form.around(html! {
                (form.checks("food", "In the cupboard", &USUAL_CUPBOARD.map(|name| (name, name)), &USUAL_CUPBOARD.map(str::to_owned)))
                .buttons { (form.submit("We have these")) }
            }))
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let link = |page: &Page, label: &str| html! { a.button href=(page.path) { (label) } };
    let names: Vec<&String> = visit.members.iter().map(|member| &member.name).collect();
    let steps = [
        (
            !names.is_empty(),
            "Say who lives here",
            "Steward warns about their allergies, and shares chores among them.",
            people::adding(visit, true),
        ),
        (
            home.count::<RecipeCard>()? > 0,
            "Add a recipe",
            "Paste a link, or bring an export from Mealie, Paprika, Tandoor or KitchenOwl.",
            link(&import::PAGE, "Import recipes"),
        ),
        (
            !home
                .dated::<Meal>(home.today(), dates::plus_days(home.today(), 14))?
                .is_empty(),
            "Plan a dinner",
            "Tonight's is enough to begin with.",
            link(&meals::PAGE, "Plan the week"),
        ),
        (
            home.count::<Line>()? + home.count::<Habit>()? > 0,
            "Check the ingredients",
            "What is missing goes on the list. The pantry fills as you put the shopping away.",
            link(&ingredients::PAGE, "Check ingredients"),
        ),
    ];
    let current = steps.iter().position(|(is_done, ..)| !is_done);
    Ok(html! {
        (heading("Welcome to Steward", "Four short steps to your first shopping list. You can leave and come back.", html! {}))
        ol.guide {
            @for (index, (is_done, title, why, action)) in steps.iter().enumerate() {
                li.card.done[*is_done] {
                    span.medal { @if *is_done { (Icon::Check) span.unseen { "Done" } } @else { (index + 1) } }
                    div {
                        h2 { (title) }
                        @if index == 0 && *is_done { p.soft { (speech::list(&names)) "." } (people::adding(visit, false)) } @else { p.soft { (why) } }
                        @if current == Some(index) { (action) }
                    }
                }
            }
        }
        @if home.count::<PantryItem>()? == 0 { (cupboard(visit)) }
        h2 { "When you are ready" }
        ul.card.rows {
            (parts::link_row(people::PAGE.path, Icon::Key, "Choose a password", "So that you can sign in on your phone too."))
            (parts::link_row(access::PAGE.path, Icon::Speaker, "Connect an assistant or a tablet", "Make a token, or pair the fridge by QR code."))
        }
    })
}
