//! The kitchen: what to do now and next, in type that reads from the stove, and the whole timeline.

use jiff::Timestamp;

use super::{meals, prelude::*, recipe};
use crate::{
    home::{
        dinner::{
            Cooking, State, Step,
            adjust::Adjustment,
            progress,
            start::Starting,
            status::{Standing, Status, StepView},
            step_key,
        },
        meals::{
            Meal, Slot,
            meal_edits::{MealEdit, Op},
        },
    },
    values::times,
    web::console::charts::{self, Span},
};

pub static PAGE: Page = Page {
    path: "/kitchen",
    title: "Kitchen",
    menu: Menu::Item(Icon::Flame),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Dinner, Doc::Meals], show),
    forms: &[&START, &STEP, &FINISH, &CORRECT, &ADJUST],
};

static START: Form = Form::for_everyone("dinner", |_, typed| {
    let fields = typed.0.iter().filter(|(name, _)| {
        ["main", "side", "other"].contains(&name.as_str()) || name.starts_with("dish-")
    });
    let recipes = fields.filter_map(|(field, _)| typed.string(field));
    let starting = Starting {
        serve_at: typed.needed_string("time")?,
        recipes: Some(recipes.collect()),
        cooks: strings(typed.all("cook")),
        method: typed.string("method"),
        ..Starting::default()
    };
    Ok(Call::new(handles::DINNER_START, starting).blaming("time"))
});

static STEP: Form = Form::for_everyone("step", |_, typed| {
    let step = typed.needed_string("step")?;
    if typed.raw("op") == "longer" {
        let delay = Adjustment {
            step: Some(step),
            delay_minutes: Some(LONGER_MINUTES.into()),
            ..Adjustment::default()
        };
        return Ok(Call::new(handles::DINNER_ADJUST, delay));
    }
    let op = typed.needed_choice("op")?;
    Ok(Call::new(
        handles::DINNER_STEP,
        progress::Report { step, op },
    ))
});

/// The cook may be at the tablet on the wall, where no adult is signed in.
static FINISH: Form = Form::for_everyone("dinner-finish", |_, typed| {
    let Some(date) = typed.string("cooked") else {
        let ending = Adjustment {
            end: Some(true),
            ..Adjustment::default()
        };
        return Ok(Call::new(handles::DINNER_ADJUST, ending));
    };
    Ok(Call::edit(
        handles::MEALPLAN_UPDATE,
        MealEdit {
            op: Op::Cooked,
            date,
            ..MealEdit::default()
        },
    ))
});

static CORRECT: Form = Form::for_adults("step-time", |_, typed| {
    let correction = Adjustment {
        step: Some(typed.needed_string("step")?),
        minutes: Some(typed.needed_number("minutes")?),
        hands_on: typed.altered("hands").map(|hands| hands == "true"),
        ..Adjustment::default()
    };
    Ok(Call::new(handles::DINNER_ADJUST, correction).blaming("minutes"))
});

static ADJUST: Form = Form::for_adults("dinner-change", |_, typed| {
    let mut adjustment = Adjustment::default();
    if typed.raw("op") == "end" {
        adjustment.end = Some(true);
        return Ok(Call::new(handles::DINNER_ADJUST, adjustment));
    }
    adjustment.serve_at = typed.altered_string("time");
    if typed.altered("cooks").is_some() {
        adjustment.cooks = strings(typed.split("cooks", &[',']));
    }
    Ok(Call::new(handles::DINNER_ADJUST, adjustment)
        .previewed()
        .blaming("time"))
});

const LONGER_MINUTES: u32 = 5;
const METHODS: [(&str, &str); 7] = [
    ("", "Whatever fits"),
    ("oven", "Oven"),
    ("stove", "Stove"),
    ("slow cooker", "Slow cooker"),
    ("pressure cooker", "Pressure cooker"),
    ("air fryer", "Air fryer"),
    ("grill", "Grill"),
];
const NEXT_SHOWN: usize = 2;

fn instant(text: &str) -> Timestamp {
    text.parse().unwrap_or_default()
}

