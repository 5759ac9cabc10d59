//! One step of a recipe as its parts: each a stretch of one kind of work.

use std::sync::LazyLock;

use super::figures::{self, Temperature};
use crate::{
    foods::amounts,
    values::{speech, text},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Hands,
    /// At the hob, with a cook.
    Frying,
    /// On the hob, by itself.
    Simmering,
    Preheating,
    Baking,
    /// With a cook, since it is never left.
    Grilling,
    Appliance(&'static str),
    Waiting,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub text: String,
    /// In lower case, with no accents or asides.
    pub plain: String,
    pub work: Work,
    /// The sum of the times that it states, and of guesses at the work for which it states none.
    pub stated: f64,
    pub guessed: f64,
    pub temperature: Option<Temperature>,
}

struct Verbs {
    kind: &'static str,
    usual_minutes: f64,
    words: Vec<&'static str>,
}

/// The first row that a clause matches decides its kind.
static VERBS: LazyLock<Vec<Verbs>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut cells = line.split(',');
        Some(Verbs {
            kind: cells.next()?,
            usual_minutes: cells.next()?.parse().ok()?,
            words: cells.next()?.split('|').collect(),
        })
    };
    include_str!("verbs.csv").lines().filter_map(row).collect()
});

const HEADING_CHARS: usize = 32;
const NAME_CHARS: usize = 64;
/// Shorter than this, a cook stays by the pan rather than starting something else.
const WORTH_LEAVING_MINUTES: f64 = 5.0;
/// After one of these, a verb is a noun or an adjective: "the rest", "over low heat", "a slice".
const DETERMINERS: [&str; 29] = [
    "serve",
    "still",
    "keep",
    "vent",
    "are",
    "the",
    "a",
    "an",
    "of",
    "low",
    "medium",
    "high",
    "medium-high",
    "medium-low",
    "moderate",
    "from",
    "off",
    "golden",
    "with",
    "each",
    "your",
    "sour",
    "heavy",
    "ice",
    "reduce",
    "on",
    "some",
    "no",
    "not",
];
const REMARKS: [&str; 23] = [
    "always",
    "note",
    "tip",
    "store",
    "storage",
    "to store",
    "to reheat",
    "to freeze",
    "leftover",
    "alternatively",
    "you can",
    "you could",
    "you may",
    "if you",
    "if using",
    "if the",
    "if it",
    "don't",
    "do not",
    "be careful",
    "this ",
    "feel free",
    "enjoy",
];

fn is_remark(plain: &str) -> bool {
    REMARKS.iter().any(|opening| plain.starts_with(opening))
}

/// It says how things are or will be, and asks for nothing.
fn is_description(plain: &str) -> bool {
    const SUBJECTS: [&str; 10] = [
        "it ",
        "it'",
        "they ",
        "that ",
        "the ",
        "you ",
        "this ",
        "there ",
        "at this point, they",
        "make sure",
    ];
    let first = plain.split(' ').next().unwrap_or_default();
    SUBJECTS.iter().any(|subject| plain.starts_with(subject))
        || (first.ends_with("ing")
            && (has(plain, "will") || has(plain, "helps"))
            && first != "bring")
}

/// Whether `words` stand in `plain` whole.
pub fn has(plain: &str, words: &str) -> bool {
    found_after(plain, words).next().is_some()
}

/// The word before each place where `words` stand whole.
fn found_after<'a>(plain: &'a str, words: &'a str) -> impl Iterator<Item = &'a str> {
    plain.match_indices(words).filter_map(|(at, _)| {
        let before = plain.get(..at)?;
        let after = plain.get(at + words.len()..)?;
        let is_whole =
            !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
        is_whole.then(|| before.trim_end().rsplit(' ').next().unwrap_or_default())
    })
}

fn without_asides(text: &str) -> String {
    let mut kept = String::new();
    let mut aside = String::new();
    let mut depth = 0_u32;
    for c in text.chars() {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => {
                depth -= 1;
                // "(about 5 minutes)" is the step's own time.
                let said = std::mem::take(&mut aside);
                kept.extend(
                    (said.len() < 28 && figures::minutes(&plain(&said)).is_some())
                        .then(|| format!(", {said}")),
                );
            }
            _ if depth > 0 => aside.push(c),
            _ => kept.push(c),
        }
    }
    text::squeeze(&kept).replace(" ,", ",").replace(" .", ".")
}

pub fn plain(text: &str) -> String {
    text::without_accents(&amounts::normalize(&text.replace(['º', '˚'], "°")).to_lowercase())
        .replace(['–', '—'], "-")
        .replace('’', "'")
}

