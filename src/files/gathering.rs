//! Collects what the files of a folder or an archive hold, one file in memory at a time.

use std::io::{Cursor, Read, Seek};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Kind,
    grocy::Grocy,
    pictures::{self, Pictures},
    recognise::{too_large, unreadable},
};
use crate::{
    foods::{
        picture,
        reading::{self, Draft, Format},
    },
    home::{
        events::ical,
        setup::import::{Contents, Skipped},
    },
    values::{Code, Error, Result, limits, text},
};

/// One recipe with its pictures, or one inner archive.
const MEMBER_BYTES: u64 = 64 << 20;
/// Tandoor puts a zip in a zip, and people zip that again.
const NESTING: usize = 3;
const READABLE: [&str; 13] = [
    "ics",
    "html",
    "htm",
    "json",
    "jsonld",
    "cook",
    "txt",
    "md",
    "markdown",
    "paprikarecipe",
    "paprikarecipes",
    "zip",
    "gz",
];
/// Passed over without a word: every export is full of them.
const DECORATION: [&str; 7] = ["gif", "svg", "heic", "avif", "css", "js", "conf"];

pub struct Gathering {
    contents: Contents,
    grocy: Grocy,
    pictures: Pictures,
    /// The inner archive that is being read, with a slash after it.
    within: String,
    unpacked_bytes: u64,
    progress: ProgressBar,
}

impl Gathering {
    pub fn new(shows_progress: bool) -> Self {
        let style = ProgressStyle::with_template("Reading {bar:30} {pos}/{len} files")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let progress = if shows_progress {
            ProgressBar::new(0).with_style(style)
        } else {
            ProgressBar::hidden()
        };
        Self {
            contents: Contents::default(),
            grocy: Grocy::default(),
            pictures: Pictures::default(),
            within: String::new(),
            unpacked_bytes: 0,
            progress,
        }
    }

    pub fn add_recipes(&mut self, place: &str, drafts: Vec<Draft>) -> Result<()> {
        let stem = || {
            Some(
                place
                    .rsplit(['/', '\\'])
                    .next()?
                    .rsplit_once('.')?
                    .0
                    .to_owned(),
            )
        };
        let named = |draft: Draft| {
            (
                place.to_owned(),
                Draft {
                    name: draft.name.clone().or_else(stem),
                    ..draft
                },
            )
        };
        self.contents.recipes.extend(drafts.into_iter().map(named));
        let path = format!("{}{place}", self.within);
        self.pictures
            .note_recipes(&path, self.contents.recipes.len());
        limits::at_most(self.contents.recipes.len(), limits::RECIPES, "recipes")
    }

    pub fn text(&mut self, name: &str, content: &str) -> Result<()> {
        limits::check_json_size(content)?;
        if self.grocy.take(content) {
            return Ok(());
        }
        self.add_recipes(
            name,
            reading::read(
                content,
                name.to_lowercase()
                    .ends_with(".cook")
                    .then_some(Format::Cooklang),
            )?,
        )
    }

    /// Google exports a zip with one for each calendar.
    pub fn calendar(&mut self, bytes: &[u8]) -> Result<()> {
        let calendar = ical::read(bytes)?;
        if calendar.events.is_empty() && calendar.cancelled.is_empty() {
            return Err(Error::invalid(
                "That calendar has no events. Check that you exported the right one.",
            ));
        }
        self.contents.events.extend(calendar.events);
        self.contents.cancelled_events.extend(calendar.cancelled);
        self.contents.warnings.extend(calendar.warnings);
        let faults = calendar.faults.into_iter();
        self.contents
            .skipped
            .extend(faults.map(|(title, why)| Skipped {
                place: text::quoted(&title),
                why,
            }));
        Ok(())
    }

    fn unpack(&mut self, name: &str, reader: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader
            .take(MEMBER_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|_| unreadable(name, "it is cut short or damaged"))?;
        self.unpacked_bytes += bytes.len() as u64;
        if bytes.len() as u64 > MEMBER_BYTES {
            return Err(Error::limit(format!(
                "{} unpacks to over 64 MiB, the limit for one file in an archive or folder. Import it by itself.",
                text::quoted(name)
            )));
        }
        if self.unpacked_bytes > limits::IMPORT_BYTES {
            Err(too_large())
        } else {
            Ok(bytes)
        }
    }

