//! The instances of a model over lists and ranges of parameter values.

use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;

use super::b_file::BFile;
use crate::model::Model;
use crate::search::Options;
use crate::util::error::{Error, Result};

const MAX_INSTANCES: usize = 1_000_000;

/// The values of a parameter: `n=10`, `n=4..12`, `n=4,6,8`, or with other parameters `k=0..n`.
#[derive(Clone, Debug)]
pub struct ParamSetting {
    name: String,
    /// The text after `=`.
    values: String,
}

impl FromStr for ParamSetting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, values) = text.split_once('=').ok_or_else(|| {
            Error::input("write NAME=VALUE, as in n=10, n=4..12, n=4,6,8 or k=0..n")
        })?;
        Ok(Self { name: name.trim().into(), values: values.trim().into() })
    }
}

impl ParamSetting {
    fn as_constant(&self) -> Option<i64> {
        self.values.parse().ok()
    }

    /// Whether it is written as a list or a range, even of one value.
    fn is_range(&self) -> bool {
        let items = split_outside_brackets(&self.values, ",");
        items.len() > 1 || split_outside_brackets(&self.values, "..").len() > 1
    }

    /// The values in ascending order. `unset` names the parameters that they must not depend on.
    fn list_values(&self, model: &Model, unset: &[&str]) -> Result<Vec<i64>> {
        let option = format!("-D {}", self.name);
        let evaluate = |text: &str| match text.trim().parse() {
            Ok(value) => Ok(value),
            Err(_) => model.evaluate_constant(&option, text, unset),
        };
        let mut values = Vec::new();
        for item in split_outside_brackets(&self.values, ",") {
            let ends = split_outside_brackets(item, "..");
            let (first, last) = match ends[..] {
                [value] => evaluate(value).map(|value| (value, value))?,
                [first, last] => (evaluate(first)?, evaluate(last)?),
                _ => return Err(Error::input(format!("{option}: `{item}` is not FIRST..LAST"))),
            };
            // A dependent range may be empty for some values of the other parameters.
            if first > last && ends.iter().all(|end| end.trim().parse::<i64>().is_ok()) {
                return Err(Error::input(format!("{option}: the range {item} is empty"))
                    .help("write the smaller number first"));
            }
            values.extend((first..=last).take(MAX_INSTANCES + 1));
            check_instance_count(values.len())?;
        }
        Ok(values.into_iter().sorted_unstable().dedup().collect())
    }
}

/// Splits `text` at each `separator` that is not within parentheses or brackets.
fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in text.char_indices() {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if depth == 0 && index >= start && text[index..].starts_with(separator) => {
                parts.push(&text[start..index]);
                start = index + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

fn check_instance_count(count: usize) -> Result<()> {
    if count <= MAX_INSTANCES {
        return Ok(());
    }
    Err(Error::input(format!("the sweep's instances are past the limit of {MAX_INSTANCES}")))
}

/// A model with each combination of its parameters' values. The last setting varies fastest.
///
/// ```
/// # fn main() -> queenside::Result<()> {
/// use queenside::{Model, Options, Sweep};
///
/// let sweep = Sweep::new(Model::load("queens")?, &["n=4,6..7".parse()?])?;
/// let mut terms = Vec::new();
/// for instance in sweep.instances() {
///     let report = instance.model.puzzle()?.count(&Options::default())?;
///     terms.extend(report.list_terms()?);
/// }
/// assert_eq!(terms, ["2", "4", "40"]);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// With every constant setting applied.
    model: Model,
    /// The settings that are not constants.
    variables: Vec<ParamSetting>,
    /// For each instance, the value of each of `variables`. There is at least one.
    assignments: Vec<Vec<i64>>,
}

/// One instance of a [`Sweep`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepInstance {
    /// The model with all settings applied.
    pub model: Model,
    /// The value of each of [`Sweep::range_names`].
    pub values: Vec<i64>,
}

