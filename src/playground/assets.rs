//! The static files of the page, embedded in the executable.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::model::Model;

macro_rules! scripts {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

/// The modules that need no server, in dependency order.
const PLAYER_SCRIPTS: &[(&str, &str)] = scripts![
    "dom.js",
    "shortcuts.js",
    "placement.js",
    "shapes.js",
    "board.js",
    "statement.js",
    "gallery.js",
    "player.js"
];
const CLIENT_SCRIPTS: &[(&str, &str)] = scripts![
    "job.js",
    "drafts.js",
    "link.js",
    "params.js",
    "editor.js",
    "plot.js",
    "reports.js",
    "run.js",
    "watch.js",
    "history.js",
    "verdict.js",
    "dealer.js",
    "play.js",
    "pose.js",
    "workspace.js",
    "main.js"
];
const STYLE: &str = concat!(
    include_str!("page/layout.css"),
    include_str!("page/tabs.css"),
    include_str!("page/board.css")
);

/// The media type and the content of the asset at `path`.
pub fn get_asset(path: &str) -> Option<(&'static str, String)> {
    Some(match path.strip_prefix('/')? {
        "" => ("text/html", insert_fragments(include_str!("page/index.html"))),
        "style.css" => ("text/css", STYLE.into()),
        "models.json" => ("application/json", list_models().to_string()),
        name => {
            let (_, script) = PLAYER_SCRIPTS
                .iter()
                .chain(CLIENT_SCRIPTS)
                .find(|(script_name, _)| *script_name == name)?;
            ("text/javascript", script.to_string())
        }
    })
}

fn insert_fragments(page: &str) -> String {
    page.replace("<!-- player -->", include_str!("page/player.html"))
        .replace("<!-- statement -->", include_str!("page/statement.html"))
}

fn list_models() -> Value {
    let to_entry = |name: &str| {
        let text = Model::built_in_text(name).ok()?;
        Some(json!({ "name": name, "title": Model::parse(name, text).ok()?.title(), "text": text }))
    };
    Model::built_in_names().filter_map(to_entry).collect()
}

/// A self-contained page that plays `recording`.
pub fn render_replay(recording: &Value) -> String {
    // The scripts are concatenated into one module, so their imports are removed.
    let scripts =
        PLAYER_SCRIPTS.iter().map(|&(_, script)| script).chain([include_str!("page/replay.js")]);
    let script = scripts.map(remove_imports).join("\n");
    // Escaping `<` prevents a model's text from closing the script element.
    let recording = recording.to_string().replace('<', "\\u003c");
    let embedded = format!(
        "<style>\n{STYLE}</style>\n\
         <script type=\"application/json\" id=\"recording\">{recording}</script>\n\
         <script type=\"module\">\n{script}\n</script>"
    );
    insert_fragments(include_str!("page/replay.html")).replace("<!-- embedded -->", &embedded)
}

/// The text of `script` after its last import. The formatter keeps imports together at the top.
fn remove_imports(script: &str) -> &str {
    let last_import = script.rfind("\nimport ").map(|offset| &script[offset..]);
    last_import.and_then(|text| text.split_once(";\n")).map_or(script, |(_, body)| body)
}
