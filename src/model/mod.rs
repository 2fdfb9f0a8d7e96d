//! From a model file to a [`Puzzle`]: reading, parsing, names and types.

mod bind;
mod builtin;
mod canonical;
mod data;
mod definitions;
pub(crate) mod describe;
pub(crate) mod eval;
pub(crate) mod expr;
mod expression;
mod fen;
mod file;
mod functions;
mod identifiers;
pub(crate) mod lexer;
mod map;
mod moves;
mod overlay;
mod parser;
pub(crate) mod position;
mod puzzle;
mod resolve;
mod solution;
mod standalone;
mod symbols;
mod syntax;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use expression::SetExpression;
use file::{KeySpans, ModelFile};
pub use puzzle::Puzzle;
pub(crate) use puzzle::{Ends, Piece, Tour};
pub(crate) use solution::Placement;
pub use solution::Solution;
pub(crate) use standalone::StandaloneModel;
use text::Text;

use crate::util::error::{Error, Result, Span};
use crate::util::{files, limits};

/// A puzzle as its file describes it, with the parameters unbound.
///
/// ```
/// # fn main() -> queenside::Result<()> {
/// let puzzle = queenside::Model::load("queens")?.set("n", 10)?.rule("a2 in Q").puzzle()?;
/// assert_eq!(puzzle.board().rows(), 10);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    name: String,
    file: ModelFile,
    keys: KeySpans,
    /// The file, then each base in turn.
    sources: Vec<Span>,
    /// The files among `sources`.
    source_paths: Vec<PathBuf>,
    added_rules: Vec<String>,
    /// The parameters that were set, for errors to show.
    settings: BTreeMap<String, i64>,
}

/// A self-contained copy of a model and its parameter values, from which the puzzle is rebuilt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ModelSnapshot {
    pub name: String,
    /// The lines of the file, then those of each base in turn.
    pub sources: Vec<Vec<String>>,
    pub params: BTreeMap<String, i64>,
    pub rules: Vec<String>,
}

impl Model {
    /// Loads a built-in model by its name, or else a file by its path.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let path = Path::new(name_or_path);
        if let Ok(text) = Self::built_in_text(name_or_path) {
            return Self::parse(name_or_path, text);
        }
        if name_or_path != "-" && !path.exists() && path.extension().is_none() {
            return Err(builtin::report_unknown(
                name_or_path,
                "there is no file and no built-in model",
            ));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::load_bases(&name, files::read_text(path, limits::MODEL_BYTES)?, Some(path.into()))
    }

