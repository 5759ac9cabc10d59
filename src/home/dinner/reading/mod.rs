//! From recipes' words to steps that can be scheduled: times, hands, appliances, order and the
//! oven.

mod clauses;
mod figures;
mod methods;
mod order;
mod oven;

use super::{Source, Step};
use crate::{
    foods::recipe::{Correction, Recipe},
    foods::spoken,
    home::{
        family::Policy,
        household::{
            Household,
            kitchen::{COOK, HOB, OVEN},
        },
        recipes::{RecipeCard, storing},
    },
    plan::{Gate, asker::Toolset},
    values::{Error, Result, hash, limits, speech, text},
};
use clauses::{Part, Reader, Work, has};
use figures::Temperature;
use methods::Methods;

/// How much food minds waiting: straight off the heat, later in a hot dish, and before it has been
/// heated.
pub const HOT: u8 = 10;
/// A dish whose recipe says to serve it at once.
const FRAGILE: u8 = 30;
const WARM: u8 = 6;
const RAW: u8 = 1;
const TEXT_CHARS: usize = 600;
const MODERATE: Temperature = Temperature {
    celsius: 180,
    fahrenheit: None,
};

/// A part, with the number of the recipe's step that it is in and its own number there.
type Placed = (usize, u8, Part);

/// Whatever follows "Serve" near the end is advice: other ways to cook it, or how to keep it.
fn parts_of(recipe: &Recipe, methods: &Methods, chosen: Option<&str>) -> Vec<Placed> {
    let mut reader = Reader::default();
    let mut placed = Vec::new();
    for (number, step) in recipe.steps.iter().enumerate() {
        match methods.of_step(number) {
            Some(method) if Some(method) != chosen => continue,
            Some(method) => reader.put_food_in(methods::heat_of(method)),
            None => {}
        }
        // A method's name may stand alone, as a heading.
        let is_a_heading = methods.of_step(number).is_some()
            && step.text.trim_end_matches(':').split(' ').count() <= 4
            && !step.text.contains(|c: char| c.is_ascii_digit() || c == '.');
        let parts = if is_a_heading {
            Vec::new()
        } else {
            reader.parts(&step.text)
        };
        let is_served = parts
            .last()
            .and_then(|part| part.plain.rsplit(". ").next())
            .is_some_and(|last| last.starts_with("serve"));
        placed.extend(
            parts
                .into_iter()
                .zip(0..=u8::MAX)
                .map(|(part, index)| (number, index, part)),
        );
        if is_served
            && methods.offered.is_empty()
            && 2 * (number + 1) >= recipe.steps.len()
            && placed.iter().any(|(.., part)| is_heat(&part.work))
        {
            break;
        }
    }
    fit_guesses(&mut placed, recipe.total_minutes);
    placed
}

/// What the cook has said about how to cook, and how long there is.
pub struct Occasion<'a> {
    pub method: Option<&'a str>,
    pub minutes_left: i64,
}

/// The one that is asked for, else the first that there is time for, else the quickest.
fn choose_method(recipe: &Recipe, methods: &Methods, occasion: &Occasion) -> Option<&'static str> {
    let minutes = |method: &&'static str| {
        let parts = parts_of(recipe, methods, Some(method));
        parts
            .iter()
            .map(|(.., part)| part.stated + part.guessed)
            .sum::<f64>()
            .ceil() as i64
    };
    let offered = || methods.offered.iter().copied();
    let asked = occasion.method.and_then(|words| methods.asked_for(words));
    asked
        .or_else(|| offered().find(|method| minutes(method) <= occasion.minutes_left))
        .or_else(|| offered().min_by_key(minutes))
}

/// Authors are optimists, but their total still says more about the unstated times than a table of
/// verbs does.
fn fit_guesses(placed: &mut [Placed], total_minutes: Option<u32>) {
    const LEAST_SHARE: f64 = 0.6;
    let work = || {
        placed
            .iter()
            .map(|(.., part)| part)
            .filter(|part| part.work != Work::Preheating)
    };
    let (stated, guessed) = work().fold((0.0, 0.0), |(stated, guessed), part| {
        (stated + part.stated, guessed + part.guessed)
    });
    let share = total_minutes
        .filter(|_| guessed > 0.0)
        .map_or(1.0, |total| {
            ((f64::from(total) - stated) / guessed).clamp(LEAST_SHARE, 1.0)
        });
    // Water boils no sooner for an author's hopes.
    placed
        .iter_mut()
        .filter(|(.., part)| part.is_hands_on())
        .for_each(|(.., part)| part.guessed *= share);
}