fn clauses(step: &str) -> Vec<String> {
    const BREAKS: [&str; 12] = [
        ". ",
        "! ",
        "; ",
        ", and then ",
        ", then ",
        " and then ",
        " then ",
        ", and let ",
        " and let ",
        ", and serve",
        " and serve",
        " and bake",
    ];
    let heading = step
        .split_once(": ")
        .filter(|(heading, _)| heading.len() <= HEADING_CHARS && !is_remark(&plain(heading)));
    let step = heading.map_or(step, |(_, rest)| rest);
    let unabbreviated = ["tbsp", "tsp", "oz", "approx", "Tbsp", "lb"]
        .iter()
        .fold(without_asides(step), |text, short| {
            text.replace(&format!("{short}. "), &format!("{short} "))
        });
    let marked = BREAKS.iter().fold(unabbreviated, |text, mark| {
        let verb = mark
            .rsplit_once("and ")
            .map(|(_, verb)| verb)
            .filter(|verb| *verb != "then ")
            .unwrap_or_default();
        text.replace(mark, &format!("\n{verb}"))
    });
    marked
        .lines()
        .map(|clause| clause.trim_matches([' ', '.', ',', '!']).to_owned())
        .filter(|clause| !clause.is_empty())
        .collect()
}

/// What to do, without the reasons and the clock.
fn name_of(clause: &str) -> String {
    const LEADS: [&str; 8] = [
        "meanwhile",
        "in the meantime",
        "while ",
        "once ",
        "when ",
        "after ",
        "next,",
        "finally,",
    ];
    let lower = clause.to_ascii_lowercase();
    let after_lead = LEADS
        .iter()
        .find(|lead| lower.starts_with(*lead))
        .and_then(|lead| {
            clause
                .split_once(", ")
                .map(|(_, rest)| rest)
                .or(clause.get(lead.len()..).filter(|_| !lead.ends_with(' ')))
        });
    let main = after_lead.unwrap_or(clause).trim();
    let is_place = ["in a ", "in the ", "using ", "with a ", "on a ", "to a "]
        .iter()
        .any(|lead| main.to_ascii_lowercase().starts_with(lead));
    let main = main
        .split_once(", ")
        .filter(|(place, _)| {
            is_place
                && VERBS
                    .iter()
                    .flat_map(|verbs| &verbs.words)
                    .all(|verb| !has(place, verb))
        })
        .map_or(main, |(_, rest)| rest);
    let is_about_timing = |at: usize, mark: &str| {
        let rest = plain(main.get(at + mark.len()..).unwrap_or_default());
        at >= 4
            && match mark {
                " for " => {
                    figures::minutes(rest.split([',', '.']).next().unwrap_or_default()).is_some()
                }
                " over " => has(&rest, "heat") || has(&rest, "flame"),
                _ => true,
            }
    };
    let cut = |mark: &str| {
        main.match_indices(mark)
            .map(|(at, _)| at)
            .find(|at| is_about_timing(*at, mark))
    };
    let mut end = [
        " for ",
        ", or until ",
        " or until ",
        " until ",
        ", about ",
        " over ",
    ]
    .into_iter()
    .filter_map(cut)
    .min()
    .unwrap_or(main.len());
    // "Bake" alone would not tell two steps apart.
    if end < 12 {
        end = main.len();
    }
    // Half of a list would read as all of it, so a long name ends before the list gets going.
    let comma = main
        .match_indices(", ")
        .map(|(at, _)| at)
        .find(|at| (16..NAME_CHARS).contains(at));
    end = comma.filter(|_| end > NAME_CHARS).unwrap_or(end);
    for mark in [" with ", " in ", " and ", " "] {
        let room = main.floor_char_boundary(NAME_CHARS.min(end));
        end = main
            .get(..room)
            .and_then(|start| start.rfind(mark))
            .filter(|at| end > NAME_CHARS && *at >= 16)
            .unwrap_or(end);
    }
    speech::capitalized(&text::shorten(
        main.get(..end).unwrap_or(main).trim_end_matches([',', ':']),
        NAME_CHARS,
    ))
}

/// Reads a recipe's steps in order, since "cook for 10 minutes more" depends on where the food is.
#[derive(Default)]
pub struct Reader {
    heat: Option<Work>,
    /// The last time that a clause stated.
    last_minutes: f64,
}

impl Reader {
    pub fn put_food_in(&mut self, heat: Work) {
        self.heat = Some(heat);
    }

    /// The time in "After simmering for 20 minutes, add the cream" is that of the step before.
    fn own_minutes(&self, plain: &str) -> Option<f64> {
        let has_a_lead = ["after ", "once ", "when "]
            .iter()
            .any(|lead| plain.starts_with(lead));
        if !has_a_lead {
            return figures::minutes(plain);
        }
        let (lead, rest) = plain.split_once(", ").unwrap_or((plain, ""));
        let is_counted = figures::minutes(lead).is_some_and(|minutes| minutes <= self.last_minutes);
        figures::minutes(if is_counted { rest } else { plain })
    }

