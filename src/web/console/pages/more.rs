//! On a phone, the pages that the bottom bar has no room for.

use super::prelude::*;

pub static PAGE: Page = Page {
    path: "/more",
    title: "More",
    menu: Menu::Under("/more"),
    audience: Audience::Everyone,
    show: Show::Home(&[], show),
    forms: &[],
};

fn show(visit: &Visit, _: &Household) -> Result<Markup> {
    Ok(html! {
        (heading("More", "", html! {}))
        ul.tiles {
            @for page in super::ALL.iter().filter(|page| visit.is_among(page.audience)) {
                @if let Menu::Item(icon) = page.menu {
                    li { a.card href=(page.path) { span class={ "medal " (parts::tint(page.title)) } { (icon) } (page.title) } }
                }
            }
        }
        section.card { (parts::signed_in(visit)) }
    })
}
