//! The meal plan and the recipes.

use serde_json::json;

use super::ask;
use crate::planner::mock::{
    Context, amounts,
    clause::Clause,
    days::{self, Stretch, Tense},
    requests::{Missing, Request, edit, lacks},
    things,
};

const EXCEPT: &str = "except for|except|but not|skip|without|leave out";

fn which_days(tool: &'static str) -> Option<Request> {
    lacks(
        tool,
        Missing::When,
        "I couldn't tell which days you mean. Which day, or how many nights?",
    )
}

pub fn meals_get(clause: &mut Clause, context: &Context) -> Option<Request> {
    let usual_days = if clause.has("plan|planned|dinners") {
        7
    } else {
        1
    };
    match days::take_stretch(clause, context.now.date(), usual_days) {
        Some(Stretch { from, days }) => ask("mealplan_get", json!({ "from": from, "days": days })),
        None => which_days("mealplan_get"),
    }
}

pub fn plan_dinners(clause: &mut Clause, context: &Context) -> Option<Request> {
    if clause.has(EXCEPT) {
        return None;
    }
    let stretch = days::take_stretch(clause, context.now.date(), 3);
    stretch.map_or_else(
        || which_days("mealplan_propose"),
        |stretch| Some(Request::PlanDinners(stretch, Vec::new())),
    )
}

pub fn restock(clause: &mut Clause, context: &Context) -> Option<Request> {
    let skip = clause
        .split_off(EXCEPT)
        .map_or(Some(Vec::new()), |rest| things::listed(&rest))?;
    if clause.has("not|never") {
        return None;
    }
    // With no days of its own, it goes on from the request before.
    let goes_on = matches!(
        context.earlier.last(),
        Some(Request::Restock(..) | Request::PlanDinners(..))
    );
    let stretch = days::take_stretch(clause, context.now.date(), if goes_on { 0 } else { 2 });
    stretch.map_or_else(
        || which_days("restock_for_meals"),
        |stretch| Some(Request::Restock(stretch, skip)),
    )
}

pub fn set_meal(clause: &mut Clause, context: &Context) -> Option<Request> {
    let date = days::take_day(clause, context.now.date(), Tense::Coming)?;
    if (0..clause.len()).any(|at| days::weekday_at(clause, at).is_some())
        || clause.has("tomorrow|after next")
    {
        return Some(Request::Declined(
            "I can plan one meal at a time. Say each by itself.",
        ));
    }
    let slot = ["lunch", "breakfast"]
        .into_iter()
        .find(|slot| clause.take(&format!("for {slot}")));
    clause.take_courtesies();
    clause.take_container("meal plan|menu");
    clause.take_all(
        "for dinner|for supper|^plan|^have|^make|^cook|^do|^put|are having|will have|night$",
    );
    let dish = clause.name("some")?;
    let is_saved = context
        .names
        .recipes
        .iter()
        .any(|name| crate::planner::mock::names::is_named_by(name, &dish));
    let field = if is_saved { "recipe" } else { "title" };
    edit(
        "mealplan_update",
        json!({ "op": "set", "date": date, "slot": slot, field: dish }),
    )
}

fn about_a_day(op: &str, tense: Tense, clause: &mut Clause, context: &Context) -> Option<Request> {
    let date = days::take_day(clause, context.now.date(), tense);
    if date.is_none() && days::has_unread_day(clause) {
        return which_days("mealplan_update");
    }
    edit(
        "mealplan_update",
        json!({ "op": op, "date": date.unwrap_or(context.now.date()) }),
    )
}

pub fn meal_cooked(clause: &mut Clause, context: &Context) -> Option<Request> {
    about_a_day("cooked", Tense::Past, clause, context)
}

pub fn meal_skipped(clause: &mut Clause, context: &Context) -> Option<Request> {
    about_a_day("skipped", Tense::Past, clause, context)
}

pub fn meal_remove(clause: &mut Clause, context: &Context) -> Option<Request> {
    about_a_day("remove", Tense::Coming, clause, context)
}

pub fn meal_move(clause: &mut Clause, context: &Context) -> Option<Request> {
    let today = context.now.date();
    let to_date = days::take_day(&mut clause.split_off("to")?, today, Tense::Coming)?;
    let date = days::take_day(clause, today, Tense::Coming)
        .or(clause.has("dinner|supper").then_some(today))?;
    edit(
        "mealplan_update",
        json!({ "op": "move", "date": date, "to_date": to_date }),
    )
}

pub fn what_can_we_cook(clause: &mut Clause) -> Option<Request> {
    let with = clause
        .split_off("with|using")
        .filter(|rest| !rest.has("what"))
        .and_then(|rest| rest.name("some|leftover"));
    let minutes = clause
        .has("minute*")
        .then(|| amounts::take_number(clause))
        .flatten()
        .map(|minutes| minutes as u32);
    match with {
        Some(query) => ask(
            "recipe_search",
            json!({ "query": query, "max_minutes": minutes }),
        ),
        None => ask(
            "recipe_search",
            json!({ "cookable": clause.has("can|could") && minutes.is_none(), "max_minutes": minutes }),
        ),
    }
}

pub fn find_recipe(clause: &mut Clause) -> Option<Request> {
    const ASKING: &str = "recipe*|recipie*|receipe*|ingredient*|make|making|made|cook|cooking|bake|baking|prepare|preparing|what|whare|which|how|where|do|does|can|could|would|should|will|\
        i|you|we|me|my|us|need|needed|needs|necessary|required|want|like|know|learn|tell|give|show|find|look|pull|search|help|get|buy|have|has|put|go|goes|use|used|contained|\
        list|kind|good|best|great|perfect|own|way|steps|instructions|directions|guidance|some|any|there|is|are|that|the|a|an|to|of|for|in|into|on|up|from|please|all|saved|long|take|homemade";
    let by_ingredient = clause.has("recipe with|recipes with|recipe using|recipes using");
    clause.take_all(ASKING);
    match clause.name("with|using") {
        Some(query) if by_ingredient => ask("recipe_search", json!({ "query": query })),
        Some(query) => Some(Request::FindRecipe(query)),
        None => ask("recipe_search", json!({})),
    }
}
