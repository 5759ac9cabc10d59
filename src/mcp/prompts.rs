//! Prompts: ways of using the tools that a person can pick from a host's menu.

use rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};

use crate::{
    guard::Fields,
    home::{
        asker::{Asker, Toolset},
        text,
    },
};

struct Script {
    name: &'static str,
    needs: Toolset,
    about: &'static str,
    /// Each is optional: its name and what it means.
    arguments: &'static [(&'static str, &'static str)],
    text: &'static str,
}

const SCRIPTS: &[Script] = &[Script {
    name: "conduct_dinner",
    needs: Toolset::Dinner,
    about: "Time tonight's cooking so that everything is ready at once, and keep the plan true while we cook",
    arguments: &[("serve_at", "When to eat, such as 19:00"), ("cooks", "Who is cooking")],
    text: "Conduct our dinner. Call dinner_status first. If nothing is under way, ask when we eat unless it is given below, call \
        dinner_start, and tell me when to start and which times are guesses. While we cook, call dinner_step only when one of us says \
        that a step has started or is done, never because time has passed. If a step is overdue, ask about it. For a delay, a new time or \
        other cooks, call dinner_adjust with dry_run, tell me what would change, and apply it with its token if I agree. At the end, offer \
        to mark the meal as cooked. Keep each answer to a sentence or two: our hands are full.",
}];

pub fn listed(asker: &Asker) -> Vec<Prompt> {
    let argument = |(name, about): &(&str, &str)| PromptArgument::new(*name).with_description(*about).with_required(false);
    let prompt =
        |script: &Script| Prompt::new(script.name, Some(script.about), Some(script.arguments.iter().map(argument).collect()));
    SCRIPTS.iter().filter(|script| asker.may_use(script.needs)).map(prompt).collect()
}

/// A person's values go in quoted and apart, so that they stay values.
pub fn get(asker: &Asker, name: &str, given: &Fields) -> Option<GetPromptResult> {
    let script = SCRIPTS.iter().find(|script| script.name == name && asker.may_use(script.needs))?;
    let value = |(name, _): &(&str, &str)| {
        let value = given.get(*name)?.as_str().filter(|value| !value.trim().is_empty())?;
        Some(format!("\n{name}: {}", serde_json::Value::from(text::shorten(&text::squeeze(value), 200))))
    };
    let text = format!("{}{}", script.text, script.arguments.iter().filter_map(value).collect::<String>());
    Some(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(script.about))
}
