//! What a name means for shopping: which purchase it is, what else will do for it, and where it is
//! sold. A name that is not in the table is still a food. It takes the aisle of its head noun if it
//! has one, and only its own name covers it.

use std::{collections::BTreeMap, iter, sync::LazyLock};

use super::{
    grammar::{self, Meaning, Parsed},
    table::{self, AISLES, Facts, StandsIn},
    unit::{Measures, Unit},
    vocabulary::Form,
};
use crate::values::{Quantity, limits, text};

/// Enough for the pantry and the recipes of a household at its limits.
const NAMES_REMEMBERED: usize = 8_192;

#[derive(Clone, Debug)]
pub struct Food {
    /// Equal for names of the same thing: scallions and spring onions. One pantry item, one list
    /// line.
    pub identity: String,
    /// Equal for every sort of one food: butter, salted butter and unsalted butter.
    pub family: String,
    /// What sets it apart in its family, in order: "unsalted butter", or "red".
    pub sorts: Vec<String>,
    /// Its row, if the name means that very food.
    pub facts: Option<Facts>,
    /// The row of its head noun. An unknown cheese has the row of cheese here, and no `facts`.
    pub head: Option<Facts>,
    /// The row whose weights, shelf life and nutrients serve for it.
    pub figures: Option<Facts>,
    /// How it differs from its head, if that is all: frozen broccoli, cooked barley.
    pub form: Option<Form>,
    pub aisle: &'static str,
    /// What "each" counts when the name says so: two "garlic cloves" are two cloves of garlic.
    pub counted_in: Option<Unit>,
}

/// Whether a food is sold in this form anyway, as black beans are in cans.
fn is_implied(form: Form, head: Facts) -> bool {
    let aisle = head.aisle();
    let is_named = head.names().any(|name| name.contains(&form.to_string()));
    is_named
        || match form {
            Form::Canned | Form::Pickled => matches!(aisle, "cans and jars" | "oils and sauces"),
            Form::Dried => {
                matches!(aisle, "dry goods" | "spices" | "baking") || head.is_a("alcohol")
            }
            Form::Ground | Form::Powdered => matches!(aisle, "spices" | "baking"),
            // Frozen prawns and frozen bread are simply thawed. Fruit and vegetables change.
            Form::Frozen => aisle != "produce",
            Form::Cooked => matches!(aisle, "cans and jars" | "frozen" | "bakery"),
            Form::Smoked => false,
        }
}

/// Where a food is sold in another form, and the row that is most like it.
fn processed(form: Form, head: Facts) -> (&'static str, Option<Facts>) {
    let is_produce = head.aisle() == "produce";
    let is_seasoning = head.is_a("herbs") || head.is_a("chili") || head.is_a("citrus");
    match form {
        Form::Frozen => ("frozen", Some(head)),
        Form::Canned => ("cans and jars", table::named("canned food")),
        Form::Pickled => ("cans and jars", table::named("pickles")),
        Form::Dried if is_seasoning => ("spices", table::named("dried herbs")),
        Form::Dried if head.is_a("legumes") => ("dry goods", table::named("legumes")),
        Form::Dried => ("dry goods", table::named("dried fruit")),
        Form::Ground | Form::Powdered if is_produce => ("spices", table::named("spices")),
        Form::Powdered => ("baking", table::named("spices")),
        Form::Ground | Form::Smoked | Form::Cooked => (head.aisle(), Some(head)),
    }
}

impl Food {
    pub(super) fn named(name: &str) -> Self {
        // Every request reads the same few thousand names, and an odd one takes many look-ups.
        static READ: LazyLock<quick_cache::sync::Cache<String, Food>> =
            LazyLock::new(|| quick_cache::sync::Cache::new(NAMES_REMEMBERED));
        // The same whether or not it is remembered, which differs from one instance to the next.
        crate::values::work::spend(1 + name.len() / 20);
        if let Some(food) = READ.get(name) {
            return food;
        }
        let food = Self::read(name);
        if name.len() <= limits::NAME_CHARS {
            READ.insert(name.to_owned(), food.clone());
        }
        food
    }

    fn read(name: &str) -> Self {
        let parsed = grammar::parse(name);
        let Some(head) = parsed.head else {
            return Self::unknown(name, &parsed);
        };
        let (general, sorts) = head.general();
        let is_rows_own_name = table::named(name) == Some(head) || text::key(name) == text::PEPPERS;
        let mut food = Self {
            identity: text::key(if is_rows_own_name { head.name() } else { name }),
            family: text::key(general.name()),
            sorts,
            facts: Some(head),
            head: Some(head),
            figures: Some(head),
            form: None,
            aisle: head.aisle(),
            counted_in: parsed.counted_in.clone(),
        };
        food.modify(head, &parsed);
        food
    }

