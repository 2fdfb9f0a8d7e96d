//! Values of a model file with their source locations.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{
    self, Deserialize, Deserializer, MapAccess, Visitor, value::MapAccessDeserializer,
};
use serde::{Serialize, Serializer};
use toml::Spanned;

use crate::util::error::{Result, Span};

/// A string or an integer from a model file. Texts compare by value.
#[derive(Clone, Debug)]
pub struct Text {
    value: String,
    /// Holds exactly `value`, once the text is located.
    span: Span,
}

impl Text {
    /// A text that is a source of its own, such as the value of an option.
    pub fn standalone(name: &str, value: &str) -> Self {
        let span = Span::from_text(name, value);
        Self { value: span.text().into(), span }
    }

    /// A text at `range` of a file that [`Self::located_in`] supplies later.
    pub fn unlocated(value: String, range: Range<usize>) -> Self {
        let mut span = Span::default();
        span.range = range;
        Self { value, span }
    }

    /// Attaches the text to the file that it was read from.
    pub fn located_in(self, file: &Span) -> Self {
        let literal = file.slice(self.span.range);
        let span = match literal.text().find(&self.value) {
            Some(offset) => literal.slice(offset..offset + self.value.len()),
            // Escapes make the file differ from the value, so the value is shown instead.
            None => Span::from_text(&format!("{literal}, in the string"), &self.value)
                .extended_at(file.source.extended_at.as_ref()),
        };
        Self { value: self.value, span }
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Matches the text against the names of `choices`, ignoring case.
    pub fn parse_choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let input = self.value.trim();
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(input));
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            self.span
                .error(format!("`{input}` is not one of {}", names.join(", ")))
                .suggest(input, names)
        })
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value.cmp(&other.value)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<RawValue<NoTable>>::deserialize(deserializer)?;
        let range = spanned.span();
        match spanned.into_inner() {
            RawValue::Text(value) => Ok(Self::unlocated(value, range)),
            RawValue::Table(never) => match never {},
        }
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value.parse::<i64>() {
            Ok(number) if number.to_string() == self.value => serializer.serialize_i64(number),
            _ => serializer.serialize_str(&self.value),
        }
    }
}

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        "Expression".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"] })
    }
}

/// A table, which may be written as just its main value.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TextOrTable<T>(pub T);

impl<'de, T: Deserialize<'de> + From<Text>> Deserialize<'de> for TextOrTable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<RawValue<T>>::deserialize(deserializer)?;
        let range = spanned.span();
        Ok(Self(match spanned.into_inner() {
            RawValue::Text(value) => Text::unlocated(value, range).into(),
            RawValue::Table(table) => table,
        }))
    }
}

impl<T: JsonSchema> JsonSchema for TextOrTable<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("TextOr{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] })
    }
}

/// Serde's untagged enums would lose both the spans and the messages of the table.
enum RawValue<T> {
    Text(String),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for RawValue<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawValueVisitor(PhantomData))
    }
}

struct RawValueVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for RawValueVisitor<T> {
    type Value = RawValue<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or an integer")
    }

    fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
        Ok(RawValue::Text(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(RawValue::Text(value.to_string()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(RawValue::Table)
    }
}

enum NoTable {}

impl<'de> Deserialize<'de> for NoTable {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("expected a string or an integer, found a table"))
    }
}
