//! A data composition schema: its names are filled in and unique, and what it refers to exists.

use std::collections::HashSet;

use harness_core::model::finding::Severity;
use harness_core::model::finding::Severity::{Error, Warning};
use harness_core::model::messages::english;

use super::element::{Element, Xml, lists};
use super::file::XmlFile;
use super::{PARAM_COLLISION, grouping};
use crate::bsl::name::{self, Name};

/// The date parameters that composition passes by itself, and the virtual tables that take them.
const DATE_PARAMETERS: [(&str, &str); 2] = [
    (
        "Период Period",
        "Остатки Balance СрезПоследних SliceLast СрезПервых SliceFirst",
    ),
    (
        "НачалоПериода BeginOfPeriod КонецПериода EndOfPeriod",
        "Обороты Turnovers ОстаткиИОбороты BalanceAndTurnovers ОборотыДтКт DrCrTurnovers",
    ),
];

pub fn check(file: &mut XmlFile, root: Xml) {
    let mut waiting = vec![root];
    while let Some(schema) = waiting.pop() {
        check_schema(file, schema);
        waiting.extend(
            schema
                .all("nestedSchema")
                .filter_map(|nested| nested.child("schema")),
        );
    }
    if root
        .child("settingsVariant")
        .or(root.child("defaultSettings"))
        .is_none()
    {
        file.warning(root, english!("xml.no-variant"));
    }
}

fn check_schema(file: &mut XmlFile, schema: Xml) {
    let sources = check_names(file, Error, "data source", schema.all("dataSource"), "name");
    // The editor lets sets and templates share a name, and keeps templates that were emptied.
    let mut set_names = check_names(file, Warning, "data set", schema.all("dataSet"), "name");
    check_names(file, Error, "parameter", schema.all("parameter"), "name");
    check_names(
        file,
        Error,
        "calculated field",
        schema.all("calculatedField"),
        "dataPath",
    );
    let templates = schema
        .all("template")
        .map(|template| Name(template.get("name")))
        .collect();
    let filled = schema
        .all("template")
        .filter(|template| template.inside("template").next().is_some());
    check_names(file, Warning, "template", filled, "name");

    let mut sets = Vec::new();
    let mut waiting: Vec<Xml> = schema.all("dataSet").collect();
    while let Some(set) = waiting.pop() {
        set_names.extend(check_names(
            file,
            Warning,
            "data set",
            set.all("item"),
            "name",
        ));
        waiting.extend(set.all("item"));
        check_data_set(file, set, &sources);
        sets.push(set);
    }
    for link in schema.all("dataSetLink") {
        check_link(file, link, &set_names);
    }
    for binding in schema
        .elements()
        .filter(|node| node.name().ends_with("Template"))
    {
        for template in binding.all("template") {
            check_exists(file, template, "template", &templates);
        }
    }
    check_expressions(file, schema);
    for parameter in schema.all("parameter") {
        check_period_collision(file, parameter, &sets);
    }
    check_variants(file, schema);
}

fn check_link(file: &mut XmlFile, link: Xml, set_names: &HashSet<Name>) {
    for tag in ["sourceDataSet", "destinationDataSet"] {
        if let Some(end) = link.child(tag) {
            check_exists(file, end, "data set", set_names);
        }
    }
    file.required(link, "sourceExpression");
    file.required(link, "destinationExpression");
}

fn check_expressions(file: &mut XmlFile, schema: Xml) {
    for total in schema.all("totalField") {
        file.required(total, "dataPath");
        file.required(total, "expression");
    }
    for field in schema.all("calculatedField") {
        // A resource has its expression in its `totalField`.
        if field.get("expression").is_empty() && !is_resource(schema, field) {
            let message = english!("xml.no-expression", name = field.get("dataPath"));
            file.warning(field, message);
        }
    }
}

fn is_resource(schema: Xml, field: Xml) -> bool {
    schema
        .all("totalField")
        .any(|total| name::same(total.get("dataPath"), field.get("dataPath")))
}

