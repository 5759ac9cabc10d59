//! Here rather than among the integration tests, since the real fetch refuses every address that a
//! test may serve.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::home::{Home, call_as};
use crate::{foods::reading, plan::asker::Scope};

#[tokio::test]
async fn a_commit_saves_the_page_that_its_preview_saw_and_a_preview_token_fetches_none() {
    static FETCHES: AtomicU32 = AtomicU32::new(0);
    let mut home = Home::demo().await;
    home.guard.read_page = |_| {
        let leeks = FETCHES.fetch_add(1, Ordering::Relaxed) + 1;
        Box::pin(async move { reading::read(&format!("Soup\n- {leeks} leeks"), None) })
    };
    let import = async |scope, option: &str, value: Value| {
        let mut caller = home.owner.clone();
        caller.asker.scope = scope;
        let edit = json!({ "op": "import", "url": "https://recipes.example/soup" });
        let arguments = json!({ "edits": [edit], option: value });
        call_as(&home.guard, &caller, "recipes_update", arguments).await
    };
    let refused = import(Scope::Preview, "dry_run", true.into()).await;
    assert_eq!(refused["error"]["code"], "forbidden");
    let preview = import(Scope::Full, "dry_run", true.into()).await;
    let saved = import(
        Scope::Full,
        "expected_token",
        preview["previewToken"].clone(),
    )
    .await;
    assert_eq!(saved["status"], "executed");
    assert_eq!(saved["recipes"], preview["recipes"]);
    assert_eq!(FETCHES.load(Ordering::Relaxed), 1);
}
