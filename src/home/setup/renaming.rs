//! A member's new name, in everything that had the old one. The guard moves their password and PIN.

use serde_json::Value;

use crate::{
    home::{
        assistant::Memory,
        calendar::Reminder,
        events::{Event, Subscription},
        family::{Chore, ChoreDone, FoodNote, Policy},
        household::Household,
        meals::{Meal, Series},
        money::{Bill, Expense},
    },
    plan::{Entry, Renaming, entry},
    values::{Result, text},
};

/// Where each kind names people, other than in its key. A field holds a name, a list of names, or a map by name.
const FIELDS: [(&str, &[&str]); 10] = [
    (Memory::KIND, &["about"]),
    (Chore::KIND, &["assignee", "assignees"]),
    (ChoreDone::KIND, &["by", "assignee", "assignees"]),
    (Event::KIND, &["members"]),
    (Subscription::KIND, &["members"]),
    (FoodNote::KIND, &["safeFor"]),
    (Meal::KIND, &["for_members"]),
    (Series::KIND, &["for_members"]),
    (Expense::KIND, &["paid", "owed"]),
    (Bill::KIND, &["paid_by", "split"]),
];

impl Renaming {
    fn is_about(&self, name: &str) -> bool {
        text::person_key(name) == text::person_key(&self.old)
    }

    fn replace_names(&self, names: &mut Value) {
        match names {
            Value::String(name) if self.is_about(name) => name.clone_from(&self.new),
            Value::Array(list) => list.iter_mut().for_each(|name| self.replace_names(name)),
            Value::Object(by_name) => {
                let old = by_name.keys().find(|name| self.is_about(name)).cloned();
                if let Some(value) = old.and_then(|name| by_name.remove(&name)) {
                    by_name.insert(self.new.clone(), value);
                }
            }
            _ => {}
        }
    }

    fn replace_in_fields(&self, value: &mut Value, fields: &[&str]) {
        match value {
            Value::Array(list) => list
                .iter_mut()
                .for_each(|inner| self.replace_in_fields(inner, fields)),
            Value::Object(object) => {
                for (field, inner) in object {
                    if fields.contains(&field.as_str()) {
                        self.replace_names(inner);
                    } else {
                        self.replace_in_fields(inner, fields);
                    }
                }
            }
            _ => {}
        }
    }
}

pub fn follow(home: &mut Household) -> Result<()> {
    let Some(renaming) = home.take_fresh_renaming() else {
        return Ok(());
    };
    for (kind, fields) in FIELDS {
        let kind = home.kinds().of(kind)?;
        for (path, raw) in home.raw_between(kind, "", "")? {
            let before: Value = entry::decode(&raw)?;
            let mut after = before.clone();
            renaming.replace_in_fields(&mut after, fields);
            if after != before {
                home.set_raw(path, Some((kind.adopt)(&after)?))?;
            }
        }
    }
    let is_theirs =
        |name: &Option<String>| name.as_ref().is_some_and(|name| renaming.is_about(name));
    for mut policy in home
        .all::<Policy>()?
        .into_iter()
        .filter(|policy| is_theirs(&policy.for_member))
    {
        home.take::<Policy>(&policy.key())?;
        policy.for_member = Some(renaming.new.clone());
        home.put(&policy.key(), &policy)?;
    }
    for mut reminder in home
        .all::<Reminder>()?
        .into_iter()
        .filter(|reminder| is_theirs(&reminder.member))
    {
        home.take::<Reminder>(&reminder.key())?;
        reminder.member = Some(renaming.new.clone());
        home.put(&reminder.key(), &reminder)?;
    }
    Ok(())
}
