//! An upper bound on the objective of a state's completions, from a relaxation that ignores
//! connectivity.
//!
//! Each square and each rule takes its best path through its own automaton. Lagrange multipliers
//! price the agreement of the two ends of a link, that of a rule with the squares that it reads,
//! the number of endpoints, and the sets of links that all cross each other.

use itertools::Itertools;

use super::crossings::Crossings;
use super::dual::{Arc, DualProblem, DualTerm, SCALE, SINK};
use super::fields::TourLayout;
use super::graph::{EndpointRoles, Port};
use super::squares::Completion;
use super::state::{BitMask, Field, SlotFormat, has_all_bits};
use super::table::{Transition, TransitionTable};
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// The dual problem of a tour. The first multipliers are those of the links.
pub struct Relaxation<'a> {
    layout: &'a TourLayout,
    dual: DualProblem,
    /// The node of the class 0 at each level of each square.
    square_nodes: Vec<Vec<usize>>,
    /// The node of the state 0 in each layer of each rule.
    rule_nodes: Vec<Vec<usize>>,
    /// The multiplier of the input 0 in each layer of each rule.
    input_multipliers: Vec<Vec<usize>>,
    /// The multiplier of each endpoint. Empty for a closed tour.
    endpoint_multipliers: Vec<usize>,
    /// The pairs of each clique of crossing links, with its multiplier.
    cliques: Vec<(Vec<usize>, usize)>,
}

/// A field, and the node that its value 0 stands for.
struct NodeLookup {
    field: Field,
    first_node: usize,
}

/// A clique that adds its multiplier unless all its undecided links are blocked.
struct CliqueBonus {
    mask: BitMask,
    value: i64,
}

#[derive(Default)]
struct LayerBound {
    /// The contribution of everything that the state does not affect.
    constant: i64,
    slots: Vec<NodeLookup>,
    rules: Vec<NodeLookup>,
    cliques: Vec<CliqueBonus>,
}

pub struct CompletionBound {
    format: SlotFormat,
    flags: Field,
    /// For each value of the flags, the multipliers of the endpoints that remain to be placed.
    endpoint_values: [i64; 8],
    potentials: Vec<i64>,
    /// For the states before each step, and after the last.
    layers: Vec<LayerBound>,
}

impl CompletionBound {
    pub const SCALE: i64 = SCALE;

    /// Returns a fixed-point upper bound on the weight of the transitions from `step` on.
    #[inline(always)]
    pub fn evaluate<const WORDS: usize>(&self, step: usize, state: &[u64; WORDS]) -> i64 {
        let layer = &self.layers[step];
        let mut bound = self.endpoint_values[self.flags.read(state) as usize % 8];
        for slot in &layer.slots {
            bound +=
                self.potentials[slot.first_node + self.format.get_class(slot.field.read(state))];
        }
        for rule in &layer.rules {
            bound += self.potentials[rule.first_node + rule.field.read(state) as usize];
        }
        for clique in &layer.cliques {
            bound += i64::from(!has_all_bits(state, &clique.mask)) * clique.value;
        }
        bound + layer.constant
    }
}

impl<'a> Relaxation<'a> {
    pub fn new(layout: &'a TourLayout) -> Self {
        let mut relaxation = Self {
            layout,
            dual: DualProblem::default(),
            square_nodes: Vec::new(),
            rule_nodes: Vec::new(),
            input_multipliers: Vec::new(),
            endpoint_multipliers: Vec::new(),
            cliques: Vec::new(),
        };
        relaxation.dual.arcs.push([]);
        relaxation.add_multipliers(layout.problem.graph.links.len(), false);
        let first = relaxation.add_multipliers(2, false);
        relaxation.endpoint_multipliers = match layout.problem.graph.roles {
            EndpointRoles::None => Vec::new(),
            EndpointRoles::Shared => vec![first, first],
            EndpointRoles::Ordered | EndpointRoles::Bipartite => vec![first, first + 1],
        };
        relaxation.dual.constant_terms = relaxation.endpoint_multipliers.clone();
        let link_cliques = relaxation.add_cliques();
        relaxation.add_rules();
        (0..layout.squares.len()).for_each(|square| relaxation.add_square(square, &link_cliques));
        relaxation
    }

