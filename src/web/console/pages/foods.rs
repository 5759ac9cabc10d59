//! What Steward believes about a food, and the household's corrections to that.

use super::{prelude::*, settings};
use crate::{
    foods::{
        contents::Contents,
        food::{Food, Foods},
        table::{AISLES, Certainty, Diet, Facts},
    },
    home::{
        family::{FoodNote, allergy::Checker},
        household::FoundIn,
        list::{
            Line,
            food_edits::FoodEdit,
            habits::{Habit, Habits},
        },
    },
    plan::Entry,
};

pub static PAGE: Page = Page {
    path: "/foods",
    title: "Foods",
    menu: Menu::Under("/settings"),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::List, Doc::Habits], show),
    forms: &[&CORRECT],
};

static CORRECT: Form = Form::for_adults("food", |_, typed| {
    let name = typed.needed_name("name")?;
    let edit = if typed.raw("op") == "remove" {
        FoodEdit {
            name,
            safe_for: Some(Vec::new()),
            contains: Some(Vec::new()),
            aisle: Some(String::new()),
            never_buy: Some(false),
            ..FoodEdit::default()
        }
    } else {
        FoodEdit {
            name,
            safe_for: strings(typed.all("safe")),
            contains: strings(typed.split("contains", &[',', ';'])),
            aisle: Some(typed.raw("aisle").to_owned()),
            never_buy: Some(!typed.all("never").is_empty()),
            store: Some(typed.raw("store").to_owned()),
            buy_every_days: Some(typed.whole("every")?.unwrap_or(0)),
        }
    };
    Ok(Call::edit(handles::FOODS_UPDATE, edit))
});

pub fn address_of(name: &str) -> String {
    address(PAGE.path, &[("q", name)])
}

fn all_of(items: impl Iterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.map(|item| item.to_string()).collect();
    speech::some(&items, usize::MAX)
}

fn taken_for(food: &Food) -> String {
    match (food.facts, food.head) {
        (Some(facts), _) => speech::capitalized(facts.name()),
        (None, Some(head)) => format!(
            "A kind of {} that Steward does not know. Only its own name covers it.",
            head.name()
        ),
        (None, None) => {
            "Steward does not know it. It goes on the list in its own words.".to_owned()
        }
    }
}

fn diet(contents: &Contents) -> String {
    let surely = contents.diet(Certainty::Certain);
    let told = match surely {
        Diet::None => "Has meat or comes from it".to_owned(),
        _ if contents.is_unknown => return String::new(),
        diet => speech::capitalized(&diet.to_string()),
    };
    if contents.diet(Certainty::Maybe) > surely {
        return format!("{told}, but not every brand");
    }
    told
}

fn nutrients(figures: Facts, is_exact: bool) -> Option<String> {
    let nutrients = figures.nutrients()?;
    let source = match figures.usda_number() {
        Some(number) if is_exact => format!("USDA food {number}"),
        _ => "an estimate".to_owned(),
    };
    Some(format!(
        "{:.0} kcal, {:.0} g protein, {:.0} g fat, {:.0} g carbohydrate ({source})",
        nutrients.calories, nutrients.protein, nutrients.fat, nutrients.carbohydrate
    ))
}

fn beliefs(foods: &Foods, name: &str) -> Vec<(&'static str, String)> {
    let food = foods.food(name);
    let contents = Contents::of(foods, name);
    let may_have = if contents.is_unknown {
        "Anything, as far as Steward can tell".to_owned()
    } else {
        all_of(contents.allergens(Certainty::Maybe))
    };
    let mut beliefs = vec![
        ("Taken for", taken_for(&food)),
        ("Aisle", food.aisle.to_owned()),
        ("Allergens", all_of(contents.allergens(Certainty::Certain))),
        ("May have", may_have),
        ("Diet", diet(&contents)),
    ];
    if let Some(facts) = food.facts {
        let origins = facts
            .made_from()
            .map(|(origin, certainty)| match certainty {
                Certainty::Certain => origin.name().to_owned(),
                Certainty::Maybe => format!("sometimes {}", origin.name()),
            });
        let sold = facts
            .sold_by()
            .map_or("by weight".to_owned(), |unit| match unit.as_str() {
                "each" => "one by one".to_owned(),
                unit => format!("by the {unit}"),
            });
        let staple = if facts.is_staple() {
            ", and in most cupboards"
        } else {
            ""
        };
        beliefs.extend([
            ("Also called", all_of(facts.names().skip(1))),
            ("A kind of", all_of(facts.parents().map(Facts::name))),
            ("Made from", all_of(origins)),
            ("Sold", format!("{sold}{staple}")),
        ]);
    }
    if let Some(figures) = food.figures {
        let keeps = figures
            .keeps()
            .map(|(place, days)| format!("{} in the {place}", speech::count(days.into(), "day")));
        beliefs.push(("Keeps about", all_of(keeps)));
        beliefs.extend(nutrients(figures, food.facts.is_some()).map(|told| ("In 100 g", told)));
    }
    beliefs.retain(|(_, belief)| !belief.is_empty());
    beliefs
}

