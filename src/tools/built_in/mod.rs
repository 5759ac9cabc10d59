//! The built-in routines. Each has a first plan, looks at the household and the world, and changes
//! the plan by fixed rules.

mod days;
mod evening;
mod snacks;

use serde_json::Value;

use super::Catalogue;
use crate::{
    guard::Commands,
    home::{
        assistant::{
            Decision,
            decisions::{StepStatus, Traced},
            look_up, media,
        },
        family::{Member, members::Role},
        household::Household,
        world::{
            device::Device,
            findings::{Medium, Question, Title},
            state::Kind,
        },
    },
    values::{Code, ErrorKind, Result, dates, speech, text},
};

/// A title that was picked this lately is passed over.
const REPEAT_DAYS: i64 = 30;

type Steps = fn(&mut Run) -> Result<()>;

pub const ALL: [(&str, Steps); 5] = [
    ("movie night", evening::movie_night),
    ("good morning", days::good_morning),
    ("wind down", days::wind_down),
    ("music", evening::music),
    ("snacks", snacks::order),
];

pub struct Run<'r, 'h> {
    home: &'r mut Household<'h>,
    present: Vec<Member>,
    pub trace: Vec<Traced>,
    /// What came of it, in clauses for the memory.
    pub outcome: Vec<String>,
    /// The best first.
    pub picks: Vec<Title>,
    pub sources: Vec<&'static str>,
}

pub fn named(name: &str) -> Option<(&'static str, Steps)> {
    ALL.into_iter()
        .find(|(own, _)| text::key(own) == text::key(&name.replace('_', " ")))
}