    fn unknown(name: &str, parsed: &Parsed) -> Self {
        let mut aisle = "other";
        let mut telling = Vec::new();
        for modifier in &parsed.modifiers {
            match modifier.meaning {
                Meaning::Neutral => continue,
                // A guess at the aisle costs little: fig leaves are sought near the figs.
                Meaning::Food(facts) if aisle == "other" && facts.aisle() != "tap" => {
                    aisle = facts.aisle()
                }
                Meaning::Form(Form::Frozen) => aisle = "frozen",
                Meaning::Form(Form::Canned | Form::Pickled) => aisle = "cans and jars",
                Meaning::Form(Form::Powdered) => aisle = "spices",
                _ => {}
            }
            telling.push(modifier.phrase.as_str());
        }
        let identity = text::key(name);
        Self {
            family: if telling.is_empty() {
                identity.clone()
            } else {
                telling.join(" ")
            },
            identity,
            sorts: Vec::new(),
            facts: None,
            head: None,
            figures: None,
            form: None,
            aisle,
            counted_in: None,
        }
    }

    /// Applies the words around the head.
    fn modify(&mut self, head: Facts, parsed: &Parsed) {
        let mut differences = Vec::new();
        let mut form = None;
        for modifier in &parsed.modifiers {
            match modifier.meaning {
                // Corn and peas are canned or frozen unless a recipe says otherwise.
                Meaning::Neutral
                    if modifier.phrase == "fresh"
                        && matches!(head.aisle(), "cans and jars" | "frozen")
                        && head.is_a("vegetables") =>
                {
                    self.aisle = "produce";
                }
                Meaning::Neutral | Meaning::LikelyBrand => {}
                Meaning::Sort => self.sorts.push(modifier.phrase.clone()),
                Meaning::Form(Form::Frozen) if is_implied(Form::Frozen, head) => {
                    self.aisle = "frozen"
                }
                Meaning::Form(given) if is_implied(given, head) => {}
                Meaning::Form(given) => {
                    (self.aisle, self.figures) = processed(given, head);
                    differences.push(given.to_string());
                    form = Some(given);
                }
                Meaning::Claim(claim) => differences.push(claim.name().to_owned()),
                Meaning::Food(other) => differences.push(text::key(other.name())),
                Meaning::Distinct | Meaning::Unknown => differences.push(modifier.phrase.clone()),
            }
        }
        // What a food is packed in does not change it, unlike what is mixed into it.
        for modifier in &parsed.served_with {
            let is_packing = |other: Facts| {
                other.aisle() == "tap"
                    || ["oil", "juice", "syrup", "herbs"]
                        .iter()
                        .any(|a| other.is_a(a))
            };
            match modifier.meaning {
                Meaning::Food(other) if !is_packing(other) && other != head => {
                    differences.push(text::key(other.name()));
                }
                _ => {}
            }
        }
        self.sorts.sort();
        if differences.is_empty() {
            return;
        }
        if differences.len() == 1 {
            self.form = form;
        }
        differences.sort();
        differences.dedup();
        self.family = format!("{} {}", differences.join(" "), self.family);
        self.facts = None;
        // Rose water does not come from the tap.
        if self.aisle == "tap" {
            self.aisle = "snacks and drinks";
        }
    }

    /// Whether one will do for the other. Plain "butter" goes with either sort, but the sorts not
    /// with each other.
    pub fn suits(&self, other: &Self) -> bool {
        let includes = |one: &Self, other: &Self| other.sorts.iter().all(|s| one.sorts.contains(s));
        self.family == other.family && (includes(self, other) || includes(other, self))
    }

    /// The families of the more general foods that it will do for: cheese for cheddar, and broccoli
    /// for frozen broccoli.
    pub fn stands_in_for(&self) -> Vec<String> {
        let mut families = Vec::new();
        let is_frozen = self.form == Some(Form::Frozen);
        let Some(head) = self.head.filter(|_| self.facts.is_some() || is_frozen) else {
            return families;
        };
        let wider = iter::successors(Some(head.general().0), |row| {
            let parent = row.parents().next()?;
            (row.stands_in() == StandsIn::Upward).then(|| parent.general().0)
        });
        families.extend(wider.map(|row| text::key(row.name())));
        families.retain(|family| *family != self.family);
        families
    }

