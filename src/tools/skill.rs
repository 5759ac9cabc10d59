//! The Agent Skill that teaches an assistant to use Steward, and `skill_load` for a host that knows
//! nothing of skills.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    home::household::{Household, NoFields},
    values::{Answer, Result},
};

pub const NAME: &str = "steward";
pub const MARKDOWN: &str = include_str!("../../skills/steward/SKILL.md");

pub fn description() -> &'static str {
    MARKDOWN
        .lines()
        .find_map(|line| line.strip_prefix("description: "))
        .unwrap_or_default()
}

#[derive(Serialize, JsonSchema)]
pub struct Skill {
    markdown: &'static str,
}

pub fn load(_: &Household, _: NoFields) -> Result<Answer<Skill>> {
    Ok(Answer {
        spoken: "Here is the guide to using Steward.".into(),
        fields: Skill { markdown: MARKDOWN },
    })
}
