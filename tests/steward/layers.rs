//! Arrows run one way. `docs/architecture.md` says why each folder stands where it does.

use std::{fs, path::Path};

/// Each may use only those before it.
const LAYERS: [&str; 18] = [
    "values", "plan", "foods", "home", "logs", "net", "store", "outside", "guard", "jobs", "tools",
    "files", "auth", "mcp", "planner", "web", "lambda", "cli",
];
/// The same, for the folders of `home`.
const SUBJECTS: [&str; 17] = [
    "world",
    "household",
    "family",
    "events",
    "money",
    "pantry",
    "list",
    "recipes",
    "meals",
    "choosing",
    "dinner",
    "calendar",
    "house",
    "backup",
    "assistant",
    "brief",
    "setup",
];
const PURE_LAYERS: [&str; 4] = ["values", "plan", "foods", "home"];
const IMPURE_WORDS: [&str; 9] = [
    "tokio", "rmcp", "axum", "aws_", "reqwest", "async fn", "std::fs", "std::env", "::now()",
];

type ModulePath = Vec<String>;

/// Each source file under `path`, with the path of its module.
fn modules(path: &Path, module: &[String]) -> Vec<(ModulePath, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(path).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let mut inner = module.to_vec();
        if name != "mod" {
            inner.push(name);
        }
        if path.is_dir() {
            found.extend(modules(&path, &inner));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push((inner, fs::read_to_string(path).unwrap()));
        }
    }
    found
}

/// Follows a path such as `super::{a::b, c}` from `base`, and returns the text after it.
fn follow<'a>(text: &'a str, mut base: ModulePath, found: &mut Vec<ModulePath>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        loop {
            rest = follow(rest, base.clone(), found);
            let (passed, after) = rest.split_at(rest.find([',', '}']).unwrap() + 1);
            rest = after;
            if passed.ends_with('}') {
                return rest;
            }
        }
    }
    let end = text
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    match name {
        "" => return rest,
        "crate" => base.clear(),
        "super" => drop(base.pop()),
        _ => base.push(name.to_owned()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => follow(rest, base, found),
        None => {
            found.push(base);
            rest
        }
    }
}

/// Every path in `source` that starts with `crate::` or `super::`, from the crate's root.
fn paths_used(module: &[String], source: &str) -> Vec<ModulePath> {
    let code: Vec<&str> = source
        .lines()
        .filter(|line| !line.trim().starts_with("//"))
        .collect();
    let code = code.join("\n");
    let (own, tests) = code.split_once("\nmod tests {").unwrap_or((&code, ""));
    let tests_module = [module, &["tests".to_owned()]].concat();
    let mut found = Vec::new();
    for (mut text, module) in [(own, module), (tests, &tests_module)] {
        while let Some(start) = ["crate::", "super::"]
            .iter()
            .filter_map(|word| text.find(word))
            .min()
        {
            text = follow(text.split_at(start).1, module.to_vec(), &mut found);
        }
    }
    found
}

/// The paths that `module` uses and may not.
fn upward_paths(module: &[String], source: &str) -> Vec<String> {
    let rank = |order: &[&str], name: Option<&String>| {
        order
            .iter()
            .position(|own| Some(*own) == name.map(String::as_str))
    };
    let mut upward = Vec::new();
    for path in paths_used(module, source) {
        let goes_up = rank(&LAYERS, path.first()) > rank(&LAYERS, module.first());
        let is_within_home =
            module[0] == "home" && module.len() > 1 && path.first() == module.first();
        // What `home/mod.rs` holds is made of all the subjects, so none of them may use it.
        let goes_up_in_home = is_within_home
            && rank(&SUBJECTS, path.get(1))
                .is_none_or(|used| Some(used) > rank(&SUBJECTS, module.get(1)));
        if goes_up || goes_up_in_home {
            upward.push(path.join("::"));
        }
    }
    upward
}

#[test]
fn the_check_sees_through_braces_and_super() {
    let module = ["home", "pantry", "stock"].map(String::from);
    let source =
        "use crate::{values::{a, b}, web as w}; use super::super::{family::Member, meals::Meal};
        fn f() { super::super::super::store::open(); super::prices::of(); crate::home::KINDS; }";
    assert_eq!(
        upward_paths(&module, source),
        ["web", "home::meals::Meal", "store::open", "home::KINDS"]
    );
}

#[test]
fn a_folder_uses_only_the_folders_before_it_and_the_household_is_pure() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for (module, source) in modules(&src, &[]) {
        let name = module.join("::");
        let layer = module[0].as_str();
        if ["lib", "bin", "fuzzing"].contains(&layer) {
            continue;
        }
        assert!(LAYERS.contains(&layer), "{name} is in no layer");
        if let ("home", Some(subject)) = (layer, module.get(1)) {
            let is_a_folder = src.join("home").join(subject).is_dir();
            assert!(
                is_a_folder && SUBJECTS.contains(&subject.as_str()),
                "{name} is in no subject"
            );
        }
        // A test may set up a whole household.
        if !name.ends_with("_test") {
            faults.extend(
                upward_paths(&module, &source)
                    .iter()
                    .map(|path| format!("{name} uses {path}")),
            );
        }
        if PURE_LAYERS.contains(&layer) && IMPURE_WORDS.iter().any(|word| source.contains(word)) {
            faults.push(format!("{name} is not pure"));
        }
        let is_storage = |path: &ModulePath| {
            path.iter()
                .any(|name| ["store", "jobs", "Guard"].contains(&name.as_str()))
        };
        if layer == "planner" && paths_used(&module, &source).iter().any(is_storage) {
            faults.push(format!(
                "{name} reaches the household other than as a client"
            ));
        }
    }
    assert_eq!(faults, [""; 0]);
}
