//! A dump in memory with one defect for each rule. A clean verdict means nothing unless the rules
//! find them all.

use std::collections::{BTreeMap, BTreeSet};

use harness_core::read::change::Content;

use crate::dump::tree::{FolderEntry, Tree};

pub struct SampleDump(pub BTreeMap<String, String>);

const KNOWN_BAD: [(&str, &str); 4] = [
    (
        "Configuration.xml",
        r#"<MetaDataObject xmlns="http://v8.1c.ru/8.3/MDClasses">
            <Configuration uuid="00000000-0000-4000-8000-000000000001">
            <Properties><Name>Sample</Name></Properties><ChildObjects/></Configuration></MetaDataObject>"#,
    ),
    (
        "Reports/Unlisted.xml",
        r#"<MetaDataObject xmlns="http://v8.1c.ru/8.3/MDClasses">
            <Report uuid="00000000-0000-4000-8000-000000000001"/></MetaDataObject>"#,
    ),
    (
        "Reports/Unlisted/Forms/Form/Ext/Form.xml",
        r#"<Form xmlns="http://v8.1c.ru/8.3/xcf/logform"><Events><Event name="OnOpen">Gone</Event></Events>
            <Commands><Command name="Run" id="1"><Action>Gone</Action></Command></Commands>
            <ChildItems><Table name="Rows" id="1"><DataPath>~Rows</DataPath></Table></ChildItems>
            <Attributes><Attribute name="Item" id="1"><Type><Type>cfg:CatalogRef.Gone</Type></Type></Attribute></Attributes></Form>"#,
    ),
    (
        "Reports/Unlisted/Templates/Schema/Ext/Template.xml",
        r#"<DataCompositionSchema xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
            <dataSet><name>Set</name><query>SELECT * FROM AccumulationRegister.Stock.Balance</query></dataSet>
            <parameter><name>Period</name><valueType><Type>v8:StandardPeriod</Type></valueType></parameter>
            <settingsVariant><settings><item xsi:type="StructureItemGroup"/><item xsi:type="StructureItemGroup">
            <groupItems><item><field>Store</field></item></groupItems>
            <selection><item xsi:type="SelectedItemField"><field>Price</field></item></selection>
            </item></settings></settingsVariant></DataCompositionSchema>"#,
    ),
];

impl SampleDump {
    pub fn known_bad() -> Self {
        Self(
            KNOWN_BAD
                .iter()
                .map(|(file, text)| (file.to_string(), text.to_string()))
                .collect(),
        )
    }
}

impl Tree for SampleDump {
    fn read(&self, file: &str) -> Content {
        self.0
            .get(file)
            .map_or(Content::Absent, |text| Content::Bytes(text.clone().into()))
    }

    fn list(&self, folder: &str) -> Vec<FolderEntry> {
        let entries: BTreeSet<FolderEntry> = self
            .0
            .keys()
            .filter_map(|file| FolderEntry::towards(folder, file))
            .collect();
        entries.into_iter().collect()
    }
}
