//! Lowers the ground form of a tour, and those of its keys that are rules, to a circuit.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::circuit::{Circuit, GateId, WeightedGate};
use super::graph::{Port, PortPair};
use crate::board::{Move, MoveGraph, Symmetry};
use crate::ground::{Constraint, ConstraintId, Ground, Set, SetId, Sum, Term};
use crate::model::{Ends, Tour};

/// The maximum range of a sum. It leaves room for the fixed-point arithmetic of the bound.
const MAX_SUM_RANGE: u64 = 1 << 36;

/// Each method returns `None` if its argument is unsupported or too large.
pub struct Lowering<'a, 'graph> {
    ground: &'a Ground,
    circuit: &'a mut Circuit<'graph>,
    members: FxHashMap<(SetId, usize), GateId>,
    constraints: FxHashMap<ConstraintId, GateId>,
}

impl<'a, 'graph> Lowering<'a, 'graph> {
    pub fn new(ground: &'a Ground, circuit: &'a mut Circuit<'graph>) -> Self {
        Self { ground, circuit, members: FxHashMap::default(), constraints: FxHashMap::default() }
    }

    /// Returns the conjuncts of all rules.
    pub fn lower_rules(&mut self, tour: &Tour, moves: &MoveGraph) -> Option<Vec<GateId>> {
        let mut rules = Vec::new();
        for &rule in &self.ground.rules {
            rules.push(self.lower_constraint(rule)?);
        }
        match tour.ends {
            Ends::Closed if tour.numbered => rules.push(self.require_one_closing_link()),
            Ends::Open => rules.extend(self.forbid_closing_moves(tour, moves)),
            _ => {}
        }
        if let Some(symmetry) = tour.symmetry {
            rules.extend(self.require_symmetry(symmetry));
        }
        let mut conjuncts = Vec::new();
        rules.into_iter().for_each(|rule| self.circuit.split_conjunction(rule, &mut conjuncts));
        Some(conjuncts)
    }

    /// Returns the terms of `sum`, without its constant.
    pub fn lower_sum(&mut self, sum: &Sum) -> Option<Vec<WeightedGate>> {
        let (lower, upper) = self.ground.get_range(sum).ok()?;
        if upper.abs_diff(lower) > MAX_SUM_RANGE {
            return None;
        }
        let mut terms = Vec::new();
        for &(term, weight) in sum.terms.iter().filter(|&&(_, weight)| weight != 0) {
            let gates = match term {
                Term::Count(set) => self.lower_members(set)?,
                Term::Indicator(constraint) => vec![self.lower_constraint(constraint)?],
                Term::Steps(_) => return None,
            };
            terms.extend(gates.into_iter().map(|gate| (gate, weight)));
        }
        Some(terms)
    }

    fn lower_constraint(&mut self, constraint: ConstraintId) -> Option<GateId> {
        if let Some(&gate) = self.constraints.get(&constraint) {
            return Some(gate);
        }
        let gate = match &self.ground[constraint] {
            Constraint::Empty(set) => {
                let members = self.lower_members(*set)?;
                let has_member = self.circuit.make_any(members);
                self.circuit.make_not(has_member)
            }
            Constraint::Linear { sum, lower, upper } => {
                let terms = self.lower_sum(sum)?;
                self.circuit.make_linear(&terms, *lower, *upper)
            }
            Constraint::Not(inner) => {
                let inner = self.lower_constraint(*inner)?;
                self.circuit.make_not(inner)
            }
            Constraint::All(operands) => {
                let gates = operands.iter().map(|&operand| self.lower_constraint(operand));
                let gates: Vec<GateId> = gates.collect::<Option<_>>()?;
                self.circuit.make_all(gates)
            }
            Constraint::Connected(..) => return None,
        };
        self.constraints.insert(constraint, gate);
        Some(gate)
    }

    /// Returns a gate for each square that can be in `set`.
    fn lower_members(&mut self, set: SetId) -> Option<Vec<GateId>> {
        let (graph, support) = (self.circuit.graph, self.ground.support(set));
        let steps = support.iter(&graph.board).filter_map(|square| graph.get_step(square));
        steps.map(|step| self.lower_member(set, step)).collect()
    }

