//! The week's meals.

use jiff::civil::Date;

use super::{ingredients, prelude::*, recipe};
use crate::{
    foods::{ingredient::Ingredient, recipe::Recipe},
    home::{
        meals::{
            Meal,
            meal_plan::{MealEdit, Op, Slot},
        },
        recipes::RecipeCard,
    },
    plan::{Entry, entry},
    web::console::art,
};

pub static PAGE: Page = Page {
    path: "/meals",
    title: "Meals",
    menu: Menu::Tab(Icon::Meal),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Meals, Doc::Recipes, Doc::List], show),
    forms: &[&PLAN, &CHANGE],
};

pub static PLAN: Form = Form::for_adults("meal-plan", |_, typed| {
    let edit = MealEdit {
        op: Op::Set,
        date: typed.needed_string("date")?,
        slot: typed.choice("slot")?,
        title: Some(typed.needed_name("title")?),
        servings: typed.whole("servings")?,
        ..MealEdit::default()
    };
    Ok(Call::edit(handles::MEALPLAN_UPDATE, edit))
});

static CHANGE: Form = Form::for_adults("meal", |_, typed| {
    let mut edit = MealEdit {
        date: typed.needed_string("day")?,
        slot: Some(typed.needed_choice("slot")?),
        ..MealEdit::default()
    };
    if typed.raw("op") != "save" {
        edit.op = typed.needed_choice("op")?;
        return Ok(Call::edit(handles::MEALPLAN_UPDATE, edit));
    }
    let to_date = typed.needed_string("to")?;
    edit.servings = typed.whole("servings")?;
    if to_date == edit.date && edit.servings.is_some() {
        edit.op = Op::Set;
    } else {
        edit.op = Op::Move;
        edit.to_date = Some(to_date);
    }
    Ok(Call::edit(handles::MEALPLAN_UPDATE, edit))
});

pub const SLOTS: [(&str, &str); 4] = [
    ("dinner", "Dinner"),
    ("lunch", "Lunch"),
    ("breakfast", "Breakfast"),
    ("snack", "Snack"),
];
/// A larger library is planned from its own page, which searches.
pub const SUGGESTED: usize = 400;

pub fn picture(meal: &Meal, recipe: Option<&Recipe>) -> Markup {
    let needed = recipe.into_iter().flat_map(Recipe::needed);
    art::dish(
        &meal.title,
        &needed.map(Ingredient::shopping_name).collect::<Vec<_>>(),
    )
}

pub fn title(meal: &Meal) -> Markup {
    let servings = meal
        .servings
        .map(|servings| servings.to_string())
        .unwrap_or_default();
    let title = speech::capitalized(&meal.title);
    html! {
        @if meal.recipe.is_some() { a href=(address(recipe::PAGE.path, &[("name", &meal.title), ("servings", &servings)])) { (title) } }
        @else { (title) }
    }
}

