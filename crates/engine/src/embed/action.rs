//! Actions on their way to a model.

use serde_json::Value;

use crate::diagnostic::Code;
use crate::dialect::read_reply;
use crate::locale::{Locale, Named, NumberStyle, Width};
use crate::protocol::Action;
use crate::surface::Edits;
use crate::{Catalogs, Diagnostic, Message, RendererMessage, Surfaces};

/// A renderer's message that holds an action, or the action alone.
pub(super) fn read(message: Value) -> Result<Action, Diagnostic> {
    let alone = message.get("sourceComponentId").is_some();
    match read_reply(if alone { serde_json::json!({"version": "1.0", "action": message}) } else { message })?
    {
        RendererMessage::Action(action) => Ok(action),
        other => {
            let message = format!("this is `{}`, not an action", other.key());
            Err(Diagnostic::fault(Code::InvalidMessage, message, "Pass only actions to a model."))
        }
    }
}

/// `received` without what was typed into obscured fields, if `screen` offers it.
pub(super) fn public(
    received: &Action,
    screen: &[Message],
    catalogs: &Catalogs,
) -> Result<Action, Diagnostic> {
    let mut surfaces = Surfaces::new(catalogs.clone(), NoLocale);
    surfaces.apply(screen);
    let verified = surfaces.verify(received, Edits::Unknown)?;
    let mut public = verified.public;
    // Only the renderer knows the user's locale, so its own wording is kept wherever that holds no secret.
    for (name, value) in &mut public.context {
        if let Some(sent) = received.context.get(name).filter(|_| verified.action.context[name] == *value) {
            *value = sent.clone();
        }
    }
    if surfaces.get(&received.surface_id).is_some_and(|surface| surface.obscured_paths().next().is_none()) {
        public.user_message = public.user_message.and(received.user_message.clone());
    }
    Ok(public)
}

/// Enough to work out which values are secret.
struct NoLocale;

impl Locale for NoLocale {
    fn number(&self, value: f64, _: NumberStyle) -> String {
        value.to_string()
    }

    fn plural(&self, value: f64) -> String {
        if value == 1.0 { "one" } else { "other" }.into()
    }

    fn name(&self, part: Named, _: Width, _: bool) -> String {
        let (Named::Month(index) | Named::Weekday(index) | Named::DayPeriod(index)) = part;
        (index + 1).to_string()
    }
}
