//! A to-do list in Home Assistant, such as Alexa's shopping list, and what is on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TodoList {
    pub entity: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TodoItem {
    /// Home Assistant's id. The same words, said again, get another.
    pub uid: String,
    pub summary: String,
}
