//! "Plan my week": a proposal, in which each night can be kept or swapped. All that has been chosen
//! so far is in the page's address.

use super::{
    ingredients, meals,
    photo::{self, Size},
    prelude::*,
    recipe,
};
use crate::home::{
    choosing::proposal::{self, Proposal, ProposedDinner, Request, Wishes},
    household::Edits,
    meals::meal_edits::{MealEdit, Op},
};

pub static PAGE: Page = Page {
    path: "/meals/propose",
    title: "Plan my week",
    menu: Menu::Under("/meals"),
    audience: Audience::Adults,
    show: Show::Home(
        &[
            Doc::Meals,
            Doc::Recipes,
            Doc::Pantry,
            Doc::List,
            Doc::Habits,
            Doc::Photos,
        ],
        show,
    ),
    forms: &[&ACCEPT],
};

/// Each dinner is added, so that one which someone has planned meanwhile is not lost.
static ACCEPT: Form = Form::for_adults("week", |visit, typed| {
    let mut edits = Vec::new();
    for date in typed.all("night") {
        edits.push(MealEdit {
            op: Op::Add,
            date: date.to_owned(),
            recipe: Some(typed.needed_string(&format!("recipe-{date}"))?),
            servings: typed.whole(&format!("servings-{date}"))?,
            ..MealEdit::default()
        });
    }
    if edits.is_empty() {
        return Err(Error::invalid("No night is ticked. Tick those that you want.").into());
    }
    let list = address(
        ingredients::PAGE.path,
        &[("from", visit.query.raw("from")), ("days", "7")],
    );
    Ok(Call::new(handles::MEALPLAN_UPDATE, Edits { edits }).then(list))
});

const TIMES: [(&str, &str); 3] = [("", "Any time"), ("30", "30 min"), ("45", "45 min")];
/// An address must stay short. A dish that was swapped out longer ago may come back.
const SWAPS_REMEMBERED: usize = 20;

fn wishes(home: &Household, query: &Typed) -> Result<Wishes> {
    let request = Request {
        from: query.string("from"),
        max_minutes: query.whole("minutes").map_err(|fault| *fault.error)?,
        ..Request::default()
    };
    let mut wishes = Wishes::of(home, request)?;
    for (day, name) in query
        .all("keep")
        .into_iter()
        .filter_map(|kept| kept.split_once(' '))
        .take(7)
    {
        wishes.kept.push((home.date(day)?, name.to_owned()));
    }
    wishes.passed_over = query
        .all("not")
        .into_iter()
        .take(SWAPS_REMEMBERED)
        .map(str::to_owned)
        .collect();
    Ok(wishes)
}

/// The page with every other night as it is, and another dish on this one.
fn swapping(query: &Typed, proposal: &Proposal, swapped: &ProposedDinner) -> String {
    let others = proposal
        .dinners
        .iter()
        .filter(|dinner| dinner.date != swapped.date);
    let kept: Vec<String> = others
        .map(|dinner| format!("{} {}", dinner.date, dinner.card.name))
        .collect();
    let mut pairs = vec![
        ("from", query.raw("from")),
        ("minutes", query.raw("minutes")),
        ("not", &swapped.card.name),
    ];
    pairs.extend(
        query
            .all("not")
            .into_iter()
            .take(SWAPS_REMEMBERED - 1)
            .map(|name| ("not", name)),
    );
    pairs.extend(kept.iter().map(|kept| ("keep", kept.as_str())));
    address(PAGE.path, &pairs)
}

fn night(
    visit: &Visit,
    home: &Household,
    proposal: &Proposal,
    dinner: &ProposedDinner,
) -> Result<Markup> {
    let (date, card) = (dinner.date, &dinner.card);
    Ok(html! {
        section.day.today[date == home.today()] {
            (meals::day_heading(date, home.today()))
            article.card.meal {
                (photo::or_drawing(home, &card.name, &card.food_names(), Size::Small)?)
                .row { .grow {
                    h3 { a href=(address(recipe::PAGE.path, &[("name", &card.name)])) { (speech::capitalized(&card.name)) } }
                    small { (dinner.why) }
                    input type="hidden" name={ "recipe-" (date) } value=(card.name);
                    input type="hidden" name={ "servings-" (date) } value=[dinner.servings];
                    .checks.choices {
                        label { input type="checkbox" name="night" value=(date) checked; "Keep" span.unseen { " " (card.name) } }
                        a.button.quiet id={ "swap-" (date) } href=(swapping(&visit.query, proposal, dinner)) data-swap { "Swap" span.unseen { " " (card.name) } }
                    }
                } }
            }
        }
    })
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let query = &visit.query;
    let proposal = proposal::choose(home, &wishes(home, query)?)?;
    let form = visit.form(&ACCEPT, "");
    let within = |minutes| {
        address(
            PAGE.path,
            &[("from", query.raw("from")), ("minutes", minutes)],
        )
    };
    let nights =
        html! { @for dinner in &proposal.dinners { (night(visit, home, &proposal, dinner)?) } };
    Ok(html! {
        (parts::back(meals::PAGE.path, "Meals"))
        (heading("Plan my week", "Dinners for the free nights. Nothing is planned yet.", html! {}))
        .chips {
            @for (minutes, label) in TIMES { a href=(within(minutes)) aria-current=[(minutes == query.raw("minutes")).then_some("true")] { (label) } }
            @if query.text("not").is_some() { a href=(within(query.raw("minutes"))) { "Start again" } }
        }
        @for sentence in &proposal.shortcomings { p.warning { (Icon::Warning) span { (sentence) } } }
        @if proposal.dinners.is_empty() { .buttons { a.button.quiet href=(super::import::PAGE.path) { "Import recipes" } } }
        @else { (form.around(html! { .week.whole { (nights) } .buttons { (form.submit("Plan these, and make the list")) } })) }
    })
}
