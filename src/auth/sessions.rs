//! Who is at the console. A session is a grant, so it is listed and revoked as a token is.

use serde::{Deserialize, Serialize};

use super::passwords::{self, Adult};
use crate::{
    guard::{
        Caller, Credential, Guard,
        credentials::grants::{Grant, Kind},
    },
    home::family::{Member, members::Role},
    plan::asker::Asker,
    store::keys,
    values::{Error, ErrorKind, Result, text},
};

const SESSION: &str = "ses";
const INVITATION: &str = "inv";
const ADULT_SECONDS: i64 = 30 * 86_400;
/// Nobody wants to pair the fridge every month, and it can do little.
const PAIRED_SECONDS: i64 = 365 * 86_400;
const SIGN_IN_LINK_SECONDS: i64 = 3_600;
const PAIRING_LINK_SECONDS: i64 = 600;

#[derive(Clone, Serialize, Deserialize)]
pub enum Holder {
    /// Came by a link from whoever holds the root secret.
    Owner,
    Adult(Adult),
    /// `member` is whose device it is, if it is one person's.
    Paired {
        label: String,
        member: Option<String>,
    },
}

impl Holder {
    pub fn is_adult(&self) -> bool {
        !matches!(self, Self::Paired { .. })
    }

    pub fn member(&self) -> Option<&String> {
        match self {
            Self::Owner => None,
            Self::Adult(adult) => Some(&adult.name),
            Self::Paired { member, .. } => member.as_ref(),
        }
    }

    async fn tenure(&self, guard: &Guard, household: &str) -> Result<u64> {
        match self {
            Self::Paired {
                member: Some(name), ..
            } => passwords::password_version(guard, household, name).await,
            _ => Ok(0),
        }
    }

    fn kind(&self) -> Kind {
        if self.is_adult() {
            Kind::Session
        } else {
            Kind::Paired
        }
    }

