//! The lookup tables of each step of the tour automaton.
//!
//! A choice and a state are compatible if their conditions are disjoint. The conditions are one bit
//! for using each link to a later square, and one for using no link to that square.

use itertools::Itertools;

use super::fields::TourLayout;
use super::graph::{EndpointRoles, Port};
use super::squares::{Completion, SquareLayer};
use super::state::{BitMask, COMPLETE, Field, Mate, is_end_class};
use super::table::{Transition, Weight};
use crate::board::Symmetry;

/// The value of [`Choice::next_flags`] where the choice is not allowed.
pub const INVALID_FLAGS: u8 = u8::MAX;

/// A change of one slot, except for its mate.
#[derive(Clone, Copy, Default)]
pub struct SlotUpdate {
    pub flipped_bits: u64,
    pub weight: Weight,
}

/// A later neighbor in one class.
#[derive(Clone, Copy)]
pub struct TargetClass {
    /// The conditions that the class rules out.
    pub forbidden: u64,
    /// Applied whether or not a link to the neighbor is used.
    pub update: SlotUpdate,
}

pub struct Target {
    pub field: Field,
    pub classes: Vec<TargetClass>,
}

/// A link to a later square.
pub struct OutgoingLink {
    pub slot: Mate,
    pub field: Field,
    /// For each class of that square, the update that follows the one of its [`TargetClass`].
    pub updates: Vec<SlotUpdate>,
    pub condition: u64,
    /// The crossing bit of the link.
    pub blocked_bit: Field,
    /// The crossing bits that the link sets, and those that it sets if it saturates the square.
    pub crossed: BitMask,
    pub crossed_or_incident: BitMask,
}

/// Where the tour continues on one side of the current square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Along the fragment that ends in the square.
    Fragment,
    Endpoint,
    /// An index into [`Step::links`].
    Link(u8),
}

pub struct Choice {
    pub conditions: u64,
    /// `None` if the choice adds no port.
    pub sides: Option<[Side; 2]>,
    pub weight: Weight,
    /// Indexed by the current flags.
    pub next_flags: [u8; 8],
    /// The input for each rule that reads the square.
    pub inputs: Vec<usize>,
}

/// A frontier square that may be forced to be an endpoint.
pub struct EndpointDemand {
    pub field: Field,
    /// For each class, the fewest endpoints in a completion.
    pub counts: Vec<u8>,
}

/// A frontier square with the crossing bits of its undecided links.
pub struct IncidentBits {
    pub field: Field,
    pub mask: BitMask,
}

pub struct Step {
    pub field: Field,
    pub targets: Vec<Target>,
    pub links: Vec<OutgoingLink>,
    /// For each class of the square, a choice for each of its completions.
    pub choices: Vec<Vec<Choice>>,
    /// For the states after the step: of the later neighbors, and of the other frontier squares.
    pub target_demands: Vec<EndpointDemand>,
    pub other_demands: Vec<EndpointDemand>,
    /// For the states before the step. Empty without crossing bits.
    pub incident_bits: Vec<IncidentBits>,
    /// The crossing bits of the links that the step decides.
    pub expired_bits: BitMask,
}

struct StepBuilder<'a> {
    layout: &'a TourLayout,
    /// For each role, the last step that can place that endpoint, unless the tour is closed.
    deadlines: Option<[usize; 2]>,
    broken_symmetries: &'a [Symmetry],
}

/// Of the images of a path under the group `broken_symmetries`, some may be rejected, but not all.
/// Returns `None` if a step has more than 64 conditions.
pub fn build_steps(layout: &TourLayout, broken_symmetries: &[Symmetry]) -> Option<Vec<Step>> {
    let find_deadline = |role| {
        let mut squares = layout.problem.visits.iter();
        let last = squares.rposition(|visits| {
            visits.iter().filter_map(|visit| visit.ports).flatten().contains(&Port::Endpoint(role))
        });
        last.unwrap_or(0)
    };
    let deadlines = match layout.problem.graph.roles {
        EndpointRoles::None => None,
        EndpointRoles::Shared => Some([find_deadline(0); 2]),
        EndpointRoles::Ordered | EndpointRoles::Bipartite => Some([0, 1].map(find_deadline)),
    };
    let builder = StepBuilder { layout, deadlines, broken_symmetries };
    (0..layout.squares.len()).map(|step| builder.build_step(step)).collect()
}

