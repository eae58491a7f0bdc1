//! A small sentence [`Encoder`], and [`Head`]s that classify what it gives.
//!
//! It is a crate of its own so that development builds can optimise it, and nothing else.

mod bert;
mod head;
mod likeness;

use std::path::Path;

use tokenizers::{Tokenizer, TruncationParams};

use self::bert::Bert;
pub use self::head::Head;

/// The files of a model's folder.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// How many views of a text an embedding holds.
const VIEWS: usize = 6;

/// Tokens of a text that are read.
const TOKENS: usize = 256;

/// Texts in one pass.
const BATCH: usize = 32;

/// A vocabulary larger than this is taken to cover many languages.
const ONE_LANGUAGE: usize = 100_000;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What an encoder makes of a text.
#[derive(Debug, Clone, Default)]
pub struct Embedding {
    /// Several views of it, one after the other. The last is the model's usual embedding, before normalising.
    ///
    /// That one alone is mostly about the topic. What is asked for shows more in the earlier layers, in
    /// single words and in the first word, so the other views keep those.
    pub views: Vec<f32>,
    tokens: Vec<u32>,
}

/// A BERT model with its tokenizer.
pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Encoder {
    /// Reads [`FILES`] from `folder`.
    ///
    /// # Errors
    /// When one is missing or damaged, or the model is not a BERT in float32.
    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name| std::fs::read(folder.join(name)).map_err(|error| format!("{name}: {error}"));
        let [config, tokenizer, weights] = FILES;
        let config = serde_json::from_slice(&read(config)?).map_err(|error| format!("{config}: {error}"))?;
        let bert = Bert::new(config, &read(weights)?).map_err(|error| format!("{weights}: {error}"))?;
        let mut tokenizer =
            Tokenizer::from_bytes(read(tokenizer)?).map_err(|error| format!("{tokenizer}: {error}"))?;
        let max_length = bert.config.max_position_embeddings.min(TOKENS);
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        Ok(Self { tokenizer, bert })
    }

    /// Whether it reads other languages than English.
    pub fn is_multilingual(&self) -> bool {
        self.bert.config.vocab_size > ONE_LANGUAGE
    }

    /// Reads each text.
    ///
    /// # Errors
    /// When the tokenizer does not belong to the model.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>> {
        let (width, layers) = (self.bert.config.hidden_size, self.bert.config.num_hidden_layers);
        let (early, late) = (layers / 3, layers * 2 / 3);
        let views: [(usize, Pool); VIEWS] =
            [(0, mean), (early, mean), (late, mean), (late, max), (late, first_word), (layers, mean)];
        let mut vectors = vec![Embedding::default(); texts.len()];
        for (texts, vectors) in texts.chunks(BATCH).zip(vectors.chunks_mut(BATCH)) {
            let tokenize = |text: &&str| Ok(self.tokenizer.encode_fast(*text, true)?.get_ids().to_vec());
            let texts = texts.iter().map(tokenize).collect::<Result<Vec<_>>>()?;
            self.bert.run(&texts, |layer, mut state| {
                for (ids, vector) in texts.iter().zip(vectors.iter_mut()) {
                    let tokens;
                    (tokens, state) = state.split_at(ids.len() * width);
                    for (_, pool) in views.iter().filter(|(at, _)| *at == layer) {
                        vector.views.extend(pool(tokens, width));
                    }
                }
            })?;
            vectors.iter_mut().zip(texts).for_each(|(vector, ids)| vector.tokens = ids);
        }
        Ok(vectors)
    }
}

/// Makes one row of many.
type Pool = fn(&[f32], usize) -> Vec<f32>;

fn fold(rows: &[f32], width: usize, start: f32, join: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let mut folded = vec![start; width];
    for row in rows.chunks_exact(width) {
        folded.iter_mut().zip(row).for_each(|(so_far, value)| *so_far = join(*so_far, *value));
    }
    folded
}

fn mean(rows: &[f32], width: usize) -> Vec<f32> {
    let share = width as f32 / rows.len() as f32;
    fold(rows, width, 0.0, |sum, value| sum + value * share)
}

fn max(rows: &[f32], width: usize) -> Vec<f32> {
    fold(rows, width, f32::MIN, f32::max)
}

/// The very first token only marks the start.
fn first_word(rows: &[f32], width: usize) -> Vec<f32> {
    rows.chunks_exact(width).nth(1).map_or_else(|| vec![0.0; width], <[f32]>::to_vec)
}
