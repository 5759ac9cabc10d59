//! The household as a plan sees it: a snapshot with the plan's own edits laid over it.

use std::{
    any::Any,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::{Arc, PoisonError},
};

use jiff::{Timestamp, ZonedDateTime, civil::Date, tz::TimeZone};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{
    Doc, Edit, Entry, Kind, Kinds, Needs, Raw, RowId, Snapshot, Transition,
    asker::Asker,
    document::{Document, Entries, Rows},
    entry::{self, Totals},
    notes::PlanNotes,
    undo::Undoable,
};
use crate::values::{Error, Result, dates, error, hash};

pub struct Workspace<'a> {
    pub now: ZonedDateTime,
    pub asker: Asker,
    pub(super) notes: PlanNotes,
    pub(super) new_rows: Rows,
    snapshot: &'a Snapshot,
    needs: &'a RefCell<Needs>,
    /// By path. `None` is an entry that is gone.
    edited: BTreeMap<String, Option<Raw>>,
    /// See [`Workspace::mark_provisional_since`]. By path.
    provisional: BTreeMap<String, Provisional>,
    /// The paths of entries that are gone because they were used up.
    used_up: BTreeSet<String>,
    /// See [`Workspace::take_touched_kinds`].
    touched_kinds: BTreeSet<&'static str>,
    /// Past months that have been decoded, since edits come back to them entry by entry.
    months: RefCell<BTreeMap<RowId, Rc<Entries>>>,
}

struct Provisional {
    /// What `edited` had for it, if anything.
    before: Option<Option<Raw>>,
    after: Option<Raw>,
}

pub struct Checkpoint(BTreeMap<String, Option<Raw>>);

impl<'a> Workspace<'a> {
    /// Whatever is read and not loaded is noted in `needs`.
    pub fn new(
        snapshot: &'a Snapshot,
        needs: &'a RefCell<Needs>,
        now: Timestamp,
        asker: &Asker,
    ) -> Self {
        Self {
            now: now.to_zoned_datetime(TimeZone::UTC),
            asker: asker.clone(),
            notes: PlanNotes::default(),
            new_rows: Rows::new(),
            snapshot,
            needs,
            edited: BTreeMap::new(),
            provisional: BTreeMap::new(),
            used_up: BTreeSet::new(),
            touched_kinds: BTreeSet::new(),
            months: RefCell::default(),
        }
    }

    pub fn kinds(&self) -> Kinds {
        self.snapshot.kinds
    }

    /// For a page that asks whether anything has changed. No plan may depend on it.
    pub fn revision(&self) -> u64 {
        self.snapshot.revision
    }

    /// The documents that have ever been stored, loaded or not. No plan may depend on it.
    pub fn written_docs(&self) -> &BTreeSet<Doc> {
        &self.snapshot.written_docs
    }

    pub fn today(&self) -> Date {
        self.now.date()
    }

    /// The day of the household's first change under a release that ages its stock, or of its last
    /// restore. Until there has been one, today.
    pub fn upgraded_on(&self) -> Date {
        let zone = self.now.time_zone().clone();
        self.snapshot
            .upgraded_at
            .map_or(self.today(), |at| at.to_zoned_datetime(zone).date())
    }

    pub fn date(&self, given: &str) -> Result<Date> {
        dates::parse(given, self.today())
    }

    pub fn date_or_today(&self, given: Option<&str>) -> Result<Date> {
        given.map_or(Ok(self.today()), |given| self.date(given))
    }

    /// Keeps what a read has worked out from the documents, so that it is not done again after rows
    /// are fetched. `question` must name everything else that the answer depends on.
    pub fn remember<T: Any + Send + Sync>(
        &self,
        question: String,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        // An answer holds only for the documents as they are stored, and what follows from them alone.
        if self.edited.len() > self.provisional.len() || !self.touched_kinds.is_empty() {
            return work().map(Arc::new);
        }
        let remembered = || {
            self.snapshot
                .remembered
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let known = remembered().get(&question).cloned();
        if let Some(Ok(answer)) = known.map(Arc::downcast) {
            return Ok(answer);
        }
        let answer = Arc::new(work()?);
        remembered().insert(question, answer.clone());
        Ok(answer)
    }

    pub fn undoable(&self, action_id: Option<String>) -> Result<&'a Undoable> {
        let found = self.snapshot.undoables.get(&action_id);
        found.ok_or_else(|| {
            self.needs.borrow_mut().undoables.insert(action_id);
            Error::unloaded()
        })
    }