impl<'r, 'h> Run<'r, 'h> {
    pub fn new(home: &'r mut Household<'h>, present: Option<&[String]>) -> Result<Self> {
        let is_everyone = |names: &&[String]| {
            names.is_empty()
                || names
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case("everyone"))
        };
        let mut present = match present.filter(|names| !is_everyone(names)) {
            Some(names) => names
                .iter()
                .map(|name| Member::pick(home, name))
                .collect::<Result<Vec<_>>>()?,
            None => home.all::<Member>()?,
        };
        // Whoever asks is there.
        present.extend(
            home.asker
                .member
                .as_deref()
                .map(|name| Member::claimed(home, name))
                .transpose()?
                .flatten(),
        );
        present.sort_by_key(Member::key);
        present.dedup_by_key(|member| member.key());
        Ok(Self {
            home,
            present,
            trace: Vec::new(),
            outcome: Vec::new(),
            picks: Vec::new(),
            sources: Vec::new(),
        })
    }

    fn note(&mut self, tool: &str, status: StepStatus, why: impl Into<String>) {
        self.trace.push(Traced {
            tool: tool.into(),
            status,
            why: why.into(),
        });
    }

    /// A step that is left out for a reason which people would want to hear.
    fn skip_aloud(&mut self, tool: &str, why: String) {
        self.home.stress(&why);
        self.note(tool, StepStatus::Skipped, why);
    }

    fn is_after_curfew(&self) -> Option<String> {
        let curfew = self
            .home
            .settings
            .curfew
            .filter(|hours| hours.contains(self.home.now.time()))?;
        Some(format!("The curfew is {curfew}"))
    }

    fn is_quiet(&self) -> Option<String> {
        let quiet = self
            .home
            .settings
            .quiet_hours
            .filter(|hours| hours.contains(self.home.now.time()))?;
        Some(format!("Quiet hours are {quiet}"))
    }

    /// Asks these along with the weather, so that the services work side by side.
    fn look_ahead(&self, others: impl IntoIterator<Item = Question>) -> Result<()> {
        self.home.want_answers(
            look_up::weather_question(self.home, None)
                .ok()
                .into_iter()
                .chain(others),
        )
    }

    /// A reading step. If its service fails it is skipped, and the routine goes on.
    fn observe<T>(
        &mut self,
        tool: &'static str,
        what: &str,
        look: impl Fn(&Household) -> Result<T>,
    ) -> Result<Option<T>> {
        super::public(tool)?.admits(&self.home.asker, true)?;
        self.home.uses(tool);
        match look(self.home) {
            Ok(found) => Ok(Some(found)),
            Err(error) if error.kind != ErrorKind::Ordinary || error.code == Code::Forbidden => {
                Err(error)
            }
            Err(error) => {
                self.home.stress(format!("I couldn't get {what}."));
                self.note(
                    tool,
                    StepStatus::Skipped,
                    format!("I couldn't get {what}. {error}"),
                );
                Ok(None)
            }
        }
    }

    /// A writing step, planned as the call that it is, so that it brings its own gate and policies.
    fn call(
        &mut self,
        tool: &str,
        arguments: Value,
        status: StepStatus,
        why: impl Into<String>,
    ) -> Result<()> {
        Catalogue.plan(self.home, &super::command(tool, arguments))?;
        self.note(tool, status, why);
        Ok(())
    }

    /// Devices of a kind that have one of these words in their name; with no words, all of them.
    fn devices(&self, kind: Kind, words: &str) -> Result<Vec<Device>> {
        let wanted = text::words(words);
        let is_named = |device: &Device| {
            wanted.is_empty()
                || text::words(&device.name)
                    .iter()
                    .any(|word| wanted.contains(word))
        };
        Ok(Device::listed(self.home)?
            .into_iter()
            .filter(|device| device.kind == kind && is_named(device))
            .collect())
    }

    fn set(
        &mut self,
        device: &Device,
        state: Value,
        status: StepStatus,
        why: String,
    ) -> Result<()> {
        self.call(
            "device_set",
            serde_json::json!({ "device": device.name, "state": state }),
            status,
            why,
        )
    }

    fn children(&self) -> Vec<&String> {
        self.present
            .iter()
            .filter(|member| member.role == Role::Child)
            .map(|member| &member.name)
            .collect()
    }

    /// Chooses something to watch or hear. `reason` opens the step's entry in the trace.
    fn pick(&mut self, medium: Medium, term: &str, status: StepStatus, reason: &str) -> Result<()> {
        let (what, noun, verb) = if medium == Medium::Movie {
            ("a film", "film", "watch")
        } else {
            ("music", "song", "listen to")
        };
        let Some(found) = self.observe("media_search", what, |home| {
            media::titles(home, medium, term)
        })?
        else {
            return Ok(());
        };
        let children = self.children();
        let (mut fit, unfit): (Vec<Title>, Vec<Title>) = found
            .value
            .iter()
            .cloned()
            .partition(|title| children.is_empty() || title.is_for_children());
        let filtering = (!children.is_empty()).then(|| {
            let unrated = unfit.iter().filter(|title| title.rating.is_none()).count();
            format!(
                "With {} there, I left out {} of {} titles: {} for the rating and {unrated} as unrated.",
                speech::list(&children),
                unfit.len(),
                found.value.len(),
                unfit.len() - unrated
            )
        });
        let today = self.home.today();
        let was_filtered = filtering.is_some();
        let lately = self
            .home
            .dated::<Decision>(dates::plus_days(today, -REPEAT_DAYS), today)?;
        fit.sort_by_key(|title| {
            lately
                .iter()
                .rposition(|run| run.pick.as_ref() == Some(&title.title))
        });
        fit.truncate(media::SHOWN);
        let why = |last: &str| {
            text::squeeze(&format!(
                "{reason} {} {last}",
                filtering.clone().unwrap_or_default()
            ))
        };
        self.sources.push(found.source);
        let Some(best) = fit.first() else {
            let none = format!(
                "I couldn't find {what}{}.",
                if was_filtered {
                    " that is rated for children"
                } else {
                    ""
                }
            );
            self.home.stress(&none);
            self.note("media_search", StepStatus::Skipped, why(&none));
            return Ok(());
        };
        let choice = found.labelled(format!("My pick is {}.", best.said(medium)));
        self.note("media_search", status, why(&choice));
        self.home.stress(choice);
        self.outcome
            .push(format!("picked the {noun} {} to {verb}", best.title));
        self.picks = fit;
        Ok(())
    }
}
