//! The table on DynamoDB.

use std::{
    collections::{BTreeSet, HashMap},
    hash::BuildHasher,
    time::Duration,
};

use async_trait::async_trait;
use aws_config::{SdkConfig, retry::RetryConfig, timeout::TimeoutConfig};
use aws_sdk_dynamodb::{
    Client,
    config::StalledStreamProtectionConfig,
    error::{BuildError, ProvideErrorMetadata, SdkError},
    operation::transact_write_items::TransactWriteItemsError,
    primitives::Blob,
    types::{
        AttributeDefinition, AttributeValue, BillingMode, Delete, GlobalSecondaryIndex,
        KeySchemaElement, KeyType, KeysAndAttributes, Projection, ProjectionType, Put,
        ScalarAttributeType, TableStatus, TimeToLiveSpecification, TransactWriteItem,
    },
};
use futures_util::future::try_join_all;
use rustc_hash::FxBuildHasher;

use super::{CommitError, Condition, Item, Key, Range, Table, Write};
use crate::{
    net,
    values::{Error, Result},
};

const KEYS_IN_A_GET: usize = 100;
/// Rounds in a row that return only unprocessed keys, before giving up.
const FRUITLESS_ROUNDS: u32 = 6;
/// The index of due work, and its partition key.
const DUE: &str = "due";
/// The values of that key. DynamoDB takes 1,000 writes a second under each, and a reminder makes
/// about six; but every idle tick pays for a query of each. Format 1 has only the first.
const DUE_SHARDS: [&str; 4] = ["due", "due#1", "due#2", "due#3"];

type Attributes = HashMap<String, AttributeValue>;

/// How long a request may take. The SDK has no timeouts of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Someone is waiting for an answer, and the table is near.
    Prompt,
    /// A command that may move megabytes over a home's line.
    Patient,
}

pub struct Dynamo {
    client: Client,
    name: String,
}

fn text(value: &str) -> AttributeValue {
    AttributeValue::S(value.to_owned())
}

fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

fn key_attributes(partition: &str, sort_key: &str) -> Attributes {
    HashMap::from([
        ("pk".into(), text(partition)),
        ("sk".into(), text(sort_key)),
    ])
}

/// Every shard is read, so any would do. The same one each time makes a job's changes arrive in order.
fn due_shard(key: &Key) -> &'static str {
    let hash = FxBuildHasher.hash_one(key);
    let shard = usize::try_from(hash % DUE_SHARDS.len() as u64).unwrap_or_default();
    DUE_SHARDS.get(shard).unwrap_or(&DUE)
}

fn attributes(item: &Item) -> Attributes {
    let mut attributes = key_attributes(&item.key.partition, &item.key.sort_key);
    attributes.extend([
        (
            "body".into(),
            AttributeValue::B(Blob::new(item.body.clone())),
        ),
        ("v".into(), number(item.version)),
    ]);
    attributes.extend(item.ttl.map(|at| ("tidyAt".into(), number(at))));
    if let Some(at) = item.due_at {
        attributes.insert("dueAt".into(), number(at));
        attributes.insert(DUE.into(), text(due_shard(&item.key)));
    }
    attributes
}

fn key(attributes: &Attributes) -> Result<Key> {
    let part = |name: &str| {
        attributes
            .get(name)
            .and_then(|value| value.as_s().ok())
            .cloned()
    };
    part("pk")
        .zip(part("sk"))
        .map(|(partition, sort_key)| Key {
            partition,
            sort_key,
        })
        .ok_or_else(|| Error::damaged("an item with no key"))
}

fn number_in(attributes: &Attributes, name: &str) -> Option<i64> {
    attributes.get(name)?.as_n().ok()?.parse().ok()
}

fn item(mut attributes: Attributes) -> Result<Item> {
    let Some(AttributeValue::B(body)) = attributes.remove("body") else {
        return Err(Error::damaged("an item with no body"));
    };
    let number = |name| number_in(&attributes, name);
    let version = number("v").unwrap_or_default().unsigned_abs();
    Ok(Item {
        key: key(&attributes)?,
        body: body.into_inner(),
        version,
        ttl: number("tidyAt"),
        due_at: number("dueAt"),
    })
}

