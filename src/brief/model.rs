//! The fitted weights that turn signals into scores. A score is the logarithm of a chance, give or take
//! a constant.
//!
//! `scripts/bench/brief_fit.py` writes `weights.json`, and must be run again when a signal changes.

use std::sync::LazyLock;

use serde::Deserialize;

pub static MODEL: LazyLock<Model> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).expect("weights.json is malformed"));

#[derive(Deserialize)]
pub struct Model {
    /// Picks the files whose definitions are looked at.
    pub file: Linear,
    /// Picks the definitions that the network gets.
    pub unit: Linear,
    /// Picks the parts of a long definition.
    pub stretch: Linear,
    /// The network has one hidden layer: each neuron's weights, its bias and its weight in the score.
    neurons: Vec<(Linear, f32, f32)>,
    /// The signals also count directly.
    direct: Linear,
}

#[derive(Deserialize)]
pub struct Linear(Vec<f32>);

impl Linear {
    pub fn score(&self, signals: &[f32]) -> f32 {
        self.0.iter().zip(signals).map(|(weight, signal)| weight * signal).sum()
    }
}

impl Model {
    pub fn score(&self, signals: &[f32]) -> f32 {
        let hidden =
            self.neurons.iter().map(|(inputs, bias, out)| (inputs.score(signals) + bias).max(0.0) * out);
        self.direct.score(signals) + hidden.sum::<f32>()
    }
}

pub fn flag(is_so: bool) -> f32 {
    f32::from(u8::from(is_so))
}
