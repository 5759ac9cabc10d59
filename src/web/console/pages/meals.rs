//! The week's meals.

use jiff::civil::Date;

use super::{
    ingredients,
    photo::{self, Size},
    prelude::*,
    recipe, week,
};
use crate::{
    foods::{ingredient::Ingredient, recipe::Recipe},
    home::{
        meals::{
            Dish, Meal, Slot,
            dish::Origin,
            meal_edits::{MealEdit, Op},
        },
        recipes::RecipeCard,
    },
    plan::{Entry, entry},
};

pub static PAGE: Page = Page {
    path: "/meals",
    title: "Meals",
    menu: Menu::Tab(Icon::Meal),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Meals, Doc::Recipes, Doc::List, Doc::Photos], show),
    forms: &[&PLAN, &CHANGE, &COPY],
};

/// It adds to whatever is planned, and so never replaces a meal unseen.
pub static PLAN: Form = Form::for_adults("meal-plan", |_, typed| {
    let mut edit = MealEdit {
        op: Op::Add,
        date: typed.needed_string("date")?,
        slot: typed.choice("slot")?,
        title: typed.name("title")?,
        servings: typed.whole("servings")?,
        for_members: strings(typed.all("member")),
        ..MealEdit::default()
    };
    match typed.raw("from-where") {
        "" | "freezer" => {
            typed.needed("title")?;
            edit.from_freezer = typed.text("from-where").map(|_| true);
            edit.repeat = typed.repeat("date")?;
        }
        day => {
            edit.op = Op::Leftovers;
            edit.from_date = Some(day.to_owned());
        }
    }
    Ok(Call::edit(handles::MEALPLAN_UPDATE, edit))
});

static CHANGE: Form = Form::for_adults("meal", |_, typed| {
    let mut edit = MealEdit {
        date: typed.needed_string("day")?,
        slot: Some(typed.needed_choice("slot")?),
        servings: typed
            .altered("servings")
            .map(|_| typed.whole("servings"))
            .transpose()?
            .flatten(),
        guests: typed
            .whole("guests")?
            .or(typed.is_cleared("guests").then_some(0)),
        ..MealEdit::default()
    };
    match typed.raw("op") {
        "save" if typed.needed("to")? == edit.date => {
            edit.op = Op::Set;
            edit.guests.get_or_insert(0);
            edit.repeat = typed.repeat("day")?;
        }
        "save" => {
            edit.op = Op::Move;
            edit.to_date = typed.string("to");
        }
        "drop" => {
            edit.op = Op::Remove;
            edit.title = typed.string("dish");
            edit.for_members = strings(typed.all("member"));
        }
        "stop" => {
            edit.op = Op::Remove;
            edit.repeat = Some("never".into());
        }
        _ => edit.op = typed.needed_choice("op")?,
    }
    Ok(Call::edit(handles::MEALPLAN_UPDATE, edit))
});

static COPY: Form = Form::for_adults("meal-copy", |_, typed| {
    let edit = MealEdit {
        op: Op::Copy,
        date: typed.needed_string("date")?,
        from_date: Some(typed.needed_string("source")?),
        days: Some(7),
        ..MealEdit::default()
    };
    Ok(Call::edit(handles::MEALPLAN_UPDATE, edit)
        .previewed()
        .blaming("source"))
});

pub const SLOTS: [(&str, &str); 4] = [
    ("dinner", "Dinner"),
    ("lunch", "Lunch"),
    ("breakfast", "Breakfast"),
    ("snack", "Snack"),
];

/// A larger library is planned from its own page, which searches.
pub const SUGGESTED: usize = 400;
/// Leftovers are offered of the dinners of this many days before.
const LEFTOVER_DAYS: i64 = 3;

pub fn picture(
    home: &Household,
    meal: &Meal,
    recipe: Option<&Recipe>,
    size: Size,
) -> Result<Markup> {
    let needed = recipe.into_iter().flat_map(Recipe::needed);
    let foods: Vec<String> = needed.map(Ingredient::shopping_name).collect();
    photo::or_drawing(home, &meal.main.title, &foods, size)
}

/// The meal is named too, since a dish that has been eaten outlasts its recipe.
pub fn link(meal: &Meal, dish: &Dish) -> Markup {
    let servings = dish
        .servings_with(meal.guests)
        .map(|servings| servings.to_string())
        .unwrap_or_default();
    let title = speech::capitalized(&dish.phrase());
    let query = [
        ("name", dish.title.as_str()),
        ("servings", &servings),
        ("meal", &meal.key()),
    ];
    html! { @if dish.recipe.is_some() { a href=(address(recipe::PAGE.path, &query)) { (title) } } @else { (title) } }
}