pub fn facts(meal: &Meal, recipe: Option<&Recipe>) -> String {
    let facts = [
        (meal.slot != Slot::Dinner).then(|| speech::capitalized(&meal.slot.to_string())),
        meal.servings.map(|servings| format!("Serves {servings}")),
        recipe
            .and_then(|recipe| recipe.total_minutes)
            .map(|minutes| format!("{minutes} min")),
        recipe.is_none().then(|| "No recipe".into()),
        meal.cooked.then(|| "Cooked".into()),
        meal.skipped.then(|| "Skipped".into()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn changing<'a>(visit: &'a Visit, meal: &Meal) -> OnPage<'a> {
    visit
        .form(&CHANGE, &meal.key())
        .about_this(&meal.key(), meal)
        .with("day", meal.date)
        .with("slot", meal.slot.to_string())
}

pub fn cooked(visit: &Visit, meal: &Meal) -> Markup {
    changing(visit, meal)
        .with("op", "cooked")
        .button("quiet", "Mark as cooked", &meal.title)
}

fn card(visit: &Visit, home: &Household, meal: &Meal) -> Result<Markup> {
    let recipe = meal.read_recipe(home)?;
    let findings = Meal::allergies(home, std::slice::from_ref(meal))?;
    let form = changing(visit, meal);
    let fields = html! {
        (form.field(Kind::Date, "to", "Day").value(meal.date).needed())
        (form.field(Kind::Whole, "servings", "Servings").maybe(meal.servings))
        .buttons {
            (form.op("save", "main", "Save"))
            @if !meal.cooked { (form.op("cooked", "quiet", "Cooked")) }
            @if !meal.skipped { (form.op("skipped", "quiet", "We skipped it")) }
            (form.op("remove", "danger", "Remove"))
        }
    };
    Ok(html! {
        article.card.meal.done[meal.cooked || meal.skipped] {
            (picture(meal, recipe.as_ref()))
            .row { .grow { h3 { (title(meal)) } small { (facts(meal, recipe.as_ref())) } (parts::allergy_pills(&findings.warnings, &meal.title)) } (form.editor(&meal.title, fields)) }
        }
    })
}

fn planning(visit: &Visit, day: Date, has_dinner: bool) -> Markup {
    let form = visit.form(&PLAN, &day.to_string()).with("date", day);
    let summary = html! { (Icon::Plus) (if has_dinner { "Another meal" } else { "Plan dinner" }) span.unseen { " " (dates::spoken(day, visit.today())) } };
    let fields = html! {
        (form.text("title", "Recipe, or any name").suggesting("recipes").needed())
        (form.select("slot", "Meal", SLOTS).value(if has_dinner { "lunch" } else { "dinner" }))
        (form.field(Kind::Whole, "servings", "Servings"))
        .buttons { (form.submit("Plan it")) }
    };
    form.folded(
        if has_dinner {
            "adder faint"
        } else {
            "adder vacant"
        },
        summary,
        fields,
    )
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let first = home.date_or_today(visit.query.text("from"))?;
    let today = home.today();
    let last = dates::plus_days(first, 6);
    let meals = Meal::between(home, first, last)?;
    home.want_rows(meals.iter().flat_map(Entry::rows))?;
    let week = |days| {
        address(
            PAGE.path,
            &[("from", &dates::plus_days(first, days).to_string())],
        )
    };
    let checking = address(
        ingredients::PAGE.path,
        &[("from", &first.max(today).to_string()), ("days", "7")],
    );
    Ok(html! {
        (heading("Meals", if meals.is_empty() { "Nothing is planned for these seven days yet." } else { "" }, html! {
            a.button.quiet href=(super::recipes::PAGE.path) { "Recipes" }
            @if visit.is_adult() { a.button href=(checking) { "Check ingredients" } }
        }))
        (super::shopping::orphans(visit, home)?)
        (parts::stepper("week", &week(-7), &format!("{} to {}", first.strftime("%b %-d"), last.strftime("%b %-d")), &week(7)))
        .week {
            @for day in (0..7).map(|days| dates::plus_days(first, days)) {
                section.day.today[day == today] {
                    h2 { (if day == today { "Today".into() } else { day.strftime("%A").to_string() }) " " small { (day.strftime("%b %-d")) } }
                    @for meal in meals.iter().filter(|meal| meal.date == day) { (card(visit, home, meal)?) }
                    (planning(visit, day, meals.iter().any(|meal| meal.date == day && meal.slot == Slot::Dinner)))
                }
            }
        }
        @if visit.is_adult() { (suggestions("recipes", &suggested_recipes(home)?)) }
    })
}

pub fn suggested_recipes(home: &Household) -> Result<Vec<String>> {
    home.undecoded::<RecipeCard>()?
        .into_iter()
        .take(SUGGESTED)
        .map(|card| Ok(entry::decode::<RecipeCard>(card)?.name))
        .collect()
}
