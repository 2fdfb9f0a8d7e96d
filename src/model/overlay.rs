//! Merges a model file with the base that it extends.

use std::collections::BTreeSet;

use super::definitions::get_definition_name;
use super::file::{BoardTable, ModelFile, PieceTable, TourTable};
use super::text::TextOrTable;

impl ModelFile {
    /// Merges this file with `base`. Its own keys take precedence.
    pub fn merge(self, base: Self) -> Self {
        // A definition overrides the one of the same name, whatever its parameters are.
        let overridden: BTreeSet<&str> = self.define.keys().map(get_definition_name).collect();
        let mut define = base.define;
        define.retain(|key, _| !overridden.contains(get_definition_name(key)));
        define.extend(self.define);
        let sets_objective = self.maximize.is_some() || self.minimize.is_some();
        let (maximize, minimize) = if sets_objective {
            (self.maximize, self.minimize)
        } else {
            (base.maximize, base.minimize)
        };
        Self {
            title: self.title.or(base.title),
            about: self.about.or(base.about),
            extends: None,
            params: base.params.into_iter().chain(self.params).collect(),
            define,
            data: base.data.into_iter().chain(self.data).collect(),
            board: merge_options(self.board, base.board, BoardTable::merge),
            pieces: merge_options(self.pieces, base.pieces, |own, mut pieces| {
                for (name, TextOrTable(piece)) in own {
                    let inherited = pieces.remove(&name).unwrap_or_default().0;
                    pieces.insert(name, TextOrTable(piece.merge(inherited)));
                }
                pieces
            }),
            tour: merge_options(self.tour, base.tour, TourTable::merge),
            rules: base.rules.into_iter().chain(self.rules).collect(),
            maximize,
            minimize,
        }
    }
}

fn merge_options<T>(own: Option<T>, base: Option<T>, merge: impl FnOnce(T, T) -> T) -> Option<T> {
    match (own, base) {
        (Some(own), Some(base)) => Some(merge(own, base)),
        (own, base) => own.or(base),
    }
}

impl BoardTable {
    fn merge(mut self, mut base: Self) -> Self {
        let (holes, wrap) =
            (self.holes.take().or(base.holes.take()), self.wrap.take().or(base.wrap.take()));
        let sets_shape =
            [&self.size, &self.rows, &self.cols, &self.map].iter().any(|key| key.is_some());
        Self { holes, wrap, ..if sets_shape { self } else { base } }
    }
}

impl PieceTable {
    fn merge(self, base: Self) -> Self {
        Self {
            moves: self.moves.or(base.moves),
            colors: self.colors.or(base.colors),
            blocked: self.blocked.or(base.blocked),
            noun: self.noun.or(base.noun),
        }
    }
}

impl TourTable {
    fn merge(self, base: Self) -> Self {
        Self {
            moves: self.moves.or(base.moves),
            ends: self.ends.or(base.ends),
            visit: self.visit.or(base.visit),
            start: self.start.or(base.start),
            end: self.end.or(base.end),
            crossing: self.crossing.or(base.crossing),
            symmetry: self.symmetry.or(base.symmetry),
            numbered: self.numbered.or(base.numbered),
        }
    }
}