    /// One that is too large or cannot be read costs only itself.
    fn picture(&mut self, name: &str, reader: &mut dyn Read) -> Result<()> {
        let path = format!("/{}{name}", self.within);
        let mut bytes = Vec::new();
        let most = picture::FILE_BYTES as u64 + 1;
        if self.pictures.is_wanted(&path) && reader.take(most).read_to_end(&mut bytes).is_ok() {
            self.pictures.add(&path, &bytes);
        }
        Ok(())
    }

    /// A file that holds no recipe is reported and passed over. Damage and limits stop the whole
    /// import.
    pub fn member(&mut self, name: &str, reader: &mut dyn Read, depth: usize) -> Result<()> {
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_lowercase();
        if name
            .split('/')
            .any(|part| part.starts_with('.') || part == "__MACOSX")
            || DECORATION.contains(&extension.as_str())
        {
            return Ok(());
        }
        if pictures::EXTENSIONS.contains(&extension.as_str()) {
            return self.picture(name, reader);
        }
        let mut read = Err(Error::invalid(
            "It is not a kind of file that holds recipes.",
        ));
        if depth == 0 || READABLE.contains(&extension.as_str()) {
            let mut bytes = self.unpack(name, reader)?;
            if bytes.starts_with(&[0x1F, 0x8B]) {
                bytes = self.unpack(name, flate2::read::GzDecoder::new(bytes.as_slice()))?;
            }
            if bytes.starts_with(b"PK\x03\x04") && depth < NESTING {
                let inner = zip::ZipArchive::new(Cursor::new(bytes))
                    .map_err(|_| unreadable(name, "it is cut short or damaged"))?;
                let outer = std::mem::replace(&mut self.within, format!("{name}/"));
                self.archive(inner, depth + 1)?;
                self.within = outer;
                return Ok(());
            }
            read = match extension.as_str() {
                "ics" => self.calendar(&bytes),
                _ => self.text(name, &text::decode(&bytes)),
            };
        }
        self.progress.tick();
        match read {
            Err(error) if error.code != Code::Limit && depth > 0 => {
                self.contents.skipped.push(Skipped {
                    place: text::quoted(name),
                    why: error.message,
                });
                Ok(())
            }
            read => read,
        }
    }

    pub fn archive(
        &mut self,
        mut archive: zip::ZipArchive<impl Read + Seek>,
        depth: usize,
    ) -> Result<()> {
        if archive
            .decompressed_size()
            .is_some_and(|bytes| bytes > limits::IMPORT_BYTES.into())
        {
            return Err(too_large());
        }
        self.progress.inc_length(archive.len() as u64);
        for index in 0..archive.len() {
            let mut entry = archive
                .by_index(index)
                .map_err(|error| unreadable("the archive", error))?;
            let name = text::decode(entry.name_raw());
            if entry.is_file() {
                self.member(&name, &mut entry, depth)?;
            }
            self.progress.inc(1);
        }
        Ok(())
    }

    pub fn finish(mut self, kind: Option<Kind>) -> Result<Contents> {
        self.progress.finish_and_clear();
        self.pictures.hand_out(&mut self.contents);
        self.grocy.finish(&mut self.contents)?;
        let Contents {
            recipes,
            pantry,
            groceries,
            events,
            cancelled_events,
            skipped,
            ..
        } = &mut self.contents;
        recipes.retain(|_| kind.is_none_or(|kind| kind == Kind::Recipes));
        pantry.retain(|_| kind.is_none_or(|kind| kind == Kind::Pantry));
        groceries.retain(|_| kind.is_none_or(|kind| kind == Kind::Groceries));
        events.retain(|_| kind.is_none_or(|kind| kind == Kind::Calendar));
        if recipes.is_empty()
            && pantry.is_empty()
            && groceries.is_empty()
            && events.is_empty()
            && cancelled_events.is_empty()
        {
            let first = skipped.first().map_or(
                "Check the file, and the kind that you chose.".into(),
                |first| format!("{}: {}", first.place, first.why),
            );
            return Err(Error::invalid(format!(
                "I found nothing to import there. {first}"
            )));
        }
        Ok(self.contents)
    }
}
