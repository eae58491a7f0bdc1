//! The `--macro` option.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use weft_ui::diagnostic::Code;
use weft_ui::{Catalogs, Diagnostic, Macro, MacroCompiler, Macros};

#[derive(clap::Args, Default)]
pub struct MacroArgs {
    /// A macro's template file, or a folder of them. May be repeated
    #[arg(long = "macro", value_name = "FILE|DIR")]
    pub macros: Vec<PathBuf>,
}

impl MacroArgs {
    pub fn load(&self, catalogs: &Catalogs) -> anyhow::Result<Macros> {
        Ok(Macros::new(catalogs, read(&self.macros)?)?)
    }
}

/// The templates at `paths`. A folder's are sorted, so that the prompt's bytes are stable.
pub fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<Macro>> {
    let mut macros = Vec::new();
    for path in paths {
        for file in files(path).with_context(|| format!("cannot load macros from {}", path.display()))? {
            macros.push(template(&file).with_context(|| format!("cannot load {}", file.display()))?);
        }
    }
    Ok(macros)
}

/// Why macros failed, which the compiler's own diagnostics keep from a model.
pub fn faults(compiler: &mut MacroCompiler) -> impl Iterator<Item = Diagnostic> + use<> {
    let errors = compiler.take_errors().into_iter();
    errors.map(|error| Diagnostic::fault(Code::Macro, error.to_string(), "See the macro's template."))
}

fn files(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    files.retain(|file| {
        file.is_file() && (extension(file) == "a2ui" || extension(file).parse::<weft_ui::Format>().is_ok())
    });
    files.sort();
    ensure!(!files.is_empty(), "it has no file named *.a2ui, or after a format as in *.express");
    Ok(files)
}

fn template(file: &Path) -> anyhow::Result<Macro> {
    Ok(Macro::template(&std::fs::read_to_string(file)?, extension(file).parse().unwrap_or_default())?)
}

fn extension(file: &Path) -> &str {
    file.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}
