//! For a server: is an action that arrived one that the screen really offers?

use serde_json::Value;

use super::evaluate::{Evaluator, Purpose, Stop, Trace, binding};
use super::host::{Host, Owner};
use super::tasks::blocks;
use super::tree::Node;
use super::value::{same, size, text, unescape};
use super::{Surface, Surfaces, unknown_surface};
use crate::catalog::EXTENDED_ID;
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::protocol::{Action, Object, data, key};
use crate::{Name, limits, to_basic};

/// Whether the renderer's edits have been applied here with [`Surfaces::edit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edits {
    /// All but the obscured ones have.
    Synced,
    /// Not all: the action alone says what the user entered. Checks on other inputs cannot be judged.
    Unknown,
}

/// An action that a live component offers.
#[derive(Debug, Clone, PartialEq)]
pub struct Verified {
    /// For the application's handler. Its context has the secrets that the action names.
    pub action: Action,
    /// The same without secrets, for a model, a log or a store.
    pub public: Action,
    /// What its context says the user entered, by absolute path, without secrets.
    pub entered: Vec<(Name, Value)>,
}

impl Surfaces {
    /// Checks that a component on the screen has this event, that its checks pass, and that its context
    /// differs from what the data gives only where the user can type.
    ///
    /// `userMessage` and values that depend on the locale are worked out here, not taken on trust.
    ///
    /// # Errors
    /// When no node of the source component could have sent it, or several rows could have and they differ.
    pub fn verify(&mut self, action: &Action, edits: Edits) -> Result<Verified, Diagnostic> {
        let surface =
            self.surfaces.get(&action.surface_id).ok_or_else(|| unknown_surface(&action.surface_id))?;
        let refuse = |code, reason| {
            let fault = Diagnostic::fault(code, reason, "The screen may have changed: try again.");
            Err(fault.on_surface(surface.id()).on_component(&excerpt(&action.source_component_id)))
        };
        let instances = surface.tree.instances.at(&action.source_component_id);
        let nodes = instances.filter_map(|(_, (node, _))| surface.tree.nodes.get(node));
        let mut reason = format!("nothing on the screen offers `{}`", excerpt(&action.name));
        let (mut readings, mut cost) = (Vec::new(), 0);
        for node in nodes {
            let events = node.definition.iter().flat_map(|it| &it.actions).map(|offered| &offered["event"]);
            for event in events.filter(|event| event["name"] == action.name.as_str()) {
                let (host, entered) = (&mut self.host, Vec::new());
                let mut trial = Trial { host, surface, node, edits, entered, exact: true, cost: &mut cost };
                match trial.run(event, action) {
                    Ok(verified) if trial.exact && verified.entered.is_empty() => return Ok(verified),
                    Ok(verified) => readings.push((trial.exact, verified)),
                    Err(refusal) => reason = refusal,
                }
                if cost > limits::SCREEN_BYTES {
                    return refuse(Code::Limit, "too many rows could have sent the action".into());
                }
            }
        }
        let exact = readings.iter().any(|(exact, _)| *exact);
        let mut best = readings.into_iter().filter(|it| it.0 == exact).map(|(_, verified)| verified);
        let Some(first) = best.next() else { return refuse(Code::InvalidValue, reason) };
        match best.try_fold(first, Verified::in_common) {
            Some(verified) => Ok(verified),
            None => refuse(Code::InvalidValue, "its context does not say which row sent the action".into()),
        }
    }
}

impl Verified {
    /// What holds whichever of two rows sent an action.
    fn in_common(mut self, other: Self) -> Option<Self> {
        if self.action.user_message != other.action.user_message {
            (self.action.user_message, self.public.user_message) = (None, None);
        }
        let entered: foldhash::HashSet<_> = other.entered.iter().map(|(path, _)| path).collect();
        self.entered.retain(|(path, _)| entered.contains(path));
        (self.action.context == other.action.context).then_some(self)
    }
}

/// One event of one node, held against the action.
struct Trial<'a> {
    host: &'a mut Host,
    surface: &'a Surface,
    node: &'a Node,
    edits: Edits,
    entered: Vec<(Name, Value)>,
    /// Whether all that is worked out here equals what was received.
    exact: bool,
    cost: &'a mut usize,
}

