//! Three-valued evaluation and propagation of constraints.

use std::sync::Arc;

use super::domains::{Bound, Conflict, Domains, Interval, PropagationResult};
use super::expression::Constraint;
use super::step_set::StepSet;
use crate::board::bitboard::Bitboard;

impl<const W: usize> Constraint<W> {
    /// The truth value, or `None` if the domains do not determine it.
    pub fn evaluate(&self, domains: &Domains<W>) -> Option<bool> {
        match self {
            Self::Empty(set) if !set.get_bound(domains, Bound::Lower).is_empty() => Some(false),
            Self::Empty(set) => set.get_bound(domains, Bound::Upper).is_empty().then_some(true),
            Self::Linear(sum, allowed) => {
                let Interval { min, max } = sum.get_bounds(domains);
                if max < allowed.min || min > allowed.max {
                    return Some(false);
                }
                if let Some(cell) = sum.as_step_variable(domains) {
                    let range = StepSet::up_to(allowed.max) - StepSet::up_to(allowed.min - 1);
                    if !domains.step_sets[cell].intersects(range) {
                        return Some(false);
                    }
                }
                (min >= allowed.min && max <= allowed.max).then_some(true)
            }
            Self::Not(operand) => operand.evaluate(domains).map(|value| !value),
            Self::All(operands) => {
                let mut conjunction = Some(true);
                for operand in operands {
                    match operand.evaluate(domains) {
                        Some(false) => return Some(false),
                        Some(true) => {}
                        None => conjunction = None,
                    }
                }
                conjunction
            }
            Self::Connected(connected) => connected.evaluate(domains),
            Self::Memoized { operand, memo_index, .. } => {
                domains.memo.get_or_evaluate(*memo_index, || operand.evaluate(domains))
            }
        }
    }

    /// Propagates that the constraint has the value `polarity`. Under a complete assignment, it
    /// returns a conflict unless that already holds.
    pub fn enforce(&self, domains: &mut Domains<W>, polarity: bool) -> PropagationResult {
        match (self, polarity) {
            (Self::Not(operand), _) => operand.enforce(domains, !polarity),
            (Self::Empty(set), true) => set.force(domains, domains.board, false),
            (Self::Empty(set), false) => {
                let supports = set.get_bound(domains, Bound::Upper);
                match supports.len() {
                    0 => Err(Conflict),
                    1 => set.force(domains, supports, true),
                    _ => Ok(()),
                }
            }
            (Self::Linear(sum, allowed), true) => {
                sum.propagate_bounds(domains, allowed.min, allowed.max)
            }
            (Self::Linear(sum, forbidden), false) => sum.exclude_range(domains, *forbidden),
            (Self::All(operands), true) => {
                operands.iter().try_for_each(|operand| operand.enforce(domains, true))
            }
            (Self::All(operands), false) => falsify_conjunction(operands, domains),
            (Self::Connected(connected), _) => connected.enforce(domains, polarity),
            (Self::Memoized { operand, memo_index, .. }, _) => {
                if !domains.memo.is_enforced(*memo_index, polarity) {
                    let start = domains.memo.get_timestamp();
                    operand.enforce(domains, polarity)?;
                    domains.memo.record_enforcement(*memo_index, polarity, start);
                }
                Ok(())
            }
        }
    }

    /// The cells whose domains can affect the truth value.
    pub fn get_scope(&self, board: Bitboard<W>) -> Bitboard<W> {
        match self {
            Self::Empty(set) => set.get_scope(board, board),
            Self::Linear(sum, _) => sum.get_scope(board),
            Self::Not(operand) => operand.get_scope(board),
            Self::All(operands) => operands
                .iter()
                .fold(Bitboard::EMPTY, |scope, operand| scope | operand.get_scope(board)),
            Self::Connected(connected) => connected.set.get_scope(board, board),
            Self::Memoized { scope, .. } => **scope,
        }
    }
}

/// Unit propagation: if all operands but one are true, that one is false.
fn falsify_conjunction<const W: usize>(
    operands: &[Arc<Constraint<W>>],
    domains: &mut Domains<W>,
) -> PropagationResult {
    let Some((last, others)) = operands.split_last() else { return Err(Conflict) };
    let mut undetermined = None;
    for operand in others {
        match operand.evaluate(domains) {
            Some(true) => {}
            None if undetermined.is_none() => undetermined = Some(operand),
            _ => return Ok(()),
        }
    }
    match undetermined {
        None => last.enforce(domains, false),
        Some(operand) if last.evaluate(domains) == Some(true) => operand.enforce(domains, false),
        Some(_) => Ok(()),
    }
}