    /// Returns the index of the first new multiplier.
    fn add_multipliers(&mut self, count: usize, is_nonnegative: bool) -> usize {
        self.dual.is_nonnegative.extend(vec![is_nonnegative; count]);
        self.dual.is_nonnegative.len() - count
    }

    /// Returns the multipliers of the cliques of each pair of [`Crossings::pairs`].
    fn add_cliques(&mut self) -> Vec<Vec<usize>> {
        let mut link_cliques = vec![Vec::new(); self.layout.crossings.pairs.len()];
        for clique in cover_with_cliques(&self.layout.crossings) {
            let multiplier = self.add_multipliers(1, true);
            clique.iter().for_each(|&pair| link_cliques[pair].push(multiplier));
            self.dual.constant_terms.push(multiplier);
            self.cliques.push((clique, multiplier));
        }
        link_cliques
    }

    /// Adds a node for each row of `table`, or one without arcs if it has no row, and returns the
    /// first. The targets are the nodes that follow, or with `is_last` the sink.
    fn add_table(
        &mut self,
        table: &TransitionTable,
        is_last: bool,
        get_term: impl Fn(usize) -> Option<DualTerm>,
    ) -> usize {
        let (first_node, node_count) = (self.dual.arcs.list_count(), table.len().max(1));
        let build_arc = |(input, transition): (usize, &Option<Transition>)| {
            let Transition { target, weight } = (*transition)?;
            let target = if is_last { SINK } else { first_node + node_count + target };
            Some(Arc { target, weight: weight.objective, terms: Vec::from_iter(get_term(input)) })
        };
        for state in 0..node_count {
            self.dual
                .arcs
                .push(table.get(state).into_iter().flatten().enumerate().filter_map(build_arc));
        }
        first_node
    }

    fn add_rules(&mut self) {
        for rule in &self.layout.problem.rules {
            let (mut nodes, mut multipliers) = (Vec::new(), Vec::new());
            for (index, layer) in rule.layers.iter().enumerate() {
                let first = self.add_multipliers(layer.table.first().map_or(0, Vec::len), false);
                let get_term = |input| Some(DualTerm { multiplier: first + input, sign: 1 });
                nodes.push(self.add_table(&layer.table, index + 1 == rule.layers.len(), get_term));
                multipliers.push(first);
            }
            self.dual.roots.push(nodes[0]);
            self.rule_nodes.push(nodes);
            self.input_multipliers.push(multipliers);
        }
    }

    fn add_square(&mut self, square: usize, link_cliques: &[Vec<usize>]) {
        let (layout, mut nodes) = (self.layout, Vec::new());
        for layer in &layout.squares[square].layers {
            let get_term = |input: usize| {
                Some(DualTerm { multiplier: layer.links[input.checked_sub(1)?], sign: 1 })
            };
            nodes.push(self.add_table(&layer.table, false, get_term));
        }
        nodes.push(self.dual.arcs.list_count());
        let build_arc = |completion: &Completion| {
            let readers = layout.problem.readers[square].iter().zip(&completion.inputs);
            let mut multipliers = readers
                .map(|(id, input)| self.input_multipliers[id.rule][id.layer] + input)
                .collect_vec();
            for &port in &completion.ports {
                match port {
                    Port::Link(link) => {
                        multipliers.push(link);
                        if let Ok(pair) = layout
                            .crossings
                            .pairs
                            .binary_search(&layout.problem.graph.links[link].ends)
                        {
                            multipliers.extend(&link_cliques[pair]);
                        }
                    }
                    Port::Endpoint(role) => multipliers.push(self.endpoint_multipliers[role]),
                }
            }
            let terms = multipliers.into_iter().map(|multiplier| DualTerm { multiplier, sign: -1 });
            Arc { target: SINK, weight: completion.weight.objective, terms: terms.collect() }
        };
        let classes = layout.squares[square].get_final_classes();
        for class in 0..classes.len().max(1) {
            self.dual.arcs.push(classes.get(class).into_iter().flatten().map(build_arc));
        }
        self.dual.roots.push(nodes[0]);
        self.square_nodes.push(nodes);
    }

