//! An agent's macros, and the functions that answer them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use futures::FutureExt;
use futures::future::BoxFuture;
use weft_ui::macros::{Answer, MacroError};
use weft_ui::protocol::Object;
use weft_ui::{Catalogs, Macro, Macros, Name};

use crate::{AgentBuilder, Endpoint, Failure};

/// One use of a function macro.
#[derive(Debug, Clone)]
pub struct MacroCall {
    /// The conversation's id.
    pub conversation: String,
    /// The model chose them, so check that this user may see what they name.
    pub arguments: Object,
}

pub(crate) type Run = Arc<dyn Fn(MacroCall) -> BoxFuture<'static, Result<Answer, Failure>> + Send + Sync>;

#[derive(Default)]
pub(crate) struct MacroSet {
    declared: Vec<Macro>,
    pub functions: HashMap<Name, Run>,
    /// For each choice of catalogs.
    joined: Mutex<HashMap<Vec<Name>, Macros>>,
}

impl MacroSet {
    pub fn check(&self, catalogs: &Catalogs) -> Result<(), MacroError> {
        Macros::new(catalogs, self.declared.clone()).map(drop)
    }

    /// The macros that a renderer with only `catalogs` can show.
    pub fn over(&self, catalogs: &Catalogs) -> Macros {
        let ids = catalogs.iter().map(|catalog| catalog.id().into()).collect();
        let mut joined = self.joined.lock().unwrap_or_else(PoisonError::into_inner);
        let join = || {
            let mut fitting = self.declared.clone();
            loop {
                match Macros::new(catalogs, fitting.clone()) {
                    Ok(macros) => return macros,
                    Err(error) => fitting.retain(|declared| declared.name() != error.name),
                }
            }
        };
        joined.entry(ids).or_insert_with(join).clone()
    }
}

impl AgentBuilder {
    /// Adds a macro from [`Macro::template`].
    pub fn template_macro(mut self, declared: Macro) -> Self {
        self.macros.declared.push(declared);
        self
    }

    /// Adds a macro that `run` answers. It runs while the reply goes on, and the turn waits for it.
    pub fn function_macro<F>(
        mut self,
        declared: Macro,
        run: impl Fn(MacroCall) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Answer, Failure>> + Send + 'static,
    {
        self.macros.functions.insert(declared.name().into(), Arc::new(move |call| run(call).boxed()));
        self.template_macro(declared.into_function())
    }

    /// As [`Self::function_macro`], with an endpoint that is sent the arguments and answers the template's data.
    pub fn http_macro(self, declared: Macro, endpoint: Endpoint) -> Self {
        self.function_macro(declared, move |call| {
            let endpoint = endpoint.clone();
            async move {
                let data =
                    endpoint.call(call.arguments.into(), None).await.map_err(crate::handler::without_body)?;
                Ok(Answer { data: crate::card::data_of(data), ..Answer::default() })
            }
        })
    }
}
