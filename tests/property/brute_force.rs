//! The solutions of a small puzzle, found by running the checker on every candidate.

use std::collections::BTreeSet;

use itertools::Itertools;
use queenside::{Puzzle, Result, Solution, Square};
use toml::{Table, Value};

/// Equal for two solutions if and only if they count as one.
pub type SolutionKey = Vec<Vec<Vec<Square>>>;

pub struct Expected<'a> {
    puzzle: &'a Puzzle,
    is_closed_tour: bool,
    pub is_maximization: bool,
    pub optimum: Option<i64>,
    /// With an objective, only the optimal solutions.
    pub solutions: BTreeSet<SolutionKey>,
    /// The number of `solutions` up to rotation, reflection and color permutation.
    pub class_count: usize,
    /// The number of `solutions` up to rotation and reflection.
    pub board_class_count: usize,
}

struct ValidSolution {
    solution: Solution,
    objective: Option<i64>,
}

impl<'a> Expected<'a> {
    pub fn new(puzzle: &'a Puzzle, model: &Table) -> Result<Self> {
        let mut valid = Vec::new();
        match model.get("pieces").and_then(Value::as_table) {
            Some(pieces) => enumerate_placements(puzzle, &get_kind_names(pieces), &mut valid)?,
            None => enumerate_tours(puzzle, &mut Vec::new(), &mut valid)?,
        }
        let is_maximization = model.contains_key("maximize");
        let objectives = valid.iter().filter_map(|valid| valid.objective);
        let optimum = if is_maximization { objectives.max() } else { objectives.min() };
        valid.retain(|valid| valid.objective == optimum);

        let ends = model.get("tour").and_then(|tour| tour.get("ends")?.as_str());
        let mut expected = Self {
            puzzle,
            is_closed_tour: ends == Some("closed"),
            is_maximization,
            optimum,
            solutions: BTreeSet::new(),
            class_count: 0,
            board_class_count: 0,
        };
        expected.solutions = valid.iter().map(|valid| expected.get_key(&valid.solution)).collect();
        [expected.class_count, expected.board_class_count] = [false, true].map(|keep_colors| {
            let keys =
                valid.iter().map(|valid| expected.get_class_key(&valid.solution, keep_colors));
            keys.unique().count()
        });
        Ok(expected)
    }

    /// The occupied or visited squares of each solution.
    pub fn list_square_sets(&self) -> Vec<BTreeSet<Square>> {
        self.solutions.iter().map(|key| key.iter().flatten().flatten().copied().collect()).collect()
    }

    pub fn get_key(&self, solution: &Solution) -> SolutionKey {
        self.get_image_key(solution, 0)
    }

    fn get_class_key(&self, solution: &Solution, keep_colors: bool) -> SolutionKey {
        let board = self.puzzle.board();
        let symmetry_count = if board.cols() == board.rows() { 8 } else { 4 };
        let get_key = |symmetry| {
            let mut key = self.get_image_key(solution, symmetry);
            if !keep_colors {
                key.iter_mut().for_each(|colors| colors.sort());
            }
            key
        };
        (0..symmetry_count).map(get_key).min().unwrap()
    }

    /// The bits of `symmetry` flip the columns, flip the rows, and transpose.
    fn get_image_key(&self, solution: &Solution, symmetry: u8) -> SolutionKey {
        let board = self.puzzle.board();
        let map_square = |&Square { col, row }: &Square| {
            let col = if symmetry & 1 == 0 { col } else { board.cols() + 1 - col };
            let row = if symmetry & 2 == 0 { row } else { board.rows() + 1 - row };
            if symmetry & 4 == 0 { Square::new(col, row) } else { Square::new(row, col) }
        };
        match solution {
            Solution::Pieces(kinds) => {
                let mut key = Vec::new();
                for (_, colors) in &kinds.iter().chunk_by(|(name, _)| name.split('[').next()) {
                    key.push(
                        colors
                            .map(|(_, squares)| squares.iter().map(map_square).sorted().collect())
                            .collect(),
                    );
                }
                key
            }
            Solution::Tour(path) => {
                let mut path = path.iter().map(map_square).collect_vec();
                if path.len() == 1 || self.puzzle.counted_things(false).contains("numbered") {
                    return vec![vec![path]];
                }
                if self.is_closed_tour {
                    path.push(path[0]);
                }
                let edges = path.into_iter().tuple_windows().map(|(a, b)| vec![a.min(b), a.max(b)]);
                vec![edges.sorted().collect()]
            }
        }
    }
}

fn get_kind_names(pieces: &Table) -> Vec<String> {
    let mut names = Vec::new();
    for (name, piece) in pieces {
        match piece.get("colors").and_then(Value::as_integer) {
            Some(color_count) => {
                names.extend((1..=color_count).map(|color| format!("{name}[{color}]")))
            }
            None => names.push(name.clone()),
        }
    }
    names
}

fn enumerate_placements(
    puzzle: &Puzzle,
    kind_names: &[String],
    valid: &mut Vec<ValidSolution>,
) -> Result<()> {
    let squares = puzzle.board().squares().collect_vec();
    for assignment in squares.iter().map(|_| 0..=kind_names.len()).multi_cartesian_product() {
        let get_squares = |kind| {
            assignment
                .iter()
                .positions(|&value| value == kind)
                .map(|index| squares[index])
                .collect()
        };
        let kinds =
            kind_names.iter().enumerate().map(|(kind, name)| (name.clone(), get_squares(kind)));
        let solution = Solution::Pieces(kinds.collect());
        let verdict = puzzle.check(&solution)?;
        if verdict.is_valid() {
            valid.push(ValidSolution { solution, objective: verdict.objective });
        }
    }
    Ok(())
}

/// Tries every extension of `path`, and prunes only after an illegal move.
fn enumerate_tours(
    puzzle: &Puzzle,
    path: &mut Vec<Square>,
    valid: &mut Vec<ValidSolution>,
) -> Result<()> {
    for square in puzzle.board().squares() {
        if path.contains(&square) {
            continue;
        }
        path.push(square);
        let solution = Solution::Tour(path.clone());
        let verdict = puzzle.check(&solution)?;
        if verdict.is_valid() {
            valid.push(ValidSolution { solution, objective: verdict.objective });
        }
        if verdict.violations.iter().all(|violation| violation.rule != "moves") {
            enumerate_tours(puzzle, path, valid)?;
        }
        path.pop();
    }
    Ok(())
}
