//! Weights, and the transition tables of the small automata that make up a tour's state.

use std::ops::{Add, Sub};

/// What a choice adds to the objective and to the statistic.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weight {
    pub objective: i64,
    pub statistic: i64,
}

impl Weight {
    pub fn max_componentwise(self, other: Self) -> Self {
        let objective = self.objective.max(other.objective);
        Self { objective, statistic: self.statistic.max(other.statistic) }
    }
}

impl Add for Weight {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let objective = self.objective + other.objective;
        Self { objective, statistic: self.statistic + other.statistic }
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let objective = self.objective - other.objective;
        Self { objective, statistic: self.statistic - other.statistic }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transition {
    pub target: usize,
    pub weight: Weight,
}

/// For each state and each input, the transition if there is one.
pub type TransitionTable = Vec<Vec<Option<Transition>>>;
