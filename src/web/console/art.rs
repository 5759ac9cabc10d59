//! A picture of a dish, seen from above, drawn from its name and ingredients. The same recipe
//! always looks the same.

use std::f32::consts::TAU;

use fastrand::Rng;
use maud::{Markup, html};

use crate::values::text;

#[derive(Clone, Copy, PartialEq)]
enum Vessel {
    Plate,
    Bowl,
    Soup,
    Pizza,
    Bake,
    Cake,
    Cookies,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Grains,
    Noodles,
    Leaves,
    Roast,
    Slices,
    Fillet,
    Egg,
    Cubes,
    Coins,
    Strips,
    Rings,
    Wedges,
    Florets,
    Beads,
    Flecks,
}

const VESSELS: [(Vessel, &str); 6] = [
    (
        Vessel::Soup,
        "soup stew curry chili chowder broth dal ramen pho gumbo goulash porridge smoothie masala",
    ),
    (Vessel::Pizza, "pizza quiche frittata flatbread tart"),
    (
        Vessel::Bake,
        "lasagne lasagna casserole enchilada gratin bake traybake moussaka crumble cobbler",
    ),
    (
        Vessel::Cookies,
        "cookie biscuit shortbread muffin scone cupcake bun",
    ),
    (
        Vessel::Cake,
        "cake pancake pie brownie waffle cheesecake bread pudding",
    ),
    (Vessel::Bowl, "bowl salad noodle risotto leftover"),
];

