//! Chooses the order of the squares by the estimated sizes of the layers.

use itertools::Itertools;

use super::state::MAX_SLOT_COUNT;
use crate::board::{Board, MoveGraph, Node, Square, Symmetry};

/// The greedy order of a line takes quadratic time, so a longer line keeps its natural order.
const MAX_GREEDY_LINE_LENGTH: usize = 64;

/// A logarithm of a number of states, in eighths of a bit. It is an integer so that all machines
/// choose the same order.
type Entropy = i32;

pub struct SquareOrder {
    pub nodes: Vec<Node>,
    /// The reflection that maps each line of the sweep onto itself, if it preserves the board.
    pub reflection: Option<Symmetry>,
}

/// What an order must take into account besides the moves.
#[derive(Clone, Copy)]
pub enum OrderGoal {
    /// Nothing, so the squares of a line may come in any order.
    Moves,
    /// Rules on nearby squares, which need the squares of a line in their natural order.
    LocalRules,
    /// A link and its image must be decided at nearby steps.
    Symmetry(Symmetry),
}

/// The unprocessed squares that have a processed neighbor.
struct Frontier<'a> {
    neighbors: &'a [Vec<Node>],
    /// For each square, the number of its processed neighbors.
    decided_counts: Vec<usize>,
    is_processed: Vec<bool>,
    size: usize,
    entropy: Entropy,
}

impl<'a> Frontier<'a> {
    fn new(neighbors: &'a [Vec<Node>]) -> Self {
        let (decided_counts, is_processed) =
            (vec![0; neighbors.len()], vec![false; neighbors.len()]);
        Self { neighbors, decided_counts, is_processed, size: 0, entropy: 0 }
    }

    fn get_entropy(&self, node: Node) -> Entropy {
        match self.decided_counts[node] {
            _ if self.is_processed[node] => 0,
            0 => 0,
            1 => 12,
            count if count == self.neighbors[node].len() => 8,
            2 => 16,
            _ => 17,
        }
    }

    /// Applies a `change` that affects only `node`, and updates the totals.
    fn update_node(&mut self, node: Node, change: impl FnOnce(&mut Self)) {
        let before = self.get_entropy(node);
        change(self);
        let after = self.get_entropy(node);
        self.entropy += after - before;
        self.size = self.size + usize::from(after > 0) - usize::from(before > 0);
    }

    fn set_processed(&mut self, nodes: &[Node], is_processed: bool) {
        for &node in nodes {
            self.update_node(node, |frontier| frontier.is_processed[node] = is_processed);
            for &neighbor in &self.neighbors[node] {
                self.update_node(neighbor, |frontier| {
                    let count = &mut frontier.decided_counts[neighbor];
                    *count = if is_processed { *count + 1 } else { *count - 1 };
                });
            }
        }
    }

    fn get_entropy_after(&mut self, nodes: &[Node]) -> Entropy {
        self.set_processed(nodes, true);
        let entropy = self.entropy;
        self.set_processed(nodes, false);
        entropy
    }
}

struct OrderSearch<'a> {
    board: &'a Board,
    graph: &'a MoveGraph,
    neighbors: Vec<Vec<Node>>,
}

