//! How each model is asked to think, or not to.

use genai::adapter::AdapterKind;
use genai::chat::ReasoningEffort;

use super::provider::Target;

/// What genai gives Claude to think with at medium effort. It must be less than `max_tokens`.
const CLAUDE_BUDGET: u32 = 8_000;

/// Whether this model of OpenAI's is one that reasons, as all have since GPT-4 but those for chat and search.
pub(super) fn reasons(model: &str) -> bool {
    !["gpt-3", "gpt-4", "chat", "search-api"].iter().any(|part| model.contains(part))
}

/// The ways to ask for the thinking that is wanted, the best first. Which a model takes is its own affair.
pub(super) fn efforts(target: &Target, api: AdapterKind) -> Vec<Option<ReasoningEffort>> {
    use ReasoningEffort::{Budget, High, Low, Medium, Minimal, Zero};
    let Target { model, options, .. } = target;
    let budget = options.max_tokens.map_or(CLAUDE_BUDGET, |most| (most / 2).clamp(1_024, CLAUDE_BUDGET));
    match (options.thinking.filter(|_| !target.is_llama_cpp), api) {
        (None, _) | (_, AdapterKind::Ollama) => vec![None],
        // This one takes an effort, and thinks only when it is given a budget.
        (Some(true), AdapterKind::Anthropic) if model.contains("opus-4-5") => vec![Some(Budget(budget))],
        (Some(true), AdapterKind::Anthropic) if budget < CLAUDE_BUDGET => vec![Some(Low)],
        (Some(true), _) => vec![Some(Medium), Some(High)],
        (Some(false), AdapterKind::Gemini) => {
            let has_levels = model.contains("gemini-3") || model.contains("gemma-4");
            vec![Some(if has_levels { Minimal } else { Budget(0) }), Some(Low), None]
        }
        (Some(false), _) => vec![Some(Zero), Some(Minimal), Some(Low), None],
    }
}

/// As both of OpenAI's APIs write it.
pub(super) fn keyword(effort: &ReasoningEffort) -> String {
    effort.to_string().replace("zero", "none")
}
