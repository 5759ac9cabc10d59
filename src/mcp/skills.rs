//! The skill over MCP: its manifest for `skills/list`, and its one file as a resource.

use ring::digest;
use rmcp::model::{
    Resource, ResourceContents, Skill, SkillFrontmatter, SkillResource, SkillResources,
};

use crate::tools::skill::{self, MARKDOWN, NAME};

const URI: &str = "skill://steward/SKILL.md";
const MEDIA_TYPE: &str = "text/markdown";

pub fn manifest() -> Skill {
    let digest = format!(
        "sha256:{}",
        hex::encode(digest::digest(&digest::SHA256, MARKDOWN.as_bytes()))
    );
    let file = SkillResource::new(URI, digest, MARKDOWN.len() as u64);
    Skill::new(
        URI,
        SkillFrontmatter::new(NAME, skill::description()),
        SkillResources::Files(vec![file]),
    )
}

pub fn resource() -> Resource {
    Resource::new(URI, NAME)
        .with_description(skill::description())
        .with_mime_type(MEDIA_TYPE)
}

pub fn read(wanted: &str) -> Option<ResourceContents> {
    (wanted == URI).then(|| ResourceContents::text(MARKDOWN, URI).with_mime_type(MEDIA_TYPE))
}
