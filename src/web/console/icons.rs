//! Line icons on a 24-unit grid.

use maud::{Markup, Render, html};

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Basket,
    Bell,
    Bolt,
    Book,
    Bulb,
    Calendar,
    Cart,
    Chart,
    Check,
    Chores,
    Clock,
    Close,
    Flame,
    Gear,
    Jar,
    Key,
    Left,
    Meal,
    Microphone,
    More,
    Note,
    Pencil,
    People,
    Plus,
    Receipt,
    Right,
    Search,
    Shield,
    Speaker,
    Sun,
    Upload,
    Warning,
}

impl Render for Icon {
    fn render(&self) -> Markup {
        let path = match self {
            Self::Basket => "M3 10h18l-2 10H5zM8 10l3-6M16 10l-3-6M9.5 14v2.5M14.5 14v2.5",
            Self::Calendar => "M4 6h16v14H4zM4 10.5h16M8 3.5V7M16 3.5V7",
            Self::Cart => "M3 4h3l2 11h10l2-8H7M9 19.5h1M16.5 19.5h1",
            Self::Note => "M7 3h10v18l-5-4-5 4z",
            Self::Bell => "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20.5h4",
            Self::Book => {
                "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5v13"
            }
            Self::Bolt => "M13 3L5 13.5h6L10.5 21 19 10h-6.5z",
            Self::Bulb => "M9.5 20.5h5M9 17c0-3-3-4-3-7.5a6 6 0 0 1 12 0c0 3.5-3 4.5-3 7.5z",
            Self::Chart => "M4 20h16M7 16v-5M12 16V5M17 16V8",
            Self::Check => "M5 12.5l4.5 4.5L19 7.5",
            Self::Chores => "M3.5 7l2 2 3.5-4M3.5 16l2 2 3.5-4M13 7.5h8M13 16.5h8",
            Self::Clock => "M12 3.5a8.5 8.5 0 1 0 .01 0M12 7.5V12l3 2",
            Self::Close => "M6 6l12 12M18 6L6 18",
            Self::Flame => {
                "M12 3c1 4 6 6 6 11a6 6 0 0 1-12 0c0-2 1-3.5 2-4.5.3 1.5 1 2.2 2 2.5C9.5 9 10 5.5 12 3z"
            }
            Self::Gear => {
                "M4 7h9M19 7h1M4 17h1M11 17h9M16 4.5a2.5 2.5 0 1 0 .01 0M8 14.5a2.5 2.5 0 1 0 .01 0"
            }
            Self::Jar => {
                "M8 3.5h8v3H8zM8 6.5L5.5 10v8.5a2 2 0 0 0 2 2h9a2 2 0 0 0 2-2V10L16 6.5M9.5 14h5"
            }
            Self::Key => "M8 11.5a4 4 0 1 0 .01 0M11 12.5L20 4M16.5 7.5l2.5 2.5",
            Self::Left => "M14.5 6l-6 6 6 6",
            Self::Meal => "M3.5 12h17a8.5 8 0 0 1-17 0zM9 8c-1.5-2 1.5-2 0-4M15 8c-1.5-2 1.5-2 0-4",
            Self::Microphone => {
                "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21"
            }
            Self::More => "M4 7h16M4 12h16M4 17h16",
            Self::Pencil => "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
            Self::People => {
                "M9 4.5a3.5 3.5 0 1 0 .01 0M2.5 20c.5-7 12.5-7 13 0M16 5.5c3 .5 3 5 0 5.5M18 14.5c2 .8 3.3 2.5 3.5 5.5"
            }
            Self::Plus => "M12 5v14M5 12h14",
            Self::Receipt => "M6 3.5h12v17l-3-2-3 2-3-2-3 2zM9.5 8.5h5M9.5 12.5h5",
            Self::Right => "M9.5 6l6 6-6 6",
            Self::Search => "M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5L20 20",
            Self::Shield => {
                "M12 3l7.5 3v6c0 4.5-3.5 7.5-7.5 9-4-1.5-7.5-4.5-7.5-9V6zM8.5 12l2.5 2.5 4.5-5"
            }
            Self::Speaker => "M3.5 5h17v11h-17zM7 20h10M9 9.5v2M12 8v5M15 9.5v2",
            Self::Sun => {
                "M12 8a4 4 0 1 0 .01 0M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4"
            }
            Self::Upload => "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 15v5h16v-5",
            Self::Warning => "M12 4l9 16H3zM12 10.5v4M12 17.2v.1",
        };
        html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(path) {} } }
    }
}
