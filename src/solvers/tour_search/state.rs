//! The current sequence of the search with its defects, and the proposal of edits.
//!
//! A gap is a consecutive pair with no move between its nodes. A 2-opt exchange at a gap moves the
//! gap, so a chain of them, from the opening of a gap to its closing, exchanges any number of links.

use std::collections::VecDeque;

use fastrand::Rng;

use super::evaluator::Evaluator;
use super::sequence::{Edit, Pair, Sequence};
use crate::board::{MoveGraph, Node, SquareSet};
use crate::ground::Ground;
use crate::model::{Ends, Tour};
use crate::search::Instance;

/// The fraction of the proposals that are at a gap, if there is one.
const GAP_PROBABILITY: f32 = 0.9;

/// The quality of a sequence.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub objective: i64,
    /// The total violation of the rules.
    pub violation: i128,
    /// The gaps, and the ends that the tour's keys do not allow.
    pub defect_count: usize,
    /// An estimate of the moves that would bridge all defects.
    pub defect_distance: f64,
}

impl Score {
    pub fn is_feasible(&self) -> bool {
        self.violation == 0 && self.defect_count == 0
    }
}

pub struct TourState<'a> {
    pub sequence: Sequence,
    pub evaluator: Evaluator<'a>,
    pub score: Score,
    /// The number of nodes that edits have moved, as a measure of work.
    pub moved_node_count: u64,
    tour: &'a Tour,
    graph: &'a MoveGraph,
    ground: &'a Ground,
    gaps: Vec<Pair>,
    /// For the first and the last node, each node's distance in moves from an allowed one.
    end_distances: [Vec<u32>; 2],
    /// The Manhattan length of a typical move.
    move_length: f64,
}

impl<'a> TourState<'a> {
    pub fn new(instance: &'a Instance, tour: &'a Tour, evaluator: Evaluator<'a>) -> Self {
        let graph = instance.graph();
        let lengths = tour.moves.iter().map(|it| it.offset.cols.abs() + it.offset.rows.abs());
        Self {
            sequence: Sequence::new(Vec::new(), graph.len(), false),
            evaluator,
            score: Score::default(),
            moved_node_count: 0,
            tour,
            graph,
            ground: &instance.ground,
            gaps: Vec::new(),
            end_distances: [&tour.start, &tour.end].map(|ends| compute_distances(graph, ends)),
            move_length: lengths.max().unwrap_or(1).into(),
        }
    }

    /// Replaces the sequence. `nodes` must be long enough for the tour's `ends` and `visit`.
    pub fn load(&mut self, nodes: Vec<Node>) {
        self.evaluator.set_sequence(&self.sequence, false);
        self.sequence = Sequence::new(nodes, self.graph.len(), self.tour.ends == Ends::Closed);
        self.evaluator.set_sequence(&self.sequence, true);
        let pairs = (0..self.sequence.len()).map(|index| self.sequence.get_pair(index));
        self.gaps = pairs.filter(|&pair| self.evaluator.is_gap(pair)).collect();
        let mut score = self.score_ends(Edit::Rotate { index: 0 });
        for &gap in &self.gaps {
            score.defect_count += 1;
            score.defect_distance += self.get_gap_distance(gap);
        }
        self.score = self.add_rule_score(score);
    }

    /// A random edit that links two neighbors or skips a node, mostly at a defect if there is one.
    pub fn propose_edit(&self, rng: &mut Rng) -> Option<Edit> {
        let sequence = &self.sequence;
        // The edit separates the node at `index` from the next one if `is_forward`, or else from the
        // previous one.
        let (mut index, mut is_forward) = (rng.usize(..sequence.len()), rng.bool());
        if !self.gaps.is_empty() && rng.f32() < GAP_PROBABILITY {
            let [a, b] = self.gaps[rng.usize(..self.gaps.len())];
            let (node, other) = if is_forward { (a, b) } else { (b, a) };
            index = sequence.find_index(node?)?;
            is_forward = sequence.get_pair(index + 1)[1] == other;
        } else if !self.tour.is_cycle() && rng.u8(..4) == 0 {
            if self.tour.ends == Ends::Closed {
                return rng.bool().then_some(Edit::Rotate { index });
            }
            index = if is_forward { sequence.len() - 1 } else { 0 };
        }
        let shift = usize::from(is_forward);
        let edit = if !self.tour.visits_all && rng.u8(..4) == 0 {
            Edit::Remove { index }
        } else {
            let node = *rng.choice(self.graph.successors(sequence.nodes[index]))?;
            match sequence.find_index(node) {
                Some(other) => {
                    Edit::Reverse { start: index.min(other) + shift, end: index.max(other) + shift }
                }
                None => Edit::Insert { index: index + shift, node },
            }
        };
        sequence.is_proper(edit).then_some(edit)
    }