    fn work(&self, plain: &str, stated: Option<f64>) -> (Work, f64) {
        // "Until the cheese melts" and "while it cools" are not instructions.
        let main = plain
            .split_once(", ")
            .filter(|_| {
                ["while", "once", "when", "after"]
                    .iter()
                    .any(|lead| plain.starts_with(lead))
            })
            .map_or(plain, |(_, rest)| rest);
        let order = [" until ", " before ", " so that ", " so "]
            .iter()
            .fold(main, |kept, cue| kept.split(cue).next().unwrap_or(kept));
        let is_verb = |words: &&str| {
            found_after(
                if *words == "until al dente" {
                    main
                } else {
                    order
                },
                words,
            )
            .any(|before| words.contains(' ') || !DETERMINERS.contains(&before))
        };
        let is_noun = |words: &&str| {
            [
                "brown sugar",
                "brown rice",
                "stand mixer",
                "warm water",
                "cool water",
                "cream cheese",
                "grill pan",
            ]
            .iter()
            .any(|noun| noun.starts_with(*words) && has(order, noun))
        };
        let verbs = VERBS.iter().find(|verbs| {
            verbs
                .words
                .iter()
                .any(|words| is_verb(words) && !is_noun(words))
        });
        let (kind, usual) = verbs.map_or(("", 1.0), |verbs| (verbs.kind, verbs.usual_minutes));
        let is_about_oven = has(plain, "oven") && !has(plain, "dutch oven");
        let is_setting = [
            "heat", "set", "turn", "reduce", "lower", "increase", "raise",
        ]
        .iter()
        .any(|verb| has(order, verb))
            && figures::temperature(plain).is_some();
        let is_long = stated.is_some_and(|minutes| minutes >= WORTH_LEAVING_MINUTES);
        let is_left = stated.is_some_and(|minutes| minutes >= 3.0 * WORTH_LEAVING_MINUTES)
            || (is_long
                && ["cover", "covered", "lid", "occasionally"]
                    .iter()
                    .any(|cue| has(plain, cue)));
        let is_on_hob = ["pan", "skillet", "pot", "saucepan", "wok", "heat"]
            .iter()
            .any(|place| has(plain, place));
        match kind {
            _ if is_about_oven
                && stated.is_none()
                && (kind == "preheat"
                    || (is_setting && !has(order, "bake") && !has(order, "roast"))) =>
            {
                (Work::Preheating, 12.0)
            }
            "preheat"
                if figures::temperature(plain).is_some()
                    && !["oil", "fryer", "grill", "pan", "pot"]
                        .iter()
                        .any(|other| has(plain, other)) =>
            {
                (Work::Preheating, 12.0)
            }
            "preheat" if is_on_hob || has(plain, "oil") => (Work::Frying, 4.0),
            "preheat" => (Work::Hands, 3.0),
            "oven" | "broil" => (Work::Baking, usual),
            "air fryer" | "slow cooker" | "pressure cooker" | "microwave" if stated.is_some() => {
                (Work::Appliance(kind), usual)
            }
            "air fryer" | "slow cooker" | "pressure cooker" | "microwave" => (Work::Hands, 2.0),
            "grill" => (Work::Grilling, usual),
            "simmer" if stated.is_some() && !is_long || has(plain, "constantly") => {
                (Work::Frying, 4.0)
            }
            "simmer" if stated.is_none() && has(order, "bring") && !has(main, "al dente") => {
                (Work::Simmering, if has(plain, "water") { 8.0 } else { 4.0 })
            }
            "simmer" => (Work::Simmering, usual),
            "rest" | "chill" | "rise"
                if stated.is_none()
                    && ["while", "slightly", "briefly"]
                        .iter()
                        .any(|cue| has(plain, cue)) =>
            {
                (Work::Waiting, 5.0)
            }
            "rest" | "chill" | "rise" => (
                Work::Waiting,
                if has(plain, "completely") {
                    30.0
                } else {
                    usual
                },
            ),
            "fry" | ""
                if stated.is_some()
                    && !is_on_hob
                    && matches!(
                        self.heat,
                        Some(Work::Baking | Work::Appliance(_) | Work::Grilling)
                    )
                    && (kind == "fry" || is_long) =>
            {
                (self.heat.clone().unwrap_or(Work::Baking), usual)
            }
            "fry"
                if self.heat == Some(Work::Baking)
                    && !has(plain, "heat")
                    && (has(order, "flip") || !is_on_hob)
                    && stated.is_none() =>
            {
                (Work::Hands, 2.0)
            }
            "fry" if is_left && !has(plain, "constantly") && !has(plain, "side") => {
                (Work::Simmering, usual)
            }
            "fry" => (
                Work::Frying,
                if has(order, "heat") && !has(plain, "until") {
                    2.0
                } else {
                    usual
                },
            ),
            "" if is_left => (
                if self.heat.is_some() && is_on_hob {
                    Work::Simmering
                } else {
                    Work::Waiting
                },
                usual,
            ),
            _ if plain.starts_with("serve") => (Work::Hands, usual),
            _ if stated.is_some()
                && self.heat == Some(Work::Frying)
                && (kind.is_empty() || is_on_hob) =>
            {
                (Work::Frying, usual)
            }
            "" if matches!(self.heat, Some(Work::Frying | Work::Simmering))
                && ["to the pan", "to the skillet", "to the pot"]
                    .iter()
                    .any(|place| has(plain, place)) =>
            {
                (Work::Frying, usual)
            }
            _ => (Work::Hands, usual),
        }
    }

