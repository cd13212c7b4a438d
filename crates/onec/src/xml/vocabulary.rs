//! The words of Designer's format. A row's heading and its cell are words with spaces between them.
//!
//! A list is here only if it is closed. Those that grow with the platform, such as compatibility
//! modes, are not.

/// What may be in the `ChildObjects` of each kind of object. Kinds that are not here are not
/// judged.
pub const CHILDREN: &[(&str, &str)] = &[
    (
        "Catalog Document Report DataProcessor ExchangePlan ChartOfCharacteristicTypes ChartOfCalculationTypes \
         BusinessProcess",
        "Attribute TabularSection Form Template Command",
    ),
    (
        "ExternalDataProcessor ExternalReport",
        "Attribute TabularSection Form Template",
    ),
    (
        "Task",
        "Attribute TabularSection Form Template AddressingAttribute Command",
    ),
    (
        "ChartOfAccounts",
        "Attribute TabularSection AccountingFlag ExtDimensionAccountingFlag Form Template Command",
    ),
    (
        "InformationRegister AccumulationRegister AccountingRegister",
        "Resource Attribute Dimension Form Template Command",
    ),
    (
        "CalculationRegister",
        "Resource Attribute Dimension Recalculation Form Template Command",
    ),
    ("Enum", "EnumValue Form Template Command"),
    ("DocumentJournal", "Column Form Template Command"),
    ("FilterCriterion", "Form Command"),
    ("SettingsStorage", "Form Template"),
    ("Sequence Recalculation", "Dimension"),
    ("TabularSection", "Attribute"),
    ("Subsystem", "Subsystem"),
    ("WebService", "Operation"),
    ("Operation", "Parameter"),
    ("HTTPService", "URLTemplate"),
    ("URLTemplate", "Method"),
    ("IntegrationService", "IntegrationServiceChannel"),
    (CHILDLESS, ""),
];

pub const CHILDLESS: &str = "CommonModule CommonPicture CommonForm CommonTemplate CommonCommand CommonAttribute \
    CommandGroup Constant DefinedType EventSubscription FunctionalOption FunctionalOptionsParameter Language Role \
    ScheduledJob SessionParameter StyleItem XDTOPackage Form Template";

/// Children that are listed by name and described in a file of their own, with the folder of those
/// files.
pub const NESTED: &[(&str, &str)] = &[
    ("Form", "Forms"),
    ("Template", "Templates"),
    ("Subsystem", "Subsystems"),
    ("Recalculation", "Recalculations"),
    ("Table", "Tables"),
    ("Cube", "Cubes"),
    ("DimensionTable", "DimensionTables"),
];

/// Children that hold data. They need a type, and their names are fields of one table.
pub const FIELDS: &str = "Attribute Dimension Resource AddressingAttribute";

/// Properties that only some types of object have.
pub const OWN_PROPERTIES: &[(&str, &str)] = &[
    (
        "Hierarchical FoldersOnTop",
        "Catalog ChartOfCharacteristicTypes",
    ),
    (
        "HierarchyType Owners SubordinationUse LevelCount LimitLevelCount",
        "Catalog",
    ),
    (
        "Posting RealTimePosting RegisterRecordsDeletion PostInPrivilegedMode",
        "Document",
    ),
    (
        "NumberType NumberLength",
        "Document DocumentNumerator BusinessProcess Task",
    ),
    (
        "CodeLength",
        "Catalog ExchangePlan ChartOfCharacteristicTypes ChartOfAccounts ChartOfCalculationTypes",
    ),
    (
        "InformationRegisterPeriodicity WriteMode MainFilterOnPeriod",
        "InformationRegister",
    ),
    ("RegisterType", "AccumulationRegister"),
    (
        "ServerCall ReturnValuesReuse ClientManagedApplication",
        "CommonModule",
    ),
];