fn is_heat(work: &Work) -> bool {
    !matches!(work, Work::Hands | Work::Waiting | Work::Preheating)
}

fn is_served_hot(recipe: &Recipe, parts: &[&Part]) -> bool {
    const COLD: &str = "salad cake cookie slaw dressing brownie bread muffin cheesecake cobbler crumble pudding scone dip";
    const LONG_COOLING_MINUTES: f64 = 30.0;
    let is_cooled = |part: &&&Part| {
        let is_long = part.stated + part.guessed >= LONG_COOLING_MINUTES;
        part.work == Work::Waiting
            && is_long
            && ["cool", "chill", "refrigerate", "freeze"]
                .iter()
                .any(|word| has(&part.plain, word))
    };
    let mut after_the_heat = parts.iter().rev().take_while(|part| !is_heat(&part.work));
    !text::words(&recipe.name)
        .iter()
        .any(|word| COLD.split(' ').any(|cold| text::key(cold) == *word))
        && after_the_heat.find(is_cooled).is_none()
}

fn step_of(recipe: &Recipe, (number, index, part): &Placed) -> Step {
    let written = recipe.steps.get(*number);
    let correction = written
        .and_then(|step| step.corrections.get(index))
        .cloned()
        .unwrap_or_default();
    let place = match part.work {
        Work::Frying | Work::Simmering => Some(HOB),
        Work::Baking => Some(OVEN),
        Work::Grilling => Some("grill"),
        Work::Appliance(name) => Some(name),
        Work::Hands | Work::Waiting | Work::Preheating => None,
    };
    let hands = correction
        .hands_on
        .unwrap_or(part.is_hands_on())
        .then_some(COOK);
    Step {
        name: part.name.clone(),
        text: Some(text::shorten(&format!("{}.", part.text), TEXT_CHARS)),
        dish: Some(recipe.name.clone()),
        minutes: correction
            .minutes
            .unwrap_or(((part.stated + part.guessed).ceil() as u32).clamp(1, limits::STEP_MINUTES)),
        is_guess: correction.minutes.is_none() && part.guessed > 0.0,
        uses: place
            .into_iter()
            .chain(hands)
            .map(|resource| (resource.to_owned(), 1))
            .collect(),
        source: written.map(|step| Source {
            recipe: recipe.name.clone(),
            step: hash::fingerprint(step.text.as_bytes()),
            part: *index,
        }),
        ..Step::default()
    }
}