    fn grant(&self, guard: &Guard, browser: &str) -> Grant {
        let (label, seconds) = match self {
            Self::Owner => (format!("the owner on {browser}"), ADULT_SECONDS),
            Self::Adult(adult) => (format!("{} on {browser}", adult.name), ADULT_SECONDS),
            Self::Paired { label, .. } => (label.clone(), PAIRED_SECONDS),
        };
        Grant {
            member: self.member().cloned(),
            ..Grant::new(
                guard,
                self.kind(),
                &label,
                Some(guard.now().as_second() + seconds),
            )
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    pub household: String,
    credential: Credential,
    pub holder: Holder,
    pub expires: i64,
    /// For a member's own device: the version of their password record, which changes when they
    /// leave.
    tenure: u64,
}

impl Session {
    /// Checks all that needs no read.
    pub fn open(guard: &Guard, cookie: &str) -> Option<Self> {
        guard
            .store
            .keys
            .open::<Self>(SESSION, cookie)
            .filter(|session| session.expires > guard.now().as_second())
    }

    pub fn seal(&self, guard: &Guard) -> Result<String> {
        guard.store.keys.seal(SESSION, self)
    }

    pub fn id(&self) -> u32 {
        self.credential.grant.unwrap_or_default()
    }

    pub fn caller(&self) -> Caller {
        let actor = format!("{}:{}", self.holder.kind(), self.id());
        let asker = Asker {
            is_person: true,
            ..Asker::owner()
        };
        Caller {
            actor,
            asker,
            credential: Some(self.credential.clone()),
            ..Caller::owner(&self.household)
        }
    }

    /// Takes the name that its holder has now. [`Session::check`] then tells whether it is the same person.
    pub fn follow_renaming(&mut self, members: &[Member]) {
        let name = match &mut self.holder {
            Holder::Adult(Adult { name, .. })
            | Holder::Paired {
                member: Some(name), ..
            } => name,
            _ => return,
        };
        if let Some(member) = Member::among(members, name) {
            name.clone_from(&member.name);
        }
    }

    /// What a thing that must end with this session needs to remember of it.
    pub fn standing(&self) -> (Credential, Option<u64>) {
        let tenure = match &self.holder {
            Holder::Adult(adult) => Some(adult.password_version()),
            holder => holder.member().map(|_| self.tenure),
        };
        (self.credential.clone(), tenure)
    }

    /// Its holder may have left the household, become a child or set a new password.
    pub async fn check(&self, guard: &Guard, members: &[Member]) -> Result<()> {
        let key = self.holder.member().map(|name| text::person_key(name));
        let member = members.iter().find(|member| Some(member.key()) == key);
        match &self.holder {
            Holder::Adult(adult) => adult.check_against(guard, member).await,
            _ if key.is_some()
                && (member.is_none()
                    || self.tenure != self.holder.tenure(guard, &self.household).await?) =>
            {
                Err(Error::forbidden(
                    "That pairing has ended. Pair this device again.",
                ))
            }
            _ => Ok(()),
        }
    }

    /// `visit` names the page that asked, so that a double click there is answered with the same
    /// session.
    async fn start(
        guard: &Guard,
        caller: &Caller,
        holder: Holder,
        browser: &str,
        request: &str,
        visit: &str,
    ) -> Result<Self> {
        let tenure = holder.tenure(guard, &caller.household).await?;
        let mut grant = holder.grant(guard, browser);
        grant.tenure = match &holder {
            Holder::Adult(adult) => Some(adult.password_version()),
            _ => holder.member().map(|_| tenure),
        };
        let (credential, grant) = guard
            .credentials()
            .grant_once(caller, &grant, request, visit)
            .await?
            .ok_or_else(super::spent_link)?;
        Ok(Self {
            household: caller.household.clone(),
            credential,
            holder,
            tenure,
            expires: grant.expires.unwrap_or_default(),
        })
    }

    pub async fn of_adult(guard: &Guard, adult: Adult, browser: &str, visit: &str) -> Result<Self> {
        let request = format!("{visit} {}", adult.name);
        Self::start(
            guard,
            &adult.caller(),
            Holder::Adult(adult),
            browser,
            &request,
            visit,
        )
        .await
    }
}

/// A link that starts one session. It ends with the session of whoever made it.
#[derive(Serialize, Deserialize)]
pub struct Invitation {
    household: String,
    credential: Credential,
    pub holder: Holder,
    expires: i64,
    nonce: String,
}

pub async fn invite(
    guard: &Guard,
    caller: &Caller,
    origin: &str,
    holder: Holder,
) -> Result<String> {
    let invitation = Invitation {
        household: caller.household.clone(),
        credential: guard.credentials().passing_credential(caller).await?,
        expires: guard.now().as_second()
            + if holder.is_adult() {
                SIGN_IN_LINK_SECONDS
            } else {
                PAIRING_LINK_SECONDS
            },
        holder,
        nonce: keys::random_id()?,
    };
    Ok(format!(
        "{origin}/welcome?link={}",
        guard.store.keys.seal(INVITATION, &invitation)?
    ))
}

impl Invitation {
    pub fn open(guard: &Guard, link: &str) -> Result<Self> {
        guard
            .store
            .keys
            .open::<Self>(INVITATION, link)
            .filter(|link| link.expires > guard.now().as_second())
            .ok_or_else(super::spent_link)
    }

    fn caller(&self) -> Caller {
        Caller {
            actor: "sign-in".into(),
            credential: Some(self.credential.clone()),
            ..Caller::owner(&self.household)
        }
    }

    pub async fn check_unused(&self, guard: &Guard) -> Result<()> {
        if guard
            .credentials()
            .has_granted(&self.caller(), &self.nonce)
            .await?
        {
            Err(super::spent_link())
        } else {
            Ok(())
        }
    }

    pub async fn accept(self, guard: &Guard, browser: &str, visit: &str) -> Result<Session> {
        let started = Session::start(
            guard,
            &self.caller(),
            self.holder,
            browser,
            &self.nonce,
            visit,
        )
        .await;
        started.map_err(|error| {
            if error.kind == ErrorKind::Revoked {
                super::spent_link()
            } else {
                error
            }
        })
    }
}

/// Whether a session has ended with its member's password or place in the household. Its grant is
/// only tidied away when it expires.
pub async fn has_ended(
    guard: &Guard,
    household: &str,
    members: &[Member],
    grant: &Grant,
) -> Result<bool> {
    let Some(name) = grant.member.as_ref().filter(|_| grant.kind != Kind::Link) else {
        return Ok(false);
    };
    let Some(member) = Member::among(members, name) else {
        return Ok(true);
    };
    let version = passwords::password_version(guard, household, &member.name).await?;
    let is_now_a_child = grant.kind == Kind::Session && member.role != Role::Adult;
    Ok(is_now_a_child || grant.tenure.is_some_and(|tenure| tenure != version))
}
