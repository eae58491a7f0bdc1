//! The decider that needs no key: a small encoder, with a head for each question fitted from its examples.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::OnceCell;
use weft_ui_agent::Failure;
use weft_ui_encoder::{Embedding, Encoder, FILES, Head};

use super::weights::progress;
use super::{Ask, Decider, Weights};
use crate::{ARCHETYPE, Error, Grammar, Question, Reading};

/// Model-written requests in other languages, from which an English encoder learns what it cannot read.
const FOREIGN: &str = include_str!("foreign.txt");

/// The head that tells English from those. No question can have this name.
const LANGUAGE: &str = "@language";

/// English examples that are set against those.
const NATIVE: usize = 400;

/// Examples that each option needs before its question gets a head.
const FEWEST: usize = 3;

/// A head that gets less than this share of its own left-out examples right is not asked.
const TRUSTED: f32 = 0.7;

/// Texts between two steps of the progress bar.
const STEP: usize = 64;

/// Runs an encoder in this process. It downloads, loads and fits on first use.
pub struct Embedded {
    grammar: Arc<Grammar>,
    weights: Weights,
    cache: PathBuf,
    ready: Arc<OnceCell<Arc<Fitted>>>,
}

struct Fitted {
    encoder: Encoder,
    /// By question, and one under [`LANGUAGE`].
    heads: BTreeMap<String, Head>,
}

impl Embedded {
    /// Keeps its files in `WEFT_CACHE_DIR`, or else under `weft` in the user's cache folder.
    pub fn new(grammar: Arc<Grammar>, weights: Weights) -> Self {
        let chosen =
            std::env::var_os("WEFT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let cache = chosen.unwrap_or_else(|| dirs::cache_dir().unwrap_or_default().join("weft"));
        Self { grammar, weights, cache, ready: Arc::default() }
    }

    /// The work is a task of its own, so that a turn that is stopped does not throw a download away.
    async fn ready(&self) -> Result<Arc<Fitted>, Error> {
        if let Some(fitted) = self.ready.get() {
            return Ok(fitted.clone());
        }
        let (grammar, cache, ready) = (self.grammar.clone(), self.cache.clone(), self.ready.clone());
        let (published, folder) = (self.weights.published(), self.weights.folder(&cache));
        let prepare = async move || {
            if let Some(published) = published {
                published.fetch(&folder).await?;
            }
            let context = format!("cannot use the encoder in {}", folder.display());
            blocking(context, move || Fitted::load(&grammar, &folder, &cache).map(Arc::new)).await
        };
        let task = tokio::spawn(async move { ready.get_or_try_init(prepare).await.cloned() });
        task.await.map_err(|error| Error::Decider(error.to_string()))?
    }
}

async fn blocking<T: Send + 'static>(
    context: String,
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Error> {
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(error.into()));
    outcome.map_err(|error| Error::Decider(format!("{context}: {error}")))
}

impl Decider for Embedded {
    fn name(&self) -> &str {
        self.weights.published().map_or("local encoder", |model| model.name)
    }

    fn delay(&self) -> Option<String> {
        let folder = self.weights.folder(&self.cache);
        match self.weights.published().filter(|model| !model.is_in(&folder)) {
            _ if self.ready.initialized() => None,
            Some(model) => Some(format!(
                "First use: fetching the encoder ({} MB) and fitting it. This happens once.",
                model.megabytes
            )),
            None => heads_file(&self.grammar, &folder, &self.cache)
                .is_ok_and(|file| !file.exists())
                .then(|| "Fitting the encoder to the grammar's examples. This happens once.".into()),
        }
    }

    fn decide<'a>(
        &'a self,
        request: &'a str,
        asks: &'a [Ask<'a>],
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>, Error>> {
        Box::pin(async move {
            let fitted = self.ready().await?;
            let mut texts: Vec<String> = asks.iter().map(|ask| ask.row.unwrap_or(request).into()).collect();
            texts.sort();
            texts.dedup();
            let (shared, read) = (fitted.clone(), texts.clone());
            let embed = move || shared.encoder.embed(&read.iter().map(String::as_str).collect::<Vec<_>>());
            let vectors: HashMap<_, _> = texts
                .iter()
                .map(String::as_str)
                .zip(blocking("the encoder failed".into(), embed).await?)
                .collect();
            if asks.iter().any(|ask| ask.row.is_none()) && !fitted.reads(request, &vectors[request]) {
                return Err(Error::Language);
            }
            Ok(asks
                .iter()
                .map(|ask| fitted.odds(ask.question, &vectors[ask.row.unwrap_or(request)]))
                .collect())
        })
    }
}

