//! Here rather than among the integration tests, since the real fetch refuses every address that a test may serve.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use serde_json::json;

use super::*;
use crate::{
    foods::reading,
    guard::{Clock, reply::fields_of},
    store::{keys::Keyring, sqlite::Sqlite},
    values::Code,
};

#[tokio::test]
async fn a_commit_saves_the_page_that_its_preview_saw_and_a_preview_token_fetches_none() {
    static FETCHES: AtomicU32 = AtomicU32::new(0);
    let table = Arc::new(Sqlite::open(":memory:".as_ref()).unwrap());
    let mut guard = Guard::new(
        table,
        Keyring::new(&"k".repeat(32), None).unwrap(),
        Clock::System,
        &Catalogue,
    );
    guard.read_page = |_| {
        Box::pin(async {
            reading::read(
                &format!(
                    "Soup\n- {} leeks",
                    FETCHES.fetch_add(1, Ordering::Relaxed) + 1
                ),
                None,
            )
        })
    };
    guard
        .found(
            "home",
            &Command {
                tool: FOUND_DEMO.into(),
                arguments: Fields::new(),
            },
        )
        .await
        .unwrap();
    let import = async |scope, option: &str, value: serde_json::Value| {
        let caller = Caller {
            asker: Asker {
                scope,
                ..Asker::owner()
            },
            ..Caller::owner("home")
        };
        let arguments = json!({ "edits": [{ "op": "import", "url": "https://recipes.example/soup" }], option: value });
        call(
            &guard,
            &caller,
            "recipes_update",
            fields_of(arguments),
            Gate::Run,
        )
        .await
    };
    assert_eq!(
        import(Scope::Preview, "dry_run", true.into())
            .await
            .error
            .unwrap()
            .code,
        Code::Forbidden
    );
    let preview = import(Scope::Full, "dry_run", true.into()).await;
    let saved = import(
        Scope::Full,
        "expected_token",
        preview.text("previewToken").into(),
    )
    .await;
    assert_eq!(
        (saved.text("status"), &saved.fields["recipes"]),
        (Some("executed"), &preview.fields["recipes"])
    );
    assert_eq!(FETCHES.load(Ordering::Relaxed), 1);
}
