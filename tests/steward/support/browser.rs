//! A browser with no scripts: it keeps cookies, follows redirects, and posts forms as a page holds
//! them.

use std::{cell::RefCell, collections::BTreeMap};

use reqwest::RequestBuilder;
use scraper::{Html, Selector};

use super::{TestHome, http};

pub type Posted = Vec<(String, String)>;

#[derive(Default)]
pub struct Browser {
    pub origin: String,
    pub cookies: RefCell<BTreeMap<String, String>>,
}

pub struct Page {
    pub status: u16,
    pub address: String,
    pub html: Html,
}

fn css(selector: &str) -> Selector {
    Selector::parse(selector).unwrap()
}

impl Page {
    pub fn text(&self, selector: &str) -> String {
        self.html
            .select(&css(selector))
            .flat_map(|element| element.text())
            .collect()
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(
            self.text("main").contains(words),
            "no “{words}” in {} {}: {}",
            self.status,
            self.address,
            self.text("main")
        );
        self
    }

    /// The first form whose markup holds all of `holding`, as it would be sent with `typed`
    /// entered.
    #[track_caller]
    pub fn form(&self, holding: &[&str], typed: &[(&str, &str)]) -> Posted {
        let forms = css("form");
        let form = self
            .html
            .select(&forms)
            .find(|form| holding.iter().all(|part| form.html().contains(part)));
        let form = form.unwrap_or_else(|| {
            panic!(
                "no form with {holding:?} in {}: {}",
                self.address,
                self.text("main")
            )
        });
        let fields = css("input:not([type=checkbox]), [checked], select, textarea");
        let chosen = css("[selected]");
        let option = css("option");
        let entry = |field: scraper::ElementRef| {
            let value = match field.value().name() {
                "textarea" => field.text().collect(),
                "select" => {
                    let option = field.select(&chosen).chain(field.select(&option)).next()?;
                    option
                        .attr("value")
                        .map_or_else(|| option.text().collect(), str::to_owned)
                }
                _ => field.attr("value").unwrap_or_default().to_owned(),
            };
            Some((field.attr("name")?.to_owned(), value))
        };
        let kept = form
            .select(&fields)
            .filter_map(entry)
            .filter(|(name, _)| typed.iter().all(|(own, _)| own != name));
        kept.chain(
            typed
                .iter()
                .map(|(name, value)| (name.to_string(), value.to_string())),
        )
        .collect()
    }
}

impl Browser {
    pub fn new(home: &TestHome) -> Self {
        Self {
            origin: home.origin().to_owned(),
            ..Self::default()
        }
    }

    pub fn by_link(home: &TestHome, link: &str) -> Self {
        let browser = Self::new(home);
        let page = browser.submit(
            &browser.get(link.strip_prefix(home.origin()).unwrap()),
            &["link"],
            &[],
        );
        assert_eq!(page.status, 200, "{}", page.text("main"));
        browser
    }

    pub fn signed_in(home: &TestHome) -> Self {
        Self::by_link(home, &home.ok(&format!("sign-in --url {}", home.origin())))
    }

    pub fn send(&self, address: &str, request: RequestBuilder) -> Page {
        let cookies: Vec<String> = self
            .cookies
            .borrow()
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        let reply = http::send(request.header("cookie", cookies.join("; ")));
        for cookie in reply.headers.get_all("set-cookie") {
            let (name, value) = cookie
                .to_str()
                .unwrap()
                .split(';')
                .next()
                .unwrap()
                .split_once('=')
                .unwrap();
            self.cookies.borrow_mut().insert(name.into(), value.into());
        }
        match reply.header("location") {
            Some(next) => self.get(
                next.trim_start_matches(&self.origin)
                    .split('#')
                    .next()
                    .unwrap(),
            ),
            None => Page {
                status: reply.status,
                address: address.into(),
                html: Html::parse_document(&reply.body),
            },
        }
    }

    pub fn get(&self, address: &str) -> Page {
        self.send(
            address,
            http::CLIENT.get(format!("{}{address}", self.origin)),
        )
    }

    pub fn posting(&self, address: &str, fields: &Posted) -> RequestBuilder {
        http::CLIENT
            .post(format!("{}{address}", self.origin))
            .form(fields)
    }

    pub fn post(&self, address: &str, fields: &Posted) -> Page {
        self.send(address, self.posting(address, fields))
    }

    #[track_caller]
    pub fn submit(&self, page: &Page, holding: &[&str], typed: &[(&str, &str)]) -> Page {
        self.post(&page.address, &page.form(holding, typed))
    }

    /// Submits a form, and confirms its plan if that is asked for.
    #[track_caller]
    pub fn see_through(&self, address: &str, holding: &[&str], typed: &[(&str, &str)]) -> Page {
        let page = self.submit(&self.get(address), holding, typed);
        if page.text("#review").is_empty() {
            page
        } else {
            self.submit(&page, &["id=\"review\""], &[])
        }
    }
}