    /// Reads a model from text. It may extend built-in models, but reads no file.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        files::check_size(name, text.len() as u64, limits::MODEL_BYTES)?;
        Self::load_bases(name, Span::from_text(name, text), None)
    }

    /// The names of the built-in models.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        builtin::MODELS.iter().map(|&(name, _)| name)
    }

    /// The file of a built-in model.
    pub fn built_in_text(name: &str) -> Result<&'static str> {
        let found = builtin::MODELS.iter().find(|&&(known, _)| known == name);
        found
            .map(|&(_, text)| text)
            .ok_or_else(|| builtin::report_unknown(name, "there is no built-in model"))
    }

    /// The JSON Schema of model files.
    pub fn schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        format!("{:#}\n", generator.into_root_schema_for::<ModelFile>().as_value())
    }

    /// Follows `extends` from a source, which is the file at `path`. Without a path, no file is read.
    fn load_bases(name: &str, source: Span, mut path: Option<PathBuf>) -> Result<Self> {
        let mut sources = vec![source];
        let mut source_paths: Vec<PathBuf> =
            path.iter().filter(|&path| path != Path::new("-")).cloned().collect();
        let mut visited: Vec<PathBuf> =
            path.iter().filter_map(|path| path.canonicalize().ok()).collect();
        while let Some(base) = ModelFile::parse(&sources[sources.len() - 1])?.0.extends {
            let (target, span) = (base.as_str().trim(), base.span());
            if sources.len() == limits::NESTING {
                return Err(span.error(format!(
                    "this chain of `extends` is past the limit of {}",
                    limits::NESTING
                )));
            }
            if !target.ends_with(".toml") {
                let text = Self::built_in_text(target).map_err(|error| error.at(span))?;
                sources.push(Span::from_text(target, text).extended_at(Some(span)));
                continue;
            }
            let parent_file = path.ok_or_else(|| {
                span.error("here `extends` takes only a built-in model, not a file")
            })?;
            let file = parent_file.parent().unwrap_or(Path::new("")).join(target);
            let source =
                files::read_text(&file, limits::MODEL_BYTES).map_err(|error| error.at(span))?;
            sources.push(source.extended_at(Some(span)));
            let canonical_path = file.canonicalize().unwrap_or_else(|_| file.clone());
            if visited.contains(&canonical_path) {
                return Err(span.error(format!("`extends` forms a loop: {target} extends itself")));
            }
            visited.push(canonical_path);
            source_paths.push(file.clone());
            path = Some(file);
        }
        Ok(Self { source_paths, ..Self::from_sources(name, sources)? })
    }

    fn from_sources(name: &str, sources: Vec<Span>) -> Result<Self> {
        let (mut file, mut keys) = (ModelFile::default(), KeySpans::new());
        for source in sources.iter().rev() {
            let (layer, layer_keys) = ModelFile::parse(source)?;
            file = layer.merge(file);
            keys.extend(layer_keys);
        }
        let (added_rules, settings) = (Vec::new(), BTreeMap::new());
        Ok(Self {
            name: name.into(),
            file,
            keys,
            sources,
            source_paths: Vec::new(),
            added_rules,
            settings,
        })
    }

    /// Sets a parameter.
    pub fn set(mut self, name: &str, value: i64) -> Result<Self> {
        if let Some((_, default)) =
            self.file.params.iter_mut().find(|(known, _)| known.as_str() == name)
        {
            *default = Text::standalone(&format!("-D {name}"), &value.to_string());
            self.settings.insert(name.into(), value);
            return Ok(self);
        }
        let known: Vec<&str> = self.file.params.keys().map(Text::as_str).collect();
        let help = if known.is_empty() {
            "it has none".into()
        } else {
            format!("it has {}", known.join(", "))
        };
        Err(Error::input(format!("{} has no parameter `{name}`", self.name))
            .help(help)
            .suggest(name, known))
    }

    pub(crate) fn set_all(self, params: &BTreeMap<String, i64>) -> Result<Self> {
        params.iter().try_fold(self, |model, (name, &value)| model.set(name, value))
    }

    /// Adds a rule. An error in it is reported by [`Self::puzzle`].
    pub fn rule(mut self, rule: &str) -> Self {
        self.file.rules.push(Text::standalone("--rule", rule));
        self.added_rules.push(rule.into());
        self
    }

    /// The name of the model: a built-in's, or its file's without the extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Evaluates the parameters only, which unlike [`Self::puzzle`] does not build the board.
    pub fn resolve_params(&self) -> Result<BTreeMap<String, i64>> {
        let resolver = bind::bind_params(&self.file);
        Ok(resolver.map_err(|error| error.with_settings(self.format_settings()))?.params)
    }

    /// The files that were read for this model: its own, then those of its bases. Built-in models
    /// and standard input have no path.
    pub fn source_paths(&self) -> &[PathBuf] {
        &self.source_paths
    }

    /// The model's title, if it has one.
    pub fn title(&self) -> Option<&str> {
        self.file.title.as_deref()
    }

    /// The model's description, if it has one.
    pub fn about(&self) -> Option<&str> {
        self.file.about.as_deref()
    }

    /// Whether the model maximizes or minimizes something.
    pub fn has_objective(&self) -> bool {
        self.file.maximize.is_some() || self.file.minimize.is_some()
    }

    /// Binds the parameters, resolves names and checks types.
    pub fn puzzle(&self) -> Result<Puzzle> {
        bind::bind(self).map_err(|error| error.with_settings(self.format_settings()))
    }

    /// The parameters that were set, if any, as the command line writes them.
    fn format_settings(&self) -> Option<Arc<str>> {
        let settings = self.settings.iter().map(|(name, value)| format!("-D {name}={value}"));
        (!self.settings.is_empty()).then(|| itertools::join(settings, " ").into())
    }

    /// The location of the key at `path`, or else the start of the file.
    fn get_key_span(&self, path: &str) -> Span {
        self.keys.get(path).cloned().unwrap_or_else(|| self.sources[0].slice(0..0))
    }

    fn create_snapshot(&self, params: BTreeMap<String, i64>) -> ModelSnapshot {
        let sources = self
            .sources
            .iter()
            .map(|source| source.text().lines().map(String::from).collect())
            .collect();
        ModelSnapshot { name: self.name.clone(), sources, params, rules: self.added_rules.clone() }
    }
}

impl ModelSnapshot {
    pub fn puzzle(&self) -> Result<Puzzle> {
        self.to_model()?.puzzle()
    }

    fn to_model(&self) -> Result<Model> {
        let mut model = self.parse_model()?.set_all(&self.params)?;
        // These values were stored, so errors must not attribute them to `-D`.
        model.settings.clear();
        Ok(model)
    }

    /// A canonical text of the merged model with the added rules. It does not depend on comments,
    /// layout, `title`, `about`, the model's name or the values of the parameters.
    pub fn semantic_key(&self) -> Result<String> {
        let mut migrated = self.clone();
        for line in migrated.sources.iter_mut().flatten() {
            for (released, current) in builtin::REWRITTEN_RULES {
                *line = line.replace(released, current);
            }
        }
        canonical::format_canonical(&migrated.parse_model()?.file)
    }

    fn parse_model(&self) -> Result<Model> {
        if self.sources.is_empty() {
            return Err(Error::input("the stored model is empty"));
        }
        let sources = self
            .sources
            .iter()
            .map(|lines| Span::from_text(&self.name, &lines.join("\n")))
            .collect();
        let model = Model::from_sources(&self.name, sources)?;
        Ok(self.rules.iter().fold(model, |model, rule| model.rule(rule)))
    }
}
