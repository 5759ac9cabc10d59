//! The household as a plan sees it: a snapshot with the plan's own edits laid over it.

pub mod kitchen;
pub mod settings;

use std::{
    any::Any,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::{Arc, OnceLock},
};

use jiff::{Timestamp, ZonedDateTime, civil::Date};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, value::RawValue};

use crate::{
    foods::reading::Draft,
    home::{
        assistant::{forgetting::Forgotten, orders::Shop},
        world::{
            effect::{Act, Effect},
            findings::{Finding, Findings, Question, Sourced},
            state::{Reading, Readings, State},
        },
    },
    plan::{
        asker::{Asker, Scope},
        document::{Document, Entries, Rows, month_of},
        entry::{self, Doc, Entry, Kind, Raw, RowId},
        finished::{Edit, Gate, PlanNotes},
        undo::Undoable,
    },
    values::{Error, Result, dates, hash, speech::SpokenAction},
};

/// What has been loaded so far. Planning asks for more through [`Need`].
#[derive(Debug, Default)]
pub struct Snapshot {
    pub docs: BTreeMap<Doc, Arc<Document>>,
    pub rows: Rows,
    pub pages: Pages,
    pub findings: Findings,
    /// Once it is loaded, the shop that is connected, if any.
    pub shop: Option<Option<Shop>>,
    pub readings: Option<Readings>,
    /// By the id asked for; `None` is the latest.
    pub undoables: BTreeMap<Option<String>, Undoable>,
    /// See [`Household::once`].
    pub worked_out: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// The recipes that were found at each address.
pub type Pages = BTreeMap<String, Vec<Draft>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Doc(Doc),
    Row(RowId),
    Page(String),
    Answer(Inquiry),
    Shop,
    Readings { with_simulated: bool },
    Undoable(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Inquiry {
    pub question: Question,
    pub is_demo: bool,
    pub today: Date,
}

pub struct Household<'a> {
    pub now: ZonedDateTime,
    pub settings: Settings,
    pub asker: Asker,
    snapshot: &'a Snapshot,
    edited: BTreeMap<String, Option<Raw>>,
    new_rows: Rows,
    /// Past months that have been decoded, since edits come back to them entry by entry.
    months: RefCell<BTreeMap<RowId, Rc<Entries>>>,
    notes: PlanNotes,
    needs: &'a RefCell<BTreeSet<Need>>,
}

impl Snapshot {
    /// Runs `work`. If it asked for anything that is not loaded, its result means nothing and the needs come back instead.
    pub fn run<T>(
        &self,
        now: Timestamp,
        asker: &Asker,
        work: impl FnOnce(Household) -> Result<T>,
    ) -> Result<Result<T>, BTreeSet<Need>> {
        let needs = RefCell::default();
        let result = Household::open(self, now, asker, &needs).and_then(work);
        let needs = needs.into_inner();
        if needs.is_empty() {
            Ok(result)
        } else {
            Err(needs)
        }
    }
}

impl<'a> Household<'a> {
    fn open(
        snapshot: &'a Snapshot,
        now: Timestamp,
        asker: &Asker,
        needs: &'a RefCell<BTreeSet<Need>>,
    ) -> Result<Self> {
        let mut home = Self {
            now: now.to_zoned_datetime(jiff::tz::TimeZone::UTC),
            settings: Settings::default(),
            asker: asker.clone(),
            snapshot,
            edited: BTreeMap::new(),
            new_rows: Rows::new(),
            months: RefCell::default(),
            notes: PlanNotes::default(),
            needs,
        };
        home.reread_settings()?;
        Ok(home)
    }

    fn reread_settings(&mut self) -> Result<()> {
        self.settings = self.get(Settings::KEY)?.unwrap_or_default();
        self.now = self.now.with_time_zone(self.settings.zone()?);
        Ok(())
    }

    pub fn today(&self) -> Date {
        self.now.date()
    }

