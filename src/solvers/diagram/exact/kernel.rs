//! The inner loops, which are the only code that is compiled once for each type of automaton.

use super::format::{Degrees, Format, Node};
use super::layer::LayerWriter;
use super::table::NodeTable;
use crate::model::Placement;
use crate::solvers::diagram::automaton::{Automaton, Grading, StepSummary};
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// How the nodes before one step are expanded.
#[derive(Clone, Copy)]
pub struct Expansion {
    pub step: usize,
    pub format: Format,
    pub is_canonicalized: bool,
    /// A node whose paths cannot reach this weight is skipped.
    pub min_objective: Option<i64>,
}

pub struct Transition<'a> {
    pub target: &'a [u64],
    pub weight: i64,
    pub label: u64,
}

/// An [`Automaton`] whose states are words, as a trait object.
pub trait Kernel: Sync {
    /// The number of words of a state.
    fn get_state_length(&self) -> usize;

    fn get_step_count(&self) -> usize;

    /// An upper bound on the weight of all accepted paths.
    fn get_root_bound(&self) -> i64;

    fn get_path_grading(&self) -> Grading;

    fn get_label_degree(&self, step: usize, label: u64) -> i64;

    fn get_summary(&self, step: usize) -> Option<&StepSummary>;

    fn accepts_state(&self, state: &[u64]) -> bool;

    fn decode_path(&self, labels: &[u64], stop: &Stop) -> Result<Placement>;

    fn for_each_transition(&self, step: usize, state: &[u64], visit: &mut dyn FnMut(Transition));

    /// Inserts the nodes in `words` into `table`.
    fn merge_nodes(&self, format: Format, words: &[u64], table: &mut NodeTable);

    /// Inserts the successors of the nodes in `words` into `table`, and returns their number.
    fn expand_into_table(
        &self,
        expansion: Expansion,
        words: &[u64],
        table: &mut NodeTable,
    ) -> usize;

    /// Pushes the successors of the nodes in `words` to `writer`, and returns their number.
    fn expand_into_layer(
        &self,
        expansion: Expansion,
        words: &[u64],
        writer: &mut LayerWriter,
    ) -> usize;
}

impl<const WORDS: usize, A: Automaton<State = [u64; WORDS]>> Kernel for A {
    fn get_state_length(&self) -> usize {
        WORDS
    }

    fn get_step_count(&self) -> usize {
        self.step_count()
    }

    fn get_root_bound(&self) -> i64 {
        if self.step_count() == 0 { 0 } else { self.get_upper_bound(0, &[0; WORDS]) }
    }

    fn get_path_grading(&self) -> Grading {
        self.get_grading()
    }

    fn get_label_degree(&self, step: usize, label: u64) -> i64 {
        self.get_degree(step, label)
    }

    fn get_summary(&self, step: usize) -> Option<&StepSummary> {
        self.get_step_summary(step)
    }

    fn accepts_state(&self, state: &[u64]) -> bool {
        self.is_accepting(as_state(state))
    }

    fn decode_path(&self, labels: &[u64], stop: &Stop) -> Result<Placement> {
        self.decode_labels(labels, stop)
    }

    fn for_each_transition(&self, step: usize, state: &[u64], visit: &mut dyn FnMut(Transition)) {
        self.for_each_successor(step, as_state(state), |target, weight, label| {
            visit(Transition { target: &target, weight, label });
        });
    }

    fn merge_nodes(&self, format: Format, words: &[u64], table: &mut NodeTable) {
        specialize_format::<WORDS, _>(
            format,
            #[inline(always)]
            |format| {
                for node in format.read_nodes(words) {
                    table.insert(format, node);
                }
            },
        );
    }

    fn expand_into_table(
        &self,
        expansion: Expansion,
        words: &[u64],
        table: &mut NodeTable,
    ) -> usize {
        expand_nodes(
            self,
            expansion,
            words,
            #[inline(always)]
            |format, node| table.insert(format, node),
        )
    }

    fn expand_into_layer(
        &self,
        expansion: Expansion,
        words: &[u64],
        writer: &mut LayerWriter,
    ) -> usize {
        expand_nodes(
            self,
            expansion,
            words,
            #[inline(always)]
            |format, node| writer.push::<WORDS>(format, node),
        )
    }
}

#[inline(always)]
fn as_state<const WORDS: usize>(words: &[u64]) -> &[u64; WORDS] {
    words.try_into().expect("the format has the automaton's state length")
}

/// Calls `run` with `format`, such that the length of a state is a constant, and so is all of the
/// most common format.
#[inline(always)]
fn specialize_format<const WORDS: usize, T>(format: Format, mut run: impl FnMut(Format) -> T) -> T {
    if format == Format::new_scalar(WORDS) {
        run(Format::new_scalar(WORDS))
    } else {
        run(Format { state_length: WORDS, ..format })
    }
}

/// Calls `emit` with each successor of the nodes in `words`, and returns their number.
#[inline(always)]
fn expand_nodes<const WORDS: usize>(
    automaton: &impl Automaton<State = [u64; WORDS]>,
    expansion: Expansion,
    words: &[u64],
    mut emit: impl FnMut(Format, Node),
) -> usize {
    let Expansion { step, format, is_canonicalized, min_objective } = expansion;
    let mut successor_count = 0;
    specialize_format::<WORDS, _>(
        format,
        #[inline(always)]
        |format| {
            for node in format.read_nodes(words) {
                let state = as_state(node.state);
                if let Some(min_objective) = min_objective
                    && node.objective.saturating_add(automaton.get_upper_bound(step, state))
                        < min_objective
                {
                    continue;
                }
                automaton.for_each_successor(
                    step,
                    state,
                    #[inline(always)]
                    |mut target, weight, label| {
                        if is_canonicalized {
                            target = automaton.canonicalize(step, target);
                        }
                        let is_graded = format.degrees != Degrees::Absent;
                        let degree = if is_graded { automaton.get_degree(step, label) } else { 0 };
                        if let Some(successor) = format.extend_paths(node, &target, weight, degree)
                        {
                            emit(format, successor);
                            successor_count += 1;
                        }
                    },
                );
            }
        },
    );
    successor_count
}
