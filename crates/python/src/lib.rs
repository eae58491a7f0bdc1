//! `weft_ui._core`: [`weft_ui::embed`] for Python. JSON text in, dicts and lists out. Typed in `_core.pyi`.
#![cfg(feature = "python")]

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use weft_ui::diagnostic::Code;
use weft_ui::{Catalogs, Diagnostic, embed};

pyo3::import_exception!(weft_ui.errors, A2uiCatalogError);
pyo3::import_exception!(weft_ui.errors, A2uiValidationError);

type Plain<'py> = PyResult<Bound<'py, PyAny>>;

fn plain<'py>(py: Python<'py>, value: &impl serde::Serialize) -> Plain<'py> {
    Ok(pythonize::pythonize(py, value)?)
}

fn raise(fault: Diagnostic) -> PyErr {
    let diagnostics = Python::attach(|py| plain(py, &vec![&fault]).ok().map(Bound::unbind));
    match fault.code {
        Code::UnknownCatalog | Code::Macro => A2uiCatalogError::new_err((fault.message, diagnostics)),
        _ => A2uiValidationError::new_err((fault.message, diagnostics)),
    }
}

#[pyclass(frozen)]
struct Catalog(Arc<weft_ui::Catalog>);

#[pymethods]
impl Catalog {
    #[new]
    fn new(source: &str) -> PyResult<Self> {
        embed::catalog(source).map(Self).map_err(raise)
    }

    fn id(&self) -> &str {
        self.0.id()
    }

    fn document<'py>(&self, py: Python<'py>) -> Plain<'py> {
        plain(py, self.0.document())
    }

    fn pruned(&self, components: Option<Vec<String>>, functions: Option<Vec<String>>) -> PyResult<Self> {
        fn names(chosen: &Option<Vec<String>>) -> Option<Vec<&str>> {
            Some(chosen.as_ref()?.iter().map(String::as_str).collect())
        }
        let pruned = Catalogs::new([self.0.clone()])
            .pruned(names(&components).as_deref(), names(&functions).as_deref());
        pruned
            .map(|only| Self(only.as_slice()[0].clone()))
            .map_err(|error| A2uiCatalogError::new_err(error.to_string()))
    }
}

#[pyclass(frozen)]
struct Setup(embed::Setup);

#[pymethods]
impl Setup {
    #[new]
    fn new(catalogs: Vec<Bound<Catalog>>, options: &str) -> PyResult<Self> {
        let catalogs = catalogs.iter().map(|catalog| catalog.get().0.clone()).collect();
        embed::Setup::new(catalogs, options).map(Self).map_err(raise)
    }

    fn conversation(&self) -> Conversation {
        Conversation(self.0.conversation())
    }

    fn prompt(&self) -> String {
        self.0.prompt().render()
    }

    fn grammar(&self, notation: &str, editing: bool) -> PyResult<String> {
        self.0.grammar(notation, editing).map_err(raise)
    }

    fn skills<'py>(&self, py: Python<'py>) -> Plain<'py> {
        plain(py, &self.0.skills())
    }

    fn tag(&self) -> &str {
        self.0.format().tag()
    }

    fn wire(&self) -> String {
        self.0.wire().to_string()
    }

    fn catalogs(&self) -> Vec<Catalog> {
        self.0.catalogs().as_slice().iter().cloned().map(Catalog).collect()
    }

    fn macro_names(&self) -> Vec<String> {
        self.0.macro_names().to_vec()
    }

    fn decompile<'py>(&self, py: Python<'py>, messages: &str) -> Plain<'py> {
        plain(py, &self.0.decompile(messages, false))
    }

    fn validate<'py>(&self, py: Python<'py>, messages: &str) -> Plain<'py> {
        plain(py, &self.0.validate(messages))
    }
}

#[pyclass]
struct Conversation(embed::Conversation);

#[pymethods]
impl Conversation {
    fn read<'py>(&mut self, chunk: &Bound<'py, PyAny>, last: bool) -> Plain<'py> {
        match chunk.cast::<PyBytes>() {
            Ok(bytes) => self.0.read(bytes.as_bytes(), last),
            Err(_) => self.0.read(chunk.cast::<PyString>()?.to_string_lossy().as_bytes(), last),
        }
        self.output(chunk.py())
    }

    fn output<'py>(&mut self, py: Python<'py>) -> Plain<'py> {
        plain(py, &self.0.output())
    }

    fn answer(&mut self, call_id: u32, answer: &str) {
        self.0.answer(call_id, Ok(answer));
    }

    fn fail(&mut self, call_id: u32, reason: &str) {
        self.0.answer(call_id, Err(reason));
    }

    fn close(&mut self) {
        self.0.close();
    }

    fn came_out_blank(&self) -> bool {
        self.0.written().came_out_blank()
    }

    fn observe<'py>(&mut self, py: Python<'py>, messages: &str) -> Plain<'py> {
        plain(py, &self.0.observe(messages))
    }

    fn relay(&mut self, messages: &str, keep_dialect: bool) -> PyResult<()> {
        if keep_dialect { self.0.relay_unchanged(messages) } else { self.0.relay(messages) }.map_err(raise)
    }

    fn snapshot<'py>(&self, py: Python<'py>) -> Plain<'py> {
        plain(py, &self.0.snapshot())
    }

    fn screen(&self) -> String {
        self.0.screen()
    }

    fn for_model<'py>(&self, py: Python<'py>, action: &str) -> Plain<'py> {
        plain(py, &self.0.for_model(action).map_err(raise)?)
    }

    fn save<'py>(&self, py: Python<'py>) -> Plain<'py> {
        plain(py, &self.0.save())
    }

    fn restore(&mut self, state: &str) -> PyResult<()> {
        self.0.restore(state).map_err(raise)
    }
}

#[pyfunction]
fn is_unedited_skill(text: &str) -> bool {
    weft_ui::skills::is_unedited(text)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{Catalog, Conversation, Setup, is_unedited_skill};
}
