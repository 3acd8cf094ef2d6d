//! What the user asks of a back end.

use crate::{Source, Unsupported};

/// The values of `-mtriple`, `-mcpu` and `-mattr`.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub triple: String,
    pub cpu: String,
    /// Such as `+avx2,-fma`.
    pub features: String,
}

impl Request {
    /// The processor and the features for one function. Its attributes take the place of the flags.
    pub fn for_function<'a>(&'a self, source: Source<'a>) -> (&'a str, &'a str) {
        let attributes = source.attributes();
        (
            attributes.string("target-cpu").unwrap_or(&self.cpu),
            attributes.string("target-features").unwrap_or(&self.features),
        )
    }
}

/// Gives `apply` the name of each feature in a list such as `+a,-b`, and whether it is on. `None` refuses it.
pub fn apply_features(list: &str, mut apply: impl FnMut(&str, bool) -> Option<()>) -> Result<(), RequestError> {
    list.split(',').filter(|feature| !feature.is_empty()).try_for_each(|feature| {
        apply(feature.trim_start_matches(['+', '-']), !feature.starts_with('-'))
            .ok_or_else(|| RequestError::Feature(feature.into()))
    })
}

/// Finds `cpu`, or else `generic`, among rows that start with names, and gives the features of its row.
pub fn features_of<'a>(cpu: &str, processors: &[(&str, &'a str)]) -> Result<&'a str, RequestError> {
    let name = if cpu.is_empty() { "generic" } else { cpu };
    let row = processors.iter().find(|(names, _)| names.split_whitespace().any(|known| known == name));
    row.map(|row| row.1).ok_or_else(|| RequestError::Processor(cpu.into()))
}

/// The part of a [`Request`] that a back end does not support.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    #[error("the triple '{0}'")]
    Triple(String),
    #[error("the processor '{0}'")]
    Processor(String),
    #[error("the feature '{0}'")]
    Feature(String),
}

impl From<RequestError> for Unsupported {
    fn from(error: RequestError) -> Unsupported {
        Unsupported(error.to_string())
    }
}
