//! The daily backups that `steward serve` keeps in its data folder. Each is what `steward export` prints.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use jiff::civil::Date;

use crate::{
    files::export::Part,
    guard::{Caller, Guard},
    logs,
    store::folder::DataFolder,
    values::{Error, Result},
};

const LOOK_EVERY: Duration = Duration::from_secs(3_600);

fn unusable(error: io::Error) -> Error {
    Error::unavailable("Steward can't tidy its folder of backups. Check that folder's permissions.")
        .because(error)
}

/// Files of any other name are a person's own, and stay. So do those from after `today`, which a wrong clock has made.
fn keep_newest(folder: &Path, count: usize, today: Date) -> io::Result<()> {
    let mut backups = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let day = name
            .to_str()
            .and_then(|name| name.strip_suffix(".json")?.parse::<Date>().ok());
        backups.extend(
            day.filter(|day| *day <= today)
                .map(|day| (day, entry.path())),
        );
    }
    backups.sort();
    backups
        .iter()
        .rev()
        .skip(count)
        .try_for_each(|(_, path)| fs::remove_file(path))
}

/// Old backups go only once a new one is whole, so a household that has become unreadable keeps its good ones.
async fn back_up(guard: &Guard, folder: &DataFolder, household: &str, count: usize) -> Result<()> {
    let owner = Caller::owner(household);
    let today = guard.read(&owner, &[], |home| Ok(home.today())).await?;
    let own = folder.backups_of(household);
    let path = own.join(format!("{today}.json"));
    if path.exists() {
        return Ok(());
    }
    folder.save(&path, &Part::Backup.text(guard, &owner).await?)?;
    keep_newest(&own, count, today).map_err(unusable)
}

async fn back_up_all(guard: &Guard, folder: &Path, count: usize) -> Result<()> {
    let folder = DataFolder::existing(folder)?;
    for household in guard.households().ids(usize::MAX).await? {
        if let Err(error) = back_up(guard, &folder, &household, count).await {
            logs::failure("a daily backup failed", &error);
        }
    }
    Ok(())
}

pub async fn keep_making(guard: Arc<Guard>, folder: PathBuf, count: usize) {
    loop {
        if let Err(error) = back_up_all(&guard, &folder, count).await {
            logs::failure("a daily backup failed", &error);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

pub fn remove(folder: &Path, household: &str) -> Result<()> {
    let own = DataFolder::existing(folder)?.backups_of(household);
    if own.exists() {
        keep_newest(&own, 0, Date::MAX).map_err(unusable)?;
    }
    Ok(())
}
