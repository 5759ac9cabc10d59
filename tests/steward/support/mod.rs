//! A throwaway household, its server, and calls that are each held to the contract.

pub mod browser;
pub mod home_assistant;
pub mod http;
pub mod lambda;
pub mod messy;
pub mod services;
pub mod table;
pub mod voice;

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    sync::OnceLock,
};

pub use serde_json::{Value, json};

pub const TUESDAY: &str = "2027-03-09T17:00:00-08:00";

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub origin: String,
    _process: Running,
}

pub struct TestHome {
    pub folder: tempfile::TempDir,
    pub env: BTreeMap<String, String>,
    pub now: String,
    server: OnceLock<Server>,
    token: OnceLock<String>,
}

/// Objects in part, lists whole, and `~text` as a substring.
pub fn holds(got: &Value, want: &Value) -> bool {
    match (got, want) {
        (_, Value::Object(want)) => {
            got.is_object() && want.iter().all(|(key, want)| holds(&got[key], want))
        }
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| holds(got, want))
        }
        (Value::Number(got), Value::Number(want)) => got.as_f64() == want.as_f64(),
        (Value::String(got), Value::String(want)) => want
            .strip_prefix('~')
            .map_or(got == want, |part| got.contains(part)),
        _ => got == want,
    }
}

#[track_caller]
pub fn expect(got: &Value, want: Value) {
    assert!(holds(got, &want), "wanted {want}\ngot {got:#}");
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("not text: {value}"))
}

impl TestHome {
    /// With no household yet.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data").display().to_string();
        let env = [
            ("STEWARD_DATA".into(), data),
            ("STEWARD_OFFLINE".into(), "1".into()),
            ("STEWARD_KEEP_BACKUPS".into(), "0".into()),
        ]
        .into();
        Self {
            folder,
            env,
            now: TUESDAY.into(),
            server: OnceLock::new(),
            token: OnceLock::new(),
        }
    }

    pub fn with(self, args: &str) -> Self {
        self.ok(args);
        self
    }

    pub fn demo() -> Self {
        Self::bare().with("init --demo")
    }

    /// Today is Tuesday 2027-03-09.
    pub fn empty() -> Self {
        Self::bare().with("init --timezone America/Los_Angeles")
    }

    /// Restarts the server with the clock moved.
    pub fn at(&mut self, now: &str) {
        (self.now, self.server) = (now.into(), OnceLock::new());
    }

    pub fn program(&self, path: &str) -> Command {
        let mut command = Command::new(path);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_steward"));
        command.args(args).args(["--now", &self.now]);
        command
    }

    pub fn run(&self, args: &str) -> Output {
        self.command(&args.split(' ').collect::<Vec<_>>())
            .output()
            .unwrap()
    }

    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        let output = self.run(args);
        assert!(
            output.status.success(),
            "{args}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(args)).unwrap()
    }

    /// The command must fail, saying `why`.
    #[track_caller]
    pub fn fails(&self, args: &str, why: &str) {
        let output = self.run(args);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(why),
            "{args}: {:?} {said}",
            output.status
        );
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path().join("data/steward.db")).unwrap()
    }

    pub fn start_server(&self) -> Server {
        let log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(self.folder.path().join("log"))
            .unwrap();
        let mut process = Running(
            self.command(&["serve", "--port", "0"])
                .stdout(Stdio::piped())
                .stderr(log)
                .spawn()
                .unwrap(),
        );
        let line = BufReader::new(process.0.stdout.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        assert!(
            line.starts_with("Steward is at http://127.0.0.1:"),
            "{line}"
        );
        Server {
            origin: line
                .trim_start_matches("Steward is at ")
                .trim_end_matches("/mcp")
                .to_owned(),
            _process: process,
        }
    }

    pub fn origin(&self) -> &str {
        &self.server.get_or_init(|| self.start_server()).origin
    }

    pub fn token(&self) -> &str {
        self.token.get_or_init(|| self.ok("token"))
    }

    pub fn post(&self, token: &str, body: &Value) -> http::Reply {
        http::mcp(self.origin(), token, body)
    }

    pub fn call_as(&self, token: &str, tool: &str, arguments: Value) -> Value {
        http::call(self.origin(), token, tool, arguments)
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.call_as(self.token(), tool, arguments)
    }

    /// Sees a write through whatever gate it meets.
    #[track_caller]
    pub fn write(&self, tool: &str, mut arguments: Value) -> Value {
        let mut result = self.call(tool, arguments.clone());
        if result["error"]["code"] == "preview_required" {
            arguments["expected_token"] = result["previewToken"].clone();
            result = self.call(tool, arguments);
        } else if result["status"] == "needs_confirmation" {
            result = self.json(&format!("approve {} --json", text(&result["actionId"])));
        }
        expect(&result, json!({ "status": "executed" }));
        result
    }

    #[track_caller]
    pub fn edit(&self, tool: &str, edits: Value) -> Value {
        self.write(tool, json!({ "edits": edits }))
    }

    /// The call must fail with `code` and leave the household as it was.
    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value, code: &str) -> Value {
        let before = self.ok("export");
        let result = self.call(tool, arguments);
        expect(&result, json!({ "error": { "code": code } }));
        assert_eq!(self.ok("export"), before);
        result
    }

    /// The shopping list, as a shopper reads it.
    pub fn list(&self) -> Vec<String> {
        self.call("groceries_get", json!({}))["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| text(&item["text"]).to_owned())
            .collect()
    }

    /// Saves a recipe for two and plans it on each of these days.
    pub fn plan(&self, name: &str, ingredients: &[&str], days: &[&str]) -> Value {
        self.edit(
            "recipes_update",
            json!([{ "op": "save", "name": name, "servings": 2, "ingredients": ingredients }]),
        );
        self.edit(
            "mealplan_update",
            days.iter()
                .map(|day| json!({ "op": "set", "date": day, "recipe": name }))
                .collect(),
        )
    }

    /// Sets each of these pantry items.
    pub fn stock(&self, mut items: Value) {
        items
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|item| item["op"] = "set".into());
        self.edit("pantry_update", items);
    }
}