    /// What its whole family is called: salt, for kosher salt.
    pub fn general_name(&self) -> Option<&'static str> {
        Some(self.facts?.general().0.name())
    }

    /// Whether `plain` names this food with fewer words, as "eggs" does "large free-range eggs".
    pub fn is_described_by(&self, plain: &Self) -> bool {
        let without_extras = match self.facts {
            Some(facts) => text::key(facts.name()),
            None => self.family.clone(),
        };
        self.identity == plain.identity || without_extras == plain.identity
    }

    /// In a counted unit, or in a US cup.
    pub fn grams_in(&self, unit: &str) -> Option<Quantity> {
        self.figures?.grams_in(unit)
    }

    /// How long it keeps where it is usually kept. A fresh food with no figure of its own must still age.
    pub fn days(&self) -> Option<u16> {
        let own = self.figures.and_then(|figures| figures.keeps().next());
        own.map(|(_, days)| days).or(match self.aisle {
            "meat" | "fish" => Some(3),
            "produce" | "dairy" | "chilled" | "bakery" => Some(7),
            _ => None,
        })
    }

    /// Its aisle's place on a walk through the shop.
    pub fn aisle_rank(&self) -> usize {
        let rank = AISLES.iter().position(|aisle| *aisle == self.aisle);
        rank.unwrap_or(AISLES.len())
    }

    pub fn is_on_tap(&self) -> bool {
        self.aisle == "tap"
    }
}

/// What a household has told Steward about one food.
#[derive(Clone)]
pub struct Correction {
    pub name: String,
    pub contains: Vec<String>,
    pub aisle: Option<&'static str>,
    pub never_buy: bool,
}

/// The built-in knowledge together with a household's own.
#[derive(Default)]
pub struct Foods {
    aliases: BTreeMap<String, String>,
    pub(super) corrections: Vec<(Food, Correction)>,
    pub measures: Measures,
}

impl Foods {
    /// Each alias is a name and what it means.
    pub fn new(
        aliases: impl Iterator<Item = (String, String)>,
        corrections: impl Iterator<Item = Correction>,
        measures: Measures,
    ) -> Self {
        let aliases = aliases.map(|(name, means)| (text::key(&name), means));
        let corrections = corrections.map(|correction| (Food::named(&correction.name), correction));
        Self {
            aliases: aliases.collect(),
            corrections: corrections.collect(),
            measures,
        }
    }

    pub fn meaning<'a>(&'a self, name: &'a str) -> &'a str {
        if self.aliases.is_empty() {
            return name;
        }
        self.aliases
            .get(&text::key(name))
            .map_or(name, String::as_str)
    }

    fn corrections_of<'a>(&'a self, food: &'a Food) -> impl Iterator<Item = &'a Correction> {
        let corrections = self.corrections.iter();
        corrections
            .filter(|(corrected, _)| {
                corrected.family == food.family && food.is_described_by(corrected)
            })
            .map(|(_, correction)| correction)
    }

    pub fn food(&self, name: &str) -> Food {
        let food = Food::named(self.meaning(name));
        let aisle = self.corrections_of(&food).find_map(|own| own.aisle);
        Food {
            aisle: aisle.unwrap_or(food.aisle),
            ..food
        }
    }

    /// Water, or what the household grows or has said that it never buys.
    pub fn is_never_bought(&self, food: &Food) -> bool {
        food.is_on_tap() || self.corrections_of(food).any(|own| own.never_buy)
    }

    /// "Salt and pepper" is two foods; "half and half" and "salt and vinegar crisps" are one each.
    pub fn parts_of(&self, name: &str) -> Vec<String> {
        let halves = name.split_once(" and ").or_else(|| name.split_once(" & "));
        let Some((one, other)) = halves else {
            return vec![name.to_owned()];
        };
        let is_known = |name: &str| {
            let food = self.food(name);
            food.facts.is_some() || food.form.is_some()
        };
        let mut parts = self.parts_of(other);
        if is_known(name) || !is_known(one) || !parts.iter().all(|part| is_known(part)) {
            return vec![name.to_owned()];
        }
        parts.insert(0, one.to_owned());
        parts
    }

