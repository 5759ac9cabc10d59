//! `steward skill`.

use std::{fs, path::Path};

use super::terminal::say;
use crate::{
    tools::skill,
    values::{Error, Result},
};

pub fn install(skills: &Path) -> Result<()> {
    let folder = skills.join(skill::NAME);
    let written = fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("SKILL.md"), skill::MARKDOWN));
    written.map_err(|error| {
        Error::invalid(format!(
            "I can't write to {}: {error}. Choose another folder.",
            folder.display()
        ))
    })?;
    say(format_args!("The skill is in {}.", folder.display()))
}
