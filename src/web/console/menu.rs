//! The pages in the menu, in groups, with what a household does daily first.

use super::{Menu, Page, icons::Icon, pages, visit::Visit};
use crate::plan::Doc;

const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Every day",
        &[
            "/",
            "/calendar",
            "/meals",
            "/shopping",
            "/chores",
            "/reminders",
            "/approvals",
        ],
    ),
    ("Food", &["/kitchen", "/recipes", "/pantry", "/orders"]),
    ("Money", &["/bills", "/budget"]),
    ("House", &["/devices", "/energy", "/memory"]),
    (
        "Steward",
        &["/activity", "/notifications", "/device", "/settings"],
    ),
];

/// Pages that many households never need, each with the document that it is about.
const OPTIONAL: [(&str, Doc); 6] = [
    ("/orders", Doc::Orders),
    ("/bills", Doc::Bills),
    ("/budget", Doc::Expenses),
    ("/devices", Doc::House),
    ("/energy", Doc::House),
    ("/memory", Doc::Memory),
];

/// Such a page stays out of the menu, and waits at the end of More, until something is stored for it.
pub fn is_unused(visit: &Visit, page: &Page) -> bool {
    let is_its_own_and_empty =
        |(path, doc): &(&str, Doc)| *path == page.path && !visit.written_docs.contains(doc);
    OPTIONAL.iter().any(is_its_own_and_empty)
}

pub struct Group {
    pub title: &'static str,
    pub pages: Vec<(&'static Page, Icon)>,
}

/// The pages that this visitor may open, and that `is_wanted`. No group is empty.
pub fn groups(visit: &Visit, is_wanted: impl Fn(&Page) -> bool) -> Vec<Group> {
    let entry = |path: &&str| {
        let page = *pages::ALL
            .iter()
            .find(|page| page.path == *path && visit.is_among(page.audience) && is_wanted(page))?;
        match page.menu {
            Menu::Tab(icon) | Menu::Item(icon) => Some((page, icon)),
            Menu::Under(_) => None,
        }
    };
    let groups = GROUPS.map(|(title, paths)| Group {
        title,
        pages: paths.iter().filter_map(entry).collect(),
    });
    groups
        .into_iter()
        .filter(|group| !group.pages.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_of_the_menu_is_in_one_group() {
        let mut grouped: Vec<&str> = GROUPS
            .iter()
            .flat_map(|(_, paths)| paths.iter().copied())
            .collect();
        let in_menu = pages::ALL
            .iter()
            .filter(|page| !matches!(page.menu, Menu::Under(_)));
        let mut in_menu: Vec<&str> = in_menu.map(|page| page.path).collect();
        grouped.sort_unstable();
        in_menu.sort_unstable();
        assert_eq!(grouped, in_menu);
    }
}