    pub fn parts(&mut self, step: &str) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for clause in clauses(step) {
            let plain = plain(&clause);
            let stated = self.own_minutes(&plain);
            self.last_minutes = stated.unwrap_or(self.last_minutes);
            let is_remark = is_remark(&plain);
            let is_about_last = is_description(&plain);
            if is_remark || is_about_last {
                if let Some(last) = parts.last_mut() {
                    // "This should take 5 minutes."
                    if let Some(minutes) = stated.filter(|_| is_about_last && last.stated == 0.0) {
                        (last.stated, last.guessed) = (minutes, 0.0);
                    }
                    last.text = format!("{}. {}", last.text, speech::capitalized(&clause));
                }
                if is_remark || !parts.is_empty() || stated.is_none() {
                    continue;
                }
            }
            let (work, usual) = self.work(&plain, stated);
            if !matches!(work, Work::Hands | Work::Waiting | Work::Preheating) {
                self.heat = Some(work.clone());
            }
            let temperature = figures::temperature(&plain)
                .filter(|_| matches!(work, Work::Preheating | Work::Baking));
            let name = name_of(&clause);
            let text = speech::capitalized(&clause);
            let part = Part {
                name,
                text,
                plain,
                work,
                stated: stated.unwrap_or(0.0),
                guessed: if stated.is_some() { 0.0 } else { usual },
                temperature,
            };
            if let Some(apart) = parts
                .last_mut()
                .map_or(Some(part.clone()), |last| last.absorb(part))
            {
                parts.push(apart);
            }
        }
        parts
    }
}

impl Part {
    pub fn is_hands_on(&self) -> bool {
        matches!(self.work, Work::Hands | Work::Frying | Work::Grilling)
    }

    /// A cook should not have to report every stir, so runs of work are one part. Gives `next` back
    /// if it is another.
    fn absorb(&mut self, next: Self) -> Option<Self> {
        let is_brief = |part: &Self| part.work == Work::Hands && part.stated + part.guessed <= 1.0;
        let is_new_strand = ["meanwhile", "in the meantime", "while "]
            .iter()
            .any(|lead| next.plain.starts_with(lead));
        let is_same_heat = self.work == next.work
            && (next.temperature.is_none() || next.temperature == self.temperature);
        match () {
            _ if is_new_strand
                || self.work == Work::Preheating
                || next.work == Work::Preheating =>
            {
                return Some(next);
            }
            _ if self.is_hands_on() && next.is_hands_on() => {
                if self.work == Work::Hands && next.work != Work::Hands {
                    self.work = next.work.clone();
                }
                // Several things in one breath are done together, and mostly within any time that
                // is stated.
                let guessed = self.guessed.max(next.guessed) + self.guessed.min(next.guessed) / 2.0;
                (self.stated, self.guessed) = (self.stated + next.stated, guessed);
            }
            // "Put it in the oven. Bake for 20 minutes."
            _ if is_same_heat
                && self.stated == 0.0
                && next.stated > 0.0
                && self.work != Work::Simmering =>
            {
                (self.name, self.stated, self.guessed) = (next.name.clone(), next.stated, 0.0);
            }
            _ if is_same_heat && next.stated == 0.0 && self.stated > 0.0 => {}
            _ if is_same_heat => {
                (self.stated, self.guessed) =
                    (self.stated + next.stated, self.guessed + next.guessed)
            }
            // "Add the corn and cover. Simmer for 10 minutes."
            _ if is_brief(self) && !self.plain.starts_with("meanwhile") => {
                (self.name, self.work, self.temperature) =
                    (next.name.clone(), next.work.clone(), next.temperature);
                (self.stated, self.guessed) = (next.stated, next.guessed);
            }
            _ => return Some(next),
        }
        (self.text, self.plain) = (
            format!("{}. {}", self.text, next.text),
            format!("{}. {}", self.plain, next.plain),
        );
        None
    }
}
