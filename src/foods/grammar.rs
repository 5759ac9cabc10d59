//! Finds the food in a name by its grammar.
//!
//! In English the last noun says what a thing is, and the words before it say which one: chicken
//! stock is stock. So a name is read from its end. Words after the noun, as in "thyme leaves" or
//! "tuna in oil", are set aside. The head is then the longest name in the table that ends with the
//! noun and takes some of the words before it, in order: "dried wild thyme" finds dried thyme.
//! Every word left over is a modifier, which the vocabulary sorts by whether it changes the
//! purchase. `food.rs` draws the conclusions for shopping, and `contents.rs` for allergies.

use super::{
    table::{self, Facts},
    unit::{Dimension, Unit},
    vocabulary::{self, Claim, Form, Role, TERM_WORDS, has_any_role},
};
use crate::values::text;

/// How many of the words before the noun may be part of the head. Each doubles the look-ups.
const HEAD_WORDS_BEFORE_NOUN: usize = 5;
/// Of a row's names, the first few are those that other rows are named after.
const NAMES_TRIED: usize = 3;
/// A longer text is a sentence, and no food's name.
const NAME_WORDS: usize = 16;

const DENIALS: [&str; 2] = ["not", "non"];

#[derive(Clone, Debug)]
pub struct Word {
    pub stem: String,
    is_capitalized: bool,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// It makes no difference to what is bought.
    Neutral,
    Sort,
    Form(Form),
    Claim(&'static Claim),
    /// Another food, as in "duck eggs".
    Food(Facts),
    /// It makes another purchase, and adds nothing that anyone is allergic to.
    Distinct,
    /// Unknown, but written as a brand is, before a food that has no kinds to confuse.
    LikelyBrand,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Modifier {
    pub phrase: String,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub head: Option<Facts>,
    /// The head's last word, as it was given.
    pub noun: String,
    pub modifiers: Vec<Modifier>,
    /// The foods that it comes in or with, as in "tuna in olive oil".
    pub served_with: Vec<Modifier>,
    /// What "each" counts when the name says so: two "garlic cloves" are two cloves of garlic.
    pub counted_in: Option<Unit>,
}

pub fn words_of(name: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for written in name.split(text::is_word_break) {
        let is_capitalized = written.starts_with(char::is_uppercase);
        for stem in text::words(written) {
            // Some sites end a line with an invisible separator, or an emoji.
            let stem = stem.trim_matches(|c: char| !c.is_alphanumeric());
            if !stem.is_empty() {
                words.push(Word {
                    stem: stem.to_owned(),
                    is_capitalized,
                });
            }
        }
    }
    words
}

fn phrase_of(words: &[Word]) -> String {
    let stems: Vec<&str> = words.iter().map(|word| word.stem.as_str()).collect();
    stems.join(" ")
}

/// What a term of the vocabulary means beside `head`.
fn meaning_of(phrase: &str, head: Option<Facts>) -> Option<Meaning> {
    use Role::*;
    if let Some(claim) = vocabulary::claim(phrase) {
        return Some(Meaning::Claim(claim));
    }
    if let Ok(form) = phrase.parse() {
        return Some(Meaning::Form(form));
    }
    let is_vague = head.is_none_or(|head| head.own_allergens().any(|(name, _)| name == "any"));
    let is_produce = head.is_some_and(|head| head.aisle() == "produce");
    let is_number = phrase.starts_with(|c: char| c.is_ascii_digit());
    // Orange is a colour before a carrot, and a fruit before a marmalade.
    if has_any_role(phrase, &[Sort]) && (is_produce || phrase != "orange") {
        Some(Meaning::Sort)
    } else if has_any_role(phrase, &[Distinct]) || (has_any_role(phrase, &[Origin]) && is_vague) {
        Some(Meaning::Distinct)
    } else if is_number
        || has_any_role(
            phrase,
            &[Size, Prep, Manner, Filler, Brand, Neutral, Origin],
        )
    {
        Some(Meaning::Neutral)
    } else {
        None
    }
}

/// The longest term or food that `words` begin with, and how many words it has.
fn first_modifier(words: &[Word], head: Option<Facts>) -> Option<(Modifier, usize)> {
    for length in (1..=words.len().min(TERM_WORDS + 1)).rev() {
        let phrase = phrase_of(words.get(..length)?);
        let is_one_word_or_term = length == 1 || !phrase.starts_with(|c: char| c.is_ascii_digit());
        let term = is_one_word_or_term
            .then(|| meaning_of(&phrase, head))
            .flatten();
        if let Some(meaning) = term.or_else(|| table::lookup(&phrase).map(Meaning::Food)) {
            return Some((Modifier { phrase, meaning }, length));
        }
    }
    let word = words.first()?;
    let could_be_a_kind = head.is_none_or(Facts::has_distinct_kinds);
    let meaning = if word.is_capitalized && !could_be_a_kind {
        Meaning::LikelyBrand
    } else {
        Meaning::Unknown
    };
    let phrase = word.stem.clone();
    Some((Modifier { phrase, meaning }, 1))
}

/// Reads words from the start, with no regard to grammar.
pub fn modifiers_in(mut words: &[Word], head: Option<Facts>) -> Vec<Modifier> {
    let mut modifiers: Vec<Modifier> = Vec::new();
    while let Some((modifier, length)) = first_modifier(words, head) {
        modifiers.push(modifier);
        words = words.get(length..).unwrap_or_default();
    }
    modifiers
}

/// "Egg and dairy free" is free of both. `before` ends where the second claim begins. With no "and",
/// as in "almond milk gluten free", only a word that is no food can share it.
fn shared_claim(before: &[Word]) -> Option<&'static Claim> {
    let word = match before {
        [.., word, and] if and.stem == "and" => word,
        [.., word] if matches!(word.stem.as_str(), "gluten" | "dairy" | "lactose") => word,
        _ => return None,
    };
    vocabulary::claim(&format!("{} free", word.stem))
}

/// Every claim that the words make, whether or not it is part of a row's name.
pub fn claims_in(words: &[Word]) -> Vec<&'static Claim> {
    let mut claims = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let is_denied = start > 0
            && words
                .get(start - 1)
                .is_some_and(|word| DENIALS.contains(&word.stem.as_str()));
        let mut lengths = (1..=TERM_WORDS).rev();
        let found = lengths.find_map(|length| {
            let claim = vocabulary::claim(&phrase_of(words.get(start..start + length)?))?;
            Some((claim, length))
        });
        if let Some((claim, _)) = found.filter(|_| !is_denied) {
            claims.push(claim);
            claims.extend(shared_claim(words.get(..start).unwrap_or_default()));
        }
        start += found.map_or(1, |(_, length)| length);
    }
    claims
}

