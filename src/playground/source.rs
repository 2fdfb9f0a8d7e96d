//! Writes the values of parameters into a model's text, and leaves the rest of it as it is.

use std::collections::BTreeMap;

use toml::de::DeTable;

use crate::util::error::{Error, Result};

/// `text`, which must be a valid model, with `params` as the defaults of those parameters.
pub fn replace_defaults(text: &str, params: &BTreeMap<String, i64>) -> Result<String> {
    let mut text = text.trim_start_matches('\u{feff}').to_string();
    for (name, &value) in params {
        text = replace_default(&text, name, value)?;
    }
    Ok(text)
}

fn replace_default(text: &str, name: &str, value: i64) -> Result<String> {
    let root = DeTable::parse(text).map_err(|error| Error::input(error.message()))?.into_inner();
    let insert = |offset: usize, entry: String| [&text[..offset], &entry, &text[offset..]].concat();
    let find_line_start = |offset: usize| text[..offset].rfind('\n').map_or(0, |index| index + 1);
    let Some((key, table)) = root.iter().find(|(key, _)| key.get_ref() == "params") else {
        let first_key_offset = root.keys().map(|key| key.span().start).min().unwrap_or(0);
        let line = format!("params = {{ {name} = {value} }}\n");
        return Ok(insert(find_line_start(first_key_offset), line));
    };
    if let Some(default) = table.get_ref().get(name) {
        let range = default.span();
        return Ok(format!("{}{value}{}", &text[..range.start], &text[range.end..]));
    }
    // The parameter is inherited. TOML has three forms of a table: inline, a header, dotted keys.
    let (table_start, line_start) = (table.span().start, find_line_start(key.span().start));
    Ok(if text[table_start..].starts_with('{') {
        let is_empty = table.get_ref().as_table().is_some_and(|table| table.is_empty());
        insert(table_start + 1, format!(" {name} = {value}{}", if is_empty { "" } else { "," }))
    } else if text[line_start..].trim_start().starts_with('[') {
        let line_end = text[line_start..].find('\n').map_or(text.len(), |index| line_start + index);
        insert(line_end, format!("\n{name} = {value}"))
    } else {
        insert(line_start, format!("params.{name} = {value}\n"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn defaults_are_replaced_in_every_form_of_table() {
        let params = BTreeMap::from([("m".to_string(), 5), ("n".to_string(), 6)]);
        for table in [
            "",
            "params = {}",
            "params = { n = 9 } # size",
            "params = { m = 'n + 1', n = 9 }",
            "params.n = 9",
            "[params]",
            "[params] # sizes\nn = 9\n",
            "[tour]\nends = 'any'",
        ] {
            let text = format!("# A comment\nextends = 'knights-tour'\n{table}");
            let saved = replace_defaults(&text, &params).unwrap();
            assert!(saved.starts_with("# A comment\n"), "{saved}");
            let model = Model::parse("saved", &saved).unwrap();
            assert_eq!(model.resolve_params().unwrap(), params, "{saved}");
        }
    }
}