pub fn other_dishes(meal: &Meal) -> Markup {
    html! { @for dish in &meal.other_dishes { small { "+ " (link(meal, dish)) } } }
}

pub fn facts(meal: &Meal, recipe: Option<&Recipe>) -> String {
    let main = &meal.main;
    let minutes = recipe
        .and_then(|recipe| recipe.total_minutes)
        .filter(|_| main.origin.is_none());
    let facts = [
        (meal.slot != Slot::Dinner).then(|| speech::capitalized(&meal.slot.to_string())),
        main.servings.map(|servings| format!("Serves {servings}")),
        (meal.guests > 0).then(|| speech::count(meal.guests as usize, "guest")),
        (main.spare_servings > 0).then(|| format!("{} more for later", main.spare_servings)),
        minutes.map(|minutes| format!("{minutes} min")),
        (recipe.is_none() && main.origin.is_none()).then(|| "No recipe".into()),
        meal.repeats
            .as_ref()
            .map(|words| format!("Repeats {words}")),
        meal.cooked.then(|| "Cooked".into()),
        meal.skipped.then(|| "Skipped".into()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn changing<'a>(visit: &'a Visit, meal: &Meal, part: &str) -> OnPage<'a> {
    let form = visit.form(&CHANGE, &format!("{}{part}", meal.key()));
    let form = form
        .with("day", meal.date)
        .with("slot", meal.slot.to_string());
    // A repeat's day may have no entry to point at.
    if meal.repeats.is_some() {
        form
    } else {
        form.about_this(&meal.key(), meal)
    }
}

pub fn cooked(visit: &Visit, meal: &Meal) -> Markup {
    changing(visit, meal, "")
        .with("op", "cooked")
        .button("quiet", "Mark as cooked", &meal.name())
}

fn editor(visit: &Visit, meal: &Meal) -> Markup {
    let guests = Some(meal.guests).filter(|guests| *guests > 0);
    let form = changing(visit, meal, "")
        .held("servings", meal.main.servings)
        .held("guests", guests);
    let dropping = html! {
        @for dish in meal.dishes().filter(|_| !meal.other_dishes.is_empty()) {
            @let form = changing(visit, meal, &dish.phrase()).with("op", "drop").with("dish", &dish.title);
            (dish.for_members.iter().fold(form, |form, name| form.with("member", name)).button("quiet", &format!("Without {}", dish.phrase()), &meal.name()))
        }
    };
    let fields = html! {
        (form.field(Kind::Date, "to", "Day").value(meal.date).needed())
        (form.field(Kind::Whole, "servings", "Servings").maybe(meal.main.servings))
        (form.field(Kind::Whole, "guests", "Guests").maybe(guests))
        @if meal.repeats.is_none() { (form.new_repeat_editor("never")) }
        .buttons {
            (form.op("save", "main", "Save"))
            @if !meal.cooked { (form.op("cooked", "quiet", "Cooked")) }
            @if !meal.skipped { (form.op("skipped", "quiet", "We skipped it")) }
            (form.op("remove", "danger", "Remove"))
            @if meal.repeats.is_some() { (form.op("stop", "danger", "Remove, and stop repeating")) }
        }
    };
    form.editor_with(&meal.name(), dropping, fields)
}

fn card(visit: &Visit, home: &Household, meal: &Meal) -> Result<Markup> {
    let recipe = meal.main.read_recipe(home, meal.guests)?;
    let findings = Meal::allergies(home, std::slice::from_ref(meal))?;
    Ok(html! {
        article.card.meal.done[meal.cooked || meal.skipped] {
            (picture(home, meal, recipe.as_ref(), Size::Small)?)
            .row {
                .grow {
                    h3 { (link(meal, &meal.main)) }
                    (other_dishes(meal))
                    small { (facts(meal, recipe.as_ref())) }
                    @for dish in meal.dishes() { (parts::allergy_pills(&findings.warnings, &dish.title)) }
                    @for objection in Meal::objections(home, std::slice::from_ref(meal))? { small.late { (objection) } }
                }
                (editor(visit, meal))
            }
        }
    })
}

/// `meals` start a few days before the week, for their leftovers.
fn planning(visit: &Visit, day: Date, meals: &[Meal]) -> Markup {
    let dinners = meals
        .iter()
        .filter(|meal| meal.slot == Slot::Dinner && !meal.skipped);
    let has_dinner = dinners.clone().any(|meal| meal.date == day);
    let is_recent = |meal: &&Meal| {
        (1..=LEFTOVER_DAYS).contains(&dates::days_between(meal.date, day))
            && !matches!(meal.main.origin, Some(Origin::Leftovers(..)))
    };
    let leftovers: Vec<(String, String)> = dinners
        .filter(is_recent)
        .map(|meal| {
            (
                meal.date.to_string(),
                format!("Leftovers of {}", text::shorten(&meal.main.title, 30)),
            )
        })
        .collect();
    let origins = [("", "Fresh"), ("freezer", "From the freezer")].into_iter();
    let origins = origins.chain(
        leftovers
            .iter()
            .map(|(day, label)| (day.as_str(), label.as_str())),
    );
    let form = visit.form(&PLAN, &day.to_string()).with("date", day);
    let summary = html! { (Icon::Plus) (if has_dinner { "Another dish or meal" } else { "Plan dinner" }) span.unseen { " " (dates::spoken(day, visit.today())) } };
    let fields = html! {
        (form.text("title", "Recipe, or any name").suggesting("recipes"))
        (form.select("from-where", "It is", origins))
        (form.select("slot", "Meal", SLOTS))
        (form.field(Kind::Whole, "servings", "Servings"))
        (form.new_repeat_editor("never"))
        (form.checks("member", "Only for", &visit.people(), &[]))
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

fn copying(visit: &Visit, first: Date) -> Markup {
    let form = visit.form(&COPY, "").with("date", first);
    let weeks = [
        (1, "Last week"),
        (2, "Two weeks ago"),
        (3, "Three weeks ago"),
        (4, "Four weeks ago"),
    ];
    let weeks =
        weeks.map(|(weeks, label)| (dates::plus_days(first, -7 * weeks).to_string(), label));
    let fields = html! {
        (form.select("source", "The same dinners as", weeks.iter().map(|(day, label)| (day.as_str(), *label))))
        .buttons { (form.submit("See them")) }
    };
    form.folded(
        "adder faint",
        html! { (Icon::Plus) "Copy an earlier week" },
        fields,
    )
}

pub fn day_heading(day: Date, today: Date) -> Markup {
    html! { h2 { (if day == today { "Today".into() } else { day.strftime("%a").to_string() }) " " small { (day.strftime("%b %-d")) } } }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let first = home.date_or_today(visit.query.text("from"))?;
    let today = home.today();
    let last = dates::plus_days(first, 6);
    let meals = Meal::between(home, dates::plus_days(first, -LEFTOVER_DAYS), last)?;
    let shown = meals.iter().filter(|meal| meal.date >= first);
    home.want_rows(shown.clone().flat_map(Entry::rows))?;
    let week = |days| {
        address(
            PAGE.path,
            &[("from", &dates::plus_days(first, days).to_string())],
        )
    };
    let from = first.max(today).to_string();
    let checking = address(ingredients::PAGE.path, &[("from", &from), ("days", "7")]);
    let dinners = shown
        .clone()
        .filter(|meal| meal.slot == Slot::Dinner)
        .count();
    Ok(html! {
        (heading("Meals", if shown.clone().next().is_none() { "Nothing is planned for these seven days yet." } else { "" }, html! {
            a.button.quiet href=(super::recipes::PAGE.path) { "Recipes" }
            @if visit.is_adult() {
                @if dinners < 7 && last >= today { a.button href=(address(week::PAGE.path, &[("from", &from)])) { "Plan my week" } }
                a.button.quiet[dinners < 7] href=(checking) { "Check ingredients" }
            }
        }))
        (super::shopping::orphans(visit, home)?)
        (parts::stepper("week", &week(-7), &format!("{} to {}", first.strftime("%b %-d"), last.strftime("%b %-d")), &week(7)))
        .week {
            @for day in (0..7).map(|days| dates::plus_days(first, days)) {
                section.day.today[day == today] {
                    (day_heading(day, today))
                    @for meal in meals.iter().filter(|meal| meal.date == day) { (card(visit, home, meal)?) }
                    (planning(visit, day, &meals))
                }
            }
        }
        (copying(visit, first))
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
