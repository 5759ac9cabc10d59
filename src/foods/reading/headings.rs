//! A page that does not mark up its recipe: the list under "Ingredients", and what follows "Method".

use scraper::{ElementRef, Html, Node};

use super::{
    Draft, Extras, fields,
    plain::{self, Part},
};
use crate::values::{limits, text};

const FURNITURE: [&str; 12] = [
    "script", "style", "nav", "footer", "aside", "button", "noscript", "template", "svg", "select",
    "iframe", "textarea",
];
const BREAKS: [&str; 17] = [
    "p", "div", "li", "br", "tr", "dt", "dd", "ul", "ol", "section", "title", "h1", "h2", "h3",
    "h4", "h5", "h6",
];
const LONGEST_HEADING: usize = 60;
const LONGEST_UNMEASURED_LINE: usize = 80;

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Text,
    Item,
    Title,
    /// 1 to 6.
    Heading(u8),
}

#[derive(Default)]
struct Block {
    kind: Kind,
    text: String,
}

fn kind_of(element: ElementRef, around: Kind) -> Kind {
    match element.value().name().as_bytes() {
        b"li" | b"tr" => Kind::Item,
        b"title" => Kind::Title,
        [b'h', level @ b'1'..=b'6'] => Kind::Heading(level - b'0'),
        _ => around,
    }
}

/// The page's text, a line for each paragraph, item or heading. It keeps its own stack, since a page may be nested very deep.
fn blocks(page: &Html) -> Vec<Block> {
    let mut blocks = vec![Block::default()];
    // `None` ends a block.
    let mut waiting = vec![(Some(*page.root_element()), Kind::Text)];
    while let Some((node, kind)) = waiting.pop() {
        let Some(node) = node else {
            blocks.push(Block::default());
            continue;
        };
        if let (Node::Text(words), Some(block)) = (node.value(), blocks.last_mut()) {
            if !words.trim().is_empty() {
                block.kind = kind;
            }
            block.text.push_str(words);
        }
        let Some(element) =
            ElementRef::wrap(node).filter(|element| !FURNITURE.contains(&element.value().name()))
        else {
            continue;
        };
        let name = element.value().name();
        // The amount and the food of one item are often each in a block of their own.
        if BREAKS.contains(&name) && (kind != Kind::Item || matches!(name, "li" | "tr")) {
            blocks.push(Block::default());
            waiting.push((None, kind));
        } else if let Some(block) = blocks
            .last_mut()
            .filter(|_| !matches!(name, "a" | "b" | "i" | "em" | "strong" | "sup" | "sub"))
        {
            block.text.push(' ');
        }
        let inner = kind_of(element, kind);
        waiting.extend(node.children().rev().map(|child| (Some(child), inner)));
    }
    for block in &mut blocks {
        block.text = text::squeeze(&text::squeeze(&block.text).replace(text::is_refused, ""));
    }
    blocks.retain(|block| !block.text.is_empty());
    blocks
}

impl Block {
    fn heads(&self) -> Option<Part> {
        let is_alone = self.text.len() <= LONGEST_HEADING
            && self
                .text
                .split_once(':')
                .is_none_or(|(_, rest)| rest.is_empty());
        if !is_alone {
            return None;
        }
        let is_heading = matches!(self.kind, Kind::Heading(_));
        // "Ingredients for the stew", "Recipe instructions".
        let by_a_word = || {
            self.text
                .split(' ')
                .find_map(plain::part_headed)
                .filter(|_| is_heading)
        };
        plain::part_headed(&self.text).or_else(by_a_word)
    }
}

/// The lines from the start of `blocks` up to the method, or up to prose.
fn ingredients(blocks: &[Block]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut has_items = false;
    for block in blocks.iter().take(2 * limits::INGREDIENTS) {
        let is_measured = plain::is_measured(&block.text) && block.text.contains(' ');
        let is_short = block.text.len() <= LONGEST_UNMEASURED_LINE;
        match (block.heads(), block.kind) {
            (Some(Part::Ingredients), _) => {}
            (Some(_), _) => break,
            _ if plain::take_facts(&block.text, &mut Draft::default(), &mut Default::default()) => {
            }
            (_, Kind::Heading(_)) => lines.push(format!("{}:", block.text.trim_end_matches(':'))),
            (_, Kind::Item) if is_measured || is_short => {
                has_items = true;
                lines.push(block.text.clone());
            }
            _ if is_measured || (is_short && block.text.ends_with(':')) => {
                lines.push(block.text.clone())
            }
            _ if lines.is_empty() || (is_short && has_items) => {}
            _ if is_short && !block.text.ends_with('.') => lines.push(block.text.clone()),
            _ => break,
        }
    }
    while lines.last().is_some_and(|line| line.ends_with(':')) {
        lines.pop();
    }
    lines
}

