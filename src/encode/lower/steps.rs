//! Encodes the step numbers of a tour. A cycle that avoids the root cannot be numbered, so each of
//! these encodings also eliminates subtours.

use itertools::Itertools;

use super::{Lowerer, Target};
use crate::board::{Node, Square};
use crate::encode::circuit::{Circuit, DirectedEdge};
use crate::encode::{Connect, Gates, Lit, WeightedSum};
use crate::ground::{Sum, Term};
use crate::util::error::Result;

const PRIMES: [usize; 9] = [2, 3, 5, 7, 11, 13, 17, 19, 23];

impl Lowerer<'_> {
    pub(super) fn encode_step_numbers(&mut self, circuit: &Circuit) -> Result<()> {
        let numbers = match circuit.connect {
            Connect::Unary => self.encode_unary_steps(circuit)?,
            Connect::Binary => self.encode_binary_steps(circuit)?,
            Connect::Crt => return self.encode_step_residues(circuit),
            Connect::Lazy | Connect::Mtz | Connect::Flow => return Ok(()),
        };
        self.step_numbers = vec![WeightedSum::default(); self.board.area()];
        for (node, number) in numbers.into_iter().enumerate() {
            self.step_numbers[self.board.index(circuit.graph.square(node))] = number;
        }
        if circuit.connect == Connect::Binary {
            self.propagate_clues(circuit)?;
        }
        Ok(())
    }

    /// Free inputs for the bits of each node's step number, in a network of threshold gates.
    pub(super) fn declare_step_inputs(&mut self) -> Result<Vec<Vec<Lit>>> {
        if !self.ground.uses_steps() {
            return Ok(Vec::new());
        }
        let width = self.board.len().bit_width() as usize;
        self.step_numbers = vec![WeightedSum::default(); self.board.area()];
        let mut inputs = Vec::new();
        for square in self.board.squares() {
            self.poll()?;
            // A gate without terms is false until the search flips it.
            let gate = WeightedSum { constant: -1, terms: Vec::new() };
            self.formula.threshold_gates.get_or_insert_default().extend(vec![gate; width]);
            let bits = self.new_digits(width);
            let terms = bits.iter().zip(0..).map(|(&bit, position)| (bit, 1 << position));
            self.step_numbers[self.board.index(square)] = WeightedSum::new(0, terms);
            inputs.push(bits);
        }
        Ok(inputs)
    }

    /// The arcs, each with the literal for `step(to) == step(from) + 1`. That is false for the arc
    /// that closes a cycle at its root.
    fn encode_incrementing_arcs(
        &mut self,
        circuit: &Circuit,
        digit_count: usize,
    ) -> Result<Vec<DirectedEdge>> {
        self.check_limits(6 * circuit.arcs.len() as u64 * digit_count as u64)?;
        let mut arcs = circuit.arcs.clone();
        let is_cycle = circuit.roots != circuit.first;
        if is_cycle {
            for arc in &mut arcs {
                self.poll()?;
                arc.lit = self.formula.and([arc.lit, !circuit.roots[arc.to]]);
            }
        }
        Ok(arcs)
    }

    fn new_digits(&mut self, digit_count: usize) -> Vec<Lit> {
        (0..digit_count).map(|_| self.formula.new_variable()).collect()
    }

    /// Adds `condition -> (left[i] == right[i])` for each index that both have.
    fn require_equal_digits(
        &mut self,
        condition: Lit,
        left: impl IntoIterator<Item = Lit>,
        right: &[Lit],
    ) -> Result<()> {
        for (left, &right) in left.into_iter().zip(right) {
            self.formula.add_clause(&[!condition, !left, right]);
            self.formula.add_clause(&[!condition, left, !right]);
        }
        self.check_limits(0)
    }

    /// The order encoding: digit t is true if and only if the step number exceeds t.
    fn encode_unary_steps(&mut self, circuit: &Circuit) -> Result<Vec<WeightedSum>> {
        let node_count = circuit.graph.len();
        let arcs = self.encode_incrementing_arcs(circuit, node_count)?;
        let mut numbers = Vec::new();
        for (&visited, &root) in circuit.visited.iter().zip(&circuit.roots) {
            self.check_limits(0)?;
            let mut digits = vec![visited, self.formula.and([visited, !root])];
            digits.extend(self.new_digits(node_count.saturating_sub(2)));
            digits.push(Lit::FALSE);
            for pair in digits.windows(2) {
                self.formula.add_clause(&[pair[0], !pair[1]]);
            }
            numbers.push(digits);
        }
        for DirectedEdge { from, to, lit } in arcs {
            self.require_equal_digits(lit, numbers[from].iter().copied(), &numbers[to][1..])?;
        }
        if self.ground.uses_steps() {
            self.add_step_support_clauses(circuit, &numbers)?;
        }
        // The terms keep the order of the digits, so that a bound is a single literal.
        let to_sum = |digits: Vec<Lit>| WeightedSum {
            constant: digits.iter().filter(|&&digit| digit == Lit::TRUE).count() as i64,
            terms: digits
                .into_iter()
                .filter(|lit| !lit.is_constant())
                .map(|lit| (lit, 1))
                .collect(),
        };
        Ok(numbers.into_iter().map(to_sum).collect())
    }

    /// Redundant constraints on the direct encoding: each step has one square, adjacent to those of
    /// the previous and the next step. Fixed step numbers then propagate before any arc is decided.
    fn add_step_support_clauses(&mut self, circuit: &Circuit, numbers: &[Vec<Lit>]) -> Result<()> {
        let Circuit { graph, visited, last, .. } = circuit;
        let mut has_step = Vec::new();
        for digits in numbers {
            self.check_limits(0)?;
            let lits = digits.windows(2).map(|pair| self.formula.and([pair[0], !pair[1]]));
            has_step.push(lits.collect_vec());
        }
        let visits_all = visited.iter().all(|&lit| lit == Lit::TRUE);
        for step in 0..graph.len() {
            self.check_limits(0)?;
            let candidates = has_step.iter().map(|lits| lits[step]);
            self.formula.require_count(Lit::TRUE, candidates, visits_all.into(), 1);
            if step + 1 == graph.len() {
                break;
            }
            for node in graph.nodes() {
                let successors = graph.successors(node).iter().map(|&to| has_step[to][step + 1]);
                let is_last = if visits_all { Lit::FALSE } else { last[node] };
                let clause = successors.chain([!has_step[node][step], is_last]).collect_vec();
                self.formula.add_clause(&clause);
                let predecessors = graph
                    .neighbors(node)
                    .filter(|&from| graph.has_move(from, node))
                    .map(|from| has_step[from][step]);
                self.formula
                    .add_clause(&predecessors.chain([!has_step[node][step + 1]]).collect_vec());
            }
        }
        Ok(())
    }

    /// The literals for `sum >= lower` and `sum <= upper`, if `sum` is the step number of one square
    /// in the order encoding.
    pub(super) fn get_step_bounds(&self, sum: &Sum, lower: i64, upper: i64) -> Option<[Lit; 2]> {
        let [(Term::Steps(set), 1)] = sum.terms[..] else { return None };
        let square = self.ground.as_constant(set)?.iter(self.board).exactly_one().ok()?;
        self.has_unary_steps().then(|| self.get_unary_bounds(square, lower, upper))
    }

    fn has_unary_steps(&self) -> bool {
        self.formula.circuit.as_ref().is_some_and(|circuit| circuit.connect == Connect::Unary)
    }

    fn get_unary_bounds(&self, square: Square, lower: i64, upper: i64) -> [Lit; 2] {
        let WeightedSum { constant, terms } = &self.step_numbers[self.board.index(square)];
        let get_at_least = |value: i64| match usize::try_from(value - constant - 1) {
            Ok(index) => terms.get(index).map_or(Lit::FALSE, |&(digit, _)| digit),
            Err(_) => Lit::TRUE,
        };
        [get_at_least(lower), !get_at_least(upper + 1)]
    }

    /// Literals whose conjunction is true if and only if the tour visits `square` at `step`.
    pub(super) fn get_step_conjuncts(&self, square: Square, step: i64) -> Vec<Lit> {
        if !(1..=self.board.len() as i64).contains(&step) {
            return vec![Lit::FALSE];
        }
        if self.has_unary_steps() {
            return self.get_unary_bounds(square, step, step).into();
        }
        let bits = &self.step_numbers[self.board.index(square)].terms;
        bits.iter().map(|&(bit, weight)| bit.negated_if(step & weight == 0)).collect()
    }

    fn encode_binary_steps(&mut self, circuit: &Circuit) -> Result<Vec<WeightedSum>> {
        // A subtour can be numbered modulo 2^width only if its length is a multiple of 2^width.
        let width = circuit.graph.len().bit_width() as usize;
        let arcs = self.encode_incrementing_arcs(circuit, width)?;
        let numbers = circuit.graph.nodes().map(|_| self.new_digits(width)).collect_vec();
        for (node, bits) in numbers.iter().enumerate() {
            let one = (0..width).map(|position| Lit::constant(position == 0));
            self.require_equal_digits(circuit.roots[node], one, bits)?;
            self.require_equal_digits(!circuit.visited[node], vec![Lit::FALSE; width], bits)?;
        }
        let get_terms = |node: Node, sign: i64| {
            numbers[node].iter().zip(0..).map(move |(&bit, position)| (bit, sign << position))
        };
        if self.input.target == Target::Ilp {
            for DirectedEdge { from, to, lit } in arcs {
                self.poll()?;
                let difference = WeightedSum::new(0, get_terms(to, 1).chain(get_terms(from, -1)));
                self.formula.require(lit, difference, 1, 1);
            }
        } else {
            let incremented: Vec<Vec<Lit>> =
                numbers.iter().map(|bits| self.encode_increment(bits)).try_collect()?;
            for DirectedEdge { from, to, lit } in arcs {
                self.require_equal_digits(lit, incremented[from].iter().copied(), &numbers[to])?;
            }
        }
        Ok(circuit.graph.nodes().map(|node| WeightedSum::new(0, get_terms(node, 1))).collect())
    }

    fn encode_increment(&mut self, bits: &[Lit]) -> Result<Vec<Lit>> {
        self.poll()?;
        let mut carry = Lit::TRUE;
        let mut result = Vec::new();
        for &bit in bits {
            result.push(self.formula.xor(bit, carry));
            carry = self.formula.and([bit, carry]);
        }
        Ok(result)
    }

    /// Numbers the steps modulo primes whose product exceeds the length of any cycle.
    fn encode_step_residues(&mut self, circuit: &Circuit) -> Result<()> {
        let mut moduli = Vec::new();
        for prime in PRIMES {
            if moduli.iter().product::<usize>() <= circuit.graph.len() {
                moduli.push(prime);
            }
        }
        let arcs = self.encode_incrementing_arcs(circuit, moduli.iter().sum())?;
        for modulus in moduli {
            let residues = circuit.graph.nodes().map(|_| self.new_digits(modulus)).collect_vec();
            for (digits, &root) in residues.iter().zip(&circuit.roots) {
                self.poll()?;
                self.formula.require_count(Lit::TRUE, digits.iter().copied(), 1, 1);
                self.formula.add_clause(&[!root, digits[0]]);
            }
            for &DirectedEdge { from, to, lit } in &arcs {
                let incremented = residues[from].iter().copied().cycle().skip(modulus - 1);
                self.require_equal_digits(lit, incremented, &residues[to])?;
            }
        }
        Ok(())
    }
}
