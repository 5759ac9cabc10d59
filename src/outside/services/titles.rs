//! The iTunes Search API. Its artwork and previews are for promoting the store, so they are left
//! alone.

use serde::Deserialize;

use super::{Failure, Service, cleaned, link};
use crate::home::world::findings::{Finding, Medium, Title};

const KEPT: usize = 25;

#[derive(Deserialize)]
struct Results {
    results: Vec<Track>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Track {
    kind: Option<String>,
    track_name: Option<String>,
    artist_name: Option<String>,
    track_view_url: Option<String>,
    track_explicitness: Option<String>,
    content_advisory_rating: Option<String>,
}

fn title(track: Track, medium: Medium) -> Option<Title> {
    let rating = match (
        medium,
        track.kind.as_deref()?,
        track.track_explicitness.as_deref(),
    ) {
        (Medium::Movie, "feature-movie", _) => cleaned(track.content_advisory_rating, 12)
            .filter(|rating| !matches!(rating.as_str(), "Unrated" | "NR")),
        (Medium::Music, "song", Some("explicit")) => Some("explicit".into()),
        (Medium::Music, "song", Some("cleaned" | "notExplicit")) => Some("clean".into()),
        (Medium::Music, "song", _) => None,
        _ => return None,
    };
    Some(Title {
        title: cleaned(track.track_name, 100)?,
        by: cleaned(track.artist_name, 60),
        rating,
        url: link(track.track_view_url),
    })
}

pub(super) async fn search(
    service: &Service,
    medium: Medium,
    term: &str,
) -> Result<Finding, Failure> {
    // A search for films alone is reported to find none, so they are then picked out of a search of
    // everything.
    let filters: &[&[(&str, &str)]] = match medium {
        Medium::Music => &[&[("media", "music"), ("entity", "song"), ("limit", "25")]],
        Medium::Movie => &[&[("media", "movie"), ("limit", "25")], &[("limit", "100")]],
    };
    for filter in filters {
        let query = [&[("term", term), ("country", "US")], *filter].concat();
        let found: Results = service
            .get_some("itunes.apple.com", &["search"], &query)
            .await?;
        let titles: Vec<Title> = found
            .results
            .into_iter()
            .filter_map(|track| title(track, medium))
            .take(KEPT)
            .collect();
        if !titles.is_empty() {
            return Ok(Finding::Titles(titles));
        }
    }
    Ok(Finding::Titles(Vec::new()))
}
