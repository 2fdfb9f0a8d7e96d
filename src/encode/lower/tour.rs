//! Lowers a tour to undirected edges with degree constraints. Being the first or the last square of
//! a path counts as one incident edge.

use itertools::Itertools;

use super::{Lowerer, Target};
use crate::board::{MoveGraph, Offset, Segment, Square, SquareSet, find_crossings};
use crate::encode::circuit::{Circuit, DirectedEdge};
use crate::encode::{Connect, Formula, Gates, Lit};
use crate::ground::Atom;
use crate::model::{Ends, Tour};
use crate::util::error::{Error, Result};

/// Up to this many squares, step numbers are unary by default.
const MAX_UNARY_SQUARES: usize = 256;

impl Lowerer<'_> {
    pub(super) fn lower_tour(&mut self, tour: &Tour) -> Result<()> {
        let mut circuit = self.declare_circuit(tour)?;
        if self.input.target == Target::Network {
            // Local search keeps a path by itself, and sets the closing link like any other.
            circuit.has_closing_edge = false;
            self.require_geometry(tour, &circuit)?;
            circuit.step_bits = self.declare_step_inputs()?;
        } else {
            self.require_path(tour, &mut circuit)?;
        }
        self.formula.circuit = Some(circuit);
        Ok(())
    }

    /// Requires the used edges to be a tour, up to lazy cuts.
    fn require_path(&mut self, tour: &Tour, circuit: &mut Circuit) -> Result<()> {
        self.require_degrees(circuit)?;
        if tour.is_cycle() {
            self.formula.add_clause(&circuit.visited);
        } else {
            self.require_endpoints(tour, circuit)?;
        }
        self.require_geometry(tour, circuit)?;
        if circuit.connect != Connect::Lazy || !tour.moves.are_reversible() {
            self.orient_edges(circuit)?;
            circuit.roots = self.encode_roots(tour, circuit)?;
        }
        self.encode_step_numbers(circuit)
    }

    /// Whether the tour links `square` to its neighbor at `offset`.
    pub(super) fn encode_is_linked(&mut self, square: Square, offset: Offset) -> Lit {
        let Some(neighbor) = self.board.neighbor(square, offset) else { return Lit::FALSE };
        let mut circuit = self.formula.circuit.take().expect("only a tour has links");
        // A rule or the objective now depends on the edges, which a swap changes.
        circuit.allows_swaps = false;
        let (from, to) = (circuit.graph.node(square), circuit.graph.node(neighbor));
        let edge = DirectedEdge { from, to, lit: circuit.get_edge(from, to) };
        let is_linked = encode_link(&mut self.formula, &circuit, edge);
        self.formula.circuit = Some(circuit);
        is_linked
    }

    fn declare_circuit(&mut self, tour: &Tour) -> Result<Circuit> {
        self.check_limits(4 * MoveGraph::max_edge_count(self.board, &tour.moves))?;
        let graph = MoveGraph::new(self.board, &tour.moves);
        let mut incident_edges = vec![Vec::new(); graph.len()];
        for a in graph.nodes() {
            self.poll()?;
            for b in graph.neighbors(a).filter(|&b| a < b) {
                let lit = self.formula.declare(Atom::Link(graph.square(a), graph.square(b)));
                incident_edges[a].push((b, lit));
                incident_edges[b].push((a, lit));
            }
        }
        let first = self.declare_endpoints(tour, &tour.start, Atom::First);
        let last = self.declare_endpoints(tour, &tour.end, Atom::Last);
        let squares = self.board.squares();
        Ok(Circuit {
            connect: self.choose_subtour_elimination(graph.len())?,
            graph,
            incident_edges,
            visited: squares.map(|square| self.cell_literals[self.board.index(square)]).collect(),
            first,
            last,
            arcs: Vec::new(),
            roots: Vec::new(),
            step_bits: Vec::new(),
            has_closing_edge: tour.ends == Ends::Closed && !tour.is_cycle(),
            allows_swaps: tour.may_cross
                && tour.moves.are_reversible()
                && !self.ground.uses_steps(),
        })
    }

    fn declare_endpoints(
        &mut self,
        tour: &Tour,
        allowed: &SquareSet,
        to_atom: fn(Square) -> Atom,
    ) -> Vec<Lit> {
        let declare = |square| {
            if !tour.is_cycle() && allowed.contains(square) {
                self.formula.declare(to_atom(square))
            } else {
                Lit::FALSE
            }
        };
        self.board.squares().map(declare).collect()
    }

    fn choose_subtour_elimination(&self, square_count: usize) -> Result<Connect> {
        let (is_ilp, uses_steps) = (self.input.target == Target::Ilp, self.ground.uses_steps());
        let refuse = |reason: &str| {
            Err(Error::input(reason).help("pick another value of `--encoding connect`"))
        };
        match self.input.encodings.connect {
            _ if self.input.target == Target::Network => Ok(Connect::Binary),
            Some(Connect::Lazy) if !self.input.allows_cuts => {
                refuse("a file cannot hold lazy cuts")
            }
            Some(Connect::Mtz | Connect::Flow) if !is_ilp => {
                refuse("`mtz` and `flow` need real variables, which only ILP has")
            }
            Some(numbering @ (Connect::Unary | Connect::Binary)) => Ok(numbering),
            // Step numbers eliminate subtours by themselves.
            _ if uses_steps && (is_ilp || square_count > MAX_UNARY_SQUARES) => Ok(Connect::Binary),
            _ if uses_steps => Ok(Connect::Unary),
            Some(choice) => Ok(choice),
            None if self.input.allows_cuts => Ok(Connect::Lazy),
            None => Ok(if is_ilp { Connect::Flow } else { Connect::Crt }),
        }
    }

    /// A visited node has degree 2, and any other has degree 0.
    fn require_degrees(&mut self, circuit: &Circuit) -> Result<()> {
        for node in circuit.graph.nodes() {
            self.poll()?;
            let edges = circuit.incident_edges[node].iter().map(|&(_, lit)| lit);
            let lits = edges.chain([circuit.first[node], circuit.last[node]]).collect_vec();
            for &lit in &lits {
                self.formula.add_clause(&[!lit, circuit.visited[node]]);
            }
            self.formula.require_count(circuit.visited[node], lits, 2, 2);
        }
        Ok(())
    }

    fn require_endpoints(&mut self, tour: &Tour, circuit: &Circuit) -> Result<()> {
        let Circuit { graph, first, last, .. } = circuit;
        for endpoints in [first, last] {
            self.formula.require_count(Lit::TRUE, endpoints.iter().copied(), 1, 1);
        }
        let mut has_started = Lit::FALSE;
        for node in graph.nodes() {
            self.poll()?;
            if !tour.numbered {
                // Of the two directions of a path, keep the one that starts at the lesser square.
                has_started = self.formula.or([has_started, first[node]]);
                self.formula.add_clause(&[!last[node], has_started]);
            }
            if tour.ends == Ends::Any {
                continue;
            }
            // An edge between the endpoints means that the path has two squares, and is not closed.
            for &successor in graph.successors(node) {
                let edge = circuit.get_edge(node, successor).negated_if(tour.ends == Ends::Closed);
                self.formula.add_clause(&[!last[node], !first[successor], edge]);
            }
            if tour.ends == Ends::Closed {
                let starts = graph.successors(node).iter().map(|&successor| first[successor]);
                self.formula.add_clause(&starts.chain([!last[node]]).collect_vec());
            }
        }
        Ok(())
    }

    /// Lowers the tour's `crossing` and `symmetry` keys.
    fn require_geometry(&mut self, tour: &Tour, circuit: &Circuit) -> Result<()> {
        if tour.has_no_shape_constraint() {
            return Ok(());
        }
        let mut segments: Vec<Segment> = Vec::new();
        let mut links = Vec::new();
        for edge in circuit.edges() {
            self.poll()?;
            segments.push((circuit.graph.square(edge.from), circuit.graph.square(edge.to)));
            links.push(encode_link(&mut self.formula, circuit, edge));
        }
        if !tour.may_cross {
            for (i, j) in find_crossings(&segments) {
                self.poll()?;
                self.formula.add_clause(&[!links[i], !links[j]]);
            }
        }
        if let Some(symmetry) = tour.symmetry {
            for (&(a, b), &link) in segments.iter().zip(&links) {
                self.poll()?;
                let [c, d] = [a, b].map(|square| symmetry.map_square(square, self.board));
                let index = segments.binary_search(&(c.min(d), c.max(d)));
                self.formula.add_clause(&[!link, index.map_or(Lit::FALSE, |index| links[index])]);
            }
        }
        Ok(())
    }

    /// Gives each used edge a direction, so that a visited node has in-degree and out-degree 1.
    fn orient_edges(&mut self, circuit: &mut Circuit) -> Result<()> {
        let mut incoming = circuit.first.iter().map(|&lit| vec![lit]).collect_vec();
        let mut outgoing = circuit.last.iter().map(|&lit| vec![lit]).collect_vec();
        let mut arcs = Vec::new();
        for edge in circuit.edges() {
            self.poll()?;
            let mut alternatives = vec![!edge.lit];
            for (from, to) in [(edge.from, edge.to), (edge.to, edge.from)] {
                if circuit.graph.has_move(from, to) {
                    let lit = self.formula.new_variable();
                    arcs.push(DirectedEdge { from, to, lit });
                    alternatives.push(lit);
                    outgoing[from].push(lit);
                    incoming[to].push(lit);
                }
            }
            self.formula.require_count(Lit::TRUE, alternatives, 1, 1);
        }
        circuit.arcs = arcs;
        for lists in [incoming, outgoing] {
            for (lits, &visited) in lists.into_iter().zip(&circuit.visited) {
                self.poll()?;
                self.formula.require_count(Lit::TRUE, lits.into_iter().chain([!visited]), 1, 1);
            }
        }
        Ok(())
    }

    /// The root of a path is its first node, and that of a cycle is its least visited node.
    fn encode_roots(&mut self, tour: &Tour, circuit: &Circuit) -> Result<Vec<Lit>> {
        if !tour.is_cycle() {
            return Ok(circuit.first.clone());
        }
        let mut roots = Vec::new();
        let mut is_prefix_unvisited = Lit::TRUE;
        for &visited in &circuit.visited {
            self.poll()?;
            roots.push(self.formula.and([is_prefix_unvisited, visited]));
            is_prefix_unvisited = self.formula.and([is_prefix_unvisited, !visited]);
        }
        Ok(roots)
    }
}

/// Whether the tour uses `edge` in either direction, also as the move that closes a numbered tour.
fn encode_link(formula: &mut Formula, circuit: &Circuit, edge: DirectedEdge) -> Lit {
    if !circuit.has_closing_edge || edge.lit == Lit::FALSE {
        return edge.lit;
    }
    let closes_forward = formula.and([circuit.last[edge.from], circuit.first[edge.to]]);
    let closes_backward = formula.and([circuit.last[edge.to], circuit.first[edge.from]]);
    formula.or([edge.lit, closes_forward, closes_backward])
}
