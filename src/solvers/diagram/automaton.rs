//! What defines a decision diagram: an automaton, and its states.

use crate::model::Placement;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

const HASH_MULTIPLIER: u64 = 0xbf58_476d_1ce4_e5b9;

pub trait State: Copy + Ord + Send + Sync {
    const INITIAL: Self;

    /// The split into shards depends on this hash, so it is platform-independent.
    fn compute_hash(&self) -> u64;
}

impl<const WORDS: usize> State for [u64; WORDS] {
    const INITIAL: Self = [0; WORDS];

    #[inline(always)]
    fn compute_hash(&self) -> u64 {
        hash_words(self)
    }
}

impl<const WORDS: usize> State for [u32; WORDS] {
    const INITIAL: Self = [0; WORDS];

    #[inline(always)]
    fn compute_hash(&self) -> u64 {
        const { assert!(WORDS.is_multiple_of(4)) };
        let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        let mut hash = 0;
        for &[a, b, c, d] in self.as_chunks().0 {
            hash = mix_pair(hash, join(a, b), join(c, d));
        }
        hash.wrapping_mul(HASH_MULTIPLIER)
    }
}

#[inline(always)]
pub fn hash_words(mut words: &[u64]) -> u64 {
    let mut hash = 0;
    while let [first, second, remaining @ ..] = words {
        (hash, words) = (mix_pair(hash, *first, *second), remaining);
    }
    if let [last] = *words {
        hash = mix_pair(hash, last, 0);
    }
    hash.wrapping_mul(HASH_MULTIPLIER)
}

#[inline(always)]
fn mix_pair(hash: u64, first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ hash ^ 0x243f_6a88_85a3_08d3)
        * u128::from(second ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

/// The meaning of a path's degree, which is the sum of the degrees of its transitions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grading {
    /// The statistic of the count without its constant, if there is a statistic.
    Statistic,
    /// The same, less `offset`. Degrees are small and not negative, and each step has a summary.
    DenseStatistic { offset: i64 },
    /// A path is accepted only if its degree is from `lower` to `upper`. There is neither a
    /// statistic nor an objective. Degrees are not negative, and each step has a summary.
    Total { lower: usize, upper: usize },
}

/// What holds for all transitions of one step.
pub struct StepSummary {
    /// The bits of the state that are in use before the step.
    pub live_bits: Vec<u64>,
    /// The bits of the state that a transition may change.
    pub changed_bits: Vec<u64>,
    /// The maximum number of transitions from one state.
    pub max_branching: usize,
    /// The maximum degree of a transition, unless the grading is [`Grading::Statistic`].
    pub max_degree: usize,
}

/// An automaton that reads a few squares per step. A state determines the set of its completions.
pub trait Automaton: Send + Sync {
    type State: State;

    fn step_count(&self) -> usize;

    /// Calls `visit` with the successor state, the objective coefficient and the label of each
    /// transition from `state` at `step`.
    fn for_each_successor(
        &self,
        step: usize,
        state: &Self::State,
        visit: impl FnMut(Self::State, i64, u64),
    );

    /// Whether `state` is a solution after the last step.
    fn is_accepting(&self, _state: &Self::State) -> bool {
        true
    }

    /// Returns the representative of the states after `step` that are symmetric to `state`.
    fn canonicalize(&self, _step: usize, state: Self::State) -> Self::State {
        state
    }

    /// Returns an upper bound on the weight of the completions of `state` from `step` to the end.
    fn get_upper_bound(&self, _step: usize, _state: &Self::State) -> i64 {
        i64::MAX
    }

    fn get_grading(&self) -> Grading {
        Grading::Statistic
    }

    /// Returns the degree of the transitions with `label` at `step`. See [`Grading`].
    fn get_degree(&self, _step: usize, _label: u64) -> i64 {
        0
    }

    /// An automaton that returns summaries must not canonicalize.
    fn get_step_summary(&self, _step: usize) -> Option<&StepSummary> {
        None
    }

    /// Returns a solution that has one of `labels` at each step.
    fn decode_labels(&self, labels: &[u64], stop: &Stop) -> Result<Placement>;
}

/// An automaton for placements that reads the cells in row-major order, and may skip holes. The
/// label 0 means that the cell is vacant. Every state after the last step is accepting.
pub trait CellAutomaton: Automaton {
    fn get_cell(&self, step: usize) -> usize;

    fn max_label(&self) -> u64;
}
