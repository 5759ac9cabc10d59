//! Adults' passwords: set from a one-time link, kept as Argon2id hashes, and throttled.

use serde::{Deserialize, Serialize};

use crate::{
    guard::{
        Caller, Commit, Credential, Guard,
        credentials::{
            member_id,
            slow_hash::{hash, matches},
        },
        throttle::{Subject, Throttle},
    },
    home::family::{Member, members::Role},
    store::{Condition, Item, Key, Stored, head, records::PASSWORD},
    values::{Code, Error, Result, text},
};

const LINK: &str = "pw";
pub const LINK_SECONDS: i64 = 86_400;
pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 10..=200;
const SIGN_IN: Throttle = Throttle {
    what: "sign-in",
    attempts: 5,
    window_seconds: 900,
};

/// An adult who has just proved who they are.
#[derive(Clone, Serialize, Deserialize)]
pub struct Adult {
    pub household: String,
    pub name: String,
    /// For a link, that of whoever made it, so that it ends when their access does.
    credential: Credential,
    /// Of their password, so that setting one ends every sign-in and link made before.
    version: u64,
}

impl Adult {
    /// Acts as this adult until the household's epoch ends.
    pub fn caller(&self) -> Caller {
        Caller {
            actor: "sign-in".into(),
            credential: Some(self.credential.clone()),
            ..Caller::owner(&self.household)
        }
    }

    pub fn password_version(&self) -> u64 {
        self.version
    }

    /// They may have been removed, made a child or given a new password since they signed in.
    pub async fn check(&self, guard: &Guard) -> Result<()> {
        let member = guard
            .read(&self.caller(), &[], |home| Member::find(home, &self.name))
            .await?;
        self.check_against(guard, member.as_ref()).await
    }

    /// `member` is whoever has this name now.
    pub async fn check_against(&self, guard: &Guard, member: Option<&Member>) -> Result<()> {
        let is_current =
            password_version(guard, &self.household, &self.name).await? == self.version;
        member
            .filter(|member| is_current && member.role == Role::Adult)
            .map(drop)
            .ok_or_else(|| Error::forbidden("That sign-in has ended. Start again."))
    }
}

/// Setting the password changes its version, which spends this link and every older one.
#[derive(Serialize, Deserialize)]
pub struct Link {
    pub adult: Adult,
    expires: i64,
}

fn subject(household: &str, name: &str) -> String {
    format!("{household}\n{}", text::person_key(name))
}

/// Only the item's version is read, so that a password which is damaged can still be set anew.
pub async fn password_version(guard: &Guard, household: &str, name: &str) -> Result<u64> {
    let key = Key::new(
        &head::partition(household),
        PASSWORD.sort_key(&member_id(name)),
    );
    let stored = guard.store.table.one(&key).await?;
    Ok(stored.map_or(0, |item| item.version))
}

/// The hash of an adult's password and its version, if there is such a household and such a
/// password.
async fn stored_password(
    guard: &Guard,
    household: &str,
    name: &str,
) -> Result<Option<Stored<String>>> {
    let records = match guard.admit(&Caller::owner(household), &[]).await {
        Ok(loaded) => loaded.records,
        Err(error) if error.code == Code::NotFound => return Ok(None),
        Err(error) => return Err(error),
    };
    let stored = records.fetch::<String>(&PASSWORD, &member_id(name)).await?;
    // That of a member who has left is empty.
    Ok(stored.filter(|stored| !stored.value.is_empty()))
}

pub async fn new_link(guard: &Guard, owner: &Caller, origin: &str, name: &str) -> Result<String> {
    let credential = guard.credentials().passing_credential(owner).await?;
    let version = password_version(guard, &owner.household, name).await?;
    let adult = Adult {
        household: owner.household.clone(),
        name: name.to_owned(),
        credential,
        version,
    };
    let link = guard.store.keys.seal(
        LINK,
        &Link {
            adult,
            expires: guard.now().as_second() + LINK_SECONDS,
        },
    )?;
    Ok(format!("{origin}/password?link={link}"))
}

pub async fn open_link(guard: &Guard, token: &str) -> Result<Link> {
    let link = guard
        .store
        .keys
        .open::<Link>(LINK, token)
        .filter(|link| link.expires > guard.now().as_second())
        .ok_or_else(super::spent_link)?;
    link.adult.check(guard).await.map_err(|error| {
        if error.code == Code::Forbidden {
            super::spent_link()
        } else {
            error
        }
    })?;
    Ok(link)
}

/// For a second tap on Save, which finds the link spent: the link, if that is now its adult's password.
pub async fn already_saved(guard: &Guard, token: &str, password: &str) -> Option<Link> {
    let link = guard.store.keys.open::<Link>(LINK, token)?;
    let is_fresh = link.expires > guard.now().as_second();
    let is_saved = is_fresh
        && sign_in(guard, &link.adult.household, &link.adult.name, password)
            .await
            .is_ok();
    is_saved.then_some(link)
}

pub async fn set(guard: &Guard, link: &Link, password: &str) -> Result<()> {
    if !PASSWORD_CHARS.contains(&password.chars().count()) {
        return Err(Error::invalid(
            "Use from 10 to 200 characters. A few unrelated words work well.",
        ));
    }
    let Adult {
        household,
        name,
        version,
        ..
    } = &link.adult;
    let hash = hash(password).await?;
    let write = |commit: &mut Commit| {
        let item = Item {
            version: version + 1,
            ..commit.records.item(&PASSWORD, &member_id(name))
        };
        let condition = if *version == 0 {
            Condition::Absent
        } else {
            Condition::Version(*version)
        };
        commit.put(item, &hash, condition)
    };
    guard
        .credentials()
        .change(
            &link.adult.caller(),
            &format!("{name} set a password."),
            write,
        )
        .await?;

    SIGN_IN
        .clear(guard, Subject::Outside(&subject(household, name)))
        .await
}

/// One answer for a wrong household, name or password. Where there is only one household, it need
/// not be named.
pub async fn sign_in(guard: &Guard, household: &str, name: &str, password: &str) -> Result<Adult> {
    let household = match household.trim() {
        "" => guard
            .households()
            .sole()
            .await
            .ok()
            .flatten()
            .unwrap_or_default(),
        named => text::shorten(named, 64),
    };
    if !SIGN_IN
        .take(guard, Subject::Outside(&subject(&household, name)))
        .await?
    {
        return Err(Error::limit(
            "Too many attempts. Wait 15 minutes, or ask another adult for a link to set a new password.",
        ));
    }
    let wrong = || Error::forbidden("That name and password do not match. Try again.");
    let stored = stored_password(guard, &household, name).await?;
    let version = stored.as_ref().map_or(0, |stored| stored.version);
    if !matches(password, stored.map(|stored| stored.value)).await? {
        return Err(wrong());
    }
    let owner = Caller::owner(&household);
    let member = guard
        .read(&owner, &[], |home| Member::find(home, name))
        .await?
        .filter(|member| member.role == Role::Adult)
        .ok_or_else(wrong)?;
    SIGN_IN
        .clear(guard, Subject::Outside(&subject(&household, name)))
        .await?;
    Ok(Adult {
        name: member.name,
        credential: guard.credentials().passing_credential(&owner).await?,
        household,
        version,
    })
}