/// The positions of words that belong to a term of several words, such as "gluten free" or "cage
/// free". Those are never part of a head, unless the table has the whole name.
fn positions_in_terms(words: &[Word]) -> Vec<usize> {
    let mut positions = Vec::new();
    for length in 2..=TERM_WORDS {
        for (start, run) in words.windows(length).enumerate() {
            let phrase = phrase_of(run);
            if vocabulary::claim(&phrase).is_some() || has_any_role(&phrase, &[Role::Brand]) {
                positions.extend(start..start + length);
            }
        }
    }
    positions
}

/// Every name in the table that ends with the last word, each with the words that it leaves.
fn possible_heads(words: &[Word]) -> Vec<(Facts, Vec<Word>)> {
    if let Some(facts) = table::lookup(&phrase_of(words)) {
        return vec![(facts, Vec::new())];
    }
    // "Garlic chili paste" is chili garlic paste.
    if let [first, second, noun] = words
        && let Some(facts) = table::lookup(&format!("{} {} {}", second.stem, first.stem, noun.stem))
    {
        return vec![(facts, Vec::new())];
    }
    let mut heads = Vec::new();
    let in_terms = positions_in_terms(words);
    let Some((noun, before)) = words
        .split_last()
        .filter(|(_, before)| !in_terms.contains(&before.len()))
    else {
        return heads;
    };
    // Nearest to the noun first, so that of two equal heads the closer is found first.
    let candidates: Vec<usize> = (0..before.len())
        .rev()
        .filter(|position| !in_terms.contains(position))
        .take(HEAD_WORDS_BEFORE_NOUN)
        .collect();
    // Each bit of `choice` says whether one of the candidates is taken.
    for choice in 0_u32..1 << candidates.len() {
        let is_taken = |position: usize| {
            let bit = candidates.iter().position(|own| *own == position);
            bit.is_some_and(|bit| choice >> bit & 1 == 1)
        };
        let mut phrase = String::new();
        for (_, word) in before.iter().enumerate().filter(|(at, _)| is_taken(*at)) {
            phrase.push_str(&word.stem);
            phrase.push(' ');
        }
        phrase.push_str(&noun.stem);
        if let Some(facts) = table::lookup(&phrase) {
            let left = before.iter().enumerate().filter(|(at, _)| !is_taken(*at));
            heads.push((facts, left.map(|(_, word)| word.clone()).collect()));
        }
    }
    heads
}

