//! The parts that words play in a food's name or an ingredient line, from `data/words.csv`, and the
//! claims that a name can make, from `data/claims.csv`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::values::text;

/// No term of the vocabulary has more words.
pub const TERM_WORDS: usize = 3;

/// In the order of the rows of `words.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// "large": left out of the name.
    Size,
    /// "chopped": what the cook does, so left out of the name.
    Prep,
    /// "finely": goes with the word after it.
    Manner,
    /// "heaped": stands before a unit.
    Fill,
    /// "about": stands before an amount.
    Roughly,
    /// "good-quality": tells a shopper nothing, so it is left off the list.
    Filler,
    /// "Heinz": any other brand will do.
    Brand,
    /// "Farms": the words before it are a brand.
    BrandEnding,
    /// "boneless": worth telling a shopper, but the food is the same without it.
    Neutral,
    /// "red": the plain food will do for it, but another sort will not.
    Sort,
    /// "Spanish": makes no difference to brandy, and all the difference to a sauce.
    Origin,
    /// "candied": makes another purchase.
    Distinct,
    /// "florets": follows any food, and is still that food.
    Piece,
    /// "fillets": the same, after meat or fish.
    Cut,
    /// "leaves": the same, after herbs or greens. Lime leaves are no limes.
    Greenery,
    /// "milk": names a use, so that hemp milk need have no milk in it.
    Swappable,
}

/// A word that says how a food has been preserved or processed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Form {
    #[strum(to_string = "canned", serialize = "tinned", serialize = "jarred")]
    Canned,
    #[strum(to_string = "dried", serialize = "dry", serialize = "dehydrated")]
    Dried,
    #[strum(to_string = "frozen", serialize = "fresh frozen")]
    Frozen,
    #[strum(to_string = "ground", serialize = "milled", serialize = "mince")]
    Ground,
    #[strum(to_string = "powdered", serialize = "powder", serialize = "granule")]
    Powdered,
    #[strum(to_string = "pickled", serialize = "brined")]
    Pickled,
    Smoked,
    #[strum(
        to_string = "cooked",
        serialize = "precooked",
        serialize = "boiled",
        serialize = "steamed",
        serialize = "grilled",
        serialize = "poached",
        serialize = "baked",
        serialize = "fried",
        serialize = "pan fried",
        serialize = "sauteed",
        serialize = "scrambled",
        serialize = "browned",
        serialize = "caramelized",
        serialize = "caramelised",
        serialize = "charred",
        serialize = "brewed"
    )]
    Cooked,
}

/// "Gluten-free" or "vegan".
#[derive(Debug, Deserialize)]
pub struct Claim {
    words: String,
    /// The allergens and foods that it rules out.
    without: String,
    /// The allergens that often replace them, as soy and nuts do milk.
    instead: String,
}

impl Claim {
    pub fn name(&self) -> &str {
        self.words.split('|').next().unwrap_or_default()
    }

    pub fn without(&self) -> impl Iterator<Item = &str> {
        self.without.split('|')
    }

    pub fn instead(&self) -> impl Iterator<Item = &str> {
        self.instead.split_terminator('|')
    }
}

static WORDS: LazyLock<Option<fst::Map<&[u8]>>> = LazyLock::new(|| {
    fst::Map::new(include_bytes!(concat!(env!("OUT_DIR"), "/words.fst")).as_slice()).ok()
});

static CLAIMS: LazyLock<Vec<Claim>> =
    LazyLock::new(|| super::data_rows(include_str!("data/claims.csv")).collect());

static CLAIMS_BY_PHRASE: LazyLock<FxHashMap<String, &Claim>> = LazyLock::new(|| {
    let mut claims = FxHashMap::default();
    for claim in &*CLAIMS {
        claims.extend(
            claim
                .words
                .split('|')
                .map(|term| (text::phrase(term), claim)),
        );
    }
    claims
});

/// For a word as it was written.
pub fn has_role(word: &str, role: Role) -> bool {
    has_any_role(&text::phrase(word), &[role])
}

/// `phrase` as [`text::phrase`] gives it.
pub fn has_any_role(phrase: &str, roles: &[Role]) -> bool {
    let rows = WORDS
        .as_ref()
        .and_then(|words| words.get(phrase))
        .unwrap_or(0);
    roles.iter().any(|role| rows >> (*role as u32) & 1 == 1)
}

pub fn claim(phrase: &str) -> Option<&'static Claim> {
    CLAIMS_BY_PHRASE.get(phrase).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::foods::{allergy::Allergen, table};

    #[test]
    fn the_data_files_are_whole() {
        let words = include_str!("data/words.csv");
        let rows: Vec<(Role, String)> = crate::foods::data_rows(words).collect();
        assert_eq!(rows.len(), words.lines().count() - 1);
        for (role, terms) in rows {
            for term in terms.split('|') {
                assert!(
                    has_role(term, role) && text::words(term).len() <= TERM_WORDS,
                    "{term}"
                );
            }
        }
        assert_eq!(
            CLAIMS.len(),
            include_str!("data/claims.csv").lines().count() - 1
        );
        for term in CLAIMS_BY_PHRASE.keys() {
            assert!(term.split(' ').count() <= TERM_WORDS, "{term}");
        }
        for claim in &*CLAIMS {
            for name in claim.without().chain(claim.instead()) {
                let is_known = name.parse::<Allergen>().is_ok() || table::named(name).is_some();
                assert!(is_known || name == "lactose", "{name}");
            }
        }
    }
}