fn explain<E: ProvideErrorMetadata + std::error::Error + 'static>(error: SdkError<E>) -> Error {
    let message = match error.code() {
        Some("ResourceNotFoundException") => {
            "Steward's table does not exist. Check its name and the AWS region."
        }
        Some("AccessDeniedException") => {
            "AWS refused access to Steward's table. Check the permissions of the credentials."
        }
        Some(code) if net::aws::is_about_credentials(code) => {
            "AWS refused access to Steward's table, since it does not accept the credentials. Sign in to AWS again."
        }
        _ => "Steward can't reach its table just now. Try again in a moment.",
    };
    let cause = match error.code() {
        Some(code) => {
            let request = error
                .raw_response()
                .and_then(|reply| reply.headers().get("x-amzn-requestid"));
            format!(
                "{code}: {} (AWS request {})",
                error.message().unwrap_or_default(),
                request.unwrap_or("unknown")
            )
        }
        None => net::chain_of(&error),
    };
    Error::unavailable(message).because(cause)
}

fn commit_error(error: SdkError<TransactWriteItemsError>) -> CommitError {
    if let Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) =
        error.as_service_error()
    {
        let has = |code| {
            cancelled
                .cancellation_reasons()
                .iter()
                .any(|reason| reason.code() == Some(code))
        };
        if has("ConditionalCheckFailed") {
            return CommitError::Conflict;
        } else if !has("ValidationError") {
            return CommitError::Busy;
        }
    }
    let is_refusal = error
        .raw_response()
        .is_some_and(|response| response.status().is_client_error());
    match error.code() {
        Some(
            "ThrottlingException"
            | "ProvisionedThroughputExceededException"
            | "RequestLimitExceeded",
        ) => CommitError::Busy,
        Some(code) if is_refusal && code != "TransactionInProgressException" => {
            CommitError::Failed(explain(error))
        }
        _ => CommitError::Unknown(explain(error)),
    }
}

impl Dynamo {
    pub fn new(config: &SdkConfig, name: &str, pace: Pace) -> Self {
        let (attempt_seconds, operation_seconds) = match pace {
            Pace::Prompt => (2, 5),
            Pace::Patient => (40, 90),
        };
        let timeouts = TimeoutConfig::builder()
            .operation_attempt_timeout(Duration::from_secs(attempt_seconds))
            .operation_timeout(Duration::from_secs(operation_seconds))
            .build();
        let config = aws_sdk_dynamodb::config::Builder::from(config)
            .timeout_config(timeouts)
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .retry_config(RetryConfig::standard().with_initial_backoff(Duration::from_millis(25)));
        Self {
            client: Client::from_conf(config.build()),
            name: name.to_owned(),
        }
    }

    /// A wrong name or region is the usual reason for a table that is not there.
    fn located(&self, mut error: Error) -> Error {
        let region = self
            .client
            .config()
            .region()
            .map_or("no region", AsRef::as_ref);
        if let Some(cause) = &mut error.cause {
            cause.push_str(&format!(", for the table {} in {region}", self.name));
        }
        error
    }

