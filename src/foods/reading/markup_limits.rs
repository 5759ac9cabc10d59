//! Refusing a page that would stall the HTML parser, or fill memory, before it is parsed.

use crate::values::{Result, limits, work};

/// The parser's time grows with the square of the nesting.
const UNCLOSED_TAGS: usize = 8_000;
/// Each takes about 300 bytes once it is parsed. A long recipe page has a few thousand.
const TAGS: usize = 200_000;
/// The parser compares each attribute with all before it in its tag.
const ATTRIBUTES: usize = 1_000;

pub fn check(html: &str) -> Result<()> {
    let tags = html.matches('<').count();
    limits::at_most(tags, TAGS, "tags in a web page")?;
    let unclosed = tags.saturating_sub(2 * html.matches("</").count());
    limits::at_most(unclosed, UNCLOSED_TAGS, "unclosed tags in a web page")?;
    limits::at_most(
        html.matches("<div").count(),
        4 * UNCLOSED_TAGS,
        "div tags in a web page",
    )?;
    let attributes = most_attributes(html);
    limits::at_most(attributes, ATTRIBUTES, "attributes in one tag")?;
    work::spend(tags + html.len() * attributes / 7_000);
    Ok(())
}

/// In any one tag. Scripts and styles are passed over, since a `<` in them starts none.
fn most_attributes(html: &str) -> usize {
    let lower = html.to_ascii_lowercase();
    let mut rest = lower.as_str();
    let mut most = 0;
    while let Some((_, tag)) = rest.split_once('<') {
        rest = tag;
        if !tag
            .trim_start_matches('/')
            .starts_with(|c: char| c.is_ascii_alphabetic())
        {
            continue;
        }
        let (count, after) = attributes_of(tag);
        most = most.max(count);
        rest = after;
        for (name, end) in [("script", "</script"), ("style", "</style")] {
            let after_name = tag.strip_prefix(name).unwrap_or_default();
            if after_name.starts_with(|c: char| c == '>' || c.is_ascii_whitespace()) {
                rest = rest
                    .find(end)
                    .and_then(|at| rest.get(at..))
                    .unwrap_or_default();
            }
        }
    }
    most
}

/// Counts those of the tag that `text` starts with, and returns the text after the tag.
fn attributes_of(text: &str) -> (usize, &str) {
    let is_gap = |c: char| c.is_ascii_whitespace() || c == '/';
    let ends_a_name = |c: char| is_gap(c) || c == '>';
    let mut rest = text
        .trim_start_matches('/')
        .trim_start_matches(|c| !ends_a_name(c));
    let mut count = 0;
    loop {
        let mut name = rest.trim_start_matches(is_gap).chars();
        if matches!(name.next(), None | Some('>')) {
            return (count, name.as_str());
        }
        count += 1;
        rest = name
            .as_str()
            .trim_start_matches(|c| !ends_a_name(c) && c != '=')
            .trim_ascii_start();
        if let Some(value) = rest.strip_prefix('=') {
            rest = after_value(value.trim_ascii_start());
        }
    }
}

fn after_value(value: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(quoted) = value.strip_prefix(quote) {
            return quoted.split_once(quote).map_or("", |(_, after)| after);
        }
    }
    value.trim_start_matches(|c: char| !c.is_ascii_whitespace() && c != '>')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_are_counted_however_they_are_written() {
        assert_eq!(
            most_attributes("<p>a b c d e</p><a href='x y' id=z hidden>"),
            3
        );
        assert_eq!(most_attributes(r#"<a x=">"y = '>'/z w>"#), 4);
        assert_eq!(
            most_attributes("<script async>if (a<b && c && d) go()</script>1 < 2 3 4"),
            1
        );
        let names: Vec<String> = (0..60_000).map(|number| format!("a{number}")).collect();
        let error = check(&format!("<p {}>", names.join(" "))).unwrap_err();
        assert!(
            error.message.contains("1000 attributes in one tag"),
            "{error}"
        );
    }
}
