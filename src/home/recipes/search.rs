//! `recipe_search`: by words, forgiving typos, and by what the pantry can cook.

use std::{borrow::Cow, cmp::Reverse};

use jiff::civil::Date;
use rustc_hash::{FxBuildHasher, FxHashMap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cards::{RecipeCard, each_food};
use crate::{
    foods::{
        food::Foods,
        ingredient::Ingredient,
        recipe::{READING, Recipe},
    },
    home::{
        family::allergy::Checker,
        household::{AllergyFindings, AllergyWarning, Household},
        pantry::{
            at_hand::AtHand,
            pantry_query,
            requirements::Requirement,
            stock::{Pantry, Stock},
        },
    },
    plan::entry,
    values::{Answer, Result, error, paging, speech, text},
};

const SHOWN: usize = 20;
/// Recipes whose amounts are checked in one call. Each is a row to read.
const WEIGHED: usize = 100;
const QUERY_WORDS: usize = 12;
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub query: Option<String>,
    /// Only what the pantry covers now
    pub cookable: Option<bool>,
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
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hits {
    pub recipes: Vec<Hit>,
    pub next_cursor: Option<String>,
    pub allergy_warnings: Vec<AllergyWarning>,
}

/// A [`RecipeCard`] read in place. Copying every name in a large library would take longer than searching it.
#[derive(Deserialize)]
struct Card<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(default)]
    reading: u32,
    #[serde(borrow)]
    foods: Cow<'a, str>,
    #[serde(default)]
    tags: Vec<Phrase<'a>>,
}

/// serde borrows a `Cow` only where it is a field of its own.
#[derive(Deserialize)]
struct Phrase<'a>(#[serde(borrow)] Cow<'a, str>);

/// How well `word` stands for `wanted`: 0 for not at all, up to 3.
fn likeness(wanted: &str, word: &str) -> u8 {
    let length = wanted.chars().count();
    let typos = if length >= 8 {
        2
    } else {
        usize::from(length >= 5)
    };
    match word {
        _ if word == wanted => 3,
        // Compounds, as in German and Chinese, hold the word anywhere.
        _ if (length >= 3 && word.starts_with(wanted))
            || ((length >= 5 || wanted >= "\u{2E80}") && word.contains(wanted)) =>
        {
            2
        }
        _ if typos > 0
            && word.len().abs_diff(wanted.len()) <= typos
            && strsim::osa_distance(wanted, word) <= typos =>
        {
            1
        }
        _ => 0,
    }
}

/// Scores text against each word of a query. A library repeats its words and phrases, so each is compared once.
struct Matcher<'a> {
    wanted: Vec<String>,
    known: FxHashMap<&'a str, Scores>,
}

/// One for each word of the query.
type Scores = [u8; QUERY_WORDS];

impl<'a> Matcher<'a> {
    fn scores(&mut self, phrase: &'a str) -> Scores {
        self.known
            .get(phrase)
            .copied()
            .unwrap_or_else(|| self.learn(phrase))
    }

    #[cold]
    fn learn(&mut self, phrase: &'a str) -> Scores {
        let mut best = Scores::default();
        if phrase.contains(' ') {
            phrase
                .split_ascii_whitespace()
                .for_each(|word| self.raise(&mut best, word, 1));
        } else {
            let parts = text::phrase(phrase);
            for (best, wanted) in best.iter_mut().zip(&self.wanted) {
                *best = parts
                    .split_ascii_whitespace()
                    .map(|part| likeness(wanted, part))
                    .max()
                    .unwrap_or(0);
            }
        }
        self.known.insert(phrase, best);
        best
    }

    fn raise(&mut self, best: &mut Scores, phrase: &'a str, weight: u8) {
        let scores = self.scores(phrase);
        if scores != Scores::default() {
            best.iter_mut()
                .zip(scores)
                .for_each(|(best, score)| *best = (*best).max(score * weight));
        }
    }

    /// `None` unless every word of the query is found. A word in the name counts most.
    fn score(&mut self, card: &'a Card) -> Option<u32> {
        let mut best = Scores::default();
        if !self.wanted.is_empty() {
            card.name
                .split_ascii_whitespace()
                .for_each(|word| self.raise(&mut best, word, 4));
            card.tags
                .iter()
                .for_each(|tag| self.raise(&mut best, &tag.0, 2));
            each_food(&card.foods).for_each(|food| self.raise(&mut best, food, 1));
        }
        (!best.iter().take(self.wanted.len()).any(|score| *score == 0))
            .then(|| best.iter().copied().map(u32::from).sum())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Missing,
    Stocked,
    Expiring,
}

/// What the pantry holds of each ingredient name, worked out once for the whole library.
struct Shelves {
    today: Date,
    foods: Foods,
    at_hand: AtHand,
    known: FxHashMap<String, Standing>,
}

impl Shelves {
    fn judge(&self, name: &str) -> Standing {
        let options: Vec<&str> = name.split(" or ").collect();
        let unmeasured = Ingredient::default();
        let needs = Requirement::of_options(
            &self.foods,
            &options,
            &unmeasured,
            &self.at_hand,
            self.today,
        );
        let mut standing = Standing::Stocked;
        for need in needs {
            if !self.at_hand.has(&need.food, self.today) {
                return Standing::Missing;
            }
            let mut stocks = self.at_hand.stocks_for(&need.food);
            if stocks.any(|stock| pantry_query::use_soon(&stock.item, self.today).is_some()) {
                standing = Standing::Expiring;
            }
        }
        standing
    }

    fn standing(&mut self, name: &str) -> Standing {
        if let Some(known) = self.known.get(name) {
            return *known;
        }
        let standing = self.judge(name);
        self.known.insert(name.to_owned(), standing);
        standing
    }