/// What follows the first heading for a method, up to the next heading of its rank or the end of its list.
fn steps(blocks: &[Block]) -> Vec<String> {
    let mut rest = blocks
        .iter()
        .skip_while(|block| block.heads() != Some(Part::Steps));
    let rank = match rest.next().map(|heading| heading.kind) {
        Some(Kind::Heading(level)) => level,
        _ => 6,
    };
    let mut steps = Vec::new();
    let mut is_in_a_list = false;
    for block in rest.take(limits::RECIPE_STEPS) {
        let unnumbered = plain::without_number(&block.text).unwrap_or(&block.text);
        match block.kind {
            _ if unnumbered.is_empty() || block.heads() == Some(Part::Steps) => {}
            _ if block.heads().is_some() => break,
            Kind::Heading(level) if level <= rank && !steps.is_empty() => break,
            Kind::Heading(_) => is_in_a_list = false,
            Kind::Text if is_in_a_list && !block.text.ends_with(':') => break,
            _ if !unnumbered.contains(' ') => {}
            kind => {
                is_in_a_list = kind == Kind::Item;
                steps.push(text::shorten(unnumbered, limits::STEP_CHARS));
            }
        }
    }
    steps
}

pub fn read(page: &Html) -> Option<Draft> {
    const HEADINGS_TRIED: usize = 20;
    let blocks = blocks(page);
    let headed = blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.heads() == Some(Part::Ingredients));
    // A menu or a chatty introduction may have the heading too. The recipe's own list has the most amounts.
    let measured =
        |lines: &Vec<String>| lines.iter().filter(|line| plain::is_measured(line)).count();
    let lists = headed
        .take(HEADINGS_TRIED)
        .map(|(at, _)| (at, ingredients(blocks.split_at(at + 1).1)));
    let (at, ingredients) = lists
        .filter(|(_, lines)| measured(lines) >= 2)
        .min_by_key(|(_, lines)| std::cmp::Reverse(measured(lines)))?;
    let (before, after) = blocks.split_at(at);
    let last_of = |kind| before.iter().rfind(|block| block.kind == kind);
    let title = last_of(Kind::Heading(1))
        .or(last_of(Kind::Title))
        .or(last_of(Kind::Heading(2)));
    let mut draft = Draft {
        name: title.and_then(|block| fields::title(block.text.split(" | ").next()?)),
        ingredients,
        steps: steps(after),
        extras: Extras {
            is_guessed: true,
            ..Extras::default()
        },
        ..Draft::default()
    };
    let mut times = [None, None, None];
    for block in before.iter().rev().take(40).chain(after.iter().take(5)) {
        plain::take_facts(&block.text, &mut draft, &mut times);
    }
    let [total, parts @ ..] = times;
    draft.total_minutes = fields::total_minutes(total, parts);
    Some(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_is_found_among_a_blogs_menus_chatter_and_comments() {
        let page = Html::parse_document(
            "<title>Leek soup | A blog</title><nav><li>Ingredients</li><li>10 best soups</li></nav><h1>Leek soup</h1>
            <h2>Ingredients that matter</h2><p>I have loved leeks ever since a holiday in Wales, where it rained every day of the week.</p>
            <p>Serves 4 | Total time: 35 min</p><p><b>Ingredients:</b></p>
            <ul><li><span>2</span><span>leeks</span>, sliced</li><li><div>500 g</div><div>potatoes</div></li><li>salt</li></ul>
            <h4>To finish</h4><ul><li>2 tbsp <a href=/cream>cream</a></li></ul>
            <h3>Method</h3><ol><li>Soften the leeks.</li><li><p>Add the rest</p><p>and simmer.</p></li></ol>
            <p>Did you make this? Tag me!</p><h3>3 comments</h3><ul><li>Lovely, thanks.</li></ul>",
        );
        let draft = read(&page).unwrap();
        assert_eq!(
            (
                draft.name.unwrap().as_str(),
                draft.servings,
                draft.total_minutes
            ),
            ("Leek soup", Some(4), Some(35))
        );
        assert_eq!(
            draft.ingredients,
            [
                "2 leeks, sliced",
                "500 g potatoes",
                "salt",
                "To finish:",
                "2 tbsp cream"
            ]
        );
        assert_eq!(
            draft.steps,
            ["Soften the leeks.", "Add the rest and simmer."]
        );
        assert!(
            read(&Html::parse_document(
                "<h2>Ingredients</h2><p>Aqua, glycerin, parfum.</p>"
            ))
            .is_none()
        );
    }
}