fn counted_unit(word: &str, of: Facts) -> Option<Unit> {
    let (unit, _) = Unit::known(word)?;
    let is_counted = unit.dimension() == Dimension::Count && !unit.is_each();
    (is_counted && of.grams_in(unit.as_str()).is_some()).then_some(unit)
}

/// Whether `word` after a food only says what shape it comes in.
fn is_piece_of(word: &str, food: Facts) -> bool {
    let is_green = ["herbs", "dried herbs", "leafy greens"]
        .iter()
        .any(|general| food.is_a(general));
    has_any_role(word, &[Role::Piece])
        || (has_any_role(word, &[Role::Cut]) && matches!(food.aisle(), "meat" | "fish"))
        || (has_any_role(word, &[Role::Greenery]) && is_green)
        || counted_unit(word, food).is_some()
}

/// The row that a modifier and the head name together, perhaps in other words than were given:
/// "tinned peaches" are canned peaches, and "Velveeta cheese" is Velveeta.
fn joined(modifier: &Modifier, head: Facts) -> Option<Facts> {
    let pattern = match &modifier.meaning {
        Meaning::Food(other) if other.is_kind_of(head) => return Some(*other),
        Meaning::Food(other) if head.is_kind_of(*other) => return Some(head),
        Meaning::Food(other) if head.is_always_made_from(other.general().0) => return Some(head),
        Meaning::Form(Form::Powdered) => "* powder".to_owned(),
        // Fried chicken has more in it than cooked chicken has.
        Meaning::Form(form) if modifier.phrase != "fried" => format!("{form} *"),
        Meaning::Claim(claim) => format!("{} *", claim.name()),
        Meaning::Neutral | Meaning::LikelyBrand if modifier.phrase != "fresh" => return None,
        _ => format!("{} *", modifier.phrase),
    };
    let mut names = head.names().take(NAMES_TRIED);
    names.find_map(|name| table::named(&pattern.replace('*', name)))
}

/// Words such as "Farms" end a brand's name, and so do two capitals before a noun that has none.
fn mark_brands(modifiers: &mut [Modifier], left: &[Word], noun: &Word) {
    let capitals = left.iter().take_while(|word| word.is_capitalized).count();
    let is_ending = |word: &Word| has_any_role(&word.stem, &[Role::BrandEnding]);
    let ending = left.iter().take(capitals).rposition(is_ending);
    let mut brand_words = match ending {
        _ if capitals >= 2 && !noun.is_capitalized => capitals,
        Some(at) if at > 0 => at + 1,
        _ => 0,
    };
    let has_unknown = modifiers
        .iter()
        .take(brand_words)
        .any(|one| matches!(one.meaning, Meaning::Unknown | Meaning::LikelyBrand));
    for modifier in modifiers {
        let Some(rest) = brand_words.checked_sub(modifier.phrase.split(' ').count()) else {
            return;
        };
        brand_words = rest;
        if has_unknown && matches!(modifier.meaning, Meaning::Unknown | Meaning::Sort) {
            modifier.meaning = Meaning::LikelyBrand;
        }
    }
}

fn with_head(noun: &Word, mut head: Facts, left: &[Word]) -> Parsed {
    let mut given = modifiers_in(left, Some(head));
    mark_brands(&mut given, left, noun);
    let mut modifiers = Vec::new();
    for modifier in given.into_iter().rev() {
        match joined(&modifier, head) {
            Some(together) => head = together,
            None => modifiers.insert(0, modifier),
        }
    }
    Parsed {
        head: Some(head),
        noun: noun.stem.clone(),
        modifiers,
        ..Parsed::default()
    }
}

/// How far the modifiers take a name from its head. The best reading leaves the least unexplained.
fn changes(parsed: &Parsed) -> usize {
    let weight = |modifier: &Modifier| match modifier.meaning {
        Meaning::Neutral => 0,
        Meaning::Sort | Meaning::Form(_) | Meaning::Claim(_) => 2,
        Meaning::Food(_) | Meaning::Distinct | Meaning::LikelyBrand | Meaning::Unknown => 3,
    };
    parsed.modifiers.iter().map(weight).sum()
}

