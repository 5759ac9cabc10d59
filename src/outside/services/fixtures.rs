//! Made-up answers, so that the demo household has something to plan with offline. Every one is
//! labelled.

use jiff::civil::Date;

use crate::{
    home::world::findings::{Day, Fact, Finding, Headline, Medium, Question, Title, Weather},
    net,
    values::{Result, dates, text},
};

const FILMS: [(&str, &str, Option<&str>); 6] = [
    ("Night Freight", "Ilse Varga", Some("R")),
    ("Grandpa's Home Movies", "Tom Abara", None),
    ("The Lighthouse Otter", "Mina Okafor", Some("G")),
    ("Orbit of Glass", "Dev Anand Rao", Some("PG-13")),
    ("Paper Kite Brigade", "Lucia Ferro", Some("PG")),
    ("Marmalade and the Moon", "Jun Park", Some("G")),
];
const SONGS: [(&str, &str, Option<&str>); 4] = [
    ("Last Call Static", "The Loud Hours", Some("explicit")),
    ("Rain on the Skylight", "Ada Lindqvist", Some("clean")),
    ("Basement Tape Four", "Wren Solano", None),
    ("Slow River Lullaby", "The Porch Trio", Some("clean")),
];
const HEADLINES: [&str; 3] = [
    "Town library starts lending telescopes",
    "A bakery's oven now warms the school next door",
    "Volunteers map every pear tree",
];
/// For one US dollar.
const RATES: [(&str, f64); 5] = [
    ("USD", 1.0),
    ("EUR", 0.9),
    ("GBP", 0.8),
    ("CAD", 1.4),
    ("JPY", 150.0),
];

pub fn find(question: &Question, today: Date) -> Result<Finding> {
    let day = |(rain, days): (f64, i64)| Day {
        date: dates::plus_days(today, days),
        high_c: Some(16.0 + days as f64),
        low_c: Some(9.0),
        rain_percent: Some(rain),
    };
    let title = |(title, by, rating): &(&str, &str, Option<&str>)| Title {
        title: (*title).into(),
        by: Some((*by).into()),
        rating: rating.map(Into::into),
        url: None,
    };
    Ok(match question {
        Question::Weather { place, .. } => Finding::Weather(Weather {
            place: place.clone(),
            temperature_c: 14.0,
            sky: "rain".into(),
            is_wet: true,
            days: [80.0, 20.0, 0.0].into_iter().zip(0..).map(day).collect(),
        }),
        Question::Headlines(_) => Finding::Headlines(
            HEADLINES
                .map(|title| Headline {
                    title: title.into(),
                    url: None,
                })
                .into(),
        ),
        Question::Fact(subject) => Finding::Fact(Fact {
            title: subject.clone(),
            extract: format!(
                "Online, this would be the opening of Wikipedia's page on {}.",
                text::quoted(subject)
            ),
            url: None,
        }),
        Question::Rates(base) => {
            let (_, own) = RATES
                .iter()
                .find(|(code, _)| code == base)
                .ok_or_else(net::offline)?;
            Finding::Rates(
                RATES
                    .iter()
                    .map(|(code, rate)| ((*code).to_owned(), rate / own))
                    .collect(),
            )
        }
        Question::Titles(Medium::Movie, _) => Finding::Titles(FILMS.iter().map(title).collect()),
        Question::Titles(Medium::Music, _) => Finding::Titles(SONGS.iter().map(title).collect()),
    })
}
