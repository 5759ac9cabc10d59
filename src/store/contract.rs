//! What every adapter must do. DynamoDB's runs the real SDK against dynoxide on loopback.

use crate::values::ErrorKind;
use std::sync::Arc;

use super::{
    dynamo::{Dynamo, Pace},
    sqlite::Sqlite,
    *,
};

async fn tables() -> (Vec<Arc<dyn Table>>, tempfile::TempDir) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(dynoxide::server::serve_on(
        listener,
        dynoxide::Database::memory().unwrap(),
    ));
    let config = crate::net::aws::loader()
        .unwrap()
        .region("us-east-1")
        .endpoint_url(url);
    let dynamo = Dynamo::new(
        &config
            .credentials_provider(aws_credential_types::Credentials::new(
                "a", "b", None, None, "test",
            ))
            .load()
            .await,
        "steward",
        Pace::Prompt,
    );
    dynamo.create().await.unwrap();
    dynamo.create().await.unwrap();
    let folder = tempfile::tempdir().unwrap();
    (
        vec![
            Arc::new(Sqlite::open(&folder.path().join("steward.db")).unwrap()),
            Arc::new(dynamo),
        ],
        folder,
    )
}

fn records(table: &Arc<dyn Table>) -> Records {
    let keys = Keyring::new(&"k".repeat(32), None).unwrap();
    Store::new(table.clone(), keys, Clock::System).shared_records("home")
}

fn sealed(records: &Records, batch: &mut Batch, text: &str) -> Item {
    let item = records.item(&records::SCRATCH, "text");
    records.seal(batch, item, &text).unwrap()
}

fn item(sort_key: &str, version: u64) -> Item {
    Item {
        version,
        ..Item::new(Key::new("home", sort_key), sort_key.into())
    }
}

async fn sort_keys(table: &dyn Table, range: Range) -> String {
    table
        .query("home", &range)
        .await
        .unwrap()
        .into_iter()
        .map(|item| item.key.sort_key)
        .collect::<Vec<_>>()
        .join(" ")
}

#[tokio::test]
async fn one_false_condition_stops_every_write() {
    let (tables, _folder) = tables().await;
    for table in tables {
        table
            .commit(&[Write::Put(item("a", 1), Condition::Absent)])
            .await
            .unwrap();
        for false_one in [
            Write::Put(item("a", 2), Condition::Absent),
            Write::Put(item("a", 2), Condition::Version(7)),
            Write::Put(item("c", 2), Condition::Version(0)),
            Write::Delete(Key::new("home", "a"), Condition::Version(2)),
        ] {
            let refused = table
                .commit(&[Write::Put(item("b", 1), Condition::Always), false_one])
                .await;
            assert!(matches!(refused, Err(CommitError::Conflict)), "{refused:?}");
        }
        assert_eq!(
            table
                .get("home", &["a", "a", "b", "c"].map(String::from))
                .await
                .unwrap(),
            [item("a", 1)]
        );
        assert_eq!(table.get("next door", &["a".into()]).await.unwrap(), []);
        table
            .commit(&[Write::Delete(Key::new("home", "a"), Condition::Version(1))])
            .await
            .unwrap();
        assert_eq!(table.get("home", &["a".into()]).await.unwrap(), []);
    }
}

#[tokio::test]
async fn of_many_writers_on_one_version_exactly_one_wins() {
    let (tables, _folder) = tables().await;
    for table in tables {
        table
            .commit(&[Write::Put(item("head", 1), Condition::Absent)])
            .await
            .unwrap();
        let mut racers = tokio::task::JoinSet::new();
        for table in vec![table; 12] {
            racers.spawn(async move {
                table
                    .commit(&[Write::Put(item("head", 2), Condition::Version(1))])
                    .await
                    .is_ok()
            });
        }
        assert_eq!(
            racers
                .join_all()
                .await
                .into_iter()
                .filter(|won| *won)
                .count(),
            1
        );
    }
}