fn starting(visit: &Visit, home: &Household) -> Result<Markup> {
    let form = visit.form(&START, "");
    let tonight =
        Meal::on(home, home.today(), Slot::Dinner)?.filter(|meal| meal.is_to_come(home.today()));
    let dishes = tonight
        .iter()
        .flat_map(Meal::dishes)
        .filter(|dish| dish.takes_ingredients());
    let titles: Vec<&String> = dishes.map(|dish| &dish.title).collect();
    Ok(html! {
        section.card.plan {
            (empty(Icon::Flame, "No dinner is under way", "Say when you eat. Steward puts the recipes on one timeline, so that everything is ready at once."))
            (form.around(html! {
                (form.text("main", "Recipe").maybe(titles.first()).suggesting("recipes").needed())
                (form.text("side", "With").maybe(titles.get(1)).suggesting("recipes").short())
                (form.text("other", "And").maybe(titles.get(2)).suggesting("recipes").short())
                @for (number, title) in titles.iter().enumerate().skip(3) { (form.text(&format!("dish-{number}"), "And").value(title).short()) }
                (form.select("method", "If a recipe offers a choice", METHODS))
                (form.field(Kind::Time, "time", "We eat at").value("19:00").needed())
                (form.checks("cook", "Who cooks", &visit.people(), &[]))
                .buttons { (form.submit("Plan the timing")) }
            }))
            (suggestions("recipes", &meals::suggested_recipes(home)?))
        }
    })
}

fn facts(step: &StepView) -> String {
    let length = format!(
        "{}{}",
        speech::duration(step.minutes.into()),
        if step.guessed { ", a guess" } else { "" }
    );
    let places = step.uses.keys().map(|resource| {
        if resource == "cook" {
            "hands-on".into()
        } else {
            resource.clone()
        }
    });
    [length]
        .into_iter()
        .chain(places)
        .chain(step.cooks.iter().cloned())
        .collect::<Vec<_>>()
        .join(" · ")
}

fn stored<'a>(cooking: &'a Cooking, view: &StepView) -> Option<(String, &'a Step)> {
    cooking
        .steps
        .iter()
        .enumerate()
        .find(|(_, step)| step.id == view.id)
        .map(|(position, step)| (step_key(position), step))
}

fn large(visit: &Visit, cooking: &Cooking, view: &StepView) -> Markup {
    let Some((key, step)) = stored(cooking, view) else {
        return html! {};
    };
    let form = visit
        .form(&STEP, &view.id)
        .about_this(&key, step)
        .with("step", &view.id);
    let seconds = |minute: i64| minute * 60 - visit.now.timestamp().as_second();
    html! {
        li.task {
            .spread {
                h3 { (speech::capitalized(&view.name)) }
                @match step.due() {
                    // `assets/kitchen.js` counts it down. With no scripts it stays a time of day.
                    Some(due) => span.timer.late[view.overdue] role="timer" data-seconds=(seconds(due)) { (times::clock(&visit.local(Timestamp::from_second(due * 60).unwrap_or_default()))) },
                    None if instant(&view.start) <= visit.now.timestamp() => span.pill.add { "Now" },
                    None => span.at { (times::clock(&visit.local(instant(&view.start)))) },
                }
            }
            @if let Some(text) = view.text.as_ref().filter(|text| text.trim_end_matches('.') != view.name) { p { (text) } }
            (recipe::amounts(&view.amounts))
            small { (facts(view)) @if let Some(dish) = view.dish.as_ref().filter(|_| cooking.dinner.dishes.len() > 1) { " · " (dish) } }
            @if view.overdue { p.warning { "Its time is up. Is it done, or does it need longer?" } }
            @if view.state == State::Running {
                (form.inline(html! { .buttons { (form.op("done", "main", "Done")) (form.op("longer", "quiet", &format!("{LONGER_MINUTES} more minutes"))) } }))
            } @else if let Some(obstacle) = cooking.obstacle(step) { small { "Not yet: " (obstacle) "." } }
            @else { (form.inline(html! { .buttons { (form.op("start", "main", "Start")) (form.op("done", "quiet", "Already done")) } })) }
        }
    }
}

