//! System prompts, generated from the catalogs.
//!
//! The same catalogs, format and examples always give the same bytes, so a provider's prefix cache hits.

use std::fmt::Write;

use crate::catalog::Callers;
pub use crate::format::grammar::{Notation, Turn, grammar};
use crate::format::{Format, Signature, decompile};
use crate::{Catalog, Catalogs, Message};

/// Shows each part of a format once, with the basic components.
const EXAMPLE: &str = include_str!("example.json");

/// Teaches a model one format and the catalogs.
///
/// ```
/// use weft_ui::{Catalogs, Format, Prompt};
///
/// let prompt = Prompt::new(&Catalogs::default(), Format::Express).render();
/// assert!(prompt.contains("Card(child: component"));
/// ```
#[derive(Debug, Clone)]
pub struct Prompt {
    catalogs: Catalogs,
    format: Format,
    examples: Vec<Vec<Message>>,
}

impl Prompt {
    /// Has one example of its own, if a catalog has the components for it.
    pub fn new(catalogs: &Catalogs, format: Format) -> Self {
        Self { catalogs: catalogs.clone(), format, examples: own_example(catalogs).into_iter().collect() }
    }

    /// Adds an example, which is shown in the prompt's format.
    pub fn with_example(mut self, messages: Vec<Message>) -> Self {
        self.examples.push(messages);
        self
    }

    /// The whole prompt.
    pub fn render(&self) -> String {
        let mut parts = vec![self.syntax().to_owned()];
        for catalog in self.catalogs.iter() {
            let heading = if self.catalogs.as_slice().len() > 1 {
                format!("Catalog {}\n", catalog.id())
            } else {
                String::new()
            };
            parts.push(heading + &self.catalog(catalog));
        }
        parts.extend(Some(self.examples()).filter(|examples| !examples.is_empty()));
        parts.join("\n")
    }

    /// The part that teaches the format, whatever the catalog.
    pub fn syntax(&self) -> &'static str {
        self.format.syntax()
    }

    /// The part that lists one catalog.
    pub fn catalog(&self, catalog: &Catalog) -> String {
        let common = catalog.common_properties();
        let mut text = String::from("Components");
        if !common.is_empty() {
            let shared =
                Signature { name: "", all: common, omitted: &[], checkable: false, is_component: true };
            let _ = write!(text, " (each also takes {})", self.format.named_only(&shared));
        }
        text += ":\n";
        for kind in catalog.components() {
            let signature = Signature {
                name: &kind.name,
                all: &kind.properties,
                omitted: common,
                checkable: kind.checkable,
                is_component: true,
            };
            let rules = [("only in", &kind.allowed_parents), ("holds only", &kind.allowed_children)];
            let rules = rules
                .into_iter()
                .filter_map(|(words, names)| Some(format!("{words} {}", names.as_ref()?.join(", "))));
            self.entry(&mut text, &signature, [kind.description.clone()].into_iter().chain(rules));
        }
        for (heading, conditions) in [("Checks:\n", true), ("Functions:\n", false)] {
            let is_check =
                |function: &&crate::catalog::Function| (function.returns == "validationResult") == conditions;
            for (index, function) in catalog.functions().filter(is_check).enumerate() {
                text += if index == 0 { heading } else { "" };
                let signature = Signature {
                    name: &function.name,
                    all: &function.parameters,
                    omitted: &[],
                    checkable: conditions,
                    is_component: false,
                };
                let callable = (function.callers != Callers::RendererOnly)
                    .then(|| "you may call it yourself".to_owned());
                self.entry(&mut text, &signature, [function.description.clone()].into_iter().chain(callable));
            }
        }
        if !catalog.instructions().is_empty() {
            let _ = writeln!(text, "{}", catalog.instructions().trim());
        }
        text
    }

    fn entry(&self, text: &mut String, signature: &Signature, remarks: impl Iterator<Item = String>) {
        let remarks: Vec<_> = remarks.filter(|remark| !remark.is_empty()).collect();
        let dash = if remarks.is_empty() { "" } else { " - " };
        let _ = writeln!(text, "{}{dash}{}", self.format.signature(signature), remarks.join("; "));
    }

    /// The part that shows the examples.
    pub fn examples(&self) -> String {
        let shown = self
            .examples
            .iter()
            .map(|messages| format!("Example:\n{}\n", decompile(messages, &self.catalogs, self.format)));
        shown.collect::<Vec<_>>().join("\n")
    }
}

fn own_example(catalogs: &Catalogs) -> Option<Vec<Message>> {
    let Ok(Message::CreateSurface(mut example)) = serde_json::from_str(EXAMPLE) else { return None };
    let fits = |catalog: &&Catalog| {
        example.components.iter().all(|part| catalogs.check_component(Some(catalog.id()), part).is_empty())
    };
    example.catalog_id = Some(catalogs.iter().find(fits)?.id().into());
    Some(vec![Message::CreateSurface(example)])
}
