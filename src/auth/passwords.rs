//! Adults' passwords: set from a one-time link, kept as Argon2id hashes, and throttled.

use serde::{Deserialize, Serialize};

use crate::{
    guard::{
        Caller, Credential, Guard,
        pins::password_key,
        slow_hash::{hash, matches},
        throttle::{Subject, Throttle},
    },
    home::family::{Member, members::Role},
    store::{Condition, Item, Write, record},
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

pub async fn password_version(guard: &Guard, household: &str, name: &str) -> Result<u64> {
    Ok(
        record::fetch::<String>(&*guard.table, &password_key(household, name))
            .await?
            .map_or(0, |(_, version)| version),
    )
}

pub async fn new_link(guard: &Guard, owner: &Caller, origin: &str, name: &str) -> Result<String> {
    let (credential, version) = (
        guard.passing_credential(owner).await?,
        password_version(guard, &owner.household, name).await?,
    );
    let adult = Adult {
        household: owner.household.clone(),
        name: name.to_owned(),
        credential,
        version,
    };
    let link = guard.keys.seal(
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

pub async fn set(guard: &Guard, link: &Link, password: &str) -> Result<()> {
    if !PASSWORD_CHARS.contains(&password.chars().count()) {
        return Err(Error::invalid(
            "Use from 10 to 200 characters. A few unrelated words work well.",
        ));
    }
    let Adult {
        household, name, ..
    } = &link.adult;
    let item = Item {
        version: link.adult.version + 1,
        ..record::small(password_key(household, name), &hash(password).await?, None)?
    };
    let condition = if link.adult.version == 0 {
        Condition::Absent
    } else {
        Condition::Version(link.adult.version)
    };
    guard
        .secure(
            &link.adult.caller(),
            &format!("{name} set a password."),
            &[Write::Put(item, condition)],
        )
        .await?;
    SIGN_IN
        .clear(guard, Subject::Outside(&subject(household, name)))
        .await
}

/// One answer for a wrong household, name or password. Where there is only one household, it need not be named.
pub async fn sign_in(guard: &Guard, household: &str, name: &str, password: &str) -> Result<Adult> {
    let household = match household.trim() {
        "" => guard
            .sole_household()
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
    let stored = record::fetch::<String>(&*guard.table, &password_key(&household, name)).await?;
    let version = stored.as_ref().map_or(0, |(_, version)| *version);
    if !matches(
        password,
        stored.map(|(hash, _)| hash).filter(|hash| !hash.is_empty()),
    )
    .await?
    {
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
        credential: guard.passing_credential(&owner).await?,
        household,
        version,
    })
}