impl StepBuilder<'_> {
    fn build_step(&self, step: usize) -> Option<Step> {
        let layout = self.layout;
        let all_links = &layout.problem.graph.links;
        let first_link = all_links.partition_point(|link| link.ends[0] < step);
        let outgoing = all_links[first_link..].iter().take_while(|link| link.ends[0] == step);
        let (mut targets, mut links) = (Vec::new(), Vec::new());
        // The conditions of a choice without links, and how each link changes them.
        let (mut default_conditions, mut link_conditions) = (0, Vec::new());
        for neighbor in outgoing.map(|link| link.ends[1]).dedup() {
            let automaton = &layout.squares[neighbor];
            let layer = &automaton.layers[automaton.get_level(step)];
            let first_bit = targets.len() + links.len();
            if first_bit + layer.links.len() >= u64::BITS as usize {
                return None;
            }
            default_conditions |= 1 << first_bit;
            targets.push(self.build_target(neighbor, layer, first_bit));
            for input in 1..=layer.links.len() {
                let condition = 1 << (first_bit + input);
                link_conditions.push(condition | 1 << first_bit);
                links.push(self.build_link(neighbor, layer, input, condition));
            }
        }

        let build_choice = |completion: &Completion| {
            let (mut conditions, mut sides) = (default_conditions, Vec::new());
            for &port in &completion.ports {
                sides.push(match port {
                    Port::Link(index) => {
                        conditions ^= link_conditions[index - first_link];
                        Side::Link((index - first_link) as u8)
                    }
                    Port::Endpoint(_) => Side::Endpoint,
                });
            }
            let sides = sides
                .last()
                .map(|&last| [if sides.len() == 1 { Side::Fragment } else { sides[0] }, last]);
            let next_flags = std::array::from_fn(|flags| {
                self.advance_flags(flags as u8, &completion.ports, step).unwrap_or(INVALID_FLAGS)
            });
            let (weight, inputs) = (completion.weight, completion.inputs.clone());
            Choice { conditions, sides, weight, next_flags, inputs }
        };
        let classes = layout.squares[step].get_final_classes().iter();
        let choices = classes.map(|completions| completions.iter().map(build_choice).collect());
        let get_incident_bits = |&square: &usize| IncidentBits {
            field: layout.get_field(square),
            mask: layout.crossings.get_incident_mask(square, step),
        };
        let frontier = layout.frontiers[step].iter().filter(|_| !layout.crossings.is_empty());
        Some(Step {
            field: layout.get_field(step),
            targets,
            links,
            choices: choices.collect(),
            target_demands: self.list_endpoint_demands(step, true),
            other_demands: self.list_endpoint_demands(step, false),
            incident_bits: frontier.map(get_incident_bits).collect(),
            expired_bits: layout.crossings.get_incident_mask(step, step),
        })
    }

    fn build_update(&self, class: usize, transition: Option<Transition>) -> SlotUpdate {
        let Some(Transition { target, weight }) = transition else { return SlotUpdate::default() };
        let format = self.layout.format;
        SlotUpdate {
            flipped_bits: format.encode_class(class) ^ format.encode_class(target),
            weight,
        }
    }

    fn build_target(&self, square: usize, layer: &SquareLayer, first_bit: usize) -> Target {
        let build_class = |(class, row): (usize, &Vec<Option<Transition>>)| TargetClass {
            forbidden: row
                .iter()
                .positions(Option::is_none)
                .map(|input| 1 << (first_bit + input))
                .sum(),
            update: self.build_update(class, row[0]),
        };
        let classes = layer.table.iter().enumerate().map(build_class).collect();
        Target { field: self.layout.get_field(square), classes }
    }

    fn build_link(
        &self,
        square: usize,
        layer: &SquareLayer,
        input: usize,
        condition: u64,
    ) -> OutgoingLink {
        let (layout, pair) = (self.layout, [layer.neighbor, square]);
        let build_update = |(class, row): (usize, &Vec<Option<Transition>>)| {
            debug_assert!(
                row[0].is_none_or(|next| is_end_class(next.target) == is_end_class(class))
            );
            let [unused, used] = [0, input].map(|input| self.build_update(class, row[input]));
            let flipped_bits = unused.flipped_bits ^ used.flipped_bits;
            SlotUpdate { flipped_bits, weight: used.weight - unused.weight }
        };
        let crossed = layout.crossings.get_crossed_mask(pair);
        let incident = layout.crossings.get_incident_mask(square, layer.neighbor + 1);
        OutgoingLink {
            slot: layout.slots[square],
            field: layout.get_field(square),
            updates: layer.table.iter().enumerate().map(build_update).collect(),
            condition,
            blocked_bit: layout.crossings.get_bit(pair),
            crossed,
            crossed_or_incident: std::array::from_fn(|word| crossed[word] | incident[word]),
        }
    }

    /// Returns the flags after adding `ports` at `step`, or `None` if that is not allowed.
    fn advance_flags(&self, mut flags: u8, ports: &[Port], step: usize) -> Option<u8> {
        if u64::from(flags) & COMPLETE != 0 {
            return ports.is_empty().then_some(flags);
        }
        let is_shared = self.layout.problem.graph.roles == EndpointRoles::Shared;
        for &port in ports {
            if let Port::Endpoint(role) = port {
                let bit = 1 << if is_shared { usize::from(flags & 1) } else { role };
                flags = (flags & bit == 0).then_some(flags | bit)?;
                // The image whose second endpoint is latest has it on the last square of an orbit.
                if flags == 0b11 && !self.is_last_in_orbit(step) {
                    return None;
                }
            }
        }
        let mut deadlines = self.deadlines.into_iter().flatten().enumerate();
        deadlines.all(|(role, deadline)| step < deadline || flags >> role & 1 == 1).then_some(flags)
    }

    fn is_last_in_orbit(&self, step: usize) -> bool {
        let graph = &self.layout.problem.graph;
        self.broken_symmetries.iter().all(|&symmetry| graph.map_step(step, symmetry) <= Some(step))
    }

    fn list_endpoint_demands(&self, step: usize, of_targets: bool) -> Vec<EndpointDemand> {
        let count_endpoints = |completion: &Completion| {
            completion.ports.iter().filter(|port| matches!(port, Port::Endpoint(_))).count() as u8
        };
        let get_demand = |&square: &usize| {
            let automaton = &self.layout.squares[square];
            let classes = automaton.classes[automaton.get_level(step + 1)].iter();
            let counts = classes.map(|class| class.iter().map(count_endpoints).min().unwrap_or(0));
            EndpointDemand { field: self.layout.get_field(square), counts: counts.collect() }
        };
        let is_selected = |&&square: &&usize| {
            self.layout.problem.graph.find_link(step, square).is_some() == of_targets
        };
        let demands = self.layout.frontiers[step + 1].iter().filter(is_selected).map(get_demand);
        demands.filter(|demand| demand.counts.iter().any(|&count| count > 0)).collect()
    }
}
