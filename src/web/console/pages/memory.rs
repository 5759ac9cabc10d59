//! What Steward remembers: facts, and each routine's run with its reasons.

use super::{prelude::*, rehearsal};
use crate::{
    home::assistant::{
        Decision,
        memory::{self, MemoryEdit, Query, Recalled},
    },
    plan::{Entry, entry},
};

pub static PAGE: Page = Page {
    path: "/memory",
    title: "Memory",
    menu: Menu::Item(Icon::Note),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::Memory], show),
    forms: &[&CHANGE],
};

static CHANGE: Form = Form::for_adults("memory", |_, typed| {
    let edit = MemoryEdit {
        op: typed.needed_choice("op")?,
        text: Some(typed.needed_string("text")?),
        about: typed.name("about")?,
    };
    Ok(Call::edit(handles::MEMORY_UPDATE, edit).blaming("text"))
});

const SHOWN: usize = 100;

fn row(visit: &Visit, home: &Household, one: &Recalled) -> Result<Markup> {
    let forget = visit
        .form(&CHANGE, &one.key)
        .with("entry", entry::path(one.kind, &one.key))
        .with("op", "forget")
        .with("text", &one.text);
    let run = if one.kind == Decision::KIND {
        home.get::<Decision>(&one.key)?
    } else {
        None
    };
    Ok(html! {
        li.row {
            .grow {
                b { (speech::capitalized(&one.text)) }
                small { (parts::day(one.at, home.today())) @if let Some(about) = one.about.as_ref().filter(|_| run.is_none()) { " · " (about) } }
                @if let Some(run) = run { details.more { summary { "Why" } (rehearsal::steps(&run.trace)) } }
            }
            (forget.button("quiet", "Forget", &one.text))
        }
    })
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let words = visit.query.raw("q");
    let add = visit.form(&CHANGE, "/").with("op", "remember");
    let found = memory::matching(
        home,
        &Query {
            query: Some(text::shorten(words, 200)),
            date: None,
        },
    )?;
    Ok(html! {
        (heading("Memory", "What you have told Steward, and what its routines did. Forgetting erases it from the record too.", html! {}))
        (add.adder("Remember something", html! {
            (add.text("text", "What to remember").example("The stopcock is under the stairs").needed())
            (add.text("about", "Who or what it is about").short())
            .buttons { (add.submit("Remember")) }
        }))
        section.card {
            (parts::search("Search the memory", words, &[]))
            @if found.is_empty() && words.is_empty() { (empty(Icon::Note, "Nothing yet", "Add something here, or say “remember that…” to your assistant.")) }
            @else if found.is_empty() { (empty(Icon::Search, "Nothing about that", "Try other words.")) }
            ul.rows { @for one in found.iter().take(SHOWN) { (row(visit, home, one)?) } }
            @if found.len() > SHOWN { small { "And " (found.len() - SHOWN) " more. Search to find them." } }
        }
    })
}