impl Sweep {
    /// A setting may use the parameters that are not swept, and those that earlier settings sweep.
    pub fn new(mut model: Model, settings: &[ParamSetting]) -> Result<Self> {
        if let Some(name) = settings.iter().map(|setting| &setting.name).duplicates().next() {
            return Err(Error::input(format!("-D sets `{name}` twice")));
        }
        // The placeholder checks the name of each variable, and is replaced before it is read.
        for setting in settings {
            model = model.set(&setting.name, setting.as_constant().unwrap_or(0))?;
        }
        let variables =
            settings.iter().filter(|setting| setting.as_constant().is_none()).cloned().collect();
        let mut sweep = Self { model, variables, assignments: vec![Vec::new()] };
        for index in 0..sweep.variables.len() {
            sweep.assignments = sweep.extend_assignments(index)?;
        }
        Ok(sweep)
    }

    /// Extends each assignment by each value of the variable at `index`.
    fn extend_assignments(&self, index: usize) -> Result<Vec<Vec<i64>>> {
        let variable = &self.variables[index];
        let unset = self.variables[index..].iter().map(|other| other.name.as_str()).collect_vec();
        let mut extended = Vec::new();
        for assignment in &self.assignments {
            let values = variable.list_values(&self.build_model(assignment), &unset)?;
            check_instance_count(extended.len() + values.len())?;
            extended.extend(values.iter().map(|&value| [&assignment[..], &[value]].concat()));
        }
        if extended.is_empty() {
            let ParamSetting { name, values } = variable;
            return Err(Error::input(format!("-D {name}: the range {values} is always empty")));
        }
        Ok(extended)
    }

    fn build_model(&self, assignment: &[i64]) -> Model {
        let settings = self.variables.iter().zip(assignment);
        settings.fold(self.model.clone(), |model, (variable, &value)| {
            model.set(&variable.name, value).expect("`new` has checked the name")
        })
    }

    fn select_range_values(&self, assignment: &[i64]) -> Vec<i64> {
        let settings = self.variables.iter().zip(assignment);
        settings.filter(|(variable, _)| variable.is_range()).map(|(_, &value)| value).collect()
    }

    /// The parameters that are set to a list or a range, in order.
    pub fn range_names(&self) -> Vec<&str> {
        let ranges = self.variables.iter().filter(|variable| variable.is_range());
        ranges.map(|variable| variable.name.as_str()).collect()
    }

    /// The instances in order, of which there is at least one.
    pub fn instances(&self) -> impl Iterator<Item = SweepInstance> {
        self.assignments.iter().map(|assignment| SweepInstance {
            model: self.build_model(assignment),
            values: self.select_range_values(assignment),
        })
    }

    /// Checks the b-file at `path`, for the reports of the instances in order, under `options`.
    ///
    /// One range indexes the terms. With two ranges or [`Options::by`], they form a triangle.
    pub fn open_b_file(&self, path: &Path, options: &Options) -> Result<BFile> {
        let names = self.range_names();
        if !(1..=2).contains(&names.len()) {
            return Err(Error::input("--b-file needs one or two ranges, such as -D n=1..10"));
        }
        let get_index = |assignment: &Vec<i64>| self.select_range_values(assignment)[0];
        let indices = self.assignments.iter().map(get_index).collect_vec();
        let range = indices[0]..=indices[indices.len() - 1];
        let b_file = if names.len() == 2 || options.by.is_some() {
            BFile::new_triangle(path, indices[0])
        } else if let Some(index) = range.clone().zip(&indices).find(|(index, set)| index != *set) {
            let message = format!(
                "--b-file needs consecutive values, but {}={} is missing",
                names[0], index.0
            );
            return Err(Error::input(message).help("--terms prints the terms of any list"));
        } else {
            BFile::new(path, names[0])
        };
        b_file.check_range(&range)?;
        Ok(b_file)
    }
}