    /// Makes the table that `template.yaml` describes, if it is missing, and waits until it can be
    /// used.
    pub async fn create(&self) -> Result<()> {
        let schema = |partition: &str, sort_key: &str| {
            let element = |(name, kind)| {
                KeySchemaElement::builder()
                    .attribute_name(name)
                    .key_type(kind)
                    .build()
            };
            [(partition, KeyType::Hash), (sort_key, KeyType::Range)]
                .into_iter()
                .map(element)
                .collect::<Result<Vec<_>, _>>()
                .map_err(Error::internal)
        };
        let definitions = ["pk", "sk", DUE, "dueAt"].into_iter().map(|name| {
            let kind = if name == "dueAt" {
                ScalarAttributeType::N
            } else {
                ScalarAttributeType::S
            };
            AttributeDefinition::builder()
                .attribute_name(name)
                .attribute_type(kind)
                .build()
                .map_err(Error::internal)
        });
        let keys_only = Projection::builder()
            .projection_type(ProjectionType::KeysOnly)
            .build();
        let index = GlobalSecondaryIndex::builder()
            .index_name(DUE)
            .set_key_schema(Some(schema(DUE, "dueAt")?))
            .projection(keys_only);
        let request = self
            .client
            .create_table()
            .table_name(&self.name)
            .billing_mode(BillingMode::PayPerRequest);
        let request = request
            .set_key_schema(Some(schema("pk", "sk")?))
            .set_attribute_definitions(Some(definitions.collect::<Result<_>>()?));
        match request
            .global_secondary_indexes(index.build().map_err(Error::internal)?)
            .send()
            .await
        {
            Err(error) if error.code() == Some("ResourceInUseException") => return Ok(()),
            created => created.map_err(|error| self.located(explain(error)))?,
        };
        for _ in 0..120 {
            let described = self
                .client
                .describe_table()
                .table_name(&self.name)
                .send()
                .await
                .map_err(|error| self.located(explain(error)))?;
            if described.table.and_then(|table| table.table_status) == Some(TableStatus::Active) {
                let ttl = TimeToLiveSpecification::builder()
                    .attribute_name("tidyAt")
                    .enabled(true)
                    .build()
                    .map_err(Error::internal)?;
                let request = self
                    .client
                    .update_time_to_live()
                    .table_name(&self.name)
                    .time_to_live_specification(ttl);
                return request
                    .send()
                    .await
                    .map(drop)
                    .map_err(|error| self.located(explain(error)));
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        Err(Error::unavailable(
            "The table is still being created. Run this again in a minute.",
        ))
    }

    /// The first page of one shard's due work, with its times. The tick looks again for the rest.
    async fn due_in(&self, shard: &str, now: i64, limit: usize) -> Result<Vec<(i64, Key)>> {
        let request = (self.client.query().table_name(&self.name).index_name(DUE))
            .key_condition_expression("#due = :due AND dueAt <= :now")
            .expression_attribute_names("#due", DUE)
            .expression_attribute_values(":due", text(shard))
            .expression_attribute_values(":now", number(now))
            .limit(i32::try_from(limit).unwrap_or(i32::MAX));
        let page = request
            .send()
            .await
            .map_err(|error| self.located(explain(error)))?;
        let timed = |item: &Attributes| Ok((number_in(item, "dueAt").unwrap_or(now), key(item)?));
        page.items().iter().map(timed).collect()
    }

    fn action(&self, write: &Write) -> Result<TransactWriteItem, BuildError> {
        let (Write::Put(_, condition) | Write::Delete(_, condition)) = write;
        let (expression, values) = match condition {
            Condition::Always => (None, None),
            Condition::Absent => (Some("attribute_not_exists(pk)".to_owned()), None),
            Condition::Version(version) => (
                Some("v = :v".to_owned()),
                Some(HashMap::from([(":v".to_owned(), number(version))])),
            ),
        };
        Ok(match write {
            Write::Put(item, _) => {
                let put = Put::builder()
                    .table_name(&self.name)
                    .set_item(Some(attributes(item)));
                TransactWriteItem::builder().put(
                    put.set_condition_expression(expression)
                        .set_expression_attribute_values(values)
                        .build()?,
                )
            }
            Write::Delete(key, _) => {
                let delete = Delete::builder()
                    .table_name(&self.name)
                    .set_key(Some(key_attributes(&key.partition, &key.sort_key)));
                TransactWriteItem::builder().delete(
                    delete
                        .set_condition_expression(expression)
                        .set_expression_attribute_values(values)
                        .build()?,
                )
            }
        }
        .build())
    }
}

#[async_trait]
impl Table for Dynamo {
    async fn get(&self, partition: &str, sort_keys: &[String]) -> Result<Vec<Item>> {
        let mut waiting: Vec<Attributes> = BTreeSet::from_iter(sort_keys)
            .into_iter()
            .map(|sort_key| key_attributes(partition, sort_key))
            .collect();
        let mut items = Vec::new();
        let mut fruitless = 0;
        while !waiting.is_empty() {
            let keys = waiting.split_off(waiting.len().saturating_sub(KEYS_IN_A_GET));
            let asked = keys.len();
            let request = KeysAndAttributes::builder()
                .set_keys(Some(keys))
                .consistent_read(true)
                .build()
                .map_err(Error::internal)?;
            let reply = self
                .client
                .batch_get_item()
                .request_items(&self.name, request)
                .send()
                .await
                .map_err(|error| self.located(explain(error)))?;
            for attributes in reply
                .responses
                .into_iter()
                .flat_map(HashMap::into_values)
                .flatten()
            {
                items.push(item(attributes)?);
            }
            // Unprocessed keys are not missing items.
            let unprocessed: Vec<_> = reply
                .unprocessed_keys
                .into_iter()
                .flat_map(HashMap::into_values)
                .flat_map(|left| left.keys)
                .collect();
            fruitless = if unprocessed.len() == asked {
                fruitless + 1
            } else {
                0
            };
            if fruitless == FRUITLESS_ROUNDS {
                return Err(CommitError::Busy.into());
            } else if fruitless > 0 {
                tokio::time::sleep(Duration::from_millis(fastrand::u64(..20 << fruitless))).await;
            }
            waiting.extend(unprocessed);
        }
        Ok(items)
    }

    async fn query(&self, partition: &str, range: &Range) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        let mut start = range
            .after
            .as_ref()
            .map(|after| key_attributes(partition, after));
        loop {
            let request = (self
                .client
                .query()
                .table_name(&self.name)
                .consistent_read(true))
            .expression_attribute_values(":pk", text(partition))
            .scan_index_forward(!range.newest_first)
            .limit(i32::try_from(range.limit - items.len()).unwrap_or(i32::MAX));
            // DynamoDB refuses an empty key, even as a prefix.
            let request = match range.prefix.as_str() {
                "" => request.key_condition_expression("pk = :pk"),
                prefix => (request
                    .key_condition_expression("pk = :pk AND begins_with(sk, :prefix)"))
                .expression_attribute_values(":prefix", text(prefix)),
            };
            let page = request
                .set_exclusive_start_key(start)
                .send()
                .await
                .map_err(|error| self.located(explain(error)))?;
            for attributes in page.items.unwrap_or_default() {
                items.push(item(attributes)?);
            }
            start = page.last_evaluated_key;
            if start.is_none() || items.len() >= range.limit {
                return Ok(items);
            }
        }
    }

    async fn commit(&self, writes: &[Write]) -> Result<(), CommitError> {
        let actions = writes
            .iter()
            .map(|write| self.action(write))
            .collect::<Result<_, _>>();
        let actions = actions.map_err(|error| CommitError::Failed(Error::internal(error)))?;
        // The SDK must not retry: after a lost reply its second attempt could be refused, which
        // would hide that the first landed.
        let once = aws_sdk_dynamodb::config::Builder::new().retry_config(RetryConfig::disabled());
        let request = self
            .client
            .transact_write_items()
            .set_transact_items(Some(actions));
        request
            .customize()
            .config_override(once)
            .send()
            .await
            .map(drop)
            .map_err(commit_error)
    }

    async fn due(&self, now: i64, limit: usize) -> Result<Vec<Key>> {
        let shards = DUE_SHARDS.map(|shard| self.due_in(shard, now, limit));
        let mut due = try_join_all(shards).await?.concat();
        due.sort();
        Ok(due.into_iter().take(limit).map(|(_, key)| key).collect())
    }

    async fn tidy(&self, _: i64) -> Result<()> {
        // The table's time to live does it.
        Ok(())
    }
}
