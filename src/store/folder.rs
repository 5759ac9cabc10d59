//! The folder that holds the SQLite file and, readable by its owner alone, the root secret.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::keys::{self, Keyring};
use crate::{
    net,
    values::{Error, Result},
};

pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn create(path: &Path) -> Result<Self> {
        let folder = Self(path.to_owned());
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(path)
            .map_err(|error| folder.unusable(error))?;
        if !folder.database().exists() {
            if net::setting("STEWARD_SECRET").is_none() {
                // Linking fails if the name is taken, so of two first starts at once one secret
                // wins whole.
                let draft = folder.write_private(&keys::encode(keys::random::<32>()?))?;
                let linked =
                    fs::hard_link(&draft, folder.secret_file()).or_else(|error| {
                        match error.kind() {
                            io::ErrorKind::AlreadyExists => Ok(()),
                            _ => fs::copy(&draft, folder.secret_file()).map(drop),
                        }
                    });
                linked
                    .and(fs::remove_file(draft))
                    .map_err(|error| folder.unusable(error))?;
            }
            private()
                .create(true)
                .open(folder.database())
                .map_err(|error| folder.unusable(error))?;
        }
        Ok(folder)
    }

    pub fn existing(path: &Path) -> Result<Self> {
        let folder = Self(path.to_owned());
        if !folder
            .database()
            .try_exists()
            .map_err(|error| folder.unusable(error))?
        {
            return Err(Error::not_found(format!(
                "There is no household in {} yet. Create one with `steward init --timezone ZONE`.",
                path.display()
            )));
        }
        Ok(folder)
    }

    /// Renames a database that SQLite cannot read, so that a new one can be made, and returns where
    /// it now is. It is not deleted, since it may hold other households, and a repair tool may save
    /// some.
    pub fn set_database_aside(&self) -> Result<PathBuf> {
        let name = format!("steward.damaged-{}.db", hex::encode(keys::random::<4>()?));
        for suffix in ["-wal", "-shm", ""] {
            let file = self.0.join(format!("steward.db{suffix}"));
            if file.exists() {
                fs::rename(file, self.0.join(format!("{name}{suffix}")))
                    .map_err(|error| self.unusable(error))?;
            }
        }
        Ok(self.0.join(name))
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("steward.db")
    }

    pub fn backups_of(&self, household: &str) -> PathBuf {
        self.0.join("backups").join(household)
    }

    /// Whole or not at all, and readable by the folder's owner alone.
    pub fn save(&self, path: &Path, content: &str) -> Result<()> {
        let draft = self.write_private(content)?;
        let placed = fs::create_dir_all(path.parent().unwrap_or(&self.0))
            .and_then(|()| fs::rename(draft, path));
        placed.map_err(|error| self.unusable(error))
    }

    fn secret_file(&self) -> PathBuf {
        self.0.join("secret")
    }

    fn unusable(&self, error: io::Error) -> Error {
        Error::unavailable(format!(
            "Steward can't use the folder {} ({error}). Fix that, or choose another with --data.",
            self.0.display()
        ))
        .because(error)
    }

    fn write_private(&self, content: &str) -> Result<PathBuf> {
        let path = self.0.join(format!("draft.{}", keys::random_id()?));
        let written = private()
            .create_new(true)
            .open(&path)
            .and_then(|mut file| writeln!(file, "{content}").and_then(|()| file.sync_all()));
        if written.is_err() {
            // On a full disk, half a file only makes things worse.
            let _ = fs::remove_file(&path);
        }
        written.map(|()| path).map_err(|error| self.unusable(error))
    }

    /// The current secret, then the previous one if there is one.
    fn secrets(&self) -> Result<Vec<String>> {
        let text = fs::read_to_string(self.secret_file()).map_err(|error| {
            let file = self.secret_file();
            Error::unavailable(format!(
                "Steward can't read its root secret, {} ({error}). Put the file back, or set STEWARD_SECRET.",
                file.display()
            ))
        })?;
        Ok(text.split_whitespace().map(str::to_owned).collect())
    }

    /// Keeps the current secret and drops the previous one. With `is_rotating`, a new one goes in
    /// front.
    pub fn change_secret(&self, is_rotating: bool) -> Result<()> {
        let mut secrets = self.secrets()?;
        secrets.truncate(1);
        if is_rotating {
            secrets.insert(0, keys::encode(keys::random::<32>()?));
        }
        let replaced = fs::rename(self.write_private(&secrets.join("\n"))?, self.secret_file());
        // Heads are about to be signed with the new secret, so it must be on the disk first.
        #[cfg(unix)]
        let replaced = replaced.and_then(|()| fs::File::open(&self.0)?.sync_all());
        replaced.map_err(|error| self.unusable(error))
    }

    pub fn keys(&self) -> Result<Keyring> {
        if net::setting("STEWARD_SECRET").is_some() {
            return Keyring::from_environment();
        }
        let secrets = self.secrets()?;
        Keyring::new(
            secrets.first().map_or("", String::as_str),
            secrets.get(1).map(String::as_str),
        )
    }
}

fn private() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}
