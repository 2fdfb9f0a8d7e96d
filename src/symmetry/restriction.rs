//! Restricts a puzzle to the solutions that some group elements fix.

use itertools::Itertools;

use super::element::GroupElement;
use crate::board::{Board, MoveGraph, Square, SquareSet, Symmetry, check_square_count};
use crate::model::expr::{Comparison, Expr, NumberForm, RuleForm, Set, SetForm, SetOperator};
use crate::model::{Placement, Puzzle, Tour};
use crate::util::error::{Error, Result, Span};

/// The puzzle whose solutions are exactly those of `puzzle` that each of `elements` maps to itself.
///
/// The elements need not be symmetries of the rules. A numbered tour is a sequence of squares, and
/// any other tour is the same in either direction and, if it is closed, from any start.
pub fn restrict_to_fixed(puzzle: &Puzzle, elements: &[GroupElement]) -> Result<Puzzle> {
    let mut restrictor = Restrictor::new(puzzle);
    let mut tour = puzzle.tour.clone();
    for element in elements {
        check_element(puzzle, element)?;
        match &mut tour {
            None => restrictor.require_fixed_kinds(element),
            Some(tour) if tour.numbered => restrictor.require_fixed_squares(element)?,
            Some(tour) => restrictor.require_fixed_tour(tour, element)?,
        }
    }
    Ok(Puzzle { tour, ..restrictor.into_puzzle() })
}

/// Fails unless `element` permutes the board's rectangle, and rules can express its images.
fn check_element(puzzle: &Puzzle, element: &GroupElement) -> Result<()> {
    let (board, translation) = (&puzzle.board, element.translation);
    let is_valid = element.symmetry.preserves_rectangle(board)
        && (translation.cols == 0 || board.wrap().cols)
        && (translation.rows == 0 || board.wrap().rows)
        // The image under `symmetry` alone could be a hole, which `shift` would not map back.
        && (!element.has_translation() || element.symmetry.preserves(board))
        && element.kinds.iter().copied().sorted().eq(0..puzzle.kind_count());
    if is_valid {
        return Ok(());
    }
    Err(Error::unsupported(format!("{element:?} cannot be imposed on this board")))
}

/// Adds rules to a puzzle.
pub struct Restrictor<'a> {
    board: &'a Board,
    /// The source of every added rule.
    span: Span,
    restricted: Puzzle,
}

