//! A linear classifier, fitted by ridge regression. Its closed form also tells what each example would have
//! scored had it been left out, which calibrates the probabilities without a second fit.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;
use serde::{Deserialize, Serialize};

use crate::VIEWS;
use crate::bert::dot;

/// The penalty on weights, for vectors of length one.
const RIDGE: f32 = 0.5;

/// The sharpest scaling of scores that is tried, which bounds the confidence that few examples can give.
const SHARPEST: u8 = 16;

/// Tells classes of text apart by their vectors.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Head {
    centre: Vec<f32>,
    /// For each class.
    weights: Vec<(Vec<f32>, f32)>,
    /// The share of the examples that it gets right when each is left out of the fit.
    pub accuracy: f32,
}

impl Head {
    /// Learns from vectors, each with the number of its class. Time grows with the cube of their number.
    pub fn fit(examples: &[(&[f32], usize)], classes: usize) -> Self {
        let count = examples.len() as f32;
        let rows: Vec<f32> = examples.iter().flat_map(|(vector, _)| *vector).copied().collect();
        let centre = crate::mean(&rows, examples.first().map_or(1, |(vector, _)| vector.len()));
        let vectors: Vec<_> = examples.iter().map(|(vector, _)| standardize(vector, &centre)).collect();
        let inverse = inverse_gram(&vectors);
        let (mut weights, mut left_out) = (Vec::new(), vec![Vec::new(); examples.len()]);
        for class in 0..classes {
            let hits = examples.iter().map(|(_, label)| f32::from(*label == class));
            let prior = hits.clone().sum::<f32>() / count;
            let targets: Vec<f32> = hits.map(|hit| hit - prior).collect();
            let mut weight = vec![0.0; centre.len()];
            for (index, row) in inverse.iter().enumerate() {
                let pull = dot(row, &targets);
                weight.iter_mut().zip(&vectors[index]).for_each(|(sum, value)| *sum += pull * value);
                left_out[index].push(prior + targets[index] - pull / row[index]);
            }
            weights.push((weight, prior));
        }
        let labelled = || left_out.iter().zip(examples).map(|(scores, (_, label))| (scores, *label));
        let loss = |scale: f32| -> f32 {
            labelled()
                .map(|(scores, label)| -softmax(scores.iter().map(|score| score * scale))[label].ln())
                .sum()
        };
        let scales = (1..=SHARPEST * 4).map(|step| f32::from(step) / 4.0).map(|scale| (loss(scale), scale));
        let scale = scales.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, scale)| scale);
        for (weight, prior) in &mut weights {
            weight.iter_mut().chain([prior]).for_each(|value| *value *= scale);
        }
        let right = labelled().filter(|(scores, label)| scores.iter().all(|score| *score <= scores[*label]));
        Self { centre, weights, accuracy: right.count() as f32 / count }
    }

    /// The probability of each class.
    pub fn classify(&self, vector: &[f32]) -> Vec<f32> {
        let vector = standardize(vector, &self.centre);
        softmax(self.weights.iter().map(|(weight, bias)| dot(weight, &vector) + bias))
    }
}

fn softmax(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<_> = scores.collect();
    Softmax::new_mut(&mut scores).dispatch();
    scores
}

/// Centres a vector and gives each view an equal share of a length of one.
fn standardize(vector: &[f32], centre: &[f32]) -> Vec<f32> {
    let mut vector: Vec<_> = vector.iter().zip(centre).map(|(value, centre)| value - centre).collect();
    for view in vector.chunks_mut(centre.len().div_ceil(VIEWS).max(1)) {
        let length = (dot(view, view) * VIEWS as f32).sqrt().max(f32::EPSILON);
        view.iter_mut().for_each(|value| *value /= length);
    }
    vector
}

/// The inverse of the vectors' products with [`RIDGE`] on the diagonal. That matrix is positive definite, so
/// Gauss-Jordan elimination needs no pivoting.
fn inverse_gram(vectors: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let mut rows = vec![vec![0.0; vectors.len()]; vectors.len()];
    for (i, left) in vectors.iter().enumerate() {
        for (j, right) in vectors[..=i].iter().enumerate() {
            rows[i][j] = dot(left, right);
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
    fn points(count: usize, signal: f32, seed: u64) -> Vec<(Vec<f32>, usize)> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut point =
            |class| (0..60).map(|at| random.f32() + f32::from(at % 3 == class) * signal).collect();
        (0..count).map(|index| (point(index % 3), index % 3)).collect()
    }

    #[test]
    fn confidence_matches_accuracy_on_new_points() {
        for (signal, expected) in [(0.0, 0.25..0.42), (0.12, 0.65..0.9), (0.6, 0.99..1.01)] {
            let known = points(300, signal, 1);
            let head =
                Head::fit(&known.iter().map(|(point, class)| (&point[..], *class)).collect::<Vec<_>>(), 3);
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