    fn doc(&self, doc: Doc) -> Result<&'a Document> {
        let found = self.snapshot.docs.get(&doc).map(Arc::as_ref);
        found.ok_or_else(|| {
            self.needs.borrow_mut().docs.insert(doc);
            Error::unloaded()
        })
    }
}

/// Rows.
impl Workspace<'_> {
    /// `None` if the row has been lost.
    pub(super) fn raw_row(&self, row: &RowId) -> Result<Option<&RawValue>> {
        if let Some(raw) = self.new_rows.get(row).or(self.snapshot.rows.get(row)) {
            return Ok(Some(raw));
        }
        if self.snapshot.lost_rows.contains(row) {
            return Ok(None);
        }
        self.needs.borrow_mut().rows.insert(row.clone());
        Err(Error::unloaded())
    }

    /// Asks for all of these rows in one round trip, and not one each as they are read.
    pub fn want_rows<'r>(&self, rows: impl IntoIterator<Item = &'r RowId>) -> Result<()> {
        error::each(rows, |row| self.raw_row(row).map(drop))
    }

    pub fn row<T: DeserializeOwned>(&self, row: &RowId) -> Result<T> {
        self.row_unless_lost(row)?.ok_or_else(Error::lost_row)
    }

    pub fn row_unless_lost<T: DeserializeOwned>(&self, row: &RowId) -> Result<Option<T>> {
        self.raw_row(row)?.map(entry::decode).transpose()
    }

    pub fn add_row(&mut self, value: &impl Serialize) -> Result<RowId> {
        let raw = entry::encode_sorted(value)?;
        let row = hash::fingerprint(raw.get().as_bytes());
        self.new_rows.insert(row.clone(), raw);
        Ok(row)
    }

    /// An entry that points to a lost row, as it can still be kept.
    pub fn without_lost_rows(&self, path: &str, raw: Raw) -> Result<Raw> {
        let kind = self.kinds().of(path)?;
        for row in (kind.rows)(&raw)? {
            if self.raw_row(&row)?.is_none() {
                return (kind.without_rows)(&raw)?.ok_or_else(Error::lost_row);
            }
        }
        Ok(raw)
    }

    fn month(&self, row: &RowId) -> Result<Rc<Entries>> {
        if let Some(month) = self.months.borrow().get(row) {
            return Ok(month.clone());
        }
        let month: Rc<Entries> = match self.row_unless_lost(row)? {
            Some(entries) => Rc::new(entries),
            // A restore needs nothing from what it replaces.
            None if self.notes.replaces_everything => Rc::default(),
            None => return Err(Error::lost_row()),
        };
        self.months.borrow_mut().insert(row.clone(), month.clone());
        Ok(month)
    }
}