impl<'a> Restrictor<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        let span = Span::from_text("symmetry", "the imposed symmetry");
        Self { board: &puzzle.board, span, restricted: puzzle.clone() }
    }

    pub fn into_puzzle(self) -> Puzzle {
        self.restricted
    }

    /// The images of `sources` hold the images of their pieces. `element` may translate along an
    /// axis that does not wrap, if no source crosses the edge.
    pub fn require_images(&mut self, element: &GroupElement, sources: &SquareSet) {
        let images = sources.iter(self.board).map(|square| element.map_square(square, self.board));
        let targets: SquareSet = images.filter(|&image| self.board.contains(image)).collect();
        for (kind, &image) in element.kinds.iter().enumerate() {
            let left = self.build_image(self.build_kind_on(kind, sources), element);
            let right = self.build_kind_on(image, &targets);
            self.add_rule(RuleForm::SetEquality { left, right, equal: true });
        }
    }

    /// The normalized objective, if there is one, is at least `cutoff`.
    pub fn require_objective(&mut self, cutoff: i64) {
        let Some(objective) = self.restricted.objective.clone() else { return };
        let bound = self.build_constant(NumberForm::Literal(objective.normalize(cutoff)));
        let comparison = if objective.maximize { Comparison::AtLeast } else { Comparison::AtMost };
        self.add_rule(RuleForm::Compare(objective.number, comparison, bound));
    }

    /// `squares` hold what they hold in `placement`.
    pub fn require_pieces(&mut self, squares: &SquareSet, placement: &Placement) {
        for (kind, occupied) in placement.iter().enumerate() {
            let expected = squares.intersection(&occupied.iter().copied().collect());
            let left = self.build_kind_on(kind, squares);
            let right = self.build_constant(SetForm::Fixed(expected));
            self.add_rule(RuleForm::SetEquality { left, right, equal: true });
        }
    }

    /// The image of each kind's squares is the squares of the kind's image. A piece whose image is a
    /// hole violates this too, because no kind in a cycle can then have as many as its predecessor.
    fn require_fixed_kinds(&mut self, element: &GroupElement) {
        let moves_squares = element.symmetry != Symmetry::IDENTITY || element.has_translation();
        for (kind, &image) in element.kinds.iter().enumerate() {
            if moves_squares || kind != image {
                let left = self.build_image(self.build_kind(kind), element);
                let right = self.build_kind(image);
                self.add_rule(RuleForm::SetEquality { left, right, equal: true });
            }
        }
    }

    /// The tour visits only squares that `element` fixes.
    fn require_fixed_squares(&mut self, element: &GroupElement) -> Result<()> {
        let is_fixed = |&square: &Square| element.map_square(square, self.board) == square;
        let fixed = SquareSet::all().try_iter(self.board)?.filter(is_fixed).collect();
        let fixed = self.build_constant(SetForm::Fixed(fixed));
        self.add_rule(RuleForm::Subset(self.build_kind(0), fixed));
        Ok(())
    }

    /// The links determine an unnumbered tour, unless it has only one square.
    fn require_fixed_tour(&mut self, tour: &mut Tour, element: &GroupElement) -> Result<()> {
        if !tour.is_cycle() && (!tour.visits_all || self.board.len() == 1) {
            self.require_fixed_kinds(element);
        }
        let generators = [element.symmetry, tour.symmetry.unwrap_or(Symmetry::IDENTITY)];
        let group = Symmetry::generate_group(&generators);
        let generator =
            generators.into_iter().find(|&symmetry| Symmetry::generate_group(&[symmetry]) == group);
        match generator {
            Some(symmetry) if !element.has_translation() => {
                tour.symmetry = Some(symmetry).filter(|&symmetry| symmetry != Symmetry::IDENTITY);
                Ok(())
            }
            _ => self.require_fixed_links(tour, element),
        }
    }

    /// The tour uses each link only together with its image.
    fn require_fixed_links(&mut self, tour: &Tour, element: &GroupElement) -> Result<()> {
        check_square_count(MoveGraph::max_edge_count(self.board, &tour.moves))?;
        let graph = MoveGraph::new(self.board, &tour.moves);
        for from in graph.nodes() {
            for to in graph.neighbors(from).filter(|&to| from < to) {
                let link = [from, to].map(|node| graph.square(node));
                let image = link.map(|square| element.map_square(square, self.board));
                let [left, right] = [link, image].map(|ends| {
                    let [first, second] = ends.map(|square| self.build_singleton(square));
                    self.build_variable(NumberForm::LinksBetween(first, second))
                });
                self.add_rule(RuleForm::Compare(left, Comparison::AtMost, right));
            }
        }
        Ok(())
    }

    fn build_image(&self, mut set: Set, element: &GroupElement) -> Set {
        if element.symmetry != Symmetry::IDENTITY {
            set = self.build_variable(SetForm::Transformed(set, element.symmetry));
        }
        if element.has_translation() {
            let [cols, rows] = [element.translation.cols, element.translation.rows]
                .map(|component| self.build_constant(NumberForm::Literal(component.into())));
            set = self.build_variable(SetForm::Shift(set, cols, rows));
        }
        set
    }

    fn build_kind(&self, kind: usize) -> Set {
        self.build_variable(SetForm::Kinds(kind..kind + 1))
    }

    fn build_kind_on(&self, kind: usize, squares: &SquareSet) -> Set {
        let squares = self.build_constant(SetForm::Fixed(squares.clone()));
        let operations = vec![(SetOperator::Intersection, squares)];
        self.build_variable(SetForm::Chain(self.build_kind(kind), operations))
    }

    /// The set of `square`, which is empty for a hole.
    fn build_singleton(&self, square: Square) -> Set {
        let squares = self.board.contains(square).then_some(square);
        self.build_constant(SetForm::Fixed(squares.into_iter().collect()))
    }

    fn build_constant<T>(&self, form: T) -> Expr<T> {
        Expr { constant: true, ..self.build_variable(form) }
    }

    fn build_variable<T>(&self, form: T) -> Expr<T> {
        Expr { form: Box::new(form), span: self.span.clone(), constant: false }
    }

    fn add_rule(&mut self, form: RuleForm) {
        let rule = self.build_variable(form);
        self.restricted.rules.push(rule);
    }
}