/// Words, the shape that they are drawn as, and its fill and trim.
type Look = (&'static str, Shape, &'static str, &'static str);

const BEDS: [Look; 5] = [
    (
        "spaghetti pasta noodle linguine fettuccine penne macaroni carbonara",
        Shape::Noodles,
        "#f2cf7a",
        "#d9a948",
    ),
    (
        "quinoa couscous bulgur oat pilaf barley",
        Shape::Grains,
        "#e6c995",
        "#c29a5b",
    ),
    ("rice risotto", Shape::Grains, "#f5ead0", "#d9c69c"),
    (
        "salad lettuce spinach kale arugula rocket",
        Shape::Leaves,
        "#7fb35c",
        "#4f8a43",
    ),
    (
        "potato polenta tortilla",
        Shape::Grains,
        "#f4dc9b",
        "#e2bd68",
    ),
];
const MAINS: [Look; 7] = [
    (
        "steak beef lamb brisket",
        Shape::Slices,
        "#7c4229",
        "#c9705c",
    ),
    ("chicken turkey duck", Shape::Roast, "#cf8639", "#96521f"),
    (
        "salmon trout shrimp prawn",
        Shape::Fillet,
        "#ef8f6b",
        "#fbd3bd",
    ),
    (
        "fish cod haddock tuna tilapia",
        Shape::Fillet,
        "#ecd3a5",
        "#c79d5c",
    ),
    (
        "pork sausage ham meatball bacon",
        Shape::Roast,
        "#b9663f",
        "#7f3d22",
    ),
    (
        "tofu paneer tempeh halloumi",
        Shape::Cubes,
        "#efc880",
        "#c8923d",
    ),
    ("egg", Shape::Egg, "#fffdf6", "#f5b62e"),
];
const SIDES: [Look; 15] = [
    ("sprout broccoli", Shape::Florets, "#6da24a", "#3f7436"),
    ("tomato pepperoni", Shape::Coins, "#dc4b35", "#f4917a"),
    ("bell chili jalapeno", Shape::Strips, "#de4f32", "#f2ae2e"),
    ("avocado", Shape::Wedges, "#c9dc7e", "#4e7d36"),
    ("carrot squash pumpkin", Shape::Coins, "#ec8a2b", "#f8bb72"),
    (
        "zucchini courgette cucumber",
        Shape::Coins,
        "#4f8a43",
        "#dcebb0",
    ),
    ("mushroom", Shape::Florets, "#b9926b", "#7d5a3c"),
    (
        "strawberry raspberry cherry",
        Shape::Beads,
        "#d43d51",
        "#f08b97",
    ),
    (
        "blueberry blackberry kalamata eggplant",
        Shape::Beads,
        "#4b4a86",
        "#8684bd",
    ),
    (
        "bean lentil chocolate walnut pecan",
        Shape::Beads,
        "#7a4a2e",
        "#a9764f",
    ),
    ("pea edamame", Shape::Beads, "#76b043", "#b4d98a"),
    ("corn chickpea", Shape::Beads, "#eec247", "#f9e39a"),
    ("lime", Shape::Wedges, "#d3e88d", "#6fa83b"),
    ("lemon apple banana", Shape::Wedges, "#fbeea1", "#ecc531"),
    ("onion shallot", Shape::Rings, "#b4719f", "#b4719f"),
];
const HERBS: Look = ("", Shape::Flecks, "#3f7d3a", "#3f7d3a");
const CLOTHS: [(&str, &str); 6] = [
    ("#e9b872", "#b5562f"),
    ("#a9c5a0", "#2f6b4f"),
    ("#e6a794", "#9c3f2c"),
    ("#a3c0cf", "#33607c"),
    ("#d8c19a", "#3f5e56"),
    ("#c5b0cc", "#65487a"),
];

fn piece(&(_, shape, fill, trim): &Look, index: usize) -> Markup {
    let line = |path: &str, colour: &str, width: f32| html! { path d=(path) fill="none" stroke=(colour) stroke-width=(width) {} };
    html! {
        @match shape {
            Shape::Grains => (line("M-2 0h4", trim, 2.4)),
            Shape::Noodles => { @let curl = "M-17 5C-16-14 16-14 15 3S-6 12-6 2"; (line(curl, trim, 5.5)) (line(curl, fill, 3.5)) }
            Shape::Leaves => { path d="M-17 0C-8-15 10-14 18 0 10 14-8 15-17 0" fill=(if index.is_multiple_of(2) { fill } else { trim }) {} (line("M-14 0h24", "#cfe5ad", 1.2)) }
            Shape::Roast => { path d="M-22 0C-23-14-6-19 8-15S26-2 21 7 2 18-8 15-21 9-22 0" fill=(fill) stroke=(trim) stroke-width="1.5" {} (line("M-12-6l5 13M-2-9l6 16M8-8l4 10", trim, 2.5)) }
            Shape::Slices => { @for x in [-16, -5, 6] { rect x=(x) y="-17" width="10" height="34" rx="4" fill=(trim) stroke=(fill) stroke-width="3" {} } }
            Shape::Fillet => { rect x="-24" y="-13" width="48" height="26" rx="9" fill=(fill) {} (line("M-15-9q7 9 0 18M-4-9q7 9 0 18M7-9q7 9 0 18", trim, 2.0)) }
            Shape::Egg => { path d="M-19 0C-20-16 2-20 13-13S22 10 9 16-18 14-19 0" fill=(fill) stroke="#e9dcc0" {} circle r="8" fill=(trim) {} }
            Shape::Cubes => { @for (x, y) in [(-16, -14), (2, -10), (-9, 4)] { rect x=(x) y=(y) width="14" height="14" rx="3" fill=(fill) stroke=(trim) stroke-width="1.5" {} } }
            Shape::Coins => circle r="6.5" fill=(trim) stroke=(fill) stroke-width="3.5" {},
            Shape::Strips => (line("M-13 3Q0-7 13 3", if index.is_multiple_of(2) { fill } else { trim }, 5.0)),
            Shape::Rings => (line("M-8 2a8 8 0 1 1 8 6", fill, 2.2)),
            Shape::Wedges => path d="M-12-3a12 11 0 0 0 24 0z" fill=(fill) stroke=(trim) stroke-width="2.2" {},
            Shape::Florets => { circle r="9" fill=(fill) stroke=(trim) stroke-width="1.2" {} (line("M0 8V-4M0 5Q-6 2-5-4M0 5Q6 2 5-4", trim, 1.2)) }
            Shape::Beads => { circle r="4.2" fill=(fill) {} circle cx="-1" cy="-1" r="1.3" fill=(trim) {} }
            Shape::Flecks => path d="M-4 0Q0-4 4 0 0 4-4 0" fill=(fill) {},
        }
    }
}

struct Brush(Rng);

impl Brush {
    /// Fills a disc evenly, as a sunflower sets its seeds.
    fn scatter(&mut self, look: &Look, count: u8, (x, y): (f32, f32), radius: f32) -> Markup {
        let start = self.0.f32() * TAU;
        html! {
            @for index in 0..count {
                @let (angle, reach) = (start + f32::from(index) * 2.4, radius * ((f32::from(index) + 0.5) / f32::from(count)).sqrt());
                g transform=(format!("translate({:.0} {:.0})rotate({})", x + reach * angle.cos(), y + reach * angle.sin(), self.0.u16(..360))) {
                    (piece(look, index.into()))
                }
            }
        }
    }

    /// Each food in a heap of its own, around the middle.
    fn heaps(&mut self, main: Option<&Look>, sides: &[&Look]) -> Markup {
        let start = self.0.f32() * TAU;
        let at = |turn: f32, reach: f32| {
            (
                reach * (start + turn * TAU).cos(),
                reach * (start + turn * TAU).sin(),
            )
        };
        let (first, span) = if main.is_some() {
            (0.2, 0.6)
        } else {
            (0.0, 1.0)
        };
        html! {
            @for (index, side) in sides.iter().enumerate() {
                @let count = match side.1 { Shape::Beads => 8, Shape::Wedges | Shape::Rings => 3, _ => 6 };
                @let turn = first + span * (index as f32 + 0.5) / sides.len() as f32;
                (self.scatter(side, count, at(turn, 40.0), 18.0))
            }
            @if let Some(side) = sides.first().filter(|_| main.is_none()) { (self.scatter(side, 3, (0.0, 0.0), 12.0)) }
            @if let Some(main) = main { (self.scatter(main, 1, at(0.9, 30.0), 0.0)) (self.scatter(main, 1, at(0.09, 32.0), 0.0)) }
        }
    }

    fn strewn(&mut self, sides: &[&Look], radius: f32) -> Markup {
        html! { @for (side, count) in sides.iter().zip([9, 7, 6, 5]) { (self.scatter(side, count, (0.0, 0.0), radius)) } }
    }
}

pub fn dish(name: &str, foods: &[String]) -> Markup {
    let title = text::words(name);
    // "Chicken stock" is no chicken, and "avocado oil" no avocado.
    let is_visible = |words: &Vec<String>| {
        !words.iter().any(|word| {
            ["oil", "stock", "broth", "powder", "sauce", "paste", "flour"].contains(&word.as_str())
        })
    };
    let ingredients: Vec<String> = foods
        .iter()
        .map(|food| text::words(food))
        .filter(is_visible)
        .flatten()
        .collect();
    let has = |within: &[String], words: &str| {
        words
            .split(' ')
            .any(|word| within.contains(&text::key(word)))
    };
    let first = |looks: &'static [Look]| {
        [&title, &ingredients]
            .into_iter()
            .find_map(|within| looks.iter().find(|look| has(within, look.0)))
    };
    let is_dessert = has(&ingredients, "sugar")
        && has(&ingredients, "vanilla chocolate cinnamon baking")
        && !has(&ingredients, "garlic onion");
    let usual = if is_dessert {
        Vessel::Cake
    } else {
        Vessel::Plate
    };
    let vessel = VESSELS
        .iter()
        .find(|(_, words)| has(&title, words))
        .map_or(usual, |(vessel, _)| *vessel);
    let is_sweet = matches!(vessel, Vessel::Cake | Vessel::Cookies);
    let mut brush = Brush(Rng::with_seed(
        text::key(name).bytes().fold(7, |seed: u64, byte| {
            seed.wrapping_mul(31).wrapping_add(byte.into())
        }),
    ));
    let (cloth, glaze) = brush.0.choice(CLOTHS).unwrap_or_default();
    let bed = first(&BEDS);
    let main = first(&MAINS);
    let mut sides: Vec<&Look> = SIDES
        .iter()
        .filter(|look| has(&title, look.0) || has(&ingredients, look.0))
        .take(4)
        .collect();
    if sides.is_empty() && !is_sweet {
        sides.extend(SIDES.iter().skip(brush.0.usize(..3)).take(3));
    }
    let broth = [
        ("tomato chili", "#c9552f"),
        ("curry dal pumpkin squash masala", "#e39b35"),
        ("cream milk", "#f1dfb4"),
    ];
    let broth = broth
        .iter()
        .find(|(words, _)| has(&title, words) || has(&ingredients, words))
        .map_or("#dfb25e", |(_, colour)| colour);
    let sponge = if has(&title, "chocolate brownie") {
        ("#5d3826", "#7a4d34")
    } else {
        ("#d99f4e", "#efc579")
    };
    let disc = |radius: u8, fill: &str| html! { circle r=(radius) fill=(fill) {} };
    html! {
        svg.dish viewBox="-160 -100 320 200" preserveAspectRatio="xMidYMid slice" aria-hidden="true" stroke-linecap="round" stroke-linejoin="round" {
            rect x="-160" y="-100" width="320" height="200" fill=(cloth) {}
            path d="M-200-80h400M-200-40h400M-200 0h400M-200 40h400M-200 80h400M-160-140v280M-120-140v280M-80-140v280M80-140v280M120-140v280M160-140v280M-40-140v280M0-140v280M40-140v280"
                stroke="#fff" stroke-opacity=".17" stroke-width="18" transform=(format!("rotate({})", brush.0.i8(-9..9))) {}
            path d="M-122 58V-20M-131-52v22a9 9 0 0 0 18 0v-22M-122-52v30M122 58V-52c10 14 10 40 1 52" fill="none" stroke="#fdfaf3" stroke-width="4.5" {}
            @if vessel == Vessel::Bake {
                rect x="-92" y="-63" width="192" height="138" rx="22" opacity=".14" {}
                rect x="-96" y="-69" width="192" height="138" rx="22" fill=(glaze) {}
                rect x="-84" y="-57" width="168" height="114" rx="13" fill="#e9b04f" stroke="#b9532c" stroke-width="5" {}
                path d="M-70-34q18-14 35 0t35 0 35 0 35 0M-70 0q18-14 35 0t35 0 35 0 35 0M-70 34q18-14 35 0t35 0 35 0 35 0" fill="none" stroke="#f8dc92" stroke-width="13" {}
                (brush.strewn(sides.get(..1).unwrap_or_default(), 48.0))
            } @else {
                circle cx="4" cy="6" r="88" opacity=".14" {}
                @if matches!(vessel, Vessel::Bowl | Vessel::Soup) { (disc(88, glaze)) (disc(77, "#f6eddc")) }
                @else { (disc(88, "#fdfaf3")) circle r="81" fill="none" stroke=(glaze) stroke-width="1.5" {} (disc(70, "#f4ecdd")) }
                @match vessel {
                    Vessel::Soup => {
                        (disc(70, broth))
                        path d="M-38 10C-40-34 38-40 36 2 34 34-14 34-14 6-14-12 12-12 10 4" fill="none" stroke="#fff6e0" stroke-opacity=".6" stroke-width="5" {}
                        (brush.strewn(&sides, 54.0))
                    }
                    Vessel::Pizza => {
                        (disc(77, "#dba55a")) (disc(67, "#cf5332")) (disc(61, "#f6d683")) (brush.strewn(&sides, 52.0))
                        path d="M-77 0H77M-38-67L38 67M38-67L-38 67" stroke="#9a5a26" stroke-opacity=".45" stroke-width="1.5" {}
                    }
                    Vessel::Cake => {
                        (disc(66, sponge.0)) (disc(57, sponge.1))
                        circle r="47" fill="none" stroke="#fff6e0" stroke-width="10" stroke-dasharray="0 18.45" {}
                        @for side in sides.iter().filter(|side| matches!(side.1, Shape::Beads | Shape::Wedges)) { (brush.scatter(side, 8, (0.0, 0.0), 28.0)) }
                    }
                    Vessel::Cookies => {
                        @for (x, y) in [(0.0, -40.0), (38.0, -12.0), (24.0, 33.0), (-24.0, 33.0), (-38.0, -12.0)] {
                            circle cx=(x) cy=(y) r="23" fill=(sponge.1) stroke=(sponge.0) stroke-width="3" {}
                            @if let Some(side) = sides.iter().find(|side| side.1 == Shape::Beads) { (brush.scatter(side, 4, (x, y), 15.0)) }
                        }
                    }
                    _ if bed.is_none() && main.is_none() => {
                        @for side in &sides { (brush.scatter(side, 30 / (sides.len() as u8).max(1), (0.0, 0.0), 52.0)) }
                    }
                    _ => {
                        @if let Some(bed) = bed {
                            (disc(58, bed.2))
                            (brush.scatter(bed, if bed.1 == Shape::Grains { 44 } else { 14 }, (0.0, 0.0), if bed.1 == Shape::Grains { 54.0 } else { 48.0 }))
                        }
                        (brush.heaps(main, &sides))
                    }
                }
            }
            @if !is_sweet { (brush.scatter(&HERBS, 11, (0.0, 0.0), 50.0)) }
        }
    }
}
