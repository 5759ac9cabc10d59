//! Recording the bills that pay themselves.

use super::{
    BOOK_AUTOPAY,
    lease::{Leased, Next, Ran},
};
use crate::{
    guard::{Caller, Command, Fields, outbox::Work},
    home::{household::Household, money::paying},
    plan::Doc,
    values::{Result, times},
};

fn next_due(home: &Household) -> Result<Option<i64>> {
    let start = paying::next_autopay(home)?
        .and_then(|day| times::in_zone(day.into(), home.now.time_zone()));
    Ok(start.map(|start| start.timestamp().as_second()))
}

pub async fn book(leased: &Leased<'_>) -> Result<Ran> {
    let clock = Caller::clock(leased.household);
    let next = leased.guard.read(&clock, &[Doc::Bills], next_due).await?;
    if next.is_none_or(|due_at| due_at > leased.loaded.records.now) {
        return Ok(Ran::again_at(Work::BookAutopay, next));
    }
    let command = Command {
        tool: BOOK_AUTOPAY.into(),
        arguments: Fields::new(),
    };
    leased.guard.submit_as_owner(&clock, command).await?;
    // That commit changed a bill on autopay, and so has put a new job in this one's place.
    Ok(Ran::then(Next::Leave))
}
