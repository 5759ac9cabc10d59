use serde_json::{Value, json};

use super::{Names, Understood, requests::Request, understand};
use crate::tools;

const EXAMPLES: &str = include_str!("examples.txt");

fn heard(sentences: &str) -> Understood {
    let names = json!({
        "members": ["Leo", "Maya", "Noor"], "chores": ["water the plants", "take out recycling"], "bills": ["Water", "Rent"],
        "devices": ["porch light", "front door"], "recipes": ["Steak fajita bowls"], "events": ["Football", "Dentist"],
    });
    let names: Names = serde_json::from_value(names).unwrap();
    let tuesday_at_five = jiff::civil::date(2027, 3, 9).at(17, 0, 0, 0);
    let mut understood = Understood::Not(String::new());
    for sentence in sentences.split(" // ") {
        let asked = match &understood {
            Understood::Question(question) => Some(question),
            _ => None,
        };
        understood = understand(sentence, tuesday_at_five, &names, asked);
    }
    understood
}

fn written(understood: &Understood) -> String {
    let call = |request: &Request| match request {
        Request::Ask(tool, arguments) | Request::Change(tool, arguments) => {
            assert!(tools::public(tool).is_ok(), "{tool}");
            let arguments = Value::from(tools::command(tool, arguments.clone()).arguments);
            let only_edit = arguments["edits"]
                .as_array()
                .filter(|edits| edits.len() == 1);
            format!("{tool} {}", only_edit.map_or(&arguments, |edits| &edits[0]))
        }
        other => format!("{other:?}"),
    };
    match understood {
        Understood::Requests(requests) => requests.iter().map(call).collect::<Vec<_>>().join("; "),
        Understood::Question(question) => format!("{}? {}", question.tool, question.text),
        Understood::Not(_) => "nothing".to_owned(),
    }
}

#[test]
fn each_example_is_understood_as_it_says() {
    let rows = EXAMPLES.lines().filter_map(|line| line.split_once(" => "));
    let wrong = rows.filter_map(|(sentence, wanted)| {
        let got = written(&heard(sentence));
        (got != wanted).then(|| format!("{sentence} => {got}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(
        wrong.is_empty() && EXAMPLES.lines().count() > 50,
        "{}",
        wrong.join("\n")
    );
}
