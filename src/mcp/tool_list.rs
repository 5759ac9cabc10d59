//! What `tools/list` answers. Making the schemas, and even copying them, takes far longer than
//! sending them, so each tool's JSON is made once.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use rmcp::model::{Tool, ToolAnnotations};

use super::cards;
use crate::{plan::asker::Asker, tools, values::speech};

static JSON: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
    tools::listed(&Asker::owner())
        .filter_map(|tool| Some((tool.name, serde_json::to_string(&describe(tool)).ok()?)))
        .collect()
});

fn describe(tool: &tools::Tool) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(!tool.writes())
        .destructive(tool.is_destructive)
        .idempotent(!tool.writes())
        .open_world(tool.is_open_world);
    let mut described = Tool::new(tool.name, tool.description, (tool.input_schema)())
        .with_title(speech::capitalized(&tool.name.replace('_', " ")))
        .with_raw_output_schema(Arc::new((tool.output_schema)()))
        .with_annotations(hints);
    described.meta = tool.card.map(cards::pointer);
    described
}

/// For stdio, whose client asks once.
pub fn described(asker: &Asker) -> Vec<Tool> {
    tools::listed(asker).map(describe).collect()
}

/// Puts the asker's tools into rmcp's reply with none. So rmcp still checks the request, and adds
/// whatever the client's revision has beside the list.
pub fn filled(empty_reply: &str, asker: &Asker) -> String {
    let listed: Vec<&str> = tools::listed(asker)
        .filter_map(|tool| Some(JSON.get(tool.name)?.as_str()))
        .collect();
    let tools = format!(r#""tools":[{}]"#, listed.join(","));
    empty_reply.replacen(r#""tools":[]"#, &tools, 1)
}