impl Trial<'_> {
    fn run(&mut self, event: &Value, received: &Action) -> Result<Verified, String> {
        let declared: Vec<_> = event["context"].as_object().into_iter().flatten().collect();
        let given = |name: &str| received.context.get(unescape(name)).unwrap_or(&Value::Null);
        if let Some(extra) =
            received.context.keys().find(|key| declared.iter().all(|(it, _)| unescape(it) != *key))
        {
            return Err(format!("the action has no context `{}`", excerpt(extra)));
        }
        // Most rows differ in an id, which is far cheaper to see than the rest.
        for (name, expression) in &declared {
            let path = binding(expression).filter(|path| !path.starts_with('/'));
            if let Some(path) = path.map(|path| self.node.scope.resolve(path))
                && self.inputs(&path).next().is_none()
                && !same(data::get(self.surface.data(), &path).unwrap_or(&Value::Null), given(name))
            {
                return Err(format!("`{name}` is not what the screen holds"));
            }
        }
        for (name, expression) in &declared {
            self.accept_input(expression, given(name));
        }
        let (mut context, mut public) = (Object::new(), Object::new());
        for (name, expression) in declared {
            let (result, trace) = self.with(true, |evaluator| evaluator.evaluate(expression));
            let value = match result {
                Err(Stop::Failed(fault) | Stop::Refused(fault)) => return Err(fault.message),
                Ok(value) if self.knows(&trace) && (trace.localized || same(&value, given(name))) => value,
                Ok(_) if self.knows(&trace) => return Err(format!("`{name}` is not what the screen holds")),
                // It depends on a function that only the renderer ran, or on input that only the renderer has.
                _ => given(name).clone(),
            };
            self.exact &= same(&value, given(name));
            let shown = match binding(expression) {
                Some(path) => self.surface.model.redact(&self.node.scope.resolve(path), value.clone()),
                None if trace.secrets_read > 0 => Value::Null,
                None => value.clone(),
            };
            if trace.secrets_read == 0 || !shown.is_null() {
                public.insert(unescape(name).into(), shown);
            }
            context.insert(unescape(name).into(), value);
        }
        if self.is_hidden() {
            return Err(format!("`{}` is not shown", excerpt(&self.node.component_id)));
        }
        self.pass_checks()?;
        let (said, _) = self.with(false, |evaluator| evaluator.evaluate(&event["userMessage"]));
        let user_message = said.ok().map(text).filter(|said| !said.is_empty());
        self.exact &= user_message == received.user_message;
        let action = Action { context, user_message, ..received.clone() };
        let mut entered = std::mem::take(&mut self.entered);
        entered.retain(|(path, _)| !self.surface.model.touches_secret(path));
        Ok(Verified { public: Action { context: public, ..action.clone() }, action, entered })
    }

    /// Takes the received value of every input that `expression` is bound to, or holds a binding to.
    fn accept_input(&mut self, expression: &Value, given: &Value) {
        match (binding(expression), expression) {
            (Some(path), _) => {
                let path = self.node.scope.resolve(path);
                let mut inputs: Vec<_> = self.inputs(&path).cloned().collect();
                inputs.dedup();
                for input in inputs {
                    let value = data::get(given, &input[path.len()..]).cloned().unwrap_or_default();
                    *self.cost += size(&value) + input.len();
                    self.entered.push((input, value));
                }
            }
            (_, Value::Array(items)) => {
                items.iter().zip(0..).for_each(|(it, at)| self.accept_input(it, &given[at]))
            }
            (_, Value::Object(fields)) if !fields.contains_key(key::CALL) => {
                fields.iter().for_each(|(name, it)| self.accept_input(it, &given[unescape(name)]));
            }
            _ => {}
        }
    }

    /// The paths at or under `path` that the user can have typed to.
    fn inputs(&self, path: &str) -> impl Iterator<Item = &Name> {
        let live = self.surface.tree.readers.within(path).filter(|(_, site)| self.surface.is_input(*site));
        live.chain(self.surface.model.secrets.within(path)).map(|(path, _)| path)
    }

    /// Whether all that an evaluation read is known here.
    fn knows(&self, trace: &Trace) -> bool {
        let entered: foldhash::HashSet<_> = self.entered.iter().map(|(path, _)| path).collect();
        let synced = |path| self.edits == Edits::Synced && !self.surface.model.touches_secret(path);
        trace
            .reads
            .iter()
            .flat_map(|path| self.inputs(path))
            .all(|path| entered.contains(path) || synced(path))
    }

    /// Whether a `Show` around the node is known to hide it.
    fn is_hidden(&mut self) -> bool {
        let nodes = &self.surface.tree.nodes;
        std::iter::successors(Some(self.node), |node| nodes.get(&node.parent.0)).any(|node| {
            let extended = node.definition.as_ref().filter(|it| it.catalog.id() == EXTENDED_ID);
            let Some((when, equals)) = extended.and_then(|it| to_basic::condition(&it.component)) else {
                return false;
            };
            let (value, trace) = self.at(node, false, |evaluator| evaluator.evaluate(when));
            value
                .is_ok_and(|value| self.knows(&trace) && !trace.localized && !to_basic::holds(&value, equals))
        })
    }

    fn pass_checks(&mut self) -> Result<(), String> {
        let rules = self.node.definition.as_ref().and_then(|it| it.component.get(key::CHECKS)?.as_array());
        for rule in rules.into_iter().flatten() {
            let ((failed, stop), trace) = self.with(true, |evaluator| evaluator.check(rule));
            if let Some(failed) = failed.filter(|failed| blocks(std::slice::from_ref(failed)))
                && !matches!(stop, Some(Stop::Pending))
                && self.knows(&trace)
            {
                return Err(format!("a check fails: {}", text(failed["message"].clone())));
            }
        }
        Ok(())
    }

    fn with<T>(&mut self, secrets: bool, run: impl FnOnce(&mut Evaluator) -> T) -> (T, Trace) {
        self.at(self.node, secrets, run)
    }

    fn at<T>(&mut self, node: &Node, secrets: bool, run: impl FnOnce(&mut Evaluator) -> T) -> (T, Trace) {
        let mut trace = Trace::default();
        let result = run(&mut Evaluator {
            host: self.host,
            model: &self.surface.model,
            scope: &node.scope,
            purpose: Purpose::Verify { secrets },
            owner: Owner::Task(0),
            overlay: &self.entered,
            earlier: &mut Vec::new(),
            trace: &mut trace,
        });
        *self.cost = self.cost.saturating_add(trace.cost);
        (result, trace)
    }
}
