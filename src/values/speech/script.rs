//! Fitting all that a plan has to say into one reply.
//!
//! Alerts are always said and are not counted. The actions come next, less up to half of the words
//! for remarks that matter. Remarks then take turns, a sentence at a time, so that a routine's long
//! brief does not crowd out its weather. They are said in the order in which they were made.

use super::{SpokenAction, sentences, tell_within, word_count};

/// With more, the sentence could not be quoted by an undo or a list of requests.
const ACTION_WORDS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    /// A yes depends on it: a price, a question, or the reason for a gate.
    Required,
    /// Something that the listener would otherwise take for done.
    Important,
    Ordinary,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub text: String,
    pub weight: Weight,
    /// Said instead where the plan has several actions, and "it" could be any of them.
    pub among_others: Option<String>,
}

pub struct Script<'a> {
    pub actions: &'a [SpokenAction],
    /// How many of the first actions must be told in full.
    pub vital: usize,
    pub is_past: bool,
    pub alerts: &'a [String],
    pub remarks: &'a [Remark],
}

pub struct Fitted {
    pub spoken: String,
    /// Remarks, or the ends of them, that there was no room for.
    pub unspoken: Vec<String>,
}

struct Passage<'a> {
    weight: Weight,
    sentences: Vec<&'a str>,
    said: usize,
}

/// Gives each passage of this weight its next sentence in turn. Returns the words that are left.
fn take_turns(passages: &mut [Passage], weight: Weight, mut room: usize) -> usize {
    let longest = passages.iter().map(|one| one.sentences.len()).max();
    for turn in 0..longest.unwrap_or(0) {
        for passage in passages.iter_mut() {
            let Some(next) = passage.sentences.get(turn) else {
                continue;
            };
            let fits = weight == Weight::Required || word_count(next) <= room;
            if passage.weight == weight && passage.said == turn && fits {
                passage.said += 1;
                room = room.saturating_sub(word_count(next));
            }
        }
    }
    room
}

impl Script<'_> {
    fn passages(&self) -> Vec<Passage<'_>> {
        let mut passages = Vec::new();
        for remark in self.remarks {
            let text = match &remark.among_others {
                Some(text) if self.actions.len() > 1 => text,
                _ => &remark.text,
            };
            passages.push(Passage {
                weight: remark.weight,
                sentences: sentences(text),
                said: 0,
            });
        }
        passages
    }

    fn opening(&self, words: usize) -> String {
        let subject = if self.is_past { "I" } else { "I would" };
        let room = words.min(ACTION_WORDS).saturating_sub(word_count(subject));
        let told = tell_within(self.actions, self.is_past, room, self.vital);
        format!("{subject} {told}.")
    }

    pub fn fit(&self, words: usize) -> Fitted {
        let mut passages = self.passages();
        let mut room = take_turns(&mut passages, Weight::Required, words);
        let mut spoken = Vec::new();
        if !self.actions.is_empty() {
            let important = passages
                .iter()
                .filter(|passage| passage.weight == Weight::Important)
                .flat_map(|passage| &passage.sentences);
            let kept_back: usize = important.map(|sentence| word_count(sentence)).sum();
            let opening = self.opening(room - kept_back.min(room / 2));
            room = room.saturating_sub(word_count(&opening));
            spoken.push(opening);
        }
        room = take_turns(&mut passages, Weight::Important, room);
        take_turns(&mut passages, Weight::Ordinary, room);

        let is_silent = spoken.is_empty() && passages.iter().all(|passage| passage.said == 0);
        if is_silent && let Some(first) = passages.first_mut() {
            first.said = first.sentences.len().min(1);
        }
        spoken.extend_from_slice(self.alerts);
        let mut unspoken = Vec::new();
        for passage in passages {
            let (said, unsaid) = passage.sentences.split_at(passage.said);
            spoken.extend(said.iter().map(|sentence| (*sentence).to_owned()));
            if !unsaid.is_empty() {
                unspoken.push(unsaid.join(" "));
            }
        }
        Fitted {
            spoken: spoken.join(" "),
            unspoken,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remarks_share_the_room_by_weight_and_then_in_turn() {
        let remark = |text: &str, weight| Remark {
            text: text.into(),
            weight,
            among_others: None,
        };
        let script = Script {
            actions: &[],
            vital: 0,
            is_past: true,
            alerts: &["Mind the nuts.".into()],
            remarks: &[
                remark("Bills wait. Chores wait.", Weight::Ordinary),
                remark("It rains.", Weight::Ordinary),
                remark("Any salt?", Weight::Important),
                remark("Over budget.", Weight::Required),
            ],
        };
        let fitted = script.fit(8);
        assert_eq!(
            fitted.spoken,
            "Mind the nuts. Bills wait. It rains. Any salt? Over budget."
        );
        assert_eq!(fitted.unspoken, ["Chores wait."]);
        assert_eq!(script.fit(0).spoken, "Mind the nuts. Over budget.");
    }
}
