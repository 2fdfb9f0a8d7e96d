//! Grounds a puzzle's rules and objective: unrolls loops and enforces the size limits.

mod lines;
mod numbers;
mod rules;
mod sets;

use super::{ConstraintId, Domain, Ground, SetId, Sum};
use crate::board::{SquareSet, check_square_count};
use crate::model::Puzzle;
use crate::model::eval::{Evaluator, Member};
use crate::model::expr::{Family, FamilyForm};
use crate::util::cancellation::Stop;
use crate::util::error::{Error, Result};
use crate::util::limits;

impl Ground {
    /// Also reports the errors that depend on a loop variable, such as `row(i)` off the board.
    pub fn new(puzzle: &Puzzle, stop: &Stop) -> Result<Self> {
        let mut full_domain = Domain::of_kinds(0..puzzle.kind_count());
        if !puzzle.tour.as_ref().is_some_and(|tour| tour.visits_all) {
            full_domain |= Domain::VACANT;
        }
        let mut unroller = Unroller {
            puzzle,
            ground: Self::without_rules(puzzle.board.clone(), full_domain),
            constants: Evaluator::for_constants(&puzzle.board),
            stop,
            measured_set_count: 0,
            listed_square_count: 0,
        };
        for rule in &puzzle.rules {
            let constraint = unroller.ground_rule(rule, true)?;
            unroller.ground.rules.push(constraint);
        }
        if let Some(objective) = &puzzle.objective {
            let sum = unroller.ground_number(&objective.number)?;
            let normalized = Sum::default()
                .plus(objective.normalize(1), &sum)
                .and_then(|sum| unroller.ground.simplify_sum(sum))
                .map_err(|error| error.at(&objective.number.span))?;
            unroller.ground.objective = Some(normalized);
        }
        if let Some(statistic) = &puzzle.statistic {
            let sum = unroller.ground_number(statistic)?;
            let simplified = unroller.ground.simplify_sum(sum);
            unroller.ground.statistic =
                Some(simplified.map_err(|error| error.at(&statistic.span))?);
        }
        Ok(unroller.ground)
    }
}

struct Unroller<'a> {
    puzzle: &'a Puzzle,
    ground: Ground,
    constants: Evaluator<'a>,
    stop: &'a Stop,
    /// The number of ground sets that `listed_square_count` includes.
    measured_set_count: usize,
    listed_square_count: u64,
}

impl Unroller<'_> {
    /// Binds the loop variable to each candidate member of `families`, and calls `body` with the
    /// constraint that the candidate is not a member in the solution.
    fn for_each_member(
        &mut self,
        families: &[Family],
        mut body: impl FnMut(&mut Self, ConstraintId) -> Result<()>,
    ) -> Result<()> {
        for family in families {
            let (members, variable_set) = match &*family.form {
                FamilyForm::Squares(set) if !set.constant => {
                    let set = self.ground_set(set)?;
                    (
                        self.constants.list_singletons(&self.ground.support(set), &family.span)?,
                        Some(set),
                    )
                }
                _ => (self.constants.list_members(family)?, None),
            };
            let iteration_count =
                self.constants.check_iteration_count(members.len() as u64, &family.span)?;
            for member in members {
                self.check_size().map_err(|error| error.at(&family.span))?;
                let is_absent = match (&member, variable_set) {
                    (Member::Squares(square), Some(set)) => self.make_disjoint(square.clone(), set),
                    _ => ConstraintId::FALSE,
                };
                self.constants.bind(member, iteration_count);
                body(self, is_absent)?;
                self.constants.unbind();
            }
        }
        Ok(())
    }

    fn make_disjoint(&mut self, squares: SquareSet, set: SetId) -> ConstraintId {
        let squares = self.ground.make_constant(squares);
        let intersection = self.ground.make_intersection([squares, set]);
        self.ground.make_empty(intersection)
    }

    /// Checks for cancellation, and the size of the ground form against its limits.
    fn check_size(&mut self) -> Result<()> {
        self.stop.check()?;
        for id in self.measured_set_count..self.ground.sets.len() {
            // Other filters share their squares with the constant that they were derived from.
            if let Some(squares) = self.ground.as_constant(SetId(id as u32)) {
                self.listed_square_count += squares.stored_len();
            }
        }
        self.measured_set_count = self.ground.sets.len();
        if self.ground.size() > limits::GROUND_NODES {
            let limit = limits::GROUND_NODES;
            return Err(Error::input(format!(
                "unrolled, the rules pass the limit of {limit} parts"
            )));
        }
        check_square_count(self.listed_square_count)
    }
}
