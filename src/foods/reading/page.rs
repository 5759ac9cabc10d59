//! Recipes in web pages: JSON-LD, else microdata, else the headings and lists.

use scraper::{ElementRef, Html, Selector};
use serde_json::{Map, Value};

use super::{Draft, headings, markup_limits, schema_org};
use crate::values::Result;

/// The page's own recipe. Any after the first are "you may also like".
pub fn read(html: &str) -> Result<Vec<Draft>> {
    let mut found = scripts(html)
        .filter_map(|json| schema_org::parse_loosely(json).ok())
        .flat_map(|json| schema_org::recipes_in(&json))
        .next();
    if found.is_none() {
        markup_limits::check(html)?;
        let page = Html::parse_document(html);
        found = microdata(&page).or_else(|| headings::read(&page));
    }
    if let Some(draft) = found
        .as_mut()
        .filter(|draft| draft.extras.picture_address.is_none())
    {
        draft.extras.picture_address = shared_picture(html);
    }
    Ok(found.into_iter().collect())
}

/// The picture that the page names for when it is shared.
fn shared_picture(html: &str) -> Option<String> {
    let at = html.find("\"og:image\"")?;
    let tag = html.get(html.get(..at)?.rfind('<')?..=at + html.get(at..)?.find('>')?)?;
    markup_limits::check(tag).ok()?;
    let fragment = Html::parse_fragment(tag);
    let meta = fragment.select(&Selector::parse("meta").ok()?).next()?;
    meta.attr("content").map(str::to_owned)
}

/// A script's content is raw text up to its closing tag, so finding these needs no parse of the
/// whole page.
fn scripts(html: &str) -> impl Iterator<Item = &str> {
    let lower = html.to_ascii_lowercase();
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let open = from + lower.get(from..)?.find("<script")?;
            let start = open + lower.get(open..)?.find('>')? + 1;
            from = start + lower.get(start..)?.find("</script")?;
            let tag = html_escape::decode_html_entities(lower.get(open..start)?);
            if tag.contains("ld+json") {
                return html.get(start..from);
            }
        }
    })
}

fn microdata(page: &Html) -> Option<Draft> {
    let recipe = page
        .select(&Selector::parse("[itemtype$='/Recipe' i]").ok()?)
        .next()?;
    let mut properties = Map::new();
    let mut waiting: Vec<ElementRef> = recipe.child_elements().collect();
    waiting.reverse();
    while let Some(element) = waiting.pop() {
        let names = element.attr("itemprop").unwrap_or_default();
        for name in names.split_whitespace() {
            let value = ["content", "datetime", "src"]
                .iter()
                .find_map(|attribute| element.attr(attribute))
                .map(str::to_owned);
            // Markup keeps the breaks between steps; elsewhere a line break in the source means
            // nothing.
            let value = value.unwrap_or_else(|| element.inner_html().replace(['\n', '\r'], " "));
            if let Value::Array(values) = properties
                .entry(name)
                .or_insert_with(|| Value::Array(Vec::new()))
            {
                values.push(value.into());
            }
        }
        // An author's or a review's `name` is not the recipe's.
        if names.is_empty() || (element.attr("itemscope").is_none() && !names.contains("recipeIn"))
        {
            waiting.extend(
                element
                    .child_elements()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev(),
            );
        }
    }
    Some(schema_org::draft(&properties.into())).filter(|draft| !draft.ingredients.is_empty())
}