fn check_variants(file: &mut XmlFile, schema: Xml) {
    // A calculated field may be built on grouped fields alone.
    let resources: Vec<&str> = schema
        .all("totalField")
        .chain(schema.all("calculatedField"))
        .map(|field| field.get("dataPath"))
        .collect();
    for variant in schema.all("settingsVariant") {
        match variant.child("settings") {
            Some(settings) => grouping::check(file, settings, &resources),
            None => file.error(
                variant,
                english!("xml.no-settings", name = variant.get("name")),
            ),
        }
    }
}

fn check_names<'a>(
    file: &mut XmlFile,
    repeated: Severity,
    what: &str,
    nodes: impl Iterator<Item = Xml<'a>>,
    tag: &'static str,
) -> HashSet<Name<'a>> {
    let names: Vec<_> = nodes.filter_map(|node| file.required(node, tag)).collect();
    file.unique(repeated, what, names)
}

fn check_exists(file: &mut XmlFile, node: Xml, what: &str, names: &HashSet<Name>) {
    if !node.value().is_empty() && !names.contains(&Name(node.value())) {
        file.error(node, english!("xml.no-such", what, name = node.value()));
    }
}

fn check_data_set(file: &mut XmlFile, set: Xml, sources: &HashSet<Name>) {
    for source in set.all("dataSource") {
        check_exists(file, source, "data source", sources);
    }
    if set.kind() == "DataSetQuery" && set.get("query").is_empty() {
        file.warning(set, english!("xml.no-query", name = set.get("name")));
    }
    let paths = set.all("field").filter_map(|field| field.child("dataPath"));
    file.unique(Warning, "dataPath", paths.map(|path| (path, path.value())));
}

/// A virtual table takes a schema parameter such as `Период` as its date, whatever the query
/// passes, unless braces rename the parameter. A standard period is no date, so the two collide.
fn check_period_collision(file: &mut XmlFile, parameter: Xml, sets: &[Xml]) {
    let is_period = parameter
        .inside("valueType")
        .any(|kind| kind.value().ends_with(":StandardPeriod"));
    if !is_period {
        return;
    }
    let name = parameter.get("name");
    let Some((_, tables)) = DATE_PARAMETERS
        .iter()
        .find(|(names, _)| lists_in_any_case(names, name))
    else {
        return;
    };
    let table = sets
        .iter()
        .filter(|set| !lists("false", set.get("autoFillFields")))
        .flat_map(|set| set.get("query").split(';'))
        .find_map(|query| unbraced_table(&without_comments(query), tables));
    if let Some(table) = table {
        let message = english!("xml.period", name, table);
        file.report(
            &PARAM_COLLISION,
            PARAM_COLLISION.severity,
            parameter,
            message,
        );
    }
}

fn lists_in_any_case(cell: &str, word: &str) -> bool {
    cell.split(' ').any(|known| name::same(known, word))
}

fn without_comments(query: &str) -> String {
    let lines: Vec<&str> = query
        .lines()
        .filter_map(|line| line.split("//").next())
        .collect();
    lines.join(" ")
}

/// The first of the virtual `tables` that the query reads without `{…}` as its first parameter.
fn unbraced_table(query: &str, tables: &str) -> Option<String> {
    for (dot, _) in query.match_indices('.') {
        let rest = &query[dot + 1..];
        let (table, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        // `Register.Name.Table` has two dots, while a field that is called `Остатки` has one.
        let is_table = lists_in_any_case(tables, table)
            && query[..dot].trim_end_matches(is_in_name).ends_with('.');
        if is_table && !starts_with_braced_parameter(after) {
            return Some(table.to_owned());
        }
    }
    None
}

fn is_in_name(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

fn starts_with_braced_parameter(text: &str) -> bool {
    let parameters = text.trim_start().strip_prefix('(');
    parameters.is_some_and(|parameters| parameters.trim_start().starts_with('{'))
}