/// A name with nothing after its noun but perhaps words for pieces: "chicken breast fillet strips".
fn parse_noun_phrase(words: &[Word]) -> Option<Parsed> {
    let (last, before) = words.split_last()?;
    let heads = possible_heads(words).into_iter();
    let readings = heads.map(|(head, left)| (with_head(last, head, &left), left.len()));
    let best = readings.min_by_key(|(parsed, words_left)| (changes(parsed), *words_left));
    let whole = best.map(|(parsed, _)| parsed);
    let could_be_a_piece = has_any_role(&last.stem, &[Role::Piece, Role::Cut, Role::Greenery])
        || Unit::known(&last.stem).is_some();
    let in_pieces = could_be_a_piece
        .then(|| parse_noun_phrase(before))
        .flatten()
        .filter(|parsed| {
            parsed
                .head
                .is_some_and(|head| is_piece_of(&last.stem, head))
        });
    let Some(mut in_pieces) = in_pieces else {
        return whole;
    };
    // "Garlic cloves" are better read as garlic than as a kind of clove, and "cinnamon sticks" have
    // a row of their own.
    match whole {
        Some(whole) if whole.head != in_pieces.head && changes(&whole) <= changes(&in_pieces) => {
            Some(whole)
        }
        _ => {
            in_pieces.counted_in = counted_unit(&last.stem, in_pieces.head?);
            Some(in_pieces)
        }
    }
}

/// Also for a name that ends in its modifiers, as labels and tills write them: "milk skim", "beet
/// powder", "pasta gluten free".
fn parse_in_any_order(words: &[Word]) -> Option<Parsed> {
    if let Some(parsed) = parse_noun_phrase(words) {
        return Some(parsed);
    }
    for end in (1..words.len()).rev() {
        let (name, after) = words.split_at(end);
        let is_term =
            |modifier: &Modifier| !matches!(modifier.meaning, Meaning::Food(_) | Meaning::Unknown);
        if !modifiers_in(after, None).iter().all(is_term) {
            continue;
        }
        if let Some(parsed) = parse_noun_phrase(&[after, name].concat()) {
            return Some(parsed);
        }
    }
    None
}

fn split_at_word<'a>(words: &'a [Word], wanted: &[&str]) -> Option<(&'a [Word], &'a [Word])> {
    let is_wanted = |at: &usize| {
        let stem = |at: usize| words.get(at).map_or("", |word| word.stem.as_str());
        wanted.contains(&stem(*at)) && stem(at - 1) != "bone"
    };
    let at = (1..words.len().saturating_sub(1)).find(is_wanted)?;
    Some((words.get(..at)?, words.get(at + 1..)?))
}

fn parse_words(words: &[Word]) -> Option<Parsed> {
    // Most names are a row's own. One that ends in a unit, as "garlic cloves" does, says more.
    if let Some(last) = words.last()
        && let Some(head) = table::lookup(&phrase_of(words))
        && (words.len() == 1 || head.grams_in(&last.stem).is_none())
    {
        return Some(with_head(last, head, &[]));
    }
    let whole = parse_in_any_order(words);
    if whole.as_ref().is_some_and(|whole| changes(whole) == 0) {
        return whole;
    }
    if let Some((name, after)) = split_at_word(words, &["in", "with"])
        && let Some(parsed) = parse_words(name)
    {
        let served_with = modifiers_in(after, None);
        return Some(Parsed {
            served_with,
            ..parsed
        });
    }
    // "Fillets of salmon" are salmon fillets.
    if let Some((part, of)) = split_at_word(words, &["of"])
        && let Some((noun, before)) = part.split_last()
        && let Some(turned) = parse_noun_phrase(&[before, of, std::slice::from_ref(noun)].concat())
        && changes(&turned) == 0
    {
        return Some(turned);
    }
    whole
}

pub fn parse(name: &str) -> Parsed {
    let is_peppers = |words: &[Word]| {
        words.last().is_some_and(|last| last.stem == "pepper") && name.ends_with(['s', 'S'])
    };
    let mut words = words_of(name);
    let mut parsed = None;
    if words.len() <= NAME_WORDS {
        parsed = parse_words(&words);
    }
    // Pepper is a spice, and peppers are vegetables.
    let is_spice = |parsed: &Parsed| parsed.head == table::lookup("pepper");
    if is_peppers(&words) && parsed.as_ref().is_some_and(is_spice) {
        words.pop();
        words.extend(words_of("bell pepper"));
        parsed = parse_words(&words);
    }
    parsed.unwrap_or_else(|| Parsed {
        modifiers: modifiers_in(&words, None),
        ..Parsed::default()
    })
}
