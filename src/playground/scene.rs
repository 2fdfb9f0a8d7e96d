//! The description of a puzzle that the page renders.

use std::time::Duration;

use clap::ValueEnum;
use serde::Serialize;

use super::givens::Givens;
use crate::board::Square;
use crate::draw;
use crate::model::describe::{Describer, Description};
use crate::model::{Ends, Puzzle};
use crate::portfolio::select_candidates;
use crate::search::{Engine, Instance, Options, Query, Strategy, hash_json};
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// The maximum board area at which strategies are probed, which requires initializing a search.
const MAX_PROBED_AREA: usize = 200 * 200;
/// The time for grounding a puzzle to see whether it can be constructed. One that can takes far less.
const CONSTRUCT_PROBE_TIMEOUT: Duration = Duration::from_secs(2);
/// The maximum sides of a board that the page draws. Beyond them, a screen shows no detail.
const MAX_PLACEMENT_SIDE: i32 = 2000;
const MAX_TOUR_SIDE: i32 = 250;

#[derive(Serialize)]
pub struct Scene {
    title: String,
    description: Description,
    cols: i32,
    rows: i32,
    /// What each kind of piece is called. A tour has none.
    kinds: Vec<String>,
    /// Whether a finished tour returns to its start.
    closed: bool,
    /// The branching strategies that support the puzzle.
    pub strategies: Vec<Strategy>,
    can_construct: bool,
    givens: Givens,
    /// `None` if the board is too large to draw.
    drawing: Option<Drawing>,
    /// The same for two scenes if a board of one is a board of the other.
    layout_hash: String,
}

#[derive(Serialize)]
struct Drawing {
    /// The empty board. The page reuses its definitions: `#board`, `#clues` and each `#kind`.
    svg: String,
    holes: Vec<Square>,
    /// The name of each region, with its last square.
    region_labels: Vec<(char, Square)>,
}

impl Scene {
    pub fn new(puzzle: &Puzzle) -> Result<Self> {
        let board = &puzzle.board;
        let is_supported = |&strategy: &Strategy| {
            let options = Options { strategy: Some(strategy), ..Options::default() };
            board.area() <= MAX_PROBED_AREA && puzzle.trace(&options).is_ok()
        };
        let (drawing, givens) = match is_drawable(puzzle) {
            true => (Some(Drawing::new(puzzle)?), Givens::find(puzzle)?),
            false => (None, Givens::new(puzzle)),
        };
        let (describer, kind_names) = (Describer::new(puzzle), puzzle.kind_names());
        Ok(Self {
            title: puzzle.title().into(),
            description: puzzle.describe()?,
            cols: board.cols(),
            rows: board.rows(),
            kinds: (0..kind_names.len()).map(|kind| describer.describe_kind(kind)).collect(),
            closed: puzzle.tour.as_ref().is_some_and(|tour| tour.ends == Ends::Closed),
            strategies: Strategy::value_variants().iter().copied().filter(is_supported).collect(),
            can_construct: probe_construct(puzzle).is_ok(),
            layout_hash: hash_json(&(
                board.cols(),
                board.rows(),
                board.holes(),
                kind_names,
                &givens,
            )),
            givens,
            drawing,
        })
    }
}

impl Drawing {
    fn new(puzzle: &Puzzle) -> Result<Self> {
        let labels = puzzle.regions.iter();
        let labels =
            labels.filter_map(|(&name, region)| Some((name, region.iter(&puzzle.board).last()?)));
        Ok(Self {
            svg: draw::svg(puzzle, &[])?,
            holes: puzzle.board.holes().to_vec(),
            region_labels: labels.collect(),
        })
    }
}

/// Whether the page draws the board of `puzzle`.
pub fn is_drawable(puzzle: &Puzzle) -> bool {
    let max_side = if puzzle.tour.is_some() { MAX_TOUR_SIDE } else { MAX_PLACEMENT_SIDE };
    puzzle.board.cols().max(puzzle.board.rows()) <= max_side
}

/// Fails unless the construct engine takes `puzzle`.
fn probe_construct(puzzle: &Puzzle) -> Result<()> {
    let stop = Stop::default().child(Some(CONSTRUCT_PROBE_TIMEOUT));
    let options = Options { engine: Engine::Construct, stop, ..Options::default() }.resolve()?;
    select_candidates(&Instance::new(puzzle.clone(), options)?, Query::Optimize).map(drop)
}
