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
    let mut groups = super::super::menu::groups(visit);
    for group in &mut groups {
        group
            .pages
            .retain(|(page, _)| matches!(page.menu, Menu::Item(_)));
    }
    Ok(html! {
        (heading("More", "", html! {}))
        @for group in groups {
            @if !group.pages.is_empty() {
                h2.eyebrow { (group.title) }
                ul.tiles { @for (page, icon) in group.pages {
                    li { a.card href=(page.path) { span class={ "medal " (parts::tint(page.title)) } { (icon) } (page.title) } }
                } }
            }
        }
        section.card { (parts::signed_in(visit)) }
    })
}
