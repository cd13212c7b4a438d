//! The rights of a role. Its descriptor is an object like any other, and may stand without this
//! file.

use harness_core::model::messages::english;

use super::element::{Element, Xml, lists};
use super::file::XmlFile;
use crate::layout;

const FLAGS: [&str; 3] = [
    "setForNewObjects",
    "setForAttributesByDefault",
    "independentRightsOfChildObjects",
];

/// The rights on objects. The configuration's own rights grow with every platform release, so they
/// are not judged.
const RIGHTS: &str = "Read Insert Update Delete View Edit Use Get Set Start Execute Posting UndoPosting InputByString \
    TotalsControl Administration InteractiveInsert InteractiveDelete InteractiveSetDeletionMark \
    InteractiveClearDeletionMark InteractiveDeleteMarked InteractivePosting InteractivePostingRegular \
    InteractiveUndoPosting InteractiveChangeOfPosted InteractiveStart InteractiveActivate InteractiveExecute \
    InteractiveDeletePredefinedData InteractiveSetDeletionMarkPredefinedData \
    InteractiveClearDeletionMarkPredefinedData InteractiveDeleteMarkedPredefinedData ReadDataHistory \
    ReadDataHistoryOfMissingData UpdateDataHistory UpdateDataHistoryOfMissingData UpdateDataHistorySettings \
    UpdateDataHistoryVersionComment ViewDataHistory EditDataHistoryVersionComment SwitchToDataHistoryVersion \
    StandardAuthenticationChange SessionStandardAuthenticationChange SessionOSAuthenticationChange";

const WITHOUT_RIGHTS: &str = "Enum ScheduledJob CommonModule";

pub fn check(file: &mut XmlFile, rights: Xml) {
    for flag in FLAGS {
        match rights.child(flag) {
            Some(flag) => file.one_of(flag, "true false"),
            None => file.warning(rights, english!("xml.no-flag", flag)),
        }
    }
    for object in rights.all("object") {
        let Some((node, name)) = file.required(object, "name") else {
            continue;
        };
        let kind = name.split('.').next().unwrap_or_default();
        if kind != "Configuration"
            && (layout::type_named(kind).is_none() || lists(WITHOUT_RIGHTS, kind))
        {
            file.warning(node, english!("xml.no-rights", name));
        }
        for right in object.all("right") {
            check_right(file, right, kind);
        }
    }
}

fn check_right(file: &mut XmlFile, right: Xml, kind: &str) {
    if let Some((node, name)) = file.required(right, "name")
        && kind != "Configuration"
        && !lists(RIGHTS, name)
    {
        file.warning(node, english!("xml.unknown-right", name));
    }
    if let Some((value, _)) = file.required(right, "value") {
        file.one_of(value, "true false");
    }
    // With fields, an empty condition frees them from the restriction on the others.
    let restrictions: Vec<Xml> = right.all("restrictionByCondition").collect();
    if let [only] = restrictions[..]
        && only.get("condition").is_empty()
    {
        file.warning(only, english!("xml.no-condition"));
    }
}
