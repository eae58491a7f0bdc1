//! A classifier that weighs a text's likeness to each example: kernel ridge regression. Its closed form also
//! tells what each example would have scored had it been left out, which calibrates the probabilities without
//! a second fit.

use std::collections::BTreeMap;

use rten_simd::SimdOp;
use rten_vecmath::Softmax;
use serde::{Deserialize, Serialize};

use crate::Embedding;
use crate::bert::dot;
use crate::likeness::{Point, Space};

/// The penalty on weights.
const RIDGE: f32 = 0.15;

/// The sharpest scaling of scores that is tried, which bounds the confidence that few examples can give.
const SHARPEST: u8 = 16;

/// Tells classes of text apart by their embeddings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Head {
    space: Space,
    examples: Vec<Point>,
    /// For each class, a weight for each example and a bias.
    weights: Vec<(Vec<f32>, f32)>,
    /// The share of the examples that it gets right when each is left out of the fit.
    pub accuracy: f32,
}

impl Head {
    /// Learns from embeddings, each with the number of its class. Time grows with the cube of their number.
    pub fn fit(examples: &[(&Embedding, usize)], classes: usize) -> Self {
        let (embeddings, labels): (Vec<_>, Vec<_>) = examples.iter().copied().unzip();
        let (space, count) = (Space::of(&embeddings), labels.len() as f32);
        let examples: Vec<_> = embeddings.iter().map(|embedding| space.place(embedding)).collect();
        let inverse = inverse_gram(&examples);
        let (mut weights, mut left_out) = (Vec::new(), vec![Vec::new(); labels.len()]);
        for class in 0..classes {
            let hits = labels.iter().map(|label| f32::from(*label == class));
            let prior = hits.clone().sum::<f32>() / count;
            let targets: Vec<f32> = hits.map(|hit| hit - prior).collect();
            let pulls: Vec<_> = inverse.iter().map(|row| dot(row, &targets)).collect();
            for (index, scores) in left_out.iter_mut().enumerate() {
                scores.push(prior + targets[index] - pulls[index] / inverse[index][index]);
            }
            weights.push((pulls, prior));
        }
        let scale = calibrate(&left_out, &labels);
        for (pulls, prior) in &mut weights {
            pulls.iter_mut().chain([prior]).for_each(|value| *value *= scale);
        }
        let is_right = |(scores, label): &(&Vec<f32>, usize)| scores.iter().all(|it| *it <= scores[*label]);
        let accuracy = left_out.iter().zip(labels).filter(is_right).count() as f32 / count;
        Self { space, examples, weights, accuracy }
    }

    /// The probability of each class.
    pub fn classify(&self, embedding: &Embedding) -> Vec<f32> {
        let point = self.space.place(embedding);
        let likeness: Vec<_> = self.examples.iter().map(|example| point.likeness(example)).collect();
        softmax(self.weights.iter().map(|(pulls, bias)| dot(pulls, &likeness) + bias))
    }

    /// Named heads as bytes, for a cache.
    pub fn save(heads: &BTreeMap<String, Self>) -> Vec<u8> {
        postcard::to_allocvec(heads).unwrap_or_default()
    }

    /// What [`Head::save`] was given, if `bytes` are whole.
    pub fn restore(bytes: &[u8]) -> Option<BTreeMap<String, Self>> {
        postcard::from_bytes(bytes).ok()
    }
}

/// The scaling of scores under which the labels are likeliest.
fn calibrate(scores: &[Vec<f32>], labels: &[usize]) -> f32 {
    let loss = |scale: f32| -> f32 {
        let each = scores.iter().zip(labels);
        each.map(|(scores, label)| -softmax(scores.iter().map(|score| score * scale))[*label].ln()).sum()
    };
    let scales = (1..=SHARPEST * 4).map(|step| f32::from(step) / 4.0).map(|scale| (loss(scale), scale));
    scales.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, scale)| scale)
}

fn softmax(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<_> = scores.collect();
    Softmax::new_mut(&mut scores).dispatch();
    scores
}

/// The inverse of the points' likenesses with [`RIDGE`] on the diagonal. That matrix is positive definite, so
/// Gauss-Jordan elimination needs no pivoting.
fn inverse_gram(points: &[Point]) -> Vec<Vec<f32>> {
    let mut rows = vec![vec![0.0; points.len()]; points.len()];
    for (i, left) in points.iter().enumerate() {
        for (j, right) in points[..=i].iter().enumerate() {
            rows[i][j] = left.likeness(right);
            rows[j][i] = rows[i][j];
        }
        rows[i][i] += RIDGE;
    }
    for at in 0..rows.len() {
        let mut pivot = std::mem::take(&mut rows[at]);
        let divisor = std::mem::replace(&mut pivot[at], 1.0);
        pivot.iter_mut().for_each(|value| *value /= divisor);
        for row in rows.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[at]);
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        rows[at] = pivot;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Noise, with `signal` added to the features of the point's class.
    fn points(count: usize, signal: f32, seed: u64) -> Vec<(Embedding, usize)> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut point = |class| Embedding {
            views: (0..60).map(|at| random.f32() + f32::from(at % 3 == class) * signal).collect(),
            tokens: (0..5).map(|_| random.u32(..50)).collect(),
        };
        (0..count).map(|index| (point(index % 3), index % 3)).collect()
    }

    #[test]
    fn confidence_matches_accuracy_on_new_points() {
        for (signal, expected) in [(0.0, 0.25..0.42), (0.12, 0.65..0.9), (0.6, 0.99..1.01)] {
            let known = points(300, signal, 1);
            let head = Head::fit(&known.iter().map(|(point, class)| (point, *class)).collect::<Vec<_>>(), 3);
            let saved = Head::save(&[(String::new(), head)].into());
            assert!(Head::restore(&saved[..saved.len() - 1]).is_none());
            let head = &Head::restore(&saved).unwrap()[""];
            let (mut right, mut confidence) = (0.0, 0.0);
            for (point, class) in points(1000, signal, 2) {
                let probabilities = head.classify(&point);
                let top = probabilities.iter().copied().fold(0.0, f32::max);
                right += f32::from(probabilities[class] == top) / 1000.0;
                confidence += top / 1000.0;
            }
            assert!(expected.contains(&right), "{signal}: {right}");
            assert!((confidence - right).abs() < 0.07, "{signal}: {confidence} against {right}");
            assert!((head.accuracy - right).abs() < 0.1, "{signal}: {} against {right}", head.accuracy);
        }
    }
}
