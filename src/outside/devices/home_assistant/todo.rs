//! Home Assistant's to-do lists.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Entity, HomeAssistant, REPLY_BYTES, domain_of, refusal_of, silent, strange};
use crate::{
    home::world::todo::{TodoItem, TodoList},
    outside::fetch,
    values::{Error, Result, text},
};

/// `TodoListEntityFeature.DELETE_TODO_ITEM`.
const CAN_DELETE: u64 = 2;

#[derive(Deserialize)]
struct Listing {
    /// By entity.
    service_response: BTreeMap<String, Items>,
}

#[derive(Deserialize)]
struct Items {
    items: Vec<TodoItem>,
}

fn list_of(entity: Entity) -> Option<TodoList> {
    if domain_of(&entity.entity_id) != Some("todo") || !entity.supports(CAN_DELETE) {
        return None;
    }
    let name = entity
        .attributes
        .get("friendly_name")
        .and_then(Value::as_str)
        .and_then(text::tamed_name)
        .or_else(|| text::tamed_name(&entity.entity_id))?;
    Some(TodoList {
        entity: entity.entity_id,
        name,
    })
}

impl HomeAssistant {
    /// Those whose items can be removed.
    pub async fn todo_lists(&self) -> Result<Vec<TodoList>> {
        let entities: Vec<Entity> = self.get("states").await?.ok_or_else(strange)?;
        Ok(entities.into_iter().filter_map(list_of).collect())
    }

    /// The items that nobody has ticked.
    pub async fn open_items(&self, list: &TodoList) -> Result<Vec<TodoItem>> {
        let body = json!({ "entity_id": list.entity, "status": ["needs_action"] });
        let reply = self
            .call_todo("get_items?return_response", &body, "show", list)
            .await?;
        let reply = fetch::body(reply, REPLY_BYTES).await.map_err(silent)?;
        let mut listing: Listing =
            serde_json::from_slice(&reply.ok_or_else(strange)?).map_err(|_| strange())?;
        let found = listing.service_response.remove(&list.entity);
        Ok(found.ok_or_else(strange)?.items)
    }

    pub async fn remove_items(&self, list: &TodoList, items: &[TodoItem]) -> Result<()> {
        let uids: Vec<&String> = items.iter().map(|item| &item.uid).collect();
        let body = json!({ "entity_id": list.entity, "item": uids });
        self.call_todo("remove_item", &body, "clear", list).await?;
        Ok(())
    }

    /// `verb` is what the service does to the list, for an error.
    async fn call_todo(
        &self,
        service: &str,
        body: &Value,
        verb: &str,
        list: &TodoList,
    ) -> Result<reqwest::Response> {
        let reply = self.post("todo", service, body).await.map_err(silent)?;
        super::check_token(&reply)?;
        if reply.status().is_success() {
            return Ok(reply);
        }
        let said = match refusal_of(reply).await {
            Some(message) => format!(" It said “{message}”."),
            None => String::new(),
        };
        Err(Error::outside(format!(
            "Home Assistant did not {verb} {}.{said} Check that list there, or choose another.",
            list.name
        )))
    }
}
