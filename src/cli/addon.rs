//! `steward alexa-package`: fills in the Alexa+ add-on package from a stack's outputs, and checks
//! it against the published limits.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Args;
use serde_json::Value;

use super::terminal::say;
use crate::{
    values::{Error, Result},
    web::{addon, site},
};

#[derive(Args)]
pub struct Package {
    /// What `aws cloudformation describe-stacks` printed for the stack, instead of --stack
    #[arg(long, value_name = "FILE")]
    outputs: Option<PathBuf>,
    /// The endpoint, instead of --outputs
    #[arg(long, conflicts_with = "outputs")]
    url: Option<String>,
    /// Your own privacy policy, which the store requires
    #[arg(long, value_name = "URL", required_unless_present = "check")]
    privacy_url: Option<String>,
    /// Your own terms of use, which the store requires
    #[arg(long, value_name = "URL", required_unless_present = "check")]
    terms_url: Option<String>,
    /// The folder to write addon.json in
    #[arg(long, value_name = "DIR", default_value = "addon-package")]
    out: PathBuf,
    /// Only check the addon.json that is in that folder, after you have edited it
    #[arg(long)]
    check: bool,
}

fn read_json(path: &Path) -> Result<Value> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Error::invalid(format!(
            "I can't read {} as JSON ({error}). Check the file.",
            path.display()
        ))
    };
    serde_json::from_str(&crate::values::text::decode(
        &fs::read(path).map_err(|error| unreadable(&error))?,
    ))
    .map_err(|error| unreadable(&error))
}

/// From the whole description, or from just its `Outputs`.
fn endpoint_in(outputs: &Value) -> Option<&str> {
    let list = outputs
        .pointer("/Stacks/0/Outputs")
        .unwrap_or(outputs)
        .as_array()?;
    list.iter()
        .find(|output| output.get("OutputKey").is_some_and(|key| key == "Endpoint"))?
        .get("OutputValue")?
        .as_str()
}

fn fill(value: &mut Value, blanks: &[(&str, &str)]) {
    match value {
        Value::String(text) => {
            *text = blanks.iter().fold(text.clone(), |text, (blank, filling)| {
                text.replace(blank, filling)
            })
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, blanks)),
        Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, blanks)),
        _ => {}
    }
}

fn faults(manifest: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    let mut need = |holds: bool, fault: String| faults.extend((!holds).then_some(fault));
    let text = |from: &Value, pointer: &str| {
        from.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    let list = |from: &Value, pointer: &str| {
        from.pointer(pointer)
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default()
    };
    let is_https =
        |address: String| url::Url::parse(&address).is_ok_and(|url| url.scheme() == "https");
    need(
        text(manifest, "/manifestVersion") == "1.0",
        "manifestVersion must be 1.0".into(),
    );
    need(
        !list(manifest, "/storeListing/distributionCountries").is_empty(),
        "distributionCountries is empty".into(),
    );
    let endpoint = "/integrations/0/config/endpoints/default";
    let is_mcp = text(manifest, "/integrations/0/type") == "MCP"
        && text(manifest, &format!("{endpoint}/type")) == "HTTPS";
    need(
        is_mcp && is_https(text(manifest, &format!("{endpoint}/uri"))),
        "the integration must be MCP, at an https address".into(),
    );
    let locales = manifest
        .pointer("/storeListing/locales")
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    need(
        locales
            .values()
            .any(|listing| text(listing, "/default") == "DEFAULT"),
        "no locale is marked DEFAULT".into(),
    );
    for (locale, listing) in &locales {
        for (field, most) in [
            ("name/value", 30),
            ("shortDescription", 123),
            ("fullDescription", 4_000),
        ] {
            let length = text(listing, &format!("/{field}")).chars().count();
            need(
                (1..=most).contains(&length),
                format!("{locale}: {field} has {length} characters, and needs 1 to {most}"),
            );
        }
        need(
            (3..=4).contains(&list(listing, "/examplePhrases").len()),
            format!("{locale}: there must be 3 or 4 examplePhrases"),
        );
        for field in ["privacyPolicyUrl", "termsOfUseUrl"] {
            need(
                is_https(text(listing, &format!("/privacyAndCompliance/{field}"))),
                format!("{locale}: {field} must be an https address"),
            );
        }
        let has = |pointer: &str, size: &str| {
            list(listing, pointer)
                .into_iter()
                .find(|image| text(image, "/size") == size && is_https(text(image, "/uri")))
        };
        for size in [64, 72, 88, 126, 180, 241] {
            need(
                has("/mediaAssets/icons/light", &format!("{size}x{size}")).is_some(),
                format!("{locale}: the {size}x{size} icon is missing"),
            );
        }
        let picture = has("/mediaAssets/carouselImages", "600x900");
        need(
            picture.is_some_and(|picture| !text(&picture, "/altText").is_empty()),
            format!("{locale}: a 600x900 carousel image with altText is missing"),
        );
    }
    faults
}

fn check(manifest: &Value) -> Result<()> {
    match faults(manifest).as_slice() {
        [] => Ok(()),
        faults => Err(Error::invalid(format!(
            "The package is outside the published limits. Fix these:\n  {}",
            faults.join("\n  ")
        ))),
    }
}

pub fn run(place: &super::place::Place, mut package: Package) -> Result<()> {
    if package.url.is_none() && package.outputs.is_none() && !package.check {
        let stack = place.deployed.as_ref().ok_or_else(|| {
            Error::invalid("Say where Steward is, with --stack, --url or --outputs.")
        })?;
        package.url = Some(format!("{}/mcp", stack.origin));
    }
    let file = package.out.join("addon.json");
    if package.check {
        return check(&read_json(&file)?)
            .and_then(|()| say("The package is within the published limits."));
    }
    let outputs = package.outputs.as_deref().map(read_json).transpose()?;
    let endpoint = package
        .url
        .as_deref()
        .or_else(|| endpoint_in(outputs.as_ref()?));
    let origin = site::origin_text(&site::parse_origin(endpoint.ok_or_else(|| {
        Error::invalid("That file has no output called Endpoint. Describe Steward's own stack.")
    })?)?);
    if !origin.starts_with("https:") {
        return Err(Error::invalid(
            "Alexa+ needs an https endpoint. Give its public address.",
        ));
    }
    let mut manifest: Value = serde_json::from_str(addon::MANIFEST).map_err(Error::internal)?;
    let privacy = package.privacy_url.unwrap_or_default();
    let terms = package.terms_url.unwrap_or_default();
    fill(
        &mut manifest,
        &[
            ("{origin}", &origin),
            ("{privacy}", &privacy),
            ("{terms}", &terms),
        ],
    );
    check(&manifest)?;
    let written =
        fs::create_dir_all(&package.out).and_then(|()| fs::write(&file, format!("{manifest:#}\n")));
    written.map_err(|error| {
        Error::unavailable(format!(
            "I can't write {} ({error}). Choose another folder with --out.",
            file.display()
        ))
    })?;
    say(format_args!(
        "Wrote {} for {origin}/mcp. It is within the published limits.",
        file.display()
    ))
}