    /// Spends about `work` nanoseconds on the multipliers.
    pub fn compute_bound(&self, work: Work, stop: &Stop) -> Result<CompletionBound> {
        let layout = self.layout;
        let multipliers = self.dual.choose_multipliers(work, stop)?;
        let potentials = self.dual.compute_potentials(&multipliers);
        let mut layers =
            (0..=layout.squares.len()).map(|step| self.list_lookups(step)).collect_vec();

        // What each step is the first to read.
        let mut first_values = vec![0i64; layers.len()];
        let mut add_value =
            |step: usize, value: i64| first_values[step] = first_values[step].saturating_add(value);
        for (square, automaton) in layout.squares.iter().enumerate() {
            let first_step = automaton.layers.first().map_or(square, |layer| layer.neighbor);
            add_value(first_step, potentials[self.square_nodes[square][0]]);
        }
        for (rule, nodes) in layout.problem.rules.iter().zip(&self.rule_nodes) {
            add_value(rule.layers[0].square, potentials[nodes[0]]);
        }
        let ranges = layout.crossings.list_live_ranges(&layout.squares);
        for (clique, multiplier) in self.cliques.iter().filter(|clique| multipliers[clique.1] > 0) {
            let (value, members) = (multipliers[*multiplier], clique.iter().copied());
            let first_step =
                members.clone().map(|pair| ranges[pair].first_step).fold(0, usize::max);
            let last_step = members.clone().map(|pair| ranges[pair].last_step).fold(0, usize::max);
            add_value(first_step, value);
            for (step, layer) in
                layers.iter_mut().enumerate().take(last_step + 1).skip(first_step + 1)
            {
                let undecided = members.clone().filter(|&pair| ranges[pair].last_step >= step);
                let mask = layout.crossings.build_mask(undecided);
                match layer.cliques.iter_mut().find(|other| other.mask == mask) {
                    Some(other) => other.value += value,
                    None => layer.cliques.push(CliqueBonus { mask, value }),
                }
            }
        }
        let mut constant = 0i64;
        for (layer, value) in layers.iter_mut().zip(first_values).rev() {
            constant = constant.saturating_add(value).max(i64::MIN / 4);
            layer.constant = constant;
        }
        let endpoint_values = std::array::from_fn(|flags| {
            let endpoints = self.endpoint_multipliers.iter().enumerate();
            endpoints
                .filter(|(role, _)| flags >> role & 1 == 0)
                .map(|(_, &index)| multipliers[index])
                .sum()
        });
        Ok(CompletionBound {
            format: layout.format,
            flags: layout.flags,
            endpoint_values,
            potentials,
            layers,
        })
    }

    fn list_lookups(&self, step: usize) -> LayerBound {
        let layout = self.layout;
        let slots = layout.frontiers[step].iter().map(|&square| NodeLookup {
            field: layout.get_field(square),
            first_node: self.square_nodes[square][layout.squares[square].get_level(step)],
        });
        let rules = layout.live_rules[step].iter().map(|id| NodeLookup {
            field: layout.rule_fields[id.rule],
            first_node: self.rule_nodes[id.rule][id.layer],
        });
        LayerBound { slots: slots.collect(), rules: rules.collect(), ..LayerBound::default() }
    }
}

/// Extends each two links that cross to a set of links that all cross each other, greedily.
fn cover_with_cliques(crossings: &Crossings) -> Vec<Vec<usize>> {
    let mut neighbors = crossings.crossed.clone();
    for (first, crossed) in crossings.crossed.iter().enumerate() {
        crossed.iter().for_each(|&second| neighbors[second].push(first));
    }
    neighbors.iter_mut().for_each(|list| list.sort_unstable());
    let mut cliques = Vec::new();
    for (first, crossed) in crossings.crossed.iter().enumerate() {
        for &second in crossed {
            let mut clique = vec![first, second];
            for &candidate in &neighbors[first] {
                if clique[1..]
                    .iter()
                    .all(|&member| neighbors[member].binary_search(&candidate).is_ok())
                {
                    clique.push(candidate);
                }
            }
            clique.sort_unstable();
            cliques.push(clique);
        }
    }
    cliques.into_iter().unique().collect()
}