impl OrderSearch<'_> {
    /// Returns the images of `node` under the powers of `symmetry` that are on the board.
    fn get_orbit(&self, node: Node, symmetry: Option<Symmetry>) -> Vec<Node> {
        let map_square = |&square: &Square| Some(symmetry?.map_square(square, self.board));
        let images = std::iter::successors(Some(self.graph.square(node)), map_square).take(4);
        let images = images.filter(|&image| self.board.contains(image));
        images.map(|image| self.graph.node(image)).sorted().dedup().collect()
    }

    /// Orders each line by repeatedly taking the orbit that leaves the smallest frontier.
    fn order_greedily(&self, lines: &[Vec<Node>], reflection: Option<Symmetry>) -> Vec<Node> {
        let (mut frontier, mut nodes) = (Frontier::new(&self.neighbors), Vec::new());
        for line in lines {
            let orbits = line.iter().map(|&node| self.get_orbit(node, reflection));
            let mut orbits = orbits.unique().collect_vec();
            while let Some(index) =
                orbits.iter().map(|orbit| frontier.get_entropy_after(orbit)).position_min()
            {
                let orbit = orbits.remove(index);
                frontier.set_processed(&orbit, true);
                nodes.extend(orbit);
            }
        }
        nodes
    }

    /// Estimates the total size of all layers. Returns `None` if the frontier has too many squares.
    fn estimate_cost(&self, order: &SquareOrder) -> Option<f64> {
        let mut frontier = Frontier::new(&self.neighbors);
        let (mut cost, mut unpaired_count, mut mirror_saving) = (0.0, 0, 0);
        for &node in &order.nodes {
            frontier.set_processed(&[node], true);
            if frontier.size > MAX_SLOT_COUNT {
                return None;
            }
            if let [first, second] = self.get_orbit(node, order.reflection)[..] {
                let is_paired = frontier.is_processed[first] == frontier.is_processed[second];
                unpaired_count += if is_paired { -1 } else { 1 };
            }
            // Merging mirror images halves a layer, and the saving fades over the next steps.
            let is_symmetric = order.reflection.is_some() && unpaired_count == 0;
            mirror_saving = if is_symmetric { 8 } else { (mirror_saving - 1).max(0) };
            let entropy = frontier.entropy - mirror_saving;
            cost += f64::from(8 + entropy.rem_euclid(8)) * 2f64.powi(entropy.div_euclid(8));
        }
        Some(cost)
    }

    /// Lists the orders that sweep the lines on which `get_line` is constant.
    fn list_orders(
        &self,
        get_line: impl Fn(Square) -> i32,
        reflection: Symmetry,
        goal: OrderGoal,
    ) -> Vec<SquareOrder> {
        let reflection = Some(reflection).filter(|reflection| reflection.preserves(self.board));
        let get_line = |&node: &Node| get_line(self.graph.square(node));
        let nodes = self.graph.nodes().sorted_by_key(get_line).collect_vec();
        let lines = nodes.chunk_by(|a, b| get_line(a) == get_line(b)).map(Vec::from).collect_vec();
        let mut orders = vec![nodes];
        match goal {
            OrderGoal::Moves if lines.iter().all(|line| line.len() <= MAX_GREEDY_LINE_LENGTH) => {
                orders.push(self.order_greedily(&lines, reflection));
            }
            OrderGoal::Symmetry(symmetry) => {
                let orbits =
                    orders[0].iter().flat_map(|&node| self.get_orbit(node, Some(symmetry)));
                orders[0] = orbits.unique().collect();
            }
            _ => {}
        }
        orders.into_iter().map(|nodes| SquareOrder { nodes, reflection }).collect()
    }
}

/// Returns the best sweep by rows, columns or diagonals, or `None` if all are too wide.
pub fn choose_order(board: &Board, graph: &MoveGraph, goal: OrderGoal) -> Option<SquareOrder> {
    let list_neighbors = |node| graph.neighbors(node).filter(|&other| other != node).collect();
    let search =
        OrderSearch { board, graph, neighbors: graph.nodes().map(list_neighbors).collect() };
    let directions = [
        (1, 0, Symmetry::MIRROR),
        (0, 1, Symmetry::FLIP),
        (1, 1, Symmetry::TRANSPOSE),
        (1, -1, Symmetry::TRANSPOSE.compose(Symmetry::ROT180)),
    ];
    let orders = directions.into_iter().flat_map(|(row_factor, col_factor, reflection)| {
        let get_line = |square: Square| row_factor * square.row + col_factor * square.col;
        search.list_orders(get_line, reflection, goal)
    });
    let costed = orders.filter_map(|order| Some((search.estimate_cost(&order)?, order)));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, order)| order)
}