    fn missing_and_expiring(&mut self, card: &Card) -> (usize, usize) {
        let mut missing = 0;
        let mut expiring = 0;
        for name in each_food(&card.foods) {
            match self.standing(name) {
                // An older reading may have taken a remark for a food. The recipe's row decides.
                Standing::Missing
                    if card.reading < READING && self.foods.food(name).facts.is_none() => {}
                Standing::Missing => missing += 1,
                Standing::Expiring => expiring += 1,
                Standing::Stocked => {}
            }
        }
        (missing, expiring)
    }

    fn covers(&self, recipe: &Recipe) -> bool {
        let mut left = FxHashMap::<String, Vec<Stock>>::default();
        let mut needs = recipe.needed().flat_map(|ingredient| {
            Requirement::of(&self.foods, ingredient, &self.at_hand, self.today)
        });
        needs.all(|need| {
            let stocks = left
                .entry(need.food.family.clone())
                .or_insert_with(|| self.at_hand.family(&need.food).to_vec());
            let (shortage, _) = need.draw(&self.foods, stocks.iter_mut(), self.today);
            shortage.is_none()
        })
    }

    /// `whole` is a recipe with the lines of those that it uses.
    fn hit(&self, whole: &Recipe) -> Hit {
        let mut hit = Hit {
            name: whole.name.clone(),
            servings: whole.servings,
            total_minutes: whole.total_minutes,
            missing: Vec::new(),
            uses_expiring: Vec::new(),
        };
        for name in whole.needed().map(Ingredient::shopping_name) {
            let names = match self.judge(&name) {
                Standing::Missing => &mut hit.missing,
                Standing::Expiring => &mut hit.uses_expiring,
                Standing::Stocked => continue,
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        hit
    }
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

fn rank(home: &Household, wanted: Vec<String>, cookable: bool, start: usize) -> Result<Ranking> {
    let cards = home
        .undecoded::<RecipeCard>()?
        .into_iter()
        .map(entry::decode)
        .collect::<Result<Vec<Card>>>()?;
    let foods = Foods::of(home)?;
    let at_hand = AtHand::new(Pantry::of(home, &foods)?.trusted(home.today()));
    let mut shelves = Shelves {
        today: home.today(),
        foods,
        at_hand,
        known: FxHashMap::default(),
    };
    let mut matcher = Matcher {
        wanted,
        known: FxHashMap::with_capacity_and_hasher(2 * cards.len(), FxBuildHasher),
    };
    let judged = |card| {
        let score = matcher.score(card)?;
        let (missing, expiring) = shelves.missing_and_expiring(card);
        Some((
            (Reverse(score), missing > 0, Reverse(expiring)),
            missing,
            card,
        ))
    };
    let mut ranked: Vec<_> = cards.iter().filter_map(judged).collect();
    ranked.sort_by_key(|(merit, missing, _)| (*merit, *missing));
    let nearest = ranked
        .iter()
        .min_by_key(|(_, missing, _)| *missing)
        .map(|(.., card)| card.name.to_string());
    ranked.retain(|(_, missing, _)| !cookable || *missing == 0);
    let page = ranked
        .iter()
        .skip(start)
        .take(if cookable { WEIGHED } else { SHOWN });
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
        .filter(|query| !query.trim().is_empty())
        .map(|query| text::name(&query))
        .transpose()?;
    let mut wanted = query.as_deref().map(text::words).unwrap_or_default();
    if wanted.iter().any(|word| !FILLERS.contains(&word.as_str())) {
        wanted.retain(|word| !FILLERS.contains(&word.as_str()));
    }
    wanted.truncate(QUERY_WORDS);
    let cookable = input.cookable == Some(true);
    let start = paging::start(input.cursor.as_deref())?;
    let question = format!("search {wanted:?} {cookable} {start}");
    let ranking = home.remember(question, || rank(home, wanted, cookable, start))?;
    let checker = Checker::of(home)?;
    let nearest = ranking.nearest.iter().filter(|_| cookable);
    let mut wholes = Vec::new();
    // Each failure here asks for a row, so going on through them makes one round trip of it.
    error::each(ranking.page.iter().chain(nearest), |name| {
        let (_, whole) = RecipeCard::pick(home, name)?.read(home, &checker.foods, None)?;
        wholes.push(whole);
        Ok(())
    })?;
    let nearest = wholes
        .get(ranking.page.len())
        .map(|whole| ranking.shelves.hit(whole));
    let mut recipes = Vec::new();
    let mut findings = AllergyFindings::default();
    let mut end = start;
    for whole in wholes.iter().take(ranking.page.len()) {
        end += 1;
        if !cookable || ranking.shelves.covers(whole) {
            recipes.push(ranking.shelves.hit(whole));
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
    let names = speech::list(&hits.iter().map(|hit| &hit.name).collect::<Vec<_>>());
    match (hits.first(), nearest) {
        _ if has_no_recipes => "You have no recipes yet. Save one, or import some.".into(),
        (None, None) => "No recipe matches that. Try fewer words, or an ingredient.".into(),
        (None, Some(near)) if near.missing.is_empty() => format!(
            "The pantry doesn't cover a whole recipe. {} is closest, but some amounts are short.",
            speech::capitalized(&near.name)
        ),
        (None, Some(near)) => format!(
            "The pantry doesn't cover a whole recipe. The closest is {}, which needs {}.",
            near.name,
            speech::list(&near.missing)
        ),
        (Some(first), _) if cookable && !first.uses_expiring.is_empty() => {
            format!("You can cook {names}. The first uses what expires soon.")
        }
        (Some(_), _) if cookable => format!("You can cook {names}."),
        (Some(_), _) => format!("I found {names}."),
    }
}
