use serde::{Serialize, de::DeserializeOwned};

/// A question that the module answers.
pub trait Call: Serialize + DeserializeOwned {
    /// The name that a host sends. Released names never change.
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned;
}