/// Reading entries.
impl Workspace<'_> {
    /// The entry before any of the plan's edits.
    fn stored(&self, path: &str) -> Result<Option<Raw>> {
        let doc = self.doc(self.kinds().of(path)?.doc)?;
        let month = self.kinds().month_of(path);
        match month.and_then(|month| doc.months.get(month)) {
            Some(row) => Ok(self.month(row)?.get(path).cloned()),
            None => Ok(doc.entries.get(path).cloned()),
        }
    }

    pub fn raw(&self, path: &str) -> Result<Option<Raw>> {
        match self.edited.get(path) {
            Some(edited) => Ok(edited.clone()),
            None => self.stored(path),
        }
    }

    /// Entries of one kind whose keys sort from `from` through everything that starts with `to`.
    pub fn raw_between(&self, kind: &Kind, from: &str, to: &str) -> Result<Entries> {
        let doc = self.doc(kind.doc)?;
        let first = entry::path(kind.name, from);
        let last = entry::path(kind.name, &format!("{to}{}", char::MAX));
        if first > last {
            return Ok(Entries::new());
        }
        let paths = first..=last;
        let mut month_rows = Vec::new();
        for (month, row) in &doc.months {
            if paths.contains(month) || paths.start().starts_with(month) {
                month_rows.push(row);
            }
        }
        self.want_rows(month_rows.iter().copied())?;

        let mut found = Entries::new();
        let mut gather = |entries: &Entries| {
            for (path, raw) in entries.range(paths.clone()) {
                found.insert(path.clone(), raw.clone());
            }
        };
        gather(&doc.entries);
        for row in month_rows {
            gather(self.month(row)?.as_ref());
        }
        for (path, edited) in self.edited.range(paths) {
            match edited {
                Some(raw) => found.insert(path.clone(), raw.clone()),
                None => found.remove(path),
            };
        }
        Ok(found)
    }

    /// Every entry of every kind, past months included.
    pub fn everything(&self) -> Result<Entries> {
        let mut all = Entries::new();
        error::each(self.kinds().iter(), |kind| {
            all.extend(self.raw_between(kind, "", "")?);
            Ok(())
        })?;
        Ok(all)
    }

    /// The entries of a kind that is not dated, in order and without copying them.
    pub(super) fn undated(&self, kind: &Kind) -> Result<Vec<&RawValue>> {
        let paths = entry::path(kind.name, "")..entry::path(kind.name, &char::MAX.to_string());
        let stored = self.doc(kind.doc)?.entries.range(paths.clone());
        let mut edited = self.edited.range(paths).peekable();
        if edited.peek().is_none() {
            return Ok(stored.map(|(_, raw)| &**raw).collect());
        }
        let mut by_path: BTreeMap<_, _> = stored.map(|(path, raw)| (path, Some(&**raw))).collect();
        by_path.extend(edited.map(|(path, raw)| (path, raw.as_deref())));
        Ok(by_path.into_values().flatten().collect())
    }

    /// For a reader that decodes only part of each entry. The kind must not be dated.
    pub fn undecoded<T: Entry>(&self) -> Result<Vec<&RawValue>> {
        self.undated(self.kinds().of(T::KIND)?)
    }

    fn between<T: Entry>(&self, from: &str, to: &str) -> Result<Vec<T>> {
        let found = self.raw_between(self.kinds().of(T::KIND)?, from, to)?;
        found.values().map(|raw| entry::decode(raw)).collect()
    }

    pub fn all<T: Entry>(&self) -> Result<Vec<T>> {
        if T::DATED {
            return self.between("", "");
        }
        self.undecoded::<T>()?
            .into_iter()
            .map(entry::decode)
            .collect()
    }

    /// Those whose stored JSON holds `text`, which spares decoding the rest. The kind must not be dated.
    pub fn all_holding<T: Entry>(&self, text: &str) -> Result<Vec<T>> {
        let mut entries = self.undecoded::<T>()?;
        crate::values::work::spend(entries.len() / 4);
        entries.retain(|raw| raw.get().contains(text));
        entries.into_iter().map(entry::decode).collect()
    }

    /// The kind must not be dated.
    pub fn count<T: Entry>(&self) -> Result<usize> {
        Ok(self.undecoded::<T>()?.len())
    }

    /// Dated entries from one day through another.
    pub fn dated<T: Entry>(&self, from: Date, to: Date) -> Result<Vec<T>> {
        self.between(&from.to_string(), &to.to_string())
    }

    /// See [`Entry::totals`].
    pub fn totals(&self, doc: Doc) -> Result<Totals> {
        self.doc(doc)?.totals(self.kinds(), &self.edits_in(doc)?)
    }

    pub fn get<T: Entry>(&self, key: &str) -> Result<Option<T>> {
        let raw = self.raw(&entry::path(T::KIND, key))?;
        raw.as_deref().map(entry::decode).transpose()
    }

    /// The entry without the plan's edits, provisional or not.
    pub fn get_as_stored<T: Entry>(&self, key: &str) -> Result<Option<T>> {
        let raw = self.stored(&entry::path(T::KIND, key))?;
        raw.as_deref().map(entry::decode).transpose()
    }

    /// See [`Asker::pointing_at`].
    pub fn pointed_at<T: Entry>(&self) -> Result<Option<T>> {
        match self.asker.pointing_at.as_deref().map(entry::split_path) {
            Some((kind, key)) if kind == T::KIND => self.get(key),
            _ => Ok(None),
        }
    }
}

