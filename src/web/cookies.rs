//! Cookies, which scripts never see and other sites never post with.

use axum::http::{HeaderMap, HeaderName, header};
use cookie::{SameSite, time::Duration};

use super::site::Origin;

pub type SetCookie = [(HeaderName, String); 1];

pub fn get<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|line| line.to_str().ok());
    // Lambda joins a request's cookies with commas.
    let pieces = lines.flat_map(|line| line.split(','));
    let mut cookies = pieces.flat_map(cookie::Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name)?.value_raw()
}

pub fn set(origin: &Origin, path: &str, name: &str, value: &str, seconds: i64) -> SetCookie {
    let cookie = cookie::Cookie::build((name, value))
        .path(path)
        .http_only(true)
        .same_site(SameSite::Lax)
        .max_age(Duration::seconds(seconds))
        .secure(origin.is_secure());
    [(header::SET_COOKIE, cookie.to_string())]
}

/// A cookie for the whole site.
#[derive(Clone, Copy)]
pub struct Cookie(pub &'static str);

impl Cookie {
    /// Under HTTPS the prefix stops a neighbouring host from setting it.
    fn name(self, origin: &Origin) -> String {
        let prefix = if origin.is_secure() { "__Host-" } else { "" };
        format!("{prefix}{}", self.0)
    }

    pub fn get<'a>(self, origin: &Origin, headers: &'a HeaderMap) -> Option<&'a str> {
        get(headers, &self.name(origin))
    }

    pub fn set(self, origin: &Origin, value: &str, seconds: i64) -> SetCookie {
        set(origin, "/", &self.name(origin), value, seconds)
    }

    pub fn clear(self, origin: &Origin) -> SetCookie {
        self.set(origin, "", 0)
    }
}
