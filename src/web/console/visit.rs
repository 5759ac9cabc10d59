//! One request from a signed-in browser.

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, Method, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use jiff::{Timestamp, ZonedDateTime, civil::Date};

use super::{
    Audience, flash,
    form::Draft,
    typed::{Typed, address},
};
use crate::{
    auth::sessions::Session,
    guard::{Caller, Guard},
    home::{
        calendar::Reminder,
        family::{Member, members::Role},
        household::{Household, Settings},
    },
    plan::Doc,
    store::keys,
    values::{Code, Error, Result, times},
    web::{App, cookies::Cookie, page::DeadEnd, site::Origin},
};

pub const SESSION: Cookie = Cookie("steward_session");

pub struct Visit {
    pub app: Arc<App>,
    pub origin: Origin,
    pub session: Session,
    pub caller: Caller,
    /// The path and query.
    pub here: String,
    pub query: Typed,
    pub now: ZonedDateTime,
    pub settings: Settings,
    pub members: Vec<Member>,
    /// Of the household, when the visit began.
    pub revision: u64,
    /// Which tells the menu what the household uses.
    pub written_docs: BTreeSet<Doc>,
    /// Goes into every form. It proves that a post came from this session's page, and tells that
    /// page from any other.
    pub once: String,
    pub flash: Option<flash::Flash>,
    /// A form that was refused, to be shown again as it was typed.
    pub draft: Option<Draft>,
}

pub fn forged() -> Error {
    Error::forbidden(
        "That did not come from a page of this console, so nothing was changed. Reload the page and try again.",
    )
}

/// Other origins may be allowed to call `/mcp`, but none may post here.
pub fn check_same_origin(origin: &Origin, headers: &HeaderMap) -> Result<()> {
    let is_own = headers
        .get(header::ORIGIN)
        .is_none_or(|from| *from == *origin.0);
    if is_own
        && headers
            .get("sec-fetch-site")
            .is_none_or(|site| site == "same-origin")
    {
        Ok(())
    } else {
        Err(forged())
    }
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let origin = parts
            .extensions
            .get::<Origin>()
            .cloned()
            .ok_or_else(|| DeadEnd(forged()).into_response())?;
        if parts.method == Method::POST {
            check_same_origin(&origin, &parts.headers)
                .map_err(|error| DeadEnd(error).into_response())?;
        }
        let here = parts
            .uri
            .path_and_query()
            .map_or("/", |here| here.as_str())
            .trim_end_matches('?')
            .to_owned();
        let to_sign_in = |ended: &str| {
            let next = if here == "/" { "" } else { &here };
            Redirect::to(&address("/sign-in", &[("next", next), ("ended", ended)])).into_response()
        };
        let session = SESSION
            .get(&origin, &parts.headers)
            .and_then(|cookie| Session::open(&app.guard, cookie));
        let session = session.ok_or_else(|| to_sign_in(""))?;
        let ended = if session.holder.is_adult() {
            ""
        } else {
            "pairing"
        };
        match Self::begin(app, origin, session, parts, here.clone()).await {
            Err(error) if error.code == Code::Forbidden => Err(to_sign_in(ended)),
            begun => begun.map_err(|error| DeadEnd(error).into_response()),
        }
    }
}

fn form_purpose(session: &Session) -> String {
    format!(
        "form/{}/{}/{}",
        session.household,
        session.id(),
        session.expires
    )
}

impl Visit {
    async fn begin(
        app: &Arc<App>,
        origin: Origin,
        mut session: Session,
        parts: &Parts,
        here: String,
    ) -> Result<Self> {
        let guard = &app.guard;
        let caller = session.caller();
        let nonce = keys::random_id()?;
        let profile = |home: &Household| {
            Ok((
                home.now.clone(),
                home.settings.clone(),
                home.all::<Member>()?,
                home.revision(),
                home.written_docs().clone(),
            ))
        };
        let (now, settings, members, revision, written_docs) =
            guard.read(&caller, &[], profile).await?;
        session.follow_renaming(&members);
        session.check(guard, &members).await?;
        Ok(Self {
            once: format!(
                "{nonce}.{}",
                guard
                    .store
                    .keys
                    .sign(&form_purpose(&session), nonce.as_bytes())
            ),
            query: Typed::parse(parts.uri.query().unwrap_or_default().as_bytes()),
            flash: flash::Flash::take(guard, &origin, &parts.headers),
            app: app.clone(),
            origin,
            session,
            caller,
            here,
            now,
            settings,
            members,
            revision,
            written_docs,
            draft: None,
        })
    }

    pub fn check_once(&self, typed: &Typed) -> Result<()> {
        let (nonce, signature) = typed.raw("once").split_once('.').unwrap_or_default();
        if self.guard().store.keys.verifies(
            &form_purpose(&self.session),
            nonce.as_bytes(),
            signature,
        ) {
            Ok(())
        } else {
            Err(forged())
        }
    }

    pub fn guard(&self) -> &Guard {
        &self.app.guard
    }

    pub async fn read<T>(
        &self,
        docs: &[Doc],
        work: impl Fn(&Household) -> Result<T> + Sync,
    ) -> Result<T> {
        self.guard().read(&self.caller, docs, work).await
    }

    pub fn is_adult(&self) -> bool {
        self.session.holder.is_adult()
    }

    /// Whose it is, if this is one person's paired device.
    pub fn child(&self) -> Option<&String> {
        self.session.holder.member().filter(|_| !self.is_adult())
    }

    /// A child's phone shows what is the child's. A shared screen shows all that is not only for adults.
    pub fn may_see_reminder(&self, reminder: &Reminder) -> bool {
        let is_an_adults = |name: &String| {
            Member::among(&self.members, name).is_some_and(|member| member.role == Role::Adult)
        };
        match self.child() {
            Some(child) => reminder.member.as_ref() == Some(child),
            None => self.is_adult() || !reminder.member.as_ref().is_some_and(is_an_adults),
        }
    }

    pub fn is_among(&self, audience: Audience) -> bool {
        audience == Audience::Everyone || self.is_adult()
    }

    pub fn today(&self) -> Date {
        self.now.date()
    }

    pub fn local(&self, instant: Timestamp) -> ZonedDateTime {
        instant.to_zoned_datetime(self.now.time_zone().clone())
    }

    /// "tomorrow at 6:30 PM", for an RFC 3339 instant.
    pub fn when(&self, instant: &str) -> String {
        instant.parse().map_or_else(
            |_| instant.to_owned(),
            |instant| times::spoken(&self.local(instant), self.today()),
        )
    }

    /// Every member, as a choice.
    pub fn people(&self) -> Vec<(&str, &str)> {
        self.members
            .iter()
            .map(|member| (member.name.as_str(), member.name.as_str()))
            .collect()
    }
}