fn gantt(visit: &Visit, cooking: &Cooking, status: &Status) -> Markup {
    let minute = |text: &str| instant(text).as_second() / 60;
    let first = status.start_at.as_deref().map_or(0, minute);
    let whole = (
        first,
        status
            .ready_at
            .as_deref()
            .map_or(0, minute)
            .max(status.serve_at.as_deref().map_or(0, minute))
            .max(first + 1),
    );
    let clock = |minute: i64| {
        times::clock(&visit.local(Timestamp::from_second(minute * 60).unwrap_or_default()))
    };
    let marks = [
        ("now", visit.now.timestamp().as_second() / 60),
        ("serve", status.serve_at.as_deref().map_or(0, minute)),
    ];
    html! {
        section.card {
            h2 { "The whole timeline" }
            p.legend { span.pill.hands { "Hands-on" } " " span.pill.heat { "On the heat" } " " span.pill { "Waiting" } }
            .axis aria-hidden="true" { small { (clock(whole.0)) } small { (clock(whole.0.midpoint(whole.1))) } small { (clock(whole.1)) } }
            ol.rows.gantt { @for view in &status.steps {
                @let class = if view.uses.contains_key("cook") { "hands" } else if view.uses.is_empty() { "idle" } else { "heat" };
                @let form = visit.form(&CORRECT, &view.id).with("step", &view.id).held("hands", Some(class == "hands"));
                li.row.done[view.state == State::Done] {
                    .grow {
                        div {
                            @if view.state == State::Done { (Icon::Check) span.unseen { "Done: " } }
                            b { (speech::capitalized(&view.name)) }
                            small { (clock(minute(&view.start))) " · " (facts(view)) }
                        }
                        (charts::span(&Span { class, own: (minute(&view.start), minute(&view.end)), whole, marks: &marks }))
                    }
                    (stored(cooking, view).map_or(html! {}, |(key, step)| {
                        let form = form.about_this(&key, step);
                        form.editor(&view.name, html! {
                            (form.field(Kind::Whole, "minutes", "It really takes").value(view.minutes).hint(if step.source.is_some() { "Minutes. Kept with the recipe." } else { "Minutes." }).needed())
                            (form.select("hands", "And", [("true", "Needs a cook"), ("false", "Can be left")]).value(class == "hands"))
                            .buttons { (form.submit("Correct it")) }
                        })
                    }))
                }
            } }
        }
    }
}

fn recipe_link(planned: Option<&Meal>, name: &str) -> Markup {
    let dish =
        planned.and_then(|meal| Some((meal, meal.dishes().find(|dish| dish.is_called(name))?)));
    match dish {
        Some((meal, dish)) => meals::link(meal, dish),
        None => {
            html! { a href=(address(recipe::PAGE.path, &[("name", name)])) { (speech::capitalized(name)) } }
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let Some(cooking) = Cooking::under_way(home)? else {
        return Ok(html! { (heading("Kitchen", "", html! {})) (starting(visit, home)?) });
    };
    let standing = Standing::of(home, &cooking)?;
    let status = standing.fields();
    let time = cooking.dinner.serve_at.strftime("%H:%M").to_string();
    let cooks = cooking.dinner.cooks.join(", ");
    let with = |state| status.steps.iter().filter(move |step| step.state == state);
    let form = visit
        .form(&ADJUST, "")
        .held("time", Some(&time))
        .held("cooks", Some(&cooks));
    let planned = cooking
        .dinner
        .meal
        .map(|day| Meal::on(home, day, Slot::Dinner))
        .transpose()?
        .flatten();
    Ok(html! {
        #kitchen data-live {
            (heading("Kitchen", "", html! {}))
            .chips { @for name in &cooking.dinner.dishes { (recipe_link(planned.as_ref(), name)) } }
            p.outlook.late[status.late_minutes > 0 && !cooking.is_over()] { (standing.say_outlook()) }
            @if cooking.is_over() {
                .buttons {
                    @if let Some(day) = &status.mark_cooked { (visit.form(&FINISH, day).with("cooked", day).button("quiet", "Mark as cooked", "dinner")) }
                    (visit.form(&FINISH, "").button("quiet", "Clear the timeline", "dinner"))
                }
            } @else {
                .two {
                    section.card {
                        h2.eyebrow { "Now" }
                        @if with(State::Running).next().is_none() { p.said.soft { "Nothing is under way." } }
                        ul.rows { @for step in with(State::Running) { (large(visit, &cooking, step)) } }
                    }
                    section.card {
                        h2.eyebrow { "Next" }
                        @if with(State::Pending).next().is_none() { p.said.soft { "Nothing more to start." } }
                        // Whatever can be started has its button, however far down the plan it is.
                        ul.rows { @for (_, step) in with(State::Pending).enumerate().filter(|(place, step)| *place < NEXT_SHOWN || step.can_start) { (large(visit, &cooking, step)) } }
                    }
                }
                (form.folded("adder", html! { (Icon::Clock) "Change the time or the cooks" }, html! {
                    (form.field(Kind::Time, "time", "We eat at").value(&time).needed())
                    (form.text("cooks", "Who cooks from now on").value(&cooks).hint("Names, with commas."))
                    .buttons { (form.op("change", "main", "See what would change")) (form.op("end", "danger", "End this dinner")) }
                }))
            }
            @if !cooking.is_over() { (gantt(visit, &cooking, &status)) }
        }
        @if cooking.is_over() { (starting(visit, home)?) }
    })
}