    /// The defects after `edit`, with the present objective and violation.
    pub fn score_defects(&self, edit: Edit) -> Score {
        let (exchange, mut score) = (self.sequence.get_exchange(edit), self.score_ends(edit));
        let kept = self.gaps.iter().filter(|&&gap| !contains_pair(exchange.removed, gap));
        let added = exchange.added.iter().filter(|&&pair| self.evaluator.is_gap(pair));
        for &gap in kept.chain(added) {
            score.defect_count += 1;
            score.defect_distance += self.get_gap_distance(gap);
        }
        self.add_rule_score(score)
    }

    /// Completes the result of [`Self::score_defects`]. [`Self::accept_edit`] or
    /// [`Evaluator::undo`] must follow.
    pub fn score_rules(&mut self, edit: Edit, score: Score) -> Score {
        self.evaluator.apply_edit(&self.sequence, edit);
        self.add_rule_score(score)
    }

    pub fn accept_edit(&mut self, edit: Edit, score: Score) {
        let exchange = self.sequence.get_exchange(edit);
        self.gaps.retain(|&gap| !contains_pair(exchange.removed, gap));
        self.gaps.extend(exchange.added.iter().filter(|&&pair| self.evaluator.is_gap(pair)));
        self.evaluator.commit();
        self.moved_node_count += self.sequence.get_changed_range(edit).len() as u64;
        self.sequence.apply(edit);
        self.score = score;
    }

    fn add_rule_score(&self, score: Score) -> Score {
        let (objective, violation) = (self.evaluator.get_objective(), self.evaluator.violation);
        Score { objective, violation, ..score }
    }

    /// The defects of the two ends after `edit`.
    fn score_ends(&self, edit: Edit) -> Score {
        if self.tour.is_cycle() {
            return Score::default();
        }
        let len = self.sequence.get_new_len(edit);
        let [first, last] = [0, len - 1].map(|position| self.sequence.get_new_node(edit, position));
        let distances = [self.end_distances[0][first], self.end_distances[1][last]];
        let is_wrongly_closed =
            self.tour.ends == Ends::Open && len > 2 && self.graph.has_move(last, first);
        Score {
            defect_count: distances.iter().filter(|&&distance| distance > 0).count()
                + usize::from(is_wrongly_closed),
            defect_distance: distances.into_iter().map(f64::from).sum(),
            ..Score::default()
        }
    }

    fn get_gap_distance(&self, gap: Pair) -> f64 {
        let [Some(a), Some(b)] = gap else { return 0.0 };
        let offset = self.ground.get_offset_between(self.graph.square(a), self.graph.square(b));
        f64::from(offset.cols.abs() + offset.rows.abs()) / self.move_length
    }
}

fn contains_pair(pairs: [Pair; 2], [a, b]: Pair) -> bool {
    pairs.contains(&[a, b]) || pairs.contains(&[b, a])
}

/// The distance in moves from each node to the nearest of `targets`, or the node count if none.
fn compute_distances(graph: &MoveGraph, targets: &SquareSet) -> Vec<u32> {
    let unreached = graph.len() as u32;
    let mut distances = vec![unreached; graph.len()];
    let nodes = graph.nodes().filter(|&node| targets.contains(graph.square(node)));
    let mut queue: VecDeque<(Node, u32)> = nodes.map(|node| (node, 0)).collect();
    while let Some((node, distance)) = queue.pop_front() {
        if distances[node] == unreached {
            distances[node] = distance;
            queue.extend(graph.successors(node).iter().map(|&next| (next, distance + 1)));
        }
    }
    distances
}
