//! Which of the places with one name is meant.

use serde::Deserialize;

/// The postal codes of states and provinces, which the geocoder does not give.
const REGIONS: &str = include_str!("regions.csv");
/// A place in the household's time zone counts as this many times its size. So from Chicago,
/// Birmingham is in Alabama, and Paris is still in France.
const NEARBY_WEIGHT: u64 = 30;
/// "CA" is more often California than Canada.
const REGION_CODE_WEIGHT: u64 = 30;

#[derive(Deserialize)]
pub struct Place {
    pub name: String,
    pub latitude: f64,
    pub longitude: f64,
    pub admin1: Option<String>,
    pub country: Option<String>,
    country_code: Option<String>,
    timezone: Option<String>,
    population: Option<u64>,
}

/// In lower case, and with "D.C." as one.
fn words(text: &str) -> Vec<String> {
    text.to_lowercase()
        .replace('.', "")
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

impl Place {
    fn region_code(&self) -> Option<String> {
        let country = self.country_code.as_deref()?;
        let region = self.admin1.as_deref()?;
        for line in REGIONS.lines() {
            let (own_country, rest) = line.split_once(',')?;
            let (code, own_region) = rest.split_once(',')?;
            if own_country == country && own_region == region {
                return Some(code.to_lowercase());
            }
        }
        None
    }

    fn count_matches(&self, region: &[String]) -> usize {
        let mut own = Vec::from_iter(self.region_code());
        for name in [&self.admin1, &self.country, &self.country_code] {
            own.extend(words(name.as_deref().unwrap_or_default()));
        }
        match self.country_code.as_deref() {
            Some("GB") => own.push("uk".into()),
            Some("US") => own.push("usa".into()),
            _ => {}
        }
        region.iter().filter(|word| own.contains(word)).count()
    }

    fn weight(&self, region: &[String], zone: &str) -> u64 {
        let mut weight = self.population.unwrap_or(0).max(1);
        if self.timezone.as_deref() == Some(zone) {
            weight = weight.saturating_mul(NEARBY_WEIGHT);
        }
        if self
            .region_code()
            .is_some_and(|code| region.contains(&code))
        {
            weight = weight.saturating_mul(REGION_CODE_WEIGHT);
        }
        weight
    }
}

/// `found` is in the geocoder's order, and `region` is what followed the name's comma.
pub fn likeliest(mut found: Vec<Place>, name: &str, region: &str, zone: &str) -> Option<Place> {
    let region = words(region);
    let matches = found.iter().map(|place| place.count_matches(&region));
    let most_matches = matches.max()?;
    found.retain(|place| place.count_matches(&region) == most_matches);
    // The search is fuzzy, and Bathinda is larger than Bath. Its first result may be a translation.
    let names = [words(name), words(&found.first()?.name)];
    found.retain(|place| names.contains(&words(&place.name)));
    // Of equals, `max_by_key` takes the last.
    found
        .into_iter()
        .rev()
        .max_by_key(|place| place.weight(&region, zone))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: [(&str, &str, &str, &str, u64); 13] = [
        ("Paris", "Île-de-France", "FR", "Europe/Paris", 2_138_551),
        ("Paris", "Texas", "US", "America/Chicago", 24_782),
        ("Richmond", "Virginia", "US", "America/New_York", 226_610),
        (
            "Richmond",
            "British Columbia",
            "CA",
            "America/Vancouver",
            209_937,
        ),
        (
            "Richmond",
            "California",
            "US",
            "America/Los_Angeles",
            109_708,
        ),
        ("Richmond", "England", "GB", "Europe/London", 21_469),
        ("Birmingham", "England", "GB", "Europe/London", 984_333),
        ("Birmingham", "Alabama", "US", "America/Chicago", 212_461),
        ("London", "England", "GB", "Europe/London", 8_961_989),
        ("London", "Ontario", "CA", "America/Toronto", 346_765),
        ("London", "California", "US", "America/Los_Angeles", 1_869),
        ("Bath", "England", "GB", "Europe/London", 94_782),
        ("Bathinda", "Punjab", "IN", "Asia/Kolkata", 285_788),
    ];

    #[test]
    fn a_name_means_the_large_place_unless_a_region_or_a_sizeable_neighbour_says_otherwise() {
        for (name, region, zone, meant) in [
            ("Paris", "", "America/Chicago", "Île-de-France"),
            ("Paris", "TX", "Europe/Paris", "Texas"),
            ("Paris", "Texas", "America/Chicago", "Texas"),
            ("Birmingham", "", "America/Chicago", "Alabama"),
            ("Birmingham", "U.K.", "America/Chicago", "England"),
            ("Richmond", "CA", "America/Chicago", "California"),
            ("Richmond", "CA, USA", "America/Vancouver", "California"),
            ("Richmond", "CA", "America/Vancouver", "British Columbia"),
            ("Richmond", "BC", "America/Chicago", "British Columbia"),
            ("London", "CA", "America/Chicago", "Ontario"),
            ("Bath", "", "America/Chicago", "England"),
        ] {
            let found = PLACES.iter().filter(|place| place.0.starts_with(name)).map(
                |&(name, region, country, zone, population)| Place {
                    name: name.into(),
                    latitude: 0.0,
                    longitude: 0.0,
                    admin1: Some(region.into()),
                    country: None,
                    country_code: Some(country.into()),
                    timezone: Some(zone.into()),
                    population: Some(population),
                },
            );
            let place = likeliest(found.collect(), name, region, zone).unwrap();
            assert_eq!(place.admin1.unwrap(), meant, "{name}, {region} from {zone}");
        }
    }
}