impl Fitted {
    fn load(grammar: &Grammar, folder: &Path, cache: &Path) -> Result<Self, Failure> {
        let encoder = Encoder::load(folder)?;
        let file = heads_file(grammar, folder, cache)?;
        if let Some(heads) = std::fs::read(&file).ok().and_then(|bytes| Head::restore(&bytes)) {
            return Ok(Self { encoder, heads });
        }
        let heads = fit(grammar, &encoder)?;
        // A cache that cannot be written, or is left half written, only costs another fit.
        std::fs::create_dir_all(cache.join("heads"))
            .and_then(|()| std::fs::write(file, Head::save(&heads)))
            .ok();
        Ok(Self { encoder, heads })
    }

    fn reads(&self, request: &str, embedding: &Embedding) -> bool {
        let Some(language) = self.heads.get(LANGUAGE) else { return true };
        let letters = request.chars().filter(|c| c.is_alphabetic());
        let past_latin = letters.clone().filter(|c| *c > '\u{24f}').count();
        past_latin * 4 <= letters.count() && language.classify(embedding)[0] >= 0.5
    }

    fn odds(&self, question: &Question, embedding: &Embedding) -> Vec<f32> {
        let Some(head) = self.heads.get(&question.name) else { return Vec::new() };
        let mut odds = head.classify(embedding).into_iter();
        let next = |option: &Reading| if option.given.is_none() { odds.next().unwrap_or(0.0) } else { 0.0 };
        question.options.iter().map(next).collect()
    }
}

fn fit(grammar: &Grammar, encoder: &Encoder) -> Result<BTreeMap<String, Head>, Failure> {
    if let Some(thin) = grammar.questions[0].options.iter().find(|option| option.examples.len() < FEWEST) {
        let name = &thin.name;
        return Err(
            format!("it learns from examples, and the archetype `{name}` has fewer than {FEWEST}").into()
        );
    }
    let foreign: Vec<_> = FOREIGN.lines().filter(|_| !encoder.is_multilingual()).collect();
    let texts: Vec<_> = grammar.questions.iter().flat_map(examples).chain(foreign.iter().copied()).collect();
    let bar = progress("Fitting the encoder to the grammar".into(), texts.len() as u64);
    let mut embeddings = HashMap::new();
    for texts in texts.chunks(STEP) {
        embeddings.extend(texts.iter().copied().zip(encoder.embed(texts)?));
        bar.inc(texts.len() as u64);
    }
    let head = |classes: &[Vec<&str>]| {
        let mut labelled = Vec::new();
        for (class, texts) in classes.iter().enumerate() {
            labelled.extend(texts.iter().map(|text| (&embeddings[text], class)));
        }
        let enough = classes.len() > 1 && classes.iter().all(|texts| texts.len() >= FEWEST);
        enough.then(|| Head::fit(&labelled, classes.len()))
    };
    let mut heads = BTreeMap::new();
    for question in &grammar.questions {
        let open = question.options.iter().filter(|option| option.given.is_none());
        let classes: Vec<_> =
            open.map(|option| option.examples.iter().map(String::as_str).collect()).collect();
        let trusted = head(&classes).filter(|head| head.accuracy >= TRUSTED || question.name == ARCHETYPE);
        heads.extend(trusted.map(|head| (question.name.clone(), head)));
    }
    let native: Vec<_> = examples(&grammar.questions[0]).collect();
    let native = native.iter().copied().step_by(native.len().div_ceil(NATIVE)).collect();
    heads.extend(head(&[native, foreign]).map(|head| (LANGUAGE.into(), head)));
    Ok(heads)
}

fn examples(question: &Question) -> impl Iterator<Item = &str> {
    question.options.iter().flat_map(|option| &option.examples).map(String::as_str)
}

/// Named after everything that a fit depends on.
fn heads_file(grammar: &Grammar, folder: &Path, cache: &Path) -> std::io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), FOREIGN).hash(&mut hasher);
    for file in FILES {
        let metadata = std::fs::metadata(folder.join(file))?;
        (folder.canonicalize()?, metadata.len(), metadata.modified()?).hash(&mut hasher);
    }
    for question in &grammar.questions {
        question
            .options
            .iter()
            .for_each(|option| (&question.name, &option.given, &option.examples).hash(&mut hasher));
    }
    Ok(cache.join("heads").join(format!("{:016x}", hasher.finish())))
}
