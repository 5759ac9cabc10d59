//! What a plan does, as one sentence.
//!
//! Actions that share a verb and a place make one clause, and each clause has several wordings, from
//! full to bare. While the sentence is too long its longest clause gives way, so that a plan of
//! several steps says something of each. Only then are the last clauses counted and not told.

use super::{
    Gist, count, join, join_phrases,
    outline::{NAMED_BARE, NAMED_IN_FULL, outline_in},
    word_count,
};
use crate::values::limits::{SPOKEN_ITEMS, SPOKEN_WORDS};

/// One thing that a plan does, in words that work before and after it is done.
#[derive(Clone, Debug)]
pub struct SpokenAction {
    /// Present and past: `("add", "added")`.
    pub verb: (&'static str, &'static str),
    pub object: String,
    /// Said once after all the objects that share it: "to the list".
    pub place: String,
    /// For when there are too many like it to tell each.
    pub gist: Option<Gist>,
}

struct Clause {
    /// The one in use is the last. Each before it is shorter.
    wordings: Vec<String>,
    actions: usize,
}

/// "add", of "add the bill", which a count of bills follows.
fn without_noun(verb: &str) -> &str {
    let bare = verb.split_once(" the ").or(verb.split_once(" a "));
    bare.map_or(verb, |(bare, _)| bare)
}

impl Clause {
    fn of(first: &SpokenAction, all: &[&SpokenAction], past: bool, is_vital: bool) -> Self {
        let verb = if past { first.verb.1 } else { first.verb.0 };
        let placed = |start: String| format!("{start} {}", first.place).trim_end().to_owned();
        let objects: Vec<&String> = all.iter().map(|action| &action.object).collect();
        let naming = |most| placed(format!("{verb} {}", join_phrases(&objects, most)));
        let gists: Option<Vec<&Gist>> = all.iter().map(|action| action.gist.as_ref()).collect();

        let mut wordings = Vec::new();
        match gists.as_deref() {
            _ if is_vital => wordings.push(naming(all.len())),
            Some(gists @ [Gist { noun, .. }, _, ..]) => {
                let bare_verb = without_noun(verb);
                let counted = placed(format!("{bare_verb} {}", count(all.len(), noun)));
                wordings.push(counted.clone());
                for most in 2..=NAMED_BARE {
                    wordings.push(format!("{counted}: {}", outline_in(gists, most)));
                }
                if all.len() <= NAMED_IN_FULL && bare_verb == verb {
                    wordings.push(naming(all.len()));
                } else if all.len() <= NAMED_IN_FULL {
                    wordings.push(format!("{counted}: {}", join_phrases(&objects, all.len())));
                }
            }
            _ => wordings.extend((1..=all.len().min(SPOKEN_ITEMS)).map(naming)),
        }
        Self {
            wordings,
            actions: all.len(),
        }
    }

    fn text(&self) -> &str {
        self.wordings.last().map_or("", String::as_str)
    }
}

fn clauses(actions: &[SpokenAction], past: bool, vital: usize) -> Vec<Clause> {
    let mut groups: Vec<(&SpokenAction, Vec<&SpokenAction>, bool)> = Vec::new();
    for (position, action) in actions.iter().enumerate() {
        let is_vital = position < vital;
        let alike = groups.iter_mut().find(|(first, _, was_vital)| {
            first.verb == action.verb && first.place == action.place && *was_vital == is_vital
        });
        match alike {
            Some((_, all, _)) => all.push(action),
            None => groups.push((action, vec![action], is_vital)),
        }
    }
    groups
        .iter()
        .map(|(first, all, is_vital)| Clause::of(first, all, past, *is_vital))
        .collect()
}

fn sentence(clauses: &[Clause], untold: usize, past: bool) -> String {
    let mut texts: Vec<&str> = clauses.iter().map(Clause::text).collect();
    let make = if past { "made" } else { "make" };
    let rest = format!("{make} {}", count(untold, "more change"));
    if untold > 0 {
        texts.push(&rest);
    }
    match texts.split_last() {
        // Without a pause, the next clause would sound like one more item of the list.
        Some((last, earlier)) if earlier.iter().any(|text| text.contains(": ")) => {
            format!("{}; and {last}", earlier.join("; "))
        }
        _ => join(&texts, usize::MAX, "and"),
    }
}

/// As [`tell`], in `words` or fewer unless the first action alone is longer. The first `vital`
/// actions are told in full, however long that takes.
pub fn tell_within(actions: &[SpokenAction], past: bool, words: usize, vital: usize) -> String {
    let mut clauses = clauses(actions, past, vital);
    let mut untold = 0;
    loop {
        let told = sentence(&clauses, untold, past);
        let are_few = clauses.len() <= SPOKEN_ITEMS;
        if are_few && word_count(&told) <= words {
            return told;
        }
        let longest = clauses
            .iter_mut()
            .filter(|clause| are_few && clause.wordings.len() > 1)
            .max_by_key(|clause| word_count(clause.text()));
        if let Some(longest) = longest {
            longest.wordings.pop();
            continue;
        }
        let last = clauses.last().map_or(0, |clause| clause.actions);
        if actions.len() - untold - last < vital.max(1) {
            return told;
        }
        untold += last;
        clauses.pop();
    }
}

/// "add a and b to the list and remove c from the pantry".
pub fn tell(actions: &[SpokenAction], past: bool) -> String {
    tell_within(actions, past, SPOKEN_WORDS, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn each(verb: &'static str, objects: &str) -> Vec<SpokenAction> {
        let action = |object: &str| SpokenAction {
            verb: (verb, verb),
            object: object.into(),
            place: String::new(),
            gist: None,
        };
        objects.split('|').map(action).collect()
    }

    #[test]
    fn the_longest_clause_gives_way_so_that_every_step_is_heard() {
        let actions = [each("put", "a|b|c|d|e|f"), each("tick", "g")].concat();
        assert_eq!(
            tell(&actions, true),
            "put a, b, c, d, e and 1 more and tick g"
        );
        assert_eq!(
            tell_within(&actions, true, 9, 0),
            "put a, b and 4 more and tick g"
        );
    }

    #[test]
    fn vital_actions_are_never_counted() {
        let actions = [each("unlock", "the gate|the shed"), each("dim", "a|b")].concat();
        assert_eq!(
            tell_within(&actions, false, 3, 2),
            "unlock the gate and the shed and make 2 more changes"
        );
    }

    #[test]
    fn several_of_a_kind_are_counted_and_then_named() {
        let mut bills = each("add the bill", "Gas of $5 due today|Rent of $9 due today");
        for (bill, name) in bills.iter_mut().zip(["Gas", "Rent"]) {
            bill.gist = Some(Gist::new("bill", name));
        }
        assert_eq!(
            tell(&bills, false),
            "add 2 bills: Gas of $5 due today and Rent of $9 due today"
        );
        assert_eq!(
            tell_within(&bills, false, 6, 0),
            "add 2 bills: Gas and Rent"
        );
    }
}
