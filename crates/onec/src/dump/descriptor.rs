//! What the descriptor of an object or a form declares, in Designer's and EDT's spelling.

use roxmltree::{Document, Node};

use super::content::{self, has_property, is, name_of, property, types_of};
use super::document;
use crate::bsl::Sides;
use crate::code::metadata::Fields;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MemberRole {
    Attribute,
    Dimension,
    Resource,
    Table,
    /// An enum's value, or a predefined item.
    Value,
    /// A register that a document writes to.
    Movements,
    Form,
    /// A field, a table, a group or a button of a form.
    Item,
}

impl MemberRole {
    /// What an object, a record or a table of a query has as a field.
    pub const FIELDS: &[Self] = &[
        Self::Attribute,
        Self::Dimension,
        Self::Resource,
        Self::Table,
    ];
}

const ROLES: [(MemberRole, &[&str]); 6] = [
    (
        MemberRole::Attribute,
        &[
            "Attribute",
            "attributes",
            "AddressingAttribute",
            "addressingAttributes",
            "AccountingFlag",
            "accountingFlags",
        ],
    ),
    (MemberRole::Dimension, &["Dimension", "dimensions"]),
    (MemberRole::Resource, &["Resource", "resources"]),
    (MemberRole::Table, &["TabularSection", "tabularSections"]),
    (MemberRole::Value, &["EnumValue", "enumValues"]),
    (MemberRole::Form, &["Form", "forms"]),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub name: String,
    pub role: MemberRole,
    /// The type, such as `CatalogRef.Товары`, if the member has just one. For movements, this is
    /// their register.
    pub only_type: Option<String>,
    pub columns: Vec<Member>,
}

impl Member {
    fn plain(name: &str, role: MemberRole) -> Self {
        Self {
            name: name.to_owned(),
            role,
            only_type: None,
            columns: Vec::new(),
        }
    }
}

/// An object's descriptor, its predefined items, or a form.
#[derive(Default, PartialEq)]
pub struct Descriptor {
    pub members: Vec<Member>,
    /// The attributes, dimensions and resources, with all their types.
    pub fields: Fields,
    /// The object is borrowed from the configuration that this extension extends.
    pub adopted: bool,
    pub flags: ObjectFlags,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ObjectFlags {
    /// Where a common module is compiled.
    pub sides: Sides,
    pub server_call: bool,
    pub global: bool,
    /// An accumulation register without balances.
    pub only_turnovers: bool,
}

impl ObjectFlags {
    pub fn callable_from(self) -> Sides {
        if self.server_call && self.sides.meets(Sides::SERVER) {
            Sides::ALL
        } else {
            self.sides
        }
    }
}

impl Descriptor {
    /// `None` if the bytes are not well-formed XML.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Some(Self::of(&document::parse(bytes).ok()?))
    }

    fn of(document: &Document) -> Self {
        let root = document.root_element();
        let object = if is(&root, &["MetaDataObject"]) {
            root.first_element_child().unwrap_or(root)
        } else {
            root
        };
        let mut members = members(object);
        members.extend(predefined_items(root, object));
        members.extend(movements(object));
        members.extend(form_items(root));
        Self {
            members,
            fields: content::fields(document).into(),
            adopted: has_property(object, &["ObjectBelonging", "objectBelonging"], "Adopted"),
            flags: flags(object),
        }
    }
}

fn flags(object: Node) -> ObjectFlags {
    let mut sides = Sides::NONE;
    if has_property(object, &["Server", "server"], "true") {
        sides = sides | Sides::SERVER;
    }
    if has_property(
        object,
        &["ClientManagedApplication", "clientManagedApplication"],
        "true",
    ) {
        sides = sides | Sides::CLIENT;
    }
    ObjectFlags {
        sides,
        server_call: has_property(object, &["ServerCall", "serverCall"], "true"),
        global: has_property(object, &["Global", "global"], "true"),
        only_turnovers: has_property(object, &["RegisterType", "registerType"], "Turnovers"),
    }
}

/// Designer keeps predefined items in a file of their own, and EDT in the object's descriptor.
fn predefined_items(root: Node, object: Node) -> Vec<Member> {
    let list = if is(&root, &["PredefinedData"]) {
        Some(root)
    } else {
        property(object, &["predefined"])
    };
    list.iter()
        .flat_map(Node::descendants)
        .filter(|node| is(node, &["Name", "name"]))
        .filter_map(|node| Some(Member::plain(node.text()?, MemberRole::Value)))
        .collect()
}

/// The registers that a document writes to.
fn movements(object: Node) -> Vec<Member> {
    let in_designer = property(object, &["RegisterRecords"])
        .into_iter()
        .flat_map(|list| list.children());
    let in_edt = object
        .children()
        .filter(|node| is(node, &["registerRecords"]));
    let mut movements = Vec::new();
    for register in in_designer.chain(in_edt).filter_map(|node| node.text()) {
        if let Some((_, name)) = register.split_once('.') {
            movements.push(Member {
                only_type: Some(register.to_owned()),
                ..Member::plain(name, MemberRole::Movements)
            });
        }
    }
    movements
}

/// Designer names an item in an attribute, and EDT in a child. The names of events come along, and
/// do no harm.
fn form_items(form: Node) -> Vec<Member> {
    const HOLDERS: &[&str] = &["ChildItems", "AutoCommandBar", "items", "autoCommandBar"];
    let holders = form.children().filter(|part| is(part, HOLDERS));
    let names = holders
        .flat_map(|part| part.descendants())
        .filter_map(|node| {
            if is(&node, &["name"]) {
                return node.text();
            }
            node.attribute("name")
        });
    names
        .map(|name| Member::plain(name, MemberRole::Item))
        .collect()
}

fn members(owner: Node) -> Vec<Member> {
    let holder = owner
        .children()
        .find(|child| is(child, &["ChildObjects", "Attributes"]))
        .unwrap_or(owner);
    holder.children().filter_map(member).collect()
}

fn member(node: Node) -> Option<Member> {
    let (role, _) = ROLES.iter().find(|(_, tags)| is(&node, tags))?;
    let mut types = types_of(node).unwrap_or_default();
    Some(Member {
        name: name_of(node).or_else(|| node.text().map(str::to_owned))?,
        role: *role,
        only_type: if types.len() == 1 { types.pop() } else { None },
        columns: if *role == MemberRole::Table {
            members(node)
        } else {
            Vec::new()
        },
    })
}
