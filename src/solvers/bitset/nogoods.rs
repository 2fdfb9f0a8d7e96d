//! Expands a monotone literal into the small sets of variables that make it true.

use super::circuit::{Circuit, Literal, Signal, WeightedLiteral, sum_weights};

pub const MAX_NOGOOD_SIZE: usize = 4;

/// A sorted set of variables that must not all be true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Nogood {
    variables: [u16; MAX_NOGOOD_SIZE],
    size: u8,
}

impl Nogood {
    /// Returns `None` if there are more than [`MAX_NOGOOD_SIZE`] distinct `variables`.
    pub fn new(variables: impl IntoIterator<Item = usize>) -> Option<Self> {
        variables.into_iter().try_fold(Self::default(), Self::with_variable)
    }

    pub fn get_size(&self) -> usize {
        self.size.into()
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        self.variables.into_iter().take(self.get_size()).map(usize::from)
    }

    fn with_variable(mut self, variable: usize) -> Option<Self> {
        let (size, variable) = (self.get_size(), variable as u16);
        if let Err(index) = self.variables[..size].binary_search(&variable) {
            *self.variables.get_mut(size)? = variable;
            self.variables[index..=size].rotate_right(1);
            self.size += 1;
        }
        Some(self)
    }
}

pub struct NogoodExpander {
    pub max_size: usize,
    /// The number of partial nogoods that all further expansions may still build.
    pub remaining_steps: usize,
}

impl NogoodExpander {
    /// The nogoods that are equivalent to "`literal` is false if all of `premise` are true". Returns
    /// `None` if `literal` is not monotone in the variables, or if a limit is exceeded.
    pub fn expand_literal(
        &mut self,
        circuit: &Circuit,
        premise: Nogood,
        literal: Literal,
    ) -> Option<Vec<Nogood>> {
        let mut nogoods = Vec::new();
        self.append_implicants(circuit, premise, literal, &mut nogoods)?;
        Some(nogoods)
    }

    /// Appends the unions of `prefix` with each implicant of `literal`.
    fn append_implicants(
        &mut self,
        circuit: &Circuit,
        prefix: Nogood,
        literal: Literal,
        output: &mut Vec<Nogood>,
    ) -> Option<()> {
        self.remaining_steps = self.remaining_steps.checked_sub(1)?;
        let implicant = match literal.signal {
            Signal::True if literal.is_positive => prefix,
            Signal::True => return Some(()),
            Signal::Variable(_) => prefix.with_variable(literal.as_variable()?)?,
            Signal::Gate(gate) => {
                let gate = Some(&circuit[gate]).filter(|gate| gate.upper.is_none())?;
                let slack = sum_weights(&gate.terms) - gate.lower;
                let (weight, slack) = if literal.is_positive {
                    (gate.lower, slack)
                } else {
                    (slack + 1, gate.lower - 1)
                };
                let choice =
                    Choice { terms: &gate.terms, is_positive: literal.is_positive, weight, slack };
                return self.append_choices(circuit, prefix, choice, output);
            }
        };
        (implicant.get_size() <= self.max_size).then(|| output.push(implicant))
    }

    /// Appends the unions of `prefix` with each implicant of `choice`.
    fn append_choices(
        &mut self,
        circuit: &Circuit,
        prefix: Nogood,
        mut choice: Choice,
        output: &mut Vec<Nogood>,
    ) -> Option<()> {
        let mut extensions = Vec::new();
        while choice.slack >= 0
            && let Some(&(term, weight)) = choice.terms.split_off_first()
        {
            let literal = if choice.is_positive { term } else { !term };
            if weight >= choice.weight {
                self.append_implicants(circuit, prefix, literal, output)?;
            } else {
                self.append_implicants(circuit, prefix, literal, &mut extensions)?;
                for extension in extensions.drain(..) {
                    let others = Choice { weight: choice.weight - weight, ..choice };
                    self.append_choices(circuit, extension, others, output)?;
                }
            }
            choice.slack -= weight;
        }
        Some(())
    }
}

/// The condition that the `terms` with the value `is_positive` weigh at least `weight`.
#[derive(Clone, Copy)]
struct Choice<'a> {
    terms: &'a [WeightedLiteral],
    is_positive: bool,
    weight: i64,
    /// The total weight of `terms`, minus `weight`.
    slack: i64,
}
