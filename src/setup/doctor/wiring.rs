//! Finds our hooks wherever the client would, and what is wrong with how they are wired.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Fault;
use crate::host::claude::PROJECT_VARIABLE;
use crate::host::claude::settings::survey::{self, Found};
use crate::host::claude::settings::{LOCAL_FILE, SHARED_FILE, wiring};
use crate::read::json_edit;
use crate::sys::{files, user};

/// A hook, and the file that wires it.
pub struct Wired {
    pub file: PathBuf,
    pub found: Found,
}

pub fn find(root: &Path, faults: &mut Vec<Fault>) -> Vec<Wired> {
    let client = user::client_folder().unwrap_or_default();
    // From the weakest to the strongest.
    let mut paths = vec![
        client.join(SHARED_FILE),
        root.join(".claude").join(SHARED_FILE),
        root.join(".claude").join(LOCAL_FILE),
    ];
    paths.dedup();
    paths.extend(survey::MANAGED_FILES.iter().map(PathBuf::from).filter(|path| path.is_absolute()));
    let mut sources: Vec<(PathBuf, Value)> =
        paths.into_iter().filter_map(|path| Some((path.clone(), read(&path, faults)?))).collect();
    for key in [survey::ALL_HOOKS_OFF, survey::MANAGED_HOOKS_ONLY] {
        let last_word = sources.iter().rev().find(|(_, settings)| settings[key].is_boolean());
        let obeyed = |file: &Path| {
            key == survey::ALL_HOOKS_OFF
                || survey::MANAGED_FILES.iter().any(|managed| file == Path::new(managed))
        };
        if let Some((file, _)) = last_word.filter(|(file, settings)| settings[key] == true && obeyed(file)) {
            faults.push(Fault::SwitchedOff { file: file.clone(), key });
        }
    }
    let installed = read(&client.join(survey::INSTALLED_PLUGINS), faults).unwrap_or_default();
    for (name, folder) in survey::plugins(&installed, &root.to_string_lossy()) {
        let file = Path::new(folder).join(survey::PLUGIN_HOOKS);
        if sources.iter().rev().find_map(|(_, settings)| survey::enables(settings, name)) == Some(true) {
            // Another plugin's broken file is not our concern.
            sources.extend(read(&file, &mut Vec::new()).map(|hooks| (file, hooks)));
        }
    }
    let in_file = |(file, json): &(PathBuf, Value)| -> Vec<Wired> {
        survey::hooks(json).into_iter().map(|found| Wired { file: file.clone(), found }).collect()
    };
    let wired: Vec<Wired> = sources.iter().flat_map(in_file).collect();
    faults.extend(judge(&wired));
    wired
}

fn read(path: &Path, faults: &mut Vec<Fault>) -> Option<Value> {
    let parsed =
        files::read_text(path).and_then(|text| Ok(text.map(|text| json_edit::parse(&text)).transpose()?));
    parsed
        .map_err(|cause| {
            faults.push(Fault::UnreadableSettings { file: path.to_owned(), cause: format!("{cause:#}") })
        })
        .ok()?
}

fn judge(wired: &[Wired]) -> Vec<Fault> {
    let (mut faults, mut missing, mut twice, mut files) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for ours in wiring::wires() {
        let name = format!("{} at {}", ours.hook, ours.event);
        let copies: Vec<&Wired> = wired
            .iter()
            .filter(|copy| copy.found.wire.event == ours.event && copy.found.wire.hook == ours.hook)
            .collect();
        let Some(first) = copies.first() else {
            missing.push(name);
            continue;
        };
        // The client runs one command once, even from two settings files, but not so beside a plugin.
        let differs = |copy: &&Wired| {
            copy.found.wire.command != first.found.wire.command || copy.file.ends_with(survey::PLUGIN_HOOKS)
        };
        if copies[1..].iter().any(differs) {
            twice.push(ours.hook.clone());
            files.extend(copies.iter().map(|copy| copy.file.clone()));
        }
        if copies.iter().all(|copy| copy.found.detached) {
            faults.push(Fault::Detached { file: first.file.clone(), hook: name.clone() });
        }
        let mut tools = first.found.blind_to();
        tools.retain(|tool| copies.iter().all(|copy| copy.found.blind_to().contains(tool)));
        faults.extend((!tools.is_empty()).then(|| Fault::NarrowMatcher {
            file: first.file.clone(),
            hook: name,
            tools,
        }));
    }
    files.sort();
    files.dedup();
    twice.dedup();
    faults.extend((!missing.is_empty()).then_some(Fault::NotWired { hooks: missing }));
    faults.extend((!twice.is_empty()).then_some(Fault::WiredTwice { hooks: twice, files }));
    faults
}

impl Wired {
    /// The command with the real folders in place of the variables, which mean others in a scratch session.
    pub fn command(&self, root: &Path) -> String {
        let (home, plugin) = (user::home().unwrap_or_default(), self.file.ancestors().nth(2).unwrap_or(root));
        let command = self.found.wire.command.replace("~/", "$HOME/");
        // Only a path to the binary is meant: the state that a hook keeps under `HOME` belongs in the scratch one.
        let is_pathed =
            ["/harness ", "/harness\"", "/harness'", "/harness.exe"].iter().any(|end| command.contains(end));
        let places = [(PROJECT_VARIABLE, root), (survey::PLUGIN_VARIABLE, plugin), ("HOME", &home)];
        places.iter().filter(|_| is_pathed).fold(command, |command, (name, folder)| {
            let folder = folder.to_string_lossy();
            command.replace(&format!("${{{name}}}"), &folder).replace(&format!("${name}"), &folder)
        })
    }
}