fn correcting(
    visit: &Visit,
    checker: &Checker,
    name: &str,
    note: Option<&FoodNote>,
    habit: &Habit,
) -> Markup {
    let blank = FoodNote::default();
    let own = note.unwrap_or(&blank);
    let key = FoodNote::key_for(note.map_or(name, |note| &note.name));
    let form = visit.form(&CORRECT, &key).with("name", name);
    let form = match note {
        Some(note) => form.about_this(&key, note),
        None => form,
    };
    let allergic = visit
        .members
        .iter()
        .filter(|member| !member.allergies.is_empty());
    let labels: Vec<(&str, String)> = allergic
        .map(|member| {
            (
                member.name.as_str(),
                format!("{}: no {}", member.name, member.allergies.join(" or ")),
            )
        })
        .collect();
    let labels: Vec<(&str, &str)> = labels
        .iter()
        .map(|(name, label)| (*name, label.as_str()))
        .collect();
    // A tick stands for every allergy that the member has now.
    let is_checked = |name: &&str| {
        let mut risks = checker.risks.iter().filter(|risk| risk.member == *name);
        risks.all(|risk| own.settles(name, &risk.written))
    };
    let checked: Vec<String> = labels
        .iter()
        .map(|(name, _)| *name)
        .filter(is_checked)
        .map(str::to_owned)
        .collect();
    let never = if own.never_buy {
        vec!["yes".to_owned()]
    } else {
        Vec::new()
    };
    form.around(html! {
        (form.checks("safe", "I have read the label, so stop asking", &labels, &checked))
        (form.text("contains", "It also contains").value(own.contains.join(", ")).hint("Allergens or foods, with commas: sesame, pork."))
        (form.select("aisle", "Aisle", [("", "As Steward has it")].into_iter().chain(AISLES.map(|aisle| (aisle, aisle)))).maybe(own.aisle.as_ref()))
        (form.text("store", "Store").maybe(habit.store.as_ref()).short())
        (form.field(Kind::Whole, "every", "Buy it every").maybe(habit.buy_every_days).hint("Days. A restock adds it when it is due."))
        (form.checks("never", "Shopping", &[("yes", "Never add it for a recipe: we grow it or do without")], &never))
        .buttons { (form.op("save", "main", "Save")) @if note.is_some() { (form.op("remove", "danger", "Drop corrections")) } }
    })
}

fn one_food(visit: &Visit, home: &Household, checker: &Checker, name: &str) -> Result<Markup> {
    let note = FoodNote::find(home, &checker.foods, name)?;
    let habit = Habits::of(home, &checker.foods)?
        .get(&checker.foods.food(name))
        .cloned()
        .unwrap_or_default();
    let findings = checker.foods([name], &FoundIn::Dish(name.to_owned()));
    Ok(html! { .two {
        section.card {
            h2 { (speech::capitalized(name)) }
            p { (parts::allergy_pills(&findings.warnings, name)) }
            ul.rows.plain { @for (what, belief) in beliefs(&checker.foods, name) { li { b { (what) } small { (speech::capitalized(&belief)) } } } }
            p.soft { "Brands differ, and only the label can tell you that something is safe." }
        }
        section.card { h2 { "Correct it" } (correcting(visit, checker, name, note.as_ref(), &habit)) }
    } })
}

/// What is on the list and has no aisle, or is in doubt for someone.
fn unsure_lines(home: &Household, checker: &Checker) -> Result<Vec<(String, &'static str)>> {
    let mut unsure = Vec::new();
    for line in home.all::<Line>()? {
        if !checker
            .foods([&line.name], &FoundIn::List)
            .doubted()
            .is_empty()
        {
            unsure.push((line.name, "May have someone's allergen"));
        } else if checker.foods.food(&line.name).aisle == "other" {
            unsure.push((line.name, "Has no aisle"));
        }
    }
    Ok(unsure)
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let checker = Checker::of(home)?;
    let name = visit.query.text("q").map(text::name).transpose()?;
    let notes = home.all::<FoodNote>()?;
    let unsure = unsure_lines(home, &checker)?;
    let mut regular = home.all::<Habit>()?;
    regular.retain(|habit| habit.buy_every_days.is_some());
    Ok(html! {
        (parts::back(settings::PAGE.path, "Settings"))
        (heading("Foods", "See what Steward believes about a food, and put it right.", html! {}))
        (parts::search("Look up a food", name.as_deref().unwrap_or_default(), &[]))
        @if let Some(name) = &name { (one_food(visit, home, &checker, name)?) }
        .two {
            @if !unsure.is_empty() { section.card {
                h2 { "On the list, and worth a look" }
                ul.rows { @for (name, why) in &unsure { (parts::link_row(&address_of(name), Icon::Search, &speech::capitalized(name), why)) } }
            } }
            @if !regular.is_empty() { section.card {
                h2 { "Regular buys" }
                ul.rows { @for habit in &regular { (parts::link_row(&address_of(&habit.name), Icon::Basket, &speech::capitalized(&habit.name), &speech::capitalized(&habit.state()))) } }
            } }
            section.card {
                @if notes.is_empty() { (empty(Icon::Jar, "No corrections yet", "Look up a food to settle a doubt about it, or to move it to another aisle.")) }
                @else { h2 { "Your corrections" } }
                ul.rows { @for note in &notes { (parts::link_row(&address_of(&note.name), Icon::Pencil, &speech::capitalized(&note.name), &speech::capitalized(&note.state()))) } }
            }
        }
    })
}