    fn lower_member(&mut self, set: SetId, step: usize) -> Option<GateId> {
        self.circuit.charge_work(1)?;
        if let Some(&gate) = self.members.get(&(set, step)) {
            return Some(gate);
        }
        let graph = self.circuit.graph;
        let (board, square) = (&graph.board, graph.squares[step]);
        let gate = match &self.ground[set] {
            Set::Filter(filter) if !filter.squares.contains(square) => GateId::FALSE,
            Set::Filter(filter) => self.circuit.make_local(step, |ports| match ports {
                Some(_) => filter.domain.contains(0),
                None => filter.domain.has_vacant(),
            }),
            Set::Not(inner) => {
                let inner = self.lower_member(*inner, step)?;
                self.circuit.make_not(inner)
            }
            Set::Intersection(operands) => {
                let gates = operands.iter().map(|&operand| self.lower_member(operand, step));
                let gates: Vec<GateId> = gates.collect::<Option<_>>()?;
                self.circuit.make_all(gates)
            }
            Set::Transformed(inner, transform) => match transform.inverse().apply(square, board) {
                Some(preimage) => self.lower_member(*inner, graph.get_step(preimage)?)?,
                None => GateId::FALSE,
            },
            Set::When(guard, inner) => {
                let gates = [self.lower_constraint(*guard)?, self.lower_member(*inner, step)?];
                self.circuit.make_all(gates)
            }
            Set::Neighbors(sources, moves) => {
                let reversed = moves.iter().map(Move::reversed);
                let origins =
                    reversed.flat_map(|piece_move| board.destinations(square, piece_move));
                let gates =
                    origins.map(|origin| self.lower_member(*sources, graph.get_step(origin)?));
                let gates: Vec<GateId> = gates.collect::<Option<_>>()?;
                self.circuit.make_any(gates)
            }
            Set::Linked(offset) => {
                let other = board.neighbor(square, *offset).and_then(|other| graph.get_step(other));
                self.circuit.make_linked(Some(step), other)
            }
            Set::Attacked(_) | Set::Attackers(_) | Set::Reachable { .. } | Set::AtStep(_) => {
                return None;
            }
        };
        self.members.insert((set, step), gate);
        Some(gate)
    }

    fn make_port_test(&mut self, step: usize, is_match: impl Fn(Port) -> bool) -> GateId {
        self.circuit.make_local(step, |ports: &PortPair| {
            ports.is_some_and(|ports| ports.into_iter().any(&is_match))
        })
    }

    fn require_one_closing_link(&mut self) -> GateId {
        let links = self.circuit.graph.links.iter().enumerate().filter(|(_, link)| link.is_closing);
        let terms = links
            .map(|(index, link)| {
                (self.make_port_test(link.ends[0], |port| port == Port::Link(index)), 1)
            })
            .collect_vec();
        self.circuit.make_linear(&terms, 1, 1)
    }

    /// No move leads from the last square to the first, unless the path has only those two. Each
    /// gate covers the moves between one square and the later ones.
    fn forbid_closing_moves(&mut self, tour: &Tour, moves: &MoveGraph) -> Vec<GateId> {
        let graph = self.circuit.graph;
        let is_reversible = tour.moves.are_reversible();
        let may_have_two_squares = !tour.visits_all || graph.squares.len() == 2;
        let mut violations = vec![Vec::new(); graph.squares.len()];
        for [first, last] in graph.iter_pairs().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let [from, to] = [last, first].map(|step| moves.node(graph.squares[step]));
            if !moves.has_move(from, to) {
                continue;
            }
            let mut conditions = Vec::new();
            for (role, step) in [first, last].into_iter().enumerate() {
                let has_role =
                    |port| matches!(port, Port::Endpoint(other) if is_reversible || other == role);
                conditions.push(self.make_port_test(step, has_role));
            }
            if may_have_two_squares {
                let is_linked = self.circuit.make_linked(Some(first), Some(last));
                conditions.push(self.circuit.make_not(is_linked));
            }
            violations[first.min(last)].push(self.circuit.make_all(conditions));
        }
        // A sum with the upper bound 0 is not split, so each square needs only one field.
        let forbid_all = |gates: Vec<GateId>| {
            let terms = gates.into_iter().unique().map(|gate| (gate, 1)).collect_vec();
            self.circuit.make_linear(&terms, 0, 0)
        };
        violations.into_iter().map(forbid_all).collect()
    }

    /// Each link is used if and only if its image is.
    fn require_symmetry(&mut self, symmetry: Symmetry) -> Vec<GateId> {
        let graph = self.circuit.graph;
        let require_image = |[first, second]: [usize; 2]| {
            let link = self.circuit.make_linked(Some(first), Some(second));
            let [first, second] = [first, second].map(|end| graph.map_step(end, symmetry));
            let image = self.circuit.make_linked(first, second);
            self.circuit.make_linear(&[(link, 1), (image, -1)], 0, 0)
        };
        graph.iter_pairs().map(require_image).collect()
    }
}
