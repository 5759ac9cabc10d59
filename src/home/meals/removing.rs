//! Taking a meal off the plan, or one of its dishes.

use super::{
    Dish, Meal, Series, eating,
    meal_edits::{MealEdit, give_back, members},
    moving::Loosened,
};
use crate::{
    home::household::Household,
    plan::Requirement,
    values::{Error, Result, repeat::Repeat, text},
};

/// The position of the dish that an edit names, by its title or by whom it is for. `None` if it names none.
fn one_dish(home: &Household, edit: &MealEdit, meal: &Meal) -> Result<Option<usize>> {
    let name = edit.recipe.as_ref().or(edit.title.as_ref());
    let members = members(home, edit)?;
    if name.is_none() && members.is_empty() {
        return Ok(None);
    }
    let mut theirs: Vec<(usize, &Dish)> = meal.dishes().enumerate().collect();
    theirs.retain(|(_, dish)| {
        members
            .iter()
            .all(|member| dish.for_members.contains(member))
    });
    // Of two with one name, the shared one is meant unless a person is named.
    let is_shared_too = |dish: &Dish| {
        meal.dishes()
            .any(|other| other.for_members.is_empty() && other.is_called(&dish.title))
    };
    theirs.retain(|(_, dish)| {
        !members.is_empty() || dish.for_members.is_empty() || !is_shared_too(dish)
    });
    match (name, theirs.as_slice()) {
        (Some(name), _) => Ok(Some(
            text::pick(name, theirs, |(_, dish)| &dish.title, "in that meal")?.0,
        )),
        (None, [(position, _)]) => Ok(Some(*position)),
        (None, _) => Err(Error::not_found(
            "That meal has no single dish just for them. Name the dish.",
        )),
    }
}

/// The meal must have another.
fn drop_dish(
    home: &mut Household,
    mut meal: Meal,
    position: usize,
    loosened: &mut Loosened,
) -> Result<()> {
    let when = meal.when(home.today());
    eating::give_back(home, &mut meal)?;
    let mut dishes: Vec<Dish> = meal.dishes().cloned().collect();
    let gone = dishes.remove(position);
    meal.main = dishes.remove(0);
    meal.other_dishes = dishes;
    home.did(
        ("take", "took"),
        format!("{} {when}", gone.spoken()),
        "off the plan",
    );
    if meal.cooked {
        eating::cook(home, &mut meal)?;
    }
    loosened.note(home, &meal.key())?;
    home.put(&meal.key(), &meal)
}

/// With the name of one of several dishes, only that one.
pub(super) fn remove(
    home: &mut Household,
    edit: &MealEdit,
    mut meal: Meal,
    loosened: &mut Loosened,
) -> Result<()> {
    let today = home.today();
    // A repeat's day has no entry whose removal would ask for this.
    home.meet(Requirement::DELETING);
    if let Some(position) = one_dish(home, edit, &meal)?.filter(|_| !meal.other_dishes.is_empty()) {
        return drop_dish(home, meal, position, loosened);
    }
    if !meal.cooked {
        give_back(home, &mut meal)?;
    }
    home.did(("take", "took"), meal.phrase(today), "off the plan");
    loosened.unlink(home, &meal)?;
    if edit.repeat.as_deref().is_some_and(Repeat::is_never) {
        Series::end(home, &meal)?;
    } else if let Some(repeats) = &meal.repeats {
        home.remark(format!("It still repeats {repeats} after that."));
    }
    Series::leave_out(home, meal.date, meal.slot)?;
    home.delete::<Meal>(&meal.key())
}

/// As [`remove`], but a whole meal stays on the plan with its mark.
pub(super) fn skip(
    home: &mut Household,
    edit: &MealEdit,
    mut meal: Meal,
    loosened: &mut Loosened,
) -> Result<()> {
    if !meal.other_dishes.is_empty()
        && let Some(position) = one_dish(home, edit, &meal)?
    {
        return drop_dish(home, meal, position, loosened);
    }
    give_back(home, &mut meal)?;
    meal.cooked = false;
    meal.skipped = true;
    home.did(("mark", "marked"), meal.spoken_name(), "as skipped");
    loosened.unlink(home, &meal)?;
    home.put(&meal.key(), &meal)
}
