//! The options of a snapshot, and writing one out.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use weft_ui_server::Framing;

#[derive(clap::Args)]
pub struct PictureArgs {
    /// What to make [default: as OUT is named, or else text]
    #[arg(long = "as", value_name = "KIND", value_parser = ["text", "png", "jpeg", "jpg"])]
    medium: Option<String>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// A picture's width in pixels [default: 720]
    #[arg(long, value_name = "N")]
    width: Option<u32>,
    /// A picture's colour scheme
    #[arg(long, default_value = "light", value_parser = ["light", "dark"])]
    theme: String,
}

impl PictureArgs {
    pub fn framing(&self) -> anyhow::Result<Framing> {
        let ending = self.output.as_ref().and_then(|path| Some(path.extension()?.to_str()?.to_lowercase()));
        let medium = match (self.medium.as_deref(), ending.as_deref()) {
            (Some(medium), _) | (_, Some(medium @ ("png" | "jpeg" | "jpg"))) => medium,
            (_, Some(other @ ("svg" | "webp" | "gif" | "pdf" | "html"))) => {
                bail!("a screen cannot be saved as {other}; name a .png, .jpg or .txt file")
            }
            _ => "text",
        };
        let on_terminal = self.output.is_none() && std::io::stdout().is_terminal();
        ensure!(medium == "text" || !on_terminal, "name a file for the picture with -o");
        Ok(serde_json::from_value(json!({"as": medium, "width": self.width, "theme": self.theme}))?)
    }

    /// Writes a snapshot's text or picture, and lists its layout faults. Gives their number.
    pub fn write(&self, snapshot: &Value) -> anyhow::Result<usize> {
        let bytes = match snapshot["image"].as_str() {
            Some(image) => BASE64_STANDARD.decode(image)?,
            None => snapshot["text"].as_str().unwrap_or_default().into(),
        };
        match &self.output {
            Some(path) => {
                std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?
            }
            None => std::io::stdout().write_all(&bytes).and_then(|()| std::io::stdout().flush())?,
        }
        let faults = snapshot["faults"].as_array().map(Vec::as_slice).unwrap_or_default();
        for fault in faults {
            let [kind, surface, component, message] = ["kind", "surfaceId", "componentId", "message"]
                .map(|key| fault[key].as_str().unwrap_or_default());
            warn(&format!("{kind}: {surface}#{component}: {message}"));
        }
        if snapshot["cut"] == true {
            warn(&format!("the picture ends after {} pixels, and the screen goes on", snapshot["height"]));
        }
        Ok(faults.len())
    }
}

/// It may quote a screen, which must not steer the terminal.
pub fn warn(line: &str) {
    eprintln!("{}", line.replace(char::is_control, "\u{fffd}"));
}
