//! The search tree of a numbered tour of all cells. Each decision gives one cell one step number,
//! in any order: it branches on the step with the fewest cells, or the cell with the fewest steps.

use std::sync::Arc;

use fastrand::Rng;

use super::dfs::Tree;
use super::domains::{Bound, Domains};
use super::expression::Term;
use super::propagator::Propagator;
use super::step_set::StepSet;
use super::tour_config::TourConfig;
use crate::board::{Node, Square};
use crate::model::{Ends, Placement};
use crate::search::{Assumption, Atom};

/// A randomized search multiplies each degree by a factor from this to twice this.
const DEGREE_SCALE: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub struct StepDecision {
    node: Node,
    step: i64,
}

#[derive(Clone, Copy)]
enum Variable {
    Step(i64),
    Node { node: Node, is_descending: bool },
}

#[derive(Clone)]
pub struct StepTree<const W: usize> {
    config: Arc<TourConfig>,
    pub propagator: Arc<Propagator<W>>,
    pub domains: Domains<W>,
    /// If present, it perturbs the order of values.
    pub rng: Option<Rng>,
    cutoff: Option<i64>,
    /// The nodes whose step numbers are in the objective, if they are few, each with its coefficient.
    objective_nodes: Vec<(Node, i64)>,
}

impl<const W: usize> StepTree<W> {
    /// Requires step sets in `domains`.
    pub fn new(config: TourConfig, propagator: Propagator<W>, domains: Domains<W>) -> Self {
        Self {
            objective_nodes: list_objective_nodes(&config, &propagator, &domains),
            config: Arc::new(config),
            propagator: Arc::new(propagator),
            domains,
            rng: None,
            cutoff: None,
        }
    }

    fn get_steps(&self, node: Node) -> StepSet<W> {
        self.domains.step_sets[self.config.get_cell(node)]
    }

    /// The unassigned variable with the smallest domain. Ties prefer steps, and then the first. The
    /// nodes of the objective come before all others.
    fn select_variable(&self) -> Option<Variable> {
        let objective_nodes =
            self.objective_nodes.iter().filter(|it| self.get_steps(it.0).len() > 1);
        if let Some(&(node, coefficient)) =
            objective_nodes.min_by_key(|it| self.get_steps(it.0).len())
        {
            return Some(Variable::Node { node, is_descending: coefficient > 0 });
        }
        let unassigned = self.config.graph.nodes().filter(|&node| self.get_steps(node).len() > 1);
        let mut node_counts = vec![0; self.config.graph.len() + 1];
        for step in unassigned.clone().flat_map(|node| self.get_steps(node).iter()) {
            node_counts[step as usize] += 1;
        }
        let steps = (0..).zip(node_counts).filter(|&(_, count)| count > 0);
        let variables =
            steps.map(|(step, count)| (Variable::Step(step), count)).chain(unassigned.map(
                |node| (Variable::Node { node, is_descending: false }, self.get_steps(node).len()),
            ));
        variables.min_by_key(|&(_, size)| size).map(|(variable, _)| variable)
    }

    /// Warnsdorff's rule: the cell with the fewest links comes first.
    fn get_sort_key(&mut self, StepDecision { node, .. }: StepDecision) -> (i32, i64) {
        let degree = self.domains.get_links().degrees[self.config.get_cell(node)].possible;
        let noise = self.rng.as_mut().map_or(0, |rng| rng.u32(..DEGREE_SCALE));
        self.config.get_sort_key(node, degree * (DEGREE_SCALE + noise))
    }

    /// Whether the tour must be open, but its assigned ends are one move apart.
    fn has_forbidden_closing_move(&self) -> bool {
        let TourConfig { tour, graph, .. } = &*self.config;
        let find_node = |step: usize| {
            graph.nodes().find(|&node| {
                let bounds = self.domains.steps[self.config.get_cell(node)];
                (bounds.min, bounds.max) == (step as i64, step as i64)
            })
        };
        tour.ends == Ends::Open
            && find_node(graph.len()).zip(find_node(1)).is_some_and(|(a, b)| graph.has_move(a, b))
    }
}

/// The nodes that are certain to add their step numbers to the objective, unless they are so many
/// that branching on them first would lose the propagation along the path.
fn list_objective_nodes<const W: usize>(
    config: &TourConfig,
    propagator: &Propagator<W>,
    domains: &Domains<W>,
) -> Vec<(Node, i64)> {
    let mut nodes = Vec::new();
    for (term, coefficient) in propagator.objective.iter().flat_map(|sum| &sum.terms) {
        if let Term::Steps(set) = term {
            let cells = set.get_bound(domains, Bound::Lower);
            let members =
                config.graph.nodes().filter(|&node| cells.contains(config.get_cell(node)));
            nodes.extend(members.map(|node| (node, *coefficient)));
        }
    }
    if 4 * nodes.len() <= config.graph.len() { nodes } else { Vec::new() }
}

impl<const W: usize> Tree for StepTree<W> {
    type Decision = StepDecision;

    fn append_decisions(&mut self, decisions: &mut Vec<StepDecision>) {
        let start = decisions.len();
        match self.select_variable() {
            Some(Variable::Node { node, is_descending }) => {
                decisions
                    .extend(self.get_steps(node).iter().map(|step| StepDecision { node, step }));
                if is_descending {
                    decisions[start..].reverse();
                }
            }
            Some(Variable::Step(step)) => {
                let nodes = self.config.graph.nodes();
                let candidates = nodes.filter(|&node| self.get_steps(node).contains(step));
                decisions.extend(candidates.map(|node| StepDecision { node, step }));
            }
            None => {}
        }
        decisions[start..].sort_by_cached_key(|&decision| self.get_sort_key(decision));
    }

    fn push_decision(&mut self, StepDecision { node, step }: StepDecision) -> bool {
        self.domains.push_level();
        self.domains
            .restrict_step(self.config.get_cell(node), step, step)
            .and_then(|()| self.propagator.propagate(&mut self.domains, self.cutoff))
            .is_ok()
            && !self.has_forbidden_closing_move()
    }

    fn pop_decision(&mut self) {
        self.domains.pop_level();
    }

    fn get_solution(&self) -> Option<Placement> {
        let TourConfig { graph, .. } = &*self.config;
        let is_assigned = |cell| self.domains.has_assigned_step(cell);
        if !self.domains.board.cells().all(is_assigned) || self.has_forbidden_closing_move() {
            return None;
        }
        let mut path = vec![graph.square(0); graph.len()];
        for node in graph.nodes() {
            let step = self.domains.steps[self.config.get_cell(node)].min;
            path[step as usize - 1] = graph.square(node);
        }
        Some(vec![path])
    }

    fn set_cutoff(&mut self, cutoff: Option<i64>) {
        self.cutoff = cutoff;
    }

    fn get_trail_bytes(&self) -> usize {
        self.domains.get_trail_bytes()
    }

    /// This tree treats a tour as a placement with one kind of piece for each step number.
    fn to_assumption(&self, _: Option<StepDecision>, decision: StepDecision) -> Assumption {
        Assumption::piece(self.config.graph.square(decision.node), decision.step as usize, true)
    }

    fn to_decision(&self, assumption: Assumption) -> StepDecision {
        let Atom::Occupied(square, step) = assumption.atom else {
            unreachable!("each assumption gives a square a step number")
        };
        StepDecision { node: self.config.graph.node(square), step: step.into() }
    }

    fn get_placed_piece(&self, decision: StepDecision) -> Option<(Square, usize)> {
        Some((self.config.graph.square(decision.node), 0))
    }
}
