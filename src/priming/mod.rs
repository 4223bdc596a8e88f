//! What an agent is given before its first task: the rules, the prompt and graphify's report.

pub mod graphify;
pub mod prompt;
pub mod rules;
pub mod settings;
