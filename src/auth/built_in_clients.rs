//! What Claude's metadata documents are reported to say, for a server that has never been able to
//! fetch them. A fetched copy always comes first.

use super::clients::Metadata;

/// The document's URL, the client's name, and its redirect URIs.
const DOCUMENTS: &[(&str, &str, &[&str])] = &[
    (
        "https://claude.ai/oauth/mcp-oauth-client-metadata",
        "Claude",
        &["https://claude.ai/api/mcp/auth_callback"],
    ),
    (
        "https://claude.ai/oauth/claude-code-client-metadata",
        "Claude Code",
        &["http://localhost/callback", "http://127.0.0.1/callback"],
    ),
];

pub fn metadata(id: &str) -> Option<Metadata> {
    let (_, name, redirect_uris) = DOCUMENTS.iter().find(|(url, ..)| *url == id)?;
    Some(Metadata {
        client_name: Some((*name).to_owned()),
        redirect_uris: redirect_uris.iter().map(|uri| (*uri).to_owned()).collect(),
        ..Metadata::default()
    })
}
