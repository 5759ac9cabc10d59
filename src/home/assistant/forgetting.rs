//! Whatever leaves the memory is erased everywhere, by whichever route it leaves. This notes what
//! is to be erased, and `jobs/erasure.rs` takes it out of the guard's own records.

use serde_json::value::RawValue;

use super::{Decision, Memory};
use crate::{
    home::{backup, household::Household},
    plan::{Doc, Entry, entry},
    values::{
        Result,
        forgotten::{self, Forgotten},
    },
};

fn of_memory(memory: Memory) -> Forgotten {
    Forgotten {
        text: memory.text,
        details: memory.about.into_iter().collect(),
    }
}

fn of_decision(decision: Decision) -> Forgotten {
    let reasons = decision.trace.into_iter().map(|step| step.why);
    Forgotten {
        text: decision.outcome,
        details: reasons.chain(decision.pick).collect(),
    }
}

/// Has an entry of the memory, as it is stored, erased from all records.
pub fn note(home: &mut Household, path: &str, stored: &RawValue) -> Result<()> {
    let (kind, _) = entry::split_path(path);
    let forgotten = if kind == Memory::KIND {
        of_memory(entry::decode(stored)?)
    } else {
        of_decision(entry::decode(stored)?)
    };
    home.forget(forgotten);
    Ok(())
}

pub fn follow_edits(home: &mut Household) -> Result<()> {
    for edit in home.edits_in(Doc::Memory)? {
        if let (Some(before), None) = (&edit.before, &edit.after) {
            note(home, &edit.path, before)?;
        }
    }
    let texts = home.notes().forgotten.clone();
    if texts.is_empty() {
        return Ok(());
    }
    backup::rewrite_archives(home, |row| forgotten::erase(&texts, row))
}
