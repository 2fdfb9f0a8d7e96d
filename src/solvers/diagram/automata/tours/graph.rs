//! The move graph of a tour, with its squares numbered by their steps.

use itertools::Itertools;

use super::order::SquareOrder;
use crate::board::{Board, MoveGraph, Square, SquareSet, Symmetry};
use crate::model::{Ends, Tour};

const MAX_PORT_PAIR_COUNT: usize = 1 << 21;

/// The two ends of a link, the earlier step first.
pub type Pair = [usize; 2];

/// One way to join a pair of squares.
#[derive(Clone, Copy)]
pub struct Link {
    pub ends: Pair,
    /// The end that the move leaves, unless its direction is left open.
    pub source: Option<usize>,
    /// Whether it leads from the last square of a numbered closed tour to the first.
    pub is_closing: bool,
}

/// What can add 1 to the degree of a square. A path is a cycle through one extra vertex, and an
/// endpoint is an edge to that vertex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Port {
    /// An index into [`TourGraph::links`].
    Link(usize),
    /// An endpoint in the role 0 or 1.
    Endpoint(usize),
}

/// The sorted ports that a tour uses at one square, or `None` if it skips the square.
pub type PortPair = Option<[Port; 2]>;

/// What the roles of a path's endpoints mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndpointRoles {
    /// The tour is closed.
    None,
    /// The roles are the first and the last square.
    Ordered,
    /// The roles are the two sides of a bipartite graph.
    Bipartite,
    /// Both endpoints have the role 0.
    Shared,
}

pub struct TourGraph {
    pub board: Board,
    /// The square of each step.
    pub squares: Vec<Square>,
    /// Sorted by their ends, so the links from earlier squares precede a square's other ports.
    pub links: Vec<Link>,
    /// The port pairs of each square that the moves and the tour's keys allow.
    pub port_pairs: Vec<Vec<PortPair>>,
    pub roles: EndpointRoles,
    /// Whether a path stands for two solutions, one in each direction.
    pub counts_reversals: bool,
    pub reflection: Option<Symmetry>,
    /// The step of each cell that is not a hole.
    steps: Vec<usize>,
}

impl TourGraph {
    /// Returns `None` if the squares have too many port pairs.
    pub fn new(board: &Board, tour: &Tour, moves: &MoveGraph, order: &SquareOrder) -> Option<Self> {
        let squares = order.nodes.iter().map(|&node| moves.square(node)).collect_vec();
        let mut steps = vec![0; board.area()];
        for (step, &square) in squares.iter().enumerate() {
            steps[board.index(square)] = step;
        }
        let mut graph = Self {
            board: board.clone(),
            squares,
            links: Vec::new(),
            port_pairs: Vec::new(),
            roles: EndpointRoles::None,
            counts_reversals: false,
            reflection: order.reflection,
            steps,
        };
        graph.add_links(tour, moves);
        let mut ports = vec![Vec::new(); graph.squares.len()];
        for (index, link) in graph.links.iter().enumerate() {
            link.ends.into_iter().for_each(|end| ports[end].push(Port::Link(index)));
        }
        if tour.ends != Ends::Closed {
            for (role, squares) in graph.assign_roles(tour, moves).into_iter().enumerate() {
                squares.into_iter().for_each(|step| ports[step].push(Port::Endpoint(role)));
            }
        }
        if ports.iter().map(|ports| ports.len().pow(2) / 2).sum::<usize>() > MAX_PORT_PAIR_COUNT {
            return None;
        }
        let list_pairs = |(step, ports): (usize, &Vec<Port>)| graph.list_pairs(tour, step, ports);
        graph.port_pairs = ports.iter().enumerate().map(list_pairs).collect();
        Some(graph)
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.roles == EndpointRoles::None
    }

    pub fn get_step(&self, square: Square) -> Option<usize> {
        self.board.contains(square).then(|| self.steps[self.board.index(square)])
    }

    pub fn map_step(&self, step: usize, symmetry: Symmetry) -> Option<usize> {
        self.get_step(symmetry.map_square(self.squares[step], &self.board))
    }

    /// Returns the index of the first link between two squares.
    pub fn find_link(&self, first: usize, second: usize) -> Option<usize> {
        let ends = [first.min(second), first.max(second)];
        let index = self.links.partition_point(|link| link.ends < ends);
        self.links.get(index).is_some_and(|link| link.ends == ends).then_some(index)
    }