/// Adds one recipe's steps, and returns those that need the oven.
fn add(
    home: &mut Household,
    steps: &mut Vec<Step>,
    dish: usize,
    recipe: &Recipe,
    occasion: &Occasion,
) -> Result<oven::Bakes> {
    let methods = Methods::of(recipe);
    let chosen = choose_method(recipe, &methods, occasion);
    if let Some(chosen) = chosen {
        let others: Vec<&str> = methods
            .offered
            .iter()
            .copied()
            .filter(|other| *other != chosen)
            .collect();
        home.remark(format!(
            "I chose the {chosen} for {}, and not the {}.",
            spoken::dish_name(&recipe.name),
            speech::choices(&others)
        ));
    }
    let placed = parts_of(recipe, &methods, chosen);
    // Heating the oven is planned for the whole dinner, so here it only says which temperature is
    // meant.
    let mut setting = placed.iter().find_map(|(.., part)| part.temperature);
    let mut work: Vec<(&Placed, Option<Temperature>)> = Vec::new();
    for placed in &placed {
        setting = placed.2.temperature.or(setting);
        work.extend((placed.2.work != Work::Preheating).then_some((placed, setting)));
    }
    if work.is_empty() {
        return Err(Error::invalid(format!(
            "{} has no steps to time. Add its steps to the recipe, or give them directly.",
            recipe.name
        )));
    }
    limits::at_most(
        steps.len() + work.len(),
        limits::DINNER_STEPS,
        "steps in a dinner",
    )?;
    let parts: Vec<&Part> = work.iter().map(|((.., part), _)| part).collect();
    let inputs = order::inputs(
        recipe,
        &work
            .iter()
            .map(|((_, index, part), _)| (part, *index == 0))
            .collect::<Vec<_>>(),
    );
    let first = steps.len();
    let is_hot = is_served_hot(recipe, &parts);
    let mut bakes = oven::Bakes::new();
    let hurries = |part: &&Part| {
        ["immediately", "at once", "straight away", "right away"]
            .iter()
            .any(|cue| has(&part.plain, cue))
    };
    let hot = if parts.last().is_some_and(hurries) {
        FRAGILE
    } else {
        HOT
    };
    let mut amounts = recipe
        .amounts_beside(parts.iter().map(|part| part.text.as_str()))
        .into_iter();
    for ((placed @ (number, index, part), setting), after) in work.iter().zip(inputs) {
        let after: Vec<usize> = after.into_iter().map(|before| first + before).collect();
        let follows_heat = after.iter().any(|before| {
            steps
                .get(*before)
                .is_some_and(|step| step.impatience >= WARM)
        });
        let impatience = match () {
            _ if is_hot && is_heat(&part.work) => hot,
            _ if is_hot && follows_heat => WARM,
            _ if is_heat(&part.work) => WARM - 1,
            _ if !is_hot && steps.len() + 1 == first + parts.len() => 0,
            _ => RAW,
        };
        if part.work == Work::Baking {
            if setting.is_none() {
                home.warn(format!(
                    "{} gives no oven temperature, so I guessed {MODERATE}.",
                    recipe.name
                ));
            }
            bakes.push((steps.len(), setting.unwrap_or(MODERATE)));
        }
        let letter = if *index == 0 {
            String::new()
        } else {
            format!(".{}", u16::from(*index) + 1)
        };
        steps.push(Step {
            id: format!("{dish}.{}{letter}", number + 1),
            after,
            impatience,
            amounts: amounts.next().unwrap_or_default(),
            ..step_of(recipe, placed)
        });
    }
    let is_read = |number: &usize| {
        methods.of_step(*number).is_some() || placed.iter().any(|(own, ..)| own == number)
    };
    let unread = (0..recipe.steps.len())
        .filter(|number| !is_read(number))
        .count();
    if unread > 0 {
        home.warn(format!(
            "I took {} of {} for advice, and left that out.",
            speech::count(unread, "step"),
            recipe.name
        ));
    }
    Ok(bakes)
}

pub fn steps_of(
    home: &mut Household,
    recipes: &[Recipe],
    occasion: &Occasion,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let bakes = recipes
        .iter()
        .zip(1..)
        .map(|(recipe, dish)| add(home, &mut steps, dish, recipe, occasion))
        .collect::<Result<_>>()?;
    // Beside another dish, "Drain" or "Bake for 25 minutes" does not say what.
    for step in steps.iter_mut().filter(|step| {
        recipes.len() > 1 && matches!(step.name.split(' ').nth(1), None | Some("for"))
    }) {
        let dish = step.dish.as_deref().unwrap_or_default();
        let dish = [" with ", " ("]
            .iter()
            .fold(dish, |kept, cue| kept.split(cue).next().unwrap_or(kept));
        step.name = format!("{} ({dish})", step.name);
    }
    oven::share(&mut steps, bakes);
    Ok(steps)
}

/// Writes a correction into the recipe that the step came from, if it came from one that still has
/// it.
pub fn keep_correction(
    home: &mut Household,
    step: &Step,
    minutes: Option<u32>,
    hands_on: Option<bool>,
) -> Result<()> {
    let Some(source) = step
        .source
        .as_ref()
        .filter(|_| home.asker.may_use(Toolset::Food))
    else {
        return Ok(());
    };
    let Some(card) = home.get::<RecipeCard>(&text::key(&source.recipe))? else {
        return Ok(());
    };
    let mut recipe: Recipe = home.row(&card.row)?;
    let Some(written) = recipe
        .steps
        .iter_mut()
        .find(|own| hash::fingerprint(own.text.as_bytes()) == source.step)
    else {
        return Ok(());
    };
    let kept = written.corrections.entry(source.part).or_default();
    *kept = Correction {
        minutes: minutes.or(kept.minutes),
        hands_on: hands_on.or(kept.hands_on),
    };
    Policy::enforce(home, "recipes_update", Gate::Run)?;
    home.uses("recipes_update");
    storing::store(home, &recipe).map(drop)
}
