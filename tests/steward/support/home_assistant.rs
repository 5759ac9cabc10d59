//! A stand-in for Home Assistant's REST API, in a Fahrenheit home, with the faults that a real one
//! has only now and then.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::{Path, Request, State},
    http::StatusCode,
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};

use super::{TestHome, Value, http, json};

pub const TOKEN: &str = "a-long-lived-token";

#[derive(Default)]
pub struct House {
    pub entities: Value,
    pub calls: Vec<String>,
    pub is_down: bool,
    /// Commands are taken and never answered.
    pub hangs: bool,
    /// So many commands are answered with a 504, and not carried out.
    pub timeouts: usize,
    /// The car's meter keeps its reading whatever its switch does.
    pub meter_lags: bool,
    /// The open items of `todo.alexa`.
    pub todo: Vec<Value>,
    pub items_said: usize,
    pub todo_reads: usize,
    pub clearing: Clearing,
}

/// What comes of removing items from the to-do list.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clearing {
    #[default]
    Works,
    Refused,
    /// It answers 200 and does nothing, as for an entity that is unavailable.
    Ignored,
    ReplyLost,
}

pub type Shared = Arc<Mutex<House>>;

fn shown(id: &str, entity: &Value) -> Value {
    json!({ "entity_id": id, "state": entity["state"], "attributes": entity })
}

fn refusal(message: &str) -> Response {
    let body = Json(json!({ "message": message }));
    (StatusCode::INTERNAL_SERVER_ERROR, body).into_response()
}

async fn get_items(State(house): State<Shared>) -> Json<Value> {
    let mut house = house.lock().unwrap();
    house.todo_reads += 1;
    Json(json!({ "service_response": { "todo.alexa": { "items": house.todo } } }))
}

async fn remove_item(State(house): State<Shared>, Json(body): Json<Value>) -> Response {
    let mut house = house.lock().unwrap();
    let uids = body["item"].as_array().unwrap();
    if matches!(house.clearing, Clearing::Works | Clearing::ReplyLost) {
        house.todo.retain(|item| !uids.contains(&item["uid"]));
    }
    match house.clearing {
        Clearing::Works | Clearing::Ignored => StatusCode::OK.into_response(),
        Clearing::Refused => refusal("Amazon is not answering"),
        Clearing::ReplyLost => StatusCode::GATEWAY_TIMEOUT.into_response(),
    }
}

async fn service(
    State(house): State<Shared>,
    Path((_, service)): Path<(String, String)>,
    Json(body): Json<Value>,
) -> Response {
    let id = body["entity_id"].as_str().unwrap();
    house.lock().unwrap().calls.push(format!("{service} {id}"));
    if house.lock().unwrap().hangs {
        std::future::pending::<()>().await;
    }
    let mut house = house.lock().unwrap();
    if house.timeouts > 0 {
        house.timeouts -= 1;
        return StatusCode::GATEWAY_TIMEOUT.into_response();
    }
    let meter_lags = house.meter_lags;
    let entities = &mut house.entities;
    match (id, service.as_str()) {
        ("lock.shed", _) => entities[id]["state"] = "jammed".into(),
        ("light.attic", _) => {}
        (_, "lock" | "unlock") => entities[id]["state"] = format!("{service}ed").into(),
        (_, "turn_on" | "turn_off") => {
            entities[id]["state"] = service.trim_start_matches("turn_").into()
        }
        (_, "set_temperature" | "set_preset_mode") => {
            for (field, value) in body.as_object().unwrap() {
                entities[id][field] = value.clone();
            }
        }
        _ => return refusal("The den is in holiday mode."),
    }
    if meter_lags {
        return StatusCode::OK.into_response();
    }
    // The meter never falls as far as the plan hopes.
    entities["sensor.car"]["state"] = if entities["switch.car"]["state"] == "on" {
        "7000"
    } else {
        "200"
    }
    .into();
    StatusCode::OK.into_response()
}

/// Connects `home` to a new one, and exposes all of it.
pub fn connect(home: &TestHome) -> Shared {
    let entities = json!({
        "lock.door": { "state": "locked" }, "lock.shed": { "state": "unlocked" },
        "light.hall": { "state": "off" }, "light.attic": { "state": "unavailable" },
        "switch.car": { "state": "on" }, "switch.garage": { "state": "off" },
        "sensor.car": { "state": "7000", "device_class": "power", "unit_of_measurement": "W" },
        "climate.den": { "state": "heat", "temperature": 68, "hvac_modes": ["heat", "cool"], "min_temp": 45, "max_temp": 95 },
    });
    let house = Shared::new(Mutex::new(House {
        entities: entities.clone(),
        ..House::default()
    }));
    let mut shared = house.lock().unwrap();
    shared.entities["todo.alexa"] =
        json!({ "state": "0", "friendly_name": "Alexa shopping list", "supported_features": 7 });
    shared.entities["todo.read_only"] = json!({ "state": "0" });
    drop(shared);
    let all = async |State(house): State<Shared>| {
        Json(
            house
                .lock()
                .unwrap()
                .entities
                .as_object()
                .unwrap()
                .iter()
                .map(|(id, entity)| shown(id, entity))
                .collect::<Value>(),
        )
    };
    let one = async |State(house): State<Shared>, Path(id): Path<String>| {
        Json(shown(&id, &house.lock().unwrap().entities[&id]))
    };
    let admit = async |State(house): State<Shared>, request: Request, next: Next| {
        let is_down = house.lock().unwrap().is_down;
        match request.headers()["authorization"] == format!("Bearer {TOKEN}") {
            _ if is_down => Err(StatusCode::BAD_GATEWAY),
            true => Ok(next.run(request).await),
            false => Err(StatusCode::UNAUTHORIZED),
        }
    };
    let router = (Router::new()
        .route("/api/states", get(all))
        .route("/api/states/{id}", get(one)))
    .route(
        "/api/config",
        get(Json(json!({ "unit_system": { "temperature": "°F" } }))),
    )
    .route("/api/services/todo/get_items", post(get_items))
    .route("/api/services/todo/remove_item", post(remove_item))
    .route("/api/services/{domain}/{service}", post(service));
    let origin = http::serve(
        router
            .layer(middleware::from_fn_with_state(house.clone(), admit))
            .with_state(house.clone()),
    );
    let attempt = |token| {
        home.command(&["home-assistant", "connect", &origin])
            .stdin(std::fs::File::open(home.file("token", token)).unwrap())
            .output()
            .unwrap()
    };
    assert!(String::from_utf8_lossy(&attempt("wrong").stderr).contains("refused Steward's token"));
    assert!(attempt(TOKEN).status.success());
    for id in entities.as_object().unwrap().keys() {
        home.ok(&format!(
            "home-assistant expose {id} --name {}",
            id.split_once('.').unwrap().1
        ));
    }
    home.ok("home-assistant expose sensor.car --control switch.car");
    house
}