    /// The pairs of squares that a link joins, in ascending order.
    pub fn iter_pairs(&self) -> impl Iterator<Item = Pair> {
        self.links.iter().map(|link| link.ends).dedup()
    }

    pub fn get_ends(&self, port: Port) -> Option<Pair> {
        if let Port::Link(index) = port { Some(self.links[index].ends) } else { None }
    }

    fn add_links(&mut self, tour: &Tour, moves: &MoveGraph) {
        let (is_directed, steps, board) = (!tour.moves.are_reversible(), &self.steps, &self.board);
        let has_closing_link = tour.ends == Ends::Closed && tour.numbered;
        for (source, &from) in self.squares.iter().enumerate() {
            for to in moves.successors(moves.node(from)).iter().map(|&node| moves.square(node)) {
                let target = steps[board.index(to)];
                if source == target {
                    continue;
                }
                let ends = [source.min(target), source.max(target)];
                if is_directed || source < target {
                    let source = is_directed.then_some(source);
                    self.links.push(Link { ends, source, is_closing: false });
                }
                if has_closing_link && tour.end.contains(from) && tour.start.contains(to) {
                    self.links.push(Link { ends, source: Some(source), is_closing: true });
                }
            }
        }
        self.links.sort_by_key(|link| link.ends);
    }

    /// Sets the meaning of the roles, and returns the squares that can have each role.
    fn assign_roles(&mut self, tour: &Tour, moves: &MoveGraph) -> [Vec<usize>; 2] {
        let list_steps = |set: &SquareSet| {
            (0..self.squares.len()).filter(|&step| set.contains(self.squares[step])).collect_vec()
        };
        let [mut starts, mut ends] = [&tour.start, &tour.end].map(list_steps);
        let is_unordered = starts == ends && tour.moves.are_reversible();
        self.counts_reversals = is_unordered && tour.numbered;
        self.roles = if is_unordered { EndpointRoles::Shared } else { EndpointRoles::Ordered };

        // A path through all squares of a bipartite graph alternates between its sides.
        if let Some(signs) = self.find_bipartition(moves).filter(|_| tour.visits_all) {
            let surplus: i64 = signs.iter().sum();
            let keep_compatible = |candidates: &mut Vec<usize>, others: &[usize]| {
                let other_signs = others.iter().map(|&step| signs[step]).unique().collect_vec();
                candidates.retain(|&step| other_signs.contains(&(2 * surplus - signs[step])));
            };
            keep_compatible(&mut starts, &ends);
            keep_compatible(&mut ends, &starts);
            if is_unordered && surplus == 0 {
                self.roles = EndpointRoles::Bipartite;
                return ends.into_iter().partition::<Vec<_>, _>(|&step| signs[step] > 0).into();
            }
        }
        [starts, if is_unordered { Vec::new() } else { ends }]
    }

    /// Returns 1 or -1 for each step, such that each link joins opposite signs.
    fn find_bipartition(&self, moves: &MoveGraph) -> Option<Vec<i64>> {
        let mut signs = vec![0; moves.len()];
        for root in moves.nodes() {
            let mut pending = if signs[root] == 0 { vec![(root, 1)] } else { Vec::new() };
            while let Some((node, sign)) = pending.pop() {
                if signs[node] == 0 {
                    signs[node] = sign;
                    pending.extend(moves.neighbors(node).map(|neighbor| (neighbor, -sign)));
                } else if signs[node] != sign {
                    return None;
                }
            }
        }
        Some(self.squares.iter().map(|&square| signs[moves.node(square)]).collect())
    }

    fn list_pairs(&self, tour: &Tour, step: usize, ports: &[Port]) -> Vec<PortPair> {
        let is_directed = !tour.moves.are_reversible();
        let may_be_alone = !tour.visits_all || self.squares.len() == 1;
        let is_outgoing = |port| match port {
            Port::Link(index) => self.links[index].source == Some(step),
            Port::Endpoint(role) => role == 1,
        };
        let mut pairs = if tour.visits_all { Vec::new() } else { vec![None] };
        for (index, &first) in ports.iter().enumerate() {
            for &second in &ports[index..] {
                let is_valid = match first {
                    Port::Link(_) => self.get_ends(first) != self.get_ends(second),
                    Port::Endpoint(_) => {
                        may_be_alone && (first != second || self.roles == EndpointRoles::Shared)
                    }
                };
                if is_valid && (!is_directed || is_outgoing(first) != is_outgoing(second)) {
                    pairs.push(Some([first, second]));
                }
            }
        }
        pairs
    }
}
