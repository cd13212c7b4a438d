//! Helpers for reading a tree of elements. Names are compared without their namespace.

use roxmltree::Node;

pub type Xml<'a> = Node<'a, 'a>;

pub trait Element<'a>: Copy {
    fn name(self) -> &'a str;
    fn elements(self) -> impl Iterator<Item = Xml<'a>>;
    /// Its text, trimmed.
    fn value(self) -> &'a str;
    /// Its `xsi:type`, without the prefix.
    fn kind(self) -> &'a str;

    fn all(self, name: &'static str) -> impl Iterator<Item = Xml<'a>> {
        self.elements().filter(move |child| child.name() == name)
    }

    fn child(self, name: &'static str) -> Option<Xml<'a>> {
        self.all(name).next()
    }

    /// The text of a child; empty if there is none.
    fn get(self, name: &'static str) -> &'a str {
        self.child(name).map_or("", Element::value)
    }

    /// The elements in the children of this name.
    fn inside(self, name: &'static str) -> impl Iterator<Item = Xml<'a>> {
        self.all(name).flat_map(Element::elements)
    }

    /// A property of a metadata object in Designer's format.
    fn property(self, name: &'static str) -> Option<Xml<'a>> {
        self.child("Properties")?.child(name)
    }

    fn setting(self, name: &'static str) -> &'a str {
        self.property(name).map_or("", Element::value)
    }

    /// Whether an extension borrows this object from the main configuration.
    fn is_adopted(self) -> bool {
        self.setting("ObjectBelonging") == "Adopted"
    }
}

impl<'a> Element<'a> for Xml<'a> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn elements(self) -> impl Iterator<Item = Xml<'a>> {
        self.children().filter(Node::is_element)
    }

    fn value(self) -> &'a str {
        self.children()
            .filter(Node::is_text)
            .find_map(|text| Some(text.text()?.trim()).filter(|text| !text.is_empty()))
            .unwrap_or("")
    }

    fn kind(self) -> &'a str {
        let kind = self
            .attribute(("http://www.w3.org/2001/XMLSchema-instance", "type"))
            .unwrap_or_default();
        kind.rsplit(':').next().unwrap_or_default()
    }
}

/// Whether a table's cell, which is words with spaces between them, has this word.
pub fn lists(cell: &str, word: &str) -> bool {
    cell.split_ascii_whitespace().any(|listed| listed == word)
}

/// The cell of the row whose heading has this word.
pub fn look_up(table: &[(&str, &'static str)], word: &str) -> Option<&'static str> {
    table
        .iter()
        .find(|(heading, _)| lists(heading, word))
        .map(|(_, cell)| *cell)
}
