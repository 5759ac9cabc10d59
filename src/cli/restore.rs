//! `steward import` of a backup, which needs nothing from what it replaces.
//!
//! Where the household's head can be read, a restore is an ordinary write, and the audit chain,
//! passwords and connections carry on. Otherwise the household is made anew from the backup alone.
//! Nothing is touched until the backup has been checked and a person has agreed.

use super::{households, import::Import, place::Place};
use crate::{
    guard::{Caller, Command, Guard, Intent, Outcome},
    store::folder::DataFolder,
    values::{Code, Error, ErrorKind, Result},
};

/// Why a household has to be made anew.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    NoHousehold,
    Head,
    DatabaseFile,
}

pub async fn run(place: &Place, import: &Import, command: Command) -> Result<Outcome> {
    let intent = Intent::Run(command);
    let mut id = place.household.clone().unwrap_or(households::FIRST.into());
    let error = match place.owner().await {
        Ok((guard, owner)) => {
            id.clone_from(&owner.household);
            let error = match guard.preview(&owner, &intent, None).await {
                Ok(preview) => match import
                    .commit_if_agreed(&guard, &owner, &intent, preview)
                    .await
                {
                    // The file's damage was in a page that only the commit reached.
                    Err(error) if error.kind == ErrorKind::DamagedFile => error,
                    result => return result,
                },
                Err(error) => error,
            };
            // Documents and rows never fail a restore, so any other damage is the backup's own.
            if error.kind == ErrorKind::Damaged && has_sound_head(&guard, &owner).await {
                return Err(error);
            }
            error
        }
        Err(error) => error,
    };
    let loss = match error.kind {
        ErrorKind::Damaged => Loss::Head,
        ErrorKind::DamagedFile => Loss::DatabaseFile,
        _ if error.code == Code::NotFound => Loss::NoHousehold,
        _ => return Err(error),
    };
    let Intent::Run(command) = intent else {
        return Err(error);
    };
    make_anew(place, import, &id, &command, loss).await
}

async fn has_sound_head(guard: &Guard, owner: &Caller) -> bool {
    guard.admit(owner, &[]).await.is_ok()
}

async fn make_anew(
    place: &Place,
    import: &Import,
    id: &str,
    command: &Command,
    loss: Loss,
) -> Result<Outcome> {
    let trial = place.guard_in_memory()?;
    let mut preview = trial.households().preview_creation(id, command).await?;
    let mut warning = match loss {
        Loss::NoHousehold => None,
        Loss::Head => Some(format!("The household {id} can't be read, so its passwords, PINs and connections go too, and must be set up again.")),
        Loss::DatabaseFile => Some("The database file can't be read, so it is set aside, and any other household in it with it. Passwords, PINs and connections must be set up again.".to_owned()),
    };
    preview.report.warnings.extend(warning.clone());
    if loss == Loss::NoHousehold {
        preview.report.spoken =
            format!("I would create the household {id} from the backup, and touch no other.");
    }
    if !import.is_agreed(&preview.report)? {
        return Ok(preview);
    }
    drop(preview);

    if loss == Loss::DatabaseFile {
        let aside = DataFolder::existing(&place.folder()?)?.set_database_aside()?;
        warning = Some(format!(
            "The damaged database is now {}. Restart `steward serve` if it is running.",
            aside.display()
        ));
    }
    let guard = place.new_guard().await?;
    // With no head there can still be a listing, or other remains.
    if loss != Loss::DatabaseFile
        && guard.households().exists(id).await?
        && !has_sound_head(&guard, &Caller::owner(id)).await
    {
        guard.households().delete(id).await?;
    }
    let created = guard.households().create(id, command).await?;
    let mut outcome = created.ok_or_else(|| {
        Error::unavailable(format!(
            "The household {id} has just been made by someone else. Import again."
        ))
    })?;
    if let Some(warning) = warning {
        outcome.report.spoken = format!("{} {warning}", outcome.report.spoken);
        outcome.report.warnings.push(warning);
    }
    Ok(outcome)
}
