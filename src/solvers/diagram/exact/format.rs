//! The encoding of a node as words, and the arithmetic on its counts.
//!
//! A node is a state, an optional degree, an optional objective, and a polynomial whose coefficients
//! are the numbers of paths of each degree. The number of limbs is chosen so that no coefficient
//! overflows, so a polynomial is added as one long integer.

use num_bigint::BigUint;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Degrees {
    /// Every path has the degree 0.
    Absent,
    /// Each degree of a state has its own node, with one coefficient.
    Sparse,
    /// A state has one node, with a coefficient for each degree from 0. Higher ones are dropped.
    Dense,
}

/// Its methods are inlined, so that a kernel that is given a constant format has no loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// The number of words of a state.
    pub state_length: usize,
    pub degrees: Degrees,
    /// Whether a node keeps only the paths with the highest objective.
    pub has_objective: bool,
    pub coefficient_count: usize,
    /// The number of words of a coefficient. It is 0 if paths are not counted.
    pub limb_count: usize,
}

/// Some paths with the same state and objective.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub state: &'a [u64],
    pub objective: i64,
    /// The degree of the first coefficient.
    pub degree: i64,
    /// The limbs of each coefficient, both in ascending order.
    pub counts: &'a [u64],
}

impl Format {
    /// A state with a count of one word.
    #[inline(always)]
    pub fn new_scalar(state_length: usize) -> Self {
        let degrees = Degrees::Absent;
        Self { state_length, degrees, has_objective: false, coefficient_count: 1, limb_count: 1 }
    }

    /// The number of words that identify a node.
    #[inline(always)]
    fn key_length(self) -> usize {
        self.state_length + usize::from(self.degrees == Degrees::Sparse)
    }

    #[inline(always)]
    fn header_length(self) -> usize {
        self.key_length() + usize::from(self.has_objective)
    }

    #[inline(always)]
    pub fn node_length(self) -> usize {
        self.header_length() + self.coefficient_count * self.limb_count
    }

    /// Reads the node at the start of `words`.
    #[inline(always)]
    pub fn read_node(self, words: &[u64]) -> Node<'_> {
        let words = &words[..self.node_length()];
        let is_sparse = self.degrees == Degrees::Sparse;
        Node {
            state: &words[..self.state_length],
            degree: if is_sparse { words[self.state_length] as i64 } else { 0 },
            objective: if self.has_objective { words[self.key_length()] as i64 } else { 0 },
            counts: &words[self.header_length()..],
        }
    }

    #[inline(always)]
    pub fn read_nodes(self, words: &[u64]) -> impl Iterator<Item = Node<'_>> {
        words.chunks_exact(self.node_length()).map(move |words| self.read_node(words))
    }

    /// Extends the paths of `node` by a transition to `state`. Returns `None` if all are dropped.
    #[inline(always)]
    pub fn extend_paths<'a>(
        self,
        node: Node<'a>,
        state: &'a [u64],
        weight: i64,
        degree: i64,
    ) -> Option<Node<'a>> {
        let objective = if self.has_objective { node.objective + weight } else { 0 };
        let mut counts = node.counts;
        if self.degrees == Degrees::Dense && degree > 0 {
            let kept_count = self.coefficient_count.checked_sub(degree as usize)?;
            counts = &counts[..kept_count * self.limb_count];
            counts.iter().rfind(|&&limb| limb != 0)?;
        }
        Some(Node { state, objective, degree: node.degree + degree, counts })
    }

    /// `node` must have been read, and perhaps extended, in this format.
    #[inline(always)]
    pub fn append_node(self, node: Node, words: &mut Vec<u64>) {
        self.append_header(node, words);
        if self.degrees == Degrees::Dense {
            for _ in 0..node.degree as usize * self.limb_count {
                words.push(0);
            }
        }
        match *node.counts {
            [] => {}
            [limb] => words.push(limb),
            _ => words.extend_from_slice(node.counts),
        }
    }

    #[inline(always)]
    fn append_header(self, node: Node, words: &mut Vec<u64>) {
        words.extend_from_slice(node.state);
        if self.degrees == Degrees::Sparse {
            words.push(node.degree as u64);
        }
        if self.has_objective {
            words.push(node.objective as u64);
        }
    }

    /// Adds `node` to the node at the start of `words`, which has the same key.
    #[inline(always)]
    pub fn add_node(self, node: Node, words: &mut [u64]) {
        let (header, counts) = words[..self.node_length()].split_at_mut(self.header_length());
        if self.has_objective {
            let objective = &mut header[self.key_length()];
            if node.objective < *objective as i64 {
                return;
            }
            if node.objective > *objective as i64 {
                *objective = node.objective as u64;
                counts.fill(0);
            }
        }
        let first_limb = counts.len() - node.counts.len();
        let (sums, limbs) = (&mut counts[first_limb..], node.counts);
        if self.limb_count == 1 {
            for index in 0..limbs.len() {
                sums[index] += limbs[index];
            }
        } else {
            let mut carry = false;
            for index in 0..limbs.len() {
                (sums[index], carry) = sums[index].carrying_add(limbs[index], carry);
            }
        }
    }

    /// Re-encodes `words` from the format `source`. Only zeros may fall outside this format.
    pub fn convert_nodes(self, source: Self, words: &[u64], output: &mut Vec<u64>) {
        output.clear();
        for node in source.read_nodes(words) {
            self.append_header(node, output);
            let start = output.len();
            output.resize(start + self.coefficient_count * self.limb_count, 0);
            let targets = output[start..].chunks_exact_mut(self.limb_count);
            for (target, limbs) in targets.zip(node.counts.chunks_exact(source.limb_count)) {
                target.iter_mut().zip(limbs).for_each(|(target, &limb)| *target = limb);
            }
        }
    }

    /// Returns the number of paths of `node` that have `degree`, or 1 if paths are not counted.
    pub fn get_count(self, node: Node, degree: i64) -> BigUint {
        let index = degree.checked_sub(node.degree).and_then(|index| usize::try_from(index).ok());
        match index.filter(|&index| index < self.coefficient_count) {
            None => BigUint::ZERO,
            Some(_) if self.limb_count == 0 => BigUint::from(1u8),
            Some(index) => {
                let limbs = &node.counts[index * self.limb_count..][..self.limb_count];
                let digits = limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]);
                BigUint::new(digits.collect())
            }
        }
    }
}
