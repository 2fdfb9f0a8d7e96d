//! Optimizes a tour by a restricted decision diagram, whose width grows until no node that it drops
//! can improve on the incumbent.

use crate::search::{Outcome, SearchContext};
use crate::solvers::diagram::automata::tours::{
    CompletionBound, Relaxation, TourAutomaton, TourTables,
};
use crate::solvers::diagram::automaton::Automaton;
use crate::solvers::diagram::layers::{Layer, LayerBuilder, Merge, Node};
use crate::util::cancellation::Work;
use crate::util::error::Result;
use crate::util::memory;

const INITIAL_WIDTH: usize = 128;
const WIDTH_GROWTH: usize = 8;
const MAX_WIDTH_GROWTH: usize = 512;
/// The factor by which a large layer is expected to exceed the previous one at most.
const MAX_LAYER_GROWTH: usize = 3;
/// The work on the multipliers before a pass, for each node that the pass can have.
const DUAL_WORK_PER_NODE: Work = 100;
/// The estimated work to evaluate the bounds of the successors of one node.
const BOUND_WORK_PER_NODE: Work = 100;

/// The last transition of a path.
#[derive(Clone, Copy)]
struct BackPointer {
    /// The index of the path's prefix in the previous layer.
    parent: u32,
    /// The low half of the label, which suffices to decode it.
    label: u32,
}

/// The best path to a state.
#[derive(Clone, Copy)]
struct Path {
    objective: i64,
    /// A fixed-point upper bound on the objective of all completions.
    bound: i64,
    last: BackPointer,
}

impl Merge for Path {
    fn merge(&mut self, other: &Self) {
        if other.objective > self.objective {
            *self = *other;
        }
    }
}

pub fn optimize_tour<const WORDS: usize>(
    tables: &TourTables,
    context: &SearchContext,
) -> Result<Outcome> {
    let relaxation = Relaxation::new(&tables.layout);
    let (mut width, estimated_width) = (INITIAL_WIDTH, tables.estimated_width.exp2() as usize);
    loop {
        let node_count = estimated_width.min(width).saturating_mul(tables.step_count());
        let work = (node_count as Work).saturating_mul(DUAL_WORK_PER_NODE);
        let bound = relaxation.compute_bound(work, &context.stop)?;
        let automaton = TourAutomaton::<WORDS> { tables, bound: Some(&bound) };
        let dropped_bound = search_beam(&automaton, &bound, width, context)?;
        let cutoff = context.bounds().get_cutoff();
        match dropped_bound {
            Some(upper_bound) if cutoff <= Some(upper_bound) => {
                context.submit_bound(upper_bound)?
            }
            _ => return Ok(Outcome::none_reaching(cutoff)),
        }
        // Passes that are nearly as wide as the whole diagram would only repeat its work.
        let final_width = width.saturating_mul(MAX_WIDTH_GROWTH);
        width = if final_width >= estimated_width { final_width } else { width * WIDTH_GROWTH };
    }
}

/// Submits the best solution that beats the incumbent within `width` nodes a layer. Returns the
/// highest bound of a node that was dropped for lack of width.
fn search_beam<const WORDS: usize>(
    automaton: &TourAutomaton<WORDS>,
    bound: &CompletionBound,
    width: usize,
    context: &SearchContext,
) -> Result<Option<i64>> {
    let objective = context.ground().objective.clone().unwrap_or_default();
    let (constant, (min_objective, _)) =
        (objective.constant, context.ground().get_range(&objective)?);
    let mut layer = Layer::new_root(Path {
        objective: 0,
        bound: i64::MAX,
        last: BackPointer { parent: 0, label: 0 },
    });
    let mut builder = LayerBuilder::new(context);
    let (mut history, mut dropped_bound) = (Vec::<Box<[BackPointer]>>::new(), None);
    let mut history_bytes = 0;
    for step in 0..automaton.step_count() {
        context.stop.poll(layer.node_count() as Work * BOUND_WORK_PER_NODE)?;
        let _reservation = builder.reserve_memory(layer.node_count())?;
        let cutoff = context.bounds().get_cutoff().unwrap_or(min_objective);
        let min_bound = (cutoff - constant) * CompletionBound::SCALE;
        // A node's own bound ranks it for truncation. Far from the width, it is cheaper to let the
        // successors inherit a bound, and to renew it after merging, at every second step.
        let is_ranked = layer.node_count() > width / MAX_LAYER_GROWTH;
        let get_bound = |objective: i64, step: usize, state: &[u64; WORDS]| {
            objective * CompletionBound::SCALE + bound.evaluate(step, state)
        };
        builder.advance_layer(&mut layer, |Node { state, value: path }, successors| {
            let is_renewed = !is_ranked && step.is_multiple_of(2);
            let inherited =
                if is_renewed { get_bound(path.objective, step, state) } else { path.bound };
            if inherited < min_bound {
                return;
            }
            automaton.for_each_successor(step, state, |state, weight, label| {
                let objective = path.objective + weight;
                let bound =
                    if is_ranked { get_bound(objective, step + 1, &state) } else { inherited };
                if bound >= min_bound {
                    let last = BackPointer { label: label as u32, ..path.last };
                    successors.push(state, Path { objective, bound, last });
                }
            });
        })?;
        if step + 1 == automaton.step_count() {
            layer.retain(|node| automaton.is_accepting(&node.state));
        } else {
            dropped_bound = dropped_bound.max(layer.truncate(width, |path| path.bound));
        }
        // Asking for the whole history again leaves half of the memory to the other workers.
        history_bytes += layer.node_count() * size_of::<BackPointer>();
        memory::check_available(history_bytes)?;
        let take_pointer = |(index, path): (u32, &mut Path)| {
            std::mem::replace(&mut path.last, BackPointer { parent: index, label: 0 })
        };
        history.push((0..).zip(layer.values_mut()).map(take_pointer).collect());
    }

    if let Some(best) = layer.iter().map(|node| node.value).max_by_key(|path| path.objective) {
        let (mut index, mut labels) = (best.last.parent, vec![0; history.len()]);
        for (pointers, label) in history.iter().zip(&mut labels).rev() {
            let pointer = pointers[index as usize];
            (index, *label) = (pointer.parent, pointer.label.into());
        }
        let placement = automaton.decode_labels(&labels, &context.stop)?;
        context.verify_enumerated(&placement, Some(constant + best.objective))?;
        context.submit_solution(placement)?;
    }
    Ok(dropped_bound.map(|bound| constant + bound.div_euclid(CompletionBound::SCALE)))
}
