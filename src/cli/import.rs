//! `steward import`: recognise the file, preview, ask, commit.

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use std::sync::Arc;

use super::{place::Place, restore, terminal};
use crate::{
    files::{
        self, Found,
        statement::{self, Answers, Known},
    },
    guard::{Caller, Command, Guard, Intent, Options, Outcome, Report},
    jobs,
    plan::{Doc, Gate},
    store::staging,
    tools::handles,
    values::{Error, Result},
};

#[derive(Args)]
pub struct Import {
    /// A file, a folder or a web address.
    ///
    /// Recipes: saved pages, schema.org JSON, Cooklang, plain text, and exports from Paprika, Mealie, Tandoor and KitchenOwl.
    /// A pantry or shopping list: CSV, xlsx, or JSON from Grocy's API.
    /// Expenses: a bank's CSV, xlsx, OFX or QFX, or Splitwise's CSV. A calendar: iCalendar (.ics). A tariff: JSON from OpenEI. A backup: what `steward export` printed.
    file: String,
    /// Show what would change, and stop
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hints: files::Hints,
}

pub async fn run(place: &Place, import: Import) -> Result<()> {
    let style = ProgressStyle::with_template("Saving {bar:30} {bytes}/{total_bytes}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style);
    let drawn = bar.clone();
    let draw = move |landed, total| {
        drawn.set_length(total);
        drawn.set_position(landed);
    };
    let outcome = staging::watched(Arc::new(draw), attempt(place, &import)).await;
    bar.finish_and_clear();
    terminal::conclude(outcome.into(), import.json)
}

async fn attempt(place: &Place, import: &Import) -> Result<Outcome> {
    let hints = &import.hints;
    let (contents, (guard, owner)) = match files::read(&import.file, hints, !import.json).await? {
        Found::Backup(backup) => {
            let command = Command {
                tool: handles::RESTORE.name.into(),
                arguments: backup,
            };
            return restore::run(place, import, command).await;
        }
        Found::Contents(contents) => (*contents, place.owner().await?),
        Found::Statement(table) => {
            let (guard, owner) = place.owner().await?;
            let layout_id = table.layout_id();
            let known = guard
                .read(&owner, &[Doc::Expenses], |home| Known::of(home, &layout_id))
                .await?;
            let said = Answers::from_flags(
                &hints.statement,
                &hints.dialect,
                &table.header,
                table.width(),
            )?;
            (
                statement::read(&table, &said, &hints.statement.choices(), &known)?,
                (guard, owner),
            )
        }
    };
    let intent = Intent::Run(handles::IMPORT.command(contents));
    let preview = guard.preview(&owner, &intent, None).await?;
    import
        .commit_if_agreed(&guard, &owner, &intent, preview)
        .await
}

impl Import {
    /// Shows the plan, and says whether it is to be committed. It is an error if a person says no.
    pub(super) fn is_agreed(&self, report: &Report) -> Result<bool> {
        if !self.json {
            terminal::show_plan(report)?;
            for skipped in report.items("skipped") {
                let part = |name: &str| {
                    skipped
                        .get(name)
                        .and_then(Value::as_str)
                        .unwrap_or_default()
                };
                terminal::say(format_args!("  Skipped {}: {}", part("place"), part("why")))?;
            }
        }
        if self.dry_run {
            return Ok(false);
        }
        if !report.is_empty && !self.yes {
            agree(&report.spoken)?;
        }
        Ok(true)
    }

    pub(super) async fn commit_if_agreed(
        &self,
        guard: &Guard,
        owner: &Caller,
        intent: &Intent,
        preview: Outcome,
    ) -> Result<Outcome> {
        if !self.is_agreed(&preview.report)? {
            return Ok(preview);
        }
        let mut options = Options::assenting(Gate::Console);
        if !preview.report.is_empty {
            options.expected_token = preview.preview_token().map(str::to_owned);
        }
        // That of a large file takes as much memory as the plan that is about to be made.
        drop(preview);
        jobs::submit(guard, owner, intent, options).await
    }
}

fn agree(plan: &str) -> Result<()> {
    match terminal::ask(&format!("{plan} Go ahead?")) {
        Some(true) => Ok(()),
        Some(false) => Err(Error::invalid("Nothing was imported.")),
        None => Err(Error::new(
            crate::values::Code::NeedsPerson,
            "Nothing was imported, since nobody is here to say yes. Add --yes to go ahead.",
        )),
    }
}
