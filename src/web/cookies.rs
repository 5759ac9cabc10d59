//! Cookies, which scripts never see and other sites never post with.

use axum::http::{HeaderMap, header};

use super::site::Origin;

/// Lambda joins a request's cookies with commas.
pub fn get<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|value| value.to_str().ok());
    lines
        .flat_map(|line| line.split([';', ',']))
        .find_map(|cookie| cookie.trim().strip_prefix(name)?.strip_prefix('='))
}

/// A cookie for the whole site.
#[derive(Clone, Copy)]
pub struct Cookie(pub &'static str);

impl Cookie {
    /// Under HTTPS the prefix stops a neighbouring host from setting it.
    fn name(self, origin: &Origin) -> String {
        format!(
            "{}{}",
            if origin.is_secure() { "__Host-" } else { "" },
            self.0
        )
    }

    pub fn get<'a>(self, origin: &Origin, headers: &'a HeaderMap) -> Option<&'a str> {
        get(headers, &self.name(origin))
    }

    pub fn set(
        self,
        origin: &Origin,
        value: &str,
        seconds: i64,
    ) -> [(header::HeaderName, String); 1] {
        let secure = if origin.is_secure() { "; Secure" } else { "" };
        [(
            header::SET_COOKIE,
            format!(
                "{}={value}; Path=/; HttpOnly; SameSite=Lax; Max-Age={seconds}{secure}",
                self.name(origin)
            ),
        )]
    }

    pub fn clear(self, origin: &Origin) -> [(header::HeaderName, String); 1] {
        self.set(origin, "", 0)
    }
}
