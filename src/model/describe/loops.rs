//! Loops in words: their families, and the names of their variables.

use itertools::Itertools;

use super::words::join_list;
use super::{Describer, NamedVariable};
use crate::board::Offset;
use crate::model::expr::{Family, FamilyForm};

/// The name of a variable that is a number, by its depth.
const NUMBER_NAMES: [&str; 3] = ["i", "j", "k"];

/// The header of a loop.
pub struct Scope<'a> {
    /// Describes the body.
    pub inner: Describer<'a>,
    /// What the variable ranges over, such as "row and column".
    pub members: String,
    /// The name of the variable, such as "that line".
    name: String,
    is_number: bool,
}

impl Scope<'_> {
    /// Replaces the variable in `phrase` by "each ...", if it is a set that occurs exactly once.
    pub fn inline_quantifier(&self, phrase: &str) -> Option<String> {
        (!self.is_number && phrase.matches(&self.name).count() == 1)
            .then(|| phrase.replace(&self.name, &format!("each {}", self.members)))
    }
}

impl Describer<'_> {
    /// `conjunction` joins the families. Gives `None` if the variable has no unambiguous name.
    pub(super) fn enter_loop(&self, families: &[Family], conjunction: &str) -> Option<Scope<'_>> {
        let is_number = matches!(*families[0].form, FamilyForm::Range(..) | FamilyForm::List(_));
        let noun = families.iter().map(get_variable_noun).all_equal_value().unwrap_or("area");
        let name = match is_number {
            true => NUMBER_NAMES.get(self.variables.len())?.to_string(),
            false => format!("that {noun}"),
        };
        let mut colors = families.iter().filter_map(|family| match &*family.form {
            FamilyForm::Colors(kinds) => Some(kinds.clone()),
            _ => None,
        });
        let kinds = colors.next();
        if self.variables.iter().any(|outer| outer.name == name)
            || kinds.is_some() && families.len() > 1
        {
            return None;
        }
        let phrases = families.iter().map(|family| self.describe_family(family));
        let members = join_list(phrases.collect::<Option<Vec<_>>>()?, conjunction);
        let members = if is_number { format!("{name} {members}") } else { members };
        let variable =
            NamedVariable { name: name.clone(), is_single_square: noun == "square", kinds };
        Some(Scope { inner: self.with_variable(variable), members, name, is_number })
    }

    fn describe_family(&self, family: &Family) -> Option<String> {
        Some(match &*family.form {
            FamilyForm::Lines(directions) => get_line_noun(directions).into(),
            FamilyForm::StraightLines => "straight line of any slope".into(),
            FamilyForm::Sets(_) => "region".into(),
            FamilyForm::Colors(_) => "color".into(),
            FamilyForm::Range(first, last) => {
                format!("from {} to {}", self.describe_number(first)?, self.describe_number(last)?)
            }
            FamilyForm::List(values) => format!("among {}", join_list(values.iter(), "and")),
            FamilyForm::Squares(set) => self.get_member_noun(set)?.singular,
        })
    }
}

pub fn get_line_noun(directions: &[Offset]) -> &'static str {
    match directions {
        [Offset::RIGHT] => "row",
        [Offset::UP] => "column",
        _ => "diagonal",
    }
}

fn get_variable_noun(family: &Family) -> &'static str {
    match &*family.form {
        FamilyForm::Lines(_) | FamilyForm::StraightLines => "line",
        FamilyForm::Sets(_) => "region",
        FamilyForm::Colors(_) => "color",
        FamilyForm::Range(..) | FamilyForm::List(_) => "number",
        FamilyForm::Squares(_) => "square",
    }
}
