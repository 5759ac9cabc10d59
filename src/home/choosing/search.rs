//! `recipe_search`: by words, by who is eating, and by what the pantry can cook.

use std::cmp::Reverse;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    card::{self, Card},
    filters::Filters,
    matching::{Matcher, QUERY_WORDS},
    shelves::Shelves,
};
use crate::{
    foods::{recipe::READING, spoken, table::Diet},
    home::{
        household::{AllergyFindings, AllergyWarning, Household},
        meals::history::History,
        recipes::RecipeCard,
    },
    values::{Answer, Result, dates, error, paging, speech, text},
};

const SHOWN: usize = 20;
/// Recipes whose amounts are checked in one call. Each is a row to read.
const WEIGHED: usize = 100;
const FILLERS: [&str; 10] = [
    "a",
    "an",
    "and",
    "for",
    "of",
    "recipe",
    "some",
    "something",
    "the",
    "with",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    #[default]
    #[serde(alias = "relevance")]
    Best,
    #[serde(alias = "rated")]
    Rating,
    #[serde(alias = "time", alias = "minutes", alias = "quick")]
    Quickest,
    // Longest ago first. A doc comment here would triple the size of the schema.
    #[serde(alias = "lastEaten", alias = "least_recent")]
    LastEaten,
    Name,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub query: Option<String>,
    /// Only what the pantry covers now
    pub cookable: Option<bool>,
    pub max_minutes: Option<u32>,
    pub diet: Option<Diet>,
    /// Suits their allergies, diets and dislikes
    pub for_members: Option<Vec<String>>,
    pub tag: Option<String>,
    pub sort: Option<Sort>,
    pub cursor: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub name: String,
    pub servings: Option<u32>,
    pub total_minutes: Option<u32>,
    /// Ingredients of which the pantry has none.
    pub missing: Vec<String>,
    /// Ingredients that should be used in the next three days.
    pub uses_expiring: Vec<String>,
    pub rating: Option<u8>,
    /// A date in the last year.
    pub last_eaten: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hits {
    pub recipes: Vec<Hit>,
    pub next_cursor: Option<String>,
    pub allergy_warnings: Vec<AllergyWarning>,
}

/// All that can be told without reading a recipe's own row.
struct Ranking {
    /// Names, as is `nearest`.
    page: Vec<String>,
    nearest: Option<String>,
    total: usize,
    has_no_recipes: bool,
    shelves: Shelves,
}

/// Lower comes first.
fn place(card: &Card, sort: Sort, history: Option<&History>) -> i64 {
    match sort {
        Sort::Best | Sort::Name => 0,
        // What nobody has rated may be better than what is known to be poor.
        Sort::Rating => card.rating.map_or(-5, |rating| -2 * i64::from(rating)),
        Sort::Quickest => card.minutes.map_or(i64::MAX, i64::from),
        Sort::LastEaten => {
            let eaten =
                history.and_then(|history| history.last_eaten(&card.name, &card.former_names));
            eaten.map_or(i64::MAX, |day| dates::days_between(Date::ZERO, day))
        }
    }
}

fn rank(
    home: &Household,
    wanted: Vec<String>,
    input: &Search,
    filters: &Filters,
) -> Result<Ranking> {
    let cookable = input.cookable == Some(true);
    let start = paging::start(input.cursor.as_deref())?;
    let sort = input.sort.unwrap_or_default();
    let history = (sort == Sort::LastEaten)
        .then(|| History::of(home))
        .transpose()?;
    let cards = card::all(home)?;
    let mut shelves = Shelves::of(home)?;
    let mut matcher = Matcher::new(wanted, cards.len());
    let judged = |card| {
        let score = matcher.score(card).filter(|_| filters.may_pass(card))?;
        let (missing, expiring) = shelves.missing_and_expiring(card);
        Some((
            (
                place(card, sort, history.as_ref()),
                Reverse(score),
                missing > 0,
                Reverse(expiring),
            ),
            missing,
            card,
        ))
    };
    let mut ranked: Vec<_> = cards.iter().filter_map(judged).collect();
    // Cards are stored by name.
    if sort != Sort::Name {
        ranked.sort_by_key(|(merit, missing, _)| (*merit, *missing));
    }
    let nearest = ranked
        .iter()
        .min_by_key(|(_, missing, _)| *missing)
        .map(|(.., card)| card.name.to_string());
    // An older card counts serving suggestions among its foods. The recipe's row decides.
    let may_lack = |card: &Card| if card.reading < READING { 2 } else { 0 };
    ranked.retain(|(_, missing, card)| !cookable || *missing <= may_lack(card));
    let page = ranked.iter().skip(start).take(if cookable {
        WEIGHED
    } else {
        SHOWN + filters.spare_rows()
    });
    let page = page.map(|(.., card)| card.name.to_string()).collect();
    Ok(Ranking {
        page,
        nearest,
        total: ranked.len(),
        has_no_recipes: cards.is_empty(),
        shelves,
    })
}

pub fn search(home: &Household, input: Search) -> Result<Answer<Hits>> {
    let query = input
        .query
        .as_deref()
        .filter(|query| !query.trim().is_empty())
        .map(text::name)
        .transpose()?;
    let mut wanted = query.as_deref().map(text::words).unwrap_or_default();
    if wanted.iter().any(|word| !FILLERS.contains(&word.as_str())) {
        wanted.retain(|word| !FILLERS.contains(&word.as_str()));
    }
    wanted.truncate(QUERY_WORDS);
    let cookable = input.cookable == Some(true);
    let start = paging::start(input.cursor.as_deref())?;
    let filters = Filters::of(home, &input)?;
    let ranking = home.remember(format!("search {input:?}"), || {
        rank(home, wanted, &input, &filters)
    })?;
    let checker = &filters.tastes.checker;
    let nearest = ranking.nearest.iter().filter(|_| cookable);
    // Its months are asked for in the same round trip as the recipes.
    let history = History::of(home);
    let mut wholes = Vec::new();
    // Each failure here asks for a row, so going on through them makes one round trip of it.
    error::each(ranking.page.iter().chain(nearest), |name| {
        let card = RecipeCard::pick(home, name)?;
        let (_, whole) = card.read(home, &checker.foods, None)?;
        wholes.push((card, whole));
        Ok(())
    })?;
    let history = history?;
    let nearest = wholes
        .get(ranking.page.len())
        .filter(|(_, whole)| filters.passes(whole))
        .map(|(_, whole)| ranking.shelves.hit(whole));
    let mut recipes = Vec::new();
    let mut findings = AllergyFindings::default();
    let mut end = start;
    for (card, whole) in wholes.iter().take(ranking.page.len()) {
        end += 1;
        if (!cookable || ranking.shelves.covers(whole)) && filters.passes(whole) {
            recipes.push(Hit {
                rating: card.rating,
                last_eaten: history
                    .last_eaten(&card.name, &card.former_names)
                    .map(|day| day.to_string()),
                ..ranking.shelves.hit(whole)
            });
            findings.extend(checker.dish(&whole.name, &whole.ingredients));
        }
        if recipes.len() == SHOWN {
            break;
        }
    }
    // The doubts of twenty recipes would drown the answer. They are said when one is read or planned.
    let spoken = say(&recipes, nearest, ranking.has_no_recipes, cookable);
    Ok(Answer {
        spoken: findings.only_certain().spoken_after(spoken),
        fields: Hits {
            recipes,
            next_cursor: (end < ranking.total).then(|| end.to_string()),
            allergy_warnings: findings.listed(),
        },
    })
}

fn say(hits: &[Hit], nearest: Option<Hit>, has_no_recipes: bool, cookable: bool) -> String {
    let titles: Vec<&str> = hits.iter().map(|hit| hit.name.as_str()).collect();
    let names = speech::phrases(&spoken::dish_names(&titles));
    match (hits.first(), nearest) {
        _ if has_no_recipes => "You have no recipes yet. Save one, or import some.".into(),
        (None, None) => "No recipe matches that. Try fewer words, or an ingredient.".into(),
        (None, Some(near)) if near.missing.is_empty() => format!(
            "The pantry doesn't cover a whole recipe. {} is closest, but some amounts are short.",
            speech::capitalized(&spoken::dish_name(&near.name))
        ),
        (None, Some(near)) => format!(
            "The pantry doesn't cover a whole recipe. The closest is {}, which needs {}.",
            spoken::dish_name(&near.name),
            speech::list(&near.missing)
        ),
        (Some(first), _) if cookable && !first.uses_expiring.is_empty() => {
            format!("You can cook {names}. The first uses what expires soon.")
        }
        (Some(_), _) if cookable => format!("You can cook {names}."),
        (Some(_), _) => format!("I found {names}."),
    }
}
