//! The pages that a phone's bottom bar has no room for, and those that the household does not use yet.

use super::{super::menu, prelude::*};

pub static PAGE: Page = Page {
    path: "/more",
    title: "More",
    menu: Menu::Under("/more"),
    audience: Audience::Everyone,
    show: Show::Home(&[], show),
    forms: &[],
};

fn show(visit: &Visit, _: &Household) -> Result<Markup> {
    let in_use = |page: &Page| matches!(page.menu, Menu::Item(_)) && !menu::is_unused(visit, page);
    let mut groups = menu::groups(visit, in_use);
    let unused = menu::groups(visit, |page| menu::is_unused(visit, page));
    groups.push(menu::Group {
        title: "Not in use yet",
        pages: unused.into_iter().flat_map(|group| group.pages).collect(),
    });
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
