use std::{fs, path::Path};

/// Each may use only those before it. `docs/architecture.md` says why.
const LAYERS: [&str; 17] = [
    "values", "foods", "plan", "home", "logs", "net", "store", "outside", "guard", "tools",
    "files", "auth", "mcp", "planner", "web", "lambda", "cli",
];

fn sources(path: &Path) -> Vec<(String, String)> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => {
            vec![(
                path.display().to_string(),
                fs::read_to_string(path).unwrap(),
            )]
        }
        Err(_) => Vec::new(),
    }
}

/// The first names in every `crate::` path, `crate::{a::b, c}` included.
fn layers_used(source: &str) -> Vec<String> {
    let mut used = Vec::new();
    for path in source.split("crate::").skip(1) {
        let (mut depth, mut top) = (0, String::new());
        for c in path.chars().take_while(|c| *c != ';') {
            depth += i32::from(c == '{') - i32::from(c == '}');
            top.extend((depth == 1 && c != '{').then_some(c));
        }
        let paths = if path.starts_with('{') {
            top.split(',').collect()
        } else {
            vec![path]
        };
        used.extend(paths.iter().map(|path| {
            path.trim()
                .chars()
                .take_while(char::is_ascii_lowercase)
                .collect::<String>()
        }));
    }
    used
}

#[test]
fn a_folder_uses_only_the_folders_above_it_and_the_household_is_pure() {
    assert_eq!(
        layers_used("use crate::{home::{a, b}, web}; crate::cli::run();"),
        ["home", "web", "cli"]
    );
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (rank, layer) in LAYERS.iter().enumerate() {
        for (path, source) in sources(&src.join(layer)) {
            for used in layers_used(&source).iter().filter(|used| !used.is_empty()) {
                assert!(
                    LAYERS[..=rank.max(3)].contains(&used.as_str()),
                    "{path} uses {used}"
                );
            }
            let impure = [
                "tokio", "rmcp", "axum", "aws_", "reqwest", "async fn", "std::fs", "std::env",
                "::now()",
            ];
            assert!(
                rank > 3 || !impure.iter().any(|word| source.contains(word)),
                "{path} is not pure"
            );
            assert!(
                *layer != "planner"
                    || !source.contains("Guard,")
                        && !source.contains("&Guard")
                        && !source.contains("store::"),
                "{path} reaches the household other than as a client"
            );
        }
    }
}
