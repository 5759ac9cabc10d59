//! The shape of more things than anyone would listen to: "beef, chicken, nine vegetables and some
//! staples".

use super::some;

/// A week of dinners. With more things than this, no listener keeps them apart.
pub(super) const NAMED_IN_FULL: usize = 7;
/// Bare names are quicker to follow.
pub(super) const NAMED_BARE: usize = 10;
/// In a shape, which is then about twenty words long.
const PARTS: usize = 7;
const MAINS_NAMED: usize = 4;
/// With no main food among them, the first few are named, so that the shape is not only numbers.
const LEADERS_NAMED: usize = 3;

/// How a food counts towards a shape, with what matters most first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// Named by what it is a cut of: "beef".
    Main(String),
    Vegetable,
    Fruit,
    Dairy,
    Other,
    Household,
    Staple,
}

/// One of many things, at its shortest.
#[derive(Clone, Debug)]
pub struct Gist {
    /// What they are counted as: "bill".
    pub noun: &'static str,
    pub name: String,
    /// Only for groceries.
    pub sort: Option<Sort>,
}

impl Gist {
    pub fn new(noun: &'static str, name: impl Into<String>) -> Self {
        Self {
            noun,
            name: name.into(),
            sort: None,
        }
    }

    /// For sorting. Main foods keep the order in which they came.
    pub fn rank(&self) -> Option<Sort> {
        match &self.sort {
            Some(Sort::Main(_)) => Some(Sort::Main(String::new())),
            other => other.clone(),
        }
    }
}

fn in_words(number: usize) -> String {
    const WORDS: [&str; 10] = [
        "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
    ];
    WORDS
        .get(number)
        .map_or_else(|| number.to_string(), |word| (*word).to_owned())
}

/// Every thing is named or counted, in `most` parts or fewer.
fn shape(mut gists: Vec<&Gist>, most: usize) -> String {
    gists.sort_by_key(|gist| gist.rank());
    let mut parts: Vec<String> = Vec::new();
    let mut unnamed = Vec::new();
    for gist in gists {
        match &gist.sort {
            Some(Sort::Main(name)) if parts.contains(name) => {}
            Some(Sort::Main(name)) if parts.len() < MAINS_NAMED.min(most - 1) => {
                parts.push(name.clone());
            }
            _ => unnamed.push(gist),
        }
    }
    let mut leaders = Vec::new();
    if parts.is_empty() {
        let named = LEADERS_NAMED.min(most - 1).min(unnamed.len());
        leaders.extend(unnamed.drain(..named));
        parts.extend(leaders.iter().map(|gist| gist.name.clone()));
        parts.dedup();
    }

    let of_sort = |sort: Sort| -> Vec<&Gist> {
        let is_of_it = |gist: &&Gist| gist.sort.as_ref() == Some(&sort);
        unnamed.iter().copied().filter(is_of_it).collect()
    };
    let staples = of_sort(Sort::Staple).len();
    let mut left = unnamed.len();
    for (sort, plural) in [
        (Sort::Vegetable, "vegetables"),
        (Sort::Fruit, "kinds of fruit"),
        (Sort::Dairy, "dairy foods"),
        (Sort::Household, "household things"),
    ] {
        let is_begun = leaders.iter().any(|gist| gist.sort.as_ref() == Some(&sort));
        let more = if is_begun { " more" } else { "" };
        let members = of_sort(sort);
        // The last parts are kept for the staples, and for whatever else is left.
        let kept = usize::from(staples > 0) + usize::from(left > staples + members.len());
        if members.is_empty() || parts.len() + kept >= most {
            continue;
        }
        left -= members.len();
        parts.push(match members.as_slice() {
            [only] => only.name.clone(),
            many => format!("{}{more} {plural}", in_words(many.len())),
        });
    }
    let others = left - staples;
    let has_room_for_both = parts.len() + 2 <= most;
    if staples > 1 && others == 0 {
        parts.push("some staples".into());
    } else if staples > 1 && has_room_for_both {
        parts.push("some staples".into());
        parts.push(other_things(others));
    } else if left > 0 {
        parts.push(other_things(left));
    }
    some(&parts, usize::MAX)
}

fn other_things(number: usize) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} other thing{ending}", in_words(number))
}

/// All their names if there are no more than `most`. Otherwise the shape of groceries, or the first
/// few of anything else.
pub(super) fn outline_in(gists: &[&Gist], most: usize) -> String {
    if gists.len() > most && most > 1 && gists.iter().all(|gist| gist.sort.is_some()) {
        return shape(gists.to_vec(), most.min(PARTS));
    }
    let mut names: Vec<&String> = gists.iter().map(|gist| &gist.name).collect();
    names.dedup();
    some(
        &names,
        if names.len() > most {
            most.min(PARTS)
        } else {
            most
        },
    )
}

/// Their names, or the shape of more than a listener could follow.
pub fn outline(gists: &[Gist]) -> String {
    outline_in(&Vec::from_iter(gists), NAMED_BARE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn things(groups: &[(&str, Sort, usize)]) -> Vec<Gist> {
        let mut gists = Vec::new();
        for (name, sort, count) in groups {
            let gist = Gist {
                sort: Some(sort.clone()),
                ..Gist::new("thing", *name)
            };
            gists.extend(vec![gist; *count]);
        }
        gists
    }

    #[test]
    fn main_foods_are_named_and_the_rest_are_counted() {
        let shopping = things(&[
            ("cumin", Sort::Staple, 11),
            ("leek", Sort::Vegetable, 9),
            ("brisket", Sort::Main("beef".into()), 2),
            ("drumsticks", Sort::Main("chicken".into()), 1),
        ]);
        assert_eq!(
            outline(&shopping),
            "beef, chicken, nine vegetables and some staples"
        );
        assert_eq!(
            outline_in(&Vec::from_iter(&shopping), 3),
            "beef, chicken and 20 other things"
        );
    }

    #[test]
    fn with_no_main_food_the_first_few_are_named() {
        let shopping = things(&[
            ("bread", Sort::Other, 2),
            ("leek", Sort::Vegetable, 1),
            ("kale", Sort::Vegetable, 1),
            ("okra", Sort::Vegetable, 7),
            ("milk", Sort::Dairy, 1),
        ]);
        assert_eq!(
            outline(&shopping),
            "leek, kale, okra, six more vegetables, milk and two other things"
        );
    }
}
