//! Generates `docs/harness.schema.json`. The binary embeds that file, so that a user's build need
//! not compile `schemars`.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;

use super::Settings;

const FILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../docs/harness.schema.json"
);

fn generate() -> Schema {
    // `Settings` itself must accept unknown fields, since a newer version may have written the
    // journal.
    let closed = RecursiveTransform(|schema: &mut Schema| {
        if schema.get("properties").is_some() {
            schema.insert("additionalProperties".to_owned(), false.into());
        }
    });
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings
        .with_transform(closed)
        .into_generator()
        .into_root_schema_for::<Settings>()
}

#[test]
fn the_committed_schema_is_current() {
    let generated = serde_json::to_string_pretty(&generate()).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(FILE, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(FILE).unwrap().replace('\r', "");
    assert!(
        generated == committed,
        "run `UPDATE_SCHEMA=1 cargo test --lib schema`"
    );
}