    pub fn date(&self, given: &str) -> Result<Date> {
        dates::parse(given, self.today())
    }

    pub fn date_or_today(&self, given: Option<&str>) -> Result<Date> {
        given.map_or(Ok(self.today()), |given| self.date(given))
    }

    fn missing(&self, needs: impl IntoIterator<Item = Need>) -> Error {
        self.needs.borrow_mut().extend(needs);
        crate::values::error::unloaded()
    }

    fn doc(&self, doc: Doc) -> Result<&'a Document> {
        self.snapshot
            .docs
            .get(&doc)
            .map(Arc::as_ref)
            .ok_or_else(|| self.missing([Need::Doc(doc)]))
    }

    /// Asks for all of these rows in one round trip, rather than one each as they are read.
    pub fn want_rows<'r>(&self, rows: impl IntoIterator<Item = &'r RowId>) -> Result<()> {
        let is_absent = |row: &&RowId| {
            !self.snapshot.rows.contains_key(*row) && !self.new_rows.contains_key(*row)
        };
        let absent: Vec<Need> = rows
            .into_iter()
            .filter(is_absent)
            .cloned()
            .map(Need::Row)
            .collect();
        if absent.is_empty() {
            Ok(())
        } else {
            Err(self.missing(absent))
        }
    }

    /// Keeps what a read has worked out from the documents, so that it is not done again after rows are fetched.
    /// One use for each request, and none in a plan that edits.
    pub fn once<T: Any + Send + Sync>(&self, work: impl FnOnce() -> Result<T>) -> Result<&'a T> {
        let kept = match self.snapshot.worked_out.get() {
            Some(kept) => kept,
            None => {
                let value = work()?;
                self.snapshot.worked_out.get_or_init(|| Box::new(value))
            }
        };
        kept.downcast_ref()
            .ok_or_else(|| Error::internal("a request kept two kinds of work"))
    }

    pub fn row<T: DeserializeOwned>(&self, row: &RowId) -> Result<T> {
        let raw = self
            .new_rows
            .get(row)
            .or_else(|| self.snapshot.rows.get(row));
        entry::decode(raw.ok_or_else(|| self.missing([Need::Row(row.clone())]))?)
    }

    pub fn page(&self, url: &str) -> Result<Vec<Draft>> {
        // An address is a way to send data out, so a caller that may only preview chooses none.
        if self.asker.scope == Scope::Preview {
            return Err(Error::forbidden(
                "This connection may not have an address fetched. Give the recipe's text instead.",
            ));
        }
        self.snapshot
            .pages
            .get(url)
            .cloned()
            .ok_or_else(|| self.missing([Need::Page(url.to_owned())]))
    }

    /// Asks all of these at once, rather than one after another as they are read.
    pub fn want_answers(&self, questions: impl IntoIterator<Item = Question>) -> Result<()> {
        let unasked = questions
            .into_iter()
            .filter(|question| !self.snapshot.findings.contains_key(&question.key()));
        let inquiry = |question| {
            Need::Answer(Inquiry {
                question,
                is_demo: self.settings.demo,
                today: self.today(),
            })
        };
        let needs: Vec<Need> = unasked.map(inquiry).collect();
        if needs.is_empty() {
            Ok(())
        } else {
            Err(self.missing(needs))
        }
    }

    pub fn ask<T>(
        &self,
        question: &Question,
        of_kind: impl Fn(Finding) -> Option<T>,
    ) -> Result<Sourced<T>> {
        self.want_answers([question.clone()])?;
        let observed = self.snapshot.findings.get(&question.key());
        observed
            .ok_or_else(|| Error::internal("a question went unanswered"))?
            .read(question, of_kind)
    }

    pub fn shop(&self) -> Result<Option<Shop>> {
        self.snapshot
            .shop
            .clone()
            .ok_or_else(|| self.missing([Need::Shop]))
    }

    /// What the guard is to take out of everything that it has recorded.
    pub fn forgotten(&mut self) -> &mut Vec<Forgotten> {
        &mut self.notes.forgotten
    }

    /// Never pinned: a commit reads the devices again.
    pub fn readings(&self) -> Result<&'a Readings> {
        self.snapshot.readings.as_ref().ok_or_else(|| {
            self.missing([Need::Readings {
                with_simulated: self.settings.demo,
            }])
        })
    }

    /// What the plan so far asks of a device.
    pub fn commanded(&self, entity: &str) -> impl Iterator<Item = &State> {
        let all = self.notes.effects.iter().filter_map(Effect::device);
        all.filter(move |(device, _)| device.entity == entity)
            .map(|(_, wanted)| wanted)
    }

    pub fn tools_used(&self) -> &[String] {
        &self.notes.tools
    }

    /// As the plan so far would leave it.
    pub fn reading(&self, entity: &str) -> Result<Reading> {
        let mut reading = self.readings()?.of(entity);
        for wanted in self.commanded(entity) {
            reading.state = reading.state.overlaid(wanted);
        }
        Ok(reading)
    }

    /// Effects run side by side, so two on one device become one.
    pub fn cause(&mut self, effect: Effect) {
        let entity = |effect: &Effect| effect.device().map(|(device, _)| device.entity.clone());
        let earlier = self
            .notes
            .effects
            .iter_mut()
            .find(|earlier| entity(earlier).is_some() && entity(earlier) == entity(&effect));
        match (earlier.map(|earlier| &mut earlier.act), &effect.act) {
            (
                Some(Act::Set {
                    wanted, may_open, ..
                }),
                Act::Set {
                    wanted: later,
                    may_open: opens,
                    ..
                },
            ) => {
                (*wanted, *may_open) = (wanted.clone().overlaid(later), *may_open || *opens);
            }
            _ => self.notes.effects.push(effect),
        }
        self.notes.takes_pin = self.settings.unlock_by_pin;
    }

    /// Makes the plan stale if `premise` is ever otherwise, even where its changes would be the same.
    pub fn assume(&mut self, premise: String) {
        self.notes.premises.push(premise);
    }

    pub fn cannot_be_undone(&mut self) {
        self.notes.is_final = true;
    }

    pub fn undoable(&self, id: Option<String>) -> Result<&'a Undoable> {
        self.snapshot
            .undoables
            .get(&id)
            .ok_or_else(|| self.missing([Need::Undoable(id)]))
    }

    pub fn undoes(&mut self, action_id: &str) {
        push_new(&mut self.notes.undoes, action_id.to_owned());
    }

    /// Notes a tool that has a part in the plan, since undoing it will take the right to each.
    pub fn uses(&mut self, tool: &str) {
        push_new(&mut self.notes.tools, tool.to_owned());
    }

    pub fn add_row(&mut self, value: &impl Serialize) -> Result<RowId> {
        // Through `Value` the keys are sorted, so the id survives a backup being reformatted.
        let raw = entry::encode(&serde_json::to_value(value).map_err(Error::internal)?)?;
        let row = hash::fingerprint(raw.get().as_bytes());
        self.new_rows.insert(row.clone(), raw);
        Ok(row)
    }

    fn month(&self, row: &RowId) -> Result<Rc<Entries>> {
        let mut decoded = self.months.borrow_mut();
        let month = decoded
            .get(row)
            .cloned()
            .map_or_else(|| self.row(row).map(Rc::new), Ok)?;
        Ok(decoded.entry(row.clone()).or_insert(month).clone())
    }

    fn stored(&self, path: &str) -> Result<Option<Raw>> {
        let doc = self.doc(entry::kind_of(path)?.doc)?;
        match month_of(path).and_then(|month| doc.months.get(month)) {
            Some(row) => Ok(self.month(row)?.get(path).cloned()),
            None => Ok(doc.entries.get(path).cloned()),
        }
    }

    pub fn raw(&self, path: &str) -> Result<Option<Raw>> {
        self.edited
            .get(path)
            .map_or_else(|| self.stored(path), |edited| Ok(edited.clone()))
    }

    pub fn set_raw(&mut self, path: String, raw: Option<Raw>) -> Result<()> {
        let is_settings = entry::kind_of(&path)?.name == Settings::KIND;
        self.edited.insert(path, raw);
        if is_settings {
            self.reread_settings()
        } else {
            Ok(())
        }
    }

    /// Entries of one kind, by path, whose keys sort from `from` through everything that starts with `to`.
    fn raw_between(&self, doc: Doc, kind: &str, from: &str, to: &str) -> Result<Entries> {
        let (low, high) = (
            entry::path(kind, from),
            entry::path(kind, &format!("{to}{}", char::MAX)),
        );
        let doc = self.doc(doc)?;
        let within = |path: &String| (&low..=&high).contains(&path);
        let months = || {
            doc.months
                .iter()
                .filter(|(month, _)| within(month) || low.starts_with(*month))
                .map(|(_, row)| row)
        };
        self.want_rows(months())?;
        let among = |all: &Entries| {
            all.iter()
                .filter(|e| within(e.0))
                .map(|(p, raw)| (p.clone(), raw.clone()))
                .collect()
        };
        let mut found: Entries = among(&doc.entries);
        for row in months() {
            found.extend(among(&*self.month(row)?));
        }
        for (path, raw) in self.edited.iter().filter(|entry| within(entry.0)) {
            match raw {
                Some(raw) => found.insert(path.clone(), raw.clone()),
                None => found.remove(path),
            };
        }
        Ok(found)
    }

    pub fn raw_all(&self, kind: &Kind) -> Result<Entries> {
        self.raw_between(kind.doc, kind.name, "", "")
    }

    /// The entries of a kind that is not dated, in place. Such a kind is all in its document.
    pub fn undecoded<T: Entry>(&self) -> Result<Vec<&RawValue>> {
        let paths = entry::path(T::KIND, "")..entry::path(T::KIND, &char::MAX.to_string());
        let stored = self
            .doc(T::DOC)?
            .entries
            .range(paths.clone())
            .map(|(path, raw)| (path, Some(&**raw)));
        let mut edited = self
            .edited
            .range(paths)
            .map(|(path, raw)| (path, raw.as_deref()))
            .peekable();
        Ok(match edited.peek() {
            None => stored.filter_map(|(_, raw)| raw).collect(),
            Some(_) => stored
                .chain(edited)
                .collect::<BTreeMap<_, _>>()
                .into_values()
                .flatten()
                .collect(),
        })
    }

    fn between<T: Entry>(&self, from: &str, to: &str) -> Result<Vec<T>> {
        self.raw_between(T::DOC, T::KIND, from, to)?
            .values()
            .map(|raw| entry::decode(raw))
            .collect()
    }

    pub fn all<T: Entry>(&self) -> Result<Vec<T>> {
        if T::DATED {
            self.between("", "")
        } else {
            self.undecoded::<T>()?
                .into_iter()
                .map(entry::decode)
                .collect()
        }
    }

    pub fn count<T: Entry>(&self) -> Result<usize> {
        Ok(if T::DATED {
            self.raw_between(T::DOC, T::KIND, "", "")?.len()
        } else {
            self.undecoded::<T>()?.len()
        })
    }

    /// See [`Entry::totals`].
    pub fn totals(&self, doc: Doc) -> Result<entry::Totals> {
        self.doc(doc)?.totals(&self.edits_in(doc)?)
    }

    /// Dated entries from one day through another.
    pub fn dated<T: Entry>(&self, from: Date, to: Date) -> Result<Vec<T>> {
        self.between(&from.to_string(), &to.to_string())
    }

    pub fn get<T: Entry>(&self, key: &str) -> Result<Option<T>> {
        self.raw(&entry::path(T::KIND, key))?
            .map(|raw| entry::decode(&raw))
            .transpose()
    }

    /// See [`Asker::pointing_at`].
    pub fn pointed_at<T: Entry>(&self) -> Result<Option<T>> {
        let key = self
            .asker
            .pointing_at
            .as_deref()
            .and_then(|path| path.strip_prefix(&entry::path(T::KIND, "")));
        key.map_or(Ok(None), |key| self.get(key))
    }

    pub fn put<T: Entry>(&mut self, key: &str, value: &T) -> Result<()> {
        self.set_raw(entry::path(T::KIND, key), Some(entry::encode(value)?))
    }

    /// Takes out an entry whose content lives on elsewhere, as when a meal moves to another day.
    pub fn take<T: Entry>(&mut self, key: &str) -> Result<()> {
        self.set_raw(entry::path(T::KIND, key), None)
    }

    /// Removes an entry for good, which needs a yes.
    pub fn delete<T: Entry>(&mut self, key: &str) -> Result<()> {
        self.require(Gate::Confirm, "deleting");
        self.take::<T>(key)
    }

    /// Raises the plan's gate. `rule` names the reason in the preview and the audit row.
    pub fn require(&mut self, gate: Gate, rule: &str) {
        if gate > self.notes.gate {
            (self.notes.gate, self.notes.rule) = (gate, rule.to_owned());
        }
    }

    pub fn did(
        &mut self,
        verb: (&'static str, &'static str),
        object: impl Into<String>,
        place: impl Into<String>,
    ) {
        self.notes.actions.push(SpokenAction {
            verb,
            object: object.into(),
            place: place.into(),
        });
    }

    /// A sentence that is said after the actions, whether or not they have happened yet.
    pub fn remark(&mut self, sentence: impl Into<String>) {
        push_new(&mut self.notes.remarks, sentence.into());
    }

    pub fn warn(&mut self, sentence: impl Into<String>) {
        push_new(&mut self.notes.warnings, sentence.into());
    }

    /// A warning about safety: always spoken, and part of what a person agrees to.
    pub fn alert(&mut self, sentence: impl Into<String>) {
        push_new(&mut self.notes.alerts, sentence.into());
    }

    /// Lets the plan wait a day for a person, rather than ten minutes.
    pub fn can_wait(&mut self) {
        self.notes.can_wait = true;
    }

    /// Asks the guard to void every credential, preview token and pending action along with this plan.
    pub fn end_epoch(&mut self) {
        self.notes.ends_epoch = true;
    }

    pub fn is_ending_epoch(&self) -> bool {
        self.notes.ends_epoch
    }

    /// The edits so far that really change something.
    pub fn edits_in(&self, doc: Doc) -> Result<Vec<Edit>> {
        self.edits(|path| entry::kind_of(path).is_ok_and(|kind| kind.doc == doc))
    }

    fn edits(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        crate::values::error::each(
            self.edited.iter().filter(|(path, _)| is_wanted(path)),
            |(path, after)| {
                let before = self.stored(path)?;
                if before.as_ref().map(|raw| raw.get()) != after.as_ref().map(|raw| raw.get()) {
                    edits.push(Edit {
                        path: path.clone(),
                        before,
                        after: after.clone(),
                    });
                }
                Ok(())
            },
        )?;
        Ok(edits)
    }

    pub fn into_plan(self, fields: Map<String, Value>) -> Result<Plan> {
        Plan::new(
            self.edits(|_| true)?,
            self.new_rows,
            self.notes,
            fields,
            self.now,
        )
    }
}

fn push_new(sentences: &mut Vec<String>, sentence: String) {
    if !sentences.contains(&sentence) {
        sentences.push(sentence);
    }
}

pub use crate::plan::finished::Plan;
pub use settings::Settings;

/// The input of a tool that takes no arguments, or the output of one that adds no fields.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// The input of a tool that applies all of its edits or none.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edits<T> {
    pub edits: Vec<T>,
}
