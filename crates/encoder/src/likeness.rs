//! How alike two texts are: mostly by their embeddings, and a little by the words that they share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bert::dot;
use crate::{Embedding, VIEWS};

/// What shared words count for, against the embedding's one.
const WORDS: f32 = 0.1;

/// A token, or one with the token before it.
type Term = (u32, Option<u32>);

/// What is usual among some examples.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Space {
    centre: Vec<f32>,
    /// The inverse document frequency of each term.
    rarity: BTreeMap<Term, f32>,
}

/// A text, by how it differs from the usual.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Point {
    /// In bytes, since every decision reads every example. Times `step`, its length is one.
    direction: Vec<i8>,
    step: f32,
    /// In order, with weights whose squares add up to one.
    terms: Vec<(Term, f32)>,
}

fn terms(embedding: &Embedding) -> Vec<Term> {
    let pairs = embedding.tokens.windows(2).take(embedding.tokens.len().saturating_sub(2));
    let mut terms: Vec<_> = pairs.flat_map(|pair| [(pair[1], None), (pair[1], Some(pair[0]))]).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

impl Space {
    pub fn of(examples: &[&Embedding]) -> Self {
        let rows: Vec<f32> = examples.iter().flat_map(|example| &example.views).copied().collect();
        let mut rarity = BTreeMap::new();
        for term in examples.iter().flat_map(|example| terms(example)) {
            *rarity.entry(term).or_insert(1.0) += 1.0;
        }
        rarity
            .values_mut()
            .for_each(|count: &mut f32| *count = ((examples.len() + 1) as f32 / *count).ln() + 1.0);
        Self { centre: crate::mean(&rows, examples.first().map_or(1, |first| first.views.len())), rarity }
    }

    pub fn place(&self, embedding: &Embedding) -> Point {
        let mut views: Vec<_> =
            embedding.views.iter().zip(&self.centre).map(|(value, centre)| value - centre).collect();
        for view in views.chunks_mut(self.centre.len().div_ceil(VIEWS).max(1)) {
            let length = (dot(view, view) * VIEWS as f32).sqrt().max(f32::EPSILON);
            view.iter_mut().for_each(|value| *value /= length);
        }
        let step = views.iter().fold(f32::EPSILON, |most, value| most.max(value.abs())) / f32::from(i8::MAX);
        let known = terms(embedding).into_iter().filter_map(|term| Some((term, *self.rarity.get(&term)?)));
        let mut terms: Vec<_> = known.collect();
        let length = terms.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        terms.iter_mut().for_each(|(_, weight)| *weight /= length);
        Point { direction: views.iter().map(|value| (value / step).round() as i8).collect(), step, terms }
    }
}

impl Point {
    pub fn likeness(&self, other: &Self) -> f32 {
        let products =
            self.direction.iter().zip(&other.direction).map(|(a, b)| i32::from(*a) * i32::from(*b));
        let cosine = products.sum::<i32>() as f32 * self.step * other.step;
        let shared = self.terms.iter().filter_map(|(term, weight)| {
            Some(weight * other.terms[other.terms.binary_search_by_key(term, |(term, _)| *term).ok()?].1)
        });
        (cosine - 1.0).exp() + WORDS * shared.sum::<f32>()
    }
}