/// Editing entries.
impl Workspace<'_> {
    pub fn set_raw(&mut self, path: String, raw: Option<Raw>) -> Result<()> {
        self.touched_kinds.insert(self.kinds().of(&path)?.name);
        self.used_up.remove(&path);
        self.edited.insert(path, raw);
        Ok(())
    }

    pub fn put<T: Entry>(&mut self, key: &str, value: &T) -> Result<()> {
        self.set_raw(entry::path(T::KIND, key), Some(entry::encode(value)?))
    }

    /// Removes an entry for good.
    pub fn delete<T: Entry>(&mut self, key: &str) -> Result<()> {
        self.set_raw(entry::path(T::KIND, key), None)
    }

    /// Takes out an entry that has served its purpose or lives on elsewhere, as when a meal moves
    /// to another day. Its kind decides whether that needs less than deleting it.
    pub fn take<T: Entry>(&mut self, key: &str) -> Result<()> {
        self.delete::<T>(key)?;
        self.used_up.insert(entry::path(T::KIND, key));
        Ok(())
    }

    /// The edits as they stand, for [`Workspace::mark_provisional_since`].
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.edited.clone())
    }

    /// Edits that only bring the entries up to the present can be made again at any time. A command
    /// sees them like any others, and ends by keeping or dropping them.
    pub fn mark_provisional_since(&mut self, Checkpoint(mut earlier): Checkpoint) {
        for (path, raw) in &self.edited {
            let before = earlier.remove(path);
            if before
                .as_ref()
                .is_none_or(|before| !entry::is_same(before, raw))
            {
                let after = raw.clone();
                self.provisional
                    .insert(path.clone(), Provisional { before, after });
            }
        }
        self.touched_kinds.clear();
    }

    pub fn keep_provisional(&mut self) {
        for (path, edit) in std::mem::take(&mut self.provisional) {
            if edit.before.is_none() {
                self.notes.caught_up.insert(path, edit.after);
            }
        }
    }

    pub fn drop_provisional(&mut self) {
        for (path, Provisional { before, .. }) in std::mem::take(&mut self.provisional) {
            match before {
                Some(raw) => self.edited.insert(path, raw),
                None => self.edited.remove(&path),
            };
        }
    }

    /// Starts a restore: removes every entry that can still be read.
    pub fn remove_everything(&mut self) -> Result<()> {
        self.notes.replaces_everything = true;
        for path in self.everything()?.into_keys() {
            self.set_raw(path, None)?;
        }
        Ok(())
    }

    pub(super) fn is_used_up(&self, path: &str) -> bool {
        self.used_up.contains(path)
    }

    /// The kinds that have been written since this was last called.
    pub fn take_touched_kinds(&mut self) -> BTreeSet<&'static str> {
        std::mem::take(&mut self.touched_kinds)
    }

    /// The edits so far that really change something.
    pub(super) fn edits(&self) -> Result<Vec<Edit>> {
        self.edits_where(|_| true)
    }

    pub fn edits_in(&self, doc: Doc) -> Result<Vec<Edit>> {
        self.edits_where(|kind| kind.doc == doc)
    }

    /// What the plan so far does to the entries of one kind.
    pub fn transitions<T: Entry>(&self) -> Result<Vec<Transition<T>>> {
        let edits = self.edits_where(|kind| kind.name == T::KIND)?;
        let typed = edits
            .iter()
            .map(|edit| Transition::of(edit, self.is_used_up(&edit.path)));
        typed.collect()
    }

    fn edits_where(&self, is_wanted: impl Fn(&Kind) -> bool) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        error::each(&self.edited, |(path, after)| {
            if !is_wanted(self.kinds().of(path)?) {
                return Ok(());
            }
            let before = self.stored(path)?;
            if !entry::is_same(&before, after) {
                edits.push(Edit {
                    path: path.clone(),
                    before,
                    after: after.clone(),
                });
            }
            Ok(())
        })?;
        Ok(edits)
    }
}