pub const VALUES: &[(&str, &str)] = &[
    (
        "Global Server ServerCall Privileged ExternalConnection ClientManagedApplication ClientOrdinaryApplication \
         Hierarchical CheckUnique Autonumbering UseStandardCommands IncludeHelpInContents IncludeInCommandInterface \
         UseOneCommand PasswordMode MultiLine Master MainFilter DenyIncompleteValues ModifiesData",
        "true false",
    ),
    ("ObjectBelonging", "Native Adopted"),
    ("ConfigurationExtensionPurpose", "Patch Customization AddOn"),
    ("ScriptVariant", "Russian English"),
    (
        "DefaultRunMode",
        "ManagedApplication OrdinaryApplication Auto",
    ),
    (
        "DataLockControlMode",
        "Automatic Managed AutomaticAndManaged",
    ),
    ("ObjectAutonumerationMode", "NotAutoFree AutoFree"),
    (
        "ModalityUseMode SynchronousPlatformExtensionAndAddInCallUseMode",
        "Use UseWithWarnings DontUse",
    ),
    ("CodeType NumberType", "String Number"),
    ("CodeAllowedLength NumberAllowedLength", "Variable Fixed"),
    ("NumberPeriodicity", "Nonperiodical Year Quarter Month Day"),
    (
        "InformationRegisterPeriodicity",
        "Nonperiodical RecorderPosition Second Day Month Quarter Year",
    ),
    ("HierarchyType", "HierarchyFoldersAndItems HierarchyOfItems"),
    ("SubordinationUse", "ToItems ToFolders ToFoldersAndItems"),
    ("EditType", "InDialog InList BothWays"),
    ("ChoiceMode", "FromForm QuickChoice BothWays"),
    ("Posting RealTimePosting", "Allow Deny"),
    (
        "RegisterRecordsDeletion",
        "AutoDelete AutoDeleteOnUnpost AutoDeleteOff",
    ),
    (
        "RegisterRecordsWritingOnPost",
        "WriteModified WriteSelected WriteAll",
    ),
    ("WriteMode", "Independent RecorderSubordinate"),
    ("RegisterType", "Balance Turnovers"),
    ("ReturnValuesReuse", "DontUse DuringRequest DuringSession"),
    ("ReuseSessions", "DontUse Use AutoUse"),
    ("FillChecking", "DontCheck ShowError ShowWarning"),
    ("Indexing", "DontIndex Index IndexWithAdditionalOrder"),
    ("FullTextSearch DataHistory", "Use DontUse"),
    ("FormType", "Managed Ordinary"),
    ("TransferDirection", "In Out InOut"),
    (
        "HTTPMethod",
        "GET POST PUT DELETE PATCH HEAD OPTIONS MERGE CONNECT TRACE PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK \
         Any",
    ),
];

/// Names that an attribute of such an object would share with a standard one.
pub const RESERVED: &[(&str, &str)] = &[
    (
        "Catalog",
        "Ссылка Ref ПометкаУдаления DeletionMark Предопределенный Predefined",
    ),
    (
        "Document",
        "Ссылка Ref ПометкаУдаления DeletionMark Дата Date Проведен Posted",
    ),
    (
        "AccumulationRegister AccountingRegister",
        "Период Period Регистратор Recorder Активность Active",
    ),
    ("TabularSection", "НомерСтроки LineNumber"),
];

/// Where a common module's code may run.
pub const CONTEXTS: [&str; 5] = [
    "Server",
    "ServerCall",
    "ExternalConnection",
    "ClientManagedApplication",
    "ClientOrdinaryApplication",
];

/// The classes in the `InternalInfo` of each kind of root object. Old formats lack the last of a
/// configuration's.
pub const CLASSES: &[(&str, &str)] = &[
    (
        "Configuration",
        "9cd510cd-abfc-11d4-9434-004095e12fc7 9fcd25a0-4822-11d4-9414-008048da11f9 \
         e3687481-0a87-462c-a166-9f34594f9bba 9de14907-ec23-4a07-96f0-85521cb6b53b \
         51f2d5d8-ea4d-4064-8892-82951750031e e68182ea-4237-4383-967f-90c1e3370bc7 \
         fb282519-d103-4dd3-bc12-cb271d631dfc",
    ),
    (
        "ExternalDataProcessor",
        "c3831ec8-d8d5-4f93-8a22-f9bfae07327f",
    ),
    ("ExternalReport", "e41aff26-25cf-4bb6-b6c1-3f478a75f374"),
];

/// What follows a type's name in the name of a value's type: `CatalogRef`,
/// `InformationRegisterRecordSet`.
pub const TYPE_ENDINGS: &str = "Ref Object List Manager Selection RecordSet RecordManager RecordKey Record TabularSection TabularSectionRow \
     ValueManager RoutePointRef";

/// The types of values that are not named so.
pub const OTHER_TYPES: &str = "Characteristic DefinedType ExternalDataProcessorObject ExternalReportObject \
    ExternalDataProcessor ExternalReport";