#[tokio::test]
async fn ranges_page_in_both_directions_and_due_work_is_found() {
    let (tables, _folder) = tables().await;
    for table in tables {
        let due = |(sort_key, due_at)| {
            Write::Put(
                Item {
                    due_at,
                    ..item(sort_key, 0)
                },
                Condition::Always,
            )
        };
        let items = [
            ("a#1", Some(20)),
            ("a#2", Some(10)),
            ("a#3", Some(30)),
            ("b#1", None),
            ("a", None),
        ];
        table.commit(&items.map(due)).await.unwrap();
        let after = |sort_key: &str, newest_first| Range {
            after: Some(sort_key.into()),
            newest_first,
            ..Range::new("a#", 9)
        };
        assert_eq!(sort_keys(&*table, Range::new("a#", 2)).await, "a#1 a#2");
        assert_eq!(
            sort_keys(&*table, Range::new("", 9)).await,
            "a a#1 a#2 a#3 b#1"
        );
        assert_eq!(sort_keys(&*table, after("a#1", false)).await, "a#2 a#3");
        assert_eq!(sort_keys(&*table, after("a#3", true)).await, "a#2 a#1");
        assert_eq!(
            table.due(20, 9).await.unwrap(),
            [Key::new("home", "a#2"), Key::new("home", "a#1")]
        );
    }
}

#[tokio::test]
async fn a_batch_past_one_transaction_and_a_record_past_one_item_come_back_whole() {
    let (tables, _folder) = tables().await;
    let mut random = fastrand::Rng::with_seed(1);
    let large: String = (0..1_000_000).map(|_| random.alphanumeric()).collect();
    for table in tables {
        let rows: Vec<String> = (0..250).map(|n| format!("row#{n}")).collect();
        let mut batch = Batch {
            staged: rows.iter().map(|sort_key| item(sort_key, 0)).collect(),
            ..Batch::default()
        };
        let root = sealed(&records(&table), &mut batch, &large);
        batch.put(root.clone(), Condition::Absent);
        batch.commit(&*table).await.unwrap();
        assert_eq!(table.get("home", &rows).await.unwrap().len(), 250);
        assert!(root.parts().len() > 1);
        assert_eq!(records(&table).open::<String>(&root).await.unwrap(), large);
    }
}

#[tokio::test]
async fn a_record_with_any_bit_flipped_or_moved_elsewhere_is_refused() {
    let (tables, _folder) = tables().await;
    let records = records(&tables[0]);
    let whole = sealed(&records, &mut Batch::default(), "some words to keep");
    let kind_of_error = async |item: &Item| records.open::<String>(item).await.unwrap_err().kind;
    for place in 1..whole.body.len() {
        let mut item = whole.clone();
        item.body[place] ^= 2;
        assert_eq!(
            kind_of_error(&item).await,
            ErrorKind::Damaged,
            "byte {place}"
        );
    }
    let mut newer = whole.clone();
    newer.body[0] += 1;
    assert_eq!(kind_of_error(&newer).await, ErrorKind::NewerFormat);

    let mut unsigned = whole.clone();
    unsigned.body[0] = 1;
    let renamed = Item {
        key: Key::new("home", "scratch#other"),
        ..whole.clone()
    };
    let next_door = Item {
        key: Key::new("next door", "scratch#text"),
        ..whole.clone()
    };
    for item in [unsigned, renamed, next_door, whole.next_version()] {
        assert_eq!(kind_of_error(&item).await, ErrorKind::Damaged);
    }
}

#[tokio::test]
async fn a_record_is_read_whole_however_well_it_packs_and_never_in_part() {
    let (tables, _folder) = tables().await;
    let text = "na ".repeat(100_000);
    let mut item = sealed(&records(&tables[0]), &mut Batch::default(), &text);
    assert_eq!(
        records(&tables[0]).open::<String>(&item).await.unwrap(),
        text
    );
    while item.body.pop().is_some() {
        assert!(records(&tables[0]).open::<String>(&item).await.is_err());
    }
}