    /// The unit can say which food is meant: tomatoes by the can are not fresh ones, 1 pepper is no
    /// spice, and a sprig of oregano is not dried.
    pub fn sold_as(&self, name: &str, unit: &Unit) -> String {
        let is_another_food = |form: &str| {
            let other = Food::named(&format!("{form} {name}"));
            let own = self.food(name);
            other.head.is_some() && other.family != own.family && other.aisle != own.aisle
        };
        match unit.as_str() {
            "ear" if self.food(name).family == "corn" => "corn on the cob".into(),
            "each" if text::key(name) == "pepper" => "bell pepper".into(),
            "can" if !self.is_sold_in_cans(name) && is_another_food("canned") => {
                format!("canned {name}")
            }
            "sprig" | "bunch" | "handful" if is_another_food("fresh") => format!("fresh {name}"),
            _ => name.to_owned(),
        }
    }

    /// Beer and condensed milk come in cans, and nobody calls them canned.
    fn is_sold_in_cans(&self, name: &str) -> bool {
        !matches!(
            self.food(name).aisle,
            "produce" | "meat" | "fish" | "frozen" | "dry goods"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
        text.split([';', '\n'])
            .map(|pair| pair.trim().split_once(" = ").unwrap())
    }

    #[test]
    fn words_that_do_not_change_the_purchase_leave_a_food_itself() {
        for (one, other) in pairs(
            "scallions = Spring Onion; fresh flat-leaf parsley = parsley; large ripe tomatoes = tomato
            unsalted butter = butter; kosher salt = sea salt; garlic cloves = garlic
            creme fraiche = crème fraîche; organic zorblat = zorblat; cage-free eggs = eggs
            canned black beans = black beans; salmon filets = salmon; pork shoulder roast = pork shoulder
            dried thyme leaves = dried thyme; Heinz ketchup = ketchup; Sunny Acres dates = dates
            good-quality extra-virgin olive oil = olive oil; fillets of salmon = salmon
            black pepper coarse ground = pepper; tuna in olive oil = canned tuna; Spanish brandy = brandy
            gluten-free plain flour = all-purpose flour gluten free; tinned peaches = canned peaches
            frozen raw prawns = shrimp; broccoli florets = broccoli; low-sodium soy sauce = soy sauce
            bone-in skin-on chicken thighs = chicken thighs; ripe peppers = bell pepper; 85% lean ground beef = beef mince",
        ) {
            assert!(Food::named(one).suits(&Food::named(other)), "{one}");
        }
    }

    #[test]
    fn words_that_change_the_purchase_make_another_food() {
        for (one, other) in pairs(
            "peanut butter = butter; garlic powder = garlic; cooked rice = rice; coconut milk = milk
            ground ginger = ginger; dried thyme = fresh thyme; cloves = garlic cloves; peppers = pepper
            unsalted butter = salted butter; egg whites = eggs; canned peaches = peaches
            dried mango = mango; frozen broccoli = broccoli; gluten-free flour = flour; beet powder = beets
            zorblat cheese = cheese; Zorblat flour = flour; zorblat cheese = blorp cheese; goose eggs = eggs
            lime leaves = limes; chicken stock = chicken; pickled carrots = carrots; vegan butter = butter
            dried black beans = black beans; black limes = limes; pasta with meatballs = pasta
            whole milk = skim milk; cheddar = cheese; smoked trout = trout; chocolate eggs = eggs",
        ) {
            assert!(!Food::named(one).suits(&Food::named(other)), "{one}");
        }
    }

    #[test]
    fn an_unknown_kind_of_a_known_food_gets_its_aisle() {
        for (name, aisle) in pairs(
            "zorblat cheese = dairy; smoky zorblat sauce = oils and sauces; canned lychees = cans and jars
            dried chervil = spices; frozen okra = frozen; beet powder = spices; gluten-free penne = dry goods
            zorblat = other; frozen zorblat = frozen; zorblat water = snacks and drinks; fresh corn = produce",
        ) {
            assert_eq!(Food::named(name).aisle, aisle, "{name}");
        }
        assert!(Food::named("dried kiwi").days() > Food::named("kiwi").days());
    }

    #[test]
    fn a_particular_food_stands_in_for_a_general_one_and_never_the_reverse() {
        let does_for = |stock: &str, need: &str| {
            let families = Food::named(stock).stands_in_for();
            families.contains(&Food::named(need).family)
        };
        assert!(does_for("mature cheddar", "cheese") && !does_for("cheese", "cheddar"));
        assert!(
            does_for("frozen broccoli", "broccoli") && !does_for("broccoli", "frozen broccoli")
        );
        assert!(!does_for("bacon", "pork") && !does_for("cream cheese", "cheese"));
    }
}
