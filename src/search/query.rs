//! What a portfolio is asked.

use crate::util::error::{Error, Result};

/// With an objective, `optimum` is its proven optimal value, and only solutions that reach it count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Optimize,
    Enumerate {
        optimum: Option<i64>,
    },
    Count {
        optimum: Option<i64>,
    },
    /// Draws `count` solutions, uniformly and independently.
    Sample {
        optimum: Option<i64>,
        count: usize,
    },
}

impl Query {
    pub fn is_count(self) -> bool {
        matches!(self, Self::Count { .. })
    }

    /// Fails unless this is [`Self::Optimize`], for an `engine` that answers no other query.
    pub fn require_optimize(self, engine: &str) -> Result<()> {
        if self == Self::Optimize {
            return Ok(());
        }
        Err(Error::unsupported(format!("the {engine} engine cannot enumerate all solutions")))
    }
}
