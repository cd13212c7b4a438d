//! The command interface of a subsystem or of the configuration.

use harness_core::model::finding::Severity::{Error, Warning};
use harness_core::model::messages::english;

use super::element::{Element, Xml};
use super::file::XmlFile;
use crate::layout;

const SECTIONS: [&str; 6] = [
    "CommandsVisibility",
    "CommandsPlacement",
    "CommandsOrder",
    "SubsystemsVisibility",
    "SubsystemsOrder",
    "GroupsOrder",
];

pub fn check(file: &mut XmlFile, root: Xml) {
    for section in root.elements() {
        match section.name() {
            "CommandsVisibility" | "CommandsPlacement" | "CommandsOrder" => {
                check_commands(file, section)
            }
            "SubsystemsOrder" | "GroupsOrder" => {
                file.unique(
                    Warning,
                    "entry",
                    section.elements().map(|entry| (entry, entry.value())),
                );
            }
            "SubsystemsVisibility" => {}
            other => file.unknown(section, english!("xml.not-a-section", other)),
        }
    }
    file.unique(
        Error,
        "section",
        root.elements().map(|section| (section, section.name())),
    );
    // Where `SubsystemsVisibility` stands among the sections of commands is not known.
    if let Some(section) = XmlFile::first_out_of_order(
        root.elements()
            .filter(|section| section.name() != SECTIONS[3]),
        &SECTIONS,
    ) {
        file.error(
            section,
            english!(
                "xml.order",
                tag = section.name(),
                order = SECTIONS.join(", ")
            ),
        );
    }
}

fn check_commands(file: &mut XmlFile, section: Xml) {
    let named: Vec<(Xml, &str)> = section
        .all("Command")
        .map(|command| (command, command.attribute("name").unwrap_or_default()))
        .collect();
    for &(command, name) in &named {
        if name.is_empty() {
            file.error(command, english!("xml.nameless-command"));
        } else if !is_reference(name) {
            file.warning(command, english!("xml.not-a-command", name));
        }
        if section.name() != "CommandsVisibility" {
            file.required(command, "CommandGroup");
        } else if command.child("Visibility").is_none() {
            file.error(command, english!("xml.no-visibility", name));
        }
    }
    file.unique(
        Warning,
        "command",
        named.into_iter().filter(|(_, name)| !is_numeric(name)),
    );
}

/// The platform writes `0:uuid` or `0` for a command whose object is gone.
fn is_numeric(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}

fn is_reference(name: &str) -> bool {
    match name.split('.').collect::<Vec<_>>()[..] {
        ["CommonCommand", _] => true,
        [kind, _, .., "Command" | "StandardCommand", _] => layout::type_named(kind).is_some(),
        _ => is_numeric(name),
    }
}
